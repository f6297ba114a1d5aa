//! The walls and attractors that may move, with their drives, as a simulation owns them.

use std::sync::Arc;

use bevy_platform::collections::HashMap;
use bevy_transform::components::Transform;

use super::driver::{self, Driver, Mover, Strides};
use super::orders::Drive;
use super::pinning::Disc;
use super::rig::{self, Rig};
use super::stride::Stride;
use crate::Key;
use crate::body::BallKind;
use crate::context::Damage;
use crate::fault::Fault;
use crate::pose::{self, Hierarchy, Node, lineage};
use crate::step::{BallId, Balls};
use crate::walls::{WallSet, Walls, Well};

#[derive(Clone, Default)]
pub struct Movers {
    /// The walls, the attractors and all their parents.
    nodes: HashMap<Key, Node>,
    drivers: HashMap<Key, Driver>,
    rigs: Vec<Rig>,
    wells: Vec<Well>,
    /// The roots that are balls.
    riders: Vec<(Key, BallId)>,
    strides: Strides,
    set: Arc<WallSet>,
    steps: u64,
    /// The hits that walls have taken since the copy was made.
    pub damage: Damage,
}

impl Movers {
    /// Copies the walls that may move, with all that places them.
    pub fn new(
        walls: Walls,
        world: &(impl Hierarchy + ?Sized),
        driver_of: impl Fn(Key) -> Driver,
    ) -> Self {
        let moving = walls.moving;
        let mut movers =
            Self { set: Arc::new(moving.clone()), wells: walls.wells().into(), ..Self::default() };
        for key in moving.keys().chain(walls.wells().iter().map(|well| well.key)) {
            for (key, node) in lineage(world, key) {
                if movers.nodes.insert(key, node).is_some() {
                    break;
                }
                movers.drivers.insert(key, driver_of(key));
            }
        }
        movers.rigs = Rig::all(&movers.set, &movers.nodes, &movers.drivers, 0);
        movers
    }

    /// Has the walls and attractors that these balls carry go with them.
    pub(crate) fn mount_on(&mut self, balls: &Balls) {
        let is_root = |key: &Key| self.nodes.get(key).is_some_and(|it| it.parent.is_none());
        let all = balls.iter().map(|(id, ball)| (ball.key(), id));
        self.riders = all.filter(|(key, _)| is_root(key)).collect();
    }

    pub fn set(&self) -> &Arc<WallSet> {
        &self.set
    }

    pub fn transform(&self, key: Key) -> Result<Transform, Fault> {
        self.nodes.get(&key).map(|node| node.transform).ok_or(Fault::Missing("MovingWall"))
    }

    pub fn set_transform(&mut self, key: Key, transform: Transform) -> Result<(), Fault> {
        let node = self.nodes.get(&key).ok_or(Fault::Missing("MovingWall"))?;
        pose::solid(node.with(transform).pose(&self.nodes)?)?;
        self.nodes.entry(key).and_modify(|node| node.transform = transform);
        self.rigs.iter_mut().for_each(|rig| rig.is_settled = false);
        Ok(())
    }

