use super::{eventually, limit};
use crate::budget::Stop;
use crate::check::survey::Survey;
use crate::check::witness::Shown;
use crate::check::{Checker, Finding, Kind};
use crate::diagnostic::Severity;
use crate::model::interpreter::fill_in;
use crate::model::*;
use crate::play::{Game, Response};
use crate::solve::{Question, Verdict, solve};
use crate::source::Span;
use crate::symbolic::{EMPTY, Event, Rules};
use crate::words;

pub const KIND: Kind = Kind {
    code: "assertion",
    severity: Severity::Error,
    explanation: r#"Something that the story asserts is not so.

The replay leads to where it fails. A claim that something can be reached has no replay, since there is nothing to
show. For `eventually`, the replay may end in a loop that the player can go round for ever.

```nfg
object guide { state { dead } }
(you, hurry) { +?guide.dead; }
(you, say, farewell) { assert (!guide.dead) "The guide answers."; +game.win; }
```
"#,
};

/// Numbers of the task's probes.
pub struct Probes {
    /// The first of each assertion.
    pub assertions: Vec<usize>,
    /// The one of each named ending. Those of the plot points follow.
    pub endings: std::ops::Range<usize>,
}

/// Adds the conditions that the assertions, endings and plot points ask about. The last of an `always` or a `whenever` is its premise.
pub fn add_probes(task: &mut Task) -> Probes {
    let model = task.model;
    let add = |assertion: &Assertion| {
        let first = task.probes.len();
        task.probes.extend(match &assertion.claim {
            Claim::Always(cond) => vec![cond.negated(), premise(cond).unwrap_or(Cond::Const(true))],
            Claim::Reachable(cond) => vec![cond.clone()],
            Claim::Whenever { given, reachable } => {
                vec![reachable.clone(), Cond::all([model.playing(), given.clone()])]
            }
            Claim::Eventually { given: Some(given), .. } => {
                vec![Cond::Const(false), Cond::all([model.playing(), given.clone()])]
            }
            _ => Vec::new(),
        });
        first
    };
    let (assertions, first) = (model.assertions.iter().map(add).collect(), task.probes.len());
    task.probes.extend(model.endings.iter().map(|ending| Cond::Is(ending.var, Values::one(1))));
    let endings = first..task.probes.len();
    task.probes.extend(model.direction.points.iter().map(|point| point.condition.clone()));
    Probes { assertions, endings }
}

/// What a claim of the form "not this, or that" is conditional on.
pub fn premise(claim: &Cond) -> Option<Cond> {
    if let Cond::Any(parts) = claim { parts.first().map(Cond::negated) } else { None }
}

/// How an assertion fails: in words, with a play that shows it if one can.
pub type Failure<'a> = Option<(String, Option<Game<'a>>)>;

pub(in crate::check) fn finding(checker: &Checker, assertion: &Assertion, how: String, game: Option<&Game>) -> Finding {
    let state = game.map_or(checker.model.initial_state(), |game| game.state().clone());
    let verdict = if game.is_some() { CAN_FAIL } else { "this assertion is false" };
    let finding = KIND.at(assertion.span, headline(verdict, assertion.text.as_ref(), &state)).note(how);
    Finding { path: game.map(|game| game.path().clone()), ..finding }
}

pub(in crate::check) fn inline_finding(checker: &Checker, span: Span, shown: &Shown) -> Finding {
    let mut text = None;
    for body in checker.model.bodies() {
        walk(body, &[], &mut |stmt| match &stmt.kind {
            StmtKind::Assert(_, own) if stmt.span == span => text = text.take().or(own.clone()),
            _ => {}
        });
    }
    KIND.at(span, headline(CAN_FAIL, text.as_ref(), shown.game.state())).shown_by(&shown.path)
}

const CAN_FAIL: &str = "this assertion can fail";

fn headline(verdict: &str, text: Option<&Text>, state: &State) -> String {
    text.map_or(verdict.into(), |text| format!("{verdict}: {}", fill_in(text, state, "")))
}

pub(super) fn find<'a>(checker: &mut Checker<'a>, survey: &mut Survey<'a>, probes: &Probes) {
    let (findings, undecided) = (checker.report.findings.len(), checker.report.undecided.len());
    find_inline(checker, survey);
    for (assertion, &probe) in checker.model.assertions.iter().zip(&probes.assertions) {
        let line = checker.line(assertion.span);
        let failure = failure(checker, survey, &assertion.claim, probe);
        if let Some((how, game)) = checker.decided(|| format!("the assertion on line {line}"), failure).flatten() {
            checker.report.findings.push(finding(checker, assertion, how, game.as_ref()));
        }
    }
    let count =
        checker.model.assertions.len() + checker.model.parts.iter().map(|part| part.asserts.len()).sum::<usize>();
    if count > 0 && (findings, undecided) == (checker.report.findings.len(), checker.report.undecided.len()) {
        checker.report.proved.push(if count == 1 {
            "the assertion holds".into()
        } else if count == 2 {
            "both assertions hold".into()
        } else {
            format!("all {} hold", words::counted(count, "assertion"))
        });
    }
}

