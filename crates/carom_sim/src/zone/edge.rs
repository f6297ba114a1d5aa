//! A ball on a zone's edge, where the forces on both sides push it back towards the edge.
//!
//! The ball would cross for ever, in smaller and smaller swings. So below the restitution threshold it slides along the
//! edge instead, under the mix of the two sides' forces that has no component across the edge. See Filippov,
//! "Differential Equations with Discontinuous Righthand Sides", 1988.

use smallvec::SmallVec;

use crate::body::{Body, Relation};
use crate::contact::{BlockingWalls, Role, WallView, restitution_threshold};
use crate::contact_solver::EdgeRow;
use crate::context::{Damage, StepContext};
use crate::dimension::{IS_3D, Linear, Rotary, Rotation, Stored, Turn, Vector, Vector32};
use crate::geometry::{Bounds, Parabola, Piece};
use crate::medium::Medium;
use crate::tolerance::{DIRECTION_NOISE, ORBIT_ANGLE, REST_TIME};
use crate::walls::{Frame, PieceId, Wall};

/// The forces on the two sides are sampled this many slops from the edge.
const PROBE: f64 = 2.0;

/// A piece of a zone's outline that the ball's centre is on.
pub(super) struct Rim<'a> {
    pub wall: &'a Wall,
    pub piece: &'a Piece,
    pub frame: Frame,
    /// The piece's nearest point to the ball, in the wall's home frame.
    pub point: Vector,
    pub gap: f64,
}

impl Rim<'_> {
    fn outward(&self) -> Vector {
        self.frame.turned(self.piece.front_at(self.point))
    }
}

/// The zones at a ball's centre.
pub(super) struct Survey<'a> {
    /// The zones that the centre is well inside.
    pub around: SmallVec<[&'a Wall; 4]>,
    /// The edges that the centre is on, sorted by wall and then nearest first.
    pub rims: SmallVec<[Rim<'a>; 2]>,
}

pub(super) struct Hold<'a> {
    pub medium: Medium<'a>,
    pub lasts: f64,
    normal: Vector,
}

impl Hold<'_> {
    pub fn is_along(&self, rim: &Rim) -> bool {
        self.normal.cross_with(rim.outward()).norm() <= DIRECTION_NOISE
    }
}

impl<'a> Survey<'a> {
    /// Puts the ball on an edge that holds it, if one does.
    pub fn hold(
        &self,
        context: &StepContext<'a>,
        body: &mut Body,
        remaining: f64,
    ) -> Option<Hold<'a>> {
        if body.is_solved() || body.state.anchor.is_some() {
            return None;
        }
        let pushes = |rim: &&Rim| {
            rim.wall
                .zone()
                .is_some_and(|it| it.acceleration != Vector32::ZERO || it.floor.is_some())
        };
        self.rims.iter().filter(pushes).find_map(|rim| self.hold_on(context, body, rim, remaining))
    }

    fn medium_at(&self, context: &StepContext<'a>, body: &Body, point: Vector) -> Medium<'a> {
        let firsts = self.rims.chunk_by(|a, b| core::ptr::eq(a.wall, b.wall)).map(|rims| &rims[0]);
        let holds = |rim: &&Rim| {
            let found = context.walls.find(rim.wall.properties.key);
            found.is_some_and(|(_, pieces)| Piece::enclose(pieces, rim.frame.to_home(point)))
        };
        let zones = firsts.filter(holds).map(|rim| rim.wall).chain(self.around.iter().copied());
        Medium::of(context, body, zones)
    }

    fn hold_on(
        &self,
        context: &StepContext<'a>,
        body: &mut Body,
        rim: &Rim,
        remaining: f64,
    ) -> Option<Hold<'a>> {
        let (slop, point) = (body.flight.slop, rim.frame.to_world(rim.point));
        let (normal, carried) = (rim.outward(), rim.frame.carrying(point));
        let seen = body.flight.path.velocity - carried.velocity;
        let way = if IS_3D { seen.reject_from_normalized(normal).try_normalize() } else { None };
        let along = way.unwrap_or_else(|| -normal.asides()[0]);
        let (slide, face) = (seen.dot(along), rim.piece.front_face(rim.point));
        let curvature = -face.curvature(rim.point, 0.0, rim.frame.turned_home(along));
        let turning = rim.frame.spin.inner(along.cross_with(normal));
        let bend = carried.acceleration.dot(normal) + slide * (slide * curvature + 2.0 * turning);
        let (velocity, support) = (carried.velocity + along * slide, support(context, body));
        let gain = |medium: &Medium, velocity: Vector| {
            let total = medium.total(point, velocity, 0.0);
            total - support * total.dot(support).min(0.0)
        };
        // The mixed medium a little way along the edge, and how hard the weaker side presses there.
        let mix = |ahead: f64, velocity: Vector| {
            let [left, right] = [1.0, -1.0].map(|side| {
                self.medium_at(
                    context,
                    body,
                    point + (along * ahead + normal * side) * (PROBE * slop),
                )
            });
            let [down, up] = [
                bend - gain(&left, velocity).dot(normal),
                gain(&right, velocity).dot(normal) - bend,
            ];
            let press = down.min(up);
            (left.mixed(&right, if press > 0.0 { down / (down + up) } else { 0.5 }), press)
        };
        let sense = if slide == 0.0 { 1.0 } else { slide.signum() };
        let (mut medium, press) = mix(0.5 * sense, velocity);
        if press <= 0.0 || seen.dot(normal).abs() > restitution_threshold(press, slop) {
            return None;
        }
        // Where edges meet, the ball may also be held in the direction along this edge.
        let back = |sense: f64| {
            -sense * gain(&mix(2.0 * sense, carried.velocity).0, carried.velocity).dot(along)
        };
        let least = if self.rims.len() > 1 { back(1.0).min(back(-1.0)) } else { 0.0 };
        let is_cornered = least > 0.0 && slide.abs() <= restitution_threshold(least, slop);
        let velocity = if is_cornered { carried.velocity } else { velocity };
        if velocity != body.flight.path.velocity {
            (body.flight.path.position, body.flight.path.velocity) = (point, velocity);
        }
        medium.floor += normal * (velocity - medium.floor).dot(normal);
        let left_over = gain(&medium, velocity) - normal * bend;
        medium.acceleration -= if is_cornered { left_over } else { normal * left_over.dot(normal) };
        let path = Parabola::new(
            rim.point,
            rim.frame.turned_home(along * slide),
            rim.frame.turned_home(left_over),
        );
        let exits = face.ends().flat_map(|end| {
            let mut depth = end.depths(&path, Rotation::UNTURNED);
            depth.0[0] = depth.0[0].max(0.0) + PROBE * slop;
            depth.roots(remaining)
        });
        // A parabola strays from a circle by radius × angle³ / 6.
        let angle = libm::cbrt(slop * curvature.abs()).min(ORBIT_ANGLE);
        let pace = slide.abs() + REST_TIME * left_over.length();
        let turns = (angle / (pace * curvature.abs())).min(ORBIT_ANGLE / rim.frame.spin.norm());
        Some(Hold {
            medium,
            lasts: exits.fold(turns.min(rim.frame.until - body.flight.time), f64::min),
            normal,
        })
    }
}

