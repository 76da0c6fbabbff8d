//! `nfg workbench`: a server on this computer for one page, which shows what `nfg::workbench` says.

mod desk;
mod guard;
mod job;
mod server;

use super::limits::{Limits, watchdog, worker};
use super::{Exit, Status, files, refuse, terminal};
use crate::folder::StoryFolder;
use desk::Desk;
use guard::Guard;
use nfg::Diagnostic;
use std::net::{Ipv4Addr, TcpListener};
use std::path::PathBuf;

#[derive(clap::Args)]
pub struct Args {
    /// The story file, .nfg or .ink, or its folder; if there is none, the page offers to begin one
    #[arg(default_value = ".")]
    story: PathBuf,
    /// Listen on this port, and not on any that is free
    #[arg(long, value_name = "N", default_value_t = 0, hide_default_value = true)]
    port: u16,
    /// Only print the address, and open no browser
    #[arg(long)]
    no_open: bool,
    #[command(flatten)]
    pub limits: Limits,
}

pub fn run(args: Args) -> Exit {
    if worker::is_one() {
        return job::work(args.limits);
    }
    let cannot = |what: &str, error: std::io::Error| refuse(Diagnostic::error(format!("cannot {what}: {error}")));
    let story = if args.story.is_dir() { args.story.join("story.nfg") } else { args.story };
    let name = story.file_name().and_then(|name| name.to_str()).unwrap_or_default();
    if !files::ENDINGS.iter().any(|ending| files::has_ending(name.as_ref(), ending)) {
        let error = Diagnostic::error(format!("{} is not a story's file", story.display()));
        return Err(refuse(error.help("name one that ends in `.nfg` or `.ink`, or a folder")));
    } else if files::has_ending(&story, "ink") && !story.exists() {
        return Err(refuse(Diagnostic::error(format!("cannot read {}: there is no such file", story.display()))));
    }
    let folder = StoryFolder::around(&story)
        .map_err(|error| cannot(&format!("open the folder of {}", story.display()), error))?;
    let desk = Desk::open(folder, name).map_err(refuse)?;
    let listener =
        TcpListener::bind((Ipv4Addr::LOCALHOST, args.port)).map_err(|error| cannot("listen on that port", error))?;
    let guard = listener.local_addr().and_then(Guard::new).map_err(|error| cannot("make a secret address", error))?;

    terminal::print([guard.address()])?;
    terminal::remark(
        "The workbench is at that address, which is for you alone. Ctrl-C closes it; every change is saved as it is made.",
    );
    if !args.no_open && open::that_detached(guard.invitation()).is_err() {
        terminal::remark("No browser could be opened, so paste the address into one.");
    }
    watchdog::waiting(|| server::serve(listener, guard, desk)).map_err(|error| cannot("serve the page", error))?;
    Ok(Status::Done)
}
