//! The client against a real Mosquitto on loopback: `cargo test -- --ignored`.

use mqtt::{Client, Notice, Options, Publish, QoS, tcp::Driver};
use std::net::{SocketAddr, TcpListener};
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

#[test]
#[ignore = "needs Mosquitto; CI runs it"]
fn no_message_is_lost_when_the_broker_restarts() {
    let mut broker = Broker::new("restarts");
    let options = Options {
        client_id: "test".into(),
        filter: "numbers".into(),
        keep_alive_secs: 10.try_into().unwrap(),
    };
    let mut driver = Driver::new(Client::new(options), broker.address);
    let qos = |number: usize| [QoS::AtLeastOnce, QoS::ExactlyOnce][number % 2];
    let (mut published, mut delivered, mut cut_short) = (0, 0, Vec::new());
    let (mut copies, mut firsts, mut resumed) = ([0; MESSAGES], Vec::new(), Vec::new());
    let deadline = Instant::now() + Duration::from_secs(120);
    while delivered < MESSAGES || firsts.len() < MESSAGES {
        assert!(Instant::now() < deadline, "{delivered} delivered, {} back", firsts.len());
        while published < MESSAGES
            && driver
                .client
                .publish(Publish::new("numbers", qos(published), published.to_string()))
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
