//! The visitor: what is in scope where, how often each place runs, and where the code may leave.

use super::Reader;
use crate::rust::outline::{Braces, expression_len};
use crate::rust::{Binding, Gives, Return, Role};
use fsm_chart::Times;
use proc_macro2::Span;
use syn::visit::{self, Visit};
use syn::{Attribute, BinOp, Expr, Pat, Stmt, UnOp};

impl Reader<'_> {
    /// Visits a statement, and gives what it declares.
    pub(super) fn statement(&mut self, statement: &Stmt) -> Vec<Binding> {
        let Stmt::Local(local) = statement else {
            self.scoped(|reader| visit::visit_stmt(reader, statement));
            return Vec::new();
        };
        let mut bindings = Vec::new();
        self.scoped(|reader| {
            reader.attributes(&local.attrs);
            reader.pattern(&local.pat, &mut bindings);
            if let Some(init) = &local.init {
                reader.visit_expr(&init.expr);
                reader.under_condition();
                init.diverge.iter().for_each(|(_, otherwise)| reader.visit_expr(otherwise));
            }
        });
        // A variable that a `cfg` may remove hides nothing for sure.
        if !local.attrs.iter().any(|attribute| attribute.path().is_ident("cfg")) {
            self.scope.extend(bindings.iter().cloned());
        }
        bindings
    }

    /// Brings what the pattern binds into scope, and visits its guard if it has one.
    pub(super) fn declare(&mut self, pattern: &Pat) {
        if let Pat::Guard(guarded) = pattern {
            self.declare(&guarded.pat);
            return self.arm_guard(&guarded.guard);
        }
        let mut bindings = Vec::new();
        self.pattern(pattern, &mut bindings);
        self.scope.append(&mut bindings);
    }

    /// A guard runs once for each alternative that matches.
    pub(super) fn arm_guard(&mut self, guard: &Expr) {
        self.placed(|reader| {
            reader.place.times = Times::Any;
            reader.visit_expr(guard);
        });
    }

    fn attributes(&mut self, attributes: &[Attribute]) {
        attributes.iter().for_each(|attribute| self.visit_attribute(attribute));
    }

    /// An operand of `*` or `.`, where a variable isn't passed on as a whole.
    fn base(&mut self, expr: &Expr) {
        match expr {
            Expr::Path(path) => self.path(path, false),
            _ => self.visit_expr(expr),
        }
    }

    fn path(&mut self, path: &syn::ExprPath, is_passed: bool) {
        match path.path.get_ident().filter(|_| path.qself.is_none()) {
            Some(word) if word == "self" && !self.place.in_item && !self.place.is_unsure => {
                self.facts.self_value.get_or_insert(word.span());
            }
            Some(word) if word == "self" || word == "Self" => {}
            Some(word) => self.use_variable(word, is_passed),
            None => visit::visit_expr_path(self, path),
        }
    }

    fn start_loop(&mut self) {
        (self.place.times, self.place.in_loop) = (Times::Any, true);
    }

    fn start_closure(&mut self) {
        (self.place.is_apart, self.place.in_loop, self.place.times) = (true, false, Times::Any);
    }

    /// Which side runs first depends on the types.
    fn assignment(&mut self, place: &Expr, value: &Expr) {
        let earlier = self.facts.calls.len();
        self.visit_expr(place);
        for call in &mut self.facts.calls[earlier..] {
            (call.times, self.place.times) = (Times::Any, Times::Any);
        }
        self.visit_expr(value);
    }

    fn jump(&mut self, word: Span, has_label: bool) {
        if !has_label && !self.place.in_loop && self.is_in_the_open() {
            self.facts.stray_jump.get_or_insert(word);
        }
    }
}

pub(super) fn assigns(operator: BinOp) -> bool {
    use BinOp::*;
    matches!(operator, AddAssign(_) | SubAssign(_) | MulAssign(_) | DivAssign(_) | RemAssign(_))
        || matches!(operator, BitXorAssign(_) | BitAndAssign(_) | BitOrAssign(_))
        || matches!(operator, ShlAssign(_) | ShrAssign(_))
}

