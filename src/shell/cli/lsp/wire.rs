//! The protocol's frames on standard input and output. A message that cannot be read harms no other.

use crate::limits::watchdog;
use lsp_server::{ErrorCode, Message};
use serde_json::{Value, json};
use std::io::{self, BufRead, Read};

/// A story of the largest size, with every character escaped, and then some.
const MOST_BYTES: u64 = 8 * nfg::limits::FILE_BYTES as u64;

/// If the editor has gone, its input ends too.
pub fn send(message: impl Into<Message>) {
    let message = message.into();
    _ = watchdog::waiting(|| message.write(&mut io::stdout().lock()));
}

/// The next message that can be read; `None` at the end of the input.
pub fn receive() -> io::Result<Option<Message>> {
    while let Some(frame) = watchdog::idling(|| frame(&mut io::stdin().lock()))? {
        let text = String::from_utf8_lossy(&frame);
        match serde_json::from_str::<Value>(&without_lone_surrogates(&text)) {
            Err(error) => reject(Value::Null, ErrorCode::ParseError, &error),
            Ok(value) => {
                let id = value.get("id").cloned().unwrap_or_default();
                match serde_json::from_value(value) {
                    Ok(message) => return Ok(Some(message)),
                    Err(error) => reject(id, ErrorCode::InvalidRequest, &error),
                }
            }
        }
    }
    Ok(None)
}

fn reject(id: Value, code: ErrorCode, error: &serde_json::Error) {
    let message = format!("nfg could not read a message: {error}");
    crate::terminal::remark(&message);
    let body = json!({ "jsonrpc": "2.0", "id": id, "error": { "code": code as i32, "message": message } }).to_string();
    _ = crate::terminal::output(|out| write!(out, "Content-Length: {}\r\n\r\n{body}", body.len()));
}

/// Whatever comes before a length is passed over, so a frame that was too long or too short costs only itself.
fn frame(input: &mut impl BufRead) -> io::Result<Option<Vec<u8>>> {
    let mut length = None;
    loop {
        let mut line = Vec::new();
        if input.take(MOST_BYTES).read_until(b'\n', &mut line)? == 0 {
            return Ok(None);
        }
        let line = String::from_utf8_lossy(&line).to_ascii_lowercase();
        match (line.rsplit_once("content-length:"), length) {
            (Some((_, number)), _) => length = number.trim().parse::<u64>().ok(),
            (None, Some(length)) if line.trim().is_empty() => {
                let mut body = Vec::new();
                input.take(length.min(MOST_BYTES)).read_to_end(&mut body)?;
                return Ok(Some(body));
            }
            _ => {}
        }
    }
}

/// An editor's text is UTF-16, and may hold half of a pair. Its stand-in is as long, so that positions still fit.
fn without_lone_surrogates(json: &str) -> String {
    let unit = |text: &str| u16::from_str_radix(text.strip_prefix("\\u")?.get(..4)?, 16).ok();
    let (mut mended, mut rest) = (String::with_capacity(json.len()), json);
    while let Some(at) = rest.find('\\') {
        mended += &rest[..at];
        rest = &rest[at..];
        let (kept, length) = match (unit(rest), rest.get(6..).and_then(unit)) {
            (Some(0xD800..0xDC00), Some(0xDC00..0xE000)) => (&rest[..12], 12),
            (Some(0xD800..0xE000), _) => ("\\ufffd", 6),
            _ if rest.starts_with(r"\\") => (r"\\", 2),
            _ => ("\\", 1),
        };
        mended += kept;
        rest = &rest[length..];
    }
    mended + rest
}
