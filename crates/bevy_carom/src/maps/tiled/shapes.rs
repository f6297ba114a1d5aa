//! Tiled's objects and its tiles' collision shapes, where its renderers draw them, with y up.

use bevy_math::{DAffine2, DMat2, DVec2, Vec2};
use carom_sim::fault::Fault;
use carom_sim::geometry::direction;
use carom_sim::shape::{self, Contour, Filling, WallShape};

use super::document::Element;
use super::properties::refined;
use super::tilesets::{Tile, mirroring};
use crate::common::wall::Wall;
use crate::maps::grid::{Grid, Layout, UP};
use crate::maps::map::MapObject;
use crate::maps::tiles::Stamp;

fn text(fault: Fault) -> String {
    fault.to_string()
}

/// The transform from object coordinates to picture coordinates. In an isometric map, object coordinates run along the
/// grid, and a cell's side is as long as the height of its bounding box.
pub(super) fn projection(grid: &Grid) -> DAffine2 {
    let Layout::Isometric(top) = grid.layout else { return DAffine2::IDENTITY };
    let across = 0.5 * grid.cell.x / grid.cell.y;
    DAffine2::from_cols(DVec2::new(across, -0.5), DVec2::new(across, 0.5), top * DVec2::X)
}

/// Where an object's origin is drawn, and the object's rotation about that origin, in radians.
pub(super) fn placing(object: &Element, grid: &Grid) -> Result<(DVec2, f64), String> {
    Ok((
        projection(grid).transform_point2(object.vector(["x", "y"])? * UP),
        -object.vector(["rotation", ""])?.x.to_radians(),
    ))
}

/// An object's middle, relative to its own origin, and its wall, relative to that middle. With `keeps_direction`, a
/// polygon is not filled.
pub(super) fn of_object(
    object: &Element,
    grid: &Grid,
    keeps_direction: bool,
) -> Result<(DVec2, Option<Wall>), String> {
    let points = |shape: &Element| {
        let point = |pair: &str| {
            pair.split_once(',')
                .and_then(|(x, y)| Some(Vec2::new(x.parse().ok()?, -y.parse::<f32>().ok()?)))
        };
        shape
            .get("points")
            .split_whitespace()
            .map(|pair| point(pair).ok_or_else(|| format!("`{pair}` is not a point")))
            .collect::<Result<Vec<_>, _>>()
    };
    let size = object.vector(["width", "height"])?.as_vec2();
    let (middle, radius) = (0.5 * size.as_dvec2() * UP, 0.5 * size.min_element());
    let (middle, wall) = match object
        .children
        .iter()
        .rfind(|it| it.tag != "property")
        .map(|it| (it.tag.as_str(), it))
    {
        Some(("polyline", line)) => (DVec2::ZERO, Wall::polyline(points(line)?)),
        Some(("polygon", line)) => {
            let mut outlines = vec![Contour::new(Vec2::ZERO).close()];
            outlines[0].points = points(line)?;
            (
                DVec2::ZERO,
                Wall::path(if keeps_direction {
                    outlines
                } else {
                    shape::fill(&outlines, Filling::EvenOdd).map_err(text)?
                }),
            )
        }
        Some(("point" | "text", _)) => return Ok((DVec2::ZERO, None)),
        _ if size == Vec2::ZERO => return Ok((DVec2::ZERO, None)),
        Some(("ellipse", _)) if size.x == size.y => (middle, Wall::circle(radius)),
        Some(("ellipse", _)) => (middle, WallShape::Ellipse(0.5 * size).into()),
        Some(("capsule", _)) => {
            (middle, Wall::capsule(radius - 0.5 * size, 0.5 * size - radius, radius))
        }
        _ => (middle, Wall::rectangle(size.x, size.y)),
    };
    wall.check().map_err(text)?;
    let lean = projection(grid).matrix2;
    let wall = if lean == DMat2::IDENTITY {
        wall
    } else {
        Wall::path(shape::contours_of(&wall.shape, DAffine2::from_mat2(lean)))
    };
    Ok((lean * middle, Some(wall)))
}

fn turn(angle: f64) -> DAffine2 {
    DAffine2::from_cols(direction(angle), direction(angle).perp(), DVec2::ZERO)
}

