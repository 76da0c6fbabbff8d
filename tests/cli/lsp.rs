//! The language server, as an editor would use it.

use super::desk::Desk;
use lsp_server::{Message, Notification, Request};
use serde_json::{Value, json};
use std::collections::BTreeMap;
use std::io::{BufReader, Write};
use std::process::Child;
use std::sync::mpsc::{Receiver, channel};
use std::time::Duration;

struct Editor {
    desk: Desk,
    server: Child,
    messages: Receiver<Message>,
    texts: BTreeMap<String, String>,
    diagnostics: BTreeMap<String, Value>,
}

impl Editor {
    fn at(desk: Desk) -> Editor {
        Editor::with_flags(desk, &[])
    }

    fn with_flags(desk: Desk, flags: &[&str]) -> Editor {
        let mut server = desk.bare_command(&[&["lsp"], flags].concat()).spawn().unwrap();
        let (mut output, (sender, messages)) = (BufReader::new(server.stdout.take().unwrap()), channel());
        std::thread::spawn(move || {
            // An answer with a null id is not read.
            std::iter::from_fn(|| Message::read(&mut output).transpose())
                .flatten()
                .try_for_each(|one| sender.send(one).ok())
        });
        let mut editor = Editor { desk, server, messages, texts: BTreeMap::new(), diagnostics: BTreeMap::new() };
        editor.request("initialize", json!({ "capabilities": {}, "rootUri": editor.uri("") })).unwrap();
        editor.notify("initialized", json!({}));
        editor
    }

    fn uri(&self, name: &str) -> String {
        url::Url::from_file_path(self.desk.0.path().canonicalize().unwrap().join(name)).unwrap().into()
    }

    fn notify(&mut self, method: &str, params: Value) {
        Message::from(Notification::new(method.into(), params)).write(self.server.stdin.as_mut().unwrap()).unwrap();
    }

    fn send_bytes(&mut self, body: &[u8]) {
        let frame = [format!("Content-Length: {}\r\n\r\n", body.len()).as_bytes(), body].concat();
        self.server.stdin.as_mut().unwrap().write_all(&frame).unwrap();
    }

    fn receive(&mut self) -> Option<Result<Value, String>> {
        match self.messages.recv_timeout(Duration::from_secs(50)).expect("the server speaks") {
            Message::Response(response) => return Some(response.response_result.map_err(|error| error.message)),
            Message::Notification(Notification { params, .. }) => {
                self.diagnostics.insert(params["uri"].as_str().unwrap().into(), params["diagnostics"].clone())
            }
            Message::Request(_) => None,
        };
        None
    }

    fn request(&mut self, method: &str, params: Value) -> Result<Value, String> {
        Message::from(Request::new(1.into(), method.into(), params))
            .write(self.server.stdin.as_mut().unwrap())
            .unwrap();
        std::iter::repeat_with(|| self.receive()).flatten().next().unwrap()
    }

    fn show(&mut self, name: &str, text: &str) {
        let document = json!({ "uri": self.uri(name), "version": 1, "text": text });
        let method = if self.texts.insert(name.into(), text.into()).is_some() { "didChange" } else { "didOpen" };
        self.notify(
            &format!("textDocument/{method}"),
            json!({ "textDocument": document, "contentChanges": [{ "text": text }] }),
        );
    }

    /// Waits until a file's first diagnostic says something, or with "", until it has none.
    fn wait_for(&mut self, name: &str, words: &str) -> Value {
        loop {
            let first = self.diagnostics.get(&self.uri(name)).map(|all| all[0].clone());
            let fits = |first: &Value| {
                first["message"].as_str().map_or(words.is_empty(), |said| !words.is_empty() && said.contains(words))
            };
            match first.filter(fits) {
                Some(first) => return first,
                None => self.receive(),
            };
        }
    }

    fn text(&self, name: &str) -> String {
        self.texts.get(name).cloned().unwrap_or_else(|| self.desk.read(name))
    }

    /// Asks about the place that `^` marks in an excerpt.
    fn ask(&mut self, method: &str, name: &str, excerpt: &str, mut params: Value) -> Result<Value, String> {
        let text = self.text(name);
        let before = &text[..text.find(&excerpt.replace('^', "")).unwrap() + excerpt.find('^').unwrap()];
        let character = before.rsplit('\n').next().unwrap().encode_utf16().count();
        let position = json!({ "line": before.matches('\n').count(), "character": character });
        params["range"] = json!({ "start": position, "end": position });
        (params["textDocument"], params["position"]) = (json!({ "uri": self.uri(name) }), position);
        self.request(&format!("textDocument/{method}"), params)
    }

    fn bytes(&self, name: &str, range: &Value) -> std::ops::Range<usize> {
        let text = self.text(name);
        let [start, end] = [&range["start"], &range["end"]].map(|at| {
            let line: usize =
                text.split_inclusive('\n').take(at["line"].as_u64().unwrap() as usize).map(str::len).sum();
            let units = Vec::from_iter(text[line..].encode_utf16().take(at["character"].as_u64().unwrap() as usize));
            line + String::from_utf16(&units).unwrap().len()
        });
        start..end
    }

