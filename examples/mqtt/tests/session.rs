//! The client against bytes alone: no socket and no clock.

use bytes::BytesMut;
use mqtt::session::WINDOW;
use mqtt::{Client, Error, LARGEST_PAYLOAD, Notice, Options, Publish, QoS};
use rumqttc::mqttbytes::v4::*;
use std::num::NonZeroU16;
use std::time::Duration;

/// What the client has had to say, in short.
fn said(client: &mut Client) -> String {
    let text = |message: &Publish| String::from_utf8_lossy(&message.payload).into_owned();
    let lines = std::iter::from_fn(|| client.next_notice()).map(|notice| match notice {
        Notice::Write(mut bytes) => match Packet::read(&mut bytes, usize::MAX).unwrap() {
            Packet::Publish(own) => {
                format!("{}#{}{}", text(&own), own.pkid, if own.dup { " again" } else { "" })
            }
            Packet::Connect(_) => "Connect".to_owned(),
            Packet::Subscribe(_) => "Subscribe".to_owned(),
            Packet::PubAck(own) => format!("ack#{}", own.pkid),
            Packet::PubRec(own) => format!("rec#{}", own.pkid),
            Packet::PubRel(own) => format!("rel#{}", own.pkid),
            Packet::PubComp(own) => format!("comp#{}", own.pkid),
            other => format!("{other:?}"),
        },
        Notice::Message(message) => format!("got {}", text(&message)),
        Notice::Delivered(message) => format!("delivered {}", text(&message)),
        Notice::Unconfirmed(message) => format!("unconfirmed {}", text(&message)),
        Notice::Ready { .. } => "Ready".to_owned(),
        other => format!("{other:?}"),
    });
    Vec::from_iter(lines).join(", ")
}

/// A byte at a time, as TCP may cut it.
fn hear(client: &mut Client, packet: Packet) -> String {
    let mut bytes = BytesMut::new();
    packet.write(&mut bytes, usize::MAX).unwrap();
    bytes.chunks(1).for_each(|byte| client.receive(byte));
    said(client)
}

fn connect(client: &mut Client, is_resumed: bool) -> String {
    client.opened();
    said(client);
    let granted = SubAck::new(1, vec![SubscribeReasonCode::Success(QoS::ExactlyOnce)]);
    let first = hear(client, Packet::ConnAck(ConnAck::new(ConnectReturnCode::Success, is_resumed)));
    format!("{first}, {}", hear(client, Packet::SubAck(granted)))
}

fn reconnect(client: &mut Client, is_resumed: bool) -> String {
    client.closed();
    client.advance(Duration::from_millis(100));
    connect(client, is_resumed)
}

fn offline(keep_alive_secs: u16) -> Client {
    let keep_alive_secs = keep_alive_secs.try_into().unwrap();
    Client::new(Options { client_id: "me".into(), filter: "t".into(), keep_alive_secs }).unwrap()
}

fn online(keep_alive_secs: u16) -> Client {
    let mut client = offline(keep_alive_secs);
    assert_eq!(connect(&mut client, false), "Subscribe, Ready");
    client
}

fn publish(client: &mut Client, qos: QoS, text: impl ToString) {
    client.publish(&Publish::new("t", qos, text.to_string())).unwrap();
}

#[test]
fn it_opens_with_a_connect_for_a_persistent_session() {
    let mut client = offline(60);
    assert_eq!(client.next_notice(), Some(Notice::Dial));
    client.opened();
    let connect = b"\x10\x0e\x00\x04MQTT\x04\x00\x00\x3c\x00\x02me";
    assert_eq!(client.next_notice(), Some(Notice::Write(connect[..].into())));
}

#[test]
fn the_window_keeps_its_order_and_gives_back_what_cannot_wait() {
    let client = &mut offline(60);
    (0..32).for_each(|number| publish(client, QoS::AtLeastOnce, number));
    assert_eq!(client.publish(&Publish::new("t", QoS::AtLeastOnce, "")), Err(Error::Busy));
    assert_eq!(connect(client, false), "Subscribe, Ready, 0#2, 1#3, 2#4, 3#5, 4#6, 5#7, 6#8, 7#9");
    publish(client, QoS::AtMostOnce, "last");
    assert_eq!(said(client), "");
    assert_eq!(hear(client, Packet::PubAck(PubAck::new(3))), "delivered 1, 8#3");
    let rest: Vec<String> = (0..24).map(|_| hear(client, Packet::PubAck(PubAck::new(3)))).collect();
    assert_eq!(rest[22..], ["delivered 30, 31#3", "delivered 31, last#0"]);
    assert_eq!(client.session().flights.len(), WINDOW - 1);
}

