//! Small stories that mix every construct of the language. Some are wild, and some are tame enough for the
//! reductions to find something to remove.

mod direction;
mod everyday;
mod graphs;

use fastrand::Rng;

#[derive(Clone, Copy, PartialEq)]
enum Context {
    Free,
    /// In the `enter` of this room, which may send `you` on to a later one.
    Enter(usize),
    /// Where `you` may not be moved: an `exit`, or a function, which an `exit` may call.
    Still,
}

pub struct Medley {
    rng: Rng,
    /// Its own, so that a seed keeps the rest of its story.
    marking: Rng,
    rooms: usize,
    boxes: Vec<&'static str>,
    objects: Vec<&'static str>,
    flags: Vec<&'static str>,
    counters: Vec<&'static str>,
    parameters: Vec<String>,
    /// Percentages, drawn for each story.
    wildness: u32,
    can_call: bool,
    /// Whether it has choices, named conditions and the like, which multiply the states.
    is_rich: bool,
    has_graphs: bool,
    /// Whether it has arithmetic, members of places, descriptions and the like.
    is_everyday: bool,
    /// False where `leads to` would be asked about itself.
    knows_the_map: bool,
}

impl Medley {
    pub fn new(seed: u64) -> Medley {
        let mut rng = Rng::with_seed(seed);
        let mut some = |all: &[&'static str], least: usize| all[..rng.usize(least..=all.len())].to_vec();
        let (mut boxes, objects) = (some(&["bag", "cart"], 0), some(&["key", "gem"], 1));
        let (flags, mut counters) = (some(&["key.on", "you.a", "r0.b", "you.c"], 2), some(&["you.n", "r0.m"], 0));
        if rng.bool() {
            boxes.clear();
        }
        counters.extend((rng.u32(..4) == 0).then_some("you.t"));
        let (rooms, wildness) = (rng.usize(2..=4), [5, 15, 40][rng.usize(..3)]);
        let (parameters, is_rich, has_graphs) = (Vec::new(), seed % 3 == 2, seed % 5 >= 3);
        if has_graphs {
            boxes.clear();
            counters.truncate(1);
        }
        Medley {
            rng,
            marking: Rng::with_seed(!seed),
            rooms,
            boxes,
            objects,
            flags,
            counters,
            parameters,
            wildness,
            can_call: false,
            is_rich,
            has_graphs,
            is_everyday: seed % 4 == 1,
            knows_the_map: false,
        }
    }

    fn odds(&mut self, percent: u32) -> bool {
        self.rng.u32(..100) < percent
    }

    fn mark(&mut self) -> &'static str {
        if self.marking.u32(..100) < 12 { "strands \"Meant.\"" } else { "" }
    }

    fn wild(&mut self) -> bool {
        self.odds(self.wildness)
    }

    fn pick(&mut self, options: &[impl ToString]) -> String {
        options[self.rng.usize(..options.len())].to_string()
    }

    fn room(&mut self) -> String {
        format!("r{}", self.rng.usize(..self.rooms))
    }

    fn object(&mut self) -> String {
        if !self.parameters.is_empty() && self.odds(60) {
            self.pick(&self.parameters.clone())
        } else {
            self.pick(&self.objects.clone())
        }
    }

    fn thing(&mut self) -> String {
        if !self.boxes.is_empty() && self.odds(30) { self.pick(&self.boxes.clone()) } else { self.object() }
    }

    fn place(&mut self) -> String {
        match self.rng.u32(..9) {
            0 if self.wild() => format!("location({})", self.place()),
            1 if self.wild() => format!("location({})", self.thing()),
            2 | 3 if !self.boxes.is_empty() => self.pick(&self.boxes.clone()),
            0..=3 => self.room(),
            4 | 5 => "here".into(),
            6 => "offscreen".into(),
            _ => "you".into(),
        }
    }

    fn flag(&mut self) -> String {
        if !self.parameters.is_empty() && self.wild() {
            format!("{}.on", self.pick(&self.parameters.clone()))
        } else {
            self.pick(&self.flags.clone())
        }
    }

