//! `nfg compile`.

use super::{Exit, Status, files, refuse};
use nfg::Budget;
use std::io::{self, Write};
use std::path::PathBuf;

#[derive(clap::Args)]
pub struct Args {
    /// The story file
    story: PathBuf,
    /// The format to write
    #[arg(long, value_name = "FORMAT")]
    to: Target,
    /// Write to this file instead of standard output
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Target {
    /// The whole story, for a game engine
    Json,
    /// The same data as XML
    Xml,
    /// The Petri net, for Petri net tools
    Pnml,
    /// The Petri net, for Graphviz
    Dot,
}

pub fn run(args: Args) -> Exit {
    let story = files::load_story(&args.story)?;
    let deliver = |write: &dyn Fn(&mut dyn Write) -> io::Result<()>| {
        files::deliver(args.output.as_deref(), &files::paths_of(&story, &args.story), write)
    };
    let net = || story.petri_net(&Budget::default()).map_err(refuse);
    match args.to {
        Target::Json => deliver(&|out| story.data().write_json(out)),
        Target::Xml => deliver(&|out| story.data().write_xml(out)),
        Target::Pnml => net().and_then(|net| deliver(&|out| net.write_pnml(out))),
        Target::Dot => net().and_then(|net| deliver(&|out| net.write_dot(out))),
    }?;
    Ok(Status::Done)
}
