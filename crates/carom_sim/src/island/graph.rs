//! The balls of one island and their contacts, as rows for the solver.
//!
//! Contacts are speculative (Catto, "Continuous Collision", 2013): one with a gap g may close at
//! g / h in a substep of h, so it acts only if it would be reached.

use crate::Key;
use crate::body::{BallKind, Body, Relation, SpeedRule};
use crate::contact::{BlockingWalls, NOBODY, WallContact, WallView, pair, restitution_threshold};
use crate::contact_solver::{ContactSolver, Row, SpeedRow};
use crate::dimension::{Angular, Angular32, IS_3D, Linear, Rotary, Spatial, Vector};
use crate::geometry::{Bounds, PARALLEL, project};
use crate::solver::Instant;
use crate::tolerance::PARTED;
use crate::walls::PieceId;
use crate::{medium, motion, zone};

/// A ball has at most this many rows with balls that it overlaps by more than half. Only a heap that was spawned on one
/// spot has more.
const MOST_BURIED: usize = 6;
/// Two walls are a narrow wedge if their normals add up to less than this, about 6°.
const NARROW_WEDGE: f64 = 0.1;
/// This bit in a link's `part` marks the load of a wedge row.
const WEDGE: u16 = 1 << 15;
/// In `places`, marks a ball whose island has been solved.
const SOLVED: u32 = 0;

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Member {
    pub ball: u32,
    pub position: Vector,
    /// The velocity at the start of the substep.
    pub velocity: Vector,
    /// The velocity at the end of the substep, if there were no contact.
    pub free_velocity: Vector,
    pub free_rim: Angular,
    /// The velocity that the ball's acceleration and steering add.
    pub press: Vector,
}

/// What a row's first ball is in contact with.
#[derive(Clone, Copy, Debug)]
pub(super) enum Side {
    Wall {
        key: Key,
        part: u16,
        piece: PieceId,
        moves: bool,
        velocity: Vector,
    },
    /// `is_new` is set if the two balls had no contact in the last substep.
    Ball {
        is_new: bool,
        closing: f64,
    },
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Contact {
    pub side: Side,
    pub gap: f64,
    /// The gap is no more than rounding error.
    pub touches: bool,
    /// The warm start impulse, from the saved load.
    pub guess: f64,
}

#[derive(Debug, Default)]
pub(super) struct Graph {
    pub solver: ContactSolver,
    /// Indexed by place in the solver, so the first entry stands for the walls.
    pub members: Vec<Member>,
    /// One for each row.
    pub contacts: Vec<Contact>,
    pub least_radius: f64,
    /// The greatest speed that a row has to stop, or a force adds.
    pub given_speed: f64,
    /// The greatest speed of a wall or of an immovable ball.
    pub mover_speed: f64,
    /// How many saved loads have no row.
    pub stale_loads: isize,
    /// Each ball's place in `members`.
    places: Vec<u32>,
    /// What each ball's [`reach`] was as the substep began.
    margins: Vec<f64>,
    blocking: BlockingWalls,
    near: Vec<PieceId>,
}

/// How far beyond its radius a ball looks for contacts. If it reaches something further away, that is an impact.
#[inline]
pub(crate) fn reach(body: &Body, substep: f64) -> f64 {
    let mut speed = body.contact_speed(substep) + f64::from(body.scratch.steering);
    if body.state.in_island {
        speed += body.flight.path.velocity.length();
    }
    (speed * substep).min(body.flight.radius) + 2.0 * body.flight.slop
}

/// The speed at which a gap may close. Half a slop is left open, so that the gap counts as touching despite rounding.
#[inline]
fn closing_allowed(gap: f64, slop: f64, substep: f64) -> f64 {
    if gap > slop { (gap - 0.5 * slop) / substep } else { 0.0 }
}

/// Whether a solid ball slides along a wall, too slowly for a bounce.
#[inline]
fn creeps(body: &Body) -> bool {
    !body.state.in_island
        && body.properties.kind == BallKind::Solid
        && body.state.has(Relation::Support)
        && {
            let (speed, press) =
                (body.flight.path.velocity.length(), body.own_forces().0.narrow().length());
            speed > 0.0 && speed < restitution_threshold(press.into(), body.flight.slop)
        }
}

impl Graph {
    /// Indexes the balls for this substep.
    pub fn prepare(&mut self, at: &mut Instant, awake: &[u32]) {
        let substep = at.context.substep_length();
        self.places.resize(at.bodies.len(), NOBODY);
        self.margins.resize(at.bodies.len(), 0.0);
        for ball in awake.iter().map(|&ball| ball as usize) {
            let body = &mut at.bodies[ball];
            if body.flight.due <= at.now {
                medium::refresh(at.context, body);
            }
            self.places[ball] =
                if body.scratch.is_settled | body.scratch.is_tied { SOLVED } else { NOBODY };
            self.margins[ball] = reach(body, substep);
        }
        at.neighbours.awake.build(awake, |ball| {
            let flight = &at.bodies[ball].flight;
            let position = flight.path_from(at.now).position;
            (position, Bounds::around(position, flight.radius + self.margins[ball]))
        });
    }

