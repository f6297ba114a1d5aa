//! Spawns a map's objects as children of its `WallMapRoot`.

use bevy_asset::{AssetEvent, AssetId, Assets, Handle};
use bevy_ecs::entity_disabling::Disabled;
use bevy_ecs::prelude::*;
use bevy_ecs::query::Allow;
use bevy_ecs::system::SystemParam;
use bevy_math::Vec2;
use bevy_reflect::Reflect;
use bevy_transform::components::Transform;

use super::map::{Budget, MapObject, Part, WallMap};
use super::portals;
use super::properties::Properties;
use crate::common::plane::Sighting;
use crate::common::portal::Portal;
use crate::common::pose::{self, LivePoses, Poses};
use crate::common::settings::RollbackClock;
use crate::sync::breaking;
use crate::sync::walls::SyncWalls;

/// Spawns a child entity for each object of a [`WallMap`]. Every child has a [`MapObject`], and an
/// object that is a wall also has a [`Wall`](crate::walls::Wall). The children are spawned again when
/// this component or the file changes.
///
/// ```
/// # use bevy::prelude::*;
/// # use bevy_carom::prelude::*;
/// fn setup(assets: Res<AssetServer>, mut commands: Commands) {
///     commands.spawn(WallMapRoot::new(assets.load("cave.ldtk")).with_property("ladder", "sensor", true));
/// }
/// ```
#[derive(Component, Clone, Debug, Reflect)]
#[cfg_attr(not(dim3), type_path = "bevy_carom")]
#[cfg_attr(dim3, type_path = "bevy_carom3d")]
#[require(Transform)]
#[non_exhaustive]
pub struct WallMapRoot {
    /// The map to spawn.
    pub map: Handle<WallMap>,
    /// Spawns only one level of an LDtk project, with its bottom left corner at the origin. Give the level's
    /// identifier, its id or `World/Level`.
    ///
    /// With `None`, all levels are spawned at their positions in the LDtk world. Levels that would
    /// overlap are moved aside.
    pub level: Option<String>,
    /// The point of the map to put at this entity's origin, from (−0.5, −0.5) at the map's bottom left
    /// to (0.5, 0.5) at its top right.
    ///
    /// With `None`, an SVG is centred. A Tiled or LDtk map is placed as bevy_ecs_tiled or bevy_ecs_ldtk
    /// places it by default.
    pub anchor: Option<Vec2>,
    is_at_world_place: bool,
    extra: Vec<[String; 3]>,
}

impl WallMapRoot {
    /// A root that spawns the whole map.
    pub fn new(map: Handle<WallMap>) -> Self {
        Self { map, level: None, anchor: None, is_at_world_place: false, extra: Vec::new() }
    }

    /// Sets [`Self::level`].
    #[must_use]
    pub fn with_level(self, level: impl Into<String>) -> Self {
        Self { level: Some(level.into()), ..self }
    }

    /// Places the chosen level at its position in the LDtk world, as bevy_ecs_ldtk's `UseWorldTranslation` does. The
    /// level is not moved aside, whatever its depth or its world.
    #[must_use]
    pub fn at_world_place(self) -> Self {
        Self { is_at_world_place: true, ..self }
    }

    /// Sets [`Self::anchor`].
    #[must_use]
    pub fn with_anchor(self, anchor: Vec2) -> Self {
        Self { anchor: Some(anchor), ..self }
    }

    /// Sets a property on each object that matches `word`, as tested by [`MapObject::is`]. An object that already has
    /// the property keeps its own value.
    #[must_use]
    pub fn with_property(mut self, word: &str, property: &str, value: impl ToString) -> Self {
        self.extra.push([word.into(), property.into(), value.to_string()]);
        self
    }

    fn spawn(
        &self,
        (parent, sighting): (Entity, Sighting),
        map: &WallMap,
        commands: &mut Commands,
    ) -> Result<(), String> {
        let named = |name: &String| {
            map.levels
                .iter()
                .find(|level| level.names.contains(name))
                .ok_or_else(|| format!("it has no level `{name}`"))
        };
        let (bounds, origin, range) = match self.level.as_ref().map(named).transpose()? {
            Some(level) => (
                level.bounds,
                if self.is_at_world_place { level.shift } else { level.bounds.min },
                level.parts.clone(),
            ),
            None => (map.bounds, map.origin, 0..map.parts.len()),
        };
        let origin = self.anchor.map_or(origin, |anchor| bounds.center() + anchor * bounds.size());
        let (mut parts, mut budget) = (Vec::new(), Budget::default());
        range
            .into_iter()
            .try_for_each(|index| self.add_part(map, index, &mut parts, &mut budget))?;
        let properties = parts.iter().map(Properties::of_part).collect::<Result<Vec<_>, _>>()?;
        parts
            .iter_mut()
            .zip(&properties)
            .filter(|it| it.1.is_area())
            .for_each(|(part, _)| part.become_area());
        let exits = portals::link(
            &mut parts,
            &properties.iter().map(|it| it.portal.as_deref()).collect::<Vec<_>>(),
        );
        let entities: Vec<Entity> = parts.iter().map(|_| commands.spawn_empty().id()).collect();
        for (((part, properties), exit), &entity) in
            parts.into_iter().zip(properties).zip(exits).zip(&entities)
        {
            let translation = part.transform.translation - origin.extend(0.0);
            let mut child = commands.entity(entity);
            child.insert((
                sighting.shown(Transform { translation, ..part.transform }, &Transform::IDENTITY),
                ChildOf(parent),
            ));
            if let Some(wall) = properties.wall(part.wall) {
                properties.insert(child.insert(wall));
            }
            if let (Some(name), None) = (&properties.portal, exit) {
                let path = self.map.path().map(ToString::to_string).unwrap_or_default();
                log::warn!(
                    "{path}: {}: its `portal` is `{name}`, and nothing has that name",
                    part.object.title()
                );
            }
            child.insert_if(
                Portal::to(exit.map_or(Entity::PLACEHOLDER, |exit| entities[exit])),
                || properties.portal.is_some(),
            );
            // The `MapObject` goes in last, so that its observers see all the other components.
            child.insert(part.object);
        }
        Ok(())
    }

