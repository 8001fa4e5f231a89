//! A closure as the place where outputs go.

use core::fmt;

/// Makes a closure the sink of a machine with `outputs`.
///
/// ```
/// fsm_core::state_machine! {
///     machine Greeter {
///         let name: String;
///         outputs<'a> { Hello(&'a str) }
///         initial Greeted;
///         final state Greeted { enter { emit!(Hello(name)); } }
///     }
/// }
///
/// let mut letters = 0;
/// let mut out = fsm_core::sink(|GreeterOutput::Hello(name): GreeterOutput<'_>| {
///     letters += name.len();
/// });
/// Greeter::new("world".to_owned(), &mut out);
/// assert_eq!(letters, 5);
/// ```
// A bound here would fix the lifetime of an output that borrows.
#[inline]
pub const fn sink<F>(take: F) -> Sink<F> {
    Sink(take)
}

/// Hands each output to a closure. Made by [`sink`].
#[derive(Clone, Copy)]
pub struct Sink<F>(F);

impl<O, F: FnMut(O)> Extend<O> for Sink<F> {
    #[inline]
    fn extend<I: IntoIterator<Item = O>>(&mut self, outputs: I) {
        outputs.into_iter().for_each(&mut self.0);
    }
}

impl<F> fmt::Debug for Sink<F> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Sink").finish_non_exhaustive()
    }
}
