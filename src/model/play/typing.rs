//! Playing what a player types: a command of the story's, words that come to one, or a request such as "undo".

use super::game::scripted;
use super::{Game, Outcome, Reply, Response};
use crate::base::words::near_misses;
use crate::model::interpreter::Luck;
use crate::model::parser::{Clause, Familiar, Meaning, Pending, Scene, english, is_all, words_in};
use crate::model::*;
use std::collections::VecDeque;

/// What the next line may refer to.
#[derive(Clone, Default)]
pub struct Context<'m> {
    /// Left until it is needed, since most games are replays that never do.
    pub familiar: Option<Familiar>,
    pending: Option<Pending>,
    last: Vec<String>,
    /// The last few things typed, in which to look for what "it" is.
    said: VecDeque<Vec<String>>,
    before_restart: Option<Box<Game<'m>>>,
}

impl Context<'_> {
    fn note(&mut self, words: &[String]) {
        const REMEMBERED: usize = 8;
        self.said.push_front(words.to_vec());
        self.said.truncate(REMEMBERED);
    }
}

impl<'m> Game<'m> {
    /// Plays what a player has typed, which may be several turns or none, drawing luck from the game's seed.
    pub fn play(&mut self, line: &str) -> Reply {
        self.play_typed(line, &[])
    }

    /// The same, with the first luck given.
    pub fn play_typed(&mut self, line: &str, luck: &[bool]) -> Reply {
        let mut dice = self.dice.clone();
        let reply = self.answer(line, &mut scripted(luck, &mut dice));
        self.dice = dice;
        reply
    }

