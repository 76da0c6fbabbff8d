//! Very small games with several of the mechanisms that the abstractions are for, each as often just wrong as right: a
//! den that is sealed, wolves that run out, a refill beyond the dark. A relic must be brought to the tower.

use fastrand::Rng;

struct Saga {
    rng: Rng,
    text: String,
    /// What taking the relic requires, and what the last deed does.
    to_take: Vec<String>,
    to_win: Vec<String>,
}

pub fn saga(seed: u64) -> String {
    let mut saga = Saga { rng: Rng::with_seed(seed), text: String::new(), to_take: Vec::new(), to_win: Vec::new() };
    let mut mechanisms: [fn(&mut Saga); 12] = [
        Saga::schedule,
        Saga::thief,
        Saga::wolves,
        Saga::lamp,
        Saga::conversation,
        Saga::boxes,
        Saga::hands,
        Saga::follower,
        Saga::kettle,
        Saga::hunger,
        Saga::score,
        Saga::deadline,
    ];
    saga.rng.shuffle(&mut mechanisms);
    for add in &mechanisms[..saga.rng.usize(1..=3)] {
        add(&mut saga);
    }
    let wait = saga.pick(&["", "(you, wait) { }", "(you, wait) { require here != cave; }"]);
    let way_down = saga.pick(&["(you, down) { move you to green; }", ""]);
    let gate = saga.pick(&["", "require you contains relic;", "require relic within you;"]);
    let door = saga.pick(&["", "require cave.open;"]);
    let [to_take, to_win] =
        [&saga.to_take, &saga.to_win].map(|needs| String::from_iter(needs.iter().map(|need| format!(" && {need}"))));
    format!(
        "room you in green;
object relic in cave;
room green {{ (you, east) {{ move you to lane; }} (you, up) {{ {gate} move you to tower; }} }}
room lane {{ (you, west) {{ move you to green; }} (you, east) {{ {door} move you to cave; }} (you, dig) {{ +?cave.open; }} }}
room cave {{ state {{ open }} (you, west) {{ move you to lane; }} }}
room tower {{ {way_down} (you, offer) {{ require you contains relic{to_win}; +game.win; }} }}
(you, take, relic) {{ require here contains relic{to_take}; move relic to you; }}
(you, drop, relic) {{ require you contains relic; move relic to here; }}
{wait}
{}",
        saga.text
    )
}

