//! The table of phrases, from which forms are read, written and offered.
//!
//! In a phrase's source, `<kind>` is a slot and `<kind:…>` gives it a first value; a kind with a capital is a list. What is
//! in `[…]` may be left out. In its wording, each `_` is a slot in turn, and `|` begins a line; one after `~` is shown
//! only if it is filled or asked for. A phrase whose name ends
//! in `'` is read but not offered. The first that fits is taken.

use super::Kind;
use super::List::{self, *};
use crate::base::source::Source;
use crate::front::syntax;
use std::sync::LazyLock;

const STORY: &[List] = &[Story];
const THINGS: &[List] = &[Room, Object];
const OWNERS: &[List] = &[Room, Object, Graph, Node];
const ACTING: &[List] = &[Story, Room];
const RESULTS: &[List] = &[Results];
const TESTS: &[List] = &[Conditions, Alternatives];

#[rustfmt::skip]
const TABLE: &[(&str, &[List], &str, &str)] = &[
    ("title", STORY, "title <text:A Story>[ by <text>];", "Title _|by _"),
    ("room", STORY, "room <new:place>[ <text>][ in <holder>] <Room>", "Room _|shown as _|~is in _|_"),
    ("object", STORY, "object <new:thing>[ <text>][ in <holder>] <Object>", "Thing _|shown as _|begins in _|_"),
    ("extend", STORY, "extend <extensible> <Room>", "More for _|_"),
    ("graph", STORY, "graph <new:plot> <Graph>", "Graph _|_"),
    ("node", &[Graph, Node], "[start ]node <new:stage>[ <text>] <Node>", "~The graph begins here _|Node _|shown as _|_"),
    ("start", STORY, "start <Results>", "At the start|_"),
    ("ending", STORY, "ending <new:finale> <verdict>;", "The ending _ _"),
    ("set", STORY, "<new:things> = <Set>", "The set _|_"),
    ("enum", STORY, "enum <new:kinds> <Values>", "The list of values _|_"),
    ("const", STORY, "const <new:AMOUNT> = <number:1>;", "The constant _ is _"),
    ("condition", STORY, "condition <new:ready> = <Conditions>;", "The condition _ means _"),
    ("function", STORY, "function <new:routine>() <Results>", "The routine _|_"),
    ("always", STORY, "assert always (<Conditions>)[ <text>];", "It must always be that _|~because _"),
    ("never", STORY, "assert never (<Conditions>)[ <text>];", "It must never be that _|~because _"),
    ("reachable", STORY, "assert reachable (<Conditions>)[ <text>];", "It must be possible that _|~because _"),

    ("description", THINGS, "<text:There is nothing special about it.>;", "Description _"),
    ("action", ACTING, "<Commands>[ instant][ strands <text>] <Results>", "When the player types|_|~takes no time _|~may strand them, since _|_"),
    ("node action", &[Node], "[global ]<Commands>[ instant][ strands <text>] <Results>", "~In inner nodes too _|When the player types|_|~takes no time _|~may strand them, since _|_"),
    ("when", &[Story, Room, Graph], "when (<Conditions>)[ strands <text>] <Results>", "As soon as _|~may strand the player, since _|_"),
    ("node when", &[Node], "[global ]when (<Conditions>)[ strands <text>] <Results>", "~In inner nodes too _|As soon as _|~may strand the player, since _|_"),
    ("before", &[Story, Room, Node], "before <Commands>[ strands <text>] <Results>", "Before the player types|_|~may strand them, since _|_"),
    ("enter", &[Story, Room, Node], "enter[ strands <text>] <Results>", "On entering|~may strand the player, since _|_"),
    ("exit", ACTING, "exit[ strands <text>] <Results>", "On leaving|~may strand the player, since _|_"),
    ("thread", STORY, "thread (<Conditions>)[ strands <text>] <Results>", "After each turn while _|~may strand the player, since _|_"),
    ("thread'", STORY, "thread[ strands <text>] <Results>", "After each turn|~may strand the player, since _|_"),
    ("states", OWNERS, "state <States>", "States, on or off|_"),
    ("counters", OWNERS, "counter <Counters>", "Counters|_"),
    ("timers", THINGS, "timer <Counters>", "Timers, which rise each turn|_"),
    ("choices", OWNERS, "choice <Choices>", "Choices of a value|_"),
    ("timelines", &[Room, Object, Graph], "timeline <Timelines>", "Timelines|_"),
    ("node timelines", &[Node], "[global ]timeline <Timelines>", "~In inner nodes too _|Timelines|_"),
    ("with", &[Node], "with <Starts>;", "Moves other graphs on entering|_"),
    ("storyboard", &[Node], "storyboard <text:The scene.><Media>;", "Storyboard _|_"),

    ("command", &[Commands], "(you, <words:something>)", "_"),
    ("state", &[States], "<new:done>[ = <truth>]", "_ begins _"),
    ("counter", &[Counters], "<new:amount> <number:0> <number:9>[ = <number>][ wraps]", "_ from _ to _ begins at _ wraps _"),
    ("timeline", &[Timelines], "<new:time> <number:5>[ strands <text>]", "_ lasts _ turns|~may strand the player, since _"),
    ("choice", &[Choices], "<new:kind> <enum>", "_ is one of _"),
    ("choice'", &[Choices], "<new> <enum> = <value>", "_ is one of _ and begins as _"),
    ("value", &[Values], "<new:plain>", "_"),
    ("member", &[Set], "<member>", "_"),
    ("exception", &[Set], "^<member>", "but not _"),
    ("start state", &[Starts], "<graph> <node>", "_ to _"),
    ("medium", &[Media], "<medium>", "_"),

    ("say", RESULTS, "<text:Something happens.>;", "Say _"),
    ("require", RESULTS, "require <Conditions>[ else <text>];", "Only if _|or else refuse with _"),
    ("walk", RESULTS, "move you to <room>;", "Send the player to _"),
    ("move", RESULTS, "move <thing> to <place>;", "Move _ to _"),
    ("move'", RESULTS, "move <thing> from <place> to <place>;", "Move _ from _ to _"),
    ("win", RESULTS, "+game.win;", "Win the game"),
    ("lose", RESULTS, "+game.lose;", "Lose the game"),
    ("end", RESULTS, "+game.<ending>;", "End with _"),
    ("on", RESULTS, "+?<state>;", "Turn on _"),
    ("off", RESULTS, "-?<state>;", "Turn off _"),
    ("on'", RESULTS, "+<state>;", "Turn on _ (it must be off)"),
    ("off'", RESULTS, "-<state>;", "Turn off _ (it must be on)"),
    ("choose", RESULTS, "<choice> = <value>;", "Make _ be _"),
    ("assign", RESULTS, "<counter> = <number:0>;", "Set _ to _"),
    ("raise", RESULTS, "raise <counter> by <number:1>;", "Raise _ by _"),
    ("lower", RESULTS, "lower <counter> by <number:1>;", "Lower _ by _"),
    ("raise'", RESULTS, "raise <counter>;", "Raise _ by one"),
    ("lower'", RESULTS, "lower <counter>;", "Lower _ by one"),
    ("add'", RESULTS, "<counter> += <number>;", "To _ add _"),
    ("subtract'", RESULTS, "<counter> -= <number>;", "From _ take _"),
    ("increment'", RESULTS, "<counter>++;", "Add one to _"),
    ("decrement'", RESULTS, "<counter>--;", "Take one from _"),
    ("becomes", RESULTS, "<graph> becomes <node>;", "Move the graph _ to _"),
    ("run", RESULTS, "start <timeline>;", "Start the timeline _"),
    ("pause", RESULTS, "pause <timeline>;", "Pause the timeline _"),
    ("resume", RESULTS, "resume <timeline>;", "Resume the timeline _"),
    ("halt", RESULTS, "stop <timeline>;", "Stop the timeline _"),
    ("if", RESULTS, "if (<Conditions>) <Results>[ else <Results>]", "If _|_|otherwise _"),
    ("chance", RESULTS, "chance <number:50>% <Results>[ else <Results>]", "By chance, _ times in 100|_|otherwise _"),
    ("once", RESULTS, "once <Results>[ else <Results>]", "The first time|_|after that _"),
    ("call", RESULTS, "<function>();", "Run the routine _"),
    ("describe", RESULTS, "describe <place:here>;", "Describe _"),
    ("stop", RESULTS, "stop;", "Do no more"),

    ("has", TESTS, "you contains <thing>", "the player has _"),
    ("lacks", TESTS, "!you contains <thing>", "the player lacks _"),
    ("present", TESTS, "here contains <thing>", "_ is here"),
    ("absent", TESTS, "!here contains <thing>", "_ is not here"),
    ("near", TESTS, "<thing> within here", "_ is within reach"),
    ("at", TESTS, "here == <room>", "the player is in _"),
    ("away", TESTS, "here != <room>", "the player is not in _"),
    ("holds", TESTS, "<holder> contains <thing>", "_ holds _"),
    ("holds not", TESTS, "!<holder> contains <thing>", "_ does not hold _"),
    ("is on", TESTS, "<state>", "_ is on"),
    ("is off", TESTS, "!<state>", "_ is off"),
    ("is chosen", TESTS, "<choice> == <value>", "the choice _ is _"),
    ("compare", TESTS, "<count> <relation> <number:1>", "the number _ is _ _"),
    ("is at", TESTS, "<graph> is <node>", "the graph _ is at _"),
    ("is not at", TESTS, "<graph> is not <node>", "the graph _ is not at _"),
    ("pace", TESTS, "<timeline> is <pace>", "the timeline _ is _"),
    ("named", TESTS, "<condition>", "the condition _ holds"),
    ("named not", TESTS, "!<condition>", "the condition _ does not hold"),
    ("any", &[Conditions], "(<Alternatives>)", "any of _"),
    ("any'", &[Conditions], "<Alternatives>", "any of _"),

    ("one_way", STORY, "use one_way(<room>, <direction>, <room>)[ strands <text>];", "A one-way passage|from _ going _ to _|~may strand the player, since _"),
    ("two_way", STORY, "use two_way(<room>, <direction>, <room>, <direction>)[ strands <text>];", "A passage both ways|from _ going _|to _ and back _|~may strand the player, since _"),
    ("locked_door", STORY, "use locked_door(<thing>, <thing>, <room>, <direction>, <room>, <direction>)[ strands <text>];", "A locked door|the door _ opens with _|from _ going _|to _ and back _|~may strand the player, since _"),
    ("compass", STORY, "use compass;", "Letters for the directions"),
    ("surroundings", STORY, "use surroundings(<set:portable>, <set:people>, <Conditions>);", "Looking around|lists the things _ and the people _|while the player can see, which needs _"),
    ("look'", STORY, "use look(<Results>, <set>);", "Looking|_|and then lists _"),
    ("inventory", STORY, "use inventory(<set>);", "The inventory|lists _"),
    ("take_and_drop", STORY, "use take_and_drop(<set>)[ strands <text>];", "Taking and dropping|any of _|~may strand the player, since _"),
    ("examine", STORY, "use examine(<set>);", "Examining|any of _"),
    ("container", STORY, "use container(<container>, <set:portable>);", "A container|_ opens, and takes any of _"),
    ("darkness", STORY, "use darkness(<set:dark_rooms>, <set:lamps>, <set:everything>);", "Darkness|in any of _ without one of _|hides _"),
    ("chair", STORY, "use chair(<thing>);", "A chair|_"),
    ("vehicle", STORY, "use vehicle(<thing>);", "A vehicle|_"),
    ("dialogue", STORY, "use dialogue(<thing>, <Results>);", "Someone to talk to|_ who begins|_"),
    ("topic", STORY, "use topic(<thing>, <text:the weather>, <Conditions>, <Results>)[ strands <text>];", "A topic of talk|_ can be asked about _ while _|and answers|_|~may strand the player, since _"),
    ("money", STORY, "use money(<text:coins>, <number:0>, <number:20>);", "Money|counted in _|the player has _ and at most _"),
    ("for_sale", STORY, "use for_sale(<holder>, <thing>, <number:1>)[ strands <text>];", "A shop that sells|_ sells _ for _|~may strand the player, since _"),
    ("wanted", STORY, "use wanted(<holder>, <thing>, <number:1>)[ strands <text>];", "A shop that buys|_ buys _ for _|~may strand the player, since _"),
    ("score", STORY, "use score(<number:10>);", "A score|out of _"),
    ("schedule", STORY, "use schedule(<thing>, <Conditions>, <room>);", "A schedule|_ whenever _|goes to _"),
    ("follower", STORY, "use follower(<thing>, <Conditions>);", "A follower|_ follows the player while _"),
    ("wanderer", STORY, "use wanderer(<thing>, <set:haunts>, <Conditions>);", "A wanderer|_ roams _ while _"),
];

