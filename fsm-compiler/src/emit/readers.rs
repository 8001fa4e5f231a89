//! The methods for looking at a state's field, child or timer.

use super::body::Body;
use super::methods::unless_stub;
use super::names::{DURATION, NONE, OPTION, Placed, SOME};
use super::patterns::{self, Reach};
use super::{Emitter, number, when};
use crate::flow::{Borrows, Mode};
use crate::ids::FieldId;
use crate::model::{Readable, Subject};
use crate::plan::Part;
use crate::rust::Type;
use crate::rust::token::stream;
use fsm_chart::MACHINE;
use proc_macro2::TokenStream;
use quote::{quote, quote_spanned};

pub fn methods(cx: &Emitter<'_>) -> TokenStream {
    let readers = cx.model.readers();
    let free = readers.iter().filter(|all| !cx.model.is_generated_method(&all[0].name.text));
    free.map(|all| method(cx, all)).collect()
}

/// One reader, for all the items that share its name. No two of their states are active together.
fn method(cx: &Emitter<'_>, all: &[Readable<'_>]) -> TokenStream {
    let (f, first) = (Body::new(cx), &all[0]);
    let (output, doc) = match first.subject {
        Subject::Field(field) => {
            let ty = shown_type(cx, field);
            (quote!(&#ty), format!(" `{}`, while its state is active.", first.name))
        }
        Subject::Timer(_) => {
            (quote!(#DURATION), format!(" The time left on `{}`, while it runs.", first.name))
        }
    };
    let own_docs = first.attrs.forwarded.iter().filter(|attr| attr.is("doc"));
    let docs = if first.attrs.has("doc") { quote!(#(#own_docs)*) } else { quote!(#[doc = #doc]) };
    let body = unless_stub(cx, || {
        let (check, reads) =
            (f.check_poison(), all.iter().map(|readable| read(&f, readable, first)));
        let otherwise = when(first.state != MACHINE, || quote!(#NONE));
        quote!(#check #(#reads)* #otherwise)
    });
    let (vis, name) = (stream(first.vis), first.name.unlinted());
    quote!(#docs #[inline] #vis fn #name(&self) -> #OPTION<#output> { #body })
}

/// A single child is shown without its holder.
fn shown_type<'m>(cx: &Emitter<'m>, field: FieldId) -> &'m Type {
    single_child(cx, field).unwrap_or(&cx.model[field].ty)
}

fn single_child<'m>(cx: &Emitter<'m>, field: FieldId) -> Option<&'m Type> {
    let child = &cx.model[cx.model[field].child?];
    child.key.is_none().then_some(&child.ty)
}

/// Returns the value if its state is active.
fn read(f: &Body<'_>, readable: &Readable<'_>, first: &Readable<'_>) -> TokenStream {
    let field = match readable.subject {
        Subject::Field(field) => field,
        Subject::Timer(timer) => {
            let slot = number(f.plan.slots.timer(f.model[timer].transition).slot);
            let timers = f.timers();
            let left = quote!(#timers.time_left(#slot));
            return if readable.state == MACHINE {
                left
            } else {
                f.if_in(readable.state, quote!(return #left;))
            };
        }
    };
    let borrows = Borrows::of_parts([Part::Field(field)], Mode::Shared);
    let (pattern, state) =
        (patterns::active_inner(f, MACHINE, Reach::lending(&borrows)), f.state());
    let (name, ty) = (readable.name, shown_type(f, field));
    let mut value =
        if single_child(f, field).is_some() { quote!(#name.get()) } else { quote!(#SOME(#name)) };
    if let (Subject::Field(first), false) = (first.subject, std::ptr::eq(readable, first)) {
        let Placed { span, rt, .. } = f.names.placed(ty.site().start);
        let first = shown_type(f, first);
        value = quote_spanned!(span=> <#ty as #rt::SharesReader<#first>>::same(#value));
    }
    quote!(if let #pattern = #state { return #value; })
}
