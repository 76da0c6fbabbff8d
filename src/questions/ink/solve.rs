//! The choices that lead to an ending, a place or a condition.

use super::ledger::{Fact, Ledger, endings};
use super::scheduler::{Effort, settle};
use crate::base::budget::{Budget, Stop};
use crate::base::diagnostic::Diagnostic;
use crate::base::source::{Source, Span};
use crate::front::ink::abstraction::Outcome;
use crate::front::ink::code::{Code, Op, PartKind, Pc};
use crate::front::ink::transcript::InkPath;
use crate::front::ink::{compile, syntax};
use crate::questions::solve::Verdict;
use fixedbitset::FixedBitSet;
use std::collections::BTreeSet;
use std::path::Path;

/// What to look for in an ink story.
#[derive(Clone, Copy, Debug, Default)]
pub struct InkQuestion<'a> {
    /// A knot, stitch or label; a line, as `file.ink:12`; or a condition, which is tested wherever the flow stops. By
    /// default it is a good ending.
    pub goal: Option<&'a str>,
    /// Use all the time allowed, if need be, to prove that no way is shorter.
    pub shortest: bool,
}

/// The answer to an [`InkQuestion`].
#[derive(Clone, Debug)]
pub struct InkSolution {
    /// Whether the goal can be reached.
    pub verdict: Verdict,
    /// A way there, which has been replayed.
    pub path: Option<InkPath>,
    /// Whether it is proved that no way has fewer choices.
    pub shortest: bool,
    /// The limit that kept the question from being answered, if one did.
    pub stopped: Option<Stop>,
}

/// The errors of a goal, with the source that they point into.
pub type BadGoal = Box<(Source, Vec<Diagnostic>)>;

pub fn solve(code: &Code, source: &Source, question: InkQuestion, budget: &Budget) -> Result<InkSolution, BadGoal> {
    let Some(goal) = question.goal.map(str::trim).filter(|&goal| goal != "END") else {
        return Ok(search(code, endings(code), question, budget));
    };
    let with_goal = source.after(Source::new("--goal", goal));
    let span = with_goal.files()[0].span;
    let refuse = |errors: Vec<Diagnostic>| Box::new((with_goal.clone(), errors));
    if let Some(pcs) = place(goal, code, source).map_err(|error| refuse(vec![error.at(span)]))? {
        return Ok(search(code, pcs.into_iter().map(Outcome::Passes).collect(), question, budget));
    }
    let code = compile(&with_goal, Some(span)).map_err(refuse)?;
    let tests = (0..code.ops.len() as Pc).filter(|&pc| code.op(pc) == Op::Assert && code.span(pc).end <= span.end);
    Ok(search(&code, tests.map(Outcome::Slip).collect(), question, budget))
}

fn search(code: &Code, goal: BTreeSet<Outcome>, question: InkQuestion, budget: &Budget) -> InkSolution {
    let mut ledger = Ledger::new(code, false, goal, FixedBitSet::with_capacity(code.ops.len()));
    let stopped = settle(
        code,
        &mut ledger,
        if question.shortest { Effort::AllTheTime } else { Effort::Bounded },
        budget,
        &|_| {},
    );
    let path = ledger.found.get(&Fact::Goal).map(|play| InkPath::of(play, code));
    let shortest = path.is_some() && ledger.longish().next().is_none();
    let verdict = match path {
        Some(_) => Verdict::Winnable,
        None if ledger.is_complete() => Verdict::Unwinnable,
        None => Verdict::Unknown,
    };
    let falls_short = verdict == Verdict::Unknown || verdict == Verdict::Winnable && question.shortest && !shortest;
    InkSolution { verdict, path, shortest, stopped: falls_short.then(|| stopped.unwrap_or(Stop::Work)) }
}

/// The instructions that a goal names; `None` if it is a condition.
fn place(goal: &str, code: &Code, source: &Source) -> Result<Option<Vec<Pc>>, Diagnostic> {
    let name = goal.trim_start_matches("->").trim();
    if let Some(flow) = code.flows.iter().position(|flow| flow.name == name).filter(|&flow| flow > 0) {
        let own = code.parts.iter().filter(
            |part| matches!(part.kind, PartKind::Flow(own) if own == flow || code.flows[own].parent == Some(flow)),
        );
        return Ok(Some(own.map(|part| part.at[0]).collect()));
    } else if let Some(label) = code.places.iter().find(|place| place.name == name && !name.is_empty()) {
        return Ok(Some(vec![label.entry]));
    }
    let (file, line) = goal.rsplit_once(':').unwrap_or((source.name(), goal));
    let Ok(line) = line.trim().parse::<usize>() else { return Ok(None) };
    let file = syntax::forward_slashes(file);
    let named = Vec::from_iter(
        source.files().iter().filter(|own| Path::new(&own.name).ends_with(file.trim_start_matches("./"))),
    );
    let [file] = named[..] else {
        let error = Diagnostic::error(format!(
            "the story has {} called `{file}`",
            if named.is_empty() { "no file" } else { "several files" }
        ));
        return Err(error.suggest(&file, source.names().filter_map(|name| Path::new(name).file_name()?.to_str())));
    };
    let whole = source.line_span(file.span, line.wrapping_sub(1));
    let is_there = |span: Span| whole.start <= span.start && span.start < whole.end;
    let parts = Vec::from_iter(code.parts.iter().filter(|part| is_there(part.span)));
    // The text of a choice is worked out even when the choice is not offered.
    let kinds: [fn(PartKind) -> bool; 2] = [
        |kind| matches!(kind, PartKind::Choice(_)),
        |kind| matches!(kind, PartKind::Text | PartKind::Ending | PartKind::Flow(_)),
    ];
    let of_kind = |is_wanted: fn(PartKind) -> bool| {
        Vec::from_iter(parts.iter().filter(|part| is_wanted(part.kind)).flat_map(|part| part.at.clone()))
    };
    let is_written =
        |pc: &Pc| is_there(code.span(*pc)) && !matches!(code.op(*pc), Op::Jump(_) | Op::Visit(_) | Op::RunOut);
    let pcs = kinds
        .map(of_kind)
        .into_iter()
        .chain([(0..code.ops.len() as Pc).filter(is_written).collect()])
        .find(|pcs| !pcs.is_empty());
    pcs.map(Some).ok_or_else(|| Diagnostic::error(format!("line {line} has nothing that a play could reach")))
}
