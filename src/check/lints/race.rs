use super::*;
use crate::check::reasons::commuting;
use crate::check::witness::Shown;
use crate::play::{Game, Path, Response};
use crate::symbolic::{Event, Shrink};
use hashbrown::{HashMap, HashSet};
use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet, VecDeque};

pub const LINT: Lint = Lint {
    kind: Kind {
        code: "race",
        severity: Severity::Warning,
        explanation: r#"Two `when` scripts can be waiting together, and the turn ends differently if the other goes first.

Play is not left to luck: the one that was woken first runs first, and in a tie, the one written first. But a script
that is waiting runs even if the first has left its node, so the second often undoes the first. Make their conditions
exclude each other, or write one script with an `if`. Each race is confirmed by playing its turn in both orders. Only
some turns are played so, and a check without this warning is no proof that there is no race.

```nfg
object door { state { open } }
graph plot {
    timeline { fuse 3 }
    node trapped {
        enter { start plot.fuse; }
        when (door.open) { plot becomes free; }
        when (plot.fuse is over || door.open && plot.fuse == 2) { plot becomes buried; }
    }
    node free { enter { +game.win; } }
    node buried { enter { +game.lose; } }
}
(you, wait) { }
(you, open, door) { +?door.open; }
```
"#,
    },
    find: Find::InASurveyOfItsOwn(find),
};

/// Two scripts, and what must hold when the first is about to run and the second waits.
type Pair = ([ScriptId; 2], Cond);

fn find(checker: &Checker) -> Found {
    let (model, mut findings) = (checker.model, Vec::new());
    let rivals = commuting::rivals(model, checker.budget)?.into_iter().map(|pair| (pair, Cond::Const(true))).collect();
    let Some((_, met)) = meetings(checker, rivals)? else { return Ok(findings) };
    let with_difference = |pair: [ScriptId; 2]| Ok((pair, commuting::may_differ(model, pair, checker.budget)?));
    let mut doubtful: Vec<Pair> = met.into_keys().map(with_difference).collect::<Result<_, Stop>>()?;
    doubtful.retain(|(_, cond)| *cond != Cond::Const(false));
    let Some((mut survey, met)) = meetings(checker, doubtful)? else { return Ok(findings) };

    let mut reported = BTreeSet::new();
    for (pair, rules) in met {
        if !reported.contains(&[pair[1], pair[0]])
            && let Some(shown) = showing(checker, &mut survey, pair, &rules)?
        {
            reported.insert(pair);
            findings.push(finding(checker, &shown, pair));
        }
    }
    Ok(findings)
}

/// A play that the order of a pair decides. The scripts that follow may undo a difference, so a meeting need not show
/// one. This tries several meetings, and then the states around them.
fn showing<'a>(
    checker: &Checker<'a>,
    survey: &mut Survey,
    pair: [ScriptId; 2],
    rules: &[usize],
) -> Result<Option<Shown<'a>>, Stop> {
    const MOST_MEETINGS: usize = 8;
    const MOST_TURNS: usize = 2_000;
    let (model, tried) = (checker.model, RefCell::new(Vec::new()));
    for &rule in rules.iter().take(MOST_MEETINGS) {
        let shows_it = |_: &Survey, shown: &Shown| {
            tried.borrow_mut().push(shown.path.clone());
            difference(model, shown, pair).is_some()
        };
        match checker.play_through(survey, rule, survey.idle, survey.reachable, shows_it) {
            Ok(shown) => return Ok(Some(shown)),
            Err(Stop::Memory) => return Err(Stop::Memory),
            Err(_) => survey.explorer.budget.look()?,
        }
    }
    let just_before = |mut path: Path| path.steps.pop().map(|_| Game::after(model, &path));
    let mut waiting = VecDeque::from_iter(tried.take().into_iter().take(MOST_MEETINGS).filter_map(just_before));
    let (mut seen, chances, mut turns) = (HashSet::new(), survey.task.chances(), 0);
    while let Some(game) = waiting.pop_front().filter(|_| turns < MOST_TURNS) {
        for action in model.actions_here(game.state()) {
            for shown in checker.every_outcome(&chances, Some((&game, action))).take(MOST_MEETINGS) {
                turns += 1;
                checker.budget.spend(model.vars.len())?;
                if difference(model, &shown, pair).is_some() {
                    return Ok(Some(shown));
                } else if shown.game.state()[model.ending] == PLAYING && seen.insert(shown.game.state().clone()) {
                    waiting.push_back(shown.game);
                }
            }
        }
    }
    Ok(None)
}

