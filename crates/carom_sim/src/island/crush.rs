//! Tells a crushed island, whose balls have no way out, from an island that is only hard to solve.
//!
//! Any velocities v that obey the rows also obey (Jᵀ p)·v ≥ p·b, for any impulses p ≥ 0. So if the walls do the work
//! p·b > V Σ |Jᵀ p|, no way out is slower than V: this is Farkas's lemma. When there is no way out, the solver's
//! impulses grow along just such a p. A crush needs walls that close on each other, since otherwise the other walls
//! would cancel the work that one wall does with p.

use super::graph::{Graph, Side};
use crate::body::Relation;
use crate::contact::pair;
use crate::contact_solver::Row;
use crate::dimension::{Angular, Linear, Rotary, Vector};
use crate::response;
use crate::solver::Instant;
use crate::tolerance::{CRUSH_RATIO, SQUEEZED};

/// A ball may pass through a wall if the wall's work on it is at least this fraction of the greatest work.
const CULPRIT: f64 = 0.05;

#[derive(Debug, Default)]
pub(super) struct CrushTest {
    /// Each row's normal and friction impulses at the last test.
    earlier: Vec<(f64, Angular)>,
    /// How much those impulses had grown at that test.
    growth: Vec<(f64, Angular)>,
    net: Vec<Vector>,
}

impl CrushTest {
    pub fn begin(&mut self, graph: &Graph) {
        self.earlier.clear();
        self.growth.clear();
        if graph.mover_speed > 0.0 {
            self.earlier.resize(graph.solver.rows.len(), Default::default());
        }
    }

    /// Tests for a crush, from the growth of the impulses since the last call.
    pub fn has_no_way_out(&mut self, at: &Instant, graph: &mut Graph) -> bool {
        if graph.mover_speed == 0.0 {
            return false;
        }
        graph.solver.read_impulses();
        self.measure_growth(graph);
        self.net.clear();
        self.net.resize(graph.members.len(), Vector::ZERO);
        let mut work = 0.0;
        for (row, &(normal, friction)) in graph.solver.rows.iter().zip(&self.growth) {
            // Walls that move together still differ in velocity, by the rounding error of their poses.
            let ball = graph.members[row.a as usize].ball;
            let jitter = at.bodies[ball as usize].flight.slop / at.context.dt;
            work += normal * (row.least - jitter) + friction.inner(row.tangent_speed);
            let impulse = row.normal * normal + row.normal.swirl(friction);
            self.net[row.a as usize] += impulse;
            self.net[row.b as usize] -= impulse;
        }
        let mut moved = 0.0;
        for (place, net) in (0..).zip(&self.net).skip(1) {
            if graph.solver.inverse_mass(place) == 0.0 {
                work -= net.dot(graph.solver.velocity(place));
            } else {
                moved += net.length();
            }
        }
        work > CRUSH_RATIO * graph.mover_speed * moved
    }

    fn measure_growth(&mut self, graph: &Graph) {
        self.growth.clear();
        for (row, earlier) in graph.solver.rows.iter().zip(&mut self.earlier) {
            let (normal, friction) =
                core::mem::replace(earlier, (row.impulse, row.friction_impulse));
            self.growth.push(((row.impulse - normal).max(0.0), row.friction_impulse - friction));
        }
    }

    /// Whether the solution ejects a ball too fast, as happens when nearly parallel walls close on it.
    pub fn shoots_out(&mut self, graph: &Graph) -> bool {
        if graph.mover_speed == 0.0 {
            return false;
        }
        let speeds = graph.members.iter().map(|member| member.free_velocity.length());
        let most = speeds.fold(0.0, f64::max) + CRUSH_RATIO * graph.mover_speed;
        // A heavy ball that falls on a light one shoots it out too, but with no work by any wall.
        let (mut work, mut shot) = (0.0, 0.0);
        for row in &graph.solver.rows {
            work += row.impulse * advance(graph, row);
        }
        for place in 1..graph.members.len() as u32 {
            let (squared, inverse_mass) =
                (graph.solver.velocity(place).length_squared(), graph.solver.inverse_mass(place));
            shot += if squared > most * most { 0.5 * squared / inverse_mass } else { 0.0 };
        }
        let shoots = shot > 0.0 && work > shot;
        if shoots {
            self.earlier.fill(Default::default());
            self.measure_growth(graph);
        }
        shoots
    }