    pub fn set_drive(&mut self, key: Key, drive: Drive) -> Result<(), Fault> {
        self.transform(key).and(drive.check())?;
        let driver = self.drivers.entry(key).or_default();
        driver.mover.get_or_insert_default();
        if driver.drive.replace(drive).is_none() {
            self.rigs = Rig::all(&self.set, &self.nodes, &self.drivers, self.steps);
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
                transform.translation = ball.position().extend(transform.translation.z);
                self.rigs.iter_mut().for_each(|rig| rig.is_settled = false);
            }
        }
        self.catch_up(fixed, balls, dt)
    }

    /// Brings the rigs that are not dormant to the end of the present step.
    fn catch_up(&mut self, fixed: &WallSet, balls: &Balls, dt: f64) -> bool {
        let (mut is_still, steps) = (true, self.steps);
        self.strides.clear();
        // A drive that yields sees the other walls as the last step left them.
        let mut rigs = core::mem::take(&mut self.rigs);
        for rig in rigs.iter_mut().filter(|rig| !rig.is_dormant && rig.done < steps) {
            while rig.done + 1 < steps {
                self.stride(rig, fixed, balls, dt);
                rig.done += 1;
                let is_last = rig.done + 1 == steps;
                self.end_step(rig, dt, |movers, wall| {
                    is_last.then(|| pose::of(&movers.nodes, wall).ok())?
                });
            }
            is_still &= self.stride(rig, fixed, balls, dt);
        }
        for rig in rigs.iter_mut().filter(|rig| !rig.is_dormant && rig.done < steps) {
            let has_strides = rig.drivers.iter().any(|driver| self.strides.contains_key(driver));
            if has_strides || !rig.is_settled {
                rig.is_settled = self.place(rig, dt);
            }
            self.end_step(rig, dt, |movers, wall| movers.set.pose(wall));
            (rig.done, is_still) = (steps, is_still && rig.is_settled);
        }
        self.rigs = rigs;
        for well in &mut self.wells {
            well.centre = pose::of(&self.nodes, well.key).map_or(well.centre, |it| it.translation);
        }
        if self.wells != (Walls { fixed, moving: &self.set }).wells() {
            Arc::make_mut(&mut self.set).set_wells(self.wells.iter().copied());
            is_still = false;
        }
        if let Some(set) = Arc::get_mut(&mut self.set) {
            set.commit();
        }
        is_still && self.rigs.iter().all(|rig| !rig.is_dormant)
    }

    /// Moves a rig's transforms on by a step, as the game's systems do. Returns whether all is idle.
    fn stride(&mut self, rig: &Rig, fixed: &WallSet, balls: &Balls, dt: f64) -> bool {
        let Self { nodes, drivers, strides, set, damage, .. } = self;
        let discs = || {
            balls.iter().filter(|(_, ball)| ball.state().ending.is_none()).map(|(_, ball)| Disc {
                position: ball.position().as_dvec2(),
                velocity: ball.velocity().as_dvec2(),
                radius: ball.properties().radius.into(),
                layers: ball.properties().layers,
                is_solid: ball.properties().kind == BallKind::Solid,
                is_immovable: ball.properties().immovable,
            })
        };
        let (mut is_idle, mut has_routes) = (true, false);
        for &key in &rig.drivers {
            strides.remove(&key);
            let Some((node, driver)) = nodes.get(&key).zip(drivers.get_mut(&key)) else {
                continue;
            };
            has_routes |= driver.route.is_some();
            if let Driver { drive: Some(drive), mover: Some(mover), .. } = driver {
                is_idle &= drive.delay == 0.0;
                let world = (&*nodes, (Walls { fixed, moving: set }, &*damage), discs);
                let stride = driver::stride_of((key, node), (drive, mover), world, dt);
                strides.extend(stride.ok().filter(Stride::moves).map(|stride| (key, stride)));
            }
        }
        let apply = |nodes: &mut HashMap<Key, Node>, strides: &Strides| {
            for (key, stride) in rig.drivers.iter().filter_map(|it| Some((it, strides.get(it)?))) {
                nodes.entry(*key).and_modify(|node| node.transform = stride.end());
            }
        };
        apply(nodes, strides);
        for &key in rig.drivers.iter().filter(|_| has_routes) {
            if let Some((node, Driver { route: Some((route, progress)), .. })) =
                nodes.get(&key).zip(drivers.get_mut(&key))
            {
                let mut stride =
                    strides.remove(&key).unwrap_or_else(|| Stride::still(node.transform));
                *progress = route
                    .borrowed()
                    .walk(*progress, node, nodes, dt, &mut stride)
                    .unwrap_or(*progress);
                strides.extend(stride.moves().then_some((key, stride)));
            }
        }
        if has_routes {
            apply(nodes, strides);
        }
        is_idle && rig.drivers.iter().all(|driver| !strides.contains_key(driver))
    }

    /// Returns whether none of its walls moves.
    fn place(&mut self, rig: &Rig, dt: f64) -> bool {
        let (set, mut is_still) = (Arc::make_mut(&mut self.set), true);
        for &wall in &rig.walls {
            let swept =
                driver::sweep(wall, self.drivers.get(&wall), (&self.nodes, &self.strides), dt);
            is_still &= swept.as_ref().is_ok_and(|swept| swept.1.is_none());
            if swept.and_then(|(pose, motion)| set.move_to(wall, pose, motion)).is_err() {
                set.hide(wall);
            }
        }
        is_still
    }

    fn end_step(
        &mut self,
        rig: &Rig,
        dt: f64,
        pose_of: impl Fn(&Self, Key) -> Option<bevy_math::DAffine2>,
    ) {
        let hubs = rig.drivers.iter().filter(|driver| !rig.walls.contains(driver));
        for (&key, is_wall) in
            rig.walls.iter().map(|it| (it, true)).chain(hubs.map(|it| (it, false)))
        {
            let pose = is_wall.then(|| pose_of(self, key)).flatten();
            if let Some(Driver { mover: Some(mover), .. }) = self.drivers.get_mut(&key) {
                *mover = Mover { last_pose: pose, hand: mover.hand.after(dt), ..*mover };
            }
        }
    }

    /// For a look of `seconds` that nothing is asked of afterwards: leaves out each rig until
    /// [`Self::wake_near`] finds a ball within its reach. Returns whether it left out any.
    pub(crate) fn doze(&mut self, fixed: &WallSet, balls: &Balls, seconds: f64) -> bool {
        // These would need a wall that is far from every ball.
        let is_tied = (Walls { fixed, moving: &self.set }).have_portals()
            || !self.wells.is_empty()
            || !self.riders.is_empty()
            || self.drivers.values().any(|driver| driver.drive.is_some_and(|drive| drive.yields));
        for rig in self.rigs.iter_mut().filter(|_| !is_tied) {
            rig.reach = rig.find_reach(&self.set, &self.nodes, &self.drivers, seconds);
        }
        self.lull_far(balls, 0.0);
        self.rigs.iter().any(|rig| rig.reach.is_some())
    }

    /// Wakes the rigs that a ball came near in the step just taken. If there are any, that step must
    /// be taken again.
    pub(crate) fn wake_near(&mut self, fixed: &WallSet, balls: &Balls, dt: f64) -> bool {
        let mut has_woken = false;
        for (ball, area) in
            balls.iter().map(|(id, ball)| (ball, rig::covered(ball, balls.legs(id), dt)))
        {
            for rig in self.rigs.iter_mut().filter(|rig| rig.is_dormant && rig.is_near(ball, &area))
            {
                (rig.is_dormant, rig.is_settled, has_woken) = (false, false, true);
            }
        }
        if has_woken {
            self.catch_up(fixed, balls, dt);
        }
        has_woken
    }

    /// Leaves out the rigs that no ball came near in the step just taken.
    pub(crate) fn lull_far(&mut self, balls: &Balls, dt: f64) {
        for rig in self.rigs.iter_mut().filter(|rig| !rig.is_dormant && rig.reach.is_some()) {
            rig.is_dormant = balls
                .iter()
                .all(|(id, ball)| !rig.is_near(ball, &rig::covered(ball, balls.legs(id), dt)));
            for &wall in rig.walls.iter().filter(|_| rig.is_dormant) {
                Arc::make_mut(&mut self.set).hide(wall);
            }
        }
    }
}
