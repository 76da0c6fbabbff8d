//! The smallest difference that would make a dead state winnable again.
//!
//! Two states that can win are near the dead one: that before the fatal turn, and that which a win comes to by the same
//! action. The difference from each is cut down for as long as a win can still be found.

use crate::base::budget::{Budget, Stop};
use crate::base::words;
use crate::engines::dataflow::{Evaluator, Facts};
use crate::model::interpreter::Verdict;
use crate::model::play::{Step, room_inside_itself};
use crate::model::*;
use crate::questions::check::oracle::{Oracle, Standing};
use crate::questions::check::witness::Shown;
use crate::questions::check::{Cause, Checker};
use std::sync::Arc;

const STEPS_FOR_A_WIN: u64 = 1 << 24;
const STEPS_FOR_A_TRIAL: u64 = 1 << 19;
const STEPS_TO_CUT_DOWN: u64 = 1 << 22;
const MOST_NAMED: usize = 6;

#[derive(Default)]
pub struct Explanation {
    pub notes: Vec<String>,
    /// The statement that did the harm, if other actions run it too.
    pub shared_cause: Option<Cause>,
}

/// Other values for some variables of the dead state, and a win from there.
#[derive(Clone)]
struct Repair {
    changes: Vec<(VarId, Value)>,
    win: Arc<[Step]>,
}

struct Repairer<'r, 'a> {
    model: &'a Model,
    oracle: &'r mut Oracle<'a>,
    dead: &'r State,
}

pub fn explain<'a>(checker: &Checker<'a>, oracle: &mut Oracle<'a>, shown: &Shown, budget: &Budget) -> Explanation {
    let (model, dead) = (checker.model, shown.game.state());
    let Some((before, action)) = &shown.turn else { return Explanation::default() };
    let Ok(Standing::Winnable(win)) = oracle.standing(before, STEPS_FOR_A_WIN, budget) else {
        return Explanation::default();
    };

    let mut repairer = Repairer { model, oracle, dead };
    let undone = repairer.towards(before, win.clone(), budget);
    let shared_cause = shared_statement(checker, *action, &undone);
    let mut repairs = vec![undone];
    if let Some((state, rest)) = after_the_same(model, before, &win, *action) {
        repairs.push(repairer.towards(&state, rest.into(), budget));
    }
    // That the player should not have gone there says least.
    repairs.sort_by_key(|repair| repair.changes.iter().any(|(var, _)| *var == YOU));
    let vars = |repair: &Repair| Vec::from_iter(repair.changes.iter().map(|(var, _)| *var));
    let best = repairs[0].clone();
    repairs.retain(|repair| {
        vars(repair) != vars(&best) && !vars(repair).contains(&YOU) && repair.changes.len() <= best.changes.len()
    });

    let mut notes = vec![format!("it could still be won if {}", supposing(checker, &best, dead))];
    notes.extend(repairs.iter().map(|repair| format!("or if {}", supposing(checker, repair, dead))));
    notes.extend(repairer.first_need(checker, &best));
    Explanation { notes, shared_cause }
}

/// Plays a step, and says what became of it and which action it was.
fn play(model: &Model, state: &mut State, step: &Step) -> Option<(Verdict, ActionId)> {
    let (action, mut letters) = (model.action_for(&step.command, state)?, step.luck.iter().copied());
    Some((model.take_turn(state, action, &mut |_, odds| letters.next().unwrap_or(odds.likelier())).verdict, action))
}

/// Whether some steps win, passing over any that are refused.
fn wins<'s>(model: &Model, mut state: State, steps: impl IntoIterator<Item = &'s Step>) -> bool {
    for step in steps {
        if state[model.ending] == PLAYING {
            play(model, &mut state, step);
        }
    }
    state[model.ending] == WON
}

/// The state after a win first takes an action, and the rest of that win.
fn after_the_same<'w>(model: &Model, from: &State, win: &'w [Step], action: ActionId) -> Option<(State, &'w [Step])> {
    let mut state = from.clone();
    let turn = win.iter().position(|step| play(model, &mut state, step).is_some_and(|(_, own)| own == action))?;
    (state[model.ending] == PLAYING).then(|| (state, &win[turn + 1..]))
}

impl Repairer<'_, '_> {
    fn applied(&self, changes: &[(VarId, Value)]) -> State {
        let mut state = self.dead.clone();
        changes.iter().for_each(|&(var, value)| state[var] = value);
        state
    }

