//! The life of one game: start, score, end and restart.

use core::time::Duration;

use bevy::ecs::schedule::ScheduleLabel;
use bevy::prelude::*;
use bevy::time::common_conditions::on_timer;
use bevy_carom::prelude::*;
use bevy_carom::walls::SyncWalls;

use crate::paint;

/// Runs at the start and at each restart, after everything with a `Transform` is despawned.
#[derive(ScheduleLabel, Clone, Debug, PartialEq, Eq, Hash)]
pub struct NewGame;

/// Systems that run only while a game is on: the demo player in `FixedPreUpdate`, the rules in
/// `FixedUpdate` and the controls in `Update`.
#[derive(SystemSet, Clone, Debug, PartialEq, Eq, Hash)]
pub struct Play;

/// How the game stands.
#[derive(Resource, Clone, Debug, Default, PartialEq)]
pub enum Phase {
    /// It has not begun.
    #[default]
    Loading,
    /// Its level file is bad, for this reason.
    BadLevel(String),
    /// It is on.
    Playing,
    /// It has ended, with this message.
    Over(&'static str),
}

/// The player's points in this game.
#[derive(Resource, Default)]
pub struct Score(pub u32);

/// The line of text above the field.
#[derive(Resource, Default)]
pub struct Hud(pub String);

/// Random numbers. Tests and screenshots always get the same ones.
#[derive(Resource, Deref, DerefMut)]
pub struct Dice(pub fastrand::Rng);

impl Dice {
    /// A number from `low` up to `high`.
    pub fn between(&mut self, low: f32, high: f32) -> f32 {
        low.lerp(high, self.f32())
    }

    /// A unit vector.
    pub fn direction(&mut self) -> Vec2 {
        Vec2::from_angle(self.between(0.0, core::f32::consts::TAU))
    }

    /// A point of a rectangle.
    pub fn point_in(&mut self, area: Rect) -> Vec2 {
        area.min + area.size() * vec2(self.f32(), self.f32())
    }
}

/// A run condition that holds once in so many seconds.
pub fn every(seconds: f32) -> impl FnMut(Res<Time>) -> bool + Clone {
    on_timer(Duration::from_secs_f32(seconds))
}

/// Marks what outlives a restart.
#[derive(Component)]
pub(crate) struct Lasting;

pub(crate) fn plugin(app: &mut App) {
    let playing = || resource_equals(Phase::Playing);
    let has_no_level_file = not(resource_exists::<crate::level::LevelFiles>);
    app.init_resource::<Phase>()
        .init_resource::<Score>()
        .init_resource::<Hud>()
        .insert_resource(Dice(fastrand::Rng::with_seed(1)))
        .init_schedule(NewGame)
        .configure_sets(FixedPreUpdate, Play.run_if(playing()))
        .configure_sets(FixedUpdate, Play.run_if(playing()))
        .configure_sets(Update, Play.run_if(playing()))
        .configure_sets(FixedPostUpdate, CaromSystems::Step.run_if(playing()))
        .add_systems(Startup, restart.run_if(has_no_level_file))
        .add_systems(FixedLast, paint::age_ripples);
}

pub(crate) fn restart(world: &mut World) {
    let mut roots =
        world.query_filtered::<Entity, (With<Transform>, Without<ChildOf>, Without<Lasting>)>();
    for entity in roots.iter(world).collect::<Vec<_>>() {
        world.despawn(entity);
    }
    world.insert_resource(Score(0));
    world.insert_resource(Phase::Playing);
    world.run_schedule(NewGame);
    SyncWalls.apply(world);
}

pub(crate) fn restart_when_over(
    phase: Res<Phase>,
    time: Res<Time>,
    mut waited: Local<f32>,
    mut commands: Commands,
) {
    *waited = if matches!(*phase, Phase::Over(_)) { *waited + time.delta_secs() } else { 0.0 };
    if *waited > 3.0 {
        commands.queue(restart);
    }
}
