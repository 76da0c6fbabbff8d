//! Names, completions and hovers, without the protocol.

use crate::generators::medley::Medley;
use nfg::editor::{self, Index};
use nfg::{Budget, Source, Story};

/// A source without its `^`, and where that was.
fn marked(text: &str) -> (Source, u32) {
    (Source::new("story.nfg", &text.replacen('^', "", 1)), text.find('^').unwrap() as u32)
}

fn renamed_at(index: &Index, text: &str, offset: u32, wanted: &str) -> Result<String, String> {
    let (spans, new) = editor::rename(index, offset, wanted)?;
    let mut text = text.to_string();
    spans.iter().rev().for_each(|span| text.replace_range(span.start as usize..span.end as usize, &new));
    Ok(text)
}

fn renamed(text: &str, wanted: &str) -> Result<String, String> {
    let (source, offset) = marked(text);
    renamed_at(&Index::of(&source), source.text(), offset, wanted)
}

/// A name that was missed would leave an error, and so be refused.
#[test]
fn any_name_can_be_renamed() {
    let examples = ["cloak", "skerry", "dungeon", "nine_rooms"]
        .map(|name| std::fs::read_to_string(format!("examples/{name}.nfg")));
    let generated = (0..60).map(|seed| {
        let mut medley = Medley::new(seed);
        (medley.story() + &medley.direction(), 12)
    });
    let (mut rng, mut done) = (fastrand::Rng::with_seed(1), 0);
    for (text, tries) in examples.map(|text| (text.unwrap().replace('\r', ""), 120)).into_iter().chain(generated) {
        let index = Index::of(&Source::new("story.nfg", &text));
        let offsets = std::iter::repeat_with(|| rng.u32(..text.len() as u32));
        for offset in offsets.filter(|&offset| index.word_at(offset).is_some()).take(tries) {
            match renamed_at(&index, &text, offset, "fresh") {
                Ok(text) => {
                    done +=
                        usize::from(Story::compile(&Source::new("", &text)).map(|_| text.contains("fresh")).unwrap())
                }
                Err(why) => {
                    assert!(
                        ["standard block", "story declares", "another spelling"].iter().any(|fair| why.contains(fair)),
                        "{why} {offset}\n{text}"
                    )
                }
            }
        }
    }
    assert!(done > 700, "{done}");
}

#[test]
fn a_rename_reaches_just_the_names_that_must_agree() {
    for (before, after) in [
        (
            "object a { state { l^it } } object b { state { lit } } start { +a.lit; +b.lit; }",
            "a { state { new } } object b { state { lit } } start { +a.new; +b.lit",
        ),
        (
            "object a { state { l^it } } object b { state { lit } } function f($x) { +$x.lit; }",
            "b { state { new } } function f($x) { +$x.new",
        ),
        ("s = { you }; start { for (s $^x) { \"{ $x }\"; } for (s $x) { } }", "(s $new) { \"{ $new }\"; } for (s $x)"),
        (
            "block b($^t) { start { \"{$t}\"; move $t to you; } } object t; use b(t);",
            "b($new) { start { \"{$new}\"; move $new to you; } } object t;",
        ),
        ("object o { counter { n^ 0 1 } } block b($t) { start { \"{$t} {$t.n}\"; } } use b(o);", "\"{$t} {$t.new}\""),
        (
            "object ro^pe; function rope() { } (you, rope, rope) { \"rope\"; rope(); }",
            "function rope() { } (you, rope, new) { \"rope\"; rope(); }",
        ),
    ] {
        assert!(renamed(before, "new").unwrap().contains(after), "{:?}", renamed(before, "new"));
    }
}

