//! `nfg import`.

use super::{Exit, Status, files, refuse, terminal};
use nfg::Diagnostic;
use std::path::PathBuf;

#[derive(clap::Args)]
pub struct Args {
    /// A Scott Adams game (.dat)
    file: PathBuf,
    /// For a game: the rows of its action table that win it, if the full score does not
    #[arg(long, value_name = "N", value_delimiter = ',')]
    win_row: Vec<usize>,
    /// Write to this file instead of standard output
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
}

pub fn run(args: Args) -> Exit {
    let bytes = files::read_bytes(&args.file)?;
    let in_the_file = |error: Diagnostic| {
        refuse(Diagnostic { message: format!("{}: {}", args.file.display(), error.message), ..error })
    };
    let imported = nfg::import_game(&bytes, &args.win_row).map_err(in_the_file)?;
    files::deliver(args.output.as_deref(), &args.file, |out| out.write_all(imported.story.as_bytes()))?;
    imported.remarks.iter().for_each(|remark| terminal::remark(remark));
    Ok(Status::Done)
}
