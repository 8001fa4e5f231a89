//! Sets of values for a machine's timers, kept as bounds on their differences.
//!
//! This is the difference-bound matrix of timed automata. There a clock counts up from its start. Here
//! a timer counts down to zero, as in the machine, so every value has a bound, and a chart with finitely
//! many durations has finitely many zones.

use core::ops::Add;
use core::time::Duration;
use std::{vec, vec::Vec};

const SECOND: i128 = 1_000_000_000;

/// Some of a zone's timers, with a bit for each.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct TimerSet(u64);

impl TimerSet {
    pub const NONE: Self = Self(0);
    pub const ROOM: usize = u64::BITS as usize;

    pub fn with(self, timer: usize) -> Self {
        Self(self.0 | 1 << timer)
    }

    pub fn has(self, timer: usize) -> bool {
        self.0 >> timer & 1 == 1
    }

    pub fn len(self) -> usize {
        self.0.count_ones() as usize
    }

    pub fn iter(self) -> impl Iterator<Item = usize> {
        (0..Self::ROOM - self.0.leading_zeros() as usize).filter(move |&timer| self.has(timer))
    }
}

impl FromIterator<usize> for TimerSet {
    fn from_iter<I: IntoIterator<Item = usize>>(timers: I) -> Self {
        timers.into_iter().fold(Self::NONE, Self::with)
    }
}

/// Where a timer has its value from, after a step.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Source {
    /// The timer kept running, and had this number before the step.
    Kept(usize),
    Started(Duration),
}

impl Source {
    pub fn kept(self) -> Option<usize> {
        if let Source::Kept(timer) = self { Some(timer) } else { None }
    }

    pub fn value(self, earlier: &[Duration]) -> Duration {
        match self {
            Source::Kept(timer) => earlier[timer],
            Source::Started(duration) => duration,
        }
    }

    /// The row of the earlier zone that the timer's value follows, and how much is added to that
    /// row.
    fn row_and_offset(self) -> (usize, i128) {
        match self {
            Source::Kept(timer) => (timer + 1, 0),
            Source::Started(duration) => (ZERO, duration.as_nanos() as i128),
        }
    }
}

/// An upper bound on a difference. It holds twice the nanoseconds, plus one if the bound itself is
/// allowed. So the tighter of two bounds compares as less.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
struct Bound(i128);

impl Bound {
    const NONE: Self = Self(i128::MAX);

    fn at_most(nanos: i128) -> Self {
        Self(2 * nanos + 1)
    }

    fn below(nanos: i128) -> Self {
        Self(2 * nanos)
    }

    fn nanos(self) -> i128 {
        self.0 >> 1
    }

    /// The most whole nanoseconds that it allows.
    fn most(self) -> i128 {
        (self.0 - 1) >> 1
    }

    /// The bound on the opposite difference that holds exactly where this one doesn't.
    fn negated(self) -> Self {
        Self(1 - self.0)
    }
}

impl Add for Bound {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        if self == Self::NONE || other == Self::NONE {
            return Self::NONE;
        }
        Self(self.0 + other.0 - ((self.0 | other.0) & 1))
    }
}

/// The row and the column of a value that is always zero. Timer `n` has row and column `n + 1`.
const ZERO: usize = 0;

/// A set of values for some timers. A zone is never empty. Each bound is as tight as the others
/// allow, so equal sets are equal zones.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Zone {
    rows: usize,
    /// A square matrix. Each cell bounds its row's value minus its column's value.
    bounds: Vec<Bound>,
}

/// Which value to take where there are many.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Pick {
    Least,
    Most,
    Middle,
}

impl Zone {
    /// The zone of these values alone.
    pub fn point(values: &[Duration]) -> Self {
        let no_timers = Zone { rows: 1, bounds: vec![Bound::at_most(0)] };
        no_timers.after(&Vec::from_iter(values.iter().map(|&value| Source::Started(value))))
    }

    pub fn timers(&self) -> usize {
        self.rows - 1
    }

    fn bound(&self, row: usize, column: usize) -> Bound {
        self.bounds[row * self.rows + column]
    }

    fn cells(&self) -> impl Iterator<Item = (usize, usize)> + use<> {
        let rows = self.rows;
        (0..rows * rows).map(move |cell| (cell / rows, cell % rows))
    }

    /// The bounds of a timer, in nanoseconds.
    pub fn range(&self, timer: usize) -> [i128; 2] {
        [-self.bound(ZERO, timer + 1).nanos(), self.bound(timer + 1, ZERO).nanos()]
    }

    pub fn includes(&self, other: &Self) -> bool {
        self.bounds.iter().zip(&other.bounds).all(|(bound, other)| bound >= other)
    }

    /// Adds a bound. Like the other methods, it gives `None` if no values are left.
    fn and(mut self, row: usize, column: usize, bound: Bound) -> Option<Self> {
        if bound >= self.bound(row, column) {
            return Some(self);
        }
        if bound + self.bound(column, row) < Bound::at_most(0) {
            return None;
        }
        for from in 0..self.rows {
            let to_column = self.bound(from, row) + bound;
            for to in 0..self.rows {
                let tighter = self.bound(from, to).min(to_column + self.bound(column, to));
                self.bounds[from * self.rows + to] = tighter;
            }
        }
        Some(self)
    }

