//! The examples in the manual are true. Each page is followed from the top, in a folder of its own that has `examples`.
//!
//! | Block | Test |
//! |---|---|
//! | with a `title` | is saved as that file, or if it is a `diff`, applied to it |
//! | `nfg` | compiles, and is the story from there on, as a story is after a `diff` |
//! | `transcript`, `directed` | is a play of the story, alone or with its director |
//! | `json`, `xml` | is part of the story's export, or a save of it |
//! | `console` | holds commands after `$ ` and their output, where a line of `…` stands for the rest |
//! | `lua`, `toml` | is given to its editor in `tests/outside` |
//! | `sh` | needs more than the repository: installing, or a benchmark |

use nfg::{Budget, CheckOptions, Directing, KINDS, Source, Story};
use std::fs;
use std::path::{Path, PathBuf};

/// Each line that starts with `prompt`, and the lines after it.
fn exchanges<'a>(body: &'a str, prompt: &str) -> Vec<(&'a str, Vec<&'a str>)> {
    let mut exchanges: Vec<(&str, Vec<&str>)> = Vec::new();
    for line in body.lines() {
        match line.strip_prefix(prompt) {
            Some(asked) => exchanges.push((asked, Vec::new())),
            None => exchanges.last_mut().unwrap().1.push(line),
        }
    }
    exchanges
}

struct Reader {
    folder: PathBuf,
    story: String,
}

impl Reader {
    fn story(&self) -> Story {
        let source = Source::new("story.nfg", &self.story);
        Story::compile(&source).unwrap_or_else(|errors| panic!("{}", errors[0].render(&source, false)))
    }

    /// Returns the block as it should be.
    fn follow(&mut self, info: &str, body: &str) -> String {
        let (language, title) = info.split_once(" title=").unwrap_or((info, ""));
        let (file, mut text) = (self.folder.join(title.trim_matches('"')), body.to_string());
        match language {
            "nfg" => {
                self.story = text.clone();
                self.story();
            }
            "diff" => {
                let side = |other| {
                    String::from_iter(
                        body.lines()
                            .filter(|line| !line.starts_with(other))
                            .map(|line| format!("{}\n", line.get(1..).unwrap_or(""))),
                    )
                };
                text = fs::read_to_string(&file).unwrap();
                assert_eq!(text.matches(&side('+')).count(), 1, "{body}");
                text = text.replace(&side('+'), &side('-'));
                self.story = text.clone();
            }
            "transcript" | "directed" => return self.play(body, language == "directed"),
            "json" if body.contains("nfg-save") => drop(self.story().restore(body).unwrap()),
            "json" | "xml" => {
                let (data, mut export) = (self.story().data(), Vec::new());
                if language == "json" { data.write_json(&mut export) } else { data.write_xml(&mut export) }.unwrap();
                let bare = |text: &str| text.replace(char::is_whitespace, "");
                let export = bare(&String::from_utf8(export).unwrap());
                assert!(export.contains(&bare(body)), "{body}{export}");
            }
            "console" if cfg!(unix) => return self.run(body),
            "console" | "lua" | "toml" | "sh" => {}
            _ => assert!(!title.is_empty(), "nothing tests this: {body}"),
        }
        if !title.is_empty() {
            fs::create_dir_all(file.parent().unwrap()).and_then(|()| fs::write(file, text)).unwrap();
        }
        body.into()
    }

    fn play(&self, body: &str, is_directed: bool) -> String {
        let story = self.story();
        let mut director = is_directed.then(|| story.director(Directing::default(), &Budget::default()).unwrap());
        let mut direct =
            |game: &mut _| Vec::from_iter(director.iter_mut().flat_map(|director| director.direct(game).interventions));
        let (mut game, mut lines) = (story.play(0), Vec::new());
        direct(&mut game);
        for (command, _) in exchanges(body, "> ") {
            lines.push(format!("> {command}"));
            lines.extend(game.play(command).text);
            lines.extend(direct(&mut game).into_iter().flat_map(|act| act.reply.text));
        }
        lines.join("\n") + "\n"
    }

    fn run(&mut self, body: &str) -> String {
        let binaries = Path::new(env!("CARGO_BIN_EXE_nfg")).parent().unwrap().display();
        let mut lines = Vec::new();
        for (command, shown) in exchanges(body, "$ ") {
            let mut shell = std::process::Command::new("sh");
            shell.arg("-c").arg(format!("exec 2>&1; {command}")).current_dir(&self.folder).env("NO_COLOR", "1");
            let output = shell.env("PATH", format!("{binaries}:{}", std::env::var("PATH").unwrap())).output().unwrap();
            let printed = String::from_utf8(output.stdout).unwrap();
            let is_cut = shown.last() == Some(&"…");
            let kept =
                printed.trim_end().lines().map(str::trim_end).take(if is_cut { shown.len() - 1 } else { usize::MAX });
            lines.push(format!("$ {command}"));
            lines.extend(kept.chain(is_cut.then_some("…")).map(String::from));
            self.folder.extend(command.strip_prefix("cd "));
        }
        lines.join("\n") + "\n"
    }
}

#[test]
fn every_example_is_as_shown() {
    let pages = fs::read_dir("docs").unwrap().map(|entry| entry.unwrap().path()).chain(["README.md".into()]);
    let mut followed = 0;
    for page in pages.filter(|page| page.extension().is_some_and(|ending| ending == "md")) {
        let folder = tempfile::tempdir().unwrap();
        #[cfg(unix)]
        std::os::unix::fs::symlink(fs::canonicalize("examples").unwrap(), folder.path().join("examples")).unwrap();
        let mut reader = Reader { folder: folder.path().into(), story: String::new() };
        let mut parts =
            Vec::from_iter(fs::read_to_string(&page).unwrap().replace('\r', "").split("```").map(String::from));
        let is_blessing = std::env::var_os("NFG_BLESS").is_some();
        for block in parts.iter_mut().skip(1).step_by(2) {
            let (info, body) = block.split_once('\n').unwrap();
            let true_body = reader.follow(info, body);
            assert!(is_blessing || true_body == body, "{} should have:\n{true_body}", page.display());
            (*block, followed) = (format!("{info}\n{true_body}"), followed + 1);
        }
        if is_blessing && !page.ends_with("findings.md") {
            fs::write(page, parts.join("```")).unwrap();
        }
    }
    assert!(followed > 0);
}

/// `NFG_BLESS=1 cargo test docs::` rewrites the page.
#[test]
fn the_page_of_findings_is_what_explain_prints() {
    let mut page = "# Findings\n\nWhat `nfg check` can report. `nfg explain CODE` prints the same text.\n".to_string();
    for kind in KINDS.iter() {
        page +=
            &format!("\n## {} ({})\n\n{}", kind.code, format!("{:?}", kind.severity).to_lowercase(), kind.explanation);
    }
    if std::env::var_os("NFG_BLESS").is_some() {
        fs::write("docs/findings.md", &page).unwrap();
    }
    assert_eq!(fs::read_to_string("docs/findings.md").unwrap().replace('\r', ""), page);
}

#[test]
fn each_explanations_example_has_its_finding() {
    for kind in KINDS.iter() {
        let example = kind.explanation.split("```").nth(1).and_then(|block| block.strip_prefix("nfg")).unwrap();
        let story = Story::compile(&Source::new(kind.code, example)).unwrap();
        let report = story.check(&CheckOptions { notes: true, ..CheckOptions::default() }, &Budget::default());
        assert!(report.findings.iter().any(|finding| finding.diagnostic.code == Some(kind.code)), "{}", kind.code);
    }
}
