//! Light every target at once, and the next puzzle comes.

use core::f32::consts::FRAC_PI_4;

use bevy::prelude::*;
use bevy_carom::prelude::*;
use bevy_carom::rays::{BeamResponse, CastMode};
use bevy_prototype_lyon::prelude::*;
use carom_examples::*;

use super::puzzle::Puzzle;

pub const MIRROR_LAYER: u32 = 0b10;

#[derive(Component)]
pub struct Mirror {
    /// One place and angle that solve the puzzle, for the demo.
    pub answer: (Vec2, f32),
}

#[derive(Component, Default)]
pub struct Target {
    pub is_lit: bool,
}

#[derive(Component)]
struct Piece;

#[derive(Resource, Default)]
pub struct Progress {
    pub puzzle: usize,
    /// What solving it now would score. It runs down with time.
    pub prize: f32,
    solved_for: f32,
}

pub fn plugin(app: &mut App) {
    let next_puzzle = next_puzzle.run_if(not(any_with_component::<Piece>));
    app.init_resource::<Progress>()
        .add_systems(NewGame, build_room)
        .add_systems(FixedUpdate, (light_targets, check_solved, next_puzzle).chain().in_set(Play));
}

fn build_room(mut commands: Commands) {
    commands.insert_resource(Progress::default());
    commands.spawn(floor(FIELD));
    commands.spawn((rail(Wall::from(FIELD).hollow(), SLATE), BeamResponse::Absorb));
}

fn next_puzzle(mut progress: ResMut<Progress>, mut dice: ResMut<Dice>, mut commands: Commands) {
    let number = progress.puzzle + 1;
    let Puzzle { laser, answer, targets, spare, splits } =
        Puzzle::new((number + 1).min(7), &mut dice);
    *progress = Progress { puzzle: number, prize: 200.0 * answer.len() as f32, solved_for: 0.0 };
    let mut spare = spare.into_iter();

    let nose = Wall::polygon([vec2(-22.0, -15.0), vec2(8.0, 0.0), vec2(-22.0, 15.0)]);
    let beam = BoxRay::new(Dir2::X, f32::INFINITY).with_mode(CastMode::Beam(32));
    commands.spawn((Piece, beam, filled(&nose, CORAL), at(laser, 1)));
    for place in targets {
        let lamp = (block(Wall::circle(17.0), AMBER), BeamResponse::PassThrough);
        commands.spawn((Piece, Target::default(), lamp, at(place, 0)));
    }
    for (index, (answer, place)) in answer.into_iter().zip(&mut spare).enumerate() {
        let is_glass = splits && index == 0;
        let (response, color) =
            if is_glass { (BeamResponse::Split, VIOLET) } else { (BeamResponse::Mirror, TEAL) };
        let wall = Wall::segment(vec2(-30.0, 0.0), vec2(30.0, 0.0));
        let angle = FRAC_PI_4 * dice.i32(0..4) as f32;
        commands.spawn((
            (Piece, Mirror { answer }, ShapeBuilder::with(&wall).stroke(pen(color, 6.0)).build()),
            (wall, response, BounceLayers::new(MIRROR_LAYER, !0)),
            WallDrive::default().with_place(place, 4000.0).with_angle(angle, 12.0),
            at(place, 2),
        ));
    }
    for place in spare.take(8 + 2 * number.min(8)) {
        let wall = Wall::rectangle(dice.between(40.0, 62.0), dice.between(40.0, 62.0));
        let tilt = Quat::from_rotation_z(dice.between(-0.4, 0.4));
        commands.spawn((
            Piece,
            block(wall, SLATE),
            BeamResponse::Absorb,
            at(place, 0).with_rotation(tilt),
        ));
    }
}

fn light_targets(beam: Single<&BoxRayHits>, mut targets: Query<(Entity, &mut Target, &mut Shape)>) {
    for (entity, mut target, mut shape) in &mut targets {
        let is_lit = beam.hits.iter().any(|hit| hit.entity == entity);
        if target.is_lit != is_lit {
            target.is_lit = is_lit;
            shape.fill = Some(if is_lit { AMBER } else { dim(AMBER) }.into());
        }
    }
}

fn check_solved(
    targets: Query<(&Target, &Transform)>,
    pieces: Query<Entity, With<Piece>>,
    time: Res<Time>,
    mut progress: ResMut<Progress>,
    mut score: ResMut<Score>,
    mut commands: Commands,
) {
    if targets.is_empty() || targets.iter().any(|(target, _)| !target.is_lit) {
        progress.prize = (progress.prize - 5.0 * time.delta_secs()).max(50.0);
        progress.solved_for = 0.0;
        return;
    }
    progress.solved_for += time.delta_secs();
    if progress.solved_for > 1.5 {
        score.0 += progress.prize as u32;
        pieces.iter().for_each(|piece| commands.entity(piece).despawn());
        for (_, place) in &targets {
            commands.spawn(ripple(place.translation.xy(), 120.0, AMBER));
        }
    }
}
