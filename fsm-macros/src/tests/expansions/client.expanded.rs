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
/// `Client` taken apart: its state and its own fields.
pub struct ClientParts {
    /// The active state.
    pub state: ClientState,
    /// The machine's `received` field.
    pub received: usize,
}
impl Client {
    /// Creates the machine and enters its initial state.
    pub async fn new(net: &mut Network) -> Self {
        let received: usize = 0;
        let mut machine = Self {
            state: ::core::option::Option::Some(ClientState::Offline),
            received,
            timers: ::fsm_core::runtime::Timers::stopped(),
        };
        machine.__settle(net).await;
        machine
    }
    /// Offers an event to the active states. One that isn't taken comes back.
    #[inline]
    pub async fn handle<'a>(
        &mut self,
        event: ClientEvent<'a>,
        net: &mut Network,
    ) -> ::fsm_core::Outcome<ClientEvent<'a>> {
        if self.state.is_none() {
            ::fsm_core::runtime::poisoned("Client")
        }
        self.__settle(net).await;
        let outcome = self.__handle(event, net).await;
        self.__settle(net).await;
        outcome
    }
    /// Runs one frame: the timers due within `dt`, `on update`, then the `update` blocks.
    #[inline]
    pub async fn update(&mut self, dt: ::core::time::Duration, net: &mut Network) {
        if self.state.is_none() {
            ::fsm_core::runtime::poisoned("Client")
        }
        self.__settle(net).await;
        self.__advance(dt, net).await;
    }
    /// Lets `dt` pass, and fires the timers due within it.
    #[inline]
    pub async fn advance(&mut self, dt: ::core::time::Duration, net: &mut Network) {
        if self.state.is_none() {
            ::fsm_core::runtime::poisoned("Client")
        }
        self.__settle(net).await;
        self.__advance(dt, net).await;
    }
    /// The active state, with its data.
    #[inline]
    pub fn state(&self) -> &ClientState {
        match &self.state {
            ::core::option::Option::Some(state) => state,
            ::core::option::Option::None => ::fsm_core::runtime::poisoned("Client"),
        }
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
        if self.state.is_none() {
            ::fsm_core::runtime::poisoned("Client")
        }
        ::fsm_core::Active::of(self)
    }
    /// The time until the next timer fires.
    #[inline]
    pub fn next_timeout(&self) -> ::core::option::Option<::core::time::Duration> {
        if self.state.is_none() {
            ::fsm_core::runtime::poisoned("Client")
        }
        self.timers.next_timeout()
    }
    /// Whether a final state directly in the machine has been entered.
    #[inline]
    pub fn is_finished(&self) -> bool {
        if self.state.is_none() {
            ::fsm_core::runtime::poisoned("Client")
        }
        ::core::matches!(self.state, ::core::option::Option::Some(ClientState::Closed))
    }
    /// Whether a panic or a dropped future cut short a transition that owned a state's data.
    pub fn is_poisoned(&self) -> bool {
        self.state.is_none()
    }
    /// Leaves the active states and enters the initial one. The machine's own fields stay.
    pub async fn reset(&mut self, net: &mut Network) {
        self.__exit_inside_client(net).await;
        self.timers.stop(0..1);
        self.state = ::core::option::Option::Some(ClientState::Offline);
        self.__settle(net).await;
    }
    /// Runs every `exit`, and returns what is left.
    pub async fn stop(mut self, net: &mut Network) -> ClientParts {
        if self.state.is_none() {
            ::fsm_core::runtime::poisoned("Client")
        }
        self.__exit_inside_client(net).await;
        self.into_parts()
    }
    /// Takes the machine apart, running no `exit`.
    pub fn into_parts(self) -> ClientParts {
        if self.state.is_none() {
            ::fsm_core::runtime::poisoned("Client")
        }
        let ::core::option::Option::Some(state) = self.state else {
            ::core::unreachable!()
        };
        ClientParts {
            state,
            received: self.received,
        }
    }
    /// Leaves the active states and enters the given ones, whatever the chart says.
    async fn change_state(&mut self, state: ClientState, net: &mut Network) {
        self.__exit_inside_client(net).await;
        self.timers.stop(0..1);
        self.state = ::core::option::Option::Some(state);
        self.__enter_inside_client(net).await;
        self.__settle(net).await;
    }
    /// Resumes with no action run and the timers started afresh.
    async fn from_parts(parts: ClientParts, _net: &mut Network) -> Self {
        let ClientParts { state, received } = parts;
        let mut machine = Self {
            state: ::core::option::Option::Some(state),
            received,
            timers: ::fsm_core::runtime::Timers::stopped(),
        };
        if machine.is_in(ClientStateId::Waiting) {
            machine.timers.start(0, machine.__delay0_waiting());
        }
        if machine.is_in(ClientStateId::Busy) {
            machine.timers.start(0, ::core::time::Duration::from_secs(2));
        }
        machine
    }
    #[inline]
    async fn __handle<'a>(
        &mut self,
        event: ClientEvent<'a>,
        net: &mut Network,
    ) -> ::fsm_core::Outcome<ClientEvent<'a>> {
        let mut rejected = false;
        if self.is_finished() {
            return ::fsm_core::Outcome::Unhandled(event);
        }
        match self.state {
            ::core::option::Option::Some(ClientState::Offline) => {
                match event {
                    ClientEvent::Connect => {
                        self.state = ::core::option::Option::Some(ClientState::Dialing {
                            attempt: 0,
                        });
                        return ::fsm_core::Outcome::Transitioned;
                    }
                    _ => {}
                }
            }
            ::core::option::Option::Some(ClientState::Online { .. }) => {
                match event {
                    ClientEvent::Data(
                        bytes,
                    ) if !bytes.is_empty()
                        || {
                            rejected = true;
                            false
                        } => {
                        let Self { ref mut received, .. } = *self;
                        let ::core::option::Option::Some(
                            ClientState::Online { state: ref mut slot, .. },
                        ) = self.state else { ::core::unreachable!() };
                        *received += bytes.len();
                        self.timers.stop(0..1);
                        *slot = ClientOnlineState::Busy;
                        self.__enter_busy(net).await;
                        return ::fsm_core::Outcome::Transitioned;
                    }
                    ClientEvent::Lost => {
                        self.__exit_online(net).await;
                        {
                            let old = self.state.take();
                            let ::core::option::Option::Some(
                                ClientState::Online { mut socket, .. },
                            ) = old else { ::core::unreachable!() };
                            net.close(socket).await;
                            self.timers.stop(0..1);
                            self.state = ::core::option::Option::Some(ClientState::Dialing {
                                attempt: 0,
                            });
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
                self.__exit_inside_client(net).await;
                self.timers.stop(0..1);
                self.state = ::core::option::Option::Some(ClientState::Closed);
                return ::fsm_core::Outcome::Transitioned;
            }
            _ => {}
        }
        if rejected {
            ::fsm_core::Outcome::Rejected(event)
        } else {
            ::fsm_core::Outcome::Unhandled(event)
        }
    }
    #[inline]
    async fn __always(&mut self, net: &mut Network) -> bool {
        match self.state {
            ::core::option::Option::Some(ClientState::Dialing { .. }) => {
                let arm;
                {
                    let ::core::option::Option::Some(
                        ClientState::Dialing { ref mut attempt },
                    ) = self.state else { ::core::unreachable!() };
                    arm = match net.dial().await {
                        Ok(socket) => {
                            self.state = ::core::option::Option::Some(ClientState::Online {
                                socket,
                                state: ClientOnlineState::Idle,
                            });
                            0
                        }
                        Err(_) if *attempt < 5 => {
                            {
                                let old = self.state.take();
                                let ::core::option::Option::Some(
                                    ClientState::Dialing { mut attempt },
                                ) = old else { ::core::unreachable!() };
                                self.state = ::core::option::Option::Some(ClientState::Waiting {
                                    attempt,
                                });
                            }
                            1
                        }
                        Err(_) => {
                            self.state = ::core::option::Option::Some(
                                ClientState::Offline,
                            );
                            2
                        }
                    };
                }
                match arm {
                    0 => {
                        self.__enter_online(net).await;
                        return true;
                    }
                    1 => {
                        self.__enter_waiting(net).await;
                        return true;
                    }
                    _ => {
                        return true;
                    }
                }
            }
            _ => {}
        }
        false
    }
    #[inline]
    async fn __settle(&mut self, net: &mut Network) {
        for _ in 0..1025usize {
            if self.is_finished() {
                return;
            }
            if self.__always(net).await {
                continue;
            }
            return;
        }
        ::fsm_core::runtime::never_settles("Client", 1024)
    }
    #[inline]
    async fn __advance(&mut self, dt: ::core::time::Duration, net: &mut Network) {
        let mut dt = ::fsm_core::runtime::Time::of(dt);
        let mut stall = ::fsm_core::runtime::Stall::new(dt);
        while let ::core::option::Option::Some(slot) = self.timers.next_due(&mut dt) {
            if stall.count(dt) > 1025 {
                ::fsm_core::runtime::never_settles("Client", 1024)
            }
            self.__fire(slot, net).await;
            self.timers.spend(slot);
            self.__settle(net).await;
        }
    }
    #[inline]
    async fn __fire(&mut self, slot: usize, _net: &mut Network) {
        match self.state {
            ::core::option::Option::Some(ClientState::Waiting { .. }) => {
                let old = self.state.take();
                let ::core::option::Option::Some(ClientState::Waiting { mut attempt }) = old
                else { ::core::unreachable!() };
                let next = ClientState::Dialing {
                    attempt: attempt + 1,
                };
                self.timers.stop(0..1);
                self.state = ::core::option::Option::Some(next);
            }
            ::core::option::Option::Some(
                ClientState::Online { state: ClientOnlineState::Busy, .. },
            ) => {
                let ::core::option::Option::Some(
                    ClientState::Online { state: ref mut slot, .. },
                ) = self.state else { ::core::unreachable!() };
                self.timers.stop(0..1);
                *slot = ClientOnlineState::Idle;
            }
            _ => {}
        }
    }
    #[inline]
    fn __delay0_waiting(&self) -> ::core::time::Duration {
        let ::core::option::Option::Some(ClientState::Waiting { ref attempt }) = self
            .state else { ::core::unreachable!() };
        Duration::from_millis(100 << *attempt)
    }
    #[inline]
    async fn __enter_inside_client(&mut self, net: &mut Network) {
        match self.state {
            ::core::option::Option::Some(ClientState::Waiting { .. }) => {
                self.__enter_waiting(net).await;
            }
            ::core::option::Option::Some(ClientState::Online { .. }) => {
                self.__enter_online(net).await;
                self.__enter_inside_online(net).await;
            }
            _ => {}
        }
    }
    #[inline]
    async fn __exit_inside_client(&mut self, net: &mut Network) {
        match self.state {
            ::core::option::Option::Some(ClientState::Online { .. }) => {
                self.__exit_online(net).await;
            }
            _ => {}
        }
    }
    #[inline]
    async fn __enter_waiting(&mut self, _net: &mut Network) {
        self.timers.start(0, self.__delay0_waiting());
    }
    #[inline]
    async fn __enter_online(&mut self, net: &mut Network) {
        net.led(true);
    }
    #[inline]
    async fn __enter_inside_online(&mut self, net: &mut Network) {
        match self.state {
            ::core::option::Option::Some(
                ClientState::Online { state: ClientOnlineState::Busy, .. },
            ) => {
                self.__enter_busy(net).await;
            }
            _ => {}
        }
    }
    #[inline]
    async fn __exit_online(&mut self, net: &mut Network) {
        net.led(false);
    }
    #[inline]
    async fn __enter_busy(&mut self, _net: &mut Network) {
        self.timers.start(0, ::core::time::Duration::from_secs(2));
    }
    /// The states and transitions as data, for diagrams and tests.
    pub const CHART: &'static ::fsm_core::Chart = {
        use ::fsm_core::chart::{Chart, State, Transition};
        &Chart::new(
            State::new("Client").starting_in("Offline"),
            &[
                State::new("Offline"),
                State::new("Dialing"),
                State::new("Waiting"),
                State::new("Online").starting_in("Idle"),
                State::new("Idle").inside("Online"),
                State::new("Busy").inside("Online"),
                State::end("Closed"),
            ],
            &["Connect", "Data", "Lost", "Quit"],
            &[
                Transition::on("", "Quit", "Closed"),
                Transition::on("Offline", "Connect", "Dialing"),
                Transition::always("Dialing", "Online")
                    .first_arm("net.dial().await is Ok(socket)"),
                Transition::always("Dialing", "Waiting")
                    .next_arm("net.dial().await is Err(_) if *attempt < 5"),
                Transition::always("Dialing", "Offline")
                    .next_arm("net.dial().await is Err(_)"),
                Transition::after(
                    "Waiting",
                    "Duration::from_millis(100 << *attempt)",
                    "Dialing",
                ),
                Transition::on("Online", "Data(bytes)", "Busy")
                    .naming("Data")
                    .guarded("!bytes.is_empty()"),
                Transition::on("Online", "Lost", "Dialing"),
                Transition::after("Busy", "2s", "Idle"),
            ],
        )
    };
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
#[automatically_derived]
impl ::fsm_core::StateId for ClientStateId {
    const ALL: &'static [Self] = Self::ALL;
    fn name(self) -> &'static str {
        Self::name(self)
    }
    fn index(self) -> usize {
        self as usize
    }
}
#[automatically_derived]
impl ::core::fmt::Display for ClientStateId {
    fn fmt(&self, f: &mut ::core::fmt::Formatter<'_>) -> ::core::fmt::Result {
        f.pad(self.name())
    }
}
#[automatically_derived]
impl ::core::str::FromStr for ClientStateId {
    type Err = ::fsm_core::UnknownState;
    fn from_str(name: &str) -> ::core::result::Result<Self, ::fsm_core::UnknownState> {
        ::fsm_core::runtime::parse_state(name)
    }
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
                self.state, ::core::option::Option::Some(ClientState::Dialing { .. })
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
impl ::fsm_core::AsyncUpdate<Network> for Client {
    #[inline]
    async fn update(&mut self, dt: ::core::time::Duration, ctx: &mut Network) {
        Self::update(self, dt, ctx).await
    }
    async fn reset(&mut self, ctx: &mut Network) {
        Self::reset(self, ctx).await
    }
}
#[automatically_derived]
impl<'a> ::fsm_core::AsyncHandle<ClientEvent<'a>, Network> for Client {
    #[inline]
    async fn handle(
        &mut self,
        event: ClientEvent<'a>,
        ctx: &mut Network,
    ) -> ::fsm_core::Outcome<ClientEvent<'a>> {
        Self::handle(self, event, ctx).await
    }
}
