//! The enum of all states' names.

use super::Printer;
use super::types::{any_style, doc};
use crate::writer::{Text, Writer};
use fsm_chart::{MACHINE, NodeId, Tree};

impl Printer<'_> {
    pub(super) fn id(&self, out: &mut Writer, state: NodeId) {
        put!(out, "$Id::#state", self.layout[state].variant);
    }

    pub(super) fn state_id(&self, out: &mut Writer) {
        let states = self.tree.below(MACHINE);
        doc(
            out,
            format_args!("The states of `{}` at any depth, without their data.", self.machine),
        );
        any_style(out);
        put!(
            out,
            "#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)] $vis enum $Id {"
        );
        for state in states {
            let name = self.layout[state].name;
            self.doc_if_public(out, format_args!("The `{name}` state."));
            name.declare(out);
            put!(out, ",");
        }
        put!(
            out,
            r##"} impl $Id { #[doc = " Every state, in written order."] pub const ALL: &'static [Self] = &["##
        );
        for state in states {
            put!(out, "Self::#state,", self.layout[state].variant);
        }
        put!(out, "];");
        if self.program.searches {
            put!(out, "const __TREE: &'static [$rt::Node] = { use $rt::Node; &[");
            for state in self.tree.states() {
                let node = self.tree.node(state);
                put!(out, "Node::new(#parent, #holds),", node.parent.index(), node.holds as usize);
            }
            put!(out, "] };");
        }
        put!(
            out,
            r##"#[doc = " The state's name as written."] pub const fn name(self) -> &'static str { const NAMES: &[&str] = &["##
        );
        for state in states {
            put!(out, "#name,", Text(&self.layout[state].name.text));
        }
        put!(
            out,
            "]; NAMES[self as usize] } }
            impl $core::StateId for $Id {
                const ALL: &'static [Self] = Self::ALL;
                fn name(self) -> &'static str { Self::name(self) }
                fn index(self) -> usize { self as usize }
            }
            impl ::core::fmt::Display for $Id {
                fn fmt(&self, f: &mut ::core::fmt::Formatter<'_>) -> ::core::fmt::Result {
                    f.pad(self.name())
                }
            }
            impl ::core::str::FromStr for $Id {
                type Err = $core::UnknownState;
                fn from_str(name: &str) -> $Result<Self, $core::UnknownState> {
                    $rt::parse_state(name)
                }
            }
            $core::__optional_traits!($Id, ["
        );
        for state in states {
            for &(former, _) in &self.layout[state].attrs.texts("was") {
                put!(out, "(#former, $Id::#state),", Text(former), self.layout[state].variant);
            }
        }
        put!(out, "]);");
    }
}
