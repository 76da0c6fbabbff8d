//! The floors of `src/` use only those below them, so there are no circles among them.

use std::fs;
use std::path::{Path, PathBuf};

const FLOORS: [&str; 8] = ["base", "model", "front", "engines", "questions", "views", "story", "shell"];

fn files(folder: &Path) -> Vec<PathBuf> {
    let paths = fs::read_dir(folder).into_iter().flatten().map(|entry| entry.unwrap().path());
    paths.flat_map(|path| if path.is_dir() { files(&path) } else { vec![path] }).collect()
}

/// What follows each `crate::` in a floor's code. The binary is a crate of its own, and has only the public face.
fn paths_used(floor: &str) -> Vec<(PathBuf, String)> {
    let mut used = Vec::new();
    for file in files(&Path::new("src").join(floor)).into_iter().filter(|file| !file.starts_with("src/shell/cli")) {
        let text = fs::read_to_string(&file).unwrap();
        for line in text.lines().filter(|line| !line.trim_start().starts_with("//")) {
            used.extend(line.split("crate::").skip(1).map(|path| (file.clone(), path.to_string())));
        }
    }
    used
}

#[test]
fn each_floor_uses_only_those_below_it() {
    let used = FLOORS.map(paths_used);
    for (height, used) in used.iter().enumerate() {
        for (file, path) in used {
            assert!(FLOORS[..=height].iter().any(|floor| path.starts_with(floor)), "{file:?} uses {path}");
        }
    }
    assert!(used.concat().len() > 100);
}

#[test]
fn the_engines_know_no_names_texts_or_spans() {
    let allowed = ["engines", "model::program", "base::budget", "base::limits", "base::threshold"];
    for (file, path) in [paths_used("engines"), paths_used("model/program")].concat() {
        assert!(allowed.iter().any(|part| path.starts_with(part)), "{file:?} uses {path}");
    }
}
