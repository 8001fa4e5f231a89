/// A client that redials with back-off, until it has received enough.
///
/// | In | On | If | To |
/// |---|---|---|---|
/// | any state | `Quit` |  | `Closed` |
/// | `Dialing` | `Dialed(Ok(socket))` |  | `Online` |
/// | `Dialing` | `Dialed(Err(_))` |  | `Waiting` |
/// | `Dialing` | `after 5s` |  | `Waiting` |
/// | `Waiting` | `always` | `*attempt == 5` | `Closed` |
/// | `Waiting` | `after Duration::from_millis(100 << *attempt)` |  | `Dialing` |
/// | `Online` | `Read(Ok(count @ 1..))` |  | stay |
/// | `Online` | `Read(_)` |  | `Dialing` |
/// | `Online` | `after 30s` |  | `Dialing` |
/// | `Online` | `always` | `received >= wanted` | `Closed` |
#[derive(Debug)]
pub struct Client {
    state: ::core::option::Option<ClientState>,
    /// The `wanted` field.
    wanted: usize,
    /// The `received` field.
    pub received: usize,
    timers: ::fsm_core::runtime::Timers<1>,
    activities: ::fsm_core::runtime::Activities<2>,
}
/// The active state in `Client`, with its data.
#[derive(Debug)]
pub enum ClientState {
    /// The `Dialing` state.
    Dialing {
        /// The `attempt` field.
        attempt: u32,
    },
    /// The `Waiting` state.
    Waiting {
        /// The `attempt` field.
        attempt: u32,
    },
    /// The `Online` state.
    Online {
        /// The `socket` field.
        socket: TcpStream,
        /// The `buffer` field.
        buffer: [u8; 64],
    },
    /// The `Closed` state.
    Closed,
}
/// The events of `Client`.
pub enum ClientEvent {
    /// The `Dialed` event.
    Dialed(io::Result<TcpStream>),
    /// The `Read` event.
    Read(io::Result<usize>),
    /// The `Quit` event.
    Quit,
}
/// The outputs of `Client`.
#[derive(Debug, PartialEq)]
pub enum ClientOutput {
    /// The `Dialing` output.
    Dialing,
    /// The `Failed` output.
    Failed,
    /// The `Connected` output.
    Connected,
    /// The `Disconnected` output.
    Disconnected,
}
const _: () = {
    use ::fsm_core::runtime::StateOption as _;
    impl Client {
        /// Creates the machine and enters its initial state.
        pub fn new(
            wanted: usize,
            _: &Network,
            out: &mut impl ::core::iter::Extend<ClientOutput>,
        ) -> Self {
            let requests = &mut ::fsm_core::runtime::Requests::<1>::none();
            let received: usize = 0;
            let mut machine = Self {
                state: ::core::option::Option::Some(ClientState::Dialing { attempt: 0 }),
                wanted,
                received,
                timers: ::fsm_core::runtime::Timers::<1>::stopped(),
                activities: ::fsm_core::runtime::Activities::IDLE,
            };
            machine.__enter_dialing(out);
            machine.__settle(requests, out);
            machine
        }
        /// Handles an event. If no transition takes it, it comes back in the outcome.
        #[inline]
        pub fn handle(
            &mut self,
            event: ClientEvent,
            _: &Network,
            out: &mut impl ::core::iter::Extend<ClientOutput>,
        ) -> ::fsm_core::Outcome<ClientEvent> {
            let requests = &mut ::fsm_core::runtime::Requests::<1>::none();
            self.state.check("Client", ::fsm_core::runtime::PoisonedBy::Panic);
            self.__settle(requests, out);
            let outcome = self.__handle(event, requests, out);
            self.__settle(requests, out);
            outcome
        }
        /// Runs one frame: the timers due within `dt`, `on update`, then the `update` blocks.
        #[inline]
        pub fn update(
            &mut self,
            dt: ::core::time::Duration,
            _: &Network,
            out: &mut impl ::core::iter::Extend<ClientOutput>,
        ) {
            let requests = &mut ::fsm_core::runtime::Requests::<1>::none();
            self.state.check("Client", ::fsm_core::runtime::PoisonedBy::Panic);
            self.__settle(requests, out);
            self.__advance(dt, requests, out);
        }
        /// Lets `dt` pass, and fires the timers due within it.
        #[inline]
        pub fn advance(
            &mut self,
            dt: ::core::time::Duration,
            _: &Network,
            out: &mut impl ::core::iter::Extend<ClientOutput>,
        ) {
            let requests = &mut ::fsm_core::runtime::Requests::<1>::none();
            self.state.check("Client", ::fsm_core::runtime::PoisonedBy::Panic);
            self.__settle(requests, out);
            self.__advance(dt, requests, out);
        }
        #[inline]
        fn __handle(
            &mut self,
            event: ClientEvent,
            requests: &mut ::fsm_core::runtime::Requests<1>,
            out: &mut impl ::core::iter::Extend<ClientOutput>,
        ) -> ::fsm_core::Outcome<ClientEvent> {
            if self.is_finished() {
                return ::fsm_core::Outcome::Unhandled(event);
            }
            match *self.state.live() {
                ClientState::Dialing { .. } => {
                    match event {
                        ClientEvent::Dialed(Ok(socket)) => {
                            self.activities.end(0);
                            ::fsm_core::runtime::Transition.taken();
                            self.timers.stop(0..1);
                            *self.state.live_mut() = ClientState::Online {
                                socket,
                                buffer: [0; 64],
                            };
                            self.__enter_online(out);
                            return ::fsm_core::Outcome::Transitioned;
                        }
                        ClientEvent::Dialed(Err(_)) => {
                            self.activities.end(0);
                            ::fsm_core::runtime::Transition.taken();
                            if let ClientState::Dialing { mut attempt } = self
                                .state
                                .take_out()
                            {
                                self.timers.stop(0..1);
                                self.state.put(ClientState::Waiting { attempt });
                            }
                            self.__enter_waiting(out);
                            return ::fsm_core::Outcome::Transitioned;
                        }
                        _ => {}
                    }
                }
                ClientState::Online { .. } => {
                    match event {
                        ClientEvent::Read(Ok(count @ 1..)) => {
                            let Self { ref mut received, .. } = *self;
                            ::fsm_core::runtime::Transition.taken();
                            *received += count;
                            requests.restart(0);
                            return ::fsm_core::Outcome::Stayed;
                        }
                        ClientEvent::Read(_) => {
                            Self::__exit_online(out);
                            ::fsm_core::runtime::Transition.taken();
                            self.timers.stop(0..1);
                            *self.state.live_mut() = ClientState::Dialing { attempt: 0 };
                            self.__enter_dialing(out);
                            return ::fsm_core::Outcome::Transitioned;
                        }
                        _ => {}
                    }
                }
                _ => {}
            }
            match event {
                ClientEvent::Quit => {
                    self.__exit_inside_client(out);
                    ::fsm_core::runtime::Transition.taken();
                    self.timers.stop(0..1);
                    *self.state.live_mut() = ClientState::Closed;
                    return ::fsm_core::Outcome::Transitioned;
                }
                _ => {}
            }
            ::fsm_core::Outcome::Unhandled(event)
        }
        #[inline]
        fn __fire(
            &mut self,
            slot: usize,
            requests: &mut ::fsm_core::runtime::Requests<1>,
            out: &mut impl ::core::iter::Extend<ClientOutput>,
        ) {
            match *self.state.live() {
                ClientState::Dialing { .. } => {
                    self.activities.end(0);
                    ::fsm_core::runtime::Transition.taken();
                    if let ClientState::Dialing { mut attempt } = self.state.take_out() {
                        self.timers.stop(0..1);
                        self.state.put(ClientState::Waiting { attempt });
                    }
                    self.__enter_waiting(out);
                }
                ClientState::Waiting { .. } => {
                    ::fsm_core::runtime::Transition.taken();
                    if let ClientState::Waiting { mut attempt } = self.state.take_out() {
                        let next = ClientState::Dialing {
                            attempt: attempt + 1,
                        };
                        self.timers.stop(0..1);
                        self.state.put(next);
                    }
                    self.__enter_dialing(out);
                }
                ClientState::Online { .. } => {
                    Self::__exit_online(out);
                    ::fsm_core::runtime::Transition.taken();
                    self.timers.stop(0..1);
                    *self.state.live_mut() = ClientState::Dialing { attempt: 0 };
                    self.__enter_dialing(out);
                }
                _ => {}
            }
            self.timers.mark_fired(slot);
            self.__settle(requests, out);
        }
        #[inline]
        fn __exit_inside_client(
            &mut self,
            out: &mut impl ::core::iter::Extend<ClientOutput>,
        ) {
            match *self.state.live() {
                ClientState::Dialing { .. } => {
                    self.activities.end(0);
                }
                ClientState::Online { .. } => {
                    Self::__exit_online(out);
                }
                _ => {}
            }
        }
        #[inline]
        fn __enter_dialing(
            &mut self,
            out: &mut impl ::core::iter::Extend<ClientOutput>,
        ) {
            ::fsm_core::runtime::emit::<ClientOutput>(ClientOutput::Dialing, out);
            self.timers.start(0, ::core::time::Duration::from_secs(5));
        }
        #[inline]
        fn __enter_waiting(
            &mut self,
            out: &mut impl ::core::iter::Extend<ClientOutput>,
        ) {
            ::fsm_core::runtime::emit::<ClientOutput>(ClientOutput::Failed, out);
            self.timers.start(0, self.__delay0_waiting());
        }
        #[inline]
        fn __enter_online(&mut self, out: &mut impl ::core::iter::Extend<ClientOutput>) {
            ::fsm_core::runtime::emit::<ClientOutput>(ClientOutput::Connected, out);
            self.timers.start(0, ::core::time::Duration::from_secs(30));
        }
        #[inline]
        fn __exit_online(out: &mut impl ::core::iter::Extend<ClientOutput>) {
            ::fsm_core::runtime::emit::<ClientOutput>(ClientOutput::Disconnected, out);
        }
        #[inline]
        fn __delay0_waiting(&self) -> ::core::time::Duration {
            let ClientState::Waiting { ref attempt } = *self.state.live() else {
                ::fsm_core::runtime::impossible()
            };
            let duration: ::core::time::Duration = Duration::from_millis(
                100 << *attempt,
            );
            duration
        }
        #[inline]
        fn __settle(
            &mut self,
            requests: &mut ::fsm_core::runtime::Requests<1>,
            out: &mut impl ::core::iter::Extend<ClientOutput>,
        ) {
            loop {
                if self.is_finished() {
                    return;
                }
                if requests.take_restart(0) {
                    if self.is_in(ClientStateId::Online) {
                        self.timers.start(0, ::core::time::Duration::from_secs(30));
                    }
                }
                match *self.state.live() {
                    ClientState::Waiting { ref attempt } => {
                        if *attempt == 5 {
                            ::fsm_core::runtime::Transition.taken();
                            self.timers.stop(0..1);
                            *self.state.live_mut() = ClientState::Closed;
                            continue;
                        }
                    }
                    ClientState::Online { .. } => {
                        if {
                            let Self { ref wanted, ref received, .. } = *self;
                            received >= wanted
                        } {
                            Self::__exit_online(out);
                            ::fsm_core::runtime::Transition.taken();
                            self.timers.stop(0..1);
                            *self.state.live_mut() = ClientState::Closed;
                            continue;
                        }
                    }
                    _ => {}
                }
                return;
            }
        }
        #[inline]
        fn __advance(
            &mut self,
            dt: ::core::time::Duration,
            requests: &mut ::fsm_core::runtime::Requests<1>,
            out: &mut impl ::core::iter::Extend<ClientOutput>,
        ) {
            let mut dt = ::fsm_core::runtime::Time::of(dt);
            while let ::core::option::Option::Some(slot) = self
                .timers
                .next_due_or_late(&mut dt)
            {
                self.__fire(slot, requests, out);
            }
        }
        /// The active state, with its data.
        #[inline]
        pub fn state(&self) -> &ClientState {
            self.state.check("Client", ::fsm_core::runtime::PoisonedBy::Panic)
        }
        /// Whether the state is active, at any depth.
        #[inline]
        pub fn is_in(&self, id: ClientStateId) -> bool {
            id
                == match self.state() {
                    ClientState::Dialing { .. } => ClientStateId::Dialing,
                    ClientState::Waiting { .. } => ClientStateId::Waiting,
                    ClientState::Online { .. } => ClientStateId::Online,
                    ClientState::Closed => ClientStateId::Closed,
                }
        }
        /// The active states, in written order.
        pub fn active(&self) -> ::fsm_core::Active<'_, Self> {
            self.state.check("Client", ::fsm_core::runtime::PoisonedBy::Panic);
            ::fsm_core::Active::of(self)
        }
        /// The time until the next timer fires.
        #[inline]
        pub fn next_timeout(&self) -> ::core::option::Option<::core::time::Duration> {
            self.state.check("Client", ::fsm_core::runtime::PoisonedBy::Panic);
            self.timers.next_timeout()
        }
        /// Whether a final state directly in the machine has been entered.
        #[inline]
        pub fn is_finished(&self) -> bool {
            self.state.check("Client", ::fsm_core::runtime::PoisonedBy::Panic);
            ::core::matches!(* self.state.live(), ClientState::Closed)
        }
        /// Whether a panic or a dropped future cut short a transition that owned a state's data.
        pub fn is_poisoned(&self) -> bool {
            self.state.is_poisoned()
        }
        /// Leaves the active states and enters the initial one. The machine's own fields stay.
        pub fn reset(
            &mut self,
            _: &Network,
            out: &mut impl ::core::iter::Extend<ClientOutput>,
        ) {
            let requests = &mut ::fsm_core::runtime::Requests::<1>::none();
            if !self.state.is_poisoned() {
                self.__exit_inside_client(out);
            }
            self.timers.stop(0..1);
            self.activities.end_from(0);
            self.state.put(ClientState::Dialing { attempt: 0 });
            self.__enter_dialing(out);
            self.__settle(requests, out);
        }
        /// Runs every `exit`, and returns what is left.
        pub fn stop(
            mut self,
            _: &Network,
            out: &mut impl ::core::iter::Extend<ClientOutput>,
        ) -> ClientParts {
            self.state.check("Client", ::fsm_core::runtime::PoisonedBy::Panic);
            self.__exit_inside_client(out);
            self.into_parts()
        }
        /// Takes the machine apart, running no `exit`.
        pub fn into_parts(self) -> ClientParts {
            ClientParts {
                state: self
                    .state
                    .into_state("Client", ::fsm_core::runtime::PoisonedBy::Panic),
                wanted: self.wanted,
                received: self.received,
            }
        }
        /// Leaves the active states and enters the given ones, whatever the chart says.
        fn change_state(
            &mut self,
            state: ClientState,
            _: &Network,
            out: &mut impl ::core::iter::Extend<ClientOutput>,
        ) {
            let requests = &mut ::fsm_core::runtime::Requests::<1>::none();
            if !self.state.is_poisoned() {
                self.__exit_inside_client(out);
            }
            self.timers.stop(0..1);
            self.activities.end_from(0);
            self.state.put(state);
            match *self.state.live() {
                ClientState::Dialing { .. } => {
                    self.__enter_dialing(out);
                }
                ClientState::Waiting { .. } => {
                    self.__enter_waiting(out);
                }
                ClientState::Online { .. } => {
                    self.__enter_online(out);
                }
                _ => {}
            }
            self.__settle(requests, out);
        }
        /// Makes a machine in this state. No block runs, and the timers start afresh.
        fn from_parts(
            parts: ClientParts,
            _: &Network,
            out: &mut impl ::core::iter::Extend<ClientOutput>,
        ) -> Self {
            let ClientParts { state, wanted, received } = parts;
            let mut machine = Self {
                state: ::core::option::Option::Some(state),
                wanted,
                received,
                timers: ::fsm_core::runtime::Timers::<1>::stopped(),
                activities: ::fsm_core::runtime::Activities::IDLE,
            };
            match *machine.state.live() {
                ClientState::Dialing { .. } => {
                    machine.timers.start(0, ::core::time::Duration::from_secs(5));
                }
                ClientState::Waiting { .. } => {
                    machine.timers.start(0, machine.__delay0_waiting());
                }
                ClientState::Online { .. } => {
                    machine.timers.start(0, ::core::time::Duration::from_secs(30));
                }
                _ => {}
            }
            machine
        }
        /// The states and transitions as data, for diagrams and tests.
        pub const CHART: &'static ::fsm_core::Chart = {
            use ::fsm_core::runtime::chart::*;
            const DATA: Data = Data::new(
                    &[
                        State::new("Client").holding(4).starting_in(1),
                        State::new("Dialing"),
                        State::new("Waiting"),
                        State::new("Online"),
                        State::new("Closed").of_kind(Kind::Final),
                    ],
                    &["Dialed", "Read", "Quit"],
                    &[
                        Transition::on(0, 2, 4),
                        Transition::on(1, 0, 3)
                            .naming(
                                &[
                                    Named {
                                        event: EventId(0),
                                        accepts: Accepts::Some,
                                    },
                                ],
                            )
                            .written("Dialed(Ok(socket))"),
                        Transition::on(1, 0, 2)
                            .naming(
                                &[
                                    Named {
                                        event: EventId(0),
                                        accepts: Accepts::Some,
                                    },
                                ],
                            )
                            .written("Dialed(Err(_))"),
                        Transition::after(1, "5s", 2),
                        Transition::new(2, Trigger::Always, 4).guarded("*attempt == 5"),
                        Transition::after(
                            2,
                            "Duration::from_millis(100 << *attempt)",
                            1,
                        ),
                        Transition::on(3, 1, 0)
                            .naming(
                                &[
                                    Named {
                                        event: EventId(1),
                                        accepts: Accepts::Some,
                                    },
                                ],
                            )
                            .written("Read(Ok(count @ 1..))")
                            .branching(
                                &[
                                    Branch::new(
                                        ::core::option::Option::None,
                                        &[],
                                        &[
                                            Raise {
                                                what: Raised::Restart(NamedTimerId(0)),
                                                times: Times::Once,
                                            },
                                        ],
                                    ),
                                ],
                            ),
                        Transition::on(3, 1, 1).written("Read(_)"),
                        Transition::after(3, "30s", 1),
                        Transition::new(3, Trigger::Always, 4)
                            .guarded("received >= wanted"),
                    ],
                )
                .emitting(&["Dialing", "Failed", "Connected", "Disconnected"])
                .with_named_timers(
                    &[
                        NamedTimer {
                            name: "silence",
                            transition: TransitionId(8),
                            is_optional: false,
                        },
                    ],
                )
                .with_activities(
                    &[
                        Activity {
                            state: NodeId(1),
                            listens: false,
                            event: ::core::option::Option::Some("Dialed"),
                            future: "net.dial()",
                            guard: ::core::option::Option::None,
                            borrows_context: true,
                        },
                        Activity {
                            state: NodeId(3),
                            listens: true,
                            event: ::core::option::Option::Some("Read"),
                            future: "socket.read(buffer)",
                            guard: ::core::option::Option::None,
                            borrows_context: false,
                        },
                    ],
                );
            &chart(&DATA, &states::<4>(&DATA), &transitions::<10>(&DATA))
        };
    }
    #[automatically_derived]
    impl ::fsm_core::Machine for Client {
        type StateId = ClientStateId;
        const CHART: &'static ::fsm_core::Chart = Self::CHART;
        #[inline]
        fn is_in(&self, id: ClientStateId) -> bool {
            Self::is_in(self, id)
        }
    }
    #[automatically_derived]
    impl ::fsm_core::Status for Client {
        fn is_finished(&self) -> bool {
            Self::is_finished(self)
        }
        fn is_idle(&self) -> bool {
            !self.is_poisoned()
                && !::core::matches!(
                    * self.state.live(), ClientState::Waiting { .. } |
                    ClientState::Online { .. }
                )
        }
        fn next_timeout(&self) -> ::core::option::Option<::core::time::Duration> {
            Self::next_timeout(self)
        }
        fn pass_time(&mut self, dt: ::core::time::Duration) {
            self.timers.pass(dt);
        }
    }
    #[automatically_derived]
    impl<__S: ::core::iter::Extend<ClientOutput>> ::fsm_core::Update<Network, __S>
    for Client {
        #[inline]
        fn update(
            &mut self,
            dt: ::core::time::Duration,
            ctx: &mut Network,
            out: &mut __S,
        ) {
            Self::update(self, dt, ctx, out)
        }
        fn reset(&mut self, ctx: &mut Network, out: &mut __S) {
            Self::reset(self, ctx, out)
        }
    }
    #[automatically_derived]
    impl<__S: ::core::iter::Extend<ClientOutput>> ::fsm_core::UpdateShared<Network, __S>
    for Client {
        #[inline]
        fn update_shared(
            &mut self,
            dt: ::core::time::Duration,
            ctx: &Network,
            out: &mut __S,
        ) {
            Self::update(self, dt, ctx, out)
        }
    }
    #[automatically_derived]
    impl<
        __S: ::core::iter::Extend<ClientOutput>,
    > ::fsm_core::Handle<ClientEvent, Network, __S> for Client {
        #[inline]
        fn handle(
            &mut self,
            event: ClientEvent,
            ctx: &mut Network,
            out: &mut __S,
        ) -> ::fsm_core::Outcome<ClientEvent> {
            Self::handle(self, event, ctx, out)
        }
    }
    const _: () = {
        pub struct __Delivery(__Source);
        enum __Source {
            Own(::fsm_core::runtime::run::ActivityResult<ClientEvent>),
        }
        #[doc(hidden)]
        impl ::fsm_core::runtime::FamilyMember for Client {
            type Kind = ::fsm_core::runtime::Kind<
                Self,
                ::fsm_core::runtime::child::Shared,
                ::fsm_core::runtime::child::Sync,
                ::fsm_core::runtime::child::WithOutputs,
                ::fsm_core::runtime::child::HasFutures<__Delivery>,
            >;
            type State = ClientState;
            type Parts = ClientParts;
            fn into_parts(self) -> ClientParts {
                Self::into_parts(self)
            }
            #[inline]
            fn has_lost_state(&self) -> bool {
                self.state.is_poisoned()
            }
            const MOST_OUTPUTS: usize = 6;
            const MAY_STALL: bool = true;
            #[inline]
            fn query(&self, query: &mut ::fsm_core::runtime::child::family::Query<'_>) {
                query.timers(&self.timers);
                query.activities(&self.activities);
            }
            #[inline]
            fn apply(
                &mut self,
                command: ::fsm_core::runtime::child::family::Command<'_>,
            ) {
                command.timers(&mut self.timers);
            }
            fn timer_text(&self, slot: usize) -> &'static str {
                if slot == 0 && self.is_in(ClientStateId::Waiting) {
                    return "`after Duration::from_millis(100 << *attempt)` in `Waiting`";
                }
                "a timer"
            }
            #[inline]
            fn activities(&mut self) -> &mut [::fsm_core::runtime::Activity] {
                &mut self.activities.0
            }
        }
        #[doc(hidden)]
        impl<'__out> ::fsm_core::runtime::child::Outputs<'__out> for Client {
            type Output = ClientOutput;
        }
        #[doc(hidden)]
        impl<
            '__lent,
            __S: for<'__out> ::core::iter::Extend<ClientOutput>,
            __P,
        > ::fsm_core::runtime::Child<
            usize,
            ClientEvent,
            (&'__lent Network, &'__lent mut __S, __P),
        > for Client {
            fn start(
                client_wanted: usize,
                (ctx, out, _): (&'__lent Network, &'__lent mut __S, __P),
            ) -> ::core::option::Option<Self> {
                ::core::option::Option::Some(Self::new(client_wanted, ctx, out))
            }
            #[inline]
            fn handle(
                &mut self,
                event: ClientEvent,
                (ctx, out, _): (&'__lent Network, &'__lent mut __S, __P),
            ) -> ::fsm_core::Outcome<ClientEvent> {
                Self::handle(self, event, ctx, out)
            }
            #[inline]
            fn work(
                &mut self,
                part: ::fsm_core::runtime::CallPart,
                (net, out, _): (&'__lent Network, &'__lent mut __S, __P),
            ) {
                let requests = &mut ::fsm_core::runtime::Requests::<1>::none();
                if let ::fsm_core::runtime::CallPart::Open = part {
                    self.state.check("Client", ::fsm_core::runtime::PoisonedBy::Panic);
                    self.__settle(requests, out);
                }
                if let ::fsm_core::runtime::CallPart::Fire = part {
                    if let ::core::option::Option::Some(slot) = self.timers.take_due() {
                        self.__fire(slot, requests, out);
                    }
                }
                if let ::fsm_core::runtime::CallPart::Leave = part {
                    if !self.state.is_poisoned() {
                        self.__exit_inside_client(out);
                    }
                }
                if let ::fsm_core::runtime::CallPart::Recover = part {
                    if Self::is_poisoned(self) {
                        Self::reset(self, net, out);
                    }
                }
            }
            #[inline]
            fn deliver(
                &mut self,
                delivery: __Delivery,
                (_, out, _): (&'__lent Network, &'__lent mut __S, __P),
            ) -> ::core::option::Option<__Delivery> {
                let requests = &mut ::fsm_core::runtime::Requests::<1>::none();
                self.state.check("Client", ::fsm_core::runtime::PoisonedBy::Panic);
                let mut full = ::core::option::Option::None;
                match delivery.0 {
                    __Source::Own(
                        ::fsm_core::runtime::run::ActivityResult {
                            activity,
                            event,
                            was_full,
                        },
                    ) => {
                        if let ::core::option::Option::Some(ticket) = self
                            .activities
                            .receive(activity, was_full)
                        {
                            match self.__handle(event, requests, out) {
                                ::fsm_core::Outcome::Full(event) => {
                                    full = ::core::option::Option::Some(
                                        __Delivery(
                                            __Source::Own(
                                                self.activities.block(activity, ticket, event),
                                            ),
                                        ),
                                    );
                                }
                                _ => {}
                            }
                        }
                    }
                    _ => {}
                }
                self.__settle(requests, out);
                full
            }
        }
        #[doc(hidden)]
        impl ::fsm_core::runtime::run::MakeFutures<Client, Network> for Client {
            #[inline]
            fn slots<'runner>(
                _: ::core::marker::PhantomData<(&'runner Self, &'runner Network)>,
            ) -> impl ::fsm_core::runtime::run::StartTasks<
                'runner,
                Self,
                Network,
                Delivery = __Delivery,
            > {
                ::fsm_core::runtime::run::tagged(
                    ::fsm_core::runtime::run::Both::of(
                        ::fsm_core::runtime::run::task(
                            0,
                            ::core::option::Option::Some(ClientStateId::Dialing),
                            |
                                lent: ::fsm_core::runtime::run::FieldsAndMutContextAreNotForATaskToKeep<
                                    '_,
                                    'runner,
                                    Self,
                                    Network,
                                >|
                            {
                                let (machine, context) = (lent.0, lent.1);
                                let net = context.lasting();
                                let _ = &net;
                                let future = net.dial();
                                ::fsm_core::runtime::wrap(
                                    future,
                                    |output| -> ClientEvent { ClientEvent::Dialed(output) },
                                )
                            },
                        ),
                        ::fsm_core::runtime::run::listener_slot(1),
                    ),
                    |delivery| -> __Delivery { __Delivery(__Source::Own(delivery)) },
                    |delivery: __Delivery| match delivery.0 {
                        __Source::Own(own) => ::core::result::Result::Ok(own),
                        other => ::core::result::Result::Err(__Delivery(other)),
                    },
                )
            }
            #[inline]
            fn listeners<'listening>(
                machine: &'listening mut Self,
                context: ::core::option::Option<&'listening Network>,
            ) -> impl ::fsm_core::runtime::run::PollTree<Delivery = __Delivery> {
                let mut listener_1 = ::core::option::Option::None;
                if let ClientState::Online { ref mut socket, ref mut buffer } = *machine
                    .state
                    .live_mut()
                {
                    let buffer = &mut *buffer;
                    let [_, ref mut own, ..] = machine.activities.0;
                    if own.may_listen() {
                        listener_1 = ::core::option::Option::Some(
                            ::fsm_core::runtime::run::listener(
                                1,
                                own,
                                {
                                    let future = socket.read(buffer);
                                    ::fsm_core::runtime::wrap(
                                        future,
                                        |output| -> ClientEvent { ClientEvent::Read(output) },
                                    )
                                },
                            ),
                        );
                    }
                }
                ::fsm_core::runtime::run::tagged(
                    listener_1,
                    |delivery| -> __Delivery { __Delivery(__Source::Own(delivery)) },
                    (),
                )
            }
        }
        impl Client {
            /// Borrows the machine to run its tasks, listeners and timers, a step at a time.
            pub fn runner<'runner, __K: ::fsm_core::run::Clock>(
                &'runner mut self,
                clock: __K,
            ) -> ::fsm_core::run::Runner<
                'runner,
                Self,
                __K,
                impl ::fsm_core::runtime::run::StartTasks<
                    'runner,
                    Self,
                    Network,
                    Delivery = __Delivery,
                >,
                __Joined<'runner>,
                Network,
                (
                    ::fsm_core::runtime::child::Shared,
                    ::fsm_core::runtime::child::Sync,
                    ::fsm_core::runtime::child::WithOutputs,
                ),
            >
            where
                Network: 'runner,
            {
                ::fsm_core::run::Runner::new(
                    self,
                    clock,
                    <Self as ::fsm_core::runtime::run::MakeFutures<
                        Self,
                        Network,
                    >>::slots(::core::marker::PhantomData),
                )
            }
            /// Runs its tasks, listeners and timers until it has finished, or until the first error.
            pub async fn run<__K: ::fsm_core::run::Clock>(
                &mut self,
                clock: __K,
                ctx: &Network,
                out: &mut impl ::core::iter::Extend<ClientOutput>,
            ) {
                ::fsm_core::run::to_the_end(move || self.runner(clock), ctx, out).await
            }
        }
        #[doc(hidden)]
        impl ::fsm_core::runtime::run::Root for Client {
            type Failure = ::core::convert::Infallible;
            const OPENS: bool = true;
            const NAME: &'static str = "Client";
            const MAX_STEPS: usize = 1025;
        }
        pub struct __Joined<'call>(
            &'call mut Client,
            ::fsm_core::runtime::run::Access<'call, 'call, Network>,
        );
        impl<'call, 'runner> ::fsm_core::runtime::run::CallTypes
        for &'call __Joined<'runner> {
            type Call = __Joined<'call>;
            type Delivery = __Delivery;
            type Failure = ::core::convert::Infallible;
            #[inline]
            fn listeners(
                call: __Joined<'call>,
            ) -> impl ::fsm_core::runtime::run::PollTree<Delivery = __Delivery> {
                <Client as ::fsm_core::runtime::run::MakeFutures<
                    Client,
                    Network,
                >>::listeners(call.0, ::core::option::Option::Some(call.1.shared()))
            }
        }
        impl<
            'call,
            'runner,
        > ::fsm_core::runtime::run::BindContext<'call, Client, Network>
        for &'call __Joined<'runner> {
            #[inline]
            fn join(
                machine: &'call mut Client,
                context: ::fsm_core::runtime::run::Access<'call, 'call, Network>,
            ) -> __Joined<'call> {
                __Joined(machine, context)
            }
        }
        impl<
            'call,
            'runner,
            __S: ::core::iter::Extend<ClientOutput>,
        > ::fsm_core::runtime::run::RunCall<__S> for &'call __Joined<'runner> {
            #[inline]
            fn take(
                call: __Joined<'call>,
                turn: ::fsm_core::runtime::run::MachineCall<__Delivery>,
                out: &mut __S,
            ) -> (
                ::core::option::Option<__Delivery>,
                ::core::option::Option<::core::convert::Infallible>,
            ) {
                let (machine, ctx) = (call.0, call.1.shared());
                let errors = &mut ::fsm_core::runtime::child::NoErrors;
                let lent = (ctx, out, ::fsm_core::runtime::child::Report::new(errors));
                let value = match turn {
                    ::fsm_core::runtime::run::MachineCall::CallPart(part) => {
                        <Client as ::fsm_core::runtime::Child<
                            _,
                            _,
                            _,
                        >>::work(machine, part, lent);
                        ::core::option::Option::None
                    }
                    ::fsm_core::runtime::run::MachineCall::Deliver(delivery) => {
                        <Client as ::fsm_core::runtime::Child<
                            _,
                            _,
                            _,
                        >>::deliver(machine, delivery, lent)
                    }
                };
                (value, ::core::option::Option::None)
            }
        }
        impl<
            'call,
            'runner,
            __S: ::core::iter::Extend<ClientOutput>,
        > ::fsm_core::runtime::run::HandleEvent<ClientEvent, __S>
        for &'call __Joined<'runner> {
            #[inline]
            fn handle(
                call: __Joined<'call>,
                event: ClientEvent,
                out: &mut __S,
            ) -> (
                ::fsm_core::Outcome<ClientEvent>,
                ::core::option::Option<::core::convert::Infallible>,
            ) {
                let (machine, ctx) = (call.0, call.1.shared());
                let errors = &mut ::fsm_core::runtime::child::NoErrors;
                let lent = (ctx, out, ::fsm_core::runtime::child::Report::new(errors));
                let value = <Client as ::fsm_core::runtime::Child<
                    _,
                    _,
                    _,
                >>::handle(machine, event, lent);
                (value, ::core::option::Option::None)
            }
        }
    };
};
/// `Client` taken apart: its state and its own fields.
pub struct ClientParts {
    /// The active state.
    pub state: ClientState,
    /// The machine's `wanted` field.
    wanted: usize,
    /// The machine's `received` field.
    pub received: usize,
}
/// The states of `Client` at any depth, without their data.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum ClientStateId {
    /// The `Dialing` state.
    Dialing,
    /// The `Waiting` state.
    Waiting,
    /// The `Online` state.
    Online,
    /// The `Closed` state.
    Closed,
}
impl ClientStateId {
    /// Every state, in written order.
    pub const ALL: &'static [Self] = &[
        Self::Dialing,
        Self::Waiting,
        Self::Online,
        Self::Closed,
    ];
    /// The state's name as written.
    pub const fn name(self) -> &'static str {
        const NAMES: &[&str] = &["Dialing", "Waiting", "Online", "Closed"];
        NAMES[self as usize]
    }
}
impl ::fsm_core::StateId for ClientStateId {
    const ALL: &'static [Self] = Self::ALL;
    fn name(self) -> &'static str {
        Self::name(self)
    }
    fn index(self) -> usize {
        self as usize
    }
}
impl ::core::fmt::Display for ClientStateId {
    fn fmt(&self, f: &mut ::core::fmt::Formatter<'_>) -> ::core::fmt::Result {
        f.pad(self.name())
    }
}
impl ::core::str::FromStr for ClientStateId {
    type Err = ::fsm_core::UnknownState;
    fn from_str(name: &str) -> ::core::result::Result<Self, ::fsm_core::UnknownState> {
        ::fsm_core::runtime::parse_state(name)
    }
}
::fsm_core::__optional_traits!(ClientStateId, []);
