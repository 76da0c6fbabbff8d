use super::*;
use crate::questions::check::witness::Shown;

pub const LINT: Lint = Lint {
    kind: Kind {
        code: "race",
        severity: Severity::Warning,
        explanation: r#"Two `when` scripts can be waiting together, and the turn ends differently if the other goes first.

Play is not left to luck: the one that was woken first runs first, and in a tie, the one written first. But a script
that is waiting runs even if the first has left its node, so the second often undoes the first. Make their conditions
exclude each other, or write one script with an `if`. Each race is confirmed by playing its turn in both orders. Any
other pair is proved to end its turns alike, or is listed as undecided.

```nfg
object door { state { open } }
graph plot {
    timeline { fuse 3 }
    node trapped {
        enter { start plot.fuse; }
        when (door.open) { plot becomes free; }
        when (plot.fuse is over || door.open && plot.fuse == 2) { plot becomes buried; }
    }
    node free { enter { +game.win; } }
    node buried { enter { +game.lose; } }
}
(you, wait) { }
(you, open, door) { +?door.open; }
```
"#,
    },
    find: Find::OneByOne,
};

pub fn finding(checker: &Checker, shown: &Shown, pair: [ScriptId; 2], difference: String) -> Finding {
    let [first, second] = pair.map(|script| checker.model.scripts[script].span);
    let message = format!("the order of this script and the one on line {} decides what happens", checker.line(second));
    let mut finding = LINT.kind.at(first, message).note(difference).shown_by(shown.path());
    finding.diagnostic.labels = vec![(first, "this runs first".into()), (second, "while this waits".into())];
    finding
}
