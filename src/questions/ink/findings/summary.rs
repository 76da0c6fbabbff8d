//! What has been proved, what has been assumed, and what is open, in words.

use super::errors::kind_of_slip;
use super::excuses::Excuses;
use super::kinds::*;
use crate::base::budget::Stop;
use crate::base::source::Source;
use crate::base::words::{counted, short_list};
use crate::front::ink::abstraction::Outcome;
use crate::front::ink::code::{Builtin, Code, Op, PartKind};
use crate::questions::check::{Kind, Open};
use crate::questions::ink::ledger::{Fact, Ledger};

pub fn proved(code: &Code, ledger: &Ledger) -> Vec<String> {
    let has = |is_wanted: &dyn Fn(&Fact) -> bool| ledger.found.keys().any(is_wanted);
    let may_have = |is_wanted: &dyn Fn(&Outcome) -> bool| {
        ledger.possible.as_ref().is_none_or(|possible| possible.iter().any(is_wanted))
    };
    let mut proved = Vec::new();
    let has_a_fault = has(&|fact| matches!(fact, Fact::Fault(_)));
    if ledger.possible.is_some() && !ledger.open().any(|outcome| matches!(outcome, Outcome::Fault(_))) {
        proved.push(format!(
            "no {}play runs out of content, or meets any other error",
            if has_a_fault { "other " } else { "" }
        ));
    }
    let has_a_loop = has(&|fact| matches!(fact, Fact::Loop(_)));
    if ledger.has_every_loop && !has_a_loop {
        proved.push("no turn goes on for ever".into());
    }
    if ledger.has_every_dead_end && !has(&|fact| matches!(fact, Fact::DeadEnd(_))) && has(&|fact| *fact == Fact::Goal) {
        let ending = if code.good_endings.is_empty() { "an ending" } else { "a good ending" };
        let unless = if has_a_fault || has_a_loop { " or an error" } else { "" };
        proved.push(format!("wherever there is a choice, {ending}{unless} can still be reached"));
    }
    if code.ops.contains(&Op::Assert)
        && !may_have(&|outcome| matches!(outcome, Outcome::Slip(pc) if code.op(*pc) == Op::Assert))
    {
        proved.push("every assertion holds".into());
    }
    proved
}

pub fn assumed(code: &Code, ledger: &Ledger, excuses: &Excuses) -> Vec<String> {
    const MOST_NAMED: usize = 4;
    let mut assumed = Vec::new();
    let mut about = |names: Vec<&str>, one: &str, several: &str| {
        let names = Vec::from_iter(names.iter().map(|name| format!("`{name}`")));
        if !names.is_empty() {
            assumed.push(
                (if names.len() == 1 { one } else { several }).replace("{}", &short_list(&names, MOST_NAMED, "and")),
            );
        }
    };
    about(
        excuses.orphans.iter().map(|&knot| &*code.flows[knot].name).collect(),
        "",
        "play begins only at the top, so the knots that only the game can enter are not checked: {}",
    );
    let undeclared = |has_a_fallback: bool| {
        let externals = code
            .externals
            .iter()
            .filter(|own| own.is_used && !own.is_declared && own.fallback.is_some() == has_a_fallback);
        externals.map(|own| &*own.name).collect()
    };
    about(undeclared(true), "{} does what its ink function does", "{} do what their ink functions do");
    about(undeclared(false), "{} returns some whole number", "{} return some whole number");
    about(
        excuses.switches.iter().map(|global| &*code.globals[global.index()].name).collect(),
        "the game does not change {}, which the story tests and never sets",
        "the game does not change {}, which the story tests and never sets",
    );
    if excuses.is_driven {
        assumed.push("the game sets no variable that has no `// nfg: values`".into());
    }
    if code.ops.iter().enumerate().any(|(pc, op)| *op == Op::Apply(Builtin::SeedRandom) && ledger.seen[pc]) {
        assumed.push("any luck can come up, whatever `SEED_RANDOM` is given".into());
    }
    if ledger.possible.as_ref().is_some_and(|possible| possible.is_disjoint(&ledger.goal)) {
        assumed.push(format!(
            "the story is meant to have no {}ending, since no play reaches one",
            if code.good_endings.is_empty() { "" } else { "good " }
        ));
    }
    assumed
}

