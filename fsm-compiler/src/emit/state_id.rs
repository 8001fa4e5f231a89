//! The enum of all states' names.

use super::docs::{doc, doc_if_public};
use super::names::RESULT;
use super::{Emitter, Names, number, types, when};
use fsm_chart::{MACHINE, Tree};
use proc_macro2::TokenStream;
use quote::quote;

pub fn items(cx: &Emitter<'_>) -> TokenStream {
    let (Names { core, rt, vis, id, label, .. }, states) = (&cx.names, cx.tree.below(MACHINE));
    let doc = doc(&format!("The states of `{label}` at any depth, without their data."));
    let docs =
        states.map(|state| doc_if_public(cx, &format!("The `{}` state.", cx.model.name(state))));
    let declared = states.map(|state| types::declared_name(cx, cx.model.name(state)));
    let (variants, texts) = (
        states.map(|state| &cx.names[state].variant),
        states.map(|state| &cx.model.name(state).text),
    );
    let former_names = states.flat_map(|state| {
        let (id, formers) = (cx.names.id_of(state), cx.model[state].attrs.texts("was"));
        formers.into_iter().map(move |(former, _)| quote!((#former, #id)))
    });
    let (style, tree) =
        (types::any_style(cx), when(cx.plan.routes.needs_tree(cx.model), || tree(cx)));
    quote! {
        #doc #style
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #vis enum #id { #(#docs #declared,)* }

        impl #id {
            #[doc = " Every state, in written order."]
            pub const ALL: &'static [Self] = &[#(Self::#variants),*];
            #tree
            #[doc = " The state's name as written."]
            pub const fn name(self) -> &'static str {
                const NAMES: &[&str] = &[#(#texts),*];
                NAMES[self as usize]
            }
        }

        impl #core::StateId for #id {
            const ALL: &'static [Self] = Self::ALL;
            fn name(self) -> &'static str { Self::name(self) }
            fn index(self) -> usize { self as usize }
        }

        impl ::core::fmt::Display for #id {
            fn fmt(&self, f: &mut ::core::fmt::Formatter<'_>) -> ::core::fmt::Result {
                f.pad(self.name())
            }
        }

        impl ::core::str::FromStr for #id {
            type Err = #core::UnknownState;
            fn from_str(name: &str) -> #RESULT<Self, #core::UnknownState> {
                #rt::parse_state(name)
            }
        }

        #core::__optional_traits!(#id, [#(#former_names),*]);
    }
}

/// How the states nest, for a search at run time.
fn tree(cx: &Emitter<'_>) -> TokenStream {
    let (rt, nodes) = (&cx.names.rt, cx.tree.states().map(|state| cx.tree.node(state)));
    let parents = nodes.clone().map(|node| number(node.parent.index()));
    let holds = nodes.map(|node| number(node.holds.into()));
    quote! {
        const __TREE: &'static [#rt::Node] = {
            use #rt::Node;
            &[#(Node::new(#parents, #holds)),*]
        };
    }
}
