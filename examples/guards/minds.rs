//! The guards' chart, and a thief whose graph is built at run time.

use crate::world::{Spot, World};
use fsm_core::dynamic::{Graph, GraphError, Transition};
use fsm_core::{Step, state_machine};

pub const FULL_HEALTH: i32 = 4;
const SIGHT: i32 = 6;

state_machine! {
    #[fsm(tracing(id))]
    pub machine Guard {
        context world: &mut World;
        let id: usize;
        let route: [Spot; 2];

        #[derive(Clone)]
        events { Alarm }

        trace(step) {
            // Polled guards say no on nearly every tick, and `update` blocks run on each.
            if world.is_tracing && !matches!(step, Step::Rejected { .. } | Step::Update { .. }) {
                world.news.push(format!("  trace: {step}"));
            }
        }

        initial Patrol;
        state Patrol {
            let leg: usize = 0;
            enter { world.announce(*id, "patrols"); }
            update {
                if world.guards[*id].spot == route[*leg] {
                    *leg = 1 - *leg;
                }
                world.walk(*id, route[*leg]);
            }
            on update if world.distance_to_thief(*id) <= SIGHT => Alert;
            on Alarm => Alert;
        }
        state Alert {
            always if world.guards[*id].health <= 1 => Flee;

            initial Chase;
            state Chase {
                enter { world.announce(*id, "chases"); }
                update { world.walk(*id, world.thief.spot); }
                on update if world.distance_to_thief(*id) <= 2 => Attack;
                after 3s => Patrol;
            }
            state Attack {
                enter { world.announce(*id, "attacks"); }
                on update if world.distance_to_thief(*id) > 2 => Chase;
                after 200ms do {
                    world.thief.health -= 1;
                    world.guards[*id].health -= 1;
                } => Attack;
            }
        }
        state Flee {
            enter { world.announce(*id, "flees"); }
            update { world.walk(*id, route[0]); }
            after 3s do { world.guards[*id].health = FULL_HEALTH; } => Patrol;
        }
    }
}

pub fn thief() -> Result<Graph<World>, GraphError> {
    fn is_cornered(world: &World) -> bool {
        world
            .guards
            .iter()
            .any(|guard| guard.health > 1 && guard.spot.distance(world.thief.spot) <= 2)
    }

    let mut graph = Graph::new();
    graph.add_state("Move", |_, world: &mut World| {
        world.thief.doing =
            if world.treasure.is_some() { "sneaks in" } else { "runs for the door" };
        world.thief.spot = world.thief.spot.towards(world.treasure.unwrap_or(world.door));
    })?;
    graph.add_state("Fight", |_, world| world.thief.doing = "fights")?;
    let grab = Transition::new("grab", "Move", "Move")
        .guard(|world: &World| world.treasure == Some(world.thief.spot));
    graph.add_transition(grab.action(|world| world.treasure = None))?;
    graph.add_transition(Transition::new("cornered", "Move", "Fight").guard(is_cornered))?;
    graph.add_transition(
        Transition::new("free", "Fight", "Move").guard(|world| !is_cornered(world)),
    )?;
    Ok(graph)
}
