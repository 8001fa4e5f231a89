//! Decides which of the chart's timers a stored timer is, and likewise for tasks. It never guesses.

use super::problem::{Place, Shown};
use super::{Layout, stored_name};
use crate::runtime::Saved;
use core::fmt::{self, Display, Formatter};
use core::{ops::Range, time::Duration};
use fsm_chart::{MACHINE, NodeId};

/// What identifies a timer or a task of the chart.
pub struct Identity {
    pub(super) state: NodeId,
    pub(super) name: &'static str,
    pub(super) to: &'static str,
    /// The present spelling, and then the spellings under the former names of what the code names.
    spellings: &'static [Spelling],
    pub(super) was: &'static [&'static str],
    /// A timer's slot, or a task's number among the activities.
    pub(super) place: usize,
    pub(super) repeats: bool,
    /// Whether this is an `every` that `cancel!` or a duration of `None` may stop.
    may_be_off: bool,
}

/// What a snapshot keeps of a timer's or a task's code.
pub struct Spelling {
    /// A timer's duration, or a task's event.
    pub trigger: &'static str,
    /// A hash of the guard and the blocks.
    pub action: u32,
    /// What `action` would be if the timer were an `after`.
    pub action_as_after: u32,
    /// A hash of the values that the transition gives its targets.
    pub values: u32,
}

impl Identity {
    pub const fn new(
        state: u16,
        to: &'static str,
        place: usize,
        spellings: &'static [Spelling],
    ) -> Self {
        let state = NodeId(state);
        Self { state, name: "", to, spellings, was: &[], place, repeats: false, may_be_off: false }
    }

    pub(super) fn today(&self) -> &Spelling {
        &self.spellings[0]
    }

    pub(super) fn triggers(&self) -> impl Iterator<Item = &'static str> {
        self.spellings.iter().map(|spelling| spelling.trigger)
    }

    fn has(&self, hash: Option<u32>, part: fn(&Spelling) -> u32) -> bool {
        hash.is_none_or(|hash| self.spellings.iter().any(|spelling| part(spelling) == hash))
    }

    pub const fn known_as(self, name: &'static str, was: &'static [&'static str]) -> Self {
        Self { name, was, ..self }
    }

    pub const fn repeating(self, may_be_off: bool) -> Self {
        Self { repeats: true, may_be_off, ..self }
    }
}

/// A stored text, with the chart's own copy if it has one.
#[derive(Clone, Copy)]
pub struct Text {
    pub known: Option<&'static str>,
    pub shown: Shown,
}

impl Text {
    fn is(self, text: &str) -> bool {
        self.known == Some(text)
    }

    fn is_among(self, texts: &[&str]) -> bool {
        self.known.is_some_and(|known| texts.contains(&known))
    }
}

/// A timer or a task as a snapshot has it.
#[derive(Clone, Copy)]
pub struct Stored {
    pub state: NodeId,
    pub name: Text,
    pub trigger: Text,
    pub to: Text,
    /// See `Spelling::action`. Version 1 has none.
    pub action: Option<u32>,
    /// `None` for a timer that is off, and for a task that has finished.
    pub left: Option<Duration>,
    /// Only a timer of version 3 has this field and the next three.
    pub values: Option<u32>,
    pub repeats: Option<bool>,
    pub late: Duration,
    pub has_failed: bool,
    /// Only a task of a durable machine has one.
    pub id: Option<u32>,
}

impl Stored {
    pub fn blank() -> Self {
        let text = Text { known: Some(""), shown: "".into() };
        Self {
            state: MACHINE,
            name: text,
            trigger: text,
            to: text,
            action: None,
            values: None,
            repeats: None,
            left: None,
            late: Duration::ZERO,
            has_failed: false,
            id: None,
        }
    }

    pub fn saved(&self) -> Saved {
        match self.left {
            None => Saved::Off,
            Some(_) if self.has_failed => Saved::Failed { late: self.late },
            Some(left) if self.late.is_zero() => Saved::Left(left),
            Some(_) => Saved::Late(self.late),
        }
    }

    /// Whether this stopped timer, which is now an `every`, was an `after` when it was saved.
    ///
    /// Versions 1 and 2 don't say. But only an `every` with a name can be off, and the action's
    /// hash covers the keyword.
    pub fn was_an_after(&self, key: &Identity) -> bool {
        let by_action = || match key.may_be_off {
            true => key.has(self.action, |spelling| spelling.action_as_after),
            false => !key.has(self.action, |spelling| spelling.action),
        };
        self.repeats.map_or_else(|| !self.is_named() || by_action(), |repeats| !repeats)
    }

