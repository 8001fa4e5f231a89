//! A step in which several regions may each select a transition. Running machines and the search
//! both go through it.
//!
//! The caller first asks [`SharedStep::next_state`] whose transitions to try, then
//! [`SharedStep::next_work`] what to run.

use crate::{Extent, MACHINE, Node, NodeId, NodeIds, Rules, TransitionId, Tree, at, at_mut};

/// A piece of work that [`SharedStep::next_work`] tells its caller to do.
pub enum Work<State = NodeId, Transition = TransitionId> {
    Exit(State),
    /// Run the transition's `do` and put its target in place. A transition that was selected as
    /// [`Extent::Undecided`] also runs its own exits and enters.
    Take(Transition),
    Enter(State),
}

/// A transition that a step has selected.
#[derive(Clone, Copy)]
pub struct Selected<'t> {
    transition: TransitionId,
    source: NodeId,
    extent: Extent<'t>,
}

impl Selected<'_> {
    /// A placeholder, to fill the array of selected transitions at first.
    pub const NONE: Self =
        Selected { transition: TransitionId(0), source: MACHINE, extent: Extent::Nothing };
}

#[derive(Clone, Copy)]
enum Phase {
    Stay,
    Exit,
    Move,
    Enter,
    Decide,
}

/// The progress of one step. The caller supplies the storage, so that no allocation is needed.
/// `Flags` has room for each state and the machine, and `Room` for each active leaf.
pub struct SharedStep<'t, Flags, Room> {
    tree: &'t [Node],
    /// Keeps a guard from running twice when the searches from two leaves meet.
    searched: Flags,
    /// The state whose transitions are being tried, until the search from its leaf ends.
    searching: Option<NodeId>,
    /// The states that the search or the phase has yet to look at.
    unseen: NodeIds,
    selected: Room,
    len: usize,
    phase: Phase,
    /// How many transitions the phase has been through.
    progress: usize,
    is_deferred: bool,
    has_moved: bool,
}

