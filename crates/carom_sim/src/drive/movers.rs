//! A simulation's own copy of the walls and attractors that may move, with their drives.

#[cfg(not(dim3))]
mod joints;

use std::sync::Arc;

use bevy_platform::collections::HashMap;
use bevy_transform::components::Transform;

use super::driver::{self, Driver, Movements, Mover};
use super::kinematic_body::{self, KinematicBody};
use super::movement::Movement;
use super::orders::Drive;
use super::pinning::Disc;
use crate::Key;
use crate::body::BallKind;
use crate::context::Damage;
use crate::dimension::{Affine, Stored, Vector};
use crate::fault::Fault;
use crate::geometry::{Bounds, Parabola};
use crate::pose::{self, Hierarchy, Node, lineage};
use crate::step::{BallId, Balls};
use crate::walls::{Motion, WallSet, Walls, Well};

#[derive(Clone, Default)]
pub struct Movers {
    /// The walls, the attractors and all their parents.
    nodes: HashMap<Key, Node>,
    drivers: HashMap<Key, Driver>,
    bodies: Vec<KinematicBody>,
    wells: Vec<Well>,
    /// The roots that are balls, sorted.
    riders: Vec<(Key, BallId)>,
    movements: Movements,
    set: Arc<WallSet>,
    steps: u64,
    /// The hits that walls have taken since the copy was made.
    pub damage: Damage,
}

/// The path, in a step of `dt`, of the ball that carries an entity.
fn carrier_way(
    key: Key,
    (nodes, riders): (&HashMap<Key, Node>, &[(Key, BallId)]),
    (balls, dt): (&Balls, f64),
) -> Option<Parabola> {
    let root = riders.first().and_then(|_| lineage(nodes, key).last())?.0;
    let (_, id) = riders[riders.binary_search_by_key(&root, |rider| rider.0).ok()?];
    let ball = balls.get(id).filter(|ball| ball.key() == root && ball.state().check().is_ok())?;
    Some(driver::carrying_way(ball.properties(), &ball.state(), dt))
}

impl Movers {
    /// Copies the walls that may move, with the transforms and drivers that position them.
    pub fn new(
        walls: Walls,
        world: &(impl Hierarchy + ?Sized),
        driver_of: impl Fn(Key) -> Driver,
    ) -> Self {
        let moving = walls.moving;
        let movers =
            Self { set: Arc::new(moving.clone()), wells: walls.wells().into(), ..Self::default() };
        let keys = moving.keys().chain(walls.wells().iter().map(|well| well.key));
        #[cfg(not(dim3))]
        let keys = keys.chain(joints::carriers(moving));
        movers.with_lineages(keys, world, driver_of)
    }

    /// Copies the transforms and drivers that position one more entity. Call it before the first step.
    pub fn with(
        self,
        key: Key,
        world: &(impl Hierarchy + ?Sized),
        driver_of: impl Fn(Key) -> Driver,
    ) -> Self {
        self.with_lineages([key].into_iter(), world, driver_of)
    }

    fn with_lineages(
        mut self,
        keys: impl Iterator<Item = Key>,
        world: &(impl Hierarchy + ?Sized),
        driver_of: impl Fn(Key) -> Driver,
    ) -> Self {
        for key in keys {
            for (key, node) in lineage(world, key) {
                if self.nodes.insert(key, node).is_some() {
                    break;
                }
                self.drivers.insert(key, driver_of(key));
            }
        }
        self.bodies = KinematicBody::all(&self.set, &self.nodes, &self.drivers, 0);
        self
    }

    /// Where the last step, of `dt`, left a thing, and how it got there.
    pub(crate) fn way_of(&self, key: Key, dt: f64) -> Option<(Vector, Option<Motion>)> {
        let swept = driver::sweep(key, (None, None), (&self.nodes, &self.movements), dt);
        swept.ok().map(|(pose, motion)| (pose.translation, motion))
    }

    /// Boxes that contain all the driven walls for `seconds`. `None` if they are not simple to find.
    pub fn reaches(&self, seconds: f64) -> Option<Vec<Bounds>> {
        let driven = self.bodies.iter().filter(|body| !body.drivers.is_empty());
        let reaches =
            driven.map(|it| it.find_reach(&self.set, &self.nodes, &self.drivers, seconds));
        self.riders.is_empty().then(|| reaches.collect())?
    }

    pub(crate) fn count(&self) -> usize {
        self.bodies.len()
    }

    /// Makes the walls and attractors that are children of these balls move with the balls.
    pub(crate) fn mount_on(&mut self, balls: &Balls) {
        let is_root = |key: &Key| self.nodes.get(key).is_some_and(|it| it.parent.is_none());
        let all = balls.iter().map(|(id, ball)| (ball.key(), id));
        self.riders = all.filter(|(key, _)| is_root(key)).collect();
        self.riders.sort_unstable_by_key(|rider| rider.0);
    }

    /// The keys of the entities whose transforms are stored here.
    pub fn keys(&self) -> impl Iterator<Item = Key> {
        self.nodes.keys().copied()
    }

    pub fn set(&self) -> &Arc<WallSet> {
        &self.set
    }

