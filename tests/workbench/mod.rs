//! The workbench's library, on a folder in memory. Its server and its page are tested in `tests/outside`.

mod edits;
mod random;
mod sharing;

use nfg::Files;
use nfg::workbench::{Folder, Refusal, Workbench};
use serde_json::{Value as Json, json};
use std::cell::RefCell;
use std::collections::BTreeMap;
use std::io;
use std::path::{Path, PathBuf};

const MAIN: &str = "story.nfg";

/// The files; and what another editor will save just before the next writing.
#[derive(Default)]
struct Memory(RefCell<BTreeMap<String, String>>, RefCell<Option<String>>);

impl Memory {
    fn put(&self, files: &[(&str, &str)]) {
        self.0.borrow_mut().extend(files.iter().map(|&(name, text)| (name.replace('\\', "/"), text.into())));
    }
}

impl Files for Memory {
    fn identity(&self, path: &Path) -> io::Result<PathBuf> {
        self.read(path).map(|_| path.into())
    }

    fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        let name = path.display().to_string().replace('\\', "/");
        Ok(self.0.borrow().get(&name).ok_or(io::ErrorKind::NotFound)?.clone().into())
    }
}

impl Folder for Memory {
    fn write(&self, files: &[(&str, &str)], is_wanted: &dyn Fn() -> bool) -> io::Result<bool> {
        self.1.take().inspect(|text| self.put(&[(MAIN, text)]));
        let is_wanted = is_wanted();
        self.put(if is_wanted { files } else { &[] });
        Ok(is_wanted)
    }

    fn media(&self) -> Vec<String> {
        vec!["art/quay.png".into()]
    }
}

struct Bench(Workbench<Memory>);

impl Bench {
    /// The first is the main one.
    fn of(files: &[(&str, &str)]) -> Bench {
        let folder = Memory::default();
        folder.put(files);
        Bench(Workbench::open(folder, files[0].0).unwrap())
    }

    fn with(text: &str) -> Bench {
        Bench::of(&[(MAIN, text)])
    }

    fn file(&self, name: &str) -> String {
        self.0.folder.0.borrow()[name].clone()
    }

    fn text(&self) -> String {
        self.file(MAIN)
    }

    fn ask(&mut self, request: Json, insists: Option<u64>) -> Result<Json, Refusal> {
        self.0.take(serde_json::from_value(request).unwrap(), insists).map(|made| json!(made))
    }

    fn attempt(&mut self, edit: &Json) -> Result<Json, Refusal> {
        self.ask(json!({ "edit": [self.0.revision(), edit] }), None)
    }

    #[track_caller]
    fn edit(&mut self, edit: Json) -> Json {
        self.attempt(&edit).unwrap()
    }

    fn view(&self) -> Json {
        self.0.view(None, None)
    }

    fn panel(&self, key: &str) -> Json {
        self.0.view(Some(key), None)["panel"].take()
    }
}
