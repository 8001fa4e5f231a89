//! Fischer's mutual exclusion, which is right only if a process waits longer than another's write takes.

use crate::replayed;
use core::time::Duration;
use fsm_core::check::{Check, Machines, Timeline, World};

fsm_core::state_machine! {
    #[fsm(check)]
    #[derive(Clone, PartialEq, Eq, Hash)]
    machine Process {
        context owner: &mut Option<usize>;
        let id: usize;
        let patience: Duration;
        events { Ask, Write, Leave }

        initial Idle;
        state Idle { on Ask if owner.is_none() => Writing; }
        /// The write lands at any time, but within 2 ms.
        state Writing { on Write => Waiting; after 2ms => Waiting; }
        state Waiting {
            enter { *owner = Some(*id); }
            after *patience => match *owner == Some(*id) { true => Critical, false => Idle }
        }
        state Critical { on Leave do { *owner = None; } => Idle; }
    }
}

#[derive(Clone, PartialEq, Eq, Hash)]
struct Lock {
    processes: [Process; 4],
    owner: Option<usize>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Move {
    Ask(usize),
    Write(usize),
    Leave(usize),
}

impl World for Lock {
    type Move = Move;

    fn moves(&self, moves: &mut Vec<Move>) {
        for (id, process) in self.processes.iter().enumerate() {
            moves.extend(match process.state() {
                ProcessState::Idle => self.owner.is_none().then_some(Move::Ask(id)),
                ProcessState::Writing => Some(Move::Write(id)),
                ProcessState::Waiting => None,
                ProcessState::Critical => Some(Move::Leave(id)),
            });
        }
    }

    fn make(&mut self, next: Move) {
        let (id, event) = match next {
            Move::Ask(id) => (id, ProcessEvent::Ask),
            Move::Write(id) => (id, ProcessEvent::Write),
            Move::Leave(id) => (id, ProcessEvent::Leave),
        };
        assert!(self.processes[id].handle(event, &mut self.owner).is_handled());
    }

    fn machines(&self, machines: &mut Machines<'_>) {
        self.processes.iter().enumerate().for_each(|(id, process)| machines.show(id, process));
    }

    fn keep_time(&mut self, timeline: &mut Timeline<'_>) {
        for process in &mut self.processes {
            timeline.drive(process, |process, dt| process.advance(dt, &mut self.owner));
        }
    }
}

fn critical(lock: &Lock) -> usize {
    lock.processes.iter().filter(|process| process.is_in(ProcessStateId::Critical)).count()
}

fn check(patience: Duration) -> Check<'static, Lock> {
    let processes = [0, 1, 2, 3].map(|id| Process::new(id, patience, &mut None));
    Check::new(move || Lock { processes: processes.clone(), owner: None })
        .always("at most one is inside", |lock| critical(lock) <= 1)
        .showing("owner", |lock| lock.owner)
}

#[test]
fn four_processes_that_wait_long_enough_exclude_each_other() {
    let report = check(Duration::from_micros(2001))
        .can_reach("one is inside", |lock| critical(lock) == 1)
        .fair(["Ask(0)"])
        .eventually("one is inside", |lock| critical(lock) == 1)
        .prove();
    assert_eq!(report.unreached_transitions(), Some(Vec::new()));
}

#[test]
fn with_a_shorter_wait_two_get_in() {
    let failure = replayed(|| check(Duration::from_millis(1))).to_string();
    let run = r#""at most one is inside" is false
  1. start -> 0: Idle; 1: Idle; 2: Idle; 3: Idle
  2. Ask(0) -> 0: Writing; 1: Idle; 2: Idle; 3: Idle
  3. Ask(1) -> 0: Writing; 1: Writing; 2: Idle; 3: Idle
  4. Write(0) -> 0: Waiting; 1: Writing; 2: Idle; 3: Idle
       owner = Some(0) (was None)
  5. next timer of machine 0 -> 0: Critical; 1: Writing; 2: Idle; 3: Idle
  6. Write(1) -> 0: Critical; 1: Waiting; 2: Idle; 3: Idle
       owner = Some(1) (was Some(0))
  7. next timer of machine 1 -> 0: Critical; 1: Critical; 2: Idle; 3: Idle
"#;
    assert!(failure.starts_with(run), "{failure}");
}

#[test]
fn with_an_equal_wait_two_timers_race_at_one_instant() {
    replayed(|| check(Duration::from_millis(2)));
}
