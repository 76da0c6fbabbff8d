//! The warnings are just those that brute force finds.

use super::blaming::Guilt;
use super::brute::Edge;
use super::truth::{Truth, found, replay, spans};
use nfg::model::interpreter::Verdict;
use nfg::model::*;
use nfg::{Report, Span, Story};
use std::collections::BTreeSet;

pub fn assert_warnings(story: &Story, truth: &Truth, guilt: &BTreeSet<Guilt>, report: &Report) {
    let (model, graph) = (truth.model, truth.graph);
    assert_eq!(report.sure_to_win, Some(truth.is_sure_to_win()));
    assert_eq!(found(report, &["forced-loss"]).count(), usize::from(truth.is_winnable() && !truth.is_sure_to_win()));
    assert_eq!(found(report, &["no-command"]).next().is_some(), truth.all().any(|state| truth.is_stuck(state)));
    assert!(found(report, &["no-command"]).all(|finding| truth.is_stuck(replay(story, graph, finding).1)));
    let is_stale = |&waiver: &usize| truth.is_winnable() && !guilt.contains(&Guilt::Waived(waiver));
    let stale = (0..model.waivers.len()).filter(is_stale).map(|waiver| model.waivers[waiver].span);
    assert_eq!(spans(report, &["stale-waiver"]), stale.collect());
    assert_coverage(truth, report);
    assert_values(truth, report);
    assert_the_rest(truth, report);
}

fn assert_coverage(truth: &Truth, report: &Report) {
    let (model, graph) = (truth.model, truth.graph);
    let declarations = |is_it: &dyn Fn(&Edge) -> bool| -> BTreeSet<Span> {
        graph.edges.iter().flatten().filter(|edge| is_it(edge)).map(|edge| model.actions[edge.action].span).collect()
    };
    let (accepted, faulting) = (
        declarations(&|edge| edge.turn.verdict == Verdict::Kept),
        declarations(&|edge| matches!(edge.turn.verdict, Verdict::Fault(_))),
    );
    let of_kind = |kind: PartKind| {
        model.parts.iter().filter(move |part| part.kind == kind).map(|part| part.span).collect::<BTreeSet<Span>>()
    };
    let (never_accepted, reported) =
        (&of_kind(PartKind::Action) - &accepted, spans(report, &["always-refused", "unreachable-action"]));
    assert!(reported.is_subset(&never_accepted) && (&never_accepted - &faulting).is_subset(&reported));
    assert!(spans(report, &["unreachable-action"]).is_disjoint(&declarations(&|_| true)));

    let parts = |must_be_kept: bool| -> BTreeSet<PartId> {
        let turns = truth.turns().filter(|turn| !must_be_kept || turn.verdict == Verdict::Kept);
        turns
            .flat_map(|turn| turn.marks.iter().map(|mark| mark.0))
            .filter(|&part| part != PAST_A_STOP)
            .chain((0..model.parts.len()).filter(|&id| accepted.contains(&model.parts[id].span)))
            .collect()
    };
    let (reached, kept) = (parts(false), parts(true));
    let first_unreached = |(id, part): &(PartId, &Part)| {
        part.kind != PartKind::Action
            && !reached.contains(id)
            && part.parent.is_none_or(|parent| reached.contains(&parent))
    };
    assert_eq!(
        spans(report, &["unreachable-branch", "idle-thread", "idle-script"]),
        model.parts.iter().enumerate().filter(first_unreached).map(|(_, part)| part.span).collect()
    );
    let mut printing = BTreeSet::new();
    for body in model.bodies() {
        walk(body, &[], &mut |stmt| {
            _ = matches!(stmt.kind, StmtKind::Say(_)) && printing.insert(model.origins[stmt.site])
        });
    }
    let first_unseen = |&id: &PartId| {
        model.parts[id].texts.iter().copied().find(|text| !kept.contains(&id) || !printing.contains(text))
    };
    assert_eq!(spans(report, &["unreachable-text"]), reached.iter().filter_map(first_unseen).collect());
    let unrun = (0..model.parts.len()).filter(|id| !kept.contains(id)).flat_map(|id| model.parts[id].asserts.clone());
    assert_eq!(spans(report, &["unreachable-assertion"]), unrun.collect());
}

