//! Where a target's motion comes from.

use crate::*;

/// A target that is at (400, 0) and climbs at 150 is met by a bullet of 250 after 2 seconds.
#[track_caller]
fn assert_leads_the_climber(sim: &mut Sim, target: Entity) {
    let from = sim.get::<Transform>(target).translation.xy() - vec2(400.0, 0.0);
    let shot = sim.query(|lead| lead.solve(from, &Gun::new(250.0), target)).unwrap();
    assert_near(shot.velocity, (200.0, 150.0), 0.05);
}

fn climb(mut target: Single<&mut Transform, With<Name>>, time: Res<Time>) {
    target.translation.y += 150.0 * time.delta_secs();
}

#[test]
fn ball_is_led_from_where_the_step_left_it() {
    let mut sim = Sim::new();
    let ball = sim.ball(Ball::new(5.0), (400.0, -150.0), (0.0, 150.0));
    sim.entity(ball).insert(SmoothMotion::default());
    let gun = sim.spawn(TargetLead::new(ball, 250.0));
    assert_shot(sim.steps(64).shot(gun), 2.0, (200.0, 150.0));
}

#[test]
fn velocity_comes_from_the_games_own_component_while_it_is_there() {
    #[derive(Component)]
    struct Speed(Vec2);

    let source = VelocityFrom::new(|speed: &Speed| speed.0);
    let mut sim = Sim::with((source, TargetLeadPlugin::default()));
    let target = sim.spawn((Speed(vec2(0.0, 150.0)), at(400.0, 0.0)));
    let gun = sim.spawn(TargetLead::new(target, 250.0));
    assert_shot(sim.steps(1).shot(gun), 2.0, (200.0, 150.0));
    sim.edit::<Speed>(target).0.y = -150.0;
    assert_shot(sim.steps(1).shot(gun), 2.0, (200.0, -150.0));
    sim.entity(target).remove::<Speed>();
    assert_shot(sim.steps(2).shot(gun), 1.6, (250.0, 0.0));
}

#[test]
fn transform_moved_in_fixed_steps_is_watched_after_one_step() {
    let mut sim = alone();
    let target = sim.spawn((Name::new("target"), at(400.0, -300.0 * DT)));
    let gun = sim.spawn(TargetLead::new(target, 250.0));
    sim.add_systems(FixedUpdate, climb);
    assert_eq!(reason(sim.steps(1).shot(gun)), NoInterceptReason::Watching);
    assert_shot(sim.steps(1).shot(gun), 2.0, (200.0, 150.0));
}

#[test]
fn transform_moved_each_frame_is_watched_at_any_frame_rate() {
    for rate in [20.0, 60.0, 144.0] {
        let mut sim = alone().frames_per_second(rate);
        let target = sim.spawn((Name::new("target"), at(400.0, 0.0)));
        sim.spawn(TargetLead::new(target, 250.0));
        sim.add_systems(Update, climb);
        sim.steps(10);
        (0..20).for_each(|_| assert_leads_the_climber(sim.steps(1), target));
    }
}

#[test]
fn easing_between_steps_is_not_taken_for_motion() {
    for rate in [20.0, 60.0, 144.0] {
        let mut sim = Sim::new().frames_per_second(rate);
        let ball = sim.ball(Ball::new(5.0), (0.0, 0.0), (0.0, 150.0));
        sim.entity(ball).insert(SmoothMotion::default());
        let target = sim.spawn((at(400.0, 0.0), ChildOf(ball)));
        let gun = sim.spawn((TargetLead::new(target, 250.0), ChildOf(ball)));
        sim.steps(10);
        (0..20).for_each(|_| assert_shot(sim.steps(1).shot(gun), 2.0, (200.0, 150.0)));
    }
}

#[test]
fn accelerating_target_is_led_as_told_or_as_watched() {
    let mut sim = alone();
    let motion = TargetMotion::new(vec2(0.0, 50.0)).with_acceleration(vec2(0.0, 100.0));
    let shot = sim.query(|lead| lead.solve_at(Vec2::ZERO, &250.0.into(), vec2(400.0, 0.0), motion));
    assert_shot(shot, 2.0, (200.0, 150.0));

    let target = sim.spawn((Name::new("target"), WatchedMotion::accelerating(), at(400.0, 0.0)));
    let gun = sim.spawn(TargetLead::new(target, 250.0));
    sim.add_systems(FixedUpdate, |mut it: Single<&mut Transform, With<Name>>, time: Res<Time>| {
        let time = time.elapsed_secs() - 4.0 * DT;
        it.translation.y = 50.0 * time + 50.0 * time * time;
    });
    assert_shot(sim.steps(4).shot(gun), 2.0, (200.0, 150.0));
}

#[test]
fn walker_is_met_beyond_its_corner() {
    let mut sim = alone();
    let route = Waypoints::new([vec2(30.0, 20.0), vec2(30.0, 100.0)], 10.0);
    let walker = sim.spawn((route, at(0.0, 20.0)));
    let shot = sim.solve(10.0, walker);
    assert_shot(shot, 5.0, (6.0, 8.0));
    assert_near(shot.unwrap().point, (30.0, 40.0), 1.0e-4);
    assert_near(sim.steps(5 * 64).get::<Transform>(walker).translation.xy(), (30.0, 40.0), 1.0e-3);
}