    /// As few as it can find of the differences from a state that can win.
    fn towards(&mut self, winnable: &State, win: Arc<[Step]>, budget: &Budget) -> Repair {
        let differing = (0..winnable.len()).filter(|&var| winnable[var] != self.dead[var] && self.oracle.matters(var));
        let mut repair = Repair { changes: differing.map(|var| (var, winnable[var])).collect(), win };
        _ = self.cut_down(&mut repair, &budget.share(STEPS_TO_CUT_DOWN));
        repair
    }

    fn cut_down(&mut self, repair: &mut Repair, budget: &Budget) -> Result<(), Stop> {
        let without = |repair: &Repair, spared: &[(VarId, Value)]| -> Vec<(VarId, Value)> {
            repair.changes.iter().copied().filter(|change| !spared.contains(change)).collect()
        };
        // The delete relaxation usually shows at once which are needed.
        let mut doubtful = Vec::new();
        for change in repair.changes.clone() {
            let state = self.applied(&without(repair, &[change]));
            if !self.oracle.is_plainly_dead(|var| state[var], budget)? {
                doubtful.push(change);
            }
        }
        // Places are spared first, and numbers last: too little money says more than being in the wrong room.
        doubtful.sort_by_key(|&(var, _)| (self.model.vars[var].kind == VarKind::Counter, var != YOU));
        let mut groups = vec![&doubtful[..]];
        while let Some(group) = groups.pop() {
            if !group.is_empty() && !self.try_instead(repair, without(repair, group), budget)? && group.len() > 1 {
                let (first, second) = group.split_at(group.len() / 2);
                groups.extend([second, first]);
            }
        }
        for index in 0..repair.changes.len() {
            let (var, mut enough) = repair.changes[index];
            let mut too_near = self.dead[var];
            while self.model.vars[var].kind == VarKind::Counter && enough.abs_diff(too_near) > 1 {
                let (mut changes, middle) = (repair.changes.clone(), enough.midpoint(too_near));
                changes[index].1 = middle;
                let is_possible = self.oracle.task.domains[var].contains(middle);
                if is_possible && self.try_instead(repair, changes, budget)? {
                    enough = middle
                } else {
                    too_near = middle
                }
            }
        }
        Ok(())
    }

    /// Adopts some changes if they are enough.
    fn try_instead(
        &mut self,
        repair: &mut Repair,
        changes: Vec<(VarId, Value)>,
        budget: &Budget,
    ) -> Result<bool, Stop> {
        let state = self.applied(&changes);
        if changes.is_empty() || room_inside_itself(self.model, &state).is_some() {
            return Ok(false);
        }
        budget.spend(repair.win.len() * (1 + state.len() / 8))?;
        if !wins(self.model, state.clone(), &repair.win[..]) {
            let Standing::Winnable(win) = self.oracle.standing(&state, STEPS_FOR_A_TRIAL, budget)? else {
                return Ok(false);
            };
            repair.win = win;
        }
        repair.changes = changes;
        Ok(true)
    }

    /// The first step of the repaired win that the dead state refuses, and that that win cannot do without.
    fn first_need(&self, checker: &Checker, repair: &Repair) -> Option<String> {
        const MOST_SPARED: usize = 8;
        let (model, mut state, mut spared) = (self.model, self.dead.clone(), Vec::new());
        for (turn, step) in repair.win.iter().enumerate() {
            if state[model.ending] != PLAYING || spared.len() > MOST_SPARED {
                break;
            }
            let played = play(model, &mut state, step);
            if let Some((Verdict::Kept, _)) = played {
                continue;
            }
            spared.push(turn);
            let rest = repair.win.iter().enumerate().filter(|(turn, _)| !spared.contains(turn));
            if wins(model, self.applied(&repair.changes), rest.map(|(_, step)| step)) {
                continue;
            }
            let (Verdict::Refused(span), action) = played? else { return None };
            let mut needs = Vec::new();
            walk(&model.actions[action].body, &model.routines, &mut |stmt| match &stmt.kind {
                StmtKind::Guard(cond, _) if model.origins[stmt.site] == span && needs.is_empty() => {
                    let failing = cond.conjuncts().iter().filter(|part| !part.holds_in(&state));
                    needs.extend(failing.filter_map(|part| self.need(checker, part, &state)));
                }
                _ => {}
            });
            return Some(match needs.is_empty() {
                true => format!("`{}` is refused on line {}", step.command, checker.line(span)),
                false => format!("`{}` needs {}", step.command, words::short_list(&needs, 3, "and")),
            });
        }
        None
    }

