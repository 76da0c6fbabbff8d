//! `check` and `--count` give the answers of brute force, with each reduction on and off.

use crate::brute::{Edge, Graph};
use crate::{Case, for_each_story};
use nfg::model::interpreter::Verdict;
use nfg::model::*;
use nfg::{Budget, CheckOptions, Finding, Report, Response, Source, Span, Story};
use std::collections::{BTreeMap, BTreeSet};

struct Truth<'a> {
    graph: &'a Graph<'a>,
    model: &'a Model,
    can_win: Vec<bool>,
}

impl<'a> Truth<'a> {
    fn of(graph: &'a Graph) -> Truth<'a> {
        let truth = Truth { graph, model: graph.model, can_win: Vec::new() };
        Truth { can_win: truth.can_reach(|state| truth.holds(&graph.model.won(), state)), ..truth }
    }

    fn all(&self) -> std::ops::Range<usize> {
        0..self.graph.states.len()
    }

    fn holds(&self, cond: &Cond, state: usize) -> bool {
        cond.holds_in(&self.graph.states[state])
    }

    fn is_playing(&self, state: usize) -> bool {
        self.holds(&self.model.playing(), state)
    }

    fn can_reach(&self, is_goal: impl Fn(usize) -> bool) -> Vec<bool> {
        self.graph.distances(is_goal, |_| true).iter().map(Option::is_some).collect()
    }

    fn is_dead(&self, state: usize) -> bool {
        self.is_playing(state) && !self.can_win[state]
    }

    fn is_stuck(&self, state: usize) -> bool {
        self.is_playing(state) && self.graph.kept(state).next().is_none()
    }

    fn is_winnable(&self) -> bool {
        self.can_win.contains(&true)
    }

    fn turns(&self) -> impl Iterator<Item = &'a nfg::model::interpreter::Turn> + use<'a> {
        self.graph.edges.iter().flatten().map(|edge| &edge.turn).chain(self.graph.firsts.iter().map(|first| &first.1))
    }

    /// The kept turns, less those that are only a glance.
    fn moves(&self, state: usize) -> impl Iterator<Item = &Edge> {
        self.graph.kept(state).filter(|edge| !self.model.is_a_glance(edge.action))
    }

    /// For each action accepted in a state, where its luck can lead.
    fn choices(&self, state: usize) -> Vec<Vec<usize>> {
        let mut choices: BTreeMap<ActionId, Vec<usize>> = BTreeMap::new();
        self.moves(state).for_each(|edge| choices.entry(edge.action).or_default().push(edge.to));
        choices.into_values().collect()
    }

    fn fatal(&self) -> BTreeSet<Span> {
        let edges = self.all().filter(|&state| self.can_win[state]).flat_map(|state| self.graph.kept(state));
        let mut spans: BTreeSet<Span> =
            edges.filter(|edge| self.is_dead(edge.to)).map(|edge| self.model.actions[edge.action].span).collect();
        spans.extend(
            (self.is_winnable() && self.graph.firsts.iter().any(|first| self.is_dead(first.0)))
                .then_some(self.model.start_span),
        );
        spans
    }

    /// The first of each two `when` scripts whose order matters in a turn without luck.
    fn races(&self) -> BTreeSet<Span> {
        let (model, mut races) = (self.model, BTreeSet::new());
        for (state, edge) in self.all().flat_map(|state| self.graph.kept(state).map(move |edge| (state, edge))) {
            let whens: Vec<ScriptId> = edge
                .turn
                .scripts
                .iter()
                .map(|run| run.0)
                .filter(|&id| model.scripts[id].kind == ScriptKind::When)
                .collect();
            let all_whens = (0..model.scripts.len()).filter(|&id| model.scripts[id].kind == ScriptKind::When);
            for (first, second) in all_whens.flat_map(|second| whens.iter().map(move |&first| (first, second))) {
                let mut has_luck = !edge.turn.luck.is_empty();
                let turn = Some((&self.graph.states[state], edge.action));
                let swapped =
                    model.with_a_swap(turn, Some([first, second]), &mut |_, _| std::mem::replace(&mut has_luck, true));
                let result = |state: &State| match state[model.ending] {
                    PLAYING => state.clone(),
                    ending => model.endings.iter().map(|named| state[named.var]).chain([ending]).collect(),
                };
                if !has_luck && swapped.as_ref().map(result) != Some(result(&self.graph.states[edge.to])) {
                    races.insert(model.scripts[first].span);
                }
            }
        }
        races
    }

    fn is_sure_to_win(&self) -> bool {
        let mut sure = self.can_win.clone();
        loop {
            let mut smaller: Vec<bool> = self.all().map(|state| self.holds(&self.model.won(), state)).collect();
            let helps = |ends: &Vec<usize>, smaller: &[bool]| {
                ends.iter().all(|&to| sure[to]) && ends.iter().any(|&to| smaller[to])
            };
            while let Some(state) = self
                .all()
                .rfind(|&state| !smaller[state] && self.choices(state).iter().any(|ends| helps(ends, &smaller)))
            {
                smaller[state] = true;
            }
            if std::mem::replace(&mut sure, smaller) == sure {
                return self.graph.firsts.iter().all(|first| sure[first.0]);
            }
        }
    }

    /// The states from which some play never meets `cond`.
    fn escaping(&self, cond: &Cond) -> Vec<bool> {
        let mut haven: Vec<bool> = self.all().map(|state| !self.holds(cond, state)).collect();
        while let Some(state) = self
            .all()
            .find(|&state| haven[state] && !self.choices(state).iter().any(|ends| ends.iter().all(|&to| haven[to])))
        {
            haven[state] = false;
        }
        let mut escaping: Vec<bool> = self
            .all()
            .map(|state| haven[state] || !self.holds(cond, state) && self.choices(state).is_empty())
            .collect();
        while let Some(state) = self.all().rfind(|&state| {
            !escaping[state] && !self.holds(cond, state) && self.graph.kept(state).any(|edge| escaping[edge.to])
        }) {
            escaping[state] = true;
        }
        escaping
    }

    /// The states at which a claim is seen to fail; `None` if it holds.
    fn failures(&self, claim: &Claim) -> Option<Vec<usize>> {
        let those = |is_it: &dyn Fn(usize) -> bool| {
            Some(self.all().filter(|&state| is_it(state)).collect::<Vec<_>>()).filter(|states| !states.is_empty())
        };
        match claim {
            Claim::Always(cond) => those(&|state| !self.holds(cond, state)),
            Claim::Reachable(cond) => those(&|state| self.holds(cond, state)).is_none().then(Vec::new),
            Claim::Whenever { given, reachable } => {
                let in_reach = self.can_reach(|state| self.holds(reachable, state));
                those(&|state| self.is_playing(state) && self.holds(given, state) && !in_reach[state])
            }
            Claim::Eventually { given, cond } => {
                let escaping = self.escaping(cond);
                let is_source = |state: usize| {
                    given.as_ref().map_or(self.graph.first_states().contains(&state), |given| {
                        self.is_playing(state) && self.holds(given, state)
                    })
                };
                those(&|state| is_source(state) && escaping[state]).and(those(&|state| escaping[state]))
            }
            Claim::Limit(_) => unreachable!("`measuring.rs` has the stories with limits"),
            Claim::NeverStuck => those(&|state| self.is_stuck(state)),
            Claim::Repeatable(commands) => commands.iter().find_map(|command| {
                let in_reach =
                    self.can_reach(|state| self.graph.kept(state).any(|edge| command.actions.contains(&edge.action)));
                those(&|state| self.is_playing(state) && !in_reach[state])
            }),
            Claim::Without { commands, winnable } => {
                let distances = self.graph.distances(
                    |state| self.holds(&self.model.won(), state),
                    |action| commands.iter().all(|command| !command.actions.contains(&action)),
                );
                let is_winnable = self.graph.firsts.iter().any(|first| distances[first.0].is_some());
                (is_winnable != *winnable)
                    .then(|| those(&|state| self.holds(&self.model.won(), state)).unwrap_or_default())
            }
        }
    }
}

fn found<'r>(report: &'r Report, codes: &[&str]) -> impl Iterator<Item = &'r Finding> {
    report.findings.iter().filter(|finding| codes.contains(&finding.diagnostic.code.unwrap()))
}

