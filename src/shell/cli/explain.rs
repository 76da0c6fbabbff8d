//! `nfg explain`.

use super::{Exit, Status, refuse, terminal};
use nfg::{Diagnostic, KINDS, Kind, words};

#[derive(clap::Args)]
pub struct Args {
    /// A finding's code, such as dead-end; without one, lists them all
    code: Option<String>,
}

pub fn run(args: Args) -> Exit {
    let Some(code) = args.code.map(|code| code.to_lowercase()) else {
        let line = |kind: &&Kind| format!("{:<23}{}", kind.code, kind.explanation.lines().next().unwrap_or_default());
        return terminal::print(KINDS.iter().map(line)).map(|()| Status::Done);
    };
    match KINDS.iter().find(|kind| kind.code == code) {
        Some(kind) => terminal::print([kind.explanation.trim_end()]).map(|()| Status::Done),
        None => {
            let near = words::near_misses(&code, KINDS.iter().map(|kind| kind.code));
            let help =
                near.first().map_or("`nfg explain` lists the codes".into(), |meant| format!("did you mean `{meant}`?"));
            Err(refuse(Diagnostic::error(format!("no finding has the code `{code}`")).help(help)))
        }
    }
}
