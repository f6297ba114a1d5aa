//! Handles entities that are disabled and enabled again, by `Disabled` or by a disabling component of the game's own.

use bevy_app::prelude::*;
use bevy_ecs::component::{ComponentId, Mutable};
use bevy_ecs::entity_disabling::DefaultQueryFilters;
use bevy_ecs::prelude::*;
use bevy_transform::components::Transform;

use super::departures;
use super::hidden_parents::note_parent;
use super::walls::WallIndex;
use crate::common::ball::Ball;
use crate::common::drive::MovingWall;
use crate::common::plane::GamePlane;
use crate::common::pose::HiddenNodes;
use crate::common::wall::Wall;

#[derive(Resource, Default)]
struct Observed(Vec<ComponentId>);

pub(super) fn register(app: &mut App) {
    let has_more = |filters: Res<DefaultQueryFilters>, known: Res<Observed>| {
        filters.disabling_ids().count() > known.0.len()
    };
    app.init_resource::<Observed>()
        .init_resource::<HiddenNodes>()
        .add_observer(note_new_family)
        .add_observer(follow_plane::<Insert>)
        .add_observer(follow_plane::<Remove>)
        .add_systems(PreStartup, observe.ambiguous_with_all())
        .add_systems(First, observe.run_if(has_more).ambiguous_with_all());
    observe(app.world_mut());
}

fn observe(world: &mut World) {
    let known = &world.resource::<Observed>().0;
    let new: Vec<ComponentId> = world
        .resource::<DefaultQueryFilters>()
        .disabling_ids()
        .filter(|id| !known.contains(id))
        .collect();
    for id in new {
        let on_add = |add: On<Add>, mut index: ResMut<WallIndex>, mut commands: Commands| {
            index.remove(add.entity);
            commands.entity(add.entity).queue_silenced(hide);
        };
        let on_remove =
            |remove: On<Remove>, mut hidden: ResMut<HiddenNodes>, mut commands: Commands| {
                hidden.0.remove(&remove.entity);
                commands.entity(remove.entity).queue_silenced(show);
            };
        world.spawn_batch([
            Observer::new(on_add).with_component(id),
            Observer::new(on_remove).with_component(id),
        ]);
        world.resource_mut::<Observed>().0.push(id);
        let tables = world.archetypes().iter().filter(|archetype| archetype.contains(id));
        let known: Vec<Entity> = tables.flat_map(|it| it.entities()).map(|it| it.id()).collect();
        known.into_iter().for_each(|entity| note_parent(world.entity_mut(entity)));
    }
}

fn hide(mut entity: EntityWorldMut) {
    let id = entity.id();
    entity.reborrow_scope(note_parent);
    entity.world_scope(|world| departures::depart(world, id));
}

fn note_new_family(add: On<Add, Children>, mut commands: Commands) {
    commands.entity(add.entity).queue_silenced(|entity: EntityWorldMut| {
        if entity.resource::<Observed>().0.iter().any(|&id| entity.contains_id(id)) {
            note_parent(entity);
        }
    });
}

/// A change of `GamePlane` changes every position, so all balls and walls are read again.
fn follow_plane<E: EntityEvent>(
    _: On<E, GamePlane>,
    things: Query<Entity, Or<(With<Ball>, With<Wall>, With<MovingWall>)>>,
    mut commands: Commands,
) {
    things.iter().for_each(|entity| _ = commands.entity(entity).queue_silenced(show));
}

/// Marks an entity's components as changed, since any changes while it was disabled were missed.
fn show(mut entity: EntityWorldMut) {
    fn touch<C: Component<Mutability = Mutable>>(entity: &mut EntityWorldMut) {
        entity.get_mut::<C>().into_iter().for_each(|mut component| component.set_changed());
    }
    touch::<Wall>(&mut entity);
    touch::<Ball>(&mut entity);
    touch::<Transform>(&mut entity);
    #[cfg(feature = "lyon")]
    touch::<crate::lyon::WallFromShape>(&mut entity);
    entity.get_mut::<MovingWall>().into_iter().for_each(|mut mover| mover.teleport());
}
