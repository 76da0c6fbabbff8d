//! Small ink stories that mix every construct, many of them with errors.
//!
//! Visits, turns and the variable `tally` are only ever compared with numbers below [`CEILING`], so brute force
//! may stop counting there.

use fastrand::Rng;

pub const CEILING: u32 = 5;

const PRELUDE: &str = r#"LIST things = key, (lamp), rope
LIST moods = (calm), cross, glad
VAR bag = ()
VAR coins = 1
VAR lit = false
VAR tally = 0
VAR word = "ash"
VAR share = 0.5
VAR next = -> k0
CONST TWO = 2
"#;

const LIBRARY: &str = r#"
== function pop(ref list)
~ temp first = LIST_MIN(list)
~ list -= first
~ return first
== function spell(list)
{list:
    {pop(list)}{list: and {spell(list)}}
- else:
    nothing
}
== function size(list)
{not list:
    ~ return 0
}
~ pop(list)
~ return 1 + size(list)
== function bump(ref n, by)
~ n = (n + by) mod 4
== function came_from(-> place)
~ return TURNS_SINCE(place) == 0
== function price(thing)
{thing:
- key: ~ return 1
- lamp: ~ return 2
}
== function aside()
   {~psst|hush} <>
   {lit: bright}
== menu(list, -> back)
{not list: -> DONE}
~ temp thing = pop(list)
<- menu(list, back)
+ [Drop {thing}]
  ~ bag -= thing
  -> back
"#;

struct Writer {
    dice: Rng,
    text: String,
    knots: usize,
    /// The flow being written, and what it may name.
    knot: usize,
    labels: Vec<String>,
    has_a_temp: bool,
    in_a_tunnel: bool,
    words: usize,
    /// In a careful story most menus have a way out, so that it gets far enough to have deep flaws.
    is_careful: bool,
}

pub fn story(seed: u64) -> String {
    let mut dice = Rng::with_seed(seed);
    let (knots, is_careful) = (dice.usize(1..4), dice.u8(..3) > 0);
    let (text, labels) = (PRELUDE.to_string(), Vec::new());
    let mut writer =
        Writer { dice, text, knots, knot: 0, labels, has_a_temp: false, in_a_tunnel: false, words: 0, is_careful };
    writer.text += "-> k0\n";
    for knot in 0..knots {
        writer.knot = knot;
        writer.flow(&format!("== k{knot}"));
        if writer.dice.u8(..3) == 0 {
            writer.text += "-> side\n";
        }
        writer.flow("= side");
    }
    writer.in_a_tunnel = true;
    writer.flow("== detour");
    writer.text += "== extras(-> back)\n";
    (writer.in_a_tunnel, writer.has_a_temp, writer.labels) = (false, false, Vec::new());
    let (condition, effect) = (writer.condition(1), writer.effect());
    let last = writer.pick(&["", "+ -> back\n", "-> DONE\n", "~ bump(coins, 1)\n"]);
    writer.text +=
        &format!("{}* {{{condition}}} [Extra]\n{effect}\n-> back\n", if last.starts_with('~') { last } else { "" });
    writer.text += if last.starts_with('+') { last } else { "" };
    writer.text + LIBRARY
}

