//! Resolves tasks and listeners, and answers questions about them. "Activity" is the word for both.

use super::options::Item;
use super::{Activity, EventType, Model, Place};
use crate::diagnostics::Diagnostics;
use crate::ids::FieldId;
use crate::rust::{Shape, Token, text, token};
use crate::syntax::ast;
use fsm_chart::{ActivityId, ActivityIds, ChildId, EventId, Lending, MACHINE, NodeId, Tree};

impl Model {
    pub fn all_activities(&self) -> ActivityIds {
        ActivityIds::new(0, self.activities.len())
    }

    pub fn has_task(&self, state: NodeId) -> bool {
        let mut any = false;
        for activity in self[state].activities {
            any |= !self[activity].listens;
        }
        any
    }

    /// Whether the machine gets the methods `runner` and `run`.
    pub fn wants_runner(&self) -> bool {
        self.options.run || !self.activities.is_empty()
    }

    pub(super) fn add_activities(
        &mut self,
        state: NodeId,
        all: Vec<ast::Activity>,
        found: &mut Diagnostics,
    ) {
        let start = self.activities.len();
        for ast::Activity { attrs, site, listens, event: path, future, guard } in all {
            self[state].levels.inner(
                &attrs,
                if listens { Item::Other } else { Item::Stored },
                found,
            );
            let event = match self.event_type {
                EventType::None if !self.lost.events => {
                    error!(
                        found,
                        site, "the machine has no events; declare them with `events {{ … }}`"
                    );
                    None
                }
                EventType::Declared { .. } if !path.is_empty() => self.wrapping_event(&path, found),
                _ => None,
            };
            let (path_text, future_text) = (text(&path), future.text());
            let future = self.snippet_seeing(future, Place::Future, state, self.fields.len());
            let guard = self.guard(guard, state);
            self.activities.push(Activity {
                state,
                attrs,
                site,
                listens,
                path,
                event,
                future,
                guard,
                path_text,
                future_text,
            });
        }
        self.states[state.index()].activities = ActivityIds::new(start, self.activities.len());
    }

    fn wrapping_event(&self, path: &[Token], found: &mut Diagnostics) -> Option<EventId> {
        let event = self.variant_use(token::unwrapped(path), found)?;
        let variant = self.variant(event);
        if variant.shape == Shape::Struct || variant.fields.len() > 1 {
            error!(
                found,
                token::site(path),
                "`{0}` can't wrap a future's one output; declare it as `{0}(Type)`, or leave out \
                 `{0} =` and have the future give the event",
                variant.name
            );
        }
        Some(event)
    }

    pub fn can_be_active_together(&self, one: NodeId, other: NodeId) -> bool {
        self.tree.holds(one, other)
            || self.tree.holds(other, one)
            || self.tree.side_by_side(one, other)
    }

    /// The first listener that may have borrowed this field while `state` is active.
    pub fn listener_of(&self, field: FieldId, state: NodeId) -> Option<ActivityId> {
        for id in self.all_activities() {
            for &named in &self[self[id].future].fields {
                if named == field
                    && self[id].listens
                    && self.can_be_active_together(self[id].state, state)
                {
                    return Some(id);
                }
            }
        }
        None
    }

    pub fn all_tasks(&self) -> impl Iterator<Item = ActivityId> {
        self.all_activities().filter(|&activity| !self[activity].listens)
    }

    /// Whether two activities are known to give the same variant of the event.
    pub fn share_a_variant(&self, one: ActivityId, other: ActivityId) -> bool {
        // Both paths lead to the machine's event type, so only their last segments matter.
        matches!((self[one].path.last(), self[other].path.last()), (Some(ours), Some(theirs)) if ours.word() == theirs.word())
    }

    /// The tasks whose old result may still be deferred when `state` is entered, and would look
    /// like the result of one of the state's own tasks.
    pub fn tasks_mistaken_in(&self, state: NodeId) -> Vec<ActivityId> {
        let own_tasks =
            Vec::from_iter(self[state].activities.filter(|&activity| !self[activity].listens));
        let is_alike = |task| {
            own_tasks
                .iter()
                .any(|&activity| activity == task || self.share_a_variant(activity, task))
        };
        let may_wait = |task: ActivityId| {
            let mut deferred = self.states.iter().flat_map(|state| &state.defers);
            deferred.any(|&event| self[task].event.is_none_or(|given| given == event))
        };
        // The machine is entered only once.
        let tasks = self.all_tasks().take_while(|_| state != MACHINE && !own_tasks.is_empty());
        tasks.filter(|&task| is_alike(task) && may_wait(task)).collect()
    }

    pub fn shares_context(&self) -> bool {
        matches!(&self.context, Some(context) if !context.mutable)
    }

    /// Where the context that a child is given comes from.
    pub fn lending(&self, child: ChildId) -> Lending {
        match self[child].lender {
            Some(field) if self.listener_of(field, self.child_state(child)).is_some() => {
                Lending::ListenedField
            }
            Some(_) => Lending::Field,
            None if self.shares_context() => Lending::SharedContext,
            None => Lending::MutableContext,
        }
    }
}
