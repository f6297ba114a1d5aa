//! One constraint in a group: a contact, a tether or a mechanism's stop. All kinds are measured as a `Line`.

use bevy_math::DVec2;

use crate::body::Body;
use crate::contact::{NOBODY, WallContact, WallView, pair};
use crate::context::StepContext;
use crate::solver::Instant;
use crate::tolerance::{DIRECTION_NOISE, LEAST_CONTACT_SPEED, LINKED_GLIDE, REST_TIME};
use crate::walls::{End, Tether, TetherKind};

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Kind {
    /// A wall contact, by its index in the group's contacts.
    Wall(u32),
    Pair,
    /// A tether, by its index in the wall set.
    Tether(u32),
    /// A mechanism's stop, on side −1 or 1.
    Stop(f64),
    /// Keeps a ball from moving sideways off a rail. Holds the indices of the tether and of the rail's piece.
    Rail(u32, u32),
    /// As `Rail`, but keeps the ball from passing the piece's start (0) or end (1).
    Buffer(u32, u32, usize),
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Joint {
    pub kind: Kind,
    /// The slots of its balls, and its mechanism's index in the wall set. Any may be `NOBODY`.
    pub balls: [u32; 2],
    pub mechanism: u32,
    pub line: Line,
}

/// A joint at one moment. Its gap opens at (v₀ − v₁ − `arm` × q′ − `carried`)·`normal`.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Line {
    pub normal: DVec2,
    pub gap: f64,
    pub arm: DVec2,
    /// The velocity that the joint cannot change. This includes the velocities of balls that it cannot move.
    pub carried: DVec2,
    /// Which of its balls it can move.
    pub moves: [bool; 2],
    /// The full velocity of its first end relative to its second.
    pub velocity: DVec2,
    /// A closing speed up to this is not an impact.
    pub threshold: f64,
    /// How fast its normal turns, in radians per second.
    pub turning: f64,
    /// Whether the joint gets a solver row: it is closed, and has something to move.
    pub holds: bool,
    /// Whether the joint is bilateral: it also keeps its gap from opening.
    pub pulls: bool,
}

impl Line {
    pub fn closing(&self) -> f64 {
        -self.velocity.dot(self.normal)
    }
}

/// The greatest closing speed against a wall that does not count as an impact, in a linkage.
pub(super) fn wall_threshold(body: &Body, contact: &WallContact) -> f64 {
    let speeds = body.flight.path.velocity.length() + contact.surface_velocity.length();
    let least = LEAST_CONTACT_SPEED * body.flight.radius + LINKED_GLIDE * speeds;
    contact.threshold.max(least) + body.steering_along(contact.normal)
}

/// Whether a ball with this gap is in persistent contact, or is about to be. A fast approach is left to the sweep.
pub(super) fn is_closed(body: &Body, gap: f64, is_fast: impl FnOnce() -> bool) -> bool {
    gap <= body.flight.slop || (gap <= body.linked_gap() && !is_fast())
}

/// The position and velocity of a tether's far end.
pub(super) fn far_end(
    context: &StepContext,
    tether: &Tether,
    other: Option<&Body>,
    time: f64,
) -> [DVec2; 2] {
    match (other, &tether.end) {
        (_, &End::Point { place, mechanism: Some(it), .. }) => context.ways[it as usize]
            .carry_point(&context.walls.moving.mechanisms[it as usize], place, time),
        (_, End::Point { motion: Some(motion), .. }) => {
            let frame = motion.frame(time);
            let place = frame.to_world(DVec2::ZERO);
            [place, frame.velocity_at(place)]
        }
        (_, &End::Point { place, .. }) => [place, DVec2::ZERO],
        (other, End::Ball(_) | End::Rail { .. }) => {
            let path = other.map(|body| body.flight.path_from(time)).unwrap_or_default();
            [path.position, path.velocity]
        }
    }
}

/// How far a ball's forces shift the midpoint of its chord, in a tick of 2 × `seconds`. If the normal ignored this
/// shift, a rope would creep, and a pendulum would lose energy.
fn fall(body: &Body, seconds: f64) -> DVec2 {
    if body.flies() { body.own_forces().0 * (seconds * seconds) } else { DVec2::ZERO }
}

impl Joint {
    pub fn new(kind: Kind, balls: [u32; 2], mechanism: Option<u32>) -> Self {
        Self { kind, balls, mechanism: mechanism.unwrap_or(NOBODY), line: Line::default() }
    }

    /// Measures the joint `ahead` seconds from now, assuming that the group moves at constant velocity until then.
    pub fn measure(&mut self, at: &mut Instant, contacts: &mut [WallContact], ahead: f64) {
        let (context, time) = (at.context, at.now + ahead);
        let (mut line, point) = match self.kind {
            Kind::Stop(side) => {
                let speed = context.ways[self.mechanism as usize].stage(time).0.speed;
                let (normal, arm) = (DVec2::X, DVec2::X * side * self.scale(context));
                self.line =
                    Line { normal, arm, velocity: -arm * speed, holds: true, ..Line::default() };
                return;
            }
            Kind::Wall(rank) => self.on_wall(at, &mut contacts[rank as usize], time),
            Kind::Rail(rank, piece) => (self.on_rail(at, (rank, piece, None), time), DVec2::ZERO),
            Kind::Buffer(rank, piece, end) => {
                (self.on_rail(at, (rank, piece, Some(end)), time), DVec2::ZERO)
            }
            Kind::Pair => (self.between(at.bodies, time), DVec2::ZERO),
            Kind::Tether(rank) => {
                self.along(at, &context.walls.moving.tethers[rank as usize], time)
            }
        };
        if let Some(mechanism) = context.walls.moving.mechanisms.get(self.mechanism as usize) {
            line.arm = mechanism.arm(point);
            line.carried -= line.arm * context.ways[self.mechanism as usize].stage(time).0.speed;
        }
        let [a, b] = self.balls.map(|ball| at.bodies.get(ball as usize));
        let yields = |body: &Body| body.flies() && !body.properties.immovable;
        for (end, (own, other)) in [(a, b), (b, a)].into_iter().enumerate() {
            let Some(own) = own else { continue };
            // A tether between two immovable balls still holds them.
            line.moves[end] = yields(own) || (own.flies() && !other.is_some_and(yields));
            if !line.moves[end] {
                line.carried += own.flight.path_from(time).velocity * [-1.0, 1.0][end];
            }
        }
        line.holds &= line.moves[0] || line.moves[1] || self.mechanism != NOBODY;
        self.line = line;
    }

