//! Saved games. A save holds the turns and not the state, so it can be undone, cannot hold a state that no play
//! reaches, and outlives most edits to the story.

use super::{Game, Response, Step};
use crate::base::diagnostic::Diagnostic;
use crate::model::Model;
use serde::{Deserialize, Serialize};

const FORMAT: &str = "nfg-save";
const VERSION: u32 = 1;

#[derive(Serialize, Deserialize)]
struct Heading {
    format: String,
    version: u32,
}

#[derive(Serialize, Deserialize)]
struct Save {
    #[serde(flatten)]
    heading: Heading,
    /// In decimal digits, since many readers of JSON round large numbers.
    dice: String,
    start_luck: Vec<bool>,
    turns: Vec<(String, Vec<bool>)>,
}

impl<'m> Game<'m> {
    /// The game as JSON text, for [`crate::Story::restore`].
    pub fn save(&self) -> String {
        let save = Save {
            heading: Heading { format: FORMAT.into(), version: VERSION },
            dice: self.dice.get_seed().to_string(),
            start_luck: self.path().start_luck.clone(),
            turns: self.path().steps.iter().map(|step| (step.command.clone(), step.luck.clone())).collect(),
        };
        serde_json::to_string(&save).expect("it is plain data")
    }

    pub(crate) fn restore(model: &'m Model, saved: &str) -> Result<Game<'m>, Diagnostic> {
        let damaged = |error: &dyn std::fmt::Display| Diagnostic::error(format!("this is not a saved game: {error}"));
        let saved = saved.trim_start_matches('\u{feff}');
        let Heading { format, version } = serde_json::from_str(saved).map_err(|error| damaged(&error))?;
        if format != FORMAT {
            return Err(damaged(&format!("its format is `{format}`")));
        } else if version != VERSION {
            return Err(Diagnostic::error(format!(
                "this game was saved in version {version} of the format, and only version {VERSION} can be read"
            )));
        }
        let Save { dice, start_luck, turns, .. } = serde_json::from_str(saved).map_err(|error| damaged(&error))?;
        let changed = |what: String| {
            Diagnostic::error(format!("{what} no longer plays as it did"))
                .help("it was saved from another story, or the story has changed")
        };
        let mut game = Game::new(model, &start_luck, 0);
        if game.opening().luck != start_luck {
            return Err(changed("the opening".into()));
        }
        for (turn, (command, luck)) in turns.into_iter().enumerate() {
            let step = Step { command, luck };
            let reply = game.play_step(&step);
            if reply.response != Response::Accepted || reply.luck != step.luck {
                return Err(changed(format!("turn {}, `{}`,", turn + 1, step.command)));
            }
        }
        game.dice.seed(dice.parse().map_err(|error| damaged(&error))?);
        Ok(game)
    }
}
