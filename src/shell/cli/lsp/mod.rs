//! `nfg lsp`. This thread keeps the open texts and answers requests, and another finds their flaws.

mod checker;
mod requests;
mod workspace;

use super::{Exit, Status, refuse, terminal};
use checker::Checker;
use lsp_server::{Connection, ErrorCode, Message, Notification, Request, Response};
use nfg::Diagnostic;
use requests::Server;
use serde_json::{Value, json};
use std::error::Error;
use std::io::IsTerminal;
use workspace::Workspace;

#[derive(clap::Args)]
pub struct Args {
    /// Does nothing, but some editors pass it
    #[arg(long, hide = true)]
    stdio: bool,
}

pub fn run() -> Exit {
    if std::io::stdin().is_terminal() {
        terminal::remark("Waiting for an editor to speak. `nfg check --watch` is the one for a terminal.");
    }
    let (connection, _threads) = Connection::stdio();
    serve(&connection).map_err(|error| refuse(Diagnostic::error(format!("cannot talk with the editor: {error}"))))
}

fn serve(connection: &Connection) -> Result<Status, Box<dyn Error>> {
    let (id, client) = connection.initialize_start()?;
    let about = json!({ "name": "nfg", "version": env!("CARGO_PKG_VERSION") });
    connection.initialize_finish(id, json!({ "capabilities": requests::capabilities(), "serverInfo": about }))?;
    let sender = connection.sender.clone();
    let publish = move |params: Value| {
        _ = sender.send(Notification::new("textDocument/publishDiagnostics".into(), params).into())
    };
    let mut checker = Checker::start(publish)?;
    let mut server = Server::new(Workspace::new(&client), &client);
    // The protocol asks for 1 if there has been no shutdown.
    let mut status = Status::Flawed;
    for message in &connection.receiver {
        match message {
            Message::Request(Request { id, method, .. }) if status == Status::Done || method == "shutdown" => {
                let too_late =
                    Response::new_err(id.clone(), ErrorCode::InvalidRequest as i32, "nfg has shut down".into());
                let is_first = std::mem::replace(&mut status, Status::Done) != Status::Done;
                connection.sender.send(if is_first { Response::new_ok(id, ()) } else { too_late }.into())?
            }
            Message::Request(request) => connection.sender.send(server.answer(request).into())?,
            Message::Notification(Notification { method, .. }) if method == "exit" => break,
            Message::Notification(Notification { method, params }) => {
                if server.workspace.take_in(&method, &params).is_some() {
                    checker.check(server.workspace.clone());
                }
            }
            Message::Response(_) => {}
        }
    }
    Ok(status)
}
