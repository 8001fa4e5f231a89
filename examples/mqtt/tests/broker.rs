//! The client against a real Mosquitto on loopback: `cargo test -- --ignored`.

use bytes::BytesMut;
use mqtt::{Client, Failure, LARGEST_PAYLOAD, Notice, Options, Publish, QoS, tcp::Driver};
use rumqttc::mqttbytes::v4::{Connect, Packet};
use std::io::{Read, Write};
use std::net::{SocketAddr, TcpListener, TcpStream};
use std::path::PathBuf;
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

const MESSAGES: usize = 1000;
const RESTARTS: usize = 4;

struct Broker {
    address: SocketAddr,
    config: PathBuf,
    process: Option<Child>,
}

impl Broker {
    fn new(name: &str) -> Self {
        let folder = PathBuf::from(env!("CARGO_TARGET_TMPDIR")).join(name);
        let _ = std::fs::remove_dir_all(&folder);
        std::fs::create_dir_all(&folder).unwrap();
        let address = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap();
        // Started as root, it would become another user, who can't write here.
        let settings = format!(
            "listener {} 127.0.0.1\nallow_anonymous true\nuser root\nmax_queued_messages 10000\n\
             persistence true\npersistence_location {}/\n",
            address.port(),
            folder.display()
        );
        let mut broker = Broker { address, config: folder.join("mosquitto.conf"), process: None };
        std::fs::write(&broker.config, settings).unwrap();
        broker.start();
        broker
    }

    fn start(&mut self) {
        let process =
            Command::new("mosquitto").arg("-c").arg(&self.config).stderr(Stdio::null()).spawn();
        self.process = Some(process.expect("Mosquitto is installed"));
    }

    fn client(&self, filter: &str) -> Driver {
        let keep_alive_secs = 10.try_into().unwrap();
        let options = Options { client_id: "test".into(), filter: filter.into(), keep_alive_secs };
        Driver::new(Client::new(options).unwrap(), self.address)
    }

    /// Plays another program, which sends a message, waits for the first answer and is gone.
    fn publish_as(&self, client_id: &str, message: Publish) {
        let mut bytes = BytesMut::new();
        let connect = Connect { clean_session: false, ..Connect::new(client_id) };
        for packet in [Packet::Connect(connect), Packet::Publish(message)] {
            packet.write(&mut bytes, usize::MAX).unwrap();
        }
        let mut socket = TcpStream::connect(self.address).unwrap();
        socket.write_all(&bytes).unwrap();
        // The connection and the message are each acknowledged in four bytes.
        socket.read_exact(&mut [0; 8]).unwrap();
    }

    /// It saves its sessions only if it is asked to end.
    fn stop(&mut self) {
        if let Some(mut process) = self.process.take() {
            Command::new("sh").arg("-c").arg(format!("kill {}", process.id())).status().unwrap();
            process.wait().unwrap();
        }
    }
}

impl Drop for Broker {
    fn drop(&mut self) {
        self.stop();
    }
}

/// The notices from now on. They end after a minute, so that a test fails and doesn't hang.
fn notices(driver: &mut Driver) -> impl Iterator<Item = Notice> {
    let deadline = Instant::now() + Duration::from_secs(60);
    let poll = move || (Instant::now() < deadline).then(|| driver.poll(Duration::from_millis(100)));
    std::iter::from_fn(poll).flatten()
}

fn messages(driver: &mut Driver) -> impl Iterator<Item = Publish> {
    notices(driver).filter_map(|notice| match notice {
        Notice::Message(message) => Some(message),
        _ => None,
    })
}

/// Leaves a session with this subscription on the broker.
fn subscribe_and_stop(broker: &Broker, filter: &str) {
    let mut driver = broker.client(filter);
    assert_eq!(notices(&mut driver).next(), Some(Notice::Ready { is_resumed: false }));
    driver.client.stop();
    assert_eq!(driver.poll(Duration::ZERO), None);
}

#[test]
#[ignore = "needs Mosquitto; CI runs it"]
fn a_long_message_that_has_waited_for_us_arrives_and_the_longest_of_ours_too() {
    let broker = Broker::new("long");
    subscribe_and_stop(&broker, "#");
    let theirs = Publish::new("t", QoS::AtLeastOnce, vec![1; 3 * LARGEST_PAYLOAD]);
    broker.publish_as("other", Publish { pkid: 1, ..theirs.clone() });
    let ours = Publish::new("a".repeat(65_535), QoS::ExactlyOnce, vec![2; LARGEST_PAYLOAD]);
    let mut driver = broker.client("#");
    driver.client.publish(&ours).unwrap();
    let payloads = Vec::from_iter(messages(&mut driver).take(2).map(|message| message.payload));
    assert!(payloads == [theirs.payload, ours.payload]);
}

