/// A door that locks with a code.
///
/// | In | On | If | To |
/// |---|---|---|---|
/// | `Closed` | `Open` |  | `Opened` |
/// | `Closed` | `Lock(code)` |  | `Locked` |
/// | `Opened` | `Close` |  | `Closed` |
/// | `Locked` | `Unlock(tried)` | `tried == *code` | `Closed` |
pub struct Door {
    state: DoorState,
}
/// The active state in `Door`, with its data.
pub enum DoorState {
    /// The `Closed` state.
    Closed,
    /// The `Opened` state.
    Opened,
    /// The `Locked` state.
    Locked {
        /// The `code` field.
        code: u16,
    },
}
/// The events of `Door`.
#[derive(Debug)]
pub enum DoorEvent {
    /// The `Open` event.
    Open,
    /// The `Close` event.
    Close,
    /// The `Lock` event.
    Lock(u16),
    /// The `Unlock` event.
    Unlock(u16),
}
impl Door {
    /// Creates the machine and enters its initial state.
    pub const fn new() -> Self {
        Self { state: DoorState::Closed }
    }
    /// Handles an event. If no transition takes it, it comes back in the outcome.
    #[inline]
    pub fn handle(&mut self, event: DoorEvent) -> ::fsm_core::Outcome<DoorEvent> {
        let mut refusal = ::fsm_core::runtime::Refusal::NONE;
        match self.state {
            DoorState::Closed => {
                match event {
                    DoorEvent::Open => {
                        ::fsm_core::runtime::Transition.taken();
                        self.state = DoorState::Opened;
                        Self::__enter_opened();
                        return ::fsm_core::Outcome::Transitioned;
                    }
                    DoorEvent::Lock(code) => {
                        ::fsm_core::runtime::Transition.taken();
                        self.state = DoorState::Locked { code };
                        return ::fsm_core::Outcome::Transitioned;
                    }
                    _ => {}
                }
            }
            DoorState::Opened => {
                match event {
                    DoorEvent::Close => {
                        Self::__exit_opened();
                        ::fsm_core::runtime::Transition.taken();
                        self.state = DoorState::Closed;
                        return ::fsm_core::Outcome::Transitioned;
                    }
                    _ => {}
                }
            }
            DoorState::Locked { ref code } => {
                match event {
                    DoorEvent::Unlock(tried) if tried == *code || refusal.note() => {
                        ::fsm_core::runtime::Transition.taken();
                        self.state = DoorState::Closed;
                        return ::fsm_core::Outcome::Transitioned;
                    }
                    _ => {}
                }
            }
        }
        refusal.outcome(event)
    }
    /// Runs one frame: the timers due within `dt`, `on update`, then the `update` blocks.
    pub fn update(&mut self, dt: ::core::time::Duration) {}
    /// Lets `dt` pass, and fires the timers due within it.
    pub fn advance(&mut self, dt: ::core::time::Duration) {}
    #[inline]
    fn __exit_inside_door(&mut self) {
        if let DoorState::Opened = self.state {
            Self::__exit_opened();
        }
    }
    #[inline]
    fn __enter_opened() {
        println!("  light on");
    }
    #[inline]
    fn __exit_opened() {
        println!("  light off");
    }
    /// The active state, with its data.
    pub fn state(&self) -> &DoorState {
        &self.state
    }
    /// Whether the state is active, at any depth.
    #[inline]
    pub fn is_in(&self, id: DoorStateId) -> bool {
        id
            == match self.state {
                DoorState::Closed => DoorStateId::Closed,
                DoorState::Opened => DoorStateId::Opened,
                DoorState::Locked { .. } => DoorStateId::Locked,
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
        false
    }
    /// Whether a panic or a dropped future cut short a transition that owned a state's data.
    pub fn is_poisoned(&self) -> bool {
        false
    }
    /// Leaves the active states and enters the initial one. The machine's own fields stay.
    pub fn reset(&mut self) {
        self.__exit_inside_door();
        self.state = DoorState::Closed;
    }
    /// Runs every `exit`, and returns what is left.
    pub fn stop(mut self) -> DoorParts {
        self.__exit_inside_door();
        self.into_parts()
    }
    /// Takes the machine apart, running no `exit`.
    pub fn into_parts(self) -> DoorParts {
        DoorParts { state: self.state }
    }
    /// Leaves the active states and enters the given ones, whatever the chart says.
    fn change_state(&mut self, state: DoorState) {
        self.__exit_inside_door();
        self.state = state;
        if let DoorState::Opened = self.state {
            Self::__enter_opened();
        }
    }
    /// Makes a machine in this state. No block runs, and the timers start afresh.
    fn from_parts(parts: DoorParts) -> Self {
        let DoorParts { state } = parts;
        Self { state }
    }
    /// The states and transitions as data, for diagrams and tests.
    pub const CHART: &'static ::fsm_core::Chart = {
        use ::fsm_core::runtime::chart::*;
        const DATA: Data = Data::new(
            &[
                State::new("Door").holding(3).starting_in(1),
                State::new("Closed"),
                State::new("Opened"),
                State::new("Locked"),
            ],
            &["Open", "Close", "Lock", "Unlock"],
            &[
                Transition::on(1, 0, 2),
                Transition::on(1, 2, 3).written("Lock(code)"),
                Transition::on(2, 1, 1),
                Transition::on(3, 3, 1)
                    .written("Unlock(tried)")
                    .guarded("tried == *code"),
            ],
        );
        &chart(&DATA, &states::<3>(&DATA), &transitions::<4>(&DATA))
    };
}
#[automatically_derived]
impl ::fsm_core::Machine for Door {
    type StateId = DoorStateId;
    const CHART: &'static ::fsm_core::Chart = Self::CHART;
    #[inline]
    fn is_in(&self, id: DoorStateId) -> bool {
        Self::is_in(self, id)
    }
}
#[automatically_derived]
impl ::fsm_core::Status for Door {
    fn is_finished(&self) -> bool {
        Self::is_finished(self)
    }
    fn is_idle(&self) -> bool {
        true
    }
}
#[automatically_derived]
impl<__C: ?::core::marker::Sized, __S> ::fsm_core::Update<__C, __S> for Door {
    #[inline]
    fn update(&mut self, dt: ::core::time::Duration, ctx: &mut __C, out: &mut __S) {
        Self::update(self, dt)
    }
    fn reset(&mut self, ctx: &mut __C, out: &mut __S) {
        Self::reset(self)
    }
}
#[automatically_derived]
impl<__C: ?::core::marker::Sized, __S> ::fsm_core::UpdateShared<__C, __S> for Door {
    #[inline]
    fn update_shared(&mut self, dt: ::core::time::Duration, ctx: &__C, out: &mut __S) {
        Self::update(self, dt)
    }
}
#[automatically_derived]
impl<__C: ?::core::marker::Sized, __S> ::fsm_core::Handle<DoorEvent, __C, __S> for Door {
    #[inline]
    fn handle(
        &mut self,
        event: DoorEvent,
        ctx: &mut __C,
        out: &mut __S,
    ) -> ::fsm_core::Outcome<DoorEvent> {
        Self::handle(self, event)
    }
}
#[doc(hidden)]
impl ::fsm_core::runtime::FamilyMember for Door {
    type Kind = ::fsm_core::runtime::Kind<Self>;
    type State = DoorState;
    type Parts = DoorParts;
    fn into_parts(self) -> DoorParts {
        Self::into_parts(self)
    }
}
#[doc(hidden)]
impl<
    __L: ::fsm_core::runtime::NothingLent,
