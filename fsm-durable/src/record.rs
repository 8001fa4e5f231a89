//! What is stored for a machine. `tests/stored` has a record of each version, which must always open.

use crate::error::without_panic;
use crate::time::{self, Nanos};
use crate::{Durable, Error, Json, limits};
use serde::{Deserialize, Serialize};
use std::time::SystemTime;

const VERSION: u32 = 1;

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Record {
    version: u32,
    machine: String,
    pub key: String,
    /// When the machine was started. That tells it from others that have had its key.
    pub born: Nanos,
    /// The machine's timers are as of this time.
    pub time: Nanos,
    pub finished: Option<Nanos>,
    pub next_task: u32,
    pub next_output: u64,
    /// The outstanding tasks that are known to have started.
    pub started: Vec<u32>,
    /// The results that the machine can't take yet, oldest first.
    pub results: Vec<(u32, Json)>,
    /// What tasks have reported at times that the machine hasn't reached yet, after an outage.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub reports: Vec<TaskReport>,
    snapshot: Json,
}

/// A task has started, or has finished.
#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct TaskReport {
    pub task: u32,
    pub came: Nanos,
    /// It has one item if the task has finished. An `Option` would lose a result that is `null`.
    pub result: Vec<Json>,
}

/// What every version has.
#[derive(Deserialize)]
struct Head {
    version: u32,
}

impl Record {
    pub fn new<M: Durable>(key: &str, born: Nanos) -> Self {
        Self {
            version: VERSION,
            machine: M::NAME.to_owned(),
            key: key.to_owned(),
            born,
            time: born,
            finished: None,
            next_task: 0,
            next_output: 0,
            started: Vec::new(),
            results: Vec::new(),
            reports: Vec::new(),
            snapshot: Json::default(),
        }
    }

    pub fn read<M: Durable>(text: &str) -> Result<(Self, M), Error> {
        let wont_open = |why: String| Error::SetAside(format!("its record won't open: {why}"));
        let record = serde_json::from_str::<Self>(text);
        let version = record
            .as_ref()
            .map(|record| record.version)
            .or_else(|_| serde_json::from_str(text).map(|Head { version }| version));
        if let Some(version) = version.ok().filter(|&version| version != VERSION) {
            return Err(wont_open(format!(
                "it has version {version}, and this release reads only {VERSION}"
            )));
        }
        let record = record.map_err(|error| wont_open(error.to_string()))?;
        if record.machine != M::NAME {
            return Err(wont_open(format!(
                "it is a `{}`, and not a `{}`",
                record.machine,
                M::NAME
            )));
        }
        let mut machine: M = serde_json::from_str(record.snapshot.get())
            .map_err(|error| wont_open(error.to_string()))?;
        record.started.iter().for_each(|&task| machine.note_started(task));
        Ok((record, machine))
    }

    pub fn write(mut self, machine: &impl Durable) -> Result<String, Error> {
        self.snapshot = limits::to_json("the machine", machine, limits::RECORD)?;
        let text =
            serde_json::to_string(&self).map_err(|error| Error::Invalid(error.to_string()))?;
        limits::check("the machine", text.len(), limits::RECORD).map(|()| text)
    }

    pub fn has_result_of(&self, task: u32) -> bool {
        self.results.iter().any(|&(finished, _)| finished == task)
            || self.reports.iter().any(|report| report.task == task && !report.result.is_empty())
    }

    /// Reads only `born`, which needs no machine's type.
    #[cfg(feature = "restate")]
    pub fn born_in(text: &str) -> Option<Nanos> {
        serde_json::from_str::<Self>(text).ok().map(|record| record.born)
    }

    /// The id of a task or an output, such as `Order/7/1798761600000000000/output/3`.
    pub fn id(&self, kind: &str, number: u64) -> String {
        format!("{}/{}/{}/{kind}/{number}", self.machine, self.key, self.born)
    }
}

/// The machine in a record, to look at. Its timers show the time that is left at `now`, and none fires.
pub fn open<M: Durable>(record: &str, now: SystemTime) -> Result<M, Error> {
    without_panic(|| {
        let (record, mut machine) = Record::read::<M>(record)?;
        let wake = machine.next_wake().unwrap_or(std::time::Duration::MAX);
        machine.pass_time(time::between(record.time, time::nanos(now)).min(wake));
        Ok(machine)
    })
}
