//! `./with-restate cargo bench --features restate`. An argument picks one of `waiting`, `sqlite` and `restate`.
//!
//! Contenders take turns, and each figure is the median of its rounds. The files are under `target`, since
//! a folder for temporary files may be in memory.

use fsm_durable::{Client, Registry, Restate, Sqlite, Workflow};
use futures_util::future::join_all;
use restate_sdk::prelude::*;
use rusqlite::Connection;
use serde::{Deserialize, Serialize};
use std::path::Path;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant, SystemTime};
use tokio::net::TcpListener;

const CALLERS: usize = 64;
const ROUNDS: usize = 5;
const ROUND: Duration = Duration::from_secs(2);

fsm_core::state_machine! {
    #[fsm(durable)]
    machine Cart {
        let cents: u64 = 0;
        #[derive(Serialize, Deserialize)]
        events { Add(u32) }
        initial Open;
        state Open {
            on Add(price) do { *cents += u64::from(price); }
            after expiry = 30d => Abandoned;
        }
        final state Abandoned;
    }
}

fn registry() -> Registry {
    Registry::new().with(Workflow::<Cart>::new(()))
}

fn median(mut values: Vec<f64>) -> f64 {
    values.sort_by(f64::total_cmp);
    values[values.len() / 2]
}

/// Calls a second, with each caller waiting for its answer.
async fn rate<F: Future<Output = ()>>(callers: usize, call: impl Fn(usize) -> F) -> f64 {
    let (began, call) = (Instant::now(), &call);
    let counts = join_all((0..callers).map(|caller| async move {
        let mut count = 0;
        while began.elapsed() < ROUND {
            call(caller).await;
            count += 1;
        }
        count
    }));
    f64::from(counts.await.iter().sum::<u32>()) / began.elapsed().as_secs_f64()
}

async fn start_carts(client: &Client, count: usize) {
    let start = async |first| {
        for key in (first..count).step_by(512) {
            client.machine::<Cart>(key).start(()).await.unwrap();
        }
    };
    join_all((0..512).map(start)).await;
}

async fn add(client: &Client, key: usize) {
    assert!(client.machine::<Cart>(key).send(CartEvent::Add(1)).await.unwrap().is_handled());
}

/// It needs Linux.
fn peak_megabytes() -> Option<u64> {
    let status = std::fs::read_to_string("/proc/self/status").ok()?;
    Some(status.split_once("VmHWM:")?.1.split_whitespace().next()?.parse::<u64>().ok()? / 1024)
}

async fn waiting(folder: &Path) {
    let mut hosts = Vec::new();
    for count in [10_000, 1_000_000] {
        let path = folder.join(count.to_string());
        start_carts(&Sqlite::open(&path, registry()).await.unwrap().client(), count).await;
        let began = Instant::now();
        let host = Sqlite::open(&path, registry()).await.unwrap();
        add(&host.client(), 0).await;
        let megabytes = path.metadata().unwrap().len() >> 20;
        println!(
            "{count} waiting: {megabytes} MB on disk, and {:.1?} to open and take a step",
            began.elapsed()
        );
        hosts.push((count, host, Vec::new()));
    }
    for _ in 0..ROUNDS {
        for (count, host, rates) in &mut hosts {
            let client = host.client();
            rates.push(rate(1, |_| add(&client, fastrand::usize(..*count))).await);
        }
    }
    let [few, many] = [0, 1].map(|host| 1e6 / median(hosts[host].2.clone()));
    println!(
        "waking one at random: {many:.0} µs among 1,000,000, and {few:.0} µs among 10,000: {:.2}×",
        many / few
    );
    println!("the most memory, with both open: {:?} MB", peak_megabytes());
}

/// Load, handle and commit, as one would write it.
fn add_by_hand(file: &Connection, key: usize) {
    let mut load = file.prepare_cached("SELECT snapshot FROM carts WHERE key = ?").unwrap();
    let mut cart: Cart =
        serde_json::from_str(&load.query_row([key], |row| row.get::<_, String>(0)).unwrap())
            .unwrap();
    assert!(cart.handle(CartEvent::Add(1)).is_handled());
    let mut save = file.prepare_cached("UPDATE carts SET snapshot = ? WHERE key = ?").unwrap();
    save.execute((serde_json::to_string(&cart).unwrap(), key)).unwrap();
}

