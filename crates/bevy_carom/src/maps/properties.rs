//! The properties and classes that Carom itself acts on.

use bevy_ecs::prelude::*;
use bevy_math::Vec2;
use carom_sim::fault::{Fault, bounded, bounded_vector};

use super::map::{MapObject, Part, WallMap};
use crate::common::mechanism::Mechanism;
use crate::common::response::{BounceResponse, Breakable, WallSensor};
use crate::common::surface::{Belt, BounceLayers, BounceMaterial};
use crate::common::wall::Wall;
use crate::common::zone::Zone;
#[cfg(any(feature = "ldtk", feature = "tiled"))]
use {super::layer::TileLayer, bevy_transform::components::Transform};

/// Carom's property names that a game may well use for something else.
const PLAIN_WORDS: [&str; 11] = [
    "damping", "wall", "hollow", "hitbox", "sensor", "member", "sees", "kick", "belt", "hits",
    "drag",
];

/// Whether a property clearly belongs to the game, such as `member = "red team"`. Its value is neither a valid setting
/// nor a likely mistake in one.
fn is_games_own(name: &str, value: &str) -> bool {
    let slips = ["", "true", "false", "yes", "no", "on", "off", "nan", "inf", "-inf"];
    PLAIN_WORDS.contains(&name)
        && !value.contains(|it: char| it.is_ascii_digit())
        && !slips.iter().any(|it| it.eq_ignore_ascii_case(value.trim()))
}

#[derive(Debug, Default)]
pub(super) struct Properties {
    pub has_wall: bool,
    /// Hollow, one-way, a hitbox, and a sensor.
    flags: [bool; 4],
    material: Option<BounceMaterial>,
    layers: Option<BounceLayers>,
    kick: Option<f32>,
    belt: Option<f32>,
    pub hits: Option<u32>,
    zone: Option<Zone>,
    mechanism: Option<Mechanism>,
    /// The id or the name of the portal's exit.
    pub portal: Option<String>,
}

impl MapObject {
    fn setting<T: core::str::FromStr>(&self, name: &str, kind: &str) -> Result<Option<T>, String> {
        let bad = |text: &String| format!("its `{name}` is `{text}`, and must be {kind}");
        let given = self
            .properties
            .get(name)
            .filter(|text| !text.trim().is_empty() && !is_games_own(name, text));
        given.map(|text| text.trim().to_lowercase().parse().map_err(|_| bad(text))).transpose()
    }

    /// Reads a boolean property. If the property is not set, a class of the same name counts as `true`.
    pub(super) fn flag(&self, name: &str) -> Result<Option<bool>, String> {
        let is_class = self.classes.iter().any(|class| class.eq_ignore_ascii_case(name));
        Ok(self.setting(name, "`true` or `false`")?.or(is_class.then_some(true)))
    }
}