    /// For edits to the joints, between steps.
    pub fn set_mut(&mut self) -> &mut WallSet {
        Arc::make_mut(&mut self.set)
    }

    pub fn transform(&self, key: Key) -> Result<Transform, Fault> {
        self.nodes.get(&key).map(|node| node.transform).ok_or(Fault::Missing("MovingWall"))
    }

    pub fn set_transform(&mut self, key: Key, transform: Transform) -> Result<(), Fault> {
        let node = self.nodes.get(&key).ok_or(Fault::Missing("MovingWall"))?;
        pose::solid(node.with(transform).pose(&self.nodes)?)?;
        self.nodes.entry(key).and_modify(|node| node.transform = transform);
        self.bodies.iter_mut().for_each(|body| body.is_settled = false);
        Ok(())
    }

    pub fn set_drive(&mut self, key: Key, drive: Drive) -> Result<(), Fault> {
        self.transform(key).and(drive.check())?;
        let driver = self.drivers.entry(key).or_default();
        driver.mover.get_or_insert_default();
        if driver.drive.replace(drive).is_none() {
            self.bodies = KinematicBody::all(&self.set, &self.nodes, &self.drivers, self.steps);
        }
        Ok(())
    }

    /// Moves the walls to the end of the next step. Returns whether they all stood still.
    pub fn advance(&mut self, fixed: &WallSet, balls: &Balls, dt: f64) -> bool {
        self.steps += 1;
        for &(root, id) in &self.riders {
            if let Some(ball) = balls.get(id).filter(|ball| ball.key() == root)
                && let Some(Node { transform, .. }) = self.nodes.get_mut(&root)
            {
                transform.translation = ball.position().at_depth_of(transform.translation);
            }
        }
        if !self.riders.is_empty() {
            self.bodies.iter_mut().for_each(|body| body.is_settled = false);
        }
        self.catch_up(fixed, balls, dt)
    }

    /// Brings the bodies that are not dormant to the end of the present step.
    fn catch_up(&mut self, fixed: &WallSet, balls: &Balls, dt: f64) -> bool {
        let (mut is_still, steps) = (true, self.steps);
        self.movements.clear();
        // A drive that yields sees the other walls as the last step left them.
        let mut bodies = core::mem::take(&mut self.bodies);
        for body in bodies.iter_mut().filter(|body| !body.is_dormant && body.done < steps) {
            while body.done + 1 < steps {
                self.movement(body, fixed, balls, dt);
                body.done += 1;
                let is_last = body.done + 1 == steps;
                self.end_step(body, dt, |movers, wall| {
                    is_last.then(|| pose::of(&movers.nodes, wall).ok())?
                });
            }
            is_still &= self.movement(body, fixed, balls, dt);
        }
        for well in &mut self.wells {
            let way = carrier_way(well.key, (&self.nodes, &self.riders), (balls, dt));
            let moves = (self.drivers.get(&well.key), way);
            driver::sweep_point(
                (well.key, &mut well.centre, &mut well.motion),
                moves,
                (&self.nodes, &self.movements),
                dt,
            );
        }
        for body in bodies.iter_mut().filter(|body| !body.is_dormant && body.done < steps) {
            let has_movements =
                body.drivers.iter().any(|driver| self.movements.contains_key(driver));
            if has_movements || !body.is_settled {
                body.is_settled = self.place(body, balls, dt);
            }
            self.end_step(body, dt, |movers, wall| movers.set.pose(wall));
            (body.done, is_still) = (steps, is_still && body.is_settled);
        }
        self.bodies = bodies;
        if self.wells != (Walls { fixed, moving: &self.set }).wells() {
            Arc::make_mut(&mut self.set).set_wells(self.wells.iter().cloned());
            is_still = false;
        }
        #[cfg(not(dim3))]
        if self.set.has_joints() {
            self.ready_joints(fixed, balls, dt);
        }
        if let Some(set) = Arc::get_mut(&mut self.set) {
            set.commit();
        }
        is_still && self.bodies.iter().all(|body| !body.is_dormant)
    }

