//! Types, bounds and paths.

use super::{Braces, Read, Reader, Value};
use crate::rust::{Role, Token};
use proc_macro2::Delimiter;

impl<'t> Reader<'t> {
    pub(super) fn ty(&mut self) -> Read<Value> {
        self.deeper(&mut |reader| reader.any_type(true))
    }

    /// A type after `&`, `->` or `as`, which leaves a `+` to what is around it.
    pub(super) fn type_without_bounds(&mut self) -> Read<Value> {
        self.deeper(&mut |reader| reader.any_type(false))
    }

    fn any_type(&mut self, takes_bounds: bool) -> Read<Value> {
        let token = self.peek()?;
        if token.is_invisible_group() && !matches!(self.text_ahead(1), b"::" | b"!" | b"<") {
            self.type_fragment(token, takes_bounds);
        } else if token.is_parens() || token.is_brackets() {
            self.at += 1;
            self.inside(token, Reader::types);
        } else {
            match token.text.as_bytes() {
                b"!" | b"_" => self.at += 1,
                b"&" | b"&&" => return self.reference(),
                b"*" => {
                    self.at += 1;
                    self.eat_if(|word| word.is("const") || word.is("mut"))?;
                    return self.type_without_bounds();
                }
                b"dyn" | b"impl" => {
                    self.at += 1;
                    self.bound()?;
                }
                _ => {
                    self.binder()?;
                    if matches!(self.text_ahead(0), b"unsafe" | b"extern" | b"fn") {
                        return self.function_pointer();
                    }
                    self.type_path()?;
                    if self.is_at_macro_call() {
                        self.at += 2;
                        self.mark_fragments(self.tokens[self.at - 1].children());
                    }
                }
            }
        }
        while takes_bounds && self.eat("+") && self.starts_bound() {
            self.bound()?;
        }
        Some(Value::UNKNOWN)
    }

    fn type_fragment(&mut self, fragment: &'t Token, takes_bounds: bool) {
        self.at += 1;
        self.inside(fragment, Reader::types);
        let mut inner = Reader::skimming(fragment.children());
        if !takes_bounds && inner.type_without_bounds().is_some() && inner.is_at("+") {
            self.mark(fragment, Role::Wrapped(Delimiter::Parenthesis));
        }
    }

    /// The type after `as`. In `n as $t < 5`, the `<` is a comparison.
    pub(super) fn cast_type(&mut self) -> Read<Value> {
        let token = self.peek()?;
        if !token.is_fragment || self.text_ahead(1) != b"<" {
            return self.type_without_bounds();
        }
        self.type_fragment(token, true);
        self.mark(token, Role::Wrapped(Delimiter::Parenthesis));
        Some(Value::UNKNOWN)
    }

    /// The inside of a tuple, a slice, an array, or a function's parameters.
    fn types(&mut self) -> Read<Value> {
        while !self.is_at_end() {
            self.skip_attributes();
            if self.text_ahead(1) == b":" {
                self.at += 2;
            }
            // The `...` of a C function.
            if !(self.eat("..") && self.eat(".")) {
                self.ty()?;
            }
            if self.eat(";") {
                self.place.elides = false;
                self.any_expression()?;
            }
            if !self.eat(",") {
                break;
            }
        }
        Some(Value::UNKNOWN)
    }

    fn reference(&mut self) -> Read<Value> {
        let and = self.next()?;
        let role = match (self.lifetime(), and.is("&&")) {
            (false, true) => Role::ElidedLifetimes,
            (true, false) => Role::Plain,
            _ => Role::ElidedLifetime,
        };
        if self.place.elides {
            self.mark(and, role);
        }
        self.eat("mut");
        self.type_without_bounds()
    }

    fn lifetime(&mut self) -> bool {
        let is_elided = self.place.elides && self.text_ahead(1) == b"_";
        let Some(tick) = self.eat_lifetime() else { return false };
        if is_elided {
            self.mark(tick, Role::ElidedLifetime);
        }
        true
    }

    /// Any `for<'a>`.
    pub(super) fn binder(&mut self) -> Read {
        if self.eat("for") { self.generic_arguments() } else { Some(()) }
    }

    fn function_pointer(&mut self) -> Read<Value> {
        self.eat("unsafe");
        if self.eat("extern") {
            self.eat_if(Token::is_literal);
        }
        self.expect("fn")?;
        self.signature()?;
        Some(Value::UNKNOWN)
    }

