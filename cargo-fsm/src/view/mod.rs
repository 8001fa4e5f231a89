//! `cargo fsm view`. The page holds the moves so far, and the server works out where they lead.

mod replay;
mod walk;
mod watched;

use crate::charts::Selection;
use crate::picture::{self, Format};
use crate::source;
use anyhow::{Context, Result, anyhow};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use std::io::Read;
use std::net::Ipv4Addr;
use std::process::ExitCode;
use tiny_http::{Header, Method, Request, Response, Server};
use watched::Watched;

const LONGEST_REQUEST: u64 = 1 << 24;
const POLICY: &str = "default-src 'self'; img-src data:; frame-ancestors 'none'";

#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    selection: Selection,
    /// On 127.0.0.1 [default: any that is free]
    #[arg(long)]
    port: Option<u16>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Question {
    machine: String,
    brief: bool,
    moves: Vec<walk::Move>,
    text: String,
}

/// One step of a walk or a replay.
#[derive(Default, Serialize)]
struct Frame {
    text: String,
    assumed: Vec<String>,
    /// By their numbers in the picture.
    active: Vec<u16>,
    arrows: Vec<String>,
}

pub fn run(arguments: &Arguments) -> Result<ExitCode> {
    let mut watched = Watched::new(&arguments.selection)?;
    let port = arguments.port.unwrap_or(0);
    let server = Server::http((Ipv4Addr::LOCALHOST, port))
        .map_err(|error| anyhow!("can't listen on port {port}: {error}"))?;
    println!("http://{}/", server.server_addr());
    eprintln!("Open that in a browser. Ctrl-C ends this.");
    for mut request in server.incoming_requests() {
        let (status, kind, body) = respond(&mut request, &mut watched);
        let headers = [
            ("Content-Type", kind),
            ("Content-Security-Policy", POLICY),
            ("Cache-Control", "no-store"),
        ];
        let mut response = Response::from_string(body).with_status_code(status);
        headers
            .iter()
            .flat_map(|&(name, value)| Header::from_bytes(name, value))
            .for_each(|own| response.add_header(own));
        // The page may have been closed meanwhile.
        let _ = request.respond(response);
    }
    Ok(ExitCode::SUCCESS)
}

fn respond(request: &mut Request, watched: &mut Watched<'_>) -> (u16, &'static str, String) {
    const TEXT: &str = "text/plain; charset=utf-8";
    // Another site could point its own name at this machine, and so read the source.
    let host = request.headers().iter().find(|own| own.field.equiv("Host"));
    let host = host.and_then(|own| own.value.as_str().split(':').next());
    if !matches!(host, Some("127.0.0.1" | "localhost")) {
        return (403, TEXT, "open this as 127.0.0.1 or localhost".into());
    }
    match (request.method(), request.url()) {
        (Method::Get, "/") => (200, "text/html; charset=utf-8", include_str!("page.html").into()),
        (Method::Get, "/page.css") => (200, "text/css", include_str!("page.css").into()),
        (Method::Get, "/page.js") => (200, "text/javascript", include_str!("page.js").into()),
        (Method::Get, "/camera.js") => (200, "text/javascript", include_str!("camera.js").into()),
        (Method::Post, _) => match answer(request, watched) {
            Ok(answer) => (200, "application/json", answer.to_string()),
            Err(error) => (400, TEXT, source::describe(&error)),
        },
        _ => (404, TEXT, "there is nothing here".into()),
    }
}

fn answer(request: &mut Request, watched: &mut Watched<'_>) -> Result<Value> {
    if request.url() == "/charts" {
        watched.refresh()?;
        return Ok(watched.summary());
    }
    let question: Question = serde_json::from_reader(request.as_reader().take(LONGEST_REQUEST))?;
    let machine = watched.machine(&question.machine).context("that machine can't be shown now")?;
    let (model, mut answer) = (&machine.model, None);
    match request.url() {
        "/picture" => {
            let svg = picture::draw(model, Format::Svg, question.brief)?;
            let runs =
                machine.found.iter().map(|own| &own.message).filter(|own| own.contains("\n  1. "));
            answer = Some(json!({ "svg": svg, "runs": Vec::from_iter(runs) }));
        }
        "/walk" => model.with_chart(|chart| {
            answer = Some(json!(walk::follow(chart, model.options.max_steps, &question.moves)));
        }),
        "/replay" => {
            model.with_chart(|chart| answer = Some(json!(replay::read(chart, &question.text))))
        }
        _ => {}
    }
    answer.context("there is nothing here")
}
