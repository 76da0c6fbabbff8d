//! The story's files as HTML, coloured, with the places of the findings marked.

use crate::base::diagnostic::Severity;
use crate::base::source::{Source, Span};
use crate::base::words::printable;
use crate::front::{ink, syntax};
use crate::questions::check::Finding;
use serde::Serialize;

#[derive(Serialize)]
pub struct File {
    name: String,
    lines: Vec<Line>,
}

#[derive(Clone, Serialize)]
pub struct Line {
    anchor: String,
    number: usize,
    html: String,
    #[serde(skip)]
    indent: usize,
    /// The number and the code of each finding that begins on it.
    flags: Vec<(usize, &'static str, Severity)>,
}

pub fn anchor(source: &Source, span: Span) -> String {
    format!("line-{}-{}", source.locate(span).0, source.line(span))
}

pub fn listing(source: &Source, findings: &[Finding]) -> Vec<File> {
    let end = source.files().last().map_or(0, |file| file.span.end as usize);
    let mut classes = vec![["", ""]; end];
    let mut paint =
        |span: Span, layer: usize, class| classes[span.range()].iter_mut().for_each(|byte| byte[layer] = class);
    for file in source.files() {
        let highlights = if source.is_ink() { ink::syntax::highlights } else { syntax::highlights };
        highlights(source, file.span).into_iter().for_each(|(span, class)| paint(span, 0, class));
    }
    for finding in findings.iter().rev() {
        let class = match (finding.diagnostic.severity, finding.diagnostic.code.unwrap_or_default()) {
            (Severity::Error, _) => "flawed",
            (Severity::Note, _) => "useless",
            (_, code) if ["unreachable", "unentered", "idle", "lost"].iter().any(|word| code.starts_with(word)) => {
                "unreachable"
            }
            _ => "doubtful",
        };
        paint(source.locate(finding.span()).1, 1, class);
    }

    let file = |(number, file): (usize, &crate::base::source::File)| {
        let mut at = file.span.start as usize;
        let line = |(index, text): (usize, &str)| {
            let html = html(text, &classes[at..at + text.len()]);
            at += text.len() + 1;
            Line {
                anchor: format!("line-{number}-{}", index + 1),
                number: index + 1,
                html,
                indent: text.len() - text.trim_start().len(),
                flags: Vec::new(),
            }
        };
        let name = std::path::Path::new(&file.name).file_name().unwrap_or_default().to_string_lossy().into();
        File { name, lines: source.slice(file.span).split('\n').enumerate().map(line).collect() }
    };
    let mut files: Vec<File> = source.files().iter().enumerate().map(file).collect();
    for (number, finding @ Finding { diagnostic, .. }) in findings.iter().enumerate() {
        let line = &mut files[source.locate(finding.span()).0].lines[source.line(finding.span()) - 1];
        line.flags.push((number, diagnostic.code.unwrap_or_default(), diagnostic.severity));
    }
    files
}

/// The line where a span begins and a few that are indented under it, with their file's name.
pub fn excerpt(files: &[File], source: &Source, span: Span) -> File {
    const LINES: usize = 4;
    let File { name, lines } = &files[source.locate(span).0];
    let (first, later) = (&lines[source.line(span) - 1], lines[source.line(span)..].iter().take(LINES - 1));
    let shown = [first].into_iter().chain(later.take_while(|line| line.indent > first.indent));
    File { name: name.clone(), lines: shown.cloned().collect() }
}

fn html(text: &str, classes: &[[&str; 2]]) -> String {
    let mut rest = text;
    let run = |run: &[[&str; 2]]| {
        let (own, after) = rest.split_at_checked(run.len()).unwrap_or((rest, ""));
        rest = after;
        let (own, class) = (quick_xml::escape::partial_escape(printable(own)), run[0].join(" "));
        if run[0] == ["", ""] { own.into_owned() } else { format!(r#"<span class="{}">{own}</span>"#, class.trim()) }
    };
    classes.chunk_by(|a, b| a == b).map(run).collect()
}