    fn signature(&mut self) -> Read {
        let (parameters, elides) = (self.eat_if(Token::is_parens)?, self.place.elides);
        self.place.elides = false;
        self.inside(parameters, Reader::types);
        if self.eat("->") {
            self.type_without_bounds()?;
        }
        self.place.elides = elides;
        Some(())
    }

    pub(super) fn starts_bound(&self) -> bool {
        matches!(self.text_ahead(0), b"'" | b"?" | b"::" | b"for" | b"use")
            || self.is_ahead(0, |token| token.is_parens() || is_segment(token))
    }

    pub(super) fn bound(&mut self) -> Read<Value> {
        if let Some(parens) = self.eat_if(Token::is_parens) {
            self.inside(parens, Reader::bound);
        } else if self.eat("use") {
            self.generic_arguments()?;
        } else if !self.lifetime() {
            self.eat("?");
            self.binder()?;
            self.type_path()?;
        }
        Some(Value::UNKNOWN)
    }

    pub(super) fn type_path(&mut self) -> Read<&'t Token> {
        self.path(true)
    }

    /// A path in an expression or a pattern. Gives its last name.
    pub(super) fn value_path(&mut self) -> Read<&'t Token> {
        self.path(false)
    }

    fn path(&mut self, is_type: bool) -> Read<&'t Token> {
        if self.eat("<") {
            self.ty()?;
            if self.eat("as") {
                self.deeper(&mut Reader::bound)?;
            }
            self.expect(">")?;
            self.expect("::")?;
        } else {
            self.eat("::");
        }
        loop {
            let mut name = self.eat_if(is_segment)?;
            if name.is_invisible_group() {
                name = self.path_fragment(name, is_type);
            }
            let colons = self.is_at("::") as usize;
            let is_shift = self.is_joined(0, "<") && self.is_joined(1, "=");
            let is_comparison = self.is_joined(0, "=") || is_shift;
            if self.text_ahead(colons) == b"<" && (colons == 1 || is_type && !is_comparison) {
                self.at += colons;
                self.generic_arguments()?;
            } else if is_type && self.is_ahead(colons, Token::is_parens) {
                self.at += colons;
                self.signature()?;
            }
            if !self.eat("::") {
                return Some(name);
            }
        }
    }

    fn path_fragment(&mut self, fragment: &'t Token, is_type: bool) -> &'t Token {
        self.inside(fragment, Reader::types);
        let (mut last, mut angles, mut after_colons) = (fragment, 0usize, true);
        for token in fragment.children() {
            if token.is("<") && angles == 0 && !after_colons && !is_type {
                self.mark(token, Role::Turbofish);
            }
            angles = (angles + token.is("<") as usize).saturating_sub(token.is(">") as usize);
            if angles == 0 && token.is_name() {
                last = token;
            }
            after_colons = token.is("::");
        }
        last
    }

    pub(super) fn generic_arguments(&mut self) -> Read {
        self.expect("<")?;
        while !self.eat(">") {
            self.generic_argument()?;
            if self.eat("=") {
                self.generic_argument()?;
            } else if self.eat(":") {
                while self.starts_bound() {
                    self.deeper(&mut Reader::bound)?;
                    if !self.eat("+") {
                        break;
                    }
                }
            }
            if !self.eat(",") {
                return self.expect(">");
            }
        }
        Some(())
    }

    pub(super) fn generic_argument(&mut self) -> Read {
        if self.lifetime() {
            return Some(());
        }
        self.eat("-");
        let token = self.peek()?;
        let inner = token.children();
        if token.is_invisible_group() && super::type_len(inner) != Some(inner.len()) {
            self.operand(Braces::EndIt, false)?;
            self.mark(token, Role::Wrapped(Delimiter::Brace));
        } else if token.is_literal() || token.is_braces() || token.is_any(&["true", "false"]) {
            let elides = std::mem::replace(&mut self.place.elides, false);
            self.operand(Braces::EndIt, false)?;
            self.place.elides = elides;
        } else {
            self.ty()?;
        }
        Some(())
    }
}

fn is_segment(token: &Token) -> bool {
    token.is_name()
        || token.is_invisible_group()
        || token.is_any(&["Self", "crate", "self", "super", "$crate"])
}
