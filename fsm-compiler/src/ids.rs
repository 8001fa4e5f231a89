//! The ids that only the compiler needs. The ids of states, transitions and events are in
//! `fsm-chart`.

fsm_chart::id! {
    /// A field. The machine's own fields come first, and then each state's, in written order.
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