    fn number(&mut self) -> String {
        if self.is_everyday && self.odds(25) {
            return self.everyday_number();
        }
        match self.rng.u32(..6) {
            0 if self.wild() => format!("({} {} {})", self.number(), self.pick(&["+", "-"]), self.number()),
            1 => format!("count({} in {})", self.pick(&["things", "loose"]), self.place()),
            2..=4 if !self.counters.is_empty() => self.pick(&self.counters.clone()),
            _ => self.rng.i32(-1..=2).to_string(),
        }
    }

    /// A parameter that goes through a set, and what `inner` makes while it is there.
    fn through_a_set(&mut self, inner: impl FnOnce(&mut Medley) -> String) -> String {
        let name = format!("$p{}", self.parameters.len());
        self.parameters.push(name.clone());
        let inner = inner(self);
        self.parameters.pop();
        format!("(things {name}) {inner}")
    }

    fn hue(&mut self) -> String {
        self.pick(&["red", "green", "blue", "you.hue", "you.was"])
    }

    fn rich_condition(&mut self) -> String {
        match self.rng.u32(..6) {
            0 => self.pick(&["any ", "all "]) + &self.through_a_set(|medley| format!("({})", medley.condition())),
            1 if self.can_call => format!("near({})", self.object()),
            2 if self.can_call => "ready".into(),
            3 if self.wild() => self.pick(&["game.home", "game.sunk"]),
            _ => format!("you.hue {} {}", self.pick(&["==", "!="]), self.hue()),
        }
    }

    fn rich_statement(&mut self, depth: u32, context: Context) -> String {
        match self.rng.u32(..8) {
            0 if depth > 0 => format!("pick {}", self.through_a_set(|medley| medley.block(depth - 1, context))),
            1 => "pick (hues $h) { you.hue = $h; \"{$h}, not {you.was}\"; }".into(),
            2 if depth > 0 => format!("once {}", self.block(depth - 1, context)),
            3 if depth > 1 => format!("once {} else {}", self.block(0, context), self.statement(0, context)),
            4 | 5 if !self.counters.is_empty() => {
                let by = if self.odds(50) { format!(" by {}", self.number()) } else { String::new() };
                format!("{} {}{by};", self.pick(&["raise", "lower"]), self.pick(&self.counters.clone()))
            }
            6 => format!(
                "if ({}) {{ {}game.{}; }}",
                self.condition(),
                self.pick(&["+", "+?"]),
                self.pick(&["home", "sunk"])
            ),
            _ => format!("you.{} = {};", self.pick(&["hue", "hue", "was"]), self.hue()),
        }
    }

    pub fn condition(&mut self) -> String {
        if self.is_everyday && self.odds(20) {
            return self.everyday_condition();
        }
        if self.has_graphs && self.odds(20) {
            return self.graph_condition();
        }
        if self.is_rich && self.odds(20) {
            return self.rich_condition();
        }
        match self.rng.u32(..16) {
            0 => format!("({} && {})", self.condition(), self.condition()),
            1 => format!("({} || {})", self.condition(), self.condition()),
            2 => format!("!{}", self.condition()),
            3 if self.wild() => format!("({}) {} ({})", self.condition(), self.pick(&["==", "!="]), self.condition()),
            4 if self.wild() => self.pick(&["true", "false", "game.win", "game.lose"]),
            5 if self.wild() => format!("{} {} {}", self.place(), self.pick(&["==", "!="]), self.place()),
            6 if self.wild() => format!("{} == {}", self.object(), self.object()),
            7 if self.wild() => format!("{} within {}", self.place(), self.place()),
            8 if !self.boxes.is_empty() => format!("{} within {}", self.thing(), self.place()),
            9 => format!("{} contains {}", self.place(), self.thing()),
            10 | 11 if !self.counters.is_empty() || self.wild() => {
                let right = if self.wild() { self.number() } else { self.rng.i32(0..=2).to_string() };
                format!("{} {} {right}", self.number(), self.pick(&["==", "!=", "<", "<=", ">", ">="]))
            }
            3 | 4 | 12 | 13 => format!("you contains {}", self.object()),
            _ => self.flag(),
        }
    }

