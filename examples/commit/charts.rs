//! Two-phase commit, after Gray and Lamport's "Consensus on Transaction Commit", section 3.

/// A set of resource managers, a bit for each.
pub type Managers = u8;

fsm_core::state_machine! {
    /// A resource manager.
    #[fsm(check)]
    #[derive(Clone, PartialEq, Eq, Hash)]
    pub machine Manager {
        events { Prepare, GiveUp, Commit, Abort }
        outputs { Prepared }

        initial Working;
        state Working {
            on Prepare do { emit!(Prepared); } => Prepared;
            on GiveUp | Abort => Aborted;
        }
        /// It has promised to commit if it is told to, so it can no longer give up.
        state Prepared {
            on Commit => Committed;
            on Abort => Aborted;
        }
        final state Committed;
        final state Aborted;
    }

    /// The transaction manager.
    #[fsm(check)]
    #[derive(Clone, PartialEq, Eq, Hash)]
    pub machine Coordinator {
        /// Those that it waits for before it may commit.
        let needed: Managers;
        let prepared: Managers = 0;
        events { Prepared(u8), TryToCommit, GiveUp }
        outputs { Commit, Abort }

        initial Undecided;
        state Undecided {
            on Prepared(manager) do { *prepared |= 1 << manager; }
            on TryToCommit if *prepared & *needed == *needed do { emit!(Commit); } => Committed;
            on GiveUp do { emit!(Abort); } => Aborted;
        }
        final state Committed;
        final state Aborted;
    }
}