fn spans(report: &Report, codes: &[&str]) -> BTreeSet<Span> {
    found(report, codes).map(Finding::span).collect()
}

/// Replays a finding: the state before its last turn, the state after, and that turn's reply.
fn replay(story: &Story, graph: &Graph, finding: &Finding) -> (usize, usize, nfg::Reply) {
    let mut last = None;
    let transcript = Source::new("path", &finding.path.as_ref().unwrap().lines().join("\n"));
    let mut replay = story.replay(&transcript, 0, |_, reply| last = Some(reply.clone()));
    assert!(replay.error.is_none() || matches!(replay.stopped_by, Some(Response::Fault(_))));
    let after = graph.states.get_index_of(replay.game.state()).unwrap();
    replay.game.undo();
    (graph.states.get_index_of(replay.game.state()).unwrap(), after, last.unwrap())
}

fn assert_errors(story: &Story, truth: &Truth, report: &Report) {
    let (model, graph) = (truth.model, truth.graph);
    assert_eq!((report.complete, &report.undecided, report.winnable), (true, &Vec::new(), Some(truth.is_winnable())));
    assert_eq!(found(report, &["unwinnable"]).count(), usize::from(!truth.is_winnable()));

    let waived: BTreeSet<Span> = model.waivers.iter().flat_map(|waiver| waiver.declarations.clone()).collect();
    assert_eq!(spans(report, &["dead-end"]), &truth.fatal() - &waived);
    for finding in found(report, &["dead-end"]) {
        let (before, after, _) = replay(story, graph, finding);
        assert!(truth.is_dead(after));
        if let Some(step) = finding.path.as_ref().unwrap().steps.last() {
            assert!(truth.can_win[before]);
            assert_eq!(
                model.actions[model.action_for(&step.command, &graph.states[before]).unwrap()].span,
                finding.span()
            );
        }
        // What it says of the player's fate is true, too.
        let mut layer = BTreeSet::from([after]);
        let longest = (0..=graph.states.len()).find(|_| {
            layer = layer.iter().flat_map(|&state| truth.moves(state).map(|edge| edge.to)).collect();
            layer.is_empty()
        });
        let fate = finding.diagnostic.notes.last().unwrap();
        assert_eq!(fate.contains("for ever"), longest.is_none(), "{fate}");
        assert!(longest.is_none_or(|turns| turns == 0 || fate.contains(&format!(" {turns} turn"))), "{fate}");
    }

    let faults =
        truth.turns().filter_map(|turn| if let Verdict::Fault(span) = turn.verdict { Some(span) } else { None });
    assert_eq!(spans(report, &["fault"]), faults.collect());
    for finding in found(report, &["fault"]) {
        assert_eq!(replay(story, graph, finding).2.response, Response::Fault(finding.span()));
    }

    let claims: BTreeMap<Span, Vec<usize>> = model
        .assertions
        .iter()
        .filter_map(|assertion| Some((assertion.span, truth.failures(&assertion.claim)?)))
        .collect();
    assert_eq!(
        spans(report, &["assertion"]),
        truth.turns().flat_map(|turn| &turn.broken_asserts).chain(claims.keys()).copied().collect()
    );
    for finding in found(report, &["assertion"]).filter(|finding| finding.path.is_some()) {
        let (_, after, reply) = replay(story, graph, finding);
        assert!(
            claims
                .get(&finding.span())
                .map_or(reply.broken_asserts.contains(&finding.span()), |failures| failures.contains(&after))
        );
    }
}

