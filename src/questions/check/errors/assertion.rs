use super::{eventually, limit};
use crate::base::budget::{Budget, Stop};
use crate::base::diagnostic::Severity;
use crate::engines::symbolic::{EMPTY, Rules, Set};
use crate::model::play::Game;
use crate::model::*;
use crate::questions::check::state_space::StateSpace;
use crate::questions::check::witness::{Found, Shown};
use crate::questions::check::{Checker, Finding, Kind};
use crate::questions::solve::{Question, Verdict, solve};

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

pub const IS_FALSE: &str = "it is false at the end of the replay";
pub const IS_NEVER_TRUE: &str = "no play makes this true";
const CAN_FAIL: &str = "this assertion can fail";

/// How an assertion fails.
pub struct Failure<'a> {
    pub how: String,
    /// The search for a play that shows it. It finds `None` for a failure that no one play could show.
    pub replay: Found<Option<Game<'a>>>,
}

impl<'a> Failure<'a> {
    pub fn new(how: impl Into<String>, game: Option<Game<'a>>) -> Failure<'a> {
        Failure { how: how.into(), replay: Ok(Some(game)) }
    }

    fn shown_by(how: impl Into<String>, replay: Found<Game<'a>>) -> Failure<'a> {
        Failure { how: how.into(), replay: replay.map(|game| game.map(Some)) }
    }
}

/// What a claim of the form "not this, or that" is conditional on.
pub fn premise(claim: &Cond) -> Option<Cond> {
    if let Cond::Any(parts) = claim { parts.first().map(Cond::negated) } else { None }
}

pub fn finding(checker: &Checker, assertion: &Assertion, how: &str, game: Option<Game>) -> Finding {
    let state = game.as_ref().map_or(checker.model.initial_state(), |game| game.state().clone());
    let verdict = if game.is_some() { CAN_FAIL } else { "this assertion is false" };
    let finding = KIND.at(assertion.span, headline(verdict, assertion.text.as_ref(), &state)).note(how.to_string());
    Finding { path: game.map(|game| game.path().clone()), ..finding }
}

pub fn without_a_replay(checker: &Checker, assertion: &Assertion) -> Finding {
    KIND.at(assertion.span, headline(CAN_FAIL, assertion.text.as_ref(), &checker.model.initial_state()))
}

pub fn in_a_body(checker: &Checker, site: Site, shown: Option<&Shown>) -> Finding {
    let model = checker.model;
    let text =
        super::written_at(checker, site, |stmt| if let StmtKind::Assert(_, text) = stmt.kind { text } else { None });
    let state = shown.map_or(model.initial_state(), |shown| shown.game.state().clone());
    let message = headline(CAN_FAIL, text.map(|text| &model.origins[text]), &state);
    Finding { path: shown.map(Shown::path), ..KIND.at(model.origins[site], message) }
}

fn headline(verdict: &str, text: Option<&Text>, state: &State) -> String {
    text.map_or(verdict.into(), |text| format!("{verdict}: {}", Wording::default().fill_in(text, state)))
}

/// Whether the state space of the errors cannot answer for a claim.
pub fn needs_a_search(claim: &Claim) -> bool {
    matches!(claim, Claim::Without { .. } | Claim::Limit(_) | Claim::Eventually { .. })
}

pub fn failure_by_search<'a>(checker: &Checker<'a>, claim: &Claim, budget: &Budget<'a>) -> Found<Failure<'a>> {
    match claim {
        Claim::Without { commands, winnable } => without(checker, commands, *winnable, budget),
        Claim::Limit(claimed) => limit::failure(checker, claimed, budget),
        Claim::Eventually { given, cond } => eventually::failure(checker, given.as_ref(), cond, budget),
        _ => Err(Stop::Work),
    }
}

pub fn failure_in<'a>(checker: &Checker<'a>, space: &mut StateSpace<'a>, number: usize) -> Found<Failure<'a>> {
    let (reachable, [about, given]) = (space.reachable, checker.probes.claims[number]);
    let in_set = |space: &mut StateSpace, set: Set, also: Cond, how: &str| match set {
        EMPTY => None,
        set => Some(Failure::shown_by(how, checker.play_into(space, set, also))),
    };
    Ok(match &checker.model.assertions[number].claim {
        Claim::Always(cond) => match space.explorer.satisfying(reachable, about)? {
            EMPTY => None,
            _ => Some(Failure::shown_by(IS_FALSE, checker.play_within(&space.explorer, cond.negated()))),
        },
        Claim::Reachable(_) => {
            let holds = space.explorer.satisfying(reachable, about)?;
            if space.gets_into(holds)? { None } else { Some(Failure::new(IS_NEVER_TRUE, None)) }
        }
        Claim::Whenever { given: premise, .. } => {
            let (wanted, sources) =
                (space.explorer.satisfying(reachable, about)?, space.explorer.satisfying(reachable, given)?);
            let in_reach = space.explorer.reach_back(Rules::All, wanted, space.live)?;
            let cut_off = space.explorer.without(sources, in_reach)?;
            in_set(
                space,
                cut_off,
                premise.clone(),
                "after the replay, the first condition holds and the second never can",
            )
        }
        Claim::NeverStuck => {
            let stuck = space.stuck()?;
            in_set(space, stuck, Cond::Const(true), "after the replay, no command is accepted")
        }
        Claim::Repeatable(commands) => {
            for Command { text, actions } in commands {
                let rules = space.explorer.rules_where(|label| {
                    !label.is_probe && label.action.is_some_and(|action| actions.contains(&action))
                });
                let accepted = space.explorer.step_back(Rules::Listed(&rules), space.live, space.idle)?;
                let in_reach = space.explorer.reach_back(Rules::All, accepted, space.live)?;
                let cut_off = space.explorer.without(space.idle, in_reach)?;
                if cut_off != EMPTY {
                    let how = format!("after the replay, `{text}` can never be accepted again");
                    return Ok(in_set(space, cut_off, Cond::Const(true), &how));
                }
            }
            None
        }
        Claim::Without { .. } | Claim::Limit(_) | Claim::Eventually { .. } => return Err(Stop::Work),
    })
}

fn without<'a>(
    checker: &Checker<'a>,
    commands: &[Command],
    should_be_winnable: bool,
    budget: &Budget,
) -> Found<Failure<'a>> {
    let question =
        Question { without: commands.iter().map(|command| command.text.clone()).collect(), ..Question::default() };
    let solution = solve(checker.model, &question, budget).unwrap_or_default();
    match (solution.verdict, should_be_winnable) {
        (Verdict::Unknown, _) => Err(solution.stopped.unwrap_or(Stop::Work)),
        (Verdict::Unwinnable, true) => Ok(Some(Failure::new("there is no win without it", None))),
        (Verdict::Winnable, false) => {
            Ok(Some(Failure::new("the replay wins without it", Some(Game::after(checker.model, &solution.paths[0])))))
        }
        _ => Ok(None),
    }
}
