//! Patterns, guards and targets, with their bindings in scope.

use super::View;
use crate::rust::calls::{leading_name, looks_like_a_variant};
use crate::rust::{Code, Pattern, Token, Type, token};
use crate::syntax::ast::{Arm, Branch, Defer, Target, Transition};
use crate::writer::{Piece, Writer, when};
use fsm_chart::{MACHINE, NodeId, Rules, Trigger};

impl<'v> View<'v> {
    pub(super) fn transition(&mut self, transition: &'v Transition) {
        let finals =
            if let Some(own) = &transition.pattern { self.model.named_finals(own) } else { None };
        self.finals = if let Some(list) = finals { list.children() } else { &[] };
        for &item in &token::list(self.finals) {
            self.link_token(item.first());
        }
        put!(self.out, "{");
        self.lend(&|_| "&");
        if let Some(delay) = &transition.delay {
            self.statement(&delay.code);
        }
        if let Some(child) = &transition.child {
            put!(self.out, "#child;", *child);
            self.link_variable(&child.text, child.ident.span());
        }
        match (&transition.pattern, transition.trigger) {
            (Some(pattern), Trigger::ChildDone) => self.child_done(transition, pattern),
            (Some(pattern), _) if finals.is_none() => self.event_pattern(pattern),
            _ => put!(self.out, "match () { _"),
        }
        self.guard(transition.guard.as_ref().map(|guard| &guard.code));
        self.lend(&|_| "&mut");
        if let Some(attempt) = &transition.attempt {
            self.code(attempt, attempt.statements());
            put!(self.out, ";");
        }
        put!(self.out, "match (");
        if let Some(choice) = &transition.choice {
            self.code(choice, &choice.tokens);
        }
        put!(self.out, ") {");
        for branch in &transition.branches {
            self.branch(branch);
        }
        put!(self.out, "_ => {} } } _ => {} } }");
        self.finals = &[];
    }

    pub(super) fn defer(&mut self, defer: &Defer) {
        put!(self.out, "{");
        self.lend(&|_| "&");
        self.event_pattern(&defer.pattern);
        self.guard(defer.guard.as_ref().map(|guard| &guard.code));
        put!(self.out, "} _ => {} } }");
    }

    pub(super) fn emits(&mut self, child: &Type, arms: &[Arm]) {
        for arm in arms {
            self.offer_names(child, 0, &arm.pattern);
        }
        put!(
            self.out,
            "use $child::Unwrapped as _; type __Of = $child::OutputOf<'static, #ty>; match __any::<__Of>().__open() {",
            *child
        );
        for arm in arms {
            variants(self.out, &arm.pattern, "__Of", looks_like_a_variant);
            self.guard(arm.guard.as_ref());
            self.statement(&arm.code);
            put!(self.out, "}");
        }
        put!(self.out, "_ => {} }");
    }

    pub(super) fn lend_finals(&mut self, borrow: &dyn Fn(NodeId) -> &'static str) {
        for &item in &token::list(self.finals) {
            let Some(name) = leading_name(item) else { continue };
            put!(self.out, "let __Target::");
            final_state(self.out, item);
            let borrow = borrow(self.model.node(name.word()).unwrap_or(MACHINE));
            put!(self.out, "= #borrow __any::<__Target>() else { loop {} };", borrow);
        }
    }

    /// Opens a `match`, up to its arm's guard.
    fn event_pattern(&mut self, pattern: &Pattern) {
        put!(self.out, "match __any::<$Event>() {");
        match self.model.has_foreign_events() {
            true => pattern.tokens.write(self.out),
            false => variants(self.out, pattern, "$EventEnum", |own| leading_name(own).is_some()),
        }
    }

