//! Every way in which the partners and the customer may answer.

use fsm_core::check;
use orders::order::{Order, OrderEvent, Trip};
use orders::partners::{Answer, Partners};
use orders::request::RequestEvent;

#[test]
fn every_order_can_end_and_every_transition_is_taken() {
    let partners = &Partners::open(":memory:".as_ref()).unwrap();
    let report = check!(
        partners = partners,
        Order::new("1".into(), Trip { nights: 1, cents: 1 }, partners, &mut Vec::new()),
        [OrderEvent::Confirm, OrderEvent::Cancel, OrderEvent::Note(String::new())],
        children [
            RequestEvent::Answered(Answer::Done),
            RequestEvent::Answered(Answer::Refused),
            RequestEvent::Answered(Answer::Busy)
        ]
    );
    let report = report
        .within(|order| order.notes.len() < 2)
        .reopens(serde_json::to_string, |text| serde_json::from_str(text))
        .can_finish()
        .prove();
    assert_eq!(report.unreached_transitions(), Some(Vec::new()));
}
