//! Children, outputs, errors and `async`, against a world that makes the public calls.

use core::time::Duration;
use fsm_core::check::{Check, Discard, Machines, Timeline, World, at_once, to_child};
use fsm_core::{check, state_machine};

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
struct Till(u8);

state_machine! {
    #[fsm(check)]
    #[derive(Clone, PartialEq, Eq, Hash)]
    machine Job {
        let millis: u64;
        #[derive(Debug)]
        events { Finished(bool) }
        outputs { Late }
        initial Working;
        state Working {
            task Finished = async { true };
            on Finished(true) => Good;
            on Finished(false) => Working;
            after Duration::from_millis(*millis) do { emit!(Late); } => Overdue;
        }
        state Overdue { after 2ms => Bad; }
        final state Good;
        final state Bad;
    }

    #[fsm(check)]
    #[derive(Clone, PartialEq, Eq, Hash)]
    async machine Shop {
        context till: &mut Till;
        error: ();
        events<'a> { Order(&'a u8), Shut }
        outputs { Sorry }
        initial Open;
        state Open {
            child jobs[id: u8; 2]: Job emits { Late => emit!(Sorry) }
            on Order(&id) do { let _ = start!(jobs[id], 3 * u64::from(id)); }
            on jobs[_].done(Good) do { tokio::task::yield_now().await; till.0 = (till.0 + 1) % 3; }
            every 4ms if till.0.checked_sub(1).ok_or(())? > 0 do { till.0 = 0; }
            on Shut => Closed;
        }
        final state Closed;
    }
}

#[derive(Clone, PartialEq, Eq, Hash)]
struct ByHand(Shop, Till);

#[derive(Clone, Debug, PartialEq)]
enum Move {
    Order(u8),
    Shut,
    Finish(usize, bool),
}

impl World for ByHand {
    type Move = Move;

    fn moves(&self, moves: &mut Vec<Move>) {
        moves.extend([Move::Order(1), Move::Order(2), Move::Shut]);
        moves.extend((0..4).map(|number| Move::Finish(number / 2, number % 2 == 0)));
    }

    fn make(&mut self, next: Move) {
        let Self(shop, till) = self;
        match next {
            Move::Order(id) => _ = at_once(shop.handle(ShopEvent::Order(&id), till, &mut Discard)),
            Move::Shut => _ = at_once(shop.handle(ShopEvent::Shut, till, &mut Discard)),
            Move::Finish(nth, is_good) => {
                let advance = || _ = at_once(shop.advance(Duration::ZERO, till, &mut Discard));
                let _ = to_child(nth, JobEvent::Finished(is_good), advance);
            }
        }
    }

    fn machines(&self, machines: &mut Machines<'_>) {
        machines.show("shop", &self.0);
    }

    fn keep_time(&mut self, timeline: &mut Timeline<'_>) {
        let Self(shop, till) = self;
        timeline.drive(shop, |shop, dt| at_once(shop.advance(dt, till, &mut Discard)));
    }
}

fn shop() -> Check<'static, check::Alone<'static, Shop, Till>> {
    check!(
        till = &mut Till(2),
        Shop::new(till, &mut Discard).await.unwrap(),
        [ShopEvent::Order(&1), ShopEvent::Order(&2), ShopEvent::Shut],
        children [JobEvent::Finished(true), JobEvent::Finished(false)]
    )
}

#[test]
fn one_machine_has_the_states_that_its_public_calls_reach() {
    let by_hand = Check::new(|| {
        let mut till = Till(2);
        ByHand(at_once(Shop::new(&mut till, &mut Discard)).unwrap(), till)
    });
    let (report, by_hand) = (shop().can_finish().prove(), by_hand.can_finish().prove());
    assert_eq!(report.states(), 39);
    assert_eq!(report.to_string(), by_hand.to_string());
    assert_eq!((report.unreached_states(), report.unreached_transitions()), (vec![], Some(vec![])));
}

#[test]
fn a_run_shows_the_children_and_their_results() {
    let failure =
        shop().always("unpaid", |shop| shop.context().0 == 2).search().unwrap_err().to_string();
    let expected = r#""unpaid" is false
  1. start -> Open
  2. next timer -> Open"#;
    assert!(failure.starts_with(expected), "{failure}");
    let check = shop().always("unpaid", |shop| shop.context().0 == 2);
    let run =
        ["ShopEvent::Order(&1)", "ShopEvent::Order(&2)", "JobEvent::Finished(true) to child 1"];
    let failure = check.replay(run).unwrap_err().to_string();
    assert!(
        failure.contains("3. ShopEvent::Order(&2) -> Open (Job: Working) (Job: Working)\n"),
        "{failure}"
    );
    let last = "let _ = fsm_core::check::to_child(1, JobEvent::Finished(true), || _ = fsm_core::check::at_once(\
        machine.advance(core::time::Duration::ZERO, till, &mut fsm_core::check::Discard)));";
    assert!(failure.ends_with(last), "{failure}");
}

#[test]
fn a_child_that_never_starts_is_reported() {
    let check = check!(
        till = &mut Till(0),
        Shop::new(till, &mut Discard).await.unwrap(),
        [ShopEvent::Shut]
    );
    assert_eq!(
        check.prove().unreached_states(),
        ["Job.Working", "Job.Overdue", "Job.Good", "Job.Bad"]
    );
}
