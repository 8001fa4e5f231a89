/// The `Cell` state machine.
///
/// | In | On | If | To |
/// |---|---|---|---|
/// | `Before` | `b' '` |  | stay |
/// | `Before` | `b'"'` |  | `Quoted` |
/// | `Quoted` | `b'"'` |  | `Closed` |
/// | `Quoted` | `many run @ _` |  | stay |
struct Cell {
    state: CellState,
}
/// The active state in `Cell`, with its data.
enum CellState {
    Before,
    Quoted,
    Closed,
}
impl Cell {
    /// Creates the machine and enters its initial state.
    pub const fn new(_: &mut ::fsm_core::runtime::Same<Vec<u8>>) -> Self {
        Self { state: CellState::Before }
    }
    /// Handles an event. If no transition takes it, it comes back in the outcome.
    #[inline]
    pub fn handle(
        &mut self,
        event: u8,
        text: &mut ::fsm_core::runtime::Same<Vec<u8>>,
    ) -> ::fsm_core::Outcome<u8> {
        let outcome = self.__handle(event, text);
        outcome
    }
    /// Handles each byte in turn, up to one that comes back. Says how many it took.
    #[inline]
    pub fn feed(
        &mut self,
        bytes: &[u8],
        text: &mut ::fsm_core::runtime::Same<Vec<u8>>,
    ) -> usize {
        let input = &mut ::fsm_core::runtime::Input::new(bytes);
        while let ::core::option::Option::Some(event) = input.take_byte() {
            let outcome = self.__take_bytes(event, input, text);
            if !outcome.is_handled() {
                return input.taken() - 1;
            }
        }
        input.taken()
    }
    /// Runs one frame: the timers due within `dt`, `on update`, then the `update` blocks.
    pub fn update(
        &mut self,
        dt: ::core::time::Duration,
        _: &mut ::fsm_core::runtime::Same<Vec<u8>>,
    ) {}
    /// Lets `dt` pass, and fires the timers due within it.
    pub fn advance(
        &mut self,
        dt: ::core::time::Duration,
        _: &mut ::fsm_core::runtime::Same<Vec<u8>>,
    ) {}
    #[inline(always)]
    fn __take_bytes(
        &mut self,
        mut event: u8,
        input: &mut ::fsm_core::runtime::Input<'_>,
        text: &mut ::fsm_core::runtime::Same<Vec<u8>>,
    ) -> ::fsm_core::Outcome<u8> {
        match self.state {
            CellState::Before => {
                loop {
                    match event {
                        b' ' => {
                            input.take_run(&Self::__IDLE_IN_BEFORE);
                            ::fsm_core::runtime::Transition.taken();
                            let ::core::option::Option::Some(next) = input.take_byte()
                            else { return ::fsm_core::Outcome::Stayed };
                            event = next;
                            continue;
                        }
                        b'"' => {
                            ::fsm_core::runtime::Transition.taken();
                            self.state = CellState::Quoted;
                            return ::fsm_core::Outcome::Transitioned;
                        }
                        _ => {}
                    }
                    break;
                }
            }
            CellState::Quoted => {
                loop {
                    match event {
                        b'"' => {
                            ::fsm_core::runtime::Transition.taken();
                            self.state = CellState::Closed;
                            return ::fsm_core::Outcome::Transitioned;
                        }
                        _ => {
                            let run = input.take_run(&Self::__RUN1_QUOTED);
                            ::fsm_core::runtime::Transition.taken();
                            text.extend_from_slice(run);
                            let ::core::option::Option::Some(next) = input.take_byte()
                            else { return ::fsm_core::Outcome::Stayed };
                            event = next;
                            continue;
                        }
                        _ => {}
                    }
                    break;
                }
            }
            _ => {}
        }
        ::fsm_core::Outcome::Unhandled(event)
    }
    #[inline]
    fn __handle(
        &mut self,
        event: u8,
        text: &mut ::fsm_core::runtime::Same<Vec<u8>>,
    ) -> ::fsm_core::Outcome<u8> {
        self.__take_bytes(event, &mut ::fsm_core::runtime::Input::only(&event), text)
    }
    const __IDLE_IN_BEFORE: ::fsm_core::runtime::ByteSet = {
        let mut set = ::fsm_core::runtime::ByteSetBuilder::EMPTY;
        while let ::core::option::Option::Some(byte) = set.next_byte() {
            match byte {
                b' ' => {
                    set.insert(byte);
                    continue;
                }
                _ => {}
            }
        }
        set.build()
    };
    const __RUN1_QUOTED: ::fsm_core::runtime::ByteSet = {
        let mut set = ::fsm_core::runtime::ByteSetBuilder::EMPTY;
        while let ::core::option::Option::Some(byte) = set.next_byte() {
            match byte {
                b'"' => {
                    continue;
                }
                _ => {}
            }
            match byte {
                _ => {
                    set.insert(byte);
                    continue;
                }
                _ => {}
            }
        }
        set.build()
    };
    /// The active state, with its data.
    pub fn state(&self) -> &CellState {
        &self.state
    }
    /// Whether the state is active, at any depth.
    #[inline]
    pub fn is_in(&self, id: CellStateId) -> bool {
        id
            == match self.state {
                CellState::Before => CellStateId::Before,
                CellState::Quoted => CellStateId::Quoted,
                CellState::Closed => CellStateId::Closed,
            }
    }
    /// The active states, in written order.
    pub fn active(&self) -> ::fsm_core::Active<'_, Self> {
        ::fsm_core::Active::of(self)
    }
    /// The time until the next timer fires.
    pub fn next_timeout(&self) -> ::core::option::Option<::core::time::Duration> {
        ::core::option::Option::None
    }
    /// Whether a final state directly in the machine has been entered.
    pub fn is_finished(&self) -> bool {
        ::core::matches!(self.state, CellState::Closed)
    }
    /// Whether a panic or a dropped future cut short a transition that owned a state's data.
    pub fn is_poisoned(&self) -> bool {
        false
    }
    /// Leaves the active states and enters the initial one. The machine's own fields stay.
    pub fn reset(&mut self, _: &mut ::fsm_core::runtime::Same<Vec<u8>>) {
        self.state = CellState::Before;
    }
    /// Runs every `exit`, and returns what is left.
    pub fn stop(mut self, _: &mut ::fsm_core::runtime::Same<Vec<u8>>) -> CellParts {
        self.into_parts()
    }
    /// Takes the machine apart, running no `exit`.
    pub fn into_parts(self) -> CellParts {
        CellParts { state: self.state }
    }
    /// Leaves the active states and enters the given ones, whatever the chart says.
    fn change_state(
        &mut self,
        state: CellState,
        _: &mut ::fsm_core::runtime::Same<Vec<u8>>,
    ) {
        self.state = state;
    }
    /// Makes a machine in this state. No block runs, and the timers start afresh.
    fn from_parts(parts: CellParts, _: &mut ::fsm_core::runtime::Same<Vec<u8>>) -> Self {
        let CellParts { state } = parts;
        Self { state }
    }
    /// The states and transitions as data, for diagrams and tests.
    pub const CHART: &'static ::fsm_core::Chart = {
        use ::fsm_core::runtime::chart::*;
        const DATA: Data = Data::new(
                &[
                    State::new("Cell").holding(3).starting_in(1),
                    State::new("Before"),
                    State::new("Quoted"),
                    State::new("Closed").of_kind(Kind::Final),
                ],
                &["b' '", "b'\"'", "_"],
                &[
                    Transition::on(1, 0, 0),
                    Transition::on(1, 1, 2),
                    Transition::on(2, 1, 3),
                    Transition::on(2, 0, 0)
                        .naming(
                            &[
                                Named {
                                    event: EventId(0),
                                    accepts: Accepts::All,
                                },
                                Named {
                                    event: EventId(1),
                                    accepts: Accepts::All,
                                },
                                Named {
                                    event: EventId(2),
                                    accepts: Accepts::All,
                                },
                            ],
                        )
                        .written("many run @ _"),
                ],
            )
            .of_patterns();
        &chart(&DATA, &states::<3>(&DATA), &transitions::<4>(&DATA))
    };
}
#[automatically_derived]
impl ::fsm_core::Machine for Cell {
    type StateId = CellStateId;
    const CHART: &'static ::fsm_core::Chart = Self::CHART;
    #[inline]
    fn is_in(&self, id: CellStateId) -> bool {
        Self::is_in(self, id)
    }
}
#[automatically_derived]
impl ::fsm_core::Status for Cell {
    fn is_finished(&self) -> bool {
        Self::is_finished(self)
    }
    fn is_idle(&self) -> bool {
        true
    }
}
#[automatically_derived]
impl<__S> ::fsm_core::Update<Vec<u8>, __S> for Cell {
    #[inline]
    fn update(&mut self, dt: ::core::time::Duration, ctx: &mut Vec<u8>, out: &mut __S) {
        Self::update(self, dt, ctx)
    }
    fn reset(&mut self, ctx: &mut Vec<u8>, out: &mut __S) {
        Self::reset(self, ctx)
    }
}
#[automatically_derived]
impl<__S> ::fsm_core::Handle<u8, Vec<u8>, __S> for Cell {
    #[inline]
    fn handle(
        &mut self,
        event: u8,
        ctx: &mut Vec<u8>,
        out: &mut __S,
    ) -> ::fsm_core::Outcome<u8> {
        Self::handle(self, event, ctx)
    }
}
#[doc(hidden)]
impl ::fsm_core::runtime::FamilyMember for Cell {
    type Kind = ::fsm_core::runtime::Kind<Self, ::fsm_core::runtime::child::Mutable>;
    type State = CellState;
    type Parts = CellParts;
    fn into_parts(self) -> CellParts {
        Self::into_parts(self)
    }
}
#[doc(hidden)]
impl<
    '__lent,
    __S,
    __P,
