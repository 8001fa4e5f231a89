//! Kills the real program while customers use it, and then checks the partners' books.

use orders::partners::{CARD_LIMIT, MOST_NIGHTS};
use reqwest::StatusCode;
use serde_json::{Value, json};
use std::io::{BufRead, BufReader};
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::mpsc::{Receiver, channel};
use std::time::{Duration, Instant};
use tokio::task::JoinSet;

/// It gets SIGKILL when it is dropped.
struct Server {
    process: Child,
    lines: Receiver<String>,
}

impl Server {
    fn start(data: &Path, port: u16, more: &[&str]) -> Self {
        let mut command = Command::new(env!("CARGO_BIN_EXE_orders"));
        command.arg("--data").arg(data).args(["--port", &port.to_string()]).args(more);
        let mut process = command.stdout(Stdio::piped()).spawn().unwrap();
        let (out, (sender, lines)) = (BufReader::new(process.stdout.take().unwrap()), channel());
        std::thread::spawn(move || {
            out.lines().map_while(Result::ok).try_for_each(|line| sender.send(line))
        });
        let server = Self { process, lines };
        server.wait_for("Try", 1);
        server
    }

    fn wait_for(&self, start: &str, count: usize) {
        let lines = std::iter::repeat_with(|| {
            self.lines.recv_timeout(Duration::from_secs(120)).expect("it is silent")
        });
        lines.filter(|line| line.starts_with(start)).take(count).for_each(drop);
    }

    /// Waits until the partners have done so many more jobs for this process.
    fn wait_for_jobs(&self, count: usize) {
        self.wait_for("order ", count);
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.process.kill().unwrap();
        self.process.wait().unwrap();
    }
}

fn free_ports<const COUNT: usize>() -> [u16; COUNT] {
    [(); COUNT]
        .map(|()| std::net::TcpListener::bind("127.0.0.1:0").unwrap())
        .map(|own| own.local_addr().unwrap().port())
}

/// What a customer was told, and so expects.
struct Placed {
    id: String,
    notes: Vec<String>,
    state: &'static str,
    jobs: &'static [&'static str],
}

#[derive(Clone)]
struct Customer {
    http: reqwest::Client,
    ports: Vec<u16>,
}

impl Customer {
    /// Asks until a server answers, as a careful client does.
    async fn ask(&self, path: &str, body: Option<(Value, &str)>) -> (StatusCode, Value) {
        let began = Instant::now();
        loop {
            let url = format!(
                "http://127.0.0.1:{}/orders/{path}",
                fastrand::choice(&self.ports).unwrap()
            );
            let request = body.as_ref().map_or(self.http.get(&url), |(body, key)| {
                self.http
                    .post(&url)
                    .header("content-type", "application/json")
                    .header("idempotency-key", *key)
                    .body(body.to_string())
            });
            if let Ok(response) = request.send().await
                && let status = response.status()
                && status != StatusCode::SERVICE_UNAVAILABLE
                && let Ok(text) = response.text().await
            {
                assert!(status.is_success() || status == StatusCode::CONFLICT, "{path}: {text}");
                return (status, text.parse().unwrap_or_default());
            }
            assert!(began.elapsed() < Duration::from_secs(120), "no answer for {path}");
            tokio::time::sleep(Duration::from_millis(5)).await;
        }
    }

    async fn place(&self, id: String, kind: usize) -> Placed {
        let (nights, cents, state, jobs): (_, _, _, &[_]) = match kind % 4 {
            0 => (MOST_NIGHTS + 1, 100, "Failed", &["flight", "release flight", "mail Apology"]),
            1 => (
                2,
                CARD_LIMIT + 1,
                "Failed",
                &["flight", "hotel", "release hotel", "release flight", "mail Apology"],
            ),
            _ => (2, 100, "Booked", &["flight", "hotel", "charge", "mail Tickets"]),
        };
        self.ask(&id, Some((json!({ "nights": nights, "cents": cents }), "place"))).await;
        let (events, mut notes) = (format!("{id}/events"), Vec::new());
        for note in ["before", "confirm", "during", "later"] {
            let event = if note == "confirm" { json!("Confirm") } else { json!({ "Note": note }) };
            if self.ask(&events, Some((event, note))).await.1 == "Stayed" {
                notes.push(note.to_owned());
            }
        }
        Placed { id, notes, state, jobs }
    }

