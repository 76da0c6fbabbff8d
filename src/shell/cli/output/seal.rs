//! Tells what `nfg` has written, and nobody has changed since, from all else.
//!
//! An output ends with a comment that names its kind and has the checksum of what comes before.

use crc32fast::Hasher;
use std::fs::File;
use std::io::{self, BufRead, BufReader, BufWriter, Read, Write};

#[derive(Clone, Copy)]
pub struct Kind {
    name: &'static str,
    sign: Sign,
}

#[derive(Clone, Copy)]
enum Sign {
    /// What goes round a comment, and the closing line that the comment goes before.
    Seal([&'static str; 2], &'static str),
    /// For a format with no comments, a test of each line.
    Shape(fn(&str) -> bool),
}

const MARKUP: [&str; 2] = ["<!-- ", " -->"];
const SLASHES: [&str; 2] = ["// ", ""];

impl Kind {
    pub const STORY: Kind = Kind::sealed("story", SLASHES, "");
    pub const REPORT: Kind = Kind::sealed("report", MARKUP, "</html>");
    pub const GAME: Kind = Kind::sealed("game", MARKUP, "</html>");
    pub const SVG: Kind = Kind::sealed("picture", MARKUP, "</svg>\n");
    /// Its readers take every child of the root for a field.
    pub const XML: Kind = Kind::sealed("XML export", MARKUP, "");
    pub const PNML: Kind = Kind::sealed("net", MARKUP, "</pnml>\n");
    pub const DOT: Kind = Kind::sealed("graph", SLASHES, "}\n");
    pub const PDDL: Kind = Kind::sealed("PDDL export", ["; ", ""], "");
    pub const SMV: Kind = Kind::sealed("SMV model", ["-- ", ""], "");
    pub const PROMELA: Kind = Kind::sealed("Promela model", ["/* ", " */"], "}\n");
    pub const JSON: Kind =
        Kind::shaped("JSON export", |line| line.starts_with(r#"{"type":"story","format":"nfg-story","#));
    pub const NARRATIVES: Kind = Kind::shaped("list of narratives", |line| {
        line.starts_with("win: ")
            || line.starts_with("stranded: ")
            || line.starts_with("# ") && line.contains(" winning and ")
    });
    pub const SEQUENTS: Kind = Kind::shaped("proof", |line| {
        line.contains(" ⊢ ") && !line.contains([':', '.']) || line.starts_with("    ⊸L  ")
    });

    const fn sealed(name: &'static str, comment: [&'static str; 2], closing: &'static str) -> Kind {
        Kind { name, sign: Sign::Seal(comment, closing) }
    }

    const fn shaped(name: &'static str, fits: fn(&str) -> bool) -> Kind {
        Kind { name, sign: Sign::Shape(fits) }
    }

    pub fn name(self) -> &'static str {
        self.name
    }

    fn seal(self, [open, close]: [&str; 2], checksum: u32) -> String {
        format!("{open}nfg wrote this {}, and replaces it unless it is changed: {checksum:08x}{close}\n", self.name)
    }

    pub fn write(self, out: &mut dyn Write, contents: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> io::Result<()> {
        let Sign::Seal(comment, closing) = self.sign else { return contents(out) };
        let mut summed = BufWriter::new(Summed::holding(closing.len(), &mut *out));
        contents(&mut summed)?;
        let Summed { hasher, held, .. } = summed.into_inner()?;
        out.write_all(self.seal(comment, hasher.finalize()).as_bytes())?;
        out.write_all(&held)
    }

    /// Whether a file is one of this kind, as it was written.
    pub fn is_intact(self, file: File) -> io::Result<bool> {
        let (comment, closing) = match self.sign {
            Sign::Seal(comment, closing) => (comment, closing),
            Sign::Shape(fits) => {
                return Ok(BufReader::new(file).lines().all(|line| line.is_ok_and(|line| fits(&line))));
            }
        };
        let mut summed = Summed::holding(self.seal(comment, 0).len() + closing.len(), io::sink());
        let mut reader = BufReader::new(file);
        // Version control may have changed the line ends.
        let mut piece = Vec::new();
        while reader.by_ref().take(1 << 16).read_until(b'\r', &mut piece)? > 0 {
            summed.write_all(piece.strip_suffix(b"\r").unwrap_or(&piece))?;
            piece.clear();
        }
        Ok(summed.held == (self.seal(comment, summed.hasher.finalize()) + closing).as_bytes())
    }
}

/// Sums and passes on all but its last few bytes.
struct Summed<W> {
    out: W,
    hasher: Hasher,
    held: Vec<u8>,
    to_hold: usize,
}

impl<W> Summed<W> {
    fn holding(to_hold: usize, out: W) -> Summed<W> {
        Summed { out, hasher: Hasher::new(), held: Vec::new(), to_hold }
    }
}

impl<W: Write> Write for Summed<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.held.extend_from_slice(bytes);
        let passed = self.held.drain(..self.held.len().saturating_sub(self.to_hold));
        self.hasher.update(passed.as_slice());
        self.out.write_all(passed.as_slice()).map(|()| bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        self.out.flush()
    }
}
