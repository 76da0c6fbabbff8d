//! The bound on the shortest win tours its errands, and counts the turns that it takes to pay for them. These stories
//! have errands in any order, on maps with loops, and money that can be had once, twice or for ever.

use super::{for_each_seed, untimed};
use crate::seeds::if_thorough;
use fastrand::Rng;
use nfg::{Passes, Question, Source, Story};

const ROOMS: usize = 7;

fn fair(rng: &mut Rng) -> String {
    let mut text = format!("room you in r0 {{ counter {{ coins 0 30 = {} }} }}\n", rng.u32(..4));
    for room in 0..ROOMS {
        text += &format!("room r{room};\n");
    }
    for way in 1..ROOMS + 2 {
        let (from, to) = if way < ROOMS { (rng.usize(..way), way) } else { (rng.usize(..ROOMS), rng.usize(..ROOMS)) };
        let gate = if rng.u32(..6) == 0 { format!("job{}.done", rng.usize(..5)) } else { "true".into() };
        text += &format!("extend r{from} {{ (you, take, way{way}) {{ require {gate}; move you to r{to}; }} }}\n");
        if way < ROOMS {
            text += &format!("extend r{to} {{ (you, back) {{ move you to r{from}; }} }}\n");
        }
    }
    let mut needs = vec![format!("here == r{}", rng.usize(..ROOMS))];
    for number in 0..5 {
        let (done, sum, room) = (format!("job{number}.done"), rng.u32(1..5), rng.usize(..ROOMS));
        let body = match rng.u32(..7) {
            0 | 1 => format!("require !{done}; +{done}; you.coins += {sum};"),
            2 => format!("require !{done} && you.coins >= {sum}; +{done}; you.coins -= {sum};"),
            3 => format!("require you.coins < 6; +?{done}; you.coins += {sum};"),
            4 => format!("require job{}.done; +?{done};", rng.usize(..5)),
            5 => format!("+?{done}; -?job{}.done;", rng.usize(..5)),
            _ => format!("require you.coins >= {sum}; +?{done}; you.coins -= {sum};"),
        };
        text += &format!(
            "object job{number} {{ state {{ done }} }} extend r{room} {{ (you, work, {number}) {{ {body} }} }}\n"
        );
        needs.extend(rng.bool().then_some(done));
    }
    for prize in 0..3 {
        text += &format!("object prize{prize} in r{};\n", rng.usize(..ROOMS));
    }
    text + &format!(
        "prizes = {{ prize0, prize1, prize2 }};
         (you, get, prizes $x) {{ require here contains $x; move $x to you; }}
         (you, finish) {{ require {} && count(prizes in you) >= {}; +game.win; }}\n",
        needs.join(" && "),
        rng.usize(2..=3)
    )
}

#[test]
fn the_shortest_round_of_errands_is_that_of_the_plain_search() {
    let (mut tried, mut won) = (0, 0);
    for_each_seed(if_thorough(300), |seed| {
        let text = fair(&mut Rng::with_seed(seed));
        let story = Story::compile(&Source::new("story", &text)).unwrap_or_else(|errors| panic!("{text}\n{errors:?}"));
        let length = |passes, max_depth| {
            let question = Question { shortest: true, passes, max_depth, ..Question::default() };
            story.solve(&question, &untimed()).unwrap().paths.first().map(|path| path.steps.len())
        };
        let plain = length(Passes::NONE, None);
        assert_eq!([length(Passes::ALL, None), length(Passes::ALL, plain)], [plain; 2], "seed {seed}:\n{text}");
        (tried, won) = (tried + 1, won + usize::from(plain.is_some()));
    });
    assert!(3 * won > tried, "only {won} can be won");
}
