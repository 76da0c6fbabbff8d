//! A compiled ink story: instructions for a stack machine, and where each came from.

use super::runtime::output::Text;
use super::runtime::{Lists, Value};
use crate::base::source::Span;
use std::ops::Range;

/// The number of an instruction.
pub type Pc = u32;

macro_rules! ids {
    ($($(#[$doc:meta])* $name:ident),*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
        pub struct $name(pub u32);

        impl $name {
            pub fn index(self) -> usize {
                self.0 as usize
            }
        }
    )*};
}

ids!(
    GlobalId,
    /// A temporary's name. A divert keeps the frame, so one name is one variable in every knot.
    TempId,
    PlaceId,
    /// A place whose visits are counted.
    CounterId,
    ChoiceId,
    SequenceId
);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Op {
    /// Does nothing. It gives a branch an instruction of its own.
    Mark,
    /// Does nothing. Paths meet here, so it is a good place to compare states.
    Join,
    /// The same, at the start of a flow or a gather.
    Landing,
    Text(u32),
    Newline,
    Glue,
    BeginTag,
    EndTag,
    Print,
    BeginString,
    EndString,
    BeginLabel,
    EndLabel,

    Push(u32),
    Duplicate,
    Pop,
    Global(GlobalId),
    SetGlobal(GlobalId),
    ReferToGlobal(GlobalId),
    Temp(TempId),
    DeclareTemp(TempId),
    SetTemp(TempId),
    ReferToTemp(TempId),
    Visit(CounterId),
    Count(CounterId),
    TurnsSince(CounterId),
    /// The same two for a target on the stack.
    CountOfTarget,
    TurnsSinceTarget,
    Turns,
    ChoiceCount,
    Apply(Builtin),
    /// What the game supplies, from that entry of [`Code::supplies`].
    Supply(u32),
    Assert,

    Jump(Pc),
    JumpUnless(Pc),
    /// Skips as many instructions as the number of the alternative to show.
    Alternative(SequenceId),
    /// To that instruction, or to a target on the stack.
    Go(Way, Option<Pc>),
    Return,
    Onwards {
        has_a_target: bool,
    },
    Offer(ChoiceId),
    Done,
    End,
    /// There is no more content here.
    RunOut,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Way {
    Divert,
    Tunnel,
    Thread,
    Call,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Builtin {
    Add,
    Subtract,
    Multiply,
    Divide,
    Remainder,
    Negate,
    Equal,
    Unequal,
    Less,
    AtMost,
    Greater,
    AtLeast,
    Not,
    And,
    Or,
    Has,
    Lacks,
    Intersect,
    Min,
    Max,
    Pow,
    Floor,
    Ceiling,
    Int,
    Float,
    Random,
    SeedRandom,
    ListMin,
    ListMax,
    ListAll,
    ListCount,
    ListValue,
    ListInvert,
    ListRange,
    ListRandom,
    /// The item of that list with a given value.
    ListItem(u32),
}

impl Builtin {
    /// With its name and how many values it takes.
    pub const ALL: [(Builtin, &str, usize); 35] = [
        (Builtin::Add, "+", 2),
        (Builtin::Subtract, "-", 2),
        (Builtin::Multiply, "*", 2),
        (Builtin::Divide, "/", 2),
        (Builtin::Remainder, "mod", 2),
        (Builtin::Negate, "-", 1),
        (Builtin::Equal, "==", 2),
        (Builtin::Unequal, "!=", 2),
        (Builtin::Less, "<", 2),
        (Builtin::AtMost, "<=", 2),
        (Builtin::Greater, ">", 2),
        (Builtin::AtLeast, ">=", 2),
        (Builtin::Not, "not", 1),
        (Builtin::And, "&&", 2),
        (Builtin::Or, "||", 2),
        (Builtin::Has, "?", 2),
        (Builtin::Lacks, "!?", 2),
        (Builtin::Intersect, "^", 2),
        (Builtin::Min, "MIN", 2),
        (Builtin::Max, "MAX", 2),
        (Builtin::Pow, "POW", 2),
        (Builtin::Floor, "FLOOR", 1),
        (Builtin::Ceiling, "CEILING", 1),
        (Builtin::Int, "INT", 1),
        (Builtin::Float, "FLOAT", 1),
        (Builtin::Random, "RANDOM", 2),
        (Builtin::SeedRandom, "SEED_RANDOM", 1),
        (Builtin::ListMin, "LIST_MIN", 1),
        (Builtin::ListMax, "LIST_MAX", 1),
        (Builtin::ListAll, "LIST_ALL", 1),
        (Builtin::ListCount, "LIST_COUNT", 1),
        (Builtin::ListValue, "LIST_VALUE", 1),
        (Builtin::ListInvert, "LIST_INVERT", 1),
        (Builtin::ListRange, "LIST_RANGE", 3),
        (Builtin::ListRandom, "LIST_RANDOM", 1),
    ];

    pub fn name(self) -> &'static str {
        Builtin::ALL.iter().find(|own| own.0 == self).map_or("a list's name", |own| own.1)
    }

    pub fn arity(self) -> usize {
        use Builtin::*;
        match self {
            ListRange => 3,
            Negate | Not | Floor | Ceiling | Int | Float | SeedRandom => 1,
            ListMin | ListMax | ListAll | ListCount | ListValue | ListInvert | ListRandom | ListItem(_) => 1,
            _ => 2,
        }
    }
}

#[derive(Debug, Default)]
pub struct Code {
    /// The story begins at the first.
    pub ops: Vec<Op>,
    pub spans: Vec<Span>,
    pub texts: Vec<Text>,
    pub constants: Vec<Value>,
    pub globals: Vec<Global>,
    pub temps: Vec<String>,
    pub lists: Lists,
    pub places: Vec<Place>,
    /// The place of each counter.
    pub counters: Vec<PlaceId>,
    /// In the order of their instructions, with the top of the story first.
    pub flows: Vec<Flow>,
    pub choices: Vec<Choice>,
    pub sequences: Vec<Sequence>,
    pub supplies: Vec<Supply>,
    pub parts: Vec<Part>,
    pub conditions: Vec<Condition>,
    /// Where the top of the story runs out, if it does so before any gather. ink takes that for `-> DONE`.
    pub top_runs_out_at: Pc,
    /// Where the game chooses among the entry knots, if there are any.
    pub entries: Option<Pc>,
    /// The endings that are marked as good. If none is, all are.
    pub good_endings: Vec<Pc>,
    pub waivers: Vec<Waiver>,
    pub externals: Vec<External>,
}

#[derive(Debug)]
pub struct Global {
    pub name: String,
    pub span: Span,
    pub initial: Value,
    /// Whether a `LIST` declares it.
    pub is_a_definition: bool,
}

/// A knot, stitch, function, gather or choice.
#[derive(Debug)]
pub struct Place {
    /// With those of its knot and stitch. Empty if it has no label.
    pub name: String,
    pub entry: Pc,
    pub counter: Option<CounterId>,
}

/// The top of the story, a knot, a stitch or a function.
#[derive(Debug)]
pub struct Flow {
    pub name: String,
    pub header: Span,
    /// Its text, with that of its stitches.
    pub extent: Span,
    /// Its instructions, without those of its stitches.
    pub code: Range<Pc>,
    pub is_function: bool,
    pub parameters: usize,
    /// For a stitch, the number of its knot.
    pub parent: Option<usize>,
}

#[derive(Debug)]
pub struct Choice {
    pub span: Span,
    /// Its text, with `…` for what varies.
    pub title: String,
    pub body: Pc,
    /// What says that it is used up, unless it is sticky.
    pub once: Option<CounterId>,
    pub is_fallback: bool,
    /// Whether it is the game's, among the entry knots.
    pub is_an_entry: bool,
    pub conditions: Vec<Span>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Order {
    pub is_shuffled: bool,
    pub ending: Ending,
}

/// What a sequence does once it has shown everything.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ending {
    Repeat,
    Stay,
    Vanish,
}

#[derive(Clone, Copy, Debug)]
pub struct Sequence {
    pub order: Order,
    pub length: u32,
}

impl Sequence {
    /// How many alternatives it goes through before it ends or begins again. The one after them is shown from then on.
    pub fn round(self) -> u32 {
        self.length - u32::from(self.order.ending == Ending::Stay)
    }

    /// How far through its round it is, once it has been shown again.
    pub fn after(self, progress: u32) -> u32 {
        if self.order.ending == Ending::Repeat { (progress + 1) % self.length } else { self.round().min(progress + 1) }
    }
}

/// What an `EXTERNAL` may return, or the game set a variable to.
#[derive(Debug)]
pub enum Supply {
    Range(i64, i64),
    OneOf(Vec<Value>),
    /// The story uses it, and nothing says what it can be. It is taken to be a whole number.
    Undeclared,
}

#[derive(Debug)]
pub struct External {
    pub name: String,
    pub span: Span,
    /// The number of its flow, if the story has a function to stand in for it.
    pub fallback: Option<usize>,
    pub is_declared: bool,
    /// Whether the story does anything with its result but print it.
    pub is_used: bool,
}

/// Something written that a play may reach.
#[derive(Debug)]
pub struct Part {
    pub kind: PartKind,
    pub span: Span,
    /// The text of a choice is compiled twice, so there may be two.
    pub at: Vec<Pc>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum PartKind {
    Flow(usize),
    Text,
    Choice(ChoiceId),
    /// That a test comes out this way.
    Branch(bool),
    Alternative,
    Ending,
}

/// The instructions that work out a test, and the one that acts on it.
#[derive(Debug)]
pub struct Condition {
    pub code: Range<Pc>,
    pub decided_at: Pc,
}

#[derive(Debug)]
pub struct Waiver {
    pub code: String,
    pub written_at: Span,
    /// A line or a knot; `None` for the whole story.
    pub covers: Option<Span>,
}

impl Waiver {
    pub fn reaches(&self, span: Span) -> bool {
        self.covers.is_none_or(|covers| covers.touches(span.start))
    }
}

impl Code {
    pub fn op(&self, pc: Pc) -> Op {
        self.ops[pc as usize]
    }

    pub fn span(&self, pc: Pc) -> Span {
        self.spans[pc as usize]
    }

    /// The number of the flow that an instruction is in.
    pub fn flow_at(&self, pc: Pc) -> usize {
        self.flows.partition_point(|flow| flow.code.start <= pc) - 1
    }

    pub fn is_a_good_ending(&self, pc: Pc) -> bool {
        self.good_endings.is_empty() || self.good_endings.contains(&pc)
    }
}
