//! Plans a group's parabolas for one short tick.
//!
//! With n a joint's normal at the middle of the tick, and v and v′ the velocities at its start and end, the constraint
//! is (v + v′)·n ≥ 0. The joint's impulse then does no work, so a pendulum keeps its energy, and a rope keeps its
//! length to third order. This is the midpoint rule for constraints (Moreau, 1988).

use bevy_math::DVec2;

use super::group::Group;
use super::joint::{Joint, Kind, far_end};
use super::rail;
use super::rows::Rows;
use super::ties::Ties;
use crate::Key;
use crate::body::{Body, Link, Relation, SpeedRule, within_limit};
use crate::contact::{NOBODY, WallContact, WallView, sweep_surfaces};
use crate::contact_solver::{FloorRow, Friction, Row, SpeedRow};
use crate::geometry::{Limit, Parabola, project};
use crate::medium::{self, Medium};
use crate::solver::Instant;
use crate::tolerance::{
    BALANCE, CHATTER_TIME, FORCE_CHANGE, MOST_IMPLICIT_LEGS, ORBIT_ANGLE, REST_TIME, RIDE_ANGLE,
    STICTION, even_part,
};
use crate::walls::{Stage, SurfaceId, Tether, TetherKind};
use crate::{ending, zone};

/// A walker's coefficient of friction on the ground. With this, it reaches its wanted speed in 0.01 to 0.02 seconds.
const WALKING_GRIP: f64 = 16.0;
/// A speed counts as rest if it is below this fraction of the speed that the forces add in a tick.
const STILL: f64 = 10.0 * BALANCE;
/// The shortest tick that tension can ask for, in seconds. It is enough for the weight of about half a million links.
const TAUTEST_TICK: f64 = 1.0e-4;
/// Bisection steps in the search for the time at which a rope becomes taut, or a ball reaches a break in its rail.
const HALVINGS: u32 = 48;

/// Gives the group's balls their legs, and its mechanisms their motion. The joints must be measured, and not closing.
/// If the group `is_steady` and at rest, the result lasts through the substep.
pub(super) fn plan(
    at: &mut Instant,
    group: &mut Group,
    rows: &mut Rows,
    ties: &mut Ties,
    is_steady: bool,
) {
    let span = span(at, group, ties);
    let before = core::mem::take(&mut group.before);
    let mut tick = Tick { at, group, rows, ties, span, before, given: 0.0, is_steady };
    tick.before.clear();
    tick.before.extend(tick.group.joints.iter().map(|joint| (joint.line.holds, joint.line.gap)));
    tick.add_places();
    tick.group.measure(tick.at, 0.5 * span);
    if tick.add_rows() {
        tick.note_loads();
    }
    let is_still = tick.set_ways() & tick.set_legs();
    let lasts = if is_still && tick.is_steady { f64::INFINITY } else { span };
    tick.finish(tick.first_change(lasts));
    tick.group.before = tick.before;
}

fn tether<'a>(at: &Instant<'a>, joint: &Joint) -> Option<(usize, &'a Tether)> {
    let Kind::Tether(rank) = joint.kind else { return None };
    Some((rank as usize, &at.context.walls.moving.tethers[rank as usize]))
}

/// The change in a joint's opening speed for a unit of impulse.
fn inverse_mass(at: &Instant, joint: &Joint) -> f64 {
    let of_ball =
        |end: usize| f64::from(at.bodies[joint.balls[end] as usize].properties.mass).recip();
    let lever = joint.line.arm.dot(joint.line.normal);
    let mechanism = at.context.walls.moving.mechanisms.get(joint.mechanism as usize);
    (0..2).filter(|&end| joint.line.moves[end]).map(of_ball).sum::<f64>()
        + mechanism.map_or(0.0, |it| lever * lever / it.site.inertia)
}

