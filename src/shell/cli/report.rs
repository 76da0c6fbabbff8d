//! `nfg report`.

use super::folder::StoryFolder;
use super::limits::Limits;
use super::output::{self, Kind};
use super::{Exit, Status, files, ink, refuse};
use nfg::{AnyStory, Files, Reporting};
use std::path::PathBuf;

pub const PLAYS: usize = 200;

#[derive(clap::Args)]
pub struct Args {
    /// The story file, .nfg or .ink, or - for standard input
    story: PathBuf,
    /// Write the page to this file, or with `-` to standard output
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,
    /// Replace the file even if it is not an earlier report, or has been changed since
    #[arg(long)]
    force: bool,
    /// Be sure to draw the net of this command, or of those that begin with these words; may be repeated
    #[arg(long, value_name = "COMMAND")]
    net: Vec<String>,
    /// For a story with a director, compare this many directed plays with as many undirected ones
    #[arg(long, value_name = "N", default_value_t = PLAYS)]
    simulate: usize,
    #[command(flatten)]
    pub limits: Limits,
}

pub fn run(args: Args) -> Exit {
    let story = files::load_any(&args.story)?;
    let output = output::Args { output: Some(args.output), force: args.force };
    let output = output.claim(Kind::REPORT, &files::paths_of(story.source(), &args.story))?;
    ink::refuse_flags(&[("--net", story.source().is_ink() && !args.net.is_empty())])?;
    let media = |path: &str| StoryFolder::around(&args.story)?.read(path.as_ref());
    let options = Reporting { media: &media, nets: args.net, plays: args.simulate };
    let page = args.limits.with_time_to_spare().run(|budget| match &story {
        AnyStory::Nfg(story) => story.report(&options, budget),
        AnyStory::Ink(story) => Ok(story.report(budget)),
    });
    let page = page.map_err(refuse)?;
    output.write(|out| out.write_all(page.html.as_bytes()))?;
    Ok(page.stopped.map_or(Status::Done, |stop| args.limits.give_up("The page is written, but its check", stop)))
}
