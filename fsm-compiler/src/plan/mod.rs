//! Model → plan: what holds for the whole machine, as plain data.
//!
//! The plan says how the machine is stored (`layout`), what each transition leaves and enters
//! (`moves`), where each timer runs (`slots`), how each transition is found (`routes`), which
//! limits it can run into (`bounds`), and how it takes bytes in bulk (`feeding`).

mod bounds;
mod entries;
mod feeding;
mod flatten;
mod layout;
mod moves;
mod reads;
mod routes;
mod shifts;
mod slots;
#[cfg(feature = "serde")]
mod spelling;
#[cfg(feature = "serde")]
pub mod stored;
mod table;
pub mod typestate;
mod uses;

pub use bounds::Bounds;
pub use entries::Entries;
pub use feeding::{Feeding, Scan};
pub use layout::{Form, Layout, Part, Storage};
pub use moves::{Action, Move, Moves, Store, Verb, awaiting_done, exits};
pub use reads::{Reads, entry_values};
pub use routes::{Route, Routes, region_of};
pub use slots::{Slots, Timer};
pub use table::Cell;
pub use uses::Uses;

use crate::model::{Model, Transition};
use fsm_chart::{MACHINE, Tree};

/// The decisions that hold for the whole machine. `flow` and `emit` read them.
pub struct Plan<'m> {
    pub completeness: Completeness,
    pub uses: Uses,
    pub layout: Layout,
    pub slots: Slots,
    pub moves: Moves<'m>,
    pub routes: Routes,
    pub bounds: Bounds,
    pub feeding: Feeding,
    /// A row for each event, with a cell for each state. Empty unless events are looked up.
    pub table: Vec<Vec<Cell>>,
}

/// How much of the machine is generated. A chart with errors still gets its types, so that the code
/// which uses them gets no further errors.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Completeness {
    Whole,
    /// The machine gets its types, and methods with empty bodies.
    Stub,
    /// Even the types are in doubt, so only their names are declared.
    Names,
}

impl<'m> Plan<'m> {
    /// `has_run` says whether `fsm-core` has the feature `run`.
    pub fn new(model: &'m Model, has_run: bool) -> Self {
        let (uses, slots) = (Uses::new(model, has_run), Slots::new(model));
        let layout = Layout::new(model, &uses);
        let moves = Moves::new(model, &uses, &layout, &slots);
        let (completeness, routes) = (Completeness::Whole, Routes::new(model));
        let (bounds, table) = (Bounds::new(model, &uses, &slots), Vec::new());
        let feeding = Feeding::default();
        let mut plan =
            Plan { completeness, uses, layout, slots, moves, routes, bounds, feeding, table };
        plan.feeding = Feeding::new(model, &plan);
        table::add_if_it_pays(model, &mut plan);
        plan.layout.storage = layout::storage(model, &plan);
        flatten::if_it_pays(model, &mut plan);
        plan
    }

    /// The plan for a chart with errors, which has types but does nothing.
    pub fn of_unsound(model: &'m Model) -> Self {
        let options = &model.options;
        let has_more_items =
            options.typestate || options.serde || options.const_new || model.wants_runner();
        let is_in_doubt = model.doubts.types
            || has_more_items
            || model.tree.is_leaf(MACHINE)
            || model.children.iter().any(|child| model.is_own_child(child));
        let uses = Uses::default();
        Plan {
            completeness: if is_in_doubt { Completeness::Names } else { Completeness::Stub },
            layout: Layout::new(model, &uses),
            uses,
            slots: Slots::default(),
            moves: Moves::default(),
            routes: Routes::default(),
            bounds: Bounds::default(),
            feeding: Feeding::default(),
            table: Vec::new(),
        }
    }

    pub fn is_whole(&self) -> bool {
        self.completeness == Completeness::Whole
    }

    /// Whether an `on error` may leave a selected transition's state before the transition is
    /// taken. That can happen to a transition with a `try` or a `match`, which a shared step takes
    /// after it has entered the other targets.
    pub fn may_lose_selection(&self, transition: &Transition) -> bool {
        self.moves.entries.count() > 0 && transition.decides_late() && transition.source != MACHINE
    }

    /// Whether the machine has timers, or children that may have some.
    pub fn keeps_time(&self) -> bool {
        self.slots.count > 0 || self.uses.children || self.uses.recorder || self.uses.hosting
    }

    /// Whether time passes through the runtime's `family`, which asks the machine for its timers.
    pub fn keeps_time_as_family(&self) -> bool {
        self.uses.children || self.uses.pauses_time || self.uses.recorder || self.uses.hosting
    }
}
