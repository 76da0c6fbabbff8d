use super::*;

pub const LINT: Lint = Lint {
    kind: Kind {
        code: "unreachable-thing",
        severity: Severity::Warning,
        explanation: r#"A thing is never anywhere that a player can be.

A thing that has no place and is never moved is taken to be a holder for states, and is not reported.

```nfg
room you in hall;
room hall { (you, leave) { +game.win; } }
room vault;
object crown in vault;
```
"#,
    },
    find: Find::InCoverage(find),
};

fn find(checker: &Checker, coverage: &Coverage) -> Vec<Finding> {
    let (model, eval) = (checker.model, Evaluator::new(&coverage.values));
    let mut is_meant = model.vars.iter().map(|var| var.initial != OFFSCREEN as Value).collect::<Vec<bool>>();
    each_statement(model, |stmt| {
        if let StmtKind::Set(var, place) = &stmt.kind {
            is_meant[*var] |= *place != Expr::thing(OFFSCREEN);
        }
    });
    // A story without a map has its player in `offscreen`, and so does any story before `start` moves them.
    let offscreen = Values::one(OFFSCREEN as Value);
    let visited = coverage.values[YOU].without(&offscreen);
    let in_sight = if visited.is_empty() {
        offscreen
    } else {
        visited.union(&eval.surroundings(&Facts::default(), &visited).without(&offscreen))
    };
    let in_sight = in_sight.union(&Values::one(YOU as Value));
    let is_unseen = |&thing: &ThingId| {
        let itself = Values::one(thing as Value);
        is_meant[thing]
            && coverage.is_place.get(thing) != Some(&true)
            && !eval.surroundings(&Facts::default(), &itself).union(&itself).overlaps(&in_sight)
    };
    let finding = |thing: ThingId| {
        let Thing { name, span, .. } = &model.things[thing];
        LINT.kind
            .at(*span, format!("no player can come across `{name}`"))
            .because(coverage.unvisited(model, model.vars[thing].initial as ThingId))
    };
    (YOU + 1..model.things.len()).filter(is_unseen).map(finding).collect()
}