impl Tile<'_> {
    /// Adds the classes and properties of the tileset, and then of the tile, to `object`.
    pub fn refining(&self, object: MapObject) -> MapObject {
        self.entries
            .iter()
            .fold(refined(object, &self.tileset.header), |object, entry| refined(object, entry))
    }

    /// The size of the tile's image. If the file does not give that, it is the tileset's tile size.
    pub fn size(&self) -> Result<DVec2, String> {
        let own = self.entries.iter().flat_map(|&entry| {
            [
                (entry, ["width", "height"]),
                (entry, ["imagewidth", "imageheight"]),
                (entry.child("image").unwrap_or(entry), ["width", "height"]),
            ]
        });
        let sizes = own
            .chain([(self.tileset.element, ["tilewidth", "tileheight"])])
            .map(|(element, names)| element.vector(names));
        Ok(sizes
            .collect::<Result<Vec<_>, _>>()?
            .into_iter()
            .find(|size| size.min_element() > 0.0)
            .unwrap_or(DVec2::ONE))
    }

    /// The transform that draws the tile's image in a box of `size`. The image and the box each have
    /// their origin at their middle.
    pub fn fitted(&self, size: DVec2, is_hexagon: bool) -> Result<DAffine2, String> {
        let ([_, _, diagonal, third], mut scale) = (self.flips, size / self.size()?);
        if self.tileset.element.get("fillmode") == "preserve-aspect-fit" {
            scale = DVec2::splat(scale.min_element());
        }
        let mut shift =
            self.tileset.offset.map_or(Ok(DVec2::ZERO), |it| it.vector(["x", "y"]))? * scale * UP;
        let flipped = DAffine2::from_mat2(mirroring(self.flips));
        let turned = if is_hexagon {
            turn(-60.0_f64.to_radians() * (f64::from(diagonal) + 2.0 * f64::from(third))) * flipped
        } else if diagonal {
            // A diagonal flip keeps the tile's bottom left corner in place.
            shift += 0.5 * (size.y - size.x) * UP;
            flipped * DAffine2::from_cols(DVec2::NEG_Y, DVec2::NEG_X, DVec2::ZERO)
        } else {
            flipped
        };
        Ok(DAffine2::from_translation(shift) * turned * DAffine2::from_scale(scale))
    }

    /// The middle of a tile object, relative to its origin, as a fraction of its size.
    pub fn alignment(&self, grid: &Grid) -> DVec2 {
        let name = match self.tileset.element.get("objectalignment") {
            "" | "unspecified" if matches!(grid.layout, Layout::Isometric(_)) => "bottom",
            "" | "unspecified" => "bottomleft",
            name => name,
        };
        let side = |low: &str, high: &str| {
            0.5 * (f64::from(name.contains(low)) - f64::from(name.contains(high)))
        };
        DVec2::new(side("left", "right"), side("bottom", "top"))
    }

    /// The tile's collision shapes at `pose`, grouped by their own classes and properties. Each group
    /// adds those to a copy of `object`.
    pub fn stamps(
        &self,
        object: &MapObject,
        pose: DAffine2,
    ) -> Result<Vec<(MapObject, Stamp)>, String> {
        let (size, mut stamps, mut places) =
            (self.size()?, Vec::new(), std::collections::BTreeMap::new());
        // The shapes of an isometric tileset are drawn on one cell, at the bottom of the tile's image.
        let grid = match self.tileset.grid.filter(|it| it.get("orientation") == "isometric") {
            Some(grid) => grid
                .vector(["width", "height"])
                .map(|cell| Grid { cell, layout: Layout::Isometric(0.5 * cell.x) })?,
            None => Grid { cell: size, layout: Layout::Square },
        };
        let from_top = pose * DAffine2::from_translation(DVec2::Y * grid.cell.y - 0.5 * size);
        for group in self.entries.iter().flat_map(|entry| entry.all("objectgroup")) {
            for source in group.all("object") {
                let source = &self.library.filled_in(&self.tileset.path, source)?.0;
                let own = refined(refined(MapObject::default(), group), source);
                let is_one_way = own.flag("one_way")? == Some(true);
                let ((place, angle), (middle, Some(wall))) =
                    (placing(source, &grid)?, of_object(source, &grid, is_one_way)?)
                else {
                    continue;
                };
                let pose = crate::common::pose::solid(
                    from_top
                        * DAffine2::from_translation(place)
                        * turn(angle)
                        * DAffine2::from_translation(middle),
                )
                .map_err(text)?;
                let (closed, mut lines): (Vec<_>, Vec<_>) =
                    shape::contours_of(&wall.shape, pose).into_iter().partition(|it| it.closed);
                // Mirroring must not swap the sides of a line.
                lines
                    .iter_mut()
                    .filter(|_| pose.matrix2.determinant() < 0.0)
                    .for_each(|line| line.points.reverse());
                let place = *places.entry((own.classes, own.properties)).or_insert(stamps.len());
                if place == stamps.len() {
                    stamps
                        .push((refined(refined(object.clone(), group), source), Stamp::default()));
                }
                stamps[place]
                    .1
                    .solids
                    .extend(shape::fill(&closed, Filling::EvenOdd).map_err(text)?);
                stamps[place].1.lines.extend(lines);
            }
        }
        Ok(stamps)
    }
}
