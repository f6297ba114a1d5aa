//! Finds how far a yielding wall may move before it would pin a ball against a *backstop*: another wall, or an
//! immovable ball.

use crate::body::SpeedRule;
use crate::context::Damage;
use crate::dimension::{Affine, Linear, Mapping, Rotary, Vector};
use crate::geometry::Bounds;
use crate::query::Ray;
use crate::reaction::Response;
use crate::tolerance::slop;
use crate::walls::{WallProperties, Walls};
use crate::{Key, Layers};

/// A wall pins a ball if it faces the push to within this cosine (60°), so a square corner counts.
const FACING: f64 = 0.5;
/// A ball is *dull* if it keeps at most this fraction of its speed on a round trip to the backstop. Between walls that
/// close at v, a dull ball never exceeds v (1 + e) / (1 − `DULL`), however narrow the gap. Any other ball is *lively*.
const DULL: f64 = 0.8;
/// A ball rattles if it is this many times as fast as the wall.
const RATTLING: f64 = 1.5;
/// A lively ball with less room than this many radii is not hit again until it has slowed down.
const NARROW: f64 = 2.0;
/// A ball with less room than this many radii is pinned.
const PINNED: f64 = 0.02;
/// The wall stops this many slops short of a ball, which is more than the rounding error of its pose.
const SHORT: f64 = 8.0;
/// The wall's path is sampled in `SAMPLES` parts, and one part is then bisected `BISECTIONS` times.
const SAMPLES: u32 = 32;
const BISECTIONS: u32 = 24;
/// The most balls in a row through which a backstop is searched for.
const LONGEST_ROW: u32 = 64;

#[derive(Clone, Copy, Debug)]
pub struct Disc {
    pub position: Vector,
    pub velocity: Vector,
    pub radius: f64,
    pub restitution: f64,
    pub speed: SpeedRule,
    pub layers: Layers,
    pub is_solid: bool,
    pub is_immovable: bool,
}

/// What stops a ball that is pushed, and after how far.
struct Backstop {
    room: f64,
    may_move: bool,
    /// The restitution of the ball's impact on the backstop.
    restitution: Option<f64>,
}

impl Disc {
    /// The fraction of its speed that the ball keeps in a bounce off a wall. `None` if a rule may give it more speed.
    fn restitution_on(&self, wall: &WallProperties) -> Option<f64> {
        let may_gain = wall.hook.is_some()
            || matches!(wall.response, Response::Kick(_))
            || matches!(self.speed, SpeedRule::Constant(_));
        (!may_gain).then(|| self.restitution * f64::from(wall.restitution))
    }

    /// The wall or the immovable ball that stops this one within `length`, through any row of balls.
    fn backstop(
        mut self,
        (mut direction, length): (Vector, f64),
        (walls, blocks): (Walls, impl Fn(&WallProperties) -> bool),
        balls: &[Self],
    ) -> Option<Backstop> {
        let (push, mut room) = (direction, 0.0);
        for _ in 0..LONGEST_ROW {
            let backs = |wall: &WallProperties| wall.layers.meet(self.layers) && blocks(wall);
            let ray = Ray::new(self.position, direction, length - room, self.radius);
            let wall = walls.nearest_hit(&ray, &backs);
            let nearest = wall.as_ref().map_or(length - room, |hit| hit.distance);
            let others = balls
                .iter()
                .filter(|it| self.is_solid && it.is_solid && it.layers.meet(self.layers));
            let ways = others.filter_map(|other| Some((self.way_to(other, direction)?, other)));
            // Positions break ties, since the balls come in any order.
            let rank =
                |it: &(f64, &Self)| (it.0.to_bits(), it.1.position.to_array().map(f64::to_bits));
            let Some((way, next)) = ways.filter(|it| it.0 < nearest).min_by_key(rank) else {
                let hit = wall.filter(|hit| hit.normal.dot(direction) < -FACING)?;
                let may_move = walls.moving.contains(hit.key);
                let restitution = self.restitution_on(&walls.find(hit.key)?.0.properties);
                return Some(Backstop { room: room + hit.distance, may_move, restitution });
            };
            direction = (next.position - self.position - direction * way).try_normalize()?;
            let restitution = Some(self.restitution * next.restitution);
            (self, room) = (*next, room + way);
            if direction.dot(push) <= FACING {
                return None;
            } else if self.is_immovable {
                return Some(Backstop {
                    room,
                    may_move: self.velocity != Vector::ZERO,
                    restitution,
                });
            }
        }
        None
    }

