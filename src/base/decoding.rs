//! From the bytes of a file to its text.

use super::diagnostic::Diagnostic;
use super::limits;
use super::source::Source;

pub use encoding_rs::Encoding;

/// The text of a file in an encoding, or in the one that its byte-order mark gives.
pub fn decode(bytes: &[u8], encoding: &'static Encoding) -> Result<String, Diagnostic> {
    let (text, used, is_malformed) = encoding.decode(bytes);
    if !is_malformed {
        return Ok(text.into_owned());
    }
    let line = 1 + text.chars().take_while(|&c| c != char::REPLACEMENT_CHARACTER).filter(|&c| c == '\n').count();
    Err(Diagnostic::error(format!("line {line} is not {} text", used.name()))
        .help("name the file's encoding, as in `--encoding latin1`"))
}

impl Source {
    /// Takes the bytes of a file, which must be UTF-8 and within the size limit.
    pub fn from_bytes(name: impl Into<String>, bytes: &[u8]) -> Result<Source, Diagnostic> {
        let name = name.into();
        Source::check_size(&name, bytes)?;
        let first_bad = match std::str::from_utf8(bytes) {
            Err(error) => error.valid_up_to(),
            // UTF-16 without a byte-order mark is valid UTF-8 with a zero in every other byte.
            Ok(text) => match text.find('\0') {
                Some(at) => at,
                None => return Ok(Source::new(name, text)),
            },
        };
        let line = 1 + bytes[..first_bad].iter().filter(|&&byte| byte == b'\n').count();
        Err(Diagnostic::error(format!("{name} is not UTF-8 text: the first character that is not is on line {line}"))
            .help("save it again as plain text, choosing UTF-8 as the encoding"))
    }

    /// Fails if a file is over the size limit.
    pub fn check_size(name: &str, bytes: &[u8]) -> Result<(), Diagnostic> {
        match bytes.len() > limits::FILE_BYTES {
            true => Err(Diagnostic::error(format!("{name} is over the limit of {} MB", limits::FILE_BYTES >> 20))),
            false => Ok(()),
        }
    }
}
