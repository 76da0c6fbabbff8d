//! Writes a row and its continuation as statements.
//!
//! A game has one counter, and swaps it with a slot and back again around each use. Those swaps are followed here
//! instead of being written, so that the story names the counter that is meant. One that is not undone is written.

use super::counters::{Counters, Use};
use super::file::{CARRIED, Game};
use super::names::{self, Names};
use super::rows::*;
use crate::front::import::writing::{Code, escaped};
use std::collections::BTreeSet;

/// How often what is left of a continuation may be written twice, because its two ways swap differently.
const MOST_COPIES: usize = 16;

/// What the statements so far rely on, and the story must declare.
#[derive(Default)]
pub struct Used {
    pub flags: BTreeSet<usize>,
    pub rooms: BTreeSet<usize>,
    pub saved_rooms: BTreeSet<usize>,
    pub helpers: BTreeSet<&'static str>,
    pub counters: Counters,
}

pub struct Statements<'a> {
    pub game: &'a Game,
    pub names: &'a Names,
    pub win_rows: &'a [usize],
    /// From an earlier writing of the same rows.
    pub counters: Counters,
    pub used: Used,
}

/// What is known at one point in a row.
#[derive(Clone, Copy, PartialEq)]
struct Known<'a> {
    /// For each of the game's slots, the story's counter that has its value.
    counters: [usize; SLOTS + 1],
    flags: [Option<bool>; FLAGS],
    noun: Option<&'a str>,
    copies_left: usize,
}

