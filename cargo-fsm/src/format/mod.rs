//! `cargo fsm fmt`. Only white space changes, since a snapshot knows a timer by its tokens.

mod inputs;
mod layout;
mod opt_outs;
mod outline;
mod pieces;
mod program;
mod rustfmt;
mod style;

use crate::calls::Call;
use crate::package::Packages;
use crate::source::{self, BOM, Source};
use anyhow::{Context, Result, bail, ensure};
use inputs::Input;
use layout::Layout;
use program::Program;
use rustfmt::Rustfmt;
use std::io::Write;
use std::path::PathBuf;
use std::process::ExitCode;
use std::rc::Rc;

/// The most times that a file is laid out. A line that had to break may give the next round another
/// choice.
const MOST_ROUNDS: usize = 5;

#[derive(clap::Args)]
pub struct Arguments {
    /// Files or folders [default: the files that `cargo fmt` formats]
    paths: Vec<PathBuf>,
    #[command(flatten)]
    packages: Packages,
    /// Change nothing, and fail if anything would change
    #[arg(long)]
    check: bool,
    /// Format standard input as a whole file, with rustfmt too, to standard output
    #[arg(long, conflicts_with_all = ["paths", "packages", "check"])]
    stdin: bool,
}

pub fn run(arguments: &Arguments) -> Result<ExitCode> {
    if arguments.stdin {
        return filter();
    }
    let inputs = match arguments.paths.is_empty() {
        true => inputs::of_packages(&arguments.packages.select()?),
        false => inputs::at(&arguments.paths)?,
    };
    let mut code = ExitCode::SUCCESS;
    for input in inputs {
        if let Err(error) = input.and_then(|input| format_file(&input, arguments.check)) {
            source::report(&error);
            code = ExitCode::FAILURE;
        }
    }
    Ok(code)
}

fn filter() -> Result<ExitCode> {
    let text = std::io::read_to_string(std::io::stdin()).context("can't read standard input")?;
    let mut source = Source::new("<stdin>".as_ref(), &text);
    let program = Rc::new(Program::around(".".as_ref())?);
    // A mistake is reported before rustfmt moves it to another line.
    let wanted = opt_outs::wanted(&source, "", &program)?;
    for (call, _) in source.calls()?.iter().zip(wanted).filter(|&(_, is_wanted)| is_wanted) {
        outline::read(&source, call)?;
    }
    source.text = program.format(&[], &source.text)?;
    // Left to choose the line ends for standard input, rustfmt always takes `\n`.
    let style = program.style()?;
    if style.line_end.is_none() {
        source.text = style.with_line_ends(&source.text, &text);
    }
    let mark = if source.has_bom { BOM } else { "" };
    let text = formatted(&Input { source, program, inherited: String::new() })?;
    write!(std::io::stdout(), "{mark}{text}")?;
    Ok(ExitCode::SUCCESS)
}

fn format_file(input: &Input, check: bool) -> Result<()> {
    let (source, text) = (&input.source, formatted(input)?);
    if text == source.text {
        return Ok(());
    }
    if check {
        let same = source.text.chars().zip(text.chars()).take_while(|(old, new)| old == new);
        let place = same.map(|(letter, _)| letter.len_utf8()).sum();
        let message = match source.text.lines().eq(text.lines()) {
            true => "this line has the wrong kind of end; run `cargo fsm fmt`",
            false => "this chart isn't formatted; run `cargo fsm fmt`",
        };
        return Err(source.error(place..place, message).into());
    }
    let text = format!("{}{text}", if source.has_bom { BOM } else { "" });
    std::fs::write(&source.path, text)
        .with_context(|| format!("can't write {}", source.path.display()))
}

fn formatted(Input { source, program, inherited }: &Input) -> Result<String> {
    let wanted = opt_outs::wanted(source, inherited, program)?;
    if !wanted.contains(&true) {
        return Ok(source.text.clone());
    }
    let style = program.style()?;
    let exemptions = inherited.clone() + &opt_outs::all_exemptions(&source.text);
    let text = laid_out(source, &wanted, &mut Rustfmt::new(program.clone(), style, exemptions))?;
    // A setting is for the whole file, which would otherwise be left with two kinds of line end.
    Ok(if style.line_end.is_some() { style.with_line_ends(&text, &text) } else { text })
}

fn laid_out(original: &Source, wanted: &[bool], rustfmt: &mut Rustfmt) -> Result<String> {
    let mut source = original.clone();
    for _ in 0..MOST_ROUNDS {
        let mut text = source.text.clone();
        let calls = source.calls()?;
        for (call, _) in calls.iter().zip(wanted).rev().filter(|&(_, &is_wanted)| is_wanted) {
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
    Ok(rustfmt.style.with_line_ends(&text, if rest.contains('\n') { rest } else { &source.text }))
}
