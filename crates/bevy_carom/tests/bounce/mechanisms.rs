//! Walls that balls turn or push.

use core::f32::consts::{FRAC_PI_2, PI, TAU};

use crate::prelude::*;

fn worlds() -> impl Iterator<Item = Sim> {
    RATES.into_iter().map(|hz| alone().hz(hz))
}

fn state(sim: &Sim, wall: Entity) -> Vec2 {
    vec2(sim.get::<Mechanism>(wall).travel, sim.get::<Mechanism>(wall).speed)
}

#[test]
fn default_inertia_is_that_of_the_shape_about_its_pivot() {
    let hinge = Mechanism::hinge().with_mass(3.0).with_push(6000.0);
    let bar = Wall::segment(vec2(-30.0, 0.0), vec2(30.0, 0.0));
    for (wall, pivot, inertia) in [
        (Wall::rectangle(80.0, 20.0), 0.0, (6400.0 + 400.0) / 12.0),
        (Wall::circle(30.0), 0.0, 450.0),
        (Wall::circle(30.0), 40.0, 450.0 + 1600.0),
        (Wall::circle(30.0).hollow(), 0.0, 900.0),
        (bar.clone(), 0.0, 300.0),
        (bar, -30.0, 1200.0),
    ] {
        for scale in [1.0, -1.0] {
            let mut sim = alone();
            let pose = at(70.0, 9.0).with_scale(vec3(1.0, scale, 1.0));
            let wall = sim.spawn((wall.clone(), hinge.with_pivot(vec2(pivot, 0.0)), pose));
            let gain = 2000.0 / inertia;
            assert_near(state(sim.seconds(1.0), wall), (0.5 * gain, gain), 1e-4);
            let origin = vec2(70.0 + pivot, 9.0) - Vec2::from_angle(0.5 * gain) * pivot;
            assert_near(sim.get::<Transform>(wall).translation.xy(), origin, 0.01);
        }
    }
}

#[test]
fn hub_takes_a_blow_on_any_of_its_children_under_a_mirrored_parent_too() {
    for (mut sim, hand) in worlds().zip([1.0, -1.0, -1.0, 1.0]) {
        let root = sim.spawn(Transform::from_scale(vec3(1.0, hand, 1.0)));
        let hub = sim.spawn((Mechanism::hinge().with_mass(2.0), ChildOf(root)));
        let arms =
            [-100.0, 100.0].map(|x| sim.spawn((Wall::circle(10.0), at(x, 0.0), ChildOf(hub))));
        let ball = sim.ball(Ball::new(5.0), (100.0, -115.0), (0.0, 200.0));
        let inertia = 2.0 * (50.0 + 10_000.0);
        let impulse = 400.0 / (1.0 + 10_000.0 / inertia);
        let speed = impulse * 100.0 / inertia;
        assert_near(state(sim.seconds(1.0), hub), (0.5 * speed, speed), 1e-4);
        assert_near(sim.velocity(ball), (0.0, 200.0 - impulse), 1e-3);
        assert_eq!(sim.take::<Bounced>().iter().map(|it| it.other).collect::<Vec<_>>(), [arms[1]]);
    }
}

#[test]
fn hinge_with_weight_swings_in_the_time_of_a_compound_pendulum() {
    for mut sim in worlds().map(|sim| sim.gravity(GRAVITY)) {
        let hinge = Mechanism::hinge().with_gravity_scale(1.0).with_travel(0.02);
        let bar = sim.spawn((Wall::segment(Vec2::ZERO, vec2(0.0, -150.0)), hinge));
        // ω² = 3 g / 2 L.
        let angle = 0.02 * ops::cos(3.0 * ops::sqrt(9.8));
        assert_close(state(sim.seconds(3.0), bar).x, angle, 1e-5);
    }
}

#[test]
fn stops_and_turns_are_told_at_their_times() {
    for mut sim in worlds() {
        let slider = Mechanism::slider(vec2(3.0, 4.0)).with_speed(40.0).with_stops(-5.0, 10.0);
        let slider = sim.spawn((Wall::circle(3.0), slider.with_stop_restitution(0.5)));
        let hinge = sim.spawn((Wall::circle(3.0), Mechanism::hinge().with_speed(-15.0)));
        sim.spawn((Wall::circle(1.0), Mechanism::hinge().with_speed(9.0).with_spring(99.0)));
        sim.seconds(1.5);
        let stops: Vec<_> = sim
            .take::<StopReached>()
            .iter()
            .map(|it| (it.entity, it.time as f32, it.speed))
            .collect();
        assert_eq!(stops, [(slider, 0.25, 40.0), (slider, 1.0, -20.0)]);
        assert_near(sim.get::<Transform>(slider).translation.xy(), (0.0, 0.0), 1e-4);
        let turns = sim.take::<HingeTurned>();
        assert_eq!(turns.len(), 3);
        for (turn, count) in turns.iter().zip(1..) {
            assert_eq!((turn.entity, turn.turns), (hinge, -count));
            assert_close(turn.time as f32, count as f32 * TAU / 15.0, 1e-5);
        }
    }
}

