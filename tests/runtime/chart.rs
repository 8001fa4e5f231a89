//! `CHART`: introspection and paths. `tests/diagrams` feeds the diagrams to the real parsers.

use fsm_core::chart::{Call, Chart, Kind, Trigger};
use fsm_core::state_machine;

state_machine! {
    machine Shop {
        let is_open: bool;
        events { Enter, Buy(u8), Pay, Leave, Close }
        initial Outside;
        on Close => Closed;
        state Outside { on Enter if *is_open => Back; }
        state Inside {
            history Back;
            initial Browsing;
            on Leave => Outside;
            state Browsing {
                defer Pay;
                on Buy(count) => match count { 0 => stay, _ do { raise!(Pay); } => Queueing }
            }
            state Queueing { on Pay => Paid; }
            state Paid { after 1min if !is_in!(Outside) => Browsing; }
        }
        final state Closed;
    }
}

#[test]
fn it_describes_states_and_transitions() {
    let chart = Shop::CHART;
    assert_eq!((chart.name(), Vec::from_iter(chart.initial())), ("Shop", vec!["Outside"]));
    let inside = chart.children(Some("Inside")).map(|state| (state.name(), state.kind()));
    let expected = [
        ("Browsing", Kind::Plain),
        ("Queueing", Kind::Plain),
        ("Paid", Kind::Plain),
        ("Back", Kind::History),
    ];
    assert_eq!(Vec::from_iter(inside), expected);
    assert!(chart.deferred_by(chart.state("Browsing").unwrap()).eq(["Pay"]));

    let [close, enter, _, stay, buy, _, timer] = chart.transitions() else { panic!() };
    assert_eq!(
        (close.source(), enter.guard(), timer.trigger()),
        (None, Some("*is_open"), Trigger::After("1min"))
    );
    assert_eq!(
        (stay.targets().count(), buy.arm(), buy.trigger()),
        (0, Some("count is _"), Trigger::Event("Buy(count)"))
    );
    assert!(chart.events_of(buy).eq(["Buy"]) && buy.targets().eq(["Queueing"]));
}

#[test]
fn it_lists_the_events_that_the_active_states_have_transitions_for() {
    let mut shop = Shop::new(true);
    for (expected, event) in [
        (&["Enter", "Close"][..], ShopEvent::Enter),
        (&["Buy", "Leave", "Close"], ShopEvent::Close),
    ] {
        assert_eq!(Vec::from_iter(Shop::CHART.events_for(&shop)), expected);
        assert!(shop.handle(event).is_handled());
    }
    assert_eq!(Shop::CHART.events_for(&shop).count(), 0);
}

#[test]
fn a_diagram_highlights_only_when_asked() {
    let shop = Shop::new(true);
    assert!(Shop::CHART.mermaid().highlight(&shop).to_string().ends_with("    class s1 active\n"));
    assert!(
        Shop::CHART
            .graphviz()
            .highlight(&shop)
            .to_string()
            .contains("label=\"Outside\", fillcolor")
    );
    assert!(!Shop::CHART.mermaid().to_string().contains("active"));
}

#[test]
fn a_machine_of_another_chart_is_refused() {
    state_machine! {
        machine Shop { initial Outside; final state Outside; }
    }
    let (chart, other) = (self::Shop::CHART, Shop::new());
    for call in [
        |chart: &Chart, other| _ = chart.events_for(other),
        |chart: &Chart, other| _ = chart.mermaid().highlight(other),
    ] {
        let cause = std::panic::catch_unwind(|| call(chart, &other)).unwrap_err();
        assert!(
            cause.downcast_ref::<String>().unwrap().starts_with("this is the chart of `Shop`, but")
        );
    }
}

#[test]
fn paths_are_shortest_and_say_what_they_assume() {
    let paths = Shop::CHART.paths().unwrap();
    let to =
        |name| paths.to_states.iter().find(|(state, _)| *state == name).unwrap().1.clone().unwrap();
    let paid = to("Paid");
    assert!(paid.iter().map(|step| step.call).eq([
        Call::New,
        Call::Event("Enter"),
        Call::Event("Buy")
    ]));
    assert_eq!(
        (&paid[1].assumes[..], &paid[2].assumes[..]),
        (&["`*is_open` is true".to_owned()][..], &["`count is _`".to_owned()][..])
    );
    // `Queueing` is only passed through, and the path goes on until the call returns.
    assert_eq!((to("Queueing"), &paid[2].active[..]), (paid.clone(), &["Inside", "Paid"][..]));
    assert!(paths.to_transitions.iter().all(|(_, path)| path.is_some()));
    assert_eq!(Vec::from_iter(paths.covering().iter().map(|path| path.len())), [2, 3, 3, 4]);
    assert_eq!(Shop::CHART.paths_within(2).unwrap_err().limit, 2);
}

state_machine! {
    machine Pager {
        events { Page(u8), Snooze, Muted }
        initial Quiet;
        listen Page = async { 1 } if !is_in!(Gone);
        state Quiet {
            task async { PagerEvent::Muted };
            every beat = 1s if is_in!(Armed) => Gone;
            on Muted do { cancel!(beat); }
            initial Idle;
            state Idle { on Page(1..) do { cancel!(beat); } => Armed; }
            state Armed { on Snooze do { restart!(beat); } }
        }
        final state Gone;
    }
}

#[test]
fn it_knows_tasks_listeners_and_named_timers() {
    let activities =
        Pager::CHART.activities().map(|a| (a.state(), a.listens(), a.event(), a.guard()));
    assert!(activities.eq([
        (None, true, Some("Page"), Some("!is_in!(Gone)")),
        (Some("Quiet"), false, None, None)
    ]));
    let beat = &Pager::CHART.transitions()[0];
    assert_eq!((beat.trigger(), beat.timer()), (Trigger::Every("1s"), Some("beat")));
    let diagram = Pager::CHART.graphviz().to_string();
    for line in [
        "listen Page = async { 1 } [!is_in!(Gone)]",
        "task async { PagerEvent::Muted }",
        "every beat = 1s",
    ] {
        assert!(diagram.contains(line), "{diagram}");
    }
    // The timer is cancelled on the way, so the path has to start it again.
    let (_, path) = Pager::CHART.paths().unwrap().to_states.pop().unwrap();
    let calls = [Call::New, Call::Event("Page"), Call::Event("Snooze"), Call::Timer(beat)];
    assert!(path.unwrap().iter().map(|step| step.call).eq(calls));
    let mut pager = Pager::new();
    assert!(
        [PagerEvent::Page(1), PagerEvent::Snooze].map(|e| pager.handle(e).is_handled())
            == [true; 2]
    );
    pager.advance(crate::ms(1000));
    assert!(pager.is_finished());
}
