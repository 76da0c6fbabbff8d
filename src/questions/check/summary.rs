//! Puts a ledger into words.

use super::blame::Suspect;
use super::coverage::Sight;
use super::errors::{assertion, dead_end, deadline, fault, unwinnable};
use super::explain::mechanisms;
use super::lints::{self, Absences};
use super::obligation::{Ledger, Obligation, Status};
use super::{Causes, Checker, Finding, Kind, Open, Report};
use crate::base::budget::{Budget, Stop};

use crate::base::words::{self, counted};
use crate::model::*;
use crate::questions::solve::disagreement;
use indexmap::IndexMap;

pub(super) fn report(checker: &Checker, mut ledger: Ledger, absences: Absences, budget: &Budget) -> Report {
    let (winnable, mut open) = (ledger.is_winnable(), open(checker, &ledger));
    open.extend(absences.open);
    // A share of the work may have been what first stopped a question, but more was not to be had.
    if let Err(stop @ (Stop::Time | Stop::Interrupted)) = budget.look() {
        open.iter_mut().filter(|open| open.stopped == Stop::Work).for_each(|open| open.stopped = stop);
    }
    let mut findings = findings(checker, &mut ledger);
    findings.extend(absences.findings);
    findings.retain(|finding| lints::is_worth_saying(checker, finding, winnable));
    let mut findings: Vec<Finding> = findings.into_iter().map(|finding| finding.traced(checker.source)).collect();
    findings.sort_by_key(|finding| {
        (finding.diagnostic.severity, finding.shared_cause.as_ref().map(|cause| cause.span), finding.diagnostic.span())
    });
    let is_sound = ledger.contradiction.is_none();
    let complete = is_sound && ledger.open(Obligation::is_an_error).is_empty();
    let is_sure = ledger.status(lints::obligation_of("forced-loss")).filter(|own| !matches!(own, Status::Unknown(_)));
    Report {
        assumed: Vec::new(),
        complete,
        winnable,
        sure_to_win: winnable.and_then(|winnable| Some(winnable && matches!(is_sure?, Status::Proved))),
        findings,
        proved: if is_sound { proved(checker, &ledger, &absences.seen) } else { Vec::new() },
        undecided: undecided(&open),
        stopped: open.first().map(|open| open.stopped),
        hardest: if complete { Vec::new() } else { mechanisms::hardest(checker) },
        causes: causes(&ledger),
        disagreement: ledger.contradiction.map(|obligation| disagreement(&format!("{obligation:?}"))),
        open,
    }
}

fn findings(checker: &Checker, ledger: &mut Ledger) -> Vec<Finding> {
    let mut findings = Vec::new();
    for obligation in Vec::from_iter(ledger.iter().map(|(obligation, _)| obligation)) {
        match obligation {
            // A clock is reported once.
            Obligation::InTime(clock) if ledger.is_refuted(Obligation::Harmless(clock)) => {}
            // While there is no win, nothing can be a point of no return, and the mark may yet apply.
            Obligation::Needless(waiver) if ledger.is_proved(obligation) && ledger.is_winnable() == Some(true) => {
                findings.push(lints::stale_waiver::finding(checker, &checker.model.waivers[waiver]));
            }
            Obligation::Commute([first, second])
                if second < first && ledger.is_refuted(Obligation::Commute([second, first])) => {}
            _ => findings.extend(ledger.take_findings(obligation)),
        }
    }
    findings
}

/// The errors come first.
fn open(checker: &Checker, ledger: &Ledger) -> Vec<Open> {
    let (model, mut open) = (checker.model, Vec::new());
    let on_line = |what: &str, span| (format!("{what} on line {}", checker.line(span)), Some(span));
    let suspect = |suspect: Suspect| (checker.name(suspect), Some(suspect.span(model)));
    for (obligation, status) in ledger.iter() {
        let &Status::Unknown(stopped) = status else { continue };
        let (kind, (subject, span)): (&Kind, _) = match obligation {
            Obligation::Winnable => (&unwinnable::KIND, ("the story".into(), None)),
            Obligation::Harmless(own) => (&dead_end::KIND, suspect(own)),
            Obligation::InTime(own) => (&deadline::KIND, suspect(own)),
            Obligation::Safe(site) => (&fault::KIND, on_line("the statement", model.origins[site])),
            Obligation::Holds(site) => (&assertion::KIND, on_line("the assertion", model.origins[site])),
            Obligation::Claim(claim) => (&assertion::KIND, on_line("the assertion", model.assertions[claim].span)),
            Obligation::Needless(mark) => {
                (&lints::stale_waiver::LINT.kind, on_line("the mark", model.waivers[mark].span))
            }
            Obligation::Commute(pair) => {
                let [first, second] = pair.map(|script| model.scripts[script].span);
                let subject = format!("the scripts on lines {} and {}", checker.line(first), checker.line(second));
                (&lints::race::LINT.kind, (subject, Some(first)))
            }
            Obligation::Clear(lint) => (&lints::ALL[lint].kind, ("the story".into(), None)),
            Obligation::Never(_) => continue,
        };
        open.push(Open { code: kind.code, severity: kind.severity, subject, span, stopped });
    }
    open.sort_by_key(|open| open.severity);
    open
}

