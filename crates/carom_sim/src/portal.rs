//! Teleports balls through portals, and across a box whose sides wrap around.

use bevy_math::{DVec2, Rect};

use crate::body::{BallKind, Body, Relation, Walk, within_limit};
use crate::contact::{Role, WallContact, WallView, restitution_threshold};
use crate::context::StepContext;
use crate::event::EventKind;
use crate::geometry::{Bounds, Limit, Piece};
use crate::journal::Journal;
use crate::motion::walk;
use crate::tolerance::{CENTRE_SLOPS, REST_TIME, ROUNDING_DIP};
use crate::walls::Wall;

/// A ball that covers only this many slops in [`REST_TIME`] is slow enough to turn back before it clears an exit.
const LINGERING: f64 = 400.0;

/// Whether the forces press a ball into both ends of a portal, and the ball is too slow to bounce. It would pass back
/// and forth for ever, so it rests on the portal as on a smooth wall. The same applies to a walker that is steered into
/// both ends.
pub fn holds(context: &StepContext, body: &Body, ends: [&Wall; 2], contact: &WallContact) -> bool {
    let (time, velocity) = (body.flight.time, body.flight.path.velocity);
    let carried = |vector: DVec2| carry(context, time, ends, vector);
    let is_steered_back = |walk: &Walk| {
        let wanted = walk.unhindered(velocity);
        contact.closing(wanted) > 0.0
            && walk.unhindered(carried(wanted)).dot(carried(contact.normal)) > 0.0
    };
    (contact.press > 0.0
        && contact.closing(velocity) <= contact.threshold
        && carried(contact.normal).dot(body.forces().0) > 0.0)
        || (walk::steers(body) && body.state.walk.as_deref().is_some_and(is_steered_back))
}

/// The limits that keep a ball's centre on its own side of each portal, in a position correction of up to `reach`. A
/// correction is not swept, so it would cross the portal without teleporting the ball.
pub fn limits(view: WallView, body: &Body, reach: f64) -> Vec<Limit> {
    let (context, position, mut near) = (view.context, body.flight.path.position, Vec::new());
    context.walls.list_pieces_in(&Bounds::around(position, reach), &mut near);
    let mut pieces: Vec<_> = near.into_iter().map(|id| context.walls.piece(id)).collect();
    pieces.retain(|(wall, _)| wall.exit().is_some() && view.role(body, wall) == Role::Awaited);
    pieces.sort_unstable_by_key(|(wall, piece)| (wall.rank(), piece.index));
    let limit = |(wall, piece): (&Wall, &Piece)| {
        let frame = context.frame(wall, body.flight.time);
        let offset = position - frame.to_world(piece.edge.closest_point(frame.to_home(position)));
        let room = (offset.length() - CENTRE_SLOPS * body.flight.slop).max(0.0);
        // The broad phase returns extra pieces, and which ones depends on its history, so filter by distance.
        let normal = offset.try_normalize().filter(|_| offset.length() <= reach)?;
        Some(Limit { index: 0, normal, least: -room })
    };
    pieces.into_iter().filter_map(limit).collect()
}

/// Maps a vector from the entry portal to the exit portal.
fn carry(context: &StepContext, time: f64, [entry, exit]: [&Wall; 2], vector: DVec2) -> DVec2 {
    let own = context.frame(entry, time).turned_home(vector);
    context.frame(exit, time).turned((exit.pose * entry.pose.inverse()).transform_vector2(own))
}

