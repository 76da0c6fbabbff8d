//! What every tab shares: the open story, its check, and a count of changes to wait on.

use super::job::{Answer, Job, Task};
use crate::folder::StoryFolder;
use crate::output::Kind;
use nfg::Diagnostic;
use nfg::workbench::{Folder, Play, Refusal, Request, Workbench, beginning};
use serde::Deserialize;
use serde_json::{Value as Json, json};
use std::path::Path;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;
use tokio::sync::watch;

/// How often the story's files are looked at; and its media, in so many of those times.
const PAUSE: Duration = Duration::from_millis(40);
const PAUSES_FOR_MEDIA: usize = 50;

/// What the page posts. The answer has what it is to show next.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Message {
    order: Option<Order>,
    selected: Option<String>,
    play: Option<Play>,
}

#[derive(Deserialize)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
enum Order {
    Begin { title: String, room: String },
    Open(String),
    Change { request: Request, insists: Option<u64> },
    Search(String),
    Route(String),
    PublishGame { can_tap: bool },
    PublishReport,
}

pub struct Desk {
    pub folder: StoryFolder,
    state: Mutex<State>,
    pub changes: watch::Sender<u64>,
}

struct State {
    main: String,
    bench: Option<Workbench<StoryFolder>>,
    /// The revision that has been given to be checked, and that work.
    check: Option<(u64, Option<Job>)>,
}