#[test]
fn a_rename_that_would_change_the_story_is_refused() {
    for (story, wanted, reason) in [
        ("object ^a;", "two words", "cannot be a name"),
        ("object ^a;", "room", "cannot be a name"),
        ("object ^a; object b;", "b", "declared twice"),
        ("graph g { node a; } graph g { node ^b; }", "a", "already names"),
        ("s = { you }; start { for (s $x) { for (s $^y) { \"{$x}\"; } } }", "x", "already names"),
        ("room a; object d; use locked_door(d, d, a, in, you, out); start { -d.lo^cked; }", "shut", "standard block"),
        ("object ^a_b; s = { a_b }; (you, take, s $x) { } (you, take, a, b) { }", "c", "change what some command does"),
        ("object ^a; s = { a }; (you, take, s $x) { } (you, take, c) { }", "c", "change what some command does"),
        ("room y^ou;", "me", "not a name that the story declares"),
    ] {
        assert!(renamed(story, wanted).unwrap_err().contains(reason), "{story}");
    }
}

#[test]
fn completions_suit_their_place_in_a_half_written_line() {
    let story =
        "object lamp { state { lit } } graph plot { node dawn; node dusk; } ending fled wins; all = { lamp };\n";
    let offered = |line: &str| {
        let (source, offset) = marked(&format!("{story}{line}"));
        Vec::from_iter(editor::completions(&source, offset, &Index::of(&source)).1.into_iter().map(|one| one.word))
    };
    assert_eq!(offered("start { +lamp.^ }"), ["lit"]);
    assert_eq!(offered("start { +game.f^"), ["win", "lose", "fled"]);
    assert_eq!(offered("start { if (plot is not d^"), ["dawn", "dusk"]);
    assert_eq!(offered("start { plot becomes ^ }"), ["dawn", "dusk"]);
    assert_eq!(offered("(you, take, all $thing) { move $^ to you; }"), ["$thing"]);
    assert_eq!(offered("start { \"It is {lamp.^}\"; }"), ["lit"]);
    assert_eq!([offered("start { \"la^ \"; }"), offered("// la^\n")], [[""; 0]; 2]);
    assert!(offered("use t^").contains(&"two_way".into()) && offered("start { move l^").contains(&"lamp".into()));
}

#[test]
fn a_hover_tells_what_an_action_needs_and_does() {
    let story = "room you in a; room a; room b; object key; use two_way(a, in, b, out);\n\
                 (you, turn, key) { require here == b; move key to you; +game.win; }";
    let said = |excerpt: &str| {
        let (source, offset) = marked(&story.replacen(&excerpt.replace('^', ""), excerpt, 1));
        editor::hover(&Index::of(&source), offset, &Budget::default()).unwrap().1
    };
    assert_eq!(said("tu^rn"), "turn key\n  needs: you in b\n  leaves: key in you; game.win\n  a win may need it");
    assert!(said("two^_way").contains("go out") && said("move k^ey").contains("object key;"));
}

#[test]
fn a_name_is_found_from_a_half_written_action() {
    let (source, offset) = marked("object lamp;\n(you, x) {\n    move la^mp to you;\n    move lamp\n}");
    assert_eq!(Index::of(&source).declarations(offset), [nfg::Span { start: 7, end: 11 }]);
}

#[test]
fn no_place_in_a_broken_text_is_too_much() {
    let (text, mut rng) = (include_str!("../examples/nine_rooms.nfg"), fastrand::Rng::with_seed(1));
    let mut answers = 0;
    for _ in 0..150 {
        let mut letters: Vec<char> = text.chars().collect();
        let start = rng.usize(..letters.len() - 200);
        letters.splice(start..start + rng.usize(..200), rng.choice(['{', '}', '"', '$', '.', '(', ';', 'é', '🗝']));
        let source = Source::new("story.nfg", &String::from_iter(letters));
        let (index, outline) = (Index::of(&source), editor::outline(&source, 0));
        let offset =
            editor::offset(&source, 0, editor::Position { line: rng.usize(..150), character: rng.usize(..40) });
        answers += editor::completions(&source, offset, &index).1.len() + index.references(offset, true).len();
        answers += editor::hover(&index, offset, &Budget::default()).iter().len() + editor::colours(&source).len();
        answers += usize::from(editor::rename(&index, offset, "x").is_ok());
        assert!(!outline.is_empty());
    }
    assert!(answers > 0);
}
