use crate::{Log, ms};
use fsm_core::run::Tokio;
use fsm_core::state_machine;
use tokio::sync::mpsc::{UnboundedReceiver as Receiver, unbounded_channel};
use tokio::time::sleep;

state_machine! {
    machine Fetcher {
        context log: &Log;
        events { Fetched }
        initial Fetching;
        state Fetching {
            task Fetched = log.work("fetch", 25, ());
            on Fetched do { log.say("fetched"); } => Done;
        }
        final state Done;
    }

    async machine Game {
        context log: &Log;
        let keys: Receiver<char>;
        events { Loaded, Key(Option<char>) }
        initial Open;
        parallel state Open {
            state World {
                pause while Menu;
                child fetcher: Fetcher;
                task Loaded = log.work("load", 20, ());
                listen Key = keys.recv();
                on Loaded do { log.say("loaded"); }
                on Key(Some(key)) do { log.say(key); }
                after end = 50ms do { log.say("end"); } => Over;
            }
            state Screen {
                initial Playing;
                state Playing { after 10ms do { sleep(ms(5)).await; } => Menu; }
                state Menu {
                    enter { sleep(ms(30)).await; log.say(format!("{:?} left", left!(end))); }
                    after 70ms do { sleep(ms(5)).await; } => Resumed;
                }
                state Resumed;
            }
        }
        final state Over;
    }
}

#[tokio::test(start_paused = true)]
async fn tasks_go_on_in_a_pause_while_their_results_listeners_and_timers_wait() {
    let (log, (press, keys)) = (&Log::start(), unbounded_channel());
    let mut game = Game::new(keys, log).await;
    let pressing = async {
        sleep(ms(60)).await;
        press.send('x').unwrap();
    };
    tokio::join!(game.run(Tokio, log), pressing);
    assert_eq!(log.take(), "45 Some(35ms) left, 120 loaded, 120 fetched, 120 x, 155 end");
}