    /// How far it can go before it touches another: the lesser root of |offset − direction × way| = radii.
    fn way_to(&self, other: &Self, direction: Vector) -> Option<f64> {
        let (offset, radii) = (other.position - self.position, self.radius + other.radius);
        let (ahead, aside) = (offset.dot(direction), offset.cross_with(direction).norm());
        (ahead > 0.0 && aside < radii)
            .then(|| (ahead - (radii * radii - aside * aside).sqrt()).max(0.0))
    }
}

/// For how long, in a step of `dt`, a yielding wall may follow the poses that `pose_at` gives.
///
/// The wall leaves a dull ball no room, and a lively ball [`NARROW`] radii. This holds wherever the ball is between the
/// wall and the backstop, so the step length does not matter. Once a lively ball has slowed, the wall takes half of the
/// room behind that ball at a time. If the backstop may move, and so may be closing in too, the wall uses at most a
/// third of the room between the two. `damage` holds the hits that are not yet recorded in `walls`.
pub fn yielding_time(
    (walls, damage): (Walls, &Damage),
    key: Key,
    pose_at: impl Fn(f64) -> Affine,
    balls: impl Iterator<Item = Disc>,
    dt: f64,
) -> f64 {
    let blocks = |wall: &WallProperties| {
        wall.sensor.is_none()
            && wall.response != Response::PassThrough
            && !wall.is_broken_by([damage])
    };
    let Some((wall, pieces)) = walls.find(key).filter(|found| blocks(&found.0.properties)) else {
        return dt;
    };
    let times = || (0..=SAMPLES).map(|sample| dt * f64::from(sample) / f64::from(SAMPLES));
    let arm = walls.moving.arm(key);
    let area = times()
        .fold(Bounds::EMPTY, |all, time| all.including(pose_at(time).translation))
        .grown(arm);
    let nearest = |time: f64, point: Vector| {
        let placed = pose_at(time) * wall.pose.inverse();
        let home = placed.inverse().point_to(point);
        let points = pieces.clone().map(|piece| piece.closest_point(home));
        let nearest =
            points.min_by(|a, b| a.distance_squared(home).total_cmp(&b.distance_squared(home)));
        nearest.map_or(Vector::INFINITY, |nearest| placed.point_to(nearest))
    };
    // The last time at which the wall is no nearer to a point than `reach`, or than it is already.
    let reaches = |point: Vector, reach: f64| {
        let reach = reach.min(nearest(0.0, point).distance(point));
        let is_in = |time: f64| nearest(time, point).distance(point) < reach;
        let end = times().find(|&time| is_in(time))?;
        let mut within = [(end - dt / f64::from(SAMPLES)).max(0.0), end];
        for _ in 0..BISECTIONS {
            let middle = 0.5 * (within[0] + within[1]);
            within[usize::from(is_in(middle))] = middle;
        }
        Some(within[0])
    };
    let balls: Vec<Disc> = balls.collect();
    let stop = |ball @ &Disc { position, velocity, radius, .. }: &Disc| {
        let reach = radius + SHORT * slop(position, radius);
        let meets = reaches(position, reach + NARROW * radius)?;
        let touches = reaches(position, reach);
        let point = nearest(touches.unwrap_or(meets), position);
        let direction = (position - point).try_normalize()?;
        let local = pose_at(meets).inverse().point_to(point);
        let advance = (pose_at(dt).point_to(local) - pose_at(0.0).point_to(local)).length();
        let others = (walls, |other: &WallProperties| other.key != key && blocks(other));
        let behind = ball.backstop((direction, 2.0 * advance + NARROW * radius), others, &balls)?;
        let (room, ahead) = (behind.room, nearest(0.0, position).distance(position) - reach);
        let pushing_by = |way: f64| reaches(position + direction * way, reach);
        let rattles = velocity.dot(direction).abs() * dt > RATTLING * advance;
        let both = ball.restitution_on(&wall.properties).zip(behind.restitution);
        if behind.may_move {
            let all = room + ahead;
            let own = if all <= PINNED * radius { 0.0 } else { all / 3.0 };
            let waits = rattles && room < NARROW * radius;
            if waits { Some(meets) } else { pushing_by((own - ahead).min(0.5 * room).min(radius)) }
        } else if both.is_some_and(|(front, back)| front * back <= DULL) {
            pushing_by(room)
        } else if rattles || room > (NARROW + PINNED) * radius {
            reaches(position + direction * room, reach + NARROW * radius)
        } else if room <= PINNED * radius {
            touches
        } else {
            pushing_by(0.5 * room)
        }
    };
    let is_near = |ball: &&Disc| {
        ball.layers.meet(wall.properties.layers)
            && area.grown((2.0 + NARROW) * ball.radius).contains(ball.position)
    };
    balls.iter().filter(is_near).filter_map(stop).fold(dt, f64::min)
}
