//! What a check has said, and where on the sheets.

use super::sheets::Key;
use super::study::Study;
use crate::base::diagnostic::Severity;
use crate::base::limits;
use crate::base::source::Span;
use crate::base::words::counted;
use crate::questions::check::{Finding, Report};
use crate::story::AnyStory;
use crate::views::pictures::place_of;
use serde::{Deserialize, Serialize};
use serde_json::{Value as Json, json};

/// It can be sent from one process to another. The default is that of a check that has just begun.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Verdict {
    is_final: bool,
    is_complete: bool,
    remarks: Vec<Remark>,
    proved: Vec<String>,
    assumed: Vec<String>,
    undecided: Vec<String>,
}

#[derive(Clone, Serialize, Deserialize)]
struct Remark {
    is_an_error: bool,
    message: String,
    notes: Vec<String>,
    span: [u32; 2],
    replay: Option<Vec<String>>,
    /// The key of the room where it happens.
    room: Option<String>,
}

impl Remark {
    fn of(finding: &Finding, story: Option<&AnyStory>) -> Remark {
        let model = story.and_then(AnyStory::nfg).map(|story| story.model());
        let room = model.and_then(|model| Some(Key::Thing(model.things[place_of(model, finding)?].name.clone())));
        Remark {
            is_an_error: finding.diagnostic.severity == Severity::Error,
            message: finding.diagnostic.message.clone(),
            notes: finding.diagnostic.notes.iter().filter_map(|note| without_code(note)).collect(),
            span: [finding.span().start, finding.span().end],
            replay: finding.replay(limits::REPEATS_WRITTEN_OUT),
            room: room.map(|room| room.to_string()),
        }
    }
}

/// A writer who draws has not seen what a block stands for, or how a win is written.
fn without_code(note: &str) -> Option<String> {
    let is_a_copy = note.starts_with("the block `") && note.contains("` writes: ");
    (!is_a_copy).then(|| note.replace("says `+game.win;`", "has the result “Win the game”"))
}

impl Verdict {
    pub fn of(report: &Report, story: &AnyStory) -> Verdict {
        let bug = report.disagreement.clone().map(Finding::of);
        Verdict {
            is_final: true,
            is_complete: report.complete,
            remarks: report.findings.iter().chain(&bug).map(|finding| Remark::of(finding, Some(story))).collect(),
            proved: report.proved.clone(),
            assumed: report.assumed.clone(),
            undecided: report.undecided.clone(),
        }
    }

    /// Adds what a check has found on its way, unless it has been said. There is time to tell of only so many.
    pub fn add(&mut self, finding: &Finding, story: &AnyStory) -> bool {
        let remark = Remark::of(finding, Some(story));
        let is_new = self.remarks.len() < limits::ERRORS && self.remarks.iter().all(|known| known.span != remark.span);
        self.remarks.extend(is_new.then_some(remark));
        is_new
    }

    /// For a check that has ended, perhaps without a last word.
    pub fn close(&mut self) {
        if !std::mem::replace(&mut self.is_final, true) {
            self.undecided.push("whatever is not listed here: the check ran out of time or memory".into());
        }
    }

    pub(super) fn shown(&self, study: &Study) -> Json {
        let errors = study.story.as_ref().err().into_iter().flatten();
        let errors = Vec::from_iter(errors.map(|error| Remark::of(&Finding::of(error.clone()), None)));
        let remarks = if errors.is_empty() { &self.remarks } else { &errors };
        let count = |is_an_error| remarks.iter().filter(|remark| remark.is_an_error == is_an_error).count();
        let (tone, headline) = match (count(true), count(false)) {
            (found, _) if !errors.is_empty() => ("error", format!("{} to mend first", counted(found, "mistake"))),
            (0, _) if !self.is_final => ("checking", "Checking…".into()),
            (0, _) if !self.is_complete => ("warning", "No errors found, but not proved".into()),
            (0, 0) if self.undecided.is_empty() => ("sound", "Proved sound".into()),
            (0, 0) => ("sound", "Proved sound; some warnings are undecided".into()),
            (0, warnings) => ("sound", format!("Proved sound, with {}", counted(warnings, "warning"))),
            (found, _) if self.is_complete => ("error", counted(found, "error")),
            (found, _) => ("error", format!("{}, and there may be more", counted(found, "error"))),
        };
        let remark = |remark: &Remark| {
            let (subject, offset) = study.subject_at(Span { start: remark.span[0], end: remark.span[1] });
            let (source, place) = (&study.draft.source, Span { start: offset, end: offset });
            json!({
                "is_an_error": remark.is_an_error, "message": remark.message, "notes": remark.notes, "replay": remark.replay,
                "room": remark.room, "subject": subject, "offset": offset, "file": source.name_at(place), "line": source.line(place),
            })
        };
        json!({
            "tone": tone, "headline": headline, "findings": Vec::from_iter(remarks.iter().map(remark)),
            "proved": self.proved, "assumed": self.assumed, "undecided": self.undecided,
        })
    }
}
