//! Finding what a ball touches.

use core::ops::ControlFlow;

use bevy_math::DVec2;

use super::{Body, Pilot, Role, StepContext};
use crate::Key;
use crate::geometry::{Bounds, Form, Limit, Piece, Surface};
use crate::tolerance::{DIRECTION_NOISE, FLUSH, REST_TIME, STEEPEST_GLIDE, slop};
use crate::walls::{Frame, PieceId, Reaction, Wall};

/// More contacts than this are walls piled on each other, and add nothing.
const MOST_SHARING: usize = 16;

/// A surface within a ball's slop.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Contact {
    pub surface: (PieceId, u8),
    pub wall: Key,
    /// The wall's order, then the piece's and the slot's.
    pub rank: (u64, Key, u32),
    pub normal: DVec2,
    pub point: DVec2,
    pub gap: f64,
    /// The velocity of the wall's point.
    pub surface_velocity: DVec2,
    pub moves: bool,
    pub flat: bool,
    /// The acceleration along the normal that would keep the gap as it is.
    pub bend: f64,
    /// How much of that the wall must supply.
    pub press: f64,
    /// A normal speed up to this is contact, not a bounce.
    pub gentle: f64,
    pub restitution: f64,
    pub friction: f64,
    /// What became of its impact at this instant, if it had one.
    pub reaction: Option<Reaction>,
}

/// The normal speed below which bouncing gives way to contact.
#[inline]
pub(crate) fn gentle_speed(press: f64, slop: f64) -> f64 {
    if press > 0.0 { (press * REST_TIME).max((2.0 * press * slop).sqrt()) } else { 0.0 }
}

impl Contact {
    /// Measures a surface from where the ball is, near or not.
    pub fn measure(context: &StepContext, body: &Body, id: (PieceId, u8)) -> Option<Self> {
        let (wall, piece) = context.walls.piece(id.0);
        Self::new(body, (wall, piece, id), &piece.surface(id.1)?, &context.frame(wall, body.time))
    }

    fn new(
        body: &Body,
        (wall, piece, id): (&Wall, &Piece, (PieceId, u8)),
        surface: &Surface,
        frame: &Frame,
    ) -> Option<Self> {
        let (position, velocity) = (body.path.position, body.path.velocity);
        let home = frame.to_home(position);
        let (normal, distance) = (frame.turned(surface.normal(home)?), surface.distance(home));
        let point = position - normal * distance;
        let surface_velocity = frame.velocity_at(point);
        let bend = match surface.form {
            Form::Flat { .. } => {
                let coriolis = 2.0 * (velocity - frame.velocity).dot(normal.perp());
                frame.spin * (frame.spin * (position - frame.pivot).dot(normal) - coriolis)
            }
            Form::Round { centre, outward, .. } => {
                let centre = frame.carrying(frame.to_world(centre));
                let slide = (velocity - centre.velocity).perp_dot(normal);
                centre.acceleration.dot(normal)
                    - outward * slide * slide / position.distance(centre.position)
            }
        };
        let moves = !frame.is_still();
        let (mut pull, drag) = body.forces();
        if moves {
            pull -= velocity.normalize_or_zero() * drag;
        }
        let press = bend - pull.dot(normal);
        let held = if body.properties.clings { press.abs() } else { press };
        let speed = (velocity - surface_velocity).length();
        let steepest = gentle_speed(pull.length(), body.slop) + STEEPEST_GLIDE * speed;
        // A wall's velocity comes from two rounded poses, so it jitters.
        let jitter = if moves { f64::from(piece.rounding) * frame.rate } else { 0.0 };
        let noise = DIRECTION_NOISE * (speed + surface_velocity.length()) + jitter;
        let give = if body.heaped { body.give() } else { 0.0 };
        let restitution =
            f64::from(body.properties.restitution) * f64::from(wall.properties.restitution);
        Some(Self {
            surface: id,
            wall: wall.properties.key,
            rank: (wall.properties.order, wall.properties.key, piece.index << 2 | u32::from(id.1)),
            normal,
            point,
            gap: distance - body.radius,
            surface_velocity,
            moves,
            flat: matches!(surface.form, Form::Flat { .. }),
            bend,
            press,
            gentle: gentle_speed(held, body.slop).min(steepest).max(noise).max(give),
            restitution: if body.properties.clings { 0.0 } else { restitution },
            friction: wall.properties.friction.into(),
            reaction: None,
        })
    }

    #[inline]
    pub fn closing(&self, velocity: DVec2) -> f64 {
        (self.surface_velocity - velocity).dot(self.normal)
    }

