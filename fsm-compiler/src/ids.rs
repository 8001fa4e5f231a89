//! The indices that only the compiler has. Those of states, transitions and events are
//! `fsm-chart`'s.

fsm_chart::id! {
    /// The machine's own fields, then each state's, in written order.
    FieldId(u32), FieldIds
}

fsm_chart::id! {
    /// One block or expression of the user's.
    SnippetId(u32), SnippetIds
}

fsm_chart::id! {
    /// The pattern for one field of a final state, in `on done(…)`.
    UnpackId(u32), UnpackIds
}
