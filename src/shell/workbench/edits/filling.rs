//! The first values of a new item's slots.

use super::{Edited, Editor};
use crate::front::syntax;
use crate::shell::workbench::forms::{Choices, Kind, List, Phrase};

impl Editor<'_> {
    /// A phrase's source. `given` has that of its first slots; the others get something that the story has, from near the list
    /// that it is for if they can.
    pub(super) fn filled(&self, phrase: &Phrase, given: &[&str], destination: &[usize]) -> Edited<String> {
        let (file, source) = (self.file_of(destination), &self.draft.source);
        let mut owners =
            (1..destination.len()).rev().step_by(2).filter_map(|length| self.draft.item(&destination[..length]));
        let owner = owners.find(|item| item.has_members() || item.path.len() == 1);
        let nearby = owner.map(|owner| syntax::tokens(source, owner.span)).unwrap_or_default();
        let is_near =
            |choice: &str| nearby.iter().any(|lexeme| choice.rsplit('.').next() == Some(source.slice(lexeme.span)));
        let mut slots = Vec::from_iter(given.iter().map(|&written| String::from(written)));
        for part in phrase.parts.iter().filter(|part| part.kind.is_some()).skip(given.len()) {
            let kind = part.kind.unwrap_or(Kind::Flag);
            let list = Choices::list_for(kind, slots.last().map_or("", String::as_str));
            slots.push(match (kind, list) {
                _ if part.is_optional => String::new(),
                // A rule is about a command that there is.
                (Kind::List(List::Commands), _) if phrase.name == "before" => {
                    let words = self.study.choices.listed("command").first().ok_or("The story has no command yet.")?;
                    format!("(you, {})", Kind::Words.written(words, file)?)
                }
                (Kind::List(list), _) => self.first_items(list, destination)?,
                (Kind::New | Kind::Words, _) => self.fresh(part.first_value),
                (_, Some(list)) if part.first_value.is_empty() => {
                    let choices = self.study.choices.listed(&list);
                    // A room or a node is most often another than the one that it is said in.
                    let is_a_place = matches!(kind, Kind::Choice("room" | "node" | "place"));
                    let choice =
                        choices.iter().min_by_key(|&choice| (slots.contains(choice), is_a_place || !is_near(choice)));
                    kind.written(choice.ok_or("The story has nothing to put there yet.")?, file)?
                }
                _ => kind.written(part.first_value, file)?,
            });
        }
        Ok(phrase.written(&slots))
    }

    /// A list is begun with an item if it is no use without.
    fn first_items(&self, list: List, destination: &[usize]) -> Edited<String> {
        use List::*;
        let is_begun = matches!(list, Graph | Commands | States | Counters | Timelines | Choices | Values | Starts);
        let first = Phrase::offered_in(list).next().filter(|_| is_begun);
        Ok(list.written(&first.map_or(Ok(String::new()), |first| self.filled(first, &[], destination))?))
    }

    /// The name, or that with a number, so that it is no word of the story's.
    pub(super) fn fresh(&self, name: &str) -> String {
        let source = &self.draft.source;
        let tokens = source.files().iter().flat_map(|file| syntax::tokens(source, file.span));
        let taken = hashbrown::HashSet::<&str>::from_iter(tokens.map(|lexeme| source.slice(lexeme.span)));
        first_free(name, |name| taken.contains(name))
    }
}

pub fn first_free(name: &str, is_taken: impl Fn(&str) -> bool) -> String {
    let mut names = [name.to_string()].into_iter().chain((2..).map(|number| format!("{name}_{number}")));
    names.find(|name| !is_taken(name)).unwrap_or_default()
}
