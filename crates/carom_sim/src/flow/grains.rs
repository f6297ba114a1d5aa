//! The balls of a flow, and the contacts that they may make.

use super::small_steps::{least, most};
use crate::body::{Body, SpeedRule};
use crate::broad_phase::{Found, SwarmIndex};
use crate::contact::{Role, WallView};
use crate::dimension::{Angular, Spatial, Vector};
use crate::geometry::Bounds;
use crate::reaction::Response;
use crate::walls::{PieceId, Wall};

/// Each grain looks for contacts this fraction of its radius beyond its predicted path, and may stray as far from that
/// path.
pub const SKIN: f64 = 0.5;
/// A ball with more restitution than this does not flow, and keeps its exact impacts.
const DULL: f32 = 0.75;
/// A ball that moves more than this many radii in a substep does not flow either.
const SWIFT: f64 = 8.0;
/// More pairs than this per grain means that the balls were spawned inside each other.
const MOST_PAIRS: usize = 24;

#[derive(Clone, Copy, Debug)]
pub struct Grain {
    pub position: Vector,
    pub velocity: Vector,
    pub acceleration: Vector,
    pub radius: f64,
    pub inverse_mass: f64,
    pub rim: Angular,
    /// 1 / k, or zero if it cannot spin.
    pub turning: f64,
    /// An approach up to this is contact, and no impact.
    pub threshold: f64,
    pub restitution: f32,
    pub ball: u32,
    /// The position and velocity that the grain would have now, as predicted when its contacts were listed.
    pub listed: [Vector; 2],
    /// The grain is near something that does not block it, and that only a sweep of its leg would find.
    pub needs_sweep: bool,
}

/// Two grains, or a grain `b` and the piece of a wall.
#[derive(Clone, Copy, Debug, Default)]
pub struct Contact {
    /// Towards `b`.
    pub normal: Vector,
    pub a: u32,
    pub b: u32,
    pub gap: f64,
    pub closing: f64,
    /// The part of the overlap that forces have caused. Only this part pushes back.
    pub compression: f64,
    pub slip: Angular,
}

impl Grain {
    pub fn new(ball: u32, body: &Body, [now, until]: [f64; 2]) -> Self {
        let path = body.flight.path_from(now);
        let (mut velocity, mut acceleration) = (path.velocity, body.own_forces().0);
        if body.state.in_island && body.scratch.steering > 0.0 {
            // Apply steering as an acceleration. As an impulse at the start of each substep, it would shake a crowd.
            let gain = body.steered_gain();
            (acceleration, velocity) = (acceleration + gain / (until - now), velocity - gain);
        }
        Self {
            position: path.position,
            velocity,
            acceleration,
            radius: body.flight.radius,
            inverse_mass: body.inverse_mass(),
            rim: body.rim().axial(),
            turning: body.state.spin.as_ref().map_or(0.0, |spin| spin.inertia().recip()),
            threshold: body.contact_speed(until - now) + f64::from(body.scratch.steering),
            restitution: body.properties.restitution,
            ball,
            listed: [path.position, velocity],
            needs_sweep: false,
        }
    }

    /// The box in which the grain looks for contacts over the next `seconds`.
    #[inline]
    pub fn surroundings(&self, seconds: f64) -> Bounds {
        Bounds::between(self.position, self.position + self.velocity * seconds)
            .grown((1.0 + SKIN) * self.radius)
    }
}

/// Whether small steps support every feature that the ball uses.
pub fn can_flow(body: &Body, substep: f64) -> bool {
    let (own, state) = (&body.properties, &body.state);
    let damping = body.ambient.forces.map_or(own.damping, |forces| forces.damping);
    own.restitution <= DULL
        && body.flight.path.velocity.length() * substep <= SWIFT * body.flight.radius
        && f64::from(damping) * substep < 0.5
        && (own.speed, own.least_angle, own.clings) == (SpeedRule::Free, 0.0, false)
        && !body.is_immovable()
        && state.own_response.is_none()
        && state.limits.is_none()
        && state.walk.as_ref().is_none_or(|walk| walk.up == Vector::ZERO)
        && !body.scratch.passes
        && state
            .spin
            .as_ref()
            .is_none_or(|it| it.cloth().is_none() && it.rolling_resistance() == 0.0)
}

