use crate::budget::Stop;
use crate::check::reasons::{causes, fate, needs};
use crate::check::survey::Survey;
use crate::check::witness::Shown;
use crate::check::{Checker, Finding, Kind};
use crate::diagnostic::Severity;
use crate::model::Task;
use crate::play::Response;
use crate::source::Span;
use crate::symbolic::{EMPTY, Rules, Set};
use std::collections::BTreeMap;

pub const KIND: Kind = Kind {
    code: "dead-end",
    severity: Severity::Error,
    explanation: r#"An action can take the player from where the story can be won to where it cannot, without ending it.

The last turn of the replay is the fatal one. The finding says what was lost, and whether the player is then left to
wander or is sure to lose. Mend it by refusing the action until it is safe, by giving a way back, or by ending the
story there with `+game.lose;`. Luck in `start` can be such a point of no return too.

If the dead end is meant, say why between the header and the body: `(you, sail) strands "Haste is punished." { … }`.
When one timer, thread or shared statement makes several actions fatal, the terminal shows them as one finding.

```nfg
room you in village;
object salve in village;
(you, take, salve) { require here contains salve; move salve to you; }
room village { (you, sail) { move you to island; } }
room island {
    (you, look) { "Gulls and rocks."; }
    (you, heal, hermit) { require you contains salve; +game.win; }
}
```
"#,
};

/// The declarations that are points of no return, each with a rule that shows it; none for `start`.
pub struct Fatal {
    pub rules: BTreeMap<Span, Option<usize>>,
    /// The dead states, and those within a turn that can lead to one.
    doomed: Set,
}

impl Fatal {
    pub fn of(survey: &mut Survey) -> Result<Fatal, Stop> {
        let (model, doomed) = (survey.task.model, survey.on_the_way_to(survey.dead)?);
        let mut rules = BTreeMap::new();
        for rule in survey.explorer.crossing(&survey.commands(), survey.winning, doomed)?.into_iter().rev() {
            rules.extend(survey.explorer.label(rule).action.map(|action| (model.actions[action].span, Some(rule))));
        }
        rules.extend((survey.won != EMPTY && survey.starts_in(doomed)).then_some((model.start_span, None)));
        Ok(Fatal { rules, doomed })
    }

    pub(in crate::check) fn show<'a>(
        &self,
        checker: &Checker<'a>,
        survey: &mut Survey,
        declaration: Span,
    ) -> Result<Shown<'a>, Stop> {
        match self.rules[&declaration] {
            Some(rule) => checker.play_through(survey, rule, survey.winning, self.doomed, is_fatal),
            None => checker.play_out(survey, None, is_fatal),
        }
    }
}

pub fn is_fatal(survey: &Survey, shown: &Shown) -> bool {
    let could_win = shown.before.as_ref().is_none_or(|before| survey.contains(survey.winning, before));
    shown.reply.response == Response::Accepted && could_win && survey.contains(survey.dead, shown.game.state())
}

pub(super) fn find<'a>(checker: &mut Checker<'a>, survey: &mut Survey<'a>) {
    let Some(mut fatal) = checker.decided(|| "whether there are dead ends".into(), Fatal::of(survey)) else { return };
    let all = fatal.rules.len();
    fatal.rules.retain(|&declaration, _| !checker.model.is_waived(declaration));
    checker.report.proved.extend(match (fatal.rules.len(), all) {
        (_, 0) => Some("no player can get stuck: until the story ends, it can always still be won".into()),
        (0, _) => Some("a player can be stranded only where `strands` says so".to_string()),
        _ => None,
    });

    let mut blame = causes::Blame::of(checker, survey, &fatal);
    for &declaration in fatal.rules.keys() {
        let shown = blame
            .own_example(checker, survey, declaration)
            .map_or_else(|| fatal.show(checker, survey, declaration), Ok);
        let name = checker.declared(declaration);
        let line = checker.line(declaration);
        let Some(shown) = checker.decided(|| format!("a replay for the dead end after {name} on line {line}"), shown)
        else {
            continue;
        };
        let task = survey.task.clone();
        let finding = finding(checker, declaration, &shown, &task, Some(survey)).because(blame.cause_of(declaration));
        checker.report.findings.push(finding);
    }
}

/// The proof stands without its explanation, so a limit only leaves that out.
pub(in crate::check) fn finding<'a>(
    checker: &Checker<'a>,
    declaration: Span,
    shown: &Shown,
    task: &Task,
    mut survey: Option<&mut Survey<'a>>,
) -> Finding {
    let state = shown.game.state();
    survey.take_if(|survey| survey.explorer.is_loose());
    let future = survey.as_mut().and_then(|Survey { explorer, .. }| {
        let now = explorer.single(&explorer.view(state, checker.model.ending)).ok()?;
        explorer.reach(Rules::All, now, None).ok()
    });
    let message = match shown.path.steps.last().filter(|_| shown.before.is_some()) {
        Some(step) => format!("`{}` can leave the story impossible to win", step.command),
        None => "luck can begin the story where it is impossible to win".into(),
    };
    let lost = needs::why_no_win(checker, Some(state), survey.zip(future)).ok().and_then(|chain| chain.loss());
    let fate = fate::of(task, state, checker.budget).ok().flatten();
    KIND.at(declaration, message).note(lost).note(fate.map(|fate| fate.to_string())).shown_by(&shown.path)
}
