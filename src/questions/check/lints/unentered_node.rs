use super::*;

pub const LINT: Lint = Lint {
    kind: Kind {
        code: "unentered-node",
        severity: Severity::Warning,
        explanation: r#"No play enters a node of a graph.

Entering a node does not go on into the nodes inside it: some script or action must say `becomes` for each. Only the
outermost is reported.

```nfg
graph plot {
    node voyage {
        node storm { enter { "All hands!"; } }
    }
}
(you, land) { +game.win; }
```
"#,
    },
    find: Find::InCoverage(find),
};

fn find(checker: &Checker, coverage: &Coverage) -> Vec<Finding> {
    let (model, mut findings) = (checker.model, Vec::new());
    for (number, graph) in model.graphs.iter().enumerate() {
        for (id, Node { name, span, .. }) in graph.nodes.iter().enumerate() {
            if let Some(cause) = coverage.unentered(model, (number, id)).filter(|cause| cause.span == *span) {
                let message = format!("no play enters the node `{name}` of `{}`", graph.name);
                findings.push(LINT.kind.at(*span, message).because(Some(cause)));
            }
        }
    }
    findings
}
