//! The machine's side of its tasks and listeners, and the way that their results take into it.

use super::Machine;
use super::Outcome;
use super::children::Address;
use super::code::Locals;
use crate::chart::*;
use crate::shared::world::{self, Event, Feed, Job, VARIANTS};
use std::cell::RefCell;
use std::rc::Rc;

pub enum Source {
    /// It is shared, since a runner polls it also while the machine's own code awaits.
    Task(Rc<RefCell<Task>>),
    Listener(Feed),
}

pub enum Task {
    Unstarted,
    Running(Job),
    /// Its result came during some other await, and hasn't been offered yet.
    Came(u8),
    /// Its result was forwarded to a child with no room, and waits in the runner.
    Unplaced,
    /// Its result waits in the runner, since it came during a pause.
    Held,
    Finished,
}

/// A task or a listener of the machine, or of the child at the end of a path.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Origin {
    path: Vec<Address>,
    activity: ActivityId,
}

impl Machine<'_> {
    /// A listener's feed is a field of its state, so it is made with the others.
    pub(super) fn build_sources(&mut self, state: StateId) {
        for id in self.chart.activities_of(state) {
            let source = match self.chart.activities[id] {
                Activity { work: Work::Task(_), .. } => {
                    Source::Task(Rc::new(RefCell::new(Task::Unstarted)))
                }
                Activity { work: Work::Listen(_), label, .. } => {
                    Source::Listener(world::feed(label))
                }
            };
            self.sources.insert(id, source);
        }
    }

    fn task(&self, id: ActivityId) -> Option<Rc<RefCell<Task>>> {
        if let Source::Task(task) = self.sources.get(&id)? { Some(task.clone()) } else { None }
    }

    /// A visit never takes an earlier visit's result for its own.
    pub(super) fn drop_stale_results(&mut self, state: StateId) {
        let tasks = positions(&self.chart.activities, |it| matches!(it.work, Work::Task(_)));
        for &task in &tasks {
            let variant = self.chart.activities[task].variant;
            let is_alike = |&other: &ActivityId| {
                let activity = &self.chart.activities[other];
                activity.state == state && activity.variant == variant
            };
            let visit_goes_on =
                self.task(task).is_some_and(|it| matches!(*it.borrow(), Task::Finished));
            if tasks.iter().any(is_alike)
                && !visit_goes_on
                && let Some(index) = self.deferred.iter().position(|it| it.origin == Some(task))
            {
                let waiting = self.deferred.remove(index);
                self.trace_event("drop", waiting.event);
            }
        }
    }

    pub(super) fn cancel_tasks(&mut self, state: StateId) {
        for id in self.chart.activities_of(state) {
            let Some(task) = self.task(id) else { continue };
            if matches!(
                *task.borrow(),
                Task::Running(_) | Task::Came(_) | Task::Unplaced | Task::Held
            ) {
                self.trace(format!("cancel task {}", VARIANTS[self.chart.activities[id].variant]));
                task.replace(Task::Unstarted);
            }
        }
    }

    pub(super) fn forget_tasks(&mut self) {
        self.tasks().into_iter().for_each(|(_, task)| _ = task.replace(Task::Unstarted));
    }

    /// All the sources of the family: a machine's own in written order, and then its children's.
    pub(super) fn origins(&self) -> Vec<Origin> {
        let own = self.sources.keys().map(|&activity| Origin { path: Vec::new(), activity });
        let mut origins = Vec::from_iter(own);
        for (&address, child) in &self.children {
            for mut origin in child.origins().into_iter().filter(|_| !child.is_finished()) {
                origin.path.insert(0, address);
                origins.push(origin);
            }
        }
        origins
    }

    fn owner(&mut self, origin: &Origin) -> &mut Self {
        let mut owner = self;
        for address in &origin.path {
            owner = owner.children.get_mut(address).expect("it was listed");
        }
        owner
    }

    pub(super) fn source(&mut self, origin: &Origin) -> &mut Source {
        self.owner(origin).sources.get_mut(&origin.activity).expect("it was listed")
    }

    pub(super) fn tasks(&mut self) -> Vec<(Origin, Rc<RefCell<Task>>)> {
        let origins = self.origins();
        let task =
            |origin: Origin| self.owner(&origin).task(origin.activity).map(|task| (origin, task));

        origins.into_iter().filter_map(task).collect()
    }

    /// A task's result stops waiting in the runner when its visit ends. A listener's goes on.
    pub(super) fn still_expects(&self, origin: &Origin) -> bool {
        let owner = origin.path.iter().try_fold(self, |owner, child| owner.children.get(child));
        owner.is_some_and(|owner| match owner.chart.activities[origin.activity].work {
            Work::Task(_) => owner
                .task(origin.activity)
                .is_some_and(|it| matches!(*it.borrow(), Task::Unplaced | Task::Held)),
            Work::Listen(_) => true,
        })
    }

    /// Prepares the source for a wait, and says whether it takes part.
    pub(super) fn arm(&mut self, origin: &Origin) -> bool {
        let owner = self.owner(origin);
        let Activity { state, variant, label, ref work } = owner.chart.activities[origin.activity];
        match (work, &owner.sources[&origin.activity]) {
            (Work::Task(input), Source::Task(task)) => {
                let task = task.clone();
                if matches!(*task.borrow(), Task::Unstarted) {
                    owner.trace_in_call(format!("start task {}", VARIANTS[variant]));
                    task.replace(Task::Running(world::job(
                        label,
                        owner.value(*input, &Locals::new()),
                    )));
                }
                matches!(*task.borrow(), Task::Running(_))
            }
            (Work::Listen(guard), _) => {
                let rests = owner
                    .deferred
                    .iter()
                    .any(|it| it.is_behind && it.origin == Some(origin.activity));
                !rests
                    && !owner.stands_still(state)
                    && owner.passes(state, guard, &mut Locals::new()) == Ok(true)
            }
            (Work::Task(_), Source::Listener(_)) => unreachable!("a source fits its declaration"),
        }
    }

    /// Offers a result with no settling first, which could end the visit that asked for it. Returns
    /// whether it was placed, which fails in a pause, and if it is forwarded to a child with no room.
    pub(super) fn deliver(&mut self, origin: &Origin, payload: u8) -> bool {
        self.deliver_along(&origin.path, origin.activity, payload)
    }

    fn deliver_along(&mut self, path: &[Address], activity: ActivityId, payload: u8) -> bool {
        self.has_always_failed = false;
        let state = path.first().map_or_else(
            || self.chart.activities[activity].state,
            |child| self.chart.children[child.0].state,
        );
        let is_placed = match path {
            _ if self.active.contains(&state) && self.is_paused(state) => {
                self.hold_result(path, activity);
                false
            }
            [] => self.offer_result(activity, payload),
            [child, rest @ ..] => self
                .with_child(*child, |child| child.deliver_along(rest, activity, payload))
                .unwrap_or(true),
        };
        if !self.chart.children.is_empty() {
            self.reconsider_guarded_deferrals();
        }
        self.settle();
        is_placed
    }

    fn hold_result(&self, path: &[Address], activity: ActivityId) {
        let owner = path.iter().try_fold(self, |owner, child| owner.children.get(child));
        let task = owner.and_then(|owner| owner.task(activity));
        if let Some(task) = task.filter(|it| !matches!(*it.borrow(), Task::Unplaced)) {
            task.replace(Task::Held);
        }
    }

    pub(super) fn is_result_held(&mut self, origin: &Origin) -> bool {
        self.owner(origin)
            .task(origin.activity)
            .is_some_and(|it| matches!(*it.borrow(), Task::Held))
    }

    fn offer_result(&mut self, activity: ActivityId, payload: u8) -> bool {
        let task = self.task(activity);
        if let Some(task) = &task {
            task.replace(Task::Finished);
        }
        let event = Event { variant: self.chart.activities[activity].variant, payload };
        self.let_earlier_events_go_first(event);
        if let Some(task) = &task
            && !self.task(activity).is_some_and(|now| Rc::ptr_eq(&now, task))
        {
            // That has ended the task's visit.
            self.trace_event("drop", event);
            return true;
        }
        let state = self.chart.activities[activity].state;
        let outcome = match self.active.contains(&state) && self.is_paused(state) {
            true => Outcome::Full(event),
            false => self.offer_with(event, |machine, deferral| {
                machine.defer(event, deferral, Some(activity));
                true
            }),
        };
        let is_placed = !matches!(outcome, Outcome::Full(_));
        if is_placed {
            self.drop_if_refused(outcome);
        } else if let Some(task) = task {
            task.replace(Task::Unplaced);
        }
        is_placed
    }
}
