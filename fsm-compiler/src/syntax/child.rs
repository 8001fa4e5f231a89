//! `child`, and the two triggers that name one: `forward` and its `done`.

use super::ast::{Arm, Branch, Child, Emits, Field, Key, Part, Transition};
use super::{Parsed, Parser};
use crate::rust::{self, Attrs, Braces, Code, Facts, Pattern, Token, Type, text, token};
use crate::spans;
use fsm_chart::Trigger;
use quote::{quote, quote_spanned};

impl<'t> Parser<'t> {
    pub(super) fn child(&mut self, attrs: Attrs, vis: &[Token], fields: &mut Vec<Field>) -> Parsed {
        self.declared.for_children = true;
        let (name, mut key) = (self.name("the child's name")?, None);
        if let Some(brackets) = self.eat_if(Token::is_brackets) {
            self.inside(brackets, &mut |parser| parser.key(brackets, &mut key))?;
        }
        self.expect(":", "`:` and a machine, as in `child link: Link;`")?;
        let mut child =
            Child { ty: self.machine_type()?, key, arguments: None, context: None, emits: None };
        if let Some(parens) = self.eat_if(Token::is_parens) {
            if child.key.is_some() {
                fail!(
                    self,
                    parens.site(),
                    "children by key start empty; give the arguments to `start!({name}[…], …)`"
                );
            }
            self.note(Part::Arguments, self.position() - 1);
            child.arguments = Some(Code::expression(std::slice::from_ref(parens), self.macros));
        }
        if self.eat("with") {
            child.context = Some(self.code("a place, such as `board.radio`", &["emits"])?);
        }
        if self.is_at("emits") {
            child.emits = Some(self.emits()?);
        }
        let ends_with_braces = child.emits.is_some();
        let (ty, default) = self.holder(&child);
        let (vis, child) = (vis.to_vec(), Some(Box::new(child)));
        fields.push(Field { attrs, vis, name, ty, default: Some(default), child });
        if ends_with_braces { Ok(()) } else { self.semicolon() }
    }

    fn key(&mut self, brackets: &Token, key: &mut Option<Key>) -> Parsed {
        let name = self.name("a key, as in `[id: u16]` or `[id: u16; 8]`")?;
        self.expect(":", "`:` and the key's type, as in `[id: u16; 8]`")?;
        let (ty, mut room) = (self.ty()?, Vec::new());
        if self.eat(";") {
            room = self.code("how many children there is room for", &[])?.tokens;
        }
        if !self.is_at_end() {
            return Err(self.expected("`]`, or `;` and how many children there is room for"));
        }
        *key = Some(Key { name, ty, room, text: text(brackets.contents()), site: brackets.site() });
        Ok(())
    }

    /// Reads the child's type. syn can't find its end, because it would read the arguments after it
    /// as part of the type, as in `Fn(u8)`.
    fn machine_type(&mut self) -> Parsed<Type> {
        let (start, mut open) = (self.position(), 0);
        while let Some(next) = self.peek() {
            let is_whole = open == 0
                && self.position() > start
                && !self.since(self.position() - 1)[0].is("::");
            if next.is(";") || is_whole && (next.is_parens() || !next.is_any(&["::", "<"])) {
                break;
            }
            open += next.is("<") as isize - next.is(">") as isize;
            self.advance();
        }
        let tokens = self.since(start);
        if tokens.is_empty() {
            return Err(self.expected("a machine, as in `child link: Link;`"));
        }
        if !matches!(rust::type_len(tokens), Some(len) if len == tokens.len()) {
            fail!(self, token::site(tokens), "expected a machine, as in `child link: Link;`");
        }
        self.note(Part::Type, start);
        Ok(Type::new(tokens))
    }

    fn emits(&mut self) -> Parsed<Emits> {
        self.advance();
        let mut emits = Emits { site: self.last_site(), arms: Vec::new() };
        let Some(braces) = self.eat_if(Token::is_braces) else {
            return Err(self.expected("`{` and an arm for each output"));
        };
        self.inside(braces, &mut |parser| {
            while !parser.is_at_end() {
                parser.emits_arm(&mut emits.arms)?;
            }
            Ok(())
        })?;
        Ok(emits)
    }

