//! Each command through the command line, the library and the language server, on stories of a usual size and of ten times
//! that: `cargo bench --bench commands`. A number after `--` is the seed. Prints a table for `docs/benchmarks.md`.

#[path = "../tests/generators/mod.rs"]
mod generators;

use generators::{novel::novel, shapes::Shape, town::town, trade::trade};
use indexmap::IndexMap;
use lsp_server::{Message, Notification, Request};
use nfg::{Budget, CheckOptions, InkQuestion, InkStory, Question, Source, Story, Verdict};
use serde_json::{Value, json};
use std::io::BufReader;
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{Receiver, channel};
use std::time::{Duration, Instant};

const NFG: &str = env!("CARGO_BIN_EXE_nfg");
const PATIENCE: Duration = Duration::from_secs(10);
/// Each with whether it takes ink.
const COMMANDS: [(&str, bool); 11] = [
    ("check", true),
    ("solve", true),
    ("play", true),
    ("test --generate", true),
    ("test", true),
    ("report -o out.html", true),
    ("fmt", false),
    ("analyze", false),
    ("compile --to html -o game.html", false),
    ("compile --to pnml -o out.pnml", false),
    ("compile --to pddl -o out.pddl", false),
];

/// The seconds for each row; `None` where there was no answer in time.
type Times = Vec<(String, Option<f64>)>;

fn timed(work: impl FnOnce() -> bool) -> Option<f64> {
    let began = Instant::now();
    (work() && began.elapsed() < PATIENCE).then(|| began.elapsed().as_secs_f64())
}

fn command_line(name: &str, text: &str) -> Times {
    let folder = tempfile::tempdir().expect("a folder");
    std::fs::write(folder.path().join(name), text).expect("it can be written");
    let mut times = Times::new();
    for (words, _) in COMMANDS.into_iter().filter(|&(_, takes_ink)| takes_ink || name.ends_with(".nfg")) {
        let mut command = Command::new(NFG);
        command.args(words.split(' ')).args([name, "--timeout", &PATIENCE.as_secs().to_string()]).current_dir(&folder);
        let seconds = timed(|| matches!(command.output().expect("it runs").status.code(), Some(0 | 1)));
        times.push((format!("`{}`", words.split(" -o").next().unwrap_or(words)), seconds));
    }
    times
}

fn library(name: &str, text: &str) -> Times {
    let (source, options) = (Source::new(name, text), CheckOptions::default());
    let budget = || Budget::new(PATIENCE, Budget::DEFAULT_MEMORY);
    let seconds = if name.ends_with(".ink") {
        let story = InkStory::compile(&source).expect("it compiles");
        [
            timed(|| InkStory::compile(&source).is_ok()),
            timed(|| story.check(&options, &budget()).complete),
            timed(|| story.solve(InkQuestion::default(), &budget()).is_ok_and(|own| own.verdict == Verdict::Winnable)),
        ]
    } else {
        let story = Story::compile(&source).expect("it compiles");
        [
            timed(|| Story::compile(&source).is_ok()),
            timed(|| story.check(&options, &budget()).complete),
            timed(|| story.solve(&Question::default(), &budget()).is_ok_and(|own| own.verdict == Verdict::Winnable)),
        ]
    };
    ["compile", "check", "solve"].map(|call| format!("library: {call}")).into_iter().zip(seconds).collect()
}

struct Editor {
    server: Child,
    messages: Receiver<Message>,
}

impl Editor {
    fn start() -> Editor {
        let mut command = Command::new(NFG);
        let mut server = command.arg("lsp").stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().expect("it runs");
        let (mut output, (sender, messages)) = (BufReader::new(server.stdout.take().expect("it is piped")), channel());
        std::thread::spawn(move || {
            while Message::read(&mut output).ok().flatten().is_some_and(|one| sender.send(one).is_ok()) {}
        });
        let mut editor = Editor { server, messages };
        editor.ask("initialize", json!({ "capabilities": {} }));
        editor.send(Notification::new("initialized".into(), json!({})).into());
        editor
    }

    fn send(&mut self, message: Message) {
        message.write(self.server.stdin.as_mut().expect("it is piped")).expect("the server listens");
    }

    fn waits_for(&self, is_it: impl Fn(&Message) -> bool) -> bool {
        std::iter::from_fn(|| self.messages.recv_timeout(PATIENCE).ok()).any(|message| is_it(&message))
    }

    fn ask(&mut self, method: &str, params: Value) -> bool {
        self.send(Request::new(1.into(), method.into(), params).into());
        self.waits_for(|message| matches!(message, Message::Response(response) if response.response_result.is_ok()))
    }

    /// Shows a text, and waits for a diagnostic with these words in it.
    fn show(&mut self, method: &str, uri: &str, text: &str, words: &str) -> bool {
        let params =
            json!({ "textDocument": { "uri": uri, "version": 1, "text": text }, "contentChanges": [{ "text": text }] });
        self.send(Notification::new(format!("textDocument/{method}"), params).into());
        self.waits_for(
            |message| matches!(message, Message::Notification(own) if own.params.to_string().contains(words)),
        )
    }
}

fn language_server(name: &str, text: &str) -> Times {
    let (slip, flaw, finding) = if name.ends_with(".ink") {
        (format!("{text}\n-> mispelt"), text.replacen("\n* ", "\n* [Stop] Nothing follows.\n* ", 1), "runs out")
    } else {
        let flaw = format!("{text}\nroom limbo; (you, despair) {{ move you to limbo; }}");
        (format!("{text}\nobject stray in mispelt;"), flaw, "dead-end")
    };
    let uri = url::Url::from_file_path(Path::new(env!("CARGO_TARGET_TMPDIR")).join(name)).expect("it is absolute");
    let place = json!({ "textDocument": { "uri": uri.as_str() }, "position": { "line": 0, "character": 13 } });
    let mut editor = Editor::start();
    let times = vec![
        ("editor: a slip is marked".into(), timed(|| editor.show("didOpen", uri.as_str(), &slip, "mispelt"))),
        ("editor: a flaw is marked".into(), timed(|| editor.show("didChange", uri.as_str(), &flaw, finding))),
        ("editor: completion".into(), timed(|| editor.ask("textDocument/completion", place))),
    ];
    drop(editor.server.stdin.take());
    editor.server.wait().expect("it ends");
    times
}

fn main() {
    let seed = std::env::args().find_map(|word| word.parse().ok()).unwrap_or(7);
    let families = [
        ("Estate", "story.nfg", [17, 170].map(|wings| Shape::Dialogue.story(wings, seed))),
        ("Town", "story.nfg", [60, 600].map(|rooms| town(rooms, seed))),
        ("Trade", "story.nfg", [24, 240].map(|rooms| trade(rooms, seed))),
        ("ink", "story.ink", [40, 400].map(|scenes| novel(scenes, seed))),
    ];
    let mut rows = IndexMap::<String, [String; 4]>::new();
    for (column, (family, name, texts)) in families.iter().enumerate() {
        for interface in [command_line, library, language_server] {
            let [usual, large] = texts.each_ref().map(|text| interface(name, text));
            for ((row, usual), (_, large)) in usual.into_iter().zip(large) {
                let cell = [usual, large].map(|time| time.map_or("–".into(), |time| format!("{time:.2}"))).join(" / ");
                eprintln!("{family}, {row}: {cell}");
                rows.entry(row).or_default()[column] = cell;
            }
        }
    }
    println!("| | {} |\n|---|--:|--:|--:|--:|", families.map(|family| family.0).join(" | "));
    rows.iter().for_each(|(row, cells)| println!("| {row} | {} |", cells.join(" | ")));
}
