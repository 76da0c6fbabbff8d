//! A report as SARIF 2.1.0, which code hosts and editors show beside the source.

use nfg::{Finding, KINDS, Kind, Report, Source};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Value, json};

const NOT_IN_A_PATH: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_');

pub fn log(report: &Report, source: &Source) -> Value {
    let result = |finding: &Finding| {
        let (diagnostic, span) = (&finding.diagnostic, finding.span());
        let path = source.name_at(span).replace(std::path::MAIN_SEPARATOR, "/");
        let uri = utf8_percent_encode(&path, NOT_IN_A_PATH).to_string();
        let replay = finding
            .path
            .as_ref()
            .map(|path| format!("replay: {}", path.abridged(nfg::limits::REPEATS_WRITTEN_OUT).join(", ")));
        let cause = finding.shared_cause.as_ref().map(|cause| format!("cause: {}", cause.name));
        let lines: Vec<&str> = [&diagnostic.message]
            .into_iter()
            .chain(&diagnostic.notes)
            .chain(&cause)
            .chain(&replay)
            .map(String::as_str)
            .collect();
        let region = json!({
            "startLine": source.line(span), "startColumn": source.column(span),
            "endLine": source.line(span.after()), "endColumn": source.column(span.after()),
        });
        json!({
            "ruleId": diagnostic.code, "level": diagnostic.severity, "message": message(&lines.join("\n")),
            "locations": [{ "physicalLocation": { "artifactLocation": { "uri": uri }, "region": region } }],
        })
    };
    let rule = |kind: &&Kind| {
        json!({
            "id": kind.code, "defaultConfiguration": { "level": kind.severity },
            "shortDescription": { "text": kind.explanation.lines().next() },
            "help": { "text": kind.explanation, "markdown": kind.explanation },
        })
    };
    let open = |question: &String| json!({ "level": "warning", "message": message(&format!("undecided: {question}")) });
    json!({
        "$schema": "https://json.schemastore.org/sarif-2.1.0.json",
        "version": "2.1.0",
        "runs": [{
            "tool": { "driver": { "name": "nfg", "version": env!("CARGO_PKG_VERSION"), "rules": KINDS.iter().map(rule).collect::<Vec<_>>() } },
            "columnKind": "unicodeCodePoints",
            "invocations": [{ "executionSuccessful": report.complete, "toolExecutionNotifications": report.undecided.iter().map(open).collect::<Vec<_>>() }],
            "results": report.findings.iter().map(result).collect::<Vec<_>>(),
        }],
    })
}

/// In a SARIF message, brackets make links and braces make placeholders. A story's text must do neither.
fn message(text: &str) -> Value {
    json!({ "text": text.replace('\\', "\\\\").replace('[', "\\[").replace(']', "\\]").replace('{', "{{").replace('}', "}}") })
}