impl Statements<'_> {
    /// A row's condition and its body. `noun` is the one that was typed, if that is known.
    pub fn row(&mut self, row: &Row, noun: Option<&str>) -> (String, Vec<Code>) {
        let counters = std::array::from_fn(|slot| slot);
        let mut known = Known { counters, flags: [None; FLAGS], noun, copies_left: MOST_COPIES };
        let condition = self.condition(row, &mut known).unwrap_or("false".into());
        let mut body = vec![heading(row)];
        body.extend(self.with_followers(row, continuation(self.game, row), known));
        (condition, body)
    }

    /// A row's effects, and then the rows that follow it.
    fn with_followers(&mut self, row: &Row, following: &[Row], mut known: Known) -> Vec<Code> {
        let (mut code, goes_on) = self.effects(row, &row.effects(), &mut known);
        code.extend(if goes_on { self.followers(following, known) } else { Vec::new() });
        code
    }

    fn followers(&mut self, rows: &[Row], mut known: Known) -> Vec<Code> {
        let mut code = Vec::new();
        for (index, row) in rows.iter().enumerate() {
            let mut taken = known;
            let Some(condition) = self.condition(row, &mut taken) else { continue };
            let (mut body, goes_on) = self.effects(row, &row.effects(), &mut taken);
            body.splice(0..0, (!body.is_empty() && !condition.is_empty()).then(|| heading(row)));
            if let [(Test::Flag(flag), truth)] = row.tests[..] {
                known.flags[flag] = Some(!truth);
            }
            if condition.is_empty() {
                code.extend(body);
                known = taken;
                if !goes_on {
                    return code;
                }
            } else if goes_on && taken.counters != known.counters && known.copies_left > 1 {
                (taken.copies_left, known.copies_left) = (known.copies_left / 2, known.copies_left / 2);
                body.extend(self.followers(&rows[index + 1..], taken));
                let otherwise = self.followers(&rows[index + 1..], known);
                code.extend(Code::first_of(vec![(condition, body), (String::new(), otherwise)]));
                return code;
            } else {
                body.extend(if goes_on { self.rejoin(taken, &mut known) } else { Vec::new() });
                code.extend(Code::first_of(vec![(condition, body)]));
            }
        }
        code.extend(self.rejoin(known, &mut Known { counters: std::array::from_fn(|slot| slot), ..known }));
        code
    }

    /// The swaps that bring one way into line with another. What they do not agree on is forgotten.
    fn rejoin(&mut self, mut way: Known, other: &mut Known) -> Vec<Code> {
        other.flags = std::array::from_fn(|flag| way.flags[flag].filter(|_| way.flags[flag] == other.flags[flag]));
        let mut code = Vec::new();
        for slot in 0..=SLOTS {
            let (from, to) = (way.counters[slot], other.counters[slot]);
            if from != to {
                way.counters = way.counters.map(|at| {
                    if at == from {
                        to
                    } else if at == to {
                        from
                    } else {
                        at
                    }
                });
                let (a, b) = (from.min(to), from.max(to));
                self.used.counters.swaps.insert((a, b));
                [a, b].into_iter().for_each(|slot| self.used.counters.uses[slot].is_used = true);
                code.push(Code::line(format!("swap_{}_and_{}();", names::counter(a), names::counter(b))));
            }
        }
        code
    }

    /// Empty if it is sure to hold, and `None` if it is sure not to. `known` becomes what is known when it holds.
    fn condition(&mut self, row: &Row, known: &mut Known) -> Option<String> {
        let mut parts = Vec::new();
        for &(test, truth) in &row.tests {
            let pick = |yes, no| if truth { yes } else { no };
            let (not, items) = (pick("", "!"), &self.names.items);
            parts.push(match test {
                Test::Flag(flag) => match known.flags[flag].replace(truth) {
                    Some(was) if was == truth => continue,
                    Some(_) => return None,
                    None => format!("{not}{}", self.flag(flag)),
                },
                Test::ItemAt(item, place) => format!("{not}{} contains {}", self.place(place), items[item]),
                Test::ItemAtHome(item) => {
                    format!("{not}{} contains {}", self.place(Place::Room(self.game.items[item].home)), items[item])
                }
                Test::ItemNear(item) => format!("{not}{}", near(&items[item])),
                Test::YouIn(room) if room >= self.game.rooms.len() => {
                    if truth {
                        return None;
                    } else {
                        continue;
                    }
                }
                Test::YouIn(room) => format!("here {} {}", pick("==", "!="), self.names.rooms[room]),
                Test::HandsEmpty => format!("count(items in you) {} 0", pick("==", ">")),
                Test::CounterAtMost(value) | Test::CounterIs(value) => {
                    let (name, uses) = self.counter(known);
                    *uses = Use { is_tested: true, largest: uses.largest.max(value), ..*uses };
                    let relation = if matches!(test, Test::CounterIs(_)) { "==" } else { pick("<=", ">") };
                    format!("{name} {relation} {value}")
                }
            });
        }
        Some(parts.join(" && "))
    }

    /// The statements, and whether play can get past them.
    fn effects(&mut self, row: &Row, effects: &[Effect], known: &mut Known) -> (Vec<Code>, bool) {
        let (game, names) = (self.game, self.names);
        let ending = if self.win_rows.contains(&row.number) { "win" } else { "lose" };
        let mut code = Vec::new();
        for effect in effects {
            // Only a row whose numbers have slipped gets here with one that is out of range.
            if let Some(missing) = effect.missing(game) {
                code.push(Code::comment(&format!("Here the game names {missing}.")));
                continue;
            }
            code.push(Code::Line(match *effect {
                Effect::Say(message) if game.messages[message].trim().is_empty() => continue,
                Effect::Say(message) => format!("\"{}\";", escaped(game.messages[message].trim())),
                Effect::SayNoun => format!("\"{}\";", known.noun.map_or("{*}".into(), escaped)),
                Effect::SayCounter => format!("\"{{{}}}\";", self.counter(known).0),
                Effect::Put(item, place) => format!("move {} to {};", names.items[item], self.place(place)),
                Effect::Get { item, ref taken, ref refused } => {
                    let (get, goes_on) = self.get(row, item, [refused, taken], known);
                    code.extend(get);
                    return (code, goes_on);
                }
                Effect::SwapItems(a, b) => self.call("swap", &[&names.items[a], &names.items[b]]),
                Effect::Go(room) => self.call("arrive", &[&names.rooms[room]]),
                Effect::SwapRoom(slot) => {
                    let slot = slot.unwrap_or(SLOTS);
                    self.used.saved_rooms.insert(slot);
                    self.call("swap_room", &[&names::saved_room(slot)])
                }
                Effect::Flag(flag, value) => {
                    known.flags[flag] = Some(value);
                    format!("{}?{};", if value { "+" } else { "-" }, self.flag(flag))
                }
                Effect::SetCounter(value) => {
                    let (name, uses) = self.counter(known);
                    uses.largest = uses.largest.max(value);
                    format!("{name} = {value};")
                }
                Effect::AddToCounter(step) => self.add(step, known),
                Effect::SwapCounter(slot) => {
                    known.counters.swap(slot, SLOTS);
                    continue;
                }
                Effect::Die => {
                    known.flags[DARK] = Some(false);
                    self.call("die", &[])
                }
                Effect::RefillLamp => {
                    known.flags[LAMP_SPENT] = Some(false);
                    self.call("refill_lamp", &[])
                }
                Effect::GameOver => {
                    code.extend([Code::line(format!("+game.{ending};")), Code::line("stop;")]);
                    return (code, false);
                }
                Effect::Score if game.treasures_needed == 0 => continue,
                Effect::Score if self.win_rows.is_empty() || ending == "win" => self.call("score", &[]),
                Effect::Score => self.call("score_without_winning", &[]),
                Effect::Look => "+?screen.stale;".into(),
                Effect::Inventory => self.call("inventory", &[]),
                Effect::Save => "\"(The game would be saved here.)\";".into(),
            }));
        }
        (code, true)
    }

    fn get(&mut self, row: &Row, item: usize, rests: [&[Effect]; 2], known: &mut Known) -> (Vec<Code>, bool) {
        let (name, mut if_full) = (&self.names.items[item], *known);
        let (mut refused, refused_goes_on) = self.effects(row, rests[0], &mut if_full);
        let (mut taken, goes_on) = self.effects(row, rests[1], known);
        if refused == taken && if_full == *known || self.game.carry_limit < 0 {
            taken.insert(0, Code::line(self.call("carry", &[name])));
            return (taken, goes_on);
        }
        refused.extend(self.rejoin(if_full, known));
        refused.insert(0, Code::comment("The original then gives this item's number to the next command."));
        refused.insert(0, Code::say(TOO_MUCH));
        taken.insert(0, Code::line(format!("move {name} to you;")));
        (Code::first_of(vec![(hands_full(self.game), refused), (String::new(), taken)]), goes_on || refused_goes_on)
    }

    /// No counter falls below -1.
    fn add(&mut self, step: i64, known: &Known) -> String {
        let slot = known.counters[SLOTS];
        let (is_tally, bound) = (self.counters.is_tally(slot), self.counters.bound(slot));
        let (name, uses) = self.counter(known);
        uses.largest_step = uses.largest_step.max(step);
        match step {
            -1 => format!("if ({name} > -1) {name}--;"),
            ..0 => format!("if ({name} >= {}) {name} -= {}; else {name} = -1;", -step, -step),
            _ if is_tally => format!(
                "if ({name} <= {}) {name} += {step}; else assert (false) \"{name} stays within its bound\";",
                bound - step
            ),
            _ => format!("{name} += {step};"),
        }
    }

    fn counter(&mut self, known: &Known) -> (String, &mut Use) {
        let slot = known.counters[SLOTS];
        self.used.counters.uses[slot].is_used = true;
        (format!("counters.{}", names::counter(slot)), &mut self.used.counters.uses[slot])
    }

    fn flag(&mut self, flag: usize) -> String {
        self.used.flags.insert(flag);
        format!("world.{}", self.names.flags[flag])
    }

    fn place(&mut self, place: Place) -> String {
        match place {
            Place::Here => "here".into(),
            Place::With(item) => format!("location({})", self.names.items[item]),
            Place::Room(room) => {
                self.used.rooms.extend((room != CARRIED).then_some(room));
                self.names.rooms[room].clone()
            }
        }
    }

    pub fn call(&mut self, helper: &'static str, arguments: &[&str]) -> String {
        self.used.helpers.insert(helper);
        format!("{helper}({});", arguments.join(", "))
    }
}

pub const TOO_MUCH: &str = "I can't carry any more.";

/// The original tests for exactly the limit, so a load that a row has pushed past it has none.
pub fn hands_full(game: &Game) -> String {
    if game.carry_limit < 0 { "false".into() } else { format!("count(items in you) == {}", game.carry_limit) }
}

pub fn near(item: &str) -> String {
    format!("(you contains {item} || here contains {item})")
}

/// The rows that are tried after this one has run.
pub fn continuation<'a>(game: &'a Game, row: &Row) -> &'a [Row] {
    let later = &game.rows[row.number + 1..];
    &later[..later.iter().take_while(|next| row.continues() && (next.verb, next.noun) == (0, 0)).count()]
}

fn heading(row: &Row) -> Code {
    let comment = Some(row.comment.trim()).filter(|comment| comment.contains(char::is_alphanumeric));
    Code::comment(&format!("Row {}{}", row.number, comment.map_or(String::new(), |comment| format!(": {comment}"))))
}