    /// The commands here that are about nothing that the player has not met, sorted.
    pub fn known_commands(&self) -> Vec<&'m str> {
        let familiar = self.context.familiar.clone().unwrap_or_else(|| self.recall());
        let scene = Scene { model: self.model(), state: self.state(), familiar: &familiar };
        let known = hashbrown::HashSet::<&str>::from_iter(scene.known_forms().map(|form| &*form.command));
        self.commands().into_iter().filter(|command| known.contains(command)).collect()
    }

    /// Those of [`Game::known_commands`] that an unknown one is probably a slip for.
    pub fn suggestions(&self, command: &str) -> Vec<&'m str> {
        let typed = spelling(command);
        near_misses(&typed, self.known_commands()).into_iter().filter(|&known| known != typed).collect()
    }

    fn recall(&self) -> Familiar {
        let (model, mut familiar) = (self.model(), Familiar::default());
        let mut game = Game::new(model, &self.path().start_luck, 0);
        familiar.learn(model, &game.opening().text, game.state());
        for step in &self.path().steps {
            familiar.learn(model, &game.play_step(step).text, game.state());
        }
        familiar
    }

    fn scene(&mut self) -> Scene<'_> {
        let familiar = self.context.familiar.take().unwrap_or_else(|| self.recall());
        self.context.familiar = Some(familiar);
        Scene {
            model: self.model(),
            state: self.state(),
            familiar: self.context.familiar.as_ref().expect("it has been set"),
        }
    }

    fn answer(&mut self, line: &str, luck: Luck) -> Reply {
        let (pending, mut words) = (self.context.pending.take(), words_in(line));
        let exists = self.outcome() == Outcome::Playing
            && self.is_for_the_player(line)
            && self.model().action_for(line, self.state()).is_some();
        if exists {
            return self.play_as_written(line, &words, luck);
        }
        while words.pop_if(|word| word == "then").is_some() {}
        if let Some(reply) = self.grant(&words.join(" ")) {
            return reply;
        } else if self.outcome() != Outcome::Playing {
            return Reply::undone(Response::Unknown, "The story has ended.");
        } else if words.is_empty() {
            return Reply::undone(Response::Unknown, english::HELP);
        } else if let Some(meaning) = pending.and_then(|pending| self.scene().go_on(pending, &words)) {
            return self.carry_out(meaning, luck);
        }
        let mut reply = None::<Reply>;
        for clause in self.clauses(&words) {
            let meaning = self.meaning(&clause);
            let next = self.carry_out(meaning, luck);
            let goes_on = next.response == Response::Accepted && self.outcome() == Outcome::Playing;
            reply = Some(next.after(reply));
            if !goes_on {
                break;
            }
        }
        reply.unwrap_or_else(|| Reply::undone(Response::Unknown, english::HELP))
    }

    /// If it is refused, the same words may yet mean something nearer to hand.
    fn play_as_written(&mut self, line: &str, words: &[String], luck: Luck) -> Reply {
        // A refusal may name what the player has not met, so it is not learnt from until it is sure to be shown.
        let familiar = self.context.familiar.take();
        let mut reply = self.carry_out(Meaning::Commands(vec![line.into()]), luck);
        self.context.familiar = familiar;
        if reply.response == Response::Refused {
            let (meaning, scene) = (self.meaning(words), self.scene());
            let is_better = |command: &String| {
                scene
                    .action(command)
                    .is_some_and(|action| Some(action) != scene.action(line) && scene.refusal(action).is_none())
            };
            if matches!(&meaning, Meaning::Commands(commands) if commands.iter().all(is_better)) {
                return self.carry_out(meaning, luck);
            } else if scene.would_give_away(line) {
                (reply.text, reply.meant) = (vec![scene.explain(words)], Vec::new());
                return reply;
            }
        } else {
            self.context.note(words);
        }
        self.learn(&reply);
        reply
    }

    fn grant(&mut self, request: &str) -> Option<Reply> {
        let is_at_the_start = self.turns() == 0;
        let text = match request {
            "help" => english::HELP.into(),
            "undo" => match self.context.before_restart.take_if(|_| is_at_the_start) {
                Some(earlier) => {
                    *self = *earlier;
                    "You are back where you were before the restart.".into()
                }
                None => self.undo().map_or("There is nothing to undo.", |_| "The last turn is undone.").into(),
            },
            "restart" => {
                let fresh = Game::new(self.model(), &[], self.dice.u64(..));
                let mut earlier = std::mem::replace(self, fresh);
                let older = earlier.context.before_restart.take();
                self.context.before_restart = if earlier.turns() > 0 { Some(Box::new(earlier)) } else { older };
                [&["The story begins again. \"undo\" takes that back.".into()], &self.opening().text[..]]
                    .concat()
                    .join("\n")
            }
            _ => return None,
        };
        Some(Reply::undone(Response::Unknown, &text))
    }

    /// Splits a line at "then", and at "and", after which the verb may be left out.
    fn clauses(&mut self, words: &[String]) -> Vec<Vec<String>> {
        let (scene, mut clauses) = (self.scene(), Vec::new());
        for sentence in words.split(|word| word == "then") {
            let has_all = sentence.iter().any(|word| is_all(word));
            let mut verb = Vec::new();
            for part in sentence.split(|word| word == "and" && !has_all).filter(|part| !part.is_empty()) {
                let clause = Clause::of(part);
                let is_a_noun = clause.nouns.is_empty() && scene.subject(&[&verb, part].concat()).is_some();
                if verb.is_empty() || scene.is_a_verb(&clause) && !is_a_noun {
                    verb = words_in(&clause.verb);
                    clauses.push(part.to_vec());
                } else {
                    clauses.push([&verb, part].concat());
                }
            }
        }
        clauses
    }

    fn meaning(&mut self, words: &[String]) -> Meaning {
        if matches!(&*words.join(" "), "again" | "g") {
            let last = self.context.last.clone();
            return if last.is_empty() {
                Meaning::Failure("There is nothing to repeat.".into())
            } else {
                Meaning::Commands(last)
            };
        }
        let (said, mut plain) = (self.context.said.clone(), Vec::new());
        let scene = self.scene();
        let it = said.iter().find_map(|words| scene.subject(words));
        let is_a_pronoun = |word: &&String| matches!(word.as_str(), "it" | "them" | "him" | "her");
        let has_a_noun = |words: &[String]| Clause::of(words).nouns.iter().any(|noun| !is_a_pronoun(&&noun.0));
        // Only one can stand for the last thing named. Any other is taken for someone who is plain to see.
        let can_stand = |word: &&String| {
            if word.starts_with('h') { !has_a_noun(words) } else { !words.iter().any(|word| is_all(word)) }
        };
        let standing = words.iter().filter(is_a_pronoun).filter(can_stand).min_by_key(|word| word.starts_with('h'));
        for word in words {
            match (standing == Some(word), it) {
                (true, Some(thing)) => plain.extend(words_in(&scene.model.things[thing].name)),
                (true, None) => return Meaning::Failure(format!("Say what you mean by \"{word}\".")),
                _ if is_a_pronoun(&word) => {}
                _ => plain.push(word.clone()),
            }
        }
        let mut meaning = scene.understand(&plain);
        if matches!(meaning, Meaning::Failure(_)) {
            let corrected = scene.corrected(&plain);
            if let better @ (Meaning::Commands(_) | Meaning::Question(..)) = scene.understand(&corrected) {
                (meaning, plain) = (better, corrected);
            }
        }
        // A command with a `*` is fitted only by its words.
        let is_a_pattern = matches!(meaning, Meaning::Failure(_))
            && scene.action(&plain.join(" ")).is_some()
            && !scene.would_give_away(&plain.join(" "));
        self.context.note(&plain);
        if is_a_pattern { Meaning::Commands(vec![plain.join(" ")]) } else { meaning }
    }

    fn carry_out(&mut self, meaning: Meaning, luck: Luck) -> Reply {
        let commands = match meaning {
            Meaning::Commands(commands) => commands,
            Meaning::Failure(reason) => return Reply::undone(Response::Unknown, &reason),
            Meaning::Question(question, pending) => {
                self.context.pending = Some(pending);
                return Reply::undone(Response::Unknown, &question);
            }
        };
        let mut reply = None;
        for command in &commands {
            if reply.is_none() || self.outcome() == Outcome::Playing {
                reply = Some(self.play_with_luck(command, luck).after(reply));
            }
        }
        self.context.last = commands;
        reply.expect("there is a command")
    }
}
