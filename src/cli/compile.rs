//! `nfg compile`.

use super::{Exit, Status, files, refuse};
use nfg::Budget;
use std::io::Write;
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
    /// The Petri net, for Petri net tools
    Pnml,
    /// The Petri net, for Graphviz
    Dot,
}

pub fn run(args: Args) -> Exit {
    let story = files::load_story(&args.story)?;
    let net = story.petri_net(&Budget::default()).map_err(refuse)?;
    let write = |out: &mut dyn Write| match args.to {
        Target::Pnml => net.write_pnml(out),
        Target::Dot => net.write_dot(out),
    };
    files::deliver(args.output.as_deref(), &files::paths_of(&story, &args.story), write)?;
    Ok(Status::Done)
}
