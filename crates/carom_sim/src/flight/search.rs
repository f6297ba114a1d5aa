//! Sweeping a leg to its first touch.

use super::{Body, Pilot, Role, StepContext, is_masked};
use crate::geometry::{Parabola, Piece, Sweep};
use crate::tolerance::TURNING_PARTS;
use crate::walls::{Frame, PieceId, Wall};

/// A long leg is searched in windows, each this much longer than the last.
const WINDOW_GROWTH: f64 = 1.5;
/// The first window is at least this share of the leg, which bounds their number.
const LEAST_WINDOW: f64 = 1.0e-6;

impl Pilot {
    /// Shortens the leg to its first touch. Each piece is tested against the whole leg, so the
    /// answer does not depend on which window found it.
    #[inline]
    pub(super) fn sweep(&mut self, context: &StepContext, body: &mut Body) {
        let duration = body.due - body.time;
        if duration <= 0.0 || context.walls.is_empty() {
            return;
        }
        let travel = body.path.travel(duration);
        let margin = body.radius + 4.0 * body.slop;
        let share = (context.walls.stride() + margin) / travel;
        let (mut start, mut window) = (0.0, duration * share.clamp(LEAST_WINDOW, 1.0));
        let mut first = f64::INFINITY;
        while start < duration && start < first {
            let length = window.min(duration - start);
            let span = body.path.after(start).bounds(length);
            context.walls.list_pieces_in(&span.grown(margin), &mut self.near);
            for &id in &self.near {
                let piece = context.walls.piece(id).1;
                let near =
                    || piece.may_be_within(span.centre(), 0.5 * span.size().length() + margin);
                if id.may_move() || (travel > 0.0 && near()) {
                    first = first.min(self.first_touch(context, body, id, duration));
                }
            }
            (start, window) = (start + window, window * WINDOW_GROWTH);
        }
        if first <= duration {
            (body.due, body.strikes) = ((body.time + first).min(body.due), true);
        }
    }

    fn first_touch(&self, context: &StepContext, body: &Body, id: PieceId, duration: f64) -> f64 {
        let (wall, piece) = context.walls.piece(id);
        let role = self.role(body, wall);
        if role == Role::Absent || (role == Role::Blocking && body.anchor.is_some()) {
            return f64::INFINITY;
        }
        let radius = if role == Role::Blocking { body.radius } else { body.sensed_radius(wall) };
        let frame = context.frame(wall, body.time);
        let parts = turning_parts(body, &frame, duration);
        let length = duration / f64::from(parts);
        for part in 0..parts {
            let start = length * f64::from(part);
            let path = if frame.spin == 0.0 {
                frame.sliding_view(&body.path)
            } else {
                let seen =
                    |time: f64| context.frame(wall, body.time + time).to_home(body.path.at(time));
                let points = [0.0, 0.5, 1.0].map(|share| seen(start + share * length));
                // The shortest legs have no room for a fit.
                if length < 1.0e-9 {
                    Parabola::straight(points[0], (points[2] - points[0]) / length)
                } else {
                    Parabola::through(points, length)
                }
            };
            if !piece.may_be_within(path.position, path.travel(length) + radius + 4.0 * body.slop) {
                continue;
            }
            let sweep = Sweep { path, duration: length, radius, slop: body.slop };
            let times =
                Piece::SLOTS.filter(|&slot| body.ride != Some((id, slot))).filter_map(|slot| {
                    let surface = piece.surface(slot)?;
                    if role == Role::Entered {
                        return sweep.clearance(&surface);
                    }
                    sweep.touch_since(frame.to_home(body.path.position), &surface, |time| {
                        let (ball, time) =
                            ((body.path.at(start + time), radius), body.time + start + time);
                        let blocks = |wall: &Wall| self.role(body, wall) == Role::Blocking;
                        role != Role::Blocking
                            || !is_masked(
                                context,
                                time,
                                ball,
                                (&surface, &context.frame(wall, time)),
                                blocks,
                            )
                    })
                });
            if let Some(time) = times.reduce(f64::min) {
                return (start + time).min(duration);
            }
        }
        f64::INFINITY
    }
}

/// How many parabolas it takes to follow the leg, as a turning wall sees it, to a quarter slop.
fn turning_parts(body: &Body, frame: &Frame, duration: f64) -> u32 {
    if frame.spin == 0.0 {
        return 1;
    }
    let seen = body.path.relative_to(&Parabola::straight(frame.pivot, frame.velocity));
    let (spin, pull) = (frame.spin.abs(), seen.acceleration.length());
    let speed = seen.velocity.length() + pull * duration;
    let arm = seen.position.length() + speed * duration;
    let jerk = spin * (3.0 * pull + spin * (3.0 * speed + spin * arm));
    // A parabola through three even points strays by at most jerk × length³ / 124.
    let length = libm::cbrt(31.0 * body.slop / jerk);
    (duration / length).ceil().clamp(1.0, TURNING_PARTS) as u32
}
