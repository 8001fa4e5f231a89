//! The program, run on files. `tests/browser` at the root has the page's tests.

mod draw;
mod format;
mod namesakes;
mod opt_outs;
mod packages;
mod scrambled;

#[allow(dead_code, reason = "the root package uses the rest")]
#[path = "../../../tests/generated/charts.rs"]
mod charts;
#[allow(dead_code, reason = "the root package uses the rest")]
#[path = "../../../tests/generated/outline.rs"]
mod outline;

use std::io::Write;
use std::process::{Command, Stdio};

const ROOT: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/..");
/// A chart that isn't formatted.
const SMALL: &str = "state_machine!{machine M{\ninitial A;state A{\nenter{call(1,2);}}}}\n";

/// A package in a folder of its own.
struct Package(tempfile::TempDir);

struct Run {
    is_ok: bool,
    out: String,
    errors: String,
}

impl Package {
    fn with(source: &str) -> Self {
        let package = Package(tempfile::tempdir().unwrap());
        package
            .write("Cargo.toml", "package = { name = 'user', edition = '2024' }\nworkspace = {}");
        package.write("build.rs", "compile_error!(\"nothing may be built\");");
        package.write("src/lib.rs", source);
        package
    }

    fn write(&self, file: &str, text: &str) {
        let path = self.0.path().join(file);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, text).unwrap();
    }

    fn read(&self, file: &str) -> String {
        std::fs::read_to_string(self.0.path().join(file)).unwrap()
    }

    /// The names in a folder, in order.
    fn list(&self, folder: &str) -> Vec<String> {
        let entries = std::fs::read_dir(self.0.path().join(folder)).unwrap();
        let mut names =
            Vec::from_iter(entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()));
        names.sort();
        names
    }

    /// Runs the real `cargo fmt`.
    fn cargo_fmt(&self, folder: &str, options: &str) {
        let mut cargo = Command::new(env!("CARGO"));
        cargo.arg("fmt").args(options.split_whitespace()).current_dir(self.0.path().join(folder));
        let output = cargo.output().unwrap();
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    }

    fn pipe(&self, arguments: &str, input: &str) -> Run {
        self.pipe_in("", arguments, input)
    }

    fn pipe_in(&self, folder: &str, arguments: &str, input: &str) -> Run {
        let mut command = Command::new(env!("CARGO_BIN_EXE_cargo-fsm"));
        command.arg("fsm").args(arguments.split_whitespace());
        command.current_dir(self.0.path().join(folder));
        let mut process = command
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()
            .unwrap();
        process.stdin.take().unwrap().write_all(input.as_bytes()).unwrap();
        let output = process.wait_with_output().unwrap();
        let [out, errors] =
            [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        Run { is_ok: output.status.success(), out, errors }
    }

    #[track_caller]
    fn passes(&self, arguments: &str) -> String {
        let run = self.pipe(arguments, "");
        assert!(run.is_ok, "{}", run.errors);
        run.out
    }

    #[track_caller]
    fn fails(&self, arguments: &str, expected: &str) {
        let run = self.pipe(arguments, "");
        assert!(!run.is_ok && run.errors.contains(expected), "{}", run.errors);
    }
}

fn random_chart(seed: u64) -> String {
    let extras = charts::Extras {
        children: seed % 3 == 1,
        named_timers: seed % 3 == 2,
        interruptions: seed.is_multiple_of(2),
    };
    charts::chart(seed, extras).source("", "")
}
