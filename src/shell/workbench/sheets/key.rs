//! The names by which the page and the file of positions know what is on a sheet.

use std::fmt;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Key {
    /// A room or an object.
    Thing(String),
    /// All the ways between two rooms.
    Way([String; 2]),
    Graph(String),
    Node(String, String),
    /// From a graph's node to another's.
    Arrow([String; 4]),
    Knot(String),
    /// The declarations of one kind that are on no sheet.
    Section(String),
    File(String),
}

impl Key {
    pub fn way(a: String, b: String) -> Key {
        Key::Way(if a < b { [a, b] } else { [b, a] })
    }
}

impl fmt::Display for Key {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Key::Thing(name) => write!(f, "thing {name}"),
            Key::Way(rooms) => write!(f, "way {}", rooms.join(" ")),
            Key::Graph(name) => write!(f, "graph {name}"),
            Key::Node(graph, node) => write!(f, "node {graph} {node}"),
            Key::Arrow(ends) => write!(f, "arrow {}", ends.join(" ")),
            Key::Knot(name) => write!(f, "knot {name}"),
            Key::Section(name) => write!(f, "section {name}"),
            Key::File(name) => write!(f, "file {name}"),
        }
    }
}

impl std::str::FromStr for Key {
    type Err = ();

    fn from_str(text: &str) -> Result<Key, ()> {
        let (kind, rest) = text.split_once(' ').ok_or(())?;
        Ok(match (kind, &Vec::from_iter(rest.split(' '))[..]) {
            ("thing", &[name]) => Key::Thing(name.into()),
            ("way", &[a, b]) => Key::way(a.into(), b.into()),
            ("graph", &[name]) => Key::Graph(name.into()),
            ("node", &[graph, node]) => Key::Node(graph.into(), node.into()),
            ("arrow", &[a, b, c, d]) => Key::Arrow([a, b, c, d].map(String::from)),
            ("knot", _) => Key::Knot(rest.into()),
            ("section", _) => Key::Section(rest.into()),
            ("file", _) => Key::File(rest.into()),
            _ => return Err(()),
        })
    }
}
