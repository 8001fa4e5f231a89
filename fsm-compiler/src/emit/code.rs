//! Users' blocks and expressions, with the chart's own macros expanded.

use super::body::{Body, braces_at};
use super::helpers::{Helper, callee};
use super::names::{OK, Placed, RESULT};
use super::{Emitter, Names, children, errors, number, timers, trace, when};
use crate::ids::SnippetId;
use crate::rust::calls::leading_name;
use crate::rust::token::{self, stream};
use crate::rust::{Binding, Code, Gives, Role, Token, Verb};
use crate::spans;
use fsm_chart::{Block, NodeId};
use proc_macro2::TokenStream;
use quote::{quote, quote_spanned};

/// What a block's `return`s have to give.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Returns {
    AsWritten,
    Nothing,
    Result,
}

/// The surroundings of the user's tokens that are being expanded.
#[derive(Clone, Copy)]
pub struct Expansion {
    /// The state that the tokens are written in. It decides which child a name means.
    pub state: NodeId,
    returns: Returns,
}

impl Expansion {
    /// For code whose `return`s stay as they are.
    pub fn of(cx: &Emitter<'_>, snippet: SnippetId) -> Self {
        Expansion { state: cx.model[snippet].state, returns: Returns::AsWritten }
    }
}

pub fn expression(f: &Body<'_>, snippet: SnippetId) -> TokenStream {
    let code = &f.model[snippet].code;
    f.runs(code);
    expand(f, &code.tokens, Expansion::of(f, snippet))
}

