//! What Carom remembers from step to step changes no result.

use crate::prelude::*;
use crate::properties::world;

/// Touching a ball in each step denies it every cache: its outlook, idleness and a seat in the crowd.
fn step_both((quick, balls): (&mut Sim, &[Entity]), (plain, twins): (&mut Sim, &[Entity])) {
    twins.iter().for_each(|&twin| plain.edit::<Ball>(twin).set_changed());
    quick.steps(1);
    plain.steps(1);
    let facts = |sim: &Sim, ball| {
        let state = sim.get::<BallState>(ball);
        (sim.position(ball), sim.velocity(ball), state.is_at_rest(), state.supports().count())
    };
    for (&ball, &twin) in balls.iter().zip(twins) {
        assert_eq!(facts(quick, ball), facts(plain, twin));
    }
    assert_eq!(quick.take::<Bounced>().len(), plain.take::<Bounced>().len());
}

fn meddle(sim: &mut Sim, ball: Entity, scale: f32, seed: u64) {
    let mut dice = Dice::new(seed);
    match dice.usize(..13) {
        0 => _ = sim.entity(ball).insert(Disabled),
        1 | 2 => _ = sim.entity(ball).remove::<Disabled>(),
        3 => _ = sim.entity(ball).insert(BounceLayers::new(0, 0)),
        4 | 5 => _ = sim.entity(ball).remove::<BounceLayers>(),
        6 => _ = sim.entity(ball).remove::<BounceMaterial>(),
        7 => _ = sim.entity(ball).insert(SmoothMotion::default()),
        8 => _ = sim.entity(ball).remove::<SmoothMotion>(),
        9 => sim.edit::<BallVelocity>(ball).0 = dice.direction() * 300.0 * scale,
        10 => sim.edit::<Ball>(ball).mass = [f32::NAN, 1.0, 2.0][dice.usize(..3)],
        11 => _ = sim.entity(ball).insert(SpawnOrder::default()),
        _ => sim.edit::<Ball>(ball).kind = [BallKind::Ghost, BallKind::Solid][dice.usize(..2)],
    }
}

#[test]
fn shortcuts_give_the_bits_of_the_long_way() {
    play_both_ways(200..216, false);
}

#[test]
fn shortcuts_give_the_bits_of_the_long_way_while_the_game_edits_balls() {
    play_both_ways(216..236, true);
}

fn play_both_ways(seeds: core::ops::Range<u64>, meddles: bool) {
    for seed in seeds {
        let solid = seed % 4 == 0;
        let ((mut quick, balls, _, scale), (mut plain, twins, ..)) =
            (world(seed, solid), world(seed, solid));
        let mut dice = Dice::new(seed);
        for _ in 0..300 {
            if meddles && dice.bool() {
                let (rank, edit) = (dice.usize(..balls.len()), dice.u64(..));
                meddle(&mut quick, balls[rank], scale, edit);
                meddle(&mut plain, twins[rank], scale, edit);
            }
            step_both((&mut quick, &balls), (&mut plain, &twins));
        }
    }
}

