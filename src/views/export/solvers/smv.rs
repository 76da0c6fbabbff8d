//! For NuSMV. An input picks the step, and one that cannot be taken leaves the state as it is.

use super::{Problem, Sort, Variable};
use hashbrown::HashMap;
use std::io::{self, Write};

const SIGNS: [&str; 3] = ["=", "&", "|"];

pub fn write(problem: &Problem, out: &mut dyn Write) -> io::Result<()> {
    let choices = Vec::from_iter(problem.steps.iter().map(|step| step.name.as_str()).chain(["pass"]));
    let (fixed, changing): (Vec<_>, Vec<_>) = problem.variables.iter().partition(|(_, one)| one.domain.len() == 1);
    writeln!(out, "MODULE main\nCONSTANTS {};", problem.rooms.join(", "))?;
    writeln!(out, "IVAR\n  step : {{{}}};\nVAR", choices.join(", "))?;
    for &(&var, Variable { name, sort, domain, .. }) in &changing {
        let values = match (sort, domain.bounds().unwrap_or_default()) {
            (Sort::Flag, _) => "boolean".into(),
            (Sort::Number, (least, most)) => format!("{least}..{most}"),
            (Sort::Place, _) => {
                format!("{{{}}}", Vec::from_iter(domain.iter().map(|room| problem.value(var, room))).join(", "))
            }
        };
        writeln!(out, "  {name} : {values};")?;
    }
    let [won, playing] = problem.moments(SIGNS);
    writeln!(out, "DEFINE\n  won := {won};\n  playing := {playing};")?;
    for (&var, Variable { name, initial, .. }) in fixed {
        writeln!(out, "  {name} := {};", problem.value(var, *initial))?;
    }
    let mut cases: HashMap<_, Vec<_>> = HashMap::new();
    for step in &problem.steps {
        writeln!(out, "  can_{} := step = {} & {};", step.name, step.name, problem.condition(step, SIGNS))?;
        for part in &step.parts {
            cases.entry(part.var).or_default().extend(problem.result(part).map(|result| (&step.name, result, part)));
        }
    }
    writeln!(out, "ASSIGN")?;
    for (var, Variable { name, sort, initial, domain }) in changing {
        let shown = |value: String| if *sort == Sort::Flag { (value == "1").to_string().to_uppercase() } else { value };
        writeln!(out, "  init({name}) := {};\n  next({name}) := case", shown(problem.value(*var, *initial)))?;
        for (step, result, part) in cases.remove(var).unwrap_or_default() {
            // NuSMV refuses a sum that could leave the range, even in a state that no play reaches.
            let guard = match (part.effect, domain.bounds().unwrap_or_default()) {
                (super::Effect::Plain(crate::engines::symbolic::Change::By(_)), (least, most)) => {
                    format!(" & {result} in {least}..{most}")
                }
                _ => String::new(),
            };
            writeln!(out, "    can_{step}{guard} : {};", shown(result))?;
        }
        writeln!(out, "    TRUE : {name};\n  esac;")?;
    }
    writeln!(out, "CTLSPEC NAME winnable := EF won\nCTLSPEC NAME no_dead_end := AG (playing -> EF won)")
}
