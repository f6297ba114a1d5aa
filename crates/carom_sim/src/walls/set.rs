use core::ops::ControlFlow;

use super::mover::Mover;
use crate::dimension::{Affine, Mapping, Vector};
use bevy_platform::collections::HashMap;

use super::{Effect, Mechanism, Motion, Slab, Tether, Wall, WallProperties, Well};
use crate::broad_phase::{Boxes, Footprint, Grid, Outlines};
use crate::fault::Fault;
use crate::geometry::{Bounds, Piece};
use crate::shape::{self, Outline, WallShape, WallSides};
use crate::tolerance::{LIMIT, ROUNDING};
use crate::{Key, Layers};

/// Walls that can be placed, moved and removed one at a time.
#[derive(Clone, Default)]
pub struct WallSet {
    pub(crate) walls: Vec<Wall>,
    pub(crate) pieces: Vec<Piece>,
    pub(crate) outlines: Outlines,
    /// Each axis-aligned box, stored at the index of its first piece divided by four.
    pub(super) slabs: Vec<Slab>,
    /// Grids of the interiors of the solid walls, and of the solid sensors.
    solids: Grid,
    sensors: Grid,
    /// The swept bounds of each wall that may move, and how many of those walls are solid sensors.
    pub(super) movers: Boxes,
    solid_sensors: usize,
    pub(super) slots: HashMap<Key, u32>,
    free_walls: Vec<u32>,
    free_pieces: Vec<u32>,
    outline: Outline,
    /// How many of the walls report touches.
    pub(super) watched: usize,
    /// How many can break.
    pub(super) breakables: usize,
    /// The layers of each wall that has an effect, and the keys of the walls that are portals or wrap.
    pub(super) effects: HashMap<Key, Layers>,
    pub(crate) portals: Vec<Key>,
    pub(crate) wells: Vec<Well>,
    pub(crate) mechanisms: Vec<Mechanism>,
    pub(crate) tethers: Vec<Tether>,
    /// Whether any wall may be marked as part of a mechanism.
    pub(super) has_mounts: bool,
}

impl WallSet {
    pub fn is_empty(&self) -> bool {
        self.slots.is_empty() && self.wells.is_empty() && self.tethers.is_empty()
    }

    /// Replaces the attractors.
    pub fn set_wells(&mut self, wells: impl IntoIterator<Item = Well>) {
        self.wells.clear();
        self.wells.extend(wells);
        self.wells.sort_unstable_by_key(|well| (well.order, well.key));
    }

    #[inline]
    pub fn has_joints(&self) -> bool {
        !self.mechanisms.is_empty() || !self.tethers.is_empty()
    }

    pub fn contains(&self, key: Key) -> bool {
        self.slots.contains_key(&key)
    }

    /// A wall's pose at the end of the step.
    pub fn pose(&self, key: Key) -> Option<Affine> {
        self.get(key).map(Wall::world_pose)
    }

    pub fn motion(&self, key: Key) -> Option<&Motion> {
        self.get(key)?.mover.as_ref()?.motion.as_ref()
    }

    /// The radius of a moving wall's bounding circle about its origin.
    pub fn arm(&self, key: Key) -> f64 {
        self.get(key).and_then(|wall| wall.mover.as_deref()).map_or(0.0, Mover::arm)
    }

    /// The walls and attractors that can change a ball's path, in no particular order. `with_sensors` adds the walls
    /// that can only use up a shot's pierces.
    pub fn acting(&self, with_sensors: bool) -> impl Iterator<Item = Key> {
        let acts = move |it: &&WallProperties| {
            with_sensors || (it.layers.sees != 0 && (it.sensor.is_none() || it.effect.is_some()))
        };
        let walls = self.slots.values().map(|&slot| &self.walls[slot as usize].properties);
        walls.filter(acts).map(|wall| wall.key).chain(self.wells.iter().map(|well| well.key))
    }

    /// The keys of all the walls, in no particular order.
    pub fn keys(&self) -> impl Iterator<Item = Key> {
        self.slots.keys().copied()
    }

    /// Whether [`Self::set_hits_left`] is enough to update a static wall whose shape is unchanged.
    pub fn is_only_worn(&self, properties: &WallProperties, pose: Affine) -> bool {
        self.get(properties.key)
            .is_some_and(|old| old.pose == pose && properties.is_worn_from(&old.properties))
    }

    pub fn set_hits_left(&mut self, key: Key, hits: u32) {
        if let Some(&slot) = self.slots.get(&key) {
            self.walls[slot as usize].properties.hits_left.iter_mut().for_each(|left| *left = hits);
        }
    }

    pub(crate) fn get(&self, key: Key) -> Option<&Wall> {
        self.slots.get(&key).map(|&slot| &self.walls[slot as usize])
    }

