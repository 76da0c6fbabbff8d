use super::deadline;
use crate::base::budget::{Budget, Stop};
use crate::base::diagnostic::Severity;
use crate::model::*;
use crate::questions::check::blame::{Suspect, Verdict};
use crate::questions::check::explain::{fate, repair, slack};
use crate::questions::check::obligation::Ledger;
use crate::questions::check::oracle::Oracle;
use crate::questions::check::witness::Shown;
use crate::questions::check::{Blame, Checker, Finding, Kind};

pub const KIND: Kind = Kind {
    code: "dead-end",
    severity: Severity::Error,
    explanation: r#"Something can take the player from where the story can be won to where it cannot, without ending it.

It is reported once, at its cause. That is an **action** if what it does leaves no win however kindly time then passes,
or if it starts a clock that cannot be met. It is an **event** if a thread or a script does the harm, such as a theft.
It is a **clock** if only the passing of time does, and the player can then wander for ever, as with a flat lamp.

The last turn of the replay is the fatal one. The finding says what small difference would save the story. Mend it by
refusing the action until it is safe, by giving a way back, or by ending the story there with `+game.lose;`. Luck in
`start` can be such a point of no return too.

If the dead end is meant, say why just before the body: `(you, sail) strands "Haste is punished." { … }`. A thread, a
script, a rule, a timer and a timeline can be marked too.

```nfg
room you in village;
object salve in village;
(you, take, salve) { require here contains salve; move salve to you; }
room village { (you, sail) { move you to island; } }
room island {
    (you, look) { "Gulls and rocks."; }
    (you, heal, hermit) { require you contains salve; +game.win; }
}
```
"#,
};

/// Refutes what a verdict on one turn refutes, if that is still open.
pub fn report<'a>(
    checker: &Checker<'a>,
    ledger: &mut Ledger,
    verdict: Verdict,
    shown: &Shown<'a>,
    oracle: &mut Oracle<'a>,
    task: &Task,
    budget: &Budget,
) {
    match verdict {
        _ if !ledger.is_open(verdict.obligation()) => {}
        Verdict::Waived(_) => ledger.refute(verdict.obligation(), Vec::new()),

        _ => {
            let finding = finding(checker, verdict, shown, Some(oracle), task, budget);
            if !was_cut_short(budget) {
                checker.report(ledger, verdict.obligation(), finding);
            }
        }
    }
}

/// Whether the scheduler, and not a limit of the user's, may have left a finding without its notes.
pub fn was_cut_short(budget: &Budget) -> bool {
    matches!(budget.look(), Err(Stop::Work | Stop::Interrupted)) && !budget.is_interrupted()
}

/// `task` must have every move. The proof stands without its explanation, so a limit only leaves that out.
pub fn finding<'a>(
    checker: &Checker<'a>,
    verdict: Verdict,
    shown: &Shown<'a>,
    oracle: Option<&mut Oracle<'a>>,
    task: &Task,
    budget: &Budget,
) -> Finding {
    const STEPS_FOR_THE_FATE: u64 = 1 << 20;
    let mut finding = bare(checker, verdict, Some(shown)).shown_by(shown.path());
    match (verdict, oracle) {
        (Verdict::Deadline(clock), Some(oracle)) => {
            finding = finding.note(slack::of(checker, oracle, clock, shown, budget))
        }
        (_, Some(oracle)) => {
            let explanation = repair::explain(checker, oracle, shown, budget);
            finding = explanation.notes.into_iter().fold(finding, Finding::note);
            if finding.blame == Some(Blame::Action) {
                finding = finding.because(explanation.shared_cause);
            }
        }
        _ => {}
    }
    let fate = fate::of(task, shown.game.state(), &budget.share(STEPS_FOR_THE_FATE)).ok().flatten();
    finding.note(fate.map(|fate| fate.to_string()))
}

/// With no replay and no notes.
pub fn bare(checker: &Checker, verdict: Verdict, shown: Option<&Shown>) -> Finding {
    const LOSES: &str = "leave the story impossible to win";
    let model = checker.model;
    let (suspect, blame) = match verdict {
        Verdict::Blamed(suspect, blame) => (suspect, blame),
        Verdict::Deadline(clock) => return deadline::finding(checker, clock),
        Verdict::Waived(waiver) => (Suspect::Marked(waiver), Blame::Event),
    };
    let command =
        shown.and_then(|shown| shown.turn.as_ref()).map(|(_, action)| format!("`{}`", model.command(*action)));
    let message = match (suspect, blame, command) {
        (Suspect::Start, ..) => "luck can begin the story where it is impossible to win".into(),
        (_, Blame::Action, Some(command)) => format!("{command} can {LOSES}"),
        (_, Blame::Clock, _) => format!("time can {LOSES}, as {}", deadline::running(checker, suspect)),
        (Suspect::Script(_), _, Some(command)) => format!("after {command}, {} can {LOSES}", checker.name(suspect)),
        _ => format!("{} can {LOSES}", checker.name(suspect)),
    };
    Finding { blame: Some(blame), ..KIND.at(suspect.span(model), message) }
}
