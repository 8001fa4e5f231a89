//! The distance behind "did you mean".

use crate::diagnostics::edits_between;

#[test]
fn distances_are_those_of_strsim() {
    let rng = &mut fastrand::Rng::with_seed(1);
    let mut word = || (0..rng.usize(..7)).map(|_| ['a', 'b', 'c', 'é'][rng.usize(..4)]).collect();
    for _ in 0..10_000 {
        let (one, other): (String, String) = (word(), word());
        let ours = edits_between(&one, &other);
        assert_eq!(ours, strsim::osa_distance(&one, &other), "{one} and {other}");
    }
}
