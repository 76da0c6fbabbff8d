//! The routes. All are under the secret path.

use super::desk::Desk;
use super::guard::{Admission, Guard};
use axum::body::{Body, to_bytes};
use axum::extract::Request;
use axum::http::{HeaderValue, Method, StatusCode, header};
use axum::response::{IntoResponse, Redirect, Response};
use nfg::medium_type;
use nfg::{Files, limits};
use percent_encoding::percent_decode_str;
use std::io;
use std::sync::Arc;
use std::time::Duration;

/// The library's deepest work needs no more than a main thread has.
const STACK: usize = 8 << 20;
const LONGEST_WAIT: Duration = Duration::from_secs(20);

const PAGE_POLICY: &str = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; media-src 'self'; \
    connect-src 'self'; form-action 'none'; base-uri 'none'; frame-ancestors 'none'";
/// A file from the folder is of no origin, so that nothing in it can ask the server for anything.
const MEDIUM_POLICY: &str = "sandbox; default-src 'none'; style-src 'unsafe-inline'";
const PUBLISHED_POLICY: &str = "sandbox allow-scripts allow-forms; default-src 'none'; img-src data:; media-src data:; \
    style-src 'unsafe-inline'; script-src 'unsafe-inline'; form-action 'none'";

macro_rules! assets {
    ($($name:literal),* $(,)?) => { [$(($name, include_str!(concat!("../../../../web/", $name)))),*] };
}

const ASSETS: [(&str, &str); 17] = assets![
    "page.css",
    "player.css",
    "theme.js",
    "workbench/index.html",
    "workbench/workbench.css",
    "workbench/main.js",
    "workbench/dom.js",
    "workbench/store.js",
    "workbench/dialogs.js",
    "workbench/commands.js",
    "workbench/outline.js",
    "workbench/geometry.js",
    "workbench/sheet.js",
    "workbench/gestures.js",
    "workbench/fields.js",
    "workbench/forms.js",
    "workbench/dock.js",
];

/// A bug in it ends the server, since the page would otherwise go on showing an old verdict.
pub fn spawn(work: impl FnOnce() + Send + 'static) {
    let work =
        || std::panic::catch_unwind(std::panic::AssertUnwindSafe(work)).unwrap_or_else(|_| std::process::abort());
    std::thread::Builder::new().stack_size(STACK).spawn(work).expect("a thread can be started");
}

pub fn serve(listener: std::net::TcpListener, guard: Guard, desk: Arc<Desk>) -> io::Result<()> {
    listener.set_nonblocking(true)?;
    let guard = Arc::new(guard);
    let app = axum::Router::new().fallback(move |request| respond(request, guard.clone(), desk.clone()));
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().thread_stack_size(STACK).build()?;
    runtime.block_on(async {
        let listener = axum::serve::ListenerExt::tap_io(tokio::net::TcpListener::from_std(listener)?, |stream| {
            _ = stream.set_nodelay(true)
        });
        axum::serve(listener, app).await
    })
}

async fn respond(request: Request, guard: Arc<Guard>, desk: Arc<Desk>) -> Response {
    let (parts, body) = request.into_parts();
    let mut response = match guard.admit(&parts) {
        Admission::Refused => (StatusCode::FORBIDDEN, "Use the address that `nfg workbench` printed.").into_response(),
        Admission::Invited(path) => Redirect::to(&path).into_response(),
        Admission::Admitted(path) => {
            let path = percent_decode_str(path).decode_utf8_lossy().into_owned();
            route(&parts.method, path, body, desk).await.unwrap_or_else(IntoResponse::into_response)
        }
    };
    for (name, value) in [
        (header::CONTENT_SECURITY_POLICY, PAGE_POLICY),
        (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
        (header::REFERRER_POLICY, "same-origin"),
        (header::CACHE_CONTROL, "no-store"),
    ] {
        response.headers_mut().entry(name).or_insert(HeaderValue::from_static(value));
    }
    response
}

async fn route(method: &Method, path: String, body: Body, desk: Arc<Desk>) -> Result<Response, StatusCode> {
    if let Some(seen) = path.strip_prefix("changes/").and_then(|seen| seen.parse::<u64>().ok()) {
        let mut changes = desk.changes.subscribe();
        _ = tokio::time::timeout(LONGEST_WAIT, changes.wait_for(|&count| count != seen)).await;
        return Ok(desk.changes.borrow().to_string().into_response());
    }
    let bytes = match *method {
        Method::POST => {
            Some(to_bytes(body, limits::WORKBENCH_REQUEST).await.map_err(|_| StatusCode::PAYLOAD_TOO_LARGE)?)
        }
        Method::GET => None,
        _ => return Err(StatusCode::METHOD_NOT_ALLOWED),
    };
    let answer = move || bytes.map_or_else(|| get(&path, &desk), |bytes| post(&path, &bytes, &desk));
    tokio::task::spawn_blocking(answer).await.map_err(|_| StatusCode::INTERNAL_SERVER_ERROR)?
}

fn get(path: &str, desk: &Desk) -> Result<Response, StatusCode> {
    let from_the_folder = |name: &str, kind: &str, policy: &'static str| {
        let bytes = desk.folder.read(name.as_ref()).map_err(|_| StatusCode::NOT_FOUND)?;
        if bytes.len() > limits::FILE_BYTES {
            return Err(StatusCode::PAYLOAD_TOO_LARGE);
        }
        Ok(([(header::CONTENT_TYPE, kind), (header::CONTENT_SECURITY_POLICY, policy)], bytes).into_response())
    };
    match path.split_once('/') {
        Some(("media", name)) => {
            from_the_folder(name, medium_type(name).ok_or(StatusCode::NOT_FOUND)?.as_ref(), MEDIUM_POLICY)
        }
        Some(("published", name)) if desk.is_published(name) => from_the_folder(name, "text/html", PUBLISHED_POLICY),
        _ => {
            let path = if path.is_empty() { "workbench/index.html" } else { path };
            let (_, text) = ASSETS.iter().find(|asset| asset.0 == path).ok_or(StatusCode::NOT_FOUND)?;
            let kind = format!("{}; charset=utf-8", mime_guess::from_path(path).first_or_text_plain());
            Ok(([(header::CONTENT_TYPE, kind)], *text).into_response())
        }
    }
}

fn post(path: &str, bytes: &[u8], desk: &Desk) -> Result<Response, StatusCode> {
    let answer = match path.split_once('/') {
        Some(("media", name)) => desk.add_medium(name, bytes),
        None if path == "ask" => desk.answer(serde_json::from_slice(bytes).map_err(|_| StatusCode::BAD_REQUEST)?),
        _ => return Err(StatusCode::NOT_FOUND),
    };
    Ok(([(header::CONTENT_TYPE, "application/json")], answer.to_string()).into_response())
}
