//! Balls that lie on each other.
//!
//! Their impacts would never end, so at the start of each slice a contact solver with a fixed count
//! applies their gravity and finds velocities that keep them apart. They then fly straight, swept
//! against walls and struck by fast balls as any other.

mod solver;

use bevy_math::DVec2;

use crate::Key;
use crate::body::{Body, Link, Relation};
use crate::broad_phase::Neighbours;
use crate::contact::{BlockingWalls, Material, NOBODY, WallContact, WallView, pair};
use crate::geometry::Bounds;
use crate::motion;

/// The share of their radii by which balls may stay overlapped. Mending all of it would jitter.
const ALLOWED_OVERLAP: f64 = 0.03;
/// Equal discs touch at most six others, so this bounds only piles of overlapping ones.
const ROWS_PER_BALL: usize = 8;
/// Speeds, as shares of a ball's give, under which it counts as at rest, and is damped.
const RESTING: f64 = 0.1;
const CREEPING: f64 = 1.0;
/// The share of a creeping speed that is lost in a slice.
const DAMPING: f64 = 0.25;
/// A heap of this many balls gets all of the damping and the allowances, and a smaller one its share.
const LARGE: f64 = 100.0;
/// The place of a ball whose heap is done.
const SOLVED: u32 = 0;

#[derive(Clone, Copy, Debug)]
struct Member {
    ball: u32,
    inverse_mass: f64,
    velocity: DVec2,
    /// How far it is moved to mend overlaps. Before that, the sum of its last pushes.
    shift: DVec2,
    loaded: bool,
    /// Where its rows against walls begin and end.
    walls: (u32, u32),
}

#[derive(Clone, Copy, Debug)]
struct Row {
    /// Places in [`Heap::members`]. A wall is place 0.
    a: u32,
    b: u32,
    /// Towards `a`.
    normal: DVec2,
    /// Zero if the two meet too fast for the solver, and are only kept apart.
    mass: f64,
    /// The least speed of `a` from `b` along the normal.
    least: f64,
    push: f64,
    overlap: f64,
    /// The sum of two balls' radii.
    reach: f64,
}

/// What only a row against a wall has.
#[derive(Clone, Copy, Debug)]
struct Footing {
    row: u32,
    wall: Key,
    part: u16,
    material: Material,
    belt: f64,
    moves: bool,
    rub: f64,
}

#[derive(Debug, Default)]
pub(crate) struct Heap {
    members: Vec<Member>,
    /// Each ball's place in `members`.
    places: Vec<u32>,
    rows: Vec<Row>,
    footings: Vec<Footing>,
    rows_left: usize,
    up: DVec2,
    now: f64,
    blocking: BlockingWalls,
}

/// All that a ball can reach in a slice without an impact.
#[inline]
fn near(body: &Body, now: f64, dt: f64) -> Bounds {
    Bounds::around(
        body.flight.path_from(now).position,
        body.flight.radius + body.contact_speed() * dt,
    )
}

impl Heap {
    pub fn solve(
        &mut self,
        view: WallView,
        bodies: &mut [Body],
        neighbours: &mut Neighbours,
        [now, until]: [f64; 2],
    ) {
        let dt = until - now;
        if !bodies.iter().any(|body| body.state.in_island) {
            return;
        }

        bodies
            .iter_mut()
            .filter(|body| body.flight.due <= now)
            .for_each(|body| body.measure(view.context.dt));
        self.now = now;
        neighbours.index.build(bodies.len(), |id| {
            (bodies[id].flight.path_from(now).position, near(&bodies[id], now, dt))
        });
        self.places.clear();
        self.places.resize(bodies.len(), NOBODY);
        self.rows.clear();
        self.rows_left = ROWS_PER_BALL * bodies.len();
        for ball in 0..bodies.len() {
            if bodies[ball].state.in_island && self.places[ball] == NOBODY {
                self.start(ball as u32, &bodies[ball], dt);
                self.list_rows(view, bodies, neighbours, dt);
                self.warm_start();
                self.solve_speeds();
                self.store(bodies, dt);
            }
        }
    }

