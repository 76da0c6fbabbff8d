//! The built-in player. It keeps nothing: each play is made afresh in the story as it now is.

use super::sheets::Key;
use super::study::Study;
use crate::base::budget::Budget;
use crate::base::source::Source;
use crate::front::ink::InkGame;
use crate::front::ink::transcript::choice_line;
use crate::model::ANY_WORDS;
use crate::model::play::{Outcome, Reply, Response};
use crate::questions::ink::InkQuestion;
use crate::questions::solve::{Question, Verdict};
use crate::story::{AnyStory, InkStory, Story};
use serde::{Deserialize, Serialize};

/// Each request plays them all again.
const MOST_TURNS: usize = 20_000;

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Play {
    /// The lines of a transcript to begin with.
    pub script: Vec<String>,
    /// What the writer has typed or chosen since.
    pub typed: Vec<String>,
    pub seed: u64,
}

#[derive(Default, Serialize)]
pub struct Played {
    /// Each line, after its kind.
    log: Vec<(&'static str, String)>,
    /// What can be done next: its label, and the line to send.
    choices: Vec<[String; 2]>,
    /// The keys of the room and of the active nodes, or of the knot.
    lit: Vec<String>,
    is_over: bool,
}

impl Played {
    fn not(reason: &str) -> Played {
        Played { log: vec![("remark", reason.into())], is_over: true, ..Played::default() }
    }
}

impl Play {
    pub(super) fn played(&self, study: &Study) -> Played {
        let repeats =
            |line: &String| line.rsplit_once('x').and_then(|(_, count)| count.trim().parse().ok()).unwrap_or(1);
        let turns = self.script.iter().chain(&self.typed).map(repeats).fold(0, usize::saturating_add);
        match study.story.as_deref() {
            _ if turns > MOST_TURNS => {
                Played::not("This is too long to replay here. `nfg check` prints it for `nfg play`.")
            }
            Ok(AnyStory::Nfg(story)) => self.in_nfg(story),
            Ok(AnyStory::Ink(story)) => self.in_ink(story, study),
            Err(_) => Played::not("The story has a mistake, and cannot be played yet."),
        }
    }

    fn in_nfg(&self, story: &Story) -> Played {
        let mut log = Vec::new();
        let show = |log: &mut Vec<_>, typed: Option<&str>, reply: &Reply| {
            let kind = match reply.response {
                Response::Accepted => "text",
                Response::Refused | Response::Unknown => "refused",
                Response::Fault(_) => "fault",
            };
            log.extend(typed.map(|typed| ("typed", typed.to_string())));
            log.extend(reply.text.iter().map(|text| (kind, text.clone())));
            log.extend(reply.broken_asserts.iter().map(|_| ("fault", "An assertion is false here.".into())));
        };
        let script = Source::new("", &self.script.join("\n"));
        let replay =
            story.replay(&script, self.seed, |step, reply| show(&mut log, step.map(|step| &*step.command), reply));
        let mut game = replay.game;
        if replay.error.is_some() && !matches!(replay.stopped_by, Some(Response::Fault(_))) {
            log.push(("remark", "The story has changed, and the replay stops here.".into()));
        }
        self.typed.iter().for_each(|line| show(&mut log, Some(line), &game.play(line)));

        let ending = game.ending().map(|name| format!(" Ending: {}.", name.replace('_', " "))).unwrap_or_default();
        match game.outcome() {
            Outcome::Playing => {}
            Outcome::Win => log.push(("ending", format!("You have won.{ending}"))),
            Outcome::Lose => log.push(("ending", format!("You have lost.{ending}"))),
        }
        let positions = game.positions();
        let nodes =
            positions.iter().flat_map(|own| own.nodes.iter().map(|node| Key::Node(own.graph.clone(), node.clone())));
        let room = game.location("you").map(|room| Key::Thing(room.into()));
        Played {
            log,
            choices: game
                .choices()
                .into_iter()
                .filter(|command| !command.contains(ANY_WORDS))
                .map(|command| [command; 2].map(String::from))
                .collect(),
            lit: room.into_iter().chain(nodes).map(|key| key.to_string()).collect(),
            is_over: game.outcome() != Outcome::Playing,
        }
    }

    fn in_ink(&self, story: &InkStory, study: &Study) -> Played {
        let (lines, mut log) = ([&self.script[..], &self.typed].concat(), Vec::new());
        let mut taken = lines.iter().filter(|line| !line.starts_with('@'));
        let show = |game: &InkGame| {
            let label = |line: &String| line.split_once(": ").map_or(line.clone(), |(_, label)| label.into());
            log.extend((game.turns() > 0).then(|| taken.next()).flatten().map(|line| ("typed", label(line))));
            let texts = game.lines().into_iter().filter(|line| !line.text.is_empty());
            log.extend(texts.map(|line| ("text", line.text.into_owned())));
            log.extend(game.warnings().iter().chain(game.fault()).map(|error| ("fault", error.message.clone())));
        };
        let (game, error) = story.replay(&Source::new("", &lines.join("\n")), self.seed, show);
        log.extend(error.map(|_| ("remark", "The story has changed, and the replay stops here.".into())));
        log.extend(game.has_ended().then(|| ("ending", "The end.".into())));
        let choices = game.choices().into_iter().enumerate();
        let choices = Vec::from_iter(choices.map(|(index, own)| [own.text.to_string(), choice_line(index, &own.text)]));
        let lit = game.place().and_then(|span| study.subject_at(span).0).map(String::from);
        Played { log, is_over: choices.is_empty(), choices, lit: lit.into_iter().collect() }
    }
}

/// A transcript that gets to a room, a node or a knot; or why there is none.
pub fn route(story: &AnyStory, key: &str, budget: &Budget) -> Result<Vec<String>, String> {
    const NOWHERE: &str = "That is no place to play from.";
    let (verdict, lines) = match (story, key.parse().map_err(|()| NOWHERE)?) {
        (AnyStory::Ink(story), Key::Knot(name)) if story.code().flows[1..].iter().any(|flow| flow.name == name) => {
            let found = story.solve(InkQuestion { goal: Some(&name), shortest: false }, budget).map_err(|_| NOWHERE)?;
            (found.verdict, found.path.map(|path| path.lines()))
        }
        (AnyStory::Ink(_), _) => return Ok(Vec::new()),
        (AnyStory::Nfg(story), key) => {
            let goal = match key {
                Key::Thing(room) => format!("here == {room}"),
                Key::Node(graph, node) => format!("{graph} is {node}"),
                _ => return Err(NOWHERE.into()),
            };
            let goal = story.goal(&Source::new("", &goal)).map_err(|_| NOWHERE)?;
            let found = story
                .solve(&Question { goal: Some(goal), ..Question::default() }, budget)
                .map_err(|error| error.message)?;
            (found.verdict, found.paths.first().map(|path| path.lines()))
        }
    };
    lines.ok_or_else(|| match verdict {
        Verdict::Unwinnable => "It is proved that no player can be there when a turn ends.".into(),
        _ => "No way there was found in the time allowed. There may still be one.".into(),
    })
}
