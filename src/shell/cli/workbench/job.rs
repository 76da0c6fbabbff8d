//! Work that may take long, in a process of its own. It is sent the story's texts, and answers a line at a time.

use crate::folder::StoryFolder;
use crate::limits::worker::{self, Worker};
use crate::limits::{Limits, watchdog};
use crate::{Exit, Status, terminal};
use indexmap::IndexMap;
use nfg::workbench::{Draft, Verdict, route};
use nfg::{AnyStory, Checking, Files, Finding, Reporting};
use serde::{Deserialize, Serialize};
use std::io::{self, BufRead, BufReader, Write};
use std::path::PathBuf;
use std::process::Stdio;
use std::sync::{Mutex, PoisonError};

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Task {
    Check,
    Route(String),
    Game {
        can_tap: bool,
    },
    /// With the story's path, for its media.
    Report(PathBuf),
}

#[derive(Serialize, Deserialize)]
pub enum Answer {
    Verdict(Verdict),
    Route(Result<Vec<String>, String>),
    Page(String),
}

/// To drop it stops the work.
pub struct Job(Worker);

impl Job {
    /// The answers end when the work does.
    pub fn start(draft: &Draft, task: Task) -> io::Result<(Job, impl Iterator<Item = Answer> + use<>)> {
        let (timeout, memory) =
            (watchdog::limits().timeout.as_secs_f64().to_string(), worker::memory_left().to_string());
        let words = ["workbench", "--timeout", &timeout, "--max-memory", &memory].map(Into::into);
        let mut job = Job(Worker::start(words, Stdio::piped())?);
        let question = format!("{}\n", serde_json::to_string(&(&draft.files, task))?);
        job.0.0.stdin.iter_mut().try_for_each(|input| input.write_all(question.as_bytes()))?;
        let lines =
            job.0.0.stdout.take().into_iter().flat_map(|output| BufReader::new(output).lines().map_while(Result::ok));
        Ok((job, lines.filter_map(|line| serde_json::from_str(&line).ok())))
    }
}

impl Drop for Job {
    fn drop(&mut self) {
        _ = self.0.0.kill();
    }
}

pub fn work(limits: Limits) -> Exit {
    let mut line = String::new();
    let asked = io::stdin().read_line(&mut line).ok().and_then(|_| serde_json::from_str(&line).ok());
    let (files, task): (IndexMap<String, String>, Task) = asked.ok_or(Status::BadInput)?;
    worker::stop_when_told();
    // The writer's next edit must not wait for a core.
    #[cfg(unix)]
    rustix::process::nice(10).ok();
    let story = AnyStory::compile(&Draft::source_of(&files)).map_err(|_| Status::BadInput)?;
    let answer = match (task, &story) {
        (Task::Check, _) => Answer::Verdict(check(&story, limits)),
        (Task::Route(key), _) => Answer::Route(route(&story, &key, &limits.budget())),
        (Task::Game { can_tap: true }, AnyStory::Nfg(story)) => Answer::Page(story.game_page_to_tap()),
        (Task::Game { .. }, AnyStory::Nfg(story)) => Answer::Page(story.game_page()),
        (Task::Game { .. }, AnyStory::Ink(_)) => return Err(Status::BadInput),
        (Task::Report(_), AnyStory::Ink(story)) => {
            Answer::Page(story.report(&limits.with_time_to_spare().budget()).html)
        }
        (Task::Report(path), AnyStory::Nfg(story)) => {
            let media = |name: &str| StoryFolder::around(&path)?.read(name.as_ref());
            let options = Reporting { media: &media, nets: Vec::new(), plays: crate::report::PLAYS };
            Answer::Page(
                story.report(&options, &limits.with_time_to_spare().budget()).map_err(|_| Status::BadInput)?.html,
            )
        }
    };
    terminal::print_json(&answer).map(|()| Status::Done)
}

fn check(story: &AnyStory, limits: Limits) -> Verdict {
    let so_far = Mutex::new(Verdict::default());
    let on_finding = |finding: &Finding| {
        let mut verdict = so_far.lock().unwrap_or_else(PoisonError::into_inner);
        if verdict.add(finding, story) {
            _ = terminal::print_json(&Answer::Verdict(verdict.clone()));
        }
    };
    Verdict::of(
        &story.check_with(Checking { on_finding: Some(&on_finding), ..Checking::default() }, &limits.budget()),
        story,
    )
}
