//! A report as JSON.

use nfg::limits::REPEATS_WRITTEN_OUT;
use nfg::{Diagnostic, Finding, InkPath, Open, Report, Source};
use serde_json::{Value, json};

pub fn finding(finding: &Finding, source: &Source) -> Value {
    let Diagnostic { code, severity, message, notes, .. } = &finding.diagnostic;
    let span = super::place_of(finding);
    let own_cause = || span.map(|span| format!("line {}, column {}", source.line_name(span), source.column(span)));
    let mut fields = json!({
        "code": code, "severity": severity, "message": message, "notes": notes,
        "file": span.map(|span| source.name_at(span)),
        "line": span.map(|span| source.line(span)), "column": span.map(|span| source.column(span)),
        "path": finding.replay(REPEATS_WRITTEN_OUT).unwrap_or_default(),
        "blame": finding.blame,
        "cause": finding.shared_cause.as_ref().map(|cause| cause.name.clone()).or_else(own_cause),
    });
    finding.choices.iter().for_each(|path| add_choices(&mut fields, path));
    fields
}

/// A path in an ink story, as another runtime can follow it.
pub fn add_choices(fields: &mut Value, path: &InkPath) {
    let (choices, labels): (Vec<usize>, Vec<String>) = path.choices.iter().cloned().unzip();
    (fields["choices"], fields["labels"], fields["luck"]) = (choices.into(), labels.into(), path.luck.concat().into());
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
        "proved": report.proved, "assumed": report.assumed, "undecided": report.undecided, "stopped": report.stopped, "hardest": report.hardest,
        "open": report.open.iter().map(open).collect::<Vec<_>>(), "causes": report.causes,
    })
}
