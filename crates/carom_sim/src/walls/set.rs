use bevy_math::{DAffine2, DVec2};
use bevy_platform::collections::HashMap;

use super::{Effect, Motion, Wall, WallProperties, Well};
use crate::broad_phase::{Footprint, Grid, Outlines};
use crate::fault::Fault;
use crate::geometry::{Bounds, Piece};
use crate::shape::{Outline, WallShape, WallSides};
use crate::tolerance::{LIMIT, ROUNDING};
use crate::{Key, Layers};

/// Walls that can be placed, moved and removed one at a time.
#[derive(Clone, Default)]
pub struct WallSet {
    pub(crate) walls: Vec<Wall>,
    pub(crate) pieces: Vec<Piece>,
    pub(crate) outlines: Outlines,
    /// The inside of every solid wall, and apart from those, of every solid sensor.
    pub(crate) solids: Grid,
    pub(crate) sensors: Grid,
    slots: HashMap<Key, u32>,
    free_walls: Vec<u32>,
    free_pieces: Vec<u32>,
    outline: Outline,
    /// How many of the walls report touches.
    pub(super) watched: usize,
    /// The layers of those that have an effect, and those that are portals or wrap.
    pub(super) effects: HashMap<Key, Layers>,
    pub(crate) portals: Vec<Key>,
    pub(crate) wells: Vec<Well>,
}

impl WallSet {
    pub fn is_empty(&self) -> bool {
        self.slots.is_empty() && self.wells.is_empty()
    }

    /// Replaces the attractors.
    pub fn set_wells(&mut self, wells: impl IntoIterator<Item = Well>) {
        self.wells.clear();
        self.wells.extend(wells);
        self.wells.sort_unstable_by_key(|well| (well.order, well.key));
    }

    pub fn contains(&self, key: Key) -> bool {
        self.slots.contains_key(&key)
    }

    pub fn pose(&self, key: Key) -> Option<DAffine2> {
        self.get(key).map(|wall| wall.pose)
    }

    pub fn set_hits_left(&mut self, key: Key, hits: u32) {
        if let Some(&slot) = self.slots.get(&key) {
            self.walls[slot as usize].properties.hits_left = Some(hits);
        }
    }

    pub(crate) fn get(&self, key: Key) -> Option<&Wall> {
        self.slots.get(&key).map(|&slot| &self.walls[slot as usize])
    }

    pub(crate) fn pieces_of<'a>(
        &'a self,
        wall: &'a Wall,
    ) -> impl Iterator<Item = &'a Piece> + Clone {
        wall.pieces.iter().map(|&index| &self.pieces[index as usize])
    }

    /// Adds or replaces a wall whose shape has passed [`crate::shape::check`]. With `from`, it
    /// sweeps from there to `pose` in the next step. Call [`Self::commit`] before any query.
    pub fn place(
        &mut self,
        properties: WallProperties,
        shape: &WallShape,
        sides: WallSides,
        pose: DAffine2,
        from: Option<DAffine2>,
    ) -> Result<(), Fault> {
        self.remove(properties.key);
        self.outline.trace(shape, pose);
        let bounds = self.outline.bounds();
        if self.outline.chains().next().is_some() && bounds.magnitude() > 2.0 * f64::from(LIMIT) {
            return Err(Fault::TooLarge("extent"));
        }
        let slot = self.free_walls.pop().unwrap_or_else(|| {
            self.walls.push(Wall::default());
            self.walls.len() as u32 - 1
        });
        self.slots.insert(properties.key, slot);
        self.watched += usize::from(properties.reports_touches);
        let effect = properties.effect.as_deref();
        self.effects.extend(effect.map(|_| (properties.key, properties.layers)));
        if properties.is_portal() {
            self.portals.push(properties.key);
        }
        let has_inside = matches!(effect, Some(Effect::Zone(_) | Effect::Wrap(_)));
        let is_filled =
            has_inside && (sides == WallSides::Hollow || matches!(effect, Some(Effect::Wrap(_))));
        let sides = if is_filled { WallSides::Solid } else { sides };
        let wall = &mut self.walls[slot as usize];
        wall.is_box =
            matches!(shape, WallShape::Rectangle { size, .. } if size.min_element() > 0.0);
        wall.one_way = sides == WallSides::OneWay;
        wall.motion = from.and_then(|from| Motion::between(from, pose));
        (wall.properties, wall.pose, wall.bounds) = (properties, pose, bounds);

        let covered = |bounds: Bounds| wall.motion.map_or(bounds, |motion| motion.swept(bounds));
        let mut solid = false;
        for piece in self.outline.pieces(sides, slot) {
            let index = self.free_pieces.pop().unwrap_or(self.pieces.len() as u32);
            match self.pieces.get_mut(index as usize) {
                Some(old) => *old = piece,
                None => self.pieces.push(piece),
            }
            wall.pieces.push(index);
            solid |= piece.encloses;
            if wall.motion.is_some() {
                self.outlines.insert_moving(index, &piece, covered(piece.edge.bounds()));
            }
        }
        wall.is_area = solid && has_inside;
        if wall.motion.is_none() {
            self.outlines.insert_still(&wall.pieces, &self.pieces);
        }
        if solid {
            let grid =
                if wall.properties.sensor.is_some() { &mut self.sensors } else { &mut self.solids };
            let area = covered(bounds).grown(ROUNDING * bounds.magnitude());
            grid.insert(Footprint::of_box(slot, &area));
        }
        Ok(())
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
        for index in wall.pieces.drain(..).rev() {
            self.outlines.remove(index);
            self.free_pieces.push(index);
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
    }

    /// Visits the solid walls of one of this set's grids that hold `point`, some more than once.
    /// `view` takes the point to where a wall's pieces are stored.
    pub(crate) fn around<'a>(
        &'a self,
        grid: &Grid,
        point: DVec2,
        view: impl Fn(&Wall) -> DVec2,
        mut visit: impl FnMut(&'a Wall),
    ) {
        grid.in_box(&Bounds::around(point, 0.0), |slot| {
            let wall = &self.walls[slot as usize];
            if Piece::enclose(self.pieces_of(wall), view(wall)) {
                visit(wall);
            }
        });
    }
}