#[test]
fn written_travel_speed_and_transform_are_all_taken_in() {
    let mut sim = alone();
    let wall = sim.spawn((
        Wall::circle(3.0),
        Mechanism::slider(Vec2::Y).with_stops(0.0, 50.0),
        at(7.0, 0.0),
    ));
    let place = |sim: &mut Sim| sim.seconds(1.0).get::<Transform>(wall).translation.xy();
    sim.edit::<Mechanism>(wall).travel = 20.0;
    assert_near(place(&mut sim), (7.0, 20.0), 0.0);
    sim.edit::<Mechanism>(wall).speed = -8.0;
    assert_near(place(&mut sim), (7.0, 12.0), 1e-5);
    sim.entity(wall).insert(at(100.0, 100.0));
    assert_near(place(&mut sim), (100.0, 92.0), 1e-5);
    assert_near(place(&mut sim), (100.0, 88.0), 1e-5);
    sim.entity(wall).remove::<Mechanism>();
    let ball = sim.ball(Ball::new(1.0), (100.0, 70.0), (0.0, 30.0));
    assert_near(place(&mut sim), (100.0, 88.0), 1e-5);
    assert_near(sim.velocity(ball), (0.0, -30.0), 0.0);
}

#[test]
fn rolling_ball_pushes_a_raft_back_and_keeps_the_momentum() {
    for mut sim in worlds().map(|sim| sim.gravity(GRAVITY)) {
        let raft = (Wall::rectangle(900.0, 10.0), BounceMaterial::new(0.0).with_friction(0.3));
        let raft = sim.spawn((raft, Mechanism::slider(Vec2::X).with_mass(4.0), at(0.0, -5.0)));
        let ball = sim.ball(Ball::new(5.0), (0.0, 5.0), (150.0, 0.0));
        sim.entity(ball).insert(BallSpin::default());
        // Friction gives j = u / (1/m + 1/(k m) + 1/M) before the slip u has ended.
        let impulse = 150.0 / (1.0 + 2.5 + 0.25);
        assert_close(state(sim.seconds(1.0), raft).y, impulse / 4.0, 1e-3);
        assert_near(sim.velocity(ball), (150.0 - impulse, 0.0), 1e-3);
    }
}

#[test]
fn walker_pushes_a_crate_and_stands_on_a_see_saw() {
    for mut sim in worlds().map(|sim| sim.gravity(GRAVITY)) {
        sim.spawn(floor());
        let box_ = Mechanism::slider(Vec2::X).with_mass(3.0).with_friction(500.0);
        let box_ = sim.spawn((Wall::rectangle(40.0, 40.0), box_, at(30.0, 20.0)));
        let pusher =
            sim.spawn((Ball::new(10.0), BallWalker::new(vec2(50.0, 0.0)).falling(), at(0.0, 10.0)));
        let plank = Mechanism::hinge().with_stops(-0.2, 0.2);
        let plank = sim.spawn((Wall::rectangle(200.0, 4.0), plank, at(0.0, 300.0)));
        let stander =
            sim.spawn((Ball::new(10.0), BallWalker::default().falling(), at(60.0, 312.0)));
        assert_close(state(sim.seconds(2.0), box_).x, 100.0, 2.0);
        assert_close(state(&sim, box_).y, 50.0, 0.5);
        assert_eq!(state(&sim, plank), vec2(-0.2, 0.0));
        assert_eq!(sim.get::<WalkerContacts>(stander).ground().map(|it| it.entity), Some(plank));
        assert!(sim.get::<BallState>(stander).is_at_rest());
        assert!(sim.get::<WalkerContacts>(pusher).is_on_ground());
    }
}

#[test]
fn mechanism_breaks_kicks_carries_and_is_seen_by_rays() {
    for hz in RATES {
        let mut sim = Sim::new().hz(hz);
        let slider = Mechanism::slider(Vec2::X).with_mass(3.0);
        let sticky =
            sim.spawn((Wall::circle(5.0), slider, BounceResponse::Stick, BounceMaterial::new(0.0)));
        let brick = sim.spawn((Wall::circle(5.0), slider, Breakable::new(1), at(0.0, 100.0)));
        let [stuck, breaker] =
            [0.0, 100.0].map(|y| sim.ball(Ball::new(5.0), (-60.0, y), (100.0, 0.0)));
        assert_near(sim.seconds(1.0).position(stuck), (2.5, 0.0), 1e-3);
        assert_near(sim.velocity(breaker), (-50.0, 0.0), 1e-4);
        assert!(sim.world().get_entity(brick).is_err());
        let line = Cast::between(vec2(99.0, 0.0), vec2(-99.0, 0.0));
        let hit = sim.ask(move |walls: WallQuery| walls.nearest_hit(line, default())).unwrap();
        assert_eq!(hit.entity, sticky);
        assert_near(hit.point, (17.5, 0.0), 1e-3);
    }
}

