//! Turns a group's joints into rows of the contact solver, and solves them.

use bevy_math::DVec2;

use super::group::Group;
use super::joint::{Joint, Kind, Line};
use crate::body::Relation;
use crate::contact::{NOBODY, pair};
use crate::contact_solver::{ChainSolver, ContactSolver, LeverRow, Row};
use crate::response;
use crate::solver::Instant;
use crate::tolerance::{CRUSH_RATIO, SQUEEZED};

/// A solve has converged once an iteration changes no speed by this fraction of the speeds in the problem.
const SOLVED: f64 = 1.0e-8;
/// If the last iteration still changes a speed by this fraction, the problem has no solution.
const UNSOLVED: f64 = 0.01;

#[derive(Debug, Default)]
pub(super) struct Rows {
    pub solver: ContactSolver,
    chain: ChainSolver,
    /// The joint of each of the solver's rows, and of each of its levers.
    sources: [Vec<usize>; 2],
}

impl Rows {
    pub fn clear(&mut self) {
        self.solver.clear();
        self.sources.iter_mut().for_each(Vec::clear);
    }

    /// Starts an impact problem: the group has its current velocities, and no forces act.
    pub fn at_an_instant(&mut self, at: &Instant, group: &Group) {
        self.clear();
        for body in group.members.iter().map(|&ball| &at.bodies[ball as usize]) {
            let place = self
                .solver
                .add_ball(body.flight.path.velocity, f64::from(body.properties.mass).recip());
            body.state
                .spin
                .iter()
                .for_each(|spin| self.solver.add_spin(place, body.rim().z, spin.inertia()));
        }
        for &place in &group.mechanisms {
            let mechanism = &at.context.walls.moving.mechanisms[place as usize];
            let speed = at.context.ways[place as usize].stage(at.now).0.speed;
            self.add_mechanism(mechanism.scale(), speed, mechanism.site.inertia);
        }
    }

    /// Adds a mechanism. The solver holds its speed times `scale`, so that it is comparable with a ball's speed.
    pub fn add_mechanism(&mut self, scale: f64, speed: f64, inertia: f64) -> u32 {
        self.solver.add_ball(DVec2::X * (speed * scale), scale * scale / inertia)
    }

    pub fn speed_of(&self, at: &Instant, group: &Group, mechanism: u32) -> f64 {
        let scale = at.context.walls.moving.mechanisms[mechanism as usize].scale();
        self.solver.velocity(group.place_of_mechanism(mechanism)).x / scale
    }

    /// The solver indices of the balls that a joint can move.
    pub fn places(group: &Group, joint: &Joint) -> [u32; 2] {
        [0, 1].map(|end| if joint.line.moves[end] { group.place_of(joint.balls[end]) } else { 0 })
    }

    /// The row that makes a joint open at a speed of at least `least`, with its friction.
    pub fn row(at: &Instant, group: &Group, joint: &Joint, least: f64) -> Row {
        let (Line { normal, carried, pulls, velocity, .. }, [a, b]) =
            (joint.line, Self::places(group, joint));
        let rough = match joint.kind {
            Kind::Wall(rank) => {
                Row::on_wall(a, &at.bodies[joint.balls[0] as usize], &group.contacts[rank as usize])
            }
            Kind::Pair => {
                let [a, b] = joint.balls.map(|ball| &at.bodies[ball as usize]);
                let slip = velocity.dot(normal.perp()) - a.rim().z - b.rim().z;
                Row { friction: pair::friction(a, b, slip.abs()), ..Row::default() }
            }
            _ => Row::default(),
        };
        let (least, tangent_speed) = (least + carried.dot(normal), carried.dot(normal.perp()));
        Row { a, b, normal, least, pulls, tangent_speed, ..rough }
    }

    /// Adds the row of the joint with index `rank`.
    pub fn add(&mut self, at: &Instant, group: &Group, rank: usize, row: Row) {
        let joint = &group.joints[rank];
        if joint.mechanism == NOBODY {
            return self.add_rigid(rank, row);
        }
        let row = Row { b: group.place_of_mechanism(joint.mechanism), ..row };
        self.solver.levers.push(LeverRow::new(row, joint.line.arm / joint.scale(at.context)));
        self.sources[1].push(rank);
    }

    /// As `add`, but treats the joint's mechanism as immovable.
    pub fn add_rigid(&mut self, rank: usize, row: Row) {
        self.solver.rows.push(row);
        self.sources[0].push(rank);
    }

