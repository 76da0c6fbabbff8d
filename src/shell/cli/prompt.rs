//! Playing at a terminal.

use super::failure::{self, Form};
use super::limits::{Limits, watchdog};
use super::play::{Shown, ending, narrate, reasons, tell};
use super::{Exit, Status, files, output, refuse, terminal};
use nfg::words::{self, counted};
use nfg::{Diagnostic, Director, Game, Outcome, Question, Response, Step, Story, Verdict};
use rustyline::completion::Completer;
use rustyline::error::ReadlineError;
use rustyline::history::MemHistory;
use rustyline::{CompletionType, Config, Context, Editor, Helper, Highlighter, Hinter, Validator};
use std::path::{Path, PathBuf};
use std::time::Duration;

/// What the player can ask of `nfg` itself: after a `:`, or bare where the story has no such command.
const REQUESTS: [(&str, &str); 10] = [
    ("undo", "take back the last turn"),
    ("restart", "begin again"),
    ("hint", "ask the solver for the next step"),
    ("state", "see where everything is"),
    ("trace", "show scripts as they fire and graphs as they move, or stop showing them"),
    ("why", "see the reasons for the director's last decision, and the score so far"),
    ("commands", "list the commands that exist here"),
    ("save", "write the turns so far to a transcript, as in `:save walk.txt`"),
    ("help", "show this list"),
    ("quit", "leave, as Ctrl-D does"),
];

pub fn run<'s>(
    story: &'s Story,
    story_path: &'s Path,
    game: Game<'s>,
    director: Option<Director<'s>>,
    shown: Shown,
    limits: Limits,
) -> Exit {
    let failed = |error: ReadlineError| refuse(Diagnostic::error(format!("cannot read from the terminal: {error}")));
    let config = Config::builder().auto_add_history(true).completion_type(CompletionType::List).build();
    let mut editor: Editor<Completions, MemHistory> =
        Editor::with_history(config.clone(), MemHistory::with_config(&config)).map_err(failed)?;
    let mut session = Session {
        story,
        story_path,
        game,
        director,
        reasons: Vec::new(),
        shown,
        limits,
        saved_to: None,
        plan: Vec::new(),
    };

    terminal::print(["[Tab completes a command. Type :help for undo, hints and more.]\n"])?;
    let author = story.author().map(|author| format!(", by {author}")).unwrap_or_default();
    terminal::print(story.title().map(|title| format!("{title}{author}\n")))?;
    match session.game.turns() {
        0 => terminal::print(narrate(story, session.game.opening(), shown.trace))?,
        turns => terminal::print([format!("[Going on after {}.]", counted(turns, "turn"))])?,
    }
    terminal::print(session.direct())?;
    terminal::print(ending(&session.game))?;
    loop {
        let requests = REQUESTS.iter().map(|(name, _)| format!(":{name}"));
        editor.set_helper(Some(Completions(
            session.game.known_commands().into_iter().map(String::from).chain(requests).collect(),
        )));
        terminal::print([""])?;
        match watchdog::idling(|| editor.readline("> ")) {
            Ok(line) => {
                failure::owe(Some(Form::Turns(session.game.path().lines())));
                let lines = session.answer(line.trim());
                failure::owe(None);
                let Some(lines) = lines else { return Ok(Status::Done) };
                terminal::print(lines)?;
            }
            Err(ReadlineError::Interrupted) => terminal::print(["[Type :quit or press Ctrl-D to leave.]"])?,
            Err(ReadlineError::Eof) => return Ok(Status::Done),
            Err(error) => return Err(failed(error)),
        }
    }
}

struct Session<'s> {
    story: &'s Story,
    story_path: &'s Path,
    game: Game<'s>,
    director: Option<Director<'s>>,
    /// For its last decision that had any.
    reasons: Vec<String>,
    shown: Shown,
    limits: Limits,
    saved_to: Option<PathBuf>,
    /// The win that the last hint came from. Following it keeps hints from leading to and fro.
    plan: Vec<Step>,
}

