//! Model-checks the session against a small broker. A connection that breaks loses what is on its
//! way, and both ends then repeat themselves.

use core::hash::{Hash, Hasher};
use fsm_core::check::{Check, Machines, Report, Timeline, World};
use mqtt::session::{Session, SessionEvent, SessionOutput};
use mqtt::{Options, Publish, QoS};
use rumqttc::mqttbytes::v4::{self, ConnAck, ConnectReturnCode, Packet, SubscribeReasonCode};
use std::collections::{BTreeSet, VecDeque};

/// Ours, in order. Each payload is its place here.
const MESSAGES: [QoS; 2] = [QoS::ExactlyOnce, QoS::AtLeastOnce];
/// How often a connection may break, or be so slow that a timer fires.
const FAULTS: u8 = 3;

#[derive(Clone, PartialEq, Eq)]
struct Link {
    session: Session,
    to_broker: VecDeque<Packet>,
    to_client: VecDeque<Packet>,
    facts: Facts,
}

#[derive(Clone, Default, PartialEq, Eq, Hash)]
struct Facts {
    line: Line,
    faults: u8,
    published: u8,
    /// What the client has told its user.
    delivered: Vec<u8>,
    received: u8,
    /// The rest is the broker's.
    has_session: bool,
    is_subscribed: bool,
    unreleased: BTreeSet<u16>,
    forwarded: Vec<u8>,
    own_message: Progress,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
enum Line {
    #[default]
    Down,
    Dialing,
    Open,
    Accepted,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
enum Progress {
    #[default]
    Unsent,
    Published,
    Released,
    Complete,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Move {
    Publish,
    Open,
    Break,
    BrokerReads,
    BrokerPublishes,
    ClientReads,
}

/// Packets have no `Hash`.
impl Hash for Link {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        (&self.facts, self.to_broker.len()).hash(hasher);
        self.session.active().for_each(|state| state.hash(hasher));
        self.to_broker
            .iter()
            .chain(&self.to_client)
            .for_each(|packet| core::mem::discriminant(packet).hash(hasher));
    }
}

impl World for Link {
    type Move = Move;

    fn moves(&self, moves: &mut Vec<Move>) {
        let (facts, may_fail) = (&self.facts, self.facts.faults < FAULTS);
        let can_publish = facts.is_subscribed && facts.own_message == Progress::Unsent;
        let all = [
            (Move::Publish, usize::from(facts.published) < MESSAGES.len()),
            (Move::Open, facts.line == Line::Dialing),
            (Move::Break, facts.line != Line::Down && may_fail),
            (Move::BrokerReads, !self.to_broker.is_empty()),
            (Move::BrokerPublishes, facts.line == Line::Accepted && can_publish),
            (Move::ClientReads, !self.to_client.is_empty()),
        ];
        moves.extend(all.iter().filter(|(_, is_possible)| *is_possible).map(|(own, _)| own));
    }

    fn make(&mut self, next: Move) {
        let (facts, mut outputs) = (&mut self.facts, Vec::new());
        facts.faults += u8::from(next == Move::Break);
        let mut tell = |event| _ = self.session.handle(event, &mut outputs);
        match next {
            Move::Publish => {
                let number = facts.published;
                tell(SessionEvent::Publish(Publish::new(
                    "t",
                    MESSAGES[usize::from(number)],
                    [number],
                )));
                facts.published += 1;
            }
            Move::Open => {
                facts.line = Line::Open;
                tell(SessionEvent::Opened);
            }
            Move::Break => tell(SessionEvent::Closed),
            Move::ClientReads => tell(SessionEvent::Received(self.to_client.pop_front().unwrap())),
            Move::BrokerReads => self.broker_reads(),
            Move::BrokerPublishes => self.broker_goes_on(Progress::Published),
        }
        outputs.into_iter().for_each(|output| self.obey(output));
    }

    fn machines(&self, machines: &mut Machines<'_>) {
        machines.show("", &self.session);
    }

    fn keep_time(&mut self, timeline: &mut Timeline<'_>) {
        let mut outputs = Vec::new();
        timeline.drive(&mut self.session, |session, dt| session.advance(dt, &mut outputs));
        // Each of the session's timers has an output.
        self.facts.faults += u8::from(!outputs.is_empty() && self.facts.line != Line::Down);
        outputs.into_iter().for_each(|output| self.obey(output));
    }

