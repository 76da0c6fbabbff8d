//! What went wrong in a turn, in a writer's words.

use super::code::*;
use super::runtime::machine::Fault;
use super::runtime::{Game, Status, Watcher};
use crate::base::diagnostic::Diagnostic;
use crate::base::limits;
use crate::base::source::Source;
use crate::base::words;
use smallvec::SmallVec;

/// What a turn came to on its way.
#[derive(Default)]
pub struct Trail {
    /// The choices that it has considered since the last that it took.
    considered: SmallVec<[Pc; 16]>,
    pub slips: Vec<Pc>,
}

impl Watcher for Trail {
    fn considers(&mut self, pc: Pc) {
        if !self.considered.contains(&pc) {
            self.considered.push(pc);
        }
    }

    fn falls_back(&mut self) {
        self.considered.clear();
    }

    fn slips(&mut self, pc: Pc) {
        if !self.slips.contains(&pc) {
            self.slips.push(pc);
        }
    }
}

fn choice_at(code: &Code, offer: Pc) -> &Choice {
    if let Op::Offer(id) = code.op(offer) { &code.choices[id.index()] } else { unreachable!("it is an offer") }
}

/// How a message names a choice.
pub fn title(choice: &Choice, source: &Source) -> String {
    const LONGEST: usize = 50;
    match choice.title.trim() {
        "" => format!("the choice on line {}", source.line_name(choice.span)),
        title if title.chars().count() > LONGEST => format!("`{}…`", String::from_iter(title.chars().take(LONGEST))),
        title => format!("`{title}`"),
    }
}

/// Why a game has stopped short, if it has.
pub fn stoppage(game: &Game, trail: &Trail, source: &Source) -> Option<Diagnostic> {
    let code = game.code;
    Some(match &game.status {
        Status::Choosing | Status::Ended(_) => return None,
        Status::Faulted(pc, Fault::Said(message)) => Diagnostic::error(message).at(code.span(*pc)),
        Status::Faulted(pc, Fault::RanOut { in_a_tunnel }) => ran_out(game, *pc, *in_a_tunnel, trail, source),
        Status::Overlong { .. } | Status::Faulted(_, Fault::TooLarge) => {
            Diagnostic::error("this turn has been stopped, since it seems never to end")
                .at(code.span(game.machine.thread.pc))
                .help(format!(
                    "a turn may run {} instructions, nest {} calls and build strings of {} MB",
                    words::grouped(limits::INK_STEPS),
                    words::grouped(limits::INK_FRAMES),
                    limits::INK_STRING_BYTES >> 20
                ))
        }
    })
}

fn ran_out(game: &Game, pc: Pc, in_a_tunnel: bool, trail: &Trail, source: &Source) -> Diagnostic {
    let code = game.code;
    let choices = Vec::from_iter(trail.considered.iter().map(|&offer| (offer, choice_at(code, offer))));
    let Some((_, first)) =
        choices.iter().find(|(offer, _)| code.flow_at(*offer) == code.flow_at(pc)).or(choices.first())
    else {
        let help = if in_a_tunnel {
            "end a tunnel with `->->`, or divert"
        } else {
            "add a divert, or `-> END` if the story is over"
        };
        return Diagnostic::error("the story runs out of content after this").at(code.span(pc)).help(help);
    };
    let is_used = |choice: &Choice| choice.once.is_some_and(|counter| game.memory.counts[counter.index()] > 0);
    let (used, barred): (Vec<_>, Vec<_>) = choices.iter().partition(|own| is_used(own.1));
    let mut error = Diagnostic::error("the story runs out of content: none of these choices is left").at(first.span);
    error.notes.extend(match &used[..] {
        [] => None,
        [(_, only)] => Some(format!("{} is used up", title(only, source))),
        all => Some(format!("{}{} choices here are used up", if barred.is_empty() { "all " } else { "" }, all.len())),
    });
    const MOST_NAMED: usize = 8;
    for (offer, choice) in barred.iter().take(MOST_NAMED) {
        let conditions = Vec::from_iter(choice.conditions.iter().map(|&span| format!("`{}`", source.slice(span))));
        error.notes.push(format!(
            "{} needs {}{}",
            title(choice, source),
            words::list(&conditions, "and"),
            values(game, *offer, source)
        ));
    }
    if barred.len() > MOST_NAMED {
        error.notes.push(format!("the conditions of {} more do not hold either", barred.len() - MOST_NAMED));
    }
    error.help("make a choice sticky with `+`, or add a fallback: `+ -> somewhere`")
}

/// The numbers that a condition reads.
fn values(game: &Game, decided_at: Pc, source: &Source) -> String {
    let (code, memory) = (game.code, &game.memory);
    let condition = code.conditions.iter().find(|condition| condition.decided_at == decided_at);
    let mut values = indexmap::IndexSet::new();
    for pc in condition.into_iter().flat_map(|condition| condition.code.clone()) {
        let value = match code.op(pc) {
            Op::Global(global) => memory.globals[global.index()].written(code),
            Op::Count(counter) => memory.counts[counter.index()].to_string(),
            Op::TurnsSince(counter) => memory.turns_since(counter).to_string(),
            _ => continue,
        };
        values.insert(format!("`{}` is {value}", source.slice(code.span(pc))));
    }
    if values.is_empty() { String::new() } else { format!(", but {}", words::list(&Vec::from_iter(values), "and")) }
}

/// Something that is wrong at an instruction, though ink goes on.
pub fn slip(pc: Pc, code: &Code) -> Diagnostic {
    let error = match code.op(pc) {
        Op::Assert => Diagnostic::error("this assertion is false"),
        Op::Temp(name) => {
            Diagnostic::error(format!("`{}` is read before its `~ temp` line has run", code.temps[name.index()]))
                .help("ink warns of it, and uses 0")
        }
        _ => Diagnostic::error("this divides by zero")
            .help("that stops the story in Unity and inklecate; inkjs goes on with no real number"),
    };
    error.at(code.span(pc))
}