/// The length of a tick in seconds, chosen so that nothing turns or swings far within it.
fn span(at: &Instant, group: &Group, ties: &Ties) -> f64 {
    let of_joint = |joint: &Joint| {
        let Some((rank, tether)) = tether(at, joint) else {
            return if joint.kind == Kind::Pair { ORBIT_ANGLE } else { RIDE_ANGLE }
                / joint.line.turning;
        };
        let least =
            if matches!(tether.kind, TetherKind::Spring { .. }) { 0.0 } else { TAUTEST_TICK };
        let stiffness = match tether.kind {
            TetherKind::Spring { stiffness, damping } => {
                let damped = 0.25 * f64::from(damping * damping) * inverse_mass(at, joint);
                f64::from(stiffness).max(damped) / (FORCE_CHANGE * FORCE_CHANGE)
            }
            // A taut link swings sideways like a spring of stiffness T / L. A longer tick would amplify this.
            _ => 2.0 * f64::from(ties.tensions[rank].abs() / tether.length.max(ties.radii[rank])),
        };
        (ORBIT_ANGLE / joint.line.turning)
            .min((stiffness * inverse_mass(at, joint)).sqrt().recip().max(least))
    };
    let of_mechanism =
        |&it: &u32| at.context.walls.moving.mechanisms[it as usize].longest(at.context.dt);
    let all = group.joints.iter().map(of_joint).chain(group.mechanisms.iter().map(of_mechanism));
    let longest = all.fold(REST_TIME, f64::min).max(at.context.dt / MOST_IMPLICIT_LEGS);
    even_part(at.until - at.now, longest).max(CHATTER_TIME)
}

struct Tick<'a, 'b> {
    at: &'a mut Instant<'b>,
    group: &'a mut Group,
    rows: &'a mut Rows,
    ties: &'a mut Ties,
    span: f64,
    /// For each joint at the start of the tick: whether it is active, and its gap.
    before: Vec<(bool, f64)>,
    /// The greatest speed that any force adds in this tick.
    given: f64,
    /// Nothing outside the group moves it.
    is_steady: bool,
}

impl Tick<'_, '_> {
    fn add_places(&mut self) {
        self.rows.clear();
        let (context, span, solver) = (self.at.context, self.span, &mut self.rows.solver);
        for &ball in &self.group.members {
            let body = &mut self.at.bodies[ball as usize];
            let (Parabola { position, velocity, .. }, mut floors) =
                (body.flight.path, [DVec2::ZERO; 2]);
            if let Some(medium) = Medium::around(context, body) {
                body.flight.path.position += velocity * (0.5 * span);
                medium.impose(body, 0.5 * span);
                body.flight.path.position = position;
                floors = [0.0, span].map(|time| medium.floor_at(position + velocity * time, time));
                self.is_steady &= !medium.flows() && context.walls.wells().is_empty();
            }
            let mass = f64::from(body.properties.mass);
            let place = medium::add_ball(solver, body, mass.recip(), span, Some(floors));
            if let SpeedRule::Constant(speed) | SpeedRule::AtMost(speed) = body.properties.speed {
                solver.speeds.push(SpeedRow::new(place, speed.into()));
            }
            if context.walls.have_effects() {
                let (view, reach) =
                    (WallView::new(context, &self.at.journal.damage), body.linked_gap());
                zone::add_edges(
                    view,
                    body,
                    place,
                    [reach, span],
                    &mut self.group.near,
                    &mut solver.edges,
                );
            }
            self.given = self.given.max(
                solver.velocity(place).distance(velocity)
                    + STICTION / STILL * body.most_drag() * span,
            );
        }
        for &place in &self.group.mechanisms {
            let mechanism = &context.walls.moving.mechanisms[place as usize];
            let (Stage { travel, speed, .. }, scale) =
                (context.ways[place as usize].stage(self.at.now).0, mechanism.scale());
            let (inertia, force) = mechanism.over([travel, speed], span);
            let place = self.rows.add_mechanism(scale, speed + force * span / inertia, inertia);
            if mechanism.law.friction > 0.0 {
                let drag =
                    Friction::new(mechanism.law.friction * span * scale / inertia, DVec2::ZERO);
                self.rows.solver.floors.push(FloorRow { place, drag, ..FloorRow::default() });
            }
        }
    }