    /// Four customers place orders until `kill` has returned. Then every order must end as it should.
    async fn order_during<T: Send + 'static>(
        self,
        data: &Path,
        kill: impl FnOnce() -> T + Send + 'static,
    ) {
        let (is_over, mut customers, run) =
            (Arc::new(AtomicBool::new(false)), JoinSet::new(), fastrand::u32(..));
        for name in 0..4 {
            let (customer, is_over) = (self.clone(), is_over.clone());
            customers.spawn(async move {
                let mut placed = Vec::new();
                while !is_over.load(Relaxed) {
                    placed.push(
                        customer
                            .place(format!("{run}-{name}-{}", placed.len()), name + placed.len())
                            .await,
                    );
                    tokio::time::sleep(Duration::from_millis(30)).await;
                }
                placed
            });
        }
        let _survivor = tokio::task::spawn_blocking(kill).await.unwrap();
        is_over.store(true, Relaxed);
        let all = Vec::from_iter(customers.join_all().await.into_iter().flatten());

        let (books, began) =
            (rusqlite::Connection::open(data.join("partners.sqlite")).unwrap(), Instant::now());
        let mut query =
            books.prepare("SELECT job FROM jobs WHERE trip = ? ORDER BY rowid").unwrap();
        let mut jobs = |id: &str| {
            Vec::<String>::from_iter(query.query_map([id], |row| row.get(0)).unwrap().flatten())
        };
        for placed in &all {
            while !jobs(&placed.id).last().is_some_and(|job| job.starts_with("mail")) {
                assert!(began.elapsed() < Duration::from_secs(180), "{} doesn't end", placed.id);
                tokio::time::sleep(Duration::from_millis(20)).await;
            }
            let (_, order) = self.ask(&placed.id, None).await;
            assert_eq!(
                [&order["state"], &order["notes"]],
                [&json!(placed.state), &json!(placed.notes)],
                "{}",
                placed.id
            );
            assert_eq!(jobs(&placed.id), placed.jobs, "{}", placed.id);
        }
        let count = |query| books.query_row(query, [], |row| row.get::<_, usize>(0)).unwrap();
        let repeats = count("SELECT count(*) - count(DISTINCT idempotency_key) FROM requests");
        println!("{} orders have ended, and the partners saw {repeats} requests again", all.len());
        assert!(all.len() >= 20 && repeats > 0);
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn on_sqlite_it_is_killed_at_100_seeded_points() {
    let (data, [port]) = (tempfile::tempdir().unwrap(), free_ports());
    let (path, mut random) = (data.path().to_owned(), fastrand::Rng::with_seed(27));
    let kill = move || {
        for _ in 0..100 {
            let server = Server::start(&path, port, &[]);
            server.wait_for_jobs(random.usize(0..12));
            std::thread::sleep(Duration::from_micros(random.u64(0..5000)));
        }
        Server::start(&path, port, &[])
    };
    Customer { http: reqwest::Client::new(), ports: vec![port] }
        .order_during(data.path(), kill)
        .await;
}

#[tokio::test(flavor = "multi_thread")]
#[ignore = "needs three nodes: NODES=3 ../../fsm-durable/with-restate cargo test -- --ignored"]
async fn on_restate_a_node_and_a_worker_are_killed() {
    let (data, [first_port, second_port, shared]) = (tempfile::tempdir().unwrap(), free_ports());
    let (path, nodes) = (data.path().to_owned(), std::env::var("RESTATE_PIDS").unwrap());
    let start = move |port| {
        Server::start(&path, port, &["--restate", "--worker-port", &shared.to_string()])
    };
    let kill = move || {
        // The first worker is alone for a while, so that Restate's connections surely go to it.
        let first = start(first_port);
        first.wait_for_jobs(30);
        let second = start(second_port);
        first.wait_for_jobs(30);
        assert!(
            Command::new("kill")
                .args(["-9", nodes.split(' ').nth(2).unwrap()])
                .status()
                .unwrap()
                .success()
        );
        first.wait_for_jobs(30);
        drop(first);
        second.wait_for_jobs(60);
        second
    };
    Customer { http: reqwest::Client::new(), ports: vec![first_port, second_port] }
        .order_during(data.path(), kill)
        .await;
}