    fn need(&self, checker: &Checker, cond: &Cond, state: &State) -> Option<String> {
        let (model, named) =
            (
                self.model,
                |thing: &Expr| if let Expr::Const(thing) = thing { Some(self.model.name_of(*thing)) } else { None },
            );
        match cond {
            Cond::Is(var, values) if values.contains(state[*var]) => None,
            Cond::Is(var, values) => {
                let bounds = Values::between(model.vars[*var].min, model.vars[*var].max);
                Some(super::needs::need_of(checker, *var, &values.intersection(&bounds), &bounds))
            }
            Cond::Within { things, holds: true } if things[1] == Expr::thing(YOU) => {
                Some(format!("`{}` with you", named(&things[0])?))
            }
            Cond::Same { things, holds: true } => match **things {
                [Expr::Var(thing), Expr::POSITION] | [Expr::POSITION, Expr::Var(thing)] => {
                    Some(format!("`{}` in the room", model.vars[thing].name))
                }
                _ => None,
            },
            Cond::All(parts) => {
                parts.iter().filter(|part| !part.holds_in(state)).find_map(|part| self.need(checker, part, state))
            }
            Cond::Any(parts) => {
                let eval = Evaluator::new(&self.oracle.task.domains);
                let possible = parts.iter().filter(|part| eval.test(&Facts::default(), part).can_hold);
                let ways: Vec<String> = possible.map(|part| self.need(checker, part, state)).collect::<Option<_>>()?;
                (!ways.is_empty()).then(|| words::short_list(&ways, 3, "or"))
            }
            _ => None,
        }
    }
}

/// Completes "it could still be won if".
fn supposing(checker: &Checker, repair: &Repair, dead: &State) -> String {
    let model = checker.model;
    let place = |room: Value| match room as ThingId {
        YOU => "in your hands".into(),
        OFFSCREEN => "offscreen".into(),
        _ => format!("in `{}`", model.name_of(room)),
    };
    let phrase = |&(var, value): &(VarId, Value)| {
        let (Var { name, kind, span, .. }, now) = (&model.vars[var], dead[var]);
        match kind {
            VarKind::Location if var == YOU => format!("you were {}", place(value)),
            VarKind::Location if value == CARRIED => format!("you had `{name}` (it is {})", place(now)),
            VarKind::Location => format!("`{name}` were {} (it is {})", place(value), place(now)),
            VarKind::State if model.is_a_once(var) => {
                format!("the `once` on line {} had {}run", checker.line(*span), if value == 1 { "" } else { "not " })
            }
            VarKind::State => format!("`{name}` were {}", if value == 1 { "set" } else { "clear" }),
            VarKind::Counter | VarKind::Timer => format!("`{name}` were {value} (it is {now})"),
            _ => format!(
                "`{name}` were `{}` (it is `{}`)",
                model.describe_value(var, value),
                model.describe_value(var, now)
            ),
        }
    };
    words::short_list(&Vec::from_iter(repair.changes.iter().map(phrase)), MOST_NAMED, "and")
}

/// The one statement by which an action makes the one change that matters, if it stands in a rule, a hook or a function.
fn shared_statement(checker: &Checker, action: ActionId, undone: &Repair) -> Option<Cause> {
    let (model, &[(var, _)]) = (checker.model, &undone.changes[..]) else { return None };
    let writers = |action: &Action| {
        let mut sites = Vec::new();
        walk_own(&action.body, &model.routines, &mut |stmt| {
            if matches!(stmt.kind, StmtKind::Set(own, _) if own == var) && !sites.contains(&stmt.site) {
                sites.push(stmt.site);
            }
        });
        sites
    };
    let [site] = writers(&model.actions[action])[..] else { return None };
    let mut others = model.actions.iter().filter(|other| other.span != model.actions[action].span);
    let span = model.origins[site];
    others
        .any(|other| writers(other).contains(&site))
        .then(|| Cause { name: format!("the statement on line {}", checker.line(span)), span })
}
