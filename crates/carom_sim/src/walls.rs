//! Walls in the world, and the index of their pieces.

mod clearance;
mod edits;
mod frame;
#[cfg(not(dim3))]
mod mechanism;
#[cfg(not(dim3))]
mod moments;
mod motion;
#[cfg(not(dim3))]
mod mounting;
mod mover;
#[cfg(not(dim3))]
mod rail;
mod set;
#[cfg(not(dim3))]
mod slab;
#[cfg(not(dim3))]
mod tether;
mod wall;
#[cfg(not(dim3))]
mod way;
mod zone;

pub(crate) use clearance::reach;
pub use edits::WallEdits;
pub(crate) use frame::Frame;

pub use motion::{Motion, Phase, Phases};

pub use set::WallSet;

pub(crate) use wall::Wall;
pub use wall::{Sensing, WallProperties};

pub use zone::{Acts, Boost, Effect, Entry, EntryHook, Well, ZoneRules};
#[cfg(not(dim3))]
pub use {
    mechanism::{Law, Mechanism, Site},
    rail::Rail,
    tether::{End, Tether, TetherKind},
    way::Way,
};
#[cfg(not(dim3))]
pub(crate) use {rail::Spot, slab::Slab, way::Stage};
// 3D has none of these, so their lists are always empty there.
#[cfg(dim3)]
pub use core::convert::{
    Infallible as Mechanism, Infallible as Slab, Infallible as Tether, Infallible as Way,
};

use core::ops::ControlFlow;
use std::borrow::Cow;

use crate::Key;
use crate::dimension::Vector;
use crate::geometry::{Bounds, Parabola, Piece};
use crate::tolerance::LEAST_RADIUS;

/// Identifies a piece of the static set, or a piece of one wall in the moving set.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct PieceId {
    /// The wall's slot in the moving set plus one, or zero for the static set.
    mover: u32,
    index: u32,
}

/// A piece, and the slot of one of its surfaces.
pub(crate) type SurfaceId = (PieceId, u8);

impl PieceId {
    #[inline]
    pub fn may_move(self) -> bool {
        self.mover > 0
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
        if let Some(wall) = self.moving.walls.get((id.mover as usize).wrapping_sub(1))
            && let Some(mover) = &wall.mover
        {
            return (wall, &mover.cut.pieces[id.index as usize]);
        }
        let piece = &self.fixed.pieces[id.index as usize];
        (&self.fixed.walls[piece.wall as usize], piece)
    }

    /// As `piece`, but in world coordinates at the end of the step.
    #[inline]
    pub(crate) fn placed_piece(self, id: PieceId) -> (&'a Wall, Cow<'a, Piece>) {
        let (wall, piece) = self.piece(id);
        (wall, wall.placed(piece))
    }

    pub(crate) fn find_placed(
        self,
        key: Key,
    ) -> Option<(&'a Wall, impl Iterator<Item = Piece> + Clone)> {
        self.find(key)
            .map(|(wall, pieces)| (wall, pieces.map(|piece| wall.placed(piece).into_owned())))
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
    #[cfg(not(dim3))]
    pub fn edges(self) -> impl Iterator<Item = (&'a WallProperties, crate::geometry::Edge, bool)> {
        let of_set = |set: &'a WallSet| {
            set.walls.iter().flat_map(|wall| {
                set.pieces_of(wall)
                    .map(|piece| (&wall.properties, wall.placed(piece).edge, piece.two_sided))
            })
        };
        self.sets().into_iter().flat_map(of_set)
    }

    /// Every element as it is at the end of the step, with its wall and whether its back blocks as well as its front.
    #[cfg(dim3)]
    pub fn elements(
        self,
    ) -> impl Iterator<Item = (&'a WallProperties, crate::geometry::Element, bool)> {
        let walls =
            self.sets().into_iter().flat_map(|set| set.walls.iter().map(move |wall| (set, wall)));
        walls.flat_map(|(set, wall)| {
            set.pieces_of(wall)
                .map(|it| (&wall.properties, wall.placed(it).into_owned().element, it.two_sided))
        })
    }

    pub fn is_empty(self) -> bool {
        self.fixed.is_empty() && self.moving.is_empty()
    }

    #[inline]
    pub(crate) fn any_reports_touches(self) -> bool {
        self.fixed.watched + self.moving.watched > 0
    }

    /// Whether a bullet may fly at this wall and not hit it, because the wall can break first or is one-way.
    #[inline]
    pub(crate) fn may_elude(self, key: Key) -> bool {
        let wall = self.sets().into_iter().find_map(|set| set.get(key));
        wall.is_some_and(|wall| wall.one_way || wall.properties.hits_left.is_some())
    }

    pub fn have_breakables(self) -> bool {
        self.fixed.breakables + self.moving.breakables > 0
    }

    /// Whether there is any zone or portal.
    #[inline]
    pub fn have_effects(self) -> bool {
        !self.fixed.effects.is_empty() || !self.moving.effects.is_empty()
    }

    /// Whether any zone or portal acts on a ball with these layers.
    pub(crate) fn have_effects_on(self, ball: crate::Layers) -> bool {
        self.sets().into_iter().any(|set| set.effects.values().any(|layers| layers.meet(ball)))
    }

    #[inline]
    pub fn have_portals(self) -> bool {
        !self.fixed.portals.is_empty() || !self.moving.portals.is_empty()
    }

