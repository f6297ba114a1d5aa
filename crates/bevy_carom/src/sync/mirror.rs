//! Transforms for queries that must share a system with `&mut Transform`.
//!
//! A game often moves the dots of its aim line in the same system that predicts the path, with a
//! `&mut Transform` query that excludes balls and walls. Bevy then lets us read the transforms of only
//! balls and walls, though a parent or a target may be any entity. So other transforms are read from a
//! copy, the *mirror*, which is updated just before each such system.

use core::marker::PhantomData;
use std::sync::{PoisonError, RwLock};

use bevy_app::prelude::*;
use bevy_ecs::entity::EntityHashMap;
use bevy_ecs::entity_disabling::Disabled;
use bevy_ecs::prelude::*;
use bevy_ecs::query::QueryFilter;
use bevy_ecs::schedule::graph::DiGraph;
use bevy_ecs::schedule::{
    ConditionWithAccess, FlattenedDependencies, InternedScheduleLabel, NodeId, ScheduleBuildError,
    ScheduleBuildPass, ScheduleGraph, SystemKey, SystemSetKey,
};
use bevy_ecs::system::{RunSystemOnce, SystemParam};
use bevy_platform::collections::HashSet;
use bevy_platform::hash::FixedHasher;
use bevy_transform::components::Transform;
use indexmap::IndexSet;

use crate::common::attractor::Attractor;
use crate::common::ball::Ball;
use crate::common::mechanism::Mechanism;
use crate::common::plane::GamePlane;
use crate::common::pose::{self, HiddenNodes, Hierarchy, Node, Poses};
use crate::common::rail::Rail;
use crate::common::tether::Anchor;
use crate::common::wall::Wall;

/// Which entities a query may ask about, besides balls and walls.
pub(crate) trait Scope: QueryFilter + Send + Sync + 'static {}

/// The entities that can give a ball, a wall, an attractor or a joint its position.
pub(crate) type Parents =
    Or<(With<Children>, With<Attractor>, With<Anchor>, With<Rail>, With<Mechanism>)>;
type NewParents =
    Or<(Added<Children>, Added<Attractor>, Added<Anchor>, Added<Rail>, Added<Mechanism>)>;
pub(crate) type Anything = ();

impl Scope for Parents {}
impl Scope for Anything {}

/// A copy of each transform, and whether it has been written since it was added. This resource exists only once a
/// system needs it, so a game with no such system pays nothing.
#[derive(Resource)]
pub(crate) struct Mirror<S: Scope>(RwLock<EntityHashMap<(Transform, bool)>>, PhantomData<S>);

/// Creates and fills the mirror when a system that reads it is initialised.
pub(crate) struct Wanted<S>(PhantomData<S>);

impl<S: Scope> FromWorld for Wanted<S> {
    fn from_world(world: &mut World) -> Self {
        if !world.contains_resource::<Mirror<S>>() {
            world.insert_resource(Mirror::<S>(RwLock::default(), PhantomData));
            world.add_observer(copy_former::<S>);
        }
        let _ = world.run_system_once(renew::<S>);
        Self(PhantomData)
    }
}

#[derive(SystemParam)]
pub(crate) struct MirroredPoses<'w, 's, S: Scope> {
    _wanted: Local<'s, Wanted<S>>,
    mirror: Res<'w, Mirror<S>>,
    hidden: Res<'w, HiddenNodes>,
    plane: Option<Res<'w, GamePlane>>,
    parents: Query<'w, 's, Option<&'static ChildOf>, (With<Transform>, Allow<Disabled>)>,
    own: Query<'w, 's, Ref<'static, Transform>, (Or<(With<Ball>, With<Wall>)>, Allow<Disabled>)>,
}

fn copy_of(transform: Ref<Transform>) -> (Transform, bool) {
    (*transform, transform.last_changed() != transform.added())
}

impl<S: Scope> MirroredPoses<'_, '_, S> {
    fn get(&self, entity: Entity) -> Option<(Transform, bool)> {
        let copy =
            || self.mirror.0.read().unwrap_or_else(PoisonError::into_inner).get(&entity).copied();
        self.own.get(entity).ok().map(copy_of).or_else(copy)
    }

    /// Whether an entity's transform, or a parent's, has been written since it was added.
    pub fn were_written(&self, entity: Entity) -> bool {
        let mut lineage = carom_sim::pose::lineage(self, entity.to_bits());
        lineage.any(|(key, _)| self.get(Entity::from_bits(key)).is_some_and(|it| it.1))
    }
}

impl<S: Scope> Hierarchy for MirroredPoses<'_, '_, S> {
    fn node(&self, key: carom_sim::Key) -> Option<Node> {
        self.stored(key).map(|node| self.seen(node))
    }
}