    fn text(&mut self) -> String {
        if self.is_everyday && self.odds(50) {
            return self.everyday_text();
        }
        match self.rng.u32(..3) {
            0 if !self.counters.is_empty() => format!("\"{{{}}} {{{{so far}}}}\"", self.pick(&self.counters.clone())),
            1 if !self.parameters.is_empty() => format!("\"The {{{}}}.\"", self.pick(&self.parameters.clone())),
            _ => format!("\"Text {}.\"", self.rng.u32(..100)),
        }
    }

    fn block(&mut self, depth: u32, context: Context) -> String {
        let statements: Vec<String> = (0..self.rng.usize(1..=2)).map(|_| self.statement(depth, context)).collect();
        format!("{{\n{}\n}}", statements.join("\n"))
    }

    fn statement(&mut self, depth: u32, context: Context) -> String {
        if self.is_everyday && self.odds(25) {
            return self.everyday_statement(depth, context);
        } else if self.has_graphs && self.odds(22) {
            return self.graph_statement();
        } else if self.is_rich && self.odds(18) {
            return self.rich_statement(depth, context);
        }
        let inner = depth.saturating_sub(1);
        match self.rng.u32(..22) {
            0..=2 if depth > 0 => {
                let mut chain = format!("if ({}) {}", self.condition(), self.block(inner, context));
                while self.wild() {
                    chain += &format!(" else if ({}) {}", self.condition(), self.block(inner, context));
                }
                if self.odds(40) { format!("{chain} else {}", self.statement(inner, context)) } else { chain }
            }
            3 if depth > 0 => {
                let otherwise =
                    if self.odds(50) { format!(" else {}", self.block(inner, context)) } else { String::new() };
                format!("chance {}% {}{otherwise}", self.rng.u32(1..=99), self.block(inner, context))
            }
            4 if depth > 0 && self.wild() => {
                let name = format!("$p{}", self.parameters.len());
                self.parameters.push(name.clone());
                let body = self.block(inner, context);
                self.parameters.pop();
                format!("for ({} {name}) {body}", self.pick(&["things", "others"]))
            }
            5 if self.can_call => format!("fiddle({});", self.object()),
            6 => format!(
                "require {}{};",
                self.condition(),
                if self.odds(50) { format!(" else {}", self.text()) } else { String::new() }
            ),
            7 => format!("assert ({});", self.condition()),
            8 | 9 if !self.counters.is_empty() => {
                let counter = self.pick(&self.counters.clone());
                match self.rng.u32(..4) {
                    0 => format!("{counter} {} {};", self.pick(&["=", "+=", "-="]), self.number()),
                    1 => format!("if ({counter} < 2) {{ {counter}++; }}"),
                    _ => format!("{counter}{};", self.pick(&["++", "--", " = 0"])),
                }
            }
            10..=12 => {
                let from = if self.wild() { format!(" from {}", self.place()) } else { String::new() };
                format!("move {}{from} to {};", self.thing(), self.place())
            }
            13 => match context {
                Context::Free if self.wild() => format!("move you from {} to {};", self.place(), self.place()),
                Context::Free if self.wild() => format!("move you to {};", self.place()),
                Context::Free => format!("move you to {};", self.room()),
                Context::Enter(room) if room + 1 < self.rooms => {
                    format!("move you to r{};", self.rng.usize(room + 1..self.rooms))
                }
                _ => format!("{};", self.text()),
            },
            14 if self.wild() => self.pick(&["+game.win;", "+game.lose;", "+?game.lose;", "+?game.win;"]),
            16 if depth < 2 && self.odds(70) => "stop;".into(),
            17 if depth > 0 && self.wild() => {
                format!("if ({}) {{ {} stop; }}", self.condition(), self.statement(inner, context))
            }
            15 | 16 => format!("{};", self.text()),
            _ if self.wild() => format!("{}{};", self.pick(&["+", "-"]), self.flag()),
            _ => format!("{}{};", self.pick(&["+?", "+?", "-?"]), self.flag()),
        }
    }

