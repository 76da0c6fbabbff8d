//! Where each name is declared and used, in the text as the writer typed it.

use super::mentions::{self, Found, Role, Scope, Sort};
use crate::base::source::{Source, Span};
use crate::front::syntax::{self, normal_form};
use hashbrown::HashSet;
use indexmap::IndexSet;
use petgraph::unionfind::UnionFind;

pub struct Index {
    pub source: Source,
    /// False if a mistake has hidden some declarations.
    pub is_whole: bool,
    pub(super) symbols: IndexSet<(Scope, String)>,
    pub(super) mentions: Vec<Mention>,
    /// For each symbol, a number that it shares with those that must be spelled alike, because one word stands for both.
    pub(super) families: Vec<usize>,
}

pub(super) struct Mention {
    /// For a standard block's own word, the `use`.
    pub span: Span,
    pub is_typed: bool,
    pub symbol: usize,
    pub role: Role,
}

impl Index {
    pub fn of(source: &Source) -> Index {
        let syntax::Parsed { source, decls, is_whole, .. } = syntax::parse_as_written(source);
        let found = mentions::find(&decls, &source);
        let can_be_a_word = |one: &&Found| matches!(one.role, Role::Declares(Sort::Room | Sort::Object | Sort::Value));
        let nouns: HashSet<&str> = found.iter().filter(can_be_a_word).map(|one| one.name.text.as_str()).collect();
        let (mut symbols, mut mentions) = (IndexSet::new(), Vec::new());
        for Found { name, scope, role } in &found {
            let written = source.slice(name.span);
            // A quoted word is no name, and nor is one that the parser made up to mend a mistake.
            let is_a_name = normal_form(written.trim()) == name.text && !name.text.is_empty();
            if !is_a_name || *role == Role::Echoes && !nouns.contains(name.text.as_str()) {
                continue;
            }
            let start = name.span.end as usize - written.trim_start().len();
            let typed = source.typed_at(Span::new(start, start + written.trim().len()));
            let (span, symbol) = (typed.unwrap_or(source.origin(name.span).0), (scope.clone(), name.text.clone()));
            mentions.push(Mention {
                span,
                is_typed: typed.is_some(),
                symbol: symbols.insert_full(symbol).0,
                role: *role,
            });
        }
        if !is_whole {
            // In a declaration that was too broken to keep, a word is taken for the name that it spells.
            let known: HashSet<Span> = mentions.iter().map(|mention| mention.span).collect();
            for syntax::Lexeme { span, .. } in source.files().iter().flat_map(|file| syntax::tokens(&source, file.span))
            {
                let named = |scope| symbols.get_index_of(&(scope, normal_form(source.slice(span))));
                let symbol = named(Scope::Story).or_else(|| named(Scope::Functions)).filter(|_| !known.contains(&span));
                mentions.extend(symbol.map(|symbol| Mention { span, is_typed: true, symbol, role: Role::Echoes }));
            }
        }
        mentions.sort_by_key(|mention| (mention.span, mention.is_typed));
        Index { families: families(&symbols, &mentions), source, is_whole, symbols, mentions }
    }

    /// The mentions that the word at an offset makes. In a block, or passed to one, it can make several.
    pub(super) fn at(&self, offset: u32) -> impl Iterator<Item = &Mention> + Clone {
        self.mentions.iter().filter(move |mention| mention.is_typed && mention.span.touches(offset))
    }

    /// The name at an offset.
    pub fn word_at(&self, offset: u32) -> Option<Span> {
        self.at(offset).next().map(|mention| mention.span)
    }

    /// Every mention that may be of what the name at an offset stands for.
    pub(super) fn akin(&self, offset: u32) -> impl Iterator<Item = &Mention> {
        let asked: HashSet<usize> = self.at(offset).map(|mention| mention.symbol).collect();
        let family = asked.iter().next().map(|&symbol| self.families[symbol]);
        let is_anyones = |symbol: usize| matches!(self.symbols[symbol].0, Scope::Members(None) | Scope::Nodes(None));
        let asks_for_anyones = asked.iter().any(|&symbol| is_anyones(symbol));
        self.mentions.iter().filter(move |&&Mention { symbol, .. }| {
            Some(self.families[symbol]) == family && (asks_for_anyones || is_anyones(symbol) || asked.contains(&symbol))
        })
    }

    /// Where the name at an offset is declared.
    pub fn declarations(&self, offset: u32) -> Vec<Span> {
        distinct(self.akin(offset).filter(|mention| matches!(mention.role, Role::Declares(_))))
    }

    /// Where it is used.
    pub fn references(&self, offset: u32, with_declarations: bool) -> Vec<Span> {
        let is_wanted = |mention: &&Mention| with_declarations || !matches!(mention.role, Role::Declares(_));
        distinct(self.akin(offset).filter(|mention| mention.is_typed).filter(is_wanted))
    }
}

pub(super) fn distinct<'a>(mentions: impl Iterator<Item = &'a Mention>) -> Vec<Span> {
    let mut spans: Vec<Span> = mentions.map(|mention| mention.span).collect();
    spans.dedup();
    spans
}

fn families(symbols: &IndexSet<(Scope, String)>, mentions: &[Mention]) -> Vec<usize> {
    let mut families = UnionFind::new(symbols.len());
    for pair in mentions.windows(2).filter(|pair| pair[0].is_typed && pair[1].is_typed && pair[0].span == pair[1].span)
    {
        families.union(pair[0].symbol, pair[1].symbol);
    }
    for (symbol, (scope, name)) in symbols.iter().enumerate() {
        let anyones = match scope {
            Scope::Members(_) => Scope::Members(None),
            Scope::Nodes(_) => Scope::Nodes(None),
            _ => continue,
        };
        symbols.get_index_of(&(anyones, name.clone())).inspect(|&other| _ = families.union(symbol, other));
    }
    families.into_labeling()
}
