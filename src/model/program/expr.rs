//! Values and conditions. The constructors keep both in a normal form that every analysis relies on:
//! constants are folded, there is no "not", and a test of one variable is always [`Cond::Is`].

use super::{POSITION, ROOT, Value, Values, VarId};

/// A number or a thing.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Expr {
    Const(Value),
    Var(VarId),
    /// The room that directly contains a room which is not known until play.
    LocationOf(Box<Expr>),
    /// 1 if the condition holds, else 0.
    Truth(Box<Cond>),
    /// A constant plus terms, each a `Var` or a `Truth` and added or subtracted.
    Sum(Value, Vec<(Sign, Expr)>),
}

/// 1 or -1.
pub type Sign = Value;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Cond {
    Const(bool),
    Is(VarId, Values),
    /// A sum of several terms, or a `LocationOf`, is among the values.
    Among(Box<Expr>, Values),
    /// Whether two things, neither a constant, are the same equals `holds`.
    Same {
        things: Box<[Expr; 2]>,
        holds: bool,
    },
    /// Whether the first thing is inside the second, at any depth, equals `holds`.
    Within {
        things: Box<[Expr; 2]>,
        holds: bool,
    },
    All(Vec<Cond>),
    Any(Vec<Cond>),
}

impl Expr {
    pub const POSITION: Expr = Expr::Var(POSITION);

    pub fn thing(thing: usize) -> Expr {
        Expr::Const(thing as Value)
    }

    pub fn location_of(thing: Expr) -> Expr {
        match thing {
            Expr::Const(thing) if thing == ROOT as Value => Expr::Const(thing),
            Expr::Const(thing) => Expr::Var(thing as VarId),
            thing => Expr::LocationOf(Box::new(thing)),
        }
    }

    pub fn truth(cond: Cond) -> Expr {
        match cond {
            Cond::Const(holds) => Expr::Const(holds.into()),
            cond => Expr::Truth(Box::new(cond)),
        }
    }

    pub fn sum(parts: impl IntoIterator<Item = (Sign, Expr)>) -> Expr {
        let (mut constant, mut terms) = (0, Vec::new());
        for (sign, part) in parts {
            match part {
                Expr::Const(value) => constant += sign * value,
                Expr::Sum(value, inner) => {
                    constant += sign * value;
                    terms.extend(inner.into_iter().map(|(inner_sign, term)| (sign * inner_sign, term)));
                }
                term => terms.push((sign, term)),
            }
        }
        match terms[..] {
            [] => Expr::Const(constant),
            [(1, _)] if constant == 0 => terms.remove(0).1,
            _ => Expr::Sum(constant, terms),
        }
    }

    pub fn value(&self, read: &impl Fn(VarId) -> Value) -> Value {
        match self {
            Expr::Const(value) => *value,
            Expr::Var(var) => read(*var),
            Expr::LocationOf(thing) => read(thing.value(read) as VarId),
            Expr::Truth(cond) => cond.holds(read).into(),
            Expr::Sum(constant, terms) => {
                terms.iter().fold(*constant, |sum, (sign, term)| sum + sign * term.value(read))
            }
        }
    }

    pub fn each_read(&self, visit: &mut impl FnMut(Read)) {
        match self {
            Expr::Const(_) => {}
            Expr::Var(var) => visit(Read::Var(*var)),
            Expr::LocationOf(thing) => {
                visit(Read::AnyHolder);
                thing.each_read(visit);
            }
            Expr::Truth(cond) => cond.each_read(visit),
            Expr::Sum(_, terms) => terms.iter().for_each(|(_, term)| term.each_read(visit)),
        }
    }

    /// Visits the terms of each sum in it.
    pub fn each_sum(&self, visit: &mut impl FnMut(&[(Sign, Expr)])) {
        match self {
            Expr::Truth(cond) => cond.each_sum(visit),
            Expr::Sum(_, terms) => {
                visit(terms);
                terms.iter().for_each(|(_, term)| term.each_sum(visit));
            }
            _ => {}
        }
    }
}

/// Something that an expression looks at.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Read {
    Var(VarId),
    /// The location of a room that is not known until play.
    AnyHolder,
}

impl Cond {
    pub fn among(expr: Expr, values: Values) -> Cond {
        match expr {
            _ if values.is_empty() => Cond::Const(false),
            _ if values.complement().is_empty() => Cond::Const(true),
            Expr::Const(value) => Cond::Const(values.contains(value)),
            Expr::Var(var) => Cond::Is(var, values),
            Expr::Truth(cond) => match (values.contains(0), values.contains(1)) {
                (false, true) => *cond,
                (true, false) => cond.negated(),
                (either, _) => Cond::Const(either),
            },
            Expr::Sum(constant, mut terms) if terms.len() == 1 => {
                let (sign, term) = terms.remove(0);
                let values = values.shifted(-constant);
                Cond::among(term, if sign < 0 { values.negated() } else { values })
            }
            expr => Cond::Among(Box::new(expr), values),
        }
    }

