//! The crate in which the real compiler builds the charts.

use crate::source::joined;
use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

/// Each program holds this many charts. Cargo builds several at once, and each needs little memory.
const CHARTS_IN_A_PROGRAM: usize = 20;

/// A chart's scripts take some milliseconds, unless the machine hangs.
const PATIENCE: Duration = Duration::from_secs(20);

/// What the chart of a seed has printed, or else why it has printed nothing.
pub type Printed = Result<String, String>;

/// Builds and runs a module for each seed.
pub fn run(modules: &BTreeMap<u64, String>) -> BTreeMap<u64, Printed> {
    let mut seeds = Vec::from_iter(modules.keys().copied());
    let mut results = BTreeMap::new();
    loop {
        write(&seeds, modules);
        let errors = build();
        if errors.is_empty() {
            break;
        }
        // A chart that doesn't compile must not hide what the others do.
        seeds.retain(|seed| !errors.contains_key(seed));
        results.extend(errors.into_iter().map(|(seed, error)| (seed, Err(error))));
    }
    for (index, seed) in seeds.iter().enumerate() {
        let program = folder().join(format!("target/debug/part{}", index / CHARTS_IN_A_PROGRAM));
        results.insert(*seed, output_of(&program, *seed));
    }
    results
}

fn output_of(program: &Path, seed: u64) -> Printed {
    let (file, start) = (folder().join("output.txt"), Instant::now());
    let output = fs::File::create(&file).unwrap();
    let mut command = Command::new(program);
    command.arg(seed.to_string()).stdout(output).stderr(Stdio::null()).env("RUST_BACKTRACE", "0");
    let mut process = command.spawn().unwrap();
    while process.try_wait().unwrap().is_none() {
        if start.elapsed() > PATIENCE {
            process.kill().unwrap();
            process.wait().unwrap();
            return Err("the real machine hangs".into());
        }
        std::thread::sleep(Duration::from_millis(1));
    }
    Ok(fs::read_to_string(file).unwrap())
}

fn folder() -> PathBuf {
    Path::new(env!("CARGO_TARGET_TMPDIR")).join("reference")
}

fn write(seeds: &[u64], modules: &BTreeMap<u64, String>) {
    let (root, programs) = (Path::new(env!("CARGO_MANIFEST_DIR")), folder().join("src/bin"));
    let (core, shared) = (root.join("fsm-core"), root.join("tests/reference/shared/mod.rs"));
    let manifest = format!(
        r#"package = {{ name = "reference-charts", edition = "2024" }}
        workspace = {{}}
        lib = {{ name = "shared", path = {shared:?} }}
        profile.dev = {{ debug = false, incremental = false }}
        [dependencies]
        fastrand = "2"
        fsm-core = {{ path = {core:?}, features = ["run", "serde", "std", "tracing"] }}
        serde = {{ version = "1", features = ["derive"] }}
        serde_json = "1"
        tracing = {{ version = "0.1", default-features = false, features = ["std"] }}"#
    );
    if programs.exists() {
        fs::remove_dir_all(&programs).unwrap();
    }
    fs::create_dir_all(&programs).unwrap();
    fs::write(folder().join("Cargo.toml"), manifest).unwrap();
    fs::copy(root.join("Cargo.lock"), folder().join("Cargo.lock")).unwrap();
    for (number, seeds) in seeds.chunks(CHARTS_IN_A_PROGRAM).enumerate() {
        let program = programs.join(format!("part{number}"));
        fs::create_dir(&program).unwrap();
        for seed in seeds {
            fs::write(program.join(format!("seed{seed}.rs")), &modules[seed]).unwrap();
        }
        let declarations = joined(seeds, "", |seed| format!("mod seed{seed};\n"));
        let arms = joined(seeds, "", |seed| format!("\"{seed}\" => seed{seed}::main(),\n"));
        let main = format!(
            "#![allow(warnings)]\n{declarations}
            fn main() {{ match &*std::env::args().nth(1).unwrap() {{ {arms} _ => {{}} }} }}"
        );
        fs::write(program.join("main.rs"), main).unwrap();
    }
}

/// The first error of each chart that has one.
fn build() -> BTreeMap<u64, String> {
    let output = Command::new(env!("CARGO"))
        .args(["build", "--keep-going", "--message-format=json", "--target-dir=target"])
        .current_dir(folder())
        .output()
        .unwrap();
    let mut errors = BTreeMap::new();
    for line in String::from_utf8(output.stdout).unwrap().lines() {
        let message = &serde_json::from_str::<serde_json::Value>(line).unwrap()["message"];
        if message["level"] == "error" {
            let text = message["rendered"].as_str().unwrap();
            let seed = seed_in(text).unwrap_or_else(|| panic!("{text}"));
            errors.entry(seed).or_insert_with(|| text.to_owned());
        }
    }
    let is_explained = output.status.success() || !errors.is_empty();
    assert!(is_explained, "{}", String::from_utf8_lossy(&output.stderr));
    errors
}

/// The seed in the name of the file that an error points to.
fn seed_in(error: &str) -> Option<u64> {
    error.split("seed").skip(1).find_map(|rest| rest.split_once(".rs:")?.0.parse().ok())
}
