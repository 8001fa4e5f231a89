//! `cargo fsm fmt`. Only white space changes, since a snapshot knows a timer by its tokens.

mod layout;
mod outline;
mod pieces;
mod rustfmt;

use crate::package;
use crate::source::{self, BOM, Call, Source};
use anyhow::{Context, Result, bail, ensure};
use layout::Layout;
use rustfmt::Rustfmt;
use std::collections::HashMap;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

/// A line that had to break may give the next round another choice.
const MOST_ROUNDS: usize = 5;

#[derive(clap::Args)]
pub struct Arguments {
    /// Files or folders [default: the current package]
    paths: Vec<PathBuf>,
    /// Change nothing, and fail if anything would change
    #[arg(long)]
    check: bool,
    /// Format standard input as a whole file, with rustfmt too, to standard output
    #[arg(long, conflicts_with_all = ["paths", "check"])]
    stdin: bool,
}

pub fn run(arguments: &Arguments) -> Result<ExitCode> {
    if arguments.stdin {
        return filter();
    }
    let (mut code, mut by_folder) = (ExitCode::SUCCESS, HashMap::new());
    for path in package::files(&arguments.paths)? {
        if let Err(error) = format_file(&path, arguments.check, &mut by_folder) {
            source::report(&error);
            code = ExitCode::FAILURE;
        }
    }
    Ok(code)
}

fn filter() -> Result<ExitCode> {
    let text = std::io::read_to_string(std::io::stdin()).context("can't read standard input")?;
    let mut source = Source::new("<stdin>".as_ref(), &text);
    let rustfmt = &mut Rustfmt::new(".".as_ref())?;
    source
        .calls()?
        .iter()
        .filter(|call| !call.is_skipped)
        .try_for_each(|call| outline::read(&source, call).map(drop))?;
    source.text = with_line_ends(&rustfmt.format_file(&source.text)?, &text);
    let text = formatted(&source, rustfmt)?;
    write!(std::io::stdout(), "{}{text}", if source.has_bom { BOM } else { "" })?;
    Ok(ExitCode::SUCCESS)
}

fn format_file(path: &Path, check: bool, by_folder: &mut HashMap<PathBuf, Rustfmt>) -> Result<()> {
    let source = Source::read(path)?;
    if source.calls()?.is_empty() {
        return Ok(());
    }
    let folder = std::path::absolute(path)?.parent().map(Path::to_owned).unwrap_or_default();
    if !by_folder.contains_key(&folder) {
        by_folder.insert(folder.clone(), Rustfmt::new(&folder)?);
    }
    let text = formatted(&source, by_folder.get_mut(&folder).expect("it was just put there"))?;
    if text == source.text {
        return Ok(());
    }
    if check {
        let same = source.text.chars().zip(text.chars()).take_while(|(old, new)| old == new);
        let place = same.map(|(own, _)| own.len_utf8()).sum();
        return Err(source
            .error(place..place, "this chart isn't formatted; run `cargo fsm fmt`")
            .into());
    }
    let text = format!("{}{text}", if source.has_bom { BOM } else { "" });
    std::fs::write(path, text).with_context(|| format!("can't write {}", path.display()))
}

fn formatted(original: &Source, rustfmt: &mut Rustfmt) -> Result<String> {
    let mut source = original.clone();
    for _ in 0..MOST_ROUNDS {
        let mut text = source.text.clone();
        for call in source.calls()?.iter().rev().filter(|call| !call.is_skipped) {
            text.replace_range(
                call.charts.span().byte_range(),
                &format_call(&source, call, rustfmt)?,
            );
        }
        if text == source.text {
            return Ok(text);
        }
        ensure!(
            pieces::are_same(&original.text, &text),
            "{}: formatting would change more than white space, so the file is left as it is",
            source.path.display()
        );
        source.text = text;
    }
    bail!(
        "{}: the layout doesn't come to rest, so the file is left as it is",
        source.path.display()
    )
}

fn format_call(source: &Source, call: &Call, rustfmt: &mut Rustfmt) -> Result<String> {
    let outline = outline::read(source, call)?;
    let line = source.text[..call.start].rsplit('\n').next().unwrap_or_default();
    let level = rustfmt.style.level_of(line);
    // Laying out asks questions, which rustfmt answers many at a time.
    let text = loop {
        let text = Layout::new(&source.text, rustfmt).call(&outline, level);
        if !rustfmt.answer()? {
            break text;
        }
    };
    if let Some(place) = rustfmt.unreadable.take() {
        return Err(source.error(place, "rustfmt can't read this as Rust").into());
    }
    let rest = &source.text[call.start..];
    Ok(with_line_ends(&text, if rest.contains('\n') { rest } else { &source.text }))
}

/// Like the model's first.
fn with_line_ends(text: &str, model: &str) -> String {
    let has_crlf = model.split_once('\n').is_some_and(|(line, _)| line.ends_with('\r'));
    let text = text.replace("\r\n", "\n");
    if has_crlf { text.replace('\n', "\r\n") } else { text }
}
