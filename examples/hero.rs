//! A platformer's hero: coyote time, a combo with a window for cancelling it, a stun that freezes all of
//! that, a bar for the dash's cooldown, and a rollback when an input comes late.
//!
//! `cargo run --example hero` plays a short scene.

use fsm_core::state_machine;
use std::time::Duration;

const FRAME: Duration = Duration::from_millis(20);
const COOLDOWN: Duration = Duration::from_millis(600);

state_machine! {
    #[derive(Clone, Debug, PartialEq)]
    pub machine Hero {
        #[derive(Clone, Copy, Debug, PartialEq)]
        events { Jump, Ledge, Land, Attack, Dash, Hit }
        #[derive(Debug, PartialEq)]
        outputs { Jumped, Struck(u8), Dashed }

        initial Alive;
        parallel state Alive {
            parallel state Body {
                pause while Stunned;
                state Legs {
                    initial Ground;
                    state Ground {
                        on Jump do { emit!(Jumped); } => Air;
                        on Ledge => Coyote;
                    }
                    /// Just past a ledge, a jump still counts.
                    state Coyote {
                        on Jump do { emit!(Jumped); } => Air;
                        on Land => Ground;
                        after 100ms => Air;
                    }
                    state Air { on Land => Ground; }
                }
                state Arms {
                    initial Ready;
                    state Ready { on Attack => Swing { combo: 1 }; }
                    state Swing {
                        pub let combo: u8;
                        enter { emit!(Struck(*combo)); }
                        after swing = 300ms => Ready;
                        // The end of a swing can be cancelled into the next.
                        on Attack if *combo < 3 && left!(swing) <= Some(Duration::from_millis(120))
                            => Swing { combo: combo + 1 };
                    }
                }
                state Boots {
                    initial Charged;
                    state Charged { on Dash do { emit!(Dashed); } => Cooling; }
                    state Cooling { pub after cooldown = COOLDOWN => Charged; }
                }
            }
            state Nerves {
                initial Free;
                on Hit => Stunned;
                state Free;
                state Stunned { after 400ms => Free; }
            }
        }
    }
}

fn cooldown_bar(hero: &Hero) -> String {
    let empty = (hero.cooldown().unwrap_or_default().div_duration_f32(COOLDOWN) * 10.0).ceil();
    format!("[{:10}]", "#".repeat(10 - empty as usize))
}

/// A game that can go back. The hero is a plain value with its timers in it, so a copy is a saved frame.
struct Game {
    hero: Hero,
    /// For each frame so far, the hero as it began, and its inputs.
    frames: Vec<(Hero, Vec<HeroEvent>)>,
}

impl Game {
    fn new() -> Self {
        Game { hero: Hero::new(&mut Vec::new()), frames: Vec::new() }
    }

    fn play_frame(&mut self, inputs: Vec<HeroEvent>) -> Vec<HeroOutput> {
        let (before, mut out) = (self.hero.clone(), Vec::new());
        for &input in &inputs {
            // An input that means nothing now is ignored.
            let _ = self.hero.handle(input, &mut out);
        }
        self.hero.advance(FRAME, &mut out);
        self.frames.push((before, inputs));
        out
    }

    /// Adds an input to a frame that is past, and plays from there to the present again.
    fn roll_back(&mut self, frame: usize, input: HeroEvent) {
        let mut again = self.frames.split_off(frame);
        self.hero = again[0].0.clone();
        again[0].1.push(input);
        for (_, inputs) in again {
            self.play_frame(inputs);
        }
    }

    /// Plays up to the frame `end`, and lists what the hero does in which frame.
    fn play(&mut self, end: usize, script: &[(usize, HeroEvent)]) -> Vec<(usize, HeroOutput)> {
        let frames = self.frames.len()..end;
        let play_frame = |frame: usize| {
            let inputs = script.iter().filter(|(at, _)| *at == frame).map(|&(_, input)| input);
            self.play_frame(inputs.collect()).into_iter().map(move |output| (frame, output))
        };
        frames.flat_map(play_frame).collect()
    }
}

fn main() {
    use HeroEvent::*;
    let script =
        [(0, Dash), (2, Attack), (8, Ledge), (10, Hit), (31, Jump), (33, Attack), (45, Land)];
    let mut game = Game::new();
    for end in (10..=60).step_by(10) {
        for (frame, output) in game.play(end, &script) {
            println!("frame {frame}: {output:?}");
        }
        println!("frame {end}: dash {}, combo {:?}", cooldown_bar(&game.hero), game.hero.combo());
    }
    game.roll_back(55, Dash);
    println!("with a dash that was late for frame 55: {}", cooldown_bar(&game.hero));
}

#[cfg(test)]
mod tests {
    use super::HeroEvent::*;
    use super::HeroOutput::*;
    use super::*;

    fn play(script: &[(usize, HeroEvent)]) -> Vec<(usize, HeroOutput)> {
        Game::new().play(100, script)
    }

    #[test]
    fn a_jump_counts_for_a_tenth_of_a_second_past_a_ledge() {
        assert_eq!(play(&[(0, Ledge), (4, Jump)]), [(4, Jumped)]);
        assert_eq!(play(&[(0, Ledge), (5, Jump)]), []);
    }

    #[test]
    fn only_the_end_of_a_swing_can_be_cancelled_into_the_next() {
        let attacks = [0, 8, 9, 18, 27].map(|frame| (frame, Attack));
        assert_eq!(play(&attacks), [(0, Struck(1)), (9, Struck(2)), (18, Struck(3))]);
    }

    #[test]
    fn a_stun_gives_neither_a_second_jump_nor_more_coyote_time() {
        assert_eq!(play(&[(0, Jump), (1, Hit), (10, Jump), (30, Jump)]), [(0, Jumped)]);
        assert_eq!(play(&[(0, Ledge), (3, Hit), (10, Jump), (24, Jump)]), [(24, Jumped)]);
        assert_eq!(play(&[(0, Ledge), (3, Hit), (25, Jump)]), []);
    }

    #[test]
    fn the_bar_follows_the_timer_and_stands_still_in_a_stun() {
        let (mut game, script) = (Game::new(), [(0, Dash), (15, Hit)]);
        let bars = [15, 35, 49, 50].map(|end| {
            game.play(end, &script);
            cooldown_bar(&game.hero)
        });
        assert_eq!(bars, ["[#####     ]", "[#####     ]", "[######### ]", "[##########]"]);
    }

    #[test]
    fn a_rollback_ends_where_an_input_in_time_would_have() {
        let [mut late, mut in_time] = [Game::new(), Game::new()];
        late.play(30, &[(0, Dash), (2, Attack), (12, Attack)]);
        in_time.play(30, &[(0, Dash), (2, Attack), (5, Hit), (12, Attack)]);
        assert_ne!(late.hero, in_time.hero);
        late.roll_back(5, Hit);
        assert_eq!(late.hero, in_time.hero);
    }
}
