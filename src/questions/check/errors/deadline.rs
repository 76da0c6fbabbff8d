use crate::base::diagnostic::Severity;
use crate::questions::check::blame::Suspect;
use crate::questions::check::{Blame, Checker, Finding, Kind};

pub const KIND: Kind = Kind {
    code: "deadline",
    severity: Severity::Warning,
    explanation: r#"A player can run out of time, and the clock then ends the story.

That is usually meant, so it is one warning for the clock, which says how much time there is to spare. The last turn of
the replay is one after which it is too late. To accept it, mark the timer, the timeline or the thread:
`timer { clock 0 3 strands "The guard comes back." }`.

```nfg
room you { timer { clock 0 3 } state { armed } }
(you, wait) { }
(you, draw) { +?you.armed; }
(you, strike) { require you.armed; +game.win; }
thread (you.clock == 3) { +game.lose; }
```
"#,
};

pub fn finding(checker: &Checker, clock: Suspect) -> Finding {
    let message = format!("a player can run out of time, as {}", running(checker, clock));
    Finding { blame: Some(Blame::Clock), ..KIND.at(clock.span(checker.model), message) }
}

/// "the timer `you.clock` runs", or "the thread on line 3 counts `lamp.charge`".
pub fn running(checker: &Checker, suspect: Suspect) -> String {
    match (suspect, checker.suspects.clock(suspect)) {
        (Suspect::Thread(_), Some(clock)) => {
            format!("{} counts `{}`", checker.name(suspect), checker.model.vars[clock.var].name)
        }
        _ => format!("{} runs", checker.name(suspect)),
    }
}
