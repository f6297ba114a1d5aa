//! The rays and shots of a scenario, asked of the world at time 0.

use super::carom::guns::{Shooter, ShotArc};
use super::carom::prelude::*;
use super::carom::rays::RayHit;
use super::scenario::{Layer, RaySpec, ShotSpec, Trajectory};
use crate::outcome::{HitOutcome, RayOutcome, ShotOutcome, coordinates};
use bevy_ecs::entity::{Entity, EntityHashMap};

/// A runner has time for a far longer search than a frame has.
const BUDGET: u32 = 200_000_000;

pub fn cast(walls: &WallQuery, spec: &RaySpec, indexes: &EntityHashMap<usize>) -> RayOutcome {
    let (cast, filter) = (
        Cast::between(spec.from.narrow(), spec.to.narrow()).with_radius(spec.radius.0),
        CastFilter::default(),
    );
    let hits = match (spec.pierce, spec.bounces.0) {
        (true, _) => walls.all_hits(cast, filter),
        (false, 0) => walls.nearest_hit(cast, filter).into_iter().collect(),
        (false, bounces) => walls.beam(cast, bounces, filter).hits,
    };
    let describe = |hit: &RayHit| HitOutcome {
        wall: indexes[&hit.entity],
        distance: hit.distance.into(),
        point: coordinates(hit.point),
        normal: coordinates(hit.normal),
    };
    RayOutcome { count: hits.len(), hits: hits.iter().map(describe).collect() }
}

pub fn shoot(lead: &LeadQuery, spec: &ShotSpec, balls: &[Entity]) -> Option<ShotOutcome> {
    // To Carom this is a bad gun. To a scenario it is a question whose answer is no.
    if spec.speed.0 == 0.0 {
        return None;
    }
    let mut gun = Gun::new(spec.speed.0)
        .with_bullet(
            Ball::new(spec.radius.0)
                .with_damping(spec.damping.0)
                .with_gravity_scale(if spec.falls { 1.0 } else { 0.0 }),
        )
        .with_arc(if spec.arc == Trajectory::High { ShotArc::High } else { ShotArc::Low })
        .with_bullet_layers(Layer::default().of_ball())
        .with_delay(spec.delay.0)
        .with_budget(BUDGET)
        .inheriting_velocity();
    gun.banks = spec.banks.map(|banks| banks.0);
    let shot = lead
        .solve(
            Shooter::moving(spec.from.narrow(), spec.carrier.narrow()),
            &gun,
            balls[spec.target.0 as usize],
        )
        .ok()?;
    Some(ShotOutcome {
        velocity: coordinates(shot.velocity),
        time: shot.time.into(),
        point: coordinates(shot.point),
    })
}
