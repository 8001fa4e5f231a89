//! Expressions: operands joined by operators. Only `!`, `&&` and `||` need their precedence.

use super::{Braces, Read, Reader, Value};
use crate::rust::{Condition, Gives, Role, Token};
use fsm_chart::Times;
use proc_macro2::Delimiter;

impl<'t> Reader<'t> {
    pub(super) fn any_expression(&mut self) -> Read<Value> {
        self.expression(Braces::MakeStructs)
    }

    pub(super) fn expression(&mut self, braces: Braces) -> Read<Value> {
        let (start, starts_here) = (self.at, self.first_operand.is_none());
        let value = self.deeper(&mut |reader| reader.assignment(braces))?;
        if starts_here && self.at == start + 1 && braces == Braces::MakeStructs {
            // A fragment that is the whole expression can do without brackets. With braces in it,
            // it could still be taken for a statement, or run into an `else`.
            let only = &self.tokens[start];
            if only.role.get() == Role::Wrapped(Delimiter::Parenthesis)
                && !only.children().iter().any(Token::is_braces)
            {
                self.mark(only, Role::Plain);
            }
        }
        Some(value)
    }

    fn assignment(&mut self, braces: Braces) -> Read<Value> {
        let calls = self.facts.calls.len();
        let mut value = Value::UNKNOWN;
        if self.first_operand.is_some() || !self.is_at_range() {
            value = self.disjunction(braces)?;
        }
        if self.is_at_range() {
            self.range_end(braces)?;
            value = Value::UNKNOWN;
        }
        let len = self.assignment_len();
        if len == 0 {
            return Some(value);
        }
        self.at += len;
        // Which side runs first depends on the types.
        for call in &mut self.facts.calls[calls..] {
            (call.times, self.place.times) = (Times::Any, Times::Any);
        }
        self.expression(braces)?;
        Some(Value::of(Gives::Nothing))
    }

    fn is_at_range(&self) -> bool {
        matches!(self.text_ahead(0), b".." | b"..=")
    }

    fn range_end(&mut self, braces: Braces) -> Read<Value> {
        self.at += 1;
        if self.starts_expression(braces) {
            self.deeper(&mut |reader| reader.disjunction(braces))?;
        }
        Some(Value::UNKNOWN)
    }

    fn disjunction(&mut self, braces: Braces) -> Read<Value> {
        let first = self.conjunction(braces)?;
        if !self.is_at("||") {
            return Some(first);
        }
        let mut parts = vec![first.condition];
        while self.eat("||") {
            self.under_condition();
            parts.push(self.conjunction(braces)?.condition);
        }
        Some(Value { condition: Condition::Any(parts), gives: Gives::Unknown })
    }

    fn conjunction(&mut self, braces: Braces) -> Read<Value> {
        let first = self.comparison(braces)?;
        if !self.is_at("&&") {
            return Some(first);
        }
        let mut parts = vec![first.condition];
        while self.eat("&&") {
            if self.depth == 1 {
                self.ands.push(self.at - 1);
            }
            self.under_condition();
            parts.push(self.comparison(braces)?.condition);
        }
        Some(Value { condition: Condition::All(parts), gives: Gives::Unknown })
    }

    /// Everything that binds more tightly than `&&`.
    pub(super) fn comparison(&mut self, braces: Braces) -> Read<Value> {
        let mut value = self.prefixed(braces)?;
        loop {
            if self.eat("as") {
                self.cast_type()?;
            } else if let len @ 1.. = self.operator_len() {
                self.at += len;
                self.prefixed(braces)?;
            } else {
                return Some(value);
            }
            value = Value::UNKNOWN;
        }
    }

    /// Whether the token that far ahead is directly followed by `text`.
    pub(super) fn is_joined(&self, count: usize, text: &str) -> bool {
        self.is_ahead(count, Token::is_joint) && self.text_ahead(count + 1) == text.as_bytes()
    }

    /// The tokens in an operator that has a form with `=`.
    fn arithmetic_len(&self) -> usize {
        match self.text_ahead(0) {
            b"+" | b"-" | b"*" | b"/" | b"%" | b"^" | b"&" | b"|" => 1,
            b"<" if self.is_joined(0, "<") => 2,
            b">" if self.is_joined(0, ">") => 2,
            _ => 0,
        }
    }

    pub(super) fn assignment_len(&self) -> usize {
        match self.arithmetic_len() {
            0 => self.is_at("=") as usize,
            len if self.is_joined(len - 1, "=") => len + 1,
            _ => 0,
        }
    }

    fn operator_len(&self) -> usize {
        match (self.arithmetic_len(), self.text_ahead(0)) {
            (0, b"==" | b"!=") => 1,
            (0, b"<" | b">") => 1 + self.is_joined(0, "=") as usize,
            (len, _) if self.assignment_len() == 0 => len,
            _ => 0,
        }
    }

