//! `cargo fsm` reads the charts in source files. It never builds or runs the code around them.

mod brackets;
mod calls;
mod charts;
mod draw;
mod files;
mod format;
mod names;
mod package;
mod picture;
mod recording;
mod source;
mod view;

use clap::{Parser, Subcommand};
use std::process::ExitCode;

#[derive(Parser)]
#[command(name = "cargo", bin_name = "cargo")]
enum Cargo {
    /// Formats, draws and walks the charts of `state_machine!`
    #[command(version, subcommand)]
    Fsm(Command),
}

#[derive(Subcommand)]
enum Command {
    /// Lays out each chart, and has rustfmt format the Rust inside it
    Fmt(format::Arguments),
    /// Writes a picture of each machine
    Draw(draw::Arguments),
    /// Serves a page on which to walk through the charts, or to watch them run
    View(view::Arguments),
}

fn main() -> ExitCode {
    let Cargo::Fsm(command) = Cargo::parse();
    let result = match command {
        Command::Fmt(arguments) => format::run(&arguments),
        Command::Draw(arguments) => draw::run(&arguments),
        Command::View(arguments) => view::run(arguments),
    };
    result.unwrap_or_else(|error| {
        source::report(&error);
        ExitCode::FAILURE
    })
}
