//! Place/transition nets in PNML. What would change a net's meaning and is not understood is refused, never skipped.

use super::tokens::TokenGame;
use super::writing::{Code, one_line};
use super::{Imported, bounds};
use crate::base::diagnostic::Diagnostic;
use crate::base::limits;
use crate::base::source::{Source, Span};
use crate::model::plain_net::{PlainNet, PlainTransition, Tokens, summed};
use hashbrown::HashMap;
use quick_xml::escape::resolve_xml_entity;
use quick_xml::events::{BytesStart, Event};
use quick_xml::{Reader, XmlVersion};
use std::error::Error;

/// Makes a story with a state for each marking of a net, and an action for each transition. Without a `bound` on
/// the tokens in a place, one is found.
pub fn import_net(source: &Source, bound: Option<u64>) -> Result<Imported, Diagnostic> {
    let net = connect(read(source)?)?;
    let bounds = bounds::of(&net, bound, |_| false)?;
    let head = Code::comment("Imported from a Petri net. It has no win, so `nfg check` calls it unwinnable.");
    let claim = [Code::line(""), Code::line("assert never stuck \"the net has no deadlock\";")];
    let code = [head].into_iter().chain(TokenGame::new(&net, "net").write(&bounds.most)).chain(claim);
    Ok(Imported { story: code.map(|code| code.to_string()).collect(), remarks: Vec::from_iter(bounds.remark) })
}

/// A place, a transition, a reference to one of those, or an arc.
struct Part {
    kind: String,
    span: Span,
    attributes: HashMap<String, String>,
    /// The text of its name, marking or inscription.
    labels: HashMap<String, String>,
}

impl Part {
    fn error(&self, problem: impl std::fmt::Display) -> Diagnostic {
        let id = self.attributes.get("id").map_or(String::new(), |id| format!(" `{}`", one_line(id)));
        Diagnostic::error(format!("in the {}{id}: {problem}", self.kind)).at(self.span)
    }

    fn attribute(&self, name: &str) -> Result<&str, Diagnostic> {
        self.attributes.get(name).map(String::as_str).ok_or_else(|| self.error(format!("`{name}` is missing")))
    }

    fn tokens(&self, label: &str, least: Tokens) -> Result<Tokens, Diagnostic> {
        let Some(text) = self.labels.get(label) else { return Ok(least) };
        let range = format!("from {least} to {}", crate::base::words::grouped(limits::TOKENS));
        let tokens = text.trim().parse().ok().filter(|tokens| (least..=limits::TOKENS).contains(tokens));
        tokens.ok_or_else(|| self.error(format!("`{label}` needs a `text` that is a number {range}")))
    }

    fn name(&self) -> Result<String, Diagnostic> {
        let name = self.labels.get("name").filter(|name| !name.trim().is_empty());
        Ok(one_line(name.map_or(self.attribute("id")?, String::as_str)))
    }
}

#[derive(Default)]
struct Document {
    parts: Vec<Part>,
    /// The elements that are open, outermost first, less the pages.
    path: Vec<String>,
    /// For each element that is open, whether it is in `path`.
    is_in_path: Vec<bool>,
    nets: usize,
}

const FOREIGN: &str = "is not part of a place/transition net";
const STANDARD: &str = "export the net as standard PNML, of the type `ptnet`";
const PARTS: [&str; 5] = ["place", "transition", "arc", "referencePlace", "referenceTransition"];

fn read(source: &Source) -> Result<Vec<Part>, Diagnostic> {
    let (mut reader, mut document) = (Reader::from_str(source.text()), Document::default());
    reader.config_mut().expand_empty_elements = true;
    let at = |position: u64| {
        let position = (0..=position as usize).rfind(|&position| source.text().is_char_boundary(position));
        Span::new(position.unwrap_or(0), position.unwrap_or(0))
    };
    loop {
        let span = at(reader.buffer_position());
        let event = reader.read_event().map_err(|error| document.malformed(&error, at(reader.error_position())))?;
        match event {
            Event::Start(element) => document.open(&element, span)?,
            Event::End(_) => _ = document.is_in_path.pop().filter(|&is_in| is_in).map(|_| document.path.pop()),
            Event::Text(text) => document.add_text(&text.xml10_content()),
            Event::CData(text) => document.add_text(&text.xml10_content()),
            Event::GeneralRef(reference) => {
                let name = reference.xml10_content();
                let letter = reference.resolve_char_ref().map_err(|error| document.malformed(&error, span))?;
                let text = letter.map(String::from).or(resolve_xml_entity(&name).map(String::from));
                let refused = || document.error(format!("the entity `&{name};` is not expanded; write it out"), span);
                let text = text.ok_or_else(refused)?;
                document.add_text(&text);
            }
            Event::Eof if !document.is_in_path.is_empty() => {
                return Err(document.error("the file ends here", span).help("it may have been cut short"));
            }
            Event::Eof if document.nets == 0 => {
                return Err(Diagnostic::error("this is not PNML: it has no `net` in a `pnml`"));
            }
            Event::Eof => return Ok(document.parts),
            _ => {}
        }
    }
}

impl Document {
    fn error(&self, problem: impl std::fmt::Display, span: Span) -> Diagnostic {
        let section = self.path.get(2).or(self.path.last()).map_or("the XML".into(), |name| format!("`{name}`"));
        Diagnostic::error(format!("in {section}: {problem}")).at(span)
    }

    fn malformed(&self, error: &dyn Error, span: Span) -> Diagnostic {
        let causes: Vec<String> =
            std::iter::successors(Some(error), |&error| error.source()).map(ToString::to_string).collect();
        self.error(causes.join(": "), span)
    }