#[test]
fn a_new_connection_repeats_what_is_in_flight_in_order_whatever_the_ids() {
    let client = &mut online(60);
    ["first", "a", "b"].into_iter().for_each(|text| publish(client, QoS::ExactlyOnce, text));
    assert_eq!(said(client), "first#2, a#3, b#4");
    assert_eq!(hear(client, Packet::PubRec(PubRec::new(2))), "rel#2");
    assert_eq!(hear(client, Packet::PubComp(PubComp::new(2))), "delivered first");
    publish(client, QoS::ExactlyOnce, "c");
    assert_eq!(hear(client, Packet::PubRec(PubRec::new(3))), "c#2, rel#3");
    assert_eq!(reconnect(client, true), "rel#3, b#4 again, c#2 again, Subscribe, Ready");
    let forgotten = reconnect(client, false);
    assert_eq!(forgotten, "b#4 again, c#2 again, Subscribe, unconfirmed a, Ready");
}

#[test]
fn a_session_of_an_earlier_run_has_every_id_released_before_the_first_message() {
    let client = &mut offline(60);
    publish(client, QoS::ExactlyOnce, "new");
    let releases = "rel#2, rel#3, rel#4, rel#5, rel#6, rel#7, rel#8, rel#9";
    assert_eq!(connect(client, true), format!("{releases}, Subscribe, Ready, new#2"));
    assert_eq!(hear(client, Packet::PubComp(PubComp::new(2))), "");
    assert_eq!(reconnect(client, true), "new#2 again, Subscribe, Ready");
}

#[test]
fn a_message_with_qos_2_is_handed_over_once_in_a_session() {
    let client = &mut online(60);
    let message =
        |qos, text: &str| Packet::Publish(Publish { pkid: 7, ..Publish::new("t", qos, text) });
    assert_eq!(hear(client, message(QoS::AtLeastOnce, "one")), "got one, ack#7");
    assert_eq!(hear(client, message(QoS::ExactlyOnce, "two")), "got two, rec#7");
    reconnect(client, true);
    assert_eq!(hear(client, message(QoS::ExactlyOnce, "two")), "rec#7");
    for _ in 0..2 {
        assert_eq!(hear(client, Packet::PubRel(PubRel::new(7))), "comp#7");
    }
    assert_eq!(hear(client, message(QoS::ExactlyOnce, "three")), "got three, rec#7");
    reconnect(client, false);
    assert_eq!(hear(client, message(QoS::ExactlyOnce, "four")), "got four, rec#7");
}

#[test]
fn a_silent_broker_is_dialed_again_with_longer_pauses() {
    let client = &mut online(10);
    client.advance(Duration::from_secs(5));
    assert_eq!((said(client), hear(client, Packet::PingResp)), ("PingReq".into(), String::new()));
    client.advance(Duration::from_secs(10));
    assert_eq!(said(client), "PingReq, HangUp");
    for millis in [100, 200, 400] {
        assert_eq!(client.session().next_timeout(), Some(Duration::from_millis(millis)));
        client.advance(Duration::from_millis(millis));
        client.closed();
        assert_eq!(said(client), "Dial, HangUp");
    }
}

#[test]
fn an_overdue_answer_ends_the_connection_and_a_refusal_the_session() {
    let client = &mut online(600);
    publish(client, QoS::AtLeastOnce, "slow");
    client.advance(Duration::from_millis(30_100));
    assert_eq!(said(client), "slow#2, HangUp, Dial");
    assert_eq!(connect(client, true), "slow#2 again, Subscribe, Ready");
    client.closed();
    client.advance(Duration::from_millis(100));
    client.opened();
    assert_eq!(said(client), "HangUp, Dial, Connect");
    let refusal = ConnAck::new(ConnectReturnCode::NotAuthorized, false);
    assert_eq!(hear(client, Packet::ConnAck(refusal)), "HangUp, Failed(Refused), unconfirmed slow");
}

#[test]
fn nonsense_ends_the_session() {
    let client = &mut online(60);
    // Its topic isn't UTF-8.
    client.receive(b"\x30\x03\x00\x01\xff");
    assert_eq!(said(client), "HangUp, Failed(Garbled)");
    assert_eq!(client.session().next_timeout(), None);
}

