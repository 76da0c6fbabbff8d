//! `nfg solve`.

use super::limits::Limits;
use super::reports::COMPILE_ERROR;
use super::{Exit, Format, Status, failure, files, ink, play, refuse, terminal};
use clap::ValueEnum;
use nfg::AnyStory;
use nfg::words::{self, counted};
use nfg::{Engine, InkQuestion, InkStory, Passes, Question, Solution, Source, Stop, Verdict};
use std::num::NonZeroUsize;
use std::path::PathBuf;

/// How many wins `--all` lists by default. There are often more than anyone could read.
const DEFAULT_LIMIT: usize = 100;

#[derive(clap::Args)]
pub struct Args {
    /// The story file, .nfg or .ink, or - for standard input
    story: PathBuf,
    /// Prove that no win is shorter
    #[arg(long)]
    shortest: bool,
    /// Prove that no win needs less luck
    #[arg(long, conflicts_with_all = ["shortest", "all", "max_depth", "engine"])]
    likeliest: bool,
    /// List the wins that repeat no state and take no useless action; with --shortest, every shortest win
    #[arg(long)]
    all: bool,
    /// With --all, list no more than this [default: 100, or no limit with --shortest]
    #[arg(long, value_name = "N", requires = "all")]
    limit: Option<NonZeroUsize>,
    /// Look no further than this many turns
    #[arg(long, value_name = "N")]
    max_depth: Option<usize>,
    /// Play this transcript first, and solve from where it ends
    #[arg(long, value_name = "TRANSCRIPT")]
    from: Option<PathBuf>,
    /// Draw any luck that the transcript leaves open from this seed
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    /// Reach this instead of the win, such as "you contains lamp"; in ink also a knot, or a line as FILE:LINE
    #[arg(long, value_name = "CONDITION", allow_hyphen_values = true)]
    goal: Option<String>,
    /// Never use this command, or any that begins with these words; may be repeated
    #[arg(long, value_name = "COMMAND")]
    without: Vec<String>,
    /// Let a win use the director's actions; otherwise it is idle
    #[arg(long)]
    director: bool,
    /// Switch off passes, which changes the time but not the answer
    #[arg(long, value_name = "PASS", value_delimiter = ',')]
    disable: Vec<Pass>,
    /// What to search
    #[arg(long, default_value = "auto")]
    engine: EngineName,
    /// How to print the answer
    #[arg(long, default_value = "text")]
    format: Format,
    #[command(flatten)]
    pub limits: Limits,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
enum Pass {
    Conditions,
    AccurateMatch,
    WinningSet,
    UselessObjects,
    Heuristic,
    All,
}

#[derive(Clone, Copy, ValueEnum)]
enum EngineName {
    Auto,
    Net,
    Symbolic,
}

pub fn run(args: Args) -> Exit {
    args.format.owe(serde_json::json!(Solution::default()));
    files::keep_standard_input_for("the story", args.from.as_deref().filter(|_| files::is_standard(&args.story)))?;
    let story = match files::load_any(&args.story)? {
        AnyStory::Nfg(story) => *story,
        AnyStory::Ink(story) => return solve_ink(&story, &args),
    };
    let story = if args.director { story.with_the_director_playing() } else { story };
    let goal = args.goal.as_ref().map(|goal| {
        let source = Source::new("--goal", goal);
        story.goal(&source).map_err(|errors| failure::report(COMPILE_ERROR, &source, &errors))
    });
    let goal = goal.transpose()?;
    let from = args.from.as_deref().map(|path| play::resume(&story, path, args.seed)).transpose()?;
    let is_on = |pass| !args.disable.contains(&pass) && !args.disable.contains(&Pass::All);
    let question = Question {
        shortest: args.shortest,
        likeliest: args.likeliest,
        all: args.all,
        limit: args.limit.map(NonZeroUsize::get).or((!args.shortest).then_some(DEFAULT_LIMIT)),
        max_depth: args.max_depth,
        from: from.as_ref(),
        goal,
        without: args.without.clone(),
        passes: Passes {
            conditions: is_on(Pass::Conditions),
            accurate_match: is_on(Pass::AccurateMatch),
            winning_set: is_on(Pass::WinningSet),
            useless_objects: is_on(Pass::UselessObjects),
            heuristic: is_on(Pass::Heuristic),
        },
        engine: match args.engine {
            EngineName::Auto => Engine::Auto,
            EngineName::Net => Engine::Net,
            EngineName::Symbolic => Engine::Symbolic,
        },
    };
    let solution = args.limits.run(|budget| story.solve(&question, budget)).map_err(refuse)?;
    match args.format {
        Format::Json => terminal::print_json(&solution)?,
        Format::Text => terminal::print(transcript(&solution, &args))?,
    }
    if let Some(stop) = solution.stopped {
        terminal::remark(&advice(stop, &solution, &args));
        return Ok(Status::Undecided);
    }
    Ok(if solution.verdict == Verdict::Winnable { Status::Done } else { Status::Flawed })
}

fn solve_ink(story: &InkStory, args: &Args) -> Exit {
    ink::refuse_flags(&[
        ("--likeliest", args.likeliest),
        ("--all", args.all),
        ("--max-depth", args.max_depth.is_some()),
        ("--from", args.from.is_some()),
        ("--without", !args.without.is_empty()),
        ("--director", args.director),
        ("--disable", !args.disable.is_empty()),
        ("--engine net", matches!(args.engine, EngineName::Net)),
    ])?;
    ink::solve::run(
        story,
        InkQuestion { goal: args.goal.as_deref(), shortest: args.shortest },
        args.format,
        args.limits,
    )
}

/// The answer as a transcript, with all that is not a command in comments.
fn transcript(solution: &Solution, args: &Args) -> Vec<String> {
    let noun = if args.goal.is_some() { "way to the goal" } else { "win" };
    let mut setting = String::new();
    if args.from.is_some() {
        setting += " from the end of the transcript";
    }
    if !args.without.is_empty() {
        setting += &format!(
            " without {}",
            words::list(
                &args.without.iter().map(|words| format!("`{}`", words.replace('\n', " "))).collect::<Vec<_>>(),
                "or"
            )
        );
    }
    let mut lines = match (solution.verdict, solution.at_least) {
        (Verdict::Winnable, _) => Vec::new(),
        (Verdict::Unwinnable, _) => {
            vec![format!("# Unwinnable: there is no {noun}{setting}, whatever the player does and however luck falls.")]
        }
        (Verdict::Unknown, 0) => vec![format!("# Unknown: no {noun} was found{setting}.")],
        (Verdict::Unknown, least) => vec![format!(
            "# Unknown: there is no {noun}{setting} within {}, but there may be a longer one.",
            counted(least - 1, "turn")
        )],
    };
    for (index, path) in solution.paths.iter().enumerate() {
        let turns = path.steps.len() - solution.given_turns;
        let proof = if solution.shortest && turns == solution.at_least { " None is shorter." } else { "" };
        let number = if args.all { format!("{}. ", index + 1) } else { String::new() };
        let heading = format!("# {number}A {noun} in {}{setting}.{proof}", counted(turns, "turn"));
        let mut commands = path.lines();
        let at = if args.from.is_some() { commands.len() - turns } else { 0 };
        commands.splice(at..at, [heading].into_iter().chain(luck(solution, index)));
        lines.extend((index > 0).then(String::new));
        lines.extend(commands);
    }
    lines.extend(solution.more.then(|| "\n# There are more; raise --limit to see them.".into()));
    lines
}

fn luck(solution: &Solution, path: usize) -> Option<String> {
    let exactly = odds(solution.likelihoods[path]);
    let mut line = match (solution.likelihoods[path], solution.likeliest) {
        (1.0, asked) => return asked.then(|| "# It needs no luck.".into()),
        (_, false) => format!("# Exactly this luck comes up {exactly}."),
        (_, true) => format!("# Exactly this luck comes up {exactly}. No win's is likelier."),
    };
    if path == 0 && odds(solution.win_rate) != exactly {
        line += &format!(" Left to chance, these commands win at least {}.", odds(solution.win_rate));
    }
    Some(line)
}

fn odds(likelihood: f64) -> String {
    match 1.0 / likelihood {
        ..=100.0 => format!("{}% of the time", (likelihood * 10_000.0 + 1e-6).floor().min(9_999.0) / 100.0),
        plays @ ..=1e12 => format!("once in {} plays", words::grouped(plays.round())),
        _ => "less than once in a million million plays".into(),
    }
}

fn advice(stop: Stop, solution: &Solution, args: &Args) -> String {
    let (reason, more) = args.limits.explain(stop);
    let (open, easier) = match solution.verdict {
        Verdict::Winnable if args.shortest && !solution.shortest => {
            (format!("The shortest has at least {}; proving more stopped", counted(solution.at_least, "turn")), None)
        }
        Verdict::Winnable if args.likeliest => ("A likelier win may exist; the search for one stopped".into(), None),
        Verdict::Winnable => ("The list is not complete".into(), Some("a smaller --limit or --max-depth")),
        _ if !args.disable.is_empty() || !matches!(args.engine, EngineName::Auto) => {
            ("The search stopped".into(), Some("the default passes and engine"))
        }
        _ => ("The search stopped".into(), Some("solving a part of the story with --goal or --from")),
    };
    let options: Vec<&str> = more.into_iter().chain(easier.filter(|_| stop != Stop::Depth)).collect();
    let what_to_try = if options.is_empty() { String::new() } else { format!(" Try {}.", options.join(", or ")) };
    format!("{open}: {reason} after {}.{what_to_try}", counted(solution.stats.expanded as usize, "state"))
}
