//! Flight that touches nothing. Its forces are constant: the others are in `curve`.

use bevy_math::{DVec2, DVec3};

use super::cloth;
use crate::body::{Body, Link, Properties, Relation, SpeedRule, State};
use crate::context::StepContext;
use crate::geometry::Parabola;
use crate::tolerance::STOPPED;

/// Whether a free ball keeps its acceleration for ever, so that its steps can be foreseen.
#[inline]
pub fn is_one_parabola(properties: &Properties, state: &State) -> bool {
    let is_on_cloth = state.spin.as_ref().is_some_and(|spin| spin.properties.cloth.is_some());
    properties.drag + properties.damping == 0.0
        && properties.speed == SpeedRule::Free
        && !is_on_cloth
        && state.limits.is_none()
        && state.ending.is_none()
}

/// The next leg of a free ball, and for how long it holds: dv/dt = a − drag v̂, with v̂ held.
#[inline]
fn leg(body: &Body, dt: f64) -> (Parabola, f64) {
    let Parabola { position, velocity, .. } = body.flight.path;
    let (acceleration, drag) = body.forces();
    if drag == 0.0 {
        return (Parabola::new(position, velocity, acceleration), f64::INFINITY);
    }
    let (speed, strength) = (velocity.length(), acceleration.length());
    if speed <= drag * STOPPED {
        let share = if strength > drag { 1.0 - drag / strength } else { 0.0 };
        return (Parabola::new(position, DVec2::ZERO, acceleration * share), f64::INFINITY);
    }
    let heading = velocity / speed;
    let braking = drag - acceleration.dot(heading);
    let lasts = if braking > 0.0 { speed / braking } else { f64::INFINITY };
    // Drag that can hold the ball stops it straight, or it would circle its stop for ever.
    let total = if drag >= strength && lasts <= dt {
        -heading * braking
    } else {
        acceleration - heading * drag
    };
    (Parabola::new(position, velocity, total), lasts)
}

#[inline]
fn begin(body: &mut Body, path: Parabola) {
    body.flight.path = path;
    if !body.is_solved() {
        body.scratch.at_rest =
            path.velocity == DVec2::ZERO && path.is_straight() && body.rim() == DVec3::ZERO;
    }
}

/// Gives a ball a free leg, if `accepts` agrees to it and to for how long it holds. Returns that time.
#[inline(always)]
fn try_to_fly(
    body: &mut Body,
    [dt, remaining]: [f64; 2],
    accepts: impl Fn(&Body, &Parabola, f64) -> bool,
) -> Option<f64> {
    if let Some(phase) = body.cloth_phase().filter(|_| !body.is_solved()) {
        let (path, roll_rate, lasts) = cloth::leg(body, &phase, remaining);
        return accepts(body, &path, lasts).then(|| {
            (body.flight.path, body.scratch.at_rest) =
                (path, path.velocity == DVec2::ZERO && path.is_straight());
            cloth::turn(body, &phase, roll_rate);
            lasts
        });
    }
    let (path, lasts) = leg(body, dt);
    accepts(body, &path, lasts).then(|| {
        begin(body, path);
        lasts
    })
}

/// Gives a ball a free leg, and returns for how long it holds.
#[inline]
pub fn fly(body: &mut Body, dt: f64, remaining: f64) -> f64 {
    try_to_fly(body, [dt, remaining], |_, _, _| true).unwrap_or(remaining)
}

/// The same, but only if the leg comes near no wall within `remaining`.
#[inline]
pub fn fly_in_the_open(context: &StepContext, body: &mut Body, remaining: f64) -> Option<f64> {
    let is_bound = |link: &Link| {
        matches!(
            link.relation,
            Relation::Support
                | Relation::InSensor
                | Relation::Through
                | Relation::Hit
                | Relation::InPortal
        )
    };
    if body.properties.damping > 0.0
        || body.scratch.is_out
        || body.state.anchor.is_some()
        || body.state.links.iter().any(is_bound)
    {
        return None;
    }
    try_to_fly(body, [context.dt, remaining], |body, path, lasts| {
        context.walls.are_clear_of(path, lasts.min(remaining), body.flight.radius)
    })
}
