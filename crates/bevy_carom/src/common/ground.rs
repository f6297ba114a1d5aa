//! Ground that can be dug and built up.

#[cfg(feature = "serde")]
mod pairs;

use core::hash::BuildHasher;

use bevy_ecs::prelude::*;
use bevy_math::DAffine2;
use bevy_math::prelude::*;
use bevy_platform::collections::HashMap;
use bevy_platform::hash::FixedHasher;
use bevy_reflect::prelude::*;
use bevy_transform::components::Transform;
use carom_sim::fault::{Fault, bounded_vector, positive};
use carom_sim::shape::{self, Contour, Filling, Join, WallShape};

use super::wall::Wall;

/// The side length of a chunk: `TILES` for a tile grid, and `PIXELS` for a mask.
const TILES: i32 = 16;
const PIXELS: i32 = 64;
/// The most chunks that a mask or one edit may cover.
const MOST_CHUNKS: f32 = (1 << 18) as f32;
/// The step length of `way_out`, as a fraction of a cell, and the most steps that it takes.
const LIFT: (f32, u32) = (0.25, 1 << 14);

/// Destructible terrain: a solid that you can cut and add to while the game runs. The cost of an edit does not depend
/// on the size of the map.
///
/// The ground is stored in square chunks. Each chunk is a child entity with a [`Wall`], and with the ground's own
/// material, layers, response, hook and touch events. So events and rays name a chunk, but observers of the ground are
/// triggered too. Balls cross the seams between chunks smoothly. All positions are in the ground's own frame.
///
/// ```
/// # use bevy::prelude::*;
/// # use bevy_carom::prelude::*;
/// use bevy_carom::events::Fault;
/// use bevy_carom::walls::Ground;
///
/// let mut hills = Ground::from_mask(UVec2::new(512, 128), 2.0, |pixel| pixel.y < 40 + pixel.x / 8)?;
/// hills.cut(Wall::circle(30.0), Vec2::new(300.0, 100.0))?;
/// assert!(!hills.contains(Vec2::new(300.0, 90.0)) && hills.contains(Vec2::new(300.0, 60.0)));
/// # Ok::<(), Fault>(())
/// ```
///
/// # Errors
/// A method that is given a bad value returns the [`Fault`], and changes nothing.
#[derive(Component, Clone, Debug, PartialEq, Reflect)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(deny_unknown_fields),
    reflect(Serialize, Deserialize)
)]
#[require(Transform)]
#[reflect(Component)]
#[type_path = "bevy_carom"]
pub struct Ground {
    /// If set, a ball whose centre is buried by an edit is moved in this direction until it is out. `None` by default.
    pub lifts: Option<Dir2>,
    /// `cell` is the size of a tile or a pixel, `span` is the cells along a chunk's side, and `inset` is where in a
    /// cell a chunk starts.
    cell: Vec2,
    span: i32,
    inset: f32,
    #[cfg_attr(feature = "serde", serde(with = "pairs"))]
    pub(crate) chunks: HashMap<IVec2, Vec<Contour>>,
    /// `stamp` is a hash of all edits so far, `made_at` is that hash when the walls were last built, and `edited` lists
    /// the chunks edited since.
    pub(crate) stamp: u64,
    pub(crate) made_at: u64,
    pub(crate) edited: Vec<IVec2>,
}

/// The grid position of this wall among the chunks of its parent `Ground`.
#[derive(Component, Clone, Copy, Debug, Reflect)]
#[reflect(Component)]
#[type_path = "bevy_carom"]
pub(crate) struct GroundChunk(pub IVec2);

impl Ground {
    fn empty(cell: Vec2, span: i32, inset: f32) -> Result<Self, Fault> {
        cell.to_array().into_iter().try_for_each(|side| positive("size of a cell", side))?;
        Ok(Self {
            lifts: None,
            cell,
            span,
            inset,
            chunks: HashMap::default(),
            stamp: 0,
            made_at: 0,
            edited: Vec::new(),
        })
    }

    /// Builds ground from the filled tiles of a grid. The list may be empty. Tile (0, 0) reaches from the origin to
    /// `size`, and y is up.
    pub fn from_tiles(filled: impl IntoIterator<Item = IVec2>, size: Vec2) -> Result<Self, Fault> {
        let (mut ground, mut tiles) =
            (Self::empty(size, TILES, 0.0)?, HashMap::<IVec2, Vec<IVec2>>::default());
        for tile in filled {
            bounded_vector("tile", tile.as_vec2() * size.max(Vec2::ONE))?;
            tiles.entry(tile.div_euclid(IVec2::splat(TILES))).or_default().push(tile);
        }
        ground.chunks.extend(
            tiles.into_iter().map(|(chunk, tiles)| (chunk, shape::tile_contours(tiles, size))),
        );
        Ok(ground)
    }

    /// Builds ground from the filled pixels of a bitmap. The outline is smoothed, so that a ball meets a slope and not
    /// a staircase of pixels. Pixel (0, 0) reaches from the origin to `pixel`, and y is up.
    pub fn from_mask(
        size: UVec2,
        pixel: f32,
        is_filled: impl Fn(UVec2) -> bool,
    ) -> Result<Self, Fault> {
        let mut ground = Self::empty(Vec2::splat(pixel), PIXELS, 0.5)?;
        let is_filled =
            |at: IVec2| UVec2::try_from(at).is_ok_and(|at| at.cmplt(size).all() && is_filled(at));
        for chunk in ground.chunks_in([Vec2::ZERO, size.as_vec2() * pixel])? {
            let mut outlines = shape::smooth_mask(chunk * PIXELS, PIXELS, is_filled);
            outlines
                .iter_mut()
                .flat_map(|outline| &mut outline.points)
                .for_each(|point| *point *= pixel);
            let filled = shape::fill(&outlines, Filling::NonZero)?;
            ground.chunks.extend((!filled.is_empty()).then_some((chunk, filled)));
        }
        Ok(ground)
    }