    /// Advances a body's transforms by one step, as the game's systems do. Returns whether all its drivers are idle.
    fn movement(&mut self, body: &KinematicBody, fixed: &WallSet, balls: &Balls, dt: f64) -> bool {
        let Self { nodes, drivers, movements, set, damage, .. } = self;
        let discs = || {
            balls.iter().filter(|(_, ball)| ball.state().ending.is_none()).map(|(_, ball)| Disc {
                position: ball.position().wide(),
                velocity: ball.velocity().wide(),
                radius: ball.properties().radius.into(),
                restitution: ball.properties().restitution.into(),
                speed: ball.properties().speed,
                layers: ball.properties().layers,
                is_solid: ball.properties().kind == BallKind::Solid,
                is_immovable: ball.properties().immovable,
            })
        };
        let (mut is_idle, mut has_routes) = (true, false);
        for &key in &body.drivers {
            movements.remove(&key);
            let Some((node, driver)) = nodes.get(&key).zip(drivers.get_mut(&key)) else {
                continue;
            };
            has_routes |= driver.route.is_some();
            if let Driver { drive: Some(drive), mover: Some(mover), .. } = driver {
                is_idle &= drive.delay == 0.0;
                let world = (&*nodes, (Walls { fixed, moving: set }, &*damage), discs);
                let movement = driver::movement_of((key, node), (drive, mover), world, dt);
                movements
                    .extend(movement.ok().filter(Movement::moves).map(|movement| (key, movement)));
            }
        }
        let apply = |nodes: &mut HashMap<Key, Node>, movements: &Movements| {
            for (key, movement) in
                body.drivers.iter().filter_map(|it| Some((it, movements.get(it)?)))
            {
                nodes.entry(*key).and_modify(|node| node.transform = movement.end());
            }
        };
        apply(nodes, movements);
        for &key in body.drivers.iter().filter(|_| has_routes) {
            if let Some((node, Driver { route: Some((route, progress)), .. })) =
                nodes.get(&key).zip(drivers.get_mut(&key))
            {
                let mut movement =
                    movements.remove(&key).unwrap_or_else(|| Movement::still(node.transform));
                *progress = route
                    .borrowed()
                    .walk(*progress, node, nodes, dt, &mut movement)
                    .unwrap_or(*progress);
                movements.extend(movement.moves().then_some((key, movement)));
            }
        }
        if has_routes {
            apply(nodes, movements);
        }
        is_idle && body.drivers.iter().all(|driver| !movements.contains_key(driver))
    }

    /// Moves a body's walls to their new poses in the wall set. Returns true if none of them moves.
    fn place(&mut self, body: &KinematicBody, balls: &Balls, dt: f64) -> bool {
        let (set, mut is_still) = (Arc::make_mut(&mut self.set), true);
        for &wall in &body.walls {
            let way = carrier_way(wall, (&self.nodes, &self.riders), (balls, dt));
            let moves = (self.drivers.get(&wall), way);
            let swept = driver::sweep(wall, moves, (&self.nodes, &self.movements), dt);
            is_still &= swept.as_ref().is_ok_and(|swept| swept.1.is_none());
            if swept.and_then(|(pose, motion)| set.move_to(wall, pose, motion)).is_err() {
                set.hide(wall);
            }
        }
        is_still
    }

    fn end_step(
        &mut self,
        body: &KinematicBody,
        dt: f64,
        pose_of: impl Fn(&Self, Key) -> Option<Affine>,
    ) {
        let hubs = body.drivers.iter().filter(|driver| !body.walls.contains(driver));
        for (&key, is_wall) in
            body.walls.iter().map(|it| (it, true)).chain(hubs.map(|it| (it, false)))
        {
            let pose = is_wall.then(|| pose_of(self, key)).flatten();
            if let Some(Driver { mover: Some(mover), .. }) = self.drivers.get_mut(&key) {
                *mover = Mover { last_pose: pose, hand: mover.hand.after(dt), ..*mover };
            }
        }
    }

    /// For a prediction of `seconds` whose walls are not queried afterwards. Skips each body until [`Self::wake_near`]
    /// finds a ball within its reach. Returns whether any body may be skipped.
    pub(crate) fn hide_until_near(&mut self, fixed: &WallSet, balls: &Balls, seconds: f64) -> bool {
        // These features may depend on a wall that is far from every ball, so no body can be skipped.
        let is_tied = (Walls { fixed, moving: &self.set }).have_portals()
            || !self.wells.is_empty()
            || !self.riders.is_empty()
            || self.set.has_joints()
            || self.drivers.values().any(Driver::heeds_balls);
        for body in self.bodies.iter_mut().filter(|_| !is_tied) {
            body.reach = body.find_reach(&self.set, &self.nodes, &self.drivers, seconds);
        }
        self.hide_far(balls, 0.0);
        self.bodies.iter().any(|body| body.reach.is_some())
    }

    /// Wakes the bodies that a ball came near in the step just taken. If there are any, that step must
    /// be taken again.
    pub(crate) fn wake_near(&mut self, fixed: &WallSet, balls: &Balls, dt: f64) -> bool {
        let mut has_woken = false;
        for (ball, area) in
            balls.iter().map(|(id, ball)| (ball, kinematic_body::covered(ball, balls.legs(id), dt)))
        {
            for body in
                self.bodies.iter_mut().filter(|body| body.is_dormant && body.is_near(ball, &area))
            {
                (body.is_dormant, body.is_settled, has_woken) = (false, false, true);
            }
        }
        if has_woken {
            self.catch_up(fixed, balls, dt);
        }
        has_woken
    }

    /// Leaves out the bodies that no ball came near in the step just taken.
    pub(crate) fn hide_far(&mut self, balls: &Balls, dt: f64) {
        for body in self.bodies.iter_mut().filter(|body| !body.is_dormant && body.reach.is_some()) {
            body.is_dormant = balls.iter().all(|(id, ball)| {
                !body.is_near(ball, &kinematic_body::covered(ball, balls.legs(id), dt))
            });
            for &wall in body.walls.iter().filter(|_| body.is_dormant) {
                Arc::make_mut(&mut self.set).hide(wall);
            }
        }
    }
}
