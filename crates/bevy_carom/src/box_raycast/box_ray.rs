//! A ray that follows its entity.

use bevy_ecs::batching::BatchingStrategy;
use bevy_ecs::entity::MapEntities;
use bevy_ecs::prelude::*;
use bevy_reflect::prelude::*;
use bevy_transform::components::Transform;
use carom_sim::fault::{Fault, bounded_vector};

use super::cast::{Cast, CastFilter};
use super::hit::RayHit;
use super::query::WallQuery;
use crate::common::faults::Part;
use crate::common::pose::{self, LivePoses, Poses};
use crate::dimension::{Affine, Direction, Linear, Mapping, Stored, Vector32};

/// What a [`BoxRay`] looks for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Reflect)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(not(dim3), type_path = "bevy_carom")]
#[cfg_attr(dim3, type_path = "bevy_carom3d")]
#[non_exhaustive]
pub enum CastMode {
    /// The first hit.
    #[default]
    Nearest,
    /// Every hit.
    All,
    /// A beam, with up to this many reflections.
    Beam(u32),
}

/// A ray that moves with its entity. Each step casts it, and writes the result to [`BoxRayHits`]. The ray does not hit
/// its own entity.
#[derive(Component, MapEntities, Clone, Debug, PartialEq, Reflect)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(default, deny_unknown_fields)
)]
#[require(Transform, BoxRayHits)]
#[reflect(Component, Default)]
#[cfg_attr(not(dim3), type_path = "bevy_carom")]
#[cfg_attr(dim3, type_path = "bevy_carom3d")]
#[non_exhaustive]
pub struct BoxRay {
    /// The direction, in the entity's own frame. +X by default.
    pub direction: Direction,
    /// The length, in world units. It may be infinite, which is the default. `f32::MAX` also means infinite, because
    /// JSON cannot store infinity.
    pub length: f32,
    /// Where the ray starts, in the entity's own frame. Zero by default.
    pub offset: Vector32,
    /// The ray's radius, in world units. 0, a thin ray, by default.
    pub radius: f32,
    /// Which hits the ray finds. The nearest by default.
    pub mode: CastMode,
    /// The ray hits only entities in these layers. All layers by default.
    pub layers: u32,
    /// Entities that the ray ignores. None by default.
    #[entities]
    pub excluded: Vec<Entity>,
    /// Whether the ray hits sensor walls and zones. False by default.
    pub sees_sensors: bool,
    /// Whether the ray hits balls. False by default.
    pub sees_balls: bool,
    /// Whether a solid that the ray starts inside counts as a hit, as with [`Cast::with_inside`]. False by default.
    pub sees_inside: bool,
    /// Whether the ray passes through walls, as with [`CastFilter::only_balls`]. False by default.
    #[reflect(default)]
    pub ignores_walls: bool,
    /// Whether the ray goes straight past portals, and is not teleported. False by default.
    #[cfg(not(dim3))]
    #[reflect(default)]
    pub ignores_portals: bool,
}

impl Default for BoxRay {
    fn default() -> Self {
        Self::new(Direction::X, f32::INFINITY)
    }
}

impl BoxRay {
    /// A thin ray that finds its nearest hit.
    pub const fn new(direction: Direction, length: f32) -> Self {
        Self {
            direction,
            length: crate::common::storable(length),
            offset: Vector32::ZERO,
            radius: 0.0,
            mode: CastMode::Nearest,
            layers: u32::MAX,
            excluded: Vec::new(),
            sees_sensors: false,
            sees_balls: false,
            sees_inside: false,
            ignores_walls: false,
            #[cfg(not(dim3))]
            ignores_portals: false,
        }
    }

    /// Sets [`Self::offset`].
    #[must_use]
    pub fn with_offset(self, offset: Vector32) -> Self {
        Self { offset, ..self }
    }

    /// Sets [`Self::radius`].
    #[must_use]
    pub fn with_radius(self, radius: f32) -> Self {
        Self { radius, ..self }
    }

    /// Sets [`Self::mode`].
    #[must_use]
    pub fn with_mode(self, mode: CastMode) -> Self {
        Self { mode, ..self }
    }

    /// Sets [`Self::layers`].
    #[must_use]
    pub fn in_layers(self, layers: u32) -> Self {
        Self { layers, ..self }
    }

    /// Sets [`Self::excluded`].
    #[must_use]
    pub fn excluding(self, excluded: impl IntoIterator<Item = Entity>) -> Self {
        Self { excluded: excluded.into_iter().collect(), ..self }
    }

    /// Sets [`Self::sees_sensors`].
    #[must_use]
    pub fn with_sensors(self) -> Self {
        Self { sees_sensors: true, ..self }
    }