/// An expression for the end of a block, where `match x { … } + 1` would be two statements.
pub fn tail(f: &Body<'_>, snippet: SnippetId) -> TokenStream {
    let value = expression(f, snippet);
    let is_loose =
        matches!(&f.model[snippet].code.tokens[..], [before @ .., _] if has_braces(before));
    if is_loose { quote!((#value)) } else { value }
}

/// The expression after `match`, where a struct's braces would be taken for the arms.
pub fn scrutinee(f: &Body<'_>, snippet: SnippetId) -> TokenStream {
    let value = expression(f, snippet);
    if has_braces(&f.model[snippet].code.tokens) { quote!((#value)) } else { value }
}

/// A guard, or a part of one, as one operand of `&&` or `||`.
pub fn operand(f: &Body<'_>, guard: SnippetId, tokens: &[Token]) -> TokenStream {
    let value = expand(f, tokens, Expansion::of(f, guard));
    match tokens {
        // Braces keep the parser's complaint about half-typed code from spreading.
        [.., last] if !last.ends_operand() && !last.is_any(&[">", ".."]) => quote!({ #value }),
        _ if has_braces(tokens) || token::position(tokens, &["||"]).is_some() => quote!((#value)),
        _ => value,
    }
}

fn has_braces(tokens: &[Token]) -> bool {
    tokens.iter().any(Token::is_braces)
}

/// A block as a statement. The fields that it names are in scope already.
///
/// `failure` is the kind of block that an error is reported for. It is `None` where the block must
/// not fail. `is_last` says that nothing follows the block in its function, so that a `return`
/// needs no closure.
pub fn block(
    f: &Body<'_>,
    snippet: SnippetId,
    failure: Option<Block>,
    is_last: bool,
) -> TokenStream {
    let code = &f.model[snippet].code;
    f.runs(code);
    let failure = failure.filter(|_| f.model.is_fallible() && code.may_end_early());
    let is_last = is_last && failure.is_none();
    let is_apart = !is_last && code.may_end_early();
    let returns = match failure {
        Some(_) => Returns::Result,
        None if code.returns_share_a_type() => Returns::AsWritten,
        None => Returns::Nothing,
    };
    let within = Expansion { returns, ..Expansion::of(f, snippet) };
    let mut statements = if code.facts.is_self_contained {
        expand(f, code.statements(), within)
    } else {
        let block = expand(f, &code.tokens, within);
        quote!(#block;)
    };
    let reborrow = when(!is_last, || reborrow_context(f, code));
    // Our code after a block that diverges would be called unreachable.
    if code.facts.may_diverge && (failure.is_some() || !is_last && !is_apart) {
        statements = quote!(if true { #reborrow #statements });
    } else if !reborrow.is_empty() {
        statements = quote!({ #reborrow #statements });
    }
    match failure {
        Some(failure) => fallible_block(f, snippet, &statements, failure),
        None if is_apart => {
            let apart = apart(f, code, statements);
            quote!(#apart;)
        }
        None => statements,
    }
}

/// Runs a block in a closure or an `async` block, so that a `return` ends no more than it.
fn apart(f: &Body<'_>, code: &Code, statements: TokenStream) -> TokenStream {
    let block = braces_at(code.site().start, statements);
    if f.model.is_async && code.may_await() {
        quote!(async #block.await)
    } else {
        quote!((|| #block)())
    }
}

fn fallible_block(
    f: &Body<'_>,
    snippet: SnippetId,
    statements: &TokenStream,
    block: Block,
) -> TokenStream {
    let (error, code, state) = (&f.names.error, &f.model[snippet].code, f.model[snippet].state);
    let result = apart(f, code, quote!(#statements #RESULT::<(), #error>::Ok(())));
    // A call of a child notes its errors too, so the block has to end before its own is noted.
    let noted = if code.has_call(Verb::calls_a_child) {
        let noted = errors::note_block(f, state, block, &quote!(result));
        quote!(({ let result = #result; #noted }))
    } else {
        errors::note_block(f, state, block, &result)
    };
    let report = trace::report(f, trace::Step::Failed(state, block.word()));
    if report.is_empty() { quote!(#noted;) } else { quote!(if #noted.is_none() { #report }) }
}

/// Reborrows a `&mut` context that the code passes on. A generic function would otherwise move the
/// reference, and later code couldn't use it.
pub fn reborrow_context(f: &Body<'_>, code: &Code) -> TokenStream {
    let context =
        f.model.context.iter().filter(|context| context.mutable).map(|context| &context.name);
    let name = context.filter(|name| code.use_of(&name.text).is_some_and(|used| used.is_passed));
    quote!(#(let #name = &mut *#name;)*)
}

/// Counts as a use of the fields that only an unknown macro in this code may use.
pub fn touch_unsure(f: &Body<'_>, snippet: SnippetId) -> TokenStream {
    let declared = &f.model[snippet];
    let names = declared.fields.iter().map(|&field| &f.model[field].name);
    let unsure =
        names.filter(|name| declared.code.use_of(&name.text).is_some_and(|used| !used.is_sure));
    quote!(#(let _ = &#unsure;)*)
}

/// Counts as a use of a binding, where a pattern is written twice and each copy needs only some.
pub fn touch(binding: &Binding) -> TokenStream {
    let (name, mutable) = (&binding.name, when(binding.mutable && !binding.by_ref, || quote!(mut)));
    quote!(let _ = &#mutable #name;)
}

/// The tokens as they are, but for the chart's own macros and for `return`.
pub fn expand(f: &Body<'_>, mut tokens: &[Token], within: Expansion) -> TokenStream {
    let changes = |token: &Token| {
        matches!(token.role.get(), Role::Call(_) | Role::IgnoredSend | Role::Return(..))
            || token.holds_role()
    };
    let mut expanded = TokenStream::new();
    while let Some(index) = tokens.iter().position(changes) {
        let (before, token, rest) = (&tokens[..index], &tokens[index], &tokens[index + 1..]);
        // A macro's name is followed by its `!` and its arguments.
        let (replacement, replaced) = match token.role.get() {
            Role::Call(verb) => (macro_call(f, verb, &rest[1], within), 2),
            Role::IgnoredSend => (children::ignored_send(f, &rest[1], within), 2),
            Role::Return(len, gives) => (return_value(f, token, &rest[..len], gives, within), len),
            _ => (token.around(expand(f, token.contents(), within)), 0),
        };
        expanded.extend(quote!(#(#before)* #replacement));
        tokens = &rest[replaced..];
    }
    expanded.extend(stream(tokens));
    expanded
}

fn return_value(
    f: &Body<'_>,
    word: &Token,
    value: &[Token],
    gives: Gives,
    within: Expansion,
) -> TokenStream {
    let (rt, value) = (&f.names.rt, expand(f, value, within));
    match within.returns {
        Returns::Result if value.is_empty() => quote!(#word #OK(())),
        Returns::Result if !gives.needs_its_type() => quote!(#word #rt::block_result(#value)),
        Returns::Nothing if gives.is_a_value() => {
            // The warning about a value that goes nowhere is to point at the `return`.
            let end = quote_spanned!(word.span()=> end);
            quote!(#word #rt::Returned(#value).#end())
        }
        _ => quote!(#word #value),
    }
}

fn macro_call(f: &Body<'_>, verb: Verb, arguments: &Token, within: Expansion) -> TokenStream {
    let call = match verb {
        Verb::IsIn => {
            let (this, id, state) = (f.this(), &f.names.id, stream(arguments.contents()));
            return quote!(#this.is_in(#id::#state));
        }
        Verb::Send | Verb::Start | Verb::Stop => {
            return children::macro_call(f, verb, arguments, within);
        }
        Verb::Raise => raise(f, arguments, within),
        Verb::Emit => emit(f, arguments, within),
        Verb::Left => return timers::left(f, arguments.contents()),
        Verb::Restart | Verb::Cancel => {
            let (requests, method) = (
                f.requests(),
                if verb == Verb::Restart { quote!(restart) } else { quote!(cancel) },
            );
            let timers = f.model.called_timers(arguments.contents());
            match &Vec::from_iter(timers.iter().map(|timer| number(timer.index())))[..] {
                [only] => quote!(#requests.#method(#only)),
                all => quote!({ #(#requests.#method(#all);)* }),
            }
        }
    };
    // Written with braces, it may be a statement with no `;`.
    if arguments.is_braces() { quote!({ #call }) } else { call }
}

/// Whether a block's own `macro_rules!` fills in the variant.
fn is_template(value: &[Token]) -> bool {
    value.first().is_some_and(|first| first.is("$"))
}

fn raise(f: &Body<'_>, arguments: &Token, within: Expansion) -> TokenStream {
    let value = token::unwrapped(arguments.contents());
    let is_variant = is_template(value) || f.model.leading_event(value).is_some();
    let prefix = when(is_variant, || f.names.events.prefix(value));
    let (raised, value) = (f.raised(), expand(f, value, within));
    let raise = |event| spans::moved(quote!(#raised.raise(#event)), arguments.span());
    if arguments.holds_role() {
        // What is inside may need the queue too, so it runs first.
        let raise = raise(quote!(event));
        quote!((match (#prefix #value,) { (event,) => #raise }))
    } else {
        raise(quote!(#prefix #value))
    }
}

fn emit(f: &Body<'_>, arguments: &Token, within: Expansion) -> TokenStream {
    let (Names { outputs, .. }, value) = (&f.names, token::unwrapped(arguments.contents()));
    let is_variant = is_template(value)
        || leading_name(value).is_some_and(|name| f.model.output(name.word()).is_some());
    let (ty, prefix) = (outputs.with_lifetime("_"), when(is_variant, || outputs.prefix(value)));
    let (sink, value) = (f.sink(), expand(f, value, within));
    let Placed { span, rt, .. } = f.names.placed(arguments.span());
    if !trace::traces_outputs(f) {
        return quote_spanned!(span=> #rt::emit::<#ty>(#prefix #value, #sink));
    }
    let (name, emitted, count) =
        (callee(f, Helper::OutputName).name, f.emitted(), trace::output_kinds(f));
    let name = quote!(Self::#name);
    quote_spanned!(span=> #rt::emit_traced::<#ty, #count>(#prefix #value, #name, #emitted, #sink))
}
