//! Lists of generic parameters, and `where` clauses. syn finds where each type and bound ends.

use super::generics::{Bound, Generics, Param, ParamKind};
use super::{Token, outline, reader, token};
use syn::parse::{Parse, ParseStream};

/// Where the tokens stop making sense, and what should stand there.
pub struct Misread {
    pub at: usize,
    pub expected: &'static str,
}

struct Cursor<'t> {
    tokens: &'t [Token],
    at: usize,
}

/// Reads `<…>`, or nothing.
pub fn read_parameters(tokens: &[Token]) -> Result<Generics, Misread> {
    let (mut cursor, mut generics) = (Cursor { tokens, at: 0 }, Generics::default());
    cursor.eat("<");
    while !cursor.rest().is_empty() && !cursor.eat(">") {
        cursor.parameter(&mut generics)?;
        if !cursor.eat(",") && !cursor.is_at(&[">"]) {
            return Err(cursor.misread("`,` or `>`"));
        }
    }
    Ok(generics)
}

/// Reads `where …`.
pub fn read_where(tokens: &[Token], generics: &mut Generics) -> Result<(), Misread> {
    let mut cursor = Cursor { tokens, at: 1 };
    while !cursor.rest().is_empty() {
        cursor.take(syn::Attribute::parse_outer);
        let start = cursor.at;
        if cursor.take(syn::Lifetime::parse).is_none() {
            cursor.take(syn::BoundLifetimes::parse);
            let ty = cursor.take(syn::Type::parse);
            reader::read_type(
                ty.ok_or(cursor.misread("a type or a lifetime, as in `where T: Trait`"))?,
            );
        }
        let bounded = &tokens[start..cursor.at];
        if !cursor.eat(":") {
            return Err(cursor.misread("`:`, as in `where T: Trait`"));
        }
        cursor.bounds_on(bounded, generics)?;
        if !cursor.eat(",") && !cursor.rest().is_empty() {
            return Err(cursor.misread("`+`, `,` or `{`"));
        }
    }
    generics.predicates = tokens[1..].to_vec();
    if generics.predicates.last().is_some_and(|last| !last.is(",")) {
        generics.predicates.push(Token::comma());
    }
    Ok(())
}

impl<'t> Cursor<'t> {
    fn rest(&self) -> &'t [Token] {
        &self.tokens[self.at..]
    }

    fn is_at(&self, texts: &[&str]) -> bool {
        self.rest().first().is_some_and(|next| next.is_any(texts))
    }

    fn eat(&mut self, text: &str) -> bool {
        let is_there = self.is_at(&[text]);
        self.at += usize::from(is_there);
        is_there
    }

    fn take<T>(&mut self, parse: fn(ParseStream<'_>) -> syn::Result<T>) -> Option<&'t [Token]> {
        let taken = &self.rest()[..outline::len_of(self.rest(), parse)?];
        self.at += taken.len();
        Some(taken)
    }

    fn misread(&self, expected: &'static str) -> Misread {
        Misread { at: self.at, expected }
    }

    fn parameter(&mut self, generics: &mut Generics) -> Result<(), Misread> {
        let start = self.at;
        self.take(syn::Attribute::parse_outer);
        let (kind, argument) = match self.eat("const") {
            true => (ParamKind::Const, self.take(syn::Ident::parse)),
            false if self.is_at(&["'"]) => (ParamKind::Lifetime, self.take(syn::Lifetime::parse)),
            false => (ParamKind::Type, self.take(syn::Ident::parse)),
        };
        let Some(argument @ [.., name]) = argument else {
            return Err(self.misread("a parameter, such as `T: Trait`, `'a` or `const N: usize`"));
        };
        let has_colon = self.eat(":");
        if kind == ParamKind::Const {
            let ty = self.take(syn::Type::parse).filter(|_| has_colon);
            reader::read_type(
                ty.ok_or(self.misread("the constant's type, as in `const N: usize`"))?,
            );
        } else if has_colon {
            self.bounds_on(argument, generics)?;
        }
        let (declared, mut default) = (self.tokens[start..self.at].to_vec(), &self.tokens[..0]);
        if kind != ParamKind::Lifetime && self.eat("=") {
            default = self
                .take(syn::GenericArgument::parse)
                .ok_or(self.misread("the parameter's default"))?;
            reader::read_type(default);
        }
        let (name, argument, default) = (name.text.clone(), argument.to_vec(), default.to_vec());
        generics.params.push(Param { kind, name, argument, declared, default });
        Ok(())
    }

    fn bounds_on(&mut self, bounded: &[Token], generics: &mut Generics) -> Result<(), Misread> {
        while !self.rest().is_empty() && !self.is_at(&[",", ">", "="]) {
            let bound = self
                .take(syn::TypeParamBound::parse)
                .ok_or(self.misread("a whole bound, such as `Clone`"))?;
            reader::read_type(bound);
            generics
                .bounds
                .push(Bound { bounded: bounded.to_vec(), bound: token::unwrapped(bound).to_vec() });
            if !self.eat("+") {
                break;
            }
        }
        Ok(())
    }
}