    pub fn intersection(self, other: &Self) -> Option<Self> {
        other
            .cells()
            .try_fold(self, |zone, (row, column)| zone.and(row, column, other.bound(row, column)))
    }

    /// The values that aren't in `other`, as zones that don't overlap.
    pub fn minus(self, other: &Self) -> Vec<Self> {
        if self.clone().intersection(other).is_none() {
            return vec![self];
        }
        let mut outside = Vec::new();
        other.cells().try_fold(self, |rest, (row, column)| {
            let bound = other.bound(row, column);
            if bound < rest.bound(row, column) {
                outside.extend(rest.clone().and(column, row, bound.negated()));
            }
            rest.and(row, column, bound)
        });
        outside
    }

    pub fn where_due(self, timer: usize) -> Option<Self> {
        self.and(timer + 1, ZERO, Bound::at_most(0))?.and(ZERO, timer + 1, Bound::at_most(0))
    }

    pub fn where_not_due(self, timer: usize) -> Option<Self> {
        self.and(ZERO, timer + 1, Bound::below(0))
    }

    /// The values after a step.
    pub fn after(&self, sources: &[Source]) -> Self {
        let rows = rows_and_offsets(sources);
        let bounds = rows.iter().flat_map(|&(row, more)| {
            rows.iter()
                .map(move |&(column, less)| self.bound(row, column) + Bound::at_most(more - less))
        });
        Zone { rows: rows.len(), bounds: bounds.collect() }
    }

    /// Those of the `earlier` values from which a step leads to these.
    pub fn before(&self, sources: &[Source], earlier: Self) -> Option<Self> {
        let rows = rows_and_offsets(sources);
        self.cells().try_fold(earlier, |earlier, (row, column)| {
            let ((from, more), (to, less)) = (rows[row], rows[column]);
            earlier.and(from, to, self.bound(row, column) + Bound::at_most(less - more))
        })
    }

    /// The values after these timers have counted down for any time, while the others stand still.
    /// A value may go below zero. The result is exact if [`counts_exactly`](Self::counts_exactly)
    /// says so, and otherwise has too many values.
    pub fn counted_down(self, timers: TimerSet) -> Self {
        self.without_bounds(timers, |row_counts, column_counts| column_counts && !row_counts)
    }

    /// Like [`counted_down`](Self::counted_down), but backwards in time.
    pub fn counted_up(self, timers: TimerSet) -> Self {
        self.without_bounds(timers, |row_counts, column_counts| row_counts && !column_counts)
    }

    /// Whether counting these timers down gives an exact zone. With two timers that count and one
    /// that doesn't, the values may be tied by a sum, which no bound on a difference can express.
    pub fn counts_exactly(&self, timers: TimerSet) -> bool {
        timers.len() <= 1 || timers.len() == self.timers()
    }

    fn without_bounds(mut self, timers: TimerSet, is_dropped: fn(bool, bool) -> bool) -> Self {
        let counts = |row: usize| row != ZERO && timers.has(row - 1);
        for (row, column) in
            self.cells().filter(|&(row, column)| is_dropped(counts(row), counts(column)))
        {
            self.bounds[row * self.rows + column] = Bound::NONE;
        }
        self
    }

    /// The values while these timers count down, until just before the first is due. None is due yet.
    pub fn until_due(self, timers: TimerSet) -> Self {
        let rest = timers.iter().try_fold(self.counted_down(timers), Zone::where_not_due);
        rest.expect("the values that it began with are left")
    }

    /// Picks one value for each timer, in whole nanoseconds and as round as possible. Returns
    /// `None` only if two bounds are too close for that.
    pub fn pick(mut self, pick: Pick) -> Option<Vec<Duration>> {
        let mut values = Vec::new();
        for row in 1..self.rows {
            let nanos = between(self.bound(ZERO, row), self.bound(row, ZERO), pick)?;
            self = self.and(row, ZERO, Bound::at_most(nanos))?.and(
                ZERO,
                row,
                Bound::at_most(-nanos),
            )?;
            values.push(duration(nanos));
        }
        Some(values)
    }
}

pub fn duration(nanos: i128) -> Duration {
    Duration::new((nanos / SECOND) as u64, (nanos % SECOND) as u32)
}

fn rows_and_offsets(sources: &[Source]) -> Vec<(usize, i128)> {
    [(ZERO, 0)].into_iter().chain(sources.iter().map(|source| source.row_and_offset())).collect()
}

/// Picks a value between two bounds. `lower` bounds the negated value. If `pick` asks for an end
/// that isn't allowed itself, a value near the middle is taken.
fn between(lower: Bound, upper: Bound, pick: Pick) -> Option<i128> {
    let allowed = -lower.most()..=upper.most();
    let end = match pick {
        Pick::Least => Some(-lower.nanos()),
        Pick::Most => Some(upper.nanos()),
        Pick::Middle => None,
    };
    let middle = (upper.nanos() - lower.nanos()) / 2;
    let units = [3600, 60, 10].map(|seconds| seconds * SECOND).into_iter();
    let units = units.chain((0..=9).rev().map(|power| 10_i128.pow(power)));
    let round = units.flat_map(|unit| [0, unit].map(|more| middle / unit * unit + more));
    let inside = round.filter(|&nanos| -lower.nanos() < nanos && nanos < upper.nanos());
    end.into_iter().chain(inside).chain([*allowed.start()]).find(|nanos| allowed.contains(nanos))
}
