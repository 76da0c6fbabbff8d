//! Short journeys on which luck does harm that may or may not be mended, with a lamp that may or may not last.

pub fn gamble(seed: u64) -> String {
    let mut rng = fastrand::Rng::with_seed(seed);
    let mut text = format!(
        "room you in r0 {{ state {{ hurt, dug }} counter {{ oil 0 9 = {} }} }}
         room r0; room r1; room r2; room r3; room den; object key in you;
         thread {{ lower you.oil; }}
         extend r1 {{ (you, dig) {{ require you.oil > 0; +?you.dug; }} }}
         (you, take, key) {{ require here contains key; move key to you; }}
         extend r3 {{ (you, unlock) {{ require you.dug && you contains key && !you.hurt; +game.win; }} }}\n",
        rng.u32(1..=9)
    );
    let mishaps = ["move key to den;", "move key to r0;", "+?you.hurt;", "you.oil = 0;", "+game.lose;"];
    for room in 0..3 {
        let mishap = match (rng.choice(mishaps).unwrap_or_default(), rng.u32(..5)) {
            (mishap, 0) => format!("chance 50% {{ {mishap} }}"),
            (mishap, 1) => format!("chance 50% {{ }} else {{ {mishap} }}"),
            _ => String::new(),
        };
        text += &format!("extend r{room} {{ (you, on) {{ move you to r{}; {mishap} }} }}\n", room + 1);
        if rng.u32(..4) > 0 {
            text += &format!("use one_way(r{}, back, r{room});\n", room + 1);
        }
    }
    let extras = [
        "use two_way(r2, down, den, up);",
        "extend r3 { (you, rest) { -?you.hurt; } }",
        "thread (here == r2 && you contains key) { chance 30% { move key to den; } }",
        "start { chance 50% { } else { move key to r1; } }",
    ];
    extras.into_iter().filter(|_| rng.bool()).fold(text, |text, extra| text + extra + "\n")
}
