//! An index of the pieces of walls. An axis-aligned solid box, the commonest wall, has only one entry. Its sides are
//! chosen from that entry, without reading any piece.

use core::ops::ControlFlow;

use bevy_math::{DVec2, Vec4};

use super::{Entry, Footprint, Grid};
use crate::geometry::{Bounds, Piece};
use crate::tolerance::ROUNDING;

/// The sides of a box, as offsets from its first piece.
const LEFT: u32 = 0;
const TOP: u32 = 1;
const RIGHT: u32 = 2;
const BOTTOM: u32 = 3;
/// Because of rounding error, a ray within this many radians of an axis may seem to face any side.
const ALONG_AXIS: f64 = 1.0e-6;

#[derive(Clone, Debug, Default)]
pub(crate) struct Outlines(Grid);

/// Whether these pieces are the sides of an axis-aligned solid box, in order.
fn is_upright_box(sides: &[Piece]) -> bool {
    let runs = |(piece, way): (&Piece, DVec2)| {
        let along = piece.edge.b - piece.edge.a;
        piece.encloses
            && piece.edge.is_straight()
            && along.perp_dot(way) == 0.0
            && along.dot(way) > 0.0
    };
    sides.len() == 4 && sides.iter().zip([DVec2::Y, DVec2::X, DVec2::NEG_Y, DVec2::NEG_X]).all(runs)
}

fn margin(piece: &Piece) -> f64 {
    2.0 * f64::from(piece.rounding)
}

impl Entry {
    /// An upper bound on the distance from the edge of a box's entry to anything that counts as on the box's side.
    #[inline]
    fn blur(&self) -> f32 {
        8.0 * ROUNDING as f32 * Vec4::from_array(self.lanes).abs().max_element()
    }
}

impl Outlines {
    /// Adds the pieces of one still wall. Returns whether they were listed as one box.
    pub fn insert_still(&mut self, indices: &[u32], pieces: &[Piece]) -> bool {
        if let &[first, ..] = indices
            && indices.iter().copied().eq(first..first + 4)
            && let sides = &pieces[first as usize..][..4]
            && is_upright_box(sides)
        {
            let area = Bounds::between(sides[0].edge.a, sides[2].edge.a).grown(margin(&sides[0]));
            self.0.insert(Footprint::of_box(first | Entry::MARK, &area));
            return true;
        }
        for &index in indices {
            let piece = &pieces[index as usize];
            self.0.insert(if piece.edge.is_straight() {
                let line = [piece.edge.a, piece.start_tangent.perp()];
                Footprint::of_flat(index, &piece.edge.bounds(), line, margin(piece))
            } else {
                Footprint::of_box(index, &piece.edge.bounds().grown(margin(piece)))
            });
        }
        false
    }

    /// Every piece of a wall must be removed together.
    pub fn remove(&mut self, index: u32) {
        self.0.remove(index);
    }

    pub fn commit(&mut self) {
        self.0.commit();
    }

    #[inline]
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn cell_size(&self) -> f64 {
        self.0.cell_size()
    }

    pub fn bounds(&self) -> Bounds {
        self.0.bounds()
    }

    /// Visits the pieces that may overlap `area`, some more than once, until `visit` breaks.
    #[inline]
    pub fn try_in_box(
        &self,
        area: &Bounds,
        mut visit: impl FnMut(u32) -> ControlFlow<()>,
    ) -> ControlFlow<()> {
        self.0.try_entries_in(area, |entry| {
            // A bit for each lane: left, bottom, right and top.
            let mut reached = if entry.is_marked() {
                let inner = Vec4::from_array(entry.lanes) + entry.blur();
                Vec4::from_array(Entry::new(0, area).lanes).cmple(inner).bitmask()
            } else {
                1
            };
            while reached != 0 {
                visit(entry.index() + (4 - reached.trailing_zeros()) % 4)?;
                reached &= reached - 1;
            }
            ControlFlow::Continue(())
        })
    }