> ::fsm_core::runtime::Child<(), u8, (&'__lent mut Vec<u8>, &'__lent mut __S, __P)>
for Cell {
    fn start(
        (): (),
        (ctx, _, _): (&'__lent mut Vec<u8>, &'__lent mut __S, __P),
    ) -> ::core::option::Option<Self> {
        ::core::option::Option::Some(Self::new(ctx))
    }
    #[inline]
    fn handle(
        &mut self,
        event: u8,
        (ctx, _, _): (&'__lent mut Vec<u8>, &'__lent mut __S, __P),
    ) -> ::fsm_core::Outcome<u8> {
        Self::handle(self, event, ctx)
    }
}
/// `Cell` taken apart: its state and its own fields.
struct CellParts {
    pub state: CellState,
}
/// The states of `Cell` at any depth, without their data.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
enum CellStateId {
    Before,
    Quoted,
    Closed,
}
impl CellStateId {
    /// Every state, in written order.
    pub const ALL: &'static [Self] = &[Self::Before, Self::Quoted, Self::Closed];
    /// The state's name as written.
    pub const fn name(self) -> &'static str {
        const NAMES: &[&str] = &["Before", "Quoted", "Closed"];
        NAMES[self as usize]
    }
}
impl ::fsm_core::StateId for CellStateId {
    const ALL: &'static [Self] = Self::ALL;
    fn name(self) -> &'static str {
        Self::name(self)
    }
    fn index(self) -> usize {
        self as usize
    }
}
impl ::core::fmt::Display for CellStateId {
    fn fmt(&self, f: &mut ::core::fmt::Formatter<'_>) -> ::core::fmt::Result {
        f.pad(self.name())
    }
}
impl ::core::str::FromStr for CellStateId {
    type Err = ::fsm_core::UnknownState;
    fn from_str(name: &str) -> ::core::result::Result<Self, ::fsm_core::UnknownState> {
        ::fsm_core::runtime::parse_state(name)
    }
}
::fsm_core::__optional_traits!(CellStateId, []);