> ::fsm_core::runtime::Child<(), DoorEvent, __L> for Door {
    fn start((): (), _: __L) -> ::core::option::Option<Self> {
        ::core::option::Option::Some(Self::new())
    }
    #[inline]
    fn handle(&mut self, event: DoorEvent, _: __L) -> ::fsm_core::Outcome<DoorEvent> {
        Self::handle(self, event)
    }
    #[inline]
    fn work(&mut self, part: ::fsm_core::runtime::CallPart, _: __L) {
        if let ::fsm_core::runtime::CallPart::Leave = part {
            self.__exit_inside_door();
        }
    }
}
/// `Door` taken apart: its state and its own fields.
pub struct DoorParts {
    /// The active state.
    pub state: DoorState,
}
/// The states of `Door` at any depth, without their data.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum DoorStateId {
    /// The `Closed` state.
    Closed,
    /// The `Opened` state.
    Opened,
    /// The `Locked` state.
    Locked,
}
impl DoorStateId {
    /// Every state, in written order.
    pub const ALL: &'static [Self] = &[Self::Closed, Self::Opened, Self::Locked];
    /// The state's name as written.
    pub const fn name(self) -> &'static str {
        const NAMES: &[&str] = &["Closed", "Opened", "Locked"];
        NAMES[self as usize]
    }
}
impl ::fsm_core::StateId for DoorStateId {
    const ALL: &'static [Self] = Self::ALL;
    fn name(self) -> &'static str {
        Self::name(self)
    }
    fn index(self) -> usize {
        self as usize
    }
}
impl ::core::fmt::Display for DoorStateId {
    fn fmt(&self, f: &mut ::core::fmt::Formatter<'_>) -> ::core::fmt::Result {
        f.pad(self.name())
    }
}
impl ::core::str::FromStr for DoorStateId {
    type Err = ::fsm_core::UnknownState;
    fn from_str(name: &str) -> ::core::result::Result<Self, ::fsm_core::UnknownState> {
        ::fsm_core::runtime::parse_state(name)
    }
}
::fsm_core::__optional_traits!(DoorStateId, []);
