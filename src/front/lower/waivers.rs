//! Lowers each `strands`.

use super::body::Lowerer;
use super::claims::expect;

use crate::base::diagnostic::Diagnostic;
use crate::base::source::Span;
use crate::front::syntax::ast::{self, Decl, Member};
use crate::model::Waiver;

/// Something that can be marked, and its mark.
type Markable<'a> = (Span, &'a Option<ast::Waiver>);

pub fn lower(decls: &[Decl], lowerer: &mut Lowerer) -> Vec<Waiver> {
    let mut markable: Vec<Markable> = decls.iter().flat_map(of_decl).collect();
    markable.sort_by_key(|(span, _)| *span);

    let mut marks = Vec::from_iter(markable.iter().filter_map(|(span, mark)| Some((vec![*span], mark.as_ref()?))));
    for decl in decls {
        if let Decl::Use(ast::Use { waiver: Some(mark), copy, .. }) = decl {
            let [first, end] = [copy.start, copy.end].map(|at| markable.partition_point(|(span, _)| span.start < at));
            marks.push((markable[first..end].iter().map(|(span, _)| *span).collect(), mark));
        }
    }
    let mut waivers = Vec::new();
    for (declarations, ast::Waiver { word, reason }) in marks {
        expect(word, &["strands"], lowerer.report);
        let copies = lowerer.copies.iter().filter(|(span, _)| declarations.contains(span)).cloned().collect();
        match &reason.parts[..] {
            [ast::TextPart::Plain(plain)] if !plain.trim().is_empty() => {
                waivers.push(Waiver { declarations, copies, span: word.span.to(reason.span), reason: plain.clone() });
            }
            _ => lowerer
                .report
                .error(reason.span, || Diagnostic::error("`strands` needs a reason, in plain words with no fill-in")),
        }
    }
    waivers
}

fn of_decl(decl: &Decl) -> Vec<Markable<'_>> {
    match decl {
        Decl::Start { span, waiver, .. }
        | Decl::Thread { span, waiver, .. }
        | Decl::Hook { span, waiver, .. }
        | Decl::Rule(ast::Rule { span, waiver, .. })
        | Decl::Script(ast::Script { span, waiver, .. }) => vec![(*span, waiver)],
        Decl::Action(action) => vec![(action.headers[0].span, &action.waiver)],
        Decl::Thing(ast::Thing { members, .. }) | Decl::Graph { members, .. } | Decl::Extension { members, .. } => {
            members.iter().flat_map(of_member).collect()
        }
        _ => Vec::new(),
    }
}

fn of_member(member: &Member) -> Vec<Markable<'_>> {
    match member {
        Member::Hook { span, waiver, .. }
        | Member::Rule(ast::Rule { span, waiver, .. })
        | Member::Script(ast::Script { span, waiver, .. }) => vec![(*span, waiver)],
        Member::Action(action) => vec![(action.headers[0].span, &action.waiver)],
        Member::Counters { are_timers: true, counters } => {
            counters.iter().map(|timer| (timer.name.span, &timer.waiver)).collect()
        }
        Member::Node(node) => node.members.iter().flat_map(of_member).collect(),
        Member::Global(_, member) => of_member(member),
        Member::Timelines(timelines) => {
            timelines.iter().map(|timeline| (timeline.name.span, &timeline.waiver)).collect()
        }
        _ => Vec::new(),
    }
}
