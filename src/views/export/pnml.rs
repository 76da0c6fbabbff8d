//! PNML, the ISO/IEC 15909-2 interchange format for Petri nets.

use crate::model::plain_net::PlainNet;
use quick_xml::Writer;
use quick_xml::events::{BytesDecl, BytesText, Event};
use std::io::{self, Write};

const NAMESPACE: &str = "http://www.pnml.org/version-2009/grammar/pnml";
const NET_TYPE: &str = "http://www.pnml.org/version-2009/grammar/ptnet";

type Xml<'a> = Writer<&'a mut dyn Write>;

pub fn write(net: &PlainNet, out: &mut dyn Write) -> io::Result<()> {
    let mut xml = Writer::new_with_indent(out, ' ', 1);
    xml.write_event(Event::Decl(BytesDecl::new("1.0", Some("UTF-8"), None)))?;
    xml.create_element("pnml").with_attribute(("xmlns", NAMESPACE)).write_inner_content(|xml| {
        xml.create_element("net").with_attributes([("id", "story"), ("type", NET_TYPE)]).write_inner_content(
            |xml| {
                xml.create_element("page")
                    .with_attribute(("id", "page"))
                    .write_inner_content(|xml| nodes(net, xml))
                    .map(drop)
            },
        )?;
        Ok(())
    })?;
    writeln!(xml.get_mut())
}

fn nodes(net: &PlainNet, xml: &mut Xml) -> io::Result<()> {
    for (id, (name, tokens)) in net.places.iter().enumerate() {
        xml.create_element("place").with_attribute(("id", format!("p{id}").as_str())).write_inner_content(|xml| {
            label(xml, "name", &if name.is_empty() { format!("step {id}") } else { name.into() })?;
            if *tokens > 0 { label(xml, "initialMarking", &tokens.to_string()) } else { Ok(()) }
        })?;
    }
    for (id, transition) in net.transitions.iter().enumerate() {
        let element = xml.create_element("transition").with_attribute(("id", format!("t{id}").as_str()));
        element.write_inner_content(|xml| label(xml, "name", &transition.name))?;
    }
    for (id, transition) in net.transitions.iter().enumerate() {
        let inputs = transition.inputs.iter().map(|(place, tokens)| (format!("p{place}"), format!("t{id}"), tokens));
        let outputs = transition.outputs.iter().map(|(place, tokens)| (format!("t{id}"), format!("p{place}"), tokens));
        for (source, target, tokens) in inputs.chain(outputs) {
            let id = format!("{source}-{target}");
            let arc = xml.create_element("arc").with_attributes([
                ("id", id.as_str()),
                ("source", &source),
                ("target", &target),
            ]);
            match tokens {
                1 => arc.write_empty()?,
                _ => arc.write_inner_content(|xml| label(xml, "inscription", &tokens.to_string()))?,
            };
        }
    }
    Ok(())
}

fn label(xml: &mut Xml, kind: &str, text: &str) -> io::Result<()> {
    xml.create_element(kind)
        .write_inner_content(|xml| xml.create_element("text").write_text_content(BytesText::new(text)).map(drop))?;
    Ok(())
}