pub static PHRASES: LazyLock<Vec<Phrase>> = LazyLock::new(|| {
    let phrase = |&(name, lists, source, wording)| Phrase { name, lists, source, wording, parts: parts(source) };
    TABLE.iter().map(phrase).collect()
});

#[derive(Debug)]
pub struct Phrase {
    pub name: &'static str,
    /// Those that it can be in.
    pub lists: &'static [List],
    source: &'static str,
    pub wording: &'static str,
    pub parts: Vec<Part>,
}

/// A slot and the words around it; or just words.
#[derive(Debug)]
pub struct Part {
    pub before: Words,
    pub kind: Option<Kind>,
    pub after: Words,
    pub first_value: &'static str,
    pub is_optional: bool,
}

#[derive(Debug)]
pub struct Words {
    pub text: &'static str,
    pub tokens: Vec<String>,
}

impl Phrase {
    pub fn named(name: &str) -> Option<&'static Phrase> {
        PHRASES.iter().find(|phrase| phrase.name == name)
    }

    pub fn offered_in(list: List) -> impl Iterator<Item = &'static Phrase> {
        PHRASES.iter().filter(move |phrase| phrase.lists.contains(&list) && !phrase.name.ends_with('\''))
    }

    pub fn is_a_block(&self) -> bool {
        self.source.starts_with("use ")
    }

    /// Whether a list has no use for two.
    pub fn is_single(&self) -> bool {
        matches!(self.name, "title" | "start" | "storyboard" | "with" | "enter" | "exit")
    }

    /// What a menu calls it.
    pub fn title(&self) -> String {
        let lines = self.wording.split('|').skip(usize::from(self.parts[0].is_optional));
        lines.take(1).collect::<String>().replace('_', "…")
    }

    /// Its source, given that of each slot in turn. One that is optional and empty is left out.
    pub fn written(&self, slots: &[String]) -> String {
        let (mut text, mut slots) = (String::new(), slots.iter());
        for part in &self.parts {
            let value = part.kind.and_then(|_| slots.next()).map_or("", String::as_str);
            if !part.is_optional || !value.is_empty() {
                text += &part.around(value);
            }
        }
        match self.name {
            "room" | "object" | "node" if text.ends_with(" { }") => format!("{};", text.trim_end_matches(" { }")),
            "set" => text + ";",
            _ => text,
        }
    }
}

