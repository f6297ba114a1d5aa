//! What moves an entity, and how the walls that it carries are swept. The game and its predictions both use these
//! functions, so their results are bit-identical.

use std::sync::Arc;

use bevy_platform::collections::HashMap;
use smallvec::{SmallVec, smallvec};

use super::movement::Movement;
use super::orders::{Drive, DriveState};
use super::pinning::{Disc, yielding_time};
use super::pointer::Pointer;
use super::route::{Itinerary, Progress};
use crate::Key;
use crate::body::{Properties, Relation, State};
use crate::context::Damage;
use crate::dimension::{
    Affine, IS_3D, Linear, Mapping, Rotary, Rotation, Stored, Turn, Vector, Vector32,
};
use crate::fault::Fault;
use crate::geometry::Parabola;
use crate::motion::free;
use crate::pose::{self, Hierarchy, Node, lineage};
#[cfg(not(dim3))]
use crate::walls::{End, Tether};
use crate::walls::{Motion, Phase, Phases, Walls};

/// The most radians that a parent may turn while one parabola approximates its child's arc.
const LONGEST_ARC: f64 = 0.05;
const MOST_ARCS: f64 = 256.0;
/// A phase shorter than this fraction of a step has too little precision to fit a parabola to it.
const SHORTEST_FIT: f64 = 1.0e-4;

/// This step's movements, without those that stand still.
pub type Movements = HashMap<Key, Movement>;

pub type Drivers = HashMap<Key, Driver>;

/// The state that a swept entity keeps from step to step.
#[derive(Clone, Copy, Debug, Default)]
pub struct Mover {
    pub last_pose: Option<Affine>,
    pub drive: DriveState,
    pub hand: Pointer,
}

impl Mover {
    fn movement(
        &mut self,
        drive: &mut Drive,
        node: &Node,
        times: [f64; 2],
    ) -> Result<Movement, Fault> {
        drive.movement(&node.transform, (&mut self.drive, &mut self.hand), times)
    }
}

/// Everything that can move an entity.
#[derive(Clone, Debug, Default)]
pub struct Driver {
    pub mover: Option<Mover>,
    pub drive: Option<Drive>,
    pub route: Option<(Arc<Itinerary>, Progress)>,
    pub is_mechanism: bool,
}

impl Driver {
    /// Whether Carom moves the entity, and not only the game.
    pub fn is_driven(&self) -> bool {
        self.drive.is_some() || self.route.is_some() || self.is_mechanism
    }

    /// Whether it will move by itself, from where it is.
    pub fn is_active(&self, node: &Node, dt: f64) -> bool {
        let moves = |mut drive: Drive| {
            let movement = self.mover.unwrap_or_default().movement(&mut drive, node, [dt; 2]);
            drive.delay > 0.0 || movement.is_ok_and(|movement| movement.moves())
        };
        self.route.as_ref().is_some_and(|(route, at)| route.loops || at.next < route.points.len())
            || self.drive.is_some_and(moves)
            || self.is_mechanism
    }

    /// Whether balls can change how the entity moves.
    pub fn heeds_balls(&self) -> bool {
        self.is_mechanism || self.drive.is_some_and(|drive| drive.yields)
    }
}

/// A drive's next step, cut short if the drive yields to a ball. `balls` is called only for a drive that can yield.
pub fn movement_of<I: Iterator<Item = Disc>>(
    (key, node): (Key, &Node),
    (drive, mover): (&mut Drive, &mut Mover),
    (nodes, walls, balls): (&impl Hierarchy, (Walls, &Damage), impl FnOnce() -> I),
    dt: f64,
) -> Result<Movement, Fault> {
    let mut halt = dt;
    if drive.yields {
        let whole = { *mover }.movement(&mut { *drive }, node, [dt; 2])?;
        let start = pose::solid(node.pose(nodes)?)?;
        let pose_at = |time: f64| node.with(whole.at(time)).pose(nodes).unwrap_or(start);
        if whole.moves() {
            halt = yielding_time(walls, key, pose_at, balls(), dt);
        }
    }
    mover.movement(drive, node, [halt, dt])
}

/// The transforms as they were before the movements.
struct Before<'a, P>(&'a P, &'a Movements);

impl<P: Hierarchy> Hierarchy for Before<'_, P> {
    fn node(&self, key: Key) -> Option<Node> {
        let node = self.0.node(key)?;
        Some(Node { transform: self.1.get(&key).map_or(node.transform, |it| it.start), ..node })
    }
}

