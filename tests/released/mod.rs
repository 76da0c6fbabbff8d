//! What users stored with the first release still opens. The files beside this one are in that release's formats,
//! and never change. `tests/outside` opens its export and the published page's save.

use nfg::{Budget, CheckOptions, Outcome, Source, Story};

fn compile(text: &str) -> Story {
    Story::compile(&Source::new("story.nfg", text)).unwrap()
}

#[test]
fn a_story_that_marks_each_action_still_passes() {
    let story = compile(include_str!("cloak.nfg"));
    let report = story.check(&CheckOptions::default(), &Budget::default());
    assert_eq!((report.complete, report.findings.len(), report.open.len()), (true, 0, 0), "{:?}", report.findings);
}

#[test]
fn a_transcript_and_a_save_come_to_the_same_game() {
    let story = compile(include_str!("hatch.nfg"));
    let replay = story.replay(&Source::new("hatch.txt", include_str!("hatch.txt")), 0, |_, _| {});
    let mut restored = story.restore(include_str!("hatch.save.json")).unwrap();
    assert!(replay.error.is_none());
    assert_eq!(restored.path().lines(), replay.game.path().lines());
    assert_eq!((restored.location("lamp"), restored.outcome()), (Some("you"), Outcome::Playing));
    restored.play_step(&"kick hatch @ y".parse().unwrap());
    assert_eq!(restored.outcome(), Outcome::Win);
}

#[test]
fn the_errors_are_errors() {
    fn restored(story: &Story) -> Result<Outcome, Box<dyn std::error::Error>> {
        story.count_states(&Budget::default())?;
        Ok(story.restore("{}")?.outcome())
    }
    assert!(restored(&compile(include_str!("hatch.nfg"))).unwrap_err().to_string().contains("save"));
}
