//! Puts each request to `nfg::editor`, and its answer in the protocol's terms.

use super::workspace::{Workspace, path_of};
use crate::files::{self, Manner};
use lsp_server::{ErrorCode, Request, Response};
use nfg::editor::{self, Heading, Index, Position, Range, Sort};
use nfg::{Budget, Source, Span, Story, words};
use serde::Deserialize;
use serde_json::{Value, json};
use similar::{DiffOp, DiffTag, TextDiff};
use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::time::Duration;

/// Our classes of highlight, and the protocol's names for them.
const COLOURS: [(&str, &str); 5] = [
    ("comment", "comment"),
    ("text", "string"),
    ("number", "number"),
    ("parameter", "parameter"),
    ("keyword", "keyword"),
];
/// The longest that an answer may keep the editor waiting for an analysis or a diff.
const MOMENT: Duration = Duration::from_secs(2);

pub fn capabilities() -> Value {
    json!({
        "textDocumentSync": { "openClose": true, "change": 1, "save": true },
        "definitionProvider": true,
        "referencesProvider": true,
        "renameProvider": { "prepareProvider": true },
        "completionProvider": { "triggerCharacters": [".", "$"] },
        "documentSymbolProvider": true,
        "documentFormattingProvider": true,
        "codeActionProvider": { "codeActionKinds": ["quickfix"] },
        "hoverProvider": true,
        "semanticTokensProvider": {
            "full": true, "legend": { "tokenTypes": COLOURS.map(|colour| colour.1), "tokenModifiers": [] },
        },
    })
}

pub struct Server {
    pub workspace: Workspace,
    takes_markdown: bool,
    /// For each file that has asked for completions, its story's names when none were hidden by a mistake.
    last_whole: BTreeMap<PathBuf, Rc<Index>>,
}

/// Failing, with a reason for the writer.
type Answer = Result<Value, String>;

/// Places in each file, by its URI.
type Places = BTreeMap<String, BTreeSet<Range>>;

impl Server {
    pub fn new(workspace: Workspace, client: &Value) -> Server {
        let formats = client["capabilities"]["textDocument"]["hover"]["contentFormat"].as_array();
        let takes_markdown = formats.is_some_and(|formats| formats.contains(&"markdown".into()));
        Server { workspace, takes_markdown, last_whole: BTreeMap::new() }
    }

    pub fn answer(&mut self, Request { id, method, params }: Request) -> Response {
        let path = &path_of(params["textDocument"]["uri"].as_str().unwrap_or_default());
        let position =
            Position::deserialize(&params["position"]).map_err(|_| "The request has no position.".to_string());
        let answer = match method.strip_prefix("textDocument/").unwrap_or_default() {
            // Of an ink story the server tells only errors and findings, and leaves the rest to an editor's own support.
            _ if files::has_ending(path, "ink") && method.starts_with("textDocument/") => Ok(Value::Null),
            "definition" => position.and_then(|at| self.definitions(path, at)),
            "references" => {
                let with_declarations = params["context"]["includeDeclaration"] == true;
                position.and_then(|at| self.references(path, at, with_declarations))
            }
            "prepareRename" => position.and_then(|at| self.name_at(path, at)),
            "rename" => position.and_then(|at| self.rename(path, at, params["newName"].as_str().unwrap_or_default())),
            "completion" => position.and_then(|at| self.complete(path, at)),
            "hover" => position.and_then(|at| self.hover(path, at)),
            "codeAction" => self.fixes(path, Range::deserialize(&params["range"]).unwrap_or_default()),
            "documentSymbol" => self.file(path).map(|file| symbols(&file, editor::outline(&file, 0))),
            "formatting" => self.file(path).map(|file| self.format(path, &file)),
            "semanticTokens/full" => self.file(path).map(|file| colours(&file)),
            _ => return Response::new_err(id, ErrorCode::MethodNotFound as i32, format!("nfg does not know {method}")),
        };
        match answer {
            Ok(result) => Response::new_ok(id, result),
            Err(reason) => Response::new_err(id, ErrorCode::RequestFailed as i32, reason),
        }
    }

    fn file(&self, path: &Path) -> Result<Source, String> {
        self.workspace.file(path).map_err(|error| error.message)
    }

