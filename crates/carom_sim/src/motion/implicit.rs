//! A ball in contact whose motion has no closed form: it is held by two walls, or by a cloth and a wall, or the forces
//! on it change as it moves.
//!
//! The contact solver finds the ball's velocity after a short time, using the walls and forces at the middle of that
//! time. The leg is the parabola that ends with this velocity. It is exact while no friction changes between sticking
//! and slipping, and otherwise second order (Moreau, "Unilateral Contact and Dry Friction in Finite Freedom Dynamics",
//! 1988). It always has an answer and always advances time, so it also ends any chatter of exact legs.

use bevy_math::DVec3;
use smallvec::SmallVec;

use super::slide::stays_on;
use crate::body::{Body, Relation, SpeedRule};
use crate::contact::WallContact;
use crate::contact_solver::{ContactSolver, Row};
use crate::context::StepContext;
use crate::dimension::{Angular, IS_3D, Linear, Rotary, Spatial, Vector};
use crate::geometry::{Limit, Parabola, meeting_all, project};
use crate::medium::{self, Medium};
use crate::tolerance::{
    BALANCE, CHATTER_TIME, DIRECTION_NOISE, DIRECTIONLESS, IMPLICIT_TIME, MOST_IMPLICIT_LEGS,
    RIDE_ANGLE, SETTLED, STICTION,
};

/// If a ball touches more walls than this, they overlap each other, or are the facets of a funnel.
const MOST_WALLS: usize = 8;
const MOST_ITERATIONS: u32 = 200;
/// A solve has converged once an iteration changes no speed by this fraction of the speed that the forces add.
const SOLVED: f64 = 1.0e-3 * BALANCE;

/// If there are too many contacts to solve, returns those that support the ball, and an even sample of the others.
#[inline]
pub(super) fn fewer(contacts: &[WallContact], holders: &[WallContact]) -> Option<Vec<WallContact>> {
    (contacts.len() > MOST_WALLS).then(|| {
        let (mut kept, others): (Vec<_>, Vec<_>) =
            contacts.iter().partition(|it| holders.iter().any(|holder| holder.is(it)));
        kept.extend(others.iter().step_by(others.len().div_ceil(MOST_WALLS - kept.len())));
        kept
    })
}

pub(super) struct Leg<'a, 'w> {
    pub context: &'a StepContext<'a>,
    pub contacts: &'a [WallContact],
    /// The contacts that would support the ball if they had no friction, strongest first.
    pub holders: &'a [WallContact],
    pub medium: Option<&'a Medium<'w>>,
}

/// A wall, as it is half way through the leg.
struct Side {
    contact: WallContact,
    /// The least speed along its normal with which the ball may end.
    least: f64,
    pushes: bool,
}

/// The ball's state at the end of a leg.
struct Outcome {
    velocity: Vector,
    rim: DVec3,
    /// The speed that the forces add during the leg.
    given: f64,
    /// The most speed that dry friction could remove during the leg.
    dry: f64,
    /// The floor's velocity at the start and at the end of the leg.
    floors: [Vector; 2],
    sides: SmallVec<[Side; 2]>,
}

