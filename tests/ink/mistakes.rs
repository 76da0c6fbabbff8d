//! Broken stories get a message at the right line.

use super::compiled;
use nfg::{InkStory, Source};

fn first_error(text: &str) -> (usize, String) {
    let source = Source::new("story.ink", text);
    let errors = InkStory::compile(&source).err().unwrap_or_else(|| panic!("this compiles:\n{text}"));
    (source.line(errors[0].span().unwrap()), errors[0].render(&source, false))
}

#[test]
fn a_mistake_is_named_at_its_line() {
    for (text, line, words) in [
        ("Hi.\n-> celar\n== cellar\n-> END", 2, "did you mean `cellar`?"),
        ("VAR gold = 1\n{glod}", 2, "did you mean `gold`?"),
        ("VAR x = 1\n{x = 1: One.}", 2, "write `==`"),
        ("One.\nTwo {three\nFour.", 2, "is not closed"),
        ("VAR s = “a”", 1, "straight double quotes"),
        ("-> my knot\n== my_knot\n-> END", 1, "a name is one word"),
        ("VAR x", 1, "a first value is missing"),
        ("CONST N = 1\n~ N = 2", 2, "is a constant"),
        ("{f(1)}\n== function f(a, b)\n~ return a", 1, "takes 2 arguments"),
        ("-> END\n== function f\n* Choice", 3, "a function cannot hold"),
        ("-> k\n== k\n~ return 1", 3, "only a function can return"),
        ("LIST a = x\nLIST b = x\n{x}", 3, "is in several lists"),
        ("Hi. // nfg: entry", 1, "belongs on the header"),
        ("Hi. // nfg: alow fault", 1, "did you mean `allow`?"),
        ("Hi. // nfg: allow dead-ends", 1, "did you mean `dead-end`?"),
        ("VAR x = 0 // nfg: values 6..1", 1, "a range goes"),
        ("// nfg: assert RANDOM(1, 2) > 0", 1, "an assertion cannot"),
    ] {
        let (at, message) = first_error(text);
        assert!(at == line && message.contains(words), "{text}\n{message}");
    }
}

#[test]
fn what_is_nested_too_deeply_is_refused() {
    let deep = |open: &str, close: &str| format!("{}1{}", open.repeat(100_000), close.repeat(100_000));
    let choices = String::from_iter((1..1500).map(|depth| format!("{} Go\n", "*".repeat(depth))));
    for text in [deep("{1:", "}"), format!("{{{}}}", deep("(", ")")), format!("~ temp x = {}", deep("-", "")), choices]
    {
        assert!(first_error(&text).1.contains("too deeply"));
    }
}

#[test]
fn a_turn_that_runs_away_is_stopped() {
    for text in
        ["- (top)\n-> top", "{f(1)}\n== function f(n)\n~ return f(n + 1)", "VAR s = \"a\"\n- (top)\n~ s += s\n-> top"]
    {
        assert!(compiled(text).play(0).fault().is_some(), "{text}");
    }
}
