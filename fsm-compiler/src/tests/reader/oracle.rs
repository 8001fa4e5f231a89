//! What the reader should find, worked out from syn's tree.

use std::collections::BTreeSet;
use syn::parse::ParseStream;
use syn::punctuated::Punctuated;
use syn::visit::{self, Visit};
use syn::visit_mut::{self, VisitMut};
use syn::{BinOp, Expr, Pat, Token, UnOp, ext::IdentExt};

#[derive(Debug, Default, PartialEq)]
pub struct Found {
    pub uses: BTreeSet<String>,
    pub question_mark: bool,
    pub awaits: bool,
    pub returns: usize,
    pub raises: usize,
}

#[derive(Default)]
pub struct Oracle {
    pub found: Found,
    /// Whether it met a macro that it doesn't look into, so that the reader may find more.
    pub is_partial: bool,
    pub scope: Vec<String>,
    is_apart: bool,
    in_item: bool,
}

impl Oracle {
    fn scoped(&mut self, work: impl FnOnce(&mut Self)) {
        let (len, is_apart, in_item) = (self.scope.len(), self.is_apart, self.in_item);
        work(self);
        self.scope.truncate(len);
        (self.is_apart, self.in_item) = (is_apart, in_item);
    }

    fn name(&mut self, name: &str) {
        if !self.in_item && !self.scope.iter().any(|bound| bound == name) {
            self.found.uses.insert(name.to_owned());
        }
    }
}

impl Visit<'_> for Oracle {
    fn visit_expr(&mut self, expr: &Expr) {
        match expr {
            Expr::Path(path) if path.qself.is_none() && path.path.get_ident().is_some() => {
                let name = path.path.get_ident().unwrap().unraw().to_string();
                if name != "self" && name != "Self" {
                    self.name(&name);
                }
            }
            Expr::Closure(_) | Expr::Async(_) => self.scoped(|inner| {
                inner.is_apart = true;
                visit::visit_expr(inner, expr);
            }),
            Expr::If(branch) => {
                self.scoped(|inner| {
                    inner.visit_expr(&branch.cond);
                    inner.visit_block(&branch.then_branch);
                });
                branch.else_branch.iter().for_each(|(_, other)| self.visit_expr(other));
            }
            Expr::While(_) => self.scoped(|inner| visit::visit_expr(inner, expr)),
            Expr::ForLoop(each) => {
                self.visit_expr(&each.expr);
                self.scoped(|inner| {
                    inner.visit_pat(&each.pat);
                    inner.visit_block(&each.body);
                });
            }
            Expr::Let(test) => {
                self.visit_expr(&test.expr);
                self.visit_pat(&test.pat);
            }
            _ => {
                self.found.question_mark |= matches!(expr, Expr::Try(_)) && !self.is_apart;
                self.found.awaits |= matches!(expr, Expr::Await(_)) && !self.is_apart;
                self.found.returns +=
                    usize::from(matches!(expr, Expr::Return(_)) && !self.is_apart);
                visit::visit_expr(self, expr);
            }
        }
    }

    fn visit_pat(&mut self, pat: &Pat) {
        match pat {
            Pat::Ident(binding) => self.scope.push(binding.ident.unraw().to_string()),
            // Its bounds are constants.
            Pat::Range(_) => return,
            _ => {}
        }
        visit::visit_pat(self, pat);
    }

    fn visit_local(&mut self, local: &syn::Local) {
        // A `cfg` may remove it, so the reader lets it hide nothing.
        self.is_partial |= !local.attrs.is_empty();
        local.init.iter().for_each(|init| self.visit_local_init(init));
        self.visit_pat(&local.pat);
    }

    fn visit_block(&mut self, block: &syn::Block) {
        self.scoped(|inner| visit::visit_block(inner, block));
    }

    fn visit_arm(&mut self, arm: &syn::Arm) {
        self.scoped(|inner| visit::visit_arm(inner, arm));
    }

    fn visit_item(&mut self, item: &syn::Item) {
        self.is_partial |= matches!(item, syn::Item::Macro(_));
        self.scoped(|inner| {
            (inner.is_apart, inner.in_item) = (true, true);
            visit::visit_item(inner, item);
        });
    }

    fn visit_attribute(&mut self, _: &syn::Attribute) {}

    fn visit_type_macro(&mut self, _: &syn::TypeMacro) {}

    fn visit_macro(&mut self, call: &syn::Macro) {
        let name = call.path.segments.last().unwrap().ident.to_string();
        let list = call.parse_body_with(Punctuated::<Expr, Token![,]>::parse_terminated);
        match (name.as_str(), list) {
            ("is_in", _) => {}
            ("matches", _) => {
                let (value, pat, guard) = call.parse_body_with(matches_arguments).unwrap();
                self.visit_expr(&value);
                self.scoped(|inner| {
                    inner.visit_pat(&pat);
                    guard.iter().for_each(|guard| inner.visit_expr(guard));
                });
            }
            // The generator's one format string.
            ("format", Ok(list)) if call.path.segments.len() == 2 && list.len() == 3 => {
                let Expr::Assign(named) = &list[2] else { return self.is_partial = true };
                self.name("b");
                self.name("c");
                self.visit_expr(&list[1]);
                self.visit_expr(&named.right);
            }
            ("raise" | "vec" | "assert", Ok(list)) if name != "assert" || list.len() == 1 => {
                self.found.raises += usize::from(name == "raise");
                list.iter().for_each(|expr| self.visit_expr(expr));
            }
            _ => self.is_partial = true,
        }
    }
}