    /// Adds the joints' rows and solves them. Returns false if there is no solution, so the impulses are meaningless.
    fn add_rows(&mut self) -> bool {
        let mut fastest = 0.0_f64;
        for rank in 0..self.group.joints.len() {
            let (joint, (holds, gap)) = (self.group.joints[rank], self.before[rank]);
            let line = joint.line;
            let is_driven = matches!(joint.kind, Kind::Wall(it) if self.group.contacts[it as usize].until.is_finite());
            self.is_steady &= line.carried == DVec2::ZERO
                && !is_driven
                && (joint.balls[1] == NOBODY || line.moves == [true; 2]);
            self.add_spring(&joint);
            if !holds {
                continue;
            }
            // A remaining gap halves in each tick, down to a size at which rounding still leaves the contact touching.
            let slop = self.at.bodies.get(joint.balls[0] as usize).map_or(0.0, |it| it.flight.slop);
            let room = if line.pulls { 0.0 } else { (gap - 0.5 * slop).max(0.0) };
            let mut row = Rows::row(self.at, self.group, &joint, line.closing() - room / self.span);
            let grip = self.grip(&joint, &mut row);
            self.guess(&joint, &mut row);
            fastest = fastest.max(line.closing().abs());
            match grip {
                Some(most) => self.rows.add_ground(self.at, self.group, rank, row, most),
                None => self.rows.add(self.at, self.group, rank, row),
            }
        }
        self.rows.solve(self.at, self.group, self.given + fastest + self.creep())
    }

    fn creep(&self) -> f64 {
        let mechanisms = self
            .group
            .mechanisms
            .iter()
            .map(|&it| &self.at.context.walls.moving.mechanisms[it as usize]);
        mechanisms.map(|it| it.creep() * it.scale()).fold(0.0, f64::max)
    }

    /// Applies a spring's force as measured at mid-tick, which is the leapfrog rule. Damping never reverses the motion,
    /// and the stiffness is capped at what the shortest tick can handle.
    fn add_spring(&mut self, joint: &Joint) {
        let Some((rank, &Tether { kind: TetherKind::Spring { stiffness, damping }, .. })) =
            tether(self.at, joint)
        else {
            return;
        };
        let (line, span, inverse) = (joint.line, self.span, inverse_mass(self.at, joint));
        let stiffness = f64::from(stiffness).min(0.25 / (inverse * span * span));
        let damped = f64::from(damping) * span * inverse;
        let damping = f64::from(damping) / (1.0 + 0.5 * damped).max(damped);
        let force = damping * line.closing() - stiffness * line.gap;
        let (impulse, solver) = (line.normal * (force * span), &mut self.rows.solver);
        let mut push = |place: u32, impulse: DVec2| {
            solver
                .set_velocity(place, solver.velocity(place) + impulse * solver.inverse_mass(place));
        };
        let [a, b] = Rows::places(self.group, joint);
        push(a, impulse);
        push(b, -impulse);
        if joint.mechanism != NOBODY {
            let lever = line.arm.dot(impulse) / joint.scale(self.at.context);
            push(self.group.place_of_mechanism(joint.mechanism), DVec2::NEG_X * lever);
        }
        self.given = self.given.max(force.abs() * span * inverse);
        note(&mut self.ties.tensions[rank], force);
    }

