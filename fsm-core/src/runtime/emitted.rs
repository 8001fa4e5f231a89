//! The outputs that haven't been reported to the trace yet.

use crate::Step;
use fsm_chart::Array;

/// A `trace` block can't run at an `emit!`, where the code around may have borrowed the context. So
/// the outputs are counted, and reported when that code has ended.
///
/// `KINDS` is the number of variants. They are listed in the order of their first `emit!`.
pub struct Emitted<const KINDS: usize> {
    /// A name and a count. Those that are in use come first.
    tallies: Array<(&'static str, usize), KINDS>,
}

impl<const KINDS: usize> Emitted<KINDS> {
    #[inline]
    pub const fn none() -> Self {
        Self { tallies: Array([("", 0); KINDS]) }
    }

    #[inline]
    fn note(&mut self, output: &'static str) {
        if let Some((name, count)) =
            self.tallies.iter_mut().find(|(name, count)| *count == 0 || *name == output)
        {
            (*name, *count) = (output, count.saturating_add(1));
        }
    }

    #[inline]
    pub fn take(&mut self) -> Option<Step> {
        let (output, count) = self.tallies.iter_mut().find(|(_, count)| *count > 0)?;
        *count -= 1;
        Some(Step::Emitted { output })
    }
}

/// [`emit`](super::emit) in a machine with a trace.
#[inline]
pub fn emit_traced<O, const KINDS: usize>(
    output: O,
    name: fn(&O) -> &'static str,
    emitted: &mut Emitted<KINDS>,
    out: &mut impl Extend<O>,
) {
    emitted.note(name(&output));
    super::emit(output, out);
}
