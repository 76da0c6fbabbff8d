//! From the syntax tree to the model: checks names and types, and expands sets, loops, calls and hooks.
//!
//! Every body is read twice. The first reading leaves parameters unknown and checks what does not depend on
//! them, so a function that nobody calls is still checked. The second makes the code, and passes over a branch
//! that its parameters rule out: `if ($x == lamp) +$x.lit;` asks for no `lit` on anything else.

mod actions;
mod assignments;
mod body;
mod calls;
mod cascades;
mod choices;
mod claims;
mod commands;
mod comparisons;
mod conditions;
mod constants;
mod descriptions;
mod direction;
mod endings;
mod expr;
mod fields;
mod functions;
mod graphs;
mod hooks;
mod luck;
mod names;
mod nodes;
mod numbers;
mod once;
mod parts;
mod places;
mod report;
mod rules;
mod scripts;
mod sets;
mod stops;
mod texts;
mod timelines;
mod vocabulary;
mod waivers;
mod ways;

pub use names::Names;

use crate::base::diagnostic::Diagnostic;
use crate::base::source::{Source, Span};
use crate::front::syntax::ast::{self, Decl};
use crate::model::*;
use body::{Implicit, Lowerer};
use functions::Functions;
use hooks::Hooks;
use report::Report;

pub fn lower(decls: &[Decl], source: &Source) -> Result<(Model, Names), Vec<Diagnostic>> {
    let mut report = Report::default();
    let mut model = Model { vocabulary: vocabulary::declare(decls, &mut report), ..Model::default() };
    let mut names = Names::declare(decls, &mut model, &mut report);
    sets::declare(decls, &mut names, &mut report);
    names.extend_sets(decls, &mut model, &mut report);
    let placed = graphs::declare(decls, source, &mut names, &mut model, &mut report);
    model.first_implicit = model.vars.len();
    conditions::declare(decls, &mut names, &mut report);
    constants::check_names(decls, &names, &mut report);
    endings::declare(decls, &mut names, &mut model, &mut report);
    direction::declare(decls, &mut names, &mut report);
    let functions = Functions::declare(decls, &mut report);
    let hooks = Hooks::declare(decls, &names, &mut model, &mut report);
    let scripts = scripts::declare(decls, &placed, hooks.routines(), &names, &mut model);
    title(decls, &mut model, &mut report);
    let mut reading = Report::default();
    let ways = ways::find(decls, &mut Lowerer::new(&model, &names, &functions, &hooks, &mut reading));
    names.ways = Some(reading.finish(ways));

    let mut lowerer = Lowerer::new(&model, &names, &functions, &hooks, &mut report);
    lowerer.descriptions = descriptions::declare(decls, &names);
    lowerer.check_descriptions();
    conditions::check(&mut lowerer);
    functions.check(&mut lowerer);
    lowerer.watch(&scripts);
    let mut routines = hooks.lower(&mut lowerer);
    routines.extend(lowerer.scripts(&scripts));
    let (actions, interventions, commands) = actions::lower(decls, &placed, source, &mut lowerer);
    let (start, start_span) = start(decls, &mut lowerer);
    let after_turn = after_turn(decls, &mut lowerer);
    let assertions = claims::assertions(decls, &commands, &mut lowerer);
    let waivers = waivers::lower(decls, &mut lowerer);
    let (parts, implicit, first_win) = (lowerer.parts.into_vec(), lowerer.implicit, lowerer.first_win);
    let (conditions, last_id) = (lowerer.watchers.conditions, lowerer.last_id);
    model.origins = lowerer.origins;

    model.scripts.iter_mut().zip(conditions).for_each(|(script, condition)| script.condition = condition);
    (model.first_win, model.direction.interventions) = (first_win, interventions);
    model.vars.extend(implicit.into_iter().enumerate().map(|(number, (purpose, span))| match purpose {
        Implicit::Stopped => stops::temporary(span),
        Implicit::Once(_, things) => once::state(span, &things, &names, source),
        Implicit::Armed(script) => scratch(format!("(script {} is armed)", script + 1), 0, 1, span),
        Implicit::Argument(.., min, max) => scratch(format!("(argument {})", number + 1), min, max, span),
        Implicit::Drawn(max) => scratch(format!("(drawn of {max})"), 0, max, span),
        Implicit::Left(max) => scratch(format!("(left of {max})"), 0, max, span),
    }));
    model.patterns = commands.keys().filter(|key| key.contains(ANY_WORDS)).cloned().collect();
    model.patterns.sort_unstable();
    let mut model =
        Model { routines, actions, commands, start, start_span, after_turn, assertions, waivers, parts, ..model };
    if report.is_clean() {
        hooks::check_size(&model, &mut report);
    }
    if report.is_clean() && !model.scripts.is_empty() {
        cascades::settle(&mut model, last_id, &mut report);
        hooks::check_size(&model, &mut report);
    }
    model.direction =
        direction::lower(decls, &placed, &mut Lowerer::new(&model, &names, &functions, &hooks, &mut report));
    model.sign();
    report.finish((model, names))
}

