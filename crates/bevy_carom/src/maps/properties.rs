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

#[derive(Debug)]
pub(super) struct Properties {
    is_wall: Option<bool>,
    /// Hollow, one-way, a hitbox, and a sensor.
    flags: [bool; 4],
    material: Option<BounceMaterial>,
    layers: Option<BounceLayers>,
    kick: Option<f32>,
    belt: Option<f32>,
    hits: Option<u32>,
    zone: Option<Zone>,
    mechanism: Option<Mechanism>,
    /// The id or the name of its other end.
    pub portal: Option<String>,
}

impl MapObject {
    fn setting<T: core::str::FromStr>(&self, name: &str, kind: &str) -> Result<Option<T>, String> {
        let bad = |text: &String| format!("its `{name}` is `{text}`, and must be {kind}");
        let given = self.properties.get(name).filter(|text| !text.trim().is_empty());
        given.map(|text| text.trim().to_lowercase().parse().map_err(|_| bad(text))).transpose()
    }

    /// A class of the same name says yes.
    pub(super) fn flag(&self, name: &str) -> Result<Option<bool>, String> {
        let is_class = self.classes.iter().any(|class| class.eq_ignore_ascii_case(name));
        Ok(self.setting(name, "`true` or `false`")?.or(is_class.then_some(true)))
    }
}

/// A hinge's angles are degrees, as editors show them. A thing that is no mechanism keeps these names for its own use.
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
    pub fn of(object: &MapObject) -> Result<Self, String> {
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
        let [restitution, friction, falloff] =
            [number("restitution")?, number("friction")?, number("falloff")?];
        let material = BounceMaterial::new(restitution.unwrap_or(1.0))
            .with_friction(friction.unwrap_or(0.0))
            .with_falloff(falloff.unwrap_or(0.0));
        let zone = Zone {
            acceleration: vector(["acceleration_x", "acceleration_y"])?.unwrap_or_default(),
            drag: number("drag")?,
            damping: number("damping")?,
            floor: vector(["floor_x", "floor_y"])?,
            captures_below: number("captures_below")?,
            to_layers: count("to_layers")?.map(|layers| BounceLayers::new(layers, layers)),
            ..Zone::default()
        };
        let (member, sees, kick) = (count("member")?, count("sees")?, number("kick")?);
        let checked: Result<_, Fault> = material
            .check()
            .and(zone.rules(None))
            .and(BounceResponse::Kick(kick.unwrap_or(0.0)).checked());
        checked.map_err(|fault| fault.to_string())?;
        let flags = [
            object.flag("hollow")?,
            object.flag("one_way")?,
            object.flag("hitbox")?,
            object.flag("sensor")?,
        ];
        Ok(Self {
            is_wall: object.flag("wall")?,
            flags: flags.map(|flag| flag == Some(true)),
            material: restitution.or(friction).or(falloff).map(|_| material),
            layers: member
                .or(sees)
                .map(|_| BounceLayers::new(member.unwrap_or(1), sees.unwrap_or(u32::MAX))),
            kick,
            belt: number("belt")?,
            hits: count("hits")?,
            zone: Some(zone).filter(|&zone| zone != Zone::default()),
            mechanism: mechanism(object, number)?,
            portal: object.properties.get("portal").filter(|exit| !exit.is_empty()).cloned(),
        })
    }

    /// The wall that an object of this shape gets, if any.
    pub fn wall(&self, shape: Option<&Wall>, is_wall: bool) -> Option<Wall> {
        let is_asked = self.flags.contains(&true)
            || self.zone.is_some()
            || self.portal.is_some()
            || self.mechanism.is_some();
        let wall = shape.filter(|_| self.is_wall.unwrap_or(is_wall || is_asked))?.clone();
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
    /// Finds now what would otherwise be left out once it is spawned.
    pub(super) fn checked(self) -> Result<Self, String> {
        for Part { object, transform, wall, is_wall } in &self.parts {
            let named = |cause: String| format!("{}: {cause}", object.title());
            let wall = Properties::of(object).map_err(named)?.wall(wall.as_ref(), *is_wall);
            let place = bounded_vector("place", transform.translation.truncate());
            place
                .and_then(|()| wall.as_ref().map_or(Ok(()), Wall::check))
                .map_err(|it| named(it.to_string()))?;
        }
        Ok(self)
    }
}