    pub fn same_thing(a: Expr, b: Expr) -> Cond {
        match (a, b) {
            (Expr::Const(thing), other) | (other, Expr::Const(thing)) => Cond::among(other, Values::one(thing)),
            (a, b) if a == b => Cond::Const(true),
            (a, b) => Cond::Same { things: Box::new([a, b]), holds: true },
        }
    }

    pub fn within(inner: Expr, outer: Expr) -> Cond {
        let offscreen = Expr::thing(ROOT);
        if outer == offscreen {
            Cond::Const(true)
        } else if inner == offscreen {
            Cond::same_thing(outer, offscreen)
        } else {
            Cond::Within { things: Box::new([inner, outer]), holds: true }
        }
    }

    pub fn all(parts: impl IntoIterator<Item = Cond>) -> Cond {
        Cond::junction(parts, true)
    }

    pub fn any(parts: impl IntoIterator<Item = Cond>) -> Cond {
        Cond::junction(parts, false)
    }

    fn junction(parts: impl IntoIterator<Item = Cond>, is_all: bool) -> Cond {
        let mut kept = Vec::new();
        for part in parts {
            match part {
                Cond::Const(holds) if holds == is_all => {}
                Cond::Const(_) => return part,
                Cond::All(inner) if is_all => kept.extend(inner),
                Cond::Any(inner) if !is_all => kept.extend(inner),
                part => kept.push(part),
            }
        }
        match kept.len() {
            0 => Cond::Const(is_all),
            1 => kept.remove(0),
            _ if is_all => Cond::All(kept),
            _ => Cond::Any(kept),
        }
    }

    /// The parts that must all hold.
    pub fn conjuncts(&self) -> &[Cond] {
        if let Cond::All(parts) = self { parts } else { std::slice::from_ref(self) }
    }

    pub fn negated(&self) -> Cond {
        match self {
            Cond::Const(holds) => Cond::Const(!holds),
            Cond::Is(var, values) => Cond::Is(*var, values.complement()),
            Cond::Among(expr, values) => Cond::Among(expr.clone(), values.complement()),
            Cond::Same { things, holds } => Cond::Same { things: things.clone(), holds: !holds },
            Cond::Within { things, holds } => Cond::Within { things: things.clone(), holds: !holds },
            Cond::All(parts) => Cond::Any(parts.iter().map(Cond::negated).collect()),
            Cond::Any(parts) => Cond::All(parts.iter().map(Cond::negated).collect()),
        }
    }

    pub fn holds(&self, read: &impl Fn(VarId) -> Value) -> bool {
        match self {
            Cond::Const(holds) => *holds,
            Cond::Is(var, values) => values.contains(read(*var)),
            Cond::Among(expr, values) => values.contains(expr.value(read)),
            Cond::Same { things, holds } => (things[0].value(read) == things[1].value(read)) == *holds,
            Cond::Within { things, holds } => {
                let (mut room, outer) = (read(things[0].value(read) as VarId), things[1].value(read));
                while room != outer && room != ROOT as Value {
                    room = read(room as VarId);
                }
                (room == outer) == *holds
            }
            Cond::All(parts) => parts.iter().all(|part| part.holds(read)),
            Cond::Any(parts) => parts.iter().any(|part| part.holds(read)),
        }
    }

    pub fn each_sum(&self, visit: &mut impl FnMut(&[(Sign, Expr)])) {
        match self {
            Cond::Among(expr, _) => expr.each_sum(visit),
            Cond::All(parts) | Cond::Any(parts) => parts.iter().for_each(|part| part.each_sum(visit)),
            _ => {}
        }
    }

    pub fn holds_in(&self, state: &[Value]) -> bool {
        self.holds(&|var| state[var])
    }

    pub fn each_read(&self, visit: &mut impl FnMut(Read)) {
        match self {
            Cond::Const(_) => {}
            Cond::Is(var, _) => visit(Read::Var(*var)),
            Cond::Among(expr, _) => expr.each_read(visit),
            Cond::Same { things, .. } => things.iter().for_each(|thing| thing.each_read(visit)),
            Cond::Within { things, .. } => {
                visit(Read::AnyHolder);
                Expr::location_of(things[0].clone()).each_read(visit);
                things[1].each_read(visit);
            }
            Cond::All(parts) | Cond::Any(parts) => parts.iter().for_each(|part| part.each_read(visit)),
        }
    }
}
