//! Decides how long to iterate on an island, and when to solve it directly.

use super::balance::Balance;
use super::crush::CrushTest;
use super::graph::Graph;
use crate::contact_solver::DirectSolver;
use crate::geometry::Bounds;
use crate::solver::Instant;
use crate::tolerance::DEEPEST_SINK;

/// A solve is exact once a sweep changes no speed by more than this fraction of the input speeds.
const EXACT: f64 = 1.0e-8;
/// After this many iterations, a solve that is not exact may stop at `NEAR_ENOUGH`.
const FEW_ITERATIONS: u32 = 24;
/// A solve is close enough once a sweep's change is this fraction of the speeds within the island. The next solve
/// starts where this one ends, so the error falls with the speeds, and is zero at rest.
const NEAR_ENOUGH: f64 = 1.0e-2;
/// After this many iterations, an island is solved directly if that is cheap or its mass ratio is high. Otherwise the
/// result is accepted, unless the balls are sinking.
const USUAL_ITERATIONS: u32 = 192;
/// Balls are sinking while a sweep's change is above this fraction of the speed that would sink a ball as deep as one
/// substep allows.
const SINKING: f64 = 0.25;
/// A sinking island is iterated up to this many times. Then it is solved directly, if the cost is within `BEARABLE`.
const MOST_ITERATIONS: u32 = 1024;
/// The number of iterations between convergence tests.
const CHECK_EVERY: u32 = 8;

/// A mass ratio above this is high. The number of iterations needed grows as the square root of the ratio.
const FAR_APART: f64 = 32.0;
/// A direct step is cheap up to this many multiplications per row, which cost about as much as its other work.
const CHEAP: u64 = 400;
/// The most multiplications in one direct step. A square pile of about 2,500 balls takes this many.
const BEARABLE: u64 = 40_000_000;

/// How often one solve may start again, with less friction or with a wall that gave way.
const RESTARTS: u32 = 8;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Progress {
    Solved,
    NoWayOut,
    Rough,
    Sinking,
}

#[derive(Debug, Default)]
pub(super) struct Convergence {
    crush: CrushTest,
    direct: DirectSolver,
    order: Vec<u32>,
}

impl Convergence {
    /// Leaves the result in the graph's solver and rows. `balance` is only a scratch buffer.
    pub fn solve(&mut self, at: &mut Instant, graph: &mut Graph, balance: &mut Balance) {
        for restart in (0..=RESTARTS).rev() {
            graph.solver.start();
            self.crush.begin(graph);
            let has_no_way_out =
                !is_still_in_balance(at, graph, balance) && self.try_to_solve(at, graph);
            graph.solver.read_impulses();
            if restart == 0 || !(has_no_way_out || self.crush.shoots_out(graph)) {
                return;
            }
            self.crush.relieve(at, graph);
        }
    }

    /// Returns true if the problem has no solution.
    fn try_to_solve(&mut self, at: &Instant, graph: &mut Graph) -> bool {
        let mut progress = self.iterate(at, graph, USUAL_ITERATIONS, NEAR_ENOUGH);
        if matches!(progress, Progress::Solved | Progress::NoWayOut) {
            return progress == Progress::NoWayOut;
        }
        let cost = self.prepare_direct(graph);
        let is_better =
            cost <= CHEAP * graph.solver.rows.len() as u64 || graph.mass_ratio() > FAR_APART;
        let mut goes_direct = is_better && cost <= BEARABLE;
        if !goes_direct && progress == Progress::Sinking {
            progress = self.iterate(at, graph, MOST_ITERATIONS - USUAL_ITERATIONS, f64::INFINITY);
            goes_direct = progress == Progress::Sinking && cost <= BEARABLE;
        }
        if !goes_direct {
            return progress == Progress::NoWayOut;
        }
        self.direct.solve(&mut graph.solver.rows, graph.given_speed);
        graph.rewind();
        graph.solver.resume();
        // A few sweeps turn the direct solver's cones into Coulomb's law, and its almost-zero values into zero.
        self.crush.has_no_way_out(at, graph)
            || self.iterate(at, graph, FEW_ITERATIONS, NEAR_ENOUGH) == Progress::NoWayOut
    }