    /// Whether any portal accepts a ball with these layers.
    pub(crate) fn have_portals_for(self, ball: crate::Layers) -> bool {
        let takes = |set: &WallSet| set.portals.iter().any(|key| set.effects[key].meet(ball));
        self.sets().into_iter().any(takes)
    }

    /// The portals whose exit is not a wall.
    pub fn dead_ends(self) -> impl Iterator<Item = Key> {
        let leads_nowhere = move |key: &Key| {
            let effect = self.find(*key).and_then(|(wall, _)| wall.properties.effect.as_deref());
            matches!(effect, Some(&Effect::Portal(exit)) if !self.contains(exit))
        };
        self.sets().into_iter().flat_map(|set| set.portals.iter().copied()).filter(leads_nowhere)
    }

    /// The attractors, in tie-break order. They are all in the moving set.
    #[inline]
    pub fn wells(self) -> &'a [Well] {
        &self.moving.wells
    }

    pub fn bounds(self) -> Bounds {
        self.fixed.outlines.bounds().union(self.moving.movers.bounds())
    }

    /// Whether a ball on this path certainly stays away from every wall and out of every sensor.
    #[inline]
    pub(crate) fn are_clear_of(self, path: &Parabola, duration: f64, radius: f64) -> bool {
        (self.fixed.is_empty() || clearance::is_clear(self.fixed, path, duration, radius))
            && self.movers_are_clear_of(path, duration, radius)
    }

    /// As `are_clear_of`, but only for the walls that may move.
    #[inline]
    pub(crate) fn movers_are_clear_of(self, path: &Parabola, duration: f64, radius: f64) -> bool {
        self.moving.is_empty()
            || (clearance::movers_are_clear(self, path, duration, radius)
                && self.wells().iter().all(|well| {
                    path.position.distance(well.centre) - path.travel(duration) > well.range()
                }))
    }

    /// Whether a mechanism can reach into an area in this step.
    pub(crate) fn have_mechanisms_in(self, area: &Bounds) -> bool {
        let is_mounted = |slot: u32| match self.moving.walls[slot as usize].mechanism() {
            Some(_) => ControlFlow::Break(()),
            None => ControlFlow::Continue(()),
        };
        self.moving.movers.try_in_box(area, is_mounted).is_break()
    }

    /// A query length that is short enough to visit only a few broad-phase cells.
    #[inline]
    pub(crate) fn stride(self) -> f64 {
        if self.fixed.outlines.is_empty() {
            (0.125 * self.moving.movers.bounds().size().max_element()).max(LEAST_RADIUS)
        } else {
            2.0 * self.fixed.outlines.cell_size()
        }
    }

    /// Visits the pieces that may block a ray, some more than once. `visit` may shorten the ray.
    #[inline]
    pub(crate) fn along_ray(
        self,
        line: [Vector; 2],
        length: f64,
        mut visit: impl FnMut(PieceId, &mut f64),
    ) {
        self.slabs_along_ray(line, length, |id, _, length| visit(id, length));
    }

    /// As `along_ray`, but also passes the slab and side of each piece that belongs to a slab.
    #[inline]
    pub(crate) fn slabs_along_ray(
        self,
        line: [Vector; 2],
        mut length: f64,
        mut visit: impl FnMut(PieceId, Option<(&'a Slab, u32)>, &mut f64),
    ) {
        #[cfg(dim3)]
        self.fixed.outlines.along_ray(line[0], line[1], &mut length, |index, length| {
            visit(PieceId { mover: 0, index }, None, length)
        });
        #[cfg(not(dim3))]
        if !self.fixed.outlines.is_empty() {
            let visit = |first: u32, side: Option<u32>, length: &mut f64| {
                let slab = self.fixed.slabs.get(first as usize / 4).zip(side);
                visit(PieceId { mover: 0, index: first + side.unwrap_or(0) }, slab, length)
            };
            self.fixed.outlines.sides_along_ray(line[0], line[1], &mut length, visit);
        }
        self.moving.movers.along_ray(line, &mut length, |slot, length| {
            if let Some(mover) = &self.moving.walls[slot as usize].mover {
                mover.along_ray(line, length, |index, length| {
                    visit(PieceId { mover: slot + 1, index }, None, length)
                });
            }
        });
    }

    #[inline]
    fn try_moving_pieces_in(
        self,
        area: &Bounds,
        mut visit: impl FnMut(PieceId) -> ControlFlow<()>,
    ) -> ControlFlow<()> {
        self.moving.movers.try_in_box(area, |slot| {
            let Some(mover) = &self.moving.walls[slot as usize].mover else {
                return ControlFlow::Continue(());
            };
            mover.try_pieces_in(area, |index| visit(PieceId { mover: slot + 1, index }))
        })
    }

    /// Visits the pieces that may be in `area` during the step, some more than once.
    #[inline]
    pub(crate) fn try_pieces_in(
        self,
        area: &Bounds,
        mut visit: impl FnMut(PieceId) -> ControlFlow<()>,
    ) -> ControlFlow<()> {
        if !self.fixed.outlines.is_empty() {
            self.fixed.outlines.try_in_box(area, |index| visit(PieceId { mover: 0, index }))?;
        }
        self.try_moving_pieces_in(area, visit)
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
