//! The shapes of story that speed is measured on. Each is an estate with something more to do before the end.

use super::estate::{Estate, Flaw, Hands};
use fastrand::Rng;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shape {
    Locks,
    /// The same, but two doors each need the one coin.
    Unwinnable,
    Carry,
    Timers,
    Money,
    Containers,
    Dialogue,
    Graphs,
}

impl Shape {
    pub const ALL: [Shape; 8] = {
        use Shape::*;
        [Locks, Unwinnable, Carry, Timers, Money, Containers, Dialogue, Graphs]
    };

    /// A story of five rooms to a wing.
    pub fn story(self, wings: usize, seed: u64) -> String {
        let flaw = if self == Shape::Unwinnable { Flaw::Short } else { Flaw::None };
        let hands = if self == Shape::Carry { Hands::Tallied(4) } else { Hands::Unlimited };
        let (mut text, mut rng) = (Estate { seed, flaw, hands, ..Estate::of(wings) }.story(), Rng::with_seed(seed));
        let mut needs = vec!["true".to_string()];
        // There is one errand for every two wings.
        for errand in 0..wings.div_ceil(2) {
            let [a, b, c] = [(); 3].map(|()| format!("r{}", rng.usize(..5 * wings)));
            let (declarations, need) = self.errand(errand, [&a, &b, &c]);
            text += &declarations.replace('#', &errand.to_string());
            needs.push(need.replace('#', &errand.to_string()));
        }
        text + &format!("before (you, leap) {{ require {}; }}\n", needs.join(" && "))
    }

    /// Declarations and what the end asks of them, with `#` for the errand's number.
    fn errand(self, number: usize, [a, b, c]: [&str; 3]) -> (String, &'static str) {
        let once = |text: &'static str| if number == 0 { text } else { "" };
        match self {
            Shape::Locks | Shape::Unwinnable | Shape::Carry => (String::new(), "true"),
            Shape::Timers => (
                format!(
                    "{}object shell# {{ state {{ found }} }}
                     extend {a} {{ (you, wade, #) {{ require sea.tide == {}; +?shell#.found; }} }}\n",
                    once("object sea { timer { tide 0 6 } } thread (sea.tide == 6) { sea.tide = 0; } (you, wait) { }\n"),
                    number % 6
                ),
                "shell#.found",
            ),
            Shape::Money => (
                format!(
                    "{}object stall# {{ state {{ swept, mended, paid }} }}
                     extend {a} {{ (you, sweep, #) {{ require !stall#.swept; +stall#.swept; purse.coins += 3; }} }}
                     extend {b} {{ (you, mend, #) {{ require !stall#.mended; +stall#.mended; purse.coins += 2; }} }}
                     extend {c} {{ (you, pay, #) {{ require !stall#.paid && purse.coins >= 4; +stall#.paid; purse.coins -= 4; }} }}\n",
                    once("object purse { counter { coins 0 999 } }\n")
                ),
                "stall#.paid",
            ),
            Shape::Containers => (
                format!(
                    "room chest# in {a}; room casket# in chest#; object gem# in casket#; object shrine# {{ state {{ adorned }} }}
                     nest# = {{ chest#, casket#, gem# }}; inner# = {{ casket#, gem# }};
                     (you, lift, nest# $x) {{ require $x within here && !you contains $x; move $x to you; }}
                     (you, leave, nest# $x) {{ require you contains $x; move $x to here; }}
                     (you, stow, inner# $x) {{ require you contains $x && you contains chest#; move $x to chest#; }}
                     extend {b} {{ (you, adorn, #) {{ require you contains gem#; +?shrine#.adorned; }} }}\n"
                ),
                "shrine#.adorned",
            ),
            Shape::Dialogue => (
                format!(
                    "object sage# {{ state {{ met, hinted, cross, told, trusts }} }}
                     extend {a} {{
                         (you, greet, #) {{ +?sage#.met; }}
                         (you, ask, #) {{ require sage#.met && !sage#.cross; +?sage#.hinted; }}
                         (you, mock, #) {{ +?sage#.cross; }} (you, soothe, #) {{ -?sage#.cross; }}
                         (you, report, #) {{ require sage#.told && !sage#.cross; +?sage#.trusts; }}
                     }}
                     extend {b} {{ (you, gossip, #) {{ require sage#.hinted; +?sage#.told; }} }}\n"
                ),
                "sage#.trusts",
            ),
            Shape::Graphs => (
                format!(
                    "graph quest# {{
                         node idle {{ when (here == {a}) {{ quest# becomes begun; }} }}
                         node begun {{
                             with ally# waiting;
                             when (ally# is sworn) {{ quest# becomes closing; }}
                             node closing {{ (you, finish, #) {{ require here == {c}; quest# becomes done; }} }}
                         }}
                         node done;
                     }}
                     graph ally# {{
                         node away;
                         node waiting {{ (you, enlist, #) {{ require here == {b}; ally# becomes sworn; }} }}
                         node sworn;
                     }}\n"
                ),
                "quest# is done",
            ),
        }
    }
}
