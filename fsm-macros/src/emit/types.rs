//! The machine's struct, and the enums and structs beside it.

use super::generics::{ParamSet, Subset, angled};
use super::names::{ident, unlinted};
use super::{Emitter, number, when};
use crate::syntax::ast::{Attrs, Derive, Events, Field, Shape, Variant};
use fsm_explore::{Kind, MACHINE};
use proc_macro2::{Ident, TokenStream};
use quote::{ToTokens, quote};
use std::ops::Range;

impl Emitter<'_> {
    pub(super) fn machine_type(&self) -> TokenStream {
        let (name, (_, args, _)) = (&self.names.machine, self.model.ast.generics.split_for_impl());
        quote!(#name #args)
    }

    pub(super) fn machine_struct(&self) -> TokenStream {
        let ast = self.model.ast;
        let (vis, name, generics) = (&ast.vis, &ast.root.name, &ast.generics);
        let where_clause = &generics.where_clause;
        let (docs, allow) = (self.machine_docs(), self.allowances());
        let attrs = ast.root.attrs.forwarded.iter().filter(|attr| !attr.is("doc"));
        let state = self.slot_type(MACHINE);
        let state =
            if self.plan.needs.poison { quote!(::core::option::Option<#state>) } else { state };
        let fields =
            ast.root.body.fields.iter().map(|field| self.field_declaration(field, &field.vis));
        let private = self.private_fields().into_iter().map(|(name, ty, _)| quote!(#name: #ty));
        quote! {
            #docs
            #(#attrs)*
            #allow #vis struct #name #generics #where_clause { state: #state, #(#fields,)* #(#private,)* }
        }
    }

    /// The machine's bookkeeping: each field's name, type and starting value.
    pub(super) fn private_fields(&self) -> Vec<(&Ident, TokenStream, TokenStream)> {
        let (core, names, plan) = (self.core, &self.names, self.plan);
        let mut fields = Vec::new();
        if plan.timers.count() > 0 {
            let slots = number(plan.timers.count());
            fields.push((
                &names.timers,
                quote!(#core::runtime::Timers<#slots>),
                quote!(#core::runtime::Timers::stopped()),
            ));
        }
        for &history in &plan.histories {
            fields.push((
                &names.of(history).holder,
                self.history_type(history),
                quote!(#core::runtime::History::EMPTY),
            ));
        }
        if !plan.actions.finishing_regions.is_empty() {
            let count = number(plan.actions.finishing_regions.len());
            fields.push((&names.finished, quote!([bool; #count]), quote!([false; #count])));
        }
        let mut stored = self.params_in(self.model.tree.states());
        if plan.needs.defers {
            let (event, room) =
                (self.event_type_with(Some(&quote!('static))), number(self.model.options.deferred));
            fields.push((
                &names.deferred,
                quote!(#core::runtime::Deferred<#event, #room>),
                quote!(#core::runtime::Deferred::EMPTY),
            ));
            stored.extend(self.event_params());
        }
        if let Some(marker) = self.generics.marker(stored) {
            fields.push((&names.marker, marker, quote!(::core::marker::PhantomData)));
        }
        fields
    }

    pub(super) fn history_type(&self, history: usize) -> TokenStream {
        let (core, id, tree) = (self.core, &self.names.id, &self.model.tree);
        let state = tree.parent(history);
        let is_deep = self.model.kind(history) == Kind::DeepHistory;
        let is_kept = |inner| inner != state && (is_deep || tree.parent(inner) == state);
        let capacity = number(tree.most_at_once(state, &|inner| usize::from(is_kept(inner))));
        quote!(#core::runtime::History<#id, #capacity>)
    }

    fn params_in(&self, states: Range<usize>) -> ParamSet {
        let fields =
            states.filter(|_| !self.generics.is_empty()).flat_map(|s| &self.model.body(s).fields);
        fields.flat_map(|field| self.generics.mentioned(&field.ty.tokens)).collect()
    }

    pub(super) fn subset_in(&self, states: Range<usize>) -> Subset {
        self.generics.subset(self.params_in(states))
    }

    /// The public enum of a state's children.
    pub(super) fn children_type(&self, state: usize) -> TokenStream {
        let name = &self.names.of(state).children;
        let args = angled(&self.subset_in(self.model.tree.below(state)).args);
        quote!(#name #args)
    }

    /// What the machine stores for the active child of `state`.
    pub(super) fn slot_type(&self, state: usize) -> TokenStream {
        if self.plan.needs.leaf_only {
            self.names.id.to_token_stream()
        } else {
            self.children_type(state)
        }
    }

    pub(super) fn region_type(&self, region: usize) -> TokenStream {
        let Some(name) = self.region_struct(region) else { return self.children_type(region) };
        let args = angled(&self.subset_in(self.model.tree.span(region)).args);
        quote!(#name #args)
    }

    /// The name of a region's struct, if it needs one.
    pub(super) fn region_struct(&self, state: usize) -> Option<Ident> {
        let (model, tree) = (self.model, &self.model.tree);
        let is_more_than_an_enum = !model.body(state).fields.is_empty() || tree.is_parallel(state);
        (tree.is_region(state) && is_more_than_an_enum && model.holds_anything(state))
            .then(|| ident(&format!("{}{}Region", model.name(MACHINE), model.name(state))))
    }

    pub(super) fn state_types(&self) -> TokenStream {
        let tree = &self.model.tree;
        let types = tree.states().map(|state| {
            let has_enum = !tree.is_parallel(state) && (!tree.is_leaf(state) || state == MACHINE);
            let region =
                self.region_struct(state).map(|name| self.region_declaration(state, &name));
            let children = when(has_enum, || self.children_declaration(state));
            quote!(#region #children)
        });
        types.collect()
    }

    fn children_declaration(&self, state: usize) -> TokenStream {
        let (vis, name) = (&self.model.ast.vis, &self.names.of(state).children);
        let Subset { params, where_clause, .. } = self.subset_in(self.model.tree.below(state));
        let params = angled(&params);
        let own = &self.model.ast.headers.state_attrs;
        let doc = format!(" The active state in `{}`, with its data.", self.model.name(state));
        let doc = when(own.docs().next().is_none(), || quote!(#[doc = #doc]));
        let attrs = own.forwarded.iter().filter(|attr| !attr.is("derive"));
        let derives = self.state_derives();
        let variants = self.model.tree[state].children.iter().map(|&child| {
            let ast = self.model.states[child].ast;
            let attrs = self.attrs(&ast.attrs, || format!("The `{}` state.", ast.name));
            let (name, members) =
                (&self.names.of(child).variant, self.members(child, &TokenStream::new()));
            let members = when(!members.is_empty(), || quote!({ #(#members),* }));
            quote!(#attrs #name #members)
        });
        quote! { #doc #derives #(#attrs)* #vis enum #name #params #where_clause { #(#variants),* } }
    }

    fn region_declaration(&self, region: usize, name: &Ident) -> TokenStream {
        let vis = &self.model.ast.vis;
        let Subset { params, where_clause, .. } = self.subset_in(self.model.tree.span(region));
        let params = angled(&params);
        let doc = format!(" The `{}` region, with its data.", self.model.name(region));
        let (derives, members) = (self.state_derives(), self.members(region, &quote!(pub)));
        quote! { #[doc = #doc] #derives #vis struct #name #params #where_clause { #(#members),* } }
    }

    /// Those on `states;`, and the standard library's on the machine.
    fn state_derives(&self) -> TokenStream {
        let ast = self.model.ast;
        let mut derives: Vec<Derive<'_>> = ast.headers.state_attrs.derives().collect();
        for derive in ast.root.attrs.derives().filter(|derive| derive.std_name.is_some()) {
            if derives.iter().all(|other| other.std_name != derive.std_name) {
                derives.push(derive);
            }
        }
        let paths = derives.iter().map(|derive| crate::rust::token::stream(derive.path));
        when(!derives.is_empty(), || quote!(#[derive(#(#paths),*)]))
    }

    /// A state's fields, then the generated ones that hold what is inside it.
    fn members(&self, state: usize, vis: &TokenStream) -> Vec<TokenStream> {
        let fields = self.model.body(state).fields.iter().map(|f| self.field_declaration(f, vis));
        let slots = self.slots(state).into_iter().map(|slot| {
            let (attrs, ty) = match slot.region {
                Some(region) => {
                    let ast = self.model.states[region].ast;
                    (
                        self.attrs(&ast.attrs, || format!("The `{}` region.", ast.name)),
                        self.region_type(region),
                    )
                }
                None => (
                    self.doc_if_public(|| "The active state inside.".to_owned()),
                    self.children_type(state),
                ),
            };
            let name = slot.name;
            quote!(#attrs #vis #name: #ty)
        });
        fields.chain(slots).collect()
    }

    fn field_declaration(&self, field: &Field, vis: &TokenStream) -> TokenStream {
        let attrs = self.attrs(&field.attrs, || format!("The `{}` field.", field.name));
        // Defaults read a field before it is stored, which the `dead_code` lint wouldn't count.
        let is_read =
            self.read_while_entering.iter().any(|&id| std::ptr::eq(self.model.field(id), field));
        let (name, ty) = (
            if is_read { unlinted(&field.name.ident) } else { field.name.ident.clone() },
            &field.ty,
        );
        quote!(#attrs #vis #name: #ty)
    }

    /// An item's own attributes, with a doc comment if `missing_docs` would ask for one.
    fn attrs(&self, attrs: &Attrs, doc: impl FnOnce() -> String) -> TokenStream {
        let doc = when(attrs.docs().next().is_none(), || self.doc_if_public(doc));
        let forwarded = &attrs.forwarded;
        quote!(#doc #(#forwarded)*)
    }

    pub(super) fn doc_if_public(&self, doc: impl FnOnce() -> String) -> TokenStream {
        when(self.model.ast.is_public, || {
            let doc = format!(" {}", doc());
            quote!(#[doc = #doc])
        })
    }

    pub(super) fn parts_type(&self) -> TokenStream {
        let (name, args) =
            (&self.names.parts, angled(&self.subset_in(self.model.tree.states()).args));
        quote!(#name #args)
    }

    pub(super) fn parts_struct(&self) -> TokenStream {
        let (vis, name, state) =
            (&self.model.ast.vis, &self.names.parts, self.children_type(MACHINE));
        let Subset { params, where_clause, .. } = self.subset_in(self.model.tree.states());
        let params = angled(&params);
        let doc =
            format!(" `{}` taken apart: its state and its own fields.", self.model.name(MACHINE));
        let state_doc = self.doc_if_public(|| "The active state.".to_owned());
        let fields = self.model.body(MACHINE).fields.iter().map(|field| {
            let doc = self.doc_if_public(|| format!("The machine's `{}` field.", field.name));
            let (vis, name, ty) = (&field.vis, unlinted(&field.name.ident), &field.ty);
            quote!(#doc #vis #name: #ty)
        });
        quote! {
            #[doc = #doc]
            #vis struct #name #params #where_clause { #state_doc pub state: #state, #(#fields,)* }
        }
    }

    fn event_params(&self) -> ParamSet {
        let types: Vec<_> = match &self.model.ast.headers.events {
            Some(Events::Declared { variants, .. }) => {
                variants.iter().flat_map(|v| &v.fields).map(|f| &f.ty).collect()
            }
            Some(Events::Foreign(ty)) => vec![ty],
            None => Vec::new(),
        };
        types.iter().flat_map(|ty| self.generics.mentioned(&ty.tokens)).collect()
    }

    /// The lifetimes that events add to the machine's parameters.
    pub(super) fn event_lifetimes(&self) -> Vec<syn::LifetimeParam> {
        match &self.model.ast.headers.events {
            Some(Events::Declared { lifetimes, .. }) => {
                // Not every function that declares them uses them all.
                let mut lifetimes = lifetimes.clone();
                for own in &mut lifetimes {
                    own.lifetime.set_span(unlinted(&own.lifetime.ident).span());
                }
                lifetimes
            }
            Some(Events::Foreign(ty)) => ty
                .with_named_lifetimes("event")
                .1
                .into_iter()
                .map(syn::LifetimeParam::new)
                .collect(),
            None => Vec::new(),
        }
    }

    pub(super) fn event_type(&self) -> TokenStream {
        self.event_type_with(None)
    }

    /// The events' type, with `lifetime` in place of each lifetime that `events<…>` declares.
    pub(super) fn event_type_with(&self, lifetime: Option<&TokenStream>) -> TokenStream {
        match &self.model.ast.headers.events {
            Some(Events::Declared { lifetimes, .. }) => {
                let own = lifetimes
                    .iter()
                    .map(|own| lifetime.cloned().unwrap_or_else(|| own.lifetime.to_token_stream()));
                let args: Vec<_> =
                    own.chain(self.generics.subset(self.event_params()).args).collect();
                let (name, args) = (&self.names.event, angled(&args));
                quote!(#name #args)
            }
            Some(Events::Foreign(ty)) if lifetime.is_some() => ty.to_token_stream(),
            Some(Events::Foreign(ty)) => ty.with_named_lifetimes("event").0,
            None => quote!(::core::convert::Infallible),
        }
    }

    pub(super) fn event_generics(&self) -> Subset {
        let mut subset = self.generics.subset(self.event_params());
        subset.params.splice(..0, self.event_lifetimes().iter().map(ToTokens::to_token_stream));
        subset
    }

    pub(super) fn event_enum(&self) -> TokenStream {
        let Some(Events::Declared { attrs, variants, .. }) = &self.model.ast.headers.events else {
            return TokenStream::new();
        };
        let (vis, name) = (&self.model.ast.vis, &self.names.event);
        let Subset { params, where_clause, .. } = self.event_generics();
        let params = angled(&params);
        let attrs = self.attrs(attrs, || format!("The events of `{}`.", self.model.name(MACHINE)));
        let variants = variants.iter().map(|variant| self.event_variant(variant));
        quote! { #attrs #vis enum #name #params #where_clause { #(#variants),* } }
    }

    fn event_variant(&self, variant: &Variant) -> TokenStream {
        let name = &variant.name;
        let attrs = self.attrs(&variant.attrs, || format!("The `{name}` event."));
        let fields = variant.fields.iter().map(|field| {
            let (forwarded, ty) = (&field.attrs.forwarded, &field.ty);
            let Some(name) = &field.name else { return quote!(#(#forwarded)* #ty) };
            let attrs = self.attrs(&field.attrs, || format!("The `{name}` field."));
            quote!(#attrs #name: #ty)
        });
        let fields = match variant.shape {
            Shape::Unit => TokenStream::new(),
            Shape::Tuple => quote!((#(#fields),*)),
            Shape::Struct => quote!({ #(#fields),* }),
        };
        let discriminant = variant.discriminant.as_ref().map(|value| quote!(= #value));
        quote!(#attrs #name #fields #discriminant)
    }
}
