//! Finds the Rust files in folders.

use anyhow::{Result, ensure};
use ignore::gitignore::Gitignore;
use std::collections::HashSet;
use std::path::{Path, PathBuf};

const IGNORE_FILE: &str = ".fsmignore";
/// Cargo puts the first into what it builds, and the second into each crate that it vendors.
const NOT_THE_USERS: [&str; 2] = ["CACHEDIR.TAG", ".cargo-checksum.json"];

/// Files and folders to read.
pub struct Places {
    pub paths: Vec<PathBuf>,
    /// Whether each folder stands for one package, so that the packages below it are left out.
    pub are_packages: bool,
}

impl Places {
    /// Gives each file once, however many of the paths lead to it.
    pub fn files(&self) -> Result<Vec<PathBuf>> {
        let (mut files, mut seen) = (Vec::new(), HashSet::new());
        for path in &self.paths {
            ensure!(path.exists(), "{}: no such file or folder", path.display());
            for entry in self.walk(path) {
                let file = entry?.into_path();
                let is_rust = file == *path || file.extension().is_some_and(|end| end == "rs");
                if is_rust && file.is_file() && seen.insert(file.canonicalize()?) {
                    files.push(shortened(&file));
                }
            }
        }
        Ok(files)
    }

    fn walk(&self, path: &Path) -> ignore::Walk {
        let are_packages = self.are_packages;
        ignore::WalkBuilder::new(path)
            .sort_by_file_name(Ord::cmp)
            .require_git(false)
            .add_custom_ignore_filename(IGNORE_FILE)
            .filter_entry(move |entry| {
                let has = |file: &str| entry.path().join(file).exists();
                let is_other_package = are_packages && has("Cargo.toml");
                !is_other_package && !NOT_THE_USERS.into_iter().any(has)
            })
            .build()
    }
}

/// Whether a `.fsmignore` names this file, whose path is absolute. The nearest rule decides.
pub fn is_ignored(file: &Path) -> bool {
    let lists = file.ancestors().skip(1).map(|folder| Gitignore::new(folder.join(IGNORE_FILE)).0);
    lists
        .map(|list| list.matched_path_or_any_parents(file, false).map(drop))
        .find(|verdict| !verdict.is_none())
        .is_some_and(|verdict| verdict.is_ignore())
}

/// The path from the current folder, if it is below that.
pub fn shortened(file: &Path) -> PathBuf {
    let here = std::env::current_dir().unwrap_or_default();
    file.strip_prefix(here).unwrap_or(file).to_owned()
}