    fn edited(&self, name: &str, edits: &Value) -> String {
        let mut text = self.text(name);
        for edit in edits.as_array().unwrap().iter().rev() {
            text.replace_range(self.bytes(name, &edit["range"]), edit["newText"].as_str().unwrap());
        }
        text
    }
}

impl Drop for Editor {
    fn drop(&mut self) {
        _ = self.server.kill().and_then(|()| self.server.wait());
    }
}

const MAIN: &str = "include \"les îles/quay.nfg\";\r\nroom you in quay;\r\n/* 🗝é */ object clé in quay { state { rusty } }\r\n\
                    (you, take, clé) { \"🗝 {clé}\"; require here contains clé; move clé to you; -?clé.rusty; }\r\n";
const PART: &str = "les îles/quay.nfg";
const QUAY: &str = "room quay { (you, sail) { move you to isle; } }\n\
                    room isle { (you, dig) { require you contains clé; +game.win; } (you, wait) { } }\n";

fn islands() -> Editor {
    let desk = Desk::with(MAIN);
    desk.write(PART, QUAY);
    Editor::at(desk)
}

#[test]
fn an_included_file_is_checked_as_part_of_its_story_while_it_is_typed() {
    let mut editor = islands();
    editor.show(PART, QUAY);
    let finding = editor.wait_for(PART, "replay: sail");
    assert_eq!((&finding["code"], &QUAY[editor.bytes(PART, &finding["range"])]), (&json!("dead-end"), "(you, sail)"));

    editor.show(PART, &QUAY.replace("{ move you", "{ \"🌊\"; require you contains cle; move you"));
    let error = editor.wait_for(PART, "no room or object called `cle`");
    assert_eq!(&editor.text(PART)[editor.bytes(PART, &error["range"])], "cle");
    let fixes = editor.ask("codeAction", PART, "c^le;", json!({})).unwrap();
    editor.show(PART, &editor.edited(PART, &fixes[0]["edit"]["changes"][editor.uri(PART)]));
    editor.wait_for(PART, "");

    editor.show(PART, "room quay {");
    editor.wait_for(PART, "`}` is missing");
    editor.show(PART, "");
    editor.wait_for("story.nfg", "called `quay`");
    editor.notify("textDocument/didClose", json!({ "textDocument": { "uri": editor.uri(PART) } }));
    editor.wait_for("story.nfg", "");
}

#[test]
fn a_file_that_was_never_saved_can_be_included() {
    let mut editor = Editor::at(Desk::with(""));
    editor.show("story.nfg", "include \"new.nfg\"; room you in hall;");
    editor.wait_for("story.nfg", "there is no file");
    editor.show("new.nfg", "room hall { (you, leave) { +game.win; } }");
    editor.wait_for("story.nfg", "");
}

#[test]
fn the_next_edit_cancels_a_long_check() {
    let mut editor = Editor::at(Desk::with(""));
    let deadline = "object sun { timer { t 0 400 } } thread (sun.t == 400) { +game.lose; }";
    editor.show("story.nfg", "room");
    editor.wait_for("story.nfg", "name");
    editor.show("story.nfg", &format!("{}{deadline}", include_str!("../../examples/orrery.nfg")));
    editor.wait_for("story.nfg", "");
    editor.show("story.nfg", "(you, wait) { }");
    assert_eq!(editor.wait_for("story.nfg", "no win")["code"], "unwinnable");
}

#[test]
fn names_are_found_and_renamed_across_files_and_stories() {
    let mut editor = islands();
    editor.desk.write("other.nfg", "include \"les îles/quay.nfg\"; object clé;");
    editor.show("story.nfg", &format!("\u{feff}{MAIN}"));
    let found = editor.ask("definition", "story.nfg", "in qu^ay", json!({})).unwrap();
    assert_eq!((&found[0]["uri"], editor.bytes(PART, &found[0]["range"])), (&json!(editor.uri(PART)), 5..9));
    let uses =
        editor.ask("references", "story.nfg", "object cl^é", json!({ "context": { "includeDeclaration": false } }));
    assert_eq!(uses.unwrap().as_array().unwrap().len(), 6);

    let renamed = editor.ask("rename", "story.nfg", "{clé^}", json!({ "newName": "key" })).unwrap();
    for name in ["story.nfg", PART, "other.nfg"] {
        assert_eq!(editor.edited(name, &renamed["changes"][editor.uri(name)]), editor.text(name).replace("clé", "key"));
    }
    assert!(editor.ask("rename", "story.nfg", "{clé^}", json!({ "newName": "isle" })).unwrap_err().contains("twice"));
}

