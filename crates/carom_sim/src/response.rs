//! What an impact on a wall does besides bouncing: hooks, kicks, steering, sticking and breaking.

use bevy_math::DVec3;

use crate::Key;
use crate::body::{Anchor, Body, Link, Relation};
use crate::contact::{WallContact, WallView};
use crate::context::StepContext;
use crate::dimension::{IS_3D, Linear, Mapping, Rotation, Stored, Turn, Vector};
use crate::ending;
use crate::event::{EventKind, Impact};
use crate::fault::bounded_vector;
use crate::geometry::direction;
use crate::journal::Journal;
use crate::reaction::{Hook, HookInput, OwnResponse, Reaction, Response};
use crate::walls::Wall;

/// Two contacts on one wall whose normals agree to this cosine are one impact, on a seam between pieces.
const SAME_IMPACT: f64 = 0.999_999;
/// If a normal's component along a steering wall's Y axis is less than this, the ball has hit one of its flat ends.
const END_ON: f64 = 0.01;

/// Decides the reaction of each contact that is struck for the first time at this instant.
pub fn admit(
    context: &StepContext,
    journal: &mut Journal,
    body: &mut Body,
    contacts: &mut Vec<WallContact>,
) {
    let velocity = body.flight.path.velocity;
    let mut rank = 0;
    while let Some(&(mut contact)) = contacts.get(rank) {
        rank += 1;
        if contact.reaction.is_some() || !contact.is_struck(velocity) {
            continue;
        }
        contact.note_impact(velocity);
        match decide(context, journal, body, &contact) {
            None => {
                contacts.retain(|other| other.wall != contact.wall);
                rank = 0;
            }
            reaction => contacts[rank - 1] = WallContact { reaction, ..contact },
        }
    }
}

/// The reaction to an impact. `None` if the ball passes through the wall, which has then been reported.
pub fn decide(
    context: &StepContext,
    journal: &mut Journal,
    body: &mut Body,
    contact: &WallContact,
) -> Option<Reaction> {
    let wall = context.walls.piece(contact.surface.0).0;
    let reaction = ask_hooks(context, journal, body, wall, contact);
    if reaction == Reaction::PassThrough {
        pass_through(context, journal, body, wall, contact);
        return None;
    }
    Some(reaction)
}

/// The wall's hook has priority, then the wall's response, and last the ball's own hook and response.
fn ask_hooks(
    context: &StepContext,
    journal: &mut Journal,
    body: &Body,
    wall: &Wall,
    contact: &WallContact,
) -> Reaction {
    let own =
        body.state.own_response.as_deref().filter(|_| wall.properties.response == Response::Bounce);
    if wall.properties.hook.is_none() && own.is_none() {
        return Reaction::Usual;
    }
    let velocity = body.flight.path.velocity;
    let change = contact.material.normal_impulse(contact.closing(velocity));
    let (usual, _) = contact.after_friction(
        body,
        (velocity + contact.normal * change, body.rim()),
        change,
        true,
    );
    let input = HookInput {
        ball: body.key,
        wall: contact.wall,
        ball_layers: body.properties.layers,
        point: contact.point.narrow(),
        normal: contact.normal.narrow(),
        velocity: body.flight.path.velocity.narrow(),
        spin: body.spins()[1],
        rebound: usual.narrow(),
        surface_velocity: contact.surface_velocity.narrow(),
        time: context.start.as_secs_f64() + body.flight.time,
    };
    match (ask(journal, body, (contact.wall, wall.properties.hook.as_ref()), &input), own) {
        (Reaction::Usual, Some(own)) => ask_ball(journal, body, own, &input),
        (reaction, _) => reaction,
    }
}

/// The reaction that a ball's own hook and response give to an impact.
pub fn ask_ball(
    journal: &mut Journal,
    owner: &Body,
    own_response: &OwnResponse,
    input: &HookInput,
) -> Reaction {
    match (
        ask(journal, owner, (owner.key, own_response.hook.as_ref()), input),
        own_response.response,
    ) {
        (Reaction::Usual, Response::PassThrough) => Reaction::PassThrough,
        (reaction, _) => reaction,
    }
}

fn ask(
    journal: &mut Journal,
    body: &Body,
    (owner, hook): (Key, Option<&Hook>),
    input: &HookInput,
) -> Reaction {
    match hook.map_or(Reaction::Usual, |hook| hook(input)) {
        Reaction::Velocity(velocity) if bounded_vector("velocity", velocity).is_err() => {
            journal.report(body, owner, EventKind::BadHook);
            Reaction::Usual
        }
        reaction => reaction,
    }
}

