//! The workflows that a host runs, and where it reports their problems.

use crate::workflow::AnyWorkflow;
use crate::{Durable, Workflow};
use serde::Serialize;
use serde::de::DeserializeOwned;
use std::collections::BTreeMap;
use std::fmt::{self, Display, Formatter};
use std::panic::AssertUnwindSafe;
use std::sync::Arc;

/// Something that has gone wrong with no caller to tell.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Problem {
    /// The machine's name. This and the key are empty for a problem of the host's.
    pub machine: String,
    /// The machine's key.
    pub key: String,
    /// What is wrong.
    pub message: String,
}

impl Display for Problem {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self.machine.as_str() {
            "" => f.write_str(&self.message),
            machine => write!(f, "{machine} {:?}: {}", self.key, self.message),
        }
    }
}

/// The workflows of a program.
#[derive(Clone)]
#[must_use]
pub struct Registry {
    pub(crate) workflows: BTreeMap<&'static str, Arc<dyn AnyWorkflow>>,
    on_problem: Arc<dyn Fn(Problem) + Send + Sync>,
}

impl Default for Registry {
    fn default() -> Self {
        Self::new()
    }
}

impl Registry {
    /// Makes a registry that has no workflows, and prints problems to standard error.
    pub fn new() -> Self {
        Self {
            workflows: BTreeMap::new(),
            on_problem: Arc::new(|problem| eprintln!("fsm-durable: {problem}")),
        }
    }

    /// Adds a workflow.
    ///
    /// # Panics
    ///
    /// If another has its name. Give one of them `#[fsm(durable = "Other")]`.
    #[track_caller]
    pub fn with<M>(mut self, workflow: Workflow<M>) -> Self
    where
        M: Durable<
                Arguments: DeserializeOwned,
                Context: Send + Sync,
                Output: Serialize + DeserializeOwned,
            >,
    {
        let earlier = self.workflows.insert(M::NAME, Arc::new(workflow));
        assert!(
            earlier.is_none(),
            "two machines are called `{}`; give one `#[fsm(durable = \"…\")]`",
            M::NAME
        );
        self
    }

    /// Takes the reports of machines that are set aside, and of outputs that couldn't be delivered.
    pub fn on_problem(self, report: impl Fn(Problem) + Send + Sync + 'static) -> Self {
        Self { on_problem: Arc::new(report), ..self }
    }

    pub(crate) fn report(&self, machine: &str, key: &str, message: impl Display) {
        let problem = Problem {
            machine: machine.to_owned(),
            key: key.to_owned(),
            message: message.to_string(),
        };
        // The panic hook has shown a panic, and the host has to go on.
        let _ = std::panic::catch_unwind(AssertUnwindSafe(|| (self.on_problem)(problem)));
    }
}
