//! Macro calls: the chart's own, the standard library's, a block's own, and unknown ones. In an
//! outline, a fragment looks like one too.

use super::Reader;
use super::gives::last_name;
use crate::rust::outline::{self, Outline, Spot};
use crate::rust::{ChildCall, Gives, MacroCall, Role, Token, Verb, token};
use fsm_chart::Times;
use proc_macro2::Delimiter;
use syn::ext::IdentExt;
use syn::parse::{Parse, ParseStream};
use syn::visit::Visit;
use syn::{Expr, Ident, Pat, Stmt};

/// How one of the standard library's macros takes its arguments. None of them returns, awaits, or
/// runs an argument twice.
pub(super) enum Standard {
    /// This many expressions, then a format string with its arguments.
    Format(usize, Gives),
    Expressions,
    Matches,
    /// Nothing in it runs.
    Inert,
}

/// One of a list of arguments, with its name if it has one, as in `format!("{n}", n = 1)`.
struct Argument(Option<Ident>, Expr);

/// Parses a macro's arguments. They are separated by commas, or by the `;` of `vec![0; 3]`.
fn arguments(input: ParseStream<'_>) -> syn::Result<Vec<Argument>> {
    let mut all = Vec::new();
    while !input.is_empty() {
        let is_named = input.peek(Ident::peek_any)
            && input.peek2(syn::Token![=])
            && !input.peek2(syn::Token![==]);
        let name = if is_named && !all.is_empty() { Some(Ident::parse_any(input)?) } else { None };
        if name.is_some() {
            input.parse::<syn::Token![=]>()?;
        }
        all.push(Argument(name, input.parse()?));
        if !input.is_empty() && input.parse::<Option<syn::Token![;]>>()?.is_none() {
            input.parse::<syn::Token![,]>()?;
        }
    }
    Ok(all)
}

fn matches_arguments(input: ParseStream<'_>) -> syn::Result<(Expr, Pat, Option<Expr>)> {
    let value = input.parse()?;
    input.parse::<syn::Token![,]>()?;
    let pattern = Pat::parse_multi_with_leading_vert(input)?;
    let guard = input.parse::<Option<syn::Token![if]>>()?.map(|_| input.parse()).transpose()?;
    input.parse::<Option<syn::Token![,]>>()?;
    Ok((value, pattern, guard))
}

pub(super) fn fragment_of<'t>(outline: &Outline<'t>, call: &syn::Macro) -> Option<Spot<'t>> {
    outline.spot_of(call).filter(|spot| spot.token.is_invisible_group())
}

impl<'t> Reader<'t> {
    fn is_local(&self, call: &syn::Macro) -> bool {
        self.local_macros.iter().any(|token| call.path.is_ident(token.word()))
    }

    /// Which of the chart's own macros this call is, if any.
    pub(super) fn verb(&self, call: &syn::Macro) -> Option<Verb> {
        let [.., name, _] = self.outline.spot_of(call)?.before else { return None };
        let is_bare = call.path.is_ident(name.word()) && !self.is_local(call);
        self.chart_macros.verb(name).filter(|_| is_bare)
    }

    pub(super) fn standard(&self, call: &syn::Macro) -> Option<Standard> {
        let is_standard = match Vec::from_iter(&call.path.segments)[..] {
            [_] => !self.is_local(call),
            [root, _] => ["alloc", "core", "std"].iter().any(|library| root.ident == library),
            _ => false,
        };
        Some(match last_name(&call.path).as_str() {
            _ if !is_standard => return None,
            "format" | "format_args" => Standard::Format(0, Gives::Unknown),
            "print" | "println" | "eprint" | "eprintln" => Standard::Format(0, Gives::Nothing),
            "panic" | "todo" | "unimplemented" | "unreachable" => Standard::Format(0, Gives::Never),
            "write" | "writeln" => Standard::Format(1, Gives::Unknown),
            "assert" | "debug_assert" => Standard::Format(1, Gives::Nothing),
            "assert_eq" | "assert_ne" | "debug_assert_eq" | "debug_assert_ne" => {
                Standard::Format(2, Gives::Nothing)
            }
            "dbg" | "vec" => Standard::Expressions,
            "matches" => Standard::Matches,
            "cfg" | "concat" | "env" | "file" | "include_bytes" | "include_str" | "line"
            | "module_path" | "option_env" | "stringify" => Standard::Inert,
            _ => return None,
        })
    }

