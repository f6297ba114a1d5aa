//! The mechanisms, tethers and rails of a simulation, between its steps.

use std::sync::Arc;

use bevy_platform::collections::HashMap;

use super::{Movers, carrier_way};
use crate::Key;
use crate::dimension::Vector;
use crate::drive::driver;
use crate::pose::{self, lineage};
use crate::step::Balls;
use crate::walls::{End, Mechanism, Rail, Tether, WallSet};

/// The entities whose transforms position the mechanisms and tethers.
pub(super) fn carriers(set: &WallSet) -> impl Iterator<Item = Key> {
    set.mechanisms.iter().map(|it| it.key).chain(set.tethers.iter().filter_map(Tether::anchor))
}

impl Movers {
    /// The mechanism that carries an entity, with its index in the set, and the entity's position.
    pub(crate) fn mount_of(&self, key: Key) -> Option<(usize, Mechanism, Vector)> {
        let mechanisms = &self.set.mechanisms;
        let place = lineage(&self.nodes, key)
            .find_map(|(key, _)| mechanisms.iter().position(|it| it.key == key))?;
        Some((place, mechanisms[place], pose::of(&self.nodes, key).ok()?.translation))
    }

    pub(super) fn ready_joints(&mut self, fixed: &WallSet, balls: &Balls, dt: f64) {
        let set = Arc::make_mut(&mut self.set);
        // A wall that has broken holds no tether, and adds nothing to a mechanism's inertia.
        for &key in self.damage.keys() {
            if set
                .get(key)
                .or(fixed.get(key))
                .is_some_and(|it| it.properties.is_broken_by([&self.damage]))
            {
                set.tethers.retain(|tether| !tether.hangs_on(&self.nodes, |it| it == key));
                set.remove(key);
            }
        }
        let mut moved: HashMap<Key, Option<Arc<Rail>>> = HashMap::default();
        for tether in &mut set.tethers {
            if let End::Rail { rail, .. } = &mut tether.end {
                let place = || rail.moved_to(pose::of(&self.nodes, rail.key).ok()?).map(Arc::new);
                moved
                    .entry(rail.key)
                    .or_insert_with(place)
                    .iter()
                    .for_each(|new| *rail = new.clone());
            }
            let moves = |key: Key| {
                (self.drivers.get(&key), carrier_way(key, (&self.nodes, &self.riders), (balls, dt)))
            };
            driver::sweep_tether(tether, moves, (&self.nodes, &self.movements), dt);
        }
        set.mount(&self.nodes, dt);
    }

    /// Applies to the joints what the balls did to them in the last step of `dt`. Returns whether anything changed.
    pub(crate) fn follow_joints(&mut self, balls: &Balls, dt: f64) -> bool {
        if !self.set.has_joints() || !balls.move_joints(Arc::make_mut(&mut self.set), dt) {
            return false;
        }
        let set = Arc::make_mut(&mut self.set);
        for mechanism in &set.mechanisms {
            if let Ok(transform) = mechanism.transform(&self.nodes) {
                self.nodes.entry(mechanism.key).and_modify(|node| node.transform = transform);
            }
        }
        set.mount(&self.nodes, dt);
        set.commit();
        true
    }
}