/// A sentence for each kind of error, and one for all the warnings.
fn undecided(open: &[Open]) -> Vec<String> {
    const MOST_NAMED: usize = 4;
    let mut by_code: IndexMap<&str, Vec<&str>> = IndexMap::new();
    for Open { code, subject, .. } in open {
        let subjects = by_code.entry(code).or_default();
        if !subjects.contains(&subject.as_str()) {
            subjects.push(subject);
        }
    }
    let (mut sentences, mut warnings) = (Vec::new(), Vec::new());
    for (code, subjects) in by_code {
        let any = words::short_list(&subjects, MOST_NAMED, "or");
        match code {
            "unwinnable" => sentences.push("whether the story can be won".into()),
            "dead-end" => sentences.push(format!("whether a player can be stranded by {any}")),
            "deadline" => sentences.push(format!("whether a player can run out of time by {any}")),
            "fault" => sentences.push(format!("whether {any} can fault")),
            "assertion" => sentences.push(format!("whether {any} can fail")),
            _ if subjects == ["the story"] => warnings.push(code.to_string()),
            _ if subjects.len() == 1 => warnings.push(format!("{code} ({})", subjects[0])),
            _ => warnings.push(format!("{code} ({} places)", subjects.len())),
        }
    }
    if !warnings.is_empty() {
        let noun = if warnings.len() == 1 { "warning" } else { "warnings" };
        sentences.push(format!("the {noun} {}", words::short_list(&warnings, MOST_NAMED, "and")));
    }
    sentences
}

fn causes(ledger: &Ledger) -> Causes {
    let mut causes = Causes::default();
    for (obligation, status) in ledger.iter() {
        match (obligation, status) {
            (Obligation::Harmless(_), Status::Proved) => causes.harmless += 1,
            (Obligation::Harmless(_), Status::Refuted(_)) => causes.fatal += 1,
            (Obligation::Harmless(_), Status::Unknown(_)) => causes.open += 1,
            _ => {}
        }
    }
    causes
}

fn proved(checker: &Checker, ledger: &Ledger, seen: &[Sight]) -> Vec<String> {
    let (model, mut proved) = (checker.model, Vec::new());
    let all = |is_it: fn(Obligation) -> bool| {
        ledger.iter().all(|(obligation, status)| !is_it(obligation) || matches!(status, Status::Proved))
    };
    let is_winnable = ledger.is_winnable() == Some(true);
    if is_winnable {
        proved.push(format!("the story can be won{}", if checker.asked.from.is_some() { " from here" } else { "" }));
        let has_no_deadline = all(|own| matches!(own, Obligation::InTime(_)));
        // A check from the middle does not ask whether the marks are needed.
        let has_no_mark = all(|own| matches!(own, Obligation::Needless(_)))
            && (checker.asked.from.is_none() || model.waivers.is_empty());
        let Causes { harmless, fatal, open } = causes(ledger);
        match (has_no_deadline, has_no_mark) {
            _ if open > 0 && harmless > 0 => proved.push(format!(
                "{harmless} of the {} actions, threads, timers and scripts cannot strand a player",
                harmless + fatal + open
            )),
            _ if fatal + open > 0 => {}
            (true, true) => {
                proved.push("no player can get stuck: until the story ends, it can always still be won".into())
            }
            (true, false) => proved.push("a player can be stranded only where `strands` says so".into()),
            (false, true) => proved.push("a player can be stranded only by missing a deadline".into()),
            (false, false) => {
                proved.push("a player can be stranded only by missing a deadline, or where `strands` says so".into())
            }
        }
    }
    if all(|own| matches!(own, Obligation::Safe(_))) {
        proved.push("no statement can fault".into());
    }
    let claims = ledger.iter().filter(|(own, _)| matches!(own, Obligation::Claim(_))).count();
    match claims + model.parts.iter().map(|part| part.asserts.len()).sum::<usize>() {
        _ if !all(|own| matches!(own, Obligation::Holds(_) | Obligation::Claim(_))) => {}
        0 => {}
        1 => proved.push("the assertion holds".into()),
        2 => proved.push("both assertions hold".into()),
        count => proved.push(format!("all {} hold", counted(count, "assertion"))),
    }
    for (Ending { name, .. }, &probe) in model.endings.iter().zip(&checker.probes.endings) {
        if seen.contains(&Sight::Probe(probe)) {
            proved.push(format!("the ending `{name}` can be reached"));
        }
    }
    if is_winnable && ledger.is_proved(lints::obligation_of("forced-loss")) && !Task::win(model).chances().is_empty() {
        proved.push("a careful player is sure to win, however luck falls".into());
    }
    proved
}
