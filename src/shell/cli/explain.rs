//! `nfg explain`.

use super::{Exit, Status, refuse, terminal};
use nfg::{Diagnostic, INK_KINDS, KINDS, Kind, words};

#[derive(clap::Args)]
pub struct Args {
    /// A finding's code, such as dead-end; without one, lists them all
    code: Option<String>,
}

pub fn run(args: Args) -> Exit {
    let Some(code) = args.code.map(|code| code.to_lowercase()) else {
        let line = |kind: &&Kind| format!("{:<25}{}", kind.code, kind.explanation.lines().next().unwrap_or_default());
        let lines = KINDS.iter().map(line).chain(["\nIn ink:".into()]).chain(INK_KINDS.iter().map(line));
        return terminal::print(lines).map(|()| Status::Done);
    };
    let page = |kinds: &[&Kind]| kinds.iter().find(|kind| kind.code == code).map(|kind| kind.explanation.trim_end());
    let pages = Vec::from_iter(page(&KINDS).into_iter().chain(page(&INK_KINDS)));
    if pages.is_empty() {
        let near = words::near_misses(&code, KINDS.iter().chain(&INK_KINDS).map(|kind| kind.code));
        let help =
            near.first().map_or("`nfg explain` lists the codes".into(), |meant| format!("did you mean `{meant}`?"));
        return Err(refuse(Diagnostic::error(format!("no finding has the code `{code}`")).help(help)));
    }
    terminal::print([pages.join("\n\nIn ink:\n\n")]).map(|()| Status::Done)
}
