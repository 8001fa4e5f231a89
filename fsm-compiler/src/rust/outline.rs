//! Turns tokens into what syn is given to parse.
//!
//! syn's tree doesn't lead back to the tokens, and a few of those must be found again to be rewritten.
//! So in the outline each of them carries its number in a list of [`Spot`]s:
//!
//! | In the code | In the outline |
//! |---|---|
//! | `name!(arguments)` | `name!(7)` |
//! | a fragment of a `macro_rules!` that may need brackets | `__fragment!(7)`, which syn takes as an expression, a type or a pattern |
//! | `return` | `#[__return(7)] return` |
//!
//! An outline is only ever parsed. What goes into the expansion is the user's own tokens.

use super::token::{self, Role, Token};
use proc_macro2::{Delimiter, Group, Literal, TokenStream, TokenTree};
use quote::{ToTokens, TokenStreamExt, quote};
use syn::parse::{Parse, ParseStream, Parser};
use syn::{Expr, Pat, Type};

/// syn recurses for each bracket and for many operators. Code with more of them around one token is
/// not given to it, since a deep recursion would end rustc.
const DEEPEST: usize = 200;
/// A bracket takes about this many times the stack of an operator.
const BRACKET: usize = 3;

/// syn reads a chain of calls or of `else if`s in a loop, but its tree is visited and dropped by
/// recursion. This many links take about the stack of an operator.
const LINKS: usize = 4;

/// A token among its neighbours.
#[derive(Clone, Copy)]
pub struct Spot<'t> {
    pub before: &'t [Token],
    pub token: &'t Token,
    pub after: &'t [Token],
}

#[derive(Default)]
pub struct Outline<'t> {
    spots: Vec<Spot<'t>>,
    /// Whether groups are left empty, because only the end of the code is sought.
    skims: bool,
}

/// Whether `Name { … }` is a struct here, or the braces belong to what the expression stands in.
#[derive(Clone, Copy)]
pub enum Braces {
    MakeStructs,
    EndIt,
}

/// How many tokens the expression at the start has, if there is one.
pub fn expression_len(tokens: &[Token], braces: Braces) -> Option<usize> {
    match braces {
        Braces::MakeStructs => len_of(tokens, Expr::parse),
        Braces::EndIt => len_of(tokens, Expr::parse_without_eager_brace),
    }
}

pub fn pattern_len(tokens: &[Token]) -> Option<usize> {
    len_of(tokens, Pat::parse_multi_with_leading_vert)
}

pub fn type_len(tokens: &[Token]) -> Option<usize> {
    len_of(tokens, Type::parse)
}

