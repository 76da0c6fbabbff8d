//! `nfg solve` for ink.

use crate::limits::Limits;
use crate::reports::{COMPILE_ERROR, json};
use crate::{Exit, Format, Status, failure, terminal};
use nfg::words::counted;
use nfg::{InkPath, InkQuestion, InkSolution, InkStory, Verdict};

pub fn run(story: &InkStory, question: InkQuestion, format: Format, limits: Limits) -> Exit {
    let solution = limits.run(|budget| story.solve(question, budget));
    let InkSolution { verdict, path, shortest, stopped } =
        solution.map_err(|bad| failure::report(COMPILE_ERROR, &bad.0, &bad.1))?;
    let goal = if question.goal.is_some() { "the goal" } else { "an ending" };
    let heading = match (&path, verdict) {
        (Some(path), _) => format!(
            "# A way to {goal} in {}.{}",
            counted(path.choices.len(), "choice"),
            if shortest { " None is shorter." } else { "" }
        ),
        (None, Verdict::Unwinnable) => {
            format!("# There is no way to {goal}, whatever the reader chooses and however luck falls.")
        }
        (None, _) => format!("# Unknown: no way to {goal} was found."),
    };
    match format {
        Format::Text => terminal::print([heading].into_iter().chain(path.iter().flat_map(InkPath::lines)))?,
        Format::Json => {
            let paths = Vec::from_iter(path.iter().map(InkPath::lines));
            let mut answer =
                serde_json::json!({ "verdict": verdict, "shortest": shortest, "paths": paths, "stopped": stopped });
            path.iter().for_each(|path| json::add_choices(&mut answer, path));
            terminal::print_json(&answer)?
        }
    }
    Ok(match stopped {
        Some(stop) => limits.give_up(if path.is_some() { "The search for a shorter way" } else { "The search" }, stop),
        None if verdict == Verdict::Winnable => Status::Done,
        None => Status::Flawed,
    })
}
