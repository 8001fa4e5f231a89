/// A client that redials with back-off.
///
/// | In | On | If | To |
/// |---|---|---|---|
/// | any state | `Quit` |  | `Closed` |
/// | `Offline` | `Connect` |  | `Dialing` |
/// | `Dialing` | `always` | `net.dial().await is Ok(socket)` | `Online` |
/// | `Dialing` | `always` | `net.dial().await is Err(_) if *attempt < 5` | `Waiting` |
/// | `Dialing` | `always` | `net.dial().await is Err(_)` | `Offline` |
/// | `Waiting` | `after Duration::from_millis(100 << *attempt)` |  | `Dialing` |
/// | `Online` | `Data(bytes)` | `!bytes.is_empty()` | `Busy` |
/// | `Online` | `Lost` |  | `Dialing` |
/// | `Busy` | `after 2s` |  | `Idle` |
#[derive(Debug)]
pub struct Client {
    state: ::core::option::Option<ClientState>,
    /// The `received` field.
    pub received: usize,
    timers: ::fsm_core::runtime::Timers<1>,
}
/// The active state in `Client`, with its data.
#[derive(Debug)]
pub enum ClientState {
    /// The `Offline` state.
    Offline,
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
        /// The active state inside.
        state: ClientOnlineState,
    },
    /// The `Closed` state.
    Closed,
}
/// The active state in `Online`, with its data.
#[derive(Debug)]
pub enum ClientOnlineState {
    /// The `Idle` state.
    Idle,
    /// The `Busy` state.
    Busy,
}
/// The events of `Client`.
#[derive(Debug)]
pub enum ClientEvent<'a> {
    /// The `Connect` event.
    Connect,
    /// The `Data` event.
    Data(&'a [u8]),
    /// The `Lost` event.
    Lost,
    /// The `Quit` event.
    Quit,
}
const _: () = {
    use ::fsm_core::runtime::StateOption as _;
    impl Client {
        /// Creates the machine and enters its initial state.
        pub async fn new(_: &mut Network) -> Self {
            let received: usize = 0;
            Self {
                state: ::core::option::Option::Some(ClientState::Offline),
                received,
                timers: ::fsm_core::runtime::Timers::<1>::stopped(),
            }
        }
        /// Handles an event. If no transition takes it, it comes back in the outcome.
        #[inline]
        pub async fn handle<'a>(
            &mut self,
            event: ClientEvent<'a>,
            net: &mut Network,
        ) -> ::fsm_core::Outcome<ClientEvent<'a>> {
            self.state.check("Client", ::fsm_core::runtime::PoisonedBy::Anything);
            self.__settle(net).await;
            let outcome = self.__handle(event, net).await;
            self.__settle(net).await;
            outcome
        }
        /// Runs one frame: the timers due within `dt`, `on update`, then the `update` blocks.
        #[inline]
        pub async fn update(&mut self, dt: ::core::time::Duration, net: &mut Network) {
            self.state.check("Client", ::fsm_core::runtime::PoisonedBy::Anything);
            self.__settle(net).await;
            self.__advance(dt, net).await;
        }
        /// Lets `dt` pass, and fires the timers due within it.
        #[inline]
        pub async fn advance(&mut self, dt: ::core::time::Duration, net: &mut Network) {
            self.state.check("Client", ::fsm_core::runtime::PoisonedBy::Anything);
            self.__settle(net).await;
            self.__advance(dt, net).await;
        }
        #[inline]
        fn __handle<'a>(
            &mut self,
            event: ClientEvent<'a>,
            net: &mut Network,
        ) -> impl ::core::future::Future<Output = ::fsm_core::Outcome<ClientEvent<'a>>> {
            async move {
                let mut refusal = ::fsm_core::runtime::Refusal::NONE;
                if self.is_finished() {
                    return ::fsm_core::Outcome::Unhandled(event);
                }
                match *self.state.live_mut() {
                    ClientState::Offline => {
                        match event {
                            ClientEvent::Connect => {
                                ::fsm_core::runtime::Transition.taken();
                                *self.state.live_mut() = ClientState::Dialing {
                                    attempt: 0,
                                };
                                return ::fsm_core::Outcome::Transitioned;
                            }
                            _ => {}
                        }
                    }
                    ClientState::Online { state: ref mut in_online, .. } => {
                        match event {
                            ClientEvent::Data(
                                bytes,
                            ) if !bytes.is_empty() || refusal.note() => {
                                ::fsm_core::runtime::Transition.taken();
                                let Self { ref mut received, .. } = *self;
                                *received += bytes.len();
                                self.timers.stop(0..1);
                                *in_online = ClientOnlineState::Busy;
                                self.timers.start(0, ::core::time::Duration::from_secs(2));
                                return ::fsm_core::Outcome::Transitioned;
                            }
                            ClientEvent::Lost => {
                                Self::__exit_online(net);
                                ::fsm_core::runtime::Transition.taken();
                                if let ClientState::Online { mut socket, .. } = self
                                    .state
                                    .take_out()
                                {
                                    net.close(socket).await;
                                    self.timers.stop(0..1);
                                    self.state.put(ClientState::Dialing { attempt: 0 });
                                }
                                return ::fsm_core::Outcome::Transitioned;
                            }
                            _ => {}
                        }
                    }
                    _ => {}
                }
                match event {
                    ClientEvent::Quit => {
                        self.__exit_inside_client(net);
                        ::fsm_core::runtime::Transition.taken();
                        self.timers.stop(0..1);
                        *self.state.live_mut() = ClientState::Closed;
                        return ::fsm_core::Outcome::Transitioned;
                    }
                    _ => {}
                }
                refusal.outcome(event)
            }
        }
        #[inline]
        fn __fire(
            &mut self,
            slot: usize,
            net: &mut Network,
        ) -> impl ::core::future::Future<Output = ()> {
            async move {
                match *self.state.live_mut() {
                    ClientState::Waiting { .. } => {
                        ::fsm_core::runtime::Transition.taken();
                        if let ClientState::Waiting { mut attempt } = self
                            .state
                            .take_out()
                        {
                            let next = ClientState::Dialing {
                                attempt: attempt + 1,
                            };
                            self.timers.stop(0..1);
                            self.state.put(next);
                        }
                    }
                    ClientState::Online { state: ref mut in_online, .. } => {
                        if let ClientOnlineState::Busy = *in_online {
                            ::fsm_core::runtime::Transition.taken();
                            self.timers.stop(0..1);
                            *in_online = ClientOnlineState::Idle;
                        }
                    }
                    _ => {}
                }
                self.timers.mark_fired(slot);
                self.__settle(net).await;
            }
        }
        #[inline]
        fn __exit_inside_client(&mut self, net: &mut Network) {
            if let ClientState::Online { .. } = *self.state.live() {
                Self::__exit_online(net);
            }
        }
        #[inline]
        fn __enter_online(net: &mut Network) {
            net.led(true);
        }
        #[inline]
        fn __exit_online(net: &mut Network) {
            net.led(false);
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
            net: &mut Network,
        ) -> impl ::core::future::Future<Output = ()> {
            async move {
                loop {
                    if self.is_finished() {
                        return;
                    }
                    if let ClientState::Dialing { ref mut attempt } = *self
                        .state
                        .live_mut()
                    {
                        let arm = match net.dial().await {
                            Ok(socket) => {
                                ::fsm_core::runtime::Transition.taken();
                                *self.state.live_mut() = ClientState::Online {
                                    socket,
                                    state: ClientOnlineState::Idle,
                                };
                                0
                            }
                            Err(_) if *attempt < 5 => {
                                ::fsm_core::runtime::Transition.taken();
                                if let ClientState::Dialing { mut attempt } = self
                                    .state
                                    .take_out()
                                {
                                    self.state.put(ClientState::Waiting { attempt });
                                }
                                1
                            }
                            Err(_) => {
                                ::fsm_core::runtime::Transition.taken();
                                *self.state.live_mut() = ClientState::Offline;
                                2
                            }
                        };
                        match arm {
                            0 => {
                                Self::__enter_online(net);
                            }
                            1 => {
                                self.timers.start(0, self.__delay0_waiting());
                            }
                            _ => {}
                        }
                        continue;
                    }
                    return;
                }
            }
        }
        #[inline]
        async fn __advance(&mut self, dt: ::core::time::Duration, net: &mut Network) {
            let mut dt = ::fsm_core::runtime::Time::of(dt);
            let mut stall = ::fsm_core::runtime::Stall::new(dt);
            while let ::core::option::Option::Some(slot) = self.timers.next_due(&mut dt)
            {
                stall.count(dt, self, slot, "Client", 1024, 1);
                self.__fire(slot, net).await;
            }
        }
        /// The active state, with its data.
        #[inline]
        pub fn state(&self) -> &ClientState {
            self.state.check("Client", ::fsm_core::runtime::PoisonedBy::Anything)
        }
        /// Whether the state is active, at any depth.
        #[inline]
        pub fn is_in(&self, id: ClientStateId) -> bool {
            let leaf = match self.state() {
                ClientState::Offline => ClientStateId::Offline,
                ClientState::Dialing { .. } => ClientStateId::Dialing,
                ClientState::Waiting { .. } => ClientStateId::Waiting,
                ClientState::Online { state: ClientOnlineState::Idle, .. } => {
                    ClientStateId::Idle
                }
                ClientState::Online { state: ClientOnlineState::Busy, .. } => {
                    ClientStateId::Busy
                }
                ClientState::Closed => ClientStateId::Closed,
            };
            match id {
                ClientStateId::Online => {
                    (ClientStateId::Idle..=ClientStateId::Busy).contains(&leaf)
                }
                _ => id == leaf,
            }
        }
        /// The active states, in written order.
        pub fn active(&self) -> ::fsm_core::Active<'_, Self> {
            self.state.check("Client", ::fsm_core::runtime::PoisonedBy::Anything);
            ::fsm_core::Active::of(self)
        }
        /// The time until the next timer fires.
        #[inline]
        pub fn next_timeout(&self) -> ::core::option::Option<::core::time::Duration> {
            self.state.check("Client", ::fsm_core::runtime::PoisonedBy::Anything);
            self.timers.next_timeout()
        }
        /// Whether a final state directly in the machine has been entered.
        #[inline]
        pub fn is_finished(&self) -> bool {
            self.state.check("Client", ::fsm_core::runtime::PoisonedBy::Anything);
            ::core::matches!(* self.state.live(), ClientState::Closed)
        }
        /// Whether a panic or a dropped future cut short a transition that owned a state's data.
        pub fn is_poisoned(&self) -> bool {
            self.state.is_poisoned()
        }
        /// Leaves the active states and enters the initial one. The machine's own fields stay.
        pub async fn reset(&mut self, net: &mut Network) {
            if !self.state.is_poisoned() {
                self.__exit_inside_client(net);
            }
            self.timers.stop(0..1);
            self.state.put(ClientState::Offline);
            self.__settle(net).await;
        }
        /// Runs every `exit`, and returns what is left.
        pub async fn stop(mut self, net: &mut Network) -> ClientParts {
            self.state.check("Client", ::fsm_core::runtime::PoisonedBy::Anything);
            self.__exit_inside_client(net);
            self.into_parts()
        }
        /// Takes the machine apart, running no `exit`.
        pub fn into_parts(self) -> ClientParts {
            ClientParts {
                state: self
                    .state
                    .into_state("Client", ::fsm_core::runtime::PoisonedBy::Anything),
                received: self.received,
            }
        }
        /// Leaves the active states and enters the given ones, whatever the chart says.
        async fn change_state(&mut self, state: ClientState, net: &mut Network) {
            if !self.state.is_poisoned() {
                self.__exit_inside_client(net);
            }
            self.timers.stop(0..1);
            self.state.put(state);
            match *self.state.live() {
                ClientState::Waiting { .. } => {
                    self.timers.start(0, self.__delay0_waiting());
                }
                ClientState::Online { .. } => {
                    Self::__enter_online(net);
                    if let ClientState::Online { state: ClientOnlineState::Busy, .. } = *self
                        .state
                        .live()
                    {
                        self.timers.start(0, ::core::time::Duration::from_secs(2));
                    }
                }
                _ => {}
            }
            self.__settle(net).await;
        }
        /// Makes a machine in this state. No block runs, and the timers start afresh.
        async fn from_parts(parts: ClientParts, _: &mut Network) -> Self {
            let ClientParts { state, received } = parts;
            let mut machine = Self {
                state: ::core::option::Option::Some(state),
                received,
                timers: ::fsm_core::runtime::Timers::<1>::stopped(),
            };
            match *machine.state.live() {
                ClientState::Waiting { .. } => {
                    machine.timers.start(0, machine.__delay0_waiting());
                }
                ClientState::Online { state: ref in_online, .. } => {
                    if let ClientOnlineState::Busy = *in_online {
                        machine.timers.start(0, ::core::time::Duration::from_secs(2));
                    }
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
                    State::new("Client").holding(7).starting_in(1),
                    State::new("Offline"),
                    State::new("Dialing"),
                    State::new("Waiting"),
                    State::new("Online").holding(2).starting_in(5),
                    State::new("Idle").inside(4),
                    State::new("Busy").inside(4),
                    State::new("Closed").of_kind(Kind::Final),
                ],
                &["Connect", "Data", "Lost", "Quit"],
                &[
                    Transition::on(0, 3, 7),
                    Transition::on(1, 0, 2),
                    Transition::new(2, Trigger::Always, 0)
                        .branching(
                            &[
                                Branch::arm("net.dial().await is Ok(socket)", 4),
                                Branch::arm(
                                    "net.dial().await is Err(_) if *attempt < 5",
                                    3,
                                ),
                                Branch::arm("net.dial().await is Err(_)", 1),
                            ],
                        ),
                    Transition::after(3, "Duration::from_millis(100 << *attempt)", 2),
                    Transition::on(4, 1, 6)
                        .written("Data(bytes)")
                        .guarded("!bytes.is_empty()"),
                    Transition::on(4, 2, 2),
                    Transition::after(6, "2s", 5),
                ],
            );
            &chart(&DATA, &states::<7>(&DATA), &transitions::<9>(&DATA))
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
                && !::core::matches!(* self.state.live(), ClientState::Dialing { .. })
        }
        fn next_timeout(&self) -> ::core::option::Option<::core::time::Duration> {
            Self::next_timeout(self)
        }
        fn pass_time(&mut self, dt: ::core::time::Duration) {
            self.timers.pass(dt);
        }
    }
    #[automatically_derived]
    impl<__S> ::fsm_core::AsyncUpdate<Network, __S> for Client {
        #[inline]
        async fn update(
            &mut self,
            dt: ::core::time::Duration,
            ctx: &mut Network,
            out: &mut __S,
        ) {
            Self::update(self, dt, ctx).await
        }
        async fn reset(&mut self, ctx: &mut Network, out: &mut __S) {
            Self::reset(self, ctx).await
        }
    }
    #[automatically_derived]
    impl<'a, __S> ::fsm_core::AsyncHandle<ClientEvent<'a>, Network, __S> for Client {
        #[inline]
        async fn handle(
            &mut self,
            event: ClientEvent<'a>,
            ctx: &mut Network,
            out: &mut __S,
        ) -> ::fsm_core::Outcome<ClientEvent<'a>> {
            Self::handle(self, event, ctx).await
        }
    }
    #[doc(hidden)]
    impl ::fsm_core::runtime::FamilyMember for Client {
        type Kind = ::fsm_core::runtime::Kind<
            Self,
            ::fsm_core::runtime::child::Mutable,
            ::fsm_core::runtime::child::Async,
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
        const MAY_STALL: bool = true;
        #[inline]
        fn query(&self, query: &mut ::fsm_core::runtime::child::family::Query<'_>) {
            query.timers(&self.timers);
        }
        #[inline]
        fn apply(&mut self, command: ::fsm_core::runtime::child::family::Command<'_>) {
            command.timers(&mut self.timers);
        }
        fn timer_text(&self, slot: usize) -> &'static str {
            if slot == 0 && self.is_in(ClientStateId::Waiting) {
                return "`after Duration::from_millis(100 << *attempt)` in `Waiting`";
            }
            "a timer"
        }
    }
    #[doc(hidden)]
    impl<
        'a,
        '__lent,
        __S,
        __P,
    > ::fsm_core::runtime::Child<
        (),
        ClientEvent<'a>,
        (&'__lent mut Network, &'__lent mut __S, __P),
    > for Client {
        async fn start_async(
            (): (),
            (ctx, _, _): (&'__lent mut Network, &'__lent mut __S, __P),
        ) -> ::core::option::Option<Self> {
            ::core::option::Option::Some(Self::new(ctx).await)
        }
        #[inline]
        async fn handle_async(
            &mut self,
            event: ClientEvent<'a>,
            (ctx, _, _): (&'__lent mut Network, &'__lent mut __S, __P),
        ) -> ::fsm_core::Outcome<ClientEvent<'a>> {
            Self::handle(self, event, ctx).await
        }
        #[inline]
        async fn work_async(
            &mut self,
            part: ::fsm_core::runtime::CallPart,
            (net, _, _): (&'__lent mut Network, &'__lent mut __S, __P),
        ) {
            if let ::fsm_core::runtime::CallPart::Open = part {
                self.state.check("Client", ::fsm_core::runtime::PoisonedBy::Anything);
                self.__settle(net).await;
            }
            if let ::fsm_core::runtime::CallPart::Fire = part {
                if let ::core::option::Option::Some(slot) = self.timers.take_due() {
                    self.__fire(slot, net).await;
                }
            }
            if let ::fsm_core::runtime::CallPart::Leave = part {
                if !self.state.is_poisoned() {
                    self.__exit_inside_client(net);
                }
            }
            if let ::fsm_core::runtime::CallPart::Recover = part {
                if Self::is_poisoned(self) {
                    Self::reset(self, net).await;
                }
            }
        }
    }
};
/// `Client` taken apart: its state and its own fields.
pub struct ClientParts {
    /// The active state.
    pub state: ClientState,
    /// The machine's `received` field.
    pub received: usize,
}
/// The states of `Client` at any depth, without their data.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum ClientStateId {
    /// The `Offline` state.
    Offline,
    /// The `Dialing` state.
    Dialing,
    /// The `Waiting` state.
    Waiting,
    /// The `Online` state.
    Online,
    /// The `Idle` state.
    Idle,
    /// The `Busy` state.
    Busy,
    /// The `Closed` state.
    Closed,
}
impl ClientStateId {
    /// Every state, in written order.
    pub const ALL: &'static [Self] = &[
        Self::Offline,
        Self::Dialing,
        Self::Waiting,
        Self::Online,
        Self::Idle,
        Self::Busy,
        Self::Closed,
    ];
    /// The state's name as written.
    pub const fn name(self) -> &'static str {
        const NAMES: &[&str] = &[
            "Offline",
            "Dialing",
            "Waiting",
            "Online",
            "Idle",
            "Busy",
            "Closed",
        ];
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
