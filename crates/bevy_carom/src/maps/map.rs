//! What every kind of file is read into.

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
/// The most bytes that the names and properties of all its objects take, each with what it inherits.
const MOST_TEXT: usize = 1 << 29;
/// What one of those takes beyond its letters.
const TEXT_OVERHEAD: usize = 64;
const SWITCHES: [&str; 6] = ["wall", "hollow", "one_way", "hitbox", "sensor", "solid_stroke"];
const MOST_WARNINGS: usize = 20;

/// The walls and other objects of a level file, with y up. [`WallMapRoot`](crate::maps::WallMapRoot) spawns them.
#[derive(Asset, TypePath, Clone, Debug, Default)]
pub struct WallMap {
    pub(super) parts: Vec<Part>,
    pub(super) bounds: Rect,
    /// The point that lies on the entity's origin, unless the game says otherwise.
    pub(super) origin: Vec2,
    pub(super) levels: Vec<Level>,
    /// The tiles of which some of the parts are made, by the places of those.
    pub(super) tiles: BTreeMap<usize, Tiles>,
    /// What could not be honoured, until the loader logs it.
    pub(super) warnings: Vec<String>,
    pub(super) budget: Budget,
}

#[derive(Clone, Debug)]
pub(super) struct Level {
    /// Its identifier, its id, and `World/Level`.
    pub names: [String; 3],
    pub bounds: Rect,
    /// How far it has been moved from its place in the file, to be clear of other levels.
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
    /// Whether it has that wall with no property asking for it.
    pub is_wall: bool,
    /// How it was turned or mirrored, where that is in its wall and not in its transform.
    pub facing: Mat2,
    /// Its shape as a sensor, a zone or a portal, if that differs: with no gaps between dashes, and with paint that is not seen.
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

/// What a level file says of one of its things, so that a game can add components of its own. Query
/// for `Added<MapObject>`, or observe `On<Add, MapObject>`.
#[derive(Component, Clone, Debug, Default, PartialEq, Reflect)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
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
    /// The names and ids of all that it is in, from the nearest out: its groups and layers, and in SVG what it is a clone of.
    #[reflect(default)]
    pub groups: Vec<String>,
    /// Its level, in LDtk.
    pub level: String,
    /// Its width and height, if it is a box, an ellipse, a tile or an LDtk entity.
    pub size: Vec2,
    /// Its custom properties, and those that it inherits, as text.
    pub properties: BTreeMap<String, String>,
}

impl MapObject {
    /// Whether this is its id, its name, its layer, or one of its groups or classes.
    pub fn is(&self, word: &str) -> bool {
        !word.is_empty() && self.words().any(|it| it == word)
    }

    fn words(&self) -> impl Iterator<Item = &String> {
        [&self.id, &self.name, &self.layer].into_iter().chain(&self.groups).chain(&self.classes)
    }

    /// A property, if it has that and it reads as a `T`.
    pub fn property<T: core::str::FromStr>(&self, name: &str) -> Option<T> {
        self.properties.get(name)?.trim().parse().ok()
    }

    /// Puts classes ahead of those that it inherits. One that is a switch overrules what it inherits of that.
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
    /// The box of the page, the map or all the levels, as [`WallMapRoot::new`](crate::maps::WallMapRoot::new) places it.
    pub fn bounds(&self) -> Rect {
        Rect { min: self.bounds.min - self.origin, max: self.bounds.max - self.origin }
    }

    /// The names of its levels, if it is an LDtk project.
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
