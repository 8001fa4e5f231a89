//! A crate of random charts, built by the real compiler.

use std::fmt::Write;
use std::path::PathBuf;
use std::process::Command;

pub struct Project {
    pub name: &'static str,
    /// Those of `fsm-core`, separated by commas.
    pub features: &'static str,
}

/// The projects share it, so that their dependencies are built once.
fn target() -> PathBuf {
    PathBuf::from(env!("CARGO_TARGET_TMPDIR")).join("generated-target")
}

impl Project {
    fn folder(&self) -> PathBuf {
        PathBuf::from(env!("CARGO_TARGET_TMPDIR")).join(self.name)
    }

    /// Writes a module for each text, runs cargo on them, and returns its errors and the prover's
    /// warnings, each with its module's number.
    pub fn cargo(&self, verb: &str, modules: impl Iterator<Item = String>) -> Vec<(usize, String)> {
        let source = self.folder().join("src");
        std::fs::create_dir_all(&source).unwrap();
        let core = format!("{}/fsm-core", env!("CARGO_MANIFEST_DIR"));
        let (name, features) = (self.name, Vec::from_iter(self.features.split(',')));
        let manifest = format!(
            r#"package = {{ name = "{name}", edition = "2024" }}
            workspace = {{}}
            profile.dev.debug = false
            [dependencies]
            fsm-core = {{ path = {core:?}, features = {features:?} }}
            allocation-counter = "0.8"
            bincode = {{ version = "2", default-features = false, features = ["serde", "std"] }}
            ciborium = "0.2"
            postcard = {{ version = "1", default-features = false, features = ["alloc"] }}
            rmp-serde = "1"
            serde = {{ version = "1", features = ["derive"] }}
            serde_json = "1"
            toml = "1""#
        );
        std::fs::write(self.folder().join("Cargo.lock"), include_str!("../../Cargo.lock")).unwrap();
        std::fs::write(source.join("formats.rs"), include_str!("../runtime/formats.rs")).unwrap();
        std::fs::write(self.folder().join("Cargo.toml"), manifest).unwrap();
        std::fs::write(source.join("main.rs"), include_str!("driver.rs.txt")).unwrap();
        let (mut declarations, mut arms) = (String::new(), String::new());
        for (number, text) in modules.enumerate() {
            std::fs::write(source.join(format!("chart{number}.rs")), text).unwrap();
            writeln!(declarations, "mod chart{number};").unwrap();
            writeln!(arms, "\"{number}\" => chart{number}::run(),").unwrap();
        }
        let main = format!(
            "{declarations} fn main() {{ match &*std::env::args().nth(1).unwrap() {{ {arms} _ => {{}} }} }}"
        );
        std::fs::write(source.join("charts.rs"), main).unwrap();

        let mut cargo = Command::new(env!("CARGO"));
        cargo
            .args([verb, "--message-format=json"])
            .current_dir(self.folder())
            .env("CARGO_TARGET_DIR", target());
        let output = String::from_utf8(cargo.output().unwrap().stdout).unwrap();
        let messages = output
            .lines()
            .map(|line| serde_json::from_str::<serde_json::Value>(line).unwrap()["message"].take());
        let errors = messages
            .filter(|message| {
                message["level"] == "error" || message["code"]["code"] == "deprecated"
            })
            .map(|message| {
                let file = message["spans"][0]["file_name"].as_str().unwrap_or_default();
                let number = file.trim_matches(|c: char| !c.is_ascii_digit()).parse();
                (
                    number.unwrap_or_else(|_| panic!("{}", message["rendered"])),
                    message["message"].as_str().unwrap().to_owned(),
                )
            });
        errors.collect()
    }

    /// What a module prints.
    pub fn run(&self, module: usize, calls: &[&str]) -> String {
        let mut driver = Command::new(target().join("debug").join(self.name));
        String::from_utf8(driver.arg(module.to_string()).args(calls).output().unwrap().stdout)
            .unwrap()
    }
}
