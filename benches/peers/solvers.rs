//! Runs `nfg` and the solvers that `install` has fetched, each on one story.
#![allow(dead_code, reason = "the benchmark and the test each take a part")]

use std::cell::OnceCell;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Instant;
use tempfile::TempDir;

const MOST_KILOBYTES: u64 = 8 << 20;
/// For translating and compiling, which is not counted against a peer.
const SECONDS_TO_PREPARE: u64 = 30;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Answer {
    Win(usize),
    /// From SPIN, whose steps are not turns.
    Winnable,
    Unwinnable,
    Checked {
        is_winnable: bool,
        has_a_dead_end: bool,
    },
}

#[derive(Clone, Copy, Debug)]
pub struct Run {
    /// `None` if the time or the memory ran out.
    pub answer: Option<Answer>,
    pub seconds: f64,
    pub megabytes: f64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Peer {
    Lama,
    LmCut,
    SymK,
    Spin,
    NuSmv,
}

impl Peer {
    pub fn name(self) -> &'static str {
        ["LAMA", "A* with LM-cut", "SymK", "SPIN", "NuSMV"][self as usize]
    }
}

/// A story in a folder of its own.
pub struct Trial {
    folder: TempDir,
    pub limit: u64,
    is_translated: OnceCell<bool>,
}

pub fn install() {
    assert!(Command::new("benches/peers/install").status().unwrap().success(), "the peers could not be installed");
}

fn installed(path: &str) -> String {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("target/peers").join(path).display().to_string()
}

fn number_after(output: &str, words: &str) -> Option<f64> {
    output
        .rsplit_once(words)?
        .1
        .trim_start()
        .split(|c: char| !c.is_ascii_digit() && !".e-".contains(c))
        .next()?
        .parse()
        .ok()
}

impl Trial {
    pub fn of(story: &str, limit: u64) -> Trial {
        let trial = Trial { folder: TempDir::new().unwrap(), limit, is_translated: OnceCell::new() };
        fs::write(trial.file("story.nfg"), story).unwrap();
        trial
    }

