//! One run from the start: to find it, to shrink it, to repeat it or to tell it.

use super::hooks::catching;
use super::world::describe;
use super::{Check, Failure, World};
use std::{format, string::String, vec::Vec};

type Pick<'p, W> = &'p mut dyn FnMut(&W, &[<W as World>::Move]) -> Option<<W as World>::Move>;

impl<'c, W: World + 'c> Check<'c, W> {
    /// Makes the moves that `pick` takes from the possible ones, until it takes none. Gives the run,
    /// and the problem that ended it.
    pub(super) fn walk(&self, pick: Pick<'_, W>) -> (Vec<W::Move>, Option<String>) {
        let (mut run, mut moves) = (Vec::new(), Vec::new());
        let result = catching(|| {
            let mut world = (self.start)();
            loop {
                self.judge(&world)?;
                moves.clear();
                world.moves(&mut moves);
                let Some(next) = pick(&world, &moves) else { return Ok(()) };
                run.push(next.clone());
                world.make(next);
            }
        });
        (run, result.err())
    }

    /// The inner error is the test's own mistake. Spaces don't count, since compilers place them.
    pub(super) fn walk_by_name(
        &self,
        names: &[&str],
    ) -> Result<Result<Vec<W::Move>, String>, Failure> {
        let (mut names, mut mistake) = (names.iter(), None);
        let bare = |name: &str| String::from_iter(name.split_whitespace());
        let (run, problem) = self.walk(&mut |_, moves| {
            let name = *names.next()?;
            let named = |own: &&W::Move| format!("{own:?}") == name;
            let alike = |own: &&W::Move| bare(&format!("{own:?}")) == bare(name);
            let found = moves.iter().find(named).or_else(|| moves.iter().find(alike));
            mistake =
                found.is_none().then(|| format!("`{name}` isn't possible here, only {moves:?}"));
            found.cloned()
        });
        match (problem, mistake) {
            (Some(problem), _) => Err(self.failure(problem, &run)),
            (None, Some(mistake)) => Ok(Err(format!("move {}: {mistake}", run.len() + 1))),
            (None, None) => Ok(Ok(run)),
        }
    }

    pub(super) fn failure(&self, problem: String, run: &[W::Move]) -> Failure {
        let mut states = Vec::new();
        // A panic leaves the last move with no states.
        let _ = catching(|| {
            let mut world = (self.start)();
            states.push(describe(&world));
            for next in run {
                world.make(next.clone());
                states.push(describe(&world));
            }
            Ok(())
        });
        Failure {
            problem,
            moves: run.iter().map(|next| format!("{next:?}")).collect(),
            states,
            calls: self.write_calls.as_ref().map(|write| write(run)).unwrap_or_default(),
            seed: None,
        }
    }
}
