//! Adventures of any size: wings of rooms behind locked doors, with keys to find, trade for and piece together.

use fastrand::Rng;
use std::fmt::Write;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Flaw {
    #[default]
    None,
    /// The way to the end is one way, and the crown can be left behind.
    OneWay,
    /// A closet opens only with its key, which can be left inside.
    Latch,
    /// A coin that the last door needs can be spent on something else.
    Waste,
    /// Two doors each need the one coin, so there is no win.
    Short,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Hands {
    #[default]
    Unlimited,
    /// A limit kept in a counter.
    Tallied(usize),
    /// A limit by `count`.
    Counted(usize),
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Estate {
    pub seed: u64,
    pub wings: usize,
    pub rooms_in_a_wing: usize,
    /// Things that can be carried about and toyed with, to no end.
    pub trinkets: usize,
    pub hands: Hands,
    /// A sack, a chiming clock and a wandering dog.
    pub lively: bool,
    pub flaw: Flaw,
}

struct Draft {
    rng: Rng,
    hands: Hands,
    rooms: Vec<String>,
    things: Vec<(String, Option<usize>)>,
    globals: String,
}

impl Draft {
    fn somewhere(&mut self) -> usize {
        self.rng.usize(..self.rooms.len())
    }

    fn thing(&mut self, kind: &str, room: Option<usize>) -> String {
        self.things.push((format!("{kind}{}", self.things.len()), room));
        self.things[self.things.len() - 1].0.clone()
    }

    fn load(&self, change: i32) -> String {
        if matches!(self.hands, Hands::Tallied(_)) { format!(" you.load += {change};") } else { String::new() }
    }

    /// Something that can be had in the rooms made so far.
    fn obtainable(&mut self, kind: &str) -> String {
        let (room, other) = (self.somewhere(), self.somewhere());
        let way = self.rng.u32(..6);
        let made = self.thing(kind, (way > 2).then_some(room));
        match way {
            0 => {
                let gift = self.thing("gift", Some(other));
                self.rooms[room] += &format!(
                    "    (you, give, {gift}) {{ require you contains {gift}; move {gift} to offscreen; move {made} from offscreen to you; }}\n"
                );
            }
            1 => {
                let (a, b, lighter) = (self.thing("half", Some(room)), self.thing("half", Some(other)), self.load(-1));
                self.globals += &format!(
                    "(you, join, {a}, to, {b}) {{ require you contains {a} && you contains {b}; move {a} to offscreen; move {b} to offscreen; move {made} to you;{lighter} }}\n"
                );
            }
            2 => {
                let spade = self.thing("spade", Some(other));
                self.rooms[room] += &format!(
                    "    (you, dig, with, {spade}) {{ require you contains {spade} && offscreen contains {made}; move {made} to here; }}\n"
                );
            }
            _ => {}
        }
        made
    }

    fn add_room(&mut self, from: usize, guard: &str) {
        let room = self.rooms.len();
        self.rooms[from] += &format!("    (you, go, r{room}) {{ {guard}move you to r{room}; }}\n");
        self.rooms.push(format!("    (you, go, r{from}) {{ move you to r{from}; }}\n"));
    }

    fn add_door(&mut self, from: usize, key: &str, spends_it: bool) {
        let to = self.rooms.len();
        let door = format!("r{from}.open{to}");
        let spend = if spends_it { format!(" move {key} to offscreen;{}", self.load(-1)) } else { String::new() };
        self.rooms[from] += &format!("    state {{ open{to} }}\n");
        self.rooms[from] +=
            &format!("    (you, unlock, r{to}) {{ require you contains {key} && !{door}; +{door};{spend} }}\n");
        self.add_room(from, &format!("require {door} else \"It is locked.\"; "));
    }
}

impl Estate {
    pub fn of(wings: usize) -> Estate {
        Estate { wings, rooms_in_a_wing: 5, trinkets: wings, ..Estate::default() }
    }

    pub fn story(&self) -> String {
        let mut draft = Draft {
            rng: Rng::with_seed(self.seed),
            hands: self.hands,
            rooms: vec![String::new()],
            things: Vec::new(),
            globals: String::new(),
        };
        let mut needs = Vec::new();
        for wing in 0..self.wings {
            if wing > 0 {
                let (key, from) = (draft.obtainable("key"), draft.somewhere());
                draft.add_door(from, &key, false);
            }
            let first = draft.rooms.len() - 1;
            for _ in 1..self.rooms_in_a_wing {
                let from = draft.rng.usize(first..draft.rooms.len());
                draft.add_room(from, "");
            }
            let last = draft.rooms.len() - 1;
            draft.rooms[last] += &format!("    state {{ lit }}\n    (you, light, lamp) {{ +?r{last}.lit; }}\n");
            needs.push(format!("r{last}.lit"));
        }
        let crown = draft.obtainable("crown");
        needs.push(format!("you contains {crown}"));
        for _ in 0..self.trinkets {
            let room = draft.somewhere();
            let trinket = draft.thing("trinket", Some(room));
            draft.globals += &format!(
                "(you, wind, {trinket}) {{ require you contains {trinket}; if ({trinket}.wound) -{trinket}.wound; else +{trinket}.wound; }}\n"
            );
        }
        self.plant_flaw(&mut draft, &mut needs);
        if self.lively {
            let room = draft.somewhere();
            draft.rooms[room] += "    (you, listen) { require clock.hand == 2; +?clock.heard; }\n";
            needs.extend(["clock.heard".into(), "dog.fed".into()]);
        }
        let needs = needs.join(" && ");
        let (last, guard) = (
            draft.rooms.len() - 1,
            if self.flaw == Flaw::OneWay { String::new() } else { format!("require {needs}; ") },
        );
        draft.rooms[last] += &format!("    (you, leap) {{ {guard}move you to dais; }}\n");
        self.render(&draft, &needs)
    }

    fn plant_flaw(&self, draft: &mut Draft, needs: &mut Vec<String>) {
        let (room, other, home) = (draft.somewhere(), draft.somewhere(), draft.somewhere());
        match self.flaw {
            Flaw::None | Flaw::OneWay => {}
            Flaw::Latch => {
                let key = draft.thing("latchkey", Some(home));
                draft.rooms[room] +=
                    &format!("    (you, go, closet) {{ require you contains {key}; move you to closet; }}\n");
                draft.globals += &format!(
                    "room closet {{\n    state {{ aired }}\n    (you, air) {{ +?closet.aired; }}\n    (you, squeeze, out) {{ move you to r{room}; }}\n}}\n"
                );
                needs.push("closet.aired".into());
            }
            Flaw::Waste | Flaw::Short => {
                let coin = draft.thing("coin", Some(home));
                let lighter = draft.load(-1);
                draft.rooms[other] += &format!(
                    "    state {{ wished }}\n    (you, wish) {{ require you contains {coin}; move {coin} to offscreen;{lighter} +r{other}.wished; }}\n"
                );
                needs.extend((self.flaw == Flaw::Short).then(|| format!("r{other}.wished")));
                draft.add_door(room, &coin, true);
            }
        }
    }

    fn render(&self, draft: &Draft, needs: &str) -> String {
        let (member, has_a_hand) = match self.hands {
            Hands::Unlimited => (String::new(), String::new()),
            Hands::Tallied(most) => (format!("counter {{ load 0 {most} }}"), format!(" && you.load < {most}")),
            Hands::Counted(most) => (String::new(), format!(" && count(portable in you) < {most}")),
        };
        let (heavier, lighter) = (draft.load(1), draft.load(-1));
        let mut out = format!("room you in r0 {{ {member} }}\n");
        for (name, room) in &draft.things {
            let members = if name.starts_with("trinket") { " { state { wound } }" } else { ";" };
            writeln!(out, "object {name}{}{members}", room.map(|room| format!(" in r{room}")).unwrap_or_default())
                .unwrap();
        }
        let names: Vec<&str> = draft.things.iter().map(|thing| thing.0.as_str()).collect();
        writeln!(out, "portable = {{ {} }};", names.join(", ")).unwrap();
        writeln!(out, "(you, take, portable $x) {{ require here contains $x{has_a_hand}; move $x to you;{heavier} }}")
            .unwrap();
        writeln!(out, "(you, drop, portable $x) {{ require you contains $x; move $x to here;{lighter} }}").unwrap();
        out +=
            "(you, examine, portable $x) { if (you contains $x) \"It is a {$x}.\"; else \"You do not have it.\"; }\n";
        out += &draft.globals;
        if self.lively {
            out += &format!(
                "room sack in r0;
object clock {{ timer {{ hand 0 3 }} state {{ heard }} }}
object dog in r0 {{ state {{ fed }} }}
(you, wait) {{ }}
(you, feed, dog) {{ require here contains dog; +?dog.fed; }}
(you, take, sack) {{ require here contains sack; move sack to you; }}
(you, drop, sack) {{ require you contains sack; move sack to here; }}
(you, bag, portable $x) {{ require you contains sack && you contains $x; move $x to sack;{lighter} }}
(you, tip, portable $x) {{ require you contains sack && sack contains $x; move $x to here; }}
thread (clock.hand == 3) {{ clock.hand = 0; }}
thread {{ chance 25% {{ if (r0 contains dog) move dog to r1; else move dog to r0; }} }}
assert never (sack contains dog);\n"
            );
        }
        for (room, members) in draft.rooms.iter().enumerate() {
            writeln!(out, "room r{room} {{\n{members}}}").unwrap();
        }
        out + &format!("room dais {{\n    (you, reign) {{ require {needs}; +game.win; }}\n}}\n")
    }
}
