//! Lists the bodies and branches of the source, so that `check` can say which of them no player reaches.

use crate::base::source::Span;
use crate::front::syntax::ast::{Block, StmtKind};
use crate::model::{Part, PartId, PartKind};
use indexmap::IndexMap;

pub type PartKey = (PartKind, Span);

#[derive(Default)]
pub struct Parts(IndexMap<PartKey, Part>);

impl Parts {
    /// The part's number, which is the same each time that it is expanded.
    pub fn declare(&mut self, key @ (kind, span): PartKey, parent: Option<PartId>, body: &Block) -> PartId {
        let spans = |is_wanted: fn(&StmtKind) -> bool| {
            body.iter().filter(|stmt| is_wanted(&stmt.kind)).map(|stmt| stmt.span).collect()
        };
        let entry = self.0.entry(key);
        let id = entry.index();
        entry.or_insert_with(|| Part {
            kind,
            span,
            parent,
            texts: spans(|kind| matches!(kind, StmtKind::Say(_))),
            asserts: spans(|kind| matches!(kind, StmtKind::Assert { .. })),
        });
        id
    }

    pub fn into_vec(self) -> Vec<Part> {
        self.0.into_values().collect()
    }
}
