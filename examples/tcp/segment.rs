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

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Wire {
    initial_seq: u32,
    send_next: u32,
    /// Unknown until the peer's SYN has come.
    receive_next: Option<u32>,
    pub outbox: VecDeque<Segment>,
}

impl Wire {
    pub fn new(initial_seq: u32) -> Self {
        Wire { initial_seq, send_next: initial_seq, receive_next: None, outbox: VecDeque::new() }
    }

    /// It acknowledges all that has come since it was first sent.
    pub fn resend(&mut self, segment: Segment) {
        self.send(Segment { ack: self.receive_next, ..segment });
    }

    fn send(&mut self, segment: Segment) {
        self.outbox.push_back(segment);
    }

    /// A SYN or a FIN takes up a sequence number.
    fn send_flag(&mut self, seq: u32, flag: Flag) -> Segment {
        let segment = Segment { seq, ack: self.receive_next, flag: Some(flag) };
        self.send_next = seq.wrapping_add(1);
        self.send(segment);
        segment
    }

    pub fn open(&mut self) -> Segment {
        self.receive_next = None;
        self.send_flag(self.initial_seq, Flag::Syn)
    }

    pub fn accept(&mut self, syn: Segment) -> Segment {
        self.receive_next = Some(syn.seq.wrapping_add(1));
        self.send_flag(self.initial_seq, Flag::Syn)
    }

    pub fn finish(&mut self) -> Segment {
        self.send_flag(self.send_next, Flag::Fin)
    }

    /// Answers a SYN or a FIN.
    pub fn acknowledge(&mut self, got: Segment) {
        self.receive_next = Some(got.seq.wrapping_add(1));
        self.send(Segment { seq: self.send_next, ack: self.receive_next, flag: None });
    }

    pub fn is_all_acked(&self, got: Segment) -> bool {
        got.ack == Some(self.send_next)
    }

    pub fn is_fin(&self, got: Segment) -> bool {
        got.flag == Some(Flag::Fin) && Some(got.seq) == self.receive_next
    }

    pub fn is_reset(&self, got: Segment) -> bool {
        got.flag == Some(Flag::Rst) && Some(got.seq) == self.receive_next
    }

    /// Whether this is the SYN or FIN that was last acknowledged, once more.
    pub fn is_repeated(&self, got: Segment) -> bool {
        matches!(got.flag, Some(Flag::Syn | Flag::Fin))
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
