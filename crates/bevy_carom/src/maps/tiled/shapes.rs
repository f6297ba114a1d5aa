//! Tiled's objects and its tiles' collision shapes, with y up.

use bevy_math::{DAffine2, DVec2, Vec2};
use carom_sim::fault::{Fault, bounded, bounded_vector, positive};
use carom_sim::geometry::direction;
use carom_sim::shape::{self, Contour, Filling, WallShape};
use tiled::{ObjectAlignment, ObjectShape, TileId, Tileset};

use crate::common::wall::Wall;

/// Tiled's y is down.
pub(super) const UP: DVec2 = DVec2::new(1.0, -1.0);

/// An object's middle, from its own origin; its size; and its wall, about that middle. A polygon that
/// `keeps_direction` is not filled.
pub(super) fn of_object(
    shape: &ObjectShape,
    keeps_direction: bool,
) -> Result<(DVec2, DVec2, Option<Wall>), Fault> {
    let flipped =
        |points: &[(f32, f32)]| points.iter().map(|&(x, y)| Vec2::new(x, -y)).collect::<Vec<_>>();
    let (size, wall) = match *shape {
        ObjectShape::Rect { width, height } => {
            (Vec2::new(width, height), Wall::rectangle(width, height))
        }
        ObjectShape::Ellipse { width, height } if width == height => {
            (Vec2::splat(width), Wall::circle(0.5 * width))
        }
        ObjectShape::Ellipse { width, height } => {
            (Vec2::new(width, height), WallShape::Ellipse(0.5 * Vec2::new(width, height)).into())
        }
        ObjectShape::Capsule { width, height } => {
            let (size, radius) = (Vec2::new(width, height), 0.5 * width.min(height));
            (size, Wall::capsule(radius - 0.5 * size, 0.5 * size - radius, radius))
        }
        ObjectShape::Polyline { ref points } => {
            return Ok((DVec2::ZERO, DVec2::ZERO, Some(Wall::polyline(flipped(points)))));
        }
        ObjectShape::Polygon { ref points } => {
            let mut outline = Contour::new(Vec2::ZERO).close();
            outline.points = flipped(points);
            let outlines = if keeps_direction {
                vec![outline]
            } else {
                shape::fill(&[outline], Filling::EvenOdd)?
            };
            return Ok((DVec2::ZERO, DVec2::ZERO, Some(Wall::path(outlines))));
        }
        _ => return Ok((DVec2::ZERO, DVec2::ZERO, None)),
    };
    wall.check()?;
    Ok((0.5 * size.as_dvec2() * UP, size.as_dvec2(), Some(wall).filter(|_| size != Vec2::ZERO)))
}

/// The middle of a tile object of this size, from its origin. Its picture has the size `own`.
pub(super) fn middle_of_tile(tileset: &Tileset, size: DVec2, own: DVec2) -> DVec2 {
    use ObjectAlignment::*;
    let across = match tileset.object_alignment {
        Top | Center | Bottom => 0.0,
        TopRight | Right | BottomRight => -0.5,
        _ => 0.5,
    };
    let up = match tileset.object_alignment {
        Left | Center | Right => 0.0,
        TopLeft | Top | TopRight => -0.5,
        _ => 0.5,
    };
    size * (DVec2::new(across, up)
        + DVec2::new(tileset.offset_x.into(), tileset.offset_y.into()) * UP / own)
}

/// A tile's shapes, each with its pose about the middle of the tile's picture.
pub(super) struct Collision {
    pub size: DVec2,
    shapes: Vec<(WallShape, DAffine2)>,
}

impl Collision {
    pub fn of(tileset: &Tileset, id: TileId) -> Result<Self, Fault> {
        let (tile, mut shapes) = (tileset.get_tile(id), Vec::new());
        let whole =
            tile.as_ref().and_then(|tile| tile.image.as_ref()).map(|it| [it.width, it.height]);
        let part =
            tile.as_ref().and_then(|tile| tile.image_rect.as_ref()).map(|it| [it.width, it.height]);
        let size =
            part.or(whole).map_or([tileset.tile_width, tileset.tile_height].map(f64::from), |it| {
                it.map(f64::from)
            });
        let size = DVec2::from(size);
        positive("tile's size", size.min_element() as f32)?;
        for object in
            tile.iter().filter_map(|tile| tile.collision.as_ref()).flat_map(|it| it.object_data())
        {
            bounded_vector("place", Vec2::new(object.x, object.y))
                .and(bounded("rotation", object.rotation))?;
            let (along, place) = (
                direction(-f64::from(object.rotation).to_radians()),
                DVec2::new(object.x.into(), object.y.into()),
            );
            if let (middle, _, Some(wall)) = of_object(&object.shape, false)? {
                wall.check()?;
                shapes.push((
                    wall.shape,
                    DAffine2::from_cols(
                        along,
                        along.perp(),
                        (place - 0.5 * size) * UP + along.rotate(middle),
                    ),
                ));
            }
        }
        Ok(Self { size, shapes })
    }

    /// Tiled flips diagonally, then horizontally, then vertically.
    pub fn flipped([diagonal, horizontal, vertical]: [bool; 3]) -> DAffine2 {
        let swap = if diagonal {
            DAffine2::from_cols(DVec2::NEG_Y, DVec2::NEG_X, DVec2::ZERO)
        } else {
            DAffine2::IDENTITY
        };
        DAffine2::from_scale(
            [horizontal, vertical].map(|flips| if flips { -1.0 } else { 1.0 }).into(),
        ) * swap
    }

    /// Its solids, each anticlockwise, and its lines. A mirror does not swap the sides of a line.
    pub fn placed(&self, pose: DAffine2) -> Result<(Vec<Contour>, Vec<Contour>), Fault> {
        let (mut solids, mut lines) = (Vec::new(), Vec::new());
        let pose = crate::common::pose::solid(pose)?;
        for (shape, own) in &self.shapes {
            let (closed, open): (Vec<_>, Vec<_>) =
                shape::contours_of(shape, pose * *own).into_iter().partition(|it| it.closed);
            solids.extend(shape::fill(&closed, Filling::EvenOdd)?);
            lines.extend(open);
        }
        if pose.matrix2.determinant() < 0.0 {
            lines.iter_mut().for_each(|line| line.points.reverse());
        }
        Ok((solids, lines))
    }
}
