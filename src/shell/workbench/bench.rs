//! One story on the workbench: it takes requests, keeps the files and the history, and says what is to be shown.

use super::draft::Draft;
use super::edits::{Edit, Editor};
use super::history::{Change, Conflict, Recent, merged};
use super::panel::{menus, panel};
use super::player::Play;
use super::sheets::{Positions, read_positions, with_positions};
use super::study::Study;
use super::verdict::Verdict;
use crate::base::diagnostic::Diagnostic;
use crate::front::include::Files;
use indexmap::IndexMap;
use serde::{Deserialize, Serialize};
use serde_json::{Value as Json, json};
use std::io;
use std::path::Path;
use std::sync::Arc;

/// The story's folder. Files are named from there.
pub trait Folder: Files {
    /// Each file must be written whole or not at all. `is_wanted` is asked at the last moment, and its answer returned.
    fn write(&self, files: &[(&str, &str)], is_wanted: &dyn Fn() -> bool) -> io::Result<bool>;
    /// Its pictures, sounds and films.
    fn media(&self) -> Vec<String>;
}

#[derive(Debug, Deserialize)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
pub enum Request {
    /// Of the revision that the writer was looking at.
    Edit(u64, Edit),
    Undo,
    Redo,
    /// Passes over the change that would be undone next.
    Forget,
}

/// Why nothing was changed.
#[derive(Debug, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Refusal {
    Reason(String),
    /// It is done if the writer insists, and the story is still at this revision.
    Conflicts(u64, Vec<Conflict>),
}

impl From<String> for Refusal {
    fn from(reason: String) -> Refusal {
        Refusal::Reason(reason)
    }
}

/// What an edit has made: the key of something new on a sheet, and the offset of a new item.
#[derive(Debug, Default, Serialize)]
pub struct Made {
    pub key: Option<String>,
    pub offset: Option<u32>,
    /// The revision that it has made, if that has no other change in it.
    pub revision: Option<u64>,
}

pub struct Workbench<F> {
    pub folder: F,
    main: String,
    revision: u64,
    study: Study,
    /// The files of the revisions before, since an edit may have been begun in one.
    earlier: Recent<IndexMap<String, String>>,
    /// Why the main file cannot be read just now.
    trouble: Option<String>,
    layout: String,
    /// Those in the file, and those that have been given to the other shapes.
    positions: Positions,
    media: Vec<String>,
    undoable: Recent<Change>,
    redoable: Vec<Change>,
    pub verdict: Verdict,
}

impl<F: Folder> Workbench<F> {
    pub fn open(folder: F, main: &str) -> Result<Workbench<F>, Diagnostic> {
        let (draft, media) = (Draft::open(main, &folder)?, folder.media());
        let mut bench = Workbench {
            study: Study::of(draft.into(), None, &media),
            earlier: Recent::default(),
            folder,
            main: main.into(),
            revision: 0,
            trouble: None,
            layout: String::new(),
            positions: Positions::new(),
            media,
            undoable: Recent::default(),
            redoable: Vec::new(),
            verdict: Verdict::default(),
        };
        bench.place_new_shapes();
        Ok(bench)
    }

    /// It rises whenever the story's text changes.
    pub fn revision(&self) -> u64 {
        self.revision
    }

    pub fn draft(&self) -> &Draft {
        &self.study.draft
    }

    pub fn compiles(&self) -> bool {
        self.study.story.is_ok()
    }

    pub fn search(&self, words: &str) -> Vec<&str> {
        self.study.search(words)
    }

    fn layout_file(&self) -> String {
        Path::new(&self.main).with_extension("layout").display().to_string()
    }

    fn stored(&self, file: &str) -> Result<String, String> {
        match self.folder.read(Path::new(file)) {
            Ok(bytes) => String::from_utf8(bytes).map_err(|_| format!("{file} is not UTF-8 text.")),
            Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(String::new()),
            Err(error) => Err(format!("{file} cannot be read: {error}.")),
        }
    }