impl Part {
    pub fn around(&self, value: &str) -> String {
        [self.before.text, if self.kind == Some(Kind::Flag) { "" } else { value }, self.after.text].concat()
    }
}

fn parts(source: &'static str) -> Vec<Part> {
    let mut parts = Vec::new();
    for (number, stretch) in source.split(['[', ']']).enumerate() {
        if number % 2 == 1 {
            let part = part(stretch);
            parts.push(Part { kind: part.kind.or(Some(Kind::Flag)), is_optional: true, ..part });
        } else {
            parts.extend(stretch.split_inclusive('>').map(part));
        }
    }
    parts
}

fn part(source: &'static str) -> Part {
    let words = |text: &'static str| {
        let source = Source::new("", text);
        let tokens = syntax::tokens(&source, source.files()[0].span);
        Words { text, tokens: tokens.iter().map(|lexeme| source.slice(lexeme.span).into()).collect() }
    };
    let (before, rest) = source.split_once('<').unwrap_or((source, ""));
    let (slot, after) = rest.split_once('>').unwrap_or_default();
    let (kind, first_value) = slot.split_once(':').unwrap_or((slot, ""));
    let kind = (!kind.is_empty()).then(|| Kind::named(kind));
    Part { before: words(before), kind, after: words(after), first_value, is_optional: false }
}
