//! The instruments: callgrind, interleaved wall time, and a child's processor time and memory.

use std::process::Command;
use std::time::Instant;

/// Callgrind counts only inside this.
#[inline(never)]
pub fn counted(work: &dyn Fn()) {
    work();
    std::hint::black_box(());
}

/// The instructions for each event, when this program runs with `count` and these arguments.
pub fn instructions(arguments: &[&str]) -> f64 {
    let mut valgrind = Command::new("valgrind");
    valgrind.args([
        "--tool=callgrind",
        "--callgrind-out-file=/dev/null",
        "--toggle-collect=*measure::counted*",
    ]);
    let report =
        output_of(valgrind.arg(std::env::current_exe().unwrap()).arg("count").args(arguments)).1;
    let count: f64 = report
        .split("Collected :")
        .nth(1)
        .and_then(|rest| rest.split_whitespace().next()?.parse().ok())
        .expect("a count");
    count / fsm_benches::EVENT_COUNT as f64
}

/// Runs each in turn, many times. Returns the median of each one's time over the first's.
pub fn time_ratios(rounds: usize, works: &mut [&mut dyn FnMut()]) -> Vec<f64> {
    let mut time = || {
        let times = works.iter_mut().map(|work| {
            let start = Instant::now();
            work();
            start.elapsed().as_secs_f64()
        });
        times.collect::<Vec<f64>>()
    };
    time();
    let rounds: Vec<Vec<f64>> = (0..rounds).map(|_| time()).collect();
    (0..works.len())
        .map(|index| median(rounds.iter().map(|round| round[index] / round[0])))
        .collect()
}

pub fn median(values: impl Iterator<Item = f64>) -> f64 {
    let mut values: Vec<f64> = values.collect();
    values.sort_by(f64::total_cmp);
    values[values.len() / 2]
}

/// The processor seconds of a command and all that it starts.
pub fn processor_time(command: &mut Command) -> f64 {
    let children = || -> f64 {
        let stat = std::fs::read_to_string("/proc/self/stat").expect("Linux");
        let fields = stat.rsplit(')').next().unwrap_or_default().split_whitespace();
        fields.skip(13).take(2).map(|ticks| ticks.parse::<f64>().unwrap() / 100.0).sum()
    };
    let before = children();
    output_of(command);
    children() - before
}

/// The most megabytes that a command, or anything that it starts, holds. It must print no error.
pub fn peak_memory(command: &Command) -> f64 {
    let mut timed = Command::new("time");
    timed.arg("--format=%M").arg(command.get_program()).args(command.get_args());
    timed.current_dir(command.get_current_dir().unwrap_or(".".as_ref()));
    timed.envs(command.get_envs().filter_map(|(name, value)| Some((name, value?))));
    output_of(&mut timed).1.trim().parse::<f64>().expect("kilobytes") / 1024.0
}

/// Standard output and standard error of a command that must succeed.
pub fn output_of(command: &mut Command) -> (String, String) {
    let output = command.output().unwrap_or_else(|error| panic!("can't run {command:?}: {error}"));
    let [out, err] =
        [output.stdout, output.stderr].map(|bytes| String::from_utf8_lossy(&bytes).into_owned());
    assert!(output.status.success(), "{command:?} failed:\n{err}");
    (out, err)
}
