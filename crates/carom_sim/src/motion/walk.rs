//! A walker's law of motion.
//!
//! Let w be the velocity that the walker wants, and c the velocity of what carries it. A top-down walker takes the
//! velocity nearest to w + c that enters no wall. A walker with gravity keeps its velocity along gravity, and moves
//! sideways as near to w + c as the walls allow. On the ground it follows the slope at that sideways speed.
//!
//! It is steered at the start of each leg, so its path does not depend on the time step. A leg is the parabola that
//! leads to the velocity that it would have a moment later. This is exact among flat walls, and otherwise second order.

use smallvec::SmallVec;

use super::slide::stays_on;
use super::support;
use crate::body::{Body, Relation, Walk};
use crate::contact::{WallContact, WallView};
use crate::context::StepContext;
use crate::dimension::{Angular, IS_3D, Linear, Rotary, Stored, Vector, Vector32};
use crate::geometry::{Limit, Parabola, project};
use crate::medium::Medium;
use crate::tolerance::{
    ARITHMETIC_NOISE, CHATTER_TIME, DIRECTION_NOISE, IMPLICIT_TIME, MOST_IMPLICIT_LEGS, RIDE_ANGLE,
    STEERING_MARGIN,
};

type Contacts = SmallVec<[WallContact; 2]>;

/// Whether a ball is a walker, and nothing else has set its velocity for this substep.
#[inline]
pub fn steers(body: &Body) -> bool {
    body.state.walk.as_ref().is_some_and(|walk| !walk.substep.is_knocked)
        && !(body.is_solved() || body.scratch.jam.is_held || body.scratch.is_out)
        && body.state.anchor.is_none()
}

/// Steers a walker that collides with other balls, at the start of a substep. A closing speed that comes from this
/// steering is not an impact.
#[inline]
pub fn begin_substep(body: &mut Body) {
    let is_free = body.state.anchor.is_none() && !body.scratch.is_out;
    // A walker that slides along a wall is steered in `plan` instead, which knows about that wall.
    let is_left = !body.state.in_island && body.state.has(Relation::Support);
    let Some(walk) = body.state.walk.as_deref_mut().filter(|_| is_free) else { return };
    let velocity = &mut body.flight.path.velocity;
    let gain = if is_left { Vector::ZERO } else { walk.unhindered(*velocity) - *velocity };
    (*velocity, walk.substep) = (*velocity + gain, Default::default());
    walk.substep.gain = gain;
    walk.footings.retain(|it| !it.is_ball);
    body.scratch.written = body.scratch.written.max(gain.length() as f32);
    body.scratch.steering =
        (STEERING_MARGIN * gain.length().max(walk.steered(walk.wanted.wide()).length())) as f32;
}

/// Steers a walker that touched nothing in its last leg.
#[inline]
pub fn steer_in_the_open(body: &mut Body) {
    let is_free = !body.state.has(Relation::Support) && !body.state.has(Relation::InSensor);
    let steers = steers(body);
    let Some(walk) = body.state.walk.as_deref_mut().filter(|_| is_free) else { return };
    walk.let_go(false);
    if walk.up == Vector::ZERO {
        walk.carried = Vector32::ZERO;
    }
    if steers {
        body.flight.path.velocity = walk.unhindered(body.flight.path.velocity);
    }
}

/// Steers a walker among the walls that it touches. After this, only its falling can cause an impact on them.
#[inline]
pub fn steer(body: &mut Body, contacts: &[WallContact], medium: Option<&Medium>) {
    let (Parabola { position, velocity, .. }, true) = (body.flight.path, steers(body)) else {
        return;
    };
    if let Some(walk) = body.state.walk.as_deref() {
        let carried = carrying(walk, medium, position, 0.0);
        body.flight.path.velocity = pace(walk, [velocity, carried], contacts).velocity;
    }
}

/// The velocity of the moving floor under a walker, after `time` seconds. With no such floor, the carried velocity that
/// the walker has kept.
fn carrying(walk: &Walk, medium: Option<&Medium>, position: Vector, time: f64) -> Vector {
    match medium.filter(|medium| medium.flows()) {
        Some(medium) => walk.steered(medium.floor_at(position, time)),
        None if walk.up == Vector::ZERO => Vector::ZERO,
        None => walk.carried.wide(),
    }
}