impl Leg<'_, '_> {
    /// Gives the ball its leg, and returns for how long that is valid.
    pub fn plan(&self, body: &mut Body, solver: &mut ContactSolver, remaining: f64) -> f64 {
        let span = self.span(body, remaining);
        let rule = if body.is_solved() { SpeedRule::Free } else { body.properties.speed };
        if rule != SpeedRule::Free {
            // Any speed above the rule that an impact left is removed at once, not gradually over the leg.
            let side = |&contact: &WallContact| Side {
                contact,
                least: contact.surface_velocity.dot(contact.normal),
                pushes: false,
            };
            let mut sides: SmallVec<[Side; 2]> = self.contacts.iter().map(side).collect();
            obey_rule(rule, &mut body.flight.path.velocity, &mut sides);
        }
        let mut end = self.catch(body, solver, span).unwrap_or_else(|| {
            if let ([holder], 1) = (self.holders, self.contacts.len()) {
                let velocity = &mut body.flight.path.velocity;
                *velocity += holder.normal * holder.closing(*velocity);
            }
            self.solve(body, solver, span)
        });
        let is_steady = self.stop_what_is_still(body, &mut end, span);
        if !body.is_solved() {
            obey_rule(rule, &mut end.velocity, &mut end.sides);
            body.scratch.at_rest = self.is_at_rest(body, &end);
        }
        body.flight.path.acceleration = (end.velocity - body.flight.path.velocity) / span;
        if let Some(spin) = &mut body.state.spin {
            (spin.leg.rate, spin.leg.is_solved) = ((end.rim - spin.leg.rim) / span, true);
        }
        let mut lasts = if is_steady { self.steady_time(body) } else { span };
        let pushing = || self.contacts.iter().zip(&end.sides).filter(|(_, side)| side.pushes);
        for (contact, _) in pushing() {
            body.state.link(contact.wall, Relation::Support);
            lasts = lasts.min(stays_on(self.context, body, contact, remaining));
            if pushing().count() == 1
                && (!contact.flat || contact.turning != Angular::NONE)
                && !is_steady
            {
                body.flight.ride = Some(contact.surface);
            }
        }
        lasts
    }

    /// For how long neither the walls nor the medium change their motion.
    fn steady_time(&self, body: &Body) -> f64 {
        let Parabola { position, velocity, .. } = body.flight.path;
        let medium = self.medium.map_or(f64::INFINITY, |it| it.steady_time(position, velocity));
        self.contacts.iter().fold(medium, |most, it| most.min(it.until - body.flight.time))
    }

    fn span(&self, body: &Body, remaining: f64) -> f64 {
        let turning = |contact: &WallContact| {
            let slide = body.flight.path.velocity.distance(contact.surface_velocity);
            contact.turning.norm() + slide * contact.curvature
        };
        let fastest = self.contacts.iter().map(turning).fold(0.0, f64::max);
        let usual =
            IMPLICIT_TIME.min(RIDE_ANGLE / fastest).max(self.context.dt / MOST_IMPLICIT_LEGS);
        usual.min(self.steady_time(body)).min(remaining).max(2.0 * CHATTER_TIME)
    }

    /// Stops a ball that is too slow to bounce out from between several walls, if they would then support it.
    fn catch(&self, body: &mut Body, solver: &mut ContactSolver, span: f64) -> Option<Outcome> {
        let own = (self.holders.len() > 1).then_some(body.flight.path.velocity)?;
        let caught = meeting_all(own, self.holders.iter().map(|it| it.speed_limit(0)))?;
        if self.holders.iter().all(|it| caught.distance(own) > it.threshold) {
            return None;
        }
        body.flight.path.velocity = caught;
        let end = self.solve(body, solver, span);
        let holds = end.sides.iter().filter(|side| side.pushes).count() > 1;
        body.flight.path.velocity = if holds { caught } else { own };
        holds.then_some(end)
    }

