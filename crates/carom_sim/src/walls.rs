//! Walls in the world, and the index of their pieces.

mod clearance;
mod motion;
mod set;
mod wall;
mod zone;

pub(crate) use clearance::reach;
pub(crate) use motion::{Frame, Motion};
pub use set::WallSet;
pub(crate) use wall::Wall;
pub use wall::{Sensing, WallProperties};
pub use zone::{Acts, Boost, Effect, Entry, EntryHook, Well, ZoneRules};

use core::ops::ControlFlow;

use crate::Key;
use crate::geometry::{Bounds, Parabola, Piece};

/// A piece in one of the two sets. The top bit says which.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct PieceId(u32);

/// A piece, and the slot of one of its surfaces.
pub(crate) type SurfaceId = (PieceId, u8);

impl PieceId {
    #[inline]
    pub fn new(set: usize, index: u32) -> Self {
        Self((set as u32) << 31 | index)
    }

    #[inline]
    pub fn may_move(self) -> bool {
        self.0 >> 31 == 1
    }
}

/// Every wall. Those that may move are kept apart, so that a prediction can move a copy of them.
#[derive(Clone, Copy)]
pub struct Walls<'a> {
    pub fixed: &'a WallSet,
    pub moving: &'a WallSet,
}

impl<'a> Walls<'a> {
    #[inline]
    pub(crate) fn sets(self) -> [&'a WallSet; 2] {
        [self.fixed, self.moving]
    }

    #[inline]
    pub(crate) fn piece(self, id: PieceId) -> (&'a Wall, &'a Piece) {
        let set = if id.may_move() { self.moving } else { self.fixed };
        let piece = &set.pieces[(id.0 & (u32::MAX >> 1)) as usize];
        (&set.walls[piece.wall as usize], piece)
    }

    /// The wall with this key, and all its pieces.
    pub(crate) fn find(
        self,
        key: Key,
    ) -> Option<(&'a Wall, impl Iterator<Item = &'a Piece> + Clone)> {
        let (set, wall) = self.sets().into_iter().find_map(|set| Some((set, set.get(key)?)))?;
        Some((wall, set.pieces_of(wall)))
    }

    pub fn contains(self, key: Key) -> bool {
        self.find(key).is_some()
    }

    /// Every edge, with its wall and whether its right blocks as well as its left.
    pub fn edges(self) -> impl Iterator<Item = (&'a WallProperties, crate::geometry::Edge, bool)> {
        let of_set = |set: &'a WallSet| {
            set.walls.iter().flat_map(|wall| {
                set.pieces_of(wall).map(|piece| (&wall.properties, piece.edge, piece.two_sided))
            })
        };
        self.sets().into_iter().flat_map(of_set)
    }

    pub fn is_empty(self) -> bool {
        self.fixed.is_empty() && self.moving.is_empty()
    }

    #[inline]
    pub(crate) fn any_reports_touches(self) -> bool {
        self.fixed.watched + self.moving.watched > 0
    }

    /// Whether there is any zone or portal.
    #[inline]
    pub fn have_effects(self) -> bool {
        !self.fixed.effects.is_empty() || !self.moving.effects.is_empty()
    }

    /// Whether any acts on a ball of these layers.
    pub(crate) fn have_effects_on(self, ball: crate::Layers) -> bool {
        self.sets().into_iter().any(|set| set.effects.values().any(|layers| layers.meet(ball)))
    }

    #[inline]
    pub fn have_portals(self) -> bool {
        !self.fixed.portals.is_empty() || !self.moving.portals.is_empty()
    }

    /// The portals whose other end is no wall.
    pub fn dead_ends(self) -> impl Iterator<Item = Key> {
        let leads_nowhere = move |key: &Key| {
            let effect = self.find(*key).and_then(|(wall, _)| wall.properties.effect.as_deref());
            matches!(effect, Some(&Effect::Portal(exit)) if !self.contains(exit))
        };
        self.sets().into_iter().flat_map(|set| set.portals.iter().copied()).filter(leads_nowhere)
    }

    /// The attractors, in the order of ties. They all may move.
    #[inline]
    pub fn wells(self) -> &'a [Well] {
        &self.moving.wells
    }

    pub fn bounds(self) -> Bounds {
        self.fixed.outlines.bounds().union(self.moving.outlines.bounds())
    }

    /// Whether a ball on this path certainly stays away from every wall and out of every sensor.
    #[inline]
    pub(crate) fn are_clear_of(self, path: &Parabola, duration: f64, radius: f64) -> bool {
        (self.fixed.is_empty() || clearance::is_clear(self.fixed, true, path, duration, radius))
            && self.movers_are_clear_of(path, duration, radius)
    }

    /// The same for the walls that may move.
    #[inline]
    pub(crate) fn movers_are_clear_of(self, path: &Parabola, duration: f64, radius: f64) -> bool {
        self.moving.is_empty()
            || (clearance::is_clear(self.moving, false, path, duration, radius)
                && self.wells().iter().all(|well| {
                    path.position.distance(well.centre) - path.travel(duration) > well.reach
                }))
    }

    /// A length over which a query visits few cells.
    #[inline]
    pub(crate) fn stride(self) -> f64 {
        let used = self.sets().into_iter().filter(|set| !set.outlines.is_empty());
        2.0 * used.fold(f64::INFINITY, |least, set| least.min(set.outlines.cell_size()))
    }

    /// Visits the pieces that may be in `area` during the step, some more than once.
    #[inline]
    pub(crate) fn try_pieces_in(
        self,
        area: &Bounds,
        mut visit: impl FnMut(PieceId) -> ControlFlow<()>,
    ) -> ControlFlow<()> {
        for (number, set) in self.sets().into_iter().enumerate() {
            if !set.outlines.is_empty() {
                set.outlines.try_in_box(area, |index| visit(PieceId::new(number, index)))?;
            }
        }
        ControlFlow::Continue(())
    }

    #[inline]
    pub(crate) fn pieces_in(self, area: &Bounds, mut visit: impl FnMut(PieceId)) {
        let _ = self.try_pieces_in(area, |id| {
            visit(id);
            ControlFlow::Continue(())
        });
    }

    /// Replaces `found` with the pieces that may be in `area`, each once.
    #[inline]
    pub(crate) fn list_pieces_in(self, area: &Bounds, found: &mut Vec<PieceId>) {
        found.clear();
        self.pieces_in(area, |id| found.push(id));
        if found.len() > 1 {
            found.sort_unstable();
            found.dedup();
        }
    }
}
