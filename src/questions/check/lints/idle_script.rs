use super::*;

pub const LINT: Lint = Lint {
    kind: Kind {
        code: "idle-script",
        severity: Severity::Warning,
        explanation: r#"A script never fires.

Its condition may never hold while it listens: a script that is not `global` does not listen in the nodes inside its
own. Or the story may always have ended by the time that its turn comes.

```nfg
object bell { state { rung } }
graph plot {
    node night {
        enter { plot becomes asleep; }
        when (bell.rung) { "You wake."; }
        node asleep;
    }
}
(you, ring, bell) { +?bell.rung; }
(you, leave) { +game.win; }
```
"#,
    },
    find: Find::InCoverage(find),
};

fn find(checker: &Checker, coverage: &Coverage) -> Vec<Finding> {
    let model = checker.model;
    let nodes: hashbrown::HashMap<Span, _> = model.scripts.iter().map(|script| (script.span, script.node)).collect();
    let finding = |part: &Part| {
        let cause = nodes[&part.span].and_then(|node| coverage.unentered(model, node));
        LINT.kind.at(part.span, "this script never fires").because(cause)
    };
    coverage.first_unreached(model, PartKind::Script).map(finding).collect()
}