    /// Adds a walker's row on the ground. Its friction is capped, or in a wedge it would press itself in without limit.
    pub fn add_ground(
        &mut self,
        at: &Instant,
        group: &Group,
        rank: usize,
        row: Row,
        most_grip: f64,
    ) {
        if group.joints[rank].mechanism == NOBODY {
            self.solver.levers.push(LeverRow::new(row, DVec2::ZERO));
            self.sources[1].push(rank);
        } else {
            self.add(at, group, rank, row);
        }
        self.solver.levers.last_mut().into_iter().for_each(|it| it.most_grip = most_grip);
    }

    /// `speed` is the size of the velocity changes that the problem needs. Returns false if there is no solution.
    pub fn try_to_solve(&mut self, at: &mut Instant, speed: f64) -> bool {
        let (sweeps, change) = self.chain.solve(&mut self.solver, SOLVED * speed);
        at.work.spend(sweeps as usize * (self.sources[0].len() + self.sources[1].len()) / 64);
        change <= UNSOLVED * speed
    }

    /// Applies `change` to each row, and solves again from zero impulses.
    pub fn solve_again(
        &mut self,
        at: &mut Instant,
        speed: f64,
        mut change: impl FnMut(&mut Instant, usize, &mut Row),
    ) -> bool {
        let ContactSolver { rows, levers, .. } = &mut self.solver;
        let rows = rows.iter_mut().chain(levers.iter_mut().map(|lever| &mut lever.row));
        for (&rank, row) in self.sources.iter().flatten().zip(rows) {
            row.clear_impulses();
            change(at, rank, row);
        }
        self.chain.rewind(&mut self.solver);
        self.try_to_solve(at, speed)
    }

    /// As [`Self::try_to_solve`], but if there is no solution, it first retries without friction. If that fails too,
    /// the kinematic walls that close on a ball crush it.
    pub fn solve(&mut self, at: &mut Instant, group: &Group, speed: f64) -> bool {
        let advance = |rank: usize| match group.joints[rank] {
            Joint { kind: Kind::Wall(it), mechanism: NOBODY, .. } => {
                group.contacts[it as usize].advance()
            }
            _ => 0.0,
        };
        let fastest = self.iter().map(|it| advance(it.0)).fold(0.0, f64::max);
        let shoots_out = |rows: &Self| {
            let change =
                |(place, free): (u32, &(DVec2, f64))| rows.solver.velocity(place).distance(free.0);
            fastest > 0.0
                && (0..)
                    .zip(rows.chain.free())
                    .any(|it| change(it) > CRUSH_RATIO * (fastest + speed))
        };
        let is_rough = self.iter().any(|it| it.1.friction > 0.0);
        let is_solved = self.try_to_solve(at, speed)
            || (is_rough && self.solve_again(at, speed, |_, _, row| row.friction = 0.0));
        if fastest == 0.0 || (is_solved && !shoots_out(self)) {
            return is_solved;
        }
        self.solve_again(at, speed, |at, rank, row| {
            if let (Kind::Wall(it), true) = (group.joints[rank].kind, advance(rank) > 0.0) {
                let (body, wall) = (
                    &mut at.bodies[group.joints[rank].balls[0] as usize],
                    group.contacts[it as usize].wall,
                );
                let room = advance(rank) * at.context.dt + SQUEEZED * body.flight.radius;
                response::give_way(at.journal, body, wall, Relation::Through, room);
                row.lift();
            }
        })
    }

    /// The energy that the last solve added, beyond the work done by things that it cannot move. It is given as a
    /// fraction of the sum of the sizes of all energy terms.
    pub fn gain(&self, group: &Group) -> f64 {
        let (mut gain, mut size) = (0.0, f64::MIN_POSITIVE);
        let mut add = |work: f64| (gain, size) = (gain + work, size + work.abs());
        for (place, &(velocity, rim)) in (0..).zip(self.chain.free()).skip(1) {
            let (end, end_rim) = (self.solver.velocity(place), self.solver.rim(place));
            let inverse = self.solver.inverse_mass(place);
            add(0.5 * end.length_squared() / inverse);
            add(-0.5 * velocity.length_squared() / inverse);
            if rim != end_rim {
                add(0.5 * (end_rim * end_rim - rim * rim) / self.solver.inverse_inertia(place));
            }
        }
        for (rank, row) in self.iter() {
            let impulse = row.normal * row.impulse + row.normal.perp() * row.friction_impulse;
            add(-impulse.dot(group.joints[rank].line.carried)
                - row.resistance_impulse * row.carried_rim);
        }
        gain / size
    }

    /// Each row, with the index of its joint.
    pub fn iter(&self) -> impl Iterator<Item = (usize, &Row)> + Clone {
        let rows = self.solver.rows.iter().chain(self.solver.levers.iter().map(|lever| &lever.row));
        self.sources.iter().flatten().copied().zip(rows)
    }
}
