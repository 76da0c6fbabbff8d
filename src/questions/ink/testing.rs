//! Transcripts of an ink story as tests.

use super::hunt::PATIENCE;
use super::ledger::{Ledger, Sightings};
use super::scheduler::{Effort, settle};
use crate::base::budget::{Budget, Stop};
use crate::base::diagnostic::Diagnostic;
use crate::base::source::Source;
use crate::base::words::{normal_form, printable};
use crate::front::ink::code::{Code, Op, Part, PartKind};
use crate::front::ink::faults::{self, Trail};
use crate::front::ink::play::Play;
use crate::front::ink::runtime::{Game, Luck, Status};
use crate::front::ink::transcript::{self, InkPath};
use crate::questions::testing::{Covered, Gap, Suite, Target, Test};
use fixedbitset::FixedBitSet;

/// Each choice and each text, with the instructions that show it. The text of a choice goes with the choice.
fn targets(code: &Code) -> Vec<(Target, &Part)> {
    let (mut targets, mut choice_ends) = (Vec::new(), 0);
    for part in &code.parts {
        match part.kind {
            PartKind::Choice(_) => {
                targets.push((Target::Action(part.span), part));
                choice_ends = part.span.end;
            }
            PartKind::Text if part.span.start >= choice_ends => targets.push((Target::Text(part.span), part)),
            _ => {}
        }
    }
    targets
}

fn is_in(part: &Part, seen: &FixedBitSet) -> bool {
    part.at.iter().any(|&pc| seen[pc as usize])
}

fn no_sightings(code: &Code) -> Sightings {
    Sightings::beyond(FixedBitSet::with_capacity(code.ops.len()))
}

pub fn nothing_covered(code: &Code) -> Covered {
    Covered::none_of(targets(code).into_iter().map(|own| own.0).collect())
}

/// What a test expects of a turn: its lines, each with its tags, and then whether the story is over.
fn printed(game: &Game) -> Vec<String> {
    let mut printed = Vec::new();
    for line in game.lines() {
        let tags = line.tags.iter().map(|tag| format!("# {tag}"));
        printed.extend(
            Vec::from_iter([line.text.into_owned()].into_iter().chain(tags))
                .join(" ")
                .split('\n')
                .map(|line| printable(line.trim()).into_owned()),
        );
    }
    if matches!(game.status, Status::Ended(_)) || game.ran_out_unnoticed() {
        printed.push("*** The end ***".into());
    }
    printed
}

pub fn run(code: &Code, story: &Source, transcript: &Source, covered: &mut Covered) -> Test {
    let (mut game, mut sightings) = (Game::new(code, Luck::from_seed(0)), no_sightings(code));
    let (written, entries) =
        (Vec::from_iter(transcript.text().lines().map(String::from)), transcript::entries(transcript));
    let mut sections = Vec::from_iter(entries.iter().map(|entry| written[entry.lines.clone()].to_vec()));
    let (mut differs, mut error) = (false, None);
    for (entry, section) in entries.iter().zip(&mut sections) {
        let played = entry.read(transcript, &game).and_then(|(choice, luck)| {
            let before = game.clone();
            game.play(choice, &luck, &mut sightings);
            let broken =
                sightings.slips.drain(..).find(|&pc| code.op(pc) == Op::Assert).map(|pc| faults::slip(pc, code));
            let fault = broken.or_else(|| {
                let (mut again, mut trail) = (
                    Some(before).filter(|_| !matches!(game.status, Status::Choosing | Status::Ended(_)))?,
                    Trail::default(),
                );
                again.play(choice, &luck, &mut trail);
                faults::stoppage(&again, &trail, story).filter(|_| !again.ran_out_unnoticed())
            });
            match fault.and_then(|fault| Some((fault.span()?, fault.message))) {
                Some((span, message)) => {
                    Err(Diagnostic::error(format!("at {}:{}, {message}", story.name_at(span), story.line(span)))
                        .at(entry.choice.unwrap_or_default()))
                }
                None => entry.misfit(&luck, &game).map_or(Ok(()), Err),
            }
        });
        if let Err(failure) = played {
            error = Some(failure);
            break;
        }
        differs |= expect(section, &game);
    }
    targets(code).iter().filter(|own| is_in(own.1, &sightings.seen)).for_each(|own| covered.cover(own.0));
    Test {
        updated: differs.then(|| sections.concat().into_iter().map(|line| line + "\n").collect()),
        error,
        warnings: Vec::new(),
    }
}

