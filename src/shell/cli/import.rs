//! `nfg import`.

use super::limits::Limits;
use super::output::{self, Output};
use super::{Exit, Status, files, refuse, terminal};
use clap::ValueEnum;
use nfg::words::{counted, grouped};
use nfg::{Diagnostic, Encoding, Imported, Scenario, Source, Stop, Story};
use std::path::PathBuf;

#[derive(clap::Args)]
pub struct Args {
    /// A Scott Adams game (.dat), a Petri net (.pnml) or a linear-logic scenario (.scenario)
    file: PathBuf,
    /// What the file is, if its name does not say
    #[arg(long = "as", value_name = "KIND")]
    kind: Option<Kind>,
    /// The file's encoding, such as latin1 [default: what a net declares, or else utf-8]
    #[arg(long, value_name = "NAME", value_parser = encoding)]
    encoding: Option<&'static Encoding>,
    /// For a game: the rows of its action table that win it, if the full score does not
    #[arg(long, value_name = "N", value_delimiter = ',')]
    win_row: Vec<usize>,
    /// For a net or a scenario: the most that one place can hold [default: the most that it is seen to]
    #[arg(long, value_name = "N")]
    bound: Option<u64>,
    /// What to write; all but the story are for a scenario
    #[arg(long, value_name = "FORMAT", default_value = "story")]
    to: Target,
    #[command(flatten)]
    output: output::Args,
    #[command(flatten)]
    pub limits: Limits,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
enum Kind {
    Game,
    Net,
    Scenario,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
enum Target {
    /// A story, for the other commands
    Story,
    /// Every narrative, winning or stranded
    Narratives,
    /// A shortest winning narrative, as its chain of sequents
    Sequents,
    /// The scenario graph, for Graphviz
    Graph,
    /// The Petri net, for Petri net tools
    Pnml,
    /// The Petri net, for Graphviz
    Dot,
}

fn encoding(name: &str) -> Result<&'static Encoding, &'static str> {
    let spellings = [name.to_string(), name.replace(['-', '_'], "")];
    spellings
        .iter()
        .find_map(|name| Encoding::for_label_no_replacement(name.as_bytes()))
        .ok_or("expected the name of one, such as latin1 or utf-16")
}

impl Target {
    fn kind(self) -> output::Kind {
        match self {
            Target::Story => output::Kind::STORY,
            Target::Narratives => output::Kind::NARRATIVES,
            Target::Sequents => output::Kind::SEQUENTS,
            Target::Graph | Target::Dot => output::Kind::DOT,
            Target::Pnml => output::Kind::PNML,
        }
    }
}

pub fn run(args: Args) -> Exit {
    let kind = args.kind().map_err(refuse)?;
    let bytes = files::read_bytes(&args.file).map_err(refuse)?;
    let output = &args.output.claim(args.to.kind(), &[&args.file])?;
    let declared = || if kind == Kind::Net { nfg::declared_encoding(&bytes) } else { Ok(encoding_rs::UTF_8) };
    let text = args.encoding.map_or_else(declared, Ok).and_then(|encoding| nfg::decode(&bytes, encoding));
    let text = text.map_err(|error| args.refuse(error, &Source::new("", "")))?;
    if kind == Kind::Game {
        let imported = nfg::import_game(text.as_bytes(), &args.win_row);
        return args.write_story(imported.map_err(|error| args.refuse(error, &Source::new("", "")))?, output);
    }
    let source = Source::from_bytes(files::name_of(&args.file), text.as_bytes()).map_err(refuse)?;
    let refuse = |error| args.refuse(error, &source);
    if kind == Kind::Net {
        return args.write_story(nfg::import_net(&source, args.bound).map_err(refuse)?, output);
    }
    let scenario = Scenario::read(&source).map_err(refuse)?;
    scenario.remarks().iter().for_each(|remark| terminal::remark(remark));
    match args.to {
        Target::Story => return args.write_story(scenario.story(args.bound).map_err(refuse)?, output),
        Target::Narratives => return args.write_narratives(&scenario, output),
        Target::Pnml => output.write(|out| scenario.petri_net().write_pnml(out))?,
        Target::Dot => output.write(|out| scenario.petri_net().write_dot(out))?,
        Target::Graph => {
            let graph = args.limits.run(|budget| scenario.graph_dot(budget)).map_err(|stop| args.give_up(stop))?;
            output.write(|out| out.write_all(graph.as_bytes()))?
        }
        Target::Sequents => {
            let lines = args.limits.run(|budget| scenario.sequents(budget)).map_err(|stop| args.give_up(stop))?;
            let Some(lines) = lines else {
                terminal::remark("No narrative wins, so the sequent has no proof.");
                return Ok(Status::Flawed);
            };
            output.write(|out| writeln!(out, "{}", lines.join("\n")))?
        }
    }
    Ok(Status::Done)
}

impl Args {
    fn kind(&self) -> Result<Kind, Diagnostic> {
        let by_name = match self.file.extension().unwrap_or_default().to_ascii_lowercase().to_str() {
            Some("dat") => Some(Kind::Game),
            Some("pnml" | "xml") => Some(Kind::Net),
            Some("scenario" | "ll") => Some(Kind::Scenario),
            _ => None,
        };
        let kind = self.kind.or(by_name).ok_or_else(|| {
            Diagnostic::error(format!("{} does not end in .dat, .pnml or .scenario", self.file.display()))
                .help("say what it is with `--as game`, `--as net` or `--as scenario`")
        })?;
        let misfits = [
            (!self.win_row.is_empty() && kind != Kind::Game, "--win-row is for a game"),
            (
                self.bound.is_some() && (kind == Kind::Game || self.to != Target::Story),
                "--bound is for the story of a net or a scenario",
            ),
            (
                self.to != Target::Story && kind != Kind::Scenario,
                "only a scenario can be written as anything but a story",
            ),
        ];
        misfits.into_iter().find(|misfit| misfit.0).map_or(Ok(kind), |misfit| Err(Diagnostic::error(misfit.1)))
    }