    fn prefixed(&mut self, braces: Braces) -> Read<Value> {
        if let Some(first) = self.first_operand.take() {
            return self.postfixed(first);
        }
        let (mut is_negated, mut is_logic, mut is_dereferenced) = (false, true, false);
        let start = self.at;
        loop {
            self.skip_attributes();
            match self.text_ahead(0) {
                b"!" => is_negated = !is_negated,
                b"-" | b"*" => is_logic = false,
                b"&" | b"&&" => {
                    is_logic = false;
                    self.at += match (self.text_ahead(1), self.text_ahead(2)) {
                        (b"raw", b"const" | b"mut") => 2,
                        (word, _) => (word == b"mut") as usize,
                    };
                }
                _ => break,
            }
            is_dereferenced = self.is_at("*");
            self.at += 1;
        }
        let is_bare = self.at == start;
        if self.is_at_range() {
            return self.range_end(braces);
        }
        let operand = self.operand(braces, is_dereferenced)?;
        let value = self.postfixed(operand)?;
        Some(match value.condition {
            _ if is_bare => value,
            Condition::Unknown => Value::UNKNOWN,
            _ if !is_logic => Value::UNKNOWN,
            inner if is_negated => Value { condition: Condition::Not(Box::new(inner)), ..value },
            _ => value,
        })
    }

    fn postfixed(&mut self, mut value: Value) -> Read<Value> {
        while let Some(token) = self.peek() {
            let mut gives = Gives::Unknown;
            if self.eat("?") {
                self.note_question_mark(token);
            } else if self.eat(".") {
                gives = self.member()?;
            } else if token.is_parens() || token.is_brackets() {
                self.at += 1;
                self.inside(token, Reader::expressions);
            } else {
                break;
            }
            value = Value::of(gives);
        }
        Some(value)
    }

    fn note_question_mark(&mut self, token: &Token) {
        if self.is_in_the_open() {
            self.facts.question_mark.get_or_insert(token.span());
        }
        self.facts.hints_at_exit |= self.place.is_unsure && !self.place.is_apart;
    }

    /// What follows a `.`.
    fn member(&mut self) -> Read<Gives> {
        if self.is_at("await") {
            let span = self.next()?.span();
            if self.is_in_the_open() {
                self.facts.awaits.get_or_insert(span);
            }
            return Some(Gives::Unknown);
        }
        if let Some(index) = self.eat_if(Token::is_literal) {
            // The lexer takes the `0.` of `pair.0. len()` for a float.
            return if index.text.ends_with('.') { self.member() } else { Some(Gives::Unknown) };
        }
        let name = self.eat_if(Token::is_name)?;
        if self.eat("::") {
            self.generic_arguments()?;
        }
        Some(if self.arguments() { what_a_call_gives(name) } else { Gives::Unknown })
    }

    /// Reads the arguments of a call, if there is one.
    pub(super) fn arguments(&mut self) -> bool {
        let Some(parens) = self.eat_if(Token::is_parens) else { return false };
        self.inside(parens, Reader::expressions);
        true
    }

    /// The inside of a tuple, an array or a call. One expression alone keeps what is known of it.
    pub(super) fn expressions(&mut self) -> Read<Value> {
        if self.is_at_end() {
            return Some(Value::of(Gives::Nothing));
        }
        let first = self.element()?;
        if self.is_at_end() {
            return Some(first);
        }
        if self.eat(";") {
            self.any_expression()?;
        }
        while self.list_goes_on() {
            self.element()?;
        }
        Some(Value::UNKNOWN)
    }

    /// An expression that a `cfg` may remove.
    pub(super) fn element(&mut self) -> Read<Value> {
        if self.skip_attributes() {
            self.under_condition();
        }
        self.any_expression()
    }

    pub(super) fn starts_expression(&self, braces: Braces) -> bool {
        let Some(token) = self.peek() else { return false };
        match token.text.as_bytes() {
            b"" => braces == Braces::MakeStructs || !token.is_braces(),
            b"!" | b"-" | b"*" | b"&" | b"&&" | b"|" | b"||" | b".." | b"..=" | b"<" | b"::"
            | b"'" | b"#" => true,
            b"as" | b"do" | b"else" | b"in" | b"try" => false,
            _ => !token.is_operator(),
        }
    }
}

/// Goes by the standard library's names.
pub(super) fn what_a_call_gives(name: &Token) -> Gives {
    match name.text.as_bytes() {
        b"Err" => Gives::Err,
        b"Ok" => Gives::Ok,
        b"Some" | b"and" | b"and_then" | b"collect" | b"default" | b"from" | b"from_iter"
        | b"into" | b"map" | b"map_err" | b"ok_or" | b"ok_or_else" | b"or" | b"or_else"
        | b"product" | b"sum" => Gives::Inferred,
        b"abort" | b"exit" | b"resume_unwind" => Gives::Never,
        _ => Gives::Unknown,
    }
}
