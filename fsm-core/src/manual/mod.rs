//! The manual. Begin with the [`tutorial`], or with the page for your job:
//!
//! | To write | Read | In the repository, run |
//! |---|---|---|
//! | firmware | [`firmware`] | `examples/firmware` |
//! | a protocol | [`composing`] | `examples/mqtt` |
//! | a parser | [`bytes`] | `examples/terminal` |
//! | a workflow | [`workflows`] | `examples/orders` |
//! | a game | [`engine`] | `examples/guards` |
//!
//! The [`sheet`] has every construct on one page, and [`generated`] shows what a chart becomes.

pub mod generated;

/// A page ends with its links, as files. The first meaning of a link wins, so here `links.md` does.
macro_rules! pages {
    ($($page:ident)*) => {$(
        #[doc = include_str!("links.md")]
        #[doc = include_str!(concat!("../../manual/", stringify!($page), ".md"))]
        pub mod $page {}
    )*};
}

pages! {
    tutorial sheet language statecharts composing tasks bytes failure types snapshots
    checking firmware workflows engine tracing tools errors comparison
}
