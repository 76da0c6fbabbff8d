//! The action table, with its numbers decoded.

use super::file::{CARRIED, Game, LAMP};
use crate::base::diagnostic::Diagnostic;

pub const GO: usize = 1;
pub const GET: usize = 10;
pub const DROP: usize = 18;
pub const FLAGS: usize = 32;
pub const DARK: usize = 15;
pub const LAMP_SPENT: usize = 16;
/// Counters and saved rooms have this many numbered slots. The unnumbered one comes after them.
pub const SLOTS: usize = 16;

pub struct Row {
    pub number: usize,
    line: usize,
    /// 0 for what happens by itself.
    pub verb: usize,
    /// 0 for any; without a verb, a percentage.
    pub noun: usize,
    /// Each must have its truth.
    pub tests: Vec<(Test, bool)>,
    parameters: Vec<usize>,
    codes: [usize; 4],
    pub comment: String,
}

#[derive(Clone, Copy)]
pub enum Test {
    ItemAt(usize, Place),
    ItemNear(usize),
    ItemAtHome(usize),
    YouIn(usize),
    Flag(usize),
    HandsEmpty,
    CounterAtMost(i64),
    CounterIs(i64),
}

#[derive(Clone, Copy)]
pub enum Place {
    Room(usize),
    Here,
    With(usize),
}

#[derive(Clone)]
pub enum Effect {
    Say(usize),
    Put(usize, Place),
    /// Carries the item unless the hands are full. Then its number is not used up, so the rest of the row reads
    /// other numbers: each list is the rest of the row.
    Get {
        item: usize,
        taken: Vec<Effect>,
        refused: Vec<Effect>,
    },
    SwapItems(usize, usize),
    Go(usize),
    /// With a numbered slot, or with the unnumbered one.
    SwapRoom(Option<usize>),
    Flag(usize, bool),
    SetCounter(i64),
    AddToCounter(i64),
    SwapCounter(usize),
    SayCounter,
    SayNoun,
    Die,
    GameOver,
    Score,
    Look,
    Inventory,
    RefillLamp,
    Save,
}

impl Row {
    pub fn decode(number: usize, line: usize, numbers: [usize; 8]) -> Row {
        let slots = numbers[1..6].iter().map(|slot| (slot % 20, slot / 20));
        Row {
            number,
            line,
            verb: numbers[0] / 150,
            noun: numbers[0] % 150,
            tests: slots.clone().filter_map(|(code, value)| test(code, value)).collect(),
            parameters: slots.filter(|&(code, _)| code == 0).map(|(_, value)| value).collect(),
            codes: [numbers[6] / 150, numbers[6] % 150, numbers[7] / 150, numbers[7] % 150],
            comment: String::new(),
        }
    }

    pub fn effects(&self) -> Vec<Effect> {
        effects(&self.codes, &self.parameters)
    }

    /// The effects when no `Get` is refused.
    pub fn usual_effects(&self) -> Vec<Effect> {
        let mut all = self.effects();
        while let Some(Effect::Get { item, taken, .. }) = all.pop_if(|last| matches!(last, Effect::Get { .. })) {
            all.push(Effect::Put(item, Place::Room(CARRIED)));
            all.extend(taken);
        }
        all
    }

    /// Whether the rows without a verb or a noun that follow it are tried after it.
    pub fn continues(&self) -> bool {
        self.codes.contains(&73)
    }

    /// Fails if it names something that the game does not have.
    pub fn check(&self, game: &Game) -> Result<(), Diagnostic> {
        let tested = self.tests.iter().filter_map(|(test, _)| match *test {
            Test::ItemAt(item, _) | Test::ItemNear(item) | Test::ItemAtHome(item) => Some(item),
            _ => None,
        });
        let missing = (tested.filter_map(|item| beyond("item", item, game.items.len())))
            .chain(self.usual_effects().iter().filter_map(|effect| effect.missing(game)))
            .next();
        let place = format!("line {}, in the actions, at number {}", self.line, self.number);
        missing.map_or(Ok(()), |missing| Err(Diagnostic::error(format!("{place}: it names {missing}"))))
    }
}

