//! The sequences of RFC 9293, sections 3.5 and 3.6, with its numbers, and the rules of section 3.10.

use crate::chart::TcpEvent::{Close, Connect, Listen, Receive};
use crate::chart::TcpStateId::{
    Closed, Established, FinWait1, LastAck, Listening, SynReceived, SynSent, TimeWait,
};
use crate::segment::{Flag, Segment};
use crate::{Peer, exchange};
use core::time::Duration;

/// The next sequence numbers are 100 and 300.
fn established() -> (Peer, Peer) {
    let (mut a, mut b) = (Peer::new(99), Peer::new(299));
    b.call(Listen);
    a.call(Connect);
    exchange(&mut a, &mut b);
    (a, b)
}

#[test]
fn three_way_handshake() {
    let (mut a, mut b) = (Peer::new(100), Peer::new(300));
    b.call(Listen);
    a.call(Connect);
    assert_eq!((a.state(), b.state()), (SynSent, Listening));
    assert_eq!(a.deliver_to(&mut b), "<SEQ=100><CTL=SYN> SynReceived");
    assert_eq!(b.deliver_to(&mut a), "<SEQ=300><ACK=101><CTL=SYN,ACK> Established");
    assert_eq!(a.deliver_to(&mut b), "<SEQ=101><ACK=301><CTL=ACK> Established");
    assert_eq!((a.tcp.next_timeout(), b.tcp.next_timeout()), (None, None));
}

#[test]
fn simultaneous_open() {
    let (mut a, mut b) = (Peer::new(100), Peer::new(300));
    a.call(Connect);
    b.call(Connect);
    assert_eq!(b.deliver_to(&mut a), "<SEQ=300><CTL=SYN> SynReceived");
    assert_eq!(a.deliver_to(&mut b), "<SEQ=100><CTL=SYN> SynReceived");
    assert_eq!(b.deliver_to(&mut a), "<SEQ=300><ACK=101><CTL=SYN,ACK> Established");
    assert_eq!(a.deliver_to(&mut b), "<SEQ=100><ACK=301><CTL=SYN,ACK> Established");
}

#[test]
fn normal_close() {
    let (mut a, mut b) = established();
    a.call(Close);
    assert_eq!(a.state(), FinWait1);
    assert_eq!(a.deliver_to(&mut b), "<SEQ=100><ACK=300><CTL=FIN,ACK> CloseWait");
    assert_eq!(b.deliver_to(&mut a), "<SEQ=300><ACK=101><CTL=ACK> FinWait2");
    b.call(Close);
    assert_eq!(b.state(), LastAck);
    assert_eq!(b.deliver_to(&mut a), "<SEQ=300><ACK=101><CTL=FIN,ACK> TimeWait");
    assert_eq!(a.deliver_to(&mut b), "<SEQ=101><ACK=301><CTL=ACK> Closed");
    assert_eq!((a.wait_for_timer(), a.state()), (Duration::from_secs(240), Closed));
}

#[test]
fn simultaneous_close() {
    let (mut a, mut b) = established();
    a.call(Close);
    b.call(Close);
    assert_eq!(a.deliver_to(&mut b), "<SEQ=100><ACK=300><CTL=FIN,ACK> Closing");
    assert_eq!(b.deliver_to(&mut a), "<SEQ=300><ACK=100><CTL=FIN,ACK> Closing");
    assert_eq!(a.deliver_to(&mut b), "<SEQ=101><ACK=301><CTL=ACK> TimeWait");
    assert_eq!(b.deliver_to(&mut a), "<SEQ=301><ACK=101><CTL=ACK> TimeWait");
    for peer in [&mut a, &mut b] {
        assert_eq!((peer.wait_for_timer(), peer.state()), (Duration::from_secs(240), Closed));
    }
}

#[test]
fn a_syn_is_sent_again_for_three_minutes() {
    let mut a = Peer::new(100);
    a.call(Connect);
    let waits: Vec<u64> = (0..9).map(|_| a.wait_for_timer().as_secs()).collect();
    assert_eq!(waits, [1, 2, 4, 8, 16, 32, 60, 60, 60]);
    assert!(waits[..8].iter().sum::<u64>() >= 180);
    assert_eq!((a.wire.outbox.len(), a.state()), (9, Closed));
}