pub fn pass_through(
    context: &StepContext,
    journal: &mut Journal,
    body: &mut Body,
    wall: &Wall,
    contact: &WallContact,
) {
    body.state.link(contact.wall, Relation::Through);
    body.mark_spin();
    report_impact(journal, body, contact, body.flight.path.velocity);
    hit_wall(context, journal, body, wall, contact.closing(body.flight.path.velocity));
    ending::count_pierce(journal, body, contact.wall);
}

/// Applies the responses of the struck walls, then the ball's own rules. Returns the last wall
/// whose response changed the velocity.
pub fn respond(context: &StepContext, body: &mut Body, contacts: &[WallContact]) -> Option<Key> {
    let (mut normal, mut sender) = (None, None);
    let mut kicked = Vector::ZERO;
    for rank in 0..contacts.len() {
        let Some(contact) = distinct_impact(contacts, rank) else { continue };
        let wall = context.walls.piece(contact.surface.0).0;
        let velocity = body.flight.path.velocity;
        normal = Some(contact.normal);
        body.flight.path.velocity = match (contact.reaction, response_to(body, wall, &contact)) {
            (Some(Reaction::Velocity(chosen)), _) => chosen.wide(),
            (Some(Reaction::Stick), _) | (_, Response::Stick) => {
                let home = context.frame(wall, body.flight.time).to_home(body.flight.path.position);
                let offset = wall.pose.inverse().point_to(home).narrow();
                body.state.anchor =
                    body.state.anchor.or(Some(Anchor { wall: contact.wall, offset }));
                body.set_rim(DVec3::ZERO);
                contact.surface_velocity
            }
            (_, Response::Stop) => {
                body.set_rim(DVec3::ZERO);
                Vector::ZERO
            }
            (_, Response::Kick(speed)) => {
                // Two bumpers in the same plane give only one kick.
                let kick = contact.normal
                    * (f64::from(speed) - kicked.dot(contact.normal).max(0.0)).max(0.0);
                kicked += kick;
                velocity + kick
            }
            (_, Response::Steer(angle)) => steer(context, body, wall, &contact, angle.into()),
            _ => velocity,
        };
        sender = (body.flight.path.velocity != velocity).then_some(contact.wall).or(sender);
    }
    if let (Some(normal), None) = (normal, body.state.anchor) {
        body.flight.path.velocity = body.properties.after_impact(body.flight.path.velocity, normal);
    }
    sender
}

/// The wall's response if the impact is fast enough to trigger it, and otherwise the ball's own response.
#[inline]
fn response_to(body: &Body, wall: &Wall, contact: &WallContact) -> Response {
    let is_hard = contact.impact_speed >= f64::from(wall.properties.least_impact);
    let own = body.state.own_response.as_ref().map(|own_response| own_response.response);
    match (wall.properties.response, own) {
        (response, _) if is_hard && response != Response::Bounce => response,
        (_, None | Some(Response::Steer(_))) => Response::Bounce,
        (_, Some(own)) => own,
    }
}

/// Whether a contact has been struck, and [`respond`] will do more than a plain bounce.
#[inline]
pub fn changes_rebound(context: &StepContext, body: &Body, contact: &WallContact) -> bool {
    contact.reaction.is_some_and(|reaction| {
        let wall = context.walls.piece(contact.surface.0).0;
        reaction != Reaction::Usual || response_to(body, wall, contact) != Response::Bounce
    })
}

/// Whether a wall that was just struck must absorb any remaining closing speed, instead of being struck again. That
/// speed is a new impact only if it comes from the response of another wall, the `sender`.
pub fn absorbs(contact: &WallContact, sender: Option<Key>) -> bool {
    contact.reaction.is_some() && sender.is_none_or(|sender| sender == contact.wall)
}

/// A velocity with its closing speed removed, for each wall that [`absorbs`] it.
#[inline]
pub fn absorbed(velocity: Vector, contacts: &[WallContact], sender: Option<Key>) -> Vector {
    let holding = contacts.iter().filter(|contact| absorbs(contact, sender));
    holding.fold(velocity, |velocity, it| velocity + it.normal * it.closing(velocity).max(0.0))
}

/// Reports the impacts among the contacts, and counts one hit on each wall.
pub fn report(
    context: &StepContext,
    journal: &mut Journal,
    body: &mut Body,
    contacts: &[WallContact],
    before: Vector,
) {
    for rank in 0..contacts.len() {
        let Some(contact) = distinct_impact(contacts, rank) else { continue };
        report_impact(journal, body, &contact, before);
        body.scratch.jam.is_struck = true;
        note_confinement(body, contact.advance());
        let earlier = &contacts[..rank];
        if earlier.iter().any(|other| other.wall == contact.wall && other.reaction.is_some()) {
            continue;
        }
        let wall = context.walls.piece(contact.surface.0).0;
        hit_wall(context, journal, body, wall, contact.impact_speed);
        ending::count_bounce(journal, body, contact.wall);
        body.state.anchor = body.state.anchor.filter(|anchor| {
            anchor.wall != contact.wall || !WallView::new(context, &journal.damage).is_broken(wall)
        });
    }
}