    /// Grows the heap from its first ball to all that lie against it.
    fn list_rows(
        &mut self,
        view: WallView,
        bodies: &mut [Body],
        neighbours: &mut Neighbours,
        dt: f64,
    ) {
        let mut blocking = core::mem::take(&mut self.blocking);
        let mut place = 1;
        while let Some(&Member { ball, inverse_mass, .. }) = self.members.get(place) {
            let body = &mut bodies[ball as usize];
            if body.flight.due > self.now {
                motion::interrupt(view.context, body, self.now);
                body.flight.due = self.now;
            }
            let first = self.footings.len() as u32;
            if inverse_mass > 0.0 && body.meets_balls() {
                self.add_walls(
                    place as u32,
                    body,
                    blocking.find(view, body, body.contact_speed() * dt),
                    dt,
                );
            }
            self.members[place].walls = (first, self.footings.len() as u32);
            let body = &bodies[ball as usize];
            if self.rows.len() < self.rows_left {
                let found = neighbours.in_box(&near(body, self.now, dt));
                found.sort_unstable();
                for &other in &*found {
                    if self.places[other as usize] > place as u32 {
                        self.add_pair(place as u32, body, other, &bodies[other as usize], dt);
                    }
                }
            }
            place += 1;
        }
        self.blocking = blocking;
    }

    fn store(&mut self, bodies: &mut [Body], dt: f64) {
        for row in self.rows.iter().filter(|row| row.b != 0 && row.push > 0.0) {
            self.members[row.a as usize].loaded = true;
            self.members[row.b as usize].loaded = true;
        }
        self.members[1..].iter().for_each(|member| self.places[member.ball as usize] = SOLVED);
        // What the solver leaves unsolved grows with the heap, and so does what is let pass.
        let size = self.size();
        let loaded = || {
            self.members
                .iter()
                .filter(|member| member.loaded)
                .map(|member| (member, &bodies[member.ball as usize]))
        };
        let quiet = loaded().all(|(member, body)| {
            member.velocity.length() <= size * RESTING * body.contact_speed()
        });
        let allowed = size * ALLOWED_OVERLAP;
        // A heap that a wall carries or stirs is not held back.
        let size = if self.footings.iter().any(|footing| footing.moves) { 0.0 } else { size };
        let asleep = quiet
            && self.footings.iter().all(|footing| !footing.moves)
            && loaded().all(|(_, body)| body.state.in_island)
            && loaded().next().is_some()
            && self.members[1..]
                .iter()
                .all(|member| bodies[member.ball as usize].flight.path.velocity == DVec2::ZERO)
            && self.rows.iter().all(|row| row.b == 0 || row.overlap <= 2.0 * allowed * row.reach);
        if asleep {
            // Nothing is changed, so the next slice finds the same, until something is disturbed.
            return self.members[1..]
                .iter()
                .for_each(|member| bodies[member.ball as usize].scratch.at_rest = true);
        }
        self.solve_shifts(allowed);
        for member in &self.members[1..] {
            let body = &mut bodies[member.ball as usize];
            body.state.links.retain(|link| link.relation != Relation::Load);
            body.state.in_island = member.loaded;
            // A loose ball in a gap would drift from side to side and keep the heap awake.
            let is_loose =
                !member.loaded && member.velocity.length() <= size * RESTING * body.contact_speed();
            if is_loose && size == 1.0 && body.state.anchor.is_none() {
                body.flight.path.velocity = DVec2::ZERO;
            }
            if !member.loaded || member.inverse_mass == 0.0 {
                continue;
            }
            // A heap that a wall squeezes has no solution, and must not be flung for it.
            let give = body.contact_speed();
            let most = 4.0 * give + body.properties.acceleration.as_dvec2().length() * dt;
            let velocity = body.flight.path.velocity
                + (member.velocity - body.flight.path.velocity).clamp_length_max(most);
            let speed = velocity.length();
            let kept = if speed <= size * RESTING * give {
                0.0
            } else if speed <= CREEPING * give {
                1.0 - size * DAMPING
            } else {
                1.0
            };
            body.flight.path.velocity = velocity * kept;
            body.scratch.at_rest = speed <= size.max(0.2) * RESTING * give;
            body.flight.path.position += self.safe_shift(member, give * dt);
        }
        // No true load exceeds a few times the weight of the whole heap.
        let weight = |member: &Member| {
            let properties = &bodies[member.ball as usize].properties;
            f64::from(properties.mass)
                * (properties.acceleration.as_dvec2().length() + f64::from(properties.drag))
        };
        let most = 8.0 * self.members[1..].iter().map(weight).sum::<f64>();
        let load = |other: Key, part: u16, row: &Row| Link {
            other,
            relation: Relation::Load,
            part,
            force: (row.push / dt).min(most) as f32,
        };
        for footing in &self.footings {
            let row = &self.rows[footing.row as usize];
            let body = &mut bodies[self.members[row.a as usize].ball as usize];
            if row.push > 0.0 && body.state.in_island {
                body.state.links.push(load(footing.wall, footing.part, row));
            }
        }
        for row in self.rows.iter().filter(|row| row.b != 0 && row.push > 0.0) {
            let [a, b] = [row.a, row.b].map(|place| self.members[place as usize].ball as usize);
            let a_is_held = bodies[a].properties.acceleration.as_dvec2().dot(row.normal) <= 0.0;
            let (upper, lower) = if a_is_held { (a, b) } else { (b, a) };
            let link = load(bodies[lower].key, 0, row);
            bodies[upper].state.links.push(link);
        }
    }
}