fn assert_warnings(story: &Story, truth: &Truth, report: &Report) {
    let (model, graph) = (truth.model, truth.graph);
    assert_eq!(report.sure_to_win, Some(truth.is_sure_to_win()));
    assert_eq!(found(report, &["forced-loss"]).count(), usize::from(truth.is_winnable() && !truth.is_sure_to_win()));
    assert_eq!(found(report, &["no-command"]).next().is_some(), truth.all().any(|state| truth.is_stuck(state)));
    assert!(found(report, &["no-command"]).all(|finding| truth.is_stuck(replay(story, graph, finding).1)));
    let stale = model
        .waivers
        .iter()
        .filter(|waiver| truth.is_winnable() && waiver.declarations.iter().all(|span| !truth.fatal().contains(span)));
    assert_eq!(spans(report, &["stale-waiver"]), stale.map(|waiver| waiver.span).collect());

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
    let in_no_kept_turn = |of: fn(&Part) -> &Vec<Span>| -> BTreeSet<Span> {
        model
            .parts
            .iter()
            .enumerate()
            .filter(|(id, _)| !kept.contains(id))
            .flat_map(|(_, part)| of(part))
            .copied()
            .collect()
    };
    let mut unseen: BTreeSet<Span> = model.parts.iter().flat_map(|part| &part.texts).copied().collect();
    for body in model.bodies() {
        walk(body, &[], &mut |stmt| _ = matches!(stmt.kind, StmtKind::Say(_)) && unseen.remove(&stmt.span));
    }
    unseen.extend(in_no_kept_turn(|part| &part.texts));
    assert!(spans(report, &["unreachable-text"]).is_subset(&unseen));
    assert!(spans(report, &["unreachable-assertion"]).is_subset(&in_no_kept_turn(|part| &part.asserts)));

    for (id, var) in model.vars.iter().enumerate() {
        let ever = |is_it: &dyn Fn(&State) -> bool| graph.states.iter().any(is_it);
        let is_in_sight =
            |state: &State| state[YOU] != 0 && Cond::within(Expr::thing(id), Expr::POSITION).holds_in(state);
        assert!(!spans(report, &["state-never-set"]).contains(&var.span) || !ever(&|state| state[id] == 1));
        assert!(!spans(report, &["unreachable-room"]).contains(&var.span) || !ever(&|state| state[YOU] == id as Value));
        assert!(!spans(report, &["unreachable-thing"]).contains(&var.span) || !ever(&is_in_sight));
    }
    for story_graph in &model.graphs {
        for (id, node) in story_graph.nodes.iter().enumerate() {
            let is_ever_active = graph.states.iter().any(|state| story_graph.is_active(id).holds_in(state));
            assert!(!is_ever_active || !spans(report, &["unentered-node"]).contains(&node.span));
        }
    }
    let races = truth.races();
    assert!(races.is_empty() || found(report, &["race"]).next().is_some(), "{races:?}");
    for finding in found(report, &["race"]) {
        assert!(races.contains(&finding.span()) || !graph.edges.iter().flatten().all(|edge| edge.turn.luck.is_empty()));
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

#[test]
fn findings_agree_with_brute_force() {
    let mut codes = BTreeSet::new();
    for_each_story(240, 1200, |Case { seed, story, graph, .. }| {
        let truth = Truth::of(graph);
        // All on, all off, and each story's turn at one of the mixtures.
        for bits in [15, 0, 1 + seed / 8 % 14] {
            let options = CheckOptions {
                notes: true,
                slice: bits & 1 > 0,
                background: bits & 2 > 0,
                regions: bits & 4 > 0,
                shorthands: bits & 8 > 0,
                loose_first: bits % 15 > 0,
            };
            let report = story.check(&options, &Budget::default());
            assert_errors(story, &truth, &report);
            assert_warnings(story, &truth, &report);
            codes.extend(report.findings.iter().map(|finding| finding.diagnostic.code));
        }
    });
    assert_eq!(codes.len(), nfg::KINDS.len(), "the stories should meet every kind of finding: {codes:?}");
}

#[test]
fn counts_agree_with_brute_force() {
    for_each_story(300, 3000, |Case { story, graph, .. }| {
        let (truth, count) = (Truth::of(graph), story.count_states(&Budget::default()).unwrap());
        let how_many = |is_it: &dyn Fn(usize) -> bool| truth.all().filter(|&state| is_it(state)).count().to_string();
        assert_eq!(count.states, how_many(&|_| true));
        assert_eq!(count.can_win, how_many(&|state| truth.is_playing(state) && truth.can_win[state]));
        assert_eq!(count.dead, how_many(&|state| truth.is_dead(state)));
        assert_eq!(count.won, how_many(&|state| truth.holds(&graph.model.won(), state)));
    });
}

/// Too little memory stops a check at every stage in turn, and sends it to its fallbacks.
#[test]
fn a_check_that_is_cut_short_says_only_what_is_true() {
    let (mut fallback_findings, mut fallback_proofs) = (0, 0);
    for_each_story(320, 600, |Case { story, graph, .. }| {
        let (truth, model) = (Truth::of(graph), graph.model);
        let faults: BTreeSet<Span> = truth
            .turns()
            .filter_map(|turn| if let Verdict::Fault(span) = turn.verdict { Some(span) } else { None })
            .collect();
        let failing = model
            .assertions
            .iter()
            .filter(|assertion| truth.failures(&assertion.claim).is_some())
            .map(|assertion| assertion.span);
        let broken: BTreeSet<Span> =
            truth.turns().flat_map(|turn| turn.broken_asserts.iter().copied()).chain(failing).collect();
        let waived: BTreeSet<Span> = model.waivers.iter().flat_map(|waiver| waiver.declarations.clone()).collect();
        for kilobytes in [16, 48, 96, 160, 256, 512] {
            let report = story.check(&CheckOptions::default(), &Budget::new(std::time::Duration::MAX, kilobytes << 10));
            assert!(report.winnable.is_none_or(|winnable| winnable == truth.is_winnable()));
            for (code, real) in [("dead-end", &(&truth.fatal() - &waived)), ("fault", &faults), ("assertion", &broken)]
            {
                let reported = spans(&report, &[code]);
                assert!(
                    if report.complete { reported == *real } else { reported.is_subset(real) },
                    "{code} in {kilobytes} KB"
                );
            }
            let claims = |words: &str| report.proved.iter().any(|proof| proof.contains(words));
            assert!(!claims("fault") || faults.is_empty());
            assert!(!claims("assertion") || broken.is_empty());
            assert!(!claims("get stuck") || truth.fatal().is_empty());
            if report.undecided.iter().any(|question| question.ends_with("dead ends")) {
                fallback_findings += found(&report, &["dead-end", "fault", "assertion"]).count();
                fallback_proofs += usize::from(claims("fault"));
            }
        }
    });
    assert!(fallback_findings > 0 && fallback_proofs > 0, "{fallback_findings} findings, {fallback_proofs} proofs");
}