    /// Sets [`Self::sees_balls`].
    #[must_use]
    pub fn with_balls(self) -> Self {
        Self { sees_balls: true, ..self }
    }

    /// Sets [`Self::sees_inside`].
    #[must_use]
    pub fn with_inside(self) -> Self {
        Self { sees_inside: true, ..self }
    }

    /// Makes the ray hit balls, and no walls.
    #[must_use]
    pub fn only_balls(self) -> Self {
        Self { sees_balls: true, ignores_walls: true, ..self }
    }

    /// Sets [`Self::ignores_portals`].
    #[cfg(not(dim3))]
    #[must_use]
    pub fn without_portals(self) -> Self {
        Self { ignores_portals: true, ..self }
    }

    fn cast(&self, pose: Affine) -> Result<Cast, Fault> {
        bounded_vector("offset", self.offset)?;
        let origin = pose::solid(pose)?.point_to(self.offset.wide()).narrow();
        let cast = Cast::along(origin, pose.vector_to(self.direction.wide()), self.length.into());
        let cast = cast.with_radius(self.radius).with_exits();
        Ok(if self.sees_inside { cast.with_inside() } else { cast })
    }

    fn filter(&self, caster: Entity) -> CastFilter<'_> {
        let mut filter =
            CastFilter::default().cast_by(caster).in_layers(self.layers).excluding(&self.excluded);
        (filter.walls, filter.sensors, filter.balls) =
            (!self.ignores_walls, self.sees_sensors, self.sees_balls);
        #[cfg(not(dim3))]
        (filter.portals = !self.ignores_portals);
        filter
    }
}

/// The result of a [`BoxRay`], as of the last step. It is empty if the ray has a bad value.
#[derive(Component, MapEntities, Clone, Debug, Default, PartialEq, Reflect)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[reflect(Component, Default)]
#[cfg_attr(not(dim3), type_path = "bevy_carom")]
#[cfg_attr(dim3, type_path = "bevy_carom3d")]
#[non_exhaustive]
pub struct BoxRayHits {
    /// The hits, in order, with their exits.
    #[entities]
    pub hits: Vec<RayHit>,
    /// The lines to draw, in world space. There is one line, plus another after each portal or split.
    pub branches: Vec<Vec<Vector32>>,
}

impl BoxRayHits {
    /// The nearest hit.
    pub fn first(&self) -> Option<&RayHit> {
        self.hits.first()
    }
}

pub(super) fn answer_rays(
    mut rays: Query<(Entity, &BoxRay, &Transform, Option<&ChildOf>, &mut BoxRayHits)>,
    walls: WallQuery,
    poses: LivePoses,
) {
    carom_sim::task_pool();
    let answer = |(entity, box_ray, transform, parent, mut answer): (
        Entity,
        &BoxRay,
        &Transform,
        Option<&ChildOf>,
        Mut<BoxRayHits>,
    )| {
        let checked = poses
            .of_node(transform, parent)
            .and_then(|pose| box_ray.cast(pose))
            .and_then(|cast| Ok((cast, cast.checked()?)));
        let BoxRayHits { hits, branches } = &mut *answer;
        hits.clear();
        let Some((cast, ray)) = walls.faults.pass(entity, Part::Ray, checked) else {
            return branches.clear();
        };
        let filter = box_ray.filter(entity);
        if let CastMode::Beam(reflections) = box_ray.mode {
            let path = walls.trace(&ray, &cast, reflections, &filter);
            (*hits, *branches) = (path.hits, path.branches);
            return;
        }
        let mut count = 0;
        for stretch in walls.stretches(&ray, &filter) {
            let stop = if box_ray.mode == CastMode::All {
                walls.all_on(&stretch, &cast, &filter, hits);
                None
            } else {
                walls.nearest(&stretch.ray, &stretch.cast(&cast), &filter)
            };
            count += 1;
            branches.resize_with(count.max(branches.len()), Vec::new);
            let end = walls.drawn_end(&stretch.ray, stop.map(|hit| hit.distance.into()));
            branches[count - 1].clear();
            branches[count - 1].extend([stretch.ray.origin.narrow(), end]);
            if let Some(hit) = stop {
                hits.push(hit.further(stretch.travelled));
                break;
            }
        }
        branches.truncate(count);
    };
    if rays.count() < 256 {
        rays.iter_mut().for_each(answer);
    } else {
        rays.par_iter_mut()
            .batching_strategy(BatchingStrategy::new().min_batch_size(128))
            .for_each(answer);
    }
    walls.faults.sweep(Part::Ray);
}
