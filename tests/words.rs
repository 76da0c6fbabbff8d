//! What players type. `tests/words` has a play of each of three examples.

use nfg::{Game, Response, Source, Step, Story};

fn compile(text: &str) -> Story {
    Story::compile(&Source::new("story.nfg", text)).unwrap_or_else(|errors| panic!("{errors:?}"))
}

/// Whether a line was taken to mean the same as the commands, or else answered with the word in question.
fn is_to_the_point(game: &mut Game, typed: &str, wanted: &str) -> Result<(), String> {
    let mut exact = game.clone();
    let reply = game.play(typed);
    let (said, mut theirs) = (reply.text.join(" "), Vec::new());
    let is_right = match wanted.strip_prefix('?') {
        Some(word) => reply.response != Response::Accepted && said.to_lowercase().contains(&word.trim().to_lowercase()),
        None => {
            for command in wanted.split("; ") {
                theirs.extend(exact.play_step(&Step { command: command.into(), luck: Vec::new() }).text);
            }
            // The story's own refusal is rightly withheld for a thing that has not been met.
            let is_unmet = wanted.split(' ').any(|word| said == format!("You have not come across \"{word}\"."));
            let is_the_same = exact.describe() == game.describe() && exact.turns() == game.turns();
            is_the_same && (theirs == reply.text || is_unmet || reply.meant.len() > 1)
        }
    };
    if !is_right {
        *game = exact;
    }
    if is_right { Ok(()) } else { Err(format!("{typed} => {wanted}: {:?} {said}", reply.meant)) }
}

#[test]
fn what_a_player_types_is_nearly_always_understood_or_answered_to_the_point() {
    let (mut lines, mut misses) = (0, Vec::new());
    for list in std::fs::read_dir("tests/words").unwrap().map(|entry| entry.unwrap().path()) {
        let name = list.file_stem().unwrap().to_str().unwrap().split('-').next().unwrap();
        let story = compile(&std::fs::read_to_string(format!("examples/{name}.nfg")).unwrap());
        let (mut game, text) = (story.play(0), std::fs::read_to_string(&list).unwrap());
        for (typed, wanted) in
            text.lines().filter(|line| !line.starts_with('#')).filter_map(|line| line.split_once("=>"))
        {
            misses.extend(
                is_to_the_point(&mut game, typed.trim(), wanted.trim()).err().map(|miss| format!("{name}: {miss}")),
            );
            lines += 1;
        }
    }
    println!("{} of {lines} missed\n{}", misses.len(), misses.join("\n"));
    assert!(lines >= 200 && misses.len() * 20 <= lines);
}

const QUAY: &str = r#"
    room you in quay;
    room quay "the quay" { "Wet stones, and the door of a shed to the north."; }
    room shed; room marsh;
    object fish "a red herring" in quay;
    object brass "a brass key" in quay;
    object iron "an iron key" in quay;
    object salt "a bag of salt" in marsh;
    object door "the shed door";
    portable = { fish, brass, iron, salt };
    use look({ describe here; }, portable);
    use take_and_drop(portable);
    use locked_door(door, iron, quay, north, shed, south);
    start { look(); }
    (you, wait) { }"#;

/// What each line is taken to mean, or else the answer to it.
fn meanings(lines: &[&str]) -> Vec<String> {
    let story = compile(QUAY);
    let mut game = story.play(0);
    let meaning =
        |reply: nfg::Reply| if reply.meant.is_empty() { reply.text.join(" ") } else { reply.meant.join("; ") };
    lines.iter().map(|line| meaning(game.play(line))).collect()
}

#[test]
fn the_words_that_a_story_prints_are_understood() {
    let typed = [
        "Pick up the red herring.",
        "put it down",
        "again",
        "get herring and brass key then z",
        "drop all but the fish",
    ];
    assert_eq!(meanings(&typed), ["take fish", "drop fish", "drop fish", "get fish; get brass; wait", "drop brass"]);
}

#[test]
fn a_question_is_asked_and_answered() {
    let which = "Which do you mean, the brass key or the iron key?";
    assert_eq!(meanings(&["take key", "the iron one", "take key"]), [which, "take iron", "take brass"]);
    assert_eq!(meanings(&["take", "herring"]), ["What do you want to take?", "take fish"]);
}

#[test]
fn only_the_right_tool_is_needless() {
    let typed = ["take all", "unlock door with herring", "unlock the shed door with the iron key", "go to the shed"];
    let meant = meanings(&typed);
    assert_eq!(meant[1..], ["You can't unlock the shed door with the red herring.", "unlock door", "go north"]);
}

#[test]
fn a_thing_that_has_not_been_met_is_as_unknown_as_one_that_does_not_exist() {
    for line in ["take salt", "drop salt", "x salt", "pick up the salt", "salt", "take fish with salt"] {
        assert_eq!(meanings(&[line])[0].replace("salt", "soap"), meanings(&[&line.replace("salt", "soap")])[0]);
    }
    assert_eq!(meanings(&["take all"]), ["take fish; take brass; take iron"]);
    let story = compile(QUAY);
    let game = story.play(0);
    assert_eq!((game.suggestions("take slat"), game.suggestions("take fsih")), (vec![], vec!["take fish"]));
    assert_eq!(meanings(&["frob herring"]), ["The story does not know the verb \"frob\"."]);
}

#[test]
fn a_refusal_that_is_worded_for_one_command_is_shown_before_its_thing_is_met() {
    let story = compile(
        r#"room you in hall; room hall; object vault; object salt; object soap; things = { salt };
           (you, open, vault) { require here contains vault else "It sticks."; }
           (you, take, things $x) { require here contains $x else "It is not here."; }
           (you, rub, soap) { require here contains soap; }"#,
    );
    let replies = ["open vault", "take salt", "rub soap"].map(|line| story.play(0).play(line).text.concat());
    assert_eq!(replies, ["It sticks.", "You have not come across \"salt\".", "You have not come across \"soap\"."]);
}

#[test]
fn undo_and_restart_work_when_typed_and_a_path_has_the_storys_own_commands() {
    let story = compile(QUAY);
    let mut game = story.play(0);
    ["grab herring", "z", "undo", "help", "restart"].iter().for_each(|line| _ = game.play(line));
    assert_eq!(game.turns(), 0);
    game.play("undo");
    assert_eq!(game.path().lines(), ["take fish"]);
}