/// Each method that changes the place relies on `visit_expr` to put it back.
impl Visit<'_> for Reader<'_> {
    fn visit_expr(&mut self, expr: &Expr) {
        match expr {
            Expr::Verbatim(outline) => self.verbatim(outline),
            // What a `let` binds stays in scope until the `if`, the `while` or the arm ends.
            Expr::Let(_) | Expr::Binary(_) => self.placed(|reader| visit::visit_expr(reader, expr)),
            _ => self.scoped(|reader| visit::visit_expr(reader, expr)),
        }
    }

    /// A `cfg` may remove what it is on.
    fn visit_attribute(&mut self, attribute: &Attribute) {
        if attribute.path().is_ident("cfg") {
            self.under_condition();
        }
    }

    fn visit_block(&mut self, block: &syn::Block) {
        self.scoped(|reader| {
            block.stmts.iter().for_each(|statement| _ = reader.statement(statement))
        });
    }

    fn visit_item(&mut self, item: &syn::Item) {
        match item {
            syn::Item::Macro(item_macro) if item_macro.ident.is_some() => {
                self.macro_definition(&item_macro.mac)
            }
            syn::Item::Verbatim(outline) => self.verbatim(outline),
            _ => self.scoped(|reader| {
                reader.start_closure();
                reader.place.in_item = true;
                visit::visit_item(reader, item);
            }),
        }
    }

    fn visit_pat(&mut self, pattern: &Pat) {
        self.declare(pattern);
    }

    fn visit_macro(&mut self, call: &syn::Macro) {
        self.macro_call(call, false);
    }

    fn visit_stmt_macro(&mut self, statement: &syn::StmtMacro) {
        self.attributes(&statement.attrs);
        self.macro_call(&statement.mac, true);
    }

    fn visit_type_macro(&mut self, ty: &syn::TypeMacro) {
        self.type_macro(&ty.mac);
    }

    fn visit_expr_path(&mut self, path: &syn::ExprPath) {
        self.path(path, true);
    }

    /// An unknown macro may take any string for a format.
    fn visit_lit_str(&mut self, literal: &syn::LitStr) {
        if self.place.is_unsure {
            self.use_captures(literal, &[], false);
        }
    }

    fn visit_expr_unary(&mut self, unary: &syn::ExprUnary) {
        self.attributes(&unary.attrs);
        if let UnOp::Deref(_) = unary.op {
            self.base(&unary.expr);
            if let Expr::Path(syn::ExprPath { path, qself: None, .. }) = &*unary.expr {
                let word = path.get_ident().filter(|&word| word != "self" && word != "Self");
                word.into_iter().for_each(|word| self.note_dereferenced(word));
            }
        } else {
            self.visit_expr(&unary.expr)
        }
    }

    fn visit_expr_field(&mut self, field: &syn::ExprField) {
        self.attributes(&field.attrs);
        self.base(&field.base);
    }

    fn visit_expr_method_call(&mut self, call: &syn::ExprMethodCall) {
        self.attributes(&call.attrs);
        self.base(&call.receiver);
        call.turbofish.iter().for_each(|list| self.visit_angle_bracketed_generic_arguments(list));
        call.args.iter().for_each(|argument| self.visit_expr(argument));
    }

    /// Among an unknown macro's arguments, `name { key: value }` may be no struct.
    fn visit_expr_struct(&mut self, literal: &syn::ExprStruct) {
        let keys = literal.fields.iter().filter_map(|field| match &field.member {
            syn::Member::Named(key) => Some(key),
            syn::Member::Unnamed(_) => None,
        });
        if self.place.is_unsure {
            keys.chain(literal.path.get_ident()).for_each(|word| self.use_variable(word, true));
        }
        visit::visit_expr_struct(self, literal);
    }

    fn visit_expr_assign(&mut self, assign: &syn::ExprAssign) {
        self.attributes(&assign.attrs);
        self.assignment(&assign.left, &assign.right);
    }

    fn visit_expr_binary(&mut self, binary: &syn::ExprBinary) {
        match binary.op {
            BinOp::And(_) | BinOp::Or(_) => {
                self.visit_expr(&binary.left);
                self.under_condition();
                self.visit_expr(&binary.right);
            }
            operator if assigns(operator) => self.assignment(&binary.left, &binary.right),
            _ => visit::visit_expr_binary(self, binary),
        }
    }

