use super::*;

pub const LINT: Lint = Lint {
    kind: Kind {
        code: "state-never-read",
        severity: Severity::Warning,
        explanation: r#"A state is set, but nothing ever looks at it.

Either it can go, or something that should depend on it does not.

```nfg
object lamp { state { lit } }
(you, light, lamp) { +?lamp.lit; }
(you, read, map) { +game.win; }
```
"#,
    },
    find: Find::InText(find),
};

fn find(checker: &Checker, _: &Budget) -> Found {
    let model = checker.model;
    let (mut is_read, mut is_written) = (vec![false; model.vars.len()], vec![false; model.vars.len()]);
    let mut note = |read: Read| {
        if let Read::Var(var) = read
            && var < is_read.len()
        {
            is_read[var] = true;
        }
    };
    each_statement(model, |stmt| match &stmt.kind {
        StmtKind::Set(var, _) if model.vars[*var].kind == VarKind::State => is_written[*var] = true,
        // A strict `+` looks only to see that it has not been here before.
        StmtKind::Guard(Cond::Is(_, values), Failure::Fault(Fault::Already(_))) if values.contains(0) => {}
        _ => stmt.each_read(&mut note),
    });
    model
        .assertions
        .iter()
        .flat_map(|assertion| assertion.claim.conditions())
        .for_each(|cond| cond.each_read(&mut note));
    model.origins.texts().iter().flat_map(|text| &text[..]).for_each(|part| part.each_read(&mut note));
    model.scripts.iter().for_each(|script| script.condition.each_read(&mut note));
    model.direction.points.iter().for_each(|point| point.condition.each_read(&mut note));
    model.direction.bounds.iter().for_each(|bound| bound.condition.each_read(&mut note));
    for feature in &model.direction.features {
        if let Measure::Formula(formula) = &feature.measure {
            formula.each_read(&mut note);
        }
    }
    let unread =
        declared_states(model, |vars| vars.iter().any(|&var| is_written[var]) && vars.iter().all(|&var| !is_read[var]));
    Ok(unread.map(|var| LINT.kind.at(var.span, format!("nothing ever looks at `{}`", var.name))).collect())
}
