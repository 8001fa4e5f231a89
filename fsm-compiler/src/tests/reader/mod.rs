//! The reader of users' Rust, on generated code with fragments, against a plainer visitor. `READINGS=200000` runs it for longer.

mod generator;
mod oracle;

use crate::rust::{self, Braces, Code, Condition, Guard, Pattern, Type, token};
use oracle::{Found, Oracle, Ungroup};
use proc_macro2::{Delimiter, Group, TokenStream, TokenTree};
use quote::quote;
use std::collections::BTreeSet;
use syn::parse::Parser;
use syn::visit::Visit;
use syn::visit_mut::VisitMut;

fn is_block_like(tokens: TokenStream) -> bool {
    use syn::Expr::{Block, ForLoop, If, Loop, Match, Unsafe, While};
    let expr = syn::parse2(as_rustc_sees(&tokens));
    matches!(expr, Ok(Block(_) | ForLoop(_) | If(_) | Loop(_) | Match(_) | Unsafe(_) | While(_)))
}

/// Puts each `__f(…)` into this delimiter.
fn with_fragments(stream: TokenStream, delimiter: Delimiter) -> TokenStream {
    let mut is_fragment = false;
    let trees = stream.into_iter().filter_map(|tree| match tree {
        TokenTree::Ident(word) if word == "__f" => {
            is_fragment = true;
            None
        }
        TokenTree::Group(group) => {
            let inner = with_fragments(group.stream(), delimiter);
            let opened = match std::mem::take(&mut is_fragment) {
                // In rustc, such a fragment ends a statement.
                true if is_block_like(inner.clone()) => Delimiter::None,
                true => delimiter,
                false => group.delimiter(),
            };
            Some(Group::new(opened, inner).into())
        }
        tree => Some(tree),
    });
    trees.collect()
}

/// The tokens as rustc sees them, which passes over invisible groups.
fn as_rustc_sees(tokens: &TokenStream) -> TokenStream {
    tokens.to_string().parse().unwrap()
}

/// Generated text that syn accepts: as a chart would get it, and with fragments in parentheses.
fn samples(rule: char) -> impl Iterator<Item = (TokenStream, TokenStream)> {
    let count = std::env::var("READINGS").map_or(3000, |count| count.parse().unwrap());
    (0..count).filter_map(move |seed| {
        let text =
            generator::generate(rule, 1 + seed as u32 % 4, &mut fastrand::Rng::with_seed(seed));
        let tokens: TokenStream = text.parse().ok()?;
        let [ours, theirs] =
            [Delimiter::None, Delimiter::Parenthesis].map(|d| with_fragments(tokens.clone(), d));
        Some((ours, as_rustc_sees(&theirs)))
    })
}

#[track_caller]
fn assert_same_facts(code: &Code, expr: &syn::Expr) {
    let mut oracle = Oracle::default();
    oracle.visit_expr(expr);
    let facts = &code.facts;
    let mut found = Found {
        uses: facts.uses.iter().map(|used| used.name.clone()).collect(),
        question_mark: facts.question_mark.is_some(),
        awaits: facts.awaits.is_some(),
        returns: facts.returns.len(),
        raises: facts.calls.len(),
    };
    if oracle.is_partial {
        // What is in the other macros may only add to it.
        found.uses.retain(|name| oracle.found.uses.contains(name));
        found.question_mark &= oracle.found.question_mark;
        found.awaits &= oracle.found.awaits;
        found.returns = found.returns.min(oracle.found.returns);
        found.raises = found.raises.min(oracle.found.raises);
    } else {
        assert!(!facts.is_opaque, "can't read {}", code.text());
    }
    assert_eq!(found, oracle.found, "{}", code.text());
}

fn decided(condition: &Condition, is_in: &dyn Fn(&str) -> bool) -> Option<bool> {
    let (parts, decisive) = match condition {
        Condition::State(name) => return Some(is_in(&name.text)),
        Condition::Not(inner) => return Some(!decided(inner, is_in)?),
        Condition::Unknown => return None,
        Condition::All(parts) => (parts, false),
        Condition::Any(parts) => (parts, true),
    };
    let values: Vec<_> = parts.iter().map(|part| decided(part, is_in)).collect();
    let is_open = !values.contains(&Some(decisive)) && values.contains(&None);
    (!is_open).then_some(values.contains(&Some(decisive)) == decisive)
}