    /// Takes in whatever has changed in the folder, and says if anything has.
    pub fn follow(&mut self) -> bool {
        let before = (self.revision, self.trouble.take(), self.layout.clone());
        let is_as_it_was = |(name, text): (&String, &String)| {
            self.folder.read(Path::new(name)).is_ok_and(|now| now == text.as_bytes())
        };
        if self.draft().bad_include.is_some() || !self.draft().files.iter().all(is_as_it_was) {
            let message = |draft: &Draft| draft.bad_include.as_ref().map(|error| error.message.clone());
            match Draft::open(&self.main, &self.folder) {
                Ok(draft) if draft.files == self.draft().files && message(&draft) == message(self.draft()) => {}
                Ok(draft) => self.take_up(draft.into()),
                Err(error) => self.trouble = Some(error.message),
            }
        }
        self.follow_layout();
        before != (self.revision, self.trouble.clone(), self.layout.clone())
    }

    /// The same for the media, which takes longer.
    pub fn follow_media(&mut self) -> bool {
        let (media, draft) = (self.folder.media(), self.study.draft.clone());
        let is_new = std::mem::replace(&mut self.media, media) != self.media;
        if is_new {
            self.study = Study::of(draft, Some(&self.study), &self.media);
        }
        is_new
    }

    fn take_up(&mut self, draft: Arc<Draft>) {
        self.earlier.push(self.draft().files.clone(), self.draft().source.text().len());
        self.study = Study::of(draft, Some(&self.study), &self.media);
        (self.revision, self.verdict) = (self.revision + 1, Verdict::default());
        self.place_new_shapes();
    }

    fn follow_layout(&mut self) {
        let layout = self.stored(&self.layout_file()).unwrap_or_default();
        if layout != self.layout {
            self.positions.extend(read_positions(&layout));
            self.layout = layout;
        }
    }

    fn place_new_shapes(&mut self) {
        self.follow_layout();
        self.study.sheets.values().for_each(|sheet| sheet.place(&mut self.positions));
    }

    /// When it returns, the change is in the files. `insists` is the revision whose conflicts it is to win.
    pub fn take(&mut self, request: Request, insists: Option<u64>) -> Result<Made, Refusal> {
        self.follow();
        if let Some(trouble) = &self.trouble {
            return Err(format!("Nothing was changed: {trouble}.").into());
        }
        let mut made = Made::default();
        match request {
            Request::Edit(revision, edit) => {
                let change = self.change_for(revision, edit, &mut made)?;
                let done = self.commit(&change, insists)?;
                let is_alone =
                    change.texts == done.texts && self.revision == revision + u64::from(!done.texts.is_empty());
                made.revision = is_alone.then_some(self.revision);
                if !done.is_empty() {
                    self.redoable.clear();
                    self.remember(done);
                }
            }
            Request::Undo => {
                let change = self.undoable.back(1).ok_or("There is nothing to undo.".to_string())?.reversed();
                let done = self.commit(&change, insists)?;
                self.undoable.pop();
                self.redoable.push(done.reversed());
            }
            Request::Forget => self.undoable.pop(),
            Request::Redo => {
                let change = self.redoable.last().ok_or("There is nothing to redo.".to_string())?.clone();
                let done = self.commit(&change, insists)?;
                self.redoable.pop();
                self.remember(done);
            }
        }
        Ok(made)
    }

    fn remember(&mut self, change: Change) {
        let bytes = change.texts.values().flatten().map(String::len).sum();
        self.undoable.push(change, bytes);
    }

