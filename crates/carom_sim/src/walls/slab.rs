//! An axis-aligned box packed into one cache line, so that a ray cast need not read its wall or its pieces.

use bevy_math::DVec2;

use super::{Wall, WallProperties};
use crate::geometry::Piece;
use crate::{Key, Layers};

#[derive(Clone, Copy, Debug, Default)]
#[repr(align(64))]
pub(crate) struct Slab {
    min: DVec2,
    max: DVec2,
    pub key: Key,
    pub order: u64,
    member: u32,
    pub rounding: f32,
    /// Each side's index in the shape's own order of edges.
    pub indices: [u8; 4],
    pub is_box: bool,
    /// Whether it is not a sensor, and all its sides have the same rounding tolerance.
    pub is_plain: bool,
}

impl Slab {
    /// `sides` run left, top, right, bottom.
    pub fn new(wall: &Wall, sides: &[Piece]) -> Self {
        let WallProperties { key, order, layers, sensor, .. } = wall.properties;
        let is_usual =
            |side: &Piece| side.rounding == sides[0].rounding && !side.two_sided && side.index < 4;
        Self {
            min: sides[0].edge.a,
            max: sides[2].edge.a,
            key,
            order,
            member: layers.member,
            rounding: sides[0].rounding,
            indices: core::array::from_fn(|side| sides[side].index as u8),
            is_box: wall.has_parts,
            is_plain: sensor.is_none() && sides.iter().all(is_usual),
        }
    }

    /// The ends of a side, and its outward normal.
    #[inline]
    pub fn side(&self, side: u32) -> [DVec2; 3] {
        let Self { min, max, .. } = *self;
        let corners = [min, DVec2::new(min.x, max.y), max, DVec2::new(max.x, min.y)];
        let normals = [DVec2::NEG_X, DVec2::Y, DVec2::X, DVec2::NEG_Y];
        let side = side as usize % 4;
        [corners[side], corners[(side + 1) % 4], normals[side]]
    }

    /// Properties that hold only the slab's key and member layers, for a query filter to read.
    #[inline]
    pub fn label(&self) -> WallProperties {
        let layers = Layers { member: self.member, sees: u32::MAX };
        WallProperties { key: self.key, layers, ..WallProperties::default() }
    }
}