    fn action(&mut self, headers: &str) -> String {
        let guard = if self.odds(50) { format!("require {};", self.condition()) } else { String::new() };
        let body = self.block(2, Context::Free);
        let instant = if self.has_graphs && self.odds(15) { "instant" } else { "" };
        format!(
            "{headers} {instant} {} {{ {guard}{}\n",
            if self.odds(8) { "strands \"Meant.\"" } else { "" },
            &body[1..]
        )
    }

    fn room_declaration(&mut self, room: usize, one_way: u32) -> String {
        let mut out = format!("room r{room} {{\n{}", if room == 0 { "state { b } counter { m 0 2 }\n" } else { "" });
        for (word, step) in [("on", 1), ("back", self.rooms - 1)] {
            if !self.odds(one_way) {
                let guard = if self.odds(25) { format!("require {};", self.condition()) } else { String::new() };
                out += &format!("(you, go, {word}) {{ {guard}\nmove you to r{}; }}\n", (room + step) % self.rooms);
            }
        }
        if self.odds(60) {
            let header = self.pick(&["(you, poke)", "(you, act, 0)", "(you, Get_key)", "(you, exit)", "(you, act, *)"]);
            out += &self.action(&header);
        }
        for (hook, context) in [("enter", Context::Enter(room)), ("exit", Context::Still)] {
            if self.wild() {
                out += &format!("{hook} {} {}\n", self.mark(), self.block(1, context));
            }
        }
        if self.is_rich && self.odds(20) {
            out += &self.rule();
        }
        out + "}\n"
    }

    fn rule(&mut self) -> String {
        let headers = self.pick(&[
            "",
            "except (you, finish) (you, get, *)",
            "(you, do0)",
            "(you, act, *) (you, finish) except (you, do0)",
            "(you, get, things $r)",
            "(you, *, things $r) except (you, take, key)",
        ]);
        self.parameters.extend(headers.contains("$r").then(|| "$r".into()));
        let guard =
            if self.odds(60) { format!("if ({}) {{ \"No.\"; stop; }}", self.condition()) } else { String::new() };
        let body = self.block(1, Context::Free);
        self.parameters.clear();
        format!("before {headers} {} {{ {guard}{}\n", self.mark(), &body[1..])
    }

