//! Model-checks two peers over a network that loses, repeats and reorders segments.

use crate::Peer;
use crate::chart::{TcpEvent, TcpStateId};
use crate::segment::Wire;
use fsm_core::check::{Check, Machines, Timeline, World};

/// In each direction. Any more are lost.
const IN_FLIGHT: usize = 2;

/// Each peer opens once, since it has only one initial sequence number.
#[derive(Clone, PartialEq, Eq, Hash)]
struct Network {
    peers: [Peer; 2],
    has_opened: [bool; 2],
    has_closed: [bool; 2],
}

/// Each with a peer. A segment goes by its place among those that the peer has sent.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Move {
    Connect(usize),
    Listen(usize),
    Close(usize),
    Deliver(usize, usize),
    DeliverACopy(usize, usize),
    Lose(usize, usize),
}

impl World for Network {
    type Move = Move;

    fn moves(&self, moves: &mut Vec<Move>) {
        for (side, peer) in self.peers.iter().enumerate() {
            match (self.has_opened[side], self.has_closed[side]) {
                (false, _) if side == 0 => moves.push(Move::Connect(side)),
                (false, _) => moves.extend([Move::Listen(side), Move::Connect(side)]),
                (true, false) => moves.push(Move::Close(side)),
                (true, true) => {}
            }
            for place in 0..peer.wire.outbox.len() {
                moves.extend(
                    [Move::Deliver, Move::DeliverACopy, Move::Lose].map(|verb| verb(side, place)),
                );
            }
        }
    }

    fn make(&mut self, next: Move) {
        let (to, event) = match next {
            Move::Connect(side) => (side, TcpEvent::Connect),
            Move::Listen(side) => (side, TcpEvent::Listen),
            Move::Close(side) => (side, TcpEvent::Close),
            Move::Deliver(from, place) | Move::DeliverACopy(from, place) => {
                (1 - from, TcpEvent::Receive(self.peers[from].wire.outbox[place]))
            }
            Move::Lose(from, place) => {
                self.peers[from].wire.outbox.remove(place);
                return;
            }
        };
        if let Move::Deliver(from, place) = next {
            self.peers[from].wire.outbox.remove(place);
        }
        self.has_opened[to] |= matches!(event, TcpEvent::Connect | TcpEvent::Listen);
        self.has_closed[to] |= event == TcpEvent::Close;
        let Peer { tcp, wire } = &mut self.peers[to];
        let _ = tcp.handle(event, wire);
        wire.trim();
    }

    fn machines(&self, machines: &mut Machines<'_>) {
        machines.show(0, &self.peers[0].tcp);
        machines.show(1, &self.peers[1].tcp);
    }

    fn keep_time(&mut self, timeline: &mut Timeline<'_>) {
        for Peer { tcp, wire } in &mut self.peers {
            timeline.drive(tcp, |tcp, dt| {
                tcp.advance(dt, wire);
                wire.trim();
            });
        }
    }
}

impl Wire {
    /// The order and the copies of segments make no difference here, so dropping those saves states.
    fn trim(&mut self) {
        let outbox = &mut self.outbox;
        let mut kept = Vec::new();
        while let (true, Some(newest)) = (kept.len() < IN_FLIGHT, outbox.pop_back()) {
            kept.extend((!kept.contains(&newest)).then_some(newest));
        }
        kept.sort();
        *outbox = kept.into();
    }
}

fn check() -> Check<'static, Network> {
    // Two retransmissions keep the search small.
    let peers = [100, 300].map(|initial_seq| Peer::with_retransmissions(initial_seq, 2));
    Check::new(move || Network {
        peers: peers.clone(),
        has_opened: [false; 2],
        has_closed: [false; 2],
    })
    .can_reach("both closed", |network| {
        network.peers.iter().all(|peer| peer.state() == TcpStateId::Closed)
    })
}

#[test]
#[ignore = "the search takes about 20 s in a debug build"]
fn both_ends_can_always_close() {
    let missed = check().prove().unreached_transitions().unwrap();
    // Neither peer sends a reset, a second SYN, or an acknowledgment of nothing.
    let causes = ["is_reset", "Flag::Rst", "starts_over", "is_plain"];
    assert!(
        missed.iter().all(|text| causes.iter().any(|cause| text.contains(cause))),
        "{missed:?}"
    );
}