/// Those of the pairs that can meet, each with the rules that show it; `None` if there are none.
#[allow(clippy::type_complexity, reason = "it is used in one place")]
fn meetings<'a>(
    checker: &Checker<'a>,
    pairs: Vec<Pair>,
) -> Result<Option<(Survey<'a>, BTreeMap<[ScriptId; 2], Vec<usize>>)>, Stop> {
    if pairs.is_empty() {
        return Ok(None);
    }
    // The task has no marks of its own, so a mark can stand for a pair.
    let (model, mut task) = (checker.model, Task::win(checker.model));
    for (number, ([first, second], cond)) in pairs.iter().enumerate() {
        let (Script { routine, span, .. }, id) = (&model.scripts[*first], StmtId::MAX - number as StmtId);
        let meet = Cond::all([is_waiting(model.scripts[*second].waiting), model.playing(), cond.clone()]);
        let mark = Stmt { id, span: *span, kind: StmtKind::Mark(number) };
        task.routines[*routine].insert(0, mark.with(StmtKind::If(vec![(meet, vec![mark.clone()])], Vec::new())));
    }
    let shrink = Shrink { shorthands: false, ..checker.shrink() };
    let survey = checker.survey(&task, shrink, checker.side_budget()).map_err(|stuck| stuck.0)?;
    let mut met: BTreeMap<_, Vec<usize>> = BTreeMap::new();
    for rule in survey.happening(|event| matches!(event, Event::Reached(..)), survey.reachable)? {
        for event in &survey.explorer.label(rule).events {
            if let Event::Reached(number, _) = event {
                met.entry(pairs[*number].0).or_default().push(rule);
            }
        }
    }
    Ok((!met.is_empty()).then_some((survey, met)))
}

/// How the last turn of a play would end if the second script went first, with each `chance` going as it did.
fn difference(model: &Model, shown: &Shown, pair: [ScriptId; 2]) -> Option<String> {
    let turn = match (&shown.before, shown.path.steps.last()) {
        (Some(before), Some(step)) => Some((before, model.action_for(&step.command, before)?)),
        _ => None,
    };
    let (mut letters, mut drawn) = (shown.reply.luck.iter().copied(), HashMap::<StmtId, VecDeque<bool>>::new());
    let played = model.with_a_swap(turn, None, &mut |stmt, _| {
        let lucky = letters.next().unwrap_or_default();
        drawn.entry(stmt.id).or_default().push_back(lucky);
        lucky
    });
    let played = played.filter(|_| shown.reply.response == Response::Accepted)?;
    let mut luck =
        |stmt: &Stmt, odds: Odds| drawn.get_mut(&stmt.id).and_then(VecDeque::pop_front).unwrap_or(odds.likelier());
    let Some(swapped) = model.with_a_swap(turn, Some(pair), &mut luck) else {
        return Some("in the other order, the turn is refused or faults".into());
    };
    let var = commuting::outcome(model, played[model.ending] != PLAYING).find(|&var| played[var] != swapped[var])?;
    let Var { min, max, .. } = model.vars[var];
    let fact = |state: &State| model.describe_fact(var, &Values::one(state[var]), &Values::between(min, max));
    Some(format!("the turn ends with `{}`; in the other order, with `{}`", fact(&played), fact(&swapped)))
}

fn finding(checker: &Checker, shown: &Shown, pair: [ScriptId; 2]) -> Finding {
    let [first, second] = pair.map(|script| checker.model.scripts[script].span);
    let message = format!("the order of this script and the one on line {} decides what happens", checker.line(second));
    let mut finding = LINT.kind.at(first, message).note(difference(checker.model, shown, pair)).shown_by(&shown.path);
    finding.diagnostic.labels = vec![(first, "this runs first".into()), (second, "while this waits".into())];
    finding
}