    fn solve(&self, body: &mut Body, solver: &mut ContactSolver, span: f64) -> Outcome {
        let Parabola { position, velocity, .. } = body.flight.path;
        let (began, half) = (body.flight.time, 0.5 * span);
        (body.flight.path.position, body.flight.time) = (position + velocity * half, began + half);
        let mut floors = [Vector::ZERO; 2];
        if let Some(medium) = self.medium {
            medium.impose(body, half);
            floors = [0.0, span].map(|time| medium.floor_at(position + velocity * time, time));
        }
        solver.clear();
        let place = if body.is_solved() {
            solver.add_ball(velocity, 1.0)
        } else {
            medium::add_ball(solver, body, 1.0, span, Some(floors))
        };
        let mut given = solver.velocity(place).distance(velocity) + body.most_drag() * span;
        let mut sides: SmallVec<[Side; 2]> = SmallVec::new();
        for start in self.contacts {
            let contact = WallContact::measure(self.context, body, start.surface).unwrap_or(*start);
            let mut row = Row::on_wall(place, body, &contact);
            let wall = self.context.walls.piece(contact.surface.0).0;
            let carried = self.context.frame(wall, began + half).carrying(contact.point);
            row.least += contact.bend * half;
            row.tangent_speed += contact.normal.cross_with(carried.acceleration) * half;
            if IS_3D {
                // By the end of the leg, some of the ball's twist has become roll, and it is on another part of a wall
                // that twists.
                let (normal, way) = (contact.normal, (velocity - contact.surface_velocity) * half);
                let rolled = (normal - start.normal).swirl(body.rim().axial().twist(normal));
                row.tangent_speed +=
                    normal.cross_with(rolled + way.swirl(contact.turning.twist(normal)));
            }
            row.pulls = body.properties.clings && self.holders.iter().any(|it| it.is(start));
            if body.is_solved() {
                (row.friction, row.resistance) = (0.0, 0.0);
            }
            given = given.max(row.least - velocity.dot(contact.normal));
            solver.rows.push(row);
            sides.push(Side { contact, least: row.least, pushes: false });
        }
        (body.flight.path.position, body.flight.time) = (position, began);
        solver.start();
        let _ = (0..MOST_ITERATIONS).any(|_| solver.iterate() <= SOLVED * given);
        solver.read_impulses();
        for (side, row) in sides.iter_mut().zip(&solver.rows) {
            side.pushes = row.pulls || row.impulse > BALANCE * given;
        }
        let rim = if body.is_solved() { body.rim() } else { medium::rim_of(solver, place) };
        // Even if the solve did not converge, the ball must not enter a wall.
        let safe = project(solver.velocity(place), limits(&sides));
        let rubs = solver.rows.iter().map(|row| row.friction * row.impulse.abs());
        let grip = if body.state.spin.is_some() { 0.0 } else { rubs.sum() };
        let dry = grip + if body.is_solved() { 0.0 } else { body.own_forces().1 * span };
        Outcome { velocity: safe.map_or(velocity, |it| it.vector), rim, given, dry, floors, sides }
    }

    /// Zeroes the rounding error left in the velocity or spin of a ball that has stopped moving or spinning. Returns
    /// whether the ball's state will stay unchanged.
    fn stop_what_is_still(&self, body: &mut Body, end: &mut Outcome, span: f64) -> bool {
        let speeds = end.sides.iter().map(|side| side.contact.surface_velocity.length());
        let damping = self.medium.map_or(0.0, |medium| medium.damping);
        let balance = BALANCE * end.given;
        let ground = speeds.fold(end.floors[0].length(), f64::max);
        let noise = balance * (IMPLICIT_TIME / span).max(1.0)
            + DIRECTION_NOISE * ground
            + SETTLED * body.flight.slop * damping;
        let is_still = |first: DVec3, last: DVec3| {
            first.length() <= noise && last.distance(first).min(last.length()) <= balance
        };
        // The solve leaves a small residue of a motion that it has stopped, which would roll the ball away for ever.
        end.rim = if end.rim.length() <= balance { DVec3::ZERO } else { end.rim };
        end.velocity = if end.velocity.length() <= balance { Vector::ZERO } else { end.velocity };
        if is_still(body.rim(), end.rim) {
            end.rim = DVec3::ZERO;
            body.set_rim(DVec3::ZERO);
        }
        let (first, margin) = (body.flight.path.velocity, STICTION * end.dry);
        let sticks = first.length() <= margin * (IMPLICIT_TIME / span).max(1.0)
            && end.velocity.length() <= margin.max(first.length())
            && ground == 0.0;
        let stops = sticks || is_still(first.in_space(), end.velocity.in_space());
        if stops {
            (body.flight.path.velocity, end.velocity) = (Vector::ZERO, Vector::ZERO);
        }
        stops && end.rim == body.rim() && self.contacts.iter().all(|contact| !contact.moves)
    }

