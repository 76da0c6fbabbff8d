//! The subnets that move things and compare places. Each costs the sum of the domains that it touches.

use super::PlaceId;
use super::build::{Builder, Exits, TooLarge};
use super::registers::Register;
use crate::model::program::*;

impl Builder<'_> {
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
        self.climb(&cursor, climb, look)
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
        self.climb(&cursor, from, done)?;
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
        let (signature, legend, sketch) = (self.task.signature, self.legend, &mut self.sketch);
        let rooms = Values::between(0, signature.holders as Value - 1);
        let make =
            || sketch.rooms(&format!("(cursor {slot})"), &rooms, ROOT as Value, |room| legend.variable(room as VarId));
        self.cursors[slot].get_or_insert_with(make).clone()
    }

    /// Replaces the room in a cursor by the room that it is in.
    fn climb(&mut self, cursor: &Register, from: PlaceId, to: PlaceId) -> Result<(), TooLarge> {
        for (room, _) in cursor.rooms() {
            for (parent, is_there) in self.register(room as VarId).rooms() {
                self.shift(cursor, room, parent, is_there, from, to);
            }
            self.check_size()?;
        }
        Ok(())
    }

    fn shift(
        &mut self,
        register: &Register,
        old: Value,
        new: Value,
        test: Option<super::registers::Touch>,
        from: PlaceId,
        to: PlaceId,
    ) {
        // A room without a cell is one that the analysis has shown is never held.
        let Some((old, new)) = register.cell(old).zip(register.cell(new)) else { return };
        let touches =
            if old == new { vec![old.is(true)] } else { vec![old.turns(true, false), new.turns(false, true)] };
        self.sketch.step(from, to, touches.into_iter().chain(test));
    }

    fn copy(&mut self, target: &Register, source: &Register, from: PlaceId, to: PlaceId) {
        match (target, source) {
            (Register::Rooms(cells), Register::Fixed(new)) => {
                cells.iter().for_each(|(old, _)| self.shift(target, *old, *new, None, from, to));
            }
            // Emptying and then filling costs the two domains added, where one step would cost them multiplied.
            (Register::Rooms(cells), _) => {
                let emptied = self.sketch.place();
                for (_, cell) in cells.iter() {
                    self.sketch.step(from, emptied, [cell.turns(true, false)]);
                }
                for (room, is_there) in source.rooms() {
                    if let Some(cell) = target.cell(room) {
                        self.sketch.step(emptied, to, is_there.into_iter().chain([cell.turns(false, true)]));
                    }
                }
            }
            _ => drop(self.sketch.step(from, to, [])),
        }
    }

    fn compare(&mut self, first: &Register, second: &Register, from: PlaceId, exits: Exits) {
        if let Register::Fixed(room) = second {
            return self.test_register(first, &Values::one(*room), from, exits);
        }
        for (room, is_there) in first.rooms() {
            let Some(cell) = second.cell(room) else {
                self.sketch.step(from, exits.no, is_there);
                continue;
            };
            for same in [true, false] {
                self.sketch.step(from, exits.on(same), is_there.into_iter().chain([cell.is(same)]));
            }
        }
    }
}