    fn refuse(&self, mut error: Diagnostic, source: &Source) -> Status {
        if error.span().is_none() {
            error.message = format!("{}: {}", self.file.display(), error.message);
        }
        terminal::report(source, &[error]);
        Status::BadInput
    }

    fn give_up(&self, stop: Stop) -> Status {
        let (reason, more) = self.limits.explain(stop);
        let more = more.map_or(String::new(), |more| format!(" Try {more}, unless a reusable event adds without end."));
        terminal::remark(&format!("The scenario was not gone through to its end: {reason}.{more}"));
        Status::Undecided
    }

    /// A file that is within its own limits may still make a story that is past those of a story.
    fn write_story(&self, Imported { story, remarks }: Imported, output: &Output) -> Exit {
        let source = Source::from_bytes("its story", story.as_bytes());
        let compiled = source.and_then(|source| Story::compile(&source).map_err(|errors| errors[0].clone()));
        if let Err(error) = compiled {
            let error = Diagnostic::error(format!("it cannot be made into a story: {}", error.message));
            return Err(self.refuse(error, &Source::new("", "")));
        }
        if let Some(stop) = self.limits.budget().stopped() {
            return Err(self.limits.give_up("The story", stop));
        }
        output.write(|out| out.write_all(story.as_bytes()))?;
        remarks.iter().for_each(|remark| terminal::remark(remark));
        Ok(Status::Done)
    }

    fn write_narratives(&self, scenario: &Scenario, output: &Output) -> Exit {
        let (mut listed, mut counts) = (Ok(()), [0, 0]);
        output.write(|out| {
            let mut written = Ok(());
            let line = |narrative: nfg::Narrative| {
                counts[usize::from(narrative.wins)] += 1;
                written = writeln!(
                    out,
                    "{:9} {}",
                    if narrative.wins { "win:" } else { "stranded:" },
                    narrative.events.join("; ")
                );
                written.is_ok()
            };
            listed = self.limits.run(|budget| scenario.narratives(budget, line));
            let total = format!(
                "{}: {} winning and {} stranded",
                counted(counts[0] + counts[1], "narrative"),
                grouped(counts[1]),
                grouped(counts[0])
            );
            written.and_then(|()| writeln!(out, "# {total}{}.", if listed.is_ok() { "" } else { " so far" }))
        })?;
        listed.map(|()| Status::Done).map_err(|stop| self.give_up(stop))
    }
}
