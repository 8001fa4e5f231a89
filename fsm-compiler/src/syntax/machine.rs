//! The outside of a machine: `pub async machine Name<T> where … { … }`.

use super::ast::{Body, Headers, Lost, Machine, Part, State};
use super::items::MOST_STATES;
use super::{Parsed, Parser};
use crate::diagnostics::{Diagnostics, closest};
use crate::rust::{Attrs, Generics, Name, OwnMacros, Token, token};
use crate::rust::{Misread, read_parameters, read_where};
use fsm_chart::Kind;
use std::mem::take;

impl<'t> Parser<'t> {
    pub(super) fn machines(&mut self) -> (Vec<Machine>, Diagnostics) {
        let (mut machines, mut stray) = (Vec::new(), Diagnostics::default());
        if self.is_at_end() {
            error!(stray, self.last_site(), "expected a chart: `machine Name {{ … }}`");
        }
        while !self.is_at_end() {
            let (start, mut attrs) = (self.position(), Attrs::default());
            let is_enabled = matches!(self.attrs(&mut attrs), Ok(true));
            if !is_enabled || self.machine(attrs, &mut machines).is_err() {
                self.cursor.position = start;
                while matches!(self.advance(), Some(token) if !token.is_braces()) {}
                stray.0.append(&mut self.errors.0);
            }
            self.note(Part::Item, start);
            self.eat(";");
        }
        (machines, stray)
    }

    fn machine(&mut self, attrs: Attrs, machines: &mut Vec<Machine>) -> Parsed {
        let mut headers = Headers::default();
        (headers.vis, headers.is_async) = (self.visibility().to_vec(), self.eat("async"));
        if !self.eat("machine") {
            let Some(typo) = self.eat_if(|token| closest(&token.text, &["machine"]).is_some())
            else {
                return Err(self.expected("`machine Name { … }`"));
            };
            error!(self.errors, typo.site(), "unknown keyword; did you mean `machine`?");
        }
        let name = self.name("the machine's name")?;
        headers.generics = self.generics()?;
        if self.is_at("where") {
            let start = self.position();
            while self.eat_if(|token| !token.is_braces()).is_some() {}
            self.note(Part::Where, start);
            if let Err(misread) = read_where(self.since(start), &mut headers.generics) {
                return self.misread(start, misread);
            }
        }
        let Some(braces) = self.eat_if(Token::is_braces) else {
            return Err(self.expected("`{` and the machine's states"));
        };
        let mut body = self.whole_body(braces, &mut headers);
        if self.states > MOST_STATES {
            body = self.refuse_size(&name, &mut headers);
        }
        // States that nest too deep have had their own error.
        if let Some(group) =
            token::first_unread(braces.contents()).filter(|_| self.errors.0.is_empty())
        {
            error!(
                self.errors,
                group.site(),
                "brackets nest more than {} deep here, which is too deep to read; move this code \
                 into a function",
                token::DEEPEST_GROUP
            );
        }
        let root = State { attrs, kind: Kind::Plain, name, body };
        let (lost, syntax_errors) = (take(&mut self.lost), take(&mut self.errors));
        machines.push(Machine { headers, root, braces: braces.span(), lost, syntax_errors });
        Ok(())
    }

    /// Items come in any order, so only reading them all tells which macros are the chart's own.
    fn whole_body(&mut self, braces: &'t Token, headers: &mut Headers) -> Body {
        let (errors, mut read) = (self.errors.0.len(), Headers::default());
        (self.states, self.macros, self.declared) = (0, OwnMacros::default(), OwnMacros::default());
        self.may_fail = token::position(braces.contents(), &["error"]).is_some();
        let mut body = self.body(braces, 0, Some(&mut read));
        if self.declared != self.macros {
            self.errors.0.truncate(errors);
            (self.states, self.macros, self.lost) = (0, self.declared, Lost::default());
            read = Headers::default();
            body = self.body(braces, 0, Some(&mut read));
        }
        let Headers { vis, is_async, generics, .. } = take(headers);
        *headers = Headers { vis, is_async, generics, ..read };
        body
    }

    /// Gives an empty body in place of one with too many states, which would take long to check.
    fn refuse_size(&mut self, name: &Name, headers: &mut Headers) -> Body {
        let states = self.states;
        self.errors.0.clear();
        error!(
            self.errors,
            name.site(),
            "a machine has at most {MOST_STATES} states, and `{name}` has {states}; split it into \
             children"
        );
        (headers.claims, headers.trace) = (Vec::new(), None);
        // A lost `_` may have taken any event, so none is called unused.
        self.lost.words.insert("_".to_owned());
        self.lost.declarations = true;
        Body { is_damaged: true, ..Body::default() }
    }

    pub(super) fn visibility(&mut self) -> &'t [Token] {
        let start = self.position();
        if self.eat("pub") {
            self.eat_if(Token::is_parens);
        }
        self.since(start)
    }

    pub(super) fn generics(&mut self) -> Parsed<Generics> {
        let start = self.position();
        let mut open = self.eat("<") as usize;
        while open > 0 {
            let Some(token) = self.eat_if(|token| !token.is(";")) else {
                fail!(self, self.cursor.tokens[start].site(), "this `<` is never closed; add `>`");
            };
            open = open + token.is("<") as usize - token.is(">") as usize;
        }
        self.note(Part::Generics, start);
        match read_parameters(self.since(start)) {
            Ok(generics) => Ok(generics),
            Err(misread) => self.misread(start, misread),
        }
    }

    fn misread<T>(&mut self, start: usize, Misread { at, expected }: Misread) -> Parsed<T> {
        let tokens = self.cursor.tokens;
        fail!(self, tokens[(start + at).min(tokens.len() - 1)].site(), "expected {expected}")
    }
}
