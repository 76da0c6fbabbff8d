//! The shortest win treats used-up things as alike. These stories have a carry limit, and twists that make them differ.

use super::{for_each_seed, untimed};
use crate::seeds::if_thorough;
use fastrand::Rng;
use nfg::{Passes, Question, Source, Story};

const ROOMS: usize = 5;

/// A row of rooms, with a key for each door somewhere before it, and a last task; and what that task needs.
fn story(rng: &mut Rng) -> (String, String) {
    let (is_counted, most) = (rng.bool(), rng.usize(2..=3));
    let load = if is_counted { "count(kit in you)" } else { "you.load" };
    let [up, down] = ["you.load += 1;", "you.load -= 1;"].map(|change| if is_counted { "" } else { change });
    let mut text = format!(
        "room you in r0 {{ counter {{ load 0 {most} }} }}
         kit = {{ k0, k1, k2, k3, k4 }};
         (you, take, kit $x) {{ require here contains $x && {load} < {most}; move $x to you; {up} }}
         (you, drop, kit $x) {{ require you contains $x; move $x to here; {down} }}
         object task {{ state {{ a, b, c }} }}\n"
    );
    for room in 0..ROOMS {
        let (next, back) = ((room + 1) % ROOMS, room.saturating_sub(1));
        let unlock = if rng.bool() { format!("+?r{room}.open;") } else { format!("+r{room}.open;") };
        text += &format!(
            "object k{room} in r{};
             room r{room} {{
                 state {{ open }}
                 (you, unlock) {{ require you contains k{room}; {unlock} }}
                 (you, on) {{ require r{room}.open; move you to r{next}; }}
                 (you, back) {{ move you to r{back}; }}
             }}\n",
            rng.usize(..=room)
        );
    }
    let mut needs = vec![format!("here == r{} && r{}.open", rng.usize(..ROOMS), ROOMS - 1)];
    for (name, twist) in ["a", "b", "c"].into_iter().zip(rng.choose_multiple(0..15, 3)) {
        let [key, other, room] = ["k", "k", "r"].map(|kind| format!("{kind}{}", rng.usize(..ROOMS)));
        let done = format!("task.{name}");
        let step = |needs: &str, effect: &str| format!("(you, {name}) {{ require {needs}; +?{done}; {effect} }}");
        let clock = format!(
            "object sea_{name} {{ timer {{ tide 0 4 }} }} thread (sea_{name}.tide == 4) {{ sea_{name}.tide = 0; }}"
        );
        let at_low_tide = step(&format!("here == {room} && sea_{name}.tide == 0"), "");
        let (declarations, need) = match twist {
            0 => (format!("before (you, drop, kit $x) {{ require here != {room}; }}"), "true".into()),
            1 => (format!("before (you, drop, {key}) {{ require !{room}.open; }}"), format!("{load} <= 1")),
            13 => (format!("before (you, drop, {key}) {{ require here == {room}; }}"), format!("{load} <= 1")),
            2 => (format!("before (you, on) {{ require here != r3 || {load} == 0; }}"), format!("{load} == {most}")),
            3 => (step(&format!("here == {room} && r3.open && {load} >= 2"), ""), done),
            4 => (String::new(), format!("{room} contains {key}")),
            5 => (step(&format!("r3.open && you contains {key} && you contains {other}"), ""), done),
            6 => (step("r2.open", &format!("-?{room}.open;")), done),
            7 => (format!("{clock} {at_low_tide}"), done),
            8 => (format!("{clock} {at_low_tide} (you, wait) {{ }}"), done),
            9 => (step(&format!("you contains {key}"), &format!("move {key} to offscreen; {down}")), "true".into()),
            10 => (
                format!("(you, fling, {name}) {{ require you contains {key}; move {key} to {room}; {down} }}"),
                "true".into(),
            ),
            11 => {
                (format!("(you, summon, {name}) {{ require {load} < {most}; move {key} to you; {up} }}"), "true".into())
            }
            12 => (String::new(), format!("count(kit in {room}) >= 2")),
            _ => (step(&format!("here == {room} && r3.open && {load} == 0"), ""), done),
        };
        text += &format!("{declarations}\n");
        needs.push(need);
    }
    let needs = needs.join(" && ");
    (text + &format!("(you, finish) {{ require {needs}; +game.win; }}\n"), needs)
}

#[test]
fn the_shortest_win_under_a_carry_limit_is_that_of_the_plain_search() {
    let (mut tried, mut won) = (0, 0);
    for_each_seed(if_thorough(120), |seed| {
        tried += 1;
        let (text, needs) = story(&mut Rng::with_seed(seed));
        let story = Story::compile(&Source::new("story", &text)).unwrap_or_else(|errors| panic!("{text}\n{errors:?}"));
        let goal = (seed % 3 == 0).then(|| story.goal(&Source::new("goal", &needs)).unwrap());
        let [ours, plain] = [Passes::ALL, Passes::NONE].map(|passes| {
            let question = Question { shortest: true, passes, goal: goal.clone(), ..Question::default() };
            let solution = story.solve(&question, &untimed()).unwrap();
            assert_eq!(solution.stopped, None);
            solution.paths.first().map(|path| path.steps.len())
        });
        assert_eq!(ours, plain, "seed {seed}:\n{text}");
        won += usize::from(ours.is_some());
    });
    assert!(2 * won > tried, "only {won} can be won");
}
