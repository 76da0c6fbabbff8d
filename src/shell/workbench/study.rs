//! All that can be seen in one draft without checking it.

use super::draft::Draft;
use super::forms::{Choices, Item};
use super::sheets::{self, Key, Sheet, Subject, Subjects, note};
use crate::base::diagnostic::Diagnostic;
use crate::base::source::Span;
use crate::story::AnyStory;
use indexmap::IndexMap;
use std::sync::Arc;

/// The declarations that are on no sheet, by their phrases. The last takes all the rest.
pub const SECTIONS: [(&str, &[&str]); 7] = [
    ("Opening and endings", &["title", "start", "ending"]),
    ("Commands everywhere", &["action", "before"]),
    ("Scripts everywhere", &["when", "thread", "thread'", "enter", "exit", "function"]),
    ("Standard blocks", &[]),
    ("Sets and names", &["set", "enum", "const", "condition"]),
    ("Things to prove", &["always", "never", "reachable"]),
    ("The rest", &[]),
];

pub struct Study {
    pub draft: Arc<Draft>,
    pub story: Result<Arc<AnyStory>, Vec<Diagnostic>>,
    /// The last that did compile, which may be this one.
    last_story: Option<Arc<AnyStory>>,
    pub choices: Choices,
    pub subjects: Subjects,
    pub sheets: IndexMap<&'static str, Sheet>,
}

impl Study {
    pub fn of(draft: Arc<Draft>, earlier: Option<&Study>, media: &[String]) -> Study {
        let story = match &draft.bad_include {
            Some(error) => Err(vec![error.clone()]),
            None => AnyStory::compile(&draft.source).map(Arc::new),
        };
        let last_story = story.as_ref().ok().or(earlier.and_then(|earlier| earlier.last_story.as_ref())).cloned();
        let model = last_story.as_deref().and_then(AnyStory::nfg).map(|story| story.model());
        let (mut subjects, mut sheets) = (Subjects::new(), IndexMap::new());
        if draft.source.is_ink() {
            let knots = if let Some(AnyStory::Ink(story)) = last_story.as_deref() {
                sheets::knots(story, &mut subjects)
            } else {
                Sheet::default()
            };
            sheets.insert("knots", knots);
            // The knots of an earlier text are still drawn, but their spans are not this one's.
            subjects.values_mut().filter(|_| story.is_err()).for_each(|subject| subject.spans.clear());
        } else {
            let nfg = last_story.as_deref().and_then(AnyStory::nfg);
            sheets.insert("map", sheets::map(&draft, nfg, &mut subjects));
            sheets.insert("graphs", sheets::graphs(&draft, &mut subjects));
            add_sections(&draft, &mut subjects);
        }
        for file in draft.source.files().iter().rev() {
            note(&mut subjects, &Key::File(file.name.clone()), "Files", file.name.clone(), file.span);
        }
        Study { choices: Choices::of(&draft.source, model, media), draft, story, last_story, subjects, sheets }
    }

    /// The keys of what has some words in its text.
    pub fn search(&self, words: &str) -> Vec<&str> {
        let words = words.to_lowercase();
        let has_them = |span: &Span| self.draft.source.slice(*span).to_lowercase().contains(&words);
        let found =
            self.subjects.iter().filter(|(_, subject)| subject.group != "Files" && subject.spans.iter().any(has_them));
        found.map(|(key, _)| &**key).collect()
    }

    /// The key of the smallest thing that has a span, and the offset in the files that the span comes of.
    pub fn subject_at(&self, span: Span) -> (Option<&str>, u32) {
        let source = self.story.as_ref().map_or(&self.draft.source, |story| story.source());
        let offset = source.locate(span).1.start;
        let size = |subject: &Subject| {
            subject.spans.iter().filter(|own| own.touches(offset)).map(|own| own.range().len()).min()
        };
        let sizes = self.subjects.iter().filter_map(|(key, subject)| Some((size(subject)?, &**key)));
        (sizes.min_by_key(|own| own.0).map(|own| own.1), offset)
    }
}

fn add_sections(draft: &Draft, subjects: &mut Subjects) {
    let shown = hashbrown::HashSet::<Span>::from_iter(subjects.values().flat_map(|subject| subject.spans.clone()));
    let section_of = |item: &Item| match SECTIONS.iter().find(|section| section.1.contains(&item.name())) {
        Some(section) => Some(section.0),
        None if shown.contains(&item.span) && item.phrase.is_some() => None,
        None if draft.source.slice(item.span).starts_with("use ") => Some("Standard blocks"),
        None => Some("The rest"),
    };
    for (title, _) in SECTIONS {
        let spans =
            Vec::from_iter(draft.items.iter().filter(|item| section_of(item) == Some(title)).map(|item| item.span));
        if title != "The rest" || !spans.is_empty() {
            subjects
                .insert(Key::Section(title.into()).to_string(), Subject { title: title.into(), group: "Story", spans });
        }
    }
}
