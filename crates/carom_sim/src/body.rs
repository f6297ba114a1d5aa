//! A ball's data, split by how long each value lives. [`Properties`] last until the game edits them, [`State`] lasts
//! from step to step, and the trajectory and the scratch data last for one step.

mod limits;
mod properties;
mod scratch;
mod spin;
mod state;
mod trajectory;
mod walk;

pub(crate) use crate::cloth::Phase;
pub use crate::cloth::{Cloth, check_cloth};
pub use limits::{Ending, Limits, SpentBy};
pub(crate) use properties::within_limit;
pub use properties::{BallKind, Properties, SpeedRule};
pub(crate) use scratch::{Ambient, Backing, Boosted, Forces, Jam, Scratch, Squeeze};
pub use spin::{Spin, SpinProperties};
pub(crate) use state::rounded;
pub use state::{Anchor, Link, Links, Relation, State};
pub(crate) use trajectory::Trajectory;
pub use walk::{Footing, Gait, Walk};

use bevy_math::{DVec3, Vec3};

use crate::Key;
use crate::dimension::{Linear, Stored, Vector, Vector32};
use crate::geometry::{Bounds, Parabola};
use crate::tolerance::{
    CHATTER_LEGS, CONTACT_SUBSTEPS, LEAST_CONTACT_SPEED, LINKED_GAP, MOST_CONTACT_SPEED, PARTED,
    REST_TIME, safe_radius, slop,
};

/// A ball between steps.
#[derive(Clone, Debug, PartialEq)]
pub struct Ball {
    pub key: Key,
    /// The spawn order, which breaks ties.
    pub order: u64,
    pub properties: Properties,
    pub state: State,
    /// Whether to record the legs of its path.
    pub traced: bool,
    /// An extra acceleration, for the next step only.
    pub push: Vector32,
}

impl Ball {
    pub fn new(key: Key, order: u64, properties: Properties, state: State) -> Self {
        Self { key, order, properties, state, traced: false, push: Vector32::ZERO }
    }

    /// Makes the ball a walker, and turns off the rules that would fight its steering.
    pub fn set_walk(&mut self, walk: Box<Walk>) {
        let own = &mut self.properties;
        (own.speed, own.least_angle, own.clings, own.drag) = (SpeedRule::Free, 0.0, false, 0.0);
        own.acceleration = walk.free(own.acceleration.wide()).narrow();
        own.damping = if walk.up == Vector::ZERO { 0.0 } else { own.damping };
        (self.state.walk, self.state.spin) = (Some(walk), None);
    }
}

/// A ball during a step.
#[derive(Clone, Debug)]
#[repr(C)] // What a neighbour reads comes first, to share cache lines.
pub(crate) struct Body {
    pub flight: Trajectory,
    pub scratch: Scratch,
    pub properties: Properties,
    pub traced: bool,
    /// The position and velocity in here keep their values from the start of the step.
    pub state: State,
    pub key: Key,
    pub order: u64,
    /// The ball's row in the columns of `Balls`, while the ball is on the scheduler's roster.
    pub row: u32,
    /// The ball's own velocity, while a jam holds it. In a flow, its final velocity minus the velocity of its leg.
    pub held_velocity: Vector,
    /// The ball's position at the start of the previous step.
    pub was_at: Vector32,
    /// The previous step left the ball at rest, with no overlap to correct.
    pub is_calm: bool,
    pub ambient: Ambient,
}

impl Properties {
    /// Whether shots hit a ball in this state. A shot is a target only if it is solid, so that the shots of one volley
    /// do not hit each other.
    #[inline]
    pub(crate) fn is_target(&self, state: &State) -> bool {
        self.kind == BallKind::Solid || state.limits.is_none()
    }
}

impl Body {
    #[inline(always)]
    pub fn new(Ball { key, order, properties, state, traced, .. }: Ball) -> Self {
        let mut body = Self {
            flight: Trajectory::new(Vector::ZERO, Vector::ZERO, 0.0),
            scratch: Scratch::default(),
            properties,
            traced,
            state,
            key,
            order,
            row: 0,
            held_velocity: Vector::ZERO,
            was_at: Vector32::ZERO,
            is_calm: false,
            ambient: Ambient::default(),
        };
        body.restart();
        body
    }

    /// Resets everything except the properties and the state, which the game may have changed.
    #[inline(always)]
    pub fn restart(&mut self) {
        let Self { properties, state, scratch, .. } = self;
        state.in_island &= properties.kind == BallKind::Solid && state.ending.is_none();
        self.flight = Self::start(properties, state);
        if let Some(spin) = &mut state.spin {
            spin.start(properties.radius);
        }
        *scratch = Scratch::of(state);
        if state.velocity != state.left_with {
            scratch.written = state.velocity.distance(state.left_with);
        }
        (self.held_velocity, self.was_at, self.is_calm) = (Vector::ZERO, state.position, false);
        self.ambient = Ambient::default();
    }

