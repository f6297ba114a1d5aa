//! A newcomer's slips each get one warning, which names the entity and the cure.

use bevy::ecs::system::RunSystemOnce;

use crate::prelude::*;

#[track_caller]
fn assert_one_warning(mut sim: Sim, cure: &str, slip: impl FnOnce(&mut Sim) -> Entity) {
    let mut entity = Entity::PLACEHOLDER;
    let lines = logged(|| {
        entity = slip(&mut sim);
        sim.steps(5);
    });
    assert!(
        lines.len() == 1 && lines[0].contains(cure) && lines[0].contains(&entity.to_string()),
        "{cure}: {lines:?}"
    );
}

#[test]
fn ball_with_no_plugin_to_fly_it_is_named() {
    assert_one_warning(Sim::with(()), "WallBouncePlugin", |sim| {
        [(); 2].map(|()| sim.spawn(Ball::new(3.0)))[0]
    });
}

#[test]
fn wall_with_no_shape_and_solid_room_are_named() {
    assert_one_warning(Sim::new(), "Wall::rectangle", |sim| sim.spawn(Wall::default()));
    assert_one_warning(Sim::new(), ".hollow()", |sim| {
        (0..3_u8).for_each(|rank| _ = sim.ball(Ball::new(4.0), (rank.into(), 0.0), (9.0, 0.0)));
        sim.spawn(Wall::rectangle(800.0, 600.0))
    });
}

#[test]
fn ball_that_is_steered_by_its_velocity_is_named() {
    assert_one_warning(Sim::new(), "BallWalker", |sim| {
        sim.spawn((Wall::rectangle(10.0, 900.0), at(11.0, 0.0)));
        let balls = [-200.0, 0.0, 200.0].map(|y| sim.ball(Ball::new(5.0), (0.0, y), (0.0, 0.0)));
        sim.entity(balls[0]).insert(BallWalker::new(Vec2::new(100.0, 0.0)));
        for _ in 0..30 {
            // Neither a walker nor a ball that is written into nothing is named.
            for (ball, speed) in balls.into_iter().zip([100.0, 100.0, -100.0]) {
                sim.entity(ball).insert(BallVelocity(Vec2::new(speed, 0.0)));
            }
            sim.steps(1);
        }
        balls[1]
    });
}

#[test]
fn response_on_what_ignores_it_is_named() {
    let (wall, hook) = (Wall::circle(9.0), BounceHook::new(|_| Reaction::Usual));
    assert_one_warning(Sim::new(), "hitbox", |sim| {
        sim.spawn((wall.clone().hitbox(), BounceResponse::Stop))
    });
    assert_one_warning(Sim::new(), "another Wall", |sim| {
        sim.spawn((wall.clone(), WallSensor::Edge, Breakable::new(1)))
    });
    assert_one_warning(Sim::new(), "Projectile", |sim| {
        sim.spawn((Ball::new(1.0), Breakable::new(1)))
    });
    assert_one_warning(Sim::new(), "that entity itself", |sim| sim.spawn(hook));
}

#[test]
fn query_and_preview_before_the_first_sync_are_named() {
    assert_one_warning(Sim::new(), "SyncWalls", |sim| {
        let wall = sim.spawn(floor());
        let look =
            |walls: WallQuery| walls.is_clear(Cast::between(Vec2::Y, Vec2::NEG_Y), default());
        (0..2).for_each(|_| _ = sim.world_mut().run_system_once(look));
        wall
    });
    assert_one_warning(Sim::new(), "SyncWalls", |sim| {
        let wall = sim.spawn(floor());
        let look = |ahead: PathPreview| {
            _ = ahead.predict(Preview::imagined(Ball::new(1.0), Vec2::Y, Vec2::Y), 1.0)
        };
        sim.world_mut().run_system_once(look).unwrap();
        wall
    });
}

#[test]
fn sound_game_gets_no_warning() {
    assert_eq!(logged(|| _ = busy_game(20).steps(100)), [""; 0]);
}

#[test]
fn observer_of_the_whole_app_counts_once_and_knows_the_striker() {
    #[derive(Resource, Default)]
    struct Strikes(Vec<[Entity; 2]>);
    for speeds in [[100.0, 20.0], [-20.0, -100.0]] {
        let mut sim = Sim::new();
        sim.init_resource::<Strikes>().add_observer(
            |bounce: On<Bounced>, mut all: ResMut<Strikes>| {
                all.0.extend(bounce.is_first().then(|| [bounce.striker(), bounce.struck()]));
            },
        );
        let mut balls = [(0.0, speeds[0]), (30.0, speeds[1])]
            .map(|(x, speed)| sim.ball(Ball::new(5.0).solid(), (x, 0.0), (speed, 0.0)));
        assert_eq!(sim.steps(64).get::<BallVelocity>(balls[0]).x, speeds[1]);
        if speeds[0] < 0.0 {
            balls.reverse();
        }
        assert_eq!(sim.world().resource::<Strikes>().0, [balls]);
    }
}

#[test]
fn belt_floor_and_lob_that_can_do_nothing_are_named() {
    let (floor_zone, lob) =
        (Zone::default().with_floor(Vec2::X), Gun::new(9.0).with_arc(ShotArc::High));
    assert_one_warning(Sim::new(), "with_friction", |sim| sim.spawn((floor(), Belt(9.0))));
    assert_one_warning(Sim::new(), "with_drag", |sim| sim.spawn((Wall::circle(9.0), floor_zone)));
    assert_one_warning(Sim::new().gravity(GRAVITY), "with_bullet", |sim| {
        sim.spawn(TargetLead::unaimed(lob))
    });

    let mut sim = Sim::new().gravity(GRAVITY);
    sim.spawn((Ball::new(1.0).with_drag(1.0), BounceMaterial::new(0.0).with_friction(0.1)));
    sim.spawn((floor(), Belt(9.0), TargetLead::unaimed(lob.with_bullet(Ball::new(1.0)))));
    sim.spawn((Wall::circle(9.0), floor_zone));
    assert_eq!(logged(|| _ = sim.steps(3)), [""; 0]);
}

#[test]
fn scene_that_is_loaded_without_its_hooks_is_named() {
    for is_zone in [false, true] {
        let mut sim = Sim::new();
        let wall = sim.spawn(Wall::circle(9.0));
        if is_zone {
            sim.entity(wall).insert(ZoneHook::new(|_| ZoneReaction::Usual));
        } else {
            sim.entity(wall).insert(BounceHook::new(|_| Reaction::Usual));
        }
        let (loaded, _, entities) = crate::saves::load(Sim::new(), &crate::saves::save(&mut sim));
        assert_one_warning(loaded, "insert it again", |_| entities[&wall]);

        sim.entity(wall).remove::<(ZoneHook, BounceHook)>();
        let (mut loaded, ..) = crate::saves::load(Sim::new(), &crate::saves::save(sim.steps(1)));
        assert_eq!(logged(|| _ = loaded.steps(2)), [""; 0]);
    }
}
