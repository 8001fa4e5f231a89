use fsm_core::state_machine;

state_machine! {
    machine Items<T> {
        context world: World;
        let data: T;
        events { Go, Stop, Third Fourth }
        initial A
        stat B { on Go => A; }
        state A {
            entry { world.hello(); }
            let mut b: u8 = 0;
            let c = 0;
            error: String;
            enter world.hello();
            on Go => B,
            on Stop => Missing;
        }
        state C(u32);
        final D;
    }
}

state_machine! {
    machine Transitions {
        events { Go(u8) }
        initial A;
        state A {
            on Go(1) -> A;
            on Go(2) => A if true;
            on Go(3) if => A;
            on Go(4) => A::B;
            on Go(5) => A(5);
            on Go(6) => A { ..base };
            on Go(7) do {} => match 1 { _ => A }
            on Go(8) => match 1 { 0 => A _ => A }
            on Go(9) => (A A);
            on Go(10) if let Some(x) => A;
            on Go(11);
            on => A;
            after 5 => A;
            after 5 ms => A;
            after 2days => A;
            after 0.5ns => A;
            after -1s => A;
            after 2 * 5s => A;
            after 99999999999999999999h => A;
        }
    }
}

state_machine! {
    machin Headers {
        context out: &mut impl std::fmt::Write;
        events<T> { Go(T) }
        trace { }
        never A == B;
        initial A;
        #[inline]
        enter {}
        enter {}
        final state A;
    }
    struct Stray {}
}

state_machine! {}

// Even with their types in doubt, code that uses the machines gets no errors of its own.
impl<T> Items<T> {
    fn peek(&self) -> bool {
        self.is_in(ItemsStateId::B) && matches!(self.state(), ItemsState::C(..))
    }
}

fn main() {
    let mut items: Items<u8> = Items::new(1, &mut ());
    let _ = items.handle(ItemsEvent::Fourth, &mut ());
    let _ = (items.peek(), Transitions::new().handle(TransitionsEvent::Go(1)));
}