#[test]
fn generated_expressions_are_read_as_syn_reads_them() {
    let mut valid = 0;
    for (ours, theirs) in samples('E').chain(samples('B')) {
        let Ok(mut expr) = syn::parse2::<syn::Expr>(theirs.clone()) else { continue };
        if !oracle::macros_parse(&expr) {
            continue;
        }
        valid += 1;
        let tokens = token::lex(ours.clone());
        for rest in [quote!(=> A;), quote!(do {}), quote!(try {}), quote!(; state A;)] {
            let followed = token::lex(quote!(#ours #rest));
            let len = rust::expression_len(&followed, Braces::MakeStructs);
            assert_eq!(len, Some(tokens.len()), "{theirs} {rest}");
        }
        let guard = Guard::new(&tokens, Default::default());
        assert_same_facts(&guard.code, &expr);
        for active in ["", "P", "Q", "PQ"] {
            let is_in = |state: &str| active.contains(state);
            assert_eq!(
                decided(&guard.condition, &is_in),
                oracle::decided(&expr, &is_in),
                "{theirs}"
            );
        }
        let written = as_rustc_sees(&token::stream(&guard.code.tokens));
        let mut regrouped: syn::Expr =
            syn::parse2(written.clone()).unwrap_or_else(|_| panic!("{theirs}\nbecame {written}"));
        Ungroup.visit_expr_mut(&mut expr);
        Ungroup.visit_expr_mut(&mut regrouped);
        assert!(expr == regrouped, "{theirs}\nbecame {written}");
    }
    println!("{valid} expressions");
    assert!(valid > 4000);
}

#[test]
fn generated_types_and_patterns_are_read_as_syn_reads_them() {
    let mut valid = 0;
    for (ours, theirs) in samples('T') {
        let Ok(mut ty) = syn::parse2::<syn::Type>(theirs.clone()) else { continue };
        valid += 1;
        let tokens = token::lex(ours.clone());
        assert_eq!(rust::type_len(&token::lex(quote!(#ours = 1;))), Some(tokens.len()), "{theirs}");
        let mut regrouped: syn::Type =
            syn::parse2(as_rustc_sees(&token::stream(&Type::new(&tokens).tokens))).unwrap();
        Ungroup.visit_type_mut(&mut ty);
        Ungroup.visit_type_mut(&mut regrouped);
        assert!(ty == regrouped, "{theirs}");
    }
    for (ours, theirs) in samples('P') {
        let Ok(pat) = syn::Pat::parse_multi_with_leading_vert.parse2(theirs.clone()) else {
            continue;
        };
        valid += 1;
        let tokens = token::lex(ours.clone());
        for rest in [quote!(=> A;), quote!(if a), quote!(do {}), quote!(;)] {
            let len = rust::pattern_len(&token::lex(quote!(#ours #rest)));
            assert_eq!(len, Some(tokens.len()), "{theirs} {rest}");
        }
        let (pattern, mut oracle) = (Pattern::new(&tokens), Oracle::default());
        oracle.visit_pat(&pat);
        let names = pattern.bindings.iter().map(|binding| &binding.name).chain(&pattern.constants);
        let names = BTreeSet::from_iter(names.map(|name| name.text.clone()));
        assert_eq!(names, BTreeSet::from_iter(oracle.scope), "{theirs}");
    }
    println!("{valid} types and patterns");
    assert!(valid > 5000);
}

#[test]
fn generated_generics_are_read_as_syn_reads_them() {
    let item = |list: &TokenStream| {
        let mut item: syn::ItemStruct =
            syn::parse2(as_rustc_sees(&quote!(struct S #list {}))).ok()?;
        Ungroup.visit_item_struct_mut(&mut item);
        Some(item.generics)
    };
    let mut valid = 0;
    for (ours, theirs) in samples('L') {
        let Some(mut expected) = item(&theirs) else { continue };
        valid += 1;
        let tokens = token::lex(ours);
        let (list, clause) =
            tokens.split_at(token::position(&tokens, &["where"]).unwrap_or(tokens.len()));
        let Ok(mut generics) = rust::read_parameters(list) else { panic!("{theirs}") };
        assert!(clause.is_empty() || rust::read_where(clause, &mut generics).is_ok(), "{theirs}");

        let params = generics.params.iter().map(|param| {
            let (declared, default) =
                (token::stream(&param.declared), token::stream(&param.default));
            if default.is_empty() { declared } else { quote!(#declared = #default) }
        });
        let predicates = token::stream(&generics.predicates);
        let mut rebuilt =
            item(&quote!(<#(#params),*> where #predicates)).unwrap_or_else(|| panic!("{theirs}"));
        assert!(rebuilt.params.iter().eq(&expected.params), "{theirs}");
        let [rebuilt, original] =
            [&mut rebuilt, &mut expected].map(|all| all.make_where_clause().predicates.clone());
        assert!(rebuilt.iter().eq(&original) && rebuilt.empty_or_trailing(), "{theirs}");

        let in_list = expected.params.iter().map(|param| match param {
            syn::GenericParam::Lifetime(param) => param.bounds.len(),
            syn::GenericParam::Type(param) => param.bounds.len(),
            syn::GenericParam::Const(_) => 0,
        });
        let in_clause = original.iter().map(|predicate| match predicate {
            syn::WherePredicate::Lifetime(predicate) => predicate.bounds.len(),
            syn::WherePredicate::Type(predicate) => predicate.bounds.len(),
            _ => 0,
        });
        assert_eq!(generics.bounds.len(), in_list.chain(in_clause).sum::<usize>(), "{theirs}");
    }
    println!("{valid} lists of generics");
    assert!(valid > 2000);
}
