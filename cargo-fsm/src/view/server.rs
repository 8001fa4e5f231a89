//! Serves the page's files, and passes its questions on.

use crate::source;
use anyhow::{Context, Result, anyhow};
use http_body_util::{BodyExt, Limited};
use hyper::body::Incoming;
use hyper::header::{CACHE_CONTROL, CONTENT_SECURITY_POLICY, CONTENT_TYPE, HOST};
use hyper::server::conn::http1;
use hyper::service::service_fn;
use hyper::{Method, Request, Response};
use hyper_util::rt::TokioIo;
use serde_json::Value;
use std::cell::RefCell;
use std::net::Ipv4Addr;
use std::process::ExitCode;
use std::rc::Rc;
use tokio::net::TcpListener;

const LONGEST_REQUEST: usize = 16 << 20;
const POLICY: &str = "default-src 'self'; img-src data:; frame-ancestors 'none'";
const TEXT: &str = "text/plain; charset=utf-8";
const JSON: &str = "application/json";

macro_rules! scripts {
    ($($name:literal),*) => { [$((concat!("/", $name, ".js"), include_str!(concat!("page/", $name, ".js")))),*] };
}

const SCRIPTS: &[(&str, &str)] = &scripts!(
    "address", "camera", "details", "dom", "main", "picture", "playback", "search", "sequence",
    "server", "walk", "work"
);

/// A model can't leave its thread, so all connections share this one.
pub fn serve(port: u16, answer: impl FnMut(&[u8]) -> Result<Value> + 'static) -> Result<ExitCode> {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_io().build()?;
    let answer = Rc::new(RefCell::new(answer));
    tokio::task::LocalSet::new().block_on(&runtime, async {
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, port)).await;
        let listener = listener.with_context(|| format!("can't listen on port {port}"))?;
        println!("http://{}/", listener.local_addr()?);
        eprintln!("Open that in a browser. Ctrl-C ends this.");
        loop {
            let (stream, answer) = (TokioIo::new(listener.accept().await?.0), answer.clone());
            let service = service_fn(move |request| {
                let answer = answer.clone();
                async move {
                    let (status, kind, body) =
                        respond(request, |body| answer.borrow_mut()(body)).await;
                    Response::builder()
                        .status(status)
                        .header(CONTENT_TYPE, kind)
                        .header(CONTENT_SECURITY_POLICY, POLICY)
                        .header(CACHE_CONTROL, "no-store")
                        .body(body)
                }
            });
            tokio::task::spawn_local(http1::Builder::new().serve_connection(stream, service));
        }
    })
}

async fn respond(
    request: Request<Incoming>,
    answer: impl FnOnce(&[u8]) -> Result<Value>,
) -> (u16, &'static str, String) {
    let header = |name| request.headers().get(name).and_then(|value| value.to_str().ok());
    // Another site could point its own name at this machine, and so read the source.
    if !matches!(
        header(HOST).and_then(|host| host.split(':').next()),
        Some("127.0.0.1" | "localhost")
    ) {
        return (403, TEXT, "open this as 127.0.0.1 or localhost".into());
    }
    match (request.method(), request.uri().path()) {
        (&Method::GET, "/") => {
            (200, "text/html; charset=utf-8", include_str!("page/index.html").into())
        }
        (&Method::GET, "/style.css") => (200, "text/css", include_str!("page/style.css").into()),
        (&Method::GET, path)
            if let Some((_, script)) = SCRIPTS.iter().find(|&&(name, _)| name == path) =>
        {
            (200, "text/javascript", (*script).into())
        }
        // A browser lets no other site send JSON here.
        (&Method::POST, "/ask") if header(CONTENT_TYPE) == Some(JSON) => {
            let body = Limited::new(request.into_body(), LONGEST_REQUEST).collect().await;
            let body = body
                .map_err(|_| anyhow!("that is more than 16 MiB; read a long log with `--follow`"));
            match body.and_then(|body| answer(&body.to_bytes())) {
                Ok(answer) => (200, JSON, answer.to_string()),
                Err(error) => (400, TEXT, source::describe(&error)),
            }
        }
        _ => (404, TEXT, "there is nothing here".into()),
    }
}
