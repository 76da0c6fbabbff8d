//! `nfg completions` and `nfg man`, both made from the same text as `--help`.

use super::{Cli, Exit, Status, terminal};
use clap::CommandFactory;
use clap_mangen::Man;
use std::io::{self, Write};

pub fn completions(shell: clap_complete::Shell) -> Exit {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Cli::command(), "nfg", &mut script);
    terminal::output(|out| out.write_all(&script)).map(|()| Status::Done)
}

/// One page, with a section for each command.
pub fn page() -> Exit {
    let mut nfg = Cli::command().disable_help_subcommand(true);
    nfg.build();
    let write = |out: &mut dyn Write| -> io::Result<()> {
        let top = Man::new(nfg.clone());
        [Man::render_title, Man::render_name_section, Man::render_synopsis_section]
            .iter()
            .try_for_each(|render| render(&top, out))?;
        writeln!(out, ".SH EXIT STATUS\n.nf\n{}\n.fi", lines_after_the_first(&nfg))?;
        for command in nfg.get_subcommands() {
            let (page, mut sections) = (Man::new(command.clone()), Vec::new());
            [Man::render_description_section, Man::render_synopsis_section, Man::render_options_section]
                .iter()
                .try_for_each(|render| render(&page, &mut sections))?;
            let sections = String::from_utf8_lossy(&sections).replace(".SH ", ".SS ");
            writeln!(out, ".SH NFG {}\n{sections}", command.get_name().to_uppercase())?;
            writeln!(out, ".SS EXAMPLE\n.nf\n{}\n.fi", lines_after_the_first(command))?;
        }
        Ok(())
    };
    terminal::output(write).map(|()| Status::Done)
}

fn lines_after_the_first(command: &clap::Command) -> String {
    let help = command.get_after_help().map(ToString::to_string).unwrap_or_default();
    help.lines().skip(1).map(|line| line.trim().replace('-', "\\-")).collect::<Vec<_>>().join("\n")
}
