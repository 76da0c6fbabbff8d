//! Reading stories and transcripts.

use super::limits::watchdog;
use super::reports::COMPILE_ERROR;
use super::{Exit, failure, refuse, terminal};
use nfg::{AnyStory, Diagnostic, Files, Source, Story, limits};
use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use walkdir::{DirEntry, WalkDir};

pub fn within_reason(reader: impl Read) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    // One byte past the limit is enough to refuse on, however much more there is.
    watchdog::waiting(|| reader.take(limits::FILE_BYTES as u64 + 1).read_to_end(&mut bytes))?;
    Ok(bytes)
}

pub fn is_standard(path: &Path) -> bool {
    path.as_os_str() == "-"
}

pub fn name_of(path: &Path) -> String {
    if is_standard(path) { "standard input".into() } else { path.display().to_string() }
}

/// Fails if a path is `-`, for a command that reads something else there.
pub fn keep_standard_input_for(purpose: &str, path: Option<&Path>) -> Exit<()> {
    let error = Diagnostic::error(format!("standard input is for {purpose}, so it cannot be read as `-` too"));
    if path.is_some_and(is_standard) { Err(refuse(error.help("name a file"))) } else { Ok(()) }
}

/// Reads a file, or for `-`, standard input.
pub fn read_bytes(path: &Path) -> Result<Vec<u8>, Diagnostic> {
    let read = if is_standard(path) { within_reason(io::stdin()) } else { File::open(path).and_then(within_reason) };
    let bytes = read.map_err(|error| unreadable(path, &error))?;
    Source::check_size(&name_of(path), &bytes)?;
    Ok(bytes)
}

fn unreadable(path: &Path, error: &io::Error) -> Diagnostic {
    let cannot = |reason: &str| Diagnostic::error(format!("cannot read {}: {reason}", name_of(path)));
    // Some editors add `.txt` to a name, and some systems hide its ending.
    let longer = [".nfg", ".ink", ".txt"].map(|ending| format!("{}{ending}", path.display()));
    match longer.iter().find(|name| Path::new(name).is_file()) {
        _ if path.is_dir() => cannot("it is a folder").help("name a file in it"),
        _ if error.kind() != io::ErrorKind::NotFound => cannot(&error.to_string()),
        Some(name) => cannot("there is no such file").help(format!("did you mean `{name}`?")),
        None => cannot("there is no such file"),
    }
}

/// Those of a story's files.
pub const ENDINGS: [&str; 2] = ["nfg", "ink"];

pub struct Disk;

impl Files for Disk {
    fn identity(&self, path: &Path) -> io::Result<PathBuf> {
        path.canonicalize()
    }

    fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        // A pipe could hang, and a link must not get round the rule that only stories are included.
        let real = path.canonicalize()?;
        if !path.is_file() || !ENDINGS.iter().any(|ending| has_ending(path, ending) && has_ending(&real, ending)) {
            return Err(io::Error::other("it is not a story's file"));
        }
        within_reason(File::open(path)?)
    }
}

pub fn read(path: &Path) -> Exit<Source> {
    read_quietly(path).map_err(refuse)
}

pub fn read_quietly(path: &Path) -> Result<Source, Diagnostic> {
    Source::from_bytes(name_of(path), &read_bytes(path)?)
}

/// What a file has that a [`Source`] drops, and that it should keep when it is rewritten.
#[derive(Clone, Copy)]
pub struct Manner {
    mark: &'static str,
    line_end: &'static str,
}

impl Manner {
    pub fn of(bytes: &[u8]) -> Manner {
        let first_line = bytes.split_inclusive(|&byte| byte == b'\n').next().unwrap_or_default();
        Manner {
            mark: if bytes.starts_with("\u{feff}".as_bytes()) { "\u{feff}" } else { "" },
            line_end: if first_line.ends_with(b"\r\n") { "\r\n" } else { "\n" },
        }
    }

    pub fn apply(self, text: &str) -> String {
        self.mark.to_string() + &text.replace('\n', self.line_end)
    }
}

pub fn read_to_rewrite(path: &Path) -> Exit<(Source, Manner)> {
    let bytes = read_bytes(path).map_err(refuse)?;
    Ok((Source::from_bytes(name_of(path), &bytes).map_err(refuse)?, Manner::of(&bytes)))
}

/// The files under a folder that have one of `endings`, in order. Hidden ones and links to folders are passed over.
pub fn named_with(folder: &Path, endings: &[&str]) -> impl Iterator<Item = PathBuf> {
    let has_an_ending = |path: &PathBuf| endings.iter().any(|&wanted| has_ending(path, wanted)) && path.is_file();
    walk(WalkDir::new(folder)).filter(has_an_ending)
}

pub fn walk(folder: WalkDir) -> impl Iterator<Item = PathBuf> {
    let is_shown = |entry: &DirEntry| entry.depth() == 0 || !entry.file_name().as_encoded_bytes().starts_with(b".");
    let entries = folder.sort_by_file_name().into_iter().filter_entry(is_shown).flatten();
    entries.map(|entry| entry.path().strip_prefix(".").unwrap_or(entry.path()).to_owned())
}

pub fn has_ending(path: &Path, wanted: &str) -> bool {
    path.extension().is_some_and(|ending| ending.eq_ignore_ascii_case(wanted))
}

/// The path itself, or if it is a folder, the stories under it that have one of `endings`.
pub fn stories_at(path: &Path, endings: &[&str]) -> Vec<PathBuf> {
    if path.is_dir() { named_with(path, endings).collect() } else { vec![path.into()] }
}

pub fn load_any(path: &Path) -> Exit<AnyStory> {
    let source =
        nfg::gather(read(path)?, &Disk).map_err(|bad| failure::report(COMPILE_ERROR, &bad.source, &[bad.error]))?;
    AnyStory::compile(&source).map_err(|errors| {
        let status = failure::report(COMPILE_ERROR, &source, &errors);
        if errors.len() >= limits::ERRORS {
            terminal::remark(&format!("Stopped after {} errors.", errors.len()));
        }
        status
    })
}

pub fn load_story(path: &Path) -> Exit<Story> {
    refuse_ink(path)?;
    let AnyStory::Nfg(story) = load_any(path)? else { unreachable!("ink has been refused") };
    Ok(*story)
}

pub fn refuse_ink(path: &Path) -> Exit<()> {
    let error = Diagnostic::error(format!("{} is ink, and this command is only for .nfg stories", path.display()));
    if has_ending(path, "ink") {
        Err(refuse(error.help("`check`, `solve`, `play`, `test` and `report` take ink")))
    } else {
        Ok(())
    }
}

/// The files that a story is made of. `main` is given too, since a name that is not UTF-8 does not survive as text.
pub fn paths_of<'a>(source: &'a Source, main: &'a Path) -> Vec<&'a Path> {
    source.names().map(Path::new).chain([main]).collect()
}
