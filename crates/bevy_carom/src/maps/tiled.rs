//! Tiled maps, in XML or JSON.
//!
//! The tiled crate reads no JSON, refuses some files that Tiled writes, and checks no size limit. So
//! Carom has its own reader.

mod cells;
mod document;
mod properties;
mod shapes;
mod tilesets;

use bevy_math::{DAffine2, DVec2, IVec2, Rect};
use bevy_transform::components::Transform;
use carom_sim::geometry::direction;

use self::document::Element;
use self::properties::refined;
use self::tilesets::{Catalogue, Library, flips_of, mirroring};
use super::files::Files;
use super::grid::{Grid, Layout, UP};
use super::layer::TileLayer;
use super::map::{MapObject, Part, WallMap};
use super::tiles::Stamp;
use crate::common::spin::about_z;
use crate::common::wall::Wall;

/// bevy_ecs_tiled measures an infinite map in chunks with this many cells along a side.
const CHUNK: i32 = 16;

pub(super) async fn read(text: &str, files: &mut Files<'_, '_>) -> Result<WallMap, String> {
    let map = Element::parse(text)?;
    let grid = grid_of(&map)?;
    cells::check_count(&map)?;
    let library = Library::gather(&map, files).await?;
    let reader =
        Reader { map: &map, grid, catalogue: Catalogue::new(&library, (files.map(), &map))? };
    let mut walls = reader.empty_map()?;
    reader.read_layers(&map, (&refined(MapObject::default(), &map), DVec2::ZERO), &mut walls)?;
    Ok(walls)
}

fn grid_of(map: &Element) -> Result<Grid, String> {
    let mut cell = map.vector(["tilewidth", "tileheight"])?;
    let layout = match map.get("orientation") {
        "" => return Err("it is not a Tiled map, since it has no `orientation`".into()),
        _ if cell.min_element() <= 0.0 => {
            return Err("its `tilewidth` and `tileheight` must be above zero".into());
        }
        "orthogonal" => Layout::Square,
        "isometric" => Layout::Isometric(0.5 * cell.x * map.vector(["width", "height"])?.y),
        kind @ ("staggered" | "hexagonal") => {
            let (axis, parity) = (
                usize::from(map.get("staggeraxis") != "x"),
                i32::from(map.get("staggerindex") != "even"),
            );
            let side = if kind == "hexagonal" { map.vector(["hexsidelength", ""])?.x } else { 0.0 };
            // Tiled keeps the corners on whole pixels.
            let flat = DVec2::AXES[axis] * side;
            cell = flat + 2.0 * (0.5 * (cell - flat)).trunc();
            Layout::Staggered { axis, parity, side }
        }
        other => return Err(format!("{other} maps are not read")),
    };
    Ok(Grid { cell, layout })
}

struct Reader<'a> {
    map: &'a Element,
    grid: Grid,
    catalogue: Catalogue<'a>,
}

