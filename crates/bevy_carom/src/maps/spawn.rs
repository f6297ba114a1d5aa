//! A map's objects, as children of the entity that names it.

use bevy_asset::{AssetEvent, AssetId, Assets, Handle};
use bevy_ecs::prelude::*;
use bevy_math::Vec2;
use bevy_transform::components::Transform;

use super::map::{MapObject, Part, WallMap};
use super::properties::Properties;
use crate::common::portal::Portal;
use crate::sync::walls::SyncWalls;

/// Spawns a child for each object of a [`WallMap`], with a [`MapObject`] and, where it is one, a
/// [`Wall`](crate::Wall). They are spawned afresh when this or the file changes.
///
/// ```
/// # use bevy::prelude::*;
/// # use bevy_carom::prelude::*;
/// fn setup(assets: Res<AssetServer>, mut commands: Commands) {
///     commands.spawn(WallMapRoot::new(assets.load("cave.ldtk")).with_property("ladder", "sensor", true));
/// }
/// ```
#[derive(Component, Clone, Debug)]
#[require(Transform)]
#[non_exhaustive]
pub struct WallMapRoot {
    /// The file.
    pub map: Handle<WallMap>,
    /// One level of an LDtk project, with its bottom left corner at the origin. With none, all of them
    /// lie as they do in its world.
    pub level: Option<String>,
    /// The point of the map that lies on the origin, from (−0.5, −0.5) at its bottom left to (0.5, 0.5).
    /// With none, that is an SVG's middle, or what bevy_ecs_tiled and bevy_ecs_ldtk take by default.
    pub anchor: Option<Vec2>,
    extra: Vec<[String; 3]>,
}

impl WallMapRoot {
    /// All of a map.
    pub fn new(map: Handle<WallMap>) -> Self {
        Self { map, level: None, anchor: None, extra: Vec::new() }
    }

    /// Sets [`Self::level`].
    #[must_use]
    pub fn with_level(self, level: impl Into<String>) -> Self {
        Self { level: Some(level.into()), ..self }
    }

    /// Sets [`Self::anchor`].
    #[must_use]
    pub fn with_anchor(self, anchor: Vec2) -> Self {
        Self { anchor: Some(anchor), ..self }
    }

    /// Gives a property to each object that [is](MapObject::is) `word`, and lacks that property.
    #[must_use]
    pub fn with_property(mut self, word: &str, property: &str, value: impl ToString) -> Self {
        self.extra.push([word.into(), property.into(), value.to_string()]);
        self
    }

    fn spawn(&self, parent: Entity, map: &WallMap, commands: &mut Commands) -> Result<(), String> {
        let level = self.level.as_ref().map(|name| {
            map.levels
                .iter()
                .find(|level| level.0 == *name)
                .ok_or_else(|| format!("it has no level `{name}`"))
        });
        let (bounds, origin) =
            level.transpose()?.map_or((map.bounds, map.origin), |it| (it.1, it.1.min));
        let origin = self.anchor.map_or(origin, |anchor| bounds.center() + anchor * bounds.size());
        let parts = map
            .parts
            .iter()
            .filter(|it| self.level.as_ref().is_none_or(|level| it.object.level == *level));
        let objects = parts.map(|part| self.read(part)).collect::<Result<Vec<_>, _>>()?;
        let entities: Vec<Entity> = objects.iter().map(|_| commands.spawn_empty().id()).collect();
        for ((part, object, properties), &entity) in objects.iter().zip(&entities) {
            let translation = part.transform.translation - origin.extend(0.0);
            let mut child = commands.entity(entity);
            child.insert((Transform { translation, ..part.transform }, ChildOf(parent)));
            if let Some(wall) = properties.wall(part.wall.as_ref(), part.is_wall) {
                properties.insert(child.insert(wall));
            }
            if let Some(name) = &properties.portal {
                let exit = objects.iter().position(|it| it.1.id == *name || it.1.name == *name);
                // One whose exit is not there is reported as any other is.
                child.insert(Portal::to(exit.map_or(Entity::PLACEHOLDER, |exit| entities[exit])));
            }
            // Last, so that an observer of it sees the rest.
            child.insert(object.clone());
        }
        Ok(())
    }

    fn read<'a>(&self, part: &'a Part) -> Result<(&'a Part, MapObject, Properties), String> {
        let mut object = part.object.clone();
        for [_, property, value] in self.extra.iter().filter(|extra| part.object.is(&extra[0])) {
            object.properties.entry(property.clone()).or_insert_with(|| value.clone());
        }
        let properties =
            Properties::of(&object).map_err(|cause| format!("{}: {cause}", object.title()))?;
        Ok((part, object, properties))
    }
}

/// Its objects are those of its present map and settings.
#[derive(Component)]
pub(super) struct Spawned;

pub(super) fn spawn_maps(
    owners: Query<(Entity, Ref<WallMapRoot>, Has<Spawned>, Option<&Children>)>,
    objects: Query<(), With<MapObject>>,
    maps: Res<Assets<WallMap>>,
    mut events: MessageReader<AssetEvent<WallMap>>,
    mut commands: Commands,
) {
    let edited = |event: &AssetEvent<WallMap>| {
        if let AssetEvent::Modified { id } = *event { Some(id) } else { None }
    };
    let edited: Vec<AssetId<WallMap>> = events.read().filter_map(edited).collect();
    let mut has_spawned = false;
    for (entity, walls, is_spawned, children) in &owners {
        if is_spawned && !walls.is_changed() && !edited.contains(&walls.map.id()) {
            continue;
        }
        let Some(map) = maps.get(&walls.map) else {
            commands.entity(entity).try_remove::<Spawned>();
            continue;
        };
        children
            .into_iter()
            .flatten()
            .filter(|&&child| objects.contains(child))
            .for_each(|&child| commands.entity(child).despawn());
        commands.entity(entity).insert(Spawned);
        has_spawned = true;
        if let Err(cause) = walls.spawn(entity, map, &mut commands) {
            let path = walls.map.path().map(ToString::to_string).unwrap_or_default();
            log::error!("the WallMapRoot of {entity} is left out: {path}: {cause}");
        }
    }
    // A game cannot know in which frame its file arrives, and so cannot ask for this itself.
    if has_spawned {
        commands.queue(SyncWalls);
    }
}