    pub fn story(&mut self) -> String {
        let timer = if self.counters.contains(&"you.t") {
            format!("timer {{ t 0 3 {} {} }}", if self.is_everyday { "wraps" } else { "" }, self.mark())
        } else {
            String::new()
        };
        let first = self.pick(&["", "= 0", "= 2"]);
        let members =
            if self.is_rich { "state { a = true, c } choice { hue hues, was hues = blue }" } else { "state { a, c }" };
        let mut out = format!("room you in r0 {{ {members} counter {{ n -1 2 {first} }} {timer} }}\n");
        for object in self.objects.clone() {
            let place = if self.odds(80) { format!("in {}", self.room()) } else { String::new() };
            out += &format!("object {object} \"old {object}\" {place} {{ state {{ on }} }}\n");
        }
        for name in self.boxes.clone() {
            out += &format!("room {name} in {};\n", self.room());
        }
        out += &format!("things = {{ {} }};\nothers = {{ ^key, things }}\n", self.objects.join(", "));
        out += &format!("loose = {{ things, {} }};\n", self.boxes.join(", "));

        if self.is_rich {
            out += "enum hues { red, green, blue }\nending home wins;\nending sunk loses;\n";
            out += &format!("condition ready = near(key) || {};\n", self.condition());
            out += "condition near($n) = here contains $n || you contains $n;\n";
            if self.odds(30) {
                out += "warm = { hues, ^blue };\n(you, turn, warm $h) { require you.hue != $h; you.hue = $h; }\n";
            }
        }
        if self.is_everyday {
            out += &self.everyday_declarations();
        }
        self.parameters.push("$f".into());
        out += &format!("function fiddle($f) {}\n", self.block(1, Context::Still));
        self.parameters.clear();
        self.can_call = true;
        if self.odds(30) {
            let (flag, object, place) = (self.flag(), self.object(), self.room());
            out += &format!("start {{ chance 50% {{ +?{flag}; }} else {{ move {object} to {place}; }} \"Hello.\" }}\n");
        }
        if self.has_graphs {
            out += &self.graphs();
        }
        let one_way = [0, 10, 35][self.rng.usize(..3)];
        for room in 0..self.rooms {
            out += &self.room_declaration(room, one_way);
        }

        self.knows_the_map = true;
        let limit = if self.odds(25) { "require count(loose in you) < 1;" } else { "" };
        out += &format!(
            "(you, take, loose $x) (you, get, loose $x) {{ require here contains $x; {limit}\nmove $x to you; }}\n"
        );
        if self.odds(70) {
            out += "(you, drop, loose $x) { if (you contains $x) move $x to here; else \"Not held.\" }\n";
        }
        if self.odds(25) {
            let (test, to) = [("here contains $x", "you"), ("you contains $x", "here")][self.rng.usize(..2)];
            let guard = if self.odds(30) { format!("require {};", self.condition()) } else { String::new() };
            out += &format!("(you, sweep) {{ {guard} for (loose $x) {{ if ({test})\nmove $x to {to}; }} }}\n");
        }
        if self.wild() {
            out += &self.action("(you, take, key)");
        }
        if let Some(name) = self.boxes.first().copied().filter(|_| self.rng.bool()) {
            out += &format!("(you, stow, loose $x) {{ require you contains $x;\nmove $x to {name}; }}\n");
        }
        if self.odds(40) {
            self.parameters.push("$x".into());
            out += &self.action("(you, use, things $x)");
            self.parameters.clear();
        }
        for index in 0..self.rng.usize(1..=3) {
            out += &self.action(&format!("(you, act, {index}) (you, do{index})"));
        }
        while self.is_rich && self.odds(30) {
            out += &self.rule();
        }
        if self.odds(50) {
            out += "(you, wait) { }\n";
        }
        for _ in 0..[0, 0, 0, 1, 1, 2][self.rng.usize(..6)] {
            let condition = if self.odds(80) { format!("({})", self.condition()) } else { String::new() };
            out += &format!("thread {condition} {} {}\n", self.mark(), self.block(1, Context::Free));
        }
        if self.odds(10) {
            let (test, flag, other) = (self.condition(), self.flag(), self.flag());
            out += &format!("start thread ({test}) {{ chance 50% {{ +?{flag}; stop; }} -?{other}; }}\n");
        }
        if self.odds(15) {
            // A background that minds its own business, unless the rest of the story happens to touch it.
            let (flag, other) = (self.flag(), self.flag());
            out += &format!(
                "object sky {{ timer {{ hour 0 2 }} state {{ wet }} }} (you, nap) {{ }}\n(you, gaze) {{ require sky.hour == 1 && sky.wet; +?{flag}; -?{other}; }}\n"
            );
            out += self
                .pick(&["thread (sky.hour == 2) { sky.hour = 0; }\n", "thread (sky.hour == 2) { sky.hour = 1; }\n"])
                .as_str();
            out += "thread { chance 30% { if (sky.wet) -sky.wet; else +sky.wet; } }\n";
        }
        let needs: Vec<String> = (0..self.rng.usize(1..=3)).map(|_| self.condition()).collect();
        out += &format!(
            "(you, finish) {{ require here == r{} && {};\n+game.win; }}\n",
            self.rooms - 1,
            needs.join(" && ")
        );
        for _ in 0..self.rng.usize(..4) {
            let (command, test) = (self.pick(&["act, 0", "take, things $x", "get, key"]), self.condition());
            let claim = match self.rng.u32(..8) {
                0 | 1 => {
                    format!("whenever ({}) {} ({test})", self.condition(), self.pick(&["reachable", "eventually"]))
                }
                2 => {
                    format!("{} (you, {command})", self.pick(&["repeatable", "winnable without", "unwinnable without"]))
                }
                3 if self.odds(40) => "never stuck".into(),
                _ => format!("{} ({test})", self.pick(&["always", "never", "reachable", "eventually"])),
            };
            out += &format!("assert {claim};\n");
        }
        out
    }
}
