//! The manual. Begin with the [`tutorial`], and then read the guide for your job:
//!
//! | Job | Guide | In the repository, run |
//! |---|---|---|
//! | firmware | [`firmware`] | `examples/firmware` |
//! | a protocol or an actor | [`protocols`] | `examples/mqtt` |
//! | a parser | [`parsers`] | `examples/terminal` |
//! | a workflow | [`workflows`] | `examples/orders` |
//! | a game | [`games`] | `examples/guards` |
//! | testing and debugging | [`testing`] | `examples/commit` |
//!
//! The other pages are the reference, which starts with the [`language`] and its [`words`]. The
//! [`sheet`] has every construct on one page, and [`generated`] shows what a chart becomes.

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
    tutorial sheet
    firmware protocols parsers workflows games testing
    words language order time statecharts composing tasks failure types snapshots
    checking engine tracing tools errors comparison
}
