//! The subnets that move things and compare places. Each costs the sum of the registers that it touches.

use super::PlaceId;
use super::build::{Builder, Exits, TooLarge};
use super::registers::{BOTH_WAYS, Register};
use crate::base::threshold::Threshold;
use crate::model::program::*;
use std::collections::BTreeMap;

/// With more rooms than this to be in, a location is a number. A cell for each would cost things times rooms.
const MOST_NAMED: Threshold<u64> = Threshold { usual: 100, tiny: 3 };

impl Builder<'_> {
    pub fn room_register(&mut self, name: &str, rooms: &Values, initial: Value) -> Register {
        if rooms.len() > MOST_NAMED.get() {
            return self.sketch.binary(name, 0, self.task.signature.holders as Value - 1, initial);
        }
        let cell = |room: Value| {
            let [on, off] = ["in", "not in"].map(|is| format!("{name} {is} {}", self.legend.variable(room as VarId)));
            (room, self.sketch.cell(&on, &off, room == initial))
        };
        Register::Rooms(rooms.iter().map(cell).collect())
    }

    pub fn set_room(&mut self, var: VarId, room: &Expr, from: PlaceId, to: PlaceId) -> Result<(), TooLarge> {
        if *room == Expr::Var(var) {
            self.sketch.step(from, to, []);
            return Ok(());
        }
        let (source, from) = self.operand(room, 0, from)?;
        let to = self.releasing(&[(0, room)], to);
        self.copy(&self.register(var), &source, from, to);
        Ok(())
    }

    pub fn test_room(&mut self, room: &Expr, rooms: &Values, from: PlaceId, exits: Exits) -> Result<(), TooLarge> {
        let (register, from) = self.operand(room, 0, from)?;
        let [yes, no] = [exits.yes, exits.no].map(|exit| self.releasing(&[(0, room)], exit));
        self.test_register(&register, rooms, from, Exits { yes, no });
        Ok(())
    }

    pub fn test_same(&mut self, [a, b]: &[Expr; 2], from: PlaceId, exits: Exits) -> Result<(), TooLarge> {
        let (first, from) = self.operand(a, 0, from)?;
        let (second, from) = self.operand(b, 1, from)?;
        let [yes, no] = [exits.yes, exits.no].map(|exit| self.releasing(&[(0, a), (1, b)], exit));
        self.compare(&first, &second, from, Exits { yes, no });
        Ok(())
    }

    /// Climbs from the inner thing to the root, looking for the outer one. This is the net's only loop
    /// within a turn, and it ends because containment is a tree.
    pub fn test_within(&mut self, [inner, outer]: &[Expr; 2], from: PlaceId, exits: Exits) -> Result<(), TooLarge> {
        let parent = Expr::LocationOf(Box::new(inner.clone()));
        let (outer_room, from) = self.operand(outer, 1, from)?;
        let (cursor, look) = self.operand(&parent, 0, from)?;
        let [yes, no] = [exits.yes, exits.no].map(|exit| self.releasing(&[(0, &parent), (1, outer)], exit));
        let (missed, climb) = (self.sketch.place(), self.sketch.place());
        self.compare(&cursor, &outer_room, look, Exits { yes, no: missed });
        self.test_register(&cursor, &Values::one(ROOT as Value), missed, Exits { yes: no, no: climb });
        self.climb(0, climb, look)
    }

    /// A register that holds `room` from the returned place on. A `LocationOf` is worked out in a cursor.
    fn operand(&mut self, room: &Expr, slot: usize, from: PlaceId) -> Result<(Register, PlaceId), TooLarge> {
        let thing = match room {
            Expr::LocationOf(thing) => &**thing,
            Expr::Var(var) => return Ok((self.register(*var), from)),
            constant => return Ok((Register::Fixed(constant.value(&|_| 0)), from)),
        };
        let (cursor, done) = (self.cursor(slot), self.sketch.place());
        let (source, mut from) = self.operand(thing, slot, from)?;
        if let Register::Fixed(thing) = source {
            self.copy(&cursor, &self.register(thing as VarId), from, done);
            return Ok((cursor, done));
        }
        if !matches!(thing, Expr::LocationOf(_)) {
            let loaded = self.sketch.place();
            self.copy(&cursor, &source, from, loaded);
            from = loaded;
        }
        self.climb(slot, from, done)?;
        Ok((cursor, done))
    }

    /// The place from which the cursors that these operands used are reset, on the way to `to`.
    fn releasing(&mut self, operands: &[(usize, &Expr)], to: PlaceId) -> PlaceId {
        operands.iter().filter(|(_, room)| matches!(room, Expr::LocationOf(_))).fold(to, |to, &(slot, _)| {
            let (cursor, from) = (self.cursor(slot), self.sketch.place());
            self.copy(&cursor, &Register::Fixed(ROOT as Value), from, to);
            from
        })
    }

    fn cursor(&mut self, slot: usize) -> Register {
        let cursor = self.cursors[slot].take().unwrap_or_else(|| {
            let rooms = Values::between(0, self.task.signature.holders as Value - 1);
            self.room_register(&format!("(cursor {slot})"), &rooms, ROOT as Value)
        });
        self.cursors[slot].insert(cursor).clone()
    }

    /// Replaces the room in a cursor by the room that it is in.
    fn climb(&mut self, slot: usize, from: PlaceId, to: PlaceId) -> Result<(), TooLarge> {
        let subnet = match self.climbs[slot] {
            Some(subnet) => subnet,
            None => self.climbing(slot)?,
        };
        self.climbs[slot] = Some(subnet);
        self.sketch.call(subnet, from, to);
        Ok(())
    }

    fn climbing(&mut self, slot: usize) -> Result<(PlaceId, PlaceId), TooLarge> {
        let (mut cases, mut fixed_in) = (Vec::new(), BTreeMap::<Value, Vec<Value>>::new());
        for room in 0..self.task.signature.holders {
            match self.register(room) {
                Register::Fixed(parent) => fixed_in.entry(parent).or_default().push(room as Value),
                parent => cases.push((Values::one(room as Value), parent)),
            }
        }
        cases.extend(fixed_in.into_iter().map(|(parent, rooms)| (Values::from_iter(rooms), Register::Fixed(parent))));
        let (cursor, entry, exit) = (self.cursor(slot), self.sketch.place(), self.sketch.place());
        for ((rooms, parent), (from, no)) in cases.iter().zip(self.sketch.chain(cases.len(), entry, exit)) {
            let yes = self.sketch.place();
            self.test_register(&cursor, rooms, from, Exits { yes, no });
            self.copy(&cursor, parent, yes, exit);
            self.check_size()?;
        }
        Ok((entry, exit))
    }

    /// A room that the target has no cell for is one that the analysis has shown it is never given.
    fn copy(&mut self, target: &Register, source: &Register, from: PlaceId, to: PlaceId) {
        match (target, source) {
            (Register::Fixed(_), _) => drop(self.sketch.step(from, to, [])),
            (Register::Rooms(cells), Register::Fixed(room)) => {
                let Some(new) = target.cell(*room) else { return };
                for &(_, old) in cells.iter() {
                    let moved = [old.turns(true, false), new.turns(false, true)];
                    self.sketch.step(from, to, if old == new { vec![old.is(true)] } else { moved.into() });
                }
            }
            // Emptying and then filling costs the two domains added, where one step would cost them multiplied.
            (Register::Rooms(cells), _) => {
                let emptied = self.sketch.place();
                for &(room, cell) in cells.iter() {
                    self.sketch.step(from, emptied, [cell.turns(true, false)]);
                    if let Some(is_there) = source.holding(room) {
                        self.sketch.step(emptied, to, is_there.into_iter().chain([cell.turns(false, true)]));
                    }
                }
            }
            (Register::Binary { bits, .. }, Register::Fixed(room)) => self.store(bits, *room, from, to),
            (Register::Binary { bits, .. }, Register::Rooms(cells)) => {
                for (room, cell) in cells.iter() {
                    let found = self.sketch.place();
                    self.sketch.step(from, found, [cell.is(true)]);
                    self.store(bits, *room, found, to);
                }
            }
            (Register::Binary { bits, .. }, Register::Binary { bits: sources, .. }) => {
                for (index, (from, to)) in self.sketch.chain(bits.len(), from, to).into_iter().enumerate() {
                    for (old, new) in BOTH_WAYS {
                        self.sketch.step(from, to, [bits[index].turns(old, new), sources[index].is(new)]);
                    }
                }
            }
        }
    }

    fn compare(&mut self, first: &Register, second: &Register, from: PlaceId, exits: Exits) {
        match (first, second) {
            _ if first == second => drop(self.sketch.step(from, exits.yes, [])),
            (other, Register::Fixed(room)) | (Register::Fixed(room), other) => {
                self.test_register(other, &Values::one(*room), from, exits)
            }
            (Register::Rooms(cells), Register::Rooms(_)) => {
                for &(room, cell) in cells.iter() {
                    let Some(other) = second.cell(room) else {
                        self.sketch.step(from, exits.no, [cell.is(true)]);
                        continue;
                    };
                    for same in [true, false] {
                        self.sketch.step(from, exits.on(same), [cell.is(true), other.is(same)]);
                    }
                }
            }
            (Register::Rooms(cells), number) | (number, Register::Rooms(cells)) => {
                for (room, cell) in cells.iter() {
                    let found = self.sketch.place();
                    self.sketch.step(from, found, [cell.is(true)]);
                    self.test_register(number, &Values::one(*room), found, exits);
                }
            }
            (Register::Binary { bits, .. }, Register::Binary { bits: others, .. }) => {
                for (index, (from, next)) in self.sketch.chain(bits.len(), from, exits.yes).into_iter().enumerate() {
                    for (a, b) in BOTH_WAYS {
                        self.sketch.step(
                            from,
                            if a == b { next } else { exits.no },
                            [bits[index].is(a), others[index].is(b)],
                        );
                    }
                }
            }
        }
    }
}