#[test]
#[ignore = "needs Mosquitto; CI runs it"]
fn no_message_is_lost_when_the_program_restarts() {
    let broker = Broker::new("ids");
    subscribe_and_stop(&broker, "t");
    // The last run ended before it had released this message, and the new run sends the same.
    let tick = Publish::new("t", QoS::ExactlyOnce, "tick");
    broker.publish_as("test", Publish { pkid: 2, ..tick.clone() });
    let mut driver = broker.client("t");
    driver.client.publish(&tick).unwrap();
    driver.client.publish(&Publish::new("t", QoS::ExactlyOnce, "end")).unwrap();
    let payloads = messages(&mut driver).map(|message| message.payload);
    assert_eq!(Vec::from_iter(payloads.take_while(|payload| payload != "end")), ["tick", "tick"]);
}

#[test]
#[ignore = "needs Mosquitto; CI runs it"]
fn a_limit_of_the_brokers_own_stops_the_session_and_gives_the_message_back() {
    let broker = Broker::new("limits");
    // The specification allows any number of levels, and Mosquitto about 200.
    let deep = "a/".repeat(300);
    let mut driver = broker.client("t");
    driver.client.publish(&Publish::new(&deep, QoS::AtLeastOnce, "")).unwrap();
    let mut news = notices(&mut driver).filter(|notice| !matches!(notice, Notice::Ready { .. }));
    assert_eq!(news.next(), Some(Notice::Failed(Failure::Stuck)));
    assert!(matches!(news.next(), Some(Notice::Unconfirmed(message)) if message.topic == deep));
    assert_eq!(notices(&mut broker.client(&deep)).next(), Some(Notice::Failed(Failure::Stuck)));
}

#[test]
#[ignore = "needs Mosquitto; CI runs it"]
fn no_message_is_lost_when_the_broker_restarts() {
    let mut broker = Broker::new("restarts");
    let mut driver = broker.client("numbers");
    let qos = |number: usize| [QoS::AtLeastOnce, QoS::ExactlyOnce][number % 2];
    let (mut published, mut delivered, mut cut_short) = (0, 0, Vec::new());
    let (mut copies, mut firsts, mut resumed) = ([0; MESSAGES], Vec::new(), Vec::new());
    let deadline = Instant::now() + Duration::from_secs(120);
    while delivered < MESSAGES || firsts.len() < MESSAGES {
        assert!(Instant::now() < deadline, "{delivered} delivered, {} back", firsts.len());
        while published < MESSAGES
            && driver
                .client
                .publish(&Publish::new("numbers", qos(published), published.to_string()))
                .is_ok()
        {
            published += 1;
        }
        match driver.poll(Duration::from_millis(100)) {
            Some(Notice::Message(message)) => {
                let number: usize = std::str::from_utf8(&message.payload).unwrap().parse().unwrap();
                copies[number] += 1;
                firsts.extend((copies[number] == 1).then_some(number));
            }
            Some(Notice::Delivered(_)) => {
                delivered += 1;
                if delivered % (MESSAGES / (RESTARTS + 1)) == 0 && delivered < MESSAGES {
                    cut_short.push(driver.client.session().flights.len());
                    broker.stop();
                    broker.start();
                }
            }
            Some(Notice::Ready { is_resumed }) => resumed.push(is_resumed),
            other => assert_eq!(other, None),
        }
    }
    println!(
        "in flight at each restart: {cut_short:?}; copies in all: {}",
        copies.iter().sum::<u32>()
    );
    assert!(cut_short.len() == RESTARTS && !cut_short.contains(&0));
    assert_eq!(resumed, Vec::from_iter((0..=RESTARTS).map(|restarts| restarts > 0)));
    assert!(copies.iter().skip(1).step_by(2).all(|&copies| copies == 1), "QoS 2 came twice");
    for parity in 0..2 {
        assert!(firsts.iter().filter(|&number| number % 2 == parity).is_sorted());
    }
}

#[test]
#[ignore = "needs Mosquitto; CI runs it"]
fn the_program_gets_its_three_messages_back() {
    let broker = Broker::new("program");
    let output =
        Command::new(env!("CARGO_BIN_EXE_mqtt")).arg(broker.address.to_string()).output().unwrap();
    assert!(output.status.success());
    assert_eq!(String::from_utf8(output.stdout).unwrap().matches("Message(").count(), 3);
}