    pub fn has_seen(&self, ball: u32) -> bool {
        self.places[ball as usize] != NOBODY
    }

    /// Grows an island from one ball to all that lie against it.
    pub fn gather(&mut self, at: &mut Instant, first: u32) {
        self.solver.clear();
        self.contacts.clear();
        self.members.clear();
        self.members.push(Member { ball: NOBODY, ..Member::default() });
        (self.least_radius, self.given_speed, self.mover_speed) = (f64::INFINITY, 0.0, 0.0);
        self.stale_loads = 0;
        self.admit(at, first);
        let mut found = core::mem::take(&mut at.neighbours.found);
        let mut place = 1;
        while let Some(&Member { ball, .. }) = self.members.get(place as usize) {
            let flight = &at.bodies[ball as usize].flight;
            let area =
                Bounds::around(flight.path.position, flight.radius + self.margins[ball as usize]);
            let near = at.neighbours.awake.in_box(&area, 0, &mut found);
            near.sort_unstable();
            let mut buried = 0;
            for &other in &*near {
                if self.places[other as usize] > place {
                    self.add_pair(at, place, other, &mut buried);
                }
                // Add a creeping neighbour to the island, so that it can be stopped if it only drifts in the pile.
                if self.places[other as usize] == NOBODY
                    && at.bodies[ball as usize].state.in_island
                    && creeps(&at.bodies[other as usize])
                {
                    self.admit(at, other);
                }
            }
            place += 1;
        }
        at.neighbours.found = found;
        self.members[1..].iter().for_each(|member| self.places[member.ball as usize] = SOLVED);
    }

    /// Adds a ball to the solver, with its forces applied and with its rows against walls. Returns its place.
    fn admit(&mut self, at: &mut Instant, ball: u32) -> u32 {
        let (body, substep) = (&mut at.bodies[ball as usize], at.until - at.now);
        if body.flight.due > at.now {
            motion::interrupt(at.context, body, at.now);
            body.flight.due = at.now;
        }
        body.scratch.contact_speed = body.contact_speed(at.context.substep_length()) as f32;
        let (velocity, gain) = (body.flight.path.velocity, body.own_forces().0 * substep);
        let mut member = Member {
            ball,
            position: body.flight.path.position,
            velocity,
            free_velocity: velocity,
            free_rim: body.rim().axial(),
            press: gain + body.steered_gain(),
        };
        let mut contacts: &[WallContact] = &[];
        let mut blocking = core::mem::take(&mut self.blocking);
        let view = WallView::new(at.context, &at.journal.damage);
        let is_free = body.state.anchor.is_none() && body.meets_balls();
        if is_free {
            contacts = blocking.find(view, body, self.margins[ball as usize]);
        }
        let place = if is_free && !body.is_immovable() {
            let place =
                medium::add_ball(&mut self.solver, body, body.inverse_mass(), substep, None);
            let bent: Vector = contacts.iter().map(|it| gain_on_curve(body, it, substep)).sum();
            self.solver.set_velocity(place, self.solver.velocity(place) + bent);
            if let SpeedRule::Constant(speed) | SpeedRule::AtMost(speed) = body.properties.speed {
                self.solver.speeds.push(SpeedRow::new(place, speed.into()));
            }
            place
        } else {
            let gain = if is_free { gain } else { Vector::ZERO };
            let slowed =
                (velocity + gain).move_towards(body.floor(), body.own_forces().1 * substep);
            let own =
                along_walls(if is_free { slowed } else { velocity }, contacts, body.flight.slop);
            let place = self.solver.add_ball(own, body.inverse_mass());
            if let Some(spin) = &body.state.spin {
                self.solver.add_spin(place, member.free_rim, spin.inertia());
            }
            self.mover_speed = self.mover_speed.max(own.length());
            contacts = &[];
            place
        };
        if at.context.walls.have_effects() && is_free && !body.is_immovable() {
            let (margin, edges) = (self.margins[ball as usize], &mut self.solver.edges);
            zone::add_edges(view, body, place, [margin, substep], &mut self.near, edges);
        }
        member.free_velocity = self.solver.velocity(place);
        self.given_speed = self.given_speed.max(member.free_rim.norm());
        self.places[ball as usize] = place;
        self.members.push(member);
        self.least_radius = self.least_radius.min(body.flight.radius);
        self.given_speed = self.given_speed.max(body.scratch.contact_speed.into());
        self.stale_loads +=
            body.state.links.iter().filter(|link| link.relation == Relation::Load).count() as isize;
        let first = self.solver.rows.len();
        contacts.iter().for_each(|contact| self.add_wall(place, body, contact, substep));
        self.add_wedge(first, body, substep);
        self.blocking = blocking;
        place
    }

