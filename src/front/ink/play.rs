//! A play as a record: the choices taken, and the luck of each turn.

use super::code::Code;
use super::runtime::{Game, Luck, Value, Watcher};

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Play {
    /// The first is the opening, and its choice means nothing.
    pub turns: Vec<Turn>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Turn {
    /// Its number among those on offer.
    pub choice: usize,
    pub luck: Vec<Value>,
}

impl<'c> Game<'c> {
    /// A game that has not begun, in which every luck can come up and a turn is cut off after `patience`.
    pub fn for_analysis(code: &'c Code, seed: u64, patience: usize) -> Game<'c> {
        let mut game = Game::new(code, Luck { ignores_seeds: true, ..Luck::from_seed(seed) });
        game.patience = patience;
        game
    }

    /// The same for a play that has been recorded.
    pub fn for_replay(code: &'c Code) -> Game<'c> {
        Game::for_analysis(code, 0, crate::base::limits::INK_STEPS)
    }

    /// Plays a turn, or with no choice the opening, and gives its record.
    pub fn play(&mut self, choice: Option<usize>, luck: &[Value], watcher: &mut impl Watcher) -> Turn {
        self.luck.script.extend(luck.iter().map(|value| (None, value.clone())));
        match choice {
            Some(index) => self.choose(index, watcher),
            None => self.begin(watcher),
        }
        self.luck.script.clear();
        Turn { choice: choice.unwrap_or(0), luck: self.luck.drawn.clone() }
    }
}

impl Play {
    pub fn choices(&self) -> usize {
        self.turns.len() - 1
    }

    /// Each turn's choice and luck.
    pub fn steps(&self) -> impl Iterator<Item = (Option<usize>, &[Value])> {
        self.turns.iter().enumerate().map(|(at, turn)| ((at > 0).then_some(turn.choice), &turn.luck[..]))
    }

    /// Plays it in a game that has not begun, showing that to `after` at the end of each turn.
    pub fn replay<'c>(
        &self,
        mut game: Game<'c>,
        watcher: &mut impl Watcher,
        mut after: impl FnMut(&Game<'c>),
    ) -> Game<'c> {
        for (choice, luck) in self.steps() {
            game.play(choice, luck, watcher);
            after(&game);
        }
        game
    }
}
