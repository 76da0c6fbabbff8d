//! The medley's graphs, scripts, timelines and blocks. Nothing that could fault fires in the plot's first node.

use super::{Context, Medley};

const NODES: [&str; 5] = ["dawn", "day", "noon", "tea", "night"];

impl Medley {
    pub(super) fn graph_condition(&mut self) -> String {
        match self.rng.u32(..8) {
            0..=2 => format!("plot {} {}", self.pick(&["is", "is", "is not"]), self.pick(&NODES)),
            3 => format!("key is {}", self.pick(&["dull", "keen"])),
            4 => "plot.seen".into(),
            5 => format!("plot.fuse {} 1", self.pick(&["==", ">=", "<"])),
            _ => format!("plot.fuse is {}", self.pick(&["over", "over", "running", "paused", "stopped"])),
        }
    }

    pub(super) fn graph_statement(&mut self) -> String {
        match self.rng.u32(..9) {
            0..=3 => format!("plot becomes {};", self.pick(&NODES)),
            4 | 5 => format!("key becomes {};", self.pick(&["dull", "keen"])),
            6 => self.pick(&["+?plot.seen;", "-?plot.seen;"]),
            _ => format!("{} plot.fuse;", self.pick(&["start", "start", "pause", "resume", "stop"])),
        }
    }

    fn script(&mut self, guard: &str) -> String {
        let condition = if self.odds(15) { "true".into() } else { self.condition() };
        let first = if self.odds(50) { self.graph_statement() } else { String::new() };
        let depth = u32::from(self.wild());
        format!("when ({guard}({condition})) {} {{ {first}{}\n", self.mark(), &self.block(depth, Context::Free)[1..])
    }

    fn node(&mut self, name: &str, inside: &str) -> String {
        let mut out = format!("node {name} {{ {inside}\n");
        if self.odds(40) {
            out += &format!("enter {}\n", self.block(0, Context::Free));
        }
        if name != "keen" && self.odds(25) {
            out += &format!("with key {};\n", self.pick(&["dull", "keen"]));
        }
        let (guard, mut has_action) = (if name == "keen" { "plot is not dawn && " } else { "" }, false);
        while self.odds(50) {
            out += &self.pick(&["", "global "]);
            out += &match self.rng.u32(..6) {
                0 | 1 if !std::mem::replace(&mut has_action, true) => {
                    let headers =
                        self.pick(&["(you, do0)", "(you, muse)", "(you, muse) (you, get, key)", "(you, go, on)"]);
                    self.action(&headers)
                }
                2 if self.odds(50) => self.rule(),
                _ => self.script(guard),
            };
        }
        out + "}\n"
    }

    pub(super) fn graphs(&mut self) -> String {
        let mut members = ["", "", "", ""].map(String::from);
        members[self.rng.usize(..4)] += "state { seen } ";
        let home = self.rng.usize(..4);
        members[home] += &format!("{} timeline {{ fuse 2 }} ", if home > 0 && self.odds(50) { "global" } else { "" });
        let [own, day, noon, night] = members;
        let inner = self.node("noon", &noon);
        let mut out = format!(
            "graph plot {{ {own} node dawn {{ enter {{ \"Dawn.\"; }} }}\n{}}}\n",
            self.node("day", &(day + &inner))
        );
        out += &format!("graph key {{ node dull;\n{}}}\n", self.node("keen", ""));
        out += &format!("graph plot {{ {}node day {{ {} }} }}\n", self.node("night", &night), self.node("tea", ""));
        out += &format!("(you, rise) {{ require plot is dawn; plot becomes {}; }}\n", self.pick(&NODES[1..]));
        while self.odds(35) {
            out += &self.script("plot is not dawn && ");
        }
        if self.odds(25) {
            out += &format!("extend r1 {{ {} }}\n", self.script(""));
        }
        if self.odds(20) {
            out += &format!("{} {}\n", self.pick(&["enter", "exit"]), self.block(0, Context::Still));
        }
        if self.odds(25) {
            out += "(you, peek) instant { \"Nothing new.\"; }\n";
        }
        out += "block lever($word, $test, $deed) { (you, pull, $word) { require !$test; $deed; } }\n";
        for word in ["up", "down"] {
            if self.odds(20) {
                let waiver = if self.odds(20) { "strands \"Meant.\"" } else { "" };
                out +=
                    &format!("use lever({word}, {}, {}) {waiver};\n", self.condition(), self.block(1, Context::Free));
            }
        }
        out
    }
}
