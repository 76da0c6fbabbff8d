//! Where `-o` sends what a command makes. Nothing that may be a person's work is replaced without `--force`.

pub mod file;
mod seal;

pub use seal::Kind;

use super::{Exit, files, refuse, terminal};
use nfg::Diagnostic;
use same_file::Handle;
use std::fs::File;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

#[derive(clap::Args)]
#[group(skip)]
pub struct Args {
    /// Write to this file instead of standard output
    #[arg(short, long, value_name = "FILE")]
    pub output: Option<PathBuf>,
    /// Replace the file even if it is not an earlier output of the same kind, or has been changed since
    #[arg(long)]
    pub force: bool,
}

/// A place that may be written to.
pub struct Output {
    /// `None` for standard output.
    path: Option<PathBuf>,
    kind: Kind,
    is_forced: bool,
}

impl Args {
    /// It is asked for before the work, so that a refusal comes at once.
    pub fn claim(&self, kind: Kind, inputs: &[&Path]) -> Exit<Output> {
        let is_elsewhere = |path: &PathBuf| !files::is_standard(path) && path != Path::new("/dev/stdout");
        Output { path: self.output.clone().filter(is_elsewhere), kind, is_forced: self.force }.claimed(inputs)
    }
}

impl Output {
    fn claimed(self, inputs: &[&Path]) -> Exit<Output> {
        self.path.iter().try_for_each(|path| spare(inputs, path)).and_then(|()| self.is_free()).map_err(refuse)?;
        Ok(self)
    }

    fn file(&self) -> Option<&Path> {
        self.path.as_deref().filter(|path| !file::is_a_stream(path))
    }

    /// A second file, with another ending; `None` if this is no file.
    pub fn beside(&self, ending: &str, inputs: &[&Path]) -> Exit<Option<Output>> {
        self.file().map(|path| Output { path: Some(path.with_extension(ending)), ..*self }.claimed(inputs)).transpose()
    }

    fn is_free(&self) -> Result<(), Diagnostic> {
        let has_contents = |path: &&Path| path.metadata().is_ok_and(|file| file.len() > 0);
        let Some(path) = self.file().filter(has_contents).filter(|_| !self.is_forced) else { return Ok(()) };
        if File::open(path).and_then(|file| self.kind.is_intact(file)).unwrap_or(false) {
            return Ok(());
        }
        let what = format!("it has been changed, or is no {} that this version of nfg wrote", self.kind.name());
        Err(Diagnostic::error(format!("{} may be somebody's work: {what}", path.display()))
            .help("choose another name, or add --force to replace it"))
    }

    pub fn write(&self, contents: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Exit<()> {
        let sealed = |out: &mut dyn Write| self.kind.write(out, contents);
        match &self.path {
            // It may have been edited while the work went on.
            Some(path) => self.is_free().and_then(|()| file::write(path, sealed)).map_err(refuse),
            None => terminal::output(sealed),
        }
    }
}

/// Fails if `target` is one of the files being read, by any name.
pub fn spare(inputs: &[&Path], target: &Path) -> Result<(), Diagnostic> {
    let is_the_target = |input: &&Path| {
        let input = if files::is_standard(input) { Handle::stdin() } else { Handle::from_path(input) };
        input.is_ok_and(|input| Handle::from_path(target).is_ok_and(|target| target == input))
    };
    if target.is_file() && inputs.iter().filter(|input| files::is_standard(input) || input.is_file()).any(is_the_target)
    {
        let error = format!("{} is the file being read, and will not be overwritten", target.display());
        return Err(Diagnostic::error(error).help("choose another name"));
    }
    Ok(())
}
