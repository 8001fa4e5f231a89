//! Writes the examples' diagrams and some awkward ones to `target/tmp/diagrams`, where
//! `tests/browser` feeds them to the real Graphviz and Mermaid.

#![allow(dead_code, reason = "only the examples' charts are used")]

#[path = "../../examples/client.rs"]
mod client;
#[path = "../../examples/door.rs"]
mod door;
#[path = "../../examples/menu.rs"]
mod menu;
#[path = "../../examples/guards/minds.rs"]
mod minds;
#[path = "../../examples/oven.rs"]
mod oven;
#[path = "../../examples/player.rs"]
mod player;
#[path = "../../examples/tcp/segment.rs"]
mod segment;
#[path = "../../examples/tcp/chart.rs"]
mod tcp;
#[path = "../../examples/guards/world.rs"]
mod world;

use fsm_core::chart::Trigger;
use fsm_core::{Chart, state_machine};
use std::path::Path;

fn odd(_: &str) -> bool {
    true
}

state_machine! {
    machine Awkward {
        let __under__: u8 = 0;
        events: Option<&'static str>;
        initial Note;
        defer Some("never mind");
        state Note {
            on Some("a \"quoted\" \\n word; more") => End;
            on Some(
                "two
lines"
            ) if core::cmp::max::<u8>(1, *__under__) < 2 && 3 > 2 => note;
            on Some("<b>&amp;</b> #35; %% `tick` **bold** $$x$$") do {}
        }
        state End {
            initial class;
            on Some("direction LR") if odd("a --> b : {c} [*] <<fork>>") => End;
            on Some("style s1 fill:#f00;") do {}
            state class { on None => Größe; }
            state Größe { on None => graph; }
        }
        state note { after core::time::Duration::from_secs(1 << 2) => Note; }
        final state graph;
    }
}

state_machine! {
    machine Parent {
        events: Option<&'static str>;
        child many[id: (u8, u8); 1 << 2]: Awkward;
        initial Outer;
        state Outer {
            child one: Awkward;
            task Some = async { "a \"b\" --> c; <d>" };
            listen async { None } if many.len() < 3;
            every beat = 2s => Outer;
            defer None if many.len() > 2;
            forward Some(_) to one;
            on done(Inner) => Outer;
            initial First;
            state First { on many[(0, _)].done(graph { .. }) => Inner; }
            final state Inner;
        }
    }
}

state_machine! {
    machine Deep {
        events: &'static str;
        initial Second;
        state Outer {
            initial Second;
            history Back => First;
            on "www.ready" => First;
            on "a@b.co" do {}
            on "WWW.up, https://a.b" do {}
            on "again" => Outer;
            on "leave a@b.co **now** $$x$$ _y_ [a](b) ~~c~~ https://a.b" => Away;
            on "_y_ [a](b) ~~c~~ *a*b* \\* www.ready" do {}
            state Middle {
                initial First;
                state First { on "up" => Outer; }
                state Second { on "aside" => Beside; }
            }
            state Beside;
        }
        state Away { on "back" => Back; }
    }
}

/// Every piece of users' text that a diagram must show.
fn texts(chart: &Chart) -> Vec<&'static str> {
    let triggers = chart.transitions().iter().filter_map(|transition| match transition.trigger() {
        Trigger::Event(text)
        | Trigger::After(text)
        | Trigger::Every(text)
        | Trigger::ChildDone(text) => Some(text),
        _ => None,
    });
    let conditions = chart.transitions().iter().flat_map(|t| t.guard().into_iter().chain(t.arm()));
    let children =
        chart.child_machines().flat_map(|child| child.key().into_iter().chain([child.name()]));
    let states = chart.states().iter().map(|state| state.name());
    let timers = chart.transitions().iter().filter_map(|transition| transition.timer());
    let futures = chart
        .activities()
        .flat_map(|activity| activity.guard().into_iter().chain([activity.future()]));
    states.chain(timers).chain(futures).chain(triggers).chain(conditions).chain(children).collect()
}

#[test]
fn each_diagram_is_written_with_a_line_for_each_statement() {
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("diagrams");
    std::fs::create_dir_all(&folder).unwrap();
    let mut playing = player::Player::new();
    assert!(playing.handle(player::PlayerEvent::Power).is_handled());
    let charts = [Awkward::CHART, client::Client::CHART, door::Door::CHART, menu::Screens::CHART];
    let more = [minds::Guard::CHART, oven::Oven::CHART, player::Player::CHART, tcp::Tcp::CHART];
    for chart in charts.into_iter().chain(more).chain([Parent::CHART, Deep::CHART]) {
        for (extension, mut diagram) in [("mmd", chart.mermaid()), ("dot", chart.graphviz())] {
            if chart.name() == "Player" {
                diagram = diagram.highlight(&playing);
            }
            let text = diagram.to_string();
            assert!(
                text.lines().all(|line| line.replace("\\\"", "").matches('"').count() % 2 == 0),
                "{text}"
            );
            std::fs::write(folder.join(chart.name()).with_extension(extension), text).unwrap();
        }
        let number =
            |name| chart.states().iter().position(|state| state.name() == name).unwrap() + 1;
        let nesting = chart
            .states()
            .iter()
            .filter_map(|state| Some([state.name(), state.parent()?].map(number)));
        let facts =
            serde_json::json!({ "texts": texts(chart), "nesting": Vec::from_iter(nesting) });
        std::fs::write(folder.join(chart.name()).with_extension("json"), facts.to_string())
            .unwrap();
    }
}
