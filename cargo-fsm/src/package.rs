//! What Cargo knows of packages, and which of them the user means.

use anyhow::{Context, Result, ensure};
use serde::Deserialize;
use std::path::{Path, PathBuf};
use std::process::Command;

/// The options of `cargo fmt` that choose packages.
#[derive(clap::Args)]
#[group(id = "packages", conflicts_with = "paths")]
pub struct Packages {
    /// This member of the workspace; may be repeated
    #[arg(long, short, value_name = "NAME", num_args = 1..)]
    package: Vec<String>,
    /// Every member of the workspace, and their path dependencies
    #[arg(long)]
    all: bool,
    /// This package's `Cargo.toml`, in place of the current folder's
    #[arg(long, value_name = "PATH")]
    manifest_path: Option<PathBuf>,
}

#[derive(Deserialize)]
struct Workspace {
    workspace_root: PathBuf,
    packages: Vec<Package>,
}

#[derive(Deserialize)]
pub struct Package {
    pub name: String,
    pub edition: String,
    pub targets: Vec<Target>,
    manifest_path: PathBuf,
    dependencies: Vec<Dependency>,
}

#[derive(Deserialize)]
pub struct Target {
    pub src_path: PathBuf,
    pub edition: String,
}

#[derive(Deserialize)]
struct Dependency {
    path: Option<PathBuf>,
}

impl Packages {
    pub fn select(&self) -> Result<Vec<Package>> {
        let manifest = match &self.manifest_path {
            Some(path) => path.clone(),
            None => nearest_manifest(".".as_ref())
                .context("there is no Cargo.toml here or above; name a file or a folder")?,
        };
        let Workspace { workspace_root, mut packages } = Workspace::read(&manifest)?;
        if self.all {
            add_path_dependencies(&mut packages)?;
        } else if !self.package.is_empty() {
            for name in &self.package {
                let is_member = packages.iter().any(|package| package.name == *name);
                ensure!(is_member, "package `{name}` is not a member of the workspace");
            }
            packages.retain(|package| self.package.contains(&package.name));
        } else if packages.iter().any(|package| package.has_manifest(&manifest)) {
            // As with `cargo fmt`, the root's folder means every member, and its manifest only one.
            let is_at_root = is_same_file(&workspace_root.join("Cargo.toml"), &manifest);
            if !is_at_root || self.manifest_path.is_some() {
                packages.retain(|package| package.has_manifest(&manifest));
            }
        }
        Ok(packages)
    }
}

impl Workspace {
    fn read(manifest: &Path) -> Result<Self> {
        let mut cargo = Command::new(std::env::var_os("CARGO").unwrap_or("cargo".into()));
        cargo.args(["metadata", "--no-deps", "--offline", "--format-version=1", "--manifest-path"]);
        let output = cargo.arg(manifest).output().context("can't run cargo")?;
        ensure!(
            output.status.success(),
            "cargo can't read the package:\n{}",
            String::from_utf8_lossy(&output.stderr)
        );
        Ok(serde_json::from_slice(&output.stdout)?)
    }
}

impl Package {
    /// The package whose folder holds this file or folder, if there is one.
    pub fn around(path: &Path) -> Result<Option<Self>> {
        let Some(manifest) = nearest_manifest(path) else { return Ok(None) };
        let members = Workspace::read(&manifest)?.packages;
        Ok(members.into_iter().find(|package| package.has_manifest(&manifest)))
    }

    pub fn folder(&self) -> &Path {
        self.manifest_path.parent().expect("Cargo gives absolute paths")
    }

    fn has_manifest(&self, manifest: &Path) -> bool {
        is_same_file(&self.manifest_path, manifest)
    }
}

/// Like `cargo fmt --all`, this takes a dependency together with the rest of its workspace.
fn add_path_dependencies(packages: &mut Vec<Package>) -> Result<()> {
    let mut next = 0;
    while let Some(package) = packages.get(next) {
        let folders = package.dependencies.iter().filter_map(|dependency| dependency.path.as_ref());
        for manifest in Vec::from_iter(folders.map(|folder| folder.join("Cargo.toml"))) {
            if manifest.exists() && !packages.iter().any(|known| known.has_manifest(&manifest)) {
                packages.extend(Workspace::read(&manifest)?.packages);
            }
        }
        next += 1;
    }
    Ok(())
}

fn nearest_manifest(path: &Path) -> Option<PathBuf> {
    let path = path.canonicalize().ok()?;
    path.ancestors().map(|folder| folder.join("Cargo.toml")).find(|file| file.is_file())
}

fn is_same_file(one: &Path, other: &Path) -> bool {
    one == other || one.canonicalize().is_ok_and(|one| other.canonicalize().ok() == Some(one))
}