    pub(crate) fn pieces_of<'a>(
        &'a self,
        wall: &'a Wall,
    ) -> impl Iterator<Item = &'a Piece> + Clone {
        let own = wall.mover.as_ref().map_or(&[][..], |mover| &mover.cut.pieces);
        wall.pieces.iter().map(|&index| &self.pieces[index as usize]).chain(own)
    }

    /// Adds or replaces a fixed wall whose shape has passed [`crate::shape::check`]. Call
    /// [`Self::commit`] before any query.
    pub fn place(
        &mut self,
        properties: WallProperties,
        shape: &WallShape,
        sides: WallSides,
        pose: Affine,
    ) -> Result<(), Fault> {
        self.remove(properties.key);
        self.outline.trace(shape, sides_of(&properties, sides), pose);
        let bounds = self.outline.bounds();
        check_extent(bounds)?;
        let (slot, sides) = self.enrol(properties, shape, sides);
        let wall = &mut self.walls[slot as usize];
        (wall.pose, wall.bounds) = (pose, bounds);
        let mut solid = false;
        for piece in self.outline.pieces(sides, slot) {
            solid |= piece.encloses;
            let index = self.free_pieces.pop().unwrap_or(self.pieces.len() as u32);
            match self.pieces.get_mut(index as usize) {
                Some(old) => *old = piece,
                None => self.pieces.push(piece),
            }
            wall.pieces.push(index);
        }
        wall.is_area &= solid;
        #[cfg(dim3)]
        self.outlines.insert_still(&wall.pieces, &self.pieces);
        #[cfg(not(dim3))]
        if self.outlines.insert_still(&wall.pieces, &self.pieces) {
            let first = wall.pieces[0] as usize;
            self.slabs.resize(self.slabs.len().max(first / 4 + 1), Slab::default());
            self.slabs[first / 4] = Slab::new(wall, &self.pieces[first..][..4]);
        }
        if solid {
            let grid =
                if wall.properties.sensor.is_some() { &mut self.sensors } else { &mut self.solids };
            grid.insert(Footprint::of_box(slot, &bounds.grown(ROUNDING * bounds.magnitude())));
        }
        Ok(())
    }

    /// As `place`, for a wall that may move. Call [`Self::move_to`] next to position it. A wall that is already in the
    /// set keeps its pieces, unless its shape `is_new`.
    pub fn admit(
        &mut self,
        properties: WallProperties,
        (shape, sides): (&WallShape, WallSides),
        is_new: bool,
        pose: Affine,
    ) {
        let old = self.slots.get(&properties.key).map(|&slot| &mut self.walls[slot as usize]);
        let kind = |it: &WallProperties| {
            (
                it.reports_touches,
                it.hits_left.is_some(),
                it.layers,
                it.sensor,
                it.effect.as_deref().map(core::mem::discriminant),
            )
        };
        if let Some(wall) = old.filter(|old| !is_new && kind(&old.properties) == kind(&properties))
        {
            wall.properties = properties;
            return;
        }
        self.remove(properties.key);
        let (slot, sides) = self.enrol(properties, shape, sides);
        let (wall, mover) = (&mut self.walls[slot as usize], Mover::new(shape, sides, pose, slot));
        wall.is_area &= mover.cut.is_solid;
        self.solid_sensors += usize::from(mover.cut.is_solid && wall.properties.sensor.is_some());
        wall.mover = Some(Box::new(mover));
    }

    /// Sets the pose at which a wall that may move ends the next step. If it is then out of range, the wall is removed.
    pub fn move_to(&mut self, key: Key, pose: Affine, motion: Option<Motion>) -> Result<(), Fault> {
        let Some(&slot) = self.slots.get(&key) else { return Ok(()) };
        let wall = &mut self.walls[slot as usize];
        let Some(mover) = &mut wall.mover else { return Ok(()) };
        let [end, swept] = mover.move_to(pose, motion, slot);
        let swept = mover.mount.map_or(swept, |mount| mount.reach.union(swept));
        (wall.pose, wall.bounds) = (Affine::of_parts(mover.form(), Vector::ZERO), swept);
        self.movers.set(slot, swept);
        check_extent(end).inspect_err(|_| _ = self.remove(key))
    }

    /// Clears every motion, so that walls and attractors stand still at their end-of-step positions.
    pub fn end_step(&mut self) {
        self.walls
            .iter_mut()
            .filter_map(|wall| wall.mover.as_mut())
            .for_each(|mover| mover.motion = None);
        self.wells.iter_mut().for_each(|well| well.motion = None);
    }

    /// Takes a wall that may move out of the broad phase, until it is moved again.
    pub fn hide(&mut self, key: Key) {
        if let Some(&slot) = self.slots.get(&key) {
            self.walls[slot as usize].bounds = Bounds::EMPTY;
            self.movers.set(slot, Bounds::EMPTY);
        }
    }

    /// Gives a wall a slot. Returns the slot, and the sides that apply to the wall.
    fn enrol(
        &mut self,
        properties: WallProperties,
        shape: &WallShape,
        sides: WallSides,
    ) -> (u32, WallSides) {
        let slot = self.free_walls.pop().unwrap_or_else(|| {
            self.walls.push(Wall::default());
            self.walls.len() as u32 - 1
        });
        self.slots.insert(properties.key, slot);
        self.watched += usize::from(properties.reports_touches);
        self.breakables += usize::from(properties.hits_left.is_some());
        let effect = properties.effect.as_deref();
        self.effects.extend(effect.map(|_| (properties.key, properties.layers)));
        if properties.is_portal() {
            self.portals.push(properties.key);
        }
        let wall = &mut self.walls[slot as usize];
        let sides = sides_of(&properties, sides);
        wall.is_area = matches!(effect, Some(Effect::Zone(_) | Effect::Wrap(_)));
        wall.has_parts = shape::has_parts(shape);
        (wall.one_way, wall.properties) = (sides == WallSides::OneWay, properties);
        (slot, sides)
    }

    /// Returns whether the wall was here.
    pub fn remove(&mut self, key: Key) -> bool {
        let Some(slot) = self.slots.remove(&key) else {
            return false;
        };
        let wall = &mut self.walls[slot as usize];
        wall.properties.hook = None;
        if wall.properties.effect.take().is_some() {
            self.effects.remove(&key);
            self.portals.retain(|&portal| portal != key);
        }
        self.watched -= usize::from(wall.properties.reports_touches);
        self.breakables -= usize::from(wall.properties.hits_left.is_some());
        for index in wall.pieces.drain(..).rev() {
            self.outlines.remove(index);
            self.free_pieces.push(index);
        }
        if let Some(mover) = wall.mover.take() {
            self.solid_sensors -=
                usize::from(mover.cut.is_solid && wall.properties.sensor.is_some());
            self.movers.set(slot, Bounds::EMPTY);
        }
        self.solids.remove(slot);
        self.sensors.remove(slot);
        self.free_walls.push(slot);
        true
    }

    pub fn commit(&mut self) {
        self.outlines.commit();
        self.solids.commit();
        self.sensors.commit();
        self.movers.commit();
    }

    #[inline]
    pub(crate) fn has_solid_sensors(&self) -> bool {
        !self.sensors.is_empty() || self.solid_sensors > 0
    }

    /// Visits the solid sensors, or else the other solid walls, whose bounds contain `point`, some more than once.
    #[inline]
    pub(crate) fn try_solids_near<'a>(
        &'a self,
        are_sensors: bool,
        point: Vector,
        mut visit: impl FnMut(&'a Wall) -> ControlFlow<()>,
    ) -> ControlFlow<()> {
        let (grid, area) =
            (if are_sensors { &self.sensors } else { &self.solids }, Bounds::around(point, 0.0));
        grid.try_in_box(&area, |slot| visit(&self.walls[slot as usize]))?;
        self.movers.try_in_box(&area, |slot| {
            let wall = &self.walls[slot as usize];
            let is_solid = wall.mover.as_ref().is_some_and(|mover| mover.cut.is_solid);
            if is_solid && wall.properties.sensor.is_some() == are_sensors {
                visit(wall)
            } else {
                ControlFlow::Continue(())
            }
        })
    }

    /// As `try_solids_near`, but only walls whose shape contains `point`. `view` gives the point in a wall's home
    /// frame.
    pub(crate) fn around<'a>(
        &'a self,
        are_sensors: bool,
        point: Vector,
        view: impl Fn(&Wall) -> Vector,
        mut visit: impl FnMut(&'a Wall),
    ) {
        let _ = self.try_solids_near(are_sensors, point, |wall| {
            if Piece::enclose(self.pieces_of(wall), view(wall)) {
                visit(wall);
            }
            ControlFlow::Continue(())
        });
    }
}

/// A zone or a wrapping box acts on its interior, so it must be solid.
fn sides_of(properties: &WallProperties, sides: WallSides) -> WallSides {
    match (properties.effect.as_deref(), sides) {
        (Some(Effect::Wrap(_)), _) | (Some(Effect::Zone(_)), WallSides::Hollow) => WallSides::Solid,
        _ => sides,
    }
}

fn check_extent(bounds: Bounds) -> Result<(), Fault> {
    let is_within = bounds == Bounds::EMPTY || bounds.magnitude() <= 2.0 * f64::from(LIMIT);
    if is_within { Ok(()) } else { Err(Fault::TooLarge("extent")) }
}
