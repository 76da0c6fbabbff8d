//! `nfg compile`.

use super::limits::Limits;
use super::output::{self, Kind};
use super::{Exit, Status, files, refuse, terminal};
use nfg::{Budget, CheckOptions, Diagnostic, Picture, Story};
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
    /// With html, add buttons for the story's words, so that it can be played without typing
    #[arg(long)]
    tap: bool,
    #[command(flatten)]
    output: output::Args,
    #[command(flatten)]
    pub limits: Limits,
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

impl Target {
    fn kind(self) -> Kind {
        match self {
            Target::Json => Kind::JSON,
            Target::Xml => Kind::XML,
            Target::Html => Kind::GAME,
            Target::Pnml => Kind::PNML,
            Target::Dot => Kind::DOT,
            Target::Svg => Kind::SVG,
            Target::Pddl => Kind::PDDL,
            Target::Smv => Kind::SMV,
            Target::Promela => Kind::PROMELA,
        }
    }
}

pub fn run(args: Args) -> Exit {
    if args.tap && !matches!(args.to, Target::Html) {
        return Err(refuse(Diagnostic::error("--tap goes with `--to html`")));
    }
    let story = files::load_story(&args.story)?;
    let inputs = files::paths_of(story.source(), &args.story);
    let output = args.output.claim(args.to.kind(), &inputs)?;
    let net = || args.limits.run(|budget| story.petri_net(budget)).map_err(refuse);
    let problem = || args.limits.run(|budget| story.problem(budget)).map_err(refuse);
    match (args.to, args.picture) {
        (Target::Smv, None) => problem().and_then(|problem| output.write(|out| problem.write_smv(out))),
        (Target::Promela, None) => problem().and_then(|problem| output.write(|out| problem.write_promela(out))),
        (Target::Pddl, None) => {
            let (second, mut domain, mut task) = (output.beside("problem.pddl", &inputs)?, Vec::new(), Vec::new());
            problem()?.write_pddl(&mut domain, &mut task).expect("memory can be written to");
            match second {
                Some(second) => {
                    output.write(|out| out.write_all(&domain)).and_then(|()| second.write(|out| out.write_all(&task)))
                }
                None => output.write(|out| out.write_all(&domain).and_then(|()| out.write_all(&task))),
            }
        }
        (Target::Json, None) => output.write(|out| story.data().write_json(out)),
        (Target::Xml, None) => output.write(|out| story.data().write_xml(out)),
        (Target::Html, None) if args.tap => output.write(|out| out.write_all(story.game_page_to_tap().as_bytes())),
        (Target::Html, None) => output.write(|out| out.write_all(story.game_page().as_bytes())),
        (Target::Pnml, None) => net().and_then(|net| output.write(|out| net.write_pnml(out))),
        (Target::Dot, None) => net().and_then(|net| output.write(|out| net.write_dot(out))),
        (Target::Dot, Some(subject)) => {
            let (picture, status) = draw(&story, subject, args.limits)?;
            return output.write(|out| picture.write_dot(out)).map(|()| status);
        }
        (Target::Svg, subject) => {
            let (picture, status) = draw(&story, subject.unwrap_or(Subject::Map), args.limits)?;
            let svg = picture.svg().map_err(refuse)?;
            return output.write(|out| out.write_all(svg.as_bytes())).map(|()| status);
        }
        (_, Some(_)) => Err(refuse(Diagnostic::error("--picture goes with `--to svg` or `--to dot`"))),
    }?;
    Ok(Status::Done)
}

fn draw(story: &Story, subject: Subject, limits: Limits) -> Exit<(Picture, Status)> {
    let mut status = Status::Done;
    let drawn = match subject {
        Subject::Map => {
            let report = limits.with_time_to_spare().run(|budget| story.check(&CheckOptions::default(), budget));
            if let Some(stop) = report.stopped.filter(|_| !report.complete) {
                status = limits.give_up("The check", stop);
                terminal::remark("So the map may lack some points of no return.");
            }
            // It is quick, so it is drawn even if the check has used up its limits.
            story.map(&report, &Budget::default())
        }
        Subject::Chart => limits.run(|budget| story.chart(budget)),
    };
    match drawn.map_err(|stop| limits.give_up("The picture", stop))? {
        picture if picture.size() > 0 => Ok((picture, status)),
        _ => {
            terminal::remark("No win was found, so there are no puzzles to chart. `nfg solve` says more.");
            Err(Status::Flawed)
        }
    }
}