impl Session<'_> {
    /// The lines to print; `None` to leave.
    fn answer(&mut self, line: &str) -> Option<Vec<String>> {
        let request = line.strip_prefix(':').unwrap_or(line);
        let (name, argument) = request.split_once(char::is_whitespace).unwrap_or((request, ""));
        let is_storys = self.game.outcome() == Outcome::Playing
            && self.game.commands().iter().any(|known| known.eq_ignore_ascii_case(line));
        let note = |text: String| vec![format!("[{text}]")];
        Some(match (name.to_lowercase().as_str(), argument.trim()) {
            ("", "") => Vec::new(),
            _ if is_storys => self.play(line),
            ("quit", "") => return None,
            ("undo", "") if self.game.turns() == 0 => note(self.game.play("undo").text.concat()),
            ("undo", "") => note(
                self.game
                    .undo()
                    .map_or("There is nothing to undo.".into(), |step| format!("Undone: {}.", step.command)),
            ),
            ("hint", "") => note(self.hint()),
            ("state", "") => self.game.describe(),
            ("trace", "") => {
                self.shown.trace = !self.shown.trace;
                note(format!("Scripts and graphs are {} shown.", if self.shown.trace { "now" } else { "no longer" }))
            }
            ("why", "") => match &mut self.director {
                Some(director) => {
                    [self.reasons.clone(), note(format!("The score is {:.3}.", director.score(&self.game).total))]
                        .concat()
                }
                None => note("There is no director; `nfg play --director` brings one in.".into()),
            },
            ("commands", "") => vec![self.game.commands().join(", ")],
            ("help", "") => {
                let for_players = if line.starts_with(':') { Vec::new() } else { self.game.play("help").text };
                for_players
                    .into_iter()
                    .chain(REQUESTS.iter().map(|(name, what)| format!("  :{name:<10}{what}")))
                    .collect()
            }
            ("restart", "") => self.game.play("restart").text.into_iter().chain(self.direct()).collect(),
            ("save", "") => note("Name a file, as in `:save walk.txt`.".into()),
            (save @ ("save" | "save!"), file) if line.starts_with(':') => {
                note(self.save(&path_typed(file), save == "save!"))
            }
            _ if line.starts_with(':') => note("That is not a request; :help lists them.".into()),
            _ => self.play(line),
        })
    }

    fn play(&mut self, line: &str) -> Vec<String> {
        let step: Step = match line.parse() {
            Ok(step) => step,
            Err(Diagnostic { message, .. }) => return vec![format!("[{message}]")],
        };
        if self.game.outcome() != Outcome::Playing {
            return vec!["[The story has ended. You can :undo, :restart, :save or :quit.]".into()];
        }
        let is_the_writers = self.story.has_a_director() && step.command.contains(':');
        let reply =
            if is_the_writers { self.game.play_step(&step) } else { self.game.play_typed(&step.command, &step.luck) };
        let mut lines = narrate(self.story, &reply, self.shown.trace);
        match reply.response {
            Response::Unknown => {
                // Another verb might be the answer to a puzzle.
                let has_its_verb = |meant: &&&str| meant.split(' ').next() == step.command.split(' ').next();
                let meant: Vec<String> = self
                    .game
                    .suggestions(&step.command)
                    .iter()
                    .filter(has_its_verb)
                    .take(4)
                    .map(|meant| format!("\"{meant}\""))
                    .collect();
                lines.extend((!meant.is_empty()).then(|| format!("[Did you mean {}?]", words::list(&meant, "or"))));
            }
            Response::Accepted if lines.is_empty() => lines.push("Done.".into()),
            _ => {}
        }
        lines.extend((reply.response == Response::Accepted).then(|| self.direct()).into_iter().flatten());
        lines.extend(ending(&self.game));
        lines
    }

    fn direct(&mut self) -> Vec<String> {
        let Some(decision) =
            self.director.as_mut().map(|director| director.direct_within(&mut self.game, &self.limits.budget()))
        else {
            return Vec::new();
        };
        if !decision.reasons.is_empty() {
            self.reasons = reasons(&decision);
        }
        tell(self.story, &decision, self.shown)
    }

    fn hint(&mut self) -> String {
        let played = &self.game.path().steps;
        if self.game.outcome() != Outcome::Playing {
            return "The story has ended.".into();
        } else if self.director.as_mut().is_some_and(|director| director.is_in_debt(&self.game)) {
            return "The director is holding something back. Do whatever else you can, and it will come.".into();
        } else if !self.plan.starts_with(played) || self.plan.len() == played.len() {
            let limits = Limits { timeout: Duration::from_secs(10), ..self.limits };
            match limits
                .run(|budget| self.story.solve(&Question { from: Some(&self.game), ..Question::default() }, budget))
            {
                Ok(mut solution) if solution.verdict == Verdict::Winnable => {
                    self.plan = solution.paths.swap_remove(0).steps
                }
                Ok(solution) if solution.verdict == Verdict::Unwinnable => {
                    return "The story cannot be won from here. Try :undo.".into();
                }
                Ok(_) => return "No win was found in time, though there may be one.".into(),
                Err(error) => return error.message,
            }
        }
        let rest = &self.plan[played.len()..];
        let luck = if rest.iter().all(|step| step.luck.is_empty()) { "" } else { ", with some luck" };
        format!("Try \"{}\". That way wins in {}{luck}.", rest[0].command, counted(rest.len(), "turn"))
    }

    fn save(&mut self, file: &Path, may_replace: bool) -> String {
        if file.exists() && !may_replace && self.saved_to.as_deref() != Some(file) {
            return format!("{0} exists already; `:save! {0}` replaces it.", file.display());
        }
        let lines = self.game.path().lines();
        let write = |()| output::file::write(file, |out| lines.iter().try_for_each(|line| writeln!(out, "{line}")));
        match output::spare(&files::paths_of(self.story.source(), self.story_path), file).and_then(write) {
            Ok(()) => {
                self.saved_to = Some(file.into());
                let name = file.display().to_string();
                let is_plain = name.chars().all(|c| c.is_alphanumeric() || "/._-".contains(c));
                let quote = if is_plain { "" } else { "\"" };
                format!("Saved. To go on later, add `--from {quote}{name}{quote}` to `nfg play`.")
            }
            Err(error) => format!("Not saved: {}.", error.message),
        }
    }
}

/// People type a name as they would for a shell, or drag a file into the terminal.
fn path_typed(typed: &str) -> PathBuf {
    let inside = |[open, close]: [char; 2]| typed.strip_prefix(open)?.strip_suffix(close).map(String::from);
    let quoted = [['"', '"'], ['\'', '\''], ['“', '”']].into_iter().find_map(inside);
    let name = quoted.unwrap_or_else(|| if cfg!(windows) { typed.into() } else { typed.replace("\\ ", " ") });
    name.strip_prefix("~/").and_then(|rest| Some(std::env::home_dir()?.join(rest))).unwrap_or(name.into())
}

#[derive(Helper, Highlighter, Hinter, Validator)]
struct Completions(Vec<String>);

impl Completer for Completions {
    type Candidate = String;

    fn complete(&self, line: &str, cursor: usize, _: &Context) -> rustyline::Result<(usize, Vec<String>)> {
        let typed = line[..cursor].trim_start().to_lowercase();
        Ok((0, self.0.iter().filter(|command| command.starts_with(&typed)).cloned().collect()))
    }
}
