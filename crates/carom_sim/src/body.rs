//! A ball, split by how long each value lives: its [`Properties`] until the game edits them, its
//! [`State`] from step to step, and its trajectory and scratch for one step.

mod properties;
mod scratch;
mod state;
mod trajectory;

pub(crate) use properties::within_limit;
pub use properties::{BallKind, Properties, SpeedRule};
pub(crate) use scratch::{Scratch, Squeeze};
pub use state::{Anchor, Link, Relation, State};
pub(crate) use trajectory::Trajectory;

use bevy_math::DVec2;

use crate::Key;
use crate::geometry::{Bounds, Parabola};
use crate::tolerance::{DEEPEST_SINK, HEAP_TIME, SUBSTEP_TIME, safe_radius, slop};

/// A ball between steps.
#[derive(Clone, Debug, PartialEq)]
pub struct Ball {
    pub key: Key,
    /// Breaks ties.
    pub order: u64,
    pub properties: Properties,
    pub state: State,
    /// Whether to record the legs of its path.
    pub traced: bool,
}

/// A ball during a step.
#[derive(Clone, Debug)]
#[repr(C)] // What a neighbour reads comes first, to share cache lines.
pub(crate) struct Body {
    pub flight: Trajectory,
    pub scratch: Scratch,
    pub properties: Properties,
    pub traced: bool,
    /// Its position and velocity stay those of the start of the step.
    pub state: State,
    pub key: Key,
    pub order: u64,
}

impl Body {
    #[inline]
    pub fn new(Ball { key, order, properties, mut state, traced }: Ball) -> Self {
        state.in_island &= properties.kind == BallKind::Solid;
        let flight = Self::start(&properties, &state);
        Self { flight, scratch: Scratch::default(), properties, traced, state, key, order }
    }

    #[inline]
    fn start(properties: &Properties, state: &State) -> Trajectory {
        let velocity = properties.speed.apply(state.velocity.as_dvec2());
        Trajectory::new(state.position.as_dvec2(), velocity, properties.radius.into())
    }

    /// Rounds the end of the step into `state`, and starts the next step from that.
    #[inline]
    pub fn conclude(&mut self) {
        let Parabola { position, velocity, .. } = self.flight.path;
        let ruled = if self.state.anchor.is_some() {
            velocity
        } else {
            self.properties.speed.apply(velocity)
        };
        if !self.state.in_island {
            self.state.unlink_all(Relation::Load);
        }
        self.state.at_rest = self.scratch.at_rest;
        self.state.position = position.as_vec2();
        self.state.velocity = within_limit(ruled).as_vec2();
        self.flight = Self::start(&self.properties, &self.state);
        self.scratch = Scratch::default();
    }

    /// Its place in the order of ties. Keys matter only if a scene was loaded twice.
    #[inline]
    pub fn rank(&self) -> (u64, Key) {
        (self.order, self.key)
    }

    /// Fits its radius and slop to the rounding at this place, for a step of `dt`.
    #[inline]
    pub fn measure(&mut self, dt: f64) {
        let flight = &mut self.flight;
        let path =
            Parabola { acceleration: self.properties.acceleration.as_dvec2(), ..flight.path };
        flight.radius = safe_radius(flight.radius, path.position, path.travel(dt));
        flight.slop = slop(path.position, flight.radius);
    }

    /// Its acceleration in free flight, and its drag. In an island the contact solver applies both.
    #[inline]
    pub fn forces(&self) -> (DVec2, f64) {
        if self.state.in_island {
            (DVec2::ZERO, 0.0)
        } else {
            (self.properties.acceleration.as_dvec2(), self.properties.drag.into())
        }
    }

    /// The closing speed below which the contact solver, not an impact, holds it in an island.
    #[inline]
    pub fn contact_speed(&self) -> f64 {
        let Properties { acceleration, drag, .. } = self.properties;
        ((acceleration.as_dvec2().length() + f64::from(drag)) * HEAP_TIME).min(self.sinking_speed())
    }

    /// The speed that sinks it as deep as one substep may.
    #[inline]
    pub fn sinking_speed(&self) -> f64 {
        self.flight.radius * (DEEPEST_SINK / SUBSTEP_TIME)
    }

    #[inline]
    pub fn inverse_mass(&self) -> f64 {
        if self.state.anchor.is_some() { 0.0 } else { f64::from(self.properties.mass).recip() }
    }

    #[inline]
    pub fn meets_balls(&self) -> bool {
        self.properties.kind != BallKind::Ghost && !self.scratch.stalled && !self.scratch.withdrawn
    }

    /// All that its present leg covers in a span of time.
    #[inline]
    pub fn swept(&self, [now, until]: [f64; 2]) -> Bounds {
        let Trajectory { path, due, radius, slop, .. } = self.flight;
        let (path, duration) = if self.scratch.stalled {
            (path, 0.0)
        } else {
            (self.flight.path_from(now), due.min(until) - now)
        };
        path.bounds(duration).grown(radius + 2.0 * slop)
    }
}
