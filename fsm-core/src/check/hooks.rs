//! What passes between the checker and the code that it runs, by way of their thread.

use super::coverage::Coverage;
use crate::Chart;
use crate::runtime::child::family::Shown;
use core::any::Any;
use core::cell::{Cell, RefCell};
use std::panic::{self, AssertUnwindSafe};
use std::string::{String, ToString};
use std::{boxed::Box, format, sync::Once};

/// An event on its way to a child.
pub(super) struct Given {
    pub event: Box<dyn Any>,
    /// The event's name in a report.
    pub name: &'static str,
    /// How many children that could take it are still to be passed over.
    pub skipped: usize,
    /// The chart of the outermost machine, which must not take the event itself.
    pub parent: Option<&'static Chart>,
}

std::thread_local! {
    static IS_CHECKING: Cell<bool> = const { Cell::new(false) };
    static COVERAGE: RefCell<Coverage> = const { RefCell::new(Coverage::NONE) };
    static GIVEN: RefCell<Option<Given>> = const { RefCell::new(None) };
    static HAS_TAKEN: Cell<bool> = const { Cell::new(false) };
    static LAST_PANIC_AT: Cell<Option<String>> = const { Cell::new(None) };
}

/// Marks this thread as running a check, until it is dropped.
pub(super) struct Checking {
    was_checking: bool,
}

impl Checking {
    pub fn begin() -> Self {
        // Without this hook, shrinking would print the same panic hundreds of times.
        static QUIET_HOOK: Once = Once::new();
        QUIET_HOOK.call_once(|| {
            let usual = panic::take_hook();
            panic::set_hook(Box::new(move |panic| match is_checking() {
                true => LAST_PANIC_AT.set(panic.location().map(ToString::to_string)),
                false => usual(panic),
            }));
        });
        forget_coverage();
        Self { was_checking: IS_CHECKING.replace(true) }
    }

    pub fn coverage(&self) -> Coverage {
        COVERAGE.replace(Coverage::NONE)
    }
}

pub(super) fn forget_coverage() {
    COVERAGE.set(Coverage::NONE);
}

impl Drop for Checking {
    fn drop(&mut self) {
        IS_CHECKING.set(self.was_checking);
    }
}

/// Runs `work`, and turns a panic into the text of a problem.
pub(super) fn catching<T>(work: impl FnOnce() -> Result<T, String>) -> Result<T, String> {
    panic::catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|payload| {
        GIVEN.take();
        let owned = payload.downcast_ref::<String>().map(String::as_str);
        let message =
            owned.or(payload.downcast_ref::<&str>().copied()).unwrap_or("with no message");
        let place = LAST_PANIC_AT.take().map(|place| format!(" at {place}")).unwrap_or_default();
        Err(format!("a panic{place}: {message}"))
    })
}

/// Whether a check runs on this thread.
#[inline]
pub fn is_checking() -> bool {
    IS_CHECKING.get()
}

/// Generated code calls this when it leaves a state. Otherwise a state that is only passed through
/// would never count as reached.
#[inline]
pub fn left(chart: &'static Chart, node: usize) {
    if let (true, Some(state)) = (is_checking(), node.checked_sub(1)) {
        COVERAGE.with_borrow_mut(|coverage| coverage.of(chart).states[state] = true);
    }
}

/// Generated code calls this when it takes a transition. Branches are numbered as in
/// `Chart::transitions`.
#[inline]
pub fn took(chart: &'static Chart, branch: usize) {
    if is_checking() {
        COVERAGE.with_borrow_mut(|coverage| coverage.of(chart).branches[branch] = true);
        HAS_TAKEN.set(true);
    }
}

/// Runs `work`, and says whether a machine with `#[fsm(check)]` took a transition meanwhile.
pub(super) fn takes_any(work: impl FnOnce()) -> bool {
    HAS_TAKEN.set(false);
    work();
    HAS_TAKEN.get()
}

/// Generated code calls this when a machine with code for `update` runs a frame.
#[inline]
pub fn updates(chart: &'static Chart) {
    if is_checking() {
        COVERAGE.with_borrow_mut(|coverage| coverage.of(chart).has_updated = true);
    }
}

pub(super) fn note_active(machine: Shown<'_>) {
    COVERAGE.with_borrow_mut(|coverage| {
        for (state, is_reached) in coverage.of(machine.chart).states.iter_mut().enumerate() {
            *is_reached = *is_reached || (machine.is_in)(state);
        }
    });
}

/// Gives an event to a child, as a runner would give it the result of its task.
///
/// The closure `advance` must call the outermost machine's `advance` with no time. The event goes
/// to the `nth` child that can take it, counted from 0. A child can take it if it has this type of
/// events, `#[fsm(check)]`, and a task or a listener. If there is no such child, the event is
/// returned.
pub fn to_child<E: 'static>(nth: usize, event: E, advance: impl FnOnce()) -> Result<(), E> {
    let name = core::any::type_name::<E>();
    let rest = give(Given { event: Box::new(event), name, skipped: nth, parent: None }, advance);
    rest.and_then(|event| event.downcast().ok()).map_or(Ok(()), |event| Err(*event))
}

pub(super) fn give(given: Given, advance: impl FnOnce()) -> Option<Box<dyn Any>> {
    let name = given.name;
    GIVEN.set(Some(given));
    advance();
    let rest = GIVEN.take();
    COVERAGE
        .with_borrow_mut(|coverage| *coverage.samples.entry(name).or_default() |= rest.is_none());
    Some(rest?.event)
}

/// Generated code calls this to ask for the event that is on its way to a child. It gets `None` if
/// the event is for another machine.
pub fn given<E: 'static>(chart: &'static Chart) -> Option<E> {
    GIVEN.with_borrow_mut(|place| {
        let given = place.as_mut().filter(|given| given.event.is::<E>())?;
        if given.parent.is_some_and(|parent| parent.is(chart)) {
            return None;
        }
        if let Some(fewer) = given.skipped.checked_sub(1) {
            given.skipped = fewer;
            return None;
        }
        Some(*place.take()?.event.downcast().ok()?)
    })
}