    /// The distance that its mechanism's farthest point covers in a unit of travel.
    pub fn scale(&self, context: &StepContext) -> f64 {
        context.walls.moving.mechanisms[self.mechanism as usize].scale()
    }

    fn on_wall(&self, at: &mut Instant, contact: &mut WallContact, time: f64) -> (Line, DVec2) {
        let (context, body) = (at.context, &mut at.bodies[self.balls[0] as usize]);
        let measure = |body: &Body| WallContact::measure(context, body, contact.surface);
        *contact = body.as_at(time, measure).unwrap_or(*contact);
        let (wall, view) =
            (context.walls.piece(contact.surface.0).0, WallView::new(context, &at.journal.damage));
        let velocity = body.flight.path.velocity - contact.surface_velocity;
        let line = Line {
            normal: contact.normal,
            gap: contact.gap,
            carried: contact.surface_velocity,
            velocity,
            threshold: wall_threshold(body, contact),
            turning: contact.turning.abs()
                + velocity.perp_dot(contact.normal).abs() * contact.curvature,
            holds: body.flies() && (view.blocks(body, wall) || wall.exit().is_some()),
            ..Line::default()
        };
        (line, contact.point)
    }

    fn between(&self, bodies: &[Body], time: f64) -> Line {
        let [a, b] = self.balls.map(|ball| &bodies[ball as usize]);
        let (path, reach) = (pair::relative(a, b, time), a.flight.radius + b.flight.radius);
        let normal = path.position.normalize_or(DVec2::X);
        Line {
            normal,
            gap: path.position.length() - reach,
            velocity: path.velocity,
            threshold: pair::linked_speed(a, b, path.velocity),
            turning: path.velocity.perp_dot(normal).abs() / reach,
            holds: pair::can_push(a, b),
            ..Line::default()
        }
    }

    fn on_rail(
        &self,
        at: &Instant,
        (rank, piece, end): (u32, u32, Option<usize>),
        time: f64,
    ) -> Line {
        let body = &at.bodies[self.balls[0] as usize];
        let mut path = body.flight.path_from(time);
        path.position += fall(body, time - at.now);
        let Some(rail) = at.context.walls.moving.tethers[rank as usize].rail() else {
            return Line::default();
        };
        let spot = rail.follow(piece, path.position);
        let (normal, gap) = match end {
            Some(end) => (spot.direction * [1.0, -1.0][end], spot.room[end].min(rail.length())),
            None => (spot.direction.perp(), spot.direction.perp_dot(path.position - spot.point)),
        };
        let (velocity, turning) = (path.velocity, path.velocity.length() * rail.curvature);
        Line {
            normal,
            gap,
            velocity,
            turning,
            holds: true,
            pulls: end.is_none(),
            ..Line::default()
        }
    }

    /// Measures a tether. Its normal points to its far end, and its gap is its slack.
    fn along(&self, at: &Instant, tether: &Tether, time: f64) -> (Line, DVec2) {
        let (body, other) =
            (&at.bodies[self.balls[0] as usize], at.bodies.get(self.balls[1] as usize));
        let (path, [place, drift]) =
            (body.flight.path_from(time), far_end(at.context, tether, other, time));
        let (distance, radius) = (place.distance(path.position), body.properties.radius);
        let falls =
            other.map_or(DVec2::ZERO, |it| fall(it, time - at.now)) - fall(body, time - at.now);
        let normal = (place - path.position + falls).normalize_or(DVec2::X);
        let length = tether.length_at(time, radius);
        // A reel stalls while something holds its ball back.
        let is_reeled =
            tether.reel < 0.0 || length > f64::from(radius).max(distance - body.linked_gap());
        let reel = normal * if is_reeled { f64::from(tether.reel) } else { 0.0 };
        let (gap, velocity) = (length - distance, path.velocity - drift - reel);
        let threshold = body.own_forces().0.length() * REST_TIME
            + LINKED_GLIDE * velocity.length()
            + DIRECTION_NOISE * path.velocity.length()
            + body.steering_along(normal);
        let is_taut = || is_closed(body, gap, || -velocity.dot(normal) > threshold);
        let line = Line {
            normal,
            gap,
            carried: reel + if other.is_some() { DVec2::ZERO } else { drift },
            velocity,
            threshold,
            turning: velocity.perp_dot(normal).abs() / distance.max(body.flight.radius),
            holds: tether.kind == TetherKind::Rod || (tether.kind == TetherKind::Rope && is_taut()),
            pulls: tether.kind == TetherKind::Rod,
            ..Line::default()
        };
        (line, place)
    }
}
