//! Standard output and standard error. A reader that has gone away is no error, and a story cannot steer a terminal.

use super::limits::watchdog;
use super::{Exit, failure, refuse};
use comfy_table::{ContentArrangement, Table, presets};
use nfg::words::printable;
use nfg::{Diagnostic, Source};
use std::io::{self, BufWriter, Write};

/// A stream whose reader may keep it waiting, which is no fault of the work's.
pub struct Patient<W>(pub W);

impl<W: Write> Write for Patient<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        watchdog::waiting(|| self.0.write(bytes))
    }

    fn flush(&mut self) -> io::Result<()> {
        watchdog::waiting(|| self.0.flush())
    }
}

/// Gives `write` standard output.
pub fn output(write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Exit<()> {
    failure::owe(None);
    let mut out = BufWriter::with_capacity(1 << 16, Patient(io::stdout().lock()));
    match write(&mut out).and_then(|()| out.flush()) {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
            Err(refuse(Diagnostic::error(format!("cannot write the output: {error}"))))
        }
        _ => Ok(()),
    }
}

pub fn print(lines: impl IntoIterator<Item = impl AsRef<str>>) -> Exit<()> {
    output(|out| lines.into_iter().try_for_each(|line| writeln!(out, "{}", printable(line.as_ref()))))
}

pub fn print_json(value: &impl serde::Serialize) -> Exit<()> {
    output(|out| {
        serde_json::to_writer(&mut *out, value)?;
        writeln!(out)
    })
}

pub fn print_diagnostics(source: &Source, diagnostics: &[Diagnostic]) -> Exit<()> {
    let colour = anstream::AutoStream::choice(&io::stdout()) != anstream::ColorChoice::Never;
    output(|out| diagnostics.iter().try_for_each(|diagnostic| write!(out, "{}", diagnostic.render(source, colour))))
}

/// Prints a line on standard error. If that fails, there is nowhere left to say so.
pub fn remark(line: &str) {
    _ = writeln!(io::stderr(), "{}", printable(line));
}

pub fn report(source: &Source, errors: &[Diagnostic]) {
    for error in errors {
        _ = write!(anstream::stderr(), "{}", error.render(source, true));
    }
}

pub fn table(title: &str, header: &[&str], rows: Vec<Vec<String>>) -> String {
    const WIDTH_IN_A_FILE: u16 = 110;
    if rows.is_empty() {
        return format!("{title}\n(none)");
    }
    let width = terminal_size::terminal_size_of(std::io::stdout()).map_or(WIDTH_IN_A_FILE, |(width, _)| width.0);
    let mut table = Table::new();
    table
        .load_style(presets::UTF8_FULL_CONDENSED)
        .set_content_arrangement(ContentArrangement::Dynamic)
        .set_width(width);
    format!("{title}\n{}", table.set_header(header).add_rows(rows))
}
