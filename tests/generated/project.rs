//! A crate of random charts, built by the real compiler.

use std::fmt::Write;
use std::path::PathBuf;
use std::process::Command;

/// With the features of `fsm-core`, separated by commas.
pub struct Project(PathBuf, &'static str);

impl Project {
    pub fn new(name: &str, features: &'static str) -> Self {
        Self(PathBuf::from(env!("CARGO_TARGET_TMPDIR")).join(name), features)
    }

    /// Writes a module for each text, runs cargo on them, and returns its errors and the prover's
    /// warnings, each with its module's number.
    pub fn cargo(&self, verb: &str, modules: impl Iterator<Item = String>) -> Vec<(usize, String)> {
        let source = self.0.join("src");
        std::fs::create_dir_all(&source).unwrap();
        let core = format!("{}/fsm-core", env!("CARGO_MANIFEST_DIR"));
        let features = Vec::from_iter(self.1.split(','));
        let manifest = format!(
            "[package]\nname = \"driver\"\nedition = \"2024\"\n[workspace]\n[profile.dev]\ndebug = false\n[dependencies]\nfsm-core = {{ path = {core:?}, features = {features:?} }}\n"
        );
        std::fs::write(self.0.join("Cargo.toml"), manifest).unwrap();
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
            .current_dir(&self.0)
            .env("CARGO_TARGET_DIR", self.0.join("target"));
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
        let mut driver = Command::new(self.0.join("target/debug/driver"));
        String::from_utf8(driver.arg(module.to_string()).args(calls).output().unwrap().stdout)
            .unwrap()
    }
}