impl Writer {
    fn pick<'a>(&mut self, options: &[&'a str]) -> &'a str {
        options[self.dice.usize(..options.len())]
    }

    fn flow(&mut self, header: &str) {
        (self.labels, self.has_a_temp) = (Vec::new(), self.dice.u8(..3) == 0);
        self.text += &format!("{header}\n");
        if self.has_a_temp {
            let value = self.pick(&["coins", "RANDOM(1, 3)", "0", "size(bag)"]);
            self.text += &format!("~ temp t = {value}\n");
        }
        self.lines(2);
        for _ in 0..self.dice.usize(usize::from(header.starts_with("== k"))..3) {
            self.weave(1);
        }
        if self.is_careful || self.dice.u8(..4) > 0 {
            let divert = self.divert();
            self.text += &format!("{divert}\n");
        } else {
            self.line();
            // ink refuses a knot that holds only comments.
            if self.text.lines().last().is_some_and(|line| line.starts_with("//")) {
                self.text += "Quiet.\n";
            }
        }
    }

    fn label(&mut self) -> String {
        self.words += 1;
        self.labels.push(format!("l{}", self.words));
        format!("(l{}) ", self.words)
    }

    fn weave(&mut self, depth: usize) {
        let label = self.label();
        self.text += &format!("{}{label}\n", "- ".repeat(depth));
        match self.dice.u8(..12) {
            0 if !self.in_a_tunnel => self.text += &format!("<- extras(-> k{})\n", self.knot),
            1 if !self.in_a_tunnel => self.text += &format!("<- menu(bag, -> k{})\n", self.knot),
            _ => {}
        }
        for left in (0..self.dice.usize(1..4)).rev() {
            let is_safe = left == 0 && self.is_careful && self.dice.u8(..5) > 0;
            let bullet = if is_safe { "+ " } else { self.pick(&["* ", "* ", "+ "]) };
            let label = if self.dice.u8(..4) == 0 { self.label() } else { String::new() };
            let condition =
                if !is_safe && self.dice.bool() { format!("{{{}}} ", self.condition(1)) } else { String::new() };
            let (word, varying) = (self.word(), self.pick(&["", "", "", " {one|two}", " {lit:lit}", " #tag"]));
            let text = match self.dice.u8(..8) {
                0 => "->".into(),
                1 | 2 => format!("{word}{varying}"),
                3 => format!("{word}[.] and more"),
                _ => format!("[{word}{varying}]"),
            };
            self.text += &format!("{}{label}{condition}{text}\n", bullet.repeat(depth));
            self.lines(2);
            if depth == 1 && self.dice.u8(..6) == 0 {
                self.weave(2);
            } else if self.dice.u8(..3) == 0 {
                let divert = self.divert();
                self.text += &format!("{divert}\n");
            }
        }
        self.text += &format!("{}\n", "- ".repeat(depth));
        self.lines(1);
    }

    fn divert(&mut self) -> String {
        match self.dice.u8(..12) {
            0..=5 if self.in_a_tunnel => "->->".into(),
            6 if self.in_a_tunnel => "->-> k0".into(),
            0..=3 if !self.labels.is_empty() => format!("-> {}", self.labels[self.dice.usize(..self.labels.len())]),
            4 => "-> END".into(),
            6 => self.pick(&["-> next", "-> DONE", "-> END", "-> END"]).into(),
            7 => format!("-> k{}.side", self.dice.usize(..self.knots)),
            8 if !self.is_careful => "->->".into(),
            _ if self.knot + 1 < self.knots && self.dice.bool() => format!("-> k{}", self.knot + 1),
            _ => self.pick(&["-> END", "-> k0", "-> k0"]).into(),
        }
    }

    fn lines(&mut self, most: usize) {
        (0..self.dice.usize(..=most)).for_each(|_| self.line());
    }

    fn line(&mut self) {
        let line = match self.dice.u8(..16) {
            0..=4 => self.effect(),
            5 if !self.in_a_tunnel => "-> detour ->".into(),
            6 => format!("{{{}: {}}}", self.condition(2), self.divert()),
            7 => {
                format!("{{{}:\n{}\n{}\n- else:\n{}\n}}", self.condition(2), self.effect(), self.prose(), self.prose())
            }
            8 => format!("{{coins:\n- 0: {}\n- TWO:\n{}\n}}", self.prose(), self.effect()),
            9 => format!(
                "{{{}:\n- {}\n-\n{}\n}}",
                self.pick(&["shuffle", "once", "cycle", "stopping", "shuffle once", "shuffle stopping"]),
                self.word(),
                self.effect()
            ),
            10 => format!("// nfg: assert {}", self.pick(&["coins < 3", "not lit || coins", "bag !? rope"])),
            _ => self.prose(),
        };
        self.text += &format!("{line}\n");
    }

    fn word(&mut self) -> String {
        self.words += 1;
        format!("w{}", self.words)
    }

    fn prose(&mut self) -> String {
        let (word, other) = (self.word(), self.word());
        match self.dice.u8(..16) {
            0 => format!("{word} <>"),
            1 => format!("<> {word}  # {other} # {{coins}}"),
            2 => format!("{word} {{{}: {other}|none}}.", self.condition(2)),
            3 => format!("{word} {{{}{other}||c}}", self.pick(&["", "&", "!", "~"])),
            4 => format!("{word} {{spell(bag)}}; {{things}}, {{moods}}."),
            5 => format!("{{aside()}} {word} {{word + \"{{coins}}\"}} {{share * 3}}"),
            6 => "{aside()}".into(),
            7 => "{lit:  } {tally > 1: }".into(),
            _ => word,
        }
    }

    fn effect(&mut self) -> String {
        let effects = [
            "lit = not lit",
            "lit = true",
            "bump(coins, 1)",
            "coins = 0",
            "coins = RANDOM(0, 2)",
            "coins = MAX(coins - 1, 0)",
            "tally++",
            "bag += key",
            "bag += rope",
            "bag -= key",
            "bag += pop(things)",
            "things += LIST_RANDOM(bag)",
            "bag = ()",
            "bag = LIST_INVERT(things)",
            "things = LIST_ALL(bag) - lamp",
            "bag = LIST_RANGE(bag, coins, 3)",
            "moods++",
            "moods = cross",
            "moods = moods(coins)",
            "word = \"elm\"",
            "word = \"{lit:ash|oak}\"",
            "share = coins / 2.0",
            "next = -> k0.side",
            "aside()",
            "coins = size(bag) mod 3",
            "bag += calm",
        ];
        match self.dice.u8(..40) {
            0..=2 if self.has_a_temp => self.pick(&["~ t = coins", "~ bump(t, 2)", "~ coins = t"]).into(),
            3 if !self.is_careful => self
                .pick(&[
                    "~ coins = price(LIST_MIN(bag)) + 0",
                    "~ next = 0",
                    "~ lit = 4 / coins > 2",
                    "~ lit = bag == coins",
                ])
                .into(),
            _ => format!("~ {}", self.pick(&effects)),
        }
    }

    fn condition(&mut self, depth: usize) -> String {
        let place = match self.labels.is_empty() || self.dice.u8(..3) == 0 {
            true => format!("k{}{}", self.dice.usize(..self.knots), self.pick(&["", ".side"])),
            false => self.labels[self.dice.usize(..self.labels.len())].clone(),
        };
        let (relation, number) = (self.pick(&["<", ">", "==", "!=", ">=", "<="]), self.dice.u32(..CEILING - 1));
        match self.dice.u8(..16) {
            0 | 1 if depth > 0 => {
                format!("({}) {} ({})", self.condition(depth - 1), self.pick(&["&&", "or"]), self.condition(depth - 1))
                    .replace("(lit)", "lit")
            }
            2 => format!("not {place}"),
            3 | 4 => format!("{place} {relation} {number}"),
            5 => format!("TURNS_SINCE(-> {place}) {relation} {number}"),
            6 => format!("came_from(-> {place})"),
            7 if self.has_a_temp => format!("t {relation} coins"),
            8 | 9 => format!(
                "{} {relation} {number}",
                self.pick(&[
                    "coins",
                    "tally",
                    "coins * 2 - 1",
                    "LIST_COUNT(bag)",
                    "TURNS()",
                    "RANDOM(1, 3)",
                    "CHOICE_COUNT()",
                    "LIST_VALUE(moods)"
                ])
            ),
            _ => {
                let tests = [
                    "lit",
                    "not lit",
                    "bag ? key",
                    "bag !? rope",
                    "bag == things",
                    "LIST_COUNT(bag ^ things)",
                    "moods < glad",
                    "moods == cross",
                    "word == \"ash\"",
                    "word ? \"a\"",
                    "share > 0.5",
                    "bag has (key, rope)",
                    "next == -> k0",
                    "size(things) > 1",
                ];
                self.pick(&tests).into()
            }
        }
    }
}
