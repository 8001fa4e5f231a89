//! `cargo fsm draw`.

use crate::charts::{Machine, Selection};
use crate::picture::{self, Format, folds};
use crate::source::{self, BOM, Source};
use anyhow::{Context, Result, bail, ensure};
use std::collections::BTreeSet;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    selection: Selection,
    /// A folder, for a file named after each machine; or for one machine, a file or `-`
    #[arg(long, short, value_name = "PATH", default_value = ".")]
    out: PathBuf,
    /// [default: by the file's name, or else svg]
    #[arg(long, short)]
    format: Option<Format>,
    /// Show only states and triggers
    #[arg(long)]
    brief: bool,
    /// Leave out what lies inside these states
    #[arg(long, value_name = "STATE", value_delimiter = ',')]
    fold: Vec<String>,
    /// Fold the inner states of a large chart, as the page does
    #[arg(long)]
    overview: bool,
    /// Write nothing, and fail if a picture is missing or stale
    #[arg(long)]
    check: bool,
}

pub fn run(arguments: &Arguments) -> Result<ExitCode> {
    let (machines, mut is_ok) = read(&arguments.selection)?;
    match (&machines[..], &arguments.selection.machine) {
        ([], _) if !is_ok => return Ok(ExitCode::FAILURE),
        ([], Some(name)) => bail!("there is no machine `{name}` in these files"),
        ([], None) => {
            bail!("there is no `state_machine!` in these files, outside a `macro_rules!`")
        }
        _ => {}
    }
    for name in &arguments.fold {
        let is_known = machines.iter().any(|machine| folds::named(&machine.model, name).is_some());
        ensure!(is_known, "can't fold `{name}`: no state of that name has others inside it");
    }
    let out = &arguments.out;
    let by_name = Format::ALL.iter().find(|&&(_, extension)| {
        !out.is_dir() && out.extension().is_some_and(|end| end == extension)
    });
    let format = arguments.format.or(by_name.map(|&(format, _)| format)).unwrap_or(Format::Svg);
    let extension =
        Format::ALL.iter().find(|&&(known, _)| known == format).map_or("", |&(_, end)| end);
    let is_one_file = by_name.is_some() || out == "-" || out.is_file();
    if is_one_file && machines.len() > 1 {
        let names = Vec::from_iter(machines.iter().map(|machine| format!("`{}`", machine.name)));
        bail!(
            "{} would all go to {}; pick one with `--machine`, or give `--out` a folder",
            names.join(", "),
            out.display()
        );
    }
    let file_of = |machine: &Machine| match is_one_file {
        true => out.clone(),
        false => out.join(format!("{}.{extension}", machine.name.file_stem())),
    };
    for machine in &machines {
        let model = &machine.model;
        let mut folded = if arguments.overview { folds::overview(model) } else { BTreeSet::new() };
        folded.extend(arguments.fold.iter().filter_map(|name| folds::named(model, name)));
        let text = picture::draw(model, format, arguments.brief, &folded);
        let text = text.with_context(|| format!("can't draw `{}`", machine.name));
        if let Err(error) = text.and_then(|text| deliver(&text, &file_of(machine), arguments.check))
        {
            source::report(&error);
            is_ok = false;
        }
    }
    Ok(if is_ok { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

/// Returns the machines that can be drawn, and whether there was no error.
fn read(selection: &Selection) -> Result<(Vec<Machine>, bool)> {
    let (mut sources, mut machines, mut is_ok) = (Vec::new(), Vec::new(), true);
    for path in selection.places()?.files()? {
        match Source::read(&path) {
            Ok(source) => sources.push(source),
            Err(error) => {
                source::report(&error);
                is_ok = false;
            }
        }
    }
    for (source, charts) in sources.iter().zip(selection.read(&sources)) {
        let Ok(charts) = charts.inspect_err(|error| eprint!("{error}")) else {
            is_ok = false;
            continue;
        };
        for found in charts.found() {
            eprint!("{}", source.show(found));
            is_ok &= found.warning.is_some();
        }
        charts.notes(source).for_each(|note| eprint!("{note}"));
        machines.extend(charts.machines.into_iter().filter(|machine| machine.is_sound));
    }
    Ok((machines, is_ok))
}

fn deliver(text: &str, file: &Path, check: bool) -> Result<()> {
    let name = file.display();
    if file == "-" {
        ensure!(!check, "`--check` compares with a file; name it with `--out`");
        return Ok(std::io::stdout().write_all(text.as_bytes())?);
    }
    // Git may have given the file other line ends.
    let old =
        std::fs::read_to_string(file).map(|old| old.trim_start_matches(BOM).replace("\r\n", "\n"));
    match (old, check) {
        (Ok(old), _) if old == text => return Ok(()),
        (Ok(_), true) => bail!("{name} is stale; run this again without `--check`"),
        (Err(error), true) => bail!("can't read {name}: {error}"),
        (_, false) => {}
    }
    file.parent()
        .map_or(Ok(()), std::fs::create_dir_all)
        .and_then(|()| std::fs::write(file, text))
        .with_context(|| format!("can't write {name}"))?;
    eprintln!("wrote {name}");
    Ok(())
}