    pub(super) fn macro_call(&mut self, call: &syn::Macro, is_statement: bool) {
        let Some(spot) = self.outline.spot_of(call) else { return };
        self.scoped(|reader| match (reader.verb(call), reader.standard(call)) {
            _ if spot.token.is_invisible_group() => reader.expression_fragment(spot, is_statement),
            (Some(verb), _) => reader.chart_macro(verb, spot),
            (None, Some(kind)) => reader.standard_macro(&kind, spot.token.contents()),
            (None, None) => reader.unknown_macro(&last_name(&call.path), spot.token.contents()),
        });
    }

    /// rustc forgets a fragment's grouping once it has been through a procedural macro.
    fn expression_fragment(&mut self, spot: Spot<'t>, is_statement: bool) {
        let inner = spot.token.contents();
        let parsed = match self.place.is_unsure {
            // Among an unknown macro's arguments, a fragment may be of any kind.
            true => self.parse(inner, Expr::parse),
            false => self.parse_or_assume_the_worst(inner, Expr::parse),
        };
        let Some(expr) = parsed else {
            if self.place.is_unsure && outline::is_whole(inner, syn::Type::parse) {
                self.type_fragment(spot);
            } else if self.place.is_unsure {
                self.read_loosely(inner);
            }
            return;
        };
        self.visit_expr(&expr);
        // With braces in it, even a whole expression could be taken for a statement.
        let is_whole = (spot.before.is_empty() || spot.follows(&[",", ";", ":", "=>"]))
            && (spot.after.is_empty() || spot.precedes(&[",", ";"]))
            && !inner.iter().any(Token::is_braces);
        let ends_itself = is_statement && !spot.precedes(&[";"]) && !spot.after.is_empty();
        if !is_whole && !ends_itself {
            spot.token.role.set(Role::Wrapped(Delimiter::Parenthesis));
        }
    }

    pub(super) fn type_macro(&mut self, call: &syn::Macro) {
        match self.outline.spot_of(call) {
            Some(spot) if spot.token.is_invisible_group() => self.type_fragment(spot),
            Some(spot) => super::keep_grouping(spot.token.contents()),
            None => {}
        }
    }

    fn type_fragment(&mut self, spot: Spot<'t>) {
        let inner = spot.token.contents();
        let Some(ty) = self.parse(inner, syn::Type::parse) else {
            // The fragment is a constant among generic arguments.
            spot.token.role.set(Role::Wrapped(Delimiter::Brace));
            return super::keep_grouping(inner);
        };
        self.visit_type(&ty);
        // A `for<'a>` at the start of a `where` predicate would become the predicate's own.
        let has_binder = token::position(token::unwrapped(inner), &["for"]) == Some(0);
        let has_bounds = token::position(token::unwrapped(inner), &["+"]).is_some();
        if has_binder || has_bounds && !spot.before.is_empty() {
            spot.token.role.set(Role::Wrapped(Delimiter::Parenthesis));
        }
    }

    fn chart_macro(&mut self, verb: Verb, spot: Spot<'t>) {
        let ([.., name, _], tokens) = (spot.before, spot.token.contents()) else { return };
        let is_for_each =
            verb == Verb::Send && ChildCall::of(tokens).is_some_and(|call| call.is_for_each());
        let is_ignored = is_for_each || verb == Verb::Send && self.is_ignored(spot);
        name.role.set(if is_ignored { Role::IgnoredSend } else { Role::Call(verb) });
        if is_for_each {
            self.place.times = Times::Any;
        }
        // The macro's argument runs first, and may leave the block.
        if verb != Verb::IsIn && !verb.names_a_timer() {
            self.arguments(tokens);
        }
        let facts = &self.facts;
        if facts.question_mark.is_some() || !facts.returns.is_empty() || facts.is_opaque {
            self.under_condition();
        }
        let locals = self.scope.iter().take_while(|_| verb.calls_a_child());
        let call = MacroCall {
            verb,
            site: name.site().to(spot.token.site()),
            arguments: token::unwrapped(tokens).to_vec(),
            times: self.place.times,
            locals: locals.map(|local| local.name.text.clone()).collect(),
        };
        if verb == Verb::IsIn { self.facts.is_in.push(call) } else { self.facts.calls.push(call) }
    }

