//! A scenario's mechanisms and tethers.

use bevy_carom::mechanisms::{Mechanism, Tether, TetherEnd};
use bevy_ecs::prelude::*;

use super::runner::numbers::Count;
use super::runner::scenario::{TetherSpec, WallSpec};
use crate::BadScenario;
use crate::outcome::{Outcome, WallOutcome};

/// A travel of Carom's for each of the file's, in which angles are degrees.
fn unit(is_hinge: bool) -> f64 {
    if is_hinge { 1.0_f64.to_radians() } else { 1.0 }
}

pub fn mechanism(index: usize, wall: &WallSpec) -> Result<Option<Mechanism>, BadScenario> {
    let bad =
        |key: &str, cause: &str| Err(BadScenario::new(format!("walls[{index}].{key}"), cause));
    let (spec, inertia, mechanism) = match (&wall.hinge, &wall.slider) {
        (None, None) => return Ok(None),
        (Some(spec), None) => match (spec.inertia, spec.mass, spec.axis) {
            (Some(inertia), None, None) => {
                (spec, inertia.0, Mechanism::hinge().with_inertia(inertia.0))
            }
            _ => return bad("hinge", "it needs `inertia`, and no `mass` or `axis`"),
        },
        (None, Some(spec)) => match (spec.inertia, spec.mass, spec.axis) {
            (None, Some(mass), Some(axis)) => {
                (spec, mass.0, Mechanism::slider(axis.narrow()).with_mass(mass.0))
            }
            _ => return bad("slider", "it needs `axis` and `mass`, and no `inertia`"),
        },
        _ => return bad("slider", "a wall cannot have a `hinge` too"),
    };
    if wall.moves() {
        return bad(
            if wall.hinge.is_some() { "hinge" } else { "slider" },
            "its wall has another motion",
        );
    }
    let of = |value: f64| (value * unit(wall.hinge.is_some())) as f32;
    let mut mechanism = mechanism
        .with_speed(of(spec.speed.0))
        .with_spring(spec.spring.0)
        .with_rest(of(spec.rest.0))
        .with_damping(spec.damping.0)
        .with_friction(of(spec.drag.0.into()) * inertia);
    mechanism.stops = spec.stops.map(|stops| stops.map(|stop| of(stop.0)));
    Ok(Some(mechanism))
}

pub fn tether(index: usize, spec: &TetherSpec, balls: &[Entity]) -> Result<Tether, BadScenario> {
    let ball = |key: &str, Count(rank): Count| {
        let missing =
            || BadScenario::new(format!("tethers[{index}].{key}"), "there is no such ball");
        balls.get(rank as usize).copied().ok_or_else(missing)
    };
    let to = match (spec.to, spec.other_ball) {
        (Some(point), None) => TetherEnd::Point(point.narrow()),
        (None, Some(other)) => TetherEnd::Entity(ball("other_ball", other)?),
        _ => {
            return Err(BadScenario::new(
                format!("tethers[{index}]"),
                "it needs one of `to` and `other_ball`",
            ));
        }
    };
    let tie = if spec.rod { Tether::rod } else { Tether::rope };
    Ok(tie(ball("ball", spec.ball)?, to, spec.length.0))
}

/// Notes how far each wall's mechanism has gone, and adds its energy.
pub fn note_walls(world: &World, walls: &[Entity], outcome: &mut Outcome) {
    for &wall in walls {
        let mechanism = world.get::<Mechanism>(wall).copied().unwrap_or_default();
        let [travel, speed, rest] =
            [mechanism.travel, mechanism.speed, mechanism.rest].map(f64::from);
        let inertia = f64::from(mechanism.inertia.unwrap_or(mechanism.mass));
        outcome.energy += 0.5
            * (inertia * speed * speed
                + f64::from(mechanism.spring) * (travel - rest) * (travel - rest));
        let unit = unit(mechanism.axis.is_none());
        outcome.walls.push(WallOutcome { travel: travel / unit, speed: speed / unit });
    }
}
