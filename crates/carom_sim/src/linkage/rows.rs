//! A group in the solver of lasting contact.

use bevy_math::DVec2;

use super::group::Group;
use super::joint::{Joint, Kind, Line};
use crate::contact::{NOBODY, pair};
use crate::contact_solver::{ChainSolver, ContactSolver, LeverRow, Row};
use crate::solver::Instant;

/// A solve is done once a sweep changes no speed by this share of those in the problem.
const SOLVED: f64 = 1.0e-8;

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

    /// Begins a problem with no forces, in which the group has its velocities.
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

    /// The solver has its speed times its `scale`, so that it can be compared with a ball's.
    pub fn add_mechanism(&mut self, scale: f64, speed: f64, inertia: f64) -> u32 {
        self.solver.add_ball(DVec2::X * (speed * scale), scale * scale / inertia)
    }

    pub fn speed_of(&self, at: &Instant, group: &Group, mechanism: u32) -> f64 {
        let scale = at.context.walls.moving.mechanisms[mechanism as usize].scale();
        self.solver.velocity(group.place_of_mechanism(mechanism)).x / scale
    }

    /// The places of the balls that a joint can move.
    pub fn places(group: &Group, joint: &Joint) -> [u32; 2] {
        [0, 1].map(|end| if joint.line.moves[end] { group.place_of(joint.balls[end]) } else { 0 })
    }

    /// The row by which a joint opens at no less than `least`, with its friction.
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

    /// Adds the row of the joint of this rank.
    pub fn add(&mut self, at: &Instant, group: &Group, rank: usize, row: Row) {
        let joint = &group.joints[rank];
        if joint.mechanism == NOBODY {
            return self.add_rigid(rank, row);
        }
        let row = Row { b: group.place_of_mechanism(joint.mechanism), ..row };
        self.solver.levers.push(LeverRow::new(row, joint.line.arm / joint.scale(at.context)));
        self.sources[1].push(rank);
    }

    /// The same, as if its mechanism could not be moved.
    pub fn add_rigid(&mut self, rank: usize, row: Row) {
        self.solver.rows.push(row);
        self.sources[0].push(rank);
    }

    /// `speed` is the size of the changes that the problem asks for.
    pub fn solve(&mut self, at: &mut Instant, speed: f64) {
        let sweeps = self.chain.solve(&mut self.solver, SOLVED * speed);
        at.work.spend(sweeps as usize * (self.sources[0].len() + self.sources[1].len()) / 64);
    }

    /// Each row, with the rank of its joint.
    pub fn iter(&self) -> impl Iterator<Item = (usize, &Row)> + Clone {
        let rows = self.solver.rows.iter().chain(self.solver.levers.iter().map(|lever| &lever.row));
        self.sources.iter().flatten().copied().zip(rows)
    }
}
