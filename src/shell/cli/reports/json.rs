//! A report as JSON.

use nfg::limits::REPEATS_WRITTEN_OUT;
use nfg::{Diagnostic, Finding, Open, Report, Source};
use serde_json::{Value, json};

pub fn finding(finding: &Finding, source: &Source) -> Value {
    let Diagnostic { code, severity, message, notes, .. } = &finding.diagnostic;
    let span = super::place_of(finding);
    let own_cause = || span.map(|span| format!("line {}, column {}", source.line_name(span), source.column(span)));
    json!({
        "code": code, "severity": severity, "message": message, "notes": notes,
        "file": span.map(|span| source.name_at(span)),
        "line": span.map(|span| source.line(span)), "column": span.map(|span| source.column(span)),
        "path": finding.path.as_ref().map(|path| path.abridged(REPEATS_WRITTEN_OUT)).unwrap_or_default(),
        "blame": finding.blame,
        "cause": finding.shared_cause.as_ref().map(|cause| cause.name.clone()).or_else(own_cause),
    })
}

pub fn report(report: &Report, source: &Source) -> Value {
    let open = |Open { code, severity, subject, span, stopped }: &Open| {
        json!({
            "code": code, "severity": severity, "subject": subject, "stopped": stopped,
            "file": span.map(|span| source.name_at(span)), "line": span.map(|span| source.line(span)),
        })
    };
    json!({
        "complete": report.complete, "winnable": report.winnable, "sure_to_win": report.sure_to_win,
        "findings": report.findings.iter().map(|one| finding(one, source)).collect::<Vec<_>>(),
        "proved": report.proved, "undecided": report.undecided, "stopped": report.stopped, "hardest": report.hardest,
        "open": report.open.iter().map(open).collect::<Vec<_>>(), "causes": report.causes,
    })
}