#[test]
fn walker_is_met_at_its_last_point_or_on_a_later_lap() {
    let mut sim = alone();
    let route = Waypoints::new([vec2(40.0, 30.0), vec2(40.0, 0.0)], 60.0);
    let stops = sim.spawn((route.clone(), at(40.0, 0.0)));
    assert_shot(sim.solve(0.1, stops), 400.0, (0.1, 0.0));
    // It is at the far end, 50 away, at 0.5, 1.5 and 2.5, and no bullet of 16 reaches it before 2.5.
    let loops = sim.spawn((route.looping(), at(40.0, 0.0)));
    let shot = sim.solve(16.0, loops).unwrap();
    assert!((2.5..3.0).contains(&shot.time));
    assert_near(shot.point, (40.0, 60.0 * (3.0 - shot.time)), 1.0e-3);
    assert_close(shot.point.length(), 16.0 * shot.time, 1.0e-3);
}

#[test]
fn ball_is_met_after_it_bounces() {
    let mut sim = alone();
    sim.spawn((floor(), at(0.0, -5.0)));
    let ball = sim.ball(Ball::new(5.0), (400.0, 100.0), (0.0, -200.0));
    assert_shot(sim.solve(250.0, ball), 2.0, (200.0, 150.0));
}

#[test]
fn ball_is_met_where_drag_or_friction_stops_it() {
    let mut sim = alone().gravity(vec2(0.0, -100.0));
    sim.spawn((floor(), at(0.0, -5.0), BounceMaterial::new(1.0).with_friction(0.5)));
    let slides = sim.ball(Ball::new(5.0), (300.0, 0.0), (100.0, 0.0));
    assert_shot(sim.solve(100.0, slides), 4.0, (100.0, 0.0));
    assert_shot(sim.solve(375.0, slides), 1.0, (375.0, 0.0));
    assert_shot(sim.solve(1.0, slides), 400.0, (1.0, 0.0));
    let dragged = Ball::new(5.0).with_gravity_scale(0.0).with_drag(50.0);
    let dragged = sim.ball(dragged, (300.0, 300.0), (100.0, 0.0));
    assert_shot(sim.solve(5.0, dragged), 100.0, (4.0, 3.0));
}

#[test]
fn straight_ball_has_no_time_limit_even_among_walls() {
    let mut sim = alone();
    sim.spawn((floor(), at(0.0, -100.0)));
    let ball = sim.ball(Ball::new(5.0), (1000.0, 0.0), (99.0, 0.0));
    assert_shot(sim.solve(100.0, ball), 1000.0, (100.0, 0.0));
}

#[test]
fn ball_is_followed_through_a_bounce_or_a_stop_that_is_minutes_away() {
    let mut sim = alone();
    sim.spawn(segment((8405.0, -99.0), (8405.0, 99.0)));
    let late = sim.ball(Ball::new(5.0), (400.0, 0.0), (100.0, 0.0));
    assert_shot(sim.solve(100.0, late), 82.0, (100.0, 0.0));
    sim.spawn(segment((-20_000.0, -99.0), (-20_000.0, 99.0)));
    let early = sim.ball(Ball::new(5.0), (7400.0, 0.0), (100.0, 0.0));
    assert_shot(sim.solve(25.0, early), 75.2, (25.0, 0.0));
    let dragged = sim.ball(Ball::new(5.0).with_drag(1.0), (0.0, 400.0), (0.0, 100.0));
    assert_shot(sim.solve(20.0, dragged), 270.0, (0.0, 20.0));
}

/// A plain gun's `LeadSolution` takes a short way, and a `LeadQuery` never does.
#[test]
fn plain_guns_get_the_bits_that_a_query_gives() {
    let (mut sim, mut dice) = (Sim::new(), Dice::new(7));
    let mut duel = |rank: usize| {
        let (place, velocity) = (dice.point(500.0).into(), dice.point(300.0).into());
        let ball = Ball::new(2.0);
        let kinds = [
            ball,
            ball.with_drag(40.0),
            ball.with_acceleration(vec2(9.0, 0.0)),
            ball.with_speed(SpeedRule::Constant(70.0)),
            ball.with_mass(-1.0),
        ];
        let target = match kinds.get(rank % 6) {
            Some(&ball) => sim.ball(ball, place, velocity),
            None => sim.mark(place, velocity),
        };
        let (from, gun) = (dice.point(500.0), Gun::new(dice.range(100.0, 600.0)));
        (sim.spawn((TargetLead::new(target, gun), at(from.x, from.y))), from, gun, target)
    };
    let duels: Vec<_> = (0..120).map(&mut duel).collect();
    // The second round has a wall for the balls to turn at.
    for _ in 0..2 {
        sim.steps(2);
        for &(entity, from, gun, target) in &duels {
            assert_eq!(sim.shot(entity), sim.query(|lead| lead.solve(from, &gun, target)));
        }
        sim.spawn(floor());
    }
}

#[test]
fn watched_target_is_led_in_whatever_schedule_it_is_moved() {
    use bevy::ecs::schedule::ScheduleLabel;
    for schedule in [
        FixedFirst.intern(),
        FixedLast.intern(),
        PreUpdate.intern(),
        Update.intern(),
        PostUpdate.intern(),
    ] {
        for rate in [30.0, 144.0] {
            let mut sim = alone().frames_per_second(rate);
            sim.add_systems(
                schedule,
                |time: Res<Time>, mut target: Single<&mut Transform, With<Name>>| {
                    target.translation.y += 100.0 * time.delta_secs();
                },
            );
            let target = sim.spawn((Name::new("duck"), at(400.0, 0.0)));
            let gun = sim.spawn(TargetLead::new(target, 500.0));
            sim.steps(20);
            for _ in 0..10 {
                let shot = sim.steps(1).shot(gun).unwrap();
                let led_by = shot.point.y - sim.get::<Transform>(target).translation.y;
                // The target may have moved on by a frame.
                assert_close(led_by, 100.0 * shot.time, 3.5);
            }
        }
    }
}
