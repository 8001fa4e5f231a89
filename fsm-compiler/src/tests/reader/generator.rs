//! Seeded Rust, from a grammar. `__f(…)` stands for a fragment of a `macro_rules!`.

/// Each rule's alternatives. `E`, `B` and the like expand. Those before the first `;;` don't recurse.
const GRAMMAR: [(char, &str); 12] = [
    ('V', "a ¦ b ¦ c ¦ state ¦ error ¦ r#in ;; a"),
    (
        'E',
        "V ¦ V ¦ V ¦ 1 ¦ 2.5 ¦ \"{a}\" ¦ true ¦ is_in!(P) ¦ is_in!(Q) ¦ on::V ¦ () ¦ V.0.1 ;;
        E + E ¦ E - E ¦ E * E ¦ E < E ¦ E > E ¦ E <= E ¦ E >= E ¦ E == E ¦ E != E ¦ E << E ¦ E >> E ¦
        E & E ¦ E | E ¦ E ^ E ¦ E && E ¦ E && E ¦ E && E ¦ E || E ¦ E || E ¦ E || E ¦ !E ¦ !E ¦ -E ¦
        *E ¦ &E ¦ &&mut E ¦ &raw const V ¦ (E) ¦ (E) ¦ (E, E,) ¦ [E; E] ¦ [E, E] ¦ E[E] ¦ E(E, E) ¦
        E.V ¦ E.V(E) ¦ E.V::<T, T>(E) ¦ E? ¦ E.await ¦ E as T ¦ E as u8 <= E ¦ E as T > E ¦
        f::<T, T>(E) ¦ <T as Tr<T>>::V ¦ <T>::V::<T> ¦ None::<T> ¦ ::V::V ¦ (E..E) ¦ (E..) ¦ (..=E) ¦
        (..) ¦ [E..E, E..] ¦ (V = E) ¦ (V += E) ¦ (V <<= E) ¦ (V >>= E) ¦ (V |= E) ¦ Obj { V, V: E, ..E } ¦
        Obj::<T> { 0: E } ¦ |Q| E ¦ |Q, Q: T| E ¦ || E ¦ move |Q| -> T B ¦ |V||V| E ¦ async move B ¦
        async |Q| E ¦ for<'x> |V: &'x T| -> T B ¦ B ¦ B ¦ unsafe B ¦ 'l: { if E { break 'l E; } E } ¦
        if C B ¦ if C B else B ¦ if C B else if C B else B ¦ while C B ¦ 'l: loop B ¦ for P in E B ¦
        loop { S break E; } ¦ match E { P => E, P if C => B P => B, } ¦ (return E) ¦ (return) ¦
        __f(E) ¦ __f(E) ¦ __f(E) ¦ __f(E + E) ¦ __f(E || E) ¦ raise!(Go(E)) ¦ vec![E, E] ¦
        assert!(E) ¦ matches!(E, P if E) ¦ std::format!(\"{{a}} {b:c$} {state}\", E, state = E)",
    ),
    ('C', "V ;; E ¦ E ¦ let P = E ¦ let P = V && E ¦ V && let P = V && let P = E"),
    ('B', "{} ¦ { V } ;; { S } ¦ { S E } ¦ { S S E } ¦ { S S S }"),
    (
        'S',
        "V; ¦ let V; ¦ ; ¦ use V::{V, V}; ¦ struct Obj(u8); ;; E; ¦ E; ¦ return E; ¦ let P = E; ¦ let P: T = E; ¦
        let P = E else B; ¦ B ¦ if C B ¦ match E {}.V(); ¦ #[allow(x)] E; ¦ const K: T = E; ¦
        fn g<G: Tr<{ 1 }>>(V: T) -> T where G: Fn() B ¦ impl Tr for Obj { fn g(&self) B } ¦
        pub(crate) const fn g() B ¦ static K: T = Obj { V };",
    ),
    ('P', "_ ¦ V ;; Q ¦ Q ¦ Q ¦ Q | Q ¦ | Q"),
    (
        'Q',
        "_ ¦ V ¦ V ¦ ref V ¦ mut V ¦ ref mut V ¦ -1 ¦ 1..=9 ¦ (128..) ¦ (..=K) ¦ None ¦ V::V ¦ (lo..hi) ;;
        &Q ¦ &&mut (Q) ¦ (P) ¦ (P, .., P) ¦ [P, V @ ..] ¦ Some(P) ¦ Obj::<T> { V, V: P, ref V, .. } ¦
        V @ Q ¦ <T>::K ¦ __f(Q | Q) ¦ &__f(1..=9)",
    ),
    (
        'T',
        "u8 ¦ _ ¦ () ¦ error::Log ¦ Obj ;; &T ¦ &'a mut T ¦ &&T ¦ *const T ¦ (T, T) ¦ [T] ¦ [T; 2] ¦
        [T; if K { 1 } else { 2 }] ¦ Vec<T> ¦ Map<T, Vec<T>> ¦ Obj<'a, -1, { 1 + 2 }, T> ¦
        <T as Tr>::Out ¦ Vec<<T>::Out> ¦ fn(T, V: T) -> T ¦ for<'x> unsafe extern \"C\" fn(T) ¦
        Box<dyn Fn(T) -> T + Send + 'a> ¦ &(dyn Tr<Item = T> + Send) ¦ Box<dyn Tr<Item: Tr + Tr>> ¦
        __f(T) ¦ &__f(dyn Tr + Send) ¦ ty!(V)",
    ),
    ('L', "<> ¦ <D> ;; <D> ¦ <D,> ¦ <D, D> where W ¦ <D, D, D> where W, W, ¦ <D> where"),
    (
        'D',
        "'a ¦ V ¦ V: ¦ 'a: 'b + 'c ;; 'a: 'b + ¦ V: N ¦ V: N + N + ¦ V = T ¦ V: N + N= T ¦ #[cfg(x)] V: N ¦
        const V: T ¦ const V: T=-1 ¦ const V: T = { E } ¦ const V: T = V ¦ const V: T = true",
    ),
    ('W', "V: ¦ 'a: 'b + 'c ;; T: N ¦ T: N + N ¦ T: N + ¦ for<'x> &'x T: N ¦ for<'x> T: N + N"),
    (
        'N',
        "Tr ¦ 'a ¦ ?Sized ¦ ::V::Tr ;; Tr<T> ¦ Tr<T, Item = T> ¦ Tr<Item: N + N> ¦ Fn(T) -> T ¦
        for<'x> Fn(&'x T) ¦ (Tr<T>) ¦ (?Sized)",
    ),
];

/// Some text of the rule `E` (expression), `B` (block), `P` (pattern), `T` (type) or `L` (generics).
/// Not all of it is valid Rust.
pub fn generate(rule: char, depth: u32, rng: &mut fastrand::Rng) -> String {
    let (_, alternatives) = GRAMMAR.iter().find(|(name, _)| *name == rule).unwrap();
    let (simple, recursive) = alternatives.split_once(";;").unwrap();
    let is_simple = depth == 0 || rule == 'V' || rng.u8(..6) == 0;
    let chosen = rng.choice(Vec::from_iter(if is_simple { simple } else { recursive }.split('¦')));
    let chars = Vec::from_iter(chosen.unwrap().trim().chars());
    let mut text = String::new();
    for (at, &c) in chars.iter().enumerate() {
        let in_word = chars.get(at + 1).is_some_and(|next| next.is_alphabetic() || *next == '"')
            || text.ends_with("is_in!(");
        if GRAMMAR.iter().any(|(name, _)| *name == c) && !in_word {
            text += &generate(c, depth.saturating_sub(1), rng);
        } else {
            text.push(c);
        }
    }
    text
}
