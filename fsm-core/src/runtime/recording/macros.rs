//! The calls of `tracing`'s own macros. They are expanded in each machine, since an event's target
//! and the names of its fields have to be constants.

/// Records one [`Entry`](super::Entry).
#[doc(hidden)]
#[macro_export]
#[cfg(feature = "tracing")]
macro_rules! __record {
    ($machine:literal, $Id:ty, $recorder:ident, $make:ident($what:expr) $(, $name:literal = $field:expr)*) => {{
        let entry = $crate::runtime::recording::Entry::$make($what);
        if entry.is_polled() {
            $crate::__record!(@ TRACE, $machine, $Id, $recorder, entry $(, $name = $field)*);
        } else {
            $crate::__record!(@ DEBUG, $machine, $Id, $recorder, entry $(, $name = $field)*);
        }
    }};
    (@ $level:ident, $machine:literal, $Id:ty, $recorder:ident, $entry:ident $(, $name:literal = $field:expr)*) => {
        $crate::runtime::recording::tracing::event!(
            target: ::core::concat!("fsm::", $machine),
            $crate::runtime::recording::tracing::Level::$level,
            {
                $($name = $field,)*
                "fsm.machine" = $machine,
                "fsm.instance" = $recorder.instance,
                "fsm.clone_of" = $recorder.clone_of,
                "fsm.engine_id" = $recorder.engine_id.map($crate::runtime::recording::tracing::field::debug),
                "fsm.time" = $recorder.time.as_secs_f64(),
                "fsm.kind" = $entry.kind,
                "fsm.state" = $entry.state,
                "fsm.target" = $entry.target,
                "fsm.trigger" = $entry.trigger,
                "fsm.guard" = $entry.guard,
                "fsm.name" = $entry.name,
                "fsm.active" = %$recorder.active::<$Id>(),
            },
            "{}",
            $entry
        )
    };
}

#[doc(hidden)]
#[macro_export]
#[cfg(not(feature = "tracing"))]
macro_rules! __record {
    ($machine:literal, $Id:ty, $recorder:ident, $make:ident($what:expr) $(, $name:literal = $field:expr)*) => {
        let _ = ($recorder, $what $(, $field)*);
    };
}

/// Makes a call of a child in a span that says whose child it is. `await` is for an async parent.
#[doc(hidden)]
#[macro_export]
#[cfg(feature = "tracing")]
macro_rules! __in_child_span {
    ($span:tt, $call:expr, await) => {{
        let span = $crate::__in_child_span!(@ $span);
        $crate::runtime::recording::tracing::Instrument::instrument(async { $call }, span).await
    }};
    ($span:tt, $call:expr) => {{
        let _entered = $crate::__in_child_span!(@ $span).entered();
        $call
    }};
    (@ [$parent:literal, $recorder:expr, $name:literal: $Child:ty $(, $key:expr)?]) => {
        $crate::runtime::recording::tracing::debug_span!(
            target: ::core::concat!("fsm::", $parent),
            "child",
            "fsm.child" = $name,
            $("fsm.key" = $key,)?
            "fsm.child_machine" = (const { <$Child as $crate::runtime::FamilyMember>::OWN_CHART.name() }),
            "fsm.parent_machine" = $parent,
            "fsm.parent" = $recorder.instance,
            "fsm.parent_engine_id" = $recorder.engine_id.map($crate::runtime::recording::tracing::field::debug),
        )
    };
}

#[doc(hidden)]
#[macro_export]
#[cfg(not(feature = "tracing"))]
macro_rules! __in_child_span {
    ([$parent:literal, $recorder:expr, $($rest:tt)*], $call:expr $(, await)?) => {{
        let _ = $recorder.instance;
        $call
    }};
}

#[doc(hidden)]
#[macro_export]
#[cfg(feature = "tracing")]
macro_rules! __with_tracing {
    ({ $($missing:tt)* } $($tokens:tt)*) => { $($tokens)* };
}

#[doc(hidden)]
#[macro_export]
#[cfg(not(feature = "tracing"))]
macro_rules! __with_tracing {
    ({ $($missing:tt)* } $($tokens:tt)*) => { $($missing)* };
}