    #[inline]
    fn start(properties: &Properties, state: &State) -> Trajectory {
        let mut velocity = state.velocity.wide();
        if properties.speed != SpeedRule::Free
            && (state.velocity != state.left_with || !state.has(Relation::Support))
        {
            velocity = properties.speed.apply(velocity);
        }
        Trajectory::new(state.exact_position(), velocity, properties.radius.into())
    }

    /// Rounds the end of the step into `state`, and starts the next step from that.
    #[inline]
    pub fn conclude(&mut self) {
        let Parabola { position, velocity, .. } = self.flight.path;
        // A wall may carry a ball faster than the ball's speed rule allows.
        let ruled = if self.state.has(Relation::Support) && !self.is_solved() {
            velocity
        } else {
            self.properties.speed.apply(velocity)
        };
        if !self.state.in_island && !self.scratch.is_linked {
            self.state.unlink_all(Relation::Load);
        }
        if !self.scratch.is_sunk {
            self.state.unlink_all(Relation::Sunk);
        }
        self.state.at_rest = self.scratch.at_rest;
        self.is_calm = self.scratch.at_rest
            && !(self.scratch.was_corrected | self.scratch.is_linked)
            && self.state.anchor.is_none();
        let (position, remainder) = rounded(position);
        self.was_at = core::mem::replace(&mut self.state.position, position);
        self.state.remainder = Some(remainder);
        self.state.velocity = within_limit(ruled).narrow();
        self.state.left_with = self.state.velocity;
        if let Some(walk) = &mut self.state.walk {
            // A walker that stands still only because it is blocked still presses on the obstacle.
            self.is_calm &= walk.wanted == Vector32::ZERO;
            walk.substep = Default::default();
        }
        if let Some(spin) = &mut self.state.spin {
            spin.conclude(self.properties.radius);
        }
        self.flight = Self::start(&self.properties, &self.state);
        (self.scratch, self.ambient) = (Scratch::of(&self.state), Ambient::default());
    }

    /// The sort key that breaks ties. Its `Key` part matters only if a scene was loaded twice.
    #[inline]
    pub fn rank(&self) -> (u64, Key) {
        (self.order, self.key)
    }

    /// Adjusts the ball's radius and slop to the rounding error at its position, for a step of `dt`.
    #[inline]
    pub fn measure(&mut self, dt: f64) {
        let path = Parabola { acceleration: self.own_forces().0, ..self.flight.path };
        let flight = &mut self.flight;
        flight.radius = safe_radius(flight.radius, path.position, path.travel(dt));
        flight.slop = slop(path.position, flight.radius);
    }

    /// The ball's acceleration in free flight, and its drag. Both are zero if the contact solver applies them.
    #[inline]
    pub fn forces(&self) -> (Vector, f64) {
        if self.is_solved() {
            (Vector::ZERO, 0.0)
        } else {
            self.cloth_phase().map_or_else(|| self.own_forces(), |phase| phase.forces())
        }
    }

    /// The ball's acceleration and drag at its current position.
    #[inline]
    pub fn own_forces(&self) -> (Vector, f64) {
        let own = (self.properties.acceleration, self.properties.drag);
        let (acceleration, drag) = self.ambient.forces.map_or(own, |it| (it.acceleration, it.drag));
        match self.state.walk.as_deref() {
            None => (acceleration.wide(), drag.into()),
            Some(walk) if walk.substep.is_borne => (Vector::ZERO, 0.0),
            Some(walk) => (walk.free(acceleration.wide()), 0.0),
        }
    }

    /// The velocity of the floor. Drag, damping and cloth friction act on the ball's velocity relative to the floor.
    #[inline]
    pub fn floor(&self) -> Vector {
        self.ambient.forces.map_or(Vector::ZERO, |forces| forces.floor.wide())
    }

    /// The greatest deceleration that the floor can give it.
    #[inline]
    pub fn most_drag(&self) -> f64 {
        self.own_forces().1 + self.cloth().map_or(0.0, Cloth::grip)
    }

    #[inline]
    pub fn chatters(&self) -> bool {
        self.scratch.short_legs >= CHATTER_LEGS
    }

    #[inline]
    pub fn cloth(&self) -> Option<&Cloth> {
        self.state.spin.as_ref()?.cloth()
    }

    /// Whether the ball slides or rolls on its cloth now. `None` if it is not on a cloth.
    #[inline]
    pub fn cloth_phase(&self) -> Option<Phase> {
        let (cloth, spin) = (self.cloth()?, self.state.spin.as_ref()?);
        Some(Phase::of(
            cloth,
            spin.inertia(),
            [self.flight.path.velocity, spin.leg.roll(), spin.leg.floor],
            self.own_forces(),
        ))
    }

    /// The ball's rim speed (spin × radius) about each axis.
    #[inline]
    pub fn rim(&self) -> DVec3 {
        self.state.spin.as_ref().map_or(DVec3::ZERO, |spin| spin.leg.rim)
    }

