//! The direction that a command names.

use super::Cell;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Bearing {
    /// One step right and down the page.
    Compass(Cell),
    Up,
    Down,
}

/// Each point's word, its letters, its arrow and its step.
pub const POINTS: [(&str, &str, char, Cell); 8] = [
    ("north", "n", '↑', [0, -1]),
    ("east", "e", '→', [1, 0]),
    ("south", "s", '↓', [0, 1]),
    ("west", "w", '←', [-1, 0]),
    ("northeast", "ne", '↗', [1, -1]),
    ("southeast", "se", '↘', [1, 1]),
    ("southwest", "sw", '↙', [-1, 1]),
    ("northwest", "nw", '↖', [-1, -1]),
];

impl Bearing {
    /// Of words that are a direction and no more.
    pub fn named(words: &str) -> Option<Bearing> {
        match &*words.replace([' ', '-', '_'], "") {
            "up" | "u" | "upstairs" => Some(Bearing::Up),
            "down" | "d" | "downstairs" => Some(Bearing::Down),
            word => {
                POINTS.iter().find(|point| [point.0, point.1].contains(&word)).map(|point| Bearing::Compass(point.3))
            }
        }
    }

    /// Of a direction after any verb, or none.
    pub fn of_command(command: &str) -> Option<Bearing> {
        Bearing::named(command).or_else(|| Bearing::named(command.split_once(' ')?.1))
    }

    pub fn on_compass(self) -> Option<Cell> {
        if let Bearing::Compass(step) = self { Some(step) } else { None }
    }

    pub fn step(self) -> Cell {
        match self {
            Bearing::Compass(step) => step,
            Bearing::Up => [0, -1],
            Bearing::Down => [0, 1],
        }
    }
}
