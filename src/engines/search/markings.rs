//! The markings of the Petri net as a space to search: the paper's baseline.

use super::{Space, Turn, Turns};
use crate::base::budget::{Budget, Stop};
use crate::engines::petri::{self, Label, Net, PlaceId, Transition};
use crate::model::program::{ActionId, Cond, Value, VarId};
use bitvec::prelude::*;

pub struct Markings {
    net: Net,
    /// For each place, the transitions that take the control from it.
    onward: Vec<Vec<usize>>,
    goal: Cond,
}

/// The token game part of the way through a turn.
#[derive(Clone)]
struct Play {
    marking: BitVec<u64, Lsb0>,
    control: PlaceId,
    luck: Vec<bool>,
}

impl Play {
    fn fire(&mut self, transition: &Transition) {
        transition.fire(&mut self.marking);
        self.control = transition.outputs[0];
        if let Label::Luck(lucky) = transition.label {
            self.luck.push(lucky);
        }
    }
}

impl Markings {
    pub fn new(mut net: Net, goal: Cond) -> Markings {
        net.initial.set_uninitialized(false);
        let mut onward = vec![Vec::new(); net.places.len()];
        for (index, transition) in net.transitions.iter().enumerate() {
            onward[transition.inputs[0] as usize].push(index);
        }
        Markings { net, onward, goal }
    }

    fn onward(&self, control: PlaceId) -> impl Iterator<Item = &Transition> + use<'_> {
        self.onward[control as usize].iter().map(|&index| &self.net.transitions[index])
    }

    /// Fires transitions until the control rests, every way that luck can go.
    fn settle(&self, first: Play, action: ActionId, out: &mut Turns, budget: &Budget) -> Result<(), Stop> {
        let mut plays = vec![first];
        while let Some(mut play) = plays.pop() {
            budget.tick()?;
            if [petri::IDLE, petri::WIN, petri::LOSE].contains(&play.control) {
                // The net does not keep the percentages.
                out.push(
                    Turn { action, state: play.marking.as_raw_slice(), luck: &play.luck, surprisal: 0.0 },
                    budget,
                )?;
                continue;
            }
            let mut onward = self.onward(play.control);
            let Some(first) = onward.find(|transition| transition.is_enabled(&play.marking)) else { continue };
            // Within a turn, only the two sides of a chance are ever enabled together.
            if let (Label::Luck(_), Some(other)) = (first.label, onward.next()) {
                let mut unlucky = play.clone();
                unlucky.fire(other);
                plays.push(unlucky);
            }
            play.fire(first);
            plays.push(play);
        }
        Ok(())
    }
}

impl Space for Markings {
    fn width(&self) -> usize {
        self.net.initial.as_raw_slice().len()
    }

    fn begin(&self, out: &mut Turns, budget: &Budget) -> Result<(), Stop> {
        out.clear();
        self.settle(
            Play { marking: self.net.initial.clone(), control: self.net.entry, luck: Vec::new() },
            0,
            out,
            budget,
        )
    }

    fn turns(&self, state: &[u64], only: Option<ActionId>, out: &mut Turns, budget: &Budget) -> Result<(), Stop> {
        out.clear();
        for command in self.onward(petri::IDLE).filter(|command| command.is_enabled(state.view_bits())) {
            let Label::Command(action) = command.label else { continue };
            if only.is_none_or(|only| only == action) {
                out.tried += 1;
                let mut play = Play { marking: BitVec::from_slice(state), control: petri::IDLE, luck: Vec::new() };
                play.fire(command);
                self.settle(play, action, out, budget)?;
            }
        }
        Ok(())
    }

    fn value(&self, state: &[u64], var: VarId) -> Value {
        self.net.value(state.view_bits(), var)
    }

    fn is_goal(&self, state: &[u64]) -> bool {
        self.goal.holds(&|var| self.value(state, var))
    }
}
