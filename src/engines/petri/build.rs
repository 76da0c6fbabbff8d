//! Builds the net statement by statement. Each is a subnet between two places for the control.

use super::registers::{Cell, Register, Sketch};
use super::*;

use crate::base::limits;
use crate::model::program::*;

/// The net would pass [`limits::NET_NODES`].
#[derive(Debug)]
pub struct TooLarge;

/// What to call the places of a net. The builder only passes the words on.
pub trait Legend {
    fn variable(&self, var: VarId) -> &str;
}

/// Where the control goes if a test holds, and if it does not.
#[derive(Clone, Copy)]
pub struct Exits {
    pub yes: PlaceId,
    pub no: PlaceId,
}

impl Exits {
    pub fn on(self, holds: bool) -> PlaceId {
        if holds { self.yes } else { self.no }
    }

    pub fn when(self, holds: bool) -> Exits {
        Exits { yes: self.on(holds), no: self.on(!holds) }
    }
}

pub struct Builder<'t> {
    pub task: &'t Task<'t>,
    pub legend: &'t dyn Legend,
    pub sketch: Sketch,
    /// Two working registers for rooms, which hold the root when not in use.
    pub cursors: [Option<Register>; 2],
    /// For each, the entry and the exit of the subnet that takes it one level out.
    pub climbs: [Option<(PlaceId, PlaceId)>; 2],
    /// Working registers for sums, one for each level of a sum within a sum, which hold 0 when not in use.
    pub accumulators: Vec<Vec<Cell>>,
    pub sums_open: usize,
    /// The entry and the exit of each routine that has been called.
    routines: Vec<Option<(PlaceId, PlaceId)>>,
}

pub fn build(task: &Task, legend: &dyn Legend) -> Result<Net, TooLarge> {
    let placed = (!task.signature.scripts.is_empty()).then(|| super::queue::with_places(task));
    let task = placed.as_ref().unwrap_or(task);
    let routines = vec![None; task.routines.len()];
    let mut builder = Builder {
        task,
        legend,
        sketch: Sketch::default(),
        cursors: [None, None],
        climbs: [None, None],
        accumulators: Vec::new(),
        sums_open: 0,
        routines,
    };
    for name in ["idle", "win", "lose", "refused", "fault"] {
        builder.sketch.named_place(name, false);
    }
    for var in 0..task.domains.len() {
        let register = builder.register_for(var);
        builder.sketch.net.registers.push(register);
        builder.check_size()?;
    }
    builder.turns()?;
    Ok(builder.sketch.net)
}

