//! The queue of scripts. A path knows which scripts it has woken, so it runs them in line, and most cascades leave no
//! trace in the rules but their effects. What is too long or too various for that is spilled into the `ring`.

use super::{Grounder, Paths, SymbolicPath};
use crate::base::budget::Stop;
use crate::base::threshold::Threshold;
use crate::model::program::*;
use indexmap::IndexMap;

impl Grounder<'_> {
    /// Tells paths at the head of `start`, an action or a stage that its temporaries are clear.
    pub(super) fn at_rest(&self, body: &[Stmt], paths: Paths) -> Paths {
        self.knowing_clear(body, paths, |kind, _| kind.is_temporary())
    }

    fn knowing_clear(&self, body: &[Stmt], mut paths: Paths, is_clear: impl Fn(Role, &Expr) -> bool) -> Paths {
        if self.ring.is_some() {
            walk_own(body, &self.task.routines, &mut |stmt| match &stmt.kind {
                StmtKind::Set(var, value) if is_clear(self.task.signature.roles[*var], value) => {
                    paths.iter_mut().for_each(|path| path.know(*var, Values::one(0)))
                }
                _ => {}
            });
        }
        paths
    }

    pub(super) fn wake(&mut self, script: ScriptId, paths: Paths) -> Result<Paths, Stop> {
        if !self.task.domains[self.task.signature.scripts[script].waiting].contains(1) {
            return Ok(Vec::new());
        }
        let (mut listed, spilled): (Paths, Paths) = paths.into_iter().partition(|path| path.waiting.is_some());
        for waiting in listed.iter_mut().filter_map(|path| path.waiting.as_mut()) {
            waiting.extend((!waiting.contains(&script)).then_some(script));
        }
        listed.extend(self.give_ticket(script, spilled)?);
        Ok(listed)
    }

    /// Runs one script, which has left the queue.
    pub(super) fn script(&mut self, script: ScriptId, paths: Paths) -> Result<Paths, Stop> {
        let body = &self.task.routines[self.task.signature.scripts[script].routine];
        self.block(
            body,
            self.knowing_clear(body, paths, |kind, value| kind == Role::Scratch && *value == Expr::Const(0)),
        )
    }

    /// Runs the queue dry. The paths that need the ring for that come back at `resume`.
    pub(super) fn settle(&mut self, resume: Value, mut paths: Paths) -> Result<Paths, Stop> {
        /// Each costs rules at every place that can wake it, and a circle would never end.
        const MOST_RUN_IN_LINE: Threshold = Threshold { usual: 24, tiny: 1 };
        let (mut settled, mut spilled, mut run) = (Vec::new(), Vec::new(), 0);
        while !paths.is_empty() {
            let mut by_first: IndexMap<ScriptId, Paths> = IndexMap::new();
            for path in std::mem::take(&mut paths) {
                match path.waiting.as_deref() {
                    None => spilled.push(path),
                    Some([]) => settled.push(path),
                    Some(&[first, ..]) => by_first.entry(first).or_default().push(path),
                }
            }
            for (first, mut group) in by_first {
                run += 1;
                if run > MOST_RUN_IN_LINE.get() {
                    spilled.extend(self.spill(group)?);
                } else {
                    group.iter_mut().filter_map(|path| path.waiting.as_mut()).for_each(|waiting| _ = waiting.remove(0));
                    paths.extend(self.script(first, group)?);
                }
            }
        }
        settled.extend(self.hand_over(resume, spilled)?);
        Ok(settled)
    }

    /// Parts paths that are about to be joined by what they must not forget: their luck and their queues.
    pub(super) fn alike(&mut self, mut paths: Paths) -> Result<Vec<Paths>, Stop> {
        const MOST_GROUPS: Threshold = Threshold { usual: 12, tiny: 4 };
        loop {
            let mut groups: IndexMap<_, Paths> = IndexMap::new();
            paths.into_iter().for_each(|path: SymbolicPath| {
                groups.entry((path.has_rolled, path.waiting.clone())).or_default().push(path)
            });
            if groups.len() <= MOST_GROUPS.get() {
                return Ok(groups.into_values().collect());
            }
            paths = self.spill(groups.into_values().flatten().collect())?;
        }
    }
}
