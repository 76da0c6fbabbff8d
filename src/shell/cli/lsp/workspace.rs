//! The open texts laid over the disk, and which stories each belongs to.

use crate::files::{self, Disk};
use nfg::{
    BadInclude, Files, Source, Span, editor,
    front::{ink, syntax},
};
use serde_json::{Value, json};
use std::collections::{BTreeMap, BTreeSet};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use url::Url;
use walkdir::WalkDir;

/// Every path in it is an [`identity`].
#[derive(Clone, Default)]
pub struct Workspace {
    folders: Vec<PathBuf>,
    pub open: BTreeMap<PathBuf, Document>,
    /// For each story's file that has been seen, those that it includes.
    includes: BTreeMap<PathBuf, Vec<PathBuf>>,
}

#[derive(Clone)]
pub struct Document {
    /// As the editor spells it.
    pub uri: String,
    pub version: Value,
    pub text: Arc<str>,
}

/// One path for every way of naming a file, even one that has not been saved yet.
fn identity(path: &Path) -> PathBuf {
    let in_its_folder = || Some(path.parent()?.canonicalize().ok()?.join(path.file_name()?));
    let real = path.canonicalize().ok().or_else(in_its_folder).unwrap_or(path.into());
    // By way of a URL, a path on Windows loses the prefix that would keep `..` from working in it.
    Url::from_file_path(&real).and_then(|url| url.to_file_path()).unwrap_or(real)
}

/// A text that is no file, such as a new tab's, goes by its URI.
pub fn path_of(uri: &str) -> PathBuf {
    let file = Url::parse(uri).ok().filter(|url| url.scheme() == "file").and_then(|url| url.to_file_path().ok());
    file.map_or(uri.into(), |path| identity(&path))
}

impl Files for Workspace {
    fn identity(&self, path: &Path) -> io::Result<PathBuf> {
        Ok(identity(path))
    }

    fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        match self.open.get(&identity(path)) {
            // The editor counts a byte-order mark as a column.
            Some(Document { text, .. }) => {
                Ok(text.strip_prefix('\u{feff}').map_or(text.to_string(), |rest| format!(" {rest}")).into())
            }
            None => path.metadata().and_then(|_| Disk.read(path)),
        }
    }
}

impl Workspace {
    pub fn new(client: &Value) -> Workspace {
        let folders = client["workspaceFolders"].as_array().into_iter().flatten().map(|folder| &folder["uri"]);
        let folders = folders.chain([&client["rootUri"]]).filter_map(Value::as_str).map(path_of).collect();
        Workspace { folders, ..Workspace::default() }
    }

    /// With only these texts, each by its URI.
    pub fn with_open(texts: Vec<(String, String)>) -> Workspace {
        let open =
            |(uri, text): (String, String)| (path_of(&uri), Document { uri, version: Value::Null, text: text.into() });
        Workspace { open: texts.into_iter().map(open).collect(), ..Workspace::default() }
    }

    /// `None` if the notification changes nothing.
    pub fn take_in(&mut self, method: &str, params: &Value) -> Option<()> {
        if method != "workspace/didChangeWatchedFiles" {
            let (document, changes) = (&params["textDocument"], params["contentChanges"].as_array());
            let (uri, version) = (document["uri"].as_str()?, document["version"].clone());
            let holding = |text: &Value| Some(Document { uri: uri.into(), version, text: text.as_str()?.into() });
            let path = path_of(uri);
            match method.strip_prefix("textDocument/")? {
                "didOpen" => drop(self.open.insert(path, holding(&document["text"])?)),
                "didClose" => drop(self.open.remove(&path)),
                "didSave" => {}
                "didChange" => {
                    self.open.insert(path.clone(), holding(&changes?.last()?["text"])?);
                    if self.includes.get(&path) == Some(&self.includes_of(&path)) {
                        return Some(());
                    }
                }
                _ => return None,
            }
        }
        self.look_around();
        Some(())
    }

