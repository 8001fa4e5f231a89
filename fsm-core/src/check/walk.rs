//! One run on the real machines, from the start: to find it, to shrink it, or to repeat it.

use super::hooks::catching;
use super::step::{self, Step, are_alike};
use super::{Check, Failure, World};
use std::{format, string::String, vec::Vec};

pub(super) type Run<W> = Vec<Step<<W as World>::Move>>;

/// Chooses the next step of a run. It is given the world, the steps that are
/// [possible](step::possible), and how many steps have been made.
type Pick<'p, W> = &'p mut dyn FnMut(&mut W, Run<W>, usize) -> Option<Step<<W as World>::Move>>;

impl<W: World> Check<'_, W> {
    /// Makes the steps that `pick` gives, until it gives none. Returns the run, and the problem that
    /// ended it.
    pub(super) fn walk(&self, pick: Pick<'_, W>) -> (Run<W>, Option<String>) {
        let mut run = Vec::new();
        let result = catching(|| {
            let mut world = (self.start)();
            loop {
                self.judge(&world)?;
                let possible = step::possible(&mut world);
                let Some(next) = pick(&mut world, possible, run.len()) else { return Ok(()) };
                run.push(next);
                step::make_last(&mut world, &run);
            }
        });
        (run, result.err())
    }

    /// Makes the steps that have these names. The inner error says that one of them isn't possible,
    /// which is a mistake in the test.
    pub(super) fn walk_by_name(&self, names: &[&str]) -> Result<Result<Run<W>, String>, Failure> {
        let mut mistake = None;
        let (run, problem) = self.walk(&mut |world, possible, made| {
            let name = *names.get(made)?;
            let named = possible.iter().find(|candidate| candidate.name() == name);
            let listed = named
                .or_else(|| possible.iter().find(|candidate| are_alike(&candidate.name(), name)));
            let unlisted =
                || Step::parse(name).filter(|candidate| candidate.needs_no_listing(world, made));
            let found = listed.cloned().or_else(unlisted);
            mistake =
                found.is_none().then(|| format!("`{name}` isn't possible here, only {possible:?}"));
            found
        });
        match (problem, mistake) {
            (Some(problem), _) => Err(self.failure(problem, &run)),
            (None, Some(mistake)) => Ok(Err(format!("move {}: {mistake}", run.len() + 1))),
            (None, None) => Ok(Ok(run)),
        }
    }
}
