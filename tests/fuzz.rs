//! Damaged stories and garbled commands get an answer or a message, and never a panic.
//!
//! `NFG_SEEDS=0..1000000 cargo test --release fuzz::` goes on for longer.

use crate::generators::damage::damaged;
use crate::seeds::{seeds, trying};
use fastrand::Rng;
use nfg::{Budget, CheckOptions, Diagnostic, InkStory, Response, Source, Story};
use std::fs::read_to_string;

pub const NFG_SCRAPS: &str = r#"{ } ( ) ; , " “ ” ' $x $ else room use /* // \ - {$ you . * = && ! 0"#;
const INK_SCRAPS: &str =
    r#"{ } ( ) [ ] -> ->-> <- <> | : " = == * + - ~ # \ /* // ! & ? . , 0 else: LIST VAR function ref END"#;

fn example(name: &str) -> String {
    read_to_string(format!("examples/{name}")).unwrap()
}

fn assert_placed(errors: &[Diagnostic], source: &Source) {
    assert!(!errors.is_empty());
    errors.iter().for_each(|error| assert!(error.render(source, false).contains("story.")));
}

#[test]
fn a_damaged_story_is_compiled_or_refused() {
    let texts = ["kite.nfg", "cloak.nfg", "kite.nfg", "cloak.nfg", "skerry.nfg", "dungeon.nfg"].map(example);
    let mut refused = 0;
    for seed in seeds(3700) {
        let text = damaged(&texts[seed as usize % texts.len()], NFG_SCRAPS, &mut Rng::with_seed(seed));
        let source = Source::new("story.nfg", &text);
        trying(seed, &text, || {
            if let Err(errors) = Story::compile(&source) {
                assert_placed(&errors, &source);
                refused += 1;
            }
        });
    }
    assert!(3 * refused > seeds(3700).count());
}

/// `NFG_INK=FILE:FILE` adds stories.
#[test]
fn a_damaged_ink_story_is_refused_or_checked() {
    let paths = std::env::var("NFG_INK").unwrap_or("examples/lighthouse.ink".into());
    let written = Vec::from_iter(paths.split(':').map(|path| read_to_string(path).unwrap()));
    let (mut refused, mut checked) = (0, 0);
    // In each of these two, one turn has thousands of very long paths.
    for seed in seeds(600).chain([86_491, 174_517]) {
        let rng = &mut Rng::with_seed(seed);
        let whole = if seed % 3 == 0 { rng.choice(&written).unwrap() } else { &crate::ink::generator::story(seed) };
        let text = damaged(whole, INK_SCRAPS, rng);
        let source = Source::new("story.ink", &text);
        trying(seed, &text, || match InkStory::compile(&source) {
            Ok(story) => {
                assert_eq!(story.check(&CheckOptions::default(), &Budget::default().share(20_000)).disagreement, None);
                checked += 1;
            }
            Err(errors) => {
                assert_placed(&errors, &source);
                refused += 1;
            }
        });
    }
    assert!(refused > 0 && checked > 0);
}

#[test]
fn whatever_a_player_types_is_answered_and_the_play_can_be_replayed() {
    const WORDS: &str = "all it them and then but except with to the my again undo go take put , . ; ? ' \" @ #";
    let stories = ["cloak", "orrery", "skerry", "spring"]
        .map(|name| Story::compile(&Source::new("story.nfg", &example(&format!("{name}.nfg")))).unwrap());
    let mut accepted = 0;
    for seed in seeds(40) {
        let (story, rng) = (&stories[seed as usize % stories.len()], &mut Rng::with_seed(seed));
        let mut game = story.play(seed);
        for _ in 0..100 {
            let (commands, choices) = (game.commands(), game.choices());
            let mut words = Vec::from_iter(rng.choice(&choices).into_iter().flat_map(|choice| choice.split(' ')));
            for _ in 0..rng.usize(..4) {
                let from = rng.choice(&commands).filter(|_| rng.bool()).map_or(WORDS, |command| command);
                words.insert(rng.usize(..=words.len()), rng.choice(Vec::from_iter(from.split(' '))).unwrap());
            }
            let line = if rng.bool() { words.join(" ") } else { damaged(&words.join(" "), WORDS, rng) };
            trying(seed, &line, || {
                game.suggestions(&line);
                let reply = game.play(&line);
                let is_silent = line.trim().is_empty() || reply.response == Response::Accepted;
                assert!(is_silent || !reply.text.is_empty() || !reply.meant.is_empty(), "{reply:?}");
                accepted += usize::from(reply.response == Response::Accepted);
            });
        }
        let mut again = story.play(0);
        game.path().steps.iter().for_each(|step| _ = again.play_step(step));
        assert_eq!(again.state(), game.state(), "seed {seed}");
    }
    assert!(accepted > 0);
}
