//! Sweeping a leg to its first touch of a wall.

use super::growing;
use super::mask::is_passed;
use super::view::{Role, WallView, sensed_radius};
use crate::body::{Body, Relation};
use crate::context::StepContext;
use crate::dimension::Rotary;
use crate::geometry::{Parabola, Sweep};
use crate::tolerance::{GRAZED, ROUNDING_DIP, TURNING_PARTS};
use crate::walls::{Frame, PieceId, SurfaceId, Wall};

/// A long leg is searched in windows, each this much longer than the last.
const WINDOW_GROWTH: f64 = 1.5;
/// The first window is at least this share of the leg, which bounds their number.
const LEAST_WINDOW: f64 = 1.0e-6;
/// A leg shorter than this many seconds has too little precision to fit a parabola to it.
const SHORTEST_FIT: f64 = 1.0e-9;

/// When the leg first touches a wall. Each piece is tested against the whole leg, so the
/// answer does not depend on which window found it.
#[inline]
pub fn sweep_walls(view: WallView, body: &Body, near: &mut Vec<PieceId>) -> Option<f64> {
    sweep_surfaces(view, body, near, |surface| body.flight.ride != Some(surface))
}

/// Like `sweep_walls`, but only for the surfaces that `counts` accepts.
#[inline]
pub fn sweep_surfaces(
    view: WallView,
    body: &Body,
    near: &mut Vec<PieceId>,
    counts: impl Fn(SurfaceId) -> bool + Copy,
) -> Option<f64> {
    let context = view.context;
    let duration = body.flight.due - body.flight.time;
    if duration <= 0.0 || context.walls.is_empty() {
        return None;
    }
    let travel = body.flight.path.travel(duration);
    let margin = body.flight.radius + ROUNDING_DIP * body.flight.slop;
    let share = (context.walls.stride() + margin) / travel;
    let (mut start, mut window) = (0.0, duration * share.clamp(LEAST_WINDOW, 1.0));
    let mut first = f64::INFINITY;
    while start < duration && start < first {
        let length = window.min(duration - start);
        let span = body.flight.path.after(start).bounds(length);
        context.walls.list_pieces_in(&span.grown(margin), near);
        for &id in near.iter() {
            let piece = context.walls.piece(id).1;
            let is_near =
                || piece.may_be_within(span.centre(), 0.5 * span.size().length() + margin);
            if id.may_move() || (travel > 0.0 && is_near()) {
                first = first.min(first_touch(view, body, (id, counts), duration));
            }
        }
        (start, window) = (start + window, window * WINDOW_GROWTH);
    }
    (first <= duration).then(|| (body.flight.time + first).min(body.flight.due))
}

fn first_touch(
    view: WallView,
    body: &Body,
    (id, counts): (PieceId, impl Fn(SurfaceId) -> bool),
    duration: f64,
) -> f64 {
    let context = view.context;
    let (wall, piece) = context.walls.piece(id);
    let role = view.role(body, wall);
    if role == Role::Absent || (role == Role::Blocking && body.state.anchor.is_some()) {
        return f64::INFINITY;
    }
    let radius =
        if role == Role::Blocking { body.flight.radius } else { sensed_radius(body, wall) };
    let frame = context.frame(wall, body.flight.time);
    // If any touch counts as a hit on this wall, the leg must end even where it only grazes the wall, or a seam.
    let grazes = role == Role::Blocking
        && wall.properties.is_hit_by_touch
        && !body.state.is_linked(wall.properties.key, Relation::Hit);
    let radius = radius + if grazes { GRAZED * body.flight.slop } else { 0.0 };
    if frame.growth.is_some() && role == Role::Blocking {
        return growing::first_touch(view, body, id, duration);
    }
    let leg = Sweep { path: body.flight.path, duration, radius, slop: body.flight.slop };
    for (start, sweep) in seen_from(context, wall, leg, body.flight.time) {
        let Sweep { path, duration: length, .. } = sweep;
        if !piece.may_be_within(
            path.position,
            path.travel(length) + radius + ROUNDING_DIP * body.flight.slop,
        ) {
            continue;
        }
        let slots = piece.slots_near(&path, length, radius + ROUNDING_DIP * body.flight.slop);
        let times = slots.filter(|&slot| counts((id, slot))).filter_map(|slot| {
            let surface = piece.surface(slot)?;
            if role == Role::Entered {
                return sweep.clearance(&surface);
            }
            if role == Role::Area {
                let is = |relation: Relation| body.state.is_linked(wall.properties.key, relation);
                let is_inside = is(Relation::InSensor) || is(Relation::InPortal);
                return piece.is_front(slot).then(|| sweep.passage(&surface, is_inside))?;
            }
            sweep.touch_since(frame.to_home(body.flight.path.position), &surface, |time| {
                let (position, time) =
                    (body.flight.path.at(start + time), body.flight.time + start + time);
                let surface = (&surface, &context.frame(wall, time));
                role != Role::Blocking
                    || grazes
                    || !is_passed(view, (body, wall), (time, position, radius), surface)
            })
        });
        if let Some(time) = times.reduce(f64::min) {
            return (start + time).min(duration);
        }
    }
    f64::INFINITY
}

