//! A kinematic body: the walls under one topmost drive, and the area that they can reach.

use std::collections::BTreeMap;

use bevy_platform::collections::HashMap;
use smallvec::SmallVec;

use super::driver::Driver;
use crate::Key;
use crate::dimension::Stored;
use crate::event::Leg;
use crate::geometry::Bounds;
use crate::pose::{self, Node, lineage};
use crate::step::BallRef;
use crate::tolerance::slop;
use crate::walls::WallSet;

/// A ball looks for walls within `SIGHT[0]` of its radii, plus `SIGHT[1]` slops.
const SIGHT: [f64; 2] = [3.0, 32.0];
/// The fraction by which rounding error over many steps may increase a reach.
const DRIFT: f64 = 0.01;

#[derive(Clone, Default)]
pub(super) struct KinematicBody {
    pub drivers: SmallVec<[Key; 1]>,
    pub walls: SmallVec<[Key; 1]>,
    /// The steps that it has taken.
    pub done: u64,
    /// The poses of its walls in the wall set match their transforms.
    pub is_settled: bool,
    /// A box around all that the body can reach. If this is known, the body may be skipped while no ball is near.
    pub reach: Option<Bounds>,
    pub is_dormant: bool,
}

impl KinematicBody {
    /// Groups the walls into bodies. All walls that nothing drives form one body together.
    pub fn all(
        set: &WallSet,
        nodes: &HashMap<Key, Node>,
        drivers: &HashMap<Key, Driver>,
        done: u64,
    ) -> Vec<Self> {
        let is_driven = |key: &Key| drivers.get(key).is_some_and(Driver::is_driven);
        let mut bodies: BTreeMap<Option<Key>, Self> = BTreeMap::new();
        for &key in nodes.keys() {
            let top = lineage(nodes, key).map(|(key, _)| key).filter(is_driven).last();
            let body = bodies.entry(top).or_insert_with(|| Self { done, ..Self::default() });
            body.drivers.extend(Some(key).filter(is_driven));
            body.walls.extend(set.contains(key).then_some(key));
        }
        bodies.into_values().collect()
    }

    /// A box that contains the body's walls for `seconds`. `None` if that is not simple to find.
    pub fn find_reach(
        &self,
        set: &WallSet,
        nodes: &HashMap<Key, Node>,
        drivers: &HashMap<Key, Driver>,
        seconds: f64,
    ) -> Option<Bounds> {
        let of_wall = |wall: Key| {
            let pose = pose::of(nodes, wall).ok().filter(|&pose| set.pose(wall) == Some(pose))?;
            let last = drivers.get(&wall)?.mover.and_then(|mover| mover.last_pose);
            last.is_none_or(|last| last == pose).then_some(())?;
            let (mut centre, mut radius) = (pose.translation, set.arm(wall));
            for (key, node) in lineage(nodes, wall).filter(|it| self.drivers.contains(&it.0)) {
                let (driver, frame) = (drivers.get(&key)?, node.frame(nodes).ok()?);
                let (origin, scale) =
                    (pose::of(nodes, key).ok()?.translation, pose::even_scale(frame)?);
                #[cfg(not(dim3))]
                if driver.is_mechanism {
                    let mechanism = set.mechanisms.iter().find(|it| it.key == key)?;
                    let stops = mechanism.law.stops;
                    radius += mechanism
                        .site
                        .axis
                        .map_or(centre.distance(origin), |_| stops[1] - stops[0]);
                    centre = mechanism.site.axis.map_or(origin, |_| centre);
                }
                if let Some((drive, mover)) = driver.drive.zip(driver.mover) {
                    let (way, turns) = drive.range(&node.transform, &mover.drive, seconds);
                    if turns {
                        (radius, centre) = (radius + centre.distance(origin), origin);
                    }
                    radius += way * scale;
                }
                let points = driver.route.iter().flat_map(|route| &route.0.points);
                radius += points.map(|point| point.wide().distance(origin)).fold(0.0, f64::max);
            }
            radius.is_finite().then(|| {
                Bounds::around(centre, radius * (1.0 + DRIFT) + SIGHT[1] * slop(centre, radius))
            })
        };
        let all =
            self.walls.iter().try_fold(Bounds::EMPTY, |all, &wall| Some(all.union(of_wall(wall)?)));
        all.filter(|_| !self.drivers.is_empty())
    }

    #[inline]
    pub fn is_near(&self, ball: BallRef, covered: &Bounds) -> bool {
        let state = ball.state();
        let mut tied =
            state.links.iter().map(|link| link.other).chain(state.anchor.map(|it| it.wall));
        self.reach.is_none_or(|reach| reach.overlaps(covered))
            || tied.any(|key| self.walls.contains(&key))
    }
}

/// The box in which a traced ball looked for walls in its last step.
#[inline]
pub(super) fn covered(ball: BallRef, legs: &[Leg], dt: f64) -> Bounds {
    let (end, radius) = (ball.position().wide(), f64::from(ball.properties().radius));
    // A leg is swept to the end of the step, even if it is then cut short.
    let legs = legs.iter().map(|leg| leg.path.bounds(dt - leg.start));
    legs.fold(Bounds::around(end, 0.0), Bounds::union)
        .grown(SIGHT[0] * radius + SIGHT[1] * slop(end, radius))
}
