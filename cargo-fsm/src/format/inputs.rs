//! Which files to format. Cargo names the targets, and rustfmt the files that it would format.

use super::opt_outs;
use super::program::Program;
use crate::files::{self, Places};
use crate::package::{Package, Target};
use crate::source::Source;
use anyhow::Result;
use std::collections::hash_map::Entry;
use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::rc::Rc;

/// A file to format, and the rustfmt to do it with.
pub struct Input {
    pub source: Source,
    pub program: Rc<Program>,
    /// The `#![rustfmt::skip::…]` attributes in the crate's root, which hold in every module.
    pub inherited: String,
}

/// What `cargo fmt` formats in these packages.
pub fn of_packages(packages: &[Package]) -> Vec<Result<Input>> {
    let (mut inputs, mut seen) = (Vec::new(), HashSet::new());
    for target in packages.iter().flat_map(|package| &package.targets) {
        if let Err(error) = add_target(target, &mut seen, &mut inputs) {
            inputs.push(Err(error));
        }
    }
    inputs
}

fn add_target(
    target: &Target,
    seen: &mut HashSet<PathBuf>,
    inputs: &mut Vec<Result<Input>>,
) -> Result<()> {
    let root = target.src_path.canonicalize().unwrap_or(target.src_path.clone());
    let exemptions = opt_outs::crate_exemptions(&Source::read(&root)?.text);
    // Every module takes the settings of its root's folder, and not those of its own.
    let program = Rc::new(Program::new(&folder_of(&root), &target.edition));
    let modules = match program.files_of(&root) {
        // An ignored file may be wrong on purpose.
        Err(_) if files::is_ignored(&root) => Vec::new(),
        modules => modules?,
    };
    for file in modules {
        if !files::is_ignored(&file) && seen.insert(file.clone()) {
            let inherited = if file == root { String::new() } else { exemptions.clone() };
            let source = Source::read(&files::shortened(&file));
            inputs.push(source.map(|source| Input { source, program: program.clone(), inherited }));
        }
    }
    Ok(())
}

/// These files and those in these folders, each as if it were named to rustfmt.
pub fn at(paths: &[PathBuf]) -> Result<Vec<Result<Input>>> {
    let files = Places { paths: paths.to_owned(), are_packages: false }.files()?;
    let programs = &mut HashMap::new();
    Ok(files.iter().filter_map(|file| named(file, programs).transpose()).collect())
}

fn named(path: &Path, programs: &mut HashMap<PathBuf, Rc<Program>>) -> Result<Option<Input>> {
    let source = Source::read(path)?;
    if source.calls()?.is_empty() {
        return Ok(None);
    }
    let file = path.canonicalize()?;
    let folder = folder_of(&file);
    let program = match programs.entry(folder.clone()) {
        Entry::Occupied(known) => known.get().clone(),
        Entry::Vacant(new) => new.insert(Rc::new(Program::around(&folder)?)).clone(),
    };
    // A module that rustfmt can't find or parse is no reason to leave this file as it is.
    let opts_out = program.files_of(&file).is_ok_and(|files| !files.contains(&file));
    Ok((!opts_out).then_some(Input { source, program, inherited: String::new() }))
}

fn folder_of(file: &Path) -> PathBuf {
    file.parent().map(Path::to_owned).unwrap_or_default()
}
