//! An imported game must go through the same states as the game does in ScottFree.
//!
//! These need Debian's `scottfree` and a C compiler: `cargo test scottfree:: -- --ignored`.
//! With `NFG_GAMES=FOLDER`, every `.dat` file in that folder is tried too.

use fastrand::Rng;
use nfg::model::interpreter::Verdict;
use nfg::model::*;
use nfg::{Source, Story};
use std::collections::HashSet;
use std::path::Path;
use std::process::Command;

/// A game's file, as its numbers and its texts with their quotes.
struct File(Vec<String>);

impl File {
    fn read(bytes: &[u8]) -> File {
        let text: String = bytes.iter().copied().map(char::from).collect();
        let mut tokens: Vec<String> = Vec::new();
        for (index, piece) in text.replace("\"\"", "\" \"").split('"').enumerate() {
            match index % 2 {
                0 => tokens.extend(piece.split_whitespace().map(String::from)),
                _ => tokens.push(format!("\"{piece}\"")),
            }
        }
        File(tokens)
    }

    fn count(&self, field: usize) -> usize {
        self.0[field].parse::<usize>().unwrap() + 1
    }

    fn after_the_rows(&self) -> usize {
        12 + 8 * self.count(2)
    }

    /// The verbs or the nouns that a transcript can hold, but for the dots that pad a table and ScottFree's own `all`.
    fn words(&self, column: usize) -> Vec<&str> {
        let all = self.0[self.after_the_rows()..][..2 * self.count(3)].iter().skip(column).step_by(2);
        let is_plain = |word: &&str| word.contains(char::is_alphanumeric) && !word.contains(['@', '#', '_', '!', ' ']);
        all.map(|word| word.trim_matches(['"', '*'])).filter(is_plain).filter(|word| *word != "ALL").collect()
    }
}

/// The same game with one more row, which saves it at the end of every turn.
fn always_saving(bytes: &[u8]) -> Vec<u8> {
    let file = File::read(bytes);
    let text: String = bytes.iter().copied().map(char::from).collect();
    let mut numbers = file.0[..file.after_the_rows()].to_vec();
    numbers[2] = file.count(2).to_string();
    let (first, last) = (text.find('"').unwrap(), text.rfind('"').unwrap());
    let spied = format!("{} 100 0 0 0 0 0 10650 0 {} \"spy\" 1 1 0\n", numbers.join(" "), &text[first..=last]);
    spied.chars().map(|c| c as u8).collect()
}

/// A state as ScottFree saves it.
fn as_saved(model: &Model, state: &State, file: &File) -> Vec<i64> {
    let named = |name: &str| model.vars.iter().position(|var| var.name == name).map(|var| state[var]);
    let room = |thing: Value| match thing as ThingId {
        OFFSCREEN => 0,
        YOU => 255,
        room if room <= file.count(4) => thing - 1,
        _ => model.name_of(thing).rsplit('_').next().unwrap().parse().unwrap(),
    };
    let counter = |name: &str| named(&format!("counters.{name}")).unwrap_or(0);
    let saved = |name: &str| named(name).map_or(0, room);
    let flag = |(var, &value): (&Var, &Value)| match var.name.strip_prefix("world.")? {
        "dark" => Some(value << 15),
        "lamp_spent" => Some(value << 16),
        name => Some(value << name.rsplit('_').next()?.parse::<u32>().ok()?),
    };
    let flags = model.vars.iter().zip(state).filter_map(flag).sum();
    let slots = (0..16).flat_map(|slot| [counter(&format!("slot_{slot}")), saved(&format!("saved_room_{slot}"))]);
    let (dark, lamp_time) = (named("world.dark").unwrap(), named("world.lamp_time").unwrap_or(-1));
    let items = state[model.things.len() - file.count(1)..model.things.len()].iter().map(|&place| room(place));
    slots
        .chain([flags, dark, room(state[YOU]), counter("current"), saved("saved_room"), lamp_time])
        .chain(items)
        .collect()
}

