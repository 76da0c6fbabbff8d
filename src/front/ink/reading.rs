//! A game as a reader or a program plays it.

use super::code::Code;
use super::faults::{self, Trail};
use super::runtime::output::InkLine;
use super::runtime::{Game, Luck, Status, Value};
use super::transcript;
use crate::base::diagnostic::Diagnostic;
use crate::base::source::{Source, Span};

/// A play of an ink story.
#[derive(Clone)]
pub struct InkGame<'s> {
    game: Game<'s>,
    source: &'s Source,
    slips: Vec<Diagnostic>,
    fault: Option<Diagnostic>,
}

impl<'s> InkGame<'s> {
    fn new(code: &'s Code, source: &'s Source, seed: u64) -> InkGame<'s> {
        InkGame { game: Game::new(code, Luck::from_seed(seed)), source, slips: Vec::new(), fault: None }
    }

    pub(crate) fn begin(code: &'s Code, source: &'s Source, seed: u64) -> InkGame<'s> {
        let mut game = InkGame::new(code, source, seed);
        game.turn(None, &[]);
        game
    }

    pub(crate) fn replay(
        code: &'s Code,
        source: &'s Source,
        transcript: &Source,
        seed: u64,
        mut watch: impl FnMut(&InkGame),
    ) -> (InkGame<'s>, Option<Diagnostic>) {
        let mut game = InkGame::new(code, source, seed);
        let played = transcript::entries(transcript).iter().try_for_each(|entry| {
            let (choice, luck) = entry.read(transcript, &game.game)?;
            game.turn(choice, &luck);
            watch(&game);
            entry.misfit(&luck, &game.game).map_or(Ok(()), Err)
        });
        (game, played.err())
    }

    fn turn(&mut self, choice: Option<usize>, luck: &[Value]) {
        let (code, mut trail) = (self.game.code, Trail::default());
        self.game.play(choice, luck, &mut trail);
        self.slips = trail.slips.iter().map(|&pc| faults::slip(pc, code)).collect();
        self.fault = faults::stoppage(&self.game, &trail, self.source).filter(|_| !self.game.ran_out_unnoticed());
    }

    /// What the last turn printed.
    pub fn lines(&self) -> Vec<InkLine<'s>> {
        self.game.lines()
    }

    /// Those on offer. There are none once the story has stopped.
    pub fn choices(&self) -> Vec<InkLine<'s>> {
        let offered = if self.game.goes_on() { self.game.offers.len() } else { 0 };
        (0..offered).map(|index| self.game.label(index)).collect()
    }

    /// Takes a choice by its number from 0. False if there is no such choice.
    pub fn choose(&mut self, index: usize) -> bool {
        let is_offered = self.game.goes_on() && index < self.game.offers.len();
        if is_offered {
            self.turn(Some(index), &[]);
        }
        is_offered
    }

    /// The number of the choice that a line of a transcript names.
    pub fn choice_named(&self, line: &str) -> Result<usize, Diagnostic> {
        transcript::choice_named(line, &self.game)
    }

    /// Where in the story its error is, or else the first choice on offer.
    pub fn place(&self) -> Option<Span> {
        let offer = self.game.offers.first().map(|offer| self.game.code.choices[offer.choice.index()].span);
        self.fault.as_ref().and_then(Diagnostic::span).or(offer)
    }

    /// How many choices have been taken.
    pub fn turns(&self) -> usize {
        self.game.memory.turns as usize
    }

    /// Whether the last turn came to an ending.
    pub fn has_ended(&self) -> bool {
        self.fault.is_none() && self.game.status != Status::Choosing
    }

    /// The error that has stopped the story, if one has. It points into the story.
    pub fn fault(&self) -> Option<&Diagnostic> {
        self.fault.as_ref()
    }

    /// What was wrong in the last turn without stopping the story, such as a false assertion.
    pub fn warnings(&self) -> &[Diagnostic] {
        &self.slips
    }
}
