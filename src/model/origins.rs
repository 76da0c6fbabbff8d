//! Where each statement was written, and what it says. The program itself holds only their numbers.

use super::{Site, TextId, VarId};
use crate::base::source::Span;
use indexmap::IndexSet;
use std::ops::Index;
use std::sync::Arc;

#[derive(Clone, Debug)]
pub struct Origins {
    spans: IndexSet<Span, hashbrown::DefaultHashBuilder>,
    texts: Vec<Text>,
}

pub type Text = Arc<[TextPart]>;

#[derive(Clone, Debug)]
pub enum TextPart {
    Plain(String),
    Counter(VarId),
    /// What to show for each of its values.
    Choice(VarId, Arc<[String]>),
    /// The words that the `*` of this turn's command stood for.
    AnyWords,
}

impl Default for Origins {
    /// The default site is the default span: nowhere.
    fn default() -> Origins {
        Origins { spans: IndexSet::from_iter([Span::default()]), texts: Vec::new() }
    }
}

impl Origins {
    pub fn add_site(&mut self, span: Span) -> Site {
        Site(self.spans.insert_full(span).0 as u32)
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
