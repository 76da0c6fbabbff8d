//! Where each statement was written, and what it says. The program itself holds only their numbers.

use super::{Site, Text, TextId};
use crate::base::source::Span;
use indexmap::IndexSet;
use std::ops::Index;

#[derive(Clone, Debug)]
pub struct Origins {
    spans: IndexSet<Span, hashbrown::DefaultHashBuilder>,
    texts: Vec<Text>,
    /// Where each [`super::TextPart::Cycle`] is written.
    pub cycles: IndexSet<Span>,
}

impl Default for Origins {
    /// The default site is the default span: nowhere.
    fn default() -> Origins {
        Origins { spans: IndexSet::from_iter([Span::default()]), texts: Vec::new(), cycles: IndexSet::new() }
    }
}

impl Origins {
    pub fn add_site(&mut self, span: Span) -> Site {
        Site(self.spans.insert_full(span).0 as u32)
    }

    pub fn texts(&self) -> &[Text] {
        &self.texts
    }

    pub fn add_text(&mut self, text: Text) -> TextId {
        self.texts.push(text);
        TextId(self.texts.len() as u32 - 1)
    }
}

impl Index<Site> for Origins {
    type Output = Span;

    fn index(&self, site: Site) -> &Span {
        &self.spans[site.0 as usize]
    }
}

impl Index<TextId> for Origins {
    type Output = Text;

    fn index(&self, text: TextId) -> &Text {
        &self.texts[text.0 as usize]
    }
}