    /// Makes a way out, and prepares the solver to start again. Friction is removed first, since it can lock a wedge
    /// that does have a way out. If there is no friction, the balls ignore whatever crushes them.
    pub fn relieve(&mut self, at: &mut Instant, graph: &mut Graph) {
        if graph.solver.rows.iter().any(|row| row.friction + row.resistance > 0.0) {
            graph
                .solver
                .rows
                .iter_mut()
                .for_each(|row| (row.friction, row.resistance) = (0.0, 0.0));
            return graph.restart();
        }
        let work = |rank: usize| self.growth[rank].0 * advance(graph, &graph.solver.rows[rank]);
        let most = (0..self.growth.len()).map(work).fold(0.0, f64::max);
        for rank in (0..self.growth.len()).filter(|&rank| work(rank) > CULPRIT * most) {
            let Row { a, b, .. } = graph.solver.rows[rank];
            let [a, b] = [a, b].map(|place| graph.members[place as usize].ball as usize);
            let (crushed, other, relation) = match graph.contacts[rank].side {
                Side::Wall { moves: false, .. } => continue,
                Side::Wall { key, .. } => (a, key, Relation::Through),
                _ if at.bodies[a].is_immovable() => (b, at.bodies[a].key, Relation::Yield),
                _ => (a, at.bodies[b].key, Relation::Yield),
            };
            let body = &mut at.bodies[crushed];
            let gap = graph.contacts[rank].gap.max(0.0) + SQUEEZED * body.flight.radius;
            response::give_way(at.journal, body, other, relation, gap);
        }
        for (row, contact) in graph.solver.rows.iter_mut().zip(&graph.contacts) {
            let body = |place: u32| &at.bodies[graph.members[place as usize].ball as usize];
            let is_ignored = match contact.side {
                Side::Wall { key, .. } => body(row.a).state.is_linked(key, Relation::Through),
                Side::Ball { .. } => !pair::can_push(body(row.a), body(row.b)),
            };
            if is_ignored {
                row.lift();
            }
        }
        graph.restart();
    }
}

/// How fast a wall or an immovable ball closes on the other ball of a row.
fn advance(graph: &Graph, row: &Row) -> f64 {
    let driven = |place: u32| {
        if graph.solver.inverse_mass(place) == 0.0 {
            graph.solver.velocity(place)
        } else {
            Vector::ZERO
        }
    };
    row.least.max(-graph.mover_speed) + (driven(row.b) - driven(row.a)).dot(row.normal)
}

#[cfg(all(test, not(dim3)))]
mod tests {
    use bevy_math::{Vec2, vec2};

    use crate::event::EventKind;
    use crate::shape::WallShape;
    use crate::step::Balls;
    use crate::testing::{Room, ball};

    #[test]
    fn ram_crushes_a_ball_on_a_wall_only_if_it_has_no_way_out() {
        let room =
            Room::default().with(WallShape::Segment(vec2(1.0, -99.0), vec2(1.0, 99.0)), 0.0, 0.0);
        for (aside, crushes) in [(0.0, 1), (1.0, 0)] {
            let (mut balls, mut ram) = (Balls::default(), ball(1, vec2(-2.5, aside), Vec2::X));
            (ram.properties.immovable, ram.properties.restitution) = (true, 0.0);
            balls.insert(ram);
            let pinned = balls.insert(ball(2, Vec2::ZERO, Vec2::ZERO));
            let mut count = 0;
            for _ in 0..96 {
                balls.step(&room.context(1.0 / 64.0));
                count += balls
                    .journal()
                    .events
                    .iter()
                    .filter(|it| it.kind == EventKind::Crushed)
                    .count();
            }
            assert!(count == crushes && balls.at(pinned).position().x < 1e-3, "{count} at {aside}");
        }
    }
}
