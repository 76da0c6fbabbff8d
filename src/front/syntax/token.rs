//! The tokens of the language.

use crate::base::source::Span;
use logos::Logos;

#[derive(Logos, Clone, Copy, Debug, PartialEq, Eq)]
#[logos(skip r"\s+")]
#[logos(skip(r"//[^\n]*", allow_greedy = true))]
#[rustfmt::skip]
pub enum Token {
    #[regex(r"[\p{XID_Start}_]\p{XID_Continue}*")] Name,
    #[regex(r"\$[\p{XID_Start}_]\p{XID_Continue}*")] Parameter,
    #[regex(r"[0-9]+", priority = 3)] Number,
    /// A word such as `2nd`, which can be in a command but is not a name.
    #[regex(r"[0-9]\p{XID_Continue}*", priority = 1)] Numbered,
    /// Logos finds the opening quote and the lexer finds the end.
    #[regex(r#"["“”„«»‘’']"#)] Text,
    #[token("/*")] Comment,

    #[token("always")] Always,
    #[token("assert")] Assert,
    #[token("chance")] Chance,
    #[token("contains")] Contains,
    #[token("count")] Count,
    #[token("counter")] Counter,
    #[token("else")] Else,
    #[token("enter")] Enter,
    #[token("exit")] Exit,
    #[token("false")] False,
    #[token("for")] For,
    #[token("from")] From,
    #[token("function")] Function,
    #[token("here")] Here,
    #[token("if")] If,
    #[token("in")] In,
    #[token("location")] Location,
    #[token("move")] Move,
    #[token("never")] Never,
    #[token("object")] Object,
    #[token("reachable")] Reachable,
    #[token("require")] Require,
    #[token("room")] Room,
    #[token("start")] Start,
    #[token("state")] State,
    #[token("thread")] Thread,
    #[token("timer")] Timer,
    #[token("to")] To,
    #[token("true")] True,
    #[token("whenever")] Whenever,
    #[token("within")] Within,

    #[token("(")] OpenParen,
    #[token(")")] CloseParen,
    #[token("{")] OpenBrace,
    #[token("}")] CloseBrace,
    #[token(",")] Comma,
    #[token(";")] Semicolon,
    #[token(".")] Dot,
    #[token("^")] Caret,
    #[token("%")] Percent,
    #[token("!")] Not,
    #[token("&&")] And,
    #[token("||")] Or,
    #[token("=")] Assign,
    #[token("==")] Equal,
    #[token("!=")] NotEqual,
    #[token("<")] Less,
    #[token("<=")] AtMost,
    #[token(">")] Greater,
    #[token(">=")] AtLeast,
    #[token("+")] Plus,
    #[token("-")] Minus,
    #[token("+?")] PlusMaybe,
    #[token("-?")] MinusMaybe,
    #[token("+=")] PlusAssign,
    #[token("-=")] MinusAssign,
    #[token("++")] Increment,
    #[token("--")] Decrement,
    #[token("*")] Star,
    #[token("/")] Slash,
    // These two are in no rule. They are tokens so that the parser can suggest the doubled ones.
    #[token("&")] Ampersand,
    #[token("|")] Bar,

    // These are names, except where `context.rs` says otherwise.
    Stop, Words, Include, Condition, Enum, Choice, Ending, Once, Pick, Raise, Lower, By, Any, All, Before, Except,
    Graph, Node, When, With, Global, Storyboard, Timeline, Becomes, Is, Pause, Resume, Instant, Extend, Block, Use,
    Point, Director, Keep, Const, Title, Describe, Where, Wraps, Leads,
    /// A `%` between two numbers.
    Remainder,

    /// The body of a `block` or an argument of a `use`, which is read only once it has been copied into place.
    Passage,

    /// Put before a `}` whose `;` was left out, which keeps that option out of every statement's rule.
    Implied,
    /// Put first to make the one parser read a lone condition.
    ConditionMark,
}

#[rustfmt::skip]
pub const KEYWORDS: [&str; 31] = [
    "always", "assert", "chance", "contains", "count", "counter", "else", "enter", "exit", "false", "for", "from",
    "function", "here", "if", "in", "location", "move", "never", "object", "reachable", "require", "room", "start",
    "state", "thread", "timer", "to", "true", "whenever", "within",
];

impl Token {
    /// The token that `text` is, if it is exactly one.
    pub fn of(text: &str) -> Option<Token> {
        let mut lexer = Token::lexer(text);
        lexer.next()?.ok().filter(|_| lexer.span() == (0..text.len()))
    }
}

/// A token and where it stands.
#[derive(Clone, Copy, Debug)]
pub struct Lexeme {
    pub token: Token,
    pub span: Span,
}