struct Pace {
    velocity: Vector,
    /// The wanted velocity minus the velocity that the walls allow.
    lack: Vector,
    is_on_ground: bool,
}

fn limits(contacts: &[WallContact]) -> impl Iterator<Item = Limit> + Clone {
    contacts.iter().enumerate().map(|(index, contact)| contact.speed_limit(index))
}

fn pace(walk: &Walk, [velocity, carried]: [Vector; 2], contacts: &[WallContact]) -> Pace {
    let wanted = walk.steered(walk.wanted.wide());
    if walk.up == Vector::ZERO {
        // If no velocity satisfies all the walls, the walker is crushed like any other ball.
        let free = project(wanted + carried, limits(contacts)).map_or(velocity, |it| it.vector);
        return Pace { velocity: free, lack: wanted + carried - free, is_on_ground: false };
    }
    // The horizontal direction in which the walker moves relative to `base`, and its wanted speed. In 3D, this is the
    // part of `wish` that the steep walls allow.
    let heading = |base: Vector, wish: Vector| {
        if !IS_3D {
            let across = walk.up.asides()[0];
            return (across, wish.dot(across));
        }
        let level = |(index, wall): (usize, &WallContact)| {
            let normal = walk
                .steered(wall.normal)
                .try_normalize()
                .filter(|_| !walk.can_stand_on(wall.normal))?;
            Some(Limit { index, normal, least: (wall.surface_velocity - base).dot(normal) })
        };
        let free = project(walk.steered(wish), contacts.iter().enumerate().filter_map(level))
            .map_or(Vector::ZERO, |it| it.vector);
        (free.try_normalize().unwrap_or_else(|| walk.up.asides()[0]), free.length())
    };
    // The velocity is `base` plus a multiple of `along`, whose component across gravity is 1.
    let advance =
        |base: Vector, along: Vector, (across, wish): (Vector, f64), is_on_ground: bool| {
            let share = contacts.iter().fold(wish, |share, wall| {
                let rate = along.dot(wall.normal);
                // A wall may stop the walker or push it along, but closing speed from its fall is left as an impact.
                let (touching, stopped) =
                    (wall.closing(base) / rate, (wall.surface_velocity - base).dot(across));
                match rate {
                    _ if rate > DIRECTION_NOISE => share.max(touching.min(stopped.max(0.0))),
                    _ if rate < -DIRECTION_NOISE => share.min(touching.max(stopped.min(0.0))),
                    _ => share,
                }
            });
            Pace { velocity: base + along * share, lack: across * (wish - share), is_on_ground }
        };
    let bears = |wall: &&WallContact| {
        let closing = wall.closing(velocity);
        walk.can_stand_on(wall.normal)
            && wall.press > 0.0
            && closing >= -wall.threshold
            && (walk.is_on_ground || closing <= wall.threshold)
    };
    let on_ground = contacts.iter().filter(bears).map(|ground| {
        let way @ (across, _) = heading(ground.surface_velocity, wanted);
        let along =
            ground.normal.swirl(walk.up.cross_with(across).sense()) / ground.normal.dot(walk.up);
        advance(ground.surface_velocity, along, way, true)
    });
    on_ground
        .min_by(|a, b| a.lack.length_squared().total_cmp(&b.lack.length_squared()))
        .unwrap_or_else(|| {
            let way = heading(velocity, wanted + carried - velocity);
            advance(velocity, way.0, way, false)
        })
}

/// Notes the walls that a walker touches, and is not leaving.
#[inline]
pub(super) fn note_footings(body: &mut Body, contacts: &[WallContact], medium: Option<&Medium>) {
    let Parabola { position, velocity, .. } = body.flight.path;
    let Some(walk) = body.state.walk.as_deref_mut() else { return };
    walk.let_go(false);
    if !walk.is_on_ground {
        walk.carried = carrying(walk, medium, position, 0.0).narrow();
    }
    for wall in contacts.iter().filter(|it| it.closing(velocity) >= -it.threshold) {
        walk.touch(wall.wall, [wall.normal, wall.surface_velocity], false);
    }
}