    fn open(&mut self, element: &BytesStart, span: Span) -> Result<(), Diagnostic> {
        let name = element.local_name().into_inner().to_string();
        let mut attributes = HashMap::new();
        for attribute in element.attributes() {
            let attribute = attribute.map_err(|error| self.malformed(&error, span))?;
            let value =
                attribute.normalized_value(XmlVersion::Implicit1_0).map_err(|error| self.malformed(&error, span))?;
            if attribute.key.as_namespace_binding().is_none() {
                attributes.insert(attribute.key.local_name().into_inner().to_string(), value.into_owned());
            }
        }
        let path: Vec<&str> = self.path.iter().take(5).map(String::as_str).collect();
        let is_page = path == ["pnml", "net"] && name == "page";
        match (&path[..], name.as_str(), self.parts.last_mut()) {
            (["pnml"], "net", _) => {
                self.nets += 1;
                let kind = attributes.get("type").map_or(String::new(), |kind| kind.to_lowercase());
                if self.nets > 1 {
                    return Err(self.error("this is a second net; put each in a file of its own", span));
                } else if ["symmetric", "highlevel", "hlpn"].iter().any(|coloured| kind.contains(coloured)) {
                    return Err(self.error("this net has coloured tokens; only place/transition nets are read", span));
                }
            }
            (["pnml", "net"], kind, _) if PARTS.contains(&kind) => {
                let part = Part { kind: name.clone(), span, attributes, labels: HashMap::new() };
                let is_known = |name: &str| ["id", "source", "target", "ref", "type"].contains(&name);
                if let Some(name) = part.attributes.keys().filter(|name| !is_known(name)).min() {
                    return Err(part.error(format!("the attribute `{name}` {FOREIGN}")).help(STANDARD));
                }
                self.parts.push(part);
            }
            (["pnml", "net"], "page" | "name" | "graphics" | "toolspecific" | "finalmarkings", _) => {}
            (["pnml", "net"], other, _) => return Err(self.error(format!("`{other}` {FOREIGN}"), span).help(STANDARD)),
            (["pnml", "net", kind], label, Some(part)) if PARTS.contains(kind) => match label {
                "name" | "initialMarking" | "inscription" | "arctype" => {
                    _ = part.labels.insert(name.clone(), String::new())
                }
                "graphics" | "toolspecific" => {}
                "type" if attributes.get("value").is_some_and(|value| value == "normal") => {}
                _ => return Err(part.error(format!("`{label}` {FOREIGN}")).help(STANDARD)),
            },
            _ => {}
        }
        self.is_in_path.push(!is_page);
        self.path.extend((!is_page).then_some(name));
        Ok(())
    }

    fn add_text(&mut self, text: &str) {
        if let ([_, _, kind, label, last], Some(part)) = (&self.path[..], self.parts.last_mut())
            && part.kind == *kind
            && last == "text"
        {
            part.labels.get_mut(label).into_iter().for_each(|label| label.push_str(text));
        }
    }
}

#[derive(Clone, Copy)]
enum Node {
    Place(usize),
    Transition(usize),
}

fn connect(parts: Vec<Part>) -> Result<PlainNet, Diagnostic> {
    let (mut net, mut nodes, mut references) = (PlainNet::default(), HashMap::new(), HashMap::new());
    for part in parts.iter().filter(|part| part.kind != "arc") {
        let id = part.attribute("id")?;
        if nodes.contains_key(id) || references.contains_key(id) {
            return Err(part.error("its id is used twice"));
        } else if part.kind == "place" {
            nodes.insert(id, Node::Place(net.places.len()));
            net.places.push((part.name()?, part.tokens("initialMarking", 0)?));
        } else if part.kind == "transition" {
            nodes.insert(id, Node::Transition(net.transitions.len()));
            net.transitions.push(PlainTransition { name: part.name()?, is_choice: true, ..Default::default() });
        } else {
            references.insert(id, part.attribute("ref")?);
        }
    }
    for arc in parts.iter().filter(|part| part.kind == "arc") {
        let end = |name: &str| {
            let id = arc.attribute(name)?;
            let mut chain =
                std::iter::successors(Some(id), |id| references.get(id).copied()).take(limits::NESTING as usize);
            let node = chain.find_map(|id| nodes.get(id).copied());
            node.ok_or_else(|| arc.error(format!("its {name}, `{}`, is no place or transition", one_line(id))))
        };
        if let Some(kind) =
            arc.attributes.get("type").or(arc.labels.get("arctype")).filter(|kind| kind.trim() != "normal")
        {
            return Err(
                arc.error(format!("an arc of the type `{}` is not part of a place/transition net", one_line(kind)))
            );
        }
        let tokens = arc.tokens("inscription", 1)?;
        match (end("source")?, end("target")?) {
            (Node::Place(place), Node::Transition(step)) => net.transitions[step].inputs.push((place, tokens)),
            (Node::Transition(step), Node::Place(place)) => net.transitions[step].outputs.push((place, tokens)),
            _ => return Err(arc.error("it must join a place and a transition")),
        }
    }
    for arcs in net.transitions.iter_mut().flat_map(|step| [&mut step.inputs, &mut step.outputs]) {
        *arcs = summed(std::mem::take(arcs));
        if arcs.iter().any(|arc| arc.1 > limits::TOKENS) {
            return Err(bounds::too_many("the arcs between one place and one transition carry"));
        }
    }
    Ok(net)
}