    /// Visits the pieces that may block a ray, some more than once. `visit` may shorten the ray.
    #[inline]
    pub fn along_ray(
        &self,
        origin: DVec2,
        direction: DVec2,
        length: &mut f64,
        mut visit: impl FnMut(u32, &mut f64),
    ) {
        self.sides_along_ray(origin, direction, length, |first, side, length| {
            visit(first + side.unwrap_or(0), length)
        });
    }

    /// Like `along_ray`, but for a box, `visit` gets the first piece and the side separately.
    #[inline]
    pub fn sides_along_ray(
        &self,
        origin: DVec2,
        direction: DVec2,
        length: &mut f64,
        mut visit: impl FnMut(u32, Option<u32>, &mut f64),
    ) {
        let forwards = direction.cmpgt(DVec2::ZERO);
        let upright: u32 = 1 << if forwards.x { LEFT } else { RIGHT };
        let level: u32 = 1 << if forwards.y { BOTTOM } else { TOP };
        let doubtful = if direction.abs().min_element() < ALONG_AXIS { 0b1111 } else { 0 };
        let across = direction.perp() * if forwards.x == forwards.y { 1.0 } else { -1.0 };
        self.0.along_ray(origin, direction, length, |entry, length| {
            let mut faced = if entry.is_marked() {
                // The side that the ray can hit depends on whether it passes left or right of the nearest corner.
                let Bounds { min, max } = entry.bounds();
                let offset = across.dot(DVec2::select(forwards, min, max) - origin);
                let blur = f64::from(entry.blur());
                (upright * u32::from(offset <= blur))
                    | (level * u32::from(offset >= -blur))
                    | doubtful
            } else {
                1
            };
            while faced != 0 {
                visit(entry.index(), entry.is_marked().then_some(faced.trailing_zeros()), length);
                faced &= faced - 1;
            }
        });
    }
}

#[cfg(all(test, not(dim3)))]
mod tests {
    use bevy_math::Vec2;

    use crate::geometry::Bounds;
    use crate::shape::WallShape;
    use crate::testing::{Dice, Room};

    #[test]
    fn every_piece_that_a_scan_finds_in_a_box_or_on_a_ray_is_listed() {
        let mut dice = Dice::new(1);
        let room = (0..300).fold(Room::default(), |room, rank| {
            let (center, size) = (dice.point(500.0).as_vec2(), dice.point(60.0).as_vec2());
            match rank % 2 {
                0 => room.with_solid(WallShape::Rectangle { size: size.abs() + Vec2::ONE, center }),
                _ => room.with(WallShape::Segment(center, center + size), 1.0, 0.0),
            }
        });
        let set = room.context(1.0).walls.fixed;
        let mut checked = 0;
        for _ in 0..500 {
            let (origin, reach, direction) =
                (dice.point(500.0), dice.range(0.0, 40.0), dice.direction());
            let (mut in_box, mut on_ray) = (Vec::new(), Vec::new());
            let _ = set.outlines.try_in_box(&Bounds::around(origin, reach), |index| {
                in_box.push(index);
                core::ops::ControlFlow::Continue(())
            });
            set.outlines.along_ray(origin, direction, &mut 300.0, |index, _| on_ray.push(index));
            for (index, piece) in (0..).zip(&set.pieces) {
                let (a, along) = (piece.edge.a - origin, piece.edge.b - piece.edge.a);
                let turn = direction.perp_dot(along);
                let crosses = (0.0..300.0).contains(&(a.perp_dot(along) / turn))
                    && (0.0..1.0).contains(&(a.perp_dot(direction) / turn));
                let is_met = crosses && (piece.two_sided || turn > 0.0);
                let is_near = piece.edge.closest_point(origin).distance(origin) < reach;
                assert!(
                    (!is_met || on_ray.contains(&index)) && (!is_near || in_box.contains(&index))
                );
                checked += u32::from(is_met) + u32::from(is_near);
            }
        }
        assert!(checked > 1000);
    }
}
