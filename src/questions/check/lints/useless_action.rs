use super::*;
use crate::engines::dataflow::winning_set;
use std::collections::BTreeSet;

pub const LINT: Lint = Lint {
    kind: Kind {
        code: "useless-action",
        severity: Severity::Note,
        explanation: r#"No win needs an action. That is no flaw: it is what scenery is.

```nfg
(you, hum) { "You hum a little."; }
(you, leave) { +game.win; }
```
"#,
    },
    find: Find::InText(find),
};

fn find(checker: &Checker, budget: &Budget) -> Found {
    let (model, (task, _)) = (checker.model, winning_set(Task::win(checker.model), true, budget)?);
    let needed: BTreeSet<Span> = task.moves.iter().map(|candidate| model.actions[candidate.action].span).collect();
    let useless: BTreeSet<Span> = model.actions[model.playable()]
        .iter()
        .map(|action| action.span)
        .filter(|span| !needed.contains(span))
        .collect();
    Ok(useless.into_iter().map(|span| LINT.kind.at(span, format!("no win needs {}", checker.declared(span)))).collect())
}