#[test]
fn a_repeated_fin_restarts_time_wait() {
    let (mut a, mut b) = established();
    a.call(Close);
    exchange(&mut a, &mut b);
    b.call(Close);
    b.deliver_to(&mut a);
    a.wire.outbox.clear();
    a.tcp.advance(b.wait_for_timer(), &mut a.wire);
    exchange(&mut a, &mut b);
    assert_eq!((a.state(), b.state()), (TimeWait, Closed));
    assert_eq!(a.tcp.next_timeout(), Some(Duration::from_secs(240)));
}

#[test]
fn a_reset_or_a_new_syn_sends_a_passive_peer_back_to_listening() {
    for flag in [Flag::Rst, Flag::Syn] {
        let (_, mut b) = syn_received();
        b.call(Receive(Segment { seq: 101, ack: None, flag: Some(flag) }));
        assert_eq!(b.state(), Listening);
    }
}

fn syn_received() -> (Peer, Peer) {
    let (mut a, mut b) = (Peer::new(100), Peer::new(300));
    b.call(Listen);
    a.call(Connect);
    a.deliver_to(&mut b);
    (a, b)
}

#[test]
fn a_close_in_syn_received_sends_a_fin_at_once() {
    let (mut a, mut b) = syn_received();
    b.call(Close);
    assert_eq!(b.state(), FinWait1);
    b.wire.outbox.pop_front();
    assert_eq!(b.deliver_to(&mut a), "<SEQ=301><ACK=101><CTL=FIN,ACK> SynSent");
    // The SYN was lost, and is sent again before the FIN.
    b.wait_for_timer();
    assert_eq!(b.deliver_to(&mut a), "<SEQ=300><ACK=101><CTL=SYN,ACK> Established");
    assert_eq!(a.deliver_to(&mut b), "<SEQ=101><ACK=301><CTL=ACK> FinWait1");
    b.wait_for_timer();
    assert_eq!(b.deliver_to(&mut a), "<SEQ=301><ACK=101><CTL=FIN,ACK> CloseWait");
    assert_eq!(a.deliver_to(&mut b), "<SEQ=101><ACK=302><CTL=ACK> FinWait2");
}

/// What the peer answers, if the segment leaves it as it was.
fn answer(peer: &Peer, seq: u32, ack: Option<u32>, flag: Option<Flag>) -> String {
    let mut after = peer.clone();
    after.wire.outbox.clear();
    let _ = after.tcp.handle(Receive(Segment { seq, ack, flag }), &mut after.wire);
    let answer = std::mem::replace(&mut after.wire.outbox, peer.wire.outbox.clone());
    assert!(after == *peer, "it is now {}", after.state());
    answer.iter().map(Segment::to_string).collect()
}

#[test]
fn a_fin_without_ack_is_dropped() {
    let (a, _) = established();
    assert_eq!((answer(&a, 300, None, Some(Flag::Fin)).as_str(), a.state()), ("", Established));
}

#[test]
fn a_segment_outside_the_window_is_answered_and_dropped() {
    let (mut a, _) = established();
    a.call(Close);
    let ack = "<SEQ=101><ACK=300><CTL=ACK>";
    for seq in [299, 300 + 1024] {
        assert_eq!(answer(&a, seq, Some(101), None), ack);
        assert_eq!(answer(&a, seq, None, Some(Flag::Rst)), "");
    }
    // So is one that acknowledges what was never sent, a SYN, and a reset that is a near miss.
    assert_eq!(answer(&a, 300, Some(102), Some(Flag::Fin)), ack);
    assert_eq!(answer(&a, 300, Some(101), Some(Flag::Syn)), ack);
    assert_eq!(answer(&a, 301, None, Some(Flag::Rst)), ack);
}

#[test]
fn only_the_right_ack_ends_the_handshake() {
    let (_, b) = syn_received();
    assert_eq!(b.state(), SynReceived);
    assert_eq!(answer(&b, 5000, Some(301), None), "<SEQ=301><ACK=101><CTL=ACK>");
    for ack in [300, 302] {
        assert_eq!(answer(&b, 101, Some(ack), Some(Flag::Fin)), "");
    }
}
