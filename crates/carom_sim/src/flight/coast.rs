//! Flight that touches nothing.

use core::ops::ControlFlow;

use bevy_math::{DVec2, Vec2};

use super::{Body, StepContext};
use crate::ball::{Link, Properties, Relation, within_limit};
use crate::geometry::{Bounds, Parabola};
use crate::tolerance::{LEAST_RADIUS, ROUNDING};
use crate::walls::{WallSet, Walls};

/// A speed that the resistance would remove in this many seconds is a stop.
pub(super) const STOPPED: f64 = 1.0e-9;

/// The next leg of a free ball, and for how long it holds.
#[inline]
fn free_leg(position: DVec2, velocity: DVec2, pull: DVec2, drag: f64, dt: f64) -> (Parabola, f64) {
    if drag == 0.0 {
        return (Parabola::new(position, velocity, pull), f64::INFINITY);
    }
    let (speed, strength) = (velocity.length(), pull.length());
    if speed <= drag * STOPPED {
        let share = if strength > drag { 1.0 - drag / strength } else { 0.0 };
        return (Parabola::new(position, DVec2::ZERO, pull * share), f64::INFINITY);
    }
    let heading = velocity / speed;
    let braking = drag - pull.dot(heading);
    let lasts = if braking > 0.0 { speed / braking } else { f64::INFINITY };
    // Drag that can hold the ball stops it straight, or it would circle its stop for ever.
    let acceleration =
        if drag >= strength && lasts <= dt { -heading * braking } else { pull - heading * drag };
    (Parabola::new(position, velocity, acceleration), lasts)
}

impl Body {
    #[inline]
    pub(super) fn free_leg(&self, context: &StepContext) -> (Parabola, f64) {
        let (pull, drag) = self.forces();
        free_leg(self.path.position, self.path.velocity, pull, drag, context.dt)
    }

    #[inline]
    pub(super) fn set_free(&mut self, path: Parabola) {
        self.path = path;
        if !self.heaped {
            self.at_rest = path.velocity == DVec2::ZERO && path.is_straight();
        }
    }

    /// Plans as a [`super::Pilot`] would, if that needs no pilot. `in_the_open` says whether it did.
    #[inline]
    pub(crate) fn try_the_open(&mut self, context: &StepContext, until: f64) {
        self.in_the_open = false;
        if self.strikes || self.stalled || self.traced || self.legs >= context.budget {
            return;
        }
        self.measure(context);
        let remaining = until - self.time;
        if let Some(lasts) = self.fly_in_the_open(context, remaining) {
            self.due = if lasts < remaining { self.time + lasts } else { until };
            (self.legs, self.ride, self.in_the_open) = (self.legs + 1, None, true);
        }
    }

    /// Takes a free leg if it comes near no wall, and returns for how long it holds.
    #[inline]
    pub(super) fn fly_in_the_open(&mut self, context: &StepContext, remaining: f64) -> Option<f64> {
        let is_bound = |link: &Link| !matches!(link.relation, Relation::Load | Relation::Overlap);
        if self.anchor.is_some() || self.links.iter().any(is_bound) {
            return None;
        }
        let (path, lasts) = self.free_leg(context);
        is_clear(context, &path, lasts.min(remaining), self.radius).then(|| {
            self.set_free(path);
            lasts
        })
    }
}

/// A ball after a step of free flight.
#[derive(Clone, Copy, Debug)]
pub struct Coasted {
    pub position: Vec2,
    pub velocity: Vec2,
    pub at_rest: bool,
}

/// The end of a step of a ball with no links, if it comes near no wall.
/// These are the same bits that a [`super::Pilot`] gives.
#[inline]
pub fn coast(
    context: &StepContext,
    properties: &Properties,
    position: Vec2,
    velocity: Vec2,
) -> Option<Coasted> {
    let velocity = properties.speed.apply(velocity.as_dvec2());
    let pull = properties.acceleration.as_dvec2();
    let (path, lasts) =
        free_leg(position.as_dvec2(), velocity, pull, properties.drag.into(), context.dt);
    if lasts < context.dt || !is_clear(context, &path, context.dt, properties.radius.into()) {
        return None;
    }
    let end = path.after(context.dt);
    Some(Coasted {
        position: end.position.as_vec2(),
        velocity: within_limit(properties.speed.apply(end.velocity)).as_vec2(),
        at_rest: path.velocity == DVec2::ZERO && path.is_straight(),
    })
}

/// Whether a leg certainly stays away from every wall and out of every sensor.
#[inline]
pub(super) fn is_clear(context: &StepContext, path: &Parabola, duration: f64, radius: f64) -> bool {
    let Walls { fixed, moving } = context.walls;
    (fixed.is_empty() || is_clear_of(fixed, true, path, duration, radius))
        && (moving.is_empty() || is_clear_of(moving, false, path, duration, radius))
}

/// The same for one set. Only if it is `still` are its pieces where they are stored.
pub(super) fn is_clear_of(
    set: &WallSet,
    still: bool,
    path: &Parabola,
    duration: f64,
    radius: f64,
) -> bool {
    let span = path.bounds(duration);
    let reach = reach(radius, span.magnitude());
    let near = set.outlines.try_in_box(&span.grown(reach), |index| {
        let is_near = !still
            || set.pieces[index as usize]
                .may_be_within(span.centre(), 0.5 * span.size().length() + reach);
        if is_near { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    });
    let start = Bounds::around(path.position, 0.0);
    near.is_continue()
        && (set.sensors.is_empty()
            || set.sensors.try_in_box(&start, |_| ControlFlow::Break(())).is_continue())
}

/// Whether no wall that may move comes near a still ball.
#[inline]
pub fn is_beyond_movers(context: &StepContext, position: Vec2, radius: f32) -> bool {
    let still = Parabola::straight(position.as_dvec2(), DVec2::ZERO);
    context.walls.moving.is_empty()
        || is_clear_of(context.walls.moving, false, &still, 0.0, radius.into())
}

/// More than the safe radius and the slop of a ball whose coordinates reach `size`.
#[inline]
pub(super) fn reach(radius: f64, size: f64) -> f64 {
    radius * 1.001 + 16.0 * ROUNDING * size + 4.0 * LEAST_RADIUS
}