fn last_force(body: &Body, other: Key, part: u16) -> Option<f64> {
    let same =
        |link: &&Link| link.other == other && link.part == part && link.relation == Relation::Load;
    body.state.links.iter().find(same).map(|link| link.force.into())
}

impl Heap {
    /// From 0 for a lone ball to 1 for a large heap.
    fn size(&self) -> f64 {
        ((self.members.len() - 2) as f64 / LARGE).min(1.0)
    }

    fn start(&mut self, ball: u32, body: &Body, dt: f64) {
        self.rows_left = self.rows_left.saturating_sub(self.rows.len());
        self.rows.clear();
        self.footings.clear();
        self.members.clear();
        let (velocity, shift) = (DVec2::ZERO, DVec2::ZERO);
        self.members.push(Member {
            ball: NOBODY,
            inverse_mass: 0.0,
            velocity,
            shift,
            loaded: false,
            walls: (0, 0),
        });
        self.up = -body.properties.acceleration.as_dvec2().normalize_or_zero();
        self.place_of(ball, body, dt);
    }

    fn place_of(&mut self, ball: u32, body: &Body, dt: f64) -> u32 {
        if self.places[ball as usize] == NOBODY {
            self.places[ball as usize] = self.members.len() as u32;
            let mut velocity = body.flight.path_from(self.now).velocity;
            if body.state.anchor.is_none() {
                velocity += body.properties.acceleration.as_dvec2() * dt;
                if body.properties.drag > 0.0 {
                    velocity =
                        velocity.move_towards(DVec2::ZERO, f64::from(body.properties.drag) * dt);
                }
            }
            self.members.push(Member {
                ball,
                inverse_mass: body.inverse_mass(),
                velocity,
                ..self.members[0]
            });
        }
        self.places[ball as usize]
    }

    fn add_walls(&mut self, place: u32, body: &Body, contacts: &[WallContact], dt: f64) {
        for contact in contacts {
            let slow = contact.closing(body.flight.path.velocity).abs() <= body.contact_speed();
            let part = contact.rank.2 as u16;
            let belt = contact.surface_velocity.dot(contact.normal.perp());
            let (row, material) = (self.rows.len() as u32, contact.material);
            self.footings.push(Footing {
                row,
                wall: contact.wall,
                part,
                material,
                belt,
                moves: contact.moves,
                rub: 0.0,
            });
            self.rows.push(Row {
                a: place,
                b: 0,
                normal: contact.normal,
                mass: if slow { body.properties.mass.into() } else { 0.0 },
                least: contact.surface_velocity.dot(contact.normal)
                    - (contact.gap - body.flight.slop).max(0.0) / dt,
                push: last_force(body, contact.wall, part).filter(|_| slow).unwrap_or(0.0) * dt,
                overlap: -contact.gap,
                reach: 0.0,
            });
        }
    }

    fn add_pair(&mut self, place: u32, body: &Body, other: u32, partner: &Body, dt: f64) {
        let seen = pair::relative(body, partner, self.now);
        let offset = seen.position;
        let (distance, reach, give) = (
            offset.length(),
            body.flight.radius + partner.flight.radius,
            pair::shared_contact_speed(body, partner),
        );
        let inverse_mass = body.inverse_mass() + partner.inverse_mass();
        if distance > reach + give * dt
            || inverse_mass == 0.0
            || !pair::can_meet(body, partner)
            || !pair::are_solid(body, partner)
        {
            return;
        }
        let normal = if distance > 0.0 { offset / distance } else { DVec2::X };
        if seen.velocity.dot(normal).abs() > give {
            return;
        }
        let force = last_force(body, partner.key, 0).or_else(|| last_force(partner, body.key, 0));
        let b = self.place_of(other, partner, dt);
        self.rows.push(Row {
            a: place,
            b,
            normal,
            mass: inverse_mass.recip(),
            least: -(distance - reach).max(0.0) / dt,
            push: force.unwrap_or(0.0) * dt,
            overlap: reach - distance,
            reach,
        });
    }
}