    fn add_wall(&mut self, place: u32, body: &Body, contact: &WallContact, substep: f64) {
        let &WallContact { wall: key, gap, surface_velocity: velocity, moves, material, .. } =
            contact;
        let (part, closing) = (contact.rank.2 as u16, contact.closing(body.flight.path.velocity));
        let last = body.state.load(key, part);
        // A fast approach gets no row. It is handled as an exact impact, with the wall's full response.
        let impact = if last.is_some() { material.restitution * closing } else { closing };
        let threshold = f64::from(body.scratch.contact_speed) + body.steering_along(contact.normal);
        if impact > threshold && !body.state.has(Relation::Jam) {
            return;
        }
        self.given_speed = self.given_speed.max(closing);
        self.mover_speed = self.mover_speed.max(velocity.length());
        let mut row = Row::on_wall(place, body, contact);
        row.least -= closing_allowed(gap, body.flight.slop, substep);
        if let Some(link) = last {
            let saved = |force: Angular32, limit: f64| {
                Angular::widened(force) * substep * f64::from(limit > 0.0)
            };
            row.impulse = f64::from(link.force) * substep;
            row.friction_impulse = saved(link.friction, row.friction).untwisted(contact.normal);
            row.resistance_impulse = saved(link.resistance, row.resistance);
        }
        self.solver.rows.push(row);
        let side = Side::Wall { key, part, piece: contact.surface.0, moves, velocity };
        self.add_contact(side, gap, body.flight.slop);
    }

    /// Completes the row that was just pushed.
    #[inline]
    fn add_contact(&mut self, side: Side, gap: f64, slop: f64) {
        let guess = self.solver.rows.last().map_or(0.0, |row| row.impulse);
        self.stale_loads -= isize::from(guess > 0.0);
        self.contacts.push(Contact { side, gap, touches: gap <= PARTED * slop, guess });
    }

    /// Two walls that almost face each other hold a ball with impulses too large for iteration to reach. So this adds
    /// the sum of their rows, which states the same constraint directly. The ball's rows begin at `first`.
    fn add_wedge(&mut self, first: usize, body: &Body, substep: f64) {
        let rows = &self.solver.rows;
        let pairs = (first..rows.len()).flat_map(|b| (first..b).map(move |a| (a, b)));
        let wedges = pairs.filter_map(|(a, b)| {
            let sum = rows[a].normal + rows[b].normal;
            let length = sum.length();
            (PARALLEL..NARROW_WEDGE)
                .contains(&length)
                .then(|| (a, b, sum / length, (rows[a].least + rows[b].least) / length))
        });
        let Some((a, b, normal, least)) = wedges.max_by(|a, b| a.3.total_cmp(&b.3)) else { return };
        // If the wedge crushes the ball, the wall that advances is reported as the cause.
        let mut side = self.contacts[if rows[a].least >= rows[b].least { a } else { b }].side;
        let Side::Wall { key, part, .. } = &mut side else { return };
        *part ^= WEDGE;
        let impulse =
            body.state.load(*key, *part).map_or(0.0, |link| f64::from(link.force) * substep);
        self.solver.rows.push(Row { a: rows[a].a, b: 0, normal, least, impulse, ..Row::default() });
        self.add_contact(side, self.contacts[a].gap.max(self.contacts[b].gap), body.flight.slop);
    }