impl Desk {
    pub fn open(folder: StoryFolder, main: &str) -> Result<Arc<Desk>, Diagnostic> {
        let bench = folder.has(main).then(|| Workbench::open(folder.clone(), main)).transpose()?;
        let state = Mutex::new(State { main: main.into(), bench, check: None });
        let desk = Arc::new(Desk { folder, state, changes: watch::Sender::new(0) });
        let watched = desk.clone();
        super::server::spawn(move || watched.watch());
        Ok(desk)
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn tell(&self) {
        self.changes.send_modify(|count| *count += 1);
    }

    fn watch(self: Arc<Desk>) {
        for round in 1.. {
            let mut state = self.state();
            let has_changed =
                |bench: &mut Workbench<_>| bench.follow() | (round % PAUSES_FOR_MEDIA == 0 && bench.follow_media());
            if state.bench.as_mut().is_some_and(has_changed) {
                self.tell();
            }
            self.check(&mut state);
            drop(state);
            std::thread::sleep(PAUSE);
        }
    }

    /// Drops any check of an older text, and begins one of this.
    fn check(self: &Arc<Desk>, state: &mut State) {
        let Some(bench) = &mut state.bench else { return };
        let revision = bench.revision();
        if state.check.as_ref().is_some_and(|check| check.0 == revision) {
            return;
        }
        state.check = Some((revision, None));
        if !bench.compiles() {
            return;
        }
        let Ok((job, answers)) = Job::start(bench.draft(), Task::Check) else {
            bench.verdict.close();
            return self.tell();
        };
        state.check = Some((revision, Some(job)));
        let desk = self.clone();
        super::server::spawn(move || {
            for answer in answers.map(Some).chain([None]) {
                let mut state = desk.state();
                let Some(bench) = state.bench.as_mut().filter(|bench| bench.revision() == revision) else { return };
                match answer {
                    Some(Answer::Verdict(verdict)) => bench.verdict = verdict,
                    _ => bench.verdict.close(),
                }
                desk.tell();
            }
        });
    }

    pub fn answer(&self, Message { order, selected, play }: Message) -> Json {
        let done = order.map_or(Ok(Json::Null), |order| self.carry_out(order));
        let state = self.state();
        let selected = done.as_ref().ok().and_then(|done| done["key"].as_str()).or(selected.as_deref());
        let view = state.bench.as_ref().map(|bench| bench.view(selected, play.as_ref()));
        let stories = view.is_none().then(|| self.folder.stories());
        json!({
            "changes": *self.changes.borrow(), "view": view, "selected": selected, "main": state.main, "stories": stories,
            "done": done.as_ref().ok(), "refusal": done.as_ref().err(),
        })
    }

    fn carry_out(&self, order: Order) -> Result<Json, Refusal> {
        match order {
            Order::Begin { title, room } => {
                let (text, main) = (beginning(&title, &room)?, self.state().main.clone());
                self.folder
                    .create(&main, text.as_bytes())
                    .map_err(|error| format!("{main} cannot be made: {error}."))?;
                self.take_up(&main)
            }
            Order::Open(name) if self.folder.stories().contains(&name) => self.take_up(&name),
            Order::Open(name) => Err(format!("There is no story {name} here.").into()),
            Order::Change { request, insists } => {
                let mut state = self.state();
                let made = state.bench.as_mut().ok_or(NO_STORY.to_string())?.take(request, insists);
                self.tell();
                Ok(json!(made?))
            }
            Order::Search(words) => {
                Ok(json!({ "found": self.state().bench.as_ref().map(|bench| bench.search(&words)) }))
            }
            Order::Route(key) => match self.wait_for(Task::Route(key))? {
                Answer::Route(lines) => Ok(json!({ "script": lines? })),
                _ => Err(CUT_SHORT.to_string().into()),
            },
            Order::PublishGame { can_tap } => self.publish(Task::Game { can_tap }, Kind::GAME, ".html"),
            Order::PublishReport => {
                let story = self.folder.path(&self.state().main);
                self.publish(Task::Report(story), Kind::REPORT, "-report.html")
            }
        }
    }

    fn take_up(&self, main: &str) -> Result<Json, Refusal> {
        let mut state = self.state();
        if state.bench.is_none() {
            state.bench = Some(Workbench::open(self.folder.clone(), main).map_err(|error| error.message)?);
            state.main = main.into();
            self.tell();
        }
        Ok(Json::Null)
    }

    /// Other requests are answered meanwhile.
    fn wait_for(&self, task: Task) -> Result<Answer, String> {
        let state = self.state();
        let bench = state.bench.as_ref().ok_or(NO_STORY)?;
        if !bench.compiles() {
            return Err("The story has a mistake to mend first.".into());
        }
        let (_job, mut answers) =
            Job::start(bench.draft(), task).map_err(|error| format!("That could not be begun: {error}."))?;
        drop(state);
        Ok(answers.next().ok_or(CUT_SHORT)?)
    }

    fn publish(&self, task: Task, kind: Kind, ending: &str) -> Result<Json, Refusal> {
        let stem = Path::new(&self.state().main).with_extension("");
        let name = format!("{}{ending}", stem.display());
        let Answer::Page(html) = self.wait_for(task)? else { return Err(CUT_SHORT.to_string().into()) };
        if self.folder.has(&name) && !self.folder.open(&name).and_then(|file| kind.is_intact(file)).unwrap_or(false) {
            return Err(
                format!("{name} may be somebody's work, so it is left as it is. Move it, and publish again.").into()
            );
        }
        let mut sealed = Vec::new();
        let written = kind.write(&mut sealed, |out| out.write_all(html.as_bytes()));
        let written = written.and_then(|()| self.folder.write(&[(&name, &String::from_utf8_lossy(&sealed))], &|| true));
        written.map_err(|error| format!("{name} cannot be written: {error}."))?;
        Ok(json!({ "published": name }))
    }

    /// Whether a name is that of a page that is published from here.
    pub fn is_published(&self, name: &str) -> bool {
        let is = |kind: Kind| self.folder.open(name).and_then(|file| kind.is_intact(file)).unwrap_or(false);
        name.ends_with(".html") && (is(Kind::GAME) || is(Kind::REPORT))
    }

    pub fn add_medium(&self, name: &str, bytes: &[u8]) -> Json {
        let added = self.folder.add_medium(name, bytes);
        self.state().bench.iter_mut().for_each(|bench| _ = bench.follow_media());
        added.map_or_else(
            |error| json!({ "reason": format!("{name} cannot be added: {error}.") }),
            |name| json!({ "name": name }),
        )
    }
}

const NO_STORY: &str = "No story is open.";
const CUT_SHORT: &str = "That ran out of time or memory.";