#[test]
fn every_law_that_coasts_gives_the_bits_of_the_long_way() {
    for (seed, hz) in (0..).zip([10.0, 64.0, 64.0, 250.0]) {
        let volley = || {
            let (mut sim, mut dice) = (alone().hz(hz), Dice::new(seed));
            sim.spawn(Wall::circle(900.0).hollow());
            let mut fire = |kind: u8| {
                let (has, way) = (|bit: u8| kind >> bit & 1 == 1, dice.direction());
                let push = [Vec2::ZERO, way * -200.0, GRAVITY][dice.usize(..3)];
                let rules = [SpeedRule::Free, SpeedRule::Constant(250.0), SpeedRule::AtMost(400.0)];
                let ball =
                    Ball::new(2.0).with_acceleration(push).with_speed(rules[dice.usize(..3)]);
                let ball = ball.with_drag(if has(0) { dice.range(50.0, 400.0) } else { 0.0 });
                let mut ball = sim.world_mut().spawn((ball, BallVelocity(way * 300.0)));
                let shot = Projectile::default().kept().with_lifetime(dice.range(0.5, 3.0));
                ball.insert_if(shot.with_range(dice.range(100.0, 900.0)), has(1));
                ball.insert_if(BallSpin::new(7.0), has(2))
                    .insert_if(SmoothMotion::default(), has(3));
                ball.id()
            };
            let balls: Vec<Entity> = (0..64).map(&mut fire).collect();
            (sim, balls)
        };
        let ((mut quick, balls), (mut plain, twins)) = (volley(), volley());
        let parts = |sim: &Sim, ball: Entity| {
            let ball = sim.world().entity(ball);
            (
                ball.get::<Projectile>().copied(),
                ball.get::<BallSpin>().copied(),
                *ball.get::<Transform>().unwrap(),
            )
        };
        for _ in 0..200 {
            step_both((&mut quick, &balls), (&mut plain, &twins));
            for (&ball, &twin) in balls.iter().zip(&twins) {
                assert_eq!(parts(&quick, ball), parts(&plain, twin));
            }
        }
    }
}

trait InsertIf {
    fn insert_if(&mut self, bundle: impl Bundle, is_wanted: bool) -> &mut Self;
}

impl InsertIf for EntityWorldMut<'_> {
    fn insert_if(&mut self, bundle: impl Bundle, is_wanted: bool) -> &mut Self {
        if is_wanted { self.insert(bundle) } else { self }
    }
}

#[test]
fn a_crowd_large_enough_for_threads_takes_the_same_shortcuts() {
    let gas = || {
        let (mut sim, mut dice) = (alone(), Dice::new(1));
        sim.spawn(Wall::rectangle(620.0, 620.0).hollow());
        let place =
            |rank: u16| (f32::from(rank % 50) * 12.0 - 294.0, f32::from(rank / 50) * 12.0 - 294.0);
        let balls: Vec<Entity> = (0..2500)
            .map(|rank| sim.ball(Ball::new(3.0).solid(), place(rank), dice.point(200.0).into()))
            .collect();
        (sim, balls)
    };
    let ((mut quick, balls), (mut plain, twins), mut dice) = (gas(), gas(), Dice::new(2));
    for _ in 0..40 {
        for _ in 0..dice.usize(..3) * 20 {
            let (rank, edit) = (dice.usize(..100) * 25, dice.u64(..));
            meddle(&mut quick, balls[rank], 1.0, edit);
            meddle(&mut plain, twins[rank], 1.0, edit);
        }
        step_both((&mut quick, &balls), (&mut plain, &twins));
    }
}

#[test]
fn a_resting_ball_falls_when_the_layers_that_held_it_are_removed() {
    for ball in [Ball::new(5.0), Ball::new(5.0).solid()] {
        let mut sim = alone().gravity(GRAVITY);
        // The floor meets only the second layer, and a ball with no layers is in the first.
        sim.spawn((floor(), BounceLayers::new(u32::MAX, 0b10)));
        let ball = sim.spawn((ball, DEAD, at(0.0, 5.0), BounceLayers::new(0b10, u32::MAX)));
        assert!(sim.steps(20).get::<BallState>(ball).is_at_rest());
        sim.entity(ball).remove::<BounceLayers>();
        assert_near(sim.steps(32).position(ball), (0.0, 5.0 - 490.0 * 0.25), 1e-3);
    }
}

#[test]
fn a_ball_that_is_turned_round_while_disabled_meets_the_wall_behind_it() {
    let mut sim = alone();
    sim.spawn(floor());
    let ball = sim.ball(Ball::new(5.0), (0.0, 10.0), (0.0, 64.0));
    sim.steps(40).entity(ball).insert(Disabled);
    sim.edit::<BallVelocity>(ball).0 = vec2(0.0, -6400.0);
    sim.steps(3).entity(ball).remove::<Disabled>();
    // It starts at 50, and has 100 to fly: 45 down and 55 up.
    assert_near(sim.steps(1).position(ball), (0.0, 60.0), 1e-3);
}

