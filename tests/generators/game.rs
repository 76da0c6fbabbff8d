//! Random files in the Scott Adams format, with every condition and command in them.

use fastrand::Rng;

const ITEMS: usize = 12;
const ROOMS: usize = 5;
const VERBS: [&str; 20] = [
    "AUT", "GO", "*WAL", "PUSH", "*PRE", "IF", "PUS", "DOW", "*DIG", "9-1", "GET", "*TAK", "INV", "", ".", "STOP",
    "RUB", "SAY", "DRO", "*PUT",
];
const NOUNS: [&str; 20] = [
    "ANY", "NORTH", "SOUTH", "EAST", "WEST", "UP", "DOWN", "LAM", "*PUS", "KEY", "ROOM", "KEY", "*GEM", "BOX", "7",
    "O'C", "*CLO", "A B", "", "ROP",
];
const TEXTS: [&str; 8] = [
    "*Ruby*/GEM/",
    "if (you) { stop; }/KEY/",
    "A \"\"key\"\" `again`/KEY/",
    "room/ROO/",
    "*Box \\ of {$x}*/BOX/",
    "// 2 lines\nof it",
    "caf\u{e9} \u{1b}[2J/ROP/",
    "",
];

pub fn game(seed: u64) -> Vec<u8> {
    let rng = &mut Rng::with_seed(seed);
    let rows: Vec<String> = (0..rng.usize(20..60)).map(|_| row(rng)).chain(["1800 0 0 0 0 0 9750 0".into()]).collect();
    let (carry, lamp_time) = ([-1, 2, 2, 3][rng.usize(..4)], [-1, 0, 5, 30][rng.usize(..4)]);
    let mut out = format!("0 {} {} 19 {} {carry} 1 2 3 {lamp_time} 60 2\n", ITEMS - 1, rows.len() - 1, ROOMS - 1);
    out += &rows.join("\n");
    for (verb, noun) in VERBS.iter().zip(NOUNS) {
        out += &format!("\n\"{verb}\" \"{}\"", if noun.is_empty() && rng.bool() { "MAP" } else { noun });
    }
    for _ in 0..ROOMS {
        let exits: Vec<String> = (0..6).map(|_| rng.usize(..ROOMS).to_string()).collect();
        out += &format!("\n{} \"{}\"", exits.join(" "), rng.choice(TEXTS).unwrap());
    }
    (0..=60).for_each(|_| out += &format!("\n\"{}\"", rng.choice(TEXTS).unwrap()));
    for item in 0..ITEMS {
        let text = if item == 9 { "Lamp/LAM/" } else { TEXTS[item % TEXTS.len()] };
        out += &format!("\n\"{text}\" {}", [0, 1, 1, 2, 3, 4, -1, 255, 9][rng.usize(..9)]);
    }
    rows.iter().for_each(|_| out += &format!("\n\"{}\"", rng.choice(TEXTS).unwrap()));
    (out + "\n1 1 0\n").into_bytes()
}

fn row(rng: &mut Rng) -> String {
    let head = match rng.u32(..10) {
        0 => [100, 100, 98, 50, 25, 3][rng.usize(..6)],
        1..=3 => 0,
        _ => 150 * [1, 3, 5, 6, 7, 9, 10, 10, 15, 16, 18][rng.usize(..11)] + [0, rng.usize(..20)][rng.usize(..2)],
    };
    // Any number may be read as an item, a room or a slot, so each is small enough for all three.
    let slot = |_| if rng.u32(..4) == 0 { 20 * rng.usize(..ROOMS) + rng.usize(1..20) } else { 20 * rng.usize(..ROOMS) };
    let slots: Vec<String> = (0..5).map(slot).map(|slot| slot.to_string()).collect();
    let mut numbers_left = slots.iter().filter(|slot| slot.parse::<usize>().unwrap() % 20 == 0).count();
    let mut command = || {
        let code = match rng.u32(..12) {
            0 => [0, 1, 51, 102, 110][rng.usize(..5)],
            1 | 2 => 81,
            3 => 73,
            _ => Some(rng.usize(52..=89)).filter(|&code| code != 63 || rng.u32(..4) == 0).unwrap_or(52),
        };
        let takes = match code {
            62 | 72 | 75 => 2,
            52..=55 | 58..=60 | 74 | 79 | 81..=83 | 87 | 89 => 1,
            _ => 0,
        };
        numbers_left.checked_sub(takes).inspect(|&left| numbers_left = left).map_or(0, |_| code)
    };
    format!("{head} {} {} {}", slots.join(" "), 150 * command() + command(), 150 * command() + command())
}
