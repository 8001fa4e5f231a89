//! The state of a machine whose transitions may take it out.

use super::impossible;

/// What can leave a machine with no state.
#[derive(Clone, Copy)]
pub enum PoisonedBy {
    Panic,
    /// Also a future that is dropped in a transition, or a derived `Default`.
    Anything,
}

/// The methods of the `Option` in which such a machine keeps its state.
///
/// The `Option` is empty between calls only if a panic or a dropped future has cut a transition
/// short while the transition owned the state. The machine is then poisoned.
pub trait StateOption<S> {
    fn is_poisoned(&self) -> bool;

    /// Panics if the machine is poisoned. The machine's public methods call this first.
    fn check(&self, machine: &str, cause: PoisonedBy) -> &S;

    fn into_state(self, machine: &str, cause: PoisonedBy) -> S;

    fn live(&self) -> &S;

    fn live_mut(&mut self) -> &mut S;

    fn take_out(&mut self) -> S;

    fn put(&mut self, state: S);

    fn poison_if_cut(&mut self) -> PoisonIfCut<'_, S>;
}

impl<S> StateOption<S> for Option<S> {
    #[inline]
    fn is_poisoned(&self) -> bool {
        self.is_none()
    }

    #[inline]
    #[track_caller]
    fn check(&self, machine: &str, cause: PoisonedBy) -> &S {
        let Some(state) = self else { lost(machine, cause) };
        state
    }

    #[inline]
    #[track_caller]
    fn into_state(self, machine: &str, cause: PoisonedBy) -> S {
        let Some(state) = self else { lost(machine, cause) };
        state
    }

    #[inline]
    fn live(&self) -> &S {
        let Some(state) = self else { impossible() };
        state
    }

    #[inline]
    fn live_mut(&mut self) -> &mut S {
        let Some(state) = self else { impossible() };
        state
    }

    #[inline]
    fn take_out(&mut self) -> S {
        let Some(state) = self.take() else { impossible() };
        state
    }

    #[inline]
    fn put(&mut self, state: S) {
        *self = Some(state);
    }

    #[inline]
    fn poison_if_cut(&mut self) -> PoisonIfCut<'_, S> {
        PoisonIfCut(self)
    }
}

/// Lets a block work on the state in place, though its transition owns some of it. It empties the
/// state if it is dropped, as by a panic, before [`finish`](Self::finish).
pub struct PoisonIfCut<'m, S>(&'m mut Option<S>);

impl<S> PoisonIfCut<'_, S> {
    #[inline]
    pub fn state(&mut self) -> &mut S {
        self.0.live_mut()
    }

    #[inline]
    pub fn finish(self) {
        core::mem::forget(self);
    }
}

impl<S> Drop for PoisonIfCut<'_, S> {
    fn drop(&mut self) {
        *self.0 = None;
    }
}

/// If panics abort, no call follows one. A machine that only a panic can poison then needs no message.
#[inline(always)]
#[track_caller]
fn lost(machine: &str, cause: PoisonedBy) -> ! {
    match cause {
        PoisonedBy::Panic if !cfg!(panic = "unwind") => impossible(),
        _ => poisoned(machine),
    }
}

#[cold]
#[track_caller]
fn poisoned(machine: &str) -> ! {
    panic!(
        "`{machine}` is poisoned: a panic or a dropped future cut a transition short while it \
         owned a state's data; `reset` or `change_state` recovers it"
    )
}
