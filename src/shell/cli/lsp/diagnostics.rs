//! Errors and findings as the protocol has them.

use super::workspace::Workspace;
use nfg::{Diagnostic, Source, Span, editor, words};
use serde_json::{Value, json};

/// A diagnostic, with the URI of its file.
pub type Item = (String, Value);

pub fn items(workspace: &Workspace, source: &Source, diagnostics: &[Diagnostic]) -> Vec<Item> {
    let item = |diagnostic: &Diagnostic| {
        let Diagnostic { severity, code, message, labels, notes, .. } = diagnostic;
        let (span, caption) = labels.first().cloned().unwrap_or_default();
        let lines: Vec<&str> =
            [message, &caption].into_iter().chain(notes).map(String::as_str).filter(|line| !line.is_empty()).collect();
        let related = |(span, caption): &(Span, String)| json!({ "location": workspace.location(source, *span), "message": caption });
        let mut item = json!({
            "range": editor::range(source, span), "severity": *severity as u8 + 1, "source": "nfg",
            "message": words::printable(&lines.join("\n")), "relatedInformation": Vec::from_iter(labels.iter().skip(1).map(related)),
        });
        code.iter().for_each(|&code| item["code"] = code.into());
        (workspace.uri(&Workspace::path_at(source, span)), item)
    };
    diagnostics.iter().map(item).collect()
}