impl<S: Scope> Poses for MirroredPoses<'_, '_, S> {
    fn plane(&self) -> Option<&GamePlane> {
        self.plane.as_deref()
    }

    fn stored(&self, key: carom_sim::Key) -> Option<Node> {
        let entity = Entity::from_bits(key);
        let Ok(parent) = self.parents.get(entity) else {
            return self.hidden.0.get(&entity).copied();
        };
        Some(pose::node(&self.get(entity)?.0, parent))
    }
}

type Mirrored<S> = (S, Without<Ball>, Without<Wall>, Allow<Disabled>);

/// Updates the mirror. It has only read access and always returns `true`, so that it can be a run condition.
pub(super) fn renew<S: Scope>(
    mirror: Option<Res<Mirror<S>>>,
    changed: Query<(Entity, Ref<Transform>), (Or<(Changed<Transform>, NewParents)>, Mirrored<S>)>,
    all: Query<(), (With<Transform>, Mirrored<S>)>,
) -> bool {
    if let Some(mirror) = mirror {
        let mut copies = mirror.0.write().unwrap_or_else(PoisonError::into_inner);
        copies.extend(changed.iter().map(|(entity, transform)| (entity, copy_of(transform))));
        if copies.len() > 2 * all.count() {
            copies.retain(|&entity, _| all.contains(entity));
        }
    }
    true
}

/// Copies the transform of an entity that stops being a ball or a wall. No transform change would bring
/// that entity into the mirror.
fn copy_former<S: Scope>(
    remove: On<Remove, (Ball, Wall)>,
    transforms: Query<Ref<Transform>, (S, Allow<Disabled>)>,
    mirror: Res<Mirror<S>>,
) {
    if let Ok(transform) = transforms.get(remove.entity) {
        mirror
            .0
            .write()
            .unwrap_or_else(PoisonError::into_inner)
            .insert(remove.entity, copy_of(transform));
    }
}

/// Updates the mirrors for observers and one-shot systems, which are in no schedule. It runs when the walls are synced.
pub(super) fn renewal() -> impl System<In = (), Out = ()> {
    IntoSystem::into_system(renew::<Parents>.map(drop).pipe(renew::<Anything>).map(drop))
}

pub(super) fn register(app: &mut App) {
    app.add_systems(Main, watch_schedules.before(Main::run_main));
}

fn watch_schedules(
    mut schedules: ResMut<Schedules>,
    mut watched: Local<HashSet<InternedScheduleLabel>>,
) {
    for (_, schedule) in schedules.iter_mut() {
        if watched.insert(schedule.label()) {
            schedule.add_build_pass(RenewFirst::default());
        }
    }
}

/// Gives each system that reads a mirror the run condition that renews it.
#[derive(Debug, Default)]
struct RenewFirst {
    seen: HashSet<SystemKey>,
}

impl ScheduleBuildPass for RenewFirst {
    type EdgeOptions = Self;

    fn add_dependency(&mut self, _: NodeId, _: NodeId, _: Option<&Self>) {}

    fn collapse_set(
        &mut self,
        _: SystemSetKey,
        _: &IndexSet<SystemKey, FixedHasher>,
        _: &DiGraph<NodeId>,
    ) -> impl Iterator<Item = (NodeId, NodeId)> {
        core::iter::empty()
    }

    fn build(
        &mut self,
        world: &mut World,
        graph: &mut ScheduleGraph,
        _: FlattenedDependencies,
    ) -> Result<(), ScheduleBuildError> {
        let systems = graph
            .systems
            .iter()
            .filter(|(key, system, _)| self.seen.insert(*key) && !system.is_exclusive());
        for key in systems.map(|(key, ..)| key).collect::<Vec<_>>() {
            renew_before::<Parents>(world, graph, key);
            renew_before::<Anything>(world, graph, key);
        }
        Ok(())
    }
}

fn renew_before<S: Scope>(
    world: &mut World,
    graph: &mut ScheduleGraph,
    key: SystemKey,
) -> Option<()> {
    let (mirror, system) = (world.component_id::<Mirror<S>>()?, graph.systems.get_mut(key)?);
    // Bevy reports a system's access only from `initialize`. That resets only the last-run tick, so restore it.
    let last_run = system.get_last_run();
    let access = system.initialize(world);
    system.set_last_run(last_run);
    if access.combined_access().has_read(mirror) && !access.combined_access().has_read_all() {
        let mut condition = ConditionWithAccess::new(Box::new(IntoSystem::into_system(renew::<S>)));
        condition.access = condition.condition.initialize(world);
        graph.systems.get_conditions_mut(key)?.push(condition);
    }
    Some(())
}
