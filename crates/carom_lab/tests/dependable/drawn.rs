//! Walls from lyon shapes, shapes from walls, and the debug drawing.

use bevy::gizmos::{GizmoAsset, GizmoPlugin};
use bevy_prototype_lyon::prelude::*;

use crate::prelude::*;

#[test]
fn shape_becomes_a_wall_and_follows_edits() {
    let mut sim = Sim::new();
    let circle = |radius: f32| ShapeBuilder::with(&shapes::Circle { radius, center: Vec2::ZERO });
    let wall = sim.spawn((circle(50.0).fill(Color::WHITE).build(), WallFromShape));
    assert_close(distance_from(&mut sim, vec2(60.0, 80.0), vec2(-0.6, -0.8)).unwrap(), 50.0, 0.03);
    assert_eq!(distance_from(&mut sim, Vec2::ZERO, Vec2::X), None);
    *sim.edit::<Shape>(wall) = circle(70.0).stroke((Color::WHITE, 1.0)).build();
    let ball = sim.ball(Ball::new(5.0), (0.0, 0.0), (100.0, 0.0));
    assert_near(sim.steps(64).position(ball), (30.0, 0.0), 0.05);
}

#[test]
fn dead_ball_runs_round_a_drawn_lane_with_no_impact_and_no_loss() {
    let mut sim = Sim::new();
    let lane = ShapePath::new()
        .move_to(vec2(-200.0, 0.0))
        .line_to(Vec2::ZERO)
        .cubic_bezier_to(vec2(300.0, 0.0), vec2(250.0, 120.0), vec2(200.0, 170.0))
        .quadratic_bezier_to(vec2(120.0, 250.0), vec2(0.0, 250.0));
    sim.spawn((ShapeBuilder::with(&lane).stroke((Color::WHITE, 1.0)).build(), WallFromShape));
    let ball = sim.spawn((
        Ball::new(8.0),
        BounceMaterial::new(0.0),
        at(-100.0, 8.0),
        BallVelocity(vec2(600.0, 0.0)),
    ));
    assert_near(sim.steps(96).velocity(ball), (-600.0, 0.0), 0.5);
    assert_close(sim.position(ball).y, 242.0, 0.2);
    assert_eq!(sim.take::<Bounced>(), []);
}

#[test]
fn what_a_wall_draws_is_what_is_hit() {
    let mut dice = Dice::new(1);
    for wall in [
        Wall::capsule(vec2(-40.0, 5.0), vec2(30.0, -9.0), 25.0),
        Wall::arc(60.0, 0.0, 7.0),
        Wall::rectangle(30.0, 50.0),
        Wall::from(Ellipse::new(80.0, 20.0)),
    ] {
        let (mut real, mut drawn) = (Sim::new(), Sim::new());
        drawn.spawn((ShapeBuilder::with(&wall).stroke((Color::WHITE, 1.0)).build(), WallFromShape));
        real.spawn(wall.hollow());
        for _ in 0..30 {
            let direction = dice.direction();
            assert_close(
                distance_from(&mut drawn, Vec2::ZERO, direction).unwrap(),
                distance_from(&mut real, Vec2::ZERO, direction).unwrap(),
                0.02,
            );
        }
    }
}

#[test]
fn debug_plugin_draws_each_part_only_when_it_is_on() {
    let drawn_with = |choose: fn(&mut CaromDebug)| {
        let drawing = (
            TaskPoolPlugin::default(),
            AssetPlugin::default(),
            bevy::mesh::MeshPlugin,
            GizmoPlugin,
        );
        let mut sim = Sim::with((drawing, CaromPlugins::default(), CaromDebugPlugin::default()));
        busy::add_rules(&mut sim, FixedPostUpdate);
        busy::build(sim.world_mut(), 5, |_| {});
        sim.world_mut().resource_mut::<CaromDebug>().enabled = false;
        sim.steps(60);
        let mut debug = sim.world_mut().resource_mut::<CaromDebug>();
        (
            debug.enabled,
            debug.outlines,
            debug.normals,
            debug.contacts,
            debug.preview_seconds,
            debug.rays,
            debug.aim,
        ) = (true, false, false, false, 0.0, false, false);
        choose(&mut debug);
        !sim.steps(1).world().resource::<Assets<GizmoAsset>>().is_empty()
    };
    assert!(!drawn_with(|_| {}));
    let parts: [fn(&mut CaromDebug); 6] = [
        |it| it.outlines = true,
        |it| it.normals = true,
        |it| it.contacts = true,
        |it| it.preview_seconds = 1.0,
        |it| it.rays = true,
        |it| it.aim = true,
    ];
    assert_eq!(parts.map(drawn_with), [true; 6]);
}