#[test]
fn balls_fly_in_a_game_that_disables_with_a_sparse_component() {
    #[derive(Component)]
    #[component(storage = "SparseSet")]
    struct Frozen;

    let mut app = App::new();
    app.world_mut().register_disabling_component::<Frozen>();
    app.add_plugins(WallBouncePlugin::new(Update))
        .insert_resource(BounceSettings::default().with_timestep(0.25));
    let world = app.world_mut();
    world.spawn(floor());
    let kinds = [(Ball::new(5.0), 0.0), (Ball::new(5.0).solid(), 50.0), (Ball::new(5.0), 99.0)];
    let balls = kinds
        .map(|(ball, x)| world.spawn((ball, at(x, 35.0), BallVelocity(vec2(0.0, -40.0)))).id());
    world.entity_mut(balls[2]).insert(Frozen);
    (0..8).for_each(|_| app.update());
    // 80 to fly: 30 down and 50 up.
    let heights = balls.map(|ball| app.world().get::<BallPosition>(ball).unwrap().0.y);
    assert_near(vec2(heights[0], heights[1]), (55.0, 55.0), 1e-4);
    assert_eq!(heights[2], 35.0);
}

#[test]
fn only_what_a_step_changes_is_marked_as_changed() {
    let mut sim = alone();
    let balls =
        [(0.0, 0.0), (9.0, 0.0)].map(|velocity| sim.ball(Ball::new(1.0), (0.0, 0.0), velocity));
    let before = sim.steps(20).world().read_change_tick();
    let (now, world) = (sim.steps(1).world().read_change_tick(), sim.world());
    let changes = balls.map(|ball| {
        let ball = world.entity(ball);
        let ticks = [
            ball.get_change_ticks::<Transform>(),
            ball.get_change_ticks::<BallPosition>(),
            ball.get_change_ticks::<BallVelocity>(),
        ];
        ticks.map(|ticks| ticks.unwrap().is_changed(before, now))
    });
    assert_eq!(changes, [[false; 3], [true, true, false]]);
}

#[test]
fn walls_that_come_and_go_are_seen_by_flying_and_sleeping_balls() {
    for seed in 0..8 {
        let scene = || {
            let (mut sim, mut dice) = (alone(), Dice::new(seed));
            sim.spawn(Wall::rectangle(600.0, 600.0).hollow());
            let mut ball = |rank: u8| {
                let falls = Ball::new(6.0).with_gravity_scale(f32::from(rank % 2));
                let ball = if rank % 4 == 1 { falls.solid() } else { falls };
                let place = dice.point(280.0);
                let ball = sim.ball(ball, place.into(), dice.point(150.0).into());
                if rank % 2 == 1 {
                    sim.entity(ball).insert(DEAD);
                }
                ball
            };
            let balls: Vec<Entity> = (0..60).map(&mut ball).collect();
            let shelf = |_| sim.spawn((Wall::rectangle(120.0, 10.0), at(900.0, 0.0)));
            let shelves: Vec<Entity> = (0..12).map(shelf).collect();
            (sim.gravity(GRAVITY), balls, shelves)
        };
        let ((mut quick, balls, shelves), (mut plain, twins, others)) = (scene(), scene());
        let mut dice = Dice::new(100 + seed);
        for step in 0..900 {
            if step < 12 || dice.usize(..20) == 0 {
                let (rank, to) =
                    (if step < 12 { step } else { dice.usize(..12) }, dice.point(300.0));
                for (sim, shelf) in [(&mut quick, shelves[rank]), (&mut plain, others[rank])] {
                    sim.edit::<Transform>(shelf).translation = to.extend(0.0);
                }
            }
            step_both((&mut quick, &balls), (&mut plain, &twins));
        }
    }
}
