//! The way from the machine down to a state, as a pattern that may lend what lies on it.

use super::Printer;
use crate::program::{Form, Loan, Mode, Part, Source, Storage};
use crate::writer::{Piece, Writer, when};
use fsm_chart::{MACHINE, NodeId, Tree};

/// What a pattern has to say: that `goal` is active, and what it lends.
#[derive(Clone, Copy)]
pub(super) struct Reach<'l> {
    pub goal: NodeId,
    pub loans: &'l [Loan],
}

impl Reach<'_> {
    pub fn to(goal: NodeId) -> Self {
        Reach { goal, loans: &[] }
    }

    fn loan_of(self, part: Part) -> Option<Loan> {
        for loan in self.loans {
            if loan.part == part && loan.source == Source::Matched {
                return Some(*loan);
            }
        }
        None
    }
}

impl Printer<'_> {
    /// The path of a variant or a region's struct.
    pub(super) fn constructor(&self, out: &mut Writer, state: NodeId) {
        let own = &self.layout[state];
        if own.form == Form::Struct {
            own.struct_name.write(out);
        } else {
            put!(
                out,
                "#children::#variant",
                self.layout[self.tree.parent(state)].enum_name,
                own.variant
            );
        }
    }

    pub(super) fn member(&self, out: &mut Writer, part: Part) {
        match part {
            Part::Field(field) => self.layout[field].name.write(out),
            Part::Child(_) => put!(out, "state"),
            Part::Region(region) => self.layout[region].member.write(out),
        }
    }

    /// The variable for a part, which can't be confused with another state's.
    pub(super) fn local(&self, part: Part) -> &String {
        match part {
            Part::Field(field) => &self.layout[field].local,
            Part::Child(state) => &self.layout[state].inner,
            Part::Region(region) => &self.layout[region].holder,
        }
    }

    /// A state inside `outer` that the pattern has to go into, or else `outer`.
    fn next_inside(&self, outer: NodeId, reach: Reach<'_>) -> NodeId {
        if self.tree.is_inside(reach.goal, outer) {
            return self.tree.child_towards(outer, reach.goal);
        }
        for loan in reach.loans {
            let owner = self.layout.owner(loan.part);
            if loan.source == Source::Matched && self.tree.is_inside(owner, outer) {
                return self.tree.child_towards(outer, owner);
            }
        }
        outer
    }

    /// Matches the active child of `state`, in the public enums.
    pub(super) fn child_pattern(&self, out: &mut Writer, state: NodeId, reach: Reach<'_>) {
        match (reach.loan_of(Part::Child(state)), self.next_inside(state, reach)) {
            (Some(loan), _) => self.binding(out, loan),
            (None, child) if child == state => put!(out, "_"),
            (None, child) => self.state_pattern(out, child, reach),
        }
    }

    fn state_pattern(&self, out: &mut Writer, state: NodeId, reach: Reach<'_>) {
        if self.layout[state].form == Form::Enum {
            return self.child_pattern(out, state, reach);
        }
        self.constructor(out, state);
        let mut unlisted = self.member_count(state);
        if unlisted == 0 {
            return;
        }
        put!(out, "{");
        for field in self.layout[state].fields {
            if let Some(loan) = reach.loan_of(Part::Field(field)) {
                self.binding(out, loan);
                put!(out, ",");
                unlisted -= 1;
            }
        }
        if self.tree.is_parallel(state) {
            for region in self.tree.children(state) {
                unlisted -= self.region_member(out, region, reach) as usize;
            }
        } else if self.is_wanted_inside(state, reach) {
            put!(out, "state:");
            self.child_pattern(out, state, reach);
            put!(out, ",");
            unlisted -= 1;
        }
        put!(out, "#rest }", when(unlisted > 0, ".."));
    }

    fn is_wanted_inside(&self, state: NodeId, reach: Reach<'_>) -> bool {
        reach.loan_of(Part::Child(state)).is_some() || self.next_inside(state, reach) != state
    }

    /// Says whether the pattern has anything to say of the region.
    fn region_member(&self, out: &mut Writer, region: NodeId, reach: Reach<'_>) -> bool {
        let (own, whole) = (&self.layout[region], reach.loan_of(Part::Region(region)));
        let mut is_wanted = self.next_inside(region, reach) != region;
        for loan in reach.loans {
            is_wanted |= loan.source == Source::Matched && self.layout.owner(loan.part) == region;
        }
        if own.form == Form::Nothing || !is_wanted && whole.is_none() {
            return false;
        }
        put!(out, "#member:", own.member);
        if let Some(loan) = whole {
            self.binding(out, loan)
        } else {
            self.state_pattern(out, region, reach)
        }
        put!(out, ",");
        true
    }

    /// A field's binding names the field too.
    pub(super) fn binding(&self, out: &mut Writer, loan: Loan) {
        let mode = match loan.mode {
            Mode::Shared => "ref",
            Mode::Mutable => "ref mut",
            Mode::Moved | Mode::KeptMutable => "mut",
            Mode::Kept => "",
        };
        match (loan.part, loan.mode) {
            (Part::Field(field), _)
                if loan.unpack.is_some() || matches!(loan.mode, Mode::Kept | Mode::KeptMutable) =>
            {
                put!(
                    out,
                    "#name: #mode #local",
                    *self.layout[field].name,
                    mode,
                    self.layout[field].local
                );
            }
            (Part::Field(field), _) => put!(out, "#mode #name", mode, *self.layout[field].name),
            (part, _) => put!(out, "#mode #local", mode, *self.local(part)),
        }
    }

    /// Matches what the machine stores while `state` is active.
    pub(super) fn stored_pattern(&self, out: &mut Writer, reach: Reach<'_>) {
        if self.layout.storage != Storage::LeafId {
            return self.child_pattern(out, MACHINE, reach);
        }
        let mut joint = "";
        for leaf in self.tree.span(reach.goal) {
            if self.tree.is_leaf(leaf) {
                put!(
                    out,
                    "#or $Id::#leaf",
                    std::mem::replace(&mut joint, "|"),
                    self.layout[leaf].variant
                );
            }
        }
    }

    /// Whether the state in `place` is one of these.
    pub(super) fn is_in_any(&self, out: &mut Writer, place: &str, states: &[NodeId]) {
        // Clippy asks for alternatives that share a prefix to be nested, even in a macro's output.
        let mut are_alternatives = true;
        for &state in states {
            are_alternatives &=
                self.layout.storage == Storage::LeafId || self.tree.parent(state) == MACHINE;
        }
        let [first, rest @ ..] = states else { return put!(out, "false") };
        let is_loose = !are_alternatives && !rest.is_empty();
        put!(out, "#open ::core::matches!(#place,", when(is_loose, "("), place);
        self.stored_pattern(out, Reach::to(*first));
        for &state in rest {
            if are_alternatives {
                put!(out, "|")
            } else {
                put!(out, ") || ::core::matches!(#place,", place)
            }
            self.stored_pattern(out, Reach::to(state));
        }
        put!(out, ") #close", when(is_loose, ")"));
    }

    /// Whether `state` is in one of its own final states.
    pub(super) fn is_in_final(&self, out: &mut Writer, place: &str, state: NodeId) {
        let mut finals = Vec::new();
        for child in self.tree.children(state) {
            if self.tree.is_final(child) {
                finals.push(child);
            }
        }
        self.is_in_any(out, place, &finals);
    }

    /// Arms from each leaf in the public enums to its id, or with a `prefix` the other way round.
    pub(super) fn leaf_arms(&self, out: &mut Writer, prefix: Option<&str>) {
        put!(out, "{");
        let mut is_nested = false;
        for leaf in self.tree.below(MACHINE) {
            if !self.tree.is_leaf(leaf) {
                is_nested = true;
            } else if let Some(prefix) = prefix {
                put!(out, "$Id::#leaf => #prefix", self.layout[leaf].variant, prefix);
                self.child_pattern(out, MACHINE, Reach::to(leaf));
                put!(out, ",");
            } else {
                self.child_pattern(out, MACHINE, Reach::to(leaf));
                put!(out, "=> $Id::#leaf,", self.layout[leaf].variant);
            }
        }
        put!(out, "#rest }", when(is_nested && prefix.is_some(), "_ => $unreachable"));
    }
}