    fn add_pair(&mut self, at: &mut Instant, place: u32, other: u32, buried: &mut usize) {
        let (ball, substep) = (self.members[place as usize].ball as usize, at.until - at.now);
        let (body, partner) = (&at.bodies[ball], &at.bodies[other as usize]);
        let seen = pair::relative(body, partner, at.now);
        let (squared, radii) =
            (seen.position.length_squared(), body.flight.radius + partner.flight.radius);
        let farthest = radii + self.margins[ball] + self.margins[other as usize];
        if squared > farthest * farthest || squared == 0.0 || !pair::can_push(body, partner) {
            return;
        }
        let distance = squared.sqrt();
        let (gap, normal) = (distance - radii, seen.position / distance);
        let (closing, slop) =
            (-seen.velocity.dot(normal), body.flight.slop.max(partner.flight.slop));
        // Other contacts could turn either ball's whole velocity towards the other ball, but seldom do.
        let likely =
            pair::contact_speed(body, partner) + closing.max(0.0) + 0.5 * seen.velocity.length();
        let last = body.state.load(partner.key, 0).or_else(|| partner.state.load(body.key, 0));
        if last.is_none() && gap > likely * substep + slop {
            return;
        }
        let is_jammed = || body.state.has(Relation::Jam) || partner.state.has(Relation::Jam);
        let is_lasting = if body.state.in_island && partner.state.in_island {
            !pair::is_lively(body, partner, closing) || is_jammed()
        } else {
            closing.abs() <= pair::contact_speed(body, partner)
        };
        *buried += usize::from(distance < 0.5 * radii);
        if !is_lasting || (distance < 0.5 * radii && *buried > MOST_BURIED) {
            return;
        }
        let is_new = last.is_none() && closing > pair::contact_speed(body, partner) && !is_jammed();
        let mut row = Row {
            a: place,
            normal,
            impulse: last.map_or(0.0, |link| f64::from(link.force) * substep),
            ..Row::default()
        };
        if pair::are_rough(body, partner) {
            row.slip =
                (normal.cross_with(seen.velocity) - body.rim().axial() - partner.rim().axial())
                    .untwisted(normal);
            row.friction = pair::friction(body, partner, row.slip.norm());
            row.friction_impulse =
                last.filter(|_| row.friction > 0.0).map_or(Angular::NONE, |link| {
                    Angular::widened(link.friction).untwisted(normal) * substep
                });
        }
        let b = match self.places[other as usize] {
            NOBODY => self.admit(at, other),
            known => known,
        };
        self.given_speed = self.given_speed.max(closing);
        let least = -closing_allowed(gap, slop, substep);
        self.solver.rows.push(Row { b, least, ..row });
        self.add_contact(Side::Ball { is_new, closing }, gap, slop);
    }

    /// Gives the solver the free velocities again, for a new start.
    pub fn rewind(&mut self) {
        for (place, member) in (0..).zip(&self.members) {
            self.solver.set_velocity(place, member.free_velocity);
            self.solver.set_rim(place, member.free_rim);
        }
    }

    /// Like `rewind`, but also clears the warm start impulses.
    pub fn restart(&mut self) {
        self.rewind();
        self.solver.rows.iter_mut().for_each(Row::clear_impulses);
    }

    /// The ratio of the heaviest movable mass to the lightest.
    pub fn mass_ratio(&self) -> f64 {
        let inverses = (1..self.members.len() as u32).map(|place| self.solver.inverse_mass(place));
        let movable = inverses.filter(|&inverse| inverse > 0.0);
        movable.clone().fold(0.0, f64::max) / movable.fold(f64::INFINITY, f64::min)
    }

    /// By how much the solver's velocities differ, among the balls and from the walls.
    pub fn spread_of_speeds(&self) -> f64 {
        let balls = (1..self.members.len() as u32).map(|place| self.solver.velocity(place));
        let walls = self.contacts.iter().filter_map(|contact| match contact.side {
            Side::Wall { velocity, .. } => Some(velocity),
            Side::Ball { .. } => None,
        });
        let rims = (1..self.members.len() as u32).map(|place| self.solver.rim(place).norm());
        balls
            .chain(walls)
            .fold(Bounds::EMPTY, Bounds::including)
            .size()
            .max_element()
            .max(rims.fold(0.0, f64::max))
    }
}

/// The speed that a ball gains from sliding round the inside of a curve. The ball follows the curve through the
/// substep, so its acceleration a works along the tangent at the midpoint. That tangent has turned towards the normal n
/// by κ v h / 2, which adds (a·n) κ v h² / 2 to the speed. Without this, a row of balls would swing ever higher in a
/// bowl.
fn gain_on_curve(body: &Body, contact: &WallContact, substep: f64) -> Vector {
    let (velocity, normal) = (body.flight.path.velocity, contact.normal);
    let follows = contact.bend > 0.0
        && contact.gap <= body.flight.slop
        && contact.closing(velocity).abs() <= contact.threshold;
    if !follows {
        return Vector::ZERO;
    }
    let slide = (velocity - contact.surface_velocity).reject_from_normalized(normal);
    // On a tube, the path is less curved the more it runs along the axis.
    let curvature = if IS_3D {
        contact.curvature.min(contact.bend / slide.length_squared())
    } else {
        contact.curvature
    };
    slide * (body.own_forces().0.dot(normal) * curvature * 0.5 * substep * substep)
}

/// An immovable ball's velocity, without the parts that point into the walls that it touches.
fn along_walls(velocity: Vector, contacts: &[WallContact], slop: f64) -> Vector {
    let touching = contacts.iter().filter(|contact| contact.gap <= slop);
    let limits = touching.map(|contact| contact.speed_limit(0));
    project(velocity, limits).map_or(Vector::ZERO, |free| free.vector)
}