fn matches_arguments(input: ParseStream<'_>) -> syn::Result<(Expr, Pat, Option<Expr>)> {
    let value = input.parse()?;
    input.parse::<Token![,]>()?;
    let pat = Pat::parse_multi_with_leading_vert(input)?;
    let guard = input.parse::<Option<Token![if]>>()?.map(|_| input.parse()).transpose()?;
    input.parse::<Option<Token![,]>>()?;
    Ok((value, pat, guard))
}

/// Whether the arguments of the macros that the generator writes are valid too.
pub fn macros_parse(expr: &Expr) -> bool {
    struct Check(bool);

    impl Visit<'_> for Check {
        fn visit_macro(&mut self, call: &syn::Macro) {
            let list = call.parse_body_with(Punctuated::<Expr, Token![,]>::parse_terminated);
            match (call.parse_body_with(matches_arguments), list) {
                (Ok((value, pat, guard)), _) if call.path.is_ident("matches") => {
                    self.visit_pat(&pat);
                    guard.iter().chain([&value]).for_each(|expr| self.visit_expr(expr));
                }
                (_, Ok(list)) if !call.path.is_ident("matches") => {
                    list.iter().for_each(|expr| self.visit_expr(expr));
                }
                _ => self.0 = false,
            }
        }
    }

    let mut check = Check(true);
    check.visit_expr(expr);
    check.0
}

/// The value of a guard, if `is_in!` decides it.
pub fn decided(expr: &Expr, is_in: &dyn Fn(&str) -> bool) -> Option<bool> {
    match expr {
        Expr::Paren(inner) => decided(&inner.expr, is_in),
        Expr::Unary(not) if matches!(not.op, UnOp::Not(_)) => Some(!decided(&not.expr, is_in)?),
        Expr::Macro(call) if call.mac.path.is_ident("is_in") => {
            Some(is_in(&call.mac.tokens.to_string()))
        }
        Expr::Binary(pair) if matches!(pair.op, BinOp::And(_) | BinOp::Or(_)) => {
            let decisive = Some(matches!(pair.op, BinOp::Or(_)));
            let sides = [decided(&pair.left, is_in), decided(&pair.right, is_in)];
            if sides.contains(&decisive) { decisive } else { sides[0].and(sides[1]) }
        }
        _ => None,
    }
}

/// Takes out the brackets that only group, so that trees can be compared by their shape.
pub struct Ungroup;

impl VisitMut for Ungroup {
    fn visit_angle_bracketed_generic_arguments_mut(
        &mut self,
        list: &mut syn::AngleBracketedGenericArguments,
    ) {
        list.colon2_token = None;
        visit_mut::visit_angle_bracketed_generic_arguments_mut(self, list);
    }

    fn visit_attributes_mut(&mut self, attributes: &mut Vec<syn::Attribute>) {
        attributes.clear();
    }

    fn visit_expr_mut(&mut self, expr: &mut Expr) {
        while let Expr::Paren(inner) = expr {
            *expr = (*inner.expr).clone();
        }
        visit_mut::visit_expr_mut(self, expr);
    }

    fn visit_pat_mut(&mut self, pat: &mut Pat) {
        while let Pat::Paren(inner) = pat {
            *pat = (*inner.pat).clone();
        }
        visit_mut::visit_pat_mut(self, pat);
    }

    fn visit_type_mut(&mut self, ty: &mut syn::Type) {
        while let syn::Type::Paren(inner) = ty {
            *ty = (*inner.elem).clone();
        }
        visit_mut::visit_type_mut(self, ty);
    }

    fn visit_stmt_mut(&mut self, stmt: &mut syn::Stmt) {
        if let syn::Stmt::Macro(call) = stmt {
            let expr = syn::ExprMacro { attrs: call.attrs.clone(), mac: call.mac.clone() };
            *stmt = syn::Stmt::Expr(Expr::Macro(expr), call.semi_token);
        }
        visit_mut::visit_stmt_mut(self, stmt);
    }

    fn visit_macro_mut(&mut self, call: &mut syn::Macro) {
        let list = call.parse_body_with(Punctuated::<Expr, Token![,]>::parse_terminated);
        let mut list = list.ok().filter(|_| !call.path.is_ident("matches")).unwrap_or_default();
        list.iter_mut().for_each(|expr| self.visit_expr_mut(expr));
        // Another crate in the build may have made spans show their places.
        let shape = format!("{list:?}");
        let shape = String::from_iter(
            shape
                .split("bytes(")
                .map(|rest| rest.trim_start_matches(|c: char| c == '.' || c.is_ascii_digit())),
        );
        call.tokens = quote::quote!(#shape);
    }
}