/// A leg that begins at `time`, in a wall's own frame. It comes in parts, each with its start time within the leg.
#[inline]
pub fn seen_from<'a>(
    context: &'a StepContext,
    wall: &'a Wall,
    leg: Sweep,
    time: f64,
) -> impl Iterator<Item = (f64, Sweep)> + 'a {
    // The current phase of the wall's motion: its start time, and its start and end within the leg.
    let (mut now, mut begin, mut end) = (time, 0.0, 0.0);
    let (mut part, mut parts, mut frame) = (0, 0, Frame::STILL);
    core::iter::from_fn(move || {
        if part == parts {
            if parts > 0 && end >= leg.duration {
                return None;
            }
            frame = context.frame(wall, now);
            (begin, end, now) = (end, (frame.until - time).min(leg.duration), frame.until);
            let turning = || Sweep { path: leg.path.after(begin), duration: end - begin, ..leg };
            (part, parts) =
                (0, if frame.only_slides() { 1 } else { turning_parts(&turning(), &frame) });
        }
        let length = (end - begin) / f64::from(parts);
        let start = begin + length * f64::from(part);
        part += 1;
        let path = if frame.only_slides() {
            frame.sliding_view(&if start == 0.0 { leg.path } else { leg.path.after(start) })
        } else {
            let seen = |wait: f64| context.frame(wall, time + wait).to_home(leg.path.at(wait));
            let points = [0.0, 0.5, 1.0].map(|share| seen(start + share * length));
            if length < SHORTEST_FIT {
                Parabola::straight(points[0], (points[2] - points[0]) / length)
            } else {
                Parabola::through(points, length)
            }
        };
        Some((start, Sweep { path, duration: length, ..leg }))
    })
}

/// How many parabolas are needed to follow the leg in a rotating wall's frame, to within a quarter of the slop.
#[inline]
fn turning_parts(&Sweep { path, duration, slop, .. }: &Sweep, frame: &Frame) -> u32 {
    let seen = path.relative_to(&frame.carrying(frame.pivot));
    let (gain, acceleration) = (frame.spin_rate.norm(), seen.acceleration.length());
    let spin = frame.pace() + gain * duration;
    let speed = seen.velocity.length() + acceleration * duration;
    let arm = seen.position.length() + speed * duration;
    let jerk = spin * (3.0 * acceleration + spin * (3.0 * speed + spin * arm))
        + 3.0 * gain * (speed + spin * arm);
    // A parabola through three evenly spaced points has an error of at most jerk × length³ / 124.
    let length = libm::cbrt(31.0 * slop / jerk);
    (duration / length).ceil().clamp(1.0, TURNING_PARTS) as u32
}
