//! Blocks, their statements and items, and the expressions that end with one.

use super::{Braces, Read, Reader, Value};
use crate::rust::{Gives, Token, token};
use fsm_chart::Times;

/// Whether the attributes that these tokens start with may remove what they are on.
fn may_remove(mut tokens: &[Token]) -> bool {
    let mut any = false;
    while let [hash, attribute, rest @ ..] = tokens {
        if !hash.is("#") {
            break;
        }
        token::walk(attribute.children(), &mut |token| any |= token.is("cfg"));
        tokens = rest;
    }
    any
}

impl<'t> Reader<'t> {
    pub(super) fn block(&mut self) -> Read<Value> {
        let braces = self.eat_if(Token::is_braces)?;
        Some(Value::of(self.inside(braces, Reader::statements).gives))
    }

    pub(super) fn statements(&mut self) -> Read<Value> {
        let (mut gives, mut diverges) = (Gives::Nothing, false);
        while !self.is_at_end() {
            gives = self.statement()?;
            diverges |= gives == Gives::Never;
        }
        Some(Value::of(if diverges { Gives::Never } else { gives }))
    }

    /// The statements of one of the chart's own blocks.
    pub(super) fn outermost_statements(&mut self) -> Read<Value> {
        let mut diverges = false;
        let mut is_self_contained = self.tokens.last().is_none_or(|last| last.is(";"));
        while let Some(first) = self.peek() {
            is_self_contained &=
                !first.is("let") && !first.is("#") && !first.is_fragment && !self.is_at_item();
            diverges |= self.statement()? == Gives::Never;
        }
        // An unknown macro may declare something too.
        self.facts.is_self_contained = is_self_contained && !self.facts.is_opaque;
        Some(Value::of(if diverges { Gives::Never } else { Gives::Unknown }))
    }

    pub(super) fn statement(&mut self) -> Read<Gives> {
        let (place, scope, start) = (self.place, self.scope.len(), self.at);
        // A `cfg` may remove it.
        let has_attributes = self.skip_attributes();
        if has_attributes {
            self.under_condition();
        }
        let gives = self.bare_statement();
        // A variable that a `cfg` may remove hides nothing for sure, though it may hide a field.
        if has_attributes && may_remove(&self.tokens[start..]) {
            let declared = self.scope.split_off(scope.min(self.scope.len()));
            if std::ptr::eq(self.tokens, self.outermost_block) || self.is_in_open_fragment {
                self.facts.lets.extend(declared.into_iter().filter(|own| !own.looks_constant()));
            }
        }
        self.place = place;
        gives
    }

    fn bare_statement(&mut self) -> Read<Gives> {
        let Some(first) = self.peek() else { return Some(Gives::Nothing) };
        if self.eat(";") {
            return Some(Gives::Nothing);
        }
        if first.is("let") {
            return self.let_statement();
        }
        if self.is_at_item() {
            self.item()?;
            return Some(Gives::Nothing);
        }
        if first.is_invisible_group() {
            let inner = Reader::skimming(first.children());
            if inner.is_at("let") || inner.is_at("#") || inner.is_at_item() {
                self.at += 1;
                let was_open = self.is_in_open_fragment;
                self.is_in_open_fragment |= std::ptr::eq(self.tokens, self.outermost_block);
                let gives = self.inside_open(first, Reader::statements).gives;
                self.is_in_open_fragment = was_open;
                return Some(gives);
            }
        }
        let (gives, is_complete) = self.expression_statement()?;
        if self.eat(";") {
            return Some(if gives == Gives::Never { gives } else { Gives::Nothing });
        }
        if is_complete || self.is_at_end() { Some(gives) } else { None }
    }

    /// Also says whether it ends with a block, and so needs nothing after it.
    fn expression_statement(&mut self) -> Read<(Gives, bool)> {
        let is_fragment = self.is_at_block_fragment();
        if is_fragment || self.is_at_block_like() || self.is_at_macro_with_braces() {
            let first = if is_fragment {
                let fragment = self.next()?;
                self.inside(fragment, Reader::statements)
            } else {
                self.operand(Braces::MakeStructs, false)?
            };
            if !self.is_at(".") && !self.is_at("?") {
                return Some((first.gives, true));
            }
            self.first_operand = Some(first);
        }
        Some((self.any_expression()?.gives, false))
    }

    fn is_at_macro_with_braces(&self) -> bool {
        let mut count = self.is_at("::") as usize;
        while self.text_ahead(count + 1) == b"::" {
            count += 2;
        }
        self.is_ahead(count, Token::is_name)
            && self.text_ahead(count + 1) == b"!"
            && self.is_ahead(count + 2, Token::is_braces)
    }

    /// A fragment such as `if a { b }`, which ends a statement as it would if written out.
    fn is_at_block_fragment(&self) -> bool {
        let Some(fragment) = self.peek() else { return false };
        let mut inner = Reader::skimming(token::unwrapped(std::slice::from_ref(fragment)));
        fragment.is_invisible_group()
            && inner.is_at_block_like()
            && inner.block_like().is_some()
            && inner.is_at_end()
    }

    fn let_statement(&mut self) -> Read<Gives> {
        self.at += 1;
        let fresh = self.fresh.len();
        self.pattern()?;
        if self.eat(":") {
            self.ty()?;
        }
        let mut gives = Gives::Nothing;
        if self.eat("=") {
            if self.any_expression()?.gives == Gives::Never {
                gives = Gives::Never;
            }
            if self.eat("else") {
                self.under_condition();
                self.block()?;
            }
        }
        self.declare_from(fresh);
        if self.eat(";") || self.is_at_end() { Some(gives) } else { None }
    }

