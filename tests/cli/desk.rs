//! A folder to run `nfg` in.

use serde_json::Value;
use std::fs;
use std::io::Write;
use std::path::PathBuf;
use std::process::{Command, Stdio};
use tempfile::TempDir;

#[derive(Debug, PartialEq)]
pub struct Ran {
    pub status: i32,
    pub out: String,
    pub err: String,
}

impl Ran {
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.out).unwrap()
    }
}

/// A folder with `story.nfg` in it.
pub struct Desk(pub TempDir);

impl Desk {
    pub fn with(story: &str) -> Desk {
        let desk = Desk(TempDir::new().unwrap());
        desk.write("story.nfg", story);
        desk
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, text: &str) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), text).unwrap();
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    pub fn bare_command(&self, words: &[&str]) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_nfg"));
        command.current_dir(self.0.path()).args(words);
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        command
    }

    pub fn command(&self, verb: &str, flags: &[&str]) -> Command {
        self.bare_command(&[&[verb, "story.nfg"], flags].concat())
    }

    pub fn nfg(&self, words: &[&str], input: &str) -> Ran {
        let mut child = self.bare_command(words).spawn().unwrap();
        // A command that is refused may have gone before it is fed.
        _ = child.stdin.take().unwrap().write_all(input.as_bytes());
        let output = child.wait_with_output().unwrap();
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Ran { status: output.status.code().unwrap(), out: text(output.stdout), err: text(output.stderr) }
    }

    pub fn feed(&self, verb: &str, flags: &[&str], input: &str) -> Ran {
        self.nfg(&[&[verb, "story.nfg"], flags].concat(), input)
    }

    pub fn run(&self, verb: &str, flags: &[&str]) -> Ran {
        self.feed(verb, flags, "")
    }
}
