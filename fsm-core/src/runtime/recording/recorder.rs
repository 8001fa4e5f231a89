//! What a machine has to remember so that each of its steps can be read alone.

use crate::StateId;
use crate::runtime::FamilyMember;
use crate::runtime::time::{difference, sum};
use core::cmp::Ordering;
use core::fmt::{self, Debug, Display, Formatter};
use core::hash::{Hash, Hasher};
use core::time::Duration;

#[cfg(feature = "engine")]
pub type EngineId = crate::engine::MachineId;
#[cfg(not(feature = "engine"))]
pub type EngineId = core::convert::Infallible;

/// What a machine with `#[fsm(tracing)]` keeps for its records. Two machines that differ only in
/// their recorders are equal.
#[derive(Copy)]
pub struct Recorder<const WORDS: usize> {
    /// No other machine in the process has this number.
    pub instance: usize,
    /// The number of the machine that this one was cloned from.
    pub clone_of: Option<usize>,
    pub engine_id: Option<EngineId>,
    /// All the time that the machine has been given.
    pub time: Duration,
    /// A bit for each active state. A step can't ask the machine, whose state may be borrowed or
    /// half built.
    active: [u64; WORDS],
}

impl<const WORDS: usize> Recorder<WORDS> {
    #[inline]
    pub fn new() -> Self {
        Self {
            instance: next_instance(),
            clone_of: None,
            engine_id: None,
            time: Duration::ZERO,
            active: [0; WORDS],
        }
    }

    /// A copy for a call that begins, with the active states read afresh. The machine may have been
    /// restored since the last call, or a panic may have cut that call short.
    #[inline]
    pub fn looking_at<M: FamilyMember>(mut self, machine: &M) -> Self {
        self.active = [0; WORDS];
        if may_record() && !machine.has_lost_state() {
            machine.active().for_each(|state| self.enter(state));
        }
        self
    }

    #[inline]
    pub fn enter(&mut self, state: impl StateId) {
        self.active[state.index() / 64] |= 1 << (state.index() % 64);
    }

    #[inline]
    pub fn exit(&mut self, state: impl StateId) {
        self.active[state.index() / 64] &= !(1 << (state.index() % 64));
    }

    #[inline]
    pub(crate) fn shift(&mut self, ahead: Duration, back: Duration) {
        self.time = difference(sum(self.time, ahead), back);
    }

    /// The names of the active states, in written order and with commas between them.
    pub fn active<Id: StateId>(&self) -> impl Display + use<Id, WORDS> {
        struct Names<Id: 'static, const WORDS: usize>([u64; WORDS], &'static [Id]);

        impl<Id: StateId, const WORDS: usize> Display for Names<Id, WORDS> {
            fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
                let Self(bits, all) = self;
                let is_active = |id: &&Id| bits[id.index() / 64] >> (id.index() % 64) & 1 == 1;
                let mut active = all.iter().filter(is_active);
                active.next().map_or(Ok(()), |first| f.write_str(first.name()))?;
                active.try_for_each(|id| write!(f, ",{}", id.name()))
            }
        }

        Names(self.active, Id::ALL)
    }
}

#[cfg(feature = "tracing")]
fn next_instance() -> usize {
    use core::sync::atomic::{AtomicUsize, Ordering::Relaxed};
    static NEXT: AtomicUsize = AtomicUsize::new(1);
    NEXT.fetch_add(1, Relaxed)
}

#[cfg(not(feature = "tracing"))]
fn next_instance() -> usize {
    0
}

/// Whether any subscriber takes events at the level of steps.
#[inline]
fn may_record() -> bool {
    #[cfg(feature = "tracing")]
    return tracing::Level::DEBUG <= tracing::level_filters::LevelFilter::current();
    #[cfg(not(feature = "tracing"))]
    false
}

#[expect(
    clippy::non_canonical_clone_impl,
    reason = "a clone is another machine, and `Copy` is only for machines that derive it"
)]
impl<const WORDS: usize> Clone for Recorder<WORDS> {
    #[inline]
    fn clone(&self) -> Self {
        Self { instance: next_instance(), clone_of: Some(self.instance), ..*self }
    }
}

impl<const WORDS: usize> Default for Recorder<WORDS> {
    fn default() -> Self {
        Self::new()
    }
}

impl<const WORDS: usize> Debug for Recorder<WORDS> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        f.debug_struct("Recorder").field("instance", &self.instance).finish_non_exhaustive()
    }
}

impl<const WORDS: usize> PartialEq for Recorder<WORDS> {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

impl<const WORDS: usize> Eq for Recorder<WORDS> {}

impl<const WORDS: usize> PartialOrd for Recorder<WORDS> {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl<const WORDS: usize> Ord for Recorder<WORDS> {
    fn cmp(&self, _: &Self) -> Ordering {
        Ordering::Equal
    }
}

impl<const WORDS: usize> Hash for Recorder<WORDS> {
    fn hash<H: Hasher>(&self, _: &mut H) {}
}
