//! What an operator can stand beside: paths, literals, closures, jumps and fragments.

use super::operators::what_a_call_gives;
use super::{Braces, Read, Reader, Value};
use crate::rust::{Gives, Return, Role, Token, token};
use fsm_chart::Times;
use proc_macro2::Delimiter;

impl<'t> Reader<'t> {
    pub(super) fn operand(&mut self, braces: Braces, is_dereferenced: bool) -> Read<Value> {
        let token = self.peek()?;
        if self.is_at_block_like() {
            return self.deeper(&mut Reader::block_like);
        }
        if token.is_invisible_group() && !is_path(token) {
            return self.expression_fragment();
        }
        if token.is_parens() || token.is_brackets() {
            self.at += 1;
            let value = self.inside(token, Reader::expressions);
            return Some(if token.is_parens() { value } else { Value::UNKNOWN });
        }
        if token.is_literal() || token.is_any(&["true", "false", "_"]) {
            self.at += 1;
            if self.place.is_unsure {
                self.use_captures(token, &[], false);
            }
            return Some(Value::UNKNOWN);
        }
        match token.text.as_bytes() {
            b"|" | b"||" | b"async" | b"move" | b"for" | b"const" | b"static" => {
                self.deeper(&mut |reader| reader.closure(braces))
            }
            b"let" => self.deeper(&mut |reader| reader.let_condition(braces)),
            b"return" => self.return_expression(),
            b"break" | b"continue" => self.jump(braces),
            // A metavariable of a block's own `macro_rules!`.
            b"$" if self.is_ahead(1, Token::is_name) => {
                self.at += 2;
                Some(Value::UNKNOWN)
            }
            _ => self.path_expression(braces, is_dereferenced),
        }
    }

    fn expression_fragment(&mut self) -> Read<Value> {
        let fragment = self.next()?;
        let tokens = fragment.children();
        // Among an unknown macro's arguments, a fragment may be of any kind.
        if self.place.is_unsure && !is_expression(tokens) {
            if !is_type(tokens) {
                return Some(self.inside(fragment, Reader::statements));
            }
            self.at -= 1;
            self.type_without_bounds()?;
            return Some(Value::UNKNOWN);
        }
        let value = self.inside(fragment, Reader::any_expression);
        let needs_brackets = match tokens {
            // Among a macro's arguments it may be a pattern, as in `$low..=9`.
            [minus, number] if minus.is("-") && number.is_literal() && self.place.is_unsure => {
                self.is_at(".")
                    || self.is_at("?")
                    || self.is_ahead(0, |next| next.is_parens() || next.is_brackets())
            }
            // Macros look for `concat!` and the like among their arguments.
            [.., bang, group] if bang.is("!") && is_path_of(&tokens[..tokens.len() - 2]) => {
                group.is_braces()
            }
            _ => true,
        };
        if needs_brackets {
            self.mark(fragment, Role::Wrapped(Delimiter::Parenthesis));
        }
        Some(value)
    }

    fn path_expression(&mut self, braces: Braces, is_dereferenced: bool) -> Read<Value> {
        let start = self.at;
        let last = self.value_path()?;
        let is_one_word = self.at == start + 1
            && last.ident().is_some()
            && !self.tokens[start].is_invisible_group();
        if self.is_at_macro_call() {
            return self.macro_call(&self.tokens[start..self.at], last);
        }
        if braces == Braces::MakeStructs {
            if let Some(fields) = self.eat_if(Token::is_braces) {
                if self.place.is_unsure && is_one_word {
                    self.use_variable(last, true);
                }
                self.inside(fields, Reader::struct_fields);
                return Some(Value::UNKNOWN);
            }
        }
        if is_one_word && last.is_name() {
            self.use_variable(last, !is_dereferenced && !self.is_at("."));
        } else if is_one_word && last.is("self") && !self.place.in_item && !self.place.is_unsure {
            self.facts.self_value.get_or_insert(last.span());
        }
        Some(Value::of(match what_a_call_gives(last) {
            _ if last.is("None") => Gives::Inferred,
            _ if !self.arguments() => Gives::Unknown,
            Gives::Ok | Gives::Err if !is_one_word => Gives::Inferred,
            gives => gives,
        }))
    }