#[test]
fn it_hovers_completes_outlines_colours_and_formats() {
    let mut editor = islands();
    editor.show("story.nfg", MAIN);
    let mut ask = |method: &str, excerpt: &str| editor.ask(method, "story.nfg", excerpt, json!({})).unwrap();
    let hover = ask("hover", "(you, ta^ke")["contents"]["value"].to_string();
    assert!(hover.contains("clé in you") && hover.contains("needs"), "{hover}");
    assert_eq!(ask("completion", "clé.^rusty")[0]["label"], "rusty");
    let outline = ask("documentSymbol", "^room");
    assert_eq!([&outline[1]["name"], &outline[1]["children"][0]["name"]], ["clé", "state { rusty }"]);
    assert_eq!(ask("semanticTokens/full", "^room")["data"].as_array().unwrap()[..10], [0, 0, 7, 4, 0, 0, 8, 19, 1, 0]);

    editor.show("story.nfg", "room  a;\r\nroom b;\r\n\r\n\r\n// 🗝\r\nroom  c;");
    let edits = editor.ask("formatting", "story.nfg", "^room", json!({})).unwrap();
    assert_eq!(editor.edited("story.nfg", &edits), "room a;\r\nroom b;\r\n\r\n// 🗝\r\nroom c;\r\n");
}

#[test]
fn a_bad_request_does_no_harm() {
    let mut editor = islands();
    editor.notify("textDocument/didChange", json!(7));
    assert!(editor.request("textDocument/hover", json!([])).is_err() && editor.request("dance", json!({})).is_err());
    let far = json!({ "textDocument": { "uri": editor.uri(PART) }, "position": { "line": 99, "character": 99 } });
    assert_eq!(editor.request("textDocument/definition", far), Ok(json!([])));
    editor.request("shutdown", Value::Null).unwrap();
    editor.notify("exit", Value::Null);
    assert!(editor.server.wait().unwrap().success());
}

#[test]
fn a_message_that_cannot_be_read_harms_no_other() {
    let mut editor = Editor::at(Desk::with(""));
    for body in [&b"{"[..], b"", b"[]", b"\xff\xfe", br#"{"method":7}"#, br#""\"#] {
        editor.send_bytes(body);
    }
    editor.server.stdin.as_mut().unwrap().write_all(b"noise\r\n\r\nContent-Length: x\r\n\r\n").unwrap();
    let text = r#"start { "HALF 🌊 \\ud800"; } room you in nowhere;"#;
    let document = json!({ "textDocument": { "uri": editor.uri("story.nfg"), "version": 1, "text": text } });
    let open = json!({ "method": "textDocument/didOpen", "params": document }).to_string();
    editor.send_bytes(open.replace("HALF", r"\ud83d").replace('🌊', r"\ud83c\udf0a").as_bytes());
    let column = text.replace("HALF", "?").split("nowhere").next().unwrap().encode_utf16().count();
    assert_eq!(editor.wait_for("story.nfg", "nowhere")["range"]["start"]["character"], column);

    editor.notify("exit", Value::Null);
    let said = std::io::read_to_string(editor.server.stderr.take().unwrap()).unwrap();
    assert_eq!(said.matches("could not read a message").count(), 6);
}

#[test]
fn a_check_that_reaches_a_limit_says_so_and_the_server_goes_on() {
    let mut editor = Editor::with_flags(Desk::with(""), &["--max-memory", "80", "--timeout", "20"]);
    editor.show("story.nfg", include_str!("../hard/boxes.nfg"));
    editor.wait_for("story.nfg", "the check ");
    editor.show("story.nfg", "(you, wait) { }");
    editor.wait_for("story.nfg", "no win");

    let rooms = Vec::from_iter((0..400).map(|number| format!("r{number}")));
    let pairs =
        format!("all = {{ {} }}; (you, join, all $a, all $b) {{ move you to $a; move you to $b; }}", rooms.join(", "));
    editor.show("story.nfg", &format!("room {}; {pairs}", rooms.join("; room ")));
    editor.wait_for("story.nfg", "ran out of time or memory");
    assert!(editor.request("shutdown", Value::Null).is_ok());
}

#[test]
fn an_ink_file_is_checked_as_part_of_its_story_and_never_rewritten() {
    let desk = Desk::with("");
    desk.write("main.ink", "INCLUDE hall.ink\n-> hall\n");
    let mut editor = Editor::at(desk);
    editor.show("hall.ink", "== hall\n* [Knock] -> hall\n");
    assert_eq!(editor.wait_for("hall.ink", "replay: 1: Knock")["code"], "fault");
    editor.show("hall.ink", "== hall\n* [Knock] -> hal\n");
    editor.wait_for("hall.ink", "did you mean `hall`?");
    for method in ["formatting", "hover", "rename", "completion", "documentSymbol"] {
        let answer = editor.ask(
            method,
            "hall.ink",
            "-> h^al",
            json!({ "newName": "x", "options": { "tabSize": 4, "insertSpaces": true } }),
        );
        assert!(
            answer.as_ref().is_err() || answer == Ok(json!(null)) || answer == Ok(json!([])),
            "{method}: {answer:?}"
        );
    }
    editor.show("hall.ink", "== hall\n+ [Knock] -> hall\n");
    editor.wait_for("hall.ink", "");
}