/// The normal of a wall on which the ball is pressed, or zero.
fn support(context: &StepContext, body: &Body) -> Vector {
    let (damage, mut walls) = (Damage::default(), BlockingWalls::default());
    let contacts = walls.find(WallView::new(context, &damage), body, 0.0);
    contacts.iter().find(|it| it.press > 0.0).map_or(Vector::ZERO, |contact| contact.normal)
}

/// Lists the zone edges that a ball of an island may reach in a substep, and that would push it back. `near` is scratch
/// space.
pub fn add_edges(
    view: WallView,
    body: &Body,
    place: u32,
    [margin, substep]: [f64; 2],
    near: &mut Vec<PieceId>,
    edges: &mut Vec<EdgeRow>,
) {
    let (context, position) = (view.context, body.flight.path.position);
    context.walls.list_pieces_in(&Bounds::around(position, margin), near);
    let mut rims: SmallVec<[Rim; 2]> = SmallVec::new();
    for (wall, piece) in near.iter().map(|&id| context.walls.piece(id)) {
        if wall.zone().is_some() && piece.encloses && view.role(body, wall) == Role::Area {
            let frame = context.frame(wall, body.flight.time);
            let point = piece.closest_point(frame.to_home(position));
            let gap = point.distance(frame.to_home(position));
            rims.extend((gap <= margin).then_some(Rim { wall, piece, frame, point, gap }));
        }
    }
    rims.sort_unstable_by_key(|rim| (rim.wall.rank(), rim.gap.to_bits(), rim.piece.index));
    rims.dedup_by_key(|rim| rim.wall.rank());
    for rim in rims {
        let is_inside = body.state.is_linked(rim.wall.properties.key, Relation::InSensor);
        let (outward, point) = (rim.outward(), rim.frame.to_world(rim.point));
        let normal = if is_inside { -outward } else { outward };
        let push = rim.wall.zone().map_or(0.0, |zone| zone.acceleration.wide().dot(outward));
        // The ball rests a little off the edge, so that rounding cannot take it across.
        let gap = (position - point).dot(normal) - PROBE * body.flight.slop;
        let room = if gap.abs() <= 0.5 * body.flight.slop { 0.0 } else { gap / substep };
        let least = rim.frame.velocity_at(point).dot(normal) - room;
        edges.extend((push > 0.0).then(|| EdgeRow::new(place, normal, least, push * substep)));
    }
}