    fn emits_arm(&mut self, arms: &mut Vec<Arm>) -> Parsed {
        let (first, mut attrs) = (self.position(), Attrs::default());
        let is_enabled = self.attrs(&mut attrs)?;
        self.reject_forwarded(&attrs, "an arm");
        self.reject_settings(&attrs);
        let pattern = Pattern::new(self.pattern("an output's pattern", &["=>", "if"])?);
        let guard = if self.eat("if") { Some(self.code("a guard", &["=>"])?) } else { None };
        self.expect("=>", "`=>` and what becomes of the output")?;
        let (start, rest) = (self.position(), self.rest());
        // As in a `match`, an arm that ends with braces needs no comma.
        let len = match rest {
            [block, next, ..] if block.is_braces() && !next.is_any(&[".", "?"]) => Some(1),
            _ => rust::expression_len(rest, Braces::MakeStructs),
        };
        match len {
            Some(len) => self.cursor.position += len,
            None => _ = self.until("what becomes of the output, or `{}`", &[","])?,
        }
        let is_block = matches!(self.since(start), [only] if only.is_braces());
        self.note(if is_block { Part::Block } else { Part::Expression }, start);
        let code = Code::expression(self.since(start), self.macros);
        self.note(Part::Item, first);
        if !matches!(self.last(), Some(last) if last.is_braces()) || self.is_at(",") {
            self.end_of_list_item("`,` between arms")?;
        }
        if is_enabled {
            arms.push(Arm { pattern, guard, code });
        }
        Ok(())
    }

    /// The type of the field that holds a child, and its first value.
    fn holder(&self, child: &Child) -> (Type, Code) {
        let (core, machine, place) = (token::stream(self.core), &child.ty, child.ty.site().start);
        let empty = token::lex(quote!(#core::runtime::child::Empty::EMPTY));
        let (core, span) = (spans::moved(core, place), spans::at(place));
        let ty = match child.key.as_ref().map(|key| (&key.ty, token::stream(&key.room))) {
            None if self.may_fail => {
                quote_spanned!(span=> #core::child::Single<#machine, ::core::primitive::bool>)
            }
            None => quote_spanned!(span=> #core::child::Single<#machine>),
            Some((key, room)) if room.is_empty() => {
                quote_spanned!(span=> #core::child::Growable<#key, #machine>)
            }
            Some((key, room)) => {
                quote_spanned!(span=> #core::child::Bounded<#key, #machine, { #room }>)
            }
        };
        let facts = Facts { is_ours: true, ..Facts::default() };
        (Type::new(&token::lex(ty)), Code { tokens: empty, facts })
    }

    pub(super) fn forward(&mut self, transition: &mut Transition) -> Parsed {
        let pattern = self.pattern("an event to forward, or `_` for all", &["to"])?;
        transition.site = transition.site.to(self.last_site());
        self.expect("to", "`to` and a child, as in `forward _ to link;`")?;
        (transition.trigger, transition.pattern) =
            (Trigger::Event, Some(Pattern::of_event(pattern)));
        transition.child = Some(self.name("a child's name")?);
        if let Some(key) = self.eat_if(Token::is_brackets) {
            fail!(
                self,
                key.site(),
                "`forward` takes a single child; use `send!` in a `do` for one by key"
            );
        }
        transition.branches.push(Branch::default());
        Ok(())
    }

    pub(super) fn is_at_child_done(&self) -> bool {
        match self.rest() {
            [name, key, dot, ..] if key.is_brackets() => name.is_name() && dot.is("."),
            [name, dot, ..] => name.is_name() && dot.is("."),
            _ => false,
        }
    }

    pub(super) fn child_done(&mut self, transition: &mut Transition) -> Parsed {
        let start = self.position();
        transition.child = Some(self.name("a child's name")?);
        let key = self.done_part(Token::is_brackets, "a pattern for the key, or `_`")?;
        self.advance();
        self.expect("done", "`done`, as in `on link.done`")?;
        let result = self.done_part(Token::is_parens, "a final state of the child, or `_`")?;
        transition.trigger = Trigger::ChildDone;
        transition.pattern = Some(Pattern::of_done(key, result));
        transition.done_text = text(self.since(start));
        Ok(())
    }

    /// The pattern in the group here, if there is one.
    fn done_part(&mut self, is_group: fn(&Token) -> bool, what: &str) -> Parsed<&'t [Token]> {
        let Some(group) = self.eat_if(is_group) else { return Ok(&[]) };
        let tokens = group.contents();
        if !matches!(rust::pattern_len(tokens), Some(len) if len == tokens.len()) {
            fail!(self, group.site(), "expected {what} in here");
        }
        self.inside(group, &mut |parser| {
            parser.cursor.position = tokens.len();
            parser.note(Part::Pattern, 0);
            Ok(())
        })?;
        Ok(tokens)
    }
}
