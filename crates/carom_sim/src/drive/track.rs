//! A drive's motion in closed form: it accelerates, cruises, and stops instantly at its goal.

use carom_math::precise::quadratic_roots;
use smallvec::SmallVec;

use crate::dimension::Vector;
use crate::geometry::Parabola;

/// A motion through a step, as parabolas, each with its start. An angle is kept in x.
#[derive(Clone, Debug, Default)]
pub struct Track {
    pieces: SmallVec<[(f64, Parabola); 2]>,
    /// The time up to which the track has been computed, and its position and velocity at that time.
    pub time: f64,
    pub position: Vector,
    pub velocity: Vector,
}

/// A speed, and the acceleration with which to reach it. Either may be infinite.
#[derive(Clone, Copy, Debug)]
pub struct Effort {
    pub speed: f64,
    pub acceleration: f64,
}

impl Track {
    #[inline]
    pub fn new(position: Vector, velocity: Vector) -> Self {
        Self { position, velocity, ..Self::default() }
    }

    /// The motion from `time` on, using the piece that contains the time `within`.
    #[inline]
    pub fn from(&self, time: f64, within: f64) -> Parabola {
        let piece = self.pieces.iter().rfind(|piece| piece.0 <= within);
        piece.map_or(Parabola::straight(self.position, Vector::ZERO), |(start, path)| {
            path.after(time - start)
        })
    }

    /// The times at which its pieces start.
    pub fn starts(&self) -> impl Iterator<Item = f64> {
        self.pieces.iter().map(|piece| piece.0)
    }

    pub fn moves(&self) -> bool {
        self.pieces.iter().any(|(_, path)| path.velocity != Vector::ZERO || !path.is_straight())
    }

    /// Continues from the current velocity with a constant acceleration, up to the time `until`.
    #[inline]
    pub fn fly(&mut self, acceleration: Vector, until: f64) {
        if until > self.time {
            let path = Parabola::new(self.position, self.velocity, acceleration);
            self.pieces.push((self.time, path));
            (self.position, self.velocity) =
                (path.at(until - self.time), path.velocity_at(until - self.time));
            self.time = until;
        }
    }

    #[inline]
    pub fn stand(&mut self, until: f64) {
        self.velocity = Vector::ZERO;
        self.fly(Vector::ZERO, until);
    }

    /// Accelerates to the `wanted` velocity, and then keeps it.
    #[inline]
    pub fn cruise(&mut self, wanted: Vector, acceleration: f64, until: f64) {
        if acceleration.is_finite() && wanted != self.velocity {
            let reached = self.time + wanted.distance(self.velocity) / acceleration;
            self.fly(
                (wanted - self.velocity).normalize_or_zero() * acceleration,
                reached.min(until),
            );
            if reached > until {
                return;
            }
        }
        self.velocity = wanted;
        self.fly(Vector::ZERO, until);
    }

    /// Heads straight for a goal, and returns whether it has arrived, perhaps before `until`. Only the part of the
    /// velocity along that line is kept. If the track is still moving away from the goal, it stops instantly at the
    /// distance `room`.
    pub fn seek(&mut self, goal: Vector, effort: Effort, room: f64, until: f64) -> bool {
        // The phases are: moving back until it reaches its stop, accelerating, and cruising.
        for _ in 0..4 {
            let (way, distance) = (goal - self.position).normalize_and_length();
            if distance == 0.0 {
                self.velocity = Vector::ZERO;
                return true;
            } else if self.time >= until {
                break;
            }
            // With no speed or acceleration limit, the move takes the rest of the step, so that its speed is finite.
            let is_sudden = effort.acceleration.is_infinite();
            let top = if is_sudden && effort.speed.is_infinite() {
                distance / (until - self.time)
            } else {
                effort.speed
            };
            let speed = if is_sudden { top } else { self.velocity.dot(way) };
            let is_steady = (top - speed).abs() <= f64::EPSILON * 8.0 * speed.abs();
            let gain = if is_steady { 0.0 } else { effort.acceleration.copysign(top - speed) };
            let time_to = |along: f64| {
                let roots = if gain == 0.0 {
                    Some((along / speed, f64::NAN))
                } else {
                    quadratic_roots(0.5 * gain, speed, -along)
                };
                roots
                    .into_iter()
                    .flat_map(<[f64; 2]>::from)
                    .filter(|&wait| wait >= 0.0)
                    .fold(f64::INFINITY, f64::min)
            };
            let arrives = self.time + time_to(distance);
            let backs = if speed < 0.0 && room.is_finite() {
                self.time + time_to((distance - room).min(0.0))
            } else {
                f64::INFINITY
            };
            let cruises =
                if gain == 0.0 { f64::INFINITY } else { self.time + (top - speed) / gain };
            let end = arrives.min(backs).min(cruises).min(until);
            self.velocity = way * speed;
            self.fly(way * gain, end);
            if end >= arrives || (is_sudden && effort.speed.is_infinite()) {
                self.position = goal;
            } else if end >= backs {
                self.velocity = Vector::ZERO;
            } else if end >= cruises {
                self.velocity = way * top;
            }
        }
        false
    }
}

#[cfg(all(test, not(dim3)))]
mod tests {
    use bevy_math::DVec2;

    use super::*;

    #[test]
    fn drive_gathers_speed_cruises_and_stops_dead_at_its_goal() {
        // The speed reaches 20 after 2 s, at distance 20 of 100. The drive arrives 4 s later.
        let (goal, effort) = (DVec2::new(60.0, 80.0), Effort { speed: 20.0, acceleration: 10.0 });
        for (until, way, arrives) in [(1.0, 5.0, false), (3.0, 40.0, false), (9.0, 100.0, true)] {
            let mut track = Track::default();
            assert_eq!(track.seek(goal, effort, f64::INFINITY, until), arrives);
            assert!(track.position.distance(goal * (way / 100.0)) < 1e-12);
            assert!((track.time - until.min(6.0)).abs() < 1e-12);
        }
    }
}
