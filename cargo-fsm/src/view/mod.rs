//! `cargo fsm view`. The page asks, and the server works out where a walk leads and what a recording holds.

mod description;
mod instances;
mod playback;
mod sequence;
mod server;
mod walk;
mod watched;

use crate::charts::Selection;
use crate::picture::{self, Format};
use crate::recording::Shared;
use crate::recording::follow::{self, Followed};
use anyhow::{Context, Result};
use fsm_chart::MACHINE;
use serde::Deserialize;
use serde_json::{Value, json};
use std::collections::VecDeque;
use std::path::PathBuf;
use std::process::ExitCode;
use watched::Watched;

/// How many pasted texts are kept. Each open page shows one at most.
const MOST_PASTED: usize = 8;

#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    selection: Selection,
    /// Shows the steps in this log as it grows; `-` is standard input
    #[arg(long, value_name = "FILE")]
    follow: Option<PathBuf>,
    /// On 127.0.0.1 [default: any that is free]
    #[arg(long)]
    port: Option<u16>,
}

/// A request from the page. A machine goes by its label. `page/server.js` has the types of the
/// answers.
#[derive(Deserialize)]
#[serde(tag = "about", rename_all = "lowercase")]
enum Question {
    Charts,
    Description {
        machine: String,
    },
    Picture {
        machine: String,
        brief: bool,
        folded: Vec<String>,
    },
    Walk {
        machine: String,
        moves: Vec<walk::Move>,
    },
    Paste {
        machine: String,
        text: String,
    },
    /// With the number of a pasted text, or with none for the log.
    Recording {
        pasted: Option<usize>,
        #[serde(flatten)]
        query: playback::Query,
    },
}

struct View {
    watched: Watched,
    followed: Option<Followed>,
    /// The recordings of pasted texts, each with its number. The newest comes first.
    pasted: VecDeque<(usize, Shared)>,
}

pub fn run(arguments: Arguments) -> Result<ExitCode> {
    let watched = Watched::new(arguments.selection)?;
    let followed = arguments.follow.map(|path| follow::start(path, watched.vocabularies("")));
    let mut view = View { watched, followed, pasted: VecDeque::new() };
    server::serve(arguments.port.unwrap_or(0), move |body| {
        view.answer(serde_json::from_slice(body)?)
    })
}

impl View {
    fn answer(&mut self, question: Question) -> Result<Value> {
        let watched = &mut self.watched;
        Ok(match question {
            Question::Charts => {
                if let (true, Some(followed)) = (watched.refresh(), &self.followed) {
                    // The reader may have come to the end of its input.
                    let _ = followed.edits.send(watched.vocabularies(""));
                }
                watched.summary(self.followed.is_some())
            }
            Question::Description { machine } => {
                json!(description::of(watched.sound(&machine)?, watched))
            }
            Question::Picture { machine, brief, folded } => {
                let model = &watched.sound(&machine)?.machine.model;
                let folded = folded.iter().filter_map(|name| picture::folds::named(model, name));
                let svg = picture::draw(model, Format::Svg, brief, &folded.collect());
                json!(svg.with_context(|| format!("can't draw `{}`", model.name(MACHINE)))?)
            }
            Question::Walk { machine, moves } => {
                let model = &watched.sound(&machine)?.machine.model;
                json!(model.with_searchable_chart(|chart| walk::follow(
                    chart,
                    model.options.max_steps,
                    &moves
                )))
            }
            Question::Paste { machine, text } => {
                let number = self.pasted.front().map_or(0, |(last, _)| last + 1);
                self.pasted
                    .push_front((number, Shared::of_text(&text, watched.vocabularies(&machine))));
                self.pasted.truncate(MOST_PASTED);
                json!(number)
            }
            Question::Recording { pasted, query } => {
                let recording = match pasted {
                    Some(number) => self
                        .pasted
                        .iter()
                        .find(|(other, _)| *other == number)
                        .map(|(_, shared)| shared),
                    None => self.followed.as_ref().map(|followed| &followed.recording),
                };
                let mut recording =
                    recording.context("that recording is gone; paste it again")?.lock();
                let playback = playback::answer(&recording, watched, &query);
                let answer = json!(playback);
                if let Some(moment) = playback.moment() {
                    recording.freeze(moment);
                }
                answer
            }
        })
    }
}