    /// Adds the friction by which a walker drives itself along its ground, and pushes that ground back. Returns the
    /// greatest impulse that this friction may apply.
    fn grip(&self, joint: &Joint, row: &mut Row) -> Option<f64> {
        let body = self
            .at
            .bodies
            .get(joint.balls[0] as usize)
            .filter(|_| matches!(joint.kind, Kind::Wall(_)))?;
        let walk = body.state.walk.as_deref().filter(|it| it.can_stand_on(row.normal))?;
        row.friction = WALKING_GRIP;
        row.tangent_speed += walk.wanted.as_dvec2().dot(walk.up.perp()) / row.normal.dot(walk.up);
        Some(
            WALKING_GRIP
                * f64::from(body.properties.mass)
                * body.own_forces().0.length()
                * self.span,
        )
    }

    /// The key under which a contact's force is saved, in the links of its first ball.
    fn load_of(&self, joint: &Joint) -> Option<(Key, u16)> {
        match joint.kind {
            Kind::Wall(rank) => {
                Some(&self.group.contacts[rank as usize]).map(|it| (it.wall, it.rank.2 as u16))
            }
            Kind::Pair => Some((self.at.bodies[joint.balls[1] as usize].key, 0)),
            _ => None,
        }
    }

    /// Warm-starts a row with the force of the last tick.
    fn guess(&self, joint: &Joint, row: &mut Row) {
        let saved = |(other, part): (Key, u16)| {
            self.at.bodies[joint.balls[0] as usize].state.load(other, part)
        };
        if let Some((rank, _)) = tether(self.at, joint) {
            row.impulse = f64::from(self.ties.tensions[rank]) * self.span;
        } else if let Some(link) = self.load_of(joint).and_then(saved) {
            row.impulse = f64::from(link.force) * self.span;
            row.friction_impulse =
                f64::from(link.friction) * self.span * f64::from(row.friction > 0.0);
        }
    }

    /// Saves the forces for the next tick, and which walls support each ball.
    fn note_loads(&mut self) {
        for (joint, _) in self.group.joints.iter().zip(&self.before).filter(|it| !it.1.0) {
            if let Some((rank, Tether { kind: TetherKind::Rope | TetherKind::Rod, .. })) =
                tether(self.at, joint)
            {
                self.ties.tensions[rank] = 0.0;
            }
        }
        let mut loads = core::mem::take(&mut self.group.loads);
        for (rank, row) in self.rows.iter() {
            let joint = &self.group.joints[rank];
            if let Some((rank, _)) = tether(self.at, joint) {
                note(&mut self.ties.tensions[rank], row.impulse / self.span);
            } else if let (Kind::Buffer(rank, piece, end), true) = (joint.kind, row.impulse > 0.0) {
                // The ball is pressed into a corner of its rail, so the next tick tries the piece beyond the corner.
                let rail = self.at.context.walls.moving.tethers[rank as usize].rail();
                self.ties.spots[rank as usize].0 =
                    rail.and_then(|it| it.beyond(piece, end)).unwrap_or(piece);
            } else if let Some((other, part)) = self.load_of(joint).filter(|_| row.impulse > 0.0) {
                let saved = self.at.bodies[joint.balls[0] as usize].state.load(other, part);
                let mut link =
                    saved.copied().unwrap_or(Link { part, ..Link::new(other, Relation::Load) });
                if note(&mut link.force, row.impulse / self.span) {
                    link.friction = (row.friction_impulse / self.span) as f32;
                }
                loads.push((joint.balls[0], link, joint.kind != Kind::Pair));
            }
        }
        for &ball in &self.group.members {
            let state = &mut self.at.bodies[ball as usize].state;
            state.links.retain(|link| !matches!(link.relation, Relation::Load | Relation::Support));
        }
        for (ball, link, is_wall) in loads.drain(..).filter(|it| self.group.has_ball(it.0)) {
            let state = &mut self.at.bodies[ball as usize].state;
            state.links.push(link);
            is_wall.then(|| state.link(link.other, Relation::Support));
        }
        self.group.loads = loads;
    }

    fn noise(&self) -> f64 {
        (STILL * self.given).max(self.creep())
    }