    fn may_wait(&self) -> bool {
        self.facts.line == Line::Down || self.facts.faults < FAULTS
    }
}

impl Link {
    fn new(facts: Facts) -> Self {
        let options = Options {
            client_id: "c".into(),
            filter: "t".into(),
            keep_alive_secs: 40.try_into().unwrap(),
        };
        let mut outputs = Vec::new();
        let session = Session::new(options, &mut outputs);
        let mut link =
            Link { session, to_broker: VecDeque::new(), to_client: VecDeque::new(), facts };
        outputs.into_iter().for_each(|output| link.obey(output));
        link
    }

    fn obey(&mut self, output: SessionOutput) {
        match output {
            SessionOutput::Dial => self.facts.line = Line::Dialing,
            SessionOutput::HangUp => {
                (self.facts.line, self.to_broker, self.to_client) = Default::default()
            }
            SessionOutput::Send(packet) => {
                assert!(
                    matches!(self.facts.line, Line::Open | Line::Accepted),
                    "no connection for {packet:?}"
                );
                self.to_broker.push_back(packet);
            }
            SessionOutput::Message(_) => self.facts.received += 1,
            SessionOutput::Delivered(message) => self.facts.delivered.push(message.payload[0]),
            SessionOutput::Ready { .. } => {}
            other => panic!("a few faults don't justify {other:?}"),
        }
    }

    fn broker_reads(&mut self) {
        let facts = &mut self.facts;
        let answer = match self.to_broker.pop_front().unwrap() {
            Packet::Connect(_) => {
                let accepted = ConnAck::new(ConnectReturnCode::Success, facts.has_session);
                (facts.line, facts.has_session) = (Line::Accepted, true);
                self.to_client.push_back(Packet::ConnAck(accepted));
                return self.broker_goes_on(self.facts.own_message);
            }
            Packet::Subscribe(own) => {
                facts.is_subscribed = true;
                Packet::SubAck(v4::SubAck::new(
                    own.pkid,
                    vec![SubscribeReasonCode::Success(QoS::ExactlyOnce)],
                ))
            }
            Packet::Publish(own) if own.qos == QoS::ExactlyOnce => {
                facts.forwarded.extend(facts.unreleased.insert(own.pkid).then_some(own.payload[0]));
                Packet::PubRec(v4::PubRec::new(own.pkid))
            }
            Packet::Publish(own) => {
                facts
                    .forwarded
                    .extend((!facts.forwarded.contains(&own.payload[0])).then_some(own.payload[0]));
                Packet::PubAck(v4::PubAck::new(own.pkid))
            }
            Packet::PubRel(own) => {
                facts.unreleased.remove(&own.pkid);
                Packet::PubComp(v4::PubComp::new(own.pkid))
            }
            Packet::PubRec(_) => return self.broker_goes_on(Progress::Released),
            Packet::PubComp(_) => return self.broker_goes_on(Progress::Complete),
            Packet::PingReq => Packet::PingResp,
            other => panic!("a client doesn't send {other:?} here"),
        };
        self.to_client.push_back(answer);
    }

    fn broker_goes_on(&mut self, progress: Progress) {
        self.facts.own_message = progress;
        self.to_client.extend(match progress {
            Progress::Published => Some(Packet::Publish(Publish {
                pkid: 9,
                ..Publish::new("t", QoS::ExactlyOnce, [])
            })),
            Progress::Released => Some(Packet::PubRel(v4::PubRel::new(9))),
            Progress::Unsent | Progress::Complete => None,
        });
    }
}

#[test]
fn messages_arrive_in_order_and_those_with_qos_2_once() {
    let report = prove(Facts::default());
    assert_eq!(report.unreached_states(), ["Session.Stopped", "Flight.Unconfirmed"]);
}

#[test]
fn they_also_do_when_an_earlier_run_has_left_ids_unreleased() {
    // The releases make each connection longer, so this run gets only one fault.
    let (faults, unreleased) = (FAULTS - 1, [2, 3].into());
    let report = prove(Facts { has_session: true, unreleased, faults, ..Facts::default() });
    assert!(report.unreached_states().iter().all(|state| *state != "Flight.Delivered"));
}

fn prove(start: Facts) -> Report {
    Check::new(move || Link::new(start.clone()))
        .always("ours arrive once and in order", |link| [0, 1].starts_with(&link.facts.forwarded))
        .always("the broker's arrives once", |link| link.facts.received <= 1)
        .always("only what has arrived is called delivered", |Link { facts, .. }| {
            facts.delivered.len() <= 2
                && facts.delivered.iter().all(|own| facts.forwarded.contains(own))
        })
        .fair_if(|own| *own != Move::Break)
        .eventually("all is done", |Link { facts, .. }| {
            (facts.delivered.len(), facts.received) == (2, 1)
                && facts.own_message == Progress::Complete
        })
        .prove()
}
