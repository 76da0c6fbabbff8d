//! The map of rooms.

use super::compass::Bearing;
use super::ways::{Exit, ways};
use super::{Form, Leg, Link, Note, Picture, Shape};
use crate::base::budget::{Budget, Stop};
use crate::engines::dataflow;
use crate::model::play::Game;
use crate::model::*;
use crate::questions::check::{Blame, Finding, Report};
use indexmap::{IndexMap, IndexSet};

/// A room; or with `None`, the shape that stands for any.
type Spot = Option<ThingId>;

/// The report says where the points of no return are, and which rooms are out of reach.
pub fn map(model: &Model, report: &Report, budget: &Budget) -> Result<Picture, Stop> {
    let task = dataflow::folded(&Task::win(model), budget)?;
    let (ways, first) = (ways(model, &task, budget)?, Game::new(model, &[], 0).state()[YOU] as ThingId);
    let unreached = report.findings.iter().filter(|finding| finding.diagnostic.code == Some("unreachable-room"));
    let unreached = Vec::from_iter(unreached.filter_map(|finding| place_of(model, finding)));
    let fatal = Vec::from_iter(report.findings.iter().filter_map(|finding| fatal_deed(model, finding)));

    let (spots, mut picture) = (outwards(first, &ways, &unreached), Picture::called("The map"));
    let is_fatal = |way: &Exit, &(room, action): &(ThingId, ActionId)| {
        way.action == Some(action) && way.from.is_none_or(|from| from == room)
    };
    for &spot in &spots {
        let Some(room) = spot else {
            picture.add(Shape { form: Form::Faint, name: "any room".into(), ..Shape::default() });
            continue;
        };
        let (form, note) = match (room == first, unreached.contains(&room)) {
            (true, _) => (Form::Terminus, Some("the start")),
            (_, true) => (Form::Faint, Some("never reached")),
            _ => (Form::Plain, None),
        };
        let deeds = fatal.iter().filter(|deed| deed.0 == room && !ways.iter().any(|way| is_fatal(way, deed)));
        let warnings = deeds.map(|&(_, action)| Note::danger(model.command(action), model.actions[action].span));
        let notes = note.map(Note::of).into_iter().chain(warnings).collect();
        let Thing { display, span, .. } = &model.things[room];
        picture.add(Shape {
            form,
            name: display.clone(),
            notes,
            key: spot,
            span: (room != OFFSCREEN).then_some(*span),
            frame: None,
        });
    }

    // For each two shapes, the ways down the page and the ways up.
    let mut between: IndexMap<[usize; 2], [Vec<&Exit>; 2]> = IndexMap::new();
    for way in &ways {
        let [from, to] = [way.from, way.to].map(|spot| spots.get_index_of(&spot).unwrap_or_default());
        between.entry([from.min(to), from.max(to)]).or_default()[usize::from(from > to)].push(way);
    }
    for ([from, to], sides) in between {
        let is_two_way = sides.iter().all(|side| !side.is_empty());
        let is_conditional = |side: &Vec<&Exit>| !side.is_empty() && side.iter().all(|way| way.condition.is_some());
        let (mut notes, mut span, mut legs) = (IndexSet::new(), None, [None, None]);
        for ((side, sign), own) in sides.iter().zip(["", "back: "]).zip(&mut legs) {
            let is_marked = |way: &&&Exit| fatal.iter().any(|deed| is_fatal(way, deed)) || is_meant(model, way);
            let marked = side.iter().find(is_marked);
            let plainest = side.iter().min_by_key(|way| (way.condition.is_some(), bearing(model, way).is_none()));
            let Some(way) = marked.or(plainest) else { continue };
            let bearings = side.iter().filter_map(|way| bearing(model, way));
            let bearing = bearings.min_by_key(|bearing| bearing.on_compass().is_none());
            let leg = own.insert(Leg { bearing, danger: marked.map(|way| way.span), ..leg(model, way) });
            span = span.or(Some(way.span));
            notes.insert(leg.note(if is_two_way { sign } else { "" }));
        }
        picture.links.push(Link {
            from,
            to,
            heads: [sides[0].is_empty(), sides[1].is_empty()],
            is_dashed: sides.iter().any(is_conditional),
            span: notes.iter().find_map(|note| note.danger).or(span),
            notes: notes.into_iter().collect(),
            legs,
        });
    }
    Ok(picture)
}

/// The room where a finding's fatal command is typed, or its replay ends; or else the room that it is about.
pub fn place_of(model: &Model, finding: &Finding) -> Option<ThingId> {
    let span = finding.span();
    let replayed = || Some(Game::after(model, finding.path.as_ref()?).state()[YOU] as ThingId);
    let declared = || model.things.iter().position(|thing| thing.span == span);
    let home = || model.actions.iter().find(|action| action.span == span)?.home;
    fatal_deed(model, finding).map(|deed| deed.0).or_else(replayed).or_else(declared).or_else(home)
}

fn fatal_deed(model: &Model, finding: &Finding) -> Option<(ThingId, ActionId)> {
    let is_a_deed = finding.diagnostic.code == Some("dead-end") && finding.blame != Some(Blame::Clock);
    let mut game = Game::after(model, finding.path.as_ref().filter(|_| is_a_deed)?);
    let last = game.undo()?;
    Some((game.state()[YOU] as ThingId, model.action_for(&last.command, game.state())?))
}

/// A `strands` on a whole block does not say which of its ways are the fatal ones.
fn is_meant(model: &Model, way: &Exit) -> bool {
    let has_one_home = way.action.is_some_and(|action| model.actions[action].home.is_some());
    has_one_home && model.waiver_of(way.span).is_some_and(|waiver| waiver.declarations.len() == 1)
}

fn bearing(model: &Model, way: &Exit) -> Option<Bearing> {
    // From "any room" or to it, there is no one direction.
    let action = way.from.and(way.to).and(way.action)?;
    model.actions[action].spellings.iter().find_map(|command| Bearing::of_command(command))
}

fn leg(model: &Model, way: &Exit) -> Leg {
    let command = way.action.map_or("as time passes", |action| model.command(action));
    let condition = way.condition.as_ref().map(|needs| match needs.is_empty() {
        true => "at times".into(),
        false => format!("if {}", crate::base::words::short_list(needs, 2, "and")),
    });
    Leg { bearing: None, command: command.strip_prefix("go ").unwrap_or(command).into(), condition, danger: None }
}

/// The rooms by their distance from the first, so that the map unfolds down the page.
fn outwards(first: ThingId, ways: &[Exit], unreached: &[ThingId]) -> IndexSet<Spot> {
    let (mut spots, mut onward) = (IndexSet::from([Some(first)]), IndexMap::<Spot, Vec<Spot>>::new());
    ways.iter().for_each(|way| onward.entry(way.from).or_default().push(way.to));
    let (mut strays, mut next) = (onward.keys().copied().chain(unreached.iter().copied().map(Some)), 0);
    while let Some(spot) = spots.get_index(next).copied().or_else(|| strays.find(|&stray| spots.insert(stray))) {
        spots.extend(onward.get(&spot).into_iter().flatten().filter(|to| to.is_some()));
        next += 1;
    }
    spots.extend(ways.iter().map(|way| way.to));
    spots
}