    fn is_named(&self) -> bool {
        !self.name.shown.is_empty()
    }

    fn has_name(&self, key: &Identity) -> bool {
        self.is_named() && (self.name.is(key.name) || self.name.is_among(key.was))
    }

    fn may_be(&self, key: &Identity) -> bool {
        !self.is_named() && self.state == key.state
    }

    /// Counts the differences from `key`: one for the target, and one for the action.
    fn differences(&self, key: &Identity) -> u8 {
        let has_target = self.to.is(key.to) && key.has(self.values, |spelling| spelling.values);
        u8::from(!has_target) + u8::from(!key.has(self.action, |spelling| spelling.action))
    }

    fn has_trigger(&self, key: &Identity) -> bool {
        key.triggers().any(|trigger| self.trigger.is(trigger))
    }

    fn is_unchanged(&self, key: &Identity) -> bool {
        self.may_be(key) && self.has_trigger(key) && self.differences(key) == 0
    }

    /// Whether this is just what the chart would save for `key`. Version 1 knows too little to
    /// tell.
    fn is_same(&self, key: &Identity) -> bool {
        match self.is_named() {
            true => self.name.is(key.name),
            false => key.name.is_empty() && self.action.is_some() && self.is_unchanged(key),
        }
    }

    fn is_former(&self, key: &Identity) -> bool {
        self.may_be(key) && self.trigger.is_among(key.was)
    }

    fn is_only_former(&self, key: &Identity) -> bool {
        self.is_former(key) && self.differences(key) == 0
    }

    fn is_alike(&self, key: &Identity) -> bool {
        self.may_be(key) && u8::from(!self.has_trigger(key)) + self.differences(key) <= 1
    }

    /// Whether a `removed` on this state names the stored timer or task.
    fn is_removed_by<M: Layout>(&self, state: NodeId) -> bool {
        let known_by = if self.is_named() { self.name } else { self.trigger };
        M::REMOVED.iter().any(|&(owner, text)| owner == state.0 && known_by.is(text))
    }

    /// A `removed` on the machine counts here only for a named timer. One timer of a name runs at a
    /// time, but many states may have the same duration.
    fn is_removed<M: Layout>(&self) -> bool {
        self.is_removed_by::<M>(self.state) || self.is_named() && self.is_removed_by::<M>(MACHINE)
    }
}

/// Pairs stored timers with the chart's, or stored tasks with the chart's. `N` is at least the
/// number of keys.
#[derive(Clone, Copy)]
pub struct Matching<const N: usize> {
    keys: &'static [Identity],
    /// The stored items that have no partner yet.
    pub open: [Option<Stored>; N],
    /// For each key, the stored item that it has been paired with.
    pub matched: [Option<Stored>; N],
}

type Test<'t> = &'t dyn Fn(&Stored, &Identity) -> bool;

impl<const N: usize> Matching<N> {
    pub const fn new(keys: &'static [Identity]) -> Self {
        Self { keys, open: [None; N], matched: [None; N] }
    }

    fn fits(&self, stored: usize, key: usize, test: Test<'_>) -> bool {
        self.open[stored].as_ref().is_some_and(|stored| test(stored, &self.keys[key]))
    }

    fn candidates(&self, stored: usize, test: Test<'_>) -> impl Iterator<Item = usize> {
        let count = if self.open[stored].is_some() { self.keys.len() } else { 0 };
        (0..count).filter(move |&key| self.matched[key].is_none() && self.fits(stored, key, test))
    }

    fn only_candidate(&self, stored: usize, test: Test<'_>) -> Option<usize> {
        let mut candidates = self.candidates(stored, test);
        candidates.next().filter(|_| candidates.next().is_none())
    }

    /// Pairs each stored item that has only one candidate, unless another item has only that same
    /// candidate. Repeats until no such item is left.
    fn pair_forced(&mut self, test: Test<'_>) {
        let mut only: [_; N] = core::array::from_fn(|stored| self.only_candidate(stored, test));
        loop {
            let mut claims = [0_usize; N];
            only.iter().flatten().for_each(|&key| claims[key] += 1);
            let mut pairs = (0..N).filter_map(|stored| Some((stored, only[stored]?)));
            let Some((stored, key)) = pairs.find(|&(_, key)| claims[key] == 1) else { return };
            (self.matched[key], only[stored]) = (self.open[stored].take(), None);
            for other in (0..N).filter(|&other| self.fits(other, key, test)) {
                only[other] = self.only_candidate(other, test);
            }
        }
    }