    /// Finds the files that might include the open ones: those in the editor's folders, and in the folders around each.
    pub fn look_around(&mut self) {
        const MOST_ENTRIES: usize = 20_000;
        const LEVELS_UP: usize = 3;
        let around = self.open.keys().flat_map(|path| path.ancestors().skip(1).take(LEVELS_UP));
        let near = around.map(|folder| (folder, 1)).chain(self.folders.iter().map(|folder| (&**folder, usize::MAX)));
        let entries = |(folder, depth)| files::walk(WalkDir::new(folder).max_depth(depth)).take(MOST_ENTRIES);
        let is_a_story = |path: &PathBuf| files::ENDINGS.iter().any(|ending| files::has_ending(path, ending));
        let found = BTreeSet::from_iter(near).into_iter().flat_map(entries).filter(is_a_story);
        let mut waiting: Vec<PathBuf> = found.map(|path| identity(&path)).chain(self.open.keys().cloned()).collect();
        self.includes.clear();
        while let Some(path) = waiting.pop() {
            if !self.includes.contains_key(&path) {
                let included = self.includes_of(&path);
                waiting.extend(included.clone());
                self.includes.insert(path, included);
            }
        }
    }

    fn includes_of(&self, path: &Path) -> Vec<PathBuf> {
        let Ok(file) = self.file(path) else { return Vec::new() };
        if file.is_ink() {
            // The folder of the main file is not known yet, but it is mostly this one or one above.
            let folders = || path.ancestors().skip(1);
            let is_there = |path: &PathBuf| path.is_file() || self.open.contains_key(&identity(path));
            let find = |name: String| folders().map(|folder| folder.join(&name)).find(is_there);
            let names = ink::syntax::includes(&file).into_iter().map(|(name, _)| ink::syntax::forward_slashes(&name));
            return names.filter_map(find).map(|path| identity(&path)).collect();
        }
        let names = if file.text().contains("include") { syntax::includes(&file) } else { Vec::new() };
        names.into_iter().map(|name| identity(&path.with_file_name("").join(name.text))).collect()
    }

    /// A file, and all that include it however indirectly.
    fn includers<'a>(&'a self, path: &'a Path) -> BTreeSet<&'a Path> {
        let (mut found, mut waiting) = (BTreeSet::new(), vec![path]);
        while let Some(next) = waiting.pop() {
            let direct = self.includes.iter().filter(|(_, included)| included.iter().any(|one| one == next));
            waiting.extend(found.insert(next).then_some(direct).into_iter().flatten().map(|(file, _)| &**file));
        }
        found
    }

    /// The main file of each story that a file is part of. Of files that include one another, the first stands for all.
    pub fn mains_of(&self, path: &Path) -> Vec<PathBuf> {
        let is_main = |&file: &&Path| {
            let is_its_equal = |&other: &&Path| other >= file && self.includers(other).contains(file);
            self.includers(file).iter().all(is_its_equal)
        };
        self.includers(path).into_iter().filter(is_main).map(PathBuf::from).collect()
    }

    /// One file by itself.
    pub fn file(&self, path: &Path) -> Result<Source, nfg::Diagnostic> {
        let bytes = self.read(path).map_err(|error| nfg::Diagnostic::error(format!("{}: {error}", path.display())))?;
        Source::from_bytes(path.display().to_string(), &bytes)
    }

    pub fn story(&self, main: &Path) -> Result<Source, Box<BadInclude>> {
        let unreadable = |error| Box::new(BadInclude { source: Source::new(main.display().to_string(), ""), error });
        nfg::gather(self.file(main).map_err(unreadable)?, self)
    }

    pub fn path_at(source: &Source, span: Span) -> PathBuf {
        identity(Path::new(source.name_at(span)))
    }

    /// The number of a file among a story's.
    pub fn number_in(source: &Source, path: &Path) -> Option<usize> {
        source.names().position(|name| identity(Path::new(name)) == path)
    }

    pub fn uri(&self, path: &Path) -> String {
        let own = || Url::from_file_path(path).map_or(path.display().to_string(), String::from);
        self.open.get(path).map_or_else(own, |document| document.uri.clone())
    }

    pub fn location(&self, source: &Source, span: Span) -> Value {
        json!({ "uri": self.uri(&Workspace::path_at(source, span)), "range": editor::range(source, span) })
    }
}
