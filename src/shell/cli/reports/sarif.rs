//! A report as SARIF 2.1.0, which code hosts and editors show beside the source.

use super::{BAD_INPUT, COMPILE_ERROR};
use nfg::{Finding, INK_KINDS, KINDS, Report, Severity, Source, Span};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Value, json};
use std::path::{Component, Path};
use url::Url;

const NOT_IN_A_NAME: &AsciiSet = &NON_ALPHANUMERIC.remove(b'.').remove(b'-').remove(b'_');

const OTHER_RULES: [(&str, Severity, &str); 2] = [
    (COMPILE_ERROR, Severity::Error, "The story does not compile.\n\nNothing can be checked until it does."),
    (
        BAD_INPUT,
        Severity::Error,
        "A file cannot be used.\n\nIt cannot be read, or it is a transcript that does not replay.",
    ),
];

pub fn log(report: &Report, source: &Source, story: &Path) -> Value {
    let kinds = if source.is_ink() { &INK_KINDS[..] } else { &KINDS };
    let rules = kinds.iter().map(|kind| (kind.code, kind.severity, kind.explanation)).chain(OTHER_RULES).map(rule);
    let open = |question: &String| json!({ "level": "warning", "message": message(&format!("undecided: {question}")) });
    json!({
        "$schema": "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json",
        "version": "2.1.0",
        "runs": [{
            "tool": { "driver": { "name": "nfg", "version": env!("CARGO_PKG_VERSION"), "rules": Vec::from_iter(rules) } },
            "columnKind": "unicodeCodePoints",
            "invocations": [{
                "executionSuccessful": report.complete,
                "toolExecutionNotifications": Vec::from_iter(report.undecided.iter().map(open)),
            }],
            "results": Vec::from_iter(report.findings.iter().map(|finding| result(finding, source, story))),
        }],
    })
}

fn rule((code, severity, explanation): (&str, Severity, &str)) -> Value {
    // GitHub takes only so many characters of a description.
    const MOST: usize = 1024;
    let mut full = String::new();
    for paragraph in explanation.split("\n\n").take_while(|paragraph| !paragraph.starts_with("```")) {
        if full.len() + paragraph.len() >= MOST {
            break;
        }
        full += &(paragraph.trim().replace('\n', " ") + " ");
    }
    json!({
        "id": code, "defaultConfiguration": { "level": severity },
        "shortDescription": message(explanation.lines().next().unwrap_or_default()),
        "fullDescription": message(full.trim_end()),
        "help": { "text": explanation, "markdown": explanation },
    })
}

fn result(finding: &Finding, source: &Source, story: &Path) -> Value {
    let diagnostic = &finding.diagnostic;
    let replay = finding.replay(nfg::limits::REPEATS_WRITTEN_OUT).map(|lines| format!("replay: {}", lines.join(", ")));
    let cause = finding.shared_cause.as_ref().map(|cause| format!("cause: {}", cause.name));
    let lines = [&diagnostic.message].into_iter().chain(&diagnostic.notes).chain(&cause).chain(&replay);
    let location = match super::place_of(finding) {
        Some(span) => {
            json!({ "artifactLocation": { "uri": uri(Path::new(source.name_at(span))) }, "region": region(source, span) })
        }
        None => json!({ "artifactLocation": { "uri": uri(story) } }),
    };
    json!({
        "ruleId": diagnostic.code, "level": diagnostic.severity,
        "message": message(&Vec::from_iter(lines.map(String::as_str)).join("\n")),
        "locations": [{ "physicalLocation": location }],
    })
}

/// A viewer shows nothing for an empty region, so that becomes its whole line.
fn region(source: &Source, span: Span) -> Value {
    let [start, end] = [span, span.after()].map(|at| (source.line(at), source.column(at)));
    if end <= start {
        return json!({ "startLine": start.0 });
    }
    json!({ "startLine": start.0, "startColumn": start.1, "endLine": end.0, "endColumn": end.1 })
}

/// Relative to the current folder if the path is so and stays inside it. A URI may have no `..`.
fn uri(path: &Path) -> String {
    let goes_up = path.components().any(|part| part == Component::ParentDir);
    let here = Path::new(".").canonicalize().unwrap_or_default();
    let real = path.canonicalize().ok().filter(|_| goes_up).unwrap_or_else(|| here.join(path));
    match real.strip_prefix(&here).ok().filter(|_| path.is_relative() && (!goes_up || path.exists())) {
        Some(inside) => {
            let names =
                inside.iter().map(|name| utf8_percent_encode(&name.to_string_lossy(), NOT_IN_A_NAME).to_string());
            Vec::from_iter(names).join("/")
        }
        // To parse it takes out any `..` that is left.
        None => Url::from_file_path(&real)
            .ok()
            .and_then(|url| Url::parse(url.as_str()).ok())
            .map(String::from)
            .unwrap_or_default(),
    }
}

/// In a SARIF message, brackets make links and braces make placeholders. A story's text must do neither.
fn message(text: &str) -> Value {
    json!({ "text": text.replace('\\', "\\\\").replace('[', "\\[").replace(']', "\\]").replace('{', "{{").replace('}', "}}") })
}
