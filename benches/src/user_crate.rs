//! Crates like a user's, and what cargo spends on them.

use crate::measure::{median, output_of, peak_memory, processor_time};
use fsm_benches::{charts, sources};
use std::path::{Path, PathBuf};
use std::process::Command;

const ROUNDS: usize = 9;
pub const HERE: &str = env!("CARGO_MANIFEST_DIR");

/// A crate of its own that holds one contender's version of a chart.
pub struct UserCrate(PathBuf);

impl UserCrate {
    pub fn new(name: &str, contender: &str, source: &str) -> Self {
        let core = format!("{HERE}/../fsm-core");
        let dependency = match contender {
            "fsm-core" => format!("fsm-core = {{ path = {core:?} }}"),
            "fsm-core-serde" => format!(
                "fsm-core = {{ path = {core:?}, features = [\"serde\"] }}\nserde = {{ version = \"1\", features = [\"derive\"] }}"
            ),
            "statig" => "statig = \"=0.4.1\"".to_owned(),
            "smlang" => "smlang = \"=0.8.0\"".to_owned(),
            _ => String::new(),
        };
        let folder = Path::new(HERE).join(format!("target/users/{name}-{contender}"));
        std::fs::create_dir_all(folder.join("src")).unwrap();
        let manifest = format!(
            "[package]\nname = \"user\"\nedition = \"2024\"\n[workspace]\n[dependencies]\n{dependency}\n"
        );
        std::fs::write(folder.join("Cargo.toml"), manifest).unwrap();
        std::fs::write(folder.join("src/lib.rs"), format!("#![allow(warnings)]\n{source}"))
            .unwrap();
        let user = UserCrate(folder);
        output_of(&mut user.cargo("fetch"));
        user
    }

    pub fn of(name: &str, contender: &str, chart: &charts::Chart) -> Self {
        let (_, source) =
            sources::CONTENDERS.into_iter().find(|(own, _)| *own == contender).unwrap();
        Self::new(name, contender, &source(chart))
    }

    fn cargo(&self, verb: &str) -> Command {
        let mut cargo = Command::new("cargo");
        cargo
            .arg(verb)
            .current_dir(&self.0)
            .env("CARGO_INCREMENTAL", "0")
            .env("CARGO_TARGET_DIR", self.0.join("target"));
        cargo
    }

    pub fn cold_build(&self) -> f64 {
        output_of(&mut self.cargo("clean"));
        processor_time(&mut self.cargo("build"))
    }

    /// Builds only the library's own crates and the user's.
    pub fn build_own_crates(&self) -> f64 {
        output_of(&mut self.cargo("build"));
        let lock = std::fs::read_to_string(self.0.join("Cargo.lock")).unwrap();
        let packages =
            lock.lines().filter_map(|line| line.strip_prefix("name = \"")?.strip_suffix('"'));
        let own = packages.filter(|name| name.starts_with("fsm-") || name.starts_with("statig"));
        output_of(self.cargo("clean").args(own.flat_map(|name| ["--package", name])));
        processor_time(&mut self.cargo("build"))
    }

    pub fn check(&self) -> f64 {
        output_of(&mut self.cargo("check"));
        output_of(self.cargo("clean").args(["--package", "user"]));
        processor_time(&mut self.cargo("check"))
    }

    /// The most megabytes that rustc holds while it builds this crate.
    pub fn memory(&self) -> f64 {
        output_of(&mut self.cargo("build"));
        output_of(self.cargo("clean").args(["--package", "user"]));
        peak_memory(self.cargo("build").arg("--quiet"))
    }
}

pub fn interleaved<const N: usize>(
    users: &[UserCrate; N],
    measure: fn(&UserCrate) -> f64,
) -> [f64; N] {
    let rounds: Vec<[f64; N]> = (0..ROUNDS).map(|_| users.each_ref().map(measure)).collect();
    core::array::from_fn(|index| median(rounds.iter().map(|round| round[index])))
}
