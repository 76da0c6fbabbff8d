//! What no play reaches. All that is lost for one reason is put down to the first place where play turns away from it.

use super::excuses::Excuses;
use super::kinds::*;
use crate::base::source::{Source, Span};
use crate::base::words::counted;
use crate::front::ink::code::*;
use crate::front::ink::faults::title;
use crate::front::ink::graph::Graph;
use crate::front::ink::runtime::Value;
use crate::questions::check::{Cause, Finding};
use crate::questions::ink::ledger::Ledger;
use fixedbitset::FixedBitSet;
use hashbrown::{HashMap, HashSet};

/// A function with parameters is a tool, and mostly provides for more than one story needs.
pub fn is_reported(part: &Part, code: &Code) -> bool {
    let flow = &code.flows[code.flow_at(part.at[0])];
    !flow.is_function || flow.parameters == 0 && !code.externals.iter().any(|external| external.name == flow.name)
}

struct Absences<'a> {
    code: &'a Code,
    source: &'a Source,
    /// The parts that are proved to be out of reach, by their instructions.
    absent: HashMap<Pc, &'a Part>,
    /// The lines on which some play may work out some text.
    live_lines: HashSet<usize>,
}

pub fn findings(code: &Code, source: &Source, ledger: &Ledger, excuses: &Excuses) -> Vec<Finding> {
    let is_absent = |part: &&Part| {
        is_reported(part, code) && part.at.iter().all(|&pc| !ledger.watched[pc as usize] && !ledger.seen[pc as usize])
    };
    let (absent, present): (Vec<&Part>, Vec<&Part>) = code.parts.iter().partition(is_absent);
    let absent = Vec::from_iter(absent.into_iter().filter(|part| !part.at.iter().any(|&pc| excuses.covers(pc))));
    let graph = Graph::of(code);
    let mut is_led_to = FixedBitSet::with_capacity(code.ops.len());
    let mut follows_play = is_led_to.clone();
    for pc in 0..code.ops.len() as Pc {
        // A sequence's jump comes between the instruction that decides and the part.
        let is_played = ledger.seen[pc as usize] || follows_play[pc as usize] && matches!(code.op(pc), Op::Jump(_));
        for (_, to) in graph.successors(pc) {
            is_led_to.set(to as usize, is_led_to[to as usize] || code.flow_at(pc) != code.flow_at(to));
            follows_play.set(to as usize, follows_play[to as usize] || is_played);
        }
    }
    let texts =
        present.iter().filter(|part| matches!(part.kind, PartKind::Text | PartKind::Choice(_))).map(|part| part.span);
    let is_a_string = |pc: &usize| matches!(code.ops[*pc], Op::Push(constant) if matches!(code.constants[constant as usize], Value::String(_)));
    let strings = (0..code.ops.len()).filter(is_a_string).map(|pc| code.spans[pc]);
    let live_lines = texts.chain(strings).map(|span| source.line_start(span)).collect();
    let absences = Absences {
        code,
        source,
        absent: absent.iter().flat_map(|&part| part.at.iter().map(move |&pc| (pc, part))).collect(),
        live_lines,
    };

    // First where play turns away, then the knots that nothing names, and then whatever is left.
    let rank = |part: &&Part| match part.kind {
        _ if part.at.iter().any(|&pc| is_near(&follows_play, pc, part.kind)) => 0,
        PartKind::Flow(flow) if !code.flows[flow].code.clone().any(|pc| is_led_to[pc as usize]) => 1,
        _ => 2,
    };
    let mut roots = absent;
    // A test that no play comes to has neither outcome.
    roots.retain(|part| rank(part) == 0 || !matches!(part.kind, PartKind::Branch(_) | PartKind::Alternative));
    roots.sort_by_cached_key(|part| (rank(part), part.at[0]));
    let (mut claimed, mut findings) = (ledger.seen.clone(), Vec::new());
    for root in roots {
        if !root.at.iter().any(|&pc| claimed[pc as usize]) {
            findings.extend(absences.lost_with(root, &mut claimed, &graph));
        }
    }
    findings
}

/// A choice's visit comes between the instruction that decides and the part.
fn is_near(follows_play: &FixedBitSet, pc: Pc, kind: PartKind) -> bool {
    follows_play[pc as usize] || matches!(kind, PartKind::Choice(_)) && follows_play[pc as usize - 1]
}

