//! Lists of generic parameters, and `where` clauses.

use super::{Read, Reader};
use crate::rust::generics::{Bound, Generics, Param, ParamKind};
use crate::rust::{Role, Token, token};
use proc_macro2::Delimiter;

/// Where the tokens stop making sense, and what should stand there.
pub struct Misread {
    pub at: usize,
    pub expected: &'static str,
}

const PARAMETER: &str = "a parameter, such as `T: Trait`, `'a` or `const N: usize`";

/// Reads `<…>`, or nothing.
pub fn read_parameters(tokens: &[Token]) -> Result<Generics, Misread> {
    let (mut reader, mut generics) = (Reader::new(tokens), Generics::default());
    reader.eat("<");
    while !reader.is_at_end() && !reader.eat(">") {
        reader.parameter(&mut generics)?;
        if !reader.eat(",") && !reader.is_at(">") {
            return Err(reader.misread("`,` or `>`"));
        }
    }
    Ok(generics)
}

/// Reads `where …`.
pub fn read_where(tokens: &[Token], generics: &mut Generics) -> Result<(), Misread> {
    let mut reader = Reader::new(tokens);
    reader.eat("where");
    while !reader.is_at_end() {
        reader.skip_attributes();
        let start = reader.at;
        if reader.eat_lifetime().is_none() && reader.bounded_type().is_none() {
            return Err(reader.misread("a type or a lifetime, as in `where T: Trait`"));
        }
        let bounded = &tokens[start..reader.at];
        if !reader.eat(":") {
            return Err(reader.misread("`:`, as in `where T: Trait`"));
        }
        reader.bounds_on(bounded, generics)?;
        if !reader.eat(",") && !reader.is_at_end() {
            return Err(reader.misread("`+`, `,` or `{`"));
        }
    }
    generics.predicates = tokens[1..].to_vec();
    if matches!(generics.predicates.last(), Some(last) if !last.is(",")) {
        generics.predicates.push(Token::comma());
    }
    Ok(())
}

impl Reader<'_> {
    fn misread(&self, expected: &'static str) -> Misread {
        Misread { at: self.at, expected }
    }

    fn parameter(&mut self, generics: &mut Generics) -> Result<(), Misread> {
        let (tokens, start) = (self.tokens, self.at);
        self.skip_attributes();
        let mut kind = if self.eat("const") { ParamKind::Const } else { ParamKind::Type };
        let name_start = self.at;
        if kind == ParamKind::Type && self.eat_lifetime().is_some() {
            kind = ParamKind::Lifetime;
        } else if self.eat_if(Token::is_name).is_none() {
            return Err(self.misread(PARAMETER));
        }
        let argument = &tokens[name_start..self.at];
        let has_colon = self.eat(":");
        if kind == ParamKind::Const {
            if !has_colon || self.ty().is_none() {
                return Err(self.misread("the constant's type, as in `const N: usize`"));
            }
        } else if has_colon {
            self.bounds_on(argument, generics)?;
        }
        let (end, mut default) = (self.at, Vec::new());
        if kind != ParamKind::Lifetime && self.eat("=") {
            if self.generic_argument().is_none() {
                return Err(self.misread("the parameter's default"));
            }
            default = tokens[end + 1..self.at].to_vec();
        }
        generics.params.push(Param {
            kind,
            name: argument[argument.len() - 1].text.clone(),
            argument: argument.to_vec(),
            declared: tokens[start..end].to_vec(),
            default,
        });
        Ok(())
    }

    fn bounded_type(&mut self) -> Read {
        self.binder()?;
        let first = self.peek()?;
        self.ty()?;
        // Or the type's own `for<'a>` would become the predicate's.
        if first.is_invisible_group()
            && token::position(token::unwrapped(first.children()), &["for"]) == Some(0)
        {
            self.mark(first, Role::Wrapped(Delimiter::Parenthesis));
        }
        Some(())
    }

    fn bounds_on(&mut self, bounded: &[Token], generics: &mut Generics) -> Result<(), Misread> {
        while self.starts_bound() {
            let start = self.at;
            if self.bound().is_none() {
                return Err(self.misread("the rest of the bound"));
            }
            let bound = token::unwrapped(&self.tokens[start..self.at]).to_vec();
            generics.bounds.push(Bound { bounded: bounded.to_vec(), bound });
            if !self.eat("+") {
                break;
            }
        }
        Ok(())
    }
}