impl Effect {
    /// What it names that the game does not have. An item may be put in any room, and is then out of reach.
    pub fn missing(&self, game: &Game) -> Option<String> {
        let item = |item| beyond("item", item, game.items.len());
        match *self {
            Effect::Say(message) => beyond("message", message, game.messages.len()),
            Effect::Put(a, Place::With(b)) | Effect::SwapItems(a, b) => item(a).or(item(b)),
            Effect::Put(only, _) | Effect::Get { item: only, .. } => item(only),
            Effect::RefillLamp => item(LAMP),
            Effect::Go(room) => beyond("room", room, game.rooms.len()),
            Effect::SwapRoom(Some(slot)) | Effect::SwapCounter(slot) => beyond("slot", slot, SLOTS),
            _ => None,
        }
    }
}

fn beyond(what: &str, number: usize, count: usize) -> Option<String> {
    (number >= count).then(|| format!("{what} {number}, but the last {what} is {}", count - 1))
}

fn test(code: usize, value: usize) -> Option<(Test, bool)> {
    let test = match code {
        0 => return None,
        1 | 6 => Test::ItemAt(value, Place::Room(CARRIED)),
        2 | 5 => Test::ItemAt(value, Place::Here),
        3 | 12 => Test::ItemNear(value),
        4 | 7 => Test::YouIn(value),
        8 | 9 => Test::Flag(value % FLAGS),
        10 | 11 => Test::HandsEmpty,
        13 | 14 => Test::ItemAt(value, Place::Room(0)),
        15 | 16 => Test::CounterAtMost(value as i64),
        17 | 18 => Test::ItemAtHome(value),
        _ => Test::CounterIs(value as i64),
    };
    Some((test, ![5, 6, 7, 9, 10, 12, 13, 16, 18].contains(&code)))
}

fn effects(codes: &[usize], parameters: &[usize]) -> Vec<Effect> {
    let (mut all, mut rest) = (Vec::new(), parameters.iter());
    for (position, &code) in codes.iter().enumerate() {
        let unread = rest.as_slice();
        let mut next = || rest.next().copied().unwrap_or(0);
        all.push(match code {
            1..=51 => Effect::Say(code),
            102.. => Effect::Say(code - 50),
            52 => {
                let (item, later) = (next(), &codes[position + 1..]);
                all.push(Effect::Get { item, taken: effects(later, rest.as_slice()), refused: effects(later, unread) });
                break;
            }
            53 => Effect::Put(next(), Place::Here),
            54 => Effect::Go(next()),
            55 | 59 => Effect::Put(next(), Place::Room(0)),
            56 | 57 => Effect::Flag(DARK, code == 56),
            58 | 60 => Effect::Flag(next() % FLAGS, code == 58),
            61 => Effect::Die,
            62 => Effect::Put(next(), Place::Room(next() % 256)),
            63 => Effect::GameOver,
            64 | 76 => Effect::Look,
            65 => Effect::Score,
            66 => Effect::Inventory,
            67 | 68 => Effect::Flag(0, code == 67),
            69 => Effect::RefillLamp,
            71 => Effect::Save,
            72 => Effect::SwapItems(next(), next()),
            74 => Effect::Put(next(), Place::Room(CARRIED)),
            75 => Effect::Put(next(), Place::With(next())),
            77 => Effect::AddToCounter(-1),
            78 => Effect::SayCounter,
            79 => Effect::SetCounter(next() as i64),
            80 => Effect::SwapRoom(None),
            81 => Effect::SwapCounter(next()),
            82 => Effect::AddToCounter(next() as i64),
            83 => Effect::AddToCounter(-(next() as i64)),
            84 | 85 => Effect::SayNoun,
            87 => Effect::SwapRoom(Some(next())),
            // The rest only steer the screen. A picture uses up a number.
            _ => {
                _ = (code == 89).then(next);
                continue;
            }
        });
    }
    all
}
