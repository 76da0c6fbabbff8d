//! Writes a file once all of its contents are ready. They are copied into it, so that its links, owner and permissions
//! stay. Only a crash of the computer, or a signal that cannot be caught, can cut that copy short.

use crate::limits::watchdog;
use nfg::{Diagnostic, Stop};
use std::fs::{self, File};
use std::io::{self, BufWriter, Read, Seek, SeekFrom, Write};
use std::path::Path;
use std::sync::atomic::Ordering;

/// The contents go first to a draft that has no name, so that nothing is left behind however the program ends.
pub fn write(target: &Path, contents: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<(), Diagnostic> {
    let attempt = || {
        if is_a_stream(target) {
            let stream = watchdog::waiting(|| File::options().append(true).open(target))?;
            return fill(crate::terminal::Patient(stream), contents);
        } else if fs::metadata(target).is_ok_and(|existing| existing.permissions().readonly()) {
            return Err(io::ErrorKind::PermissionDenied.into());
        }
        let beside = std::path::absolute(target)?.with_file_name("");
        let draft = tempfile::tempfile_in(beside).or_else(|_| tempfile::tempfile())?;
        fill(&draft, contents)?;
        if watchdog::INTERRUPTED.load(Ordering::Relaxed) && target.exists() {
            return Err(io::ErrorKind::Interrupted.into());
        }
        watchdog::unbroken(|| commit(&draft, target))
    };
    attempt().map_err(|error| {
        let reason = match error.kind() {
            io::ErrorKind::Interrupted => return Diagnostic::unfinished("the file", Stop::Interrupted),
            io::ErrorKind::NotFound => "there is no such folder".into(),
            kind => kind.to_string(),
        };
        Diagnostic::error(format!("cannot write {}: {reason}", target.display()))
    })
}

/// Whether a path is a device, a pipe, or a name for what the shell has opened. What is written to one is added to it.
pub fn is_a_stream(path: &Path) -> bool {
    let mut links = std::iter::successors(Some(path.to_owned()), |link| link.read_link().ok()).take(8);
    links.any(|link| {
        ["/dev/stdout", "/dev/stderr", "/dev/fd", "/proc/self/fd"].iter().any(|name| link.starts_with(name))
    }) || fs::metadata(path).is_ok_and(|existing| !existing.is_file())
}

fn fill(file: impl Write, contents: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> io::Result<()> {
    let mut out = BufWriter::with_capacity(1 << 16, file);
    contents(&mut out).and_then(|()| out.flush())
}

/// What the file grows by is written first, so that a full disk is met while the old contents are still whole.
fn commit(draft: &File, target: &Path) -> io::Result<()> {
    let is_new = !target.exists();
    let file = File::options().write(true).create(true).truncate(false).open(target)?;
    let (old, new) = (file.metadata()?.len(), draft.metadata()?.len());
    let copy = |from: u64, to: u64| {
        let (mut draft, mut file) = (draft, &file);
        draft.seek(SeekFrom::Start(from))?;
        file.seek(SeekFrom::Start(from))?;
        io::copy(&mut draft.take(to.saturating_sub(from)), &mut file)
    };
    if let Err(error) = copy(old, new) {
        _ = if is_new { target.canonicalize().and_then(fs::remove_file) } else { file.set_len(old) };
        return Err(error);
    }
    copy(0, old.min(new))?;
    file.set_len(new)?;
    file.sync_all()
}
