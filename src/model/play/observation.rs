//! What a game reports of its own state. It is a step of the path, so a game that has taken one up can still be saved,
//! undone and replayed.

use crate::base::diagnostic::Diagnostic;
use crate::model::*;

use crate::base::words::normal_form;

/// How its line of a transcript begins: `observe: you = hall, lamp.lit = true`.
const HEAD: &str = "observe:";

/// Values for some variables, sorted.
pub struct Observation(pub Vec<(VarId, Value)>);

impl Observation {
    /// `None` if the line is something else. Only a story with a director has such lines.
    pub fn on_line(model: &Model, line: &str) -> Option<Result<Observation, Diagnostic>> {
        let (head, list) = line.trim_start().split_at_checked(HEAD.len())?;
        let pairs = list.split(',').map(|pair| pair.split_once('=').unwrap_or((pair, "")));
        (!model.direction.is_empty() && head.eq_ignore_ascii_case(HEAD)).then(|| Observation::of(model, pairs))
    }

    pub fn of(
        model: &Model,
        pairs: impl IntoIterator<Item = (impl AsRef<str>, impl AsRef<str>)>,
    ) -> Result<Observation, Diagnostic> {
        let read = |(name, value): (_, _)| {
            let [name, value] =
                [AsRef::as_ref(&name), AsRef::as_ref(&value)].map(|text: &str| normal_form(text.trim()));
            assignment(model, &name, &value)
        };
        let mut values: Vec<(VarId, Value)> = pairs.into_iter().map(read).collect::<Result<_, _>>()?;
        values.sort_unstable();
        values.dedup();
        match values.windows(2).find(|pair| pair[0].0 == pair[1].0) {
            Some(twice) => Err(Diagnostic::error(format!("`{}` is given two values", model.vars[twice[0].0].name))),
            None => Ok(Observation(values)),
        }
    }

    pub fn line(&self, model: &Model) -> String {
        let pair =
            |&(var, value): &(VarId, Value)| format!("{} = {}", model.vars[var].name, model.describe_value(var, value));
        format!("{HEAD} {}", self.0.iter().map(pair).collect::<Vec<_>>().join(", "))
    }

    /// The code that takes it up. The scripts that it wakes are run, but what has been observed has the last word.
    pub fn as_code(&self, model: &Model, before: &State) -> Result<Block, Diagnostic> {
        let mut after = before.clone();
        self.0.iter().for_each(|&(var, value)| after[var] = value);
        if let Some(room) = room_inside_itself(model, &after) {
            return Err(Diagnostic::error(format!("`{}` would be inside itself", model.things[room].name)));
        }
        let is_woken = |script: &&Script| {
            script.kind == ScriptKind::When && !script.condition.holds_in(before) && script.condition.holds_in(&after)
        };
        let set = |&(var, value): &(VarId, Value)| StmtKind::Set(var, Expr::Const(value));
        let mut code: Vec<StmtKind> = self.0.iter().map(set).collect();
        code.extend(model.scripts.iter().filter(is_woken).map(|script| set(&(script.waiting, 1))));
        code.push(StmtKind::Settle(Scripts::default()));
        code.extend(self.0.iter().map(set));
        code.extend((0..model.vars.len()).filter(|&var| model.vars[var].kind.is_temporary()).map(|var| set(&(var, 0))));
        Ok(code.into_iter().map(Stmt::ghost).collect())
    }
}

pub fn room_inside_itself(model: &Model, state: &[Value]) -> Option<ThingId> {
    let outermost = |room: ThingId| (0..model.rooms).fold(room, |room, _| state[room] as ThingId);
    (0..model.rooms).map(outermost).find(|&room| room != OFFSCREEN)
}

/// A thing may share its name with its graph, and a timeline's count with its pace, so the value decides.
fn assignment(model: &Model, name: &str, written: &str) -> Result<(VarId, Value), Diagnostic> {
    let declared = || (YOU..model.first_implicit).filter(|&var| var != model.ending);
    let mut named = declared().filter(|&var| model.vars[var].name == name).peekable();
    let Some(&first) = named.peek() else {
        let error = Diagnostic::error(format!("the story has no thing, member or graph called `{name}`"));
        return Err(error.suggest(name, declared().map(|var| model.vars[var].name.as_str())));
    };
    let value_of = |var: VarId| {
        let Var { min, max, kind, .. } = model.vars[var];
        match kind {
            VarKind::Counter | VarKind::Timer => written.parse().ok().filter(|value| (min..=max).contains(value)),
            _ => (min..=max).find(|&value| model.describe_value(var, value) == written),
        }
    };
    named.find_map(|var| Some((var, value_of(var)?))).ok_or_else(|| {
        let Var { min, max, kind, .. } = model.vars[first];
        let wanted = match kind {
            VarKind::Location => "a room's name".into(),
            VarKind::Counter | VarKind::Timer => format!("a whole number from {min} to {max}"),
            _ => crate::base::words::short_list(
                &Vec::from_iter((min..=max).map(|value| model.describe_value(first, value))),
                8,
                "or",
            ),
        };
        Diagnostic::error(format!("`{name}` cannot be `{written}`; it can be {wanted}"))
    })
}
