//! Finds which balls of a solved island press on each other, and whether they are in equilibrium.
//!
//! Balls that are joined by loads come to rest together or not at all. They are at rest when each ball touches what it
//! presses on, and its momentum after the solve is within the rounding error of the impulses on it. Being slow is not
//! enough.

use super::graph::{Graph, Side};
use crate::dimension::{Angular, Rotary, Vector};
use crate::solver::Instant;
use crate::tolerance::{BALANCE, DIRECTION_NOISE, ROUNDING};
use crate::walls::PieceId;

/// A wall's velocity comes from two rounded poses. A ball that rests on the wall may differ from that velocity by this
/// many rounding errors.
const JITTERS: f64 = 4.0;
/// Hysteresis: a spin starts at this many times the noise level at which it stops, so that it does not flicker.
const SETTING_OFF: f64 = 4.0;
/// A saved load is kept if its relative error is within this.
const SAME_LOAD: f64 = 1.0e-3;
/// An impulse is not a load if it changes a speed by less than this fraction of the speeds in the island.
const NO_LOAD: f64 = 1.0e-7;

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Verdict {
    /// The ball presses on another ball, or another ball presses on it.
    pub is_loaded: bool,
    /// It is in balance, relative to the wall, the belt or the floor that carries it.
    pub is_at_rest: bool,
    /// The ball is at rest, and no moving wall carries it.
    pub is_still: bool,
    /// The ball and all balls joined to it are still, and were still before under the same loads.
    pub stays_still: bool,
    /// The ball's spin, relative to the wall that carries it, is more than rounding error.
    pub spins: bool,
    /// The moving wall that supports the joined balls, if no static wall does.
    pub carrier: Option<PieceId>,
}

#[derive(Clone, Copy, Debug)]
struct Node {
    /// The parent in a union-find forest. The fields after `guess` are kept only at the roots.
    parent: u32,
    is_loaded: bool,
    spins: bool,
    /// The sum of the sizes of the impulses on it.
    load: f64,
    /// The same sum, from the saved loads.
    guess: f64,
    is_at_rest: bool,
    was_still: bool,
    carrier: Option<PieceId>,
    is_on_still_wall: bool,
    /// The velocity of a belt that supports the joined balls, and whether they all move with that belt or their floor.
    belt: Option<Vector>,
    is_conveyed: bool,
}

#[derive(Debug, Default)]
pub(super) struct Balance {
    nodes: Vec<Node>,
}

impl Balance {
    /// Returns whether every ball that bears a load is at rest.
    pub fn judge(&mut self, at: &Instant, graph: &Graph) -> bool {
        self.join_by_loads(graph);
        for (row, contact) in graph.solver.rows.iter().zip(&graph.contacts) {
            if row.impulse > 0.0 {
                let root = self.nodes[row.a as usize].parent;
                let is_joined = row.b == 0 || self.nodes[row.b as usize].parent == root;
                let root = &mut self.nodes[root as usize];
                root.is_at_rest &= contact.touches || !is_joined;
                root.is_conveyed &= contact.touches || !is_joined;
                if let Side::Wall { moves, piece, velocity, .. } = contact.side {
                    root.belt = root.belt.or((velocity != Vector::ZERO).then_some(velocity));
                    root.carrier = root.carrier.or(moves.then_some(piece));
                    root.is_on_still_wall |= !moves;
                }
            }
        }
        for (place, member) in (0..).zip(&graph.members).skip(1) {
            let (body, node) = (&at.bodies[member.ball as usize], self.nodes[place as usize]);
            let root = &mut self.nodes[node.parent as usize];
            let pressed = node.load * graph.solver.inverse_mass(place)
                + f64::from(body.scratch.contact_speed);
            let (mut velocity, mut noise) = (graph.solver.velocity(place), BALANCE * pressed);
            let (mut rim, ground) = (graph.solver.rim(place), root.belt.unwrap_or(body.floor()));
            let within = noise + DIRECTION_NOISE * ground.abs().element_sum();
            root.is_conveyed &= ground != Vector::ZERO && velocity.distance(ground) <= within;
            if let Some(carrier) = root.carrier {
                let (wall, piece) = at.context.walls.piece(carrier);
                let frame = at.context.frame(wall, at.now);
                velocity -= frame.velocity_at(body.flight.path.position);
                rim -= body
                    .state
                    .spin
                    .as_ref()
                    .map_or(Angular::NONE, |spin| frame.spin * spin.leg.radius);
                noise += JITTERS * (wall.rounding(piece) + body.flight.slop) * frame.rate;
            }
            root.is_at_rest &= velocity.length_squared() <= noise * noise;
            root.was_still &= member.velocity == Vector::ZERO
                && (node.load - node.guess).abs() <= SAME_LOAD * node.load;
            let least = if member.free_rim == Angular::NONE { SETTING_OFF * noise } else { noise };
            self.nodes[place as usize].spins =
                rim.norm() * body.state.spin.as_ref().map_or(0.0, |spin| spin.inertia()) > least;
        }
        self.nodes.iter().all(|node| !node.is_loaded || self.nodes[node.parent as usize].is_at_rest)
    }

    /// Leaves each node's root as its parent.
    fn join_by_loads(&mut self, graph: &Graph) {
        let solver = &graph.solver;
        self.nodes.clear();
        self.nodes.extend((0..graph.members.len() as u32).map(|parent| Node {
            parent,
            is_loaded: false,
            spins: false,
            load: 0.0,
            guess: 0.0,
            is_at_rest: true,
            was_still: graph.stale_loads == 0,
            carrier: None,
            is_on_still_wall: false,
            belt: None,
            is_conveyed: true,
        }));
        for (row, contact) in solver.rows.iter().zip(&graph.contacts) {
            let speed = row.impulse * (solver.inverse_mass(row.a) + solver.inverse_mass(row.b));
            let noise =
                NO_LOAD * graph.given_speed + ROUNDING * solver.velocity(row.a).abs().element_sum();
            let joins = row.b != 0 && speed > noise;
            for place in [row.a, row.b] {
                let node = &mut self.nodes[place as usize];
                node.load += row.impulse;
                node.guess += contact.guess;
                node.is_loaded |= joins;
            }
            if joins {
                let [a, b] = [row.a, row.b].map(|place| self.root(place));
                self.nodes[a.max(b) as usize].parent = a.min(b);
            }
        }
        // A parent comes before its child, so one pass in order is enough.
        for place in 0..self.nodes.len() {
            self.nodes[place].parent = self.nodes[self.nodes[place].parent as usize].parent;
        }
    }

    fn root(&mut self, mut place: u32) -> u32 {
        while self.nodes[place as usize].parent != place {
            let above = self.nodes[self.nodes[place as usize].parent as usize].parent;
            self.nodes[place as usize].parent = above;
            place = above;
        }
        place
    }

    #[inline]
    pub fn verdict(&self, place: u32) -> Verdict {
        let node = &self.nodes[place as usize];
        let root = &self.nodes[node.parent as usize];
        let is_still = root.is_at_rest && root.carrier.is_none();
        Verdict {
            is_loaded: node.is_loaded,
            is_at_rest: root.is_at_rest || root.is_conveyed,
            is_still,
            spins: node.spins,
            stays_still: is_still && root.was_still,
            carrier: root.carrier.filter(|_| !root.is_on_still_wall),
        }
    }
}