impl Builder<'_> {
    pub fn check_size(&self) -> Result<(), TooLarge> {
        if self.sketch.net.nodes() > limits::NET_NODES { Err(TooLarge) } else { Ok(()) }
    }

    pub fn register(&self, var: VarId) -> Register {
        self.sketch.net.registers[var].clone()
    }

    fn register_for(&mut self, var: VarId) -> Register {
        let (legend, domain, initial) = (self.legend, &self.task.domains[var], self.task.initial[var]);
        let (name, kind) = self
            .task
            .signature
            .roles
            .get(var)
            .map_or(("(scripts waiting)", Role::Scratch), |&role| (legend.variable(var), role));
        let (least, most) = domain.bounds().unwrap_or_default();
        if least == most {
            Register::Fixed(initial)
        } else if kind.holds_a_place() {
            self.room_register(name, domain, initial)
        } else if kind == Role::Flag {
            Register::Binary { least, bits: [self.sketch.cell(name, &format!("!{name}"), initial == 1)].into() }
        } else {
            let name = if least == 0 { name.into() } else { format!("{name}{:+}", -least) };
            self.sketch.binary(&name, least, most, initial)
        }
    }

    fn turns(&mut self) -> Result<(), TooLarge> {
        let (task, ending) = (self.task, self.task.signature.ending);
        let [acted, settled, ended] =
            ["action done", "turn done", "story over"].map(|name| self.sketch.named_place(name, false));
        self.test(&task.signature.playing(), settled, Exits { yes: IDLE, no: ended })?;
        self.test(&task.signature.won(), ended, Exits { yes: WIN, no: LOSE })?;
        self.block(&task.after_turn, acted, settled)?;

        let mut entry = [IDLE, WIN, LOSE][task.initial[ending] as usize];
        if !task.start.is_empty() {
            entry = self.sketch.named_place("before start", false);
            self.block(&task.start, entry, settled)?;
        }
        self.sketch.net.entry = entry;
        self.sketch.net.initial.set(entry as usize, true);

        let here = self.register(POSITION);
        for candidate in &task.moves {
            let done = if candidate.takes_time { acted } else { settled };
            let begun = if candidate.body.is_empty() { done } else { self.sketch.place() };
            self.sketch.site = Site::default();
            let barred = task.domains[POSITION].without(&candidate.scope);
            let (mut typed, mut in_scope) = (begun, Vec::new());
            match (candidate.scope.only().and_then(|room| here.holding(room)), &here) {
                (Some(touches), _) => in_scope = touches,
                (None, Register::Rooms(_)) => {
                    in_scope.extend(barred.iter().filter_map(|room| here.cell(room)).map(|cell| cell.is(false)))
                }
                _ if barred.is_empty() => {}
                _ => {
                    typed = self.sketch.place();
                    self.test_register(&here, &barred, typed, Exits { yes: REFUSED, no: begun });
                }
            }
            self.sketch.step(IDLE, typed, in_scope).label = Label::Command(candidate.action);
            if begun != done {
                self.block(&candidate.body, begun, done)?;
            }
        }
        self.check_size()
    }

    fn block(&mut self, block: &[Stmt], from: PlaceId, to: PlaceId) -> Result<(), TooLarge> {
        let stops = self.sketch.chain(block.len(), from, to);
        block.iter().zip(stops).try_for_each(|(stmt, (from, to))| self.statement(stmt, from, to))
    }

    /// The place from which `block` runs on to `to`.
    fn leading_to(&mut self, block: &[Stmt], to: PlaceId) -> Result<PlaceId, TooLarge> {
        if block.is_empty() {
            return Ok(to);
        }
        let (from, site) = (self.sketch.place(), self.sketch.site);
        self.block(block, from, to)?;
        self.sketch.site = site;
        Ok(from)
    }

    fn statement(&mut self, stmt: &Stmt, from: PlaceId, to: PlaceId) -> Result<(), TooLarge> {
        self.sketch.site = stmt.site;
        match &stmt.kind {
            StmtKind::Say(_) | StmtKind::Mark(_) | StmtKind::Assert(..) => drop(self.sketch.step(from, to, [])),
            StmtKind::Set(var, value)
                if self.task.signature.roles.get(*var).is_some_and(|role| role.holds_a_place()) =>
            {
                self.set_room(*var, value, from, to)?
            }
            StmtKind::Set(var, value) => self.set_number(*var, value, from, to)?,
            StmtKind::Guard(cond, Failure::Refusal(_)) => self.test(cond, from, Exits { yes: to, no: REFUSED })?,
            StmtKind::Guard(cond, Failure::Fault(_)) => self.test(cond, from, Exits { yes: to, no: FAULT })?,
            StmtKind::If(arms, otherwise) => {
                let last = self.leading_to(otherwise, to)?;
                for ((cond, body), (from, no)) in arms.iter().zip(self.sketch.chain(arms.len(), from, last)) {
                    let yes = self.leading_to(body, to)?;
                    self.test(cond, from, Exits { yes, no })?;
                }
            }
            StmtKind::Chance { then, otherwise, .. } => {
                for (lucky, branch) in [(true, then), (false, otherwise)] {
                    let head = self.leading_to(branch, to)?;
                    self.sketch.step(from, head, []).label = Label::Luck(lucky);
                }
            }
            StmtKind::Call(routine) => {
                let subnet = self.routine(*routine)?;
                self.sketch.site = stmt.site;
                self.sketch.call(subnet, from, to);
            }
            StmtKind::Settle(scripts) => {
                let move_up = self.task.routines.len() - 1;
                for (&(flag, routine), (next, no)) in scripts.iter().zip(self.sketch.chain(scripts.len(), from, to)) {
                    let yes =
                        self.leading_to(&[move_up, routine].map(|called| stmt.with(StmtKind::Call(called))), from)?;
                    self.test(&Cond::Is(flag, Values::one(1)), next, Exits { yes, no })?;
                }
            }
        }
        self.check_size()
    }

    /// A routine's one subnet.
    fn routine(&mut self, routine: RoutineId) -> Result<(PlaceId, PlaceId), TooLarge> {
        if let Some(ends) = self.routines[routine] {
            return Ok(ends);
        }
        let (entry, exit) = (self.sketch.place(), self.sketch.place());
        self.routines[routine] = Some((entry, exit));
        self.block(&self.task.routines[routine], entry, exit)?;
        Ok((entry, exit))
    }

    pub fn test(&mut self, cond: &Cond, from: PlaceId, exits: Exits) -> Result<(), TooLarge> {
        match cond {
            Cond::Const(holds) => drop(self.sketch.step(from, exits.on(*holds), [])),
            Cond::Is(var, values) => self.test_register(&self.register(*var), values, from, exits),
            Cond::Among(expr, values) if matches!(**expr, Expr::LocationOf(_)) => {
                self.test_room(expr, values, from, exits)?
            }
            Cond::Among(sum, values) => self.test_sum(sum, values, from, exits)?,
            Cond::Same { things, holds } => self.test_same(things, from, exits.when(*holds))?,
            Cond::Within { things, holds } => self.test_within(things, from, exits.when(*holds))?,
            Cond::All(parts) | Cond::Any(parts) => {
                let is_all = matches!(cond, Cond::All(_));
                for (part, (from, next)) in parts.iter().zip(self.sketch.chain(parts.len(), from, exits.on(is_all))) {
                    self.test(part, from, Exits { yes: next, no: exits.on(!is_all) }.when(is_all))?;
                }
            }
        }
        self.check_size()
    }

    pub fn test_register(&mut self, register: &Register, values: &Values, from: PlaceId, exits: Exits) {
        match register {
            Register::Fixed(value) => drop(self.sketch.step(from, exits.on(values.contains(*value)), [])),
            Register::Binary { least, bits } => self.test_bits(bits, *least, &mut Vec::new(), values, from, exits),
            Register::Rooms(cells) => {
                let (single, holds) = (values.only().map(|room| (room, true)))
                    .or(values.complement().only().map(|room| (room, false)))
                    .unzip();
                if let Some((cell, holds)) = single.and_then(|room| register.cell(room)).zip(holds) {
                    self.sketch.step(from, exits.on(holds), [cell.is(true)]);
                    self.sketch.step(from, exits.on(!holds), [cell.is(false)]);
                } else {
                    for (room, cell) in cells.iter() {
                        self.sketch.step(from, exits.on(values.contains(*room)), [cell.is(true)]);
                    }
                }
            }
        }
    }
}
