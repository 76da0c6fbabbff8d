//! `nfg check`.

use super::failure::{self, Form};
use super::limits::{Limits, News, worker};
use super::reports::{self, Format, Style};
use super::{Exit, Status, files, ink, play, refuse, watch};
use clap::ValueEnum;
use nfg::AnyStory;
use nfg::{Budget, CheckOptions, Checking, Diagnostic, Finding, Stop};
use std::path::PathBuf;

#[derive(clap::Args)]
pub struct Args {
    /// The story file, .nfg or .ink, or - for standard input
    story: PathBuf,
    /// Check again whenever one of the story's files is saved, until Ctrl-C
    #[arg(long)]
    watch: bool,
    /// Play this transcript first, and check only what can follow it
    #[arg(long, value_name = "TRANSCRIPT")]
    from: Option<PathBuf>,
    /// Draw any luck that the transcript leaves open from this seed
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    /// Fail on warnings too, and give them all the time allowed
    #[arg(long, value_name = "warnings")]
    deny: Option<Denied>,
    /// Also show the actions and things that no win needs
    #[arg(long)]
    notes: bool,
    /// Show long replays whole
    #[arg(long)]
    full_replays: bool,
    /// Let the director take any of its actions at any time; otherwise it is idle
    #[arg(long)]
    director: bool,
    /// Switch off reductions, which changes the time but not the errors
    #[arg(long, value_name = "REDUCTION", value_delimiter = ',')]
    disable: Vec<Reduction>,
    /// Accepted so that a script can pass it to any command; a check always uses the symbolic engine
    #[arg(long, default_value = "auto")]
    engine: super::ExactEngine,
    /// How to print the report
    #[arg(long, default_value = "text")]
    format: Format,
    #[command(flatten)]
    pub limits: Limits,
}

#[derive(Clone, Copy, ValueEnum)]
enum Denied {
    Warnings,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
enum Reduction {
    UselessObjects,
    Background,
    Regions,
    Shorthands,
    All,
}

impl Args {
    fn style(&self) -> Style {
        let Args { format, full_replays, limits, .. } = *self;
        Style { story: self.story.clone(), format, full_replays, denies_warnings: self.deny.is_some(), limits }
    }
}

pub fn run(args: Args) -> Exit {
    if args.watch && !worker::is_one() {
        files::keep_standard_input_for("the terminal", args.from.as_deref())?;
        return watch::run(&args.story);
    } else if args.watch {
        worker::stop_when_told();
    }
    failure::owe(Some(Form::Report(args.style())));
    files::keep_standard_input_for("the story", args.from.as_deref().filter(|_| files::is_standard(&args.story)))?;
    let story = match files::load_any(&args.story)? {
        AnyStory::Nfg(story) if args.director => AnyStory::Nfg(story.with_the_director_playing().into()),
        story => story,
    };
    let is_on = |reduction| !args.disable.contains(&reduction) && !args.disable.contains(&Reduction::All);
    let options = CheckOptions {
        notes: args.notes,
        every_warning: args.deny.is_some(),
        slice: is_on(Reduction::UselessObjects),
        background: is_on(Reduction::Background),
        regions: is_on(Reduction::Regions),
        shorthands: is_on(Reduction::Shorthands),
    };
    let from = match &story {
        AnyStory::Nfg(story) => args.from.as_deref().map(|path| play::resume(story, path, args.seed)).transpose()?,
        AnyStory::Ink(_) => {
            let flags = [
                ("--from", args.from.is_some()),
                ("--director", args.director),
                ("--disable", !args.disable.is_empty()),
            ];
            ink::refuse_flags(&flags).map(|()| None)?
        }
    };
    let source = story.source();
    let work = |budget: &Budget, news: &News| {
        let tell = |finding: &Finding| {
            let (span, Diagnostic { code, message, .. }) = (finding.span(), &finding.diagnostic);
            let place = format!("{}:{}", source.name_at(span), source.line(span));
            news.tell(format!("{code:?} {span:?}"), &format!("Found at {place}: {message}"));
            failure::note(finding);
        };
        let checking = Checking { options, from: from.as_ref(), on_finding: Some(&tell) };
        match &story {
            AnyStory::Nfg(story) => story.check_with(checking, budget),
            AnyStory::Ink(story) => Ok(story.check_with(checking, budget)),
        }
    };
    failure::begin_on(source);
    let mut report = args.limits.run_with_news(work).map_err(refuse)?;
    if let Some(bug) = report.disagreement.take() {
        return Err(refuse(bug));
    } else if args.watch && report.stopped == Some(Stop::Interrupted) {
        failure::owe(None);
        return Err(Status::Undecided);
    }
    reports::print(&report, source, &args.style())
}
