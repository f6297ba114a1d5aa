//! What every kind of file is read into.

use std::collections::BTreeMap;

use bevy_asset::Asset;
use bevy_ecs::prelude::*;
use bevy_math::{Rect, Vec2};
use bevy_reflect::prelude::*;
use bevy_transform::components::Transform;

use crate::common::wall::Wall;

const MOST_OBJECTS: usize = 1 << 20;

/// The walls and other objects of a level file, with y up. [`WallMapRoot`](crate::WallMapRoot) spawns them.
#[derive(Asset, TypePath, Clone, Debug, Default)]
pub struct WallMap {
    pub(super) parts: Vec<Part>,
    pub(super) bounds: Rect,
    /// The point that lies on the entity's origin, unless the game says otherwise.
    pub(super) origin: Vec2,
    pub(super) levels: Vec<(String, Rect)>,
}

#[derive(Clone, Debug)]
pub(super) struct Part {
    pub object: MapObject,
    pub transform: Transform,
    pub wall: Option<Wall>,
    /// Whether it has that wall with no property asking for it.
    pub is_wall: bool,
}

/// What a level file says of one of its things, so that a game can add components of its own. Query
/// for `Added<MapObject>`, or observe `On<Add, MapObject>`.
#[derive(Component, Clone, Debug, Default, PartialEq, Reflect)]
#[reflect(Component, Default)]
#[type_path = "bevy_carom"]
#[non_exhaustive]
pub struct MapObject {
    /// Its id in the file, if it has one.
    pub id: String,
    /// Its name in Tiled, or its label in Inkscape.
    pub name: String,
    /// Its classes, its groups' and its layer's; in LDtk, its identifier and its tags.
    pub classes: Vec<String>,
    /// The name of its layer, or the id of its group.
    pub layer: String,
    /// Its level, in LDtk.
    pub level: String,
    /// Its width and height, if it is a box, an ellipse, a tile or an LDtk entity.
    pub size: Vec2,
    /// Its custom properties, and those that it inherits, as text.
    pub properties: BTreeMap<String, String>,
}

impl MapObject {
    /// Whether this is its id, its name, its layer or one of its classes.
    pub fn is(&self, word: &str) -> bool {
        !word.is_empty()
            && [&self.id, &self.name, &self.layer]
                .into_iter()
                .chain(&self.classes)
                .any(|it| it == word)
    }

    /// A property, if it has that and it reads as a `T`.
    pub fn property<T: core::str::FromStr>(&self, name: &str) -> Option<T> {
        self.properties.get(name)?.trim().parse().ok()
    }

    /// How an error names it.
    pub(super) fn title(&self) -> String {
        let names = [&self.name, &self.id]
            .into_iter()
            .chain(self.classes.first())
            .filter(|it| !it.is_empty());
        let name = names.map(|name| format!(" `{name}`")).next().unwrap_or_default();
        if self.layer.is_empty() {
            format!("the object{name}")
        } else {
            format!("the object{name} in `{}`", self.layer)
        }
    }
}

impl WallMap {
    /// The box of the page, the map or all the levels, as [`WallMapRoot::new`](crate::WallMapRoot::new) places it.
    pub fn bounds(&self) -> Rect {
        Rect { min: self.bounds.min - self.origin, max: self.bounds.max - self.origin }
    }

    /// The names of its levels, if it is an LDtk project.
    pub fn levels(&self) -> impl Iterator<Item = &str> {
        self.levels.iter().map(|level| level.0.as_str())
    }

    pub(super) fn add(&mut self, part: Part) -> Result<(), String> {
        self.parts.push(part);
        (self.parts.len() <= MOST_OBJECTS)
            .then_some(())
            .ok_or("it has more than a million objects".into())
    }
}
