use orders::first_release as first;
use orders::order::{OrderEvent, OrderState};
use orders::shop::{Shop, describe};
use std::{path::Path, pin::pin, time::Duration};

const HOUR: Duration = Duration::from_secs(3600);

fn age(folder: &Path, time: Duration) {
    let rows = rusqlite::Connection::open(folder.join("orders.sqlite")).unwrap();
    rows.execute("UPDATE orders SET saved = saved - ?", [time.as_millis() as i64]).unwrap();
}

#[test]
fn time_in_storage_counts_and_decides_what_a_customer_can_do() {
    let folder = tempfile::tempdir().unwrap();
    let open = || Shop::open(folder.path()).unwrap();
    let id = open().place(100).unwrap();
    age(folder.path(), 13 * HOUR);
    let shop = open();
    let order = shop.load(id).unwrap();
    assert_eq!(order.state(), &OrderState::Unconfirmed { is_reminded: true });
    assert_eq!(order.actions(&shop.partners), ["confirm", "cancel"]);
    drop(shop);

    age(folder.path(), 36 * HOUR);
    let shop = open();
    assert!(shop.load(id).unwrap().actions(&shop.partners).is_empty());
    assert!(shop.request(id, OrderEvent::Confirm).is_err());
}

#[tokio::test]
async fn the_second_release_opens_and_finishes_the_firsts_rows() {
    let folder = tempfile::tempdir().unwrap();
    let shop = Shop::open(folder.path()).unwrap();
    let partners = &shop.partners;
    // One order is left in each state.
    for (id, state) in (1..).zip(first::OrderStateId::ALL) {
        let mut order = first::Order::new(id, 100 * id, partners);
        order.advance(4 * HOUR, partners);
        let event = match state {
            first::OrderStateId::Placed => None,
            first::OrderStateId::Cancelled => Some(first::OrderEvent::Cancel),
            _ => Some(first::OrderEvent::Confirm),
        };
        assert!(event.is_none_or(|event| order.handle(event, partners).is_handled()));
        let mut runner = pin!(order.runner(fsm_core::run::Tokio));
        while !runner.machine().is_in(*state) {
            assert!(runner.as_mut().step(partners).await);
        }
        shop.store.save(id, runner.machine()).unwrap();
    }
    let states = || [1, 2, 3, 4, 5].map(|id| describe(&shop.load(id).unwrap()));
    assert_eq!(states(), ["Unconfirmed", "Paying", "Shipping", "Shipped", "Cancelled"]);

    // The new reminder starts afresh, and the expiry keeps its time left.
    let (mut waiting, _): (orders::order::Order, _) = shop.store.load(1).unwrap();
    assert_eq!((waiting.cents, waiting.next_timeout()), (100, Some(12 * HOUR)));
    waiting.advance(12 * HOUR, partners);
    assert_eq!(waiting.next_timeout(), Some(8 * HOUR));

    shop.work().await.unwrap();
    assert_eq!(states(), ["Unconfirmed", "Shipped", "Shipped", "Shipped", "Cancelled"]);
}