    pub(super) fn is_at_block_like(&self) -> bool {
        match self.text_ahead(0) {
            b"if" | b"match" | b"loop" | b"while" => true,
            // `for<'a> |x| …` is a closure, and `for <T>::A in …` a loop.
            b"for" => self.text_ahead(1) != b"<" || !matches!(self.text_ahead(2), b"'" | b">"),
            b"unsafe" | b"const" => self.is_ahead(1, Token::is_braces),
            b"'" => self.text_ahead(2) == b":",
            _ => self.is_ahead(0, Token::is_braces),
        }
    }

    pub(super) fn block_like(&mut self) -> Read<Value> {
        if self.eat_lifetime().is_some() {
            self.at += 1;
            // A `break` may skip the rest, and gives the block a value that isn't seen here.
            self.under_condition();
            self.deeper(&mut Reader::block_like)?;
            return Some(Value::UNKNOWN);
        }
        if self.is_ahead(0, Token::is_braces) {
            return self.block();
        }
        let scope = self.scope.len();
        let value = match self.next()?.text.as_bytes() {
            b"if" => self.if_else(),
            b"match" => self.match_expression(),
            b"unsafe" | b"const" => self.block(),
            word @ (b"for" | b"while" | b"loop") => self.any_loop(word),
            _ => None,
        };
        self.scope.truncate(scope);
        value
    }

    fn if_else(&mut self) -> Read<Value> {
        let mut gives = Gives::Never;
        loop {
            let scope = self.scope.len();
            self.expression(Braces::EndIt)?;
            self.under_condition();
            gives = gives.or(self.block()?.gives);
            self.scope.truncate(scope);
            if !self.eat("else") {
                return Some(Value::of(Gives::Nothing));
            }
            if !self.eat("if") {
                return Some(Value::of(gives.or(self.block()?.gives)));
            }
        }
    }

    fn any_loop(&mut self, word: &[u8]) -> Read<Value> {
        if word == b"for" {
            let fresh = self.fresh.len();
            self.pattern()?;
            self.expect("in")?;
            self.expression(Braces::EndIt)?;
            self.declare_from(fresh);
        }
        (self.place.times, self.place.in_loop) = (Times::Any, true);
        if word == b"while" {
            self.expression(Braces::EndIt)?;
        }
        self.block()?;
        Some(Value::of(if word == b"loop" { Gives::Never } else { Gives::Nothing }))
    }

    fn match_expression(&mut self) -> Read<Value> {
        self.expression(Braces::EndIt)?;
        self.under_condition();
        let arms = self.eat_if(Token::is_braces)?;
        Some(self.inside(arms, Reader::arms))
    }

    fn arms(&mut self) -> Read<Value> {
        let mut gives = Gives::Never;
        self.skip_attributes();
        while !self.is_at_end() {
            let scope = self.scope.len();
            self.pattern_and_guard()?;
            self.expect("=>")?;
            self.skip_attributes();
            let (arm, is_complete) = self.expression_statement()?;
            gives = gives.or(arm);
            self.scope.truncate(scope);
            if !self.eat(",") && !is_complete {
                break;
            }
            self.skip_attributes();
        }
        Some(Value::of(gives))
    }

    pub(super) fn pattern_and_guard(&mut self) -> Read {
        let (fresh, times) = (self.fresh.len(), self.place.times);
        self.pattern()?;
        self.declare_from(fresh);
        if self.eat("if") {
            // A guard runs once for each alternative that matches.
            self.place.times = Times::Any;
            self.any_expression()?;
            self.place.times = times;
        }
        Some(())
    }

    fn is_at_item(&self) -> bool {
        let next = self.text_ahead(1);
        match self.text_ahead(0) {
            b"enum" | b"extern" | b"fn" | b"impl" | b"mod" | b"pub" | b"struct" | b"trait"
            | b"type" | b"use" => true,
            b"unsafe" => !self.is_ahead(1, Token::is_braces),
            b"const" | b"static" => {
                !matches!(next, b"|" | b"||" | b"move") && !self.is_ahead(1, Token::is_braces)
            }
            b"async" => matches!(next, b"fn" | b"unsafe" | b"extern"),
            b"union" => self.is_ahead(1, Token::is_name),
            b"macro_rules" => next == b"!" && self.is_ahead(2, Token::is_name),
            _ => false,
        }
    }

    /// An item takes nothing from the block, so only its end and its fragments matter.
    fn item(&mut self) -> Read {
        if self.is_at("macro_rules") {
            return self.macro_definition();
        }
        let start = self.at;
        if self.eat("pub") {
            self.eat_if(Token::is_parens);
        }
        let has_value = match self.text_ahead(0) {
            b"const" => self.text_ahead(2) == b":",
            word => matches!(word, b"static" | b"type" | b"use"),
        };
        let mut angles = 0usize;
        loop {
            let Some(token) = self.next() else {
                self.at = start;
                return None;
            };
            angles = (angles + token.is("<") as usize).saturating_sub(token.is(">") as usize);
            if token.is(";") || token.is_braces() && angles == 0 && !has_value {
                break;
            }
        }
        self.mark_fragments(&self.tokens[start + 1..self.at]);
        Some(())
    }

    /// Reads tokens that can't use the block's variables or leave it.
    pub(super) fn mark_fragments(&mut self, tokens: &'t [Token]) {
        if self.skims || self.depth >= super::DEEPEST {
            return;
        }
        let mut inner = Reader::new(tokens);
        (inner.depth, inner.place.in_item, inner.place.is_apart) = (self.depth + 1, true, true);
        inner.own_macros.clone_from(&self.own_macros);
        inner.chart_macros = self.chart_macros;
        inner.read_on();
        self.facts.calls.append(&mut inner.facts.calls);
        self.facts.is_in.append(&mut inner.facts.is_in);
    }
}