    /// Each story that a file is part of, with the file's number in it. If none can be gathered, the file by itself.
    fn stories(&self, path: &Path) -> Result<Vec<(Source, usize)>, String> {
        let gathered = self.workspace.mains_of(path).into_iter().filter_map(|main| self.workspace.story(&main).ok());
        let stories =
            Vec::from_iter(gathered.filter_map(|story| Workspace::number_in(&story, path).map(|file| (story, file))));
        Ok(if stories.is_empty() { vec![(self.file(path)?, 0)] } else { stories })
    }

    /// The same, indexed, with a position as an offset in each.
    fn indexes(&self, path: &Path, at: Position) -> Result<impl Iterator<Item = (Index, u32)> + use<>, String> {
        Ok(self
            .stories(path)?
            .into_iter()
            .map(move |(story, file)| (Index::of(&story), editor::offset(&story, file, at))))
    }

    fn definitions(&self, path: &Path, at: Position) -> Answer {
        let mut found = indexmap::IndexSet::new();
        for (index, offset) in self.indexes(path, at)? {
            found.extend(
                index.declarations(offset).into_iter().map(|span| self.workspace.location(&index.source, span)),
            );
        }
        Ok(Value::from_iter(found))
    }

    fn name_at(&self, path: &Path, at: Position) -> Answer {
        Ok(json!(
            self.indexes(path, at)?.find_map(|(index, at)| Some(editor::range(&index.source, index.word_at(at)?)))
        ))
    }

    /// Stories can share a file, so a name is followed from each file that has it into every story that has that file.
    fn everywhere(
        &mut self,
        path: &Path,
        at: Position,
        mut find: impl FnMut(&Index, u32) -> Result<Vec<Span>, String>,
    ) -> Result<Places, String> {
        self.workspace.look_around();
        let (mut places, mut done, mut waiting) = (Places::new(), BTreeSet::new(), vec![(path.to_owned(), at)]);
        while let Some((path, at)) = waiting.pop() {
            for main in self.workspace.mains_of(&path).into_iter().filter(|main| done.insert(main.clone())) {
                let story =
                    self.workspace.story(&main).map_err(|bad| format!("Mend this first: {}.", bad.error.message))?;
                let offset = editor::offset(&story, Workspace::number_in(&story, &path).unwrap_or(0), at);
                let (index, place) =
                    (Index::of(&story), |span| (Workspace::path_at(&story, span), editor::range(&story, span)));
                for (path, range) in find(&index, offset)?.into_iter().map(place) {
                    places.entry(self.workspace.uri(&path)).or_default().insert(range);
                }
                let files = BTreeMap::from_iter(index.references(offset, true).into_iter().map(place));
                waiting.extend(files.into_iter().map(|(path, range)| (path, range.start)));
            }
        }
        Ok(places)
    }

    fn references(&mut self, path: &Path, at: Position, with_declarations: bool) -> Answer {
        let places = self.everywhere(path, at, |index, offset| Ok(index.references(offset, with_declarations)))?;
        Ok(places
            .iter()
            .flat_map(|(uri, ranges)| ranges.iter().map(move |range| json!({ "uri": uri, "range": range })))
            .collect())
    }

    fn rename(&mut self, path: &Path, at: Position, wanted: &str) -> Answer {
        let mut new = String::new();
        let places = self.everywhere(path, at, |index, offset| {
            let (spans, spelled) = editor::rename(index, offset, wanted)?;
            new = spelled;
            Ok(spans)
        })?;
        Ok(edit(places, &new))
    }

    fn complete(&mut self, path: &Path, at: Position) -> Answer {
        let file = self.file(path)?;
        let index = Rc::new(Index::of(&self.stories(path)?[0].0));
        let names = self.last_whole.entry(path.into()).or_insert(index.clone());
        if index.is_whole || !names.is_whole {
            *names = index;
        }
        let (typed, completions) = editor::completions(&file, editor::offset(&file, 0, at), names);
        let range = editor::range(&file, typed);
        let item = |editor::Completion { word, sort, detail }| json!({ "label": word, "kind": kinds(sort).1, "detail": words::printable(&detail), "textEdit": { "range": range, "newText": word } });
        Ok(completions.into_iter().map(item).collect())
    }