/// A surface that closes on balls confined by a static wall would speed them up without limit. So each of its impacts
/// counts as fully inelastic in the jam test, and the balls soon jam.
#[inline]
pub fn note_confinement(body: &mut Body, advance: f64) {
    let jam = &mut body.scratch.jam;
    if advance == 0.0 {
        jam.is_confined = true;
    } else if advance > 0.0 && jam.is_confined {
        jam.loss += 1.0;
    }
}

fn distinct_impact(contacts: &[WallContact], rank: usize) -> Option<WallContact> {
    let contact = &contacts[rank];
    let repeats = |other: &WallContact| {
        other.reaction.is_some()
            && other.wall == contact.wall
            && other.normal.dot(contact.normal) > SAME_IMPACT
    };
    (contact.reaction.is_some() && !contacts[..rank].iter().any(repeats)).then_some(*contact)
}

fn report_impact(journal: &mut Journal, body: &Body, contact: &WallContact, before: Vector) {
    let impact = Impact {
        point: contact.point.narrow(),
        normal: contact.normal.narrow(),
        velocities: [before.narrow(), body.flight.path.velocity.narrow()],
        // In 3D one face is many triangles, and an aiming search must be able to move from one to the next.
        face: contact.flat.then_some(if IS_3D { 0 } else { contact.rank.2 }),
        other_velocities: None,
        spins: body.spins(),
        other_spins: Default::default(),
    };
    journal.report(body, contact.wall, EventKind::Impact(impact));
}

/// Counts a hit on a breakable wall, if the closing `speed` is high enough to count.
pub fn hit_wall(
    context: &StepContext,
    journal: &mut Journal,
    body: &mut Body,
    wall: &Wall,
    speed: f64,
) {
    if wall.properties.is_hit_by_touch {
        body.state.link(wall.properties.key, Relation::Hit);
    } else if wall.properties.hits_left.is_none() || speed < f64::from(wall.properties.least_impact)
    {
        return;
    }
    let taken = journal.damage.entry(wall.properties.key).or_insert(0);
    let limits = body.state.limits.as_deref();
    *taken = taken.saturating_add(limits.map_or(1, |limits| limits.damage));
    if let Some(limits) = limits.filter(|limits| limits.pierces.is_some()) {
        journal.report(body, wall.properties.key, EventKind::Damaged(limits.damage));
    }
    if WallView::new(context, &journal.damage).is_broken(wall) {
        journal.broken.push(wall.properties.key);
        journal.report(body, wall.properties.key, EventKind::Broke);
    }
}

/// The rebound off a steering wall. It keeps its speed, and tilts away from the wall's Y axis according to the ball's
/// position along the wall's other axes. The wall's flat ends bounce as usual.
fn steer(
    context: &StepContext,
    body: &Body,
    wall: &Wall,
    contact: &WallContact,
    most: f64,
) -> Vector {
    let frame = context.frame(wall, body.flight.time);
    let rotation = Rotation::of_axes(wall.pose.linear());
    let up = frame.turned(rotation.turn_vector(Vector::Y));
    let facing = contact.normal.dot(up);
    let (Some((_, pieces)), true) = (context.walls.find(contact.wall), facing.abs() > END_ON)
    else {
        return body.flight.path.velocity;
    };
    let offset_along = |axis: Vector| {
        let extremes =
            pieces.clone().flat_map(|piece| piece.extremes(axis)).map(|point| point.dot(axis));
        let (low, high) = extremes.fold((f64::INFINITY, f64::NEG_INFINITY), |(low, high), it| {
            (low.min(it), high.max(it))
        });
        let offset = frame.to_home(body.flight.path.position).dot(axis) - 0.5 * (low + high);
        frame.turned(axis) * (offset / (0.5 * (high - low)).max(body.flight.slop))
    };
    let axes = Vector::AXES
        .into_iter()
        .filter(|axis| axis.y == 0.0)
        .map(|axis| rotation.turn_vector(axis));
    let (across, share) = axes.map(offset_along).sum::<Vector>().normalize_and_length();
    let lean = direction(most * share.min(1.0));
    (up * (lean.x * facing.signum()) + across * lean.y) * body.flight.path.velocity.length()
}

/// Lets `other` pass through the ball: a wall that crushes it, or a ball that it must yield to. This lasts until the
/// two are more than `gap` apart, so that a crush that was detected early is not reported twice.
pub fn give_way(journal: &mut Journal, body: &mut Body, other: Key, relation: Relation, gap: f64) {
    if !body.state.is_linked(other, relation) {
        body.state.links.push(Link { force: gap as f32, ..Link::new(other, relation) });
        journal.report(body, other, EventKind::Crushed);
    }
}
