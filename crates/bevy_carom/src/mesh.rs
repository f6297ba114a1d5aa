//! Walls from Bevy's meshes.

use bevy_asset::prelude::*;
use bevy_ecs::prelude::*;
use bevy_math::Vec3;
use bevy_mesh::{Mesh, Mesh3d, PrimitiveTopology};
use bevy_reflect::prelude::*;
use bevy_transform::components::Transform;
use carom_sim::fault::Fault;

use crate::common::ball::Ball;
use crate::common::beam::BeamResponse;
use crate::common::faults::{Faults, Part};
use crate::common::pose::DEEPEST;
use crate::common::response::{BounceHook, BounceResponse, LeastImpact, WallSensor};
use crate::common::surface::{BounceLayers, BounceMaterial, TouchEvents};
use crate::common::wall::Wall;
use crate::scenes::SaveInScenes;

/// Gives a [`Wall`] to each `Mesh3d` on this entity or its descendants, such as the meshes of a glTF scene. Each wall
/// is made as soon as its mesh has loaded, and is updated when the mesh is edited.
///
/// Each wall gets this entity's material, layers, responses, `LeastImpact`, hook, sensor and touch events, unless it has
/// its own. Balls, the descendants of balls, and entities that already have their own wall are skipped.
#[derive(Component, Clone, Copy, Debug, Default, PartialEq, Eq, Reflect)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[require(Transform)]
#[reflect(Component, Default)]
#[type_path = "bevy_carom3d"]
pub struct WallFromMesh;

/// Marks a wall that was made from its entity's mesh.
#[derive(Component, Clone, Copy, Default, Reflect)]
#[reflect(Component, Default)]
#[type_path = "bevy_carom3d"]
pub(crate) struct MeshWall;