    fn file(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    /// What a line of shell prints, and what it takes. A limit is no failure, and anything else unforeseen is.
    fn shell(&self, line: &str, limit: u64, statuses: &[i32]) -> (String, Run) {
        let script =
            format!("ulimit -v {MOST_KILOBYTES}; exec /usr/bin/time -f 'peak: %M' timeout -s KILL {limit} {line} 2>&1");
        let output = Command::new("sh").args(["-c", &script]).current_dir(&self.folder).output().unwrap();
        let (printed, status) =
            (String::from_utf8_lossy(&output.stdout).into_owned(), output.status.code().unwrap_or(137));
        let is_a_limit = [137, 9].contains(&status) || printed.to_lowercase().contains("memory");
        assert!(statuses.contains(&status) || is_a_limit, "{line} ends with {status}:\n{printed}");
        let megabytes = number_after(&printed, "peak:").unwrap_or(0.0) / 1024.0;
        (printed, Run { answer: None, seconds: limit as f64, megabytes })
    }

    fn export(&self, format: &str) {
        self.shell(
            &format!("'{}' compile story.nfg --to {format} -o story.{format}", env!("CARGO_BIN_EXE_nfg")),
            SECONDS_TO_PREPARE,
            &[0],
        );
    }

    /// The whole process, from its start to its exit: the middle of five runs if it is quick.
    pub fn time_nfg(&self, words: &[&str]) -> (serde_json::Value, Run) {
        let (nfg, words) = (env!("CARGO_BIN_EXE_nfg"), [words, &["story.nfg", "--format", "json"]].concat());
        let time = || {
            let began = Instant::now();
            Command::new(nfg).args(&words).current_dir(&self.folder).output().unwrap();
            began.elapsed().as_secs_f64()
        };
        let began = Instant::now();
        let (printed, run) = self.shell(&format!("'{nfg}' {}", words.join(" ")), 2 * self.limit, &[0, 1, 3]);
        let mut times = vec![began.elapsed().as_secs_f64()];
        if times[0] < 1.0 && !cfg!(debug_assertions) {
            times = Vec::from_iter((0..5).map(|_| time()));
            times.sort_by(f64::total_cmp);
        }
        let json = printed.lines().find_map(|line| serde_json::from_str(line).ok()).expect("it answers");
        (json, Run { seconds: times[times.len() / 2], ..run })
    }

    pub fn nfg(&self, words: &[&str]) -> Run {
        let (json, run) = self.time_nfg(&[words, &["--timeout", &self.limit.to_string()]].concat());
        let turns = json["paths"][0]
            .as_array()
            .map(|path| path.iter().filter(|line| !line.as_str().unwrap().starts_with('@')).count());
        let answer = match json["verdict"].as_str() {
            Some("unwinnable") => Some(Answer::Unwinnable),
            Some(_) => turns.filter(|_| json["shortest"] == true || !words.contains(&"--shortest")).map(Answer::Win),
            None => (json["complete"] == true).then(|| Answer::Checked {
                is_winnable: json["winnable"] == true,
                has_a_dead_end: json["findings"]
                    .as_array()
                    .unwrap()
                    .iter()
                    .any(|finding| finding["code"] == "dead-end"),
            }),
        };
        Run { answer, ..run }
    }

    /// The peer's search alone. `None` if its input could not be made in time.
    pub fn peer(&self, peer: Peer) -> Option<Run> {
        let (downward, symk) = (installed("planners/up_fast_downward/downward"), installed("planners/up_symk/symk"));
        match peer {
            Peer::Lama => self.plan(&downward, "--alias lama-first output.sas"),
            Peer::LmCut => self.plan(&downward, "--alias seq-opt-lmcut output.sas"),
            Peer::SymK => self.plan(&symk, "--preprocess --search symk.sas --search 'sym_bd()'"),
            Peer::Spin => Some(self.spin()),
            Peer::NuSmv => Some(self.nusmv()),
        }
    }

    fn plan(&self, planner: &str, options: &str) -> Option<Run> {
        let python = format!("env PYTHONPATH='{}' '{}'", installed("planners"), installed("venv/bin/python"));
        let translate = || {
            self.export("pddl");
            self.shell(
                &format!("{python} -m fast_downward.translate story.pddl story.problem.pddl"),
                SECONDS_TO_PREPARE,
                &[0],
            );
            fs::copy(self.file("output.sas"), self.file("symk.sas")).is_ok()
        };
        self.is_translated.get_or_init(translate).then_some(())?;
        // The driver's own limit also stops the search that it has started.
        let line = format!("{python} '{planner}/fast-downward.py' --overall-time-limit {}s {options}", self.limit + 1);
        let (printed, run) = self.shell(&line, 2 * self.limit + 5, &[0, 11, 12, 22, 23, 24, 232]);
        let is_unwinnable =
            ["search exit code: 11", "search exit code: 12"].iter().any(|words| printed.contains(words));
        let answer = number_after(&printed, "Plan cost:").map(|turns| Answer::Win(turns as usize));
        let answer = answer.or(is_unwinnable.then_some(Answer::Unwinnable));
        Some(Run {
            answer,
            seconds: answer.and(number_after(&printed, "Total time:")).unwrap_or(self.limit as f64),
            ..run
        })
    }

    fn spin(&self) -> Run {
        self.export("promela");
        self.shell("spin -a story.promela", SECONDS_TO_PREPARE, &[0]);
        let optimised = if cfg!(debug_assertions) { "-O0" } else { "-O2" };
        self.shell(&format!("cc {optimised} -w -DBFS -DSAFETY -DVECTORSZ=4096 -o pan pan.c"), SECONDS_TO_PREPARE, &[0]);
        let (printed, run) = self.shell("./pan -E -m100000", self.limit, &[0]);
        let answer = match number_after(&printed, "errors:") {
            Some(1.0) if printed.contains("assertion violated") => Some(Answer::Winnable),
            Some(0.0) if !printed.contains("not completed") => Some(Answer::Unwinnable),
            _ => None,
        };
        Run { answer, seconds: answer.and(number_after(&printed, "elapsed time")).unwrap_or(run.seconds), ..run }
    }

    fn nusmv(&self) -> Run {
        self.export("smv");
        let script = Path::new(env!("CARGO_MANIFEST_DIR")).join("benches/peers/nusmv.py");
        let line = format!("'{}' '{}' story.smv", installed("py36/bin/python"), script.display());
        let (printed, run) = self.shell(&line, self.limit + 1, &[0]);
        let answer = match Vec::from_iter(printed.lines().filter_map(|line| line.strip_prefix("holds ")))[..] {
            // In a story that cannot be won, nfg blames no move.
            [wins, is_sound] => Some(Answer::Checked {
                is_winnable: wins == "True",
                has_a_dead_end: wins == "True" && is_sound != "True",
            }),
            _ => None,
        };
        Run { answer, seconds: answer.and(number_after(&printed, "seconds")).unwrap_or(self.limit as f64), ..run }
    }
}
