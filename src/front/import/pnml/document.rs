//! Reads the XML into its places, transitions and arcs, each with its labels.

use crate::base::diagnostic::Diagnostic;
use crate::base::source::{Source, Span};
use crate::front::import::writing::one_line;
use encoding_rs::{Encoding, UTF_8};
use indexmap::IndexMap;
use quick_xml::escape::resolve_xml_entity;
use quick_xml::events::{BytesStart, Event};
use quick_xml::{Reader, XmlVersion};
use std::error::Error;

pub const FOREIGN: &str = "is not part of a place/transition net";
pub const STANDARD: &str = "export the net as standard PNML, of the type `ptnet`";
const PARTS: [&str; 5] = ["place", "transition", "arc", "referencePlace", "referenceTransition"];
/// What is inside these is no part of the net, even if it looks like one.
const ASIDES: [&str; 4] = ["graphics", "toolspecific", "finalmarkings", "stategroup"];

/// The encoding that an XML file says it is in.
pub fn declared_encoding(xml: &[u8]) -> Result<&'static Encoding, Diagnostic> {
    let head = String::from_utf8_lossy(xml.split_inclusive(|&byte| byte == b'>').next().unwrap_or_default());
    let Ok(Event::Decl(declaration)) = Reader::from_str(head.trim_start()).read_event() else { return Ok(UTF_8) };
    let Some(Ok(name)) = declaration.encoding() else { return Ok(UTF_8) };
    let unknown = || Diagnostic::error(format!("its encoding, `{}`, is not known", one_line(&name)));
    // A declaration that could be read a byte at a time is not in UTF-16, whatever it says.
    Encoding::for_label(name.as_bytes()).map(Encoding::output_encoding).ok_or_else(unknown)
}

/// A place, a transition, a reference to one of those, or an arc.
pub struct Part {
    pub kind: String,
    span: Span,
    pub attributes: IndexMap<String, String>,
    /// The text of each element in it.
    pub labels: IndexMap<String, String>,
}

impl Part {
    pub fn error(&self, problem: impl std::fmt::Display) -> Diagnostic {
        let id = self.attributes.get("id").map_or(String::new(), |id| format!(" `{}`", one_line(id)));
        Diagnostic::error(format!("in the {}{id}: {problem}", self.kind)).at(self.span)
    }

    pub fn attribute(&self, name: &str) -> Result<&str, Diagnostic> {
        self.attributes.get(name).map(String::as_str).ok_or_else(|| self.error(format!("`{name}` is missing")))
    }

    /// Its labels and then its attributes, since what one tool writes as the one another writes as the other.
    pub fn properties(&self) -> impl Iterator<Item = (&str, &str)> {
        self.labels.iter().chain(&self.attributes).map(|(name, text)| (name.as_str(), text.trim()))
    }

    pub fn property(&self, wanted: &str) -> Option<&str> {
        self.properties().find(|&(name, text)| name == wanted && !text.is_empty()).map(|property| property.1)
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
    /// The label of the last part that is being read, and the length of `path` inside it.
    reading: Option<(String, usize)>,
}

pub fn read(source: &Source) -> Result<Vec<Part>, Diagnostic> {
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
            Event::End(_) => document.close(),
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
        let name = match element.local_name().into_inner() {
            "inputArc" | "outputArc" => "arc".to_string(),
            name => name.to_string(),
        };
        let mut attributes = IndexMap::new();
        for attribute in element.attributes() {
            let attribute = attribute.map_err(|error| self.malformed(&error, span))?;
            let value =
                attribute.normalized_value(XmlVersion::Implicit1_0).map_err(|error| self.malformed(&error, span))?;
            if attribute.key.as_namespace_binding().is_none() {
                attributes.insert(attribute.key.local_name().into_inner().to_string(), value.into_owned());
            }
        }
        let path: Vec<&str> = self.path.iter().take(8).map(String::as_str).collect();
        let is_page = path == ["pnml", "net"] && name == "page";
        let is_an_arc = attributes.contains_key("source") || name.to_lowercase().ends_with("arc");
        match (&path[..], name.as_str(), self.parts.last_mut()) {
            // Some tools have nowhere else to say these.
            (["pnml", "net", kind, "toolspecific"], "arctype" | "inhibitor" | "reset" | "capacity" | "priority", _)
                if PARTS.contains(kind) =>
            {
                self.begin_label(&name, attributes)
            }
            (["pnml", "net", "arc", "toolspecific"], "type", _) => self.begin_label(&name, attributes),
            _ if path.iter().chain([&name.as_str()]).any(|name| ASIDES.contains(name)) => {}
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
                self.parts.push(Part { kind: name.clone(), span, attributes, labels: IndexMap::new() })
            }
            (["pnml", "net", kind], _, _) if PARTS.contains(kind) => self.begin_label(&name, attributes),
            (["pnml", "net", ..], "text" | "value", Some(part)) => {
                if let Some((label, depth)) = &mut self.reading {
                    // This is all of the label, whatever is beside it.
                    part.labels.insert(label.clone(), String::new());
                    *depth = self.path.len() + 1;
                }
            }
            (["pnml", "net", kind, label], "structure", Some(part)) if PARTS.contains(kind) => {
                return Err(part.error(format!("a `{label}` with a `structure` {FOREIGN}")).help(STANDARD));
            }
            (["pnml", "net"], other, _) if is_an_arc || other == "instance" => {
                return Err(self.error(format!("`{other}` {FOREIGN}"), span).help(STANDARD));
            }
            (["pnml", "net", other, ..], kind, _) if PARTS.contains(&kind) => {
                return Err(self.error(format!("a `{kind}` inside a `{other}` {FOREIGN}"), span).help(STANDARD));
            }
            _ => {}
        }
        self.is_in_path.push(!is_page);
        self.path.extend((!is_page).then_some(name));
        Ok(())
    }

    fn close(&mut self) {
        if self.is_in_path.pop() == Some(true) {
            self.path.pop();
        }
        self.reading.take_if(|(_, depth)| *depth > self.path.len());
    }

    fn begin_label(&mut self, name: &str, mut attributes: IndexMap<String, String>) {
        let value = attributes.swap_remove("value").unwrap_or_default();
        self.parts.last_mut().map(|part| part.labels.insert(name.into(), value));
        self.reading = Some((name.into(), self.path.len() + 1));
    }

    fn add_text(&mut self, text: &str) {
        if let (Some((label, depth)), Some(part)) = (&self.reading, self.parts.last_mut())
            && !self.path[*depth..].iter().take(4).any(|name| ASIDES.contains(&name.as_str()))
        {
            part.labels[label].push_str(text);
        }
    }
}
