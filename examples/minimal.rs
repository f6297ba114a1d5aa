//! A ball bounces in a room, a turret leads it, and the turret's laser stops at the first wall.

use bevy::prelude::*;
use bevy_carom::prelude::*;

fn main() {
    App::new()
        .add_plugins((DefaultPlugins, CaromPlugins::default(), CaromDebugPlugin::default()))
        .add_systems(Startup, setup)
        .add_systems(FixedUpdate, report)
        .run();
}

fn setup(mut commands: Commands) {
    commands.spawn(Camera2d);
    commands.spawn(Wall::rectangle(800.0, 600.0).hollow());
    commands.spawn((Wall::rectangle(120.0, 80.0), Transform::from_xyz(200.0, -120.0, 0.0)));
    let ball = commands.spawn((Ball::new(12.0), BallVelocity(Vec2::new(300.0, 200.0)))).id();
    commands.spawn((
        TargetLead::new(ball, 900.0),
        Turret::new(6.0),
        BoxRay::new(Dir2::X, f32::INFINITY),
        Transform::from_xyz(-300.0, 0.0, 0.0),
    ));
}

fn report(mut bounces: MessageReader<Bounced>) {
    for bounce in bounces.read() {
        info!("a bounce at {}", bounce.point);
    }
}
