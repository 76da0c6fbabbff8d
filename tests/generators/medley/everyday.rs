//! Constants, arithmetic, members of sets and places, `pick … where`, `leads to`, and texts that vary.

use super::{Context, Medley};

impl Medley {
    pub(super) fn everyday_declarations(&mut self) -> String {
        let rooms = Vec::from_iter((0..self.rooms).map(|room| format!("r{room}"))).join(", ");
        let mut out =
            format!("const TWO = ONE * 5 / 2;\nconst ONE = 1;\nrooms = {{ {rooms} }};\ncaves = {{ r0, r1 }};\n");
        out += "extend caves { state { dark } }\nextend r1 { counter { depth -ONE ONE = 0 } \"Deep {r1.depth}.\"; }\n";
        out += &format!("extend key {{ {}; {}; }}\n", self.text(), self.text());
        let (counter, flag) = (self.counters.first().copied().unwrap_or("r1.depth"), self.flag());
        out + &format!(
            "condition over($n, $m) = $n > $m;\n\
             function pay($n, $ok) {{ lower {counter} by $n; +?{flag}; if ($ok) {{ \"{{$n}}\"; stop; }} raise {counter} by $n * TWO; }}\n"
        )
    }

    pub(super) fn everyday_number(&mut self) -> String {
        match self.rng.u32(..6) {
            0 => self.pick(&["TWO", "here.depth", "location(key).depth"]),
            1 | 2 => format!("({} * {})", self.number(), self.number()),
            _ => {
                format!("({} {} {})", self.number(), self.pick(&["/", "%"]), self.pick(&["TWO", "3", "(r1.depth + 2)"]))
            }
        }
    }

    pub(super) fn everyday_condition(&mut self) -> String {
        match self.rng.u32(..7) {
            0 => format!("{} in caves", self.place()),
            1 => format!("over({}, {})", self.number(), self.number()),
            2 | 3 if self.knows_the_map => {
                format!("{} leads to {}", self.pick(&["here", "r0", "location(key)"]), self.place())
            }
            4 if self.is_rich => format!("you.hue {} {}", self.pick(&["<", ">="]), self.hue()),
            _ => self.pick(&["here.dark", "location(key).dark", "r1.dark"]),
        }
    }

    pub(super) fn everyday_text(&mut self) -> String {
        match self.rng.u32(..4) {
            0 => format!("\"At {{here}}, by {{the key}} in {{location(key)}}: {{{}}}\"", self.number()),
            1 => format!("\"So {{if {}: yes|no {{cycle: a|b}}}}\"", self.condition()),
            _ => "\"{cycle: One|Two {if key.on: on}|}\"".into(),
        }
    }

    pub(super) fn everyday_statement(&mut self, depth: u32, context: Context) -> String {
        match self.rng.u32(..9) {
            0 if depth > 0 => format!("chance {} * 50% {}", self.number(), self.block(depth - 1, context)),
            1 | 2 if depth > 0 => {
                let pick = self
                    .through_a_set(|medley| format!("{}) {}", medley.condition(), medley.block(depth - 1, context)));
                format!("pick {} else {}", pick.replacen(')', " where", 1), self.block(0, context))
            }
            3 if self.knows_the_map => "pick (rooms $w where location(key) leads to $w) { move key to $w; }".into(),
            4 => format!("pick (rooms $w where {}) {{ move key to $w; }}", self.pick(&["true", "$w != here"])),
            5 => format!("describe {} else \"Plain.\";", self.pick(&["here", "key", "location(key)"])),
            6 => format!("pay({}, {});", self.number(), self.condition()),
            _ if self.wild() => self.pick(&["+here.dark;", "raise location(key).depth;", "-?here.dark;"]),
            _ => format!("if (here in caves) {}here.dark;", self.pick(&["+?", "-?"])),
        }
    }
}
