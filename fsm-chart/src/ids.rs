//! Indices that carry their type, so that a state's number can't be used as a transition's.

/// Declares an id, and a run of them that can be looped over.
#[macro_export]
macro_rules! id {
    ($(#[$doc:meta])* $id:ident($int:ty), $ids:ident) => {
        $(#[$doc])*
        #[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
        pub struct $id(pub $int);

        impl $id {
            #[inline]
            pub const fn at(index: usize) -> Self {
                Self(index as $int)
            }

            #[inline]
            pub const fn index(self) -> usize {
                self.0 as usize
            }
        }

        #[derive(Clone, Copy)]
        pub struct $ids {
            pub start: usize,
            pub end: usize,
        }

        impl $ids {
            #[inline]
            pub const fn new(start: usize, end: usize) -> Self {
                Self { start, end }
            }

            #[inline]
            pub const fn iter(self) -> Self {
                self
            }

            #[inline]
            pub const fn size(self) -> usize {
                self.end - self.start
            }

            #[inline]
            pub const fn has(self, id: $id) -> bool {
                self.start <= id.0 as usize && (id.0 as usize) < self.end
            }

            #[inline]
            pub const fn pop(&mut self) -> Option<$id> {
                if self.start >= self.end {
                    return None;
                }
                self.end -= 1;
                Some($id(self.end as $int))
            }
        }

        impl Iterator for $ids {
            type Item = $id;

            #[inline]
            fn next(&mut self) -> Option<$id> {
                if self.start >= self.end {
                    return None;
                }
                self.start += 1;
                Some($id((self.start - 1) as $int))
            }
        }

        impl DoubleEndedIterator for $ids {
            #[inline]
            fn next_back(&mut self) -> Option<$id> {
                self.pop()
            }
        }
    };
}

id! {
    /// The machine, then its states in written order, then its histories.
    NodeId(u16), NodeIds
}

id! {
    /// In written order, state by state.
    TransitionId(u32), TransitionIds
}

id! {
    /// A declared variant or, with `events: Type;`, one distinct pattern.
    EventId(u32), EventIds
}

id! {
    /// A `child`, in written order, state by state.
    ChildId(u32), ChildIds
}

id! {
    /// A timer that has a name, in written order, state by state.
    NamedTimerId(u32), NamedTimerIds
}

id! {
    /// A `task` or a `listen`, in written order, state by state.
    ActivityId(u32), ActivityIds
}

/// The machine itself, the outermost state.
pub const MACHINE: NodeId = NodeId(0);

/// A branch of a transition, by its number. A transition without a `match` has only branch 0.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct BranchId {
    pub transition: TransitionId,
    pub number: usize,
}

impl BranchId {
    #[inline]
    pub const fn first(transition: TransitionId) -> Self {
        Self { transition, number: 0 }
    }
}
