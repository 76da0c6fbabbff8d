//! The report's pictures, each as SVG or as the reason why there is none.

use super::Reporting;
use super::listing::anchor;
use crate::base::budget::{Budget, Stop};
use crate::base::limits;
use crate::base::source::Source;
use crate::engines::dataflow;
use crate::model::*;
use crate::views::pictures::{self, Picture};
use base64::prelude::{BASE64_STANDARD, Engine};
use hashbrown::HashSet;
use indexmap::IndexSet;
use serde_json::{Value as Json, json};

pub fn figure(picture: Result<Picture, Stop>, source: &Source) -> Json {
    match picture.map(|picture| (picture.size(), picture.inline_svg(&|span| anchor(source, span)))) {
        Ok((0, _)) => Json::Null,
        Ok((_, Ok((svg, is_by_compass)))) => json!({ "svg": svg, "is_by_compass": is_by_compass }),
        Ok((_, Err(error))) => json!({ "why_not": format!("This is not drawn: {}.", error.message) }),
        Err(_) => json!({ "why_not": "This is not drawn: the time or the memory allowed ran out." }),
    }
}

pub fn graphs(model: &Model, source: &Source, options: &Reporting, budget: &Budget) -> Vec<Json> {
    let (mut room, mut graphs) = (limits::MEDIA_BYTES, Vec::new());
    let mut own_first = Vec::from_iter(model.graphs.iter().enumerate());
    own_first.sort_by_key(|(_, graph)| source.origin(model.vars[graph.var].span).1.is_some());
    for (number, graph) in own_first {
        let card = |node: &Node| {
            let Storyboard { description, media } = node.storyboard.as_ref()?;
            let media: Vec<Json> = media.iter().map(|path| medium(path, options, &mut room)).collect();
            Some(
                json!({ "name": node.display, "anchor": anchor(source, node.span), "description": description, "media": media }),
            )
        };
        let cards: Vec<Json> = graph.nodes.iter().filter_map(card).collect();
        let figure = figure(budget.look().map(|()| pictures::graph(model, source, number)), source);
        graphs.push(json!({ "name": graph.name, "variable": graph.var, "figure": figure, "cards": cards }));
    }
    graphs
}

/// The type of a picture, a sound or a film.
pub fn medium_type(name: &str) -> Option<mime_guess::Mime> {
    mime_guess::from_path(name).first().filter(|mime| ["image", "audio", "video"].contains(&mime.type_().as_str()))
}

/// `room` is how many more bytes the page may take.
fn medium(path: &str, options: &Reporting, room: &mut usize) -> Json {
    let embedded = medium_type(path).ok_or("it is not a picture, a sound or a film".to_string()).and_then(|mime| {
        let bytes = (options.media)(path).map_err(|error| error.to_string())?;
        let too_much = || format!("the media are over the limit of {} MB", limits::MEDIA_BYTES >> 20);
        *room = room.checked_sub(bytes.len()).ok_or_else(too_much)?;
        Ok(json!({ "path": path, "kind": mime.type_().as_str(), "url": format!("data:{mime};base64,{}", BASE64_STANDARD.encode(bytes)) }))
    });
    embedded.unwrap_or_else(|why_not| json!({ "path": path, "why_not": why_not }))
}

/// Those that were asked for; and then, as far as there is room, one action of each declaration, with `first` first.
pub fn nets(model: &Model, source: &Source, asked: &[ActionId], first: &[ActionId], budget: &Budget) -> Vec<Json> {
    const LARGEST_UNASKED: usize = 150;
    let Ok(task) = dataflow::folded(&Task::win(model), budget) else { return Vec::new() };
    let (mut declarations, mut room, mut nets) = (HashSet::new(), 5000usize, Vec::new());
    let others =
        first.iter().copied().chain(model.playable()).filter(|&action| declarations.insert(model.actions[action].span));
    for action in IndexSet::<ActionId>::from_iter(asked.iter().copied().chain(others)) {
        let is_asked = asked.contains(&action);
        if budget.look().is_err() || !is_asked && room < LARGEST_UNASKED {
            break;
        }
        let Some(net) =
            pictures::net(model, &task, source, action).filter(|net| is_asked || net.size() <= LARGEST_UNASKED)
        else {
            room = room.saturating_sub(1);
            continue;
        };
        room = room.saturating_sub(net.size());
        nets.push(json!({ "name": model.describe_action(action), "figure": figure(Ok(net), source) }));
    }
    nets
}
