//! Why a runner couldn't run a child's futures. Only the children's charts can tell, and the macro
//! doesn't see them. So these are `const fn`s, which rustc evaluates.

use crate::Chart;
use fsm_chart::Lending;

/// Which tasks and listeners to look for.
#[derive(Clone, Copy)]
pub(super) enum ActivityFilter {
    Any,
    Listener,
    /// This variant and the next look for futures that keep the machine's context borrowed.
    BorrowingTask,
    BorrowingListener,
}

/// Whether the machine has such a task or listener, or one of its children has, at any depth.
pub(super) const fn has_activity(chart: &Chart, filter: ActivityFilter) -> bool {
    let mut activities = chart.data.activities;
    while let [activity, rest @ ..] = activities {
        let is_wanted = match filter {
            ActivityFilter::Any => true,
            ActivityFilter::Listener => activity.listens,
            ActivityFilter::BorrowingTask => !activity.listens && activity.borrows_context,
            ActivityFilter::BorrowingListener => activity.listens && activity.borrows_context,
        };
        if is_wanted {
            return true;
        }
        activities = rest;
    }
    let mut child = 0;
    while child < chart.machines.len() {
        let has_own_context =
            matches!(chart.data.children[child].lending, Lending::Field | Lending::ListenedField);
        let is_cut_off = has_own_context
            && matches!(filter, ActivityFilter::BorrowingTask | ActivityFilter::BorrowingListener);
        if !is_cut_off && has_activity(chart.machines[child], filter) {
            return true;
        }
        child += 1;
    }
    false
}

#[cfg(feature = "std")]
pub(crate) const fn has_any_activity(chart: &Chart) -> bool {
    has_activity(chart, ActivityFilter::Any)
}

/// The error for a child that gets its context by this `lending`, or for one of its own children.
/// `None` if a runner can run them all.
pub const fn lending_problem(
    chart: &Chart,
    lending: Lending,
    is_keyed: bool,
) -> Option<&'static str> {
    if !matches!(lending, Lending::SharedContext)
        && has_activity(chart, ActivityFilter::BorrowingTask)
    {
        return Some(
            "a task in this child may borrow its `&` context, which is lent for less long than the \
             task runs; have every machine above it take `&` and lend no field, or make that context \
             `&mut`, which no task may keep",
        );
    }
    if matches!(lending, Lending::ListenedField)
        && has_activity(chart, ActivityFilter::BorrowingListener)
    {
        return Some(
            "a listener in this child needs its context, a field that its parent's listener has \
             borrowed; split that field in two",
        );
    }
    if is_keyed && !cfg!(feature = "alloc") && has_activity(chart, ActivityFilter::Any) {
        return Some(
            "tasks and listeners of children by key need the feature `alloc`; add it to the `fsm-core` \
             dependency, or declare single children",
        );
    }
    let mut child = 0;
    while child < chart.machines.len() {
        let declared = &chart.data.children[child];
        if let Some(problem) =
            lending_problem(chart.machines[child], declared.lending, declared.key.is_some())
        {
            return Some(problem);
        }
        child += 1;
    }
    None
}
