//! The futures of tasks and listeners.

use super::Printer;
use crate::program::{EventType, Purpose};
use crate::rust::{Shape, WithLifetimes, token};
use crate::writer::{Piece, Writer};
use fsm_chart::ActivityId;

impl Printer<'_> {
    /// An event that outlives the call that made it.
    pub(super) fn owned_event_type(&self, out: &mut Writer) {
        match self.layout.event_type.ty {
            EventType::Foreign(ty) => WithLifetimes(&ty.tokens, "'static").write(out),
            _ => self.event_type(out, "'static"),
        }
    }

    /// All of it is placed on the user's expression, which is to blame for what it borrows and gives.
    pub(super) fn future(&self, out: &mut Writer, activity: ActivityId) {
        let own = &self.layout[activity];
        let span = own.future.site().start;
        super::types::forward(out, own.attrs, "doc");
        put_at!(
            out,
            span,
            "let future = #future; $rt::wrap(future, |output| ->",
            own.future.tokens
        );
        self.owned_event_type(out);
        put_at!(out, span, "{");
        match (own.variant, own.path) {
            (_, []) => put_at!(out, span, "output"),
            (None, path) => {
                put_at!(out, token::site(path).start, "$rt::Wraps::wrap(#path, output)", path)
            }
            (Some(variant), path) => {
                if variant.fields.is_empty() {
                    put_at!(out, span, "let () = output;");
                }
                super::user_code::prefix(out, &self.layout.event_type, path);
                path.write(out);
                match (variant.shape, variant.fields.len()) {
                    (Shape::Unit, _) => {}
                    (_, 0) => put!(out, "()"),
                    _ => put_at!(out, span, "(output)"),
                }
            }
        }
        put_at!(out, span, "})");
    }

    pub(super) fn activities_method(&self, out: &mut Writer) {
        if self.layout.activities.is_empty() {
            return;
        }
        put!(out, "#[inline] fn activities(&mut self) -> &mut [$rt::Activity] {");
        for function in &self.program.functions {
            if let Purpose::Check = function.purpose {
                put!(out, "let _ = Self::#name;", function.name);
            }
        }
        put!(out, "&mut self.$activities.0 }");
    }
}