impl<'t, Flags: AsMut<[bool]>, Room: AsMut<[Selected<'t>]>> SharedStep<'t, Flags, Room> {
    pub fn new(tree: &'t [Node], searched: Flags, selected: Room) -> Self {
        Self {
            tree,
            searched,
            searching: None,
            unseen: tree.below(MACHINE),
            selected,
            len: 0,
            phase: Phase::Stay,
            progress: 0,
            is_deferred: false,
            has_moved: false,
        }
    }

    /// The next state whose transitions are to be tried: from each active leaf in written order,
    /// outward.
    pub fn next_state(&mut self, is_active: &impl Fn(NodeId) -> bool) -> Option<NodeId> {
        let searched = self.searched.as_mut();
        let state = match self.searching {
            Some(inner) if !at(searched, self.tree.parent(inner).index()) => {
                self.tree.parent(inner)
            }
            _ => loop {
                let state = self.unseen.next()?;
                if !is_active(state) {
                    self.unseen.start = self.tree.span(state).end;
                } else if self.tree.is_leaf(state) {
                    break state;
                }
            },
        };
        *at_mut(searched, state.index()) = true;
        self.searching = Some(state);
        Some(state)
    }

    /// Selects a transition of the current state. It replaces those that it conflicts with if its
    /// source lies inside all their sources, and is dropped otherwise.
    pub fn select(&mut self, transition: TransitionId, extent: Extent<'t>) {
        let Some(source) = self.searching.take() else { return };
        let (tree, new) = (self.tree, Selected { transition, source, extent });
        for old in at(self.selected.as_mut(), ..self.len) {
            if conflict(tree, old, &new) && !tree.is_inside(source, old.source) {
                return;
            }
        }
        self.drop_selected(0, &|old| conflict(tree, old, &new));
        *at_mut(self.selected.as_mut(), self.len) = new;
        self.len += 1;
    }

    fn drop_selected(&mut self, first: usize, is_dropped: &dyn Fn(&Selected<'t>) -> bool) {
        let (selected, mut kept) = (self.selected.as_mut(), first);
        for index in first..self.len {
            let selection = *at(selected, index);
            if !is_dropped(&selection) {
                *at_mut(selected, kept) = selection;
                kept += 1;
            }
        }
        self.len = kept;
    }

    /// Ends the search from this leaf, because the current state defers the event.
    pub fn defer(&mut self) {
        (self.searching, self.is_deferred) = (None, true);
    }

    pub fn any_selected(&self) -> bool {
        self.len > 0
    }

    pub fn is_deferred(&self) -> bool {
        self.is_deferred
    }

    /// Whether any state was left.
    pub fn has_moved(&self) -> bool {
        self.has_moved
    }

    /// The next piece of work. The transitions that stay come first, then the exits in reverse
    /// written order. The other transitions follow, then the enters in written order. Undecided
    /// transitions come last.
    pub fn next_work(&mut self, is_active: &impl Fn(NodeId) -> bool) -> Option<Work> {
        loop {
            let (work, next_phase) = match self.phase {
                Phase::Stay => (self.next_transition(), Phase::Exit),
                Phase::Exit => (self.next_change(is_active), Phase::Move),
                Phase::Move => (self.next_transition(), Phase::Enter),
                Phase::Enter => (self.next_change(is_active), Phase::Decide),
                Phase::Decide => return self.next_transition(),
            };
            if work.is_some() {
                return work;
            }
            // If no state is left, the phases that scan the states have nothing to do.
            self.phase = if self.has_moved { next_phase } else { Phase::Decide };
            (self.progress, self.unseen) = (0, self.tree.below(MACHINE));
        }
    }

    /// Notes which states an undecided transition has left, and drops the waiting transitions of
    /// those states.
    pub fn left(&mut self, extent: Extent<'t>) {
        let tree = self.tree;
        self.has_moved = true;
        self.drop_selected(self.progress, &|waiting| tree.is_left(waiting.source, extent));
    }

    fn next_transition(&mut self) -> Option<Work> {
        while self.progress < self.len {
            let Selected { transition, extent, .. } = *at(self.selected.as_mut(), self.progress);
            self.progress += 1;
            match (self.phase, extent) {
                (Phase::Stay, Extent::Nothing)
                | (Phase::Move, Extent::Inside(_) | Extent::Regions(_))
                | (Phase::Decide, Extent::Undecided) => return Some(Work::Take(transition)),
                (_, Extent::Inside(_) | Extent::Regions(_)) => self.has_moved = true,
                _ => {}
            }
        }
        None
    }

    fn next_change(&mut self, is_active: &impl Fn(NodeId) -> bool) -> Option<Work> {
        let is_exit = matches!(self.phase, Phase::Exit);
        loop {
            let state = if is_exit { self.unseen.pop() } else { self.unseen.next() }?;
            if !is_active(state) {
                continue;
            }
            for selected in at(self.selected.as_mut(), ..self.len) {
                if self.tree.is_left(state, selected.extent) {
                    return Some(if is_exit { Work::Exit(state) } else { Work::Enter(state) });
                }
            }
        }
    }
}

/// Whether some state would be left by both. Runs of states that overlap are nested, and the inner
/// one always holds an active state.
#[inline]
fn conflict(tree: &[Node], one: &Selected<'_>, other: &Selected<'_>) -> bool {
    any_claim(tree, one, &|ours| {
        any_claim(tree, other, &|theirs| ours.start < theirs.end && theirs.start < ours.end)
    })
}

/// An undecided transition counts as leaving its source and all inside it.
#[inline]
fn any_claim(tree: &[Node], selected: &Selected<'_>, test: &impl Fn(NodeIds) -> bool) -> bool {
    match selected.extent {
        Extent::Nothing => false,
        Extent::Undecided => test(tree.span(selected.source)),
        Extent::Inside(within) => test(tree.below(within)),
        Extent::Regions(regions) => {
            for &region in regions {
                if test(tree.span(region)) {
                    return true;
                }
            }
            false
        }
    }
}
