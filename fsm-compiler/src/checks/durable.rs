//! Checks that a machine with `#[fsm(durable)]` has nothing that storing it would lose.

use crate::diagnostics::Diagnostics;
use crate::model::{EventType, Model};
use fsm_chart::MACHINE;

pub fn can_be_stored(model: &Model, found: &mut Diagnostics) {
    let name = model.name(MACHINE).site();
    if model.is_async {
        error!(
            found,
            name,
            "a durable machine's step is stored whole, so it can't await; remove `async`, and wait in a `task`"
        );
    }
    if !model.generics.params.is_empty() {
        error!(
            found,
            name,
            "a durable machine is stored under its name, so it can't be generic; name the types, or put them in the context"
        );
    }
    for ty in [&model.event_type, &model.output_type] {
        let borrows = match ty {
            EventType::None => false,
            EventType::Declared { lifetimes, .. } => !lifetimes.params.is_empty(),
            EventType::Foreign(ty) => ty.elided_lifetimes() > 0,
        };
        if borrows {
            error!(
                found,
                name,
                "a durable machine's events and outputs are stored, so they can't borrow; give them owned values"
            );
        }
    }
    match &model.context {
        Some(context) if context.mutable => error!(
            found,
            context.name.site(),
            "a durable machine's context isn't stored, so a change to it could be lost or made twice; make it `&`, and change the world in a `task` or through an output"
        ),
        Some(context) if context.ty.elided_lifetimes() > 0 => error!(
            found,
            context.ty.site(),
            "a host keeps a durable machine's context, so that can't borrow; give it owned values"
        ),
        _ => {}
    }
    for listener in model.activities.iter().filter(|activity| activity.listens) {
        error!(
            found,
            listener.site,
            "a durable machine waits in storage, where it can't listen; send it the event from outside, or use a `task`"
        );
    }
    for skip in model.fields.iter().filter_map(|field| field.attrs.setting("skip")) {
        error!(
            found,
            skip.name.site(),
            "a durable machine is restored for each step, which would reset this field; remove `skip`, or move the value to the context"
        );
    }
}
