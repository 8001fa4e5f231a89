//! The client against bytes alone: no socket and no clock.

use bytes::BytesMut;
use mqtt::session::WINDOW;
use mqtt::{Client, Notice, Options, Publish, QoS};
use rumqttc::mqttbytes::v4::*;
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
    Client::new(Options { client_id: "me".into(), filter: "t".into(), keep_alive_secs })
}

fn online(keep_alive_secs: u16) -> Client {
    let mut client = offline(keep_alive_secs);
    assert_eq!(connect(&mut client, false), "Subscribe, Ready");
    client
}

fn publish(client: &mut Client, qos: QoS, text: impl ToString) {
    client.publish(Publish::new("t", qos, text.to_string())).unwrap();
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
    assert!(client.publish(Publish::new("t", QoS::AtLeastOnce, "")).is_err());
    assert_eq!(connect(client, false), "Subscribe, Ready, 0#2, 1#3, 2#4, 3#5, 4#6, 5#7, 6#8, 7#9");
    publish(client, QoS::AtMostOnce, "last");
    assert_eq!(said(client), "");
    assert_eq!(hear(client, Packet::PubAck(PubAck::new(3))), "delivered 1, 8#10");
    let rest: Vec<String> =
        (4..28).map(|id| hear(client, Packet::PubAck(PubAck::new(id)))).collect();
    assert_eq!(rest[22..], ["delivered 24, 31#33", "delivered 25, last#0"]);
    assert_eq!(client.session().flights.len(), WINDOW - 1);
}

#[test]
fn a_new_connection_repeats_what_is_in_flight_in_order_also_when_ids_wrap() {
    let client = &mut online(60);
    publish(client, QoS::ExactlyOnce, "stuck");
    for id in 3..u16::MAX {
        publish(client, QoS::AtLeastOnce, "");
        hear(client, Packet::PubAck(PubAck::new(id)));
    }
    for text in ["a", "b", "c"] {
        publish(client, QoS::ExactlyOnce, text);
    }
    // The next id is still in use.
    assert_eq!(said(client), "a#65535");
    assert_eq!(hear(client, Packet::PubRec(PubRec::new(2))), "rel#2");
    assert_eq!(hear(client, Packet::PubComp(PubComp::new(2))), "delivered stuck, b#2, c#3");
    assert_eq!(hear(client, Packet::PubRec(PubRec::new(65535))), "rel#65535");
    assert_eq!(reconnect(client, true), "rel#65535, b#2 again, c#3 again, Subscribe, Ready");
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
fn an_overdue_answer_or_nonsense_ends_the_connection_and_a_refusal_the_session() {
    let client = &mut online(600);
    publish(client, QoS::AtLeastOnce, "slow");
    client.advance(Duration::from_millis(30_100));
    assert_eq!(said(client), "slow#2, HangUp, Dial");
    assert_eq!(connect(client, true), "slow#2 again, Subscribe, Ready");
    client.receive(&[0xff, 0x00]);
    client.advance(Duration::from_millis(100));
    client.opened();
    assert_eq!(said(client), "HangUp, Dial, Connect");
    let refusal = ConnAck::new(ConnectReturnCode::NotAuthorized, false);
    assert_eq!(hear(client, Packet::ConnAck(refusal)), "HangUp, Refused");
    assert!(client.session().is_finished() && client.session().flights.len() == 1);

    let client = &mut online(60);
    client.stop();
    assert_eq!(said(client), "Disconnect, HangUp");
}
