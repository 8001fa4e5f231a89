//! Guesses what an expression gives from its syntax alone, since a macro knows no types.

use super::Reader;
use super::macros::{Standard, fragment_of};
use crate::rust::{Gives, Verb};
use syn::parse::Parse;
use syn::{Expr, Stmt};

impl Reader<'_> {
    pub(super) fn fragment_expression(&mut self, call: &syn::Macro) -> Option<Expr> {
        self.parse(fragment_of(&self.outline, call)?.token.contents(), Expr::parse)
    }

    pub(super) fn what_it_gives(&mut self, expr: &Expr) -> Gives {
        match expr {
            Expr::Return(_) | Expr::Break(_) | Expr::Continue(_) => Gives::Never,
            Expr::Loop(endless) if endless.label.is_none() => Gives::Never,
            Expr::Assign(_) | Expr::While(_) | Expr::ForLoop(_) => Gives::Nothing,
            Expr::Binary(pair) if super::expressions::assigns(pair.op) => Gives::Nothing,
            Expr::Tuple(tuple) if tuple.elems.is_empty() => Gives::Nothing,
            Expr::Paren(inner) => self.what_it_gives(&inner.expr),
            Expr::Block(block) if block.label.is_none() => {
                self.what_block_gives(&block.block.stmts)
            }
            Expr::Unsafe(block) => self.what_block_gives(&block.block.stmts),
            Expr::If(branch) => self.what_branches_give(branch),
            Expr::Match(choice) => choice
                .arms
                .iter()
                .fold(Gives::Never, |gives, arm| gives.or(self.what_it_gives(&arm.body))),
            Expr::Path(path) if last_name(&path.path) == "None" => Gives::Inferred,
            Expr::Call(call) => match &*call.func {
                Expr::Path(function) => match what_a_call_gives(&last_name(&function.path)) {
                    Gives::Ok | Gives::Err if function.path.get_ident().is_none() => {
                        Gives::Inferred
                    }
                    gives => gives,
                },
                _ => Gives::Unknown,
            },
            Expr::MethodCall(call) => what_a_call_gives(&call.method.to_string()),
            Expr::Macro(call) => self.what_macro_gives(&call.mac),
            _ => Gives::Unknown,
        }
    }

    fn what_branches_give(&mut self, mut branch: &syn::ExprIf) -> Gives {
        let mut gives = Gives::Never;
        loop {
            gives = gives.or(self.what_block_gives(&branch.then_branch.stmts));
            match branch.else_branch.as_ref().map(|(_, otherwise)| &**otherwise) {
                Some(Expr::If(other)) => branch = other,
                Some(block) => return gives.or(self.what_it_gives(block)),
                None => return Gives::Nothing,
            }
        }
    }

    pub(super) fn what_block_gives(&mut self, statements: &[Stmt]) -> Gives {
        let mut last = Gives::Nothing;
        for statement in statements {
            let (gives, is_value) = match statement {
                Stmt::Expr(expr, semicolon) => (self.what_it_gives(expr), semicolon.is_none()),
                Stmt::Macro(call) => (self.what_macro_gives(&call.mac), call.semi_token.is_none()),
                Stmt::Local(syn::Local { init: Some(init), .. }) => {
                    (self.what_it_gives(&init.expr), false)
                }
                _ => (Gives::Nothing, false),
            };
            if gives == Gives::Never {
                return gives;
            }
            last = if is_value { gives } else { Gives::Nothing };
        }
        last
    }

    fn what_macro_gives(&mut self, call: &syn::Macro) -> Gives {
        if let Some(inner) = self.fragment_expression(call) {
            return self.what_it_gives(&inner);
        }
        match (self.verb(call), self.standard(call)) {
            (Some(Verb::Raise | Verb::Emit | Verb::Restart | Verb::Cancel), _) => Gives::Nothing,
            (None, Some(Standard::Format(_, gives))) => gives,
            (None, None) if last_name(&call.path) == "bail" => Gives::Never,
            _ => Gives::Unknown,
        }
    }
}

pub(super) fn last_name(path: &syn::Path) -> String {
    path.segments.last().map(|last| last.ident.to_string()).unwrap_or_default()
}

/// Goes by the standard library's names.
fn what_a_call_gives(name: &str) -> Gives {
    match name {
        "Err" => Gives::Err,
        "Ok" => Gives::Ok,
        "Some" | "and" | "and_then" | "collect" | "default" | "from" | "from_iter" | "into"
        | "map" | "map_err" | "ok_or" | "ok_or_else" | "or" | "or_else" | "product" | "sum" => {
            Gives::Inferred
        }
        "abort" | "exit" | "resume_unwind" => Gives::Never,
        _ => Gives::Unknown,
    }
}