/// Gives a leg to a walker that [`steers`], and returns for how long the leg is valid.
pub(super) fn plan(
    view: WallView,
    body: &mut Body,
    contacts: &[WallContact],
    medium: Option<&Medium>,
    remaining: f64,
) -> f64 {
    let context = view.context;
    support::find(view, body, contacts);
    steer(body, contacts, medium);
    let Parabola { position, velocity, .. } = body.flight.path;
    let mut touched = measured(context, body, contacts);
    touched.retain(|it| it.closing(velocity) >= -it.threshold);
    note_footings(body, &touched, medium);

    let until =
        touched.iter().fold(f64::INFINITY, |most, it| most.min(it.until - body.flight.time));
    let turning = |it: &WallContact| {
        it.turning.norm() + velocity.distance(it.surface_velocity) * it.curvature
    };
    let short = IMPLICIT_TIME.min(RIDE_ANGLE / touched.iter().map(turning).fold(0.0, f64::max));
    let short = short.max(context.dt / MOST_IMPLICIT_LEGS).max(2.0 * CHATTER_TIME);
    let moment = short.min(0.5 * until).max(CHATTER_TIME);
    let Some((end, ends)) = look_ahead(context, body, &touched, medium, moment) else {
        return remaining;
    };
    let Some(walk) = body.state.walk.as_deref() else { return remaining };
    let size = velocity.length() + f64::from(walk.wanted.length());
    let noise = ARITHMETIC_NOISE * (size + body.own_forces().0.length() * moment);
    let clean = |vector: Vector| if vector.length() <= noise { Vector::ZERO } else { vector };
    let (velocity, acceleration) = (clean(velocity), clean(end.velocity - velocity) / moment);
    body.flight.path = Parabola::new(position, velocity, acceleration);

    let is_still = velocity == Vector::ZERO && acceleration == Vector::ZERO;
    let is_carried =
        (end.is_on_ground || walk.up == Vector::ZERO) && clean(end.lack) == Vector::ZERO;
    body.scratch.at_rest =
        is_still || (is_carried && walk.steered(walk.wanted.wide()) == Vector::ZERO);
    let is_even =
        |it: &WallContact| (it.flat && it.turning == Angular::NONE) || (is_still && !it.moves);
    let is_calm = |it: &Medium| it.is_steady() || (walk.up == Vector::ZERO && !it.flows());
    // Under an overhang the walker accelerates towards its wanted velocity, and must not overshoot it.
    let gains = clean(walk.steered(acceleration) * moment).dot(end.lack) > 0.0;
    let is_steady = touched.iter().all(is_even) && medium.is_none_or(is_calm) && !gains;

    let mut lasts = if is_steady { until } else { short.min(until) };
    for (wall, _) in
        touched.iter().zip(&ends).filter(|(_, it)| it.closing(end.velocity) >= -it.noise)
    {
        body.state.link(wall.wall, Relation::Support);
        lasts = lasts.min(stays_on(context, body, wall, remaining));
        if touched.len() == 1 && !is_even(wall) {
            body.flight.ride = Some(wall.surface);
        }
    }
    lasts
}

fn measured(context: &StepContext, body: &Body, contacts: &[WallContact]) -> Contacts {
    let measure = |it: &WallContact| WallContact::measure(context, body, it.surface).unwrap_or(*it);
    contacts.iter().map(measure).collect()
}

/// A walker's velocity after `moment` seconds, and its wall contacts as measured at that time.
fn look_ahead(
    context: &StepContext,
    body: &mut Body,
    touched: &[WallContact],
    medium: Option<&Medium>,
    moment: f64,
) -> Option<(Pace, Contacts)> {
    let (now, first) = (body.flight, body.own_forces().0);
    let position = now.path.position + now.path.velocity * moment;
    body.flight.path = Parabola::straight(position, now.path.velocity + first * moment);
    body.flight.time += moment;
    medium.iter().for_each(|medium| medium.impose(body, moment));
    let fallen = now.path.velocity + (first + body.own_forces().0) * (0.5 * moment);
    let ends = measured(context, body, touched);
    body.flight = now;
    medium.iter().for_each(|medium| medium.impose(body, 0.0));
    let held = project(fallen, limits(&ends)).map_or(fallen, |it| it.vector);
    let walk = body.state.walk.as_deref()?;
    Some((pace(walk, [held, carrying(walk, medium, position, moment)], &ends), ends))
}
