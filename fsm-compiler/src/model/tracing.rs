//! What a trace reports: the texts of its steps, and the fields that go with them.

use super::{Model, Transition};
use crate::diagnostics::{Diagnostics, Suggestion, closest};
use crate::ids::FieldId;
use crate::rust::{Name, token};
use fsm_chart::{MACHINE, NodeId};

impl Model {
    pub fn is_traced(&self) -> bool {
        self.trace.is_some() || self.options.tracing
    }

    /// The fields that the `trace` block names or that are recorded, in written order.
    pub fn traced_fields(&self) -> Vec<FieldId> {
        let named = self.trace.as_ref().map_or(&[][..], |trace| &self[trace.block].fields);
        let is_traced = |field: &FieldId| named.contains(field) || self.is_recorded(*field);
        self[MACHINE].fields.filter(is_traced).collect()
    }

    pub fn is_recorded(&self, field: FieldId) -> bool {
        self.recorded_fields.iter().any(|entry| entry.0 == field)
    }

    /// The texts that a trace may give for this transition's trigger. If the pattern names several
    /// events, each has its own text.
    pub fn trigger_texts(&self, transition: &Transition) -> Vec<String> {
        let names_events = !self.has_foreign_events()
            && (transition.events.len() == 1
                || transition.events.len() > 1 && !transition.forwards());
        let texts = match names_events {
            true => transition.events.iter().map(|named| &self[named.event].name).collect(),
            false => vec![&transition.text],
        };
        texts.into_iter().map(|text| format!("{}{text}", transition.words())).collect()
    }

    /// The text that a trace gives for a rejection: the transition's guard, or the child that it
    /// forwards to.
    pub fn refusal_text<'m>(&'m self, transition: &'m Transition) -> &'m str {
        let child = transition.child.map_or("", |child| &self.child_name(child).text);
        transition.guard.as_ref().map_or(child, |guard| &guard.text)
    }

    pub fn target_text(&self, targets: &[NodeId]) -> String {
        let names = Vec::from_iter(targets.iter().map(|&target| self.name(target).text.as_str()));
        if let [only] = names[..] { only.to_owned() } else { format!("({})", names.join(", ")) }
    }

    /// Reads the list in `#[fsm(tracing(…))]`.
    pub(super) fn resolve_recorded_fields(&mut self, found: &mut Diagnostics) {
        const USAGE: &str =
            "`tracing` takes the names of the machine's fields, as in `tracing(id)`";
        let Some(setting) = self[MACHINE].attrs.setting("tracing") else { return };
        let items = match &setting.value[..] {
            [] => Vec::new(),
            [list] if list.is_parens() => token::list(list.contents()),
            other => return error!(found, token::site(other), "{USAGE}"),
        };
        let mut recorded = Vec::<(FieldId, Name)>::new();
        for item in items {
            let Some(name) =
                item.first().filter(|_| item.len() == 1).and_then(|token| token.name())
            else {
                let site = if item.is_empty() { setting.name.site() } else { token::site(item) };
                error!(found, site, "{USAGE}");
                continue;
            };
            match self.recordable_field(&name, found) {
                Some(field) if recorded.iter().any(|entry| entry.0 == field) => {
                    error!(found, name.site(), "`{name}` is listed twice; keep one");
                }
                Some(field) => recorded.push((field, name)),
                None => {}
            }
        }
        self.recorded_fields = recorded;
    }

    fn recordable_field(&self, name: &Name, found: &mut Diagnostics) -> Option<FieldId> {
        let mut fields = self[MACHINE].fields;
        let named = fields.find(|&field| self[field].name.text == name.text);
        let site = name.site();
        match named {
            Some(field) if self[field].child.is_some() => error!(
                found,
                site,
                "`{name}` is a child, which records its own steps; give its machine `tracing`"
            ),
            Some(_) if name.is("message") => error!(
                found,
                site, "`message` is the text of every recorded step; give the field another name"
            ),
            Some(field) => return Some(field),
            None if self.fields.iter().any(|field| field.name.text == name.text) => error!(
                found,
                site,
                "`{name}` belongs to a state, and isn't there for every step; declare it in the \
                 machine, or log it in a block"
            ),
            None if self.lost.declarations => {}
            None => {
                let names =
                    Vec::from_iter(self[MACHINE].fields.map(|field| &*self[field].name.text));
                let advice = format!("declare it in the machine, as in `let {name}: u32;`");
                error!(
                    found,
                    site,
                    "no field `{name}`; {}",
                    Suggestion(closest(&name.text, &names), format_args!("{advice}"))
                );
            }
        }
        None
    }
}
