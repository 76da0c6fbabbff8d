//! Each definition of a turn gives the same turns.

use super::oracle::{Oracle, Undone, World};
use super::untimed;
use super::{Case, for_each_story};
use nfg::engines::search::{Markings, Packed, Space, Turns};
use nfg::engines::{dataflow, petri};
use nfg::front::syntax;
use nfg::model::interpreter::{PLAIN_REFUSAL, Verdict};
use nfg::model::*;
use std::collections::{BTreeSet, HashMap};

fn world_of(model: &Model, state: &State) -> World {
    let mut world = World::default();
    for (id, (var, &value)) in model.vars.iter().zip(state).enumerate() {
        match var.kind {
            VarKind::Location => drop(world.places.insert(var.name.clone(), model.name_of(value).into())),
            VarKind::Ending => world
                .fields
                .extend([("game.win".into(), (value == WON).into()), ("game.lose".into(), (value == LOST).into())]),
            kind if kind.is_temporary() => assert_eq!(value, 0),
            VarKind::Node(_) => drop(world.nodes.insert(var.name.clone(), model.describe_value(id, value))),
            VarKind::Pace => drop(world.paces.insert(var.name.clone(), model.describe_value(id, value))),
            VarKind::Choice(_) => drop(world.choices.insert(var.name.clone(), model.describe_value(id, value))),
            _ if var.name.starts_with("once(") => {
                let members = var.name.trim_end_matches(')').split(", ").skip(2).map(String::from).collect();
                world.done.extend((value == 1).then_some((var.span, members)));
            }
            _ => drop(world.fields.insert(var.name.clone(), value)),
        }
    }
    world
}

#[test]
fn the_reference_interpreter_follows_the_syntax_tree() {
    for_each_story(250, 400, |Case { story, graph, condition, .. }| {
        let (model, decls) = (story.model(), syntax::parse(story.source()).decls);
        let mut counted = BTreeSet::new();
        for routine in &model.routines {
            walk(routine, &[], &mut |stmt| {
                counted.extend(
                    matches!(stmt.kind, StmtKind::Guard(_, Failure::Fault(Fault::Runaway)))
                        .then(|| model.origins[stmt.site]),
                )
            });
        }
        let oracle = Oracle::new(&decls, counted);
        let written_condition = syntax::parse_condition(condition).unwrap();
        let goal = story.goal(condition).unwrap();
        for (state, turn) in &graph.firsts {
            let mut luck = turn.luck.iter();
            assert_eq!(oracle.begin(&mut || *luck.next().unwrap()), world_of(model, &graph.states[*state]));
            assert_eq!(luck.len(), 0);
        }
        let mut commands_in = HashMap::new();
        for (state, edges) in graph.states.iter().zip(&graph.edges) {
            let world = world_of(model, state);
            assert_eq!(oracle.holds(&written_condition, &world), goal.condition().holds_in(state));
            let commands =
                commands_in.entry((state[YOU], world.nodes.clone())).or_insert_with(|| oracle.commands(&world));
            assert_eq!(
                model.commands_here(state).collect::<BTreeSet<_>>(),
                commands.keys().map(String::as_str).collect()
            );
            for (command, meaning) in commands.iter() {
                assert_eq!(
                    model.actions[model.action_for(command, state).unwrap()].span,
                    meaning.action.headers[0].span
                );
            }
            assert_eq!(world.has_ended(), edges.is_empty());
            for (edge, command) in edges
                .iter()
                .flat_map(|edge| model.actions[edge.action].spellings.iter().map(move |command| (edge, command)))
            {
                assert_eq!(model.action_for(command, state), Some(edge.action));
                let mut luck = edge.turn.luck.iter();
                let mut draw = || *luck.next().unwrap();
                let mut run = oracle.run(world.clone(), &mut draw);
                match (run.turn(&commands[command], &model.actions[edge.action].spellings), edge.turn.verdict) {
                    (Ok(()), Verdict::Kept) => {
                        assert_eq!(run.world, world_of(model, &graph.states[edge.to]), "`{command}` from {world:?}");
                        assert_eq!((&run.text, &run.broken_asserts), (&edge.turn.text, &edge.turn.broken_asserts));
                    }
                    (Err(Undone::Refused), Verdict::Refused(_)) => {
                        assert_eq!(edge.turn.text, [run.text.pop().unwrap_or(PLAIN_REFUSAL.into())])
                    }
                    (Err(Undone::Fault(expected)), Verdict::Fault(span)) => assert_eq!(expected, span),
                    (expected, got) => panic!("`{command}` from {world:?}: expected {expected:?}, got {got:?}"),
                }
                assert_eq!(luck.len(), 0);
            }
        }
    });
}

/// Explores a space, which must have the story's states one to one, and the same turns between them.
fn assert_same_turns(space: &impl Space, Case { graph, .. }: &Case) {
    let (budget, mut turns) = (untimed(), Turns::default());
    let number = |words: &[u64]| {
        let state: State = (0..graph.model.vars.len()).map(|var| space.value(words, var)).collect();
        graph.states.get_index_of(&state).unwrap_or_else(|| panic!("{state:?} is not a state of the story"))
    };
    let mut found: indexmap::IndexSet<Vec<u64>> = Default::default();
    space.begin(&mut turns, &budget).unwrap();
    found.extend(turns.iter().map(|turn| turn.state.to_vec()));
    assert_eq!(found.iter().map(|words| number(words)).collect::<BTreeSet<_>>(), graph.first_states());
    let mut next = 0;
    while let Some(words) = found.get_index(next).cloned() {
        space.turns(&words, None, &mut turns, &budget).unwrap();
        let expected: BTreeSet<_> = graph.kept(number(&words)).map(|edge| (edge.action, edge.to)).collect();
        assert_eq!(turns.iter().map(|turn| (turn.action, number(turn.state))).collect::<BTreeSet<_>>(), expected);
        for turn in turns.iter() {
            assert!(graph.kept(number(&words)).any(
                |edge| (edge.action, &edge.turn.luck[..], edge.to) == (turn.action, turn.luck, number(turn.state))
            ));
            found.insert(turn.state.to_vec());
        }
        next += 1;
    }
    assert_eq!(found.len(), graph.states.len());
}

#[test]
fn packed_states_and_the_net_follow_the_reference_interpreter() {
    for_each_story(250, 600, |case| {
        let whole = Task::win(case.story.model());
        for task in [dataflow::folded(&whole, &untimed()).unwrap(), whole] {
            assert_same_turns(&Packed::new(&task), case);
            assert_same_turns(
                &Markings::new(petri::build(&task, case.story.model()).unwrap(), task.goal.clone()),
                case,
            );
        }
    });
}