/// Lowers a condition that stands outside the story, such as a goal.
pub fn condition(expr: &ast::Expr, model: &Model, names: &Names) -> Result<Cond, Vec<Diagnostic>> {
    let mut report = Report::default();
    let cond = Lowerer::new(model, names, &Functions::default(), &Hooks::default(), &mut report).checked_cond(expr);
    // A named condition can fail at its place in the story, which is not the text that these errors are shown with.
    let is_outside = |error: &Diagnostic| !names.conditions.is_empty() && !error.labels.is_empty();
    let move_here = |error: Diagnostic| match is_outside(&error) {
        true => Diagnostic { labels: vec![(expr.span, String::new())], ..error },
        false => error,
    };
    report.finish(cond).map_err(|errors| errors.into_iter().map(move_here).collect())
}

fn title(decls: &[Decl], model: &mut Model, report: &mut Report) {
    let mut first = None;
    for decl in decls {
        let Decl::Title { span, title, author } = decl else { continue };
        if let Some(first) = first.replace(*span) {
            report.twice("the title", *span, first);
        }
        model.title = report.plain(title, "a title");
        model.author = author.as_ref().and_then(|author| report.plain(author, "an author's name"));
    }
}

fn scratch(name: String, min: Value, max: Value, span: Span) -> Var {
    Var { name, kind: VarKind::Scratch, min, max, initial: 0, span }
}

fn start<'a>(decls: &'a [Decl], lowerer: &mut Lowerer<'a>) -> (Block, Span) {
    let mut first: Option<(Block, Span)> = None;
    for decl in decls {
        let Decl::Start { span, body, .. } = decl else { continue };
        let body = lowerer.checked_body((PartKind::Start, *span), body, None);
        match &first {
            None => first = Some((body, *span)),
            Some((_, earlier)) => lowerer.report.twice("`start`", *span, *earlier),
        }
    }
    for decl in decls {
        if let Decl::Thread { span, at_start: true, condition, body, .. } = decl {
            first.get_or_insert((Vec::new(), *span)).0.push(thread(*span, condition.as_ref(), body, lowerer));
        }
    }
    let (start, span) = first
        .unwrap_or_else(|| (Vec::new(), lowerer.model.scripts.first().map(|script| script.span).unwrap_or_default()));
    (lowerer.around_start(start, span), span)
}

fn after_turn<'a>(decls: &'a [Decl], lowerer: &mut Lowerer<'a>) -> Block {
    let mut stages = Vec::from_iter(lowerer.tick());
    for decl in decls {
        if let Decl::Thread { span, condition, body, .. } = decl {
            stages.push(thread(*span, condition.as_ref(), body, lowerer));
        }
    }
    stages
}

fn thread<'a>(span: Span, condition: Option<&'a ast::Expr>, body: &'a ast::Block, lowerer: &mut Lowerer<'a>) -> Stmt {
    let condition = condition.map(|condition| lowerer.checked_cond(condition));
    let arm = (
        Cond::all([lowerer.model.playing()].into_iter().chain(condition)),
        lowerer.checked_body((PartKind::Thread, span), body, None),
    );
    lowerer.stmt(span, StmtKind::If(vec![arm], Vec::new()))
}
