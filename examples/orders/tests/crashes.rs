#![cfg(unix)]

use orders::order::{OrderEvent, OrderState};
use orders::{partners::CARD_LIMIT, shop::Shop};
use std::io::{BufRead, BufReader};
use std::os::unix::process::ExitStatusExt;
use std::process::{Command, Stdio};
use std::time::Duration;

const SIGKILL: i32 = 9;

#[test]
fn after_100_kills_every_order_ends_and_none_is_charged_twice() {
    let (folder, mut rng) = (tempfile::tempdir().unwrap(), fastrand::Rng::with_seed(1));
    let mut worker = Command::new(env!("CARGO_BIN_EXE_orders"));
    worker.arg("work").env("SHOP", folder.path());
    let mut kills = 0;
    while kills < 100 {
        let shop = Shop::open(folder.path()).unwrap();
        for _ in 0..2 {
            let id = shop.place(rng.u32(1..CARD_LIMIT * 5 / 4)).unwrap();
            shop.request(id, OrderEvent::Confirm).unwrap();
        }
        drop(shop);

        // It prints a line after each save, and between a charge and its answer.
        let mut process = worker.stdout(Stdio::piped()).spawn().unwrap();
        let mut lines = BufReader::new(process.stdout.take().unwrap()).lines();
        lines.nth(rng.usize(..8));
        std::thread::sleep(Duration::from_micros(rng.u64(..2000)));
        process.kill().unwrap();
        let status = process.wait().unwrap();
        assert!(status.success() || status.signal() == Some(SIGKILL), "{status}");
        kills += usize::from(!status.success());
    }
    assert!(worker.stdout(Stdio::null()).status().unwrap().success());

    let shop = Shop::open(folder.path()).unwrap();
    let books = rusqlite::Connection::open(folder.path().join("partners.sqlite")).unwrap();
    let count = |rows: &str| -> u32 {
        books.query_row(&format!("SELECT count(*) FROM {rows}"), (), |row| row.get(0)).unwrap()
    };
    let (ids, mut shipped) = (shop.store.ids().unwrap(), 0);
    for &id in &ids {
        let order = shop.load(id).unwrap();
        match order.state() {
            OrderState::Shipped { receipt } => {
                let (own, cents) = (format!("jobs WHERE key = 'order {id}'"), order.cents);
                assert_eq!(count(&format!("{own} AND rowid = {receipt} AND cents = {cents}")), 1);
                assert_eq!(count(&format!("{own} AND kind = 'parcel'")), 1);
                shipped += 1;
            }
            OrderState::Cancelled => assert!(order.cents > CARD_LIMIT),
            state => panic!("order {id} is still {state:?}"),
        }
    }
    let asked = count("requests WHERE kind = 'charge'");
    println!("{} orders, {shipped} shipped; the bank was asked {asked} times", ids.len());
    assert_eq!(count("jobs WHERE kind = 'charge'"), shipped);
    assert!(shipped > 100 && asked > shipped);
}
