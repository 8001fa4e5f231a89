//! Segments, and the sequence numbers of one end of a connection.

use std::collections::VecDeque;
use std::fmt;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Flag {
    Syn,
    Fin,
    Rst,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Segment {
    pub seq: u32,
    pub ack: Option<u32>,
    pub flag: Option<Flag>,
}

impl Segment {
    pub fn has(self, flag: Flag) -> bool {
        self.flag == Some(flag)
    }
}

/// RCV.WND, which never changes, since no data comes.
const WINDOW: u32 = 1024;

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Wire {
    /// The RFC's ISS, SND.UNA and SND.NXT.
    initial_seq: u32,
    unacked: u32,
    send_next: u32,
    /// RCV.NXT, which is unknown until the peer's SYN has come.
    receive_next: Option<u32>,
    pub outbox: VecDeque<Segment>,
}

/// Sequence numbers wrap around.
fn is_before(first: u32, second: u32) -> bool {
    (first.wrapping_sub(second) as i32) < 0
}

impl Wire {
    pub fn new(initial_seq: u32) -> Self {
        let (unacked, send_next) = (initial_seq, initial_seq);
        Wire { initial_seq, unacked, send_next, receive_next: None, outbox: VecDeque::new() }
    }

    fn send(&mut self, seq: u32, flag: Option<Flag>) {
        self.outbox.push_back(Segment { seq, ack: self.receive_next, flag });
    }

    /// Sends our SYN, which answers the peer's if there is one. Each takes up a sequence number.
    pub fn open(&mut self, syn: Option<Segment>) {
        self.receive_next = syn.map(|syn| syn.seq.wrapping_add(1));
        (self.unacked, self.send_next) = (self.initial_seq, self.initial_seq.wrapping_add(1));
        self.resend();
    }

    pub fn finish(&mut self) {
        self.send(self.send_next, Some(Flag::Fin));
        self.send_next = self.send_next.wrapping_add(1);
    }

    /// Sends the oldest segment that waits for its acknowledgment.
    pub fn resend(&mut self) {
        let flag = if self.unacked == self.initial_seq { Flag::Syn } else { Flag::Fin };
        self.send(self.unacked, Some(flag));
    }

    pub fn acknowledge(&mut self) {
        self.send(self.send_next, None);
    }

    /// Answers a SYN or a FIN.
    pub fn take_flag(&mut self, got: Segment) {
        self.receive_next = Some(got.seq.wrapping_add(1));
        self.acknowledge();
    }

    /// Returns whether it acknowledges anything new.
    pub fn take_ack(&mut self, got: Segment) -> bool {
        let new = got.ack.filter(|&ack| is_before(self.unacked, ack));
        self.unacked = new.unwrap_or(self.unacked);
        new.is_some()
    }

    pub fn awaits_ack(&self) -> bool {
        self.unacked != self.send_next
    }

    pub fn acks_all(&self, got: Segment) -> bool {
        got.ack == Some(self.send_next)
    }

    pub fn is_in_window(&self, got: Segment) -> bool {
        self.receive_next.is_some_and(|next| got.seq.wrapping_sub(next) < WINDOW)
    }

    /// Whether it lies in the window, and is neither a SYN nor a reset.
    pub fn is_plain(&self, got: Segment) -> bool {
        self.is_in_window(got) && matches!(got.flag, None | Some(Flag::Fin))
    }

    /// Whether it is plain, and acknowledges nothing that hasn't been sent.
    pub fn is_acceptable(&self, got: Segment) -> bool {
        self.is_plain(got) && !got.ack.is_some_and(|ack| is_before(self.send_next, ack))
    }

    pub fn is_next_fin(&self, got: Segment) -> bool {
        got.has(Flag::Fin) && Some(got.seq) == self.receive_next
    }

    pub fn is_reset(&self, got: Segment) -> bool {
        got.has(Flag::Rst) && Some(got.seq) == self.receive_next
    }

    /// Whether it is a reset or a new SYN.
    pub fn starts_over(&self, got: Segment) -> bool {
        self.is_reset(got) || got.has(Flag::Syn) && self.is_in_window(got)
    }

    /// Whether this is the SYN or FIN that was last acknowledged, once more.
    pub fn is_repeated(&self, got: Segment) -> bool {
        (got.has(Flag::Syn) || got.has(Flag::Fin) && got.ack.is_some())
            && Some(got.seq.wrapping_add(1)) == self.receive_next
    }
}

/// The RFC's notation, such as `<SEQ=300><ACK=101><CTL=SYN,ACK>`.
impl fmt::Display for Segment {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let ack = self.ack.map(|ack| format!("<ACK={ack}>")).unwrap_or_default();
        let flag = self.flag.map(|flag| format!("{flag:?}").to_uppercase());
        let control: Vec<_> = flag.into_iter().chain(self.ack.map(|_| "ACK".to_owned())).collect();
        write!(f, "<SEQ={}>{ack}<CTL={}>", self.seq, control.join(","))
    }
}