/// Reads a hinge or a slider. A hinge's angles are in degrees, as editors show them. On an object that is not a
/// mechanism, these property names are left to the game.
fn mechanism(
    object: &MapObject,
    number: impl Fn(&'static str) -> Result<Option<f32>, String>,
) -> Result<Option<Mechanism>, String> {
    let or = |name: &'static str, usual: f32| number(name).map(|it| it.unwrap_or(usual));
    let vector =
        |x: &'static str, y: &'static str| Ok::<_, String>(Vec2::new(or(x, 0.0)?, or(y, 0.0)?));
    let (mut mechanism, unit) = match object.setting::<String>("mechanism", "text")?.as_deref() {
        Some("hinge") => {
            (Mechanism::hinge().with_pivot(vector("pivot_x", "pivot_y")?), 1.0_f32.to_radians())
        }
        Some("slider") => (Mechanism::slider(vector("axis_x", "axis_y")?), 1.0),
        _ => return Ok(None),
    };
    mechanism.inertia = number("inertia")?;
    let mechanism = mechanism
        .with_mass(or("mass", 1.0)?)
        .with_gravity_scale(or("gravity_scale", 0.0)?)
        .with_spring(or("spring", 0.0)?)
        .with_rest(unit * or("rest", 0.0)?)
        .with_damping(or("mechanism_damping", 0.0)?)
        .with_friction(or("mechanism_friction", 0.0)?)
        .with_push(or("push", 0.0)?)
        .with_stops(
            unit * or("stop_min", f32::NEG_INFINITY)?,
            unit * or("stop_max", f32::INFINITY)?,
        );
    mechanism.law(Vec2::ZERO).map(|_| Some(mechanism)).map_err(|fault| fault.to_string())
}

impl Properties {
    /// Reads the properties of an object that has a shape. `is_wall` says whether it is a wall by default. If the
    /// object gets no wall, its other properties are not read.
    pub fn of(object: &MapObject, is_wall: bool) -> Result<Self, String> {
        let asked = object.flag("wall")?;
        if asked == Some(false) {
            return Ok(Self::default());
        }
        let number = |name: &'static str| {
            let value = object.setting::<f32>(name, "a number such as 0.5")?;
            value
                .map_or(Ok(()), |it| bounded(name, it))
                .map(|()| value)
                .map_err(|it| it.to_string())
        };
        let count = |name: &str| object.setting::<u32>(name, "a whole number");
        let vector = |[x, y]: [&'static str; 2]| {
            let [x, y] = [number(x)?, number(y)?];
            Ok::<_, String>(x.or(y).map(|_| Vec2::new(x.unwrap_or(0.0), y.unwrap_or(0.0))))
        };
        let zone = Zone {
            acceleration: vector(["acceleration_x", "acceleration_y"])?.unwrap_or_default(),
            drag: number("drag")?,
            damping: number("damping")?,
            floor: vector(["floor_x", "floor_y"])?,
            captures_below: number("captures_below")?,
            to_layers: count("to_layers")?.map(|layers| BounceLayers::new(layers, layers)),
            ..Zone::default()
        };
        let zone = Some(zone).filter(|&zone| zone != Zone::default());
        let flags = [
            object.flag("hollow")?,
            object.flag("one_way")?,
            object.flag("hitbox")?,
            object.flag("sensor")?,
        ]
        .map(|flag| flag == Some(true));
        let (mechanism, portal) = (
            mechanism(object, number)?,
            object.properties.get("portal").filter(|exit| !exit.is_empty()).cloned(),
        );
        if !(asked.unwrap_or(is_wall)
            || flags.contains(&true)
            || zone.is_some()
            || portal.is_some()
            || mechanism.is_some())
        {
            return Ok(Self::default());
        }
        let [restitution, friction, falloff] =
            [number("restitution")?, number("friction")?, number("falloff")?];
        let material = BounceMaterial::new(restitution.unwrap_or(1.0))
            .with_friction(friction.unwrap_or(0.0))
            .with_falloff(falloff.unwrap_or(0.0));
        let (member, sees, kick) = (count("member")?, count("sees")?, number("kick")?);
        let checked: Result<_, Fault> = material
            .check()
            .and(zone.unwrap_or_default().rules(None))
            .and(BounceResponse::Kick(kick.unwrap_or(0.0)).checked());
        checked.map_err(|fault| fault.to_string())?;
        Ok(Self {
            has_wall: true,
            flags,
            material: restitution.or(friction).or(falloff).map(|_| material),
            layers: member
                .or(sees)
                .map(|_| BounceLayers::new(member.unwrap_or(1), sees.unwrap_or(u32::MAX))),
            kick,
            belt: number("belt")?,
            hits: count("hits")?,
            zone,
            mechanism,
            portal,
        })
    }

    /// Reads the properties of a part. A part with no shape, such as a point, gets none.
    pub fn of_part(part: &Part) -> Result<Self, String> {
        let own = if part.wall.is_some() || part.area.is_some() {
            Self::of(&part.object, part.is_wall)
        } else {
            Ok(Self::default())
        };
        own.map_err(|cause| format!("{}: {cause}", part.object.title()))
    }

    /// Whether the object is a sensor, a zone or a portal. Its paint then only marks where it is.
    pub fn is_area(&self) -> bool {
        self.flags[3] || self.zone.is_some() || self.portal.is_some()
    }

    /// The wall that an object of this shape gets, if any.
    pub fn wall(&self, shape: Option<Wall>) -> Option<Wall> {
        let wall = shape.filter(|_| self.has_wall)?;
        let [is_hollow, is_one_way, is_hitbox, _] = self.flags;
        let wall = if is_one_way {
            wall.one_way()
        } else if is_hollow {
            wall.hollow()
        } else {
            wall
        };
        Some(Wall { is_hitbox, ..wall })
    }

    pub fn insert(&self, wall: &mut EntityCommands) {
        fn add(wall: &mut EntityCommands, component: Option<impl Component>) {
            component.into_iter().for_each(|component| _ = wall.insert(component));
        }
        add(wall, self.material);
        add(wall, self.layers);
        add(wall, self.kick.map(BounceResponse::Kick));
        add(wall, self.belt.map(Belt));
        add(wall, self.hits.map(Breakable::new));
        add(wall, self.zone);
        add(wall, self.mechanism);
        add(wall, self.flags[3].then_some(WallSensor::Edge));
    }
}

impl WallMap {
    /// Checks the map as it loads, to report the bad objects that would otherwise be left out after they spawn.
    pub(super) fn checked(mut self) -> Result<Self, String> {
        let parts = core::mem::take(&mut self.parts);
        for part @ Part { object, transform, wall, .. } in &parts {
            let wall = Properties::of_part(part)?.wall(wall.clone());
            bounded_vector("place", transform.translation.truncate())
                .and(bounded("rotation", transform.rotation.w))
                .and_then(|()| wall.as_ref().map_or(Ok(()), Wall::check))
                .map_err(|cause| format!("{}: {cause}", object.title()))?;
            for (name, value) in object
                .properties
                .iter()
                .filter(|(name, value)| wall.is_some() && is_games_own(name, value))
            {
                self.warn(object, &format!("its `{name}` is `{value}`, which is not a valid wall setting, so Carom ignores it"));
            }
        }
        Ok(Self { parts, ..self })
    }

    /// Adds a wall at `place` for each kind of tile in a layer.
    #[cfg(any(feature = "ldtk", feature = "tiled"))]
    pub(super) fn add_tiles(&mut self, layer: TileLayer, place: Vec2) -> Result<(), String> {
        for (object, tiles) in layer.kinds {
            let named = |cause: String| format!("{}: {cause}", object.title());
            // Breakable tiles are never joined, so here they are only counted against the limits.
            let wall = if Properties::of(&object, true).map_err(named)?.hits.is_some() {
                self.budget.spend_objects(&object, tiles.count() - 1)?;
                Wall::default()
            } else {
                tiles.joined().map_err(|fault| named(fault.to_string()))?
            };
            self.tiles.insert(self.parts.len(), tiles);
            self.add(Part::new(
                object,
                Transform::from_translation(place.extend(0.0)),
                Some(wall),
                true,
            ))?;
        }
        Ok(())
    }
}
