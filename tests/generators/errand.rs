//! Very small stories of the kind that people write: a key to fetch from a cellar, with some of a lamp, a shop, a thief,
//! a curfew, a fuse, a trap and a toll in the way. Any of those may be marked as meant.

use fastrand::Rng;

struct Errand {
    rng: Rng,
    text: String,
    /// What taking the key requires, and what it sets off.
    needs: Vec<&'static str>,
    effects: Vec<&'static str>,
}

pub fn errand(seed: u64) -> String {
    let mut errand = Errand { rng: Rng::with_seed(seed), text: String::new(), needs: Vec::new(), effects: Vec::new() };
    let mut mechanisms: [fn(&mut Errand); 8] = [
        Errand::lamp,
        Errand::shop,
        Errand::thief,
        Errand::curfew,
        Errand::fuse,
        Errand::trap,
        Errand::toll,
        Errand::tide,
    ];
    errand.rng.shuffle(&mut mechanisms);
    for add in &mechanisms[..errand.rng.usize(1..=3)] {
        add(&mut errand);
    }
    let wait = errand.pick(&["", "(you, wait) { }", "(you, look) instant { \"Stone.\"; }"]);
    let needs = String::from_iter(errand.needs.iter().map(|need| format!(" && {need}")));
    format!(
        "room you in yard;
object key in cellar;
object gate {{ state {{ open, barred }} }}
room yard {{
    (you, go, in) {{ move you to hall; }}
    (you, unlock, gate) {{ require you contains key && !gate.open; +gate.open; }}
    (you, leave) {{ require gate.open && !gate.barred; +game.win; }}
}}
room hall {{ (you, go, out) {{ move you to yard; }} (you, go, down) {{ move you to cellar; }} }}
room cellar {{ (you, go, up) {{ move you to hall; }} }}
(you, take, key) {{ require here contains key{needs}; move key to you; {} }}
{wait}
{}",
        errand.effects.concat(),
        errand.text
    )
}

impl Errand {
    fn pick(&mut self, options: &[&'static str]) -> &'static str {
        options[self.rng.usize(..options.len())]
    }

    /// Adds a line in which each `@` may become a mark, and each `#` is `number`.
    fn add(&mut self, line: &str, number: u32) {
        for c in line.chars().chain(['\n']) {
            match c {
                '@' if self.rng.u32(..5) == 0 => self.text += "strands \"Meant.\"",
                '@' => {}
                '#' => self.text += &number.to_string(),
                _ => self.text.push(c),
            }
        }
    }

    fn add_one_of(&mut self, lines: &[&'static str], numbers: std::ops::RangeInclusive<u32>) {
        let (line, number) = (self.pick(lines), self.rng.u32(numbers));
        self.add(line, number);
    }

    fn lamp(&mut self) {
        self.needs.push("lamp.lit");
        self.add_one_of(&["object lamp { state { lit } counter { oil 0 # = # } }"], 2..=4);
        self.add("(you, light, lamp) @ { require !lamp.lit && lamp.oil > 0; +lamp.lit; }", 0);
        self.add("thread (lamp.lit) @ { lamp.oil--; if (lamp.oil == 0) { -lamp.lit; } }", 0);
        self.add_one_of(
            &[
                "",
                "(you, douse, lamp) { require lamp.lit; -lamp.lit; }",
                "thread (here == cellar && !lamp.lit) @ { chance 50% { +game.lose; } }",
            ],
            0..=0,
        );
    }

    fn shop(&mut self) {
        self.needs.push("purse.rope");
        self.add_one_of(&["object purse { state { rope } counter { coins 0 2 = # } }"], 1..=2);
        self.add(
            "extend hall { (you, buy, rope) { require purse.coins > 0 && !purse.rope; purse.coins--; +purse.rope; } }",
            0,
        );
        self.add_one_of(
            &[
                "extend yard { (you, buy, ale) @ { require purse.coins > 0; purse.coins--; } }",
                "thread (here == yard && purse.coins > 0) @ { chance 20% { purse.coins--; } }",
                "extend yard { (you, bet) @ { require purse.coins == 1; chance 50% { purse.coins++; } else { purse.coins--; } } }",
            ],
            0..=0,
        );
    }

    fn thief(&mut self) {
        self.add("object thief in cellar;", 0);
        self.add(
            "thread @ { chance 50% { if (hall contains thief) move thief to cellar; else move thief to hall; } }",
            0,
        );
        self.add_one_of(
            &[
                "thread (here contains thief && you contains key) @ { chance 30% { move key to offscreen; } }",
                "thread (here contains thief && you contains key) @ { move key to cellar; }",
                "when (here contains thief && you contains key) @ { move key to offscreen; }",
            ],
            0..=0,
        );
    }

    fn curfew(&mut self) {
        self.add_one_of(
            &[
                "object sun { timer { hour 0 # @ } }\nthread (sun.hour == #) @ { +game.lose; }",
                "object sun { timer { hour 0 # @ } }\nthread (sun.hour == #) @ { +?gate.barred; }",
                "object sun { timer { hour 0 # @ } }\nwhen (sun.hour == # && !gate.open) @ { +?gate.barred; }",
                "object sun { counter { hour 0 # } }\nthread @ { raise sun.hour; if (sun.hour == #) { +game.lose; } }",
            ],
            8..=12,
        );
    }

    fn fuse(&mut self) {
        self.effects.push("if (plot is calm) { plot becomes alarm; }");
        self.add("graph plot { node calm; node alarm { enter @ { start plot.fuse; }", 0);
        self.add_one_of(&["timeline { fuse # @ }"], 4..=7);
        self.add_one_of(
            &["when (plot.fuse is over) @ { +game.lose; } } }", "when (plot.fuse is over) @ { +?gate.barred; } } }"],
            0..=0,
        );
        self.add_one_of(&["", "(you, shout) @ { require plot is calm; plot becomes alarm; }"], 0..=0);
    }

    fn trap(&mut self) {
        self.add("object trap { state { safe } }\nextend yard { (you, pull, lever) { +?trap.safe; } }", 0);
        self.add_one_of(
            &[
                "when (here == cellar && !trap.safe) @ { +?gate.barred; }",
                "extend cellar { enter @ { if (!trap.safe) { chance 50% { +?gate.barred; } } } }",
                "extend cellar { exit @ { if (!trap.safe) { move key to offscreen; } } }",
            ],
            0..=0,
        );
    }

    fn toll(&mut self) {
        self.add_one_of(&["object floor { counter { wear 0 # } }"], 3..=5);
        self.add("before (you, go, *) @ { if (here == hall) { require floor.wear < #; floor.wear++; } }", 3);
    }

    fn tide(&mut self) {
        self.needs.push("sea.hour != 1");
        self.add("object sea { timer { hour 0 2 @ } }\nthread (sea.hour == 2) @ { sea.hour = 0; }", 0);
    }
}