macro_rules! traits {
    ($($name:ident: $kind:ty,)*) => {
        /// The components that a root passes on to its walls, or that a wall last received.
        #[derive(Component, Clone, Default, PartialEq)]
        pub(crate) struct Traits {
            $($name: Option<$kind>,)*
        }

        type OwnTraits = ($(Option<&'static $kind>,)*);

        impl Traits {
            fn of(($($name,)*): ($(Option<&$kind>,)*)) -> Self {
                Self { $($name: $name.cloned(),)* }
            }

            fn hand_to(self, wall: &mut EntityWorldMut) {
                let old = wall.get::<Self>().cloned().unwrap_or_default();
                $(hand_on(wall, old.$name, self.$name.clone());)*
                wall.insert(self);
            }
        }
    };
}

traits! {
    material: BounceMaterial,
    layers: BounceLayers,
    response: BounceResponse,
    hook: BounceHook,
    least_impact: LeastImpact,
    sensor: WallSensor,
    touches: TouchEvents,
    beam: BeamResponse,
}

/// Replaces the `old` inherited component with the `new`. A value that differs from `old` is the wall's own, and stays.
fn hand_on<C: Component + PartialEq>(wall: &mut EntityWorldMut, old: Option<C>, new: Option<C>) {
    if wall.get::<C>().is_none_or(|own| Some(own) == old.as_ref())
        && wall.get::<C>() != new.as_ref()
    {
        match new {
            Some(new) => wall.insert(new),
            None => wall.remove::<C>(),
        };
    }
}

impl Wall {
    /// Makes a wall from a mesh that is a triangle list or a triangle strip. The triangles block from both sides.
    ///
    /// # Errors
    /// If the mesh has no triangles, a point that is not finite, or an index past its last point. Also if the mesh's
    /// data is kept only in the render world.
    pub fn from_mesh(mesh: &Mesh) -> Result<Self, Fault> {
        let gone = |_| {
            Fault::Missing(
                "copy of its mesh outside the render world: add RenderAssetUsages::MAIN_WORLD",
            )
        };
        let points = mesh.try_attribute_option(Mesh::ATTRIBUTE_POSITION).map_err(gone)?;
        let points = points.and_then(|it| it.as_float3()).ok_or(Fault::NoTriangles)?;
        let indices: Vec<u32> = match mesh.try_indices_option().map_err(gone)? {
            Some(indices) => indices.iter().map(|index| index as u32).collect(),
            None => (0..points.len() as u32).collect(),
        };
        let triangles: Vec<[u32; 3]> = match mesh.primitive_topology() {
            PrimitiveTopology::TriangleList => indices.as_chunks().0.into(),
            // In a strip, every second triangle has the opposite winding.
            PrimitiveTopology::TriangleStrip => {
                let both = (0..).zip(indices.array_windows());
                both.map(|(rank, &[a, b, c])| if rank % 2 == 0 { [a, b, c] } else { [b, a, c] })
                    .collect()
            }
            _ => Vec::new(),
        };
        let wall = Self::triangles(points.iter().copied().map(Vec3::from), triangles);
        wall.check().map(|()| wall)
    }
}

type IsNew = Or<(Changed<ChildOf>, Changed<Mesh3d>, AssetChanged<Mesh3d>, Added<WallFromMesh>)>;

/// The entities to check again: those whose mesh has not loaded yet, and those that have lost a component.
#[derive(Resource, Default)]
pub(crate) struct Awaited(Vec<Entity>);

pub(crate) fn register(app: &mut bevy_app::App) {
    let note = |remove: On<Remove, (WallFromMesh, Mesh3d, ChildOf)>,
                mut awaited: ResMut<Awaited>,
                walls: Query<(), With<MeshWall>>| {
        if !walls.is_empty() {
            awaited.0.push(remove.entity);
        }
    };
    app.save_in_scenes::<WallFromMesh>()
        .save_in_scenes::<MeshWall>()
        .init_resource::<Awaited>()
        .add_observer(note);
}

pub(crate) fn is_wanted(
    roots: Query<(), With<WallFromMesh>>,
    awaited: Res<Awaited>,
    meshes: Option<Res<Assets<Mesh>>>,
) -> bool {
    meshes.is_some() && !(roots.is_empty() && awaited.0.is_empty())
}

pub(crate) fn follow_meshes(
    changed: Query<Entity, IsNew>,
    roots: Query<(Entity, OwnTraits, Option<&Traits>), With<WallFromMesh>>,
    families: Query<&Children>,
    mut awaited: ResMut<Awaited>,
    mut commands: Commands,
) {
    let mut tops: Vec<Entity> = awaited.0.drain(..).chain(&changed).collect();
    for (root, own, known) in &roots {
        let own = Traits::of(own);
        if known != Some(&own) {
            commands.entity(root).try_insert(own);
            tops.push(root);
        }
    }
    let below = |top: Entity| {
        [top].into_iter().chain(families.iter_descendants(top).take(DEEPEST * DEEPEST * DEEPEST))
    };
    let (mut all, mut seen) = (
        tops.into_iter().flat_map(below).collect::<Vec<_>>(),
        bevy_ecs::entity::EntityHashSet::new(),
    );
    all.retain(|&entity| seen.insert(entity));
    for entity in all {
        commands.entity(entity).queue_silenced(follow);
    }
}

fn follow(mut entity: EntityWorldMut) {
    if entity.contains::<Wall>() && !entity.contains::<MeshWall>() {
        return;
    }
    let (id, world) = (entity.id(), entity.world());
    let above = core::iter::successors(world.get_entity(id).ok(), |it| {
        world.get_entity(it.get::<ChildOf>()?.parent()).ok()
    });
    let root = above
        .take(DEEPEST)
        .take_while(|it| !it.contains::<Ball>())
        .find(EntityRef::contains::<WallFromMesh>);
    let found = root.zip(entity.get::<Mesh3d>()).map(|(root, mesh)| {
        let traits =
            root.get_components::<OwnTraits>().ok().filter(|_| root.id() != id).map(Traits::of);
        (world.resource::<Assets<Mesh>>().get(mesh).map(Wall::from_mesh), traits)
    });
    match found {
        Some((None, _)) => entity.resource_mut::<Awaited>().0.push(id),
        Some((Some(Ok(wall)), traits)) => {
            entity.resource::<Faults>().forget(id, Part::Shape);
            traits.into_iter().for_each(|traits| traits.hand_to(&mut entity));
            match entity.get_mut::<Wall>() {
                Some(old) => _ = old.map_unchanged(|old| &mut old.shape).set_if_neq(wall.shape),
                None => _ = entity.insert((wall, MeshWall)),
            }
        }
        bad => {
            if let Some((Some(Err(fault)), _)) = bad {
                entity.resource::<Faults>().report(id, Part::Shape, fault);
            }
            entity.remove::<(Wall, MeshWall)>();
        }
    }
}
