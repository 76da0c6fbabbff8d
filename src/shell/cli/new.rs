//! `nfg new`.

use super::{Exit, Status, refuse, terminal};
use nfg::Diagnostic;
use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

#[derive(clap::Args)]
pub struct Args {
    /// The folder to make, or . for this one
    folder: PathBuf,
}

pub fn run(Args { folder }: Args) -> Exit {
    let (story, tests) = (folder.join("story.nfg"), folder.join("story.tests"));
    if let Some(taken) = [&story, &tests].into_iter().find(|path| path.symlink_metadata().is_ok()) {
        let error = Diagnostic::error(format!("{} exists already", taken.display()));
        return Err(refuse(error.help("choose another folder")));
    }
    let create = |path: &Path, text: &str| File::create_new(path)?.write_all(text.as_bytes());
    let make = || -> io::Result<()> {
        fs::create_dir_all(&tests)?;
        create(&story, include_str!("../../../templates/story.nfg"))?;
        create(&tests.join("win.transcript"), include_str!("../../../templates/win.transcript"))
    };
    make().map_err(|error| refuse(Diagnostic::error(format!("cannot make {}: {error}", folder.display()))))?;
    terminal::print([
        format!("Made {}, and a test in {}.", story.display(), tests.display()),
        "In that folder, try `nfg play story.nfg`, `nfg check story.nfg` and `nfg test`.".into(),
    ])?;
    Ok(Status::Done)
}