#[test]
fn preview_and_gun_allow_for_a_gate_that_another_ball_opens() {
    let mut sim = Sim::new();
    let gate = Mechanism::hinge().with_inertia(900.0).with_stops(0.0, FRAC_PI_2);
    sim.spawn((Wall::segment(Vec2::ZERO, vec2(100.0, 0.0)), gate));
    let opener = sim.ball(Ball::new(5.0), (60.0, -50.0), (0.0, 300.0));
    let follower = sim.ball(Ball::new(5.0), (70.0, 300.0), (0.0, -400.0));
    let target = sim.spawn((Wall::circle(4.0).hitbox(), TargetMotion::default(), at(30.0, -99.0)));
    let shoot = move |sim: &mut Sim| {
        sim.ask(move |lead: LeadQuery| lead.solve(vec2(30.0, 300.0), &Gun::new(400.0), target))
    };
    sim.steps(1);
    let ahead = sim.ask(move |it: PathPreview| it.predict(Preview::of(follower), 1.0).unwrap());
    assert!(shoot(&mut sim).is_ok());
    let mut without = sim.ask(|it: PathPreview| it.snapshot());
    without.remove_ball(opener).unwrap();
    without.run_for(1.0).unwrap();
    assert!(without.ball(follower).unwrap().velocity.y > 0.0);
    assert_eq!(sim.seconds(1.0).position(follower), ahead.paths[0].position);
    assert_near(sim.velocity(follower), (0.0, -400.0), 0.0);

    let mut shut = Sim::new();
    shut.spawn((Wall::segment(Vec2::ZERO, vec2(100.0, 0.0)), gate));
    let target = shut.spawn((Wall::circle(4.0).hitbox(), TargetMotion::default(), at(30.0, -99.0)));
    let shot = shut
        .steps(1)
        .ask(move |lead: LeadQuery| lead.solve(vec2(30.0, 300.0), &Gun::new(400.0), target));
    assert!(shot.is_err());
}

#[test]
fn gun_leads_a_target_on_a_spinner() {
    let mut sim = Sim::new();
    let hub = sim.spawn(Mechanism::hinge().with_inertia(1.0).with_speed(PI));
    let target = sim.spawn((at(50.0, 0.0), ChildOf(hub)));
    let shot = sim
        .steps(1)
        .ask(move |it: LeadQuery| it.solve(vec2(0.0, -400.0), &Gun::new(500.0), target))
        .unwrap();
    assert_near(shot.point, Vec2::from_angle(PI * (shot.time + DT)) * 50.0, 0.02);
}

#[test]
fn bad_mechanism_is_reported_and_stands_while_the_rest_plays_on() {
    let hinge = Mechanism::hinge().with_speed(1.0);
    let bad: [fn(&mut Sim, Entity); 9] = [
        |sim, it| sim.edit::<Mechanism>(it).inertia = Some(0.0),
        |sim, it| sim.edit::<Mechanism>(it).mass = -1.0,
        |sim, it| sim.edit::<Mechanism>(it).stops = Some([1.0, -1.0]),
        |sim, it| sim.edit::<Mechanism>(it).spring = f32::NAN,
        |sim, it| sim.edit::<Mechanism>(it).damping = -2.0,
        |sim, it| sim.edit::<Mechanism>(it).axis = Some(Vec2::ZERO),
        |sim, it| _ = sim.entity(it).remove::<Wall>(),
        |sim, it| _ = sim.entity(it).insert(WallDrive::default()),
        |sim, it| {
            let parent = sim.spawn(WallDrive::default());
            sim.entity(it).insert(ChildOf(parent));
        },
    ];
    for spoil in bad {
        let mut sim = alone();
        let [spoilt, sound] =
            [0.0, 99.0].map(|x| sim.spawn((Wall::circle(9.0), hinge, at(x, 0.0))));
        spoil(&mut sim, spoilt);
        let rejected = sim.seconds(1.0).take::<InputRejected>();
        assert_eq!(rejected.iter().map(|it| it.entity).collect::<Vec<_>>(), [spoilt]);
        assert_eq!((state(&sim, spoilt).x, state(&sim, sound).x), (0.0, 1.0));
    }
}
