//! Puts parts of the model back into the story's own terms.

use super::*;
use crate::base::limits;
use crate::base::words;

impl Model {
    pub fn name_of(&self, thing: Value) -> &str {
        &self.things[thing as ThingId].name
    }

    /// The command that paths use for an action.
    pub fn command(&self, action: ActionId) -> &str {
        &self.actions[action].spellings[0]
    }

    /// The command, and the room that it belongs to if any: "go north (in hall)".
    pub fn describe_action(&self, action: ActionId) -> String {
        match self.actions[action].home {
            Some(room) => format!("{} (in {})", self.command(action), self.things[room].name),
            None => self.command(action).to_string(),
        }
    }

    /// "`when` of plot.arrival".
    pub fn describe_script(&self, script: ScriptId) -> String {
        let Script { kind, node, .. } = self.scripts[script];
        let owner = node.map(|(graph, node)| (&self.graphs[graph], node));
        let owner = owner.map(|(graph, node)| format!(" of {}.{}", graph.name, graph.nodes[node].name));
        format!("`{}`{}", kind.keyword(), owner.unwrap_or_default())
    }

    /// A variable's value as a story would write it.
    pub fn describe_value(&self, var: VarId, value: Value) -> String {
        match self.vars[var].kind {
            VarKind::Location | VarKind::Temporary => self.name_of(value).to_string(),
            VarKind::State => (value == 1).to_string(),
            VarKind::Counter | VarKind::Timer | VarKind::Scratch | VarKind::Waiting(_) => value.to_string(),
            VarKind::Node(graph) => self.graphs[graph].nodes[value as usize].name.clone(),
            VarKind::Pace => PACES[value as usize].to_string(),
            VarKind::Choice(of) => self.enumerations[of].values[value as usize].clone(),
            VarKind::Ending => ["playing", "win", "lose"][value as usize].to_string(),
        }
    }

    /// That a variable has one of `values`, out of the `possible` ones: "lamp in hall", "!lamp.lit".
    pub fn describe_fact(&self, var: VarId, values: &Values, possible: &Values) -> String {
        const MOST_NAMED: usize = 4;
        let Var { name, kind, .. } = &self.vars[var];
        let values = values.intersection(possible);
        let others = possible.without(&values);
        let named = |values: &Values, conjunction: &str| {
            let names: Vec<String> = values.iter().map(|value| self.describe_value(var, value)).collect();
            words::short_list(&names, MOST_NAMED, conjunction)
        };
        match kind {
            VarKind::State => format!("{}{name}", if values.contains(1) { "" } else { "!" }),
            VarKind::Ending => match (values.only(), others.only()) {
                (Some(PLAYING), _) => "the story goes on".to_string(),
                (None, Some(PLAYING)) => "the story has ended".to_string(),
                (Some(ending), _) => format!("game.{}", self.describe_value(var, ending)),
                (None, _) => format!("!game.{}", named(&others, "or")),
            },
            VarKind::Node(graph) => {
                let graph = &self.graphs[*graph];
                let whole = |values: &Values| {
                    let mut outward = graph.path_to(values.bounds()?.0 as NodeId).into_iter().rev();
                    outward.find(|&node| graph.inside(node).intersection(possible) == *values)
                };
                match (whole(&values), whole(&others)) {
                    (Some(node), _) => format!("{name} is {}", graph.nodes[node].name),
                    (_, Some(other)) => format!("{name} is not {}", graph.nodes[other].name),
                    _ => format!("{name} is at {}", named(&values, "or")),
                }
            }
            VarKind::Pace => format!("{name} is {}", named(&values, "or")),
            VarKind::Choice(_) => match (values.only(), others.only()) {
                (Some(value), _) => format!("{name} == {}", self.describe_value(var, value)),
                (_, Some(other)) => format!("{name} != {}", self.describe_value(var, other)),
                _ => format!("{name} is {}", named(&values, "or")),
            },
            _ if kind.holds_a_room() && !others.is_empty() && others.len() < values.len() => {
                format!("{name} not in {}", named(&others, "or"))
            }
            _ if kind.holds_a_room() => format!("{name} in {}", named(&values, "or")),
            _ => {
                let (least, most) = possible.bounds().unwrap_or_default();
                match (values.runs(), others.only()) {
                    (&[(min, max)], _) if min == max => format!("{name} == {min}"),
                    (&[(min, max)], _) if min == least => format!("{name} <= {max}"),
                    (&[(min, max)], _) if max == most => format!("{name} >= {min}"),
                    (_, Some(other)) => format!("{name} != {other}"),
                    (runs, None) => {
                        let run = |&(min, max): &(Value, Value)| {
                            if min == max { min.to_string() } else { format!("{min} to {max}") }
                        };
                        format!(
                            "{name} is {}",
                            words::short_list(&runs.iter().map(run).collect::<Vec<_>>(), MOST_NAMED, "or")
                        )
                    }
                }
            }
        }
    }

    /// Why a statement faults, as far as that is known before play.
    pub fn name_fault(&self, fault: Fault) -> String {
        match fault {
            Fault::Already(var) => format!("{} is so already", self.vars[var].name),
            Fault::NotThere(thing) => format!("{} is not where this moves it from", self.things[thing].name),
            Fault::OutOfBounds(var) => format!("{} would leave its bounds", self.vars[var].name),
            _ => self.describe_fault(fault, &[]),
        }
    }

    /// Why a statement faults in `state`.
    pub fn describe_fault(&self, fault: Fault, state: &[Value]) -> String {
        match fault {
            Fault::Already(var) if var == self.ending => {
                format!("game.{} is already set", self.describe_value(var, state[var]))
            }
            Fault::Already(var) => {
                format!("{} is already {}", self.vars[var].name, if state[var] == 1 { "set" } else { "clear" })
            }
            Fault::NotThere(thing) => {
                format!(
                    "{} is in {}, not where this moves it from",
                    self.things[thing].name,
                    self.name_of(state[thing])
                )
            }
            Fault::InsideItself(thing) => format!("{} would be inside itself", self.things[thing].name),
            Fault::OutOfBounds(var) => {
                let Var { name, min, max, .. } = &self.vars[var];
                format!("{name} is {} and would leave its bounds, {min} to {max}", state[var])
            }
            Fault::NoMember => "that room has no such member".to_string(),
            Fault::SecondEnding => "the story has already come to an ending".to_string(),
            Fault::Runaway => {
                format!("scripts keep waking one another, and have not settled after {} runs", limits::CASCADE)
            }
            Fault::BothEndings => "the story would be both won and lost".to_string(),
        }
    }
}