    /// Sets [`Self::lifts`].
    #[must_use]
    pub fn lifting(self, up: Dir2) -> Self {
        Self { lifts: Some(up), ..self }
    }

    /// Adds a closed shape to the ground. `pose` is a position, or a position and a rotation.
    pub fn add(
        &mut self,
        shape: impl Into<Wall>,
        pose: impl Into<Isometry2d>,
    ) -> Result<(), Fault> {
        self.edit(&Self::placed(&shape.into(), pose.into())?, Join::Add)
    }

    /// Cuts a closed shape out of the ground. `pose` is a position, or a position and a rotation.
    pub fn cut(
        &mut self,
        shape: impl Into<Wall>,
        pose: impl Into<Isometry2d>,
    ) -> Result<(), Fault> {
        self.edit(&Self::placed(&shape.into(), pose.into())?, Join::Cut)
    }

    /// Fills or clears the square of one tile or pixel.
    pub fn set_tile(&mut self, tile: IVec2, is_filled: bool) -> Result<(), Fault> {
        let square =
            shape::upright([tile.as_vec2(), tile.as_vec2() + 1.0].map(|corner| corner * self.cell));
        self.edit(&[square], if is_filled { Join::Add } else { Join::Cut })
    }

    /// Whether `point` is inside the ground.
    pub fn contains(&self, point: Vec2) -> bool {
        self.chunks.get(&self.chunk_of(point).as_ivec2()).is_some_and(|it| shape::holds(it, point))
    }

    /// The first point outside the ground, going from `point` in `direction`. It is accurate to a quarter of a cell.
    /// Returns `None` if that point is more than 4,096 cells away.
    pub fn way_out(&self, point: Vec2, direction: Dir2) -> Option<Vec2> {
        let step = direction * (LIFT.0 * self.cell.min_element());
        (0..=LIFT.1).map(|steps| point + step * steps as f32).find(|&point| !self.contains(point))
    }

    fn placed(
        wall: &Wall,
        Isometry2d { rotation, translation }: Isometry2d,
    ) -> Result<Vec<Contour>, Fault> {
        wall.check()?;
        let along = Vec2::new(rotation.cos, rotation.sin);
        bounded_vector("place", translation).and(bounded_vector("rotation", along))?;
        let pose =
            DAffine2::from_cols(along.as_dvec2(), along.perp().as_dvec2(), translation.as_dvec2());
        let outlines = shape::contours_of(&wall.shape, super::pose::solid(pose)?);
        if outlines.iter().any(|outline| !outline.closed) {
            return Err(Fault::Missing("inside, since its shape is a line"));
        }
        shape::fill(&outlines, Filling::EvenOdd)
    }

    fn chunk_of(&self, point: Vec2) -> Vec2 {
        ((point / self.cell - self.inset) / self.span as f32).floor()
    }

    fn chunks_in(&self, area: [Vec2; 2]) -> Result<impl Iterator<Item = IVec2> + use<>, Fault> {
        area.into_iter()
            .try_for_each(|corner| bounded_vector("extent in cells", corner / self.cell))?;
        let [low, high] = area.map(|corner| self.chunk_of(corner));
        let is_within = (high - low + 1.0).element_product() <= MOST_CHUNKS;
        let [low, high] = [low, high].map(|chunk| chunk.as_ivec2());
        let all =
            (low.x..=high.x).flat_map(move |x| (low.y..=high.y).map(move |y| IVec2::new(x, y)));
        is_within.then_some(all).ok_or(Fault::OutOfRange("extent"))
    }

    fn edit(&mut self, outlines: &[Contour], join: Join) -> Result<(), Fault> {
        if outlines.is_empty() {
            return Ok(());
        }
        let bounds =
            shape::Outline::of(&WallShape::Path(outlines.into()), DAffine2::IDENTITY).bounds();
        let mut changed = Vec::new();
        for chunk in self.chunks_in([bounds.min.as_vec2(), bounds.max.as_vec2()])? {
            let old = self.chunks.get(&chunk).map_or(&[][..], Vec::as_slice);
            let square = [chunk, chunk + 1]
                .map(|it| (it.as_vec2() * self.span as f32 + self.inset) * self.cell);
            let part = if join == Join::Cut && old.is_empty() {
                Vec::new()
            } else {
                shape::clip(outlines, square)?
            };
            if !part.is_empty() {
                changed.push((chunk, shape::combine(old, &part, join)?));
            }
        }
        let points: Vec<_> = outlines
            .iter()
            .flat_map(|it| &it.points)
            .map(|it| it.to_array().map(f32::to_bits))
            .collect();
        self.stamp = FixedHasher.hash_one((self.stamp, points, join == Join::Add));
        self.edited.extend(changed.iter().map(|change| change.0));
        self.chunks.extend(changed);
        Ok(())
    }
}
