//! The trees of futures that a machine gives a runner, and the way back for their results.

mod deliver;
mod durable;
mod root;

use super::body::{Body, Time};
use super::children::Child;
use super::names::{ERR, NONE, OK, OPTION, PHANTOM, Placed, SOME};
use super::traits::{self, Context};
use super::walk::{self, StateCode};
use super::{
    Emitter, Names, activities, borrows, code, generics, number, pauses, recording, trace, when,
};
use crate::flow::{Borrows, Mode};
use crate::plan::Part;
use fsm_chart::{ActivityId, ChildId, Lending, MACHINE, NodeId};
use proc_macro2::{Ident, TokenStream};
use quote::{format_ident, quote, quote_spanned};

/// Writes the code that a runner needs from a machine. The runner may be the machine's own, or that
/// of a parent.
pub struct Runner<'a> {
    cx: &'a Emitter<'a>,
    /// The type of the results of the machine's futures and its children's.
    pub delivery: TokenStream,
    context: Context,
}

/// How long code may keep the context.
#[derive(Clone, Copy)]
enum Kept {
    NotAtAll,
    WhileWaiting,
    WhileActive,
}

impl<'a> Runner<'a> {
    /// Returns `None` if the machine needs no such code. Every parent needs it, since any child may
    /// have futures.
    pub fn new(cx: &'a Emitter<'a>) -> Option<Self> {
        let (run, arguments) = (&cx.names.run, generics::all_arguments(&cx.model.generics, &[]));
        let is_wanted =
            cx.features.run && cx.plan.is_whole() && (cx.model.wants_runner() || cx.uses.children);
        is_wanted.then(|| Runner {
            cx,
            delivery: quote!(__Delivery #arguments),
            context: Context::new(cx, quote!(#run::EmptyContext)),
        })
    }

    /// Declares `__Delivery`, the type of the futures' results. The user's types may be private, so
    /// they are in a private field.
    pub fn delivery_type(&self) -> TokenStream {
        let (cx, all) = (self.cx, &self.cx.model.generics);
        let Names { child, run, allow, vis, machine, where_clause, events, .. } = &cx.names;
        let (generics, arguments, event) = (
            generics::declared(all, &[], &[]),
            generics::all_arguments(all, &[]),
            events.with_lifetime("static"),
        );
        let own_variant =
            when(cx.uses.activities > 0, || quote!(Own(#run::ActivityResult<#event>),));
        let children = cx.model.all_children().map(|id| {
            let (Child { ty, key_type, placed: Placed { span, child, .. }, .. }, source) =
                (Child::new(cx, id), source(cx, id));
            quote_spanned!(span=> #source((#key_type, #child::DeliveryOf<#ty>)),)
        });
        let unused = when(
            !all.params.is_empty(),
            || quote!(Unused(#child::NoFutures, #PHANTOM<fn() -> #machine>)),
        );
        quote! {
            #allow #vis struct __Delivery #generics(__Source #arguments) #where_clause;
            #allow enum __Source #generics #where_clause { #own_variant #(#children)* #unused }
        }
    }

    pub fn impls(&self) -> TokenStream {
        let (
            Runner { cx, delivery, context: Context { ty: context, lifetimes } },
            Names { run, machine, .. },
        ) = (self, &self.cx.names);
        let header =
            traits::hidden_impl(cx, lifetimes, &[], &quote!(#run::MakeFutures<#machine, #context>));
        let (slots, listeners) = (self.slots(), self.listeners());
        let root = when(cx.model.wants_runner(), || self.root_impls());
        let durable = when(cx.model.options.durable, || self.durable_impls());
        quote! {
            #header {
                #[inline]
                fn slots<'runner>(_: #PHANTOM<(&'runner Self, &'runner #context)>)
                    -> impl #run::StartTasks<'runner, Self, #context, Delivery = #delivery>
                {
                    #slots
                }

                #[inline]
                fn listeners<'listening>(machine: &'listening mut Self, context: #OPTION<&'listening #context>)
                    -> impl #run::PollTree<Delivery = #delivery>
                {
                    #listeners
                }
            }
            #root #durable
        }
    }

    /// A tree that holds the machine's own leaves, if there are any, and then each child's tree.
    /// Each is tagged with its variant of `__Source`.
    fn tagged_tree(
        &self,
        own_leaves: &[TokenStream],
        child: impl Fn(ChildId) -> TokenStream,
        untag: impl Fn(&Ident) -> TokenStream,
    ) -> TokenStream {
        let (cx, run, delivery) = (self.cx, &self.cx.names.run, &self.delivery);
        let own_leaves =
            (!own_leaves.is_empty()).then(|| (format_ident!("Own"), tree(cx, own_leaves)));
        let parts = own_leaves
            .into_iter()
            .chain(cx.model.all_children().map(|id| (source(cx, id), child(id))));
        let parts = parts.map(|(variant, part)| {
            let untag = untag(&variant);
            quote!(#run::tagged(#part, |delivery| -> #delivery { __Delivery(__Source::#variant(delivery)) }, #untag))
        });
        tree(cx, &Vec::from_iter(parts))
    }

    /// A slot for each task and listener, and the children's slots.
    fn slots(&self) -> TokenStream {
        let (cx, run, delivery) = (self.cx, &self.cx.names.run, &self.delivery);
        let slot = |activity: ActivityId| {
            let index = number(activity.index());
            if cx.model[activity].listens {
                quote!(#run::listener_slot(#index))
            } else {
                self.task_slot(activity)
            }
        };
        let untag = |variant: &Ident| quote!(|delivery: #delivery| match delivery.0 { __Source::#variant(own) => #OK(own), other => #ERR(__Delivery(other)) });
        self.tagged_tree(
            &Vec::from_iter(cx.model.all_activities().map(slot)),
            |child| self.child_slots(child),
            untag,
        )
    }

    fn task_slot(&self, task: ActivityId) -> TokenStream {
        let (cx, activity, context) = (self.cx, &self.cx.model[task], &self.context.ty);
        let f = Body::new(cx).without_self().with_time(Time::BetweenCalls);
        let report = trace::report_between_calls(&f, trace::Step::StartTask(task));
        let (borrow, future) = (activities::borrow(&f, task), activities::future(&f, task));
        let kept = if cx.chart.activities[task.index()].borrows_context {
            Kept::WhileActive
        } else {
            Kept::NotAtAll
        };
        let name = when(f.needs().context, || name_context(cx, kept));
        let (id, index) = (cx.names.id_of(activity.state), number(task.index()));
        let state = if activity.state == MACHINE { quote!(#NONE) } else { quote!(#SOME(#id)) };
        let Placed { span, run, .. } = cx.names.placed(cx.model[activity.future].code.site().start);
        let make = quote_spanned! {span=>
            |lent: #run::FieldsAndMutContextAreNotForATaskToKeep<'_, 'runner, Self, #context>| {
                let (machine, context) = (lent.0, lent.1);
                #name #report #borrow #future
            }
        };
        let run = &cx.names.run;
        quote!(#run::task(#index, #state, #make))
    }

    fn child_slots(&self, id: ChildId) -> TokenStream {
        let (cx, context) = (self.cx, &self.context.ty);
        let (f, callee) = (Body::new(cx).without_self(), Child::new(cx, id));
        let fields = [cx.model[id].field].into_iter().chain(cx.model[id].lender).map(Part::Field);
        let (Child { ty, holder, .. }, Placed { span, run, .. }) = (&callee, &callee.placed);
        let trees = match &cx.model[id].key {
            None => "single",
            Some(key) if key.room.is_empty() => "unlimited",
            Some(_) => "keyed",
        };
        let trees = Ident::new(trees, *span);
        let start = TokenStream::from_iter([
            borrows::borrow(&f, &Borrows::of_parts(fields, Mode::Mutable)),
            start_tasks(&f, &callee),
        ]);
        let (path, start) = (&cx.names.run, f.if_in(cx.model.child_state(id), start));
        let start = quote!(|machine: &mut Self, context: #path::Access<'_, 'runner, #context>, start_child| { #start });
        let find = find_holder(&Body::new(cx).without_self(), &callee);
        quote_spanned! {*span=>
            #run::child(
                #run::#trees::<#holder::Key, _>(|| <#run::FuturesOf<#ty> as #run::MakeFutures<#ty, _>>::slots(::core::marker::PhantomData)),
                #find,
                #start
            )
        }
    }

    /// The body of `listeners`. The pauses and the guards come first, since the futures then hold the fields.
    fn listeners(&self) -> TokenStream {
        let (cx, run) = (self.cx, &self.cx.names.run);
        let f = Body::new(cx).without_self().awaiting_if(false).with_time(Time::BetweenCalls);
        let pauses = cx.model.pausing_states().map(|state| {
            let (flag, is_paused) =
                (variable("is_paused", state.index()), pauses::is_paused(&f, state));
            quote!(let #flag = #is_paused;)
        });
        let own = cx.model.all_activities().filter(|&activity| cx.model[activity].listens);
        let futures: Vec<_> = own.map(|activity| variable("listener", activity.index())).collect();
        let guarded =
            cx.model.all_activities().filter(|&activity| cx.model[activity].guard.is_some());
        let flags = guarded.map(|activity| variable("is_wanted", activity.index()));
        let of_children = cx.model.all_children().map(|id| {
            let (name, holder) = (
                variable("listeners", id.index()),
                if cx.model[id].key.is_some() { quote!(Many) } else { quote!(One) },
            );
            quote!(let mut #name = #run::#holder::NONE;)
        });
        let guards = walk::each_unpaused_state(&f, |state| {
            cx.model[state].activities.filter_map(|activity| ask_listener(&f, activity)).collect()
        });
        let listen = walk::each_active_state(&f, |state| listen_in(&f, state));
        let tree = self.tagged_tree(
            &futures,
            |child| variable("listeners", child.index()),
            |_| quote!(()),
        );
        quote! {
            #(let mut #futures = ::core::option::Option::None;)*
            #(let mut #flags = false;)*
            #(#of_children)*
            #(#pauses)*
            #guards #listen #tree
        }
    }
}

/// The variant of `__Source` for a child's results.
fn source(cx: &Emitter<'_>, child: ChildId) -> Ident {
    format_ident!("In_{}", cx.names[child])
}

fn variable(stem: &str, number: usize) -> TokenStream {
    let name = format_ident!("{stem}_{number}");
    quote!(#name)
}

/// A balanced tree, as rustc follows types only so deep.
fn tree(cx: &Emitter<'_>, leaves: &[TokenStream]) -> TokenStream {
    let run = &cx.names.run;
    match leaves {
        [] => quote!(#run::nothing()),
        [only] => only.clone(),
        _ => {
            let (left, right) = leaves.split_at(leaves.len() / 2);
            let (left, right) = (tree(cx, left), tree(cx, right));
            quote!(#run::Both::of(#left, #right))
        }
    }
}

/// Gives the variable `context` the name that the chart has for it.
fn name_context(cx: &Emitter<'_>, kept: Kept) -> TokenStream {
    let Some(context) = &cx.model.context else { return TokenStream::new() };
    let name = &context.name;
    let binding = match kept {
        Kept::NotAtAll if context.mutable => quote!(let #name = context.mutable();),
        Kept::NotAtAll => quote!(let #name = context.shared();),
        Kept::WhileActive => quote!(let #name = context.lasting();),
        Kept::WhileWaiting => quote!(let #SOME(#name) = context else { ::core::unreachable!() };),
    };
    quote!(#binding let _ = &#name;)
}

fn ask_listener(f: &Body<'_>, listener: ActivityId) -> Option<StateCode> {
    let guard = f.model[listener].guard.as_ref()?.test;
    let name = when(f.model[guard].names_context, || name_context(f, Kept::WhileWaiting));
    let (flag, test) = (variable("is_wanted", listener.index()), code::expression(f, guard));
    Some(StateCode::Borrowing(
        Borrows::of_code(f.model, [guard], Mode::Shared),
        quote!(#name #flag = #test;),
    ))
}

/// Makes the futures of a state's listeners, and of those in its children.
fn listen_in(f: &Body<'_>, state: NodeId) -> Vec<StateCode> {
    let listeners = f.model[state]
        .activities
        .filter(|&activity| f.model[activity].listens)
        .map(|activity| listen(f, activity));
    let all = listeners.chain(f.model[state].children.map(|child| listen_to_children(f, child)));
    let is_paused = f.model.pausing_state(state).map(|state| variable("is_paused", state.index()));
    let unless_paused = |(borrows, code)| match &is_paused {
        Some(is_paused) => StateCode::Borrowing(borrows, quote!(if !#is_paused { #code })),
        None => StateCode::Borrowing(borrows, code),
    };
    all.map(unless_paused).collect()
}

fn listen(f: &Body<'_>, listener: ActivityId) -> (Borrows, TokenStream) {
    let (Names { run, activities, deferred, .. }, activity, index) =
        (&f.names, &f.model[listener], number(listener.index()));
    let earlier = (0..listener.index()).map(|_| quote!(_));
    let has_room = when(f.uses.defers, || quote!(&& machine.#deferred.has_extra_room(#index)));
    let is_wanted = activity.guard.iter().map(|_| variable("is_wanted", listener.index()));
    let name = when(f.model[activity.future].names_context, || name_context(f, Kept::WhileWaiting));
    let (variable, future) =
        (variable("listener", listener.index()), activities::future(f, listener));
    let code = quote! {
        let [#(#earlier,)* ref mut own, ..] = machine.#activities.0;
        if own.may_listen() #has_room #(&& #is_wanted)* {
            #variable = #SOME(#run::listener(#index, own, { #name #future }));
        }
    };
    (Borrows::of_code(f.model, [activity.future], Mode::Mutable), code)
}

/// A closure that gives the holder of a child whose state is active.
fn find_holder(f: &Body<'_>, child: &Child<'_>) -> TokenStream {
    let (name, state) = (child.name, f.model.child_state(child.id));
    let field = Borrows::of_parts([Part::Field(f.model[child.id].field)], Mode::Mutable);
    let borrow = borrows::borrow(f, &field);
    if state == MACHINE {
        return quote!(|machine: &mut Self| { #borrow #SOME(#name) });
    }
    let is_active = f.is_in(state);
    quote!(|machine: &mut Self| if #is_active { #borrow #SOME(#name) } else { #NONE })
}

/// The child's context, taken from the place that its parent lends, as `&` or `&mut`.
fn narrowed(f: &Body<'_>, child: &Child<'_>, is_mutable: bool) -> TokenStream {
    let (method, borrow) =
        if is_mutable { ("mutable", quote!(&mut)) } else { ("shared", quote!(&)) };
    let run = &f.names.run;
    child.lend_context(
        f,
        &quote!(#run::NarrowContext<_, _>),
        method,
        &borrow,
        quote!(#borrow [(); 0]),
    )
}

/// Starts the tasks of each child in a holder.
fn start_tasks(f: &Body<'_>, callee: &Child<'_>) -> TokenStream {
    let (Child { holder, name, .. }, Placed { span, run, .. }) = (callee, &callee.placed);
    let start_each = |access: &str| {
        let (context, access) =
            (narrowed(f, callee, access == "Mutable"), Ident::new(access, *span));
        let start =
            quote_spanned!(*span=> start_child(key, child, #run::Access::#access(#context)));
        let start = recording::in_child_span(f, callee, start, false);
        quote_spanned!(*span=> #holder::each_unstarted(#name, |key, child| #start);)
    };
    let name = name_context(f, Kept::NotAtAll);
    match (f.model.lending(callee.id), &f.model.context) {
        (Lending::SharedContext, Some(context)) => {
            let (run, context, lasting, shared) =
                (&f.names.run, &context.name, start_each("Lasting"), start_each("Shared"));
            quote!(if let #run::Access::Lasting(#context) = context { #lasting } else { #name #shared })
        }
        (Lending::MutableContext, _) => TokenStream::from_iter([name, start_each("Mutable")]),
        _ => start_each("Mutable"),
    }
}

fn listen_to_children(f: &Body<'_>, id: ChildId) -> (Borrows, TokenStream) {
    let (callee, lending) = (Child::new(f, id), f.model.lending(id));
    let (ty, narrowed, path) = (callee.ty, narrowed(f, &callee, false), &f.names.run);
    let context = match (lending, f.model.context.as_ref().map(|context| &context.name)) {
        (Lending::ListenedField, _) => {
            quote!(<#path::FuturesOf<#ty> as #path::WithholdContext<_>>::context())
        }
        (Lending::SharedContext | Lending::MutableContext, Some(name)) => {
            quote!(match context { #SOME(#name) => #SOME(#narrowed), #NONE => #NONE })
        }
        _ => quote!(#SOME(#narrowed)),
    };
    let (Placed { span, run, .. }, listeners) = (&callee.placed, variable("listeners", id.index()));
    let add = quote_spanned! {*span=>
        #listeners.add(::core::clone::Clone::clone(key), <#run::FuturesOf<#ty> as #run::MakeFutures<#ty, _>>::listeners(child, #context));
    };
    let lender = f.model[id].lender.filter(|_| lending == Lending::Field);
    let borrows = Borrows::of_parts([Part::Field(f.model[id].field)], Mode::Mutable)
        .and_parts(lender.map(Part::Field), Mode::Shared);
    let Child { holder, name, .. } = &callee;
    (borrows, quote_spanned!(*span=> for (key, child) in #holder::with_listeners(#name) { #add }))
}
