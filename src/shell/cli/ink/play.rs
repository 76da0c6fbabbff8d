//! `nfg play` for ink. It prints as inklecate does.

use crate::limits::watchdog;
use crate::reports::BAD_INPUT;
use crate::{Exit, Format, Status, failure, files, refuse, terminal};
use nfg::words::printable;
use nfg::{Diagnostic, InkGame, InkStory};
use rustyline::DefaultEditor;
use rustyline::error::ReadlineError;
use std::borrow::Cow;
use std::path::Path;

const PROMPT: &str = "?> ";

/// A turn's text and then its choices.
fn shown(game: &InkGame) -> String {
    let mut text = String::new();
    let tags =
        |tags: &[Cow<str>]| if tags.is_empty() { String::new() } else { format!("# tags: {}\n", tags.join(", ")) };
    for line in game.lines() {
        text += &format!("{}\n{}", line.text, tags(&line.tags));
    }
    for (index, choice) in game.choices().into_iter().enumerate() {
        text += &format!("{}{}: {}\n", if index == 0 { "\n" } else { "" }, index + 1, choice.text);
    }
    printable(&text).into_owned()
}

fn print(text: &str) -> Exit<()> {
    terminal::output(|out| out.write_all(text.as_bytes()))
}

fn remarks(game: &InkGame) -> impl Iterator<Item = Diagnostic> {
    let warnings =
        game.warnings().iter().map(|warning| Diagnostic { severity: nfg::Severity::Warning, ..warning.clone() });
    warnings.chain(game.fault().cloned())
}

pub fn replay(story: &InkStory, seed: u64, format: Format) -> Exit {
    let transcript = files::read(Path::new("-"))?;
    let (mut text, mut wrong) = (String::new(), Vec::new());
    let (game, error) = story.replay(&transcript, seed, |game| {
        if format == Format::Text {
            text += if game.turns() > 0 { PROMPT } else { "" };
            text += &shown(game);
        }
        wrong.extend(remarks(game).filter(|remark| !wrong.contains(remark)).collect::<Vec<_>>());
    });
    if text.ends_with(PROMPT) {
        text += "\n";
    }
    let outcome = match (game.fault(), &error) {
        (Some(_), _) => "fault",
        (_, Some(_)) => "refused",
        _ if game.has_ended() => "win",
        _ => "playing",
    };
    match format {
        Format::Text => print(&text)?,
        Format::Json => {
            let mut summary = serde_json::json!({ "outcome": outcome, "turns": game.turns() });
            for (error, source) in
                error.iter().map(|error| (error, &transcript)).chain(game.fault().map(|fault| (fault, story.source())))
            {
                let (file, line) = error.span().map(|span| (source.name_at(span), source.line(span))).unzip();
                summary["error"] = serde_json::json!({ "file": file, "line": line, "message": error.message });
            }
            terminal::print_json(&summary)?
        }
    }
    terminal::report(story.source(), &wrong);
    if let Some(error) = error.as_ref().filter(|_| game.fault().is_none()) {
        failure::report(BAD_INPUT, &transcript, std::slice::from_ref(error));
    }
    Ok(if error.is_some() || game.fault().is_some() { Status::Flawed } else { Status::Done })
}

pub fn at_the_terminal(story: &InkStory, seed: u64, from: Option<&Path>) -> Exit {
    let mut game = story.play(seed);
    if let Some(path) = from {
        let transcript = files::read(path)?;
        match story.replay(&transcript, seed, |_| {}) {
            (resumed, None) => game = resumed,
            (_, Some(error)) => return Err(failure::report(BAD_INPUT, &transcript, &[error]).worse(Status::Flawed)),
        }
    }
    let failed = |error: ReadlineError| refuse(Diagnostic::error(format!("cannot read from the terminal: {error}")));
    let (mut editor, mut earlier) = (DefaultEditor::new().map_err(failed)?, Vec::new());
    terminal::print(["[Type a choice's number, :undo or :quit.]\n"])?;
    loop {
        print(&shown(&game))?;
        terminal::report(story.source(), &Vec::from_iter(remarks(&game)));
        if game.choices().is_empty() {
            return Ok(if game.fault().is_some() { Status::Flawed } else { Status::Done });
        }
        game = loop {
            let line = match watchdog::idling(|| editor.readline(PROMPT)) {
                Ok(line) if line.trim() != ":quit" => line,
                Ok(_) | Err(ReadlineError::Eof | ReadlineError::Interrupted) => return Ok(Status::Done),
                Err(error) => return Err(failed(error)),
            };
            match (line.trim(), game.choice_named(line.trim())) {
                (":undo", _) => break earlier.pop().unwrap_or(game),
                (_, Ok(index)) => {
                    earlier.push(game.clone());
                    game.choose(index);
                    break game;
                }
                (_, Err(_)) => terminal::print([format!("[Type a number from 1 to {}.]", game.choices().len())])?,
            }
        };
    }
}
