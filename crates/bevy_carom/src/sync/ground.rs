//! Keeps a wall for each chunk of each ground.

use bevy_ecs::change_detection::Tick;
use bevy_ecs::prelude::*;
use bevy_math::{DAffine2, IVec2};
use bevy_platform::collections::HashMap;

use crate::common::ball::{Ball, BallPosition};
use crate::common::beam::BeamResponse;
use crate::common::ground::{Ground, GroundChunk};
use crate::common::pose::{self, LivePoses, Poses};
use crate::common::response::{BounceHook, BounceResponse, LeastImpact};
use crate::common::surface::{Belt, BounceLayers, BounceMaterial, TouchEvents};
use crate::common::wall::Wall;

/// A ground's walls, and the ground's stamp when they were made. This is not saved, so after a load, a rollback or a
/// new `Ground`, all the walls are compared again.
#[derive(Component, Default)]
#[component(clone_behavior = Ignore)]
pub(super) struct Chunks {
    walls: HashMap<IVec2, Entity>,
    stamp: Option<u64>,
    /// The ground's last change tick. It is kept here so that any number of copies of the system share the work.
    changed_at: Option<Tick>,
}

/// The components that a ground passes on to its walls.
type Traits = (
    BounceMaterial,
    BounceLayers,
    BounceResponse,
    TouchEvents,
    LeastImpact,
    Belt,
    BeamResponse,
    BounceHook,
);
type OwnTraits<'a> = (
    Option<&'a BounceMaterial>,
    Option<&'a BounceLayers>,
    Option<&'a BounceResponse>,
    Option<&'a TouchEvents>,
    Option<&'a LeastImpact>,
    Option<&'a Belt>,
    Option<&'a BeamResponse>,
    Option<&'a BounceHook>,
);

pub(super) fn drop_walls(
    remove: On<Remove, Ground>,
    chunks: Query<&Chunks>,
    mut commands: Commands,
) {
    for &wall in chunks.get(remove.entity).iter().flat_map(|chunks| chunks.walls.values()) {
        commands.entity(wall).try_despawn();
    }
    commands.entity(remove.entity).try_remove::<Chunks>();
}

pub(super) fn make_walls(
    mut grounds: Query<(Entity, &mut Ground, Option<&mut Chunks>, Option<&Children>, OwnTraits)>,
    mut walls: Query<(&GroundChunk, &mut Wall, OwnTraits), Without<Ground>>,
    mut balls: Query<(&Ball, &mut BallPosition, Option<&BounceLayers>)>,
    poses: LivePoses,
    mut commands: Commands,
) {
    for (entity, mut ground, mut own, children, traits) in &mut grounds {
        let (changed_at, ground, mut new) =
            (ground.last_changed(), ground.bypass_change_detection(), Chunks::default());
        let chunks = own.as_deref_mut().unwrap_or(&mut new);
        let sample = chunks.walls.values().next().and_then(|&wall| walls.get(wall).ok());
        let is_stale =
            chunks.stamp != Some(ground.made_at) || sample.is_some_and(|it| it.2 != traits);
        if chunks.changed_at.replace(changed_at) == Some(changed_at)
            && !is_stale
            && ground.stamp == ground.made_at
        {
            continue;
        }
        let (mut edited, has_edits) =
            (core::mem::take(&mut ground.edited), ground.stamp != ground.made_at);
        // A `Ground` that was overwritten as a whole has changed but lists no edits, so check every chunk.
        if is_stale || !has_edits {
            let known = children
                .into_iter()
                .flatten()
                .filter_map(|&it| Some((walls.get(it).ok()?.0.0, it)));
            chunks.walls = known.collect();
            edited.extend(ground.chunks.keys().chain(chunks.walls.keys()));
        }
        edited.sort_unstable_by_key(IVec2::to_array);
        edited.dedup();
        for chunk in edited {
            let wall = Wall::path(ground.chunks.get(&chunk).cloned().unwrap_or_default());
            let child = match chunks
                .walls
                .get(&chunk)
                .and_then(|&it| Some((it, walls.get_mut(it).ok()?)))
            {
                Some((child, (_, mut old, old_traits))) => {
                    old.set_if_neq(wall);
                    (old_traits != traits).then_some(child)
                }
                None => Some(commands.spawn((GroundChunk(chunk), wall, ChildOf(entity))).id()),
            };
            if let Some(child) = child {
                chunks.walls.insert(chunk, child);
                hand_on(commands.entity(child), traits);
            }
        }
        (ground.made_at, chunks.stamp) = (ground.stamp, Some(ground.stamp));
        if let (true, Ok(pose)) = (has_edits, poses.of(entity).and_then(pose::solid)) {
            let meets = |layers: Option<&BounceLayers>| {
                BounceLayers::of(layers).meet(BounceLayers::of(traits.1))
            };
            for (ball, mut position, _) in
                balls.iter_mut().filter(|it| ground.lifts.is_some() && meets(it.2))
            {
                lift(ground, pose, ball.radius, &mut position);
            }
        }
        if own.is_none() {
            commands.entity(entity).try_insert(new);
        }
    }
}

fn hand_on(mut wall: EntityCommands, traits: OwnTraits) {
    let (material, layers, response, touches, least, belt, beam, hook) = traits;
    wall.try_remove::<Traits>()
        .try_insert_if(material.copied().unwrap_or_default(), || material.is_some())
        .try_insert_if(layers.copied().unwrap_or_default(), || layers.is_some())
        .try_insert_if(response.copied().unwrap_or_default(), || response.is_some())
        .try_insert_if(least.copied().unwrap_or_default(), || least.is_some())
        .try_insert_if(belt.copied().unwrap_or_default(), || belt.is_some())
        .try_insert_if(beam.copied().unwrap_or_default(), || beam.is_some())
        .try_insert_if(TouchEvents, || touches.is_some());
    if let Some(hook) = hook {
        wall.try_insert(hook.clone());
    }
}

fn lift(ground: &Ground, pose: DAffine2, radius: f32, position: &mut Mut<BallPosition>) {
    let local = pose.inverse().transform_point2(position.0.as_dvec2()).as_vec2();
    if let Some(up) = ground.lifts.filter(|_| ground.contains(local))
        && let Some(out) = ground.way_out(local, up)
    {
        let up = pose.transform_vector2(up.as_dvec2()).normalize_or_zero();
        position.0 = (pose.transform_point2(out.as_dvec2()) + up * f64::from(radius)).as_vec2();
    }
}