    /// Adds one of a map's parts, with the properties that the game has added. Each breakable tile becomes a part.
    fn add_part(
        &self,
        map: &WallMap,
        index: usize,
        parts: &mut Vec<Part>,
        budget: &mut Budget,
    ) -> Result<(), String> {
        let mut part = map.parts[index].clone();
        for [_, property, value] in
            self.extra.iter().filter(|extra| map.parts[index].object.is(&extra[0]))
        {
            part.object.properties.entry(property.clone()).or_insert_with(|| value.clone());
        }
        match map.tiles.get(&index) {
            Some(tiles) if Properties::of_part(&part)?.hits.is_some() => {
                budget.spend_objects(&part.object, tiles.count())?;
                let object = MapObject { size: tiles.cell(), ..part.object };
                let brick = |(middle, wall): (Vec2, _)| {
                    Part::new(
                        object.clone(),
                        part.transform * Transform::from_translation(middle.extend(0.0)),
                        Some(wall),
                        true,
                    )
                };
                parts.extend(
                    tiles
                        .apart()
                        .map_err(|fault| format!("{}: {fault}", object.title()))?
                        .into_iter()
                        .map(brick),
                );
            }
            _ => parts.push(part),
        }
        Ok(())
    }
}

/// How far a root has got in spawning its current map with its current settings. A root that was loaded from a scene
/// lacks this component.
#[derive(Component, Clone, Copy, PartialEq)]
pub(crate) enum Progress {
    Waiting,
    /// In a rollback session, the root's objects are spawned each time that the step with this number runs.
    Due(i32),
    Spawned,
}

type Owners<'w, 's> = Query<
    'w,
    's,
    (
        Entity,
        Ref<'static, WallMapRoot>,
        Option<&'static Progress>,
        Option<&'static Children>,
        Has<Disabled>,
    ),
>;

#[derive(SystemParam)]
pub(crate) struct Spawner<'w, 's> {
    objects: Query<'w, 's, Entity, (With<MapObject>, Allow<Disabled>)>,
    maps: Res<'w, Assets<WallMap>>,
    poses: LivePoses<'w, 's>,
    commands: Commands<'w, 's>,
}

impl Spawner<'_, '_> {
    fn objects_among(&self, children: Option<&Children>) -> Vec<Entity> {
        self.objects.iter_many(children.into_iter().flatten()).collect()
    }

    fn respawn(
        &mut self,
        entity: Entity,
        root: &WallMapRoot,
        children: Option<&Children>,
        in_session: bool,
    ) {
        let Some(map) = self.maps.get(&root.map) else { return };
        for child in self.objects_among(children) {
            self.commands.queue(move |world: &mut World| {
                if in_session { breaking::despawn(world, child) } else { _ = world.despawn(child) }
            });
        }
        let sighting =
            self.poses.sighting(&pose::node(&Transform::IDENTITY, Some(&ChildOf(entity))));
        if let Err(cause) = root.spawn((entity, sighting), map, &mut self.commands) {
            let path = root.map.path().map(ToString::to_string).unwrap_or_default();
            log::error!("the WallMapRoot of {entity} is left out: {path}: {cause}");
        }
    }
}

pub(super) fn spawn_maps(
    owners: Owners,
    mut spawner: Spawner,
    mut events: MessageReader<AssetEvent<WallMap>>,
    rollback: Option<Res<RollbackClock>>,
) {
    let edited = |event: &AssetEvent<WallMap>| {
        if let AssetEvent::Modified { id } = *event { Some(id) } else { None }
    };
    let edited: Vec<AssetId<WallMap>> = events.read().filter_map(edited).collect();
    let (frame, mut has_spawned) = (rollback.map_or(0, |clock| clock.frame), false);
    for (entity, root, progress, children, is_disabled) in &owners {
        let is_current = !root.is_changed() && !edited.contains(&root.map.id());
        let progress = match progress {
            Some(Progress::Spawned) if is_current => continue,
            Some(Progress::Due(_)) if is_current && frame > 0 => continue,
            // The objects were loaded from a scene, in the state in which the game saved them.
            None if !spawner.objects_among(children).is_empty() => Progress::Spawned,
            _ if is_disabled || !spawner.maps.contains(&root.map) => Progress::Waiting,
            _ if frame > 0 => Progress::Due(frame + 1),
            _ => {
                spawner.respawn(entity, &root, children, false);
                has_spawned = true;
                Progress::Spawned
            }
        };
        spawner.commands.entity(entity).insert(progress);
    }
    // A game cannot know in which frame its file arrives, so it cannot queue `SyncWalls` itself.
    if has_spawned {
        spawner.commands.queue(SyncWalls);
    }
}

/// Spawns maps inside a step, since entities that are spawned between steps would be lost in the next rollback.
#[cfg(feature = "ggrs")]
pub(crate) fn spawn_due_maps(owners: Owners, mut spawner: Spawner, clock: Res<RollbackClock>) {
    for (entity, root, progress, children, is_disabled) in &owners {
        if progress == Some(&Progress::Due(clock.frame)) && !is_disabled {
            spawner.respawn(entity, &root, children, true);
        }
    }
}