/// Makes a turn's lines expect what the game printed, with its luck written down. False if they did already.
fn expect(section: &mut Vec<String>, game: &Game) -> bool {
    let printed = printed(game);
    let expected = section.iter().filter_map(|line| line.trim().strip_prefix('|')).map(|line| normal_form(line.trim()));
    if expected.eq(printed.iter().map(|line| normal_form(line))) {
        return false;
    }
    let is_old = |line: &String| line.trim_start().starts_with(['|', '@']);
    let heading = if game.memory.turns == 0 {
        section.iter().take_while(|line| line.trim_start().starts_with('#')).count()
    } else {
        1
    };
    let place = section.iter().position(is_old).unwrap_or(heading);
    section.retain(|line| !is_old(line));
    let luck = Vec::from_iter(game.luck.drawn.iter().map(|value| transcript::as_json(value, game.code)));
    let lines = printed.iter().map(|line| format!("| {line}").trim_end().into());
    section.splice(place..place, transcript::luck_line(&luck).into_iter().chain(lines));
    true
}

pub fn generate(code: &Code, source: &Source, budget: &Budget) -> Suite {
    let targets = targets(code);
    let mut wanted = FixedBitSet::with_capacity(code.ops.len());
    wanted.extend(targets.iter().flat_map(|own| &own.1.at).map(|&pc| pc as usize));
    let mut ledger = Ledger::new(code, false, Default::default(), wanted.clone());
    let stopped = settle(code, &mut ledger, Effort::AllTheTime, budget, &|_| {});
    let mut candidates = Vec::from_iter(ledger.covering.iter().map(|play| sound_part(play, code)));
    // Even a story with no text of its own gets a test.
    candidates.push(sound_part(&Play { turns: vec![Default::default()] }, code));
    candidates.retain(|own| !own.0.turns.is_empty());
    let (mut transcripts, mut dice) = (Vec::new(), fastrand::Rng::with_seed(0));
    while let Some(best) =
        (0..candidates.len()).max_by_key(|&at| (candidates[at].1.intersection_count(&wanted), std::cmp::Reverse(at)))
    {
        let (play, seen) = candidates.swap_remove(best);
        if seen.is_disjoint(&wanted) && !transcripts.is_empty() {
            break;
        }
        wanted.difference_with(&seen);
        let play = extended(play, code, &mut wanted, &mut dice);
        let lines = InkPath::of(&play, code).lines().join("\n");
        transcripts.push(
            run(code, source, &Source::new("", &lines), &mut nothing_covered(code)).updated.unwrap_or(lines + "\n"),
        );
    }
    let unseen = targets.iter().filter(|own| !is_in(own.1, &ledger.seen));
    let (undecided, unreachable): (Vec<_>, Vec<_>) = unseen.partition(|own| is_in(own.1, &ledger.watched));
    let gaps = |targets: Vec<&(Target, &Part)>| targets.into_iter().filter_map(|own| Gap::of(own.0, source)).collect();
    let stopped = (!undecided.is_empty()).then(|| stopped.unwrap_or(Stop::Work));
    Suite { transcripts, unreachable: gaps(unreachable), undecided: gaps(undecided), stopped }
}

fn goes_wrong(game: &Game, sightings: &mut Sightings) -> bool {
    sightings.slips.drain(..).any(|pc| game.code.op(pc) == Op::Assert)
        || !matches!(game.status, Status::Choosing | Status::Ended(_))
}

/// A play up to the turn in which it goes wrong, with what that much of it runs.
fn sound_part(play: &Play, code: &Code) -> (Play, FixedBitSet) {
    let (mut game, mut sightings, mut sound) =
        (Game::for_analysis(code, 0, PATIENCE), no_sightings(code), Play::default());
    for (choice, luck) in play.steps() {
        let turn = game.play(choice, luck, &mut sightings);
        if goes_wrong(&game, &mut sightings) {
            return if sound.turns.is_empty() { (sound, no_sightings(code).seen) } else { sound_part(&sound, code) };
        }
        sound.turns.push(turn);
    }
    (sound, sightings.seen)
}

/// A play with random turns added for as long as some of them cover more, so that fewer plays are needed.
fn extended(mut play: Play, code: &Code, wanted: &mut FixedBitSet, dice: &mut fastrand::Rng) -> Play {
    const WALKS: usize = 60;
    const TURNS: usize = 12;
    let mut game = play.replay(Game::for_analysis(code, 0, PATIENCE), &mut (), |_| {});
    while game.goes_on() {
        let mut best = None;
        for _ in 0..WALKS {
            let (mut walker, mut sightings, mut turns) = (game.clone(), no_sightings(code), Vec::new());
            walker.luck.dice = dice.fork();
            while walker.goes_on() && turns.len() < TURNS {
                turns.push(walker.play(Some(dice.usize(..walker.offers.len())), &[], &mut sightings));
                if goes_wrong(&walker, &mut sightings) {
                    break;
                }
                let gain = sightings.seen.intersection_count(wanted);
                if gain > best.as_ref().map_or(0, |best: &(usize, _, _, _)| best.0) {
                    best = Some((gain, walker.clone(), turns.clone(), sightings.seen.clone()));
                }
            }
        }
        let Some((_, walker, turns, seen)) = best else { break };
        wanted.difference_with(&seen);
        play.turns.extend(turns);
        game = walker;
    }
    play
}