    fn hover(&self, path: &Path, at: Position) -> Answer {
        let Some((index, offset)) = self.indexes(path, at)?.next() else { return Ok(Value::Null) };
        let said = |(span, text): (Span, String)| {
            let text = words::printable(&text);
            // The fence is longer than any run of backticks in the story's own text.
            let fence = "`".repeat(3 + text.matches('`').count());
            let contents = match self.takes_markdown {
                true => json!({ "kind": "markdown", "value": format!("{fence}text\n{text}\n{fence}") }),
                false => json!({ "kind": "plaintext", "value": text }),
            };
            json!({ "contents": contents, "range": editor::range(&index.source, span) })
        };
        Ok(editor::hover(&index, offset, &Budget::new(MOMENT, Budget::DEFAULT_MEMORY)).map(said).into())
    }

    fn fixes(&self, path: &Path, asked: Range) -> Answer {
        let (story, _) = &self.stories(path)?[0];
        let fix = |error: &nfg::Diagnostic| {
            let (span, meant) = (error.span()?, error.correction(story)?);
            let range = editor::range(story, span);
            let is_near = range.start.line <= asked.end.line && asked.start.line <= range.end.line;
            (is_near && Workspace::path_at(story, span) == path).then(|| {
                let edit = edit([(self.workspace.uri(path), [range].into())].into(), meant);
                let title = match &story.text()[span.start as usize..span.end as usize] {
                    "" => format!("Add `{meant}`"),
                    written => format!("Change `{written}` at column {} to `{meant}`", story.column(span)),
                };
                json!({ "title": title, "kind": "quickfix", "isPreferred": true, "edit": edit })
            })
        };
        Ok(Story::compile(story).err().unwrap_or_default().iter().filter_map(fix).collect())
    }

    /// Only the lines that change, so that the cursor and the marks stay put. Null for a text that does not parse.
    fn format(&self, path: &Path, file: &Source) -> Value {
        let Ok(formatted) = nfg::format(file) else { return Value::Null };
        let manner = Manner::of(
            self.workspace.open.get(path).map_or("", |open| open.text.trim_start_matches('\u{feff}')).as_bytes(),
        );
        let diff = TextDiff::configure().timeout(MOMENT).diff_lines(file.text(), &formatted);
        let (lines, end) = (Vec::from_iter(formatted.split_inclusive('\n')), editor::end(file));
        let replace = |op: &DiffOp| {
            let [start, end] =
                [op.old_range().start, op.old_range().end].map(|line| end.min(Position { line, character: 0 }));
            json!({ "range": Range { start, end }, "newText": manner.apply(&lines[op.new_range()].concat()) })
        };
        diff.ops().iter().filter(|op| op.tag() != DiffTag::Equal).map(replace).collect()
    }
}

fn edit(changes: Places, new: &str) -> Value {
    let edits =
        |ranges: BTreeSet<Range>| ranges.iter().map(|range| json!({ "range": range, "newText": new })).collect();
    json!({ "changes": BTreeMap::<String, Value>::from_iter(changes.into_iter().map(|(uri, ranges)| (uri, edits(ranges)))) })
}

/// The protocol's `SymbolKind` and `CompletionItemKind`, which choose the icons.
fn kinds(sort: Sort) -> (u8, u8) {
    match sort {
        Sort::Room | Sort::Graph => (5, 7),
        Sort::Object | Sort::Parameter => (13, 6),
        Sort::Set => (10, 13),
        Sort::Value | Sort::Node | Sort::Ending => (22, 20),
        Sort::Function | Sort::Condition => (12, 3),
        Sort::Block => (2, 9),
        Sort::Member => (8, 5),
        Sort::Action => (6, 2),
        Sort::Event | Sort::Point => (24, 23),
        Sort::Constant => (14, 21),
        Sort::Keyword => (20, 14),
    }
}

fn symbols(file: &Source, headings: Vec<Heading>) -> Value {
    let symbol = |Heading { title, sort, head, span, inside }| {
        json!({
            "name": words::printable(&title), "kind": kinds(sort).0, "children": symbols(file, inside),
            "range": editor::range(file, span), "selectionRange": editor::range(file, head),
        })
    };
    headings.into_iter().map(symbol).collect()
}

fn colours(file: &Source) -> Value {
    let mut last = Position::default();
    let encode = |(at, length, class): (Position, usize, &str)| {
        let before = std::mem::replace(&mut last, at);
        let column = at.character - if at.line == before.line { before.character } else { 0 };
        [at.line - before.line, column, length, COLOURS.iter().take_while(|colour| colour.0 != class).count(), 0]
    };
    json!({ "data": Vec::from_iter(editor::colours(file).into_iter().flat_map(encode)) })
}
