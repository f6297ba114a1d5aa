//! Positions mechanisms from their transforms, together with their walls and the tethers tied to them.

use bevy_math::DVec2;
use bevy_platform::collections::HashMap;

use super::mechanism::{Mechanism, Site};
use super::moments::Moments;
use super::mover::Mount;
use super::set::WallSet;
use super::tether::{End, Tether};
use crate::Key;
use crate::geometry::Bounds;
use crate::pose::{self, Hierarchy, lineage};
use crate::tolerance::{LIMIT, ROUNDING};

/// The most that an impact is assumed to move a slider: this many times its size per second, plus its size per step.
const SLIDER_SPEED: f64 = 512.0;

impl WallSet {
    /// Replaces the mechanisms and the tethers. Call [`Self::mount`] next.
    pub fn set_joints(
        &mut self,
        mechanisms: impl IntoIterator<Item = Mechanism>,
        tethers: impl IntoIterator<Item = Tether>,
    ) {
        self.mechanisms.clear();
        self.mechanisms.extend(mechanisms);
        self.mechanisms.sort_unstable_by_key(|it| (it.order, it.key));
        self.tethers.clear();
        self.tethers.extend(tethers);
        self.tethers.sort_by_key(|it| (it.order, it.key));
    }

    /// The mechanisms, in tie-break order.
    pub fn mechanisms(&self) -> &[Mechanism] {
        &self.mechanisms
    }

    pub fn tethers(&self) -> &[Tether] {
        &self.tethers
    }

    pub fn tethers_mut(&mut self) -> &mut [Tether] {
        &mut self.tethers
    }

    /// Returns whether the tether was here.
    pub fn cut(&mut self, tether: Key) -> bool {
        self.tethers.extract_if(.., |it| it.key == tether).count() > 0
    }

    pub fn mechanism_mut(&mut self, key: Key) -> Option<&mut Mechanism> {
        self.mechanisms.iter_mut().find(|it| it.key == key)
    }

    /// Prepares the mechanisms for a step of `dt`. Their walls are put at their current poses, and indexed by all that
    /// they can reach. Call [`Self::commit`] before any query.
    pub fn mount(&mut self, nodes: &(impl Hierarchy + ?Sized), dt: f64) {
        let had_any = core::mem::replace(&mut self.has_mounts, !self.mechanisms.is_empty());
        if !had_any && !self.has_mounts {
            return;
        }
        let places: HashMap<Key, u32> = self.mechanisms.iter().map(|it| it.key).zip(0..).collect();
        let carrier = |key: Key| {
            let own = places.get(&key).copied();
            own.or_else(|| lineage(nodes, key).find_map(|it| places.get(&it.0).copied()))
        };
        let mut parts: Vec<(u32, (u64, Key), u32)> = Vec::with_capacity(places.len());
        for (&key, &slot) in &self.slots {
            let wall = &mut self.walls[slot as usize];
            wall.mover.iter_mut().for_each(|mover| mover.mount = None);
            parts.extend(carrier(key).map(|place| (place, wall.rank(), slot)));
        }
        // Sort, so that the sums do not depend on the hash map's order.
        parts.sort_unstable();
        let mut rest = &parts[..];
        for place in 0..self.mechanisms.len() {
            let count = rest.iter().take_while(|part| part.0 as usize == place).count();
            let slots = rest.split_off(..count).unwrap_or_default().iter().map(|part| part.2);
            self.mechanisms[place].site = self.site(place, slots, nodes, dt).unwrap_or_default();
        }
        for Tether { end, .. } in &mut self.tethers {
            if let End::Point { key: Some(key), mechanism, .. } = end {
                *mechanism =
                    carrier(*key).filter(|&it| self.mechanisms[it as usize].site.inertia > 0.0);
            }
        }
    }

    fn site(
        &mut self,
        place: usize,
        slots: impl Iterator<Item = u32> + Clone,
        nodes: &(impl Hierarchy + ?Sized),
        dt: f64,
    ) -> Option<Site> {
        let mechanism @ Mechanism { law, travel, speed, .. } = self.mechanisms[place];
        let node = nodes.node(mechanism.key)?;
        let pose = node.pose(nodes).and_then(pose::solid).ok()?;
        let mut site =
            Site { pivot: pose.transform_point2(law.pivot.as_dvec2()), ..Site::default() };
        if let Some(axis) = law.axis {
            site.axis =
                Some(node.frame(nodes).ok()?.transform_vector2(axis.as_dvec2()).try_normalize()?);
        }
        let mut spread = [Moments::default(); 2];
        for slot in slots.clone() {
            let wall = &mut self.walls[slot as usize];
            let (key, has_mass) = (wall.properties.key, !wall.lets_balls_through());
            let mover = wall.mover.as_deref_mut()?;
            let own = if key == mechanism.key { Ok(pose) } else { pose::of(nodes, key) };
            let own = own.and_then(pose::solid).unwrap_or(mover.pose);
            if mover.pose != own || mover.motion.is_some() {
                mover.move_to(own, None, slot);
            }
            site.size = site.size.max(own.translation.distance(site.pivot) + mover.arm());
            if has_mass && site.axis.is_none() {
                let moments = mover.moments_about(site.pivot);
                spread = [spread[0] + moments[0], spread[1] + moments[1]];
            }
        }
        let spread = spread[usize::from(spread[0].size <= 0.0)];
        let density = if spread.size > 0.0 { law.mass / spread.size } else { 0.0 };
        site.moment = law.centre.map_or(spread.first * density, |it| {
            (pose.transform_point2(it) - site.pivot) * law.mass
        });
        site.inertia =
            site.axis.map_or(law.inertia.unwrap_or(spread.second * density), |_| law.mass);
        // A mechanism with no wall has no size, but a tether may still turn it, so give it a size of 1.
        site.size = if site.size > 0.0 { site.size } else { 1.0 };
        let gain = Mechanism { site, ..mechanism }.force(travel).abs() / law.mass;
        let most = site.size * (1.0 + SLIDER_SPEED * dt) + (2.0 * speed.abs() + gain * dt) * dt;
        let most = most.min(2.0 * f64::from(LIMIT));
        let ends = law.stops.map(|stop| (stop - travel).clamp(-most, most));
        for slot in slots {
            let wall = &mut self.walls[slot as usize];
            let mover = wall.mover.as_deref_mut()?;
            let reach = match site.axis {
                None => Bounds::around(
                    site.pivot,
                    mover.pose.translation.distance(site.pivot) + mover.arm(),
                ),
                Some(axis) => slid(mover.bounds(), ends.map(|end| axis * end)),
            };
            let reach = reach.grown(8.0 * ROUNDING * reach.magnitude());
            mover.mount = (site.inertia > 0.0).then_some(Mount { mechanism: place as u32, reach });
            if core::mem::replace(&mut wall.bounds, reach) != reach {
                self.movers.set(slot, reach);
            }
            site.reach = site.reach.union(reach);
        }
        Some(site)
    }
}

fn slid(Bounds { min, max }: Bounds, [from, to]: [DVec2; 2]) -> Bounds {
    Bounds { min: min + from.min(to), max: max + from.max(to) }
}
