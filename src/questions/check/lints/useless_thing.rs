use super::*;
use crate::engines::dataflow::{Keep, Relevance, winning_set};

pub const LINT: Lint = Lint {
    kind: Kind {
        code: "useless-thing",
        severity: Severity::Note,
        explanation: r#"No win depends on where an object is, or on its states and counters.

```nfg
room you in hall;
room hall;
object vase in hall;
(you, take, vase) { move vase to you; }
(you, leave) { +game.win; }
```
"#,
    },
    find: Find::InText(find),
};

fn find(checker: &Checker, budget: &Budget) -> Found {
    let model = checker.model;
    // The unfolded code is sliced, since a thing that never moves is no less needed for that.
    let (needed, _) = winning_set(Task::win(model), true, budget)?;
    let mut task = Task::win(model);
    task.moves.retain(|candidate| needed.moves.binary_search_by_key(&candidate.action, |kept| kept.action).is_ok());
    let relevance = Relevance::of(&task, Keep::AllMoves, budget)?;
    let owners: hashbrown::HashSet<&str> = model
        .vars
        .iter()
        .zip(relevance.vars)
        .filter(|(_, matters)| *matters)
        .filter_map(|(var, _)| var.name.split('.').next())
        .collect();
    let useless = model.things[model.rooms..].iter().filter(|thing| !owners.contains(thing.name.as_str()));
    Ok(useless.map(|thing| LINT.kind.at(thing.span, format!("no win depends on `{}`", thing.name))).collect())
}
