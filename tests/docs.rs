//! The examples in the manual are true.
//!
//! An `nfg` block must compile, and a `transcript` block is a play of the story before it, as is a `directed` one,
//! with its director. A `console` block holds commands after `$ ` and their output, where a line of `…` stands for the rest.

use nfg::{Budget, CheckOptions, Directing, KINDS, Source, Story};
use std::fs;
use std::process::Command;

/// Each fenced block, with its page and its language.
fn blocks() -> Vec<(String, String, String)> {
    let pages = fs::read_dir("docs").unwrap().map(|entry| entry.unwrap().path()).chain(["README.md".into()]);
    let pages = pages.filter(|page| page.extension().is_some_and(|ending| ending == "md"));
    let mut blocks = Vec::new();
    for page in pages {
        for block in fs::read_to_string(&page).unwrap().replace('\r', "").split("```").skip(1).step_by(2) {
            let (language, body) = block.split_once('\n').unwrap();
            blocks.push((page.display().to_string(), language.into(), body.into()));
        }
    }
    blocks
}

/// Each line that starts with `prompt`, and the lines after it.
fn exchanges<'a>(body: &'a str, prompt: &str) -> Vec<(&'a str, Vec<&'a str>)> {
    let mut exchanges: Vec<(&str, Vec<&str>)> = Vec::new();
    for line in body.lines() {
        match line.strip_prefix(prompt) {
            Some(asked) => exchanges.push((asked, Vec::new())),
            None => exchanges.last_mut().unwrap().1.push(line),
        }
    }
    exchanges
}

#[test]
fn stories_compile_and_play_as_shown() {
    let (mut story, mut played) = (None, 0);
    for (page, language, body) in blocks() {
        if language == "nfg" {
            let source = Source::new(page, &body);
            story =
                Some(Story::compile(&source).unwrap_or_else(|errors| panic!("{}", errors[0].render(&source, false))));
        } else if language == "transcript" || language == "directed" {
            let story = story.as_ref().unwrap();
            let director = (language == "directed").then(|| story.director(Directing::default(), &Budget::default()));
            let (mut game, mut director) = (story.play(0), director.map(Result::unwrap));
            let mut direct = |game: &mut _| {
                Vec::from_iter(director.iter_mut().flat_map(|director| director.direct(game).interventions))
            };
            direct(&mut game);
            for (command, shown) in exchanges(&body, "> ") {
                let mut text = game.play(command).text;
                text.extend(direct(&mut game).into_iter().flat_map(|act| act.reply.text));
                assert_eq!(text, shown, "{page}: {command}");
                played += 1;
            }
        }
    }
    assert!(played > 0);
}

#[test]
fn commands_print_what_is_shown() {
    let mut ran = 0;
    for (page, _, body) in blocks().into_iter().filter(|block| block.1 == "console") {
        for (command, shown) in exchanges(&body, "$ nfg ") {
            let pieces = command.split('"').enumerate();
            let words = pieces.flat_map(
                |(index, piece)| if index % 2 == 1 { vec![piece] } else { piece.split_whitespace().collect() },
            );
            let output = Command::new(env!("CARGO_BIN_EXE_nfg")).args(words).output().unwrap();
            let printed = String::from_utf8(output.stdout).unwrap();
            let mut printed: Vec<&str> = printed.lines().map(str::trim_end).collect();
            if shown.last() == Some(&"…") {
                printed.truncate(shown.len() - 1);
                printed.push("…");
            }
            assert_eq!(printed.join("\n").trim_end(), shown.join("\n").trim_end(), "{page}: nfg {command}");
            ran += 1;
        }
    }
    assert!(ran > 0);
}

/// `NFG_BLESS=1 cargo test --test docs` rewrites the page.
#[test]
fn the_page_of_findings_is_what_explain_prints() {
    let mut page = "# Findings\n\nWhat `nfg check` can report. `nfg explain CODE` prints the same text.\n".to_string();
    for kind in KINDS.iter() {
        page +=
            &format!("\n## {} ({})\n\n{}", kind.code, format!("{:?}", kind.severity).to_lowercase(), kind.explanation);
    }
    if std::env::var_os("NFG_BLESS").is_some() {
        fs::write("docs/findings.md", &page).unwrap();
    }
    assert_eq!(fs::read_to_string("docs/findings.md").unwrap().replace('\r', ""), page);
}

#[test]
fn each_explanations_example_has_its_finding() {
    for kind in KINDS.iter() {
        let example = kind.explanation.split("```").nth(1).and_then(|block| block.strip_prefix("nfg")).unwrap();
        let story = Story::compile(&Source::new(kind.code, example)).unwrap();
        let report = story.check(&CheckOptions { notes: true, ..CheckOptions::default() }, &Budget::default());
        assert!(report.findings.iter().any(|finding| finding.diagnostic.code == Some(kind.code)), "{}", kind.code);
    }
}