    /// Returns whether the mechanisms are all still.
    fn set_ways(&mut self) -> bool {
        let (context, noise, mut is_still) = (self.at.context, self.noise(), true);
        for &place in &self.group.mechanisms {
            let (mechanism, way) =
                (&context.walls.moving.mechanisms[place as usize], &context.ways[place as usize]);
            let Stage { travel, mut speed, .. } = way.stage(self.at.now).0;
            let mut end = self.rows.speed_of(self.at, self.group, place);
            for (side, _) in mechanism.stops_at(travel) {
                // Even if the solve did not converge, the mechanism stays within its stops.
                speed = side * (side * speed).min(0.0);
                end = side * (side * end).min(-side * speed);
            }
            if speed.abs().max(end.abs()) * mechanism.scale() <= noise {
                (speed, end) = (0.0, 0.0);
            }
            is_still &= speed == 0.0 && end == 0.0;
            way.hold(Stage::new(self.at.now, [travel, speed, (end - speed) / self.span]));
        }
        is_still
    }

    /// Returns whether the balls are all still.
    fn set_legs(&mut self) -> bool {
        let (noise, mut is_still) = (self.noise(), true);
        let mut walls = core::mem::take(&mut self.group.limits);
        walls.clear();
        for (rank, row) in self.rows.iter() {
            let joint = &self.group.joints[rank];
            if let Kind::Wall(index) = joint.kind {
                let speed = (joint.mechanism != NOBODY)
                    .then(|| self.rows.speed_of(self.at, self.group, joint.mechanism));
                let least = row.least + joint.line.arm.dot(row.normal) * speed.unwrap_or(0.0);
                walls.push((
                    joint.balls[0],
                    Limit { index: index as usize, normal: row.normal, least },
                ));
            }
        }
        walls.sort_by_key(|wall| wall.0);
        for &ball in &self.group.members {
            if !self.at.bodies[ball as usize].flies() {
                continue;
            }
            let (place, own) =
                (self.group.place_of(ball), &walls[walls.partition_point(|it| it.0 < ball)..]);
            let limits = own.iter().take_while(|it| it.0 == ball).map(|it| it.1);
            let mut end = within_limit(self.rows.solver.velocity(place));
            // The solver enforces only the upper limit of the ball's speed rule.
            if end.length() > noise {
                end = self.at.bodies[ball as usize].properties.speed.apply(end);
            }
            // Even if the solve did not converge, the ball must enter no wall, or at least no static wall.
            let still = limits.clone().filter(|it| !self.group.contacts[it.index].moves);
            let mut end = project(end, limits)
                .or_else(|| project(end, still))
                .map_or(DVec2::ZERO, |it| it.vector);
            let (body, mut rim) =
                (&mut self.at.bodies[ball as usize], medium::rim_of(&self.rows.solver, place));
            if body.flight.path.velocity.length().max(end.length()) <= noise {
                (body.flight.path.velocity, end) = (DVec2::ZERO, DVec2::ZERO);
            }
            if body.rim().length().max(rim.length()) <= noise {
                rim = Default::default();
                body.set_rim(rim);
            }
            body.flight.path.acceleration = (end - body.flight.path.velocity) / self.span;
            body.scratch.at_rest = body.flight.path.travel(self.span) == 0.0 && rim.length() == 0.0;
            is_still &= body.scratch.at_rest;
            if let Some(spin) = &mut body.state.spin {
                (spin.leg.rate, spin.leg.is_solved) = ((rim - spin.leg.rim) / self.span, true);
            }
        }
        self.group.limits = walls;
        is_still
    }