    /// Does nothing if the ball cannot spin.
    #[inline]
    pub fn set_rim(&mut self, rim: DVec3) {
        if let Some(spin) = &mut self.state.spin {
            spin.leg.rim = rim;
        }
    }

    /// Saves the spin before an impact, so that the impact's event can report it.
    #[inline]
    pub fn mark_spin(&mut self) {
        if let Some(spin) = &mut self.state.spin {
            spin.leg.before = spin.leg.rim;
        }
    }

    /// The spin that `mark_spin` saved, and the current spin.
    #[inline]
    pub fn spins(&self) -> [Vec3; 2] {
        let both = |spin: &Spin| [spin.leg.before, spin.leg.rim].map(|rim| spin.of_rim(rim));
        self.state.spin.as_deref().map(both).unwrap_or_default()
    }

    /// Whether the ball is in a flow, and still follows the straight leg (the chord) that the flow gave it.
    #[inline]
    pub fn is_on_chord(&self) -> bool {
        self.scratch.flows
            && !(self.scratch.jam.is_struck | self.scratch.jam.is_held | self.scratch.is_out)
    }

    /// Whether the contact solver sets its velocity.
    #[inline]
    pub fn is_solved(&self) -> bool {
        self.state.in_island & !self.properties.immovable
    }

    /// The contact solver applies a whole substep's acceleration at once. This is the part of the ball's velocity that
    /// comes from the time after `now`.
    #[inline]
    pub fn premature(&self, now: f64) -> Vector {
        let (gain, until) = self.ambient.advanced;
        gain.wide() * (f64::from(until) - now).max(0.0)
    }

    /// In an island with this substep, the greatest closing speed that counts as resting contact and not as an impact.
    #[inline]
    pub fn contact_speed(&self, substep: f64) -> f64 {
        let press = self.own_forces().0.length() + self.most_drag();
        let speed = press * (CONTACT_SUBSTEPS * substep).max(REST_TIME);
        let radius = self.flight.radius;
        speed.min(MOST_CONTACT_SPEED * radius).max(LEAST_CONTACT_SPEED * radius)
    }

    /// The closing speed along a wall's normal that can come from the contact solver or from steering in a crowd, and
    /// so is not an impact.
    #[inline]
    pub fn pressing_speed(&self, normal: Vector) -> f64 {
        if self.scratch.jam.is_held {
            f64::INFINITY
        } else if self.is_solved() {
            f64::from(self.scratch.contact_speed) + self.steering_along(normal)
        } else if self.state.walk.as_ref().is_some_and(|walk| walk.substep.is_knocked) {
            self.steering_along(normal)
        } else {
            0.0
        }
    }

    /// The speed along a direction that can come from the ball's steering.
    #[inline]
    pub fn steering_along(&self, direction: Vector) -> f64 {
        let share = self.state.walk.as_ref().map_or(0.0, |walk| walk.steered(direction).length());
        f64::from(self.scratch.steering) * share
    }

    /// What its steering added to its velocity as the substep began.
    #[inline]
    pub fn steered_gain(&self) -> Vector {
        self.state.walk.as_ref().map_or(Vector::ZERO, |walk| walk.substep.gain)
    }

    /// Whether no other ball can change its velocity.
    #[inline]
    pub fn is_immovable(&self) -> bool {
        self.properties.immovable || self.state.anchor.is_some()
    }

    /// Whether the ball moves under forces: it is not stuck, out of play or stalled.
    #[inline]
    pub fn flies(&self) -> bool {
        self.state.anchor.is_none() && !(self.scratch.is_out | self.scratch.stalled)
    }

    /// The gap within which a linkage keeps its contacts.
    #[inline]
    pub fn linked_gap(&self) -> f64 {
        LINKED_GAP * self.flight.radius + PARTED * self.flight.slop
    }

    /// The inverse mass in contacts with other balls.
    #[inline]
    pub fn inverse_mass(&self) -> f64 {
        if self.is_immovable() { 0.0 } else { f64::from(self.properties.mass).recip() }
    }

    #[inline]
    pub fn meets_balls(&self) -> bool {
        self.properties.kind != BallKind::Ghost
            && !(self.scratch.stalled | self.scratch.withdrawn | self.scratch.is_out)
    }

    /// Calls `look` with the ball moved along its leg to `time`, and then moves the ball back.
    #[inline]
    pub fn as_at<T>(&mut self, time: f64, look: impl FnOnce(&Self) -> T) -> T {
        let (path, began) = (self.flight.path, self.flight.time);
        (self.flight.path, self.flight.time) = (self.flight.path_from(time), time);
        let seen = look(self);
        (self.flight.path, self.flight.time) = (path, began);
        seen
    }

    /// The bounding box of all that the ball covers on its current leg, from `now` to `until`.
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