#[test]
fn stopping_gives_back_every_message_in_order() {
    let client = &mut online(60);
    (0..10).for_each(|number| publish(client, QoS::AtLeastOnce, number));
    said(client);
    client.stop();
    let messages = String::from_iter((0..10).map(|number| format!(", unconfirmed {number}")));
    assert_eq!(said(client), format!("Disconnect, HangUp{messages}"));
    assert_eq!(client.publish(&Publish::new("t", QoS::AtMostOnce, "")), Err(Error::Stopped));
}

#[test]
fn it_gives_up_on_a_broker_that_never_takes_a_message_but_not_on_an_idle_one() {
    let client = &mut online(600);
    for _ in 0..10 {
        assert!(reconnect(client, false).ends_with("Ready"));
    }
    publish(client, QoS::AtLeastOnce, "bad");
    for _ in 0..5 {
        assert_eq!(reconnect(client, true), "bad#2 again, Subscribe, Ready");
    }
    client.advance(Duration::from_secs(30));
    assert_eq!(said(client), "HangUp, Failed(Stuck), unconfirmed bad");
}

#[test]
fn a_long_message_on_a_slow_line_outlasts_every_timeout() {
    let client = &mut online(10);
    publish(client, QoS::AtLeastOnce, "waits");
    publish(client, QoS::ExactlyOnce, "too");
    hear(client, Packet::PubRec(PubRec::new(3)));
    client.closed();
    client.advance(Duration::from_millis(100));
    client.opened();
    hear(client, Packet::ConnAck(ConnAck::new(ConnectReturnCode::Success, true)));

    let message = Publish::new("t", QoS::AtMostOnce, vec![7; 2 * LARGEST_PAYLOAD]);
    let mut bytes = BytesMut::new();
    message.write(&mut bytes).unwrap();
    for part in bytes.chunks(20_000) {
        client.advance(Duration::from_secs(1));
        assert!(matches!(&*said(client), "" | "PingReq"));
        client.receive(part);
    }
    assert_eq!(client.next_notice(), Some(Notice::Message(message)));
}

/// Texts that no topic name, filter or client id may be.
fn bad_texts() -> impl Iterator<Item = (String, Error)> {
    let characters = "\0\u{1}\u{1f}\u{7f}\u{9f}\u{fdd0}\u{fdef}\u{fffe}\u{ffff}\u{10fffe}".chars();
    let texts = characters.map(|c| (format!("a{c}"), Error::Character(c)));
    texts.chain([(String::new(), Error::Empty), ("é".repeat(32_768), Error::TooLong)])
}

#[test]
fn a_message_that_a_broker_would_hang_up_on_is_not_taken() {
    let client = &mut online(60);
    let wildcards = ["a/#", "#", "+", "a/+/b", "a+"].map(|topic| (topic.into(), Error::Wildcard));
    for (topic, error) in bad_texts().chain(wildcards) {
        assert_eq!(client.publish(&Publish::new(topic, QoS::AtLeastOnce, "")), Err(error));
    }
    let long = Publish::new("t", QoS::AtLeastOnce, vec![0; LARGEST_PAYLOAD + 1]);
    assert_eq!(client.publish(&long), Err(Error::TooLong));
    assert_eq!(said(client), "");

    for topic in ["/", " ", "a//b", "$a", "\u{a0}\u{feff}\u{fffd}", &"a".repeat(65_535)] {
        let copy = Publish { dup: true, pkid: 7, ..Publish::new(topic, QoS::AtMostOnce, "fine") };
        assert_eq!((client.publish(&copy), said(client)), (Ok(()), "fine#0".into()));
    }
}

#[test]
fn nor_are_such_options() {
    let error = |client_id: &str, filter: &str| {
        let (client_id, filter) = (client_id.into(), filter.into());
        Client::new(Options { client_id, filter, keep_alive_secs: NonZeroU16::MIN }).err()
    };
    for (text, expected) in bad_texts() {
        assert_eq!([error(&text, "t"), error("me", &text)], [Some(expected); 2]);
    }
    for filter in ["a#", "#/a", "a/#/", "a/#/b", "a+", "+a/b", "a/++", "##"] {
        assert_eq!(error("me", filter), Some(Error::Wildcard), "{filter}");
    }
    for filter in ["#", "+", "/", "a/#", "+/+", "/+", "+/a/#", "$SYS/#"] {
        assert_eq!(error("me", filter), None, "{filter}");
    }
}
