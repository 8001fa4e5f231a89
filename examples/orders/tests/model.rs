use orders::order::{Order, OrderEvent::*, OrderState};
use orders::partners::{Answer::*, Partners};
use orders::payment::PaymentEvent::Answered;

/// An answer that is lost leaves the next timer to fire, and any answer may come again.
#[test]
fn whatever_the_partners_say_at_first_an_order_ends_and_reopens_equal() {
    let partners = Partners::open(":memory:".as_ref()).unwrap();
    let report = fsm_core::check!(
        partners = &partners,
        Order::new(1, 100, partners),
        [Confirm, Cancel, Booked(Done(8)), Booked(Refused), Booked(Busy)],
        children [Answered(Done(7)), Answered(Refused), Answered(Busy)]
    )
    .always("the receipt is the bank's", |order| {
        !matches!(order.state(), OrderState::Shipped { receipt: 8 })
    })
    .reopens(serde_json::to_string, |text| serde_json::from_str(text))
    // It asks again for as long as it takes, so it ends only if the partners say yes at last.
    .fair(["Answered(Done(7))", "Booked(Done(8))"])
    .eventually("the end", |order| order.is_finished())
    .prove();
    assert_eq!(report.unreached_transitions(), Some(Vec::new()));
}
