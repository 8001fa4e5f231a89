//! Children with no limit, where there are more of them than `queue` and `max_steps` allow for.

use crate::{ms, panic_message};
use core::{cell::Cell, cmp::Ordering, time::Duration};
use fsm_core::state_machine;

state_machine! {
    #[derive(Clone, Debug, PartialEq)]
    machine Peer {
        events { Ping }
        outputs { Pong }
        initial Up;
        state Up { on Ping do { emit!(Pong); } after 10s => Gone; }
        final state Gone;
    }

    #[derive(Clone, Debug, PartialEq)]
    machine Hub {
        let counted: u32 = 0;
        let echoes: bool = false;
        events { Join(u32), PingAll, Heard, Count }
        outputs { Counted }
        child peers[id: u32]: Peer emits { Pong => raise!(Heard) }
        initial On;
        state On {
            on Join(id) do { start!(peers[id]).ok(); }
            on PingAll do { send!(peers[..], PeerEvent::Ping); }
            on Heard if *echoes do { send!(peers[0], PeerEvent::Ping); }
            on Heard do { raise!(Count); }
            on Count do { *counted += 1; emit!(Counted); }
        }
    }

    machine Site {
        let counted: u32 = 0;
        let left: Option<Duration> = None;
        events { Tell(HubEvent), Count }
        child hub: Hub emits { Counted => raise!(Count) }
        initial On;
        state On {
            on Tell(event) do { send!(hub, event); }
            on Count do { *counted += 1; }
            after 4s do { *left = hub.get().and_then(|hub| hub.peers.get(&0)?.next_timeout()); }
        }
    }
}

fn site_with(peers: u32) -> Site {
    let mut site = Site::new();
    (0..peers)
        .for_each(|id| assert!(site.handle(SiteEvent::Tell(HubEvent::Join(id))).is_handled()));
    site
}

#[test]
fn each_may_raise_an_event_in_one_step_at_any_depth() {
    let mut site = site_with(3000);
    assert!(site.handle(SiteEvent::Tell(HubEvent::PingAll)).is_handled());
    assert_eq!((site.counted, site.hub.get().unwrap().counted), (3000, 3000));
}

#[test]
fn a_loop_through_them_is_still_a_panic() {
    let out = &mut Vec::new();
    let mut hub = Hub::new(out);
    (0..20).for_each(|id| assert!(hub.handle(HubEvent::Join(id), out).is_handled()));
    hub.echoes = true;
    let message = panic_message(|| hub.handle(HubEvent::PingAll, out));
    assert!(message.contains("`Hub` took more than 1024 steps"), "{message}");
}

#[test]
fn they_know_the_time_when_a_timers_block_looks_at_them() {
    let mut site = site_with(1);
    site.advance(ms(5000));
    assert_eq!(site.left, Some(ms(6000)));
}

state_machine! {
    #[derive(Clone, Debug, PartialEq)]
    #[fsm(catch_up)]
    machine Network {
        events { Open(u8), Tell(u8, HubEvent), Break }
        pub child hubs[id: u8]: Hub emits { Counted => {} }
        initial On;
        state On {
            on Open(id) do { start!(hubs[id]).unwrap(); }
            on Tell(id, event) do { send!(hubs[id], event); }
            on Break => Breaking;
        }
        state Breaking { after 10ms do { panic!("broken") } }
    }
}

/// Two hubs, which nothing has looked at. Their peers joined at 0 s, 1 s, 2 s and 3 s, and it is 4 s.
fn network() -> Network {
    let mut network = Network::new();
    (0..2).for_each(|hub| assert!(network.handle(NetworkEvent::Open(hub)).is_handled()));
    for peer in 0..4 {
        let join = NetworkEvent::Tell(peer % 2, HubEvent::Join(peer.into()));
        assert!(network.handle(join).is_handled());
        (0..10).for_each(|_| network.advance(ms(100)));
    }
    network
}

fn timeouts(network: &Network) -> Vec<Duration> {
    let peers = network.hubs.iter().flat_map(|(_, hub)| hub.peers.iter());
    peers.filter_map(|(_, peer)| peer.next_timeout()).collect()
}

