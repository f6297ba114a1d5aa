//! What a drive does in one step.

use core::f64::consts::TAU;

use bevy_math::{DVec2, DVec3, Quat, Vec3};
use bevy_transform::components::Transform;

use super::orders::{Drive, DriveState, Remainder};
use super::pointer::Pointer;
use super::track::{Effort, Track};
use crate::dimension::{Angular, Linear, Located, Spatial, Stored, Vector};
use crate::fault::{Fault, bounded, bounded_vector};
use crate::geometry::angle_between;
use crate::pose;

/// A drive this close to its target angle has arrived, since a stored rotation is no more precise.
const ARRIVED: f64 = 1.0e-6;
/// The most radians that a drive turns in one step, and the most times that it turns back.
const MOST_TURN: f64 = 64.0;
const MOST_SWINGS: u32 = 256;

/// A thing's motion through a step, in its parent's frame.
#[derive(Clone, Debug)]
pub struct Movement {
    pub start: Transform,
    pub path: Track,
    /// The rotation, relative to the angle at the start.
    pub turn: Track,
    /// The unit axis of `turn`.
    pub axis: Angular,
}

impl Movement {
    pub fn still(start: Transform) -> Self {
        Self {
            start,
            path: Track::new(start.translation.located().wide(), Vector::ZERO),
            turn: Track::default(),
            axis: DVec3::Z.axial(),
        }
    }

    pub fn moves(&self) -> bool {
        self.path.moves() || self.turn.moves()
    }

    pub fn at(&self, time: f64) -> Transform {
        self.moved(self.path.from(time, time).position, self.turn.from(time, time).position.x)
    }

    pub fn end(&self) -> Transform {
        self.moved(self.path.position, self.turn.position.x)
    }

    fn moved(&self, place: Vector, turn: f64) -> Transform {
        let Transform { translation, rotation, scale } = self.start;
        let rotation = if turn == 0.0 {
            rotation
        } else {
            pose::turned(rotation, self.axis * turn).unwrap_or(rotation)
        };
        Transform { translation: place.narrow().at_depth_of(translation), rotation, scale }
    }
}

impl Drive {
    /// The drive's movement in the next step of `dt`, standing still from the time `halt`. Also advances the drive and
    /// its state to the end of that step.
    pub(super) fn movement(
        &mut self,
        start: &Transform,
        (state, hand): (&mut DriveState, &mut Pointer),
        [halt, dt]: [f64; 2],
    ) -> Result<Movement, Fault> {
        self.check()?;
        bounded_vector("translation", start.translation.located())?;
        let (axis, heading) = self.heading(start.rotation, state)?;
        hand.note(self.pointer_goal(), self.follows_hand, [hand.quiet, dt, dt]);
        let (backlog, mut movement) = (hand.owed(), Movement { axis, ..Movement::still(*start) });
        movement.path.position += state.remainder.at(start.translation.located());
        let sound = |speed: f64| if bounded("speed", speed as f32).is_ok() { speed } else { 0.0 };
        (movement.path.velocity, movement.turn.velocity.x) =
            (state.velocity.map(sound).into(), sound(state.spin));

        let delay = f64::from(self.delay);
        if delay > 0.0 {
            let old = state.orders.filter(|old| old.check().is_ok()).unwrap_or_default();
            old.steer(&mut movement, state, (heading, 0.0), delay.min(halt));
        }
        self.delay = (delay - dt).max(0.0) as f32;
        if delay < dt {
            self.steer(&mut movement, state, (heading, backlog), halt);
            state.orders = Some(*self);
        }
        for track in
            [&mut movement.path, &mut movement.turn].into_iter().filter(|track| track.time < dt)
        {
            track.stand(dt);
        }
        (state.velocity, state.spin) = (movement.path.velocity.into(), movement.turn.velocity.x);
        state.remainder = Remainder::of(movement.path.position);
        Ok(movement)
    }

    /// The axis about which the drive turns an entity, and the entity's current angle as a unit vector.
    #[cfg(not(dim3))]
    fn heading(&self, rotation: Quat, state: &mut DriveState) -> Result<(Angular, DVec2), Fault> {
        let (heading, shows_its_back) = (pose::heading(rotation)?, (rotation * Vec3::Z).z < 0.0);
        // The entity counts as mirrored in x if its rotation is nearer to a half turn about Y than about X.
        let is_mirrored =
            *state.mirrored.get_or_insert(shows_its_back && rotation.y.abs() > rotation.x.abs());
        Ok((1.0, if is_mirrored && shows_its_back { -heading } else { heading }))
    }

