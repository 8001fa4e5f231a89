//! Checks that each reader's name means one method.

use crate::diagnostics::Diagnostics;
use crate::model::{Model, Readable, Subject};
use crate::rust::text;

pub fn readers_have_free_names(model: &Model, found: &mut Diagnostics) {
    for all in model.readers() {
        let name = all[0].name;
        if model.is_generated_method(&name.text) {
            error!(
                found,
                name.site(),
                "the machine has its own method `{name}`, so this can't be a reader; rename it, or remove \
                 its `{}`",
                text(all[0].vis)
            );
            continue;
        }
        for (index, readable) in all.iter().enumerate() {
            let clash =
                all[..index].iter().find_map(|other| Some((other, clash(model, readable, other)?)));
            if let Some((other, problem)) = clash {
                error!(
                    found,
                    readable.name.site(),
                    "two things share the reader `{name}`, but {problem}"
                );
                other_side!(found, other.name.site(), "this is the other");
            }
        }
    }
}

fn clash(model: &Model, readable: &Readable<'_>, other: &Readable<'_>) -> Option<&'static str> {
    let is_timer = |readable: &Readable<'_>| matches!(readable.subject, Subject::Timer(_));
    if is_timer(readable) != is_timer(other) {
        Some("only one is a timer; rename one")
    } else if model.can_be_active_together(readable.state, other.state) && !model.doubts.types {
        Some("they can be active together; rename one")
    } else if text(readable.vis) != text(other.vis) {
        Some("their visibilities differ; give them the same")
    } else {
        None
    }
}