#[test]
fn they_know_the_time_however_they_are_first_looked_at() {
    let seen = network();
    assert_eq!(timeouts(&seen), [6000, 8000, 7000, 9000].map(ms));
    assert_eq!(network(), seen);
    assert_eq!(timeouts(&network().clone()), timeouts(&seen));
    assert_eq!(network().hubs.get(&1).unwrap().next_timeout(), Some(ms(7000)));

    let mut slept = network();
    slept.catch_up(ms(500));
    assert_eq!(timeouts(&slept), [5500, 7500, 6500, 8500].map(ms));
}

#[test]
fn a_panic_hides_no_time_of_earlier_calls_from_them() {
    let mut network = network();
    assert!(network.handle(NetworkEvent::Break).is_handled());
    assert_eq!(panic_message(|| network.advance(ms(10))), "broken");
    assert_eq!(timeouts(&network), [5990, 7990, 6990, 8990].map(ms));
}

#[test]
fn threads_may_look_at_them_together() {
    let network = network();
    std::thread::scope(|scope| {
        for _ in 0..4 {
            scope.spawn(|| {
                assert_eq!(network.next_timeout(), Some(ms(6000)));
                assert_eq!(timeouts(&network), [6000, 8000, 7000, 9000].map(ms));
            });
        }
    });
}

thread_local! {
    static COMPARISONS: Cell<u32> = const { Cell::new(0) };
}

/// A key that counts how often it is put in order.
#[derive(Clone, PartialEq, Eq)]
struct Counted(u32);

impl Ord for Counted {
    fn cmp(&self, other: &Self) -> Ordering {
        COMPARISONS.set(COMPARISONS.get() + 1);
        self.0.cmp(&other.0)
    }
}

impl PartialOrd for Counted {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

state_machine! {
    machine Lease {
        let millis: u32;
        initial Held;
        state Held { after ms(u64::from(*millis)) => Over; }
        final state Over;
    }

    machine Leases {
        events { Any(u32), Bounded(u32) }
        pub child any[id: Counted]: Lease;
        pub child bounded[id: Counted; 200]: Lease;
        initial On;
        state On {
            on Any(id) do { start!(any[Counted(id)], id + 1).unwrap(); }
            on Bounded(id) do { start!(bounded[Counted(id)], id + 1).unwrap(); }
        }
    }
}

/// How often keys are compared when the first of 200 children ends.
fn comparisons_for_one_timer(start: fn(u32) -> LeasesEvent) -> u32 {
    let mut leases = Leases::new();
    (0..200).for_each(|id| assert!(leases.handle(start(id * 7 % 200)).is_handled()));
    COMPARISONS.set(0);
    leases.advance(leases.next_timeout().unwrap());
    let comparisons = COMPARISONS.get();
    let has = |id| leases.any.contains_key(&id) || leases.bounded.contains_key(&id);
    assert!((0..=200).filter(|&id| has(Counted(id))).eq(1..200));
    let left = |id| leases.any.get(&id).or(leases.bounded.get(&id))?.next_timeout();
    assert!((0..=200).map(Counted).filter_map(left).eq((1..200).map(ms)));
    comparisons
}

#[test]
fn a_call_passes_over_those_that_are_idle() {
    assert!(comparisons_for_one_timer(LeasesEvent::Any) < 100);
}

#[test]
fn a_large_bounded_holder_finds_keys_by_halving() {
    assert!(comparisons_for_one_timer(LeasesEvent::Bounded) < 200 * 30);
}

state_machine! {
    machine Fuse {
        error: ();
        initial Lit;
        state Lit { after 1s try { Err(())?; } => Burnt; }
        final state Burnt;
    }

    machine Bundle {
        error: ();
        child fuses[id: u8]: Fuse;
        enter { start!(fuses[0]).unwrap(); }
        initial On;
        state On { after 1h do {} }
    }

    machine Depot {
        error: ();
        child bundles[id: u8]: Bundle;
        enter { start!(bundles[0]).unwrap(); }
        initial On;
        state On;
    }
}

#[test]
fn a_timer_that_has_failed_is_still_due_at_any_depth() {
    let mut depot = Depot::new().unwrap();
    assert_eq!(depot.advance(ms(1500)), Err(()));
    assert_eq!(depot.next_timeout(), Some(Duration::ZERO));
}
