//! Runs the user's own rustfmt, with the settings of one folder.

use super::style::Style;
use crate::package::Package;
use anyhow::{Context, Result, anyhow, ensure};
use std::cell::OnceCell;
use std::ffi::OsStr;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};

pub struct Program {
    folder: PathBuf,
    edition: String,
    style: OnceCell<Style>,
}

impl Program {
    pub fn new(folder: &Path, edition: &str) -> Self {
        Self { folder: folder.to_owned(), edition: edition.to_owned(), style: OnceCell::new() }
    }

    /// Uses the edition of the package around the folder, or else the latest.
    pub fn around(folder: &Path) -> Result<Self> {
        let package = Package::around(folder)?;
        Ok(Self::new(folder, package.as_ref().map_or("2024", |package| &package.edition)))
    }

    pub fn style(&self) -> Result<Style> {
        if let Some(&style) = self.style.get() {
            return Ok(style);
        }
        let settings = self.run(["--print-config", "current", "chart.rs"], "")?;
        let settings =
            settings.map_err(|error| anyhow!("rustfmt can't read its settings:\n{error}"))?;
        let style = Style::parse(&settings)?;
        Ok(*self.style.get_or_init(|| style))
    }

    pub fn format(&self, arguments: &[&str], text: &str) -> Result<String> {
        self.run(arguments, text)?.map_err(|error| anyhow!("rustfmt has failed:\n{error}"))
    }

    /// The files that `rustfmt root.rs` would format: that one and its modules, less those that opt
    /// out. The paths are canonical.
    pub fn files_of(&self, root: &Path) -> Result<Vec<PathBuf>> {
        let options = ["--check", "--files-with-diff", "--verbose"].map(OsStr::new);
        let output = self.output(options.into_iter().chain([root.as_os_str()]), "")?;
        let log = String::from_utf8_lossy(&output.stdout);
        let files = Vec::from_iter(log.lines().filter_map(|line| line.strip_prefix("Formatting ")));
        // rustfmt parses every module before it formats one. A later failure only means a
        // difference.
        ensure!(
            output.status.success() || !files.is_empty(),
            "rustfmt has failed:\n{}",
            String::from_utf8_lossy(&output.stderr).trim_end()
        );
        let find = |file: &str| {
            self.folder.join(file).canonicalize().with_context(|| format!("can't find {file}"))
        };
        files.into_iter().map(find).collect()
    }

    /// Runs rustfmt on `input`. The inner error is rustfmt's own message.
    pub fn run(
        &self,
        arguments: impl IntoIterator<Item: AsRef<OsStr>>,
        input: &str,
    ) -> Result<Result<String, String>> {
        let output = self.output(arguments, input)?;
        // rustfmt also fails where it has had to leave a line as it was, but then it prints the
        // text.
        Ok(match output.status.success() || !output.stdout.is_empty() {
            true => Ok(String::from_utf8(output.stdout)?),
            false => Err(String::from_utf8_lossy(&output.stderr).trim_end().to_owned()),
        })
    }

    fn output(
        &self,
        arguments: impl IntoIterator<Item: AsRef<OsStr>>,
        input: &str,
    ) -> Result<Output> {
        let mut command = Command::new(std::env::var_os("RUSTFMT").unwrap_or("rustfmt".into()));
        command.args(["--edition", &self.edition]).args(arguments).current_dir(&self.folder);
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let mut process = command
            .spawn()
            .context("can't run rustfmt; `rustup component add rustfmt` installs it")?;
        // rustfmt reads all its input before it writes. If it has ended early, its status says so.
        let _ = process.stdin.take().map(|mut pipe| pipe.write_all(input.as_bytes()));
        Ok(process.wait_with_output()?)
    }
}