    fn change_for(&self, revision: u64, edit: Edit, made: &mut Made) -> Result<Change, String> {
        let study = match revision == self.revision {
            true => &self.study,
            false => {
                let files = self.revision.checked_sub(revision).and_then(|age| self.earlier.back(age as usize));
                let files = files
                    .ok_or("The story has changed very often since you began that. Press Escape, and begin again.")?;
                &Study::of(Draft::of(files.clone()).into(), Some(&self.study), &self.media)
            }
        };
        let (editor, mut change) = (Editor::apply(study, edit)?, Change::default());
        for (name, text) in &editor.draft.files {
            change.add(name, &study.draft.files[name], text);
        }
        *made = Made { key: editor.key.clone(), offset: editor.added_at, revision: None };
        for (key, &point) in &editor.positions {
            let old = self.positions.get(key).copied().filter(|_| self.is_drawn(key));
            if old.map_or(editor.key.as_ref() == Some(key), |old| old != point) {
                change.positions.insert(key.clone(), [old, Some(point)]);
            }
        }
        if editor.has_renamed {
            // A new name changes no order, so each subject is known by its place among the others.
            let renamed = Study::of(editor.draft.clone(), None, &[]);
            for (old, new) in study.subjects.keys().zip(renamed.subjects.keys()).filter(|(old, new)| old != new) {
                if let Some(&point) = self.positions.get(old) {
                    change.positions.extend([(old.clone(), [Some(point), None]), (new.clone(), [None, Some(point)])]);
                }
                made.key.get_or_insert(new.clone());
            }
        }
        Ok(change)
    }

    fn is_drawn(&self, key: &str) -> bool {
        self.study.sheets.values().any(|sheet| sheet.shapes.contains_key(key))
    }

    /// Makes a change to the files as they now are, and returns what that came to.
    fn commit(&mut self, change: &Change, insists: Option<u64>) -> Result<Change, Refusal> {
        /// Another editor may save between the reading and the writing.
        const TRIES: usize = 10;
        for _ in 0..TRIES {
            let (mut done, mut conflicts) =
                (Change { positions: change.positions.clone(), ..Change::default() }, Vec::new());
            for (file, texts) in &change.texts {
                let now = self.draft().files.get(file).ok_or(format!("{file} is no longer part of the story."))?;
                let (text, own) = merged(file, texts, now);
                conflicts.extend(own);
                done.add(file, now, &text);
            }
            if !conflicts.is_empty() && insists != Some(self.revision) {
                return Err(Refusal::Conflicts(self.revision, conflicts));
            }
            let (layout_file, layout) = (self.layout_file(), self.layout_after(change)?);
            let texts = done.texts.iter().map(|(file, [_, text])| (&**file, &**text));
            let files = Vec::from_iter(texts.chain(layout.as_deref().map(|text| (&*layout_file, text))));
            let is_as_it_was = || done.texts.iter().all(|(file, [before, _])| self.stored(file).as_ref() == Ok(before));
            let written = self.folder.write(&files, &is_as_it_was);
            self.follow();
            if written.map_err(|error| format!("The change could not be saved: {error}."))? {
                return Ok(done);
            }
        }
        Err("Nothing was changed, since another program keeps writing to the story.".to_string().into())
    }

    /// What has only been laid out is written too, so that it stays where the writer saw it. While the story has a mistake, a
    /// shape that is missing may still be wanted.
    fn layout_after(&self, change: &Change) -> Result<Option<String>, String> {
        if change.positions.is_empty() {
            return Ok(None);
        }
        let mut positions = self.positions.clone();
        positions.retain(|key, _| self.is_drawn(key) || !self.compiles());
        for (key, [_, point]) in &change.positions {
            match point {
                Some(point) => positions.insert(key.clone(), *point),
                None => positions.remove(key),
            };
        }
        Ok(Some(with_positions(&self.stored(&self.layout_file())?, &positions)))
    }

    /// All that the page shows, with the forms of what is selected, and a play if one is going on.
    pub fn view(&self, selected: Option<&str>, play: Option<&Play>) -> Json {
        let (study, none) = (&self.study, Verdict::default());
        let verdict = if self.trouble.is_some() { &none } else { &self.verdict };
        let title = study.draft.declarations(&["title"]).next().map(|title| title.value(0, &study.draft.source));
        json!({
            "revision": self.revision, "title": title.as_ref().unwrap_or(&self.main), "trouble": self.trouble,
            "is_read_only": study.draft.source.is_ink(), "can_undo": self.undoable.back(1).is_some(), "can_redo": !self.redoable.is_empty(),
            "sheets": study.sheets, "positions": self.positions, "subjects": study.subjects, "choices": study.choices, "menus": menus(study),
            "verdict": verdict.shown(study), "panel": selected.and_then(|key| panel(study, key)), "play": play.map(|play| play.played(study)),
        })
    }
}
