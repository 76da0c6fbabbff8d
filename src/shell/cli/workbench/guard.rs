//! Who may ask: only the page that was given the secret, at this server's own address.

use axum::http::header::{HOST, ORIGIN};
use axum::http::{Method, request::Parts};
use std::io;
use std::net::SocketAddr;
use std::sync::atomic::{AtomicBool, Ordering};
use subtle::ConstantTimeEq;

pub struct Guard {
    port: u16,
    secret: String,
    /// Other users of a computer can see what a browser is started with, so that address works only once.
    ticket: String,
    is_ticket_used: AtomicBool,
}

pub enum Admission<'a> {
    /// With the rest of the path.
    Admitted(&'a str),
    /// It is to be sent to this path.
    Invited(String),
    Refused,
}

fn random_word() -> io::Result<String> {
    let mut bytes = [0; 16];
    getrandom::fill(&mut bytes).map_err(|error| io::Error::other(error.to_string()))?;
    Ok(format!("{:032x}", u128::from_le_bytes(bytes)))
}

impl Guard {
    pub fn new(address: SocketAddr) -> io::Result<Guard> {
        Ok(Guard { port: address.port(), secret: random_word()?, ticket: random_word()?, is_ticket_used: false.into() })
    }

    pub fn address(&self) -> String {
        format!("http://127.0.0.1:{}/{}/", self.port, self.secret)
    }

    pub fn invitation(&self) -> String {
        format!("http://127.0.0.1:{}/{}", self.port, self.ticket)
    }

    pub fn admit<'a>(&self, request: &'a Parts) -> Admission<'a> {
        let header = |name| request.headers.get(name).map(|value| value.to_str().unwrap_or_default());
        let host = header(HOST).unwrap_or_default();
        let is_our_host = ["127.0.0.1", "localhost"].iter().any(|name| host == format!("{name}:{}", self.port));
        // A browser names the origin of all that it posts.
        let is_our_page =
            header(ORIGIN).map_or(request.method == Method::GET, |origin| origin == format!("http://{host}"));
        let path = request.uri.path().trim_start_matches('/');
        let (word, rest) = path.split_once('/').map_or((path, None), |(word, rest)| (word, Some(rest)));
        let is = |secret: &str| bool::from(word.as_bytes().ct_eq(secret.as_bytes()));
        match rest {
            _ if !is_our_host || !is_our_page => Admission::Refused,
            Some(rest) if is(&self.secret) => Admission::Admitted(rest),
            None if is(&self.secret) || is(&self.ticket) && !self.is_ticket_used.swap(true, Ordering::Relaxed) => {
                Admission::Invited(format!("/{}/", self.secret))
            }
            _ => Admission::Refused,
        }
    }
}