    /// Whether the call is a whole statement, or ends the chart's block.
    fn is_ignored(&self, spot: Spot<'t>) -> bool {
        let starts = match spot.before {
            [.., last, _, _] => last.is(";") || last.is_braces() || last.is_brackets(),
            _ => true,
        };
        let ends_itself =
            spot.token.is_braces() && !spot.after.is_empty() && !spot.precedes(&["."]);
        let ends_block = self.last_token.is_some_and(|last| std::ptr::eq(last, spot.token));
        starts && (spot.precedes(&[";"]) || ends_itself || ends_block)
    }

    fn arguments(&mut self, tokens: &'t [Token]) -> Vec<Argument> {
        let all = self.parse_or_assume_the_worst(tokens, arguments).unwrap_or_default();
        all.iter().for_each(|Argument(_, value)| self.visit_expr(value));
        all
    }

    fn standard_macro(&mut self, kind: &Standard, tokens: &'t [Token]) {
        self.under_condition();
        match *kind {
            Standard::Format(before, _) => {
                let all = self.arguments(tokens);
                let given = Vec::from_iter(
                    all.iter()
                        .filter_map(|argument| Some(argument.0.as_ref()?.unraw().to_string())),
                );
                if let Some(Argument(
                    _,
                    Expr::Lit(syn::ExprLit { lit: syn::Lit::Str(format), .. }),
                )) = all.get(before)
                {
                    self.use_captures(format, &given, !self.place.is_unsure);
                }
            }
            Standard::Expressions => _ = self.arguments(tokens),
            Standard::Matches => {
                if let Some((value, pattern, guard)) =
                    self.parse_or_assume_the_worst(tokens, matches_arguments)
                {
                    self.visit_expr(&value);
                    self.declare(&pattern);
                    guard.iter().for_each(|guard| self.arm_guard(guard));
                }
            }
            Standard::Inert => {}
        }
    }

    fn unknown_macro(&mut self, name: &str, tokens: &'t [Token]) {
        self.assume_the_worst();
        // The macro may be one that the block defines, or may call such a macro.
        self.facts.calls.extend_from_slice(&self.local_calls);
        // Another macro may put its arguments in a closure, where a `return` is not ours to change.
        self.place.trusts_returns &= matches!(name, "select" | "select_biased");
        let (skips, keys) = (self.skips, self.json_keys.len());
        if name == "json" {
            super::scope::add_keys(tokens, &mut self.json_keys);
        }
        self.read_loosely(tokens);
        if self.skips > skips {
            self.use_every_word(tokens);
        }
        self.json_keys.truncate(keys);
    }

    /// Notes the words that an unknown macro among the block's own statements may make a `let` of.
    pub(super) fn note_macro_words(&mut self, statement: &Stmt) {
        let (Stmt::Macro(syn::StmtMacro { mac: call, .. })
        | Stmt::Expr(Expr::Macro(syn::ExprMacro { mac: call, .. }), _)) = statement
        else {
            return;
        };
        if let (None, None, Some(spot)) =
            (self.verb(call), self.standard(call), self.outline.spot_of(call))
        {
            let words = &mut self.facts.macro_words;
            token::walk(spot.token.contents(), &mut |token| {
                words.extend(token.name().map(|name| name.text))
            });
        }
    }

    /// Reads a block's own `macro_rules!`. Its body sees the variables that are in scope here, but
    /// runs wherever the macro is called.
    pub(super) fn macro_definition(&mut self, definition: &syn::Macro) {
        let Some(Spot { before: [.., name], token: rules, .. }) = self.outline.spot_of(definition)
        else {
            return;
        };
        self.local_macros.push(name);
        let (first, was_opaque, skips) = (self.facts.calls.len(), self.facts.is_opaque, self.skips);
        self.place.trusts_returns = false;
        for rule in rules.contents().windows(2).filter(|pair| pair[0].is("=>")) {
            let before = self.skips;
            self.read_loosely(rule[1].contents());
            if self.skips > before {
                self.use_every_word(rule[1].contents());
            }
        }
        (self.facts.is_opaque, self.skips) = (was_opaque, skips);
        self.local_calls.extend_from_slice(&self.facts.calls[first..]);
    }
}
