//! A draft is a struct that collects a snapshot's values in whatever order they come.

use super::{Direction, keys, serde_impl};
use crate::emit::names::{NONE, OPTION, PHANTOM, Placed, RESULT, SOME};
use crate::emit::{Emitter, Names, generics, number, traits};
use crate::plan::stored::Values;
use crate::spans;
use proc_macro2::{Ident, TokenStream};
use quote::{format_ident, quote, quote_spanned};

/// The draft's field for the value with this number.
pub fn member(cx: &Emitter<'_>, values: &Values<'_>, number: usize) -> Ident {
    match values.kept[number].field {
        Some(field) => cx.names.field_local(field).clone(),
        None => format_ident!("payload_{number}"),
    }
}

pub fn draft(cx: &Emitter<'_>, name: &TokenStream, values: &Values<'_>) -> TokenStream {
    let (Names { machine, where_clause, .. }, kept) = (&cx.names, &values.kept);
    let generics = generics::with_defaults(&cx.model.generics);
    let members: Vec<_> = (0..kept.len()).map(|number| member(cx, values, number)).collect();
    let types = kept.iter().map(|value| value.ty).map(|ty| quote!(#OPTION<#ty>));
    let (keys, numbers, none) =
        (kept.iter().map(|value| &value.key), (0..kept.len()).map(number), quote!(#NONE));
    let header =
        serde_impl(cx, Direction::Read, &quote!(__snapshot::Draft<'de>), name, kept.iter());
    let (former_keys, readers) = (
        keys::numbered_names("FORMER_KEYS", &quote!(usize), &values.former_keys),
        readers(cx, values),
    );
    quote! {
        struct #name #generics #where_clause {
            #(#members: #types,)*
            __machine: #PHANTOM<fn() -> #machine>
        }

        #header {
            const KEYS: &'static [&'static str] = &[#(#keys),*];
            #former_keys
            const EMPTY: Self = Self { #(#members: #none,)* __machine: #PHANTOM };

            fn has(&self, key: usize) -> bool {
                match key { #(#numbers => self.#members.is_some(),)* _ => false }
            }

            fn read<__D: __serde::Deserializer<'de>>(&mut self, key: usize, value: __D) -> #RESULT<(), __D::Error> {
                match key { #readers _ => Self::skip(value) }
            }
        }
    }
}

/// An arm for each value, placed on what is to blame if it can't be read.
fn readers(cx: &Emitter<'_>, values: &Values<'_>) -> TokenStream {
    let kept = values.kept.iter().enumerate().map(|(index, value)| {
        let (key, member) = (number(index), member(cx, values, index));
        let span = spans::at(value.module.as_ref().unwrap_or(value.ty).site().start);
        match &value.module {
            Some(module) => quote_spanned!(span=> #key => #module::deserialize(value).map(|read| self.#member = #SOME(read)),),
            None => quote_spanned!(span=> #key => __snapshot::read_into(&mut self.#member, value),),
        }
    });
    let dropped = (values.kept.len()..).zip(&values.dropped).filter_map(|(index, ty)| {
        let (key, ty) = (number(index), ty.as_ref()?);
        Some(quote_spanned!(spans::at(ty.site().start)=> #key => __snapshot::read_into::<#ty, _>(&mut #NONE, value),))
    });
    kept.chain(dropped).collect()
}

/// For each field that has a `with`, the `impl` through which the runtime calls that module.
pub fn writers(cx: &Emitter<'_>, fields: &Values<'_>) -> TokenStream {
    let writers = fields.kept.iter().enumerate().filter_map(|(index, value)| {
        let (module, index, ty) = (value.module.as_ref()?, number(index), value.ty);
        let header = traits::hidden_impl(cx, &[], &[], &quote!(__snapshot::WriteField<#index, #ty>));
        let Placed { span, rt, .. } = cx.names.placed(module.site().start);
        let method = quote_spanned! {span=>
            fn write<__S: __serde::Serializer>(value: &#rt::Same<#ty>, serializer: __S) -> #RESULT<__S::Ok, __S::Error> {
                #module::serialize(value, serializer)
            }
        };
        Some(quote!(#header { #method }))
    });
    writers.collect()
}