fn assert_values(truth: &Truth, report: &Report) {
    let (model, given) = (truth.model, truth.values_given());
    let is_set_at = |span| given.iter().any(|&(var, value)| value == 1 && model.vars[var].span == span);
    let is_never_set = |&var: &VarId| model.vars[var].kind == VarKind::State && !is_set_at(model.vars[var].span);
    let never_set = (0..model.first_implicit).filter(is_never_set).map(|var| model.vars[var].span);
    assert_eq!(spans(report, &["state-never-set"]), never_set.collect());

    // A generated room is meant to be entered if it has a number, and something to do in it.
    let rooms = model.actions.iter().filter_map(|action| action.home).chain(model.hooks.iter().map(|hook| hook.0));
    let is_unvisited = |&room: &ThingId| room > YOU && !given.contains(&(YOU, room as Value));
    let span_of = |thing: ThingId| model.things[thing].span;
    let reported = spans(report, &["unreachable-room"]);
    assert!(reported.is_superset(&rooms.filter(is_unvisited).map(span_of).collect()));
    assert!(reported.is_subset(&(0..model.rooms).filter(is_unvisited).map(span_of).collect()));

    for thing in YOU + 1..model.things.len() {
        let is_in_sight =
            |state: &State| state[YOU] != 0 && Cond::within(Expr::thing(thing), Expr::POSITION).holds_in(state);
        let places = Vec::from_iter(given.iter().filter(|fact| fact.0 == thing).map(|fact| fact.1 as ThingId));
        let is_shut_away = |place: &ThingId| is_unvisited(place) && model.things[*place].name.starts_with('r');
        if spans(report, &["unreachable-thing"]).contains(&span_of(thing)) {
            assert!(!truth.graph.states.iter().any(is_in_sight));
        } else {
            assert!(!places.iter().all(is_shut_away), "{}", model.things[thing].name);
        }
    }

    let mut unentered = BTreeSet::new();
    for graph in &model.graphs {
        let is_entered =
            |node: NodeId| given.iter().any(|&(var, value)| var == graph.var && graph.inside(node).contains(value));
        let outermost = |node: NodeId| graph.path_to(node).into_iter().find(|&outer| !is_entered(outer));
        unentered.extend((0..graph.nodes.len()).filter_map(outermost).map(|node| graph.nodes[node].span));
    }
    assert_eq!(spans(report, &["unentered-node"]), unentered);
}

fn assert_the_rest(truth: &Truth, report: &Report) {
    let (model, graph) = (truth.model, truth.graph);
    let pair = |finding: &nfg::Finding| [0, 1].map(|label| finding.diagnostic.labels[label].0);
    let (reported, races) = (Vec::from_iter(found(report, &["race"]).map(pair)), truth.races());
    assert!(reported.iter().all(|pair| races.iter().any(|race| race.0 == *pair)));
    for &([first, second], is_adjacent) in &races {
        // The real rival may be the third that is overtaken.
        let is_it = |pair: &[Span; 2]| pair.contains(&second) && (pair.contains(&first) || !is_adjacent);
        assert!(reported.iter().any(is_it), "{first:?} and {second:?}");
    }
    for Ending { name, var, .. } in &model.endings {
        let is_reached = graph.states.iter().any(|state| state[*var] == 1);
        assert_eq!(spans(report, &["lost-ending"]).contains(&model.vars[*var].span), !is_reached);
        assert_eq!(report.proved.contains(&format!("the ending `{name}` can be reached")), is_reached);
    }
    let never_holds = |point: &&Point| !truth.all().any(|state| truth.holds(&point.condition, state));
    assert_eq!(
        spans(report, &["idle-point"]),
        model.direction.points.iter().filter(never_holds).map(|p| p.span).collect()
    );
    let is_rerolled = |edge: &Edge| matches!(edge.turn.verdict, Verdict::Refused(_)) && !edge.turn.luck.is_empty();
    let pays = |state: usize| {
        graph.edges[state]
            .iter()
            .any(|edge| is_rerolled(edge) && graph.kept(state).any(|kept| kept.action == edge.action))
    };
    assert!(found(report, &["free-reroll"]).next().is_some() || !truth.all().any(pays));
    for finding in found(report, &["free-reroll"]) {
        assert!(
            graph
                .edges
                .iter()
                .flatten()
                .any(|edge| is_rerolled(edge) && edge.turn.verdict == Verdict::Refused(finding.span()))
        );
    }
    for assertion in model.assertions.iter().filter(|assertion| matches!(assertion.claim, Claim::Whenever { .. })) {
        let arises =
            truth.all().any(|state| truth.is_playing(state) && truth.holds(assertion.claim.conditions()[0], state));
        assert_eq!(spans(report, &["vacuous-assertion"]).contains(&assertion.span), !arises);
    }
}