/// Teleports a ball whose centre is about to cross `entry` to `exit`. Its position and velocity relative to the wall
/// stay the same.
pub fn pass(
    context: &StepContext,
    journal: &mut Journal,
    body: &mut Body,
    [entry, exit]: [&Wall; 2],
    contact: &WallContact,
) {
    let (point, time) = (contact.point, body.flight.time);
    let [here, there] = [entry, exit].map(|wall| context.frame(wall, body.flight.time));
    let (map, path) = (exit.pose * entry.pose.inverse(), body.flight.path);
    let carried = |vector: DVec2| carry(context, time, [entry, exit], vector);
    let landing = there.to_world(map.transform_point2(here.to_home(point)));
    let velocity = carried(path.velocity - here.velocity_at(point)) + there.velocity_at(landing);
    (body.flight.path.position, body.flight.path.velocity) = (landing, within_limit(velocity));
    if body.scratch.jam.is_held {
        let own = carried(body.held_velocity - here.velocity_at(point));
        body.held_velocity = own + there.velocity_at(landing);
    } else {
        body.held_velocity = carried(body.held_velocity);
    }
    remeasure(context, body);
    let (slop, out) = (body.flight.slop, -carried(contact.normal).normalize_or_zero());
    let lingering = restitution_threshold(body.own_forces().0.length(), ROUNDING_DIP * slop)
        .max(LINGERING * slop / REST_TIME);
    // Another ball may knock a solid ball back at any moment.
    let is_solid = body.properties.kind == BallKind::Solid;
    let lingers = exit.properties.is_portal()
        && (is_solid || (velocity - there.velocity_at(landing)).dot(out) < lingering);
    // The ball is slightly in front of the entry, and must be near enough to the exit to count as inside it. A ball
    // that may turn back is put just past the exit, so that turning back crosses the portal again.
    body.flight.path.position += if lingers {
        out * slop
    } else {
        carried(path.position - point).clamp_length_max(CENTRE_SLOPS * slop)
    };
    if let Some(spin) = &mut body.state.spin {
        spin.carry(bevy_math::DMat2::from_cols(carried(DVec2::X), carried(DVec2::Y)));
    }
    let relation = if exit.properties.is_portal() {
        (!lingers).then_some(Relation::InPortal)
    } else {
        // Otherwise, an exit that is a plain wall would block the ball, and an exit that is a hitbox would be hit.
        (!exit.lets_balls_through() || exit.is_hitbox()).then_some(Relation::Through)
    };
    relation.into_iter().for_each(|relation| body.state.link(exit.properties.key, relation));
    report(journal, body, [entry, exit], path.position);
}

/// Moves a ball that is leaving a box to the opposite side. Returns false if the ball is not at a side.
pub fn wrap(
    context: &StepContext,
    journal: &mut Journal,
    body: &mut Body,
    wall: &Wall,
    area: Rect,
) -> bool {
    let (frame, path) = (context.frame(wall, body.flight.time), body.flight.path);
    let inverse = wall.pose.inverse();
    let local = inverse.transform_point2(frame.to_home(path.position));
    let heading = inverse
        .transform_vector2(frame.turned_home(path.velocity - frame.velocity_at(path.position)));
    let scale = DVec2::new(wall.pose.matrix2.x_axis.length(), wall.pose.matrix2.y_axis.length());
    let (near, size) = (ROUNDING_DIP * body.flight.slop / scale, area.size().as_dvec2());
    let offset = local - area.center().as_dvec2();
    let beyond = offset.abs() - 0.5 * size;
    let leaves = beyond.cmpge(-near) & (offset * heading).cmpgt(DVec2::ZERO);
    if !leaves.any() || beyond.cmpgt(near).any() {
        return false;
    }
    let shift = DVec2::select(leaves, -size * offset.signum(), DVec2::ZERO);
    body.flight.path.position += frame.turned(wall.pose.transform_vector2(shift));
    remeasure(context, body);
    report(journal, body, [wall, wall], path.position);
    true
}

fn remeasure(context: &StepContext, body: &mut Body) {
    body.flight.radius = body.properties.radius.into();
    body.measure(context.dt);
    body.ambient.has_jumped = true;
}

fn report(journal: &mut Journal, body: &Body, [entry, exit]: [&Wall; 2], from: DVec2) {
    let kind = EventKind::Teleported { exit: exit.properties.key, from: from.as_vec2() };
    journal.report(body, entry.properties.key, kind);
}