async fn sqlite(folder: &Path) {
    let host = Sqlite::open(folder.join("ours"), registry()).await.unwrap();
    let (client, file) = (host.client(), Connection::open(folder.join("by hand")).unwrap());
    start_carts(&client, CALLERS).await;
    let tables = "PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA fullfsync = ON;
        CREATE TABLE carts (key INTEGER PRIMARY KEY, snapshot TEXT)";
    file.execute_batch(tables).unwrap();
    for key in 0..CALLERS {
        file.execute(
            "INSERT INTO carts VALUES (?, ?)",
            (key, serde_json::to_string(&Cart::new()).unwrap()),
        )
        .unwrap();
    }
    let file = Arc::new(Mutex::new(file));
    for callers in [1, CALLERS] {
        let (mut ours, mut theirs) = (Vec::new(), Vec::new());
        for _ in 0..ROUNDS {
            ours.push(rate(callers, |key| add(&client, key)).await);
            // Callers could only take turns at its connection, so one loop is its best case.
            theirs.push(
                rate(1, async |_| add_by_hand(&file.lock().unwrap(), fastrand::usize(..CALLERS)))
                    .await,
            );
        }
        let (ours, theirs) = (median(ours), median(theirs));
        println!(
            "SQLite, {callers} callers: {ours:.0} steps a second, and a plain loop {theirs:.0}: {:.2}×",
            ours / theirs
        );
    }
}

struct HandWritten;

/// Its time is in milliseconds.
#[derive(Default, Serialize, Deserialize)]
struct HandWrittenCart {
    cents: u64,
    changed: u64,
}

#[restate_sdk::object(journal_retention = "0s")]
impl HandWritten {
    /// It reads no clock, so it couldn't keep events and timers in order.
    #[handler]
    async fn add(&self, ctx: ObjectContext<'_>, price: u32) -> HandlerResult<u64> {
        let Json(cart) = ctx.get::<Json<HandWrittenCart>>("cart").await?.unwrap_or_default();
        let cents = cart.cents + u64::from(price);
        ctx.set("cart", Json(HandWrittenCart { cents, ..cart }));
        Ok(cents)
    }

    #[handler]
    async fn add_at_time(&self, ctx: ObjectContext<'_>, price: u32) -> HandlerResult<u64> {
        let Json(cart) = ctx.get::<Json<HandWrittenCart>>("cart").await?.unwrap_or_default();
        let changed =
            ctx.run(|| async { Ok(SystemTime::UNIX_EPOCH.elapsed()?.as_millis() as u64) }).await?;
        let cents = cart.cents + u64::from(price);
        ctx.set("cart", Json(HandWrittenCart { cents, changed }));
        Ok(cents)
    }
}

async fn restate() {
    let [ingress, admin] =
        ["RESTATE_INGRESS", "RESTATE_ADMIN"].map(|name| std::env::var(name).expect(name));
    let (restate, listener) =
        (Restate::new([&ingress]).unwrap(), TcpListener::bind("127.0.0.1:0").await.unwrap());
    let (address, endpoint) =
        (listener.local_addr().unwrap(), restate.endpoint(registry()).unwrap().bind(HandWritten));
    tokio::spawn(
        HttpServer::new(endpoint.build()).serve_with_cancel(listener, std::future::pending::<()>()),
    );
    restate.register(&admin, &format!("http://{address}")).await.unwrap();
    let (client, plain) = (
        restate.client(),
        restate_sdk::ingress::ReqwestClient::connect(ingress.parse().unwrap()).unwrap(),
    );
    start_carts(&client, CALLERS).await;
    let cart = |key: usize| HandWrittenIngressClient::from_client(plain.clone(), key.to_string());
    let (mut ours, mut timeless, mut timed) = (Vec::new(), Vec::new(), Vec::new());
    for _ in 0..ROUNDS {
        ours.push(rate(CALLERS, |key| add(&client, key)).await);
        timeless.push(
            rate(CALLERS, async |key| {
                _ = cart(key).add(1).call().await.unwrap().into_body().unwrap()
            })
            .await,
        );
        timed.push(
            rate(CALLERS, async |key| {
                _ = cart(key).add_at_time(1).call().await.unwrap().into_body().unwrap()
            })
            .await,
        );
    }
    let ours = median(ours);
    for (name, theirs) in [("reads the clock", median(timed)), ("doesn't", median(timeless))] {
        println!(
            "Restate: {ours:.0} steps a second, and a hand-written object that {name} {theirs:.0}: {:.2}×",
            ours / theirs
        );
    }
}

#[tokio::main]
async fn main() {
    let folder = tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR")).unwrap();
    let wanted = std::env::args().skip(1).find(|argument| !argument.starts_with('-'));
    let is_wanted = |name| wanted.as_deref().is_none_or(|wanted| wanted == name);
    if is_wanted("waiting") {
        waiting(folder.path()).await;
    }
    if is_wanted("sqlite") {
        sqlite(folder.path()).await;
    }
    if is_wanted("restate") {
        restate().await;
    }
}