impl Absences<'_> {
    fn lost_with(&self, root: &Part, claimed: &mut FixedBitSet, graph: &Graph) -> Vec<Finding> {
        let code = self.code;
        let mut stack = root.at.clone();
        if let PartKind::Flow(flow) = root.kind {
            let stitches = code.flows[flow + 1..].iter().take_while(|stitch| stitch.parent == Some(flow));
            let is_wholly_absent = |own: &&Flow| !own.code.clone().any(|pc| claimed[pc as usize]);
            stack.extend(
                [&code.flows[flow]]
                    .into_iter()
                    .chain(stitches)
                    .filter(is_wholly_absent)
                    .flat_map(|own| own.code.clone()),
            );
        }
        let mut lost = Vec::new();
        while let Some(pc) = stack.pop() {
            if !claimed.put(pc as usize) {
                lost.extend(self.absent.get(&pc).copied());
                stack.extend(graph.successors(pc).into_iter().map(|own| own.1));
            }
        }
        lost.sort_by_key(|part| part.span);
        let lines = Vec::from_iter(lost.iter().filter(|part| {
            part.kind == PartKind::Text && !self.live_lines.contains(&self.source.line_start(part.span))
        }));
        let Some(first) = self.finding(root, lines.first().map(|part| part.span)) else { return Vec::new() };
        let cause = Some(Cause { name: format!("line {}", self.source.line_name(first.span())), span: first.span() });
        let within_the_root = |span: Span| matches!(root.kind, PartKind::Flow(flow) if (code.flows[flow].extent.start..code.flows[flow].extent.end).contains(&span.start));
        let is_a_knot = |flow: usize| {
            !code.flows[flow].is_function
                && code.flows[flow].parent.is_none_or(|knot| !lost.iter().any(|own| own.kind == PartKind::Flow(knot)))
        };
        let is_notable = |part: &&&Part| match part.kind {
            _ if std::ptr::eq(**part, root) || within_the_root(part.span) => false,
            PartKind::Flow(flow) => is_a_knot(flow),
            PartKind::Ending => !matches!(root.kind, PartKind::Flow(_) | PartKind::Text) || part.at[0] > root.at[0] + 4,
            _ => false,
        };
        let is_beside_the_root = |part: &&&&Part| code.flow_at(part.at[0]) == code.flow_at(root.at[0]);
        let text = lines
            .iter()
            .find(is_beside_the_root)
            .filter(|_| matches!(root.kind, PartKind::Branch(_) | PartKind::Alternative));
        let others = text
            .copied()
            .into_iter()
            .chain(lost.iter().filter(is_notable))
            .filter_map(|part| self.finding(part, Some(part.span)));
        let mut findings = Vec::from_iter([first].into_iter().chain(others));
        if lines.len() > 1 {
            let count = lines.iter().map(|part| self.source.line_start(part.span)).collect::<HashSet<_>>().len();
            findings[0]
                .diagnostic
                .notes
                .insert(0, format!("{} of text can never be seen because of it", counted(count, "line")));
        }
        if findings.len() > 1 {
            findings.iter_mut().for_each(|finding| finding.shared_cause = cause.clone());
        }
        findings
    }

    /// `text` is the first whole line that is lost with it.
    fn finding(&self, part: &Part, text: Option<Span>) -> Option<Finding> {
        let (code, span) = (self.code, part.span);
        Some(match part.kind {
            PartKind::Flow(flow) if code.flows[flow].is_function => {
                UNREACHABLE_KNOT.at(text.map(|_| span)?, format!("no play calls `{}`", code.flows[flow].name))
            }
            PartKind::Flow(flow) => UNREACHABLE_KNOT
                .at(span, format!("no play reaches `{}`", code.flows[flow].name))
                .note("if the game jumps to it, write `// nfg: entry` on this line".to_string()),
            PartKind::Text => UNREACHABLE_TEXT.at(text?, "no play shows this text"),
            PartKind::Ending => UNREACHABLE_ENDING.at(span, "no play reaches this ending"),
            PartKind::Alternative => {
                UNREACHABLE_ALTERNATIVE.at(span, "no play comes by here often enough to show this")
            }
            // A fallback with nothing to say is only a safety net.
            PartKind::Choice(id) if code.choices[id.index()].is_fallback => {
                UNREACHABLE_CHOICE.at(text.map(|_| span)?, "this fallback is never taken")
            }
            PartKind::Choice(id) => UNREACHABLE_CHOICE
                .at(span, format!("{} is never offered", title(&code.choices[id.index()], self.source))),
            PartKind::Branch(outcome) => {
                let is_a_case = code.conditions.iter().any(|test| {
                    code.span(test.decided_at) == span && test.code.clone().any(|pc| code.op(pc) == Op::Duplicate)
                });
                let how_often = if outcome { "never" } else { "always" };
                match is_a_case {
                    true => CONSTANT_CONDITION.at(span, format!("this case {how_often} comes up")),
                    false => {
                        CONSTANT_CONDITION.at(span, format!("`{}` is {how_often} true here", self.source.slice(span)))
                    }
                }
            }
        })
    }
}
