//! Reading stories and transcripts, and writing files whole or not at all.

use super::{Exit, Status, refuse, terminal};
use nfg::{Diagnostic, Files, Source, Story, limits};
use std::fs::{self, File};
use std::io::{self, BufWriter, Read, Write};
use std::path::{Path, PathBuf};

fn within_reason(reader: impl Read) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    // One byte past the limit is enough to refuse on, however much more there is.
    reader.take(limits::FILE_BYTES as u64 + 1).read_to_end(&mut bytes)?;
    Ok(bytes)
}

fn bytes_from(name: &str, reader: io::Result<impl Read>) -> Exit<Vec<u8>> {
    let read = reader.and_then(within_reason);
    let bytes = read.map_err(|error| refuse(Diagnostic::error(format!("cannot read {name}: {error}"))))?;
    Source::check_size(name, &bytes).map_err(refuse)?;
    Ok(bytes)
}

struct Disk;

impl Files for Disk {
    fn identity(&self, path: &Path) -> io::Result<PathBuf> {
        path.canonicalize()
    }

    fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        // A pipe could hang, and a link must not get round the rule that only stories are included.
        let is_a_story = |real: PathBuf| real.extension().is_some_and(|ending| ending.eq_ignore_ascii_case("nfg"));
        if !path.is_file() || !is_a_story(path.canonicalize()?) {
            return Err(io::Error::other("it is not a story's file"));
        }
        within_reason(File::open(path)?)
    }
}

pub fn read_from(name: &str, reader: io::Result<impl Read>) -> Exit<Source> {
    Source::from_bytes(name, &bytes_from(name, reader)?).map_err(refuse)
}

pub fn read(path: &Path) -> Exit<Source> {
    read_from(&path.display().to_string(), File::open(path))
}

pub fn read_bytes(path: &Path) -> Exit<Vec<u8>> {
    bytes_from(&path.display().to_string(), File::open(path))
}

pub fn load_story(path: &Path) -> Exit<Story> {
    let source = nfg::gather(read(path)?, &Disk).map_err(|bad| {
        terminal::report(&bad.source, &[bad.error]);
        Status::BadInput
    })?;
    Story::compile(&source).map_err(|errors| {
        terminal::report(&source, &errors);
        if errors.len() >= limits::ERRORS {
            terminal::remark(&format!("Stopped after {} errors.", errors.len()));
        }
        Status::BadInput
    })
}

/// Reads a media file. A report may be sent to anyone, so neither `..` nor a link may lead out of the story's folder.
pub fn read_beside(story: &Path, path: &str) -> io::Result<Vec<u8>> {
    let folder = std::path::absolute(story)?.with_file_name("").canonicalize()?;
    let real = folder.join(path).canonicalize().ok().filter(|real| real.starts_with(&folder) && real.is_file());
    let real = real.ok_or_else(|| io::Error::other("there is no such file in the story's folder"))?;
    let kind = |path: &Path| path.extension().map(std::ffi::OsStr::to_ascii_lowercase);
    if kind(&real) != kind(Path::new(path)) {
        return Err(io::Error::other("it is a link to another kind of file"));
    }
    within_reason(File::open(real)?)
}

/// The files that a story is made of. `main` is given too, since a name that is not UTF-8 does not survive as text.
pub fn paths_of<'a>(story: &'a Story, main: &'a Path) -> Vec<&'a Path> {
    story.source().names().map(Path::new).chain([main]).collect()
}

/// Writes what was made from `inputs` to a file, or else to standard output.
pub fn deliver(
    target: Option<&Path>,
    inputs: &[&Path],
    contents: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> Exit<()> {
    match target.filter(|target| target.as_os_str() != "-") {
        Some(target) => write(target, inputs, contents).map_err(refuse),
        None => terminal::output(contents),
    }
}

/// Writes beside the target and then renames, so that a failure leaves whatever was there.
pub fn write(
    target: &Path,
    inputs: &[&Path],
    contents: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> Result<(), Diagnostic> {
    if target.is_file() && inputs.iter().any(|input| same_file::is_same_file(target, input).unwrap_or(false)) {
        return Err(Diagnostic::error(format!(
            "{} is the file being read, and will not be overwritten",
            target.display()
        ))
        .help("choose another name"));
    }
    replace(target, contents).map_err(|error| {
        Diagnostic::error(format!(
            "cannot write {}: {}",
            target.display(),
            match error.kind() {
                io::ErrorKind::NotFound => "there is no such folder".into(),
                kind => kind.to_string(),
            }
        ))
    })
}

fn replace(target: &Path, contents: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> io::Result<()> {
    let fill = |file: &File| {
        let mut out = BufWriter::new(file);
        contents(&mut out).and_then(|()| out.flush())
    };
    let existing = fs::metadata(target).ok();
    if existing.as_ref().is_some_and(|existing| !existing.is_file()) {
        // A device or a pipe must be written to, not replaced.
        return fill(&File::options().write(true).open(target)?);
    }
    let target = if existing.is_some() { target.canonicalize()? } else { std::path::absolute(target)? };
    let folder = target.parent().unwrap_or(&target);
    let draft = tempfile::Builder::new().make_in(folder, |path| File::create_new(path))?;
    if let Some(existing) = existing {
        draft.as_file().set_permissions(existing.permissions())?;
    }
    fill(draft.as_file())?;
    draft.as_file().sync_all()?;
    draft.persist(&target).map(drop).map_err(|failed| failed.error)
}