impl Reader<'_> {
    /// A map with its bounds and origin, and no parts yet. As in bevy_ecs_tiled, an infinite map covers the chunks of
    /// its top-level layers, and reaches at least to chunk (0, 0).
    fn empty_map(&self) -> Result<WallMap, String> {
        let mut chunks = Vec::new();
        for layer in self.map.all("layer").filter(|_| self.map.is("infinite")) {
            let ends = cells::blocks(layer, self.map)?
                .into_iter()
                .flat_map(|it| [it.first, it.first + it.size - 1]);
            chunks.extend(ends.map(|cell| cell.div_euclid(IVec2::splat(CHUNK))));
        }
        let [first, last] = match chunks.iter().copied().reduce(IVec2::min) {
            Some(first) => {
                [first * CHUNK, (chunks.into_iter().fold(IVec2::ZERO, IVec2::max) + 1) * CHUNK - 1]
            }
            None => {
                [IVec2::ZERO, self.map.vector(["width", "height"])?.max(DVec2::ONE).as_ivec2() - 1]
            }
        };
        // In a staggered grid, the cell next to a corner cell can stick out further than the corner cell.
        let rim = |axis: usize| [first[axis], (first[axis] + 1).min(last[axis]), last[axis]];
        let corner = |at: IVec2| self.grid.corner(at) * UP;
        let cells = rim(0).into_iter().flat_map(|x| rim(1).map(|y| corner(IVec2::new(x, y))));
        let bounds = cells.fold(Rect::EMPTY, |all, it| {
            all.union(Rect::from_corners(it.as_vec2(), (it + self.grid.cell).as_vec2()))
        });
        let origin = (corner(IVec2::new(first.x, last.y)) + 0.5 * self.grid.cell).as_vec2();
        Ok(WallMap { bounds, origin, ..WallMap::default() })
    }

    fn read_layers(
        &self,
        owner: &Element,
        (inherited, offset): (&MapObject, DVec2),
        walls: &mut WallMap,
    ) -> Result<(), String> {
        for layer in owner
            .children
            .iter()
            .filter(|it| ["layer", "objectgroup", "group"].contains(&it.tag.as_str()))
        {
            let mut object =
                MapObject { layer: layer.get("name").into(), ..refined(inherited.clone(), layer) };
            object.groups.splice(..0, Some(inherited.layer.clone()).filter(|it| !it.is_empty()));
            walls.budget.spend_text(&object, 1)?;
            let offset = offset + layer.vector(["offsetx", "offsety"])? * UP;
            match layer.tag.as_str() {
                "group" => self.read_layers(layer, (&object, offset), walls)?,
                "layer" => self
                    .read_tiles(layer, (&object, offset), walls)
                    .map_err(|cause| format!("the layer `{}`: {cause}", object.layer))?,
                _ => layer.all("object").try_for_each(|source| {
                    let title = || {
                        MapObject {
                            id: source.get("id").into(),
                            name: source.get("name").into(),
                            ..object.clone()
                        }
                        .title()
                    };
                    self.read_object(source, (&object, offset), walls)
                        .map_err(|cause| format!("{}: {cause}", title()))
                })?,
            }
        }
        Ok(())
    }

    fn read_object(
        &self,
        source: &Element,
        (layer, offset): (&MapObject, DVec2),
        walls: &mut WallMap,
    ) -> Result<(), String> {
        let (source, template) = self.catalogue.library.filled_in(self.catalogue.map, source)?;
        let id: u32 = source.number("gid")?;
        let facing = mirroring(flips_of(id)).as_mat2();
        let ((origin, angle), size) =
            (shapes::placing(&source, &self.grid)?, source.vector(["width", "height"])?);
        let mut add = |inherited: MapObject,
                       (middle, size): (DVec2, DVec2),
                       wall: Option<Wall>,
                       is_wall: bool| {
            let object = MapObject {
                id: source.number::<u32>("id")?.to_string(),
                name: source.get("name").into(),
                size: size.as_vec2(),
                ..refined(inherited, &source)
            };
            let place = (offset + origin + direction(angle).rotate(middle)).as_vec2();
            let transform =
                Transform::from_translation(place.extend(0.0)).with_rotation(about_z(angle));
            walls.add(Part { facing, ..Part::new(object, transform, wall, is_wall) })
        };
        if id == 0 {
            let is_one_way = refined(layer.clone(), &source).flag("one_way")? == Some(true);
            let (middle, wall) = shapes::of_object(&source, &self.grid, is_one_way)?;
            return add(layer.clone(), (middle, size), wall, true);
        }
        let tile = self.catalogue.tile(template.as_ref(), id)?;
        let (size, inherited) = (
            DVec2::select(size.cmpeq(DVec2::ZERO), tile.size()?, size),
            tile.refining(layer.clone()),
        );
        let pose = tile.fitted(size, false)?;
        let (middle, stamps) = (
            size * tile.alignment(&self.grid) + pose.translation,
            tile.stamps(&inherited, DAffine2::from_mat2(pose.matrix2))?,
        );
        if stamps.is_empty() {
            let drawn = (pose.matrix2 * tile.size()?).abs().as_vec2();
            return add(inherited, (middle, size), Some(Wall::rectangle(drawn.x, drawn.y)), false);
        }
        stamps.into_iter().try_for_each(|(own, stamp)| {
            add(own, (middle, size), Some(stamp.wall().map_err(|it| it.to_string())?), true)
        })
    }

    fn read_tiles(
        &self,
        source: &Element,
        (layer, offset): (&MapObject, DVec2),
        walls: &mut WallMap,
    ) -> Result<(), String> {
        let (cell, is_hexagon) = (
            self.map.vector(["tilewidth", "tileheight"])?,
            self.map.get("orientation") == "hexagonal",
        );
        let shapes = |id: u64| {
            let tile = self.catalogue.tile(None, id as u32)?;
            let object = tile.refining(layer.clone());
            // A tile stands on the bottom left corner of its cell.
            let size = if tile.tileset.element.get("tilerendersize") == "grid" {
                cell
            } else {
                tile.size()?
            };
            let mut stamps = tile.stamps(
                &object,
                DAffine2::from_translation(0.5 * size) * tile.fitted(size, is_hexagon)?,
            )?;
            if stamps.is_empty() && object.flag("wall")? == Some(true) {
                stamps.push((object, Stamp::whole(&self.grid).map_err(|it| it.to_string())?));
            }
            Ok(stamps)
        };
        let mut tiles = TileLayer::new(self.grid);
        for block in cells::blocks(source, self.map)? {
            // An empty cell may still have flip bits set.
            let ids =
                block.tiles(source)?.into_iter().map(|id| if id << 4 == 0 { 0 } else { id.into() });
            tiles.lay((block.first, block.size.x as usize), ids, &mut walls.budget, shapes)?;
        }
        walls.add_tiles(tiles, offset.as_vec2())
    }
}
