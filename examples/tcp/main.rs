//! Two TCP peers open a connection over a wire that loses the first segment, and then close it.

mod chart;
#[cfg(test)]
mod network;
mod segment;
#[cfg(test)]
mod tests;

use chart::{RETRANSMISSIONS, Tcp, TcpEvent, TcpStateId};
use segment::Wire;

#[derive(Clone, PartialEq, Eq, Hash)]
struct Peer {
    tcp: Tcp,
    wire: Wire,
}

impl Peer {
    fn new(initial_seq: u32) -> Self {
        Self::with_retransmissions(initial_seq, RETRANSMISSIONS)
    }

    fn with_retransmissions(initial_seq: u32, retransmissions: u32) -> Self {
        let mut wire = Wire::new(initial_seq);
        Peer { tcp: Tcp::new(retransmissions, &mut wire), wire }
    }

    fn call(&mut self, event: TcpEvent) {
        self.tcp.handle(event, &mut self.wire).into_result().expect("the state allows this call");
    }

    /// The state as the RFC knows it.
    fn state(&self) -> TcpStateId {
        use TcpStateId::{Active, Connection, Numbered};
        self.tcp
            .active()
            .find(|id| !matches!(id, Active | Connection | Numbered))
            .expect("a state is active")
    }

    /// Passes the oldest segment on, and tells what happened.
    fn deliver_to(&mut self, other: &mut Peer) -> String {
        let segment = self.wire.outbox.pop_front().expect("a segment is on its way");
        // A segment that the state has no use for is dropped.
        let _ = other.tcp.handle(TcpEvent::Receive(segment), &mut other.wire);
        format!("{segment} {}", other.state())
    }

    fn wait_for_timer(&mut self) -> core::time::Duration {
        let timeout = self.tcp.next_timeout().expect("a timer is running");
        self.tcp.advance(timeout, &mut self.wire);
        timeout
    }
}

fn exchange(a: &mut Peer, b: &mut Peer) {
    while !a.wire.outbox.is_empty() || !b.wire.outbox.is_empty() {
        if a.wire.outbox.is_empty() {
            println!("A <- {}", b.deliver_to(a));
        } else {
            println!("B <- {}", a.deliver_to(b));
        }
    }
}

fn main() {
    let (mut a, mut b) = (Peer::new(100), Peer::new(300));
    b.call(TcpEvent::Listen);
    a.call(TcpEvent::Connect);
    a.wire.outbox.clear();
    println!("A's SYN is lost, and sent again after {:?}", a.wait_for_timer());
    exchange(&mut a, &mut b);
    a.call(TcpEvent::Close);
    exchange(&mut a, &mut b);
    b.call(TcpEvent::Close);
    exchange(&mut a, &mut b);
    println!("A waits {:?}, and is {}", a.wait_for_timer(), a.state());
}