/// The path along which a ball carries its children in a step of `dt`, relative to its start. This is the ball's
/// parabola if it flies freely, and otherwise a straight line.
pub fn carrying_way(properties: &Properties, state: &State, dt: f64) -> Parabola {
    let is_held = state.in_island
        || state.at_rest
        || state.ending.is_some()
        || state.anchor.is_some()
        || state.has(Relation::Support)
        || state.has(Relation::InSensor);
    let walk = state.walk.as_ref().filter(|_| !is_held);
    let velocity = state.velocity.wide();
    let velocity = walk.map_or(velocity, |walk| walk.unhindered(velocity));
    let free = free::coast(properties, Vector::ZERO, velocity).filter(|it| !is_held && it.1 >= dt);
    free.map_or(Parabola::straight(Vector::ZERO, velocity), |(path, _)| path)
}

/// An entity's pose at the end of this step, and its motion to that pose. The movements must already have been applied
/// to its transform and its parents'. An entity that follows a pointer may stop short of its transform. An entity that
/// a ball carries also moves along `way`, which comes from [`carrying_way`].
pub fn sweep(
    key: Key,
    (driver, way): (Option<&Driver>, Option<Parabola>),
    (nodes, movements): (&impl Hierarchy, &Movements),
    dt: f64,
) -> Result<(Affine, Option<Motion>), Fault> {
    let (here, carried) =
        (pose::solid(pose::of(nodes, key)?)?, way.filter(|it| it.travel(dt) > 0.0));
    let onward = |place: Vector| carried.map_or(place, |way| place + way.at(dt));
    let to = Affine { translation: onward(here.translation), ..here };
    let mover = driver.and_then(|driver| driver.mover.as_ref());
    let last = mover.and_then(|mover| mover.last_pose);
    // Go up the hierarchy, starting at the deepest entity that has a movement.
    let mut chain = lineage(nodes, key).skip_while(|(key, _)| !movements.contains_key(key));
    let Some((deepest, node)) = chain.next() else {
        let owed = mover
            .filter(|_| driver.is_some_and(|it| !it.is_driven()))
            .map_or(0.0, |it| it.hand.owed());
        if let Some(way) = carried.filter(|way| !way.is_straight() && owed == 0.0) {
            let pivot = Parabola { position: here.translation, ..way };
            let phases = smallvec![Phase { pivot, ..Phase::default() }];
            return Ok((
                to,
                Motion::driven([last.unwrap_or(here), to], to.translation, phases, dt),
            ));
        }
        return Ok(match last.or(carried.map(|_| here)).filter(|&from| from != to) {
            Some(from) if owed > 0.0 && owed != dt => Motion::towards(from, to, owed, dt),
            from => (to, from.and_then(|from| Motion::steady(from, to, dt))),
        });
    };
    let parents = chain
        .map(|(key, node)| Ok((Node { parent: None, ..node }.pose(nodes)?, movements.get(&key))));
    let parents = parents.collect::<Result<SmallVec<[_; 2]>, Fault>>()?;
    let from =
        last.map_or_else(|| pose::of(&Before(nodes, movements), key).and_then(pose::solid), Ok)?;
    let pivot = if deepest == key { to.translation } else { onward(node.position(nodes)?) };
    let mut phases = phases(&movements[&deepest], &parents, dt);
    if let Some(way) = carried {
        for Phase { start, pivot, .. } in &mut phases {
            let Parabola { position, velocity, acceleration } = way.after(*start);
            pivot.position += position;
            pivot.velocity += velocity;
            pivot.acceleration += acceleration;
        }
    }
    Ok((to, Motion::driven([from, to], pivot, phases, dt)))
}

/// Moves an entity's origin through this step, as [`sweep`] moves a wall. Used for attractors and the ends of tethers.
pub fn sweep_point(
    (key, place, motion): (Key, &mut Vector, &mut Option<Arc<Motion>>),
    moves: (Option<&Driver>, Option<Parabola>),
    (nodes, movements): (&impl Hierarchy, &Movements),
    dt: f64,
) {
    let Ok(pose) = pose::of(nodes, key) else { return };
    let (to, way) = sweep(key, moves, (nodes, movements), dt).unwrap_or((pose, None));
    (*place, *motion) = (to.translation, way.map(Arc::new));
}

