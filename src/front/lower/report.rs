//! Gathers the errors of one lowering, and keeps count of how far the story has expanded.

use crate::base::diagnostic::Diagnostic;
use crate::base::limits;
use crate::base::source::Span;
use crate::base::words::{counted, grouped, short_list};
use crate::front::syntax::ast::{Name, Text, TextPart};
use hashbrown::HashMap;
use petgraph::graphmap::DiGraphMap;

#[derive(Default)]
pub struct Report {
    errors: Vec<Diagnostic>,
    expansion: usize,
}

impl Report {
    /// Reports an error once, however often its source is expanded. It is made only if it is wanted,
    /// since looking for a "did you mean" costs a pass over every name.
    pub fn error(&mut self, span: Span, make: impl FnOnce() -> Diagnostic) {
        if self.errors.len() < limits::ERRORS && self.errors.iter().all(|error| error.span() != Some(span)) {
            let mut error = make();
            if error.span() != Some(span) {
                error.labels.insert(0, (span, String::new()));
            }
            self.errors.push(error);
        }
    }

    pub fn twice(&mut self, what: &str, again: Span, first: Span) {
        self.error(again, || Diagnostic::twice(what, again, first));
    }

    /// A text that is `what`, and so must be the same all through play.
    pub fn plain(&mut self, text: &Text, what: &str) -> Option<String> {
        if let [TextPart::Plain(plain)] = &text.parts[..] {
            return Some(plain.clone());
        }
        self.error(text.span, || Diagnostic::error(format!("{what} cannot have a fill-in")));
        None
    }

    /// Reports any parameter that is named twice. True if there is none.
    pub fn distinct<'a>(&mut self, parameters: impl IntoIterator<Item = &'a Name>) -> bool {
        let mut seen = HashMap::new();
        for Name { text, span } in parameters {
            if let Some(first) = seen.insert(text, *span) {
                self.twice(&format!("`{text}`"), *span, first);
                return false;
            }
        }
        true
    }

    /// Reports a call that is given the wrong number of arguments.
    pub fn count_arguments(&mut self, call: &Name, given: usize, declared: &Name, wanted: usize) -> Option<()> {
        if given != wanted {
            self.error(call.span, || {
                Diagnostic::error(format!(
                    "`{}` takes {}, but is given {given}",
                    call.text,
                    counted(wanted, "argument")
                ))
                .at(call.span)
                .label(declared.span, "declared here")
            });
        }
        (given == wanted).then_some(())
    }

    /// Reports a limit, and lets nothing more expand.
    pub fn give_up(&mut self, span: Span, make: impl FnOnce() -> Diagnostic) {
        if self.has_room() {
            self.error(span, make);
            self.expansion = usize::MAX;
        }
    }

    /// Counts `size` more of the expansion. False once the limit is passed, when the caller should stop.
    pub fn grow(&mut self, size: usize, span: Span) -> bool {
        if self.expansion.saturating_add(size) <= limits::EXPANSION {
            self.expansion += size;
        } else {
            self.give_up(span, || {
                Diagnostic::error(format!("the story expands past the limit of {} parts", grouped(limits::EXPANSION)))
                    .label(span, "the limit is reached here")
                    .help("sets in one header, `for` loops and function calls multiply one another; use smaller sets")
            });
        }
        self.has_room()
    }

    pub fn has_room(&self) -> bool {
        self.expansion <= limits::EXPANSION
    }

    pub fn is_clean(&self) -> bool {
        self.errors.is_empty()
    }

    pub fn finish<T>(mut self, made: T) -> Result<T, Vec<Diagnostic>> {
        self.errors.sort_by_key(Diagnostic::span);
        if self.errors.is_empty() { Ok(made) } else { Err(self.errors) }
    }

    /// Orders the nodes of `uses` so that each follows those that it uses, leaving out any in a circle.
    /// Each circle is reported at one of its edges, with `complaint` given the names in it.
    pub fn order<'a>(
        &mut self,
        uses: &DiGraphMap<usize, Span>,
        name: impl Fn(usize) -> &'a str,
        complaint: impl Fn(String) -> Diagnostic,
    ) -> Vec<usize> {
        let mut order = Vec::new();
        for mut group in petgraph::algo::kosaraju_scc(uses) {
            group.sort_unstable();
            match uses.edges(group[0]).find(|(_, used, _)| group.binary_search(used).is_ok()) {
                None => order.extend(group),
                Some((.., &span)) => {
                    let names: Vec<String> = group.iter().map(|&node| format!("`{}`", name(node))).collect();
                    self.error(span, || complaint(short_list(&names, 5, "and")));
                }
            }
        }
        order
    }
}
