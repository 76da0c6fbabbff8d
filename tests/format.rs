//! The formatter's style, and what holds of it on any story.

use crate::generators::medley::Medley;
use nfg::front::syntax;
use nfg::{Source, Span, Story};

fn format(text: &str) -> String {
    let source = Source::new("story.nfg", text);
    nfg::format(&source).unwrap_or_else(|errors| panic!("{}", errors[0].render(&source, false)))
}

/// All of the compiled story, less the names that say where a `once` is.
fn meaning(text: &str) -> serde_json::Value {
    let mut json = Vec::new();
    Story::compile(&Source::new("story.nfg", text)).unwrap().data().write_json(&mut json).unwrap();
    let mut data: serde_json::Value = serde_json::from_slice(&json).unwrap();
    let is_placed = |variable: &&mut serde_json::Value| variable["name"].as_str().unwrap().starts_with("once(");
    data["variables"]
        .as_array_mut()
        .unwrap()
        .iter_mut()
        .filter(is_placed)
        .for_each(|once| once["name"] = "once".into());
    data
}

fn examples() -> impl Iterator<Item = String> {
    let paths = std::fs::read_dir("examples").unwrap().map(|entry| entry.unwrap().path());
    let stories = paths.filter(|path| path.extension().is_some_and(|ending| ending == "nfg"));
    stories.map(|path| std::fs::read_to_string(path).unwrap().replace('\r', ""))
}

/// The same story with numbered comments and stray space between its tokens, and how many comments that is.
fn scattered(text: &str, rng: &mut fastrand::Rng) -> (String, usize) {
    let (tokens, rarity) =
        (syntax::tokens(&Source::new("", text), Span { start: 0, end: text.len() as u32 }), rng.u32(8..200));
    let (mut out, mut comments, mut done) = (String::new(), 0, 0);
    for token in tokens {
        let word = &text[token.span.start as usize..token.span.end as usize];
        let choice = rng.u32(..rarity) as usize;
        let extra =
            ["/* <#> */", "// <#>  \n", "\n// <#> /* \n\n\n", "\n\t/* <#>\n // */ ", "/*<#>*/\n", "\n\n", "\t ", "\n"];
        // A word that is the language's only in the middle of a line must stay there.
        let may_break = !["is", "becomes"].contains(&word);
        let extra = extra.get(choice).filter(|_| may_break).unwrap_or(&"").replace('#', &comments.to_string());
        comments += usize::from(extra.contains('<'));
        out.extend([&text[done..token.span.start as usize], &extra, word]);
        done = token.span.end as usize;
    }
    (out + &text[done..], comments)
}

#[test]
fn comments_and_meaning_are_kept_and_a_second_run_changes_nothing() {
    let generated = (0..400).map(|seed| {
        let mut medley = Medley::new(seed);
        medley.story() + &medley.direction()
    });
    let mut rng = fastrand::Rng::with_seed(1);
    for text in examples().flat_map(|text| vec![text; 5]).chain(generated) {
        let (untidy, comments) = scattered(&text, &mut rng);
        let tidy = format(&untidy);
        assert_eq!(format(&tidy), tidy, "{untidy}");
        assert!(meaning(&tidy) == meaning(&text), "{untidy}");
        (0..comments)
            .fold(tidy.as_str(), |rest, number| rest.split_once(&format!("<{number}>")).expect("it is kept").1);
    }
}

#[test]
fn the_projects_own_stories_are_formatted() {
    for text in examples().chain([include_str!("../blocks/standard.nfg").replace('\r', "")]) {
        assert_eq!(format(&text), text);
    }
}

#[test]
fn the_style() {
    let tidy = r#"// First.

object o "a  b" in you { counter { debt -3 -1 = -2, n 0 9 } state { count } }
things = {
    o, you, // why
    ^o,
};
point p (any (things $x) (!$x.count && o.n - 1 > -2)) { thought a, b; }
director { weigh manipulation(10) 1; }
assert repeatable (you, wait);
block b($s, $f) {
    (you, wait) (you, z, *) instant { }
    when (all ($s $x) (location($x) == here)) { $f(o); }
}
use b(things, f);

function f($x) {
    if (o.count) -o.count; else +?o.count;
    if (o.count - 1 == count(things in here)) o.n++;
    else if (false) {
        chance 5% { stop; } /* rare */
    } else o.n -= 1;
}
"#;
    let words = |line: &str| line.trim().replace(", ", " ,").replace(" (", "(").replace("{ ", "{").replace(" - ", "-");
    let untidy = tidy
        .lines()
        .map(words)
        .collect::<Vec<_>>()
        .join("\n\t")
        .replace(") {\n", ")\n{\n\n")
        .replace("} else o", "}\nelse o");
    assert_eq!(format(&untidy), tidy);
    assert_eq!(format("\n\n"), "");
}

#[test]
fn what_is_too_long_for_a_line_is_broken() {
    let long = "x".repeat(50);
    assert_eq!(
        format(&format!("(you, a) {{ require {long} && {long} && {long} else \"{long}{long}\"; stop; }}")),
        format!(
            "(you, a) {{\n    require {long} && {long}\n        && {long}\n        else \"{long}{long}\";\n    stop;\n}}\n"
        )
    );
}

#[test]
fn a_spaced_number_shows_the_same_in_a_blocks_text() {
    let story = "block b($n) { start { \"{$n}\"; } } use b(- 3);";
    assert_eq!(meaning(story), meaning(&format(story)));
}
