//! Each story in `tests/errors` must give exactly the errors that it marks. `//~ text` expects one on its own line
//! whose message, captions or notes hold that text; `//~^ text` expects it on the line above.

use nfg::{Source, Story};
use std::fs;

fn errors_of(source: &Source) -> Vec<(usize, String)> {
    let describe = |error: &nfg::Diagnostic| {
        let captions = error.labels.iter().map(|(_, caption)| caption);
        let words: Vec<&str> =
            [&error.message].into_iter().chain(captions).chain(&error.notes).map(String::as_str).collect();
        assert!(error.render(source, false).contains(source.name()));
        (source.line(error.span().unwrap()), words.join(" | "))
    };
    Story::compile(source).err().unwrap_or_default().iter().map(describe).collect()
}

#[test]
fn stories_give_the_errors_that_they_mark() {
    let mut failures = Vec::new();
    for entry in fs::read_dir("tests/errors").unwrap() {
        let path = entry.unwrap().path();
        let text = fs::read_to_string(&path).unwrap();
        let mut expected = Vec::new();
        let mut story = String::new();
        for (index, line) in text.lines().enumerate() {
            let (code, mark) = line.split_once("//~").unzip();
            expected.extend(
                mark.map(|mark| (index + usize::from(!mark.starts_with('^')), mark.trim_start_matches('^').trim())),
            );
            story += &format!("{}\n", code.unwrap_or(line).trim_end());
        }
        assert!(!expected.is_empty(), "{} marks no error", path.display());
        let got = errors_of(&Source::new("story.nfg", &story));
        let as_marked = got.len() == expected.len()
            && got.iter().zip(&expected).all(|(got, want)| got.0 == want.0 && got.1.contains(want.1));
        if !as_marked {
            failures.push(format!("{}\n  expected {expected:?}\n  got {got:#?}", path.display()));
        }
        let from_windows = format!("\u{feff}{}", story.replace('\n', "\r\n"));
        assert_eq!(errors_of(&Source::new("story.nfg", &from_windows)), got);
    }
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}

#[test]
fn other_encodings_are_named_as_the_cause() {
    let text = "room you;\nobject clé;\n";
    let latin1: Vec<u8> = text.chars().map(|c| c as u8).collect();
    let utf16: Vec<u8> = "room you;".encode_utf16().flat_map(u16::to_le_bytes).collect();
    for (bytes, line) in [(latin1, 2), ([&[0xff, 0xfe], &utf16[..]].concat(), 1), (utf16, 1)] {
        let error = Source::from_bytes("story.nfg", &bytes).unwrap_err();
        assert!(error.message.contains("not UTF-8") && error.message.ends_with(&format!("line {line}")), "{error:?}");
    }
}

#[test]
fn a_message_cannot_steer_the_terminal() {
    let source = Source::new("a\u{1b}[2J.nfg", "start { \"\u{1b}[31m\u{9b}\u{202e}\"; move x to y; }");
    for error in Story::compile(&source).unwrap_err() {
        assert!(!error.render(&source, false).contains(['\u{1b}', '\u{9b}', '\u{202e}']));
    }
}
