//! The findings that a play shows.

use super::kinds::*;
use crate::base::diagnostic::{Diagnostic, Severity};
use crate::base::source::Source;
use crate::base::words;
use crate::front::ink::code::{ChoiceId, Code, Op, Pc, Supply, Way};
use crate::front::ink::faults::{self, Trail};
use crate::front::ink::play::Play;
use crate::front::ink::runtime::Game;
use crate::front::ink::transcript::InkPath;
use crate::questions::check::{Finding, Kind};
use crate::questions::ink::hunt::PATIENCE;
use crate::questions::ink::ledger::{Fact, Sightings};
use fixedbitset::FixedBitSet;

pub fn kind_of_slip(pc: Pc, code: &Code) -> &'static Kind {
    match code.op(pc) {
        Op::Assert => &ASSERTION,
        Op::Temp(_) => &UNSET_TEMPORARY,
        _ => &DIVISION_BY_ZERO,
    }
}

/// `None` for the goal, which is no flaw.
pub fn finding(fact: Fact, play: &Play, code: &Code, source: &Source) -> Option<Finding> {
    let (kind, diagnostic) = match fact {
        Fact::Goal => return None,
        Fact::Slip(pc) => (kind_of_slip(pc, code), faults::slip(pc, code)),
        Fact::Loop(pc) => (&ENDLESS_LOOP, endless_loop(pc, code)),
        Fact::DeadEnd(choice) => (&DEAD_END, dead_end(choice, play, code, source)),
        Fact::Fault(_) => {
            let before = Play { turns: play.turns[..play.choices()].to_vec() };
            let (mut game, mut trail) = (before.replay(Game::for_replay(code), &mut (), |_| {}), Trail::default());
            let (choice, luck) = play.steps().last()?;
            game.play(choice, luck, &mut trail);
            (if game.ran_out_unnoticed() { &LOOSE_END } else { &FAULT }, faults::stoppage(&game, &trail, source)?)
        }
    };
    let mut finding = Finding::of(Diagnostic { code: Some(kind.code), severity: kind.severity, ..diagnostic });
    finding.choices = Some(InkPath::of(play, code));
    let guessed = guessed_results(fact, play, code, source);
    if !guessed.is_empty() {
        finding.diagnostic.severity = Severity::Warning;
        finding.diagnostic.notes.push(format!(
            "this may depend on what {} can return; say that on its `EXTERNAL` line, as in `// nfg: values 1..6` or `values a, b`",
            words::list(&guessed, "and")
        ));
    }
    Some(finding)
}

/// The calls of external functions whose results a finding rests on, though nothing says what those can be.
fn guessed_results(fact: Fact, play: &Play, code: &Code, source: &Source) -> Vec<String> {
    let is_guessed = |pc: &usize| matches!(code.ops[*pc], Op::Supply(supply) if matches!(code.supplies[supply as usize], Supply::Undeclared));
    let mut calls = Vec::from_iter((0..code.ops.len()).filter(is_guessed));
    // A dead end also rests on all that could follow.
    if !calls.is_empty() && !matches!(fact, Fact::DeadEnd(_)) {
        let mut sightings = Sightings::beyond(FixedBitSet::with_capacity(code.ops.len()));
        play.replay(Game::for_analysis(code, 0, PATIENCE), &mut sightings, |_| {});
        calls.retain(|&pc| sightings.seen[pc]);
    }
    let name = |pc: usize| format!("`{}`", source.slice(code.spans[pc]).split('(').next().unwrap_or_default().trim());
    Vec::from_iter(calls.into_iter().map(name).collect::<indexmap::IndexSet<_>>())
}

fn endless_loop(pc: Pc, code: &Code) -> Diagnostic {
    let flow = &code.flows[code.flow_at(pc)];
    let goes_back =
        |own: &Pc| matches!(code.op(*own), Op::Go(Way::Divert, Some(to)) if to <= pc && flow.code.contains(&to));
    let error = Diagnostic::error("the story goes round here for ever, without offering a choice").at(code.span(pc));
    let error = (pc..flow.code.end)
        .rfind(goes_back)
        .into_iter()
        .fold(error, |error, back| error.label(code.span(back), "this leads back"));
    error.help("after the last choice of the replay, neither a choice nor an ending ever comes")
}

fn dead_end(choice: Option<ChoiceId>, play: &Play, code: &Code, source: &Source) -> Diagnostic {
    let game = play.replay(Game::for_replay(code), &mut (), |_| {});
    let ending = if code.good_endings.is_empty() { "ending" } else { "good ending" };
    let luck = if play.turns[play.choices()].luck.is_empty() { "" } else { ", with this luck" };
    let mut error = match choice.map(|id| &code.choices[id.index()]) {
        Some(choice) => Diagnostic::error(format!(
            "after {}{luck}, no {ending} can be reached any more",
            faults::title(choice, source)
        ))
        .at(choice.span),
        None => Diagnostic::error(format!("from the start{luck}, no {ending} can be reached"))
            .at(code.choices[game.offers[0].choice.index()].span),
    };
    let offered = Vec::from_iter((0..game.offers.len()).map(|index| format!("`{}`", game.label(index).text)));
    error.notes.push(format!("the reader is left with {}", words::short_list(&offered, 4, "and")));
    error.notes.extend(super::barriers::barriers(&game, source));
    error
}
