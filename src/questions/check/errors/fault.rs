use crate::base::diagnostic::Severity;
use crate::model::*;
use crate::questions::check::witness::Shown;
use crate::questions::check::{Checker, Finding, Kind};

pub const KIND: Kind = Kind {
    code: "fault",
    severity: Severity::Error,
    explanation: r#"A player can reach a statement that takes for granted something that is not so.

`+lamp.lit` says that the lamp was out, `move … from` says where a thing was, and a counter has bounds. The last turn
of the replay shows one of those to be wrong. Guard the statement with `require` or `if`; or, if either case is fine,
write `+?`, `-?` or `move … to`.

Scripts that keep waking one another and never settle are a fault too. `nfg play --trace` shows them going round.

```nfg
object lamp { state { lit } }
(you, light, lamp) { +lamp.lit; }
(you, read) { require lamp.lit; +game.win; }
```
"#,
};

pub fn finding(checker: &Checker, site: Site, shown: Option<&Shown>) -> Finding {
    let named = |stmt: &Stmt| match stmt.kind {
        StmtKind::Guard(_, Failure::Fault(fault)) => Some(checker.model.name_fault(fault)),
        _ => None,
    };
    let reason = match shown {
        Some(shown) => shown.reply.text.join(" "),
        None => super::written_at(checker, site, named).unwrap_or_default(),
    };
    Finding {
        path: shown.map(Shown::path),
        ..KIND.at(checker.model.origins[site], format!("this can fault: {reason}"))
    }
}