/// How many tokens `parse` takes. It doesn't look into groups, so a mistake in one is left to rustc.
pub fn len_of<T>(tokens: &[Token], parse: fn(ParseStream<'_>) -> syn::Result<T>) -> Option<usize> {
    // No Rust goes on beyond these, and the rest of the chart may be long.
    let tokens =
        &tokens[..token::position(tokens, &[";", "=>", "do", "try"]).unwrap_or(tokens.len())];
    if longest_run(tokens, &|_| 0) > DEEPEST {
        return None;
    }
    let (mut outline, mut trees, mut ends) =
        (Outline { spots: Vec::new(), skims: true }, Vec::new(), vec![0]);
    for index in 0..tokens.len() {
        outline.add(Spot::at(tokens, index), &mut trees);
        ends.push(trees.len());
    }
    let count = trees.len();
    let rest = |input: ParseStream<'_>| parse(input).and_then(|_| input.parse::<TokenStream>());
    let taken = count - rest.parse2(TokenStream::from_iter(trees)).ok()?.into_iter().count();
    ends.iter().rposition(|&end| end == taken)
}

/// Whether all the tokens are what `parse` takes.
pub fn is_whole<T>(tokens: &[Token], parse: fn(ParseStream<'_>) -> syn::Result<T>) -> bool {
    len_of(tokens, parse) == Some(tokens.len())
}

pub fn is_too_deep(tokens: &[Token]) -> bool {
    fn depth(tokens: &[Token]) -> usize {
        longest_run(tokens, &|group| BRACKET + depth(group.contents()))
    }
    depth(tokens) > DEEPEST
}

/// The most operators and keywords in one statement or item of a list, with the deepest of its groups.
fn longest_run(tokens: &[Token], depth_of: &dyn Fn(&Token) -> usize) -> usize {
    let (mut longest, mut run, mut links) = (0, Run::default(), 0);
    for (index, token) in tokens.iter().enumerate() {
        run.open_angles =
            (run.open_angles + usize::from(token.is("<"))).saturating_sub(token.is(">").into());
        run.in_parameters ^= token.is("|");
        let follows_block = index > 0 && tokens[index - 1].is_braces() && token.ident().is_some();
        let ends_item = token.is(",") && run.open_angles == 0 && !run.in_parameters;
        if token.is_any(&[";", "=>"]) || ends_item || follows_block && !token.is("as") {
            (run, links) = (Run::default(), if token.is("else") { links + 1 } else { 0 });
        }
        if token.inner.is_some() {
            run.deepest = run.deepest.max(depth_of(token));
        }
        if token.is(".") || token.is_parens() || token.is_brackets() {
            links += 1;
        } else if token.is_operator() && !token.is_any(&["::", ","]) || token.is_keyword() {
            run.operators += 1;
        }
        longest = longest.max(run.operators + links / LINKS + run.deepest);
    }
    longest
}

#[derive(Default)]
struct Run {
    operators: usize,
    deepest: usize,
    /// A comma between angle brackets or among a closure's parameters doesn't end a run.
    open_angles: usize,
    in_parameters: bool,
}

impl<'t> Spot<'t> {
    fn at(tokens: &'t [Token], index: usize) -> Self {
        Spot { before: &tokens[..index], token: &tokens[index], after: &tokens[index + 1..] }
    }

    pub fn follows(self, texts: &[&str]) -> bool {
        self.before.last().is_some_and(|last| last.is_any(texts))
    }

    pub fn precedes(self, texts: &[&str]) -> bool {
        self.after.first().is_some_and(|next| next.is_any(texts))
    }

    /// Whether the token is the group that ends a macro's call or definition.
    fn ends_macro(self) -> bool {
        match self.before {
            [.., word, bang, _] if word.is("macro_rules") && bang.is("!") => true,
            [.., path, bang] => bang.is("!") && (path.is_name() || path.is_invisible_group()),
            _ => false,
        }
    }
}

impl<'t> Outline<'t> {
    pub fn of(&mut self, tokens: &'t [Token]) -> TokenStream {
        let mut trees = Vec::new();
        self.add_all(tokens, &mut trees);
        TokenStream::from_iter(trees)
    }

    /// The group with a macro's arguments, or the fragment that the macro stands for.
    pub fn spot_of(&self, call: &syn::Macro) -> Option<Spot<'t>> {
        self.spots.get(call.tokens.to_string().parse::<usize>().ok()?).copied()
    }

    pub fn spot_of_return(&self, attributes: &[syn::Attribute]) -> Option<Spot<'t>> {
        let number = attributes.last()?.meta.require_list().ok()?.tokens.to_string();
        self.spots.get(number.parse::<usize>().ok()?).copied()
    }

    fn add_all(&mut self, tokens: &'t [Token], trees: &mut Vec<TokenTree>) {
        (0..tokens.len()).for_each(|index| self.add(Spot::at(tokens, index), trees));
    }

    fn number(&mut self, spot: Spot<'t>) -> Literal {
        self.spots.push(spot);
        Literal::usize_unsuffixed(self.spots.len() - 1)
    }

    fn add(&mut self, spot: Spot<'t>, trees: &mut Vec<TokenTree>) {
        let token = spot.token;
        // In `n as $t < 5`, the `<` is a comparison.
        let is_cast = token.is_fragment && spot.follows(&["as"]) && spot.precedes(&["<"]);
        match token.inner {
            _ if is_cast => {
                token.role.set(Role::Wrapped(Delimiter::Parenthesis));
                trees.extend(quote!((Cast)));
            }
            Some((Delimiter::None, _)) => self.add_fragment(spot, trees),
            Some((delimiter, _)) => trees.push(Group::new(delimiter, self.contents(spot)).into()),
            // A metavariable of a block's own `macro_rules!`.
            None if token.is("$") && spot.after.first().is_some_and(Token::is_name) => {}
            None if token.is_name() && spot.follows(&["$"]) => trees.extend(quote!(0)),
            None => {
                if token.is("return") {
                    let number = self.number(spot);
                    trees.extend(quote!(#[__return(#number)]));
                } else if token.role.get() == Role::Turbofish {
                    trees.extend(quote!(::));
                }
                trees.extend(token.trees());
            }
        }
    }

    fn contents(&mut self, spot: Spot<'t>) -> TokenStream {
        let (group, inner) = (spot.token, spot.token.contents());
        let is_attribute = group.is_brackets()
            && (spot.follows(&["#"])
                || matches!(spot.before, [.., hash, bang] if hash.is("#") && bang.is("!")));
        if is_attribute {
            let mut may_remove = false;
            token::walk(inner, &mut |token| may_remove |= token.is("cfg"));
            super::keep_grouping(inner);
            if may_remove { quote!(cfg) } else { quote!(other) }
        } else if spot.ends_macro() {
            self.number(spot).into_token_stream()
        } else if self.skims || group.is_unread {
            if group.is_braces() { quote!() } else { quote!(Skipped) }
        } else {
            self.of(inner)
        }
    }

    fn add_fragment(&mut self, spot: Spot<'t>, trees: &mut Vec<TokenTree>) {
        let inner = spot.token.contents();
        if is_path(inner) {
            add_turbofishes(inner);
        } else if !needs_no_brackets(spot) {
            // Like a macro with braces, a fragment such as `if a { b }` ends a statement.
            let delimiter =
                if is_block_like(inner) { Delimiter::Brace } else { Delimiter::Parenthesis };
            let mut call = quote!(__fragment!);
            call.append(Group::new(delimiter, self.number(spot).into_token_stream()));
            return trees.extend(call);
        }
        self.add_all(inner, trees);
    }
}

/// More may follow such a fragment: `$path::new()`, `$path { x }`. A call counts too, since it may be
/// `Fn(u8)`.
fn is_path(tokens: &[Token]) -> bool {
    let is_fn_trait = || tokens[0].is_name() && is_whole(tokens, syn::TraitBound::parse);
    !tokens.is_empty() && (is_whole(tokens, syn::TypePath::parse) || is_fn_trait())
}

/// A path may stand in an expression, where Rust wants `::<`. That is right in a type too.
fn add_turbofishes(path: &[Token]) {
    let mut open = 0usize;
    for pair in path.windows(2) {
        open = (open + usize::from(pair[0].is("<"))).saturating_sub(pair[0].is(">").into());
        if open == 0 && pair[0].ident().is_some() && pair[1].is("<") {
            pair[1].role.set(Role::Turbofish);
        }
    }
}

fn needs_no_brackets(spot: Spot<'_>) -> bool {
    let is_called = spot.after.first().is_some_and(|next| next.is_parens() || next.is_brackets());
    match spot.token.contents() {
        // A negative literal may be a pattern, as in `$low..=9`.
        [minus, number] if minus.is("-") && number.is_literal() => {
            !is_called && !spot.precedes(&[".", "?"])
        }
        // Macros look for `concat!` and the like among their arguments.
        [path @ .., bang, group] if bang.is("!") && is_path(path) => !group.is_braces(),
        [first, ..] if first.is_any(&["let", "#"]) => true,
        [first, ..] if first.is_keyword() => {
            let statement = token::split(spot.token.contents(), ";")[0];
            let item = Outline { spots: Vec::new(), skims: true }.of(statement);
            let ends = [quote!(#item), quote!(#item;)];
            first.is("use") || ends.into_iter().any(|item| syn::parse2::<syn::Item>(item).is_ok())
        }
        _ => false,
    }
}

fn is_block_like(tokens: &[Token]) -> bool {
    let starts = |first: &Token| {
        first.is_any(&["if", "match", "loop", "while", "for", "unsafe", "const", "'"])
    };
    let is_statement = || {
        len_of(tokens, Expr::parse_with_earlier_boundary_rule) == Some(tokens.len())
            && tokens.last().is_some_and(Token::is_braces)
    };
    tokens.first().is_some_and(starts) && is_statement()
}