    #[cfg(dim3)]
    fn heading(&self, rotation: Quat, _: &mut DriveState) -> Result<(Angular, DVec2), Fault> {
        let axis = self.axis.as_dvec3().normalize_or(DVec3::Y);
        Ok((axis, pose::twist(rotation, axis)?))
    }

    /// How far the drive may move its entity in the next `seconds`, and whether it may rotate the entity.
    pub(super) fn range(&self, start: &Transform, state: &DriveState, seconds: f64) -> (f64, bool) {
        let (here, speed) = (start.translation.located(), Vector::from(state.velocity).length());
        let way = match self.place {
            _ if self.delay > 0.0 => f64::INFINITY,
            Some(place) => {
                let braking = self.acceleration.map_or(0.0, |it| speed * speed / f64::from(it));
                f64::from(
                    place.distance(here).max(self.other_place.map_or(0.0, |it| it.distance(here))),
                ) + braking
            }
            None => (f64::from(self.velocity.length()) + speed) * seconds,
        };
        (way, self.angle.is_some() || self.spin != 0.0 || state.spin != 0.0)
    }

    fn steer(
        &self,
        movement: &mut Movement,
        state: &mut DriveState,
        (heading, backlog): (DVec2, f64),
        until: f64,
    ) {
        let effort = |speed: f32, acceleration: Option<f32>, way: f64| Effort {
            speed: f64::from(speed).min(if backlog > 0.0 { way / backlog } else { f64::INFINITY }),
            acceleration: acceleration.map_or(f64::INFINITY, f64::from),
        };
        let Movement { path, turn, .. } = movement;
        if let Some(place) = self.place.map(|place| place.wide()) {
            let effort = effort(self.speed, self.acceleration, place.distance(path.position));
            let other = self.other_place.map(|other| other.wide());
            go(path, (place, other), effort, |_, _| f64::INFINITY, &mut state.returning[0], until);
        } else {
            path.cruise(
                self.velocity.wide(),
                effort(0.0, self.acceleration, 0.0).acceleration,
                until,
            );
        }
        let Some(angle) = self.angle else {
            let most = MOST_TURN / until;
            let acceleration = effort(0.0, self.turn_acceleration, 0.0).acceleration;
            return turn.cruise(
                Vector::X * f64::from(self.spin).max(-most).min(most),
                acceleration,
                until,
            );
        };
        // The current angle is wrapped to within half a turn of the middle of the range.
        let range = self.stops.or(self.other_angle.map(|other| [angle, other]));
        let [low, high] = range.map_or([angle; 2], |[a, b]| [a.min(b), a.max(b)]).map(f64::from);
        let (middle, now) = (0.5 * (low + high), angle_between(DVec2::X, heading));
        let now = now - TAU * ((now - middle) / TAU).round();
        let is_stopped = self.stops.is_some();
        let goal = |angle: f32| {
            let way =
                if is_stopped { f64::from(angle).clamp(low, high) } else { angle.into() } - now;
            Vector::X * if way.abs() <= ARRIVED { 0.0 } else { way }
        };
        let room = |at: Vector, goal: Vector| match (is_stopped, goal.x > at.x) {
            (false, _) => f64::INFINITY,
            (_, true) => goal.x - (low - now),
            (_, false) => (high - now) - goal.x,
        };
        let effort =
            effort(self.turn_rate, self.turn_acceleration, goal(angle).distance(turn.position));
        go(
            turn,
            (goal(angle), self.other_angle.map(goal)),
            effort,
            room,
            &mut state.returning[1],
            until,
        );
    }
}

/// Moves a track to a goal, or back and forth between two goals.
fn go(
    track: &mut Track,
    (first, other): (Vector, Option<Vector>),
    effort: Effort,
    room: impl Fn(Vector, Vector) -> f64,
    is_returning: &mut bool,
    until: f64,
) {
    let other = other.filter(|&other| other != first);
    *is_returning &= other.is_some();
    for _ in 0..MOST_SWINGS {
        let goal = other.filter(|_| *is_returning).unwrap_or(first);
        if !track.seek(goal, effort, room(track.position, goal), until) || other.is_none() {
            break;
        }
        *is_returning = !*is_returning;
    }
    if track.time < until {
        track.stand(until);
    }
}