    /// The seconds until a mechanism reaches a stop, a slack rope becomes taut, or a ball reaches a break in its rail.
    /// The result is at most `lasts`.
    fn first_change(&self, mut lasts: f64) -> f64 {
        let Instant { context, now, ref bodies, .. } = *self.at;
        for &place in &self.group.mechanisms {
            let stage = context.ways[place as usize].stage(now).0;
            lasts = lasts.min(context.walls.moving.mechanisms[place as usize].time_to_stop(&stage));
        }
        for (joint, &(holds, gap)) in self.group.joints.iter().zip(&self.before) {
            let (Kind::Tether(rank) | Kind::Rail(rank, _)) = joint.kind else { continue };
            let tether = &context.walls.moving.tethers[rank as usize];
            let (body, other) =
                (&bodies[joint.balls[0] as usize], bodies.get(joint.balls[1] as usize));
            let place = |wait: f64| body.flight.path_from(now + wait).position;
            let has_changed = |wait: f64| match (joint.kind, tether.rail()) {
                (Kind::Rail(_, piece), Some(rail)) => {
                    rail::passes_break(rail, piece, [0.0, wait].map(place), body.flight.slop)
                }
                _ => {
                    let distance =
                        || far_end(context, tether, other, now + wait)[0].distance(place(wait));
                    let is_slack = tether.kind == TetherKind::Rope && !holds && gap > 0.0;
                    is_slack && distance() >= tether.length_at(now + wait, body.properties.radius)
                }
            };
            let mut times = [0.0, lasts.min(self.span)];
            if has_changed(times[1]) {
                for _ in 0..HALVINGS {
                    let middle = 0.5 * (times[0] + times[1]);
                    times[usize::from(has_changed(middle))] = middle;
                }
                lasts = times[1];
            }
        }
        lasts
    }

    /// Lets the mechanisms move freely from the end of the tick, and sweeps the balls' legs.
    fn finish(&mut self, lasts: f64) {
        let (&mut Instant { context, now, until, .. }, group) = (&mut *self.at, &mut *self.group);
        // If only a rounding error of the substep is left, it does not get a tick of its own.
        let end =
            if lasts < until - now - CHATTER_TIME * CHATTER_TIME { now + lasts } else { until };
        for &place in &group.mechanisms {
            context.ways[place as usize].release(
                &context.walls.moving.mechanisms[place as usize],
                end,
                context.dt,
            );
        }
        for &ball in &group.members {
            let body = &mut self.at.bodies[ball as usize];
            if !body.flies() {
                continue;
            }
            let own = &group.limits[group.limits.partition_point(|it| it.0 < ball)..];
            let walls =
                || own.iter().take_while(|it| it.0 == ball).map(|it| &group.contacts[it.1.index]);
            note_footings(body, walls());
            (body.scratch.is_linked, body.flight.due, body.flight.strikes) = (true, end, false);
            ending::cut_short(body);
            let is_free = |surface: SurfaceId| walls().all(|it| it.surface != surface);
            let view = WallView::new(context, &self.at.journal.damage);
            if let Some(touch) = sweep_surfaces(view, body, &mut group.near, is_free) {
                (body.flight.due, body.flight.strikes) = (touch, true);
            }
            self.at.journal.trace(body);
        }
    }
}

/// Updates a saved force, unless the change is only rounding. A resting state must not change from step to step.
fn note(saved: &mut f32, force: f64) -> bool {
    let force = force.clamp(-f64::from(f32::MAX), f32::MAX.into());
    let is_new = (force - f64::from(*saved)).abs() > BALANCE * force.abs();
    *saved = if is_new { force as f32 } else { *saved };
    is_new
}

fn note_footings<'a>(body: &mut Body, walls: impl Iterator<Item = &'a WallContact>) {
    let (velocity, leaving) = (body.flight.path.velocity, body.own_forces().0.length() * REST_TIME);
    if let Some(walk) = body.state.walk.as_deref_mut() {
        walk.let_go(true);
        for wall in walls.filter(|it| it.closing(velocity) >= -leaving.max(it.threshold)) {
            walk.touch(wall.wall, [wall.normal, wall.surface_velocity], false);
        }
    }
}
