//! The queue of scripts. A way knows which scripts it has woken, so it runs them in line, and most cascades leave no
//! trace in the rules but their effects. What is too long or too various for that is spilled into the `ring`.

use super::{Grounder, Way, Ways};
use crate::budget::Stop;
use crate::model::*;
use indexmap::IndexMap;

impl Grounder<'_> {
    /// Tells ways at the head of `start`, an action or a stage that its temporaries are clear.
    pub(super) fn at_rest(&self, body: &[Stmt], ways: Ways) -> Ways {
        self.knowing_clear(body, ways, |kind, _| kind.is_temporary())
    }

    fn knowing_clear(&self, body: &[Stmt], mut ways: Ways, is_clear: impl Fn(VarKind, &Expr) -> bool) -> Ways {
        if self.ring.is_some() {
            walk_own(body, &self.task.routines, &mut |stmt| match &stmt.kind {
                StmtKind::Set(var, value) if is_clear(self.task.model.vars[*var].kind, value) => {
                    ways.iter_mut().for_each(|way| way.know(*var, Values::one(0)))
                }
                _ => {}
            });
        }
        ways
    }

    pub(super) fn wake(&mut self, script: ScriptId, ways: Ways) -> Result<Ways, Stop> {
        if !self.task.domains[self.task.model.scripts[script].waiting].contains(1) {
            return Ok(Vec::new());
        }
        let (mut listed, spilled): (Ways, Ways) = ways.into_iter().partition(|way| way.waiting.is_some());
        for waiting in listed.iter_mut().filter_map(|way| way.waiting.as_mut()) {
            waiting.extend((!waiting.contains(&script)).then_some(script));
        }
        listed.extend(self.give_ticket(script, spilled)?);
        Ok(listed)
    }

    /// Runs one script, which has left the queue.
    pub(super) fn script(&mut self, script: ScriptId, ways: Ways) -> Result<Ways, Stop> {
        let body = &self.task.routines[self.task.model.scripts[script].routine];
        self.block(
            body,
            self.knowing_clear(body, ways, |kind, value| kind == VarKind::Scratch && *value == Expr::Const(0)),
        )
    }

    /// Runs the queue dry. The ways that need the ring for that come back at `resume`.
    pub(super) fn settle(&mut self, resume: Value, mut ways: Ways) -> Result<Ways, Stop> {
        /// Each costs rules at every place that can wake it, and a circle would never end.
        const MOST_RUN_IN_LINE: usize = 24;
        let (mut settled, mut spilled, mut run) = (Vec::new(), Vec::new(), 0);
        while !ways.is_empty() {
            let mut by_first: IndexMap<ScriptId, Ways> = IndexMap::new();
            for way in std::mem::take(&mut ways) {
                match way.waiting.as_deref() {
                    None => spilled.push(way),
                    Some([]) => settled.push(way),
                    Some(&[first, ..]) => by_first.entry(first).or_default().push(way),
                }
            }
            for (first, mut group) in by_first {
                run += 1;
                if run > MOST_RUN_IN_LINE {
                    spilled.extend(self.spill(group)?);
                } else {
                    group.iter_mut().filter_map(|way| way.waiting.as_mut()).for_each(|waiting| _ = waiting.remove(0));
                    ways.extend(self.script(first, group)?);
                }
            }
        }
        settled.extend(self.hand_over(resume, spilled)?);
        Ok(settled)
    }

    /// Parts ways that are about to be joined by what they must not forget: their luck and their queues.
    pub(super) fn alike(&mut self, mut ways: Ways) -> Result<Vec<Ways>, Stop> {
        const MOST_GROUPS: usize = 12;
        loop {
            let mut groups: IndexMap<_, Ways> = IndexMap::new();
            ways.into_iter()
                .for_each(|way: Way| groups.entry((way.has_rolled, way.waiting.clone())).or_default().push(way));
            if groups.len() <= MOST_GROUPS {
                return Ok(groups.into_values().collect());
            }
            ways = self.spill(groups.into_values().flatten().collect())?;
        }
    }
}
