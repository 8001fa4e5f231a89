//! A machine as a `bevy_ecs` component, with system parameters as its context.

use bevy_ecs::prelude::*;
use bevy_ecs::system::SystemParam;
use core::time::Duration;
use fsm_core::state_machine;

const FRAME: Duration = Duration::from_millis(100);

#[derive(Component)]
struct Health(u32);

#[derive(Component)]
struct Shell;

#[derive(Resource, Default)]
struct Score(u32);

#[derive(SystemParam)]
struct Battlefield<'w, 's> {
    commands: Commands<'w, 's>,
    enemies: Query<'w, 's, (Entity, &'static mut Health)>,
    score: ResMut<'w, Score>,
}

state_machine! {
    #[derive(Component)]
    machine Turret {
        context field: &mut Battlefield<'_, '_>;

        initial Scanning;
        state Scanning {
            on update
                if let Some((enemy, _)) = field.enemies.iter().find(|(_, health)| health.0 > 0)
                => Firing { target: enemy };
        }
        state Firing {
            let target: Entity;
            after 500ms => match field.enemies.get_mut(*target) {
                Ok((_, mut health)) if health.0 > 1 do { health.0 -= 1; } => Firing { target },
                Ok((_, mut health)) if health.0 == 1 do { health.0 = 0; }
                    => Cooling { wreck: target },
                // Another turret was first. Its `despawn` takes effect only after this system.
                _ => Scanning,
            }
        }
        state Cooling {
            let wreck: Entity;
            enter {
                field.score.0 += 1;
                field.commands.entity(*wreck).despawn();
                field.commands.spawn(Shell);
            }
            after 1s => Scanning;
        }
    }
}

fn build_turrets(mut field: Battlefield) {
    let turrets = [(); 2].map(|()| Turret::new(&mut field));
    field.commands.spawn_batch(turrets);
}

fn run_turrets(mut turrets: Query<&mut Turret>, mut field: Battlefield) {
    for mut turret in &mut turrets {
        turret.update(FRAME, &mut field);
    }
}

fn main() {
    let mut world = World::new();
    world.init_resource::<Score>();
    world.spawn_batch([Health(2), Health(3)]);
    Schedule::default().add_systems(build_turrets).run(&mut world);

    let mut frame = Schedule::default();
    frame.add_systems(run_turrets);
    for _ in 0..60 {
        frame.run(&mut world);
    }
    let enemies = world.query::<&Health>().iter(&world).count();
    let shells = world.query::<&Shell>().iter(&world).count();
    let score = world.resource::<Score>().0;
    println!("score {score}, {enemies} enemies left, {shells} shells on the ground");
    assert_eq!((score, enemies, shells), (2, 0, 2));
}
