//! `WallMap`, which every file format is read into.

use std::collections::BTreeMap;

use bevy_asset::Asset;
use bevy_ecs::prelude::*;
use bevy_math::{Mat2, Rect, Vec2};
use bevy_reflect::prelude::*;
use bevy_transform::components::Transform;

use super::tiles::Tiles;
use crate::common::wall::Wall;

pub(super) const MOST_OBJECTS: usize = 1 << 20;
pub(super) const TOO_MANY_OBJECTS: &str = "it has more than a million objects";
/// The most points in the outlines of all of a map's tiles.
const MOST_POINTS: usize = 1 << 22;
/// The most bytes in the names and properties of all a map's objects. Inherited text counts for each object.
const MOST_TEXT: usize = 1 << 29;
/// The bytes that each name or property is charged on top of its length.
const TEXT_OVERHEAD: usize = 64;
const SWITCHES: [&str; 6] = ["wall", "hollow", "one_way", "hitbox", "sensor", "solid_stroke"];
const MOST_WARNINGS: usize = 20;

/// An asset with the walls and other objects of a level file, with y up. Spawn it with a
/// [`WallMapRoot`](crate::maps::WallMapRoot).
#[derive(Asset, TypePath, Clone, Debug, Default)]
pub struct WallMap {
    pub(super) parts: Vec<Part>,
    pub(super) bounds: Rect,
    /// The point of the map that is placed at the root entity's origin by default.
    pub(super) origin: Vec2,
    pub(super) levels: Vec<Level>,
    /// The tiles of each part that is made of tiles, keyed by the part's index.
    pub(super) tiles: BTreeMap<usize, Tiles>,
    /// Warnings about what the file asks for and Carom cannot do. The loader logs and clears them.
    pub(super) warnings: Vec<String>,
    pub(super) budget: Budget,
}

#[derive(Clone, Debug)]
pub(super) struct Level {
    /// The level's identifier, its id, and `World/Level`.
    pub names: [String; 3],
    pub bounds: Rect,
    /// How far the level was moved from its position in the file, so that it does not overlap other levels.
    pub shift: Vec2,
    pub parts: core::ops::Range<usize>,
}

/// What a map has used of its limits.
#[derive(Clone, Debug, Default)]
pub(super) struct Budget {
    objects: usize,
    points: usize,
    text: usize,
}

fn spend(used: &mut usize, amount: usize, most: usize, excess: &str) -> Result<(), String> {
    *used = used.saturating_add(amount);
    if *used <= most { Ok(()) } else { Err(excess.into()) }
}

impl Budget {
    #[inline]
    pub fn spend_points(&mut self, count: usize) -> Result<(), String> {
        spend(
            &mut self.points,
            count,
            MOST_POINTS,
            "its tiles' outlines have more than four million points",
        )
    }

    pub fn spend_text(&mut self, object: &MapObject, copies: usize) -> Result<(), String> {
        let words = object.words().chain(object.properties.iter().flat_map(<[_; 2]>::from));
        let bytes: usize =
            words.filter(|it| !it.is_empty()).map(|it| it.len() + TEXT_OVERHEAD).sum();
        spend(
            &mut self.text,
            bytes.saturating_mul(copies),
            MOST_TEXT,
            "its objects have more than 512 MiB of names and properties",
        )
    }

    pub fn spend_objects(&mut self, object: &MapObject, copies: usize) -> Result<(), String> {
        spend(&mut self.objects, copies, MOST_OBJECTS, TOO_MANY_OBJECTS)
            .and_then(|()| self.spend_text(object, copies))
    }
}

#[derive(Clone, Debug)]
pub(super) struct Part {
    pub object: MapObject,
    pub transform: Transform,
    pub wall: Option<Wall>,
    /// Whether the part gets its wall by default, when no property asks for one.
    pub is_wall: bool,
    /// The part's rotation and mirroring, when those are baked into its wall and are not in its transform.
    pub facing: Mat2,
    /// The part's shape as a sensor, a zone or a portal, if that differs from `wall`. This shape has no gaps between
    /// dashes, and includes invisible paint.
    pub area: Option<Wall>,
}