pub fn open(code: &Code, source: &Source, ledger: &Ledger, excuses: &Excuses, stopped: Stop) -> Vec<Open> {
    let open =
        |kind: &Kind, subject: String, span| Open { code: kind.code, severity: kind.severity, subject, span, stopped };
    let mut all = Vec::new();
    for (is_settled, kind) in [
        (ledger.possible.is_some(), &FAULT),
        (ledger.has_every_loop, &ENDLESS_LOOP),
        (ledger.has_every_dead_end, &DEAD_END),
    ] {
        if !is_settled {
            all.push(open(kind, "the whole story".into(), None));
        }
    }
    if ledger.possible.is_none() && ledger.unseen().ones().any(|pc| !excuses.covers(pc as u32)) {
        all.push(open(&UNREACHABLE_TEXT, "the whole story".into(), None));
    }
    let kinds: hashbrown::HashMap<_, _> = code
        .parts
        .iter()
        .filter(|part| !part.at.iter().any(|&pc| ledger.seen[pc as usize]))
        .map(|part| (part.at[0], part.kind))
        .collect();
    for outcome in ledger.open() {
        let (kind, pc) = match *outcome {
            Outcome::Fault(pc) => (&FAULT, pc),
            Outcome::Slip(pc) => (kind_of_slip(pc, code), pc),
            Outcome::Passes(pc) if !excuses.covers(pc) => match kinds.get(&pc) {
                Some(PartKind::Flow(_)) => (&UNREACHABLE_KNOT, pc),
                Some(PartKind::Text) => (&UNREACHABLE_TEXT, pc),
                Some(PartKind::Choice(_)) => (&UNREACHABLE_CHOICE, pc),
                Some(PartKind::Branch(_)) => (&CONSTANT_CONDITION, pc),
                Some(PartKind::Alternative) => (&UNREACHABLE_ALTERNATIVE, pc),
                Some(PartKind::Ending) => (&UNREACHABLE_ENDING, pc),
                None => continue,
            },
            _ => continue,
        };
        all.push(open(kind, format!("line {}", source.line_name(code.span(pc))), Some(code.span(pc))));
    }
    all
}

/// The same in a few sentences.
pub fn undecided(open: &[Open], source: &Source) -> Vec<String> {
    const MOST_NAMED: usize = 6;
    let mut sentences = Vec::new();
    let errors = [FAULT.code, ASSERTION.code, DIVISION_BY_ZERO.code, UNSET_TEMPORARY.code];
    let mut about = |is_wanted: &dyn Fn(&str) -> bool, whole: &str, some: &str| {
        let own = Vec::from_iter(open.iter().filter(|open| is_wanted(open.code)));
        let lines: indexmap::IndexSet<String> =
            own.iter().filter_map(|open| open.span).map(|span| source.line_name(span)).collect();
        if own.iter().any(|open| open.span.is_none()) {
            sentences.push(whole.to_string());
        } else if !lines.is_empty() {
            sentences.push(format!(
                "{some} {}: {}",
                counted(lines.len(), "line"),
                short_list(&Vec::from_iter(lines), MOST_NAMED, "and")
            ));
        }
    };
    about(
        &|code| errors.contains(&code),
        "whether a play can run out of content, or meet another error",
        "whether a play can meet an error on",
    );
    about(&|code| code == ENDLESS_LOOP.code, "whether a turn can go on for ever", "");
    about(&|code| code == DEAD_END.code, "whether an ending can always be reached", "");
    about(
        &|code| code.starts_with("unreachable") || code == CONSTANT_CONDITION.code,
        "whether all of the text can be reached",
        "whether any play reaches all of",
    );
    sentences
}

/// What the writer could say to make the check easier.
pub fn hardest(code: &Code) -> Vec<String> {
    let unknown = code.externals.iter().filter(|own| own.is_used && !own.is_declared && own.fallback.is_none());
    unknown.map(|own| format!("`{}`, which has no `// nfg: values`", own.name)).take(3).collect()
}
