//! The public methods that run no user code.

use super::Printer;
use crate::program::{Completeness, Storage};
use crate::writer::{Writer, when};
use fsm_chart::{MACHINE, NodeId, Tree};

impl Printer<'_> {
    pub(super) fn queries(&self, out: &mut Writer) {
        let (layout, is_stub) = (self.layout, self.program.completeness == Completeness::Stub);
        let check = when(layout.can_be_poisoned(), "self.state.check($name);");
        // rustc inlines by itself what calls nothing.
        let inline = when(layout.storage != Storage::Enums, "#[inline]");
        put!(
            out,
            r##"#[doc = " The active state, with its data."] #inline pub fn state(&self) -> &$State {"##,
            inline
        );
        match layout.storage {
            Storage::Enums => put!(out, "&self.state"),
            Storage::Option => put!(out, "self.state.check($name)"),
            Storage::LeafId => {
                put!(out, "match self.state");
                self.leaf_arms(out, Some("&"));
            }
        }
        put!(
            out,
            r##"} #[doc = " Whether the state is active, at any depth."] #[inline] pub fn is_in(&self, id: $Id) -> bool {"##
        );
        if is_stub {
            put!(out, "loop {}")
        } else {
            self.is_in_body(out)
        }
        put!(
            out,
            r##"}
            #[doc = " The active states, in written order."]
            pub fn active(&self) -> $core::Active<'_, Self> { #check $core::Active::of(self) }
            #[doc = " The time until the next timer fires."]
            #inline pub fn next_timeout(&self) -> $Option<$Duration> { #check #timeout }
            #[doc = " Whether a final state directly in the machine has been entered."]
            #inline pub fn is_finished(&self) -> bool {"##,
            check,
            when(layout.timer_slots > 0 || layout.is_parent(), "#[inline]"),
            check,
            match layout.timer_slots {
                _ if layout.is_parent() => "$child::family::next_timeout(self)",
                0 => "$None",
                _ => "self.$timers.next_timeout()",
            },
            when(layout.can_be_poisoned(), "#[inline]"),
        );
        put!(out, check);
        self.is_in_final(out, "$state", MACHINE);
        put!(
            out,
            r##"}
            #[doc = " Whether a panic or a dropped future cut short a transition that owned a state's data."]
            pub fn is_poisoned(&self) -> bool { #is_poisoned }"##,
            match layout.can_be_poisoned() {
                _ if layout.is_parent() => "$child::family::is_poisoned(self)",
                true => "self.state.is_poisoned()",
                false => "false",
            }
        );
    }

    fn is_in_body(&self, out: &mut Writer) {
        let (mut has_regions, mut is_nested) = (false, false);
        for state in self.tree.below(MACHINE) {
            has_regions |= self.tree.is_parallel(state);
            is_nested |= !self.tree.is_leaf(state);
        }
        let place = if self.layout.can_be_poisoned() { "self.state()" } else { "self.state" };
        if has_regions {
            put!(out, "match id {");
            for state in self.tree.below(MACHINE) {
                put!(out, "$Id::#state =>", self.layout[state].variant);
                self.is_in_any(out, place, &[state]);
                put!(out, ",");
            }
            return put!(out, "}");
        }
        put!(out, if is_nested { "let leaf =" } else { "id ==" });
        if self.layout.storage == Storage::LeafId {
            put!(out, place);
        } else {
            put!(out, "match #place", place);
            self.leaf_arms(out, None);
        }
        if !is_nested {
            return;
        }
        put!(out, "; match id {");
        for state in self.tree.below(MACHINE) {
            let name = |state: usize| &self.layout[NodeId::at(state)].variant;
            let inner = self.tree.below(state);
            if inner.size() > 0 {
                put!(
                    out,
                    "$Id::#state => ($Id::#first..=$Id::#last).contains(&leaf),",
                    *name(state.index()),
                    *name(inner.start),
                    *name(inner.end - 1)
                );
            }
        }
        put!(out, "_ => id == leaf }");
    }

    pub(super) fn parts_method(&self, out: &mut Writer) {
        put!(
            out,
            r##"#[doc = " Takes the machine apart, running no `exit`."] pub fn into_parts(self) -> $Parts { $PartsStruct { state:"##
        );
        match self.layout.storage {
            Storage::Enums => put!(out, "self.state"),
            Storage::Option => put!(out, "self.state.into_state($name)"),
            Storage::LeafId => {
                put!(out, "match self.state");
                self.leaf_arms(out, Some(""));
            }
        }
        for field in self.layout[MACHINE].fields {
            let name = self.layout[field].name.unlinted();
            put!(out, ", #name: self.#name", name, name);
        }
        put!(out, "} }");
    }
}