impl Saga {
    fn pick(&mut self, options: &[&'static str]) -> &'static str {
        options[self.rng.usize(..options.len())]
    }

    fn add(&mut self, line: String) {
        self.text += &(line + "\n");
    }

    fn need(&mut self, need: &str) {
        if self.rng.bool() { &mut self.to_take } else { &mut self.to_win }.push(need.into());
    }

    /// A monk who comes round again, or leaves for good.
    fn schedule(&mut self) {
        let (hours, room) = (self.rng.u32(2..5), self.pick(&["lane", "cave", "tower"]));
        let midnight = self.pick(&["day.hour = 0;", "day.hour = 0;", "day.hour = 1;", "{ }"]);
        self.add(format!(
            "object day {{ counter {{ hour 0 {hours} }} }} object monk in {room} {{ state {{ met }} }}
thread {{
    if (day.hour == {hours}) {midnight} else day.hour++;
    if (day.hour == 0) move monk to {room}; else if (day.hour == 2) move monk to offscreen;
}}
(you, greet) {{ require here contains monk; +?monk.met; }}"
        ));
        self.to_win.push("monk.met".into());
    }

    fn thief(&mut self) {
        let den = self.pick(&["lane", "cave", "vault", "tower"]);
        let luck = self.pick(&["chance 30%", "chance 30%", "if (thief.bold)"]);
        self.add(format!(
            "room vault; room thief in lane {{ state {{ bold }} }} haunts = {{ lane, green }};
thread {{
    chance 50% {{ pick (haunts $r) {{ move thief to $r; }} }}
    if (here contains thief && you contains relic) {luck} {{ move relic to {den}; -?thief.bold; }}
}}
(you, taunt) {{ require here contains thief; +?thief.bold; }}"
        ));
    }

    fn wolves(&mut self) {
        let limit = self.pick(&["", "", "require lane.wolves > 0; lane.wolves--;", "require !cave.open;"]);
        let (pelt, price) = (self.rng.u32(1..4), self.rng.u32(3..8));
        let earn =
            if self.rng.u32(..6) == 0 { format!("you.gold += {pelt};") } else { format!("raise you.gold by {pelt};") };
        self.add(format!(
            "extend you {{ counter {{ gold 0 8 }} state {{ licensed }} }}
extend lane {{ counter {{ wolves 0 3 = 3 }} (you, hunt) {{ {limit} {earn} }} }}
extend green {{
    (you, drink) {{ require you.gold >= 2; you.gold -= 2; }}
    (you, pay) {{ require you.gold >= {price} && !you.licensed; you.gold -= {price}; +you.licensed; }}
}}"
        ));
        self.need("you.licensed");
    }

    fn lamp(&mut self) {
        let (oil, store) = (self.rng.u32(2..6), self.pick(&["green", "green", "cave", "tower"]));
        let refill = self.pick(&["", "require lamp.lit || here != cave;", "require lamp.oil > 0;", "require false;"]);
        let switch = self.pick(&["(you, douse) { require lamp.lit; -lamp.lit; }", ""]);
        self.add(format!(
            "object lamp {{ state {{ lit }} counter {{ oil 0 {oil} = {oil} }} }}
(you, light) {{ require !lamp.lit && lamp.oil > 0; +lamp.lit; }} {switch}
thread (lamp.lit) {{ lamp.oil--; if (lamp.oil == 0) -lamp.lit; }}
extend {store} {{ (you, refill) {{ {refill} lamp.oil = {oil}; }} }}"
        ));
        self.to_take.push("(lamp.lit || here != cave)".into());
    }

    fn conversation(&mut self) {
        let (open, reply) =
            (self.pick(&["true", "true", "!cave.open"]), self.pick(&["", "", "move sage to offscreen;"]));
        self.add(format!(
            "object sage in lane {{ state {{ asked }} }}
use dialogue(sage, \"Well?\");
use topic(sage, \"the relic\", {open}, {{ +?sage.asked; }});
use topic(sage, \"his age\", true, {{ \"Rude.\"; {reply} }});"
        ));
        self.need("sage.asked");
    }

    fn boxes(&mut self) {
        let reach = self.pick(&["$b within here", "$b within here", "here contains $b", "true"]);
        self.add(format!(
            "room bag in green; room case in lane; boxes = {{ bag, case }}; stuff = {{ boxes, relic }};
(you, put, relic, in, boxes $b) {{ require you contains relic && $b within here; move relic to $b; }}
(you, put, boxes $x, in, boxes $b) {{ require you contains $x && $b within here && $x != $b && !($b within $x); move $x to $b; }}
(you, get, stuff $x, from, boxes $b) {{ require $b contains $x && {reach}; move $x to you; }}
(you, lift, boxes $b) {{ require here contains $b; move $b to you; }}"
        ));
    }

    /// A limit by `count` or by a counter, which may be too low for what must be brought at once.
    fn hands(&mut self) {
        let (most, where_to_drop) = (self.rng.u32(1..4), self.pick(&["", "", "require here != tower;"]));
        let [room, take, drop] = match self.rng.bool() {
            true => [format!("count(wares in you) < {most}"), String::new(), String::new()],
            false => [format!("you.load < {most}"), "you.load++;".into(), "you.load--;".into()],
        };
        let gift =
            self.pick(&["", "", "extend lane { (you, beg) { require lane contains stone; move stone to you; } }"]);
        self.add(format!(
            "extend you {{ counter {{ load 0 3 }} }} object book in green; object bell in lane; object stone in lane;
wares = {{ book, bell, stone }};
(you, take, wares $x) {{ require here contains $x && {room}; move $x to you; {take} }}
(you, drop, wares $x) {{ require you contains $x; {where_to_drop} move $x to here; {drop} }} {gift}"
        ));
        let need = self.pick(&["you contains book", "you contains book && you contains bell", "here contains bell"]);
        self.need(need);
    }

    fn follower(&mut self) {
        let shy = self.pick(&["", " && here != cave", " && here != tower"]);
        self.add(format!(
            "object dog in lane {{ state {{ tame }} }}
(you, pat) {{ require here contains dog; +?dog.tame; }}
thread (dog.tame{shy}) {{ move dog to here; }}"
        ));
        self.need("here contains dog");
    }

    /// A short countdown, in a timeline or a thread, which may be wound only once.
    fn kettle(&mut self) {
        let (turns, once) = (self.rng.u32(2..5), self.pick(&["", "", "require !kettle.used; +kettle.used;"]));
        let (member, wind, cooling) = match self.rng.bool() {
            true => (
                format!("timeline {{ steam {turns} }}"),
                "start kettle.steam;".into(),
                "when (kettle.steam is over) { -?kettle.hot; }",
            ),
            false => (
                format!("counter {{ steam 0 {turns} }}"),
                format!("kettle.steam = {turns};"),
                "thread (kettle.hot) { kettle.steam--; if (kettle.steam == 0) -kettle.hot; }",
            ),
        };
        self.add(format!(
            "object kettle {{ state {{ hot, used }} {member} }}
extend green {{ (you, boil) {{ {once} +?kettle.hot; {wind} }} }} {cooling}"
        ));
        self.need("kettle.hot");
    }

    fn hunger(&mut self) {
        let (most, end) = (self.rng.u32(3..7), self.pick(&["+game.lose;", "+?you.faint;"]));
        let kitchen = self.pick(&["green", "lane"]);
        self.add(format!(
            "extend you {{ counter {{ hunger 0 {most} }} state {{ faint }} }}
thread {{ if (you.hunger == {most}) {end} else you.hunger++; }}
extend {kitchen} {{ (you, eat) {{ you.hunger = 0; }} }}"
        ));
        self.to_win.push("!you.faint".into());
    }

    fn score(&mut self) {
        let (most, once) = (self.rng.u32(2..5), self.pick(&["once", "once", "if (true)"]));
        self.add(format!(
            "extend you {{ counter {{ score 0 {most} }} }}
when (cave.open) {{ you.score += 1; }}
when (you contains relic) {{ {once} {{ you.score += 2; }} }}
assert reachable (you.score == 3);"
        ));
    }

    fn deadline(&mut self) {
        let (turns, end) = (self.rng.u32(6..12), self.pick(&["+game.lose;", "+game.lose;", "-?cave.open;"]));
        self.add(format!("object night {{ timer {{ hour 0 {turns} }} }}\nthread (night.hour == {turns}) {{ {end} }}"));
    }
}