    /// The limit that keeps a velocity from closing.
    #[inline]
    pub fn speed_limit(&self, index: usize) -> Limit {
        Limit { index, normal: self.normal, least: self.surface_velocity.dot(self.normal) }
    }
}

impl Pilot {
    /// Lists the blocking surfaces within the slop and `margin`, and enters those that do not block.
    #[inline]
    pub(crate) fn gather(&mut self, context: &StepContext, body: &mut Body, margin: f64) {
        self.contacts.clear();
        let reach = body.radius + body.slop + margin;
        context.walls.list_pieces_in(&Bounds::around(body.path.position, reach), &mut self.near);
        for rank in 0..self.near.len() {
            self.gather_from(context, body, self.near[rank], margin);
        }
        if self.contacts.len() > 1 {
            self.contacts.sort_unstable_by_key(|contact| contact.rank);
        }
        self.enter_walls(context, body);
        self.share_pressure(body);
    }

    /// A ball that slides down one wall is pressed on another that gravity alone would not press.
    #[inline]
    pub(super) fn share_pressure(&mut self, body: &Body) {
        let count = self.contacts.len().min(MOST_SHARING);
        for slope in (0..count).filter(|_| count > 1) {
            let Contact { normal, press, .. } = self.contacts[slope];
            for other in self.contacts[..count].iter_mut().filter(|_| press > 0.0) {
                let shared =
                    (other.press - press * normal.dot(other.normal)).min(body.forces().0.length());
                other.gentle = other.gentle.max(gentle_speed(shared, body.slop));
            }
        }
    }

    fn gather_from(&mut self, context: &StepContext, body: &Body, id: PieceId, margin: f64) {
        let (wall, piece) = context.walls.piece(id);
        let frame = context.frame(wall, body.time);
        let home = frame.to_home(body.path.position);
        if !piece.may_be_within(home, body.radius + 2.0 * body.slop + margin) {
            return;
        }
        let role = self.role(body, wall);
        let reach = match role {
            Role::Absent | Role::Entered => return,
            Role::Blocking => body.radius + body.slop + margin,
            Role::Awaited => body.sensed_radius(wall) + 0.25 * body.slop,
        };
        for slot in Piece::SLOTS {
            let Some(surface) = piece.surface(slot) else { continue };
            if !surface.faces(home, 0.25 * body.slop)
                || !(0.0..=reach).contains(&surface.distance(home))
            {
                continue;
            }
            if surface.one_way_tip
                && surface.lets_pass(
                    frame.turned_home(body.path.velocity - frame.velocity_at(body.path.position)),
                )
            {
                continue;
            }
            let ball = (body.path.position, body.radius + margin);
            let blocks = |wall: &Wall| self.role(body, wall) == Role::Blocking;
            if role == Role::Blocking
                && is_masked(context, body.time, ball, (&surface, &frame), blocks)
            {
                continue;
            }
            self.met_breakable |= wall.properties.hits_left.is_some();
            self.contacts.extend(Contact::new(body, (wall, piece, (id, slot)), &surface, &frame));
        }
    }
}

/// Whether a corner or a bulge is no contact, because it does not stand in front of a flatter
/// surface that the ball touches. This is what makes a row of tiles one floor.
pub(crate) fn is_masked(
    context: &StepContext,
    time: f64,
    (position, radius): (DVec2, f64),
    (surface, frame): (&Surface, &Frame),
    blocks: impl Fn(&Wall) -> bool,
) -> bool {
    let sharpness = surface.sharpness();
    let (Form::Round { centre, radius: bulge, .. }, 1..) = (surface.form, sharpness) else {
        return false;
    };
    let (centre, slop) = (frame.to_world(centre), slop(position, radius));
    let masks = |id: PieceId| {
        let (wall, piece) = context.walls.piece(id);
        let frame = context.frame(wall, time);
        let home = frame.to_home(position);
        let flush = (slop + FLUSH * radius + f64::from(piece.rounding)).min(0.1 * radius);
        (0..2).filter_map(|slot| piece.surface(slot)).any(|face| {
            face.sharpness() < sharpness
                && face.faces(home, 0.25 * slop)
                && (0.0..=radius + flush.max(slop)).contains(&face.distance(home))
                && face.distance(frame.to_home(centre)) + bulge <= flush
        }) && blocks(wall)
    };
    let area = Bounds::around(position, 1.1 * radius + slop);
    let found =
        |id: PieceId| if masks(id) { ControlFlow::Break(()) } else { ControlFlow::Continue(()) };
    context.walls.try_pieces_in(&area, found).is_break()
}