    /// Whether the ball is at rest relative to the world, to a wall that supports it, or to the floor.
    fn is_at_rest(&self, body: &Body, end: &Outcome) -> bool {
        let (velocity, radius) = (body.flight.path.velocity, body.flight.radius);
        // A ball that only twists on the spot counts as at rest.
        let holder = self.holders.first().map_or(Vector::ZERO, |it| it.normal);
        let turns_as = |turning: Angular, within: f64| {
            let differs = |rim: DVec3| {
                rim.with_axial((rim.axial() - turning * radius).untwisted(holder)).length()
            };
            let noise = if IS_3D { DIRECTION_NOISE * body.rim().length() } else { 0.0 };
            body.state.spin.is_none() || differs(body.rim()).max(differs(end.rim)) <= within + noise
        };
        let on_wall = |(start, side): (&WallContact, &Side)| {
            // A ball that cannot spin moves with its contact point.
            let arm = if body.state.spin.is_some() { radius } else { 0.0 };
            let carried = [start, &side.contact].map(|it| it.carrying_velocity(arm));
            let within = DIRECTIONLESS * end.given / IMPLICIT_TIME + start.noise;
            side.pushes
                && (start.moves || start.is_belt)
                && velocity.distance(carried[0]) <= within
                && end.velocity.distance(2.0 * carried[1] - carried[0]) <= within
                && turns_as(start.turning, within)
        };
        let on_floor = |medium: &Medium| {
            let within = DIRECTIONLESS * body.most_drag()
                + SETTLED * body.flight.slop * medium.damping
                + medium.floor_noise();
            medium.flows()
                && velocity.distance(end.floors[0]).max(end.velocity.distance(end.floors[1]))
                    <= within
                && turns_as(Angular::NONE, within)
        };
        (velocity == Vector::ZERO && end.velocity == Vector::ZERO && turns_as(Angular::NONE, 0.0))
            || self.contacts.iter().zip(&end.sides).any(on_wall)
            || self.medium.is_some_and(on_floor)
    }
}

fn limits(sides: &[Side]) -> impl Iterator<Item = Limit> + Clone {
    let limit = |(index, side): (usize, &Side)| Limit {
        index,
        normal: side.contact.normal,
        least: side.least,
    };
    sides.iter().enumerate().map(limit)
}

/// Applies a speed rule to the part of the velocity that the walls leave free: all of it, or the part along one wall.
fn obey_rule(rule: SpeedRule, velocity: &mut Vector, sides: &mut [Side]) {
    let ruled = rule.apply(*velocity);
    if ruled == *velocity {
        return;
    }
    for side in &mut *sides {
        side.pushes |=
            ruled.dot(side.contact.normal) < side.least - DIRECTION_NOISE * ruled.length();
    }
    let mut holding = sides.iter().filter(|side| side.pushes);
    let wanted = match (holding.next(), holding.next()) {
        (None, _) => ruled,
        (Some(&Side { contact: WallContact { normal, .. }, least, .. }), None) => {
            let slide = (ruled.length_squared() - least * least).max(0.0).sqrt();
            let heading = velocity.reject_from_normalized(normal).normalize_or_zero();
            normal * least + heading * slide
        }
        _ => return,
    };
    *velocity = project(wanted, limits(sides)).map_or(*velocity, |safe| safe.vector);
}

#[cfg(all(test, not(dim3)))]
mod tests {
    use bevy_math::vec2;

    use crate::shape::WallShape;
    use crate::step::Balls;
    use crate::testing::{Room, ball};

    #[test]
    fn damped_slide_on_a_rough_floor_stops_where_its_equation_says() {
        // dv/dt = −c v − μ g stops after t = ln(1 + c v / μ g) / c, and a distance of (v − μ g t) / c.
        let floor = WallShape::Segment(vec2(-99.0, 0.0), vec2(99.0, 0.0));
        let (room, time) =
            (Room::default().with(floor, 0.0, 0.5), libm::log(1.0 + 2.0 * 30.0 / 5.0) / 2.0);
        for steps in [4, 128] {
            let (mut balls, mut ball) =
                (Balls::default(), ball(1, vec2(0.0, 1.0), vec2(30.0, 0.0)));
            (ball.properties.damping, ball.properties.acceleration) = (2.0, vec2(0.0, -10.0));
            let id = balls.insert(ball);
            (0..steps).for_each(|_| balls.step(&room.context(2.0 / f64::from(steps))));
            let way = f64::from(balls.at(id).position().x);
            assert!(
                (way - (30.0 - 5.0 * time) / 2.0).abs() < 1e-3 && balls.at(id).state().at_rest,
                "{way}"
            );
        }
    }
}