    /// Pairs items that can't be told apart, in written order. Version 1 has no actions, so its
    /// items are paired only if the chart has as many as the snapshot.
    fn pair_twins(&mut self, test: Test<'_>) {
        for stored in 0..N {
            let Some(key) = self.candidates(stored, test).next() else { continue };
            let twins = || (0..N).filter(|&other| self.fits(other, key, test)).count();
            let knows_action = self.open[stored].is_some_and(|stored| stored.action.is_some());
            if knows_action || twins() == self.candidates(stored, test).count() {
                self.matched[key] = self.open[stored].take();
            }
        }
    }

    /// In version 1, a timer that looks unchanged may be another that has been given its duration.
    /// So that counts only if it leaves none of the state's timers in need of a new one.
    fn pair_version_1<M: Layout>(&mut self, state: NodeId) {
        let is_old = |stored: &Stored| stored.action.is_none() && stored.state == state;
        // A snapshot of version 1 is older than every `was`.
        for heeds_was in [true, false] {
            let mut trial = *self;
            trial.pair_twins(&|stored, key| {
                heeds_was && is_old(stored) && stored.is_only_former(key)
            });
            trial.pair_twins(&|stored, key| is_old(stored) && stored.is_unchanged(key));
            let is_gone =
                |stored: &Stored| stored.is_removed::<M>() || stored.is_removed_by::<M>(MACHINE);
            if trial.open.iter().flatten().all(|stored| !is_old(stored) || is_gone(stored)) {
                return *self = trial;
            }
        }
    }

    /// Version 2 knows no target's values. So of timers that differ only in those, one that looks
    /// unchanged may be another that has been given its duration. That is in doubt if one of them has
    /// lost its duration, and the written order doesn't bear the guess out.
    fn is_in_doubt<M: Layout>(&self, stored: usize) -> bool {
        let Some(candidate) = self.open[stored].filter(|stored| stored.values.is_none()) else {
            return false;
        };
        let is_kin =
            |other: &Stored, key: &Identity| other.may_be(key) && other.differences(key) == 0;
        let kin_keys = || self.keys.iter().filter(|key| is_kin(&candidate, key));
        let Some((place, key)) = kin_keys().enumerate().find(|(_, key)| candidate.has_trigger(key))
        else {
            return false;
        };
        let kin = |others: Range<usize>| {
            self.open[others].iter().flatten().filter(|other| is_kin(other, key))
        };
        let is_placed = |other: &Stored| kin_keys().any(|key| other.has_trigger(key));
        kin_keys().any(|other| other.today().values != key.today().values)
            && kin(0..stored).count() != place
            && kin(0..N).any(|other| !is_placed(other) && !other.is_removed::<M>())
    }

    /// The machine's `removed` may have been meant for another state's timer of the same duration. So
    /// it counts only where the state has nothing left that this one could have become.
    fn drop_removed_by_machine<M: Layout>(&mut self) {
        for stored in 0..N {
            let has_heir = self.candidates(stored, &Stored::may_be).next().is_some();
            self.open[stored].take_if(|stored| !has_heir && stored.is_removed_by::<M>(MACHINE));
        }
    }

    /// Whether the snapshot lists just what the chart would save in these states. That is the usual
    /// case, and it needs no search.
    fn is_as_saved(&self, is_active: &dyn Fn(NodeId) -> bool) -> bool {
        let mut stored = self.open.iter().flatten();
        let mut keys = self.keys.iter().filter(|key| is_active(key.state));
        keys.all(|key| stored.next().is_some_and(|stored| stored.is_same(key)))
            && stored.next().is_none()
    }