    fn visit_expr_let(&mut self, test: &syn::ExprLet) {
        self.visit_expr(&test.expr);
        self.declare(&test.pat);
    }

    fn visit_expr_if(&mut self, branch: &syn::ExprIf) {
        self.attributes(&branch.attrs);
        // A chain of `else if` may be long, so this doesn't recurse.
        let mut next = Some(branch);
        while let Some(branch) = next.take() {
            let scope = self.scope.len();
            self.visit_expr(&branch.cond);
            self.under_condition();
            self.visit_block(&branch.then_branch);
            self.scope.truncate(scope);
            match branch.else_branch.as_ref().map(|(_, otherwise)| &**otherwise) {
                Some(Expr::If(other)) => next = Some(other),
                otherwise => otherwise.into_iter().for_each(|block| self.visit_expr(block)),
            }
        }
    }

    fn visit_arm(&mut self, arm: &syn::Arm) {
        self.scoped(|reader| {
            reader.under_condition();
            visit::visit_arm(reader, arm);
        });
    }

    /// A `break` may skip the rest of a block with a label.
    fn visit_label(&mut self, _: &syn::Label) {
        self.under_condition();
    }

    fn visit_expr_loop(&mut self, endless: &syn::ExprLoop) {
        self.start_loop();
        self.visit_block(&endless.body);
    }

    fn visit_expr_while(&mut self, repeat: &syn::ExprWhile) {
        self.start_loop();
        visit::visit_expr_while(self, repeat);
    }

    fn visit_expr_for_loop(&mut self, each: &syn::ExprForLoop) {
        self.attributes(&each.attrs);
        self.visit_expr(&each.expr);
        self.declare(&each.pat);
        self.start_loop();
        self.visit_block(&each.body);
    }

    fn visit_expr_closure(&mut self, closure: &syn::ExprClosure) {
        self.start_closure();
        visit::visit_expr_closure(self, closure);
    }

    fn visit_expr_async(&mut self, block: &syn::ExprAsync) {
        self.start_closure();
        self.visit_block(&block.block);
    }

    fn visit_expr_try(&mut self, question: &syn::ExprTry) {
        visit::visit_expr_try(self, question);
        if self.is_in_the_open() {
            self.facts.question_mark.get_or_insert(question.question_token.span);
        }
        self.facts.hints_at_exit |= self.place.is_unsure && !self.place.is_apart;
    }

    fn visit_expr_await(&mut self, wait: &syn::ExprAwait) {
        self.attributes(&wait.attrs);
        self.base(&wait.base);
        if self.is_in_the_open() {
            self.facts.awaits.get_or_insert(wait.await_token.span);
        }
    }

    fn visit_expr_break(&mut self, jump: &syn::ExprBreak) {
        self.jump(jump.break_token.span, jump.label.is_some());
        visit::visit_expr_break(self, jump);
    }

    fn visit_expr_continue(&mut self, jump: &syn::ExprContinue) {
        self.jump(jump.continue_token.span, jump.label.is_some());
    }

    fn visit_expr_return(&mut self, leave: &syn::ExprReturn) {
        visit::visit_expr_return(self, leave);
        let (Some(spot), false) = (self.outline.spot_of_return(&leave.attrs), self.place.is_apart)
        else {
            return;
        };
        let gives = leave.expr.as_ref().map_or(Gives::Nothing, |value| self.what_it_gives(value));
        let len = leave
            .expr
            .as_ref()
            .map_or(Some(0), |_| expression_len(spot.after, Braces::MakeStructs));
        if self.place.is_unsure {
            self.facts.hints_at_exit = true;
        } else {
            let end = spot.after[..len.unwrap_or(0)].last().unwrap_or(spot.token);
            let site = spot.token.site().to(end.site());
            self.facts.returns.push(Return { site, gives });
        }
        if let (Some(len), true) = (len, self.place.trusts_returns || gives == Gives::Nothing) {
            spot.token.role.set(Role::Return(len, gives));
        }
    }
}
