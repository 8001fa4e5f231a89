//! Which files to read, and in which edition.

use anyhow::{Context, Result, ensure};
use serde::Deserialize;
use std::path::{Path, PathBuf};
use std::process::Command;

#[derive(Deserialize)]
struct Metadata {
    packages: Vec<Package>,
}

#[derive(Deserialize)]
struct Package {
    manifest_path: PathBuf,
    edition: String,
}

/// The folder of the nearest `Cargo.toml`.
fn root(folder: &Path) -> Option<PathBuf> {
    let folder = folder.canonicalize().ok()?;
    folder.ancestors().find(|own| own.join("Cargo.toml").is_file()).map(Path::to_owned)
}

/// These files and the Rust files in these folders, or with no path those of the current package.
pub fn files(paths: &[PathBuf]) -> Result<Vec<PathBuf>> {
    let (mut paths, here) = (paths.to_vec(), Path::new(".").canonicalize()?);
    if paths.is_empty() {
        paths.push(
            root(&here).context("there is no Cargo.toml here or above; name a file or a folder")?,
        );
    }
    let mut files = Vec::new();
    for path in paths {
        ensure!(path.exists(), "{}: no such file or folder", path.display());
        let mut walk = ignore::WalkBuilder::new(&path);
        walk.sort_by_file_name(Ord::cmp)
            .require_git(false)
            .add_custom_ignore_filename(".fsmignore");
        // Cargo tags what it builds.
        walk.filter_entry(|entry| !entry.path().join("CACHEDIR.TAG").exists());
        for entry in walk.build() {
            let file = entry?.into_path();
            if file.is_file() && (file == path || file.extension().is_some_and(|own| own == "rs")) {
                files.push(file.strip_prefix(&here).unwrap_or(&file).to_owned());
            }
        }
    }
    Ok(files)
}

/// Outside a package, the latest.
pub fn edition(folder: &Path) -> Result<String> {
    let Some(root) = root(folder) else { return Ok("2024".into()) };
    let mut cargo = Command::new(std::env::var_os("CARGO").unwrap_or("cargo".into()));
    cargo.args(["metadata", "--no-deps", "--offline", "--format-version=1"]).current_dir(&root);
    let output = cargo.output().context("can't run cargo")?;
    ensure!(
        output.status.success(),
        "cargo can't read the package:\n{}",
        String::from_utf8_lossy(&output.stderr)
    );
    let Metadata { packages } = serde_json::from_slice(&output.stdout)?;
    let is_own =
        |own: &Package| own.manifest_path.parent().and_then(self::root).as_ref() == Some(&root);
    Ok(packages.into_iter().find(is_own).map_or("2024".into(), |own| own.edition))
}
