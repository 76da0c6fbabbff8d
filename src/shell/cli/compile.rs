//! `nfg compile`.

use super::limits::Limits;
use super::{Exit, Status, files, refuse, terminal};
use nfg::{Budget, CheckOptions, Diagnostic, Picture, Story};
use std::io::{self, Write};
use std::path::PathBuf;

#[derive(clap::Args)]
pub struct Args {
    /// The story file, or - for standard input
    story: PathBuf,
    /// The format to write
    #[arg(long, value_name = "FORMAT")]
    to: Target,
    /// With svg or dot, what to draw [default: the map for svg, and the Petri net for dot]
    #[arg(long)]
    picture: Option<Subject>,
    /// Write to this file instead of standard output
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    #[command(flatten)]
    limits: Limits,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Target {
    /// The whole story, for a game engine
    Json,
    /// The same data as XML
    Xml,
    /// A page that plays the story, to publish
    Html,
    /// The Petri net, for Petri net tools
    Pnml,
    /// The Petri net or a picture, for Graphviz
    Dot,
    /// A picture
    Svg,
    /// A domain and a problem for a planner; with -o FILE.pddl, the problem goes in FILE.problem.pddl
    Pddl,
    /// A model for NuSMV
    Smv,
    /// A model for SPIN
    Promela,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Subject {
    /// The rooms and the ways between them
    Map,
    /// The puzzles, and which must come before which
    Chart,
}

pub fn run(args: Args) -> Exit {
    let story = files::load_story(&args.story)?;
    let deliver = |write: &dyn Fn(&mut dyn Write) -> io::Result<()>| {
        files::deliver(args.output.as_deref(), &files::paths_of(&story, &args.story), write)
    };
    let net = || story.petri_net(&Budget::default()).map_err(refuse);
    let problem = || args.limits.run(|budget| story.problem(budget)).map_err(refuse);
    match (args.to, args.picture) {
        (Target::Smv, None) => problem().and_then(|problem| deliver(&|out| problem.write_smv(out))),
        (Target::Promela, None) => problem().and_then(|problem| deliver(&|out| problem.write_promela(out))),
        (Target::Pddl, None) => {
            let (mut domain, mut task) = (Vec::new(), Vec::new());
            problem()?.write_pddl(&mut domain, &mut task).expect("memory can be written to");
            match args.output.as_deref().filter(|path| !files::is_standard(path)) {
                Some(path) => deliver(&|out| out.write_all(&domain)).and_then(|()| {
                    let beside = path.with_extension("problem.pddl");
                    files::deliver(Some(&beside), &files::paths_of(&story, &args.story), |out| out.write_all(&task))
                }),
                None => deliver(&|out| out.write_all(&[&domain[..], &task].concat())),
            }
        }
        (Target::Json, None) => deliver(&|out| story.data().write_json(out)),
        (Target::Xml, None) => deliver(&|out| story.data().write_xml(out)),
        (Target::Html, None) => deliver(&|out| out.write_all(story.game_page().as_bytes())),
        (Target::Pnml, None) => net().and_then(|net| deliver(&|out| net.write_pnml(out))),
        (Target::Dot, None) => net().and_then(|net| deliver(&|out| net.write_dot(out))),
        (Target::Dot, Some(subject)) => {
            draw(&story, subject, args.limits).and_then(|picture| deliver(&|out| picture.write_dot(out)))
        }
        (Target::Svg, subject) => {
            let svg = draw(&story, subject.unwrap_or(Subject::Map), args.limits)?.svg().map_err(refuse)?;
            deliver(&|out| out.write_all(svg.as_bytes()))
        }
        (_, Some(_)) => Err(refuse(Diagnostic::error("--picture goes with `--to svg` or `--to dot`"))),
    }?;
    Ok(Status::Done)
}

fn draw(story: &Story, subject: Subject, limits: Limits) -> Exit<Picture> {
    let drawn = match subject {
        Subject::Map => {
            let report = limits.run(|budget| story.check(&CheckOptions::default(), budget));
            if !report.complete {
                terminal::remark("The check was not complete, so the map may lack some points of no return.");
            }
            limits.run(|budget| story.map(&report, budget))
        }
        Subject::Chart => limits.run(|budget| story.chart(budget)),
    };
    match drawn {
        Ok(picture) if picture.size() > 0 => Ok(picture),
        Ok(_) => {
            terminal::remark("No win was found, so there are no puzzles to chart. `nfg solve` says more.");
            Err(Status::Flawed)
        }
        Err(stop) => {
            terminal::remark(&format!("The picture was not finished: {}.", limits.explain(stop).0));
            Err(Status::Undecided)
        }
    }
}
