//! Places generated tokens in the user's source, so that errors and debuggers point there.
//!
//! A span has a place and a hygiene. The macro's own tokens keep their hygiene wherever they are
//! placed, so users' code can't see the variables that they name, and lints pass over them.

use proc_macro2::{Group, Span, TokenStream, TokenTree};

/// The span for tokens of the macro's own that are placed on this token of the user's.
pub fn at(place: Span) -> Span {
    Span::call_site().located_at(place)
}

/// Moves the outermost tokens to this place. Each keeps its hygiene.
pub fn moved(tokens: TokenStream, place: Span) -> TokenStream {
    let move_tree = |mut tree: TokenTree| {
        tree.set_span(tree.span().located_at(place));
        tree
    };
    tokens.into_iter().map(move_tree).collect()
}

/// Gives this span to all the tokens, at any depth.
pub fn respanned(tokens: TokenStream, span: Span) -> TokenStream {
    let respan = |mut tree: TokenTree| {
        if let TokenTree::Group(group) = &tree {
            tree = Group::new(group.delimiter(), respanned(group.stream(), span)).into();
        }
        tree.set_span(span);
        tree
    };
    tokens.into_iter().map(respan).collect()
}
