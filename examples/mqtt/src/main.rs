//! `cargo run -- 127.0.0.1:1883` sends a message with each QoS through that broker, and waits until
//! they are back. It goes on dialing while there is none.

use mqtt::{Client, Notice, Options, Publish, QoS, tcp::Driver};
use std::process::ExitCode;
use std::time::Duration;

const TOPIC: &str = "fsm-core/example";

fn main() -> ExitCode {
    let Some(Ok(broker)) = std::env::args().nth(1).map(|address| address.parse()) else {
        eprintln!("give a broker's address, such as 127.0.0.1:1883");
        return ExitCode::FAILURE;
    };
    let keep_alive_secs = 30.try_into().expect("it isn't zero");
    let mut client = Client::new(Options {
        client_id: "fsmexample".into(),
        filter: TOPIC.into(),
        keep_alive_secs,
    })
    .expect("these options are valid");
    for qos in [QoS::AtMostOnce, QoS::AtLeastOnce, QoS::ExactlyOnce] {
        client.publish(&Publish::new(TOPIC, qos, format!("{qos:?}"))).expect("three can wait");
    }
    let (mut driver, mut back) = (Driver::new(client, broker), 0);
    while back < 3 || !driver.client.session().flights.is_empty() {
        let Some(notice) = driver.poll(Duration::from_secs(1)) else { continue };
        println!("{notice:?}");
        match notice {
            Notice::Message(_) => back += 1,
            Notice::Failed(_) | Notice::Unconfirmed(_) => return ExitCode::FAILURE,
            _ => {}
        }
    }
    driver.client.stop();
    while driver.poll(Duration::ZERO).is_some() {}
    ExitCode::SUCCESS
}