impl Part {
    pub fn new(object: MapObject, transform: Transform, wall: Option<Wall>, is_wall: bool) -> Self {
        Self { object, transform, wall, is_wall, facing: Mat2::IDENTITY, area: None }
    }

    pub fn become_area(&mut self) {
        self.wall = self.area.take().or(self.wall.take());
    }
}

/// The names, classes and properties of one object in a level file. Use them to add your own components: query for
/// `Added<MapObject>`, or observe `On<Add, MapObject>`.
#[derive(Component, Clone, Debug, Default, PartialEq, Reflect)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[reflect(Component, Default)]
#[type_path = "bevy_carom"]
#[non_exhaustive]
pub struct MapObject {
    /// The object's id in the file. Empty if it has none.
    pub id: String,
    /// The object's name in Tiled, or its label in Inkscape.
    pub name: String,
    /// The classes of the object, of its groups and of its layer. In LDtk, these are its identifier and its tags.
    pub classes: Vec<String>,
    /// The name of the object's layer, or the id of its group.
    pub layer: String,
    /// The names and ids of the groups and layers that contain the object, nearest first. For an SVG
    /// clone, this also lists the original.
    #[reflect(default)]
    pub groups: Vec<String>,
    /// The name of the object's level, in LDtk.
    pub level: String,
    /// The object's width and height, if it is a box, an ellipse, a tile, an LDtk entity or an SVG shape.
    pub size: Vec2,
    /// The object's custom properties as text, including the properties that it inherits.
    pub properties: BTreeMap<String, String>,
}

impl MapObject {
    /// Whether `word` is the object's id, its name, its layer, or one of its groups or classes.
    pub fn is(&self, word: &str) -> bool {
        !word.is_empty() && self.words().any(|it| it == word)
    }

    fn words(&self) -> impl Iterator<Item = &String> {
        [&self.id, &self.name, &self.layer].into_iter().chain(&self.groups).chain(&self.classes)
    }

    /// The property called `name`, parsed as a `T`. `None` if it is missing or does not parse.
    pub fn property<T: core::str::FromStr>(&self, name: &str) -> Option<T> {
        self.properties.get(name)?.trim().parse().ok()
    }

    /// Puts `classes` ahead of the inherited classes. A class that is one of the `SWITCHES` overrides the inherited
    /// property of the same name.
    pub(super) fn add_classes(&mut self, classes: impl IntoIterator<Item = String>) {
        let classes: Vec<String> = classes.into_iter().collect();
        for switch in SWITCHES
            .into_iter()
            .filter(|switch| classes.iter().any(|it| it.eq_ignore_ascii_case(switch)))
        {
            self.properties.remove(switch);
        }
        self.classes.splice(..0, classes);
    }

    /// How an error message names the object.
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
    /// The bounding box of the SVG page, the Tiled map or all the LDtk levels, relative to a root made with
    /// [`WallMapRoot::new`](crate::maps::WallMapRoot::new).
    pub fn bounds(&self) -> Rect {
        Rect { min: self.bounds.min - self.origin, max: self.bounds.max - self.origin }
    }

    /// The names of the map's levels, if it is an LDtk project.
    pub fn levels(&self) -> impl Iterator<Item = &str> {
        self.levels.iter().map(|level| level.names[0].as_str())
    }

    pub(super) fn add(&mut self, part: Part) -> Result<(), String> {
        self.budget.spend_objects(&part.object, 1).map(|()| self.parts.push(part))
    }

    pub(super) fn warn(&mut self, object: &MapObject, cause: &str) {
        match self.warnings.len() {
            ..MOST_WARNINGS => self.warnings.push(format!("{}: {cause}", object.title())),
            MOST_WARNINGS => self.warnings.push("further warnings are left out".into()),
            _ => {}
        }
    }
}