/// Moves a tether's far end through this step. If the game has moved that end, it goes there at a steady speed, unless
/// the distance is more than the tether's length. `moves` gives the other causes of an entity's motion.
#[cfg(not(dim3))]
pub fn sweep_tether<'a>(
    tether: &mut Tether,
    moves: impl FnOnce(Key) -> (Option<&'a Driver>, Option<Parabola>),
    world: (&impl Hierarchy, &Movements),
    dt: f64,
) {
    let End::Point { key: Some(key), place, motion, last, .. } = &mut tether.end else { return };
    sweep_point((*key, place, motion), moves(*key), world, dt);
    let is_dragged =
        |last: &Vector32| *last != place.narrow() && last.distance(place.narrow()) <= tether.length;
    if let (None, Some(last)) = (&motion, last.filter(is_dragged)) {
        let [from, to] = [last.wide(), *place].map(Affine::from_translation);
        *motion = Motion::steady(from, to, dt).map(Arc::new);
    }
}

/// The motion of a movement's origin and angle, in world space. `parents` goes from the nearest parent upwards. Each
/// entry holds that parent's end-of-step pose, in its own parent's frame.
fn phases(own: &Movement, parents: &[(Affine, Option<&Movement>)], dt: f64) -> Phases {
    let all = parents.iter().filter_map(|parent| parent.1).chain([own]);
    let starts = all.flat_map(|movement| movement.path.starts().chain(movement.turn.starts()));
    let mut times: SmallVec<[f64; 8]> =
        starts.chain([0.0, dt]).filter(|&time| time <= dt).collect();
    times.sort_unstable_by(f64::total_cmp);
    times.dedup();
    let mut phases = Phases::new();
    for (&start, &end) in times.iter().zip(&times[1..]) {
        let within = 0.5 * (start + end);
        let turn_of = |movement: &Movement, time: f64| {
            let turn = movement.turn.from(time, within);
            let about = |angle: Vector| (movement.axis * angle.x).track();
            Parabola::new(
                about(turn.position - movement.turn.position),
                about(turn.velocity),
                about(turn.acceleration),
            )
        };
        let frame_at = |time: f64| {
            parents.iter().rev().fold(Affine::IDENTITY, |above, &(end, movement)| {
                above
                    * movement.map_or(end, |movement| {
                        let turn =
                            Rotation::UNTURNED.turned_by(turn_of(movement, time).position.angle());
                        Affine::of_parts(
                            turn.to_matrix() * end.linear(),
                            movement.path.from(time, within).position,
                        )
                    })
            })
        };
        let swing = |movement: &Movement| turn_of(movement, start).travel(end - start);
        let above = || parents.iter().filter_map(|parent| parent.1);
        // Rotations about two axes do not add up to a steady rotation, so the entity's own is cut into short arcs too.
        let is_mixed = IS_3D && above().any(|it| it.turn.moves());
        let swing: f64 = above().chain(is_mixed.then_some(own)).map(swing).sum();
        let count = (swing / LONGEST_ARC).ceil().clamp(1.0, MOST_ARCS);
        let length = (end - start) / count;
        for start in (0..count as u32).map(|arc| start + length * f64::from(arc)) {
            let origin = |time: f64| frame_at(time).point_to(own.path.from(time, within).position);
            let pivot = if parents.iter().all(|parent| parent.1.is_none()) {
                let (frame, path) = (frame_at(start), own.path.from(start, within));
                let [velocity, gain] =
                    [path.velocity, path.acceleration].map(|it| frame.vector_to(it));
                Parabola::new(frame.point_to(path.position), velocity, gain)
            } else {
                let span = length.max(SHORTEST_FIT * dt);
                Parabola::through([0.0, 0.5, 1.0].map(|share| origin(start + share * span)), span)
            };
            let mut turns: SmallVec<[Parabola; 2]> = smallvec![turn_of(own, start)];
            for (pose, movement) in parents {
                let carry = |turn: Vector| turn.angle().carried_by(pose.linear()).track();
                for turn in &mut turns {
                    *turn = Parabola::new(
                        carry(turn.position),
                        carry(turn.velocity),
                        carry(turn.acceleration),
                    );
                }
                turns.extend(movement.map(|it| turn_of(it, start)));
            }
            phases.push(Phase::turning((start, length.max(SHORTEST_FIT * dt)), pivot, &turns));
        }
    }
    phases
}
