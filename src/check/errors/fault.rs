use crate::check::survey::Survey;
use crate::check::witness::Shown;
use crate::check::{Checker, Finding, Kind};
use crate::diagnostic::Severity;
use crate::play::Response;
use crate::source::Span;
use crate::symbolic::Event;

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

pub(in crate::check) fn finding(span: Span, shown: &Shown) -> Finding {
    KIND.at(span, format!("this can fault: {}", shown.reply.text.join(" "))).shown_by(&shown.path)
}

pub(super) fn find<'a>(checker: &mut Checker<'a>, survey: &mut Survey<'a>) {
    let faulting =
        survey.by_statement(|event| if let Event::Fault(span) = event { Some(*span) } else { None }, survey.reachable);
    let Some(by_statement) = checker.decided(|| "whether any statement can fault".into(), faulting) else { return };
    checker.report.proved.extend(by_statement.is_empty().then(|| "no statement can fault".into()));
    for (span, rule) in by_statement {
        let shown = checker.play_through(survey, rule, survey.idle, survey.reachable, |_, shown| {
            shown.reply.response == Response::Fault(span)
        });
        let line = checker.line(span);
        let shown = checker.decided(|| format!("a replay for the fault that can happen on line {line}"), shown);
        checker.report.findings.extend(shown.map(|shown| finding(span, &shown)));
    }
}