fn find_inline<'a>(checker: &mut Checker<'a>, survey: &mut Survey<'a>) {
    let breaking = survey
        .by_statement(|event| if let Event::BrokenAssert(span) = event { Some(*span) } else { None }, survey.live);
    for (span, rule) in checker.decided(|| "the assertions within actions".into(), breaking).unwrap_or_default() {
        let is_it = |_: &Survey, shown: &Shown| {
            shown.reply.response == Response::Accepted && shown.reply.broken_asserts.contains(&span)
        };
        let (shown, line) = (checker.play_through(survey, rule, survey.idle, survey.live, is_it), checker.line(span));
        if let Some(shown) =
            checker.decided(|| format!("a replay for the assertion that can fail on line {line}"), shown)
        {
            checker.report.findings.push(inline_finding(checker, span, &shown));
        }
    }
}

fn failure<'a>(
    checker: &Checker<'a>,
    survey: &mut Survey<'a>,
    claim: &Claim,
    probe: usize,
) -> Result<Failure<'a>, Stop> {
    let reachable = survey.reachable;
    let in_set = |survey: &mut Survey, set, also: Cond, how: String| match set {
        EMPTY => Ok(None),
        set => Ok(Some((how, Some(checker.play_into(survey, set, also)?)))),
    };
    match claim {
        Claim::Always(cond) => match survey.explorer.satisfying(reachable, Some(probe))? {
            EMPTY => Ok(None),
            _ => Ok(Some((
                "it is false at the end of the replay".into(),
                Some(checker.play_to(survey, cond.negated())?),
            ))),
        },
        Claim::Reachable(_) => {
            let holds = survey.explorer.satisfying(reachable, Some(probe))?;
            Ok((!survey.gets_into(holds)?).then(|| ("no play makes this true".into(), None)))
        }
        Claim::Whenever { given, .. } => {
            let (wanted, sources) = (
                survey.explorer.satisfying(reachable, Some(probe))?,
                survey.explorer.satisfying(reachable, Some(probe + 1))?,
            );
            let in_reach = survey.explorer.reach_back(Rules::All, wanted, survey.live)?;
            let cut_off = survey.explorer.without(sources, in_reach)?;
            in_set(
                survey,
                cut_off,
                given.clone(),
                "after the replay, the first condition holds and the second never can".into(),
            )
        }
        Claim::NeverStuck => {
            let stuck = survey.stuck()?;
            in_set(survey, stuck, Cond::Const(true), "after the replay, no command is accepted".into())
        }
        Claim::Repeatable(commands) => {
            for Command { text, actions } in commands {
                let rules = survey.explorer.rules_where(|label| {
                    !label.is_probe && label.action.is_some_and(|action| actions.contains(&action))
                });
                let accepted = survey.explorer.step_back(Rules::Listed(&rules), survey.live, survey.idle)?;
                let in_reach = survey.explorer.reach_back(Rules::All, accepted, survey.live)?;
                let cut_off = survey.explorer.without(survey.idle, in_reach)?;
                if cut_off != EMPTY {
                    return in_set(
                        survey,
                        cut_off,
                        Cond::Const(true),
                        format!("after the replay, `{text}` can never be accepted again"),
                    );
                }
            }
            Ok(None)
        }
        Claim::Without { commands, winnable } => without(checker, commands, *winnable),
        Claim::Limit(claimed) => limit::failure(checker, claimed),
        Claim::Eventually { given, cond } => eventually::failure(checker, given.as_ref(), cond),
    }
}

fn without<'a>(checker: &Checker<'a>, commands: &[Command], should_be_winnable: bool) -> Result<Failure<'a>, Stop> {
    let question =
        Question { without: commands.iter().map(|command| command.text.clone()).collect(), ..Question::default() };
    let solution = solve(checker.model, &question, &checker.side_budget()).map_err(|_| Stop::Time)?;
    match (solution.verdict, should_be_winnable) {
        (Verdict::Unknown, _) => Err(solution.stopped.unwrap_or(Stop::Time)),
        (Verdict::Unwinnable, true) => Ok(Some(("there is no win without it".into(), None))),
        (Verdict::Winnable, false) => {
            Ok(Some(("the replay wins without it".into(), Some(Game::after(checker.model, &solution.paths[0])))))
        }
        _ => Ok(None),
    }
}
