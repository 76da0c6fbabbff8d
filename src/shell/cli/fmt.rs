//! `nfg fmt`.

use super::limits::Limits;
use super::{Exit, Status, files, output, refuse, terminal};
use nfg::Source;
use std::path::{Path, PathBuf};

#[derive(clap::Args)]
pub struct Args {
    /// Story files, or folders of them; - formats standard input to standard output
    #[arg(required = true, value_name = "STORY")]
    stories: Vec<PathBuf>,
    /// Change nothing, but show what would change, and exit with 1 if anything would
    #[arg(long)]
    check: bool,
    #[command(flatten)]
    pub limits: Limits,
}

pub fn run(args: Args) -> Exit {
    args.stories.iter().try_for_each(|path| files::refuse_ink(path))?;
    let stories = args.stories.iter().flat_map(|path| files::stories_at(path, &["nfg"]));
    Ok(stories.map(|path| Status::of(format(&path, args.check))).fold(Status::Done, Status::worse))
}

fn format(path: &Path, only_checks: bool) -> Exit {
    let (source, manner) = files::read_to_rewrite(path)?;
    let text = nfg::format(&source).map_err(|errors| report(&source, &errors))?;
    let is_changed = text != source.text();
    if only_checks && is_changed {
        terminal::print([format!("{} is not formatted:", source.name())])?;
        return super::differences::print_all(source.text(), &text).map(|()| Status::Flawed);
    } else if !only_checks && files::is_standard(path) {
        terminal::output(|out| out.write_all(manner.apply(&text).as_bytes()))?;
    } else if is_changed {
        output::file::write(path, |out| out.write_all(manner.apply(&text).as_bytes())).map_err(refuse)?;
    }
    Ok(Status::Done)
}

fn report(source: &Source, errors: &[nfg::Diagnostic]) -> Status {
    terminal::report(source, errors);
    terminal::remark(&format!("{} is left as it is.", source.name()));
    Status::BadInput
}
