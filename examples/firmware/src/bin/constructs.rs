//! Charts that use most of the language between them, to show that none of it brings a panic along:
//! `cargo build --release --features no-panic --bin constructs`. It is only linked, and never run.

#![no_std]
#![no_main]

#[path = "../emulator.rs"]
mod emulator;

use core::hint::black_box;
use core::time::Duration;

fsm_core::state_machine! {
    #[fsm(can, catch_up)]
    machine Pump {
        context level: &mut u8;
        error: u8;
        #[derive(Clone, Copy)]
        events { Start(u8), Primed, Flush, Stop, Resume, Tap }
        outputs { Drop }

        initial Idle;
        state Idle {
            on Start(speed) => Priming { speed };
            on Resume => Last;
        }
        state Priming {
            let speed: u8;
            defer Flush;
            defer Tap if *level > 9;
            enter { raise!(Primed); }
            on Primed => Running { speed };
        }
        state Running {
            pub let speed: u8 = 1;
            enter { check(*level)?; }
            on error(code) => Broken { code };
            on Stop => Idle;
            on done => Idle;
            every drip = 10s if check(*level)? do { emit!(Drop); }
            on Tap if left!(drip) > Some(Duration::from_secs(1)) do { restart!(drip); }

            initial Slow;
            history Last;
            state Slow {
                always if *level > 100 => Fast;
                on Flush if let Some(next) = level.checked_add(1) do { *level = next; }
            }
            state Fast { after Duration::from_millis(u64::from(*speed)) => Empty; }
            final state Empty;
        }
        final state Broken { pub let code: u8; }
    }

    machine Valve {
        events { Turn }
        outputs { Clunk }
        initial Shut;
        state Shut { on Turn => Open; }
        state Open { after 2s do { emit!(Clunk); } => Worn; }
        final state Worn;
    }

    machine Plant {
        context level: &mut u8;
        error: u8;
        #[derive(Clone, Copy)]
        events { Add(u8), Remove(u8), Hold, Shift, Noise }

        initial Working;
        parallel state Working {
            on Remove(0) => Working;
            state Line {
                pause while Held;
                child main: Valve emits { Clunk => {} }
                child valves[id: u8; 3]: Valve emits { Clunk => raise!(Noise) }
                on Add(0) do { send!(valves[1], ValveEvent::Turn); }
                on Add(id) do { let _ = start!(valves[id]); }
                on Remove(id) do { stop!(valves[id]); }
                on Noise do { *level = level.wrapping_add(1); }
                on valves[_].done do { *level = 0; }
                initial Day;
                state Day { on Shift => match check(*level)? { true => Night, false => stay } }
                state Night { after 8h => Day; }
            }
            state Switch {
                initial Free;
                state Free { on Hold | Shift => Held; }
                state Held { on Hold => Free; }
            }
        }
    }

    machine Command {
        context level: &mut u8;
        error: u8;
        events: u8;
        initial Between;
        state Between {
            on b' ' | b'\t' => stay;
            on b'$' => Digits;
            always if check(*level)? => Digits;
        }
        state Digits {
            on many digits @ b'0'..=b'9' do { *level ^= digits.len() as u8; }
            on _ => Between;
        }
    }

    #[fsm(feed)]
    machine Escapes {
        events: u8;
        initial Plain;
        state Plain { on b'\\' => Escaped; on 1.. => stay; }
        state Escaped { on _ => Plain; }
    }
}

fn check(level: u8) -> Result<bool, u8> {
    if level == u8::MAX { Err(level) } else { Ok(level > 0) }
}

/// The optimiser is kept from knowing the machines' states and what they are given.
#[cortex_m_rt::entry]
fn main() -> ! {
    let (level, out) = (&mut black_box(0), &mut fsm_core::sink(|PumpOutput::Drop| {}));
    let (Ok(mut pump), Ok(mut plant)) = (Pump::new(level, out), Plant::new(level)) else {
        emulator::fail()
    };
    emulator::run(|| {
        let (pump, plant) = (black_box(&mut pump), black_box(&mut plant));
        let dt = black_box(Duration::from_millis(emulator::now().into()));
        black_box((
            pump.speed(),
            pump.code(),
            pump.next_timeout(),
            plant.next_timeout(),
            plant.active().count(),
        ));
        let bytes = black_box(&b"$12"[..]);
        let results = [
            Command::new(level).is_ok_and(|own| black_box(own).feed(bytes, level).is_ok()),
            black_box(Escapes::new()).feed(bytes) > 0,
            pump.can(&black_box(PumpEvent::Tap), level).is_ok(),
            pump.handle(black_box(PumpEvent::Stop), level, out).is_ok(),
            pump.update(dt, level, out).is_ok(),
            pump.catch_up(dt, level, out).is_ok(),
            pump.reset(level, out).is_ok(),
            plant.handle(black_box(PlantEvent::Hold), level).is_ok(),
            plant.update(dt, level).is_ok(),
            plant.reset(level).is_ok(),
        ];
        results == [true; 10]
    })
}
