//! Gathers the files of a story into one [`Source`].

use crate::base::diagnostic::Diagnostic;
use crate::base::limits;
use crate::base::source::Source;
use crate::front::{ink, syntax};
use hashbrown::HashSet;
use std::io;
use std::path::{Component, Path, PathBuf};

/// Where included files come from: a disk, a game's archive, an editor's unsaved texts.
pub trait Files {
    /// A path that is the same for every way of naming one file.
    fn identity(&self, path: &Path) -> io::Result<PathBuf>;
    /// The file's bytes. It may stop one byte past [`limits::FILE_BYTES`].
    fn read(&self, path: &Path) -> io::Result<Vec<u8>>;
}

/// An `include` that could not be followed.
#[derive(Debug)]
pub struct BadInclude {
    /// The file that it is in.
    pub source: Source,
    /// Why, at its place in that file.
    pub error: Diagnostic,
}

impl std::fmt::Display for BadInclude {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        self.error.fmt(f)
    }
}

impl std::error::Error for BadInclude {}

/// Adds to a story every file that it includes, each once. The name of `main` is taken as its path, and the story is ink
/// if that ends in `.ink`.
pub fn gather(main: Source, files: &impl Files) -> Result<Source, Box<BadInclude>> {
    let seen = files.identity(Path::new(main.name())).into_iter().collect();
    let mut gatherer = Gatherer {
        files,
        seen,
        ink_main: main.is_ink().then(|| main.name().into()),
        bytes: main.text().len(),
        parts: Vec::new(),
    };
    gatherer.add(main, 0)?;
    Ok(Source::joined(&gatherer.parts))
}

fn beside(file: &str, written: &str) -> PathBuf {
    let folder = Path::new(file).parent().unwrap_or(Path::new(""));
    folder.join(written).components().filter(|part| *part != Component::CurDir).collect()
}

/// The file that an `INCLUDE` names.
pub fn ink_path(main: &str, written: &str) -> PathBuf {
    beside(main, &ink::syntax::forward_slashes(written))
}

struct Gatherer<'a, F> {
    files: &'a F,
    seen: HashSet<PathBuf>,
    /// In ink, every file is named from the folder of this one.
    ink_main: Option<String>,
    bytes: usize,
    parts: Vec<Source>,
}

impl<F: Files> Gatherer<'_, F> {
    fn add(&mut self, source: Source, depth: u32) -> Result<(), Box<BadInclude>> {
        let includes = match &self.ink_main {
            Some(_) => ink::syntax::includes(&source),
            None => syntax::includes(&source).into_iter().map(|name| (name.text, name.span)).collect(),
        };
        for (written, span) in includes {
            match self.open(source.name(), &written, depth) {
                Ok(Some(included)) => self.add(included, depth + 1)?,
                Ok(None) => {}
                Err(error) => return Err(Box::new(BadInclude { source, error: error.at(span) })),
            }
        }
        self.parts.push(source);
        Ok(())
    }

    /// The file, unless it has been opened before.
    fn open(&mut self, includer: &str, written: &str, depth: u32) -> Result<Option<Source>, Diagnostic> {
        let (path, ending, base) = match &self.ink_main {
            Some(main) => (ink_path(main, written), "ink", "the main file"),
            None => (beside(includer, written), "nfg", "the file that includes it"),
        };
        if Path::new(written).has_root() || self.ink_main.is_some() && written.starts_with('\\') {
            return Err(Diagnostic::error(format!("an included file is named from the folder of {base}")).help(
                format!("write a path such as \"chapters/one.{ending}\", so that the story works on any computer"),
            ));
        }
        // Errors quote their lines, so a stranger's story must not be able to name just any file.
        if !path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case(ending)) {
            return Err(Diagnostic::error(format!("only a file whose name ends in `.{ending}` can be included")));
        }
        let name = path.display().to_string();
        let unreadable = |error: io::Error| match error.kind() {
            io::ErrorKind::NotFound => Diagnostic::error(format!("there is no file {name}")),
            _ => Diagnostic::error(format!("cannot read {name}: {error}")),
        };
        if !self.seen.insert(self.files.identity(&path).map_err(unreadable)?) {
            return Ok(None);
        }
        if depth >= limits::NESTING {
            return Err(Diagnostic::error(format!("files include one another over {} deep", limits::NESTING)));
        }
        let bytes = self.files.read(&path).map_err(unreadable)?;
        self.bytes += bytes.len();
        if self.bytes > limits::FILE_BYTES {
            let limit = limits::FILE_BYTES >> 20;
            return Err(Diagnostic::error(format!("with {name}, the story is over the limit of {limit} MB")));
        }
        Source::from_bytes(name, &bytes).map(Some)
    }
}
