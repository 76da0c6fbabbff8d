//! The map of rooms.

use super::ways::{Exit, ways};
use super::{Form, Link, Note, Picture, Shape};
use crate::base::budget::{Budget, Stop};
use crate::engines::dataflow;
use crate::model::play::Game;
use crate::model::*;
use crate::questions::check::{Blame, Report};
use indexmap::{IndexMap, IndexSet};

/// A room; or with `None`, the shape that stands for any.
type Spot = Option<ThingId>;

/// The report says where the points of no return are, and which rooms are out of reach.
pub fn map(model: &Model, report: &Report, budget: &Budget) -> Result<Picture, Stop> {
    let task = dataflow::folded(&Task::win(model), budget)?;
    let (ways, first) = (ways(model, &task, budget)?, Game::new(model, &[], 0).state()[YOU] as ThingId);
    let found =
        |code: &'static str| report.findings.iter().filter(move |finding| finding.diagnostic.code == Some(code));
    let unreached: Vec<ThingId> = found("unreachable-room")
        .filter_map(|finding| model.things.iter().position(|thing| thing.span == finding.span()))
        .collect();
    let mut fatal: Vec<(ThingId, ActionId)> = Vec::new();
    for path in found("dead-end")
        .filter(|finding| finding.blame != Some(Blame::Clock))
        .filter_map(|finding| finding.path.as_ref())
    {
        let mut game = Game::after(model, path);
        fatal.extend(
            game.undo()
                .and_then(|last| Some((game.state()[YOU] as ThingId, model.action_for(&last.command, game.state())?))),
        );
    }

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
        let (is_two_way, mut notes) = (sides.iter().all(|side| !side.is_empty()), IndexSet::new());
        let mut span = None;
        let is_conditional = |side: &Vec<&Exit>| !side.is_empty() && side.iter().all(|way| way.condition.is_some());
        for (side, sign) in sides.iter().zip(["", "back: "]) {
            let is_marked = |way: &&&Exit| fatal.iter().any(|deed| is_fatal(way, deed)) || is_meant(model, way);
            let marked = side.iter().find(is_marked);
            let Some(way) = marked.or(side.iter().min_by_key(|way| way.condition.is_some())) else { continue };
            let text = format!("{}{}", if is_two_way { sign } else { "" }, caption(model, way));
            span = span.or(Some(way.span));
            notes.insert(if marked.is_some() { Note::danger(&text, way.span) } else { Note::of(text) });
        }
        picture.links.push(Link {
            from,
            to,
            heads: [sides[0].is_empty(), sides[1].is_empty()],
            is_dashed: sides.iter().any(is_conditional),
            span: notes.iter().find_map(|note| note.danger).or(span),
            notes: notes.into_iter().collect(),
        });
    }
    Ok(picture)
}

/// A `strands` on a whole block does not say which of its ways are the fatal ones.
fn is_meant(model: &Model, way: &Exit) -> bool {
    let has_one_home = way.action.is_some_and(|action| model.actions[action].home.is_some());
    has_one_home && model.waiver_of(way.span).is_some_and(|waiver| waiver.declarations.len() == 1)
}

fn caption(model: &Model, way: &Exit) -> String {
    let command = way.action.map_or("as time passes", |action| model.command(action));
    let command = command.strip_prefix("go ").unwrap_or(command);
    match &way.condition {
        None => command.into(),
        Some(needs) if needs.is_empty() => format!("{command}, at times"),
        Some(needs) => format!("{command}, if {}", crate::base::words::short_list(needs, 2, "and")),
    }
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
