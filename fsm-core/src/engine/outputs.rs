//! The engine's sink, which labels each output with the id of the machine that emitted it.

use super::{Engine, MachineId};
use core::fmt;

impl<M, S> Engine<M, Labelled<S>> {
    /// Creates an empty engine whose machines may have outputs. `sink` gets each output together
    /// with its machine's id, as a `(MachineId, Output)`.
    ///
    /// ```
    /// use core::time::Duration;
    /// use fsm_core::engine::Engine;
    ///
    /// fsm_core::state_machine! {
    ///     machine Bell { outputs: char; initial On; state On { every 1s do { emit!('!'); } } }
    /// }
    ///
    /// let mut engine = Engine::with_sink(Vec::new());
    /// let bell = engine.register_with(Bell::new);
    /// engine.tick(Duration::from_secs(1), &mut ());
    /// assert_eq!(engine.sink_mut().pop(), Some((bell, '!')));
    /// ```
    pub fn with_sink(sink: S) -> Self {
        Self::empty(Labelled { source: MachineId::default(), sink })
    }

    /// The sink that was given to [`with_sink`](Self::with_sink).
    pub fn sink(&self) -> &S {
        &self.sink.sink
    }

    /// The sink that was given to [`with_sink`](Self::with_sink). Use it to drain the outputs.
    pub fn sink_mut(&mut self) -> &mut S {
        &mut self.sink.sink
    }
}

/// A sink that an engine can pass to its machines: `()` or [`Labelled`].
///
/// Code that is generic over an engine's sink needs this bound to drive the engine.
pub trait EngineSink {
    /// Tells the sink which machine the engine is about to call.
    fn set_source(&mut self, id: MachineId);
}

impl EngineSink for () {
    #[inline]
    fn set_source(&mut self, _: MachineId) {}
}

/// The sink that machines get in an engine from [`Engine::with_sink`]. It pairs each output with the
/// machine's id, and passes the pair to your sink `S`.
#[derive(Clone)]
pub struct Labelled<S> {
    source: MachineId,
    sink: S,
}

impl<S> EngineSink for Labelled<S> {
    #[inline]
    fn set_source(&mut self, id: MachineId) {
        self.source = id;
    }
}

impl<O, S: Extend<(MachineId, O)>> Extend<O> for Labelled<S> {
    #[inline]
    fn extend<I: IntoIterator<Item = O>>(&mut self, outputs: I) {
        let source = self.source;
        self.sink.extend(outputs.into_iter().map(|output| (source, output)));
    }
}

impl<S> fmt::Debug for Labelled<S> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Labelled").field("source", &self.source).finish_non_exhaustive()
    }
}
