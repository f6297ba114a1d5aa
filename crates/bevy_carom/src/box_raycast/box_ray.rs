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

/// A ray that follows its entity and is answered in [`BoxRayHits`] each step. It does not hit its
/// own entity.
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
    /// Its direction, in the entity's own frame.
    pub direction: Direction,
    /// Its length in world units, which may be infinite. `f32::MAX` stands for that, since JSON has no infinity.
    pub length: f32,
    /// Where it starts, in the entity's own frame.
    pub offset: Vector32,
    /// Its radius in world units.
    pub radius: f32,
    /// What it looks for.
    pub mode: CastMode,
    /// It sees only the members of these layers.
    pub layers: u32,
    /// It does not see these.
    #[entities]
    pub excluded: Vec<Entity>,
    /// It sees sensor walls.
    pub sees_sensors: bool,
    /// It sees balls.
    pub sees_balls: bool,
    /// A solid that it begins in is a hit, as for [`Cast::with_inside`].
    pub sees_inside: bool,
    /// It goes through walls, as for [`CastFilter::only_balls`].
    #[reflect(default)]
    pub ignores_walls: bool,
    /// It goes straight on at a portal.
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

    /// Sees balls, and no walls.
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
        let cast = Cast::along(
            origin,
            pose.vector_to(self.direction.wide()),
            if self.length == f32::MAX { f64::INFINITY } else { self.length.into() },
        );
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

/// The answer to a [`BoxRay`], as of the last step. It is empty if the ray is bad.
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
    /// Lines to draw, in the world. There is one, and another after each portal or split.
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