    fn child_done(&mut self, transition: &Transition, pattern: &Pattern) {
        let (mut key, mut ty): (&dyn Piece, &dyn Piece) = (&"()", &"()");
        for child in &self.model.children {
            if matches!(&transition.child, Some(name) if name.is(&self.model[child.field].name.text))
            {
                ty = &child.ty;
                if let Some(own) = &child.key {
                    key = &own.ty;
                }
            }
        }
        self.offer_names(ty, 1, pattern);
        put!(
            self.out,
            "type __Of = $child::StateOf<#ty>; type __Parts = $child::PartsOf<#ty>;",
            ty,
            ty
        );
        put!(self.out, "match __any::<(#key, __Parts)>() { (", key);
        put!(self.out, "#key #any,", pattern.key, when(pattern.key.is_empty(), "_"));
        pattern.write_with(self.out, &|out, alternative| {
            if leading_name(alternative).is_none() {
                return put!(out, "_");
            }
            put!(out, "__Parts { state: __Of::");
            final_state(out, alternative);
            put!(out, ", .. }");
        });
        put!(self.out, ")");
    }

    /// From that part of the child's `__NAMES`.
    fn offer_names(&mut self, child: &dyn Piece, part: usize, pattern: &Pattern) {
        for &alternative in &pattern.alternatives() {
            if looks_like_a_variant(alternative) {
                put!(self.out, "(<#ty>::__NAMES.#part).#name;", child, part, alternative[0]);
            }
        }
    }

    /// Opens the arm's body.
    fn guard(&mut self, guard: Option<&Code>) {
        if let Some(guard) = guard {
            put!(self.out, "if #guard", guard.tokens);
            self.link_code(guard);
        }
        put!(self.out, "=> {");
    }

    fn branch(&mut self, branch: &Branch) {
        match &branch.pattern {
            Some(pattern) => pattern.tokens.write(self.out),
            None => put!(self.out, "_"),
        }
        self.guard(branch.guard.as_ref());
        if let Some(target) = &branch.target {
            self.target(target);
            let (tree, mut targets) = (self.model.tree.as_slice(), Vec::new());
            for entry in &target.entries {
                targets.extend(self.model.node(&entry.name.text));
            }
            if !targets.is_empty() {
                let scope = tree.scope(self.path[self.path.len() - 1].0, &targets);
                self.lend(&|state| when(!tree.is_left(state, scope.extent()), "&mut"));
            }
        }
        if let Some(action) = &branch.action {
            self.statement(action);
        }
        if let Some(target) = &branch.target {
            self.values(target);
        }
        put!(self.out, "}");
    }

    pub(super) fn target(&mut self, target: &Target) {
        for entry in &target.entries {
            put!(self.out, "let __Target::");
            if !entry.name.text.is_empty() {
                entry.name.write(self.out);
            }
            self.link_state(&entry.name);
            put!(self.out, "{ .. };");
            for value in &entry.values {
                put!(
                    self.out,
                    "let #fields::#name { .. };",
                    format!("__FieldsOf{}", entry.name),
                    value.name
                );
                self.link_field(&entry.name, &value.name);
            }
        }
    }

    pub(super) fn values(&mut self, target: &Target) {
        for entry in &target.entries {
            for value in &entry.values {
                self.statement(&value.code);
            }
        }
    }

    pub(super) fn link_token(&mut self, token: Option<&Token>) {
        if let Some(Some(name)) = token.map(Token::name) {
            self.link_state(&name);
        }
    }
}

/// A name and maybe its fields, which need no `..` in a chart.
fn final_state(out: &mut Writer, pattern: &[Token]) {
    put!(out, "#name {", pattern[0]);
    for &field in &token::list(pattern[pattern.len() - 1].children()) {
        if !matches!(field, [dots] if dots.is("..")) {
            put!(out, "#field,", field);
        }
    }
    put!(out, ".. }");
}

fn variants(out: &mut Writer, pattern: &Pattern, of: &str, is_variant: fn(&[Token]) -> bool) {
    pattern.write_with(out, &|out, alternative| {
        if !alternative.is_empty() && !is_variant(alternative) {
            return alternative.write(out);
        }
        // `defer` names a variant without its data.
        put!(out, "#of::#variant #any", of, alternative, when(alternative.len() < 2, "{ .. }"));
    });
}
