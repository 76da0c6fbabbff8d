//! Ends each body that can wake a script by running the queue, and bounds the scripts that can go round in a circle.
//!
//! Only those are counted. The rest always settle, and a count that they shared would make every script matter to
//! every question.

use super::report::Report;
use crate::base::limits;
use crate::model::*;
use hashbrown::HashMap;
use petgraph::graphmap::DiGraphMap;
use petgraph::visit::{Dfs, Walker};
use std::collections::BTreeSet;

/// `last_id` is the highest that any statement has.
pub fn settle(model: &mut Model, mut last_id: StmtId, report: &mut Report) {
    let mut wakes = DiGraphMap::<ScriptId, ()>::new();
    for (id, script) in model.scripts.iter().enumerate() {
        wakes.add_node(id);
        wakes.extend(woken_by(&model.routines[script.routine], model).into_iter().map(|woken| (id, woken)));
    }
    let circles = petgraph::algo::kosaraju_scc(&wakes).into_iter();
    let circling: BTreeSet<ScriptId> =
        circles.filter(|circle| circle.len() > 1 || wakes.contains_edge(circle[0], circle[0])).flatten().collect();
    let sites: Vec<Site> = model.scripts.iter().map(|script| model.origins.add_site(script.span)).collect();
    let mut stmt = |site, kind| {
        last_id += 1;
        Stmt { id: last_id, site, kind }
    };

    let (runs, span) = (model.vars.len(), model.scripts[0].span);
    let name = "(scripts run)".into();
    model.vars.push(Var { name, kind: VarKind::Scratch, min: 0, max: limits::CASCADE, initial: 0, span });
    for &id in &circling {
        let routine = model.scripts[id].routine;
        let count = [
            StmtKind::Guard(Cond::Is(runs, Values::at_most(limits::CASCADE - 1)), Failure::Fault(Fault::Runaway)),
            StmtKind::Set(runs, Expr::sum([(1, Expr::Var(runs)), (1, Expr::Const(1))])),
        ];
        // After the mark that begins the body.
        model.routines[routine][1]
            .blocks_mut()
            .take(1)
            .for_each(|body| _ = body.splice(1..1, count.clone().map(|kind| stmt(sites[id], kind))));
    }

    let reset = stmt(sites[0], StmtKind::Set(runs, Expr::Const(0)));
    let mut endings: HashMap<BTreeSet<ScriptId>, Block> = HashMap::new();
    let mut ending = |body: &[Stmt], model: &Model| {
        let work_out = |first: &BTreeSet<ScriptId>| {
            let mut search = Dfs::empty(&wakes);
            search.stack.extend(first);
            let all: BTreeSet<ScriptId> = search.iter(&wakes).collect();
            report.grow(all.len() / 8, span);
            let scripts: Scripts =
                all.iter().map(|&id| (model.scripts[id].waiting, model.scripts[id].routine)).collect();
            let settle = (!all.is_empty()).then(|| stmt(sites[0], StmtKind::Settle(scripts)));
            settle.into_iter().chain((!all.is_disjoint(&circling)).then(|| reset.clone())).collect()
        };
        endings.entry(woken_by(body, model)).or_insert_with_key(work_out).clone()
    };
    let rest = ending(&model.start, model);
    model.start.extend(rest);
    for action in 0..model.actions.len() {
        let rest = ending(&model.actions[action].body, model);
        model.actions[action].body.extend(rest);
    }
    for stage in 0..model.after_turn.len() {
        let rest = ending(&model.after_turn[stage..=stage], model);
        model.after_turn[stage].blocks_mut().take(1).for_each(|body| body.extend(rest.clone()));
    }
}

fn woken_by(body: &[Stmt], model: &Model) -> BTreeSet<ScriptId> {
    let mut woken = BTreeSet::new();
    walk_own(body, &model.routines, &mut |stmt| {
        if let StmtKind::Set(flag, Expr::Const(1)) = stmt.kind
            && let VarKind::Waiting(script) = model.vars[flag].kind
        {
            woken.insert(script);
        }
    });
    woken
}