/// Whether a blocking wall only bounces balls, and has no other effect.
fn only_bounces(wall: &Wall) -> bool {
    let own = &wall.properties;
    own.response == Response::Bounce
        && own.hook.is_none()
        && own.hits_left.is_none()
        && !wall.one_way
}

/// Buffers for listing contacts.
#[derive(Debug, Default)]
pub struct Lister {
    index: SwarmIndex,
    found: Found,
    ids: Vec<u32>,
    near: Vec<PieceId>,
}

impl Lister {
    /// Replaces `pairs` with the sorted pairs of grains whose paths come within their skins in the next `seconds`.
    /// Returns false if there are too many.
    pub fn pairs(&mut self, grains: &[Grain], seconds: f64, pairs: &mut Vec<Contact>) -> bool {
        self.ids.clear();
        self.ids.extend(0..grains.len() as u32);
        self.index.build(&self.ids, |id| {
            let area = grains[id].surroundings(seconds);
            (area.centre(), area)
        });
        pairs.clear();
        for (a, grain) in (0..).zip(grains) {
            let near = self.index.in_box(&grain.surroundings(seconds), a + 1, &mut self.found);
            let mut count = 0;
            for rank in 0..near.len() {
                let other = &grains[near[rank] as usize];
                let (offset, way) =
                    (other.position - grain.position, (other.velocity - grain.velocity) * seconds);
                let share = -offset.dot(way) / (way.length_squared() + f64::MIN_POSITIVE);
                let reach = (1.0 + SKIN) * (grain.radius + other.radius);
                let nearest = offset + way * least(most(share, 0.0), 1.0);
                near[count] = near[rank];
                count += usize::from(nearest.length_squared() < reach * reach);
            }
            near[..count].sort_unstable();
            pairs.extend(near[..count].iter().map(|&b| Contact { a, b, ..Contact::default() }));
            if pairs.len() > MOST_PAIRS * grains.len() {
                return false;
            }
        }
        true
    }

    /// Like `pairs`, for the pieces of walls. Returns false if a wall has a feature that small steps do not support.
    pub fn walls(
        &mut self,
        (view, bodies): (WallView, &[Body]),
        grains: &mut [Grain],
        seconds: f64,
        found: &mut Vec<(PieceId, Contact)>,
    ) -> bool {
        let walls = view.context.walls;
        found.clear();
        for (b, grain) in (0..).zip(grains) {
            let area = grain.surroundings(seconds).grown(SKIN * grain.radius);
            walls.list_pieces_in(&area, &mut self.near);
            let first = found.len();
            for &id in &self.near {
                let (wall, piece) = walls.piece(id);
                if !id.may_move() && !piece.may_be_within(area.centre(), 0.5 * area.size().length())
                {
                    continue;
                }
                match view.role(&bodies[grain.ball as usize], wall) {
                    Role::Absent => {}
                    Role::Blocking if only_bounces(wall) => {
                        found.push((id, Contact { b, ..Contact::default() }));
                    }
                    Role::Blocking => return false,
                    // Small steps would go on pressing a grain that has teleported away.
                    _ if wall.properties.is_portal() => return false,
                    // The zone's edge may hold a ball, which needs a row in the island solver.
                    _ if wall.zone().is_some_and(|it| it.acceleration.length_squared() > 0.0) => {
                        return false;
                    }
                    _ => grain.needs_sweep = true,
                }
            }
            found[first..].sort_unstable_by_key(|&(id, _)| {
                let (wall, piece) = walls.piece(id);
                (wall.rank(), piece.index)
            });
        }
        true
    }
}
