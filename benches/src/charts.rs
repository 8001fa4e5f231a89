//! The charts that are measured, as data.

pub struct Chart {
    /// For each state, the state around it. The first child of a state is its initial one.
    pub parents: Vec<Option<usize>>,
    pub events: usize,
    /// Source, event and target. Sources and targets are siblings, or the same leaf.
    pub transitions: Vec<(usize, usize, usize)>,
    /// How many transitions, from the first on, have an action.
    pub actions: usize,
    pub has_enter_and_exit: bool,
}

/// A transition from one leaf to another, with everything that it runs.
pub struct Flattened {
    pub source: usize,
    pub event: usize,
    pub target: usize,
    pub code: String,
}

pub fn workloads() -> [(&'static str, Chart); 6] {
    [
        ("flat", player()),
        ("nested", three_levels()),
        ("uneven", uneven()),
        ("bare", scattered(8, 4, 3)),
        ("rare", Chart { actions: 6, ..scattered(8, 4, 3) }),
        ("sparse", scattered(32, 16, 2)),
    ]
}

/// Flat for an even seed, and else up to three levels deep. Each transition has an action.
pub fn seeded(seed: u64) -> Chart {
    let mut rng = fastrand::Rng::with_seed(seed);
    let (is_nested, events) = (seed % 2 == 1, rng.usize(3..7));
    let mut parents = vec![None; if is_nested { rng.usize(2..4) } else { rng.usize(4..13) }];
    let mut level = 0..parents.len();
    for _ in 0..2 * usize::from(is_nested) {
        for parent in level.clone() {
            let children = if parent == level.start || rng.bool() { rng.usize(2..4) } else { 0 };
            parents.extend(vec![Some(parent); children]);
        }
        level = level.end..parents.len();
    }
    let mut chart = Chart {
        parents,
        events,
        transitions: Vec::new(),
        actions: 0,
        has_enter_and_exit: is_nested,
    };
    for state in 0..chart.parents.len() {
        // The siblings form a ring, so that every state can be reached.
        let mut targets = Vec::from_iter(chart.children(chart.parents[state]));
        let place = targets.iter().position(|&own| own == state).unwrap();
        targets.rotate_left(place);
        let depth = chart.outward(state).count() - 1;
        let mut own_events =
            Vec::from_iter((0..events).filter(|event| !is_nested || event % 3 == depth));
        rng.shuffle(&mut own_events);
        for (nth, &event) in own_events.iter().take(rng.usize(1..4)).enumerate() {
            let target = targets[if nth == 0 { 1 } else { rng.usize(1..targets.len()) }];
            chart.transitions.push((state, event, target));
        }
    }
    Chart { actions: chart.transitions.len(), ..chart }
}

/// A CD player: empty, open, stopped, playing and paused, with an action on every transition.
pub fn player() -> Chart {
    let transitions = [
        (0, 0, 1),
        (0, 1, 2),
        (1, 0, 0),
        (2, 0, 1),
        (2, 2, 3),
        (2, 3, 2),
        (3, 0, 1),
        (3, 3, 2),
        (3, 4, 4),
        (4, 0, 1),
        (4, 3, 2),
        (4, 2, 3),
    ];
    Chart {
        parents: vec![None; 5],
        events: 5,
        transitions: transitions.into(),
        actions: transitions.len(),
        has_enter_and_exit: false,
    }
}

/// Two states at each of three levels. Each level has an event that swaps its two.
fn three_levels() -> Chart {
    let parents: Vec<_> =
        (0..14).map(|state: usize| state.checked_sub(2).map(|inner| inner / 2)).collect();
    let level = |state: usize| (state + 2).ilog2() as usize - 1;
    let transitions = (0..14).map(|state| (state, level(state), state ^ 1)).collect();
    Chart { parents, events: 3, transitions, actions: 0, has_enter_and_exit: true }
}

/// Up to three levels, with unlike numbers of states in each.
fn uneven() -> Chart {
    let parents = [
        None,
        None,
        None,
        Some(0),
        Some(0),
        Some(0),
        Some(1),
        Some(1),
        Some(4),
        Some(4),
        Some(4),
        Some(7),
        Some(7),
    ];
    let transitions = [
        (0, 0, 1),
        (1, 0, 2),
        (2, 0, 0),
        (2, 3, 1),
        (3, 1, 4),
        (4, 1, 5),
        (5, 1, 3),
        (5, 2, 4),
        (6, 2, 7),
        (7, 1, 6),
        (8, 2, 9),
        (9, 2, 10),
        (10, 3, 8),
        (11, 3, 12),
        (12, 2, 11),
    ];
    Chart {
        parents: parents.into(),
        events: 4,
        transitions: transitions.into(),
        actions: 0,
        has_enter_and_exit: true,
    }
}

/// No actions or data. Each state has a transition to the next, and others far and wide.
pub fn scattered(states: usize, events: usize, per_state: usize) -> Chart {
    let transition = |state: usize, nth: usize| {
        let target = if nth == 0 { state + 1 } else { state * state * nth + state / 3 + 3 * nth };
        (state, (state + nth) % events, target % states)
    };
    let transitions = (0..states)
        .flat_map(|state| (0..per_state).map(move |nth| transition(state, nth)))
        .collect();
    Chart {
        parents: vec![None; states],
        events,
        transitions,
        actions: 0,
        has_enter_and_exit: false,
    }
}

/// Each piece of code stirs the sum in its own way, so any change of order shows.
fn stir(is_wanted: bool, number: usize) -> String {
    if is_wanted {
        format!("*sum = sum.rotate_left({}) ^ {};", 1 + number % 61, 1000 + number)
    } else {
        String::new()
    }
}

impl Chart {
    pub fn children(&self, parent: Option<usize>) -> impl Iterator<Item = usize> {
        (0..self.parents.len()).filter(move |&state| self.parents[state] == parent)
    }

    pub fn leaves(&self) -> impl Iterator<Item = usize> {
        (0..self.parents.len()).filter(|state| !self.parents.contains(&Some(*state)))
    }

    /// `state` and the states around it.
    fn outward(&self, state: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(state), |&state| self.parents[state])
    }

    /// `state` and the initial states inside it.
    fn inward(&self, state: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(state), |&state| self.children(Some(state)).next())
    }

    pub fn leaf_of(&self, state: usize) -> usize {
        self.inward(state).last().unwrap_or(state)
    }

    pub fn from(&self, state: usize) -> impl Iterator<Item = (usize, usize)> {
        self.transitions
            .iter()
            .filter(move |t| t.0 == state)
            .map(|&(_, event, target)| (event, target))
    }

    pub fn enter(&self, state: usize) -> String {
        stir(self.has_enter_and_exit, 2 * state)
    }

    pub fn exit(&self, state: usize) -> String {
        stir(self.has_enter_and_exit, 2 * state + 1)
    }

    pub fn action(&self, state: usize, event: usize) -> String {
        stir(
            self.transitions[..self.actions].iter().any(|t| (t.0, t.1) == (state, event)),
            state * self.events + event,
        )
    }

    pub fn entering(&self, state: usize) -> String {
        self.inward(state).map(|state| self.enter(state)).collect()
    }

    pub fn flattened(&self, leaf: usize) -> Vec<Flattened> {
        let (mut found, mut exits) = (Vec::new(), String::new());
        for state in self.outward(leaf) {
            exits += &self.exit(state);
            found.extend(self.from(state).map(|(event, target)| Flattened {
                source: leaf,
                event,
                target: self.leaf_of(target),
                code: format!("{exits}{}{}", self.action(state, event), self.entering(target)),
            }));
        }
        found
    }
}
