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

/// Gives a [`Wall`] to each `Mesh3d` on this entity or below it, such as those of a glTF scene, as soon as
/// its mesh has loaded. The wall follows edits to the mesh.
///
/// Each gets this entity's material, layers, response, hook, sensor and touch events, unless it has its own.
/// A ball, all that is below a ball, and an entity that has a wall of its own are left alone.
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
        /// What a root has to hand on, or what a wall was last handed.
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

/// What differs from the `old` gift is the wall's own.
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
    /// The triangles of a mesh, which is a list or a strip of them. They block from both sides.
    ///
    /// # Errors
    /// If it has no triangles, a point that is not finite or an index past its last point, or if only the
    /// render world keeps it.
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
            // Every other one runs the other way round.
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

/// The entities to look at again: those whose mesh has yet to load, and those that have lost a part.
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
    app.register_type::<WallFromMesh>()
        .register_type::<MeshWall>()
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