    fn struct_fields(&mut self) -> Read<Value> {
        while !self.is_at_end() {
            if self.skip_attributes() {
                self.under_condition();
            }
            if self.eat("..") {
                if !self.is_at_end() {
                    self.any_expression()?;
                }
                break;
            }
            let key = self.eat_if(|token| token.is_name() || token.is_literal())?;
            let has_value = self.eat(":");
            if !has_value || self.place.is_unsure {
                self.use_variable(key, true);
            }
            if has_value {
                self.any_expression()?;
            }
            if !self.eat(",") {
                break;
            }
        }
        Some(Value::UNKNOWN)
    }

    /// A closure or an `async` block.
    fn closure(&mut self, braces: Braces) -> Read<Value> {
        self.binder()?;
        for word in ["const", "static", "async", "move"] {
            self.eat(word);
        }
        (self.place.is_apart, self.place.in_loop, self.place.times) = (true, false, Times::Any);
        let scope = self.scope.len();
        let body = self.parameters_and_body(braces);
        self.scope.truncate(scope);
        body?;
        Some(Value::UNKNOWN)
    }

    fn parameters_and_body(&mut self, braces: Braces) -> Read<Value> {
        if self.is_ahead(0, Token::is_braces) {
            return self.block();
        }
        let mut in_parameters = !self.eat("||");
        if in_parameters {
            self.expect("|")?;
        }
        while in_parameters {
            let fresh = self.fresh.len();
            while !self.is_at("|") && !self.is_at("||") {
                self.skip_attributes();
                self.single_pattern()?;
                if self.eat(":") {
                    self.ty()?;
                }
                if !self.eat(",") {
                    break;
                }
            }
            self.declare_from(fresh);
            // In `|a||b| a + b`, one token ends these parameters and starts the next.
            in_parameters = self.eat("||");
            if !in_parameters {
                self.expect("|")?;
            }
        }
        if self.eat("->") {
            self.ty()?;
            return self.block();
        }
        self.expression(braces)
    }

    /// What it binds stays in scope until the `if`, the `while` or the arm ends.
    fn let_condition(&mut self, braces: Braces) -> Read<Value> {
        self.at += 1;
        let fresh = self.fresh.len();
        self.pattern()?;
        self.expect("=")?;
        if self.depth == 2 {
            self.let_equals.push(self.at - 1);
        }
        self.comparison(braces)?;
        self.declare_from(fresh);
        Some(Value::UNKNOWN)
    }

    fn return_expression(&mut self) -> Read<Value> {
        let (word, start) = (self.next()?, self.at);
        let gives = match self.starts_expression(Braces::MakeStructs) {
            true => self.any_expression()?.gives,
            false => Gives::Nothing,
        };
        if self.is_in_the_open() {
            let site = token::site(&self.tokens[start - 1..self.at]);
            self.facts.returns.push(Return { site, gives });
        }
        if !self.place.is_apart {
            self.facts.hints_at_exit |= self.place.is_unsure;
            if self.place.trusts_returns || gives == Gives::Nothing {
                self.mark(word, Role::Return(self.at - start, gives));
            }
        }
        Some(Value::of(Gives::Never))
    }

    fn jump(&mut self, braces: Braces) -> Read<Value> {
        let word = self.next()?;
        // In `break 'inner: loop { … }` the label belongs to the loop.
        let has_label = self.text_ahead(2) != b":" && self.eat_lifetime().is_some();
        if !has_label && !self.place.in_loop && self.is_in_the_open() {
            self.facts.stray_jump.get_or_insert(word.span());
        }
        if word.is("break") && self.starts_expression(braces) {
            self.any_expression()?;
        }
        Some(Value::of(Gives::Never))
    }
}

/// Whether a fragment is a path, which more may follow: `$path::new()`, `$path { x }`.
pub(super) fn is_path(fragment: &Token) -> bool {
    is_path_of(fragment.children())
}

fn is_path_of(tokens: &[Token]) -> bool {
    let mut reader = Reader::skimming(tokens);
    // `a(b)` is a call here, not `Fn(b)`.
    matches!(tokens.last(), Some(last) if last.inner.is_none())
        && token::position(tokens, &["->"]).is_none()
        && reader.type_path().is_some()
        && reader.is_at_end()
}

fn is_expression(tokens: &[Token]) -> bool {
    let mut reader = Reader::skimming(tokens);
    !reader.is_at("let") && reader.any_expression().is_some() && reader.is_at_end()
}

fn is_type(tokens: &[Token]) -> bool {
    super::type_len(tokens) == Some(tokens.len())
}