    /// Pairs as many items as it can, from the surest rule to the weakest. States that are never
    /// active together may share a timer's name, so the active states come first.
    pub fn pair<M: Layout>(&mut self, is_active: &dyn Fn(NodeId) -> bool) {
        if self.is_as_saved(is_active) {
            let places = self.matched.iter_mut().zip(self.keys);
            let active = places.filter(|(_, key)| is_active(key.state));
            return active.zip(&mut self.open).for_each(|((place, _), slot)| *place = slot.take());
        }
        self.pair_forced(&|stored, key| stored.has_name(key) && is_active(key.state));
        self.pair_forced(&|stored, key| stored.has_name(key) && !stored.is_removed::<M>());
        // Those in doubt are kept out of the pairing that follows.
        let doubtful: [_; N] = core::array::from_fn(|stored| {
            self.open[stored].filter(|_| self.is_in_doubt::<M>(stored))
        });
        self.open
            .iter_mut()
            .zip(&doubtful)
            .for_each(|(slot, doubt)| _ = slot.take_if(|_| doubt.is_some()));
        self.pair_twins(&|stored, key| stored.action.is_some() && stored.is_unchanged(key));
        self.open.iter_mut().zip(doubtful).for_each(|(slot, doubt)| *slot = slot.or(doubt));
        for stored in 0..N {
            if let Some(Stored { state, action: None, .. }) = self.open[stored] {
                self.pair_version_1::<M>(state);
            }
        }
        self.pair_twins(&Stored::is_only_former);
        self.pair_forced(&Stored::is_former);
        self.open.iter_mut().for_each(|slot| _ = slot.take_if(|stored| stored.is_removed::<M>()));
        self.pair_forced(&Stored::is_alike);
        self.drop_removed_by_machine::<M>();
    }

    /// The first stored item that has no partner, among those for which `matters` holds.
    pub fn unmatched<M: Layout>(
        &self,
        what: &'static str,
        matters: fn(&Stored) -> bool,
    ) -> Option<Unmatched> {
        let (index, stored) = self
            .open
            .iter()
            .enumerate()
            .find_map(|(index, slot)| Some((index, slot.filter(matters)?)))?;
        let mut candidates = self.candidates(index, &Stored::is_alike).map(|key| &self.keys[key]);
        let state = Place(stored_name::<M>(stored.state));
        Some(Unmatched { what, state, stored, candidates: [candidates.next(), candidates.next()] })
    }
}

/// The error for a stored timer or task that fits none of the chart's, or fits several.
pub struct Unmatched {
    what: &'static str,
    state: Place,
    stored: Stored,
    candidates: [Option<&'static Identity>; 2],
}

/// Such as `2h => Closed`.
struct Written<T>(T, T, bool);

impl<T: Display> Display for Written<T> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let Self(trigger, to, has_target) = self;
        if *has_target { write!(f, "`{trigger} => {to}`") } else { write!(f, "`{trigger}`") }
    }
}

impl Display for Unmatched {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let Self { what, state, stored, candidates } = self;
        let stored_text =
            Written(stored.trigger.shown, stored.to.shown, !stored.to.shown.is_empty());
        let former = if stored.is_named() { stored.name.shown } else { stored.trigger.shown };
        let written = |key: &Identity| Written(key.today().trigger, key.to, !key.to.is_empty());
        match *candidates {
            [None, _] if stored.is_named() => write!(f, "the chart has no {what} `{former}`"),
            [None, _] => write!(f, "{state} has no {what} left for the stored {stored_text}"),
            [Some(key), None] => write!(
                f,
                "the stored {what} {stored_text} of {state} and another could both be {}",
                written(key)
            ),
            [Some(one), Some(other)] => write!(
                f,
                "the stored {what} {stored_text} of {state} could be {} or {}",
                written(one),
                written(other)
            ),
        }?;
        write!(
            f,
            "; put `#[fsm(was = \"{former}\")]` on the one that it has become, or \
             `#[fsm(removed = \"{former}\")]` on {state}"
        )?;
        let could_be_named = !stored.is_named() && !stored.to.shown.is_empty();
        f.write_str(if could_be_named {
            ". A timer that is saved with a name is never in doubt"
        } else {
            ""
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use core::cell::Cell;

    #[test]
    fn forced_pairs_test_each_couple_about_once() {
        const COUNT: usize = 50;
        static KEYS: [Identity; COUNT] = {
            let (mut keys, mut place) = ([const { Identity::new(0, "", 0, &[]) }; COUNT], 0);
            while place < COUNT {
                keys[place].place = place;
                place += 1;
            }
            keys
        };
        let mut matching = Matching::<COUNT>::new(&KEYS);
        matching.open = core::array::from_fn(|place| {
            Some(Stored { action: Some(place as u32), ..Stored::blank() })
        });
        let tests = Cell::new(0);
        matching.pair_forced(&|stored, key| {
            tests.set(tests.get() + 1);
            stored.action == Some(key.place as u32)
        });
        assert!(matching.matched.iter().all(Option::is_some));
        assert!(tests.get() <= 2 * COUNT * COUNT, "{tests:?}");
    }
}