    fn iterate(
        &mut self,
        at: &Instant,
        graph: &mut Graph,
        most: u32,
        near_enough: f64,
    ) -> Progress {
        let sinking = SINKING * DEEPEST_SINK * graph.least_radius / (at.until - at.now);
        let mut change = 0.0;
        for count in 1..=most {
            change = graph.solver.iterate();
            if change <= EXACT * graph.given_speed {
                return Progress::Solved;
            }
            if count >= FEW_ITERATIONS && count % CHECK_EVERY == 0 {
                if change <= sinking && change <= near_enough * graph.spread_of_speeds() {
                    return Progress::Solved;
                } else if self.crush.has_no_way_out(at, graph) {
                    return Progress::NoWayOut;
                }
            }
        }
        if change <= sinking { Progress::Rough } else { Progress::Sinking }
    }

    /// Orders the balls along the island's longer side, which keeps the matrix narrow.
    fn prepare_direct(&mut self, graph: &Graph) -> u64 {
        let members = &graph.members;
        let size =
            members[1..].iter().fold(Bounds::EMPTY, |all, it| all.including(it.position)).size();
        let along = |place: u32| members[place as usize].position[size.max_position()];
        self.order.clear();
        self.order.extend(1..members.len() as u32);
        self.order.sort_unstable_by(|&a, &b| along(a).total_cmp(&along(b)).then(a.cmp(&b)));
        let balls = self.order.iter().map(|&place| {
            (place, members[place as usize].free_velocity, members[place as usize].free_rim)
        });
        self.direct.prepare(&graph.solver, balls)
    }
}

/// An early exit, so that an island which is at rest but cannot sleep, as on a lift, costs only two sweeps.
fn is_still_in_balance(at: &Instant, graph: &mut Graph, balance: &mut Balance) -> bool {
    // The first sweep stops the loose balls, which have no loads saved.
    graph.solver.iterate();
    graph.solver.iterate() <= NEAR_ENOUGH * NEAR_ENOUGH * graph.given_speed && {
        graph.solver.read_impulses();
        balance.judge(at, graph)
    }
}

#[cfg(all(test, not(dim3)))]
mod tests {
    use bevy_math::{Vec2, vec2};

    use crate::body::Relation;
    use crate::shape::WallShape;
    use crate::step::Balls;
    use crate::testing::{Room, ball};

    #[test]
    fn each_contact_of_a_column_bears_the_weight_above_it() {
        let room =
            Room::default().with(WallShape::Segment(vec2(-9.0, 0.0), vec2(9.0, 0.0)), 0.0, 0.0);
        // The second column is one that only the direct solver can finish.
        for masses in [[1.0, 2.0, 3.0, 4.0], [1.0, 1.0, 1.0, 1000.0]] {
            let mut balls = Balls::default();
            for (rank, mass) in (0..4_u8).zip(masses) {
                let mut ball =
                    ball(rank.into(), vec2(0.0, 1.0 + 2.0 * f32::from(rank)), Vec2::ZERO);
                let own = &mut ball.properties;
                (own.mass, own.restitution, own.acceleration) = (mass, 0.0, vec2(0.0, -10.0));
                balls.insert(ball);
            }
            (0..64).for_each(|_| balls.step(&room.context(1.0 / 64.0)));
            for (rank, (_, ball)) in balls.iter().enumerate() {
                let (state, weight) = (ball.state(), 10.0 * masses[rank..].iter().sum::<f32>());
                let load = state.links.iter().find(|link| link.relation == Relation::Load).unwrap();
                assert!(state.at_rest && (load.force / weight - 1.0).abs() < 2e-3, "{state:?}");
            }
        }
    }
}
