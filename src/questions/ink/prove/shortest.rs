//! No real play is shorter than the abstraction's shortest path, so one that is as short is the shortest.

use super::Attempt;
use crate::base::budget::{Budget, Stop};
use crate::engines::symbolic::flow::{Schedule, Sets};
use crate::questions::ink::ledger::{Fact, Ledger};

impl Attempt<'_> {
    pub(super) fn shorten(&mut self, facts: Vec<Fact>, ledger: &mut Ledger, budget: &Budget) -> Result<(), Stop> {
        let mut wanted = Vec::from_iter(facts.into_iter().map(|fact| (fact, self.showing(fact, ledger))));
        if wanted.is_empty() {
            return Ok(());
        }
        let mut reach = self.flow.begin((self.start.0, &self.start.1), Schedule::ByTurns, budget)?;
        let (mut turns, mut has_more) = (0, true);
        while !wanted.is_empty() && has_more {
            has_more = self.flow.advance(&mut reach, budget)?;
            let mut left = Vec::new();
            for (fact, sets) in wanted {
                let mut paths = Vec::new();
                for at in sets.locations() {
                    paths.extend(self.flow.trace(&reach, at, sets.at(at), budget)?);
                }
                let Some(path) = paths.into_iter().min_by_key(|path| self.choices_along(path)) else {
                    if ledger.found[&fact].choices() <= turns + 1 && sets.locations().next().is_some() {
                        ledger.shortest.insert(fact);
                    } else {
                        left.push((fact, sets));
                    }
                    continue;
                };
                let followed = self.follow(&path, ledger, budget)?;
                match fact {
                    Fact::Loop(_) => _ = self.verify_loop(&followed.play, ledger, budget)?,
                    Fact::DeadEnd(_) => _ = self.show_dead_end(&path, ledger, budget)?,
                    _ => {}
                }
                // The states of a loop or a dead end are not quite those of one finding, so one good try must do.
                if ledger.found[&fact].choices() <= self.choices_along(&path)
                    || followed.is_whole && ledger.outcomes(fact).is_empty()
                {
                    ledger.shortest.insert(fact);
                } else {
                    self.blame_path(&path, &followed);
                }
            }
            (wanted, turns) = (left, turns + 1);
        }
        ledger.shortest.extend(
            wanted.iter().map(|own| own.0).filter(|&fact| ledger.outcomes(fact).is_empty()).collect::<Vec<_>>(),
        );
        Ok(())
    }

    /// The states that show a fact.
    fn showing(&self, fact: Fact, ledger: &Ledger) -> Sets {
        let (code, none) = (self.code, Sets::default());
        match fact {
            Fact::Loop(pc) => self
                .stuck
                .as_ref()
                .unwrap_or(&none)
                .only(|at| self.pc(at).is_some_and(|own| code.flow_at(own) == code.flow_at(pc))),
            Fact::DeadEnd(choice) => self
                .dead
                .as_ref()
                .unwrap_or(&none)
                .only(|at| self.pc(at) == choice.map(|id| code.choices[id.index()].body)),
            _ => {
                let outcomes = ledger.outcomes(fact);
                self.reach.sets.only(|at| self.flow.program.outcome(at).is_some_and(|own| outcomes.contains(own)))
            }
        }
    }
}