/// Plays at random, leaning to what is new. Gives each line of input, and the state after it unless it takes no turn.
fn wander(model: &Model, file: &File, roll: u8, rng: &mut Rng, turns: usize) -> Vec<(String, Option<State>)> {
    let (verbs, nouns) = (file.words(0), file.words(1));
    let mut state = model.begin(&mut |_, odds| u32::from(roll) < odds.times).0;
    let (mut play, mut seen) = (vec![(String::new(), Some(state.clone()))], HashSet::new());
    while play.len() <= turns && state[model.ending] == PLAYING {
        let roll = 4 * rng.u8(..25);
        let after = |command: &str| {
            let mut next = state.clone();
            let turn = model
                .take_turn(&mut next, model.action_for(command, &state)?, &mut |_, odds| u32::from(roll) < odds.times);
            Some((turn.verdict, next))
        };
        let mut known: Vec<&String> = model.actions_here(&state).flat_map(|a| &model.actions[a].spellings).collect();
        rng.shuffle(&mut known);
        let (verb, noun) = (rng.choice(&verbs).unwrap(), rng.choice(&nouns).unwrap());
        let is_news = |command: &&&String| {
            let next = after(command).unwrap().1;
            let changed = (0..model.things.len()).filter(|&thing| next[thing] != state[thing]);
            next[model.ending] == PLAYING && changed.map(|thing| (thing, next[thing])).any(|fact| seen.insert(fact))
        };
        let command = match rng.u32(..10) {
            0 => [verb, noun, "i", "n", "d", "xyzzy"][rng.usize(..6)].to_string(),
            1 => format!("{verb} {}", [noun, "xyzzy"][rng.usize(..2)]),
            2 => format!("{verb}ish {noun}").chars().take(9).collect(),
            3 => known[0].clone(),
            _ => match known.iter().find(is_news) {
                Some(command) => command.to_string(),
                None => ["n", "s", "e", "w", "u", "d"][rng.usize(..6)].to_string(),
            },
        };
        let next = after(&command);
        match &next {
            // A counter has passed its bound, which ScottFree does not have.
            Some((Verdict::Fault(_), _)) => break,
            Some((_, next)) if next[model.ending] != PLAYING && rng.u32(..20) > 0 => continue,
            Some((_, next)) => state = next.clone(),
            None => {}
        }
        play.push((format!("{roll} {command}\n"), next.map(|(_, next)| next)));
    }
    play
}

/// Compares at least `turns` turns, in as many plays as that takes.
fn compare(name: &str, bytes: &[u8], turns: usize) {
    let folder = tempfile::tempdir().unwrap();
    let [library, game, input] = ["headless.so", "game.dat", "input"].map(|name| folder.path().join(name));
    let shim = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/scottfree/headless.c");
    assert!(Command::new("cc").args(["-shared", "-fPIC", "-o"]).args([&library, &shim]).status().unwrap().success());
    std::fs::write(&game, always_saving(bytes)).unwrap();

    // Which ending is the win makes no difference here.
    let file = File::read(bytes);
    let imported = nfg::import_game(bytes, &[])
        .or_else(|error| (0..file.count(2)).find_map(|row| nfg::import_game(bytes, &[row]).ok()).ok_or(error));
    let source = Source::new(name, &imported.unwrap_or_else(|error| panic!("{name}: {}", error.message)).story);
    let story = Story::compile(&source).unwrap_or_else(|errors| panic!("{}", errors[0].render(&source, false)));
    let (model, mut rng, mut compared) = (story.model(), Rng::with_seed(1), 0);
    while compared < turns {
        let roll = 4 * rng.u8(..25);
        let play = wander(model, &file, roll, &mut rng, 500);
        let script: String = play.iter().map(|(line, _)| line.as_str()).collect();
        std::fs::write(&input, &script).unwrap();
        let mut real = Command::new("/usr/games/scottfree");
        real.arg(&game).env("LD_PRELOAD", &library).env("ROLL", roll.to_string());
        let output = real.stdin(std::fs::File::open(&input).unwrap()).output().expect("scottfree is installed");
        let output = String::from_utf8(output.stdout).unwrap();
        let saves: Vec<&str> = output.split(">\n").collect();
        let has_ended = |state: &Option<State>| state.as_ref().is_some_and(|state| state[model.ending] != PLAYING);
        for (turn, ((_, state), saved)) in
            play.iter().zip(&saves).enumerate().filter(|(_, (ours, _))| !has_ended(&ours.1))
        {
            let ours = state.as_ref().map_or(Vec::new(), |state| as_saved(model, state, &file));
            let mut theirs: Vec<i64> = saved.split_whitespace().map(|number| number.parse().unwrap()).collect();
            theirs.drain(..theirs.len().saturating_sub(ours.len().max(1)));
            // Flag 31 is saved as a sign.
            theirs.get_mut(32).into_iter().for_each(|flags| *flags &= 0xffff_ffff);
            assert_eq!(ours, theirs, "{name}, turn {turn} of this play, after a first roll of {roll}:\n{script}");
        }
        assert_eq!(saves.len(), play.len() + usize::from(!has_ended(&play[play.len() - 1].1)), "{name}:\n{script}");
        compared += play.len().max(20);
    }
}

#[test]
#[ignore = "needs scottfree"]
fn random_games_agree() {
    for seed in 0..120 {
        compare(&format!("game {seed}"), &crate::generators::game::game(seed), 200);
    }
}

#[test]
#[ignore = "needs scottfree"]
fn whole_games_agree() {
    let examples = Path::new(env!("CARGO_MANIFEST_DIR")).join("examples");
    let folders = [examples.into_os_string()].into_iter().chain(std::env::var_os("NFG_GAMES"));
    let files = folders.flat_map(|folder| std::fs::read_dir(folder).unwrap()).map(|entry| entry.unwrap().path());
    let games: Vec<_> = files.filter(|path| path.extension().is_some_and(|extension| extension == "dat")).collect();
    assert!(!games.is_empty());
    for path in games {
        compare(&path.display().to_string(), &std::fs::read(&path).unwrap(), 5000);
    }
}
