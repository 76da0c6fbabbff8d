//! `nfg lsp`. This thread keeps the open texts and answers requests, and another finds their flaws.

mod checker;
mod diagnostics;
mod job;
mod requests;
mod wire;
mod workspace;

use super::limits::{Limits, worker};
use super::{Exit, Status, refuse, terminal};
use checker::Checker;
use lsp_server::{ErrorCode, Message, Notification, Request, Response};
use nfg::Diagnostic;
use requests::Server;
use serde_json::{Value, json};
use std::io::{self, IsTerminal};
use workspace::Workspace;

#[derive(clap::Args)]
pub struct Args {
    /// Does nothing, but some editors pass it
    #[arg(long, hide = true)]
    stdio: bool,
    #[command(flatten)]
    pub limits: Limits,
}

pub fn run(args: Args) -> Exit {
    if worker::is_one() {
        return job::work(args.limits);
    } else if io::stdin().is_terminal() {
        terminal::remark("Waiting for an editor to speak. `nfg check --watch` is the one for a terminal.");
    }
    serve().map_err(|error| refuse(Diagnostic::error(format!("cannot talk with the editor: {error}"))))
}

fn serve() -> io::Result<Status> {
    let publish = |params: Value| wire::send(Notification::new("textDocument/publishDiagnostics".into(), params));
    let (mut checker, mut server) = (Checker::start(publish)?, None::<Server>);
    // The protocol asks for 1 if there has been no shutdown.
    let mut status = Status::Flawed;
    while let Some(message) = wire::receive()? {
        match (message, &mut server) {
            (Message::Notification(Notification { method, .. }), _) if method == "exit" => break,
            (Message::Request(Request { id, method, params }), None) if method == "initialize" => {
                let about = json!({ "name": "nfg", "version": env!("CARGO_PKG_VERSION") });
                wire::send(Response::new_ok(
                    id,
                    json!({ "capabilities": requests::capabilities(), "serverInfo": about }),
                ));
                server = Some(Server::new(Workspace::new(&params), &params));
            }
            (Message::Request(Request { id, .. }), None) => {
                wire::send(Response::new_err(id, ErrorCode::ServerNotInitialized as i32, "nfg has not begun".into()))
            }
            (Message::Request(Request { id, .. }), _) if status == Status::Done => {
                wire::send(Response::new_err(id, ErrorCode::InvalidRequest as i32, "nfg has shut down".into()))
            }
            (Message::Request(Request { id, method, .. }), _) if method == "shutdown" => {
                status = Status::Done;
                wire::send(Response::new_ok(id, ()));
            }
            (Message::Request(request), Some(server)) => wire::send(server.answer(request)),
            (Message::Notification(Notification { method, params }), Some(server)) => {
                server.workspace.take_in(&method, &params).inspect(|()| checker.check(server.workspace.clone()));
            }
            _ => {}
        }
    }
    Ok(status)
}
