//! Tiled maps, by the tiled crate.

mod gather;
mod shapes;

use std::collections::btree_map::Entry;
use std::collections::{BTreeMap, BTreeSet};
use std::io::{Cursor, ErrorKind};
use std::path::{Path, PathBuf};

use bevy_asset::LoadContext;
use bevy_math::{DAffine2, DVec2, IVec2, Rect, Vec2};
use bevy_transform::components::Transform;
use carom_sim::geometry::direction;
use carom_sim::shape::{self, Contour, Filling};
use tiled::{
    ChunkData, Layer, LayerTile, LayerType, Map, Object, ObjectShape, Orientation, PropertyValue,
    TileLayer, TileRenderSize,
};

use self::shapes::{Collision, UP};
use super::files::tidy;
use super::map::{MapObject, Part, WallMap};
use crate::common::wall::Wall;

/// A template or a tileset that is opened this often refers to itself.
const MOST_OPENINGS: u32 = 2;
/// The most points that the shapes of one layer's tiles may have, leaving out those that fill a cell.
const MOST_POINTS: usize = 1 << 22;

pub(super) async fn read(text: String, context: &mut LoadContext<'_>) -> Result<WallMap, String> {
    // The crate wants a file to be in a folder.
    let path = Path::new(".").join(context.path().path());
    let files = gather::files(text, context).await?;
    let map = tiled::Loader::with_reader(Files(files, BTreeMap::new()))
        .load_tmx_map(path)
        .map_err(|it| it.to_string())?;
    if map.orientation != Orientation::Orthogonal {
        return Err(format!("{} maps are not read: only orthogonal ones are", map.orientation));
    }
    let (bounds, cell) = (bounds(&map), cell_of(&map).as_vec2());
    let mut walls = WallMap { bounds, origin: bounds.min + 0.5 * cell, ..WallMap::default() };
    map.layers().try_for_each(|layer| {
        read_layer(layer, (&MapObject::default(), DVec2::ZERO), &mut walls)
    })?;
    Ok(walls)
}

/// The files of a map, and how often each has been opened.
struct Files(BTreeMap<PathBuf, String>, BTreeMap<PathBuf, u32>);

impl tiled::ResourceReader for Files {
    type Resource = Cursor<String>;
    type Error = std::io::Error;

    fn read_from(&mut self, path: &Path) -> Result<Self::Resource, Self::Error> {
        let openings = self.1.entry(path.to_owned()).or_default();
        *openings += 1;
        if *openings > MOST_OPENINGS || path.components().count() > 64 {
            return Err(std::io::Error::other("it refers to itself"));
        }
        self.0.get(&tidy(path)).cloned().map(Cursor::new).ok_or(ErrorKind::NotFound.into())
    }
}

fn cell_of(map: &Map) -> DVec2 {
    DVec2::new(map.tile_width.into(), map.tile_height.into())
}

/// For an infinite map, that of its topmost layers' chunks, reaching at least to chunk (0, 0), as
/// bevy_ecs_tiled has it.
fn bounds(map: &Map) -> Rect {
    let mut chunks: Vec<IVec2> = Vec::new();
    for layer in map.layers() {
        if let LayerType::Tiles(TileLayer::Infinite(layer)) = layer.layer_type() {
            chunks.extend(layer.chunks().map(|(place, _)| IVec2::from(place)));
        }
    }
    let last = chunks.iter().copied().fold(IVec2::ZERO, IVec2::max).as_dvec2() + 1.0;
    let cells = match chunks.into_iter().reduce(IVec2::min) {
        Some(first) => [first.as_dvec2(), last].map(|chunk| chunk * f64::from(ChunkData::WIDTH)),
        None => [DVec2::ZERO, DVec2::new(map.width.into(), map.height.into())],
    };
    let [first, last] = cells.map(|corner| (corner * cell_of(map) * UP).as_vec2());
    Rect::from_corners(first, last)
}

/// An object with a class and properties on top of those that it inherits.
fn refined(object: &MapObject, class: &str, properties: &tiled::Properties) -> MapObject {
    let mut object = object.clone();
    object.classes.splice(..0, Some(class.to_owned()).filter(|class| !class.is_empty()));
    add_properties(&mut object.properties, properties);
    object
}

/// The members of a class count as properties too.
fn add_properties(all: &mut BTreeMap<String, String>, properties: &tiled::Properties) {
    let sorted: BTreeMap<_, _> = properties.iter().collect();
    for (name, value) in sorted {
        if let PropertyValue::ClassValue { properties, .. } = value {
            add_properties(all, properties);
        }
        all.insert(name.clone(), text_of(value));
    }
}

fn text_of(value: &PropertyValue) -> String {
    match value {
        PropertyValue::BoolValue(it) => it.to_string(),
        PropertyValue::FloatValue(it) => it.to_string(),
        PropertyValue::IntValue(it) => it.to_string(),
        PropertyValue::ObjectValue(it) => {
            Some(it).filter(|&&id| id != 0).map(u32::to_string).unwrap_or_default()
        }
        PropertyValue::ColorValue(it) => {
            format!("#{:02x}{:02x}{:02x}{:02x}", it.red, it.green, it.blue, it.alpha)
        }
        PropertyValue::StringValue(it) | PropertyValue::FileValue(it) => it.clone(),
        PropertyValue::ListValue(items) => items.iter().map(text_of).collect::<Vec<_>>().join(","),
        PropertyValue::ClassValue { property_type, .. } => property_type.clone(),
    }
}

fn read_layer(
    layer: Layer,
    (group, offset): (&MapObject, DVec2),
    walls: &mut WallMap,
) -> Result<(), String> {
    let object = MapObject {
        layer: layer.name.clone(),
        ..refined(group, &layer.user_type, &layer.properties)
    };
    let offset = offset + DVec2::new(layer.offset_x.into(), layer.offset_y.into());
    match layer.layer_type() {
        LayerType::Group(group) => {
            group.layers().try_for_each(|it| read_layer(it, (&object, offset), walls))
        }
        LayerType::Objects(objects) => {
            objects.objects().try_for_each(|it| walls.add(read_object(it, &object, offset)?))
        }
        LayerType::Tiles(tiles) => {
            let parts = read_tiles(&cells(tiles), &object, cell_of(layer.map()));
            let transform = Transform::from_translation((offset * UP).as_vec2().extend(0.0));
            let parts = parts.map_err(|cause| format!("the layer `{}`: {cause}", layer.name))?;
            parts.into_iter().try_for_each(|(object, wall)| {
                walls.add(Part { object, transform, wall: Some(wall), is_wall: true })
            })
        }
        LayerType::Image(_) => Ok(()),
    }
}

fn read_object(source: Object, layer: &MapObject, offset: DVec2) -> Result<Part, String> {
    let tile = source.get_tile();
    let inherited = tile
        .and_then(|it| it.get_tile())
        .map_or(layer.clone(), |it| refined(layer, &it.user_type, &it.properties));
    let mut object = refined(&inherited, &source.user_type, &source.properties);
    (object.id, object.name) = (source.id().to_string(), source.name.clone());
    let named = |cause: String| format!("{}: {cause}", object.title());
    let is_one_way = object.flag("one_way").map_err(named)? == Some(true);
    let (mut middle, size, mut wall) =
        shapes::of_object(&source.shape, is_one_way).map_err(|it| named(it.to_string()))?;
    let (mut size, mut is_wall) = (size, true);
    if let (Some(tile), ObjectShape::Rect { .. }) = (tile, &source.shape) {
        let collision =
            Collision::of(tile.get_tileset(), tile.id()).map_err(|it| named(it.to_string()))?;
        size = if size == DVec2::ZERO { collision.size } else { size };
        middle = shapes::middle_of_tile(tile.get_tileset(), size, collision.size);
        let pose = DAffine2::from_scale(size / collision.size)
            * Collision::flipped([tile.flip_d, tile.flip_h, tile.flip_v]);
        let (solids, lines) = collision.placed(pose).map_err(|it| named(it.to_string()))?;
        is_wall = !solids.is_empty() || !lines.is_empty();
        let solids = shape::fill(&solids, Filling::NonZero).map_err(|it| named(it.to_string()))?;
        wall = Some(if is_wall {
            Wall::path(solids.into_iter().chain(lines))
        } else {
            Wall::rectangle(size.x as f32, size.y as f32)
        });
    }
    let angle = -f64::from(source.rotation).to_radians();
    let place = (offset + DVec2::new(source.x.into(), source.y.into())) * UP
        + direction(angle).rotate(middle);
    let transform = Transform::from_translation(place.as_vec2().extend(0.0))
        .with_rotation(crate::common::spin::about_z(angle));
    Ok(Part { object: MapObject { size: size.as_vec2(), ..object }, transform, wall, is_wall })
}

/// In order, each with its column and its row.
fn cells(layer: TileLayer<'_>) -> Vec<(IVec2, LayerTile<'_>)> {
    let grid = |width: u32, height: u32| {
        (0..height as i32).flat_map(move |y| (0..width as i32).map(move |x| IVec2::new(x, y)))
    };
    match layer {
        TileLayer::Finite(layer) => grid(layer.width(), layer.height())
            .filter_map(|at| Some((at, layer.get_tile(at.x, at.y)?)))
            .collect(),
        TileLayer::Infinite(layer) => {
            let (chunks, side) =
                (layer.chunks().map(|it| it.0).collect::<BTreeSet<_>>(), ChunkData::WIDTH);
            let of_chunk = |place: (i32, i32)| {
                grid(side, side).map(move |at| IVec2::from(place) * side as i32 + at)
            };
            chunks
                .into_iter()
                .flat_map(of_chunk)
                .filter_map(|at| Some((at, layer.get_tile(at.x, at.y)?)))
                .collect()
        }
    }
}

/// The tiles of one kind: those that fill their cells, other solids, and lines.
#[derive(Default)]
struct Kind {
    whole: Vec<IVec2>,
    solids: Vec<Contour>,
    lines: Vec<Contour>,
}

/// One wall for all the tiles that have the same class and properties.
fn read_tiles(
    cells: &[(IVec2, LayerTile)],
    layer: &MapObject,
    cell: DVec2,
) -> Result<Vec<(MapObject, Wall)>, String> {
    let (mut kinds, mut known) = (Vec::<(MapObject, Kind)>::new(), BTreeMap::new());
    let (mut points, text) = (0, |fault: carom_sim::fault::Fault| fault.to_string());
    for (at, tile) in cells {
        let key = (tile.tileset_index(), tile.id(), [tile.flip_d, tile.flip_h, tile.flip_v]);
        if let Entry::Vacant(entry) = known.entry(key) {
            let object = tile
                .get_tile()
                .map_or(layer.clone(), |it| refined(layer, &it.user_type, &it.properties));
            let (tileset, collision) =
                (tile.get_tileset(), Collision::of(tile.get_tileset(), tile.id()).map_err(text)?);
            let own = if tile.flip_d {
                DVec2::new(collision.size.y, collision.size.x)
            } else {
                collision.size
            };
            let size = if tileset.tile_render_size == TileRenderSize::Grid { cell } else { own };
            // A tile stands on the bottom left corner of its cell.
            let middle =
                0.5 * size + DVec2::new(tileset.offset_x.into(), tileset.offset_y.into()) * UP;
            let pose = DAffine2::from_translation(middle)
                * DAffine2::from_scale(size / own)
                * Collision::flipped(key.2);
            let (solids, lines) = collision.placed(pose).map_err(text)?;
            let square = shape::upright([Vec2::ZERO, cell.as_vec2()]).points;
            let is_square = |it: &Contour| {
                it.turns.is_empty()
                    && it.points.len() == 4
                    && square.iter().all(|corner| it.points.contains(corner))
            };
            let is_whole = match &solids[..] {
                [] => lines.is_empty() && object.flag("wall")? == Some(true),
                [only] => is_square(only),
                _ => false,
            };
            let kind = kinds.iter().position(|kind| kind.0 == object).unwrap_or(kinds.len());
            kinds.extend((kind == kinds.len()).then(|| (object, Kind::default())));
            entry.insert((kind, is_whole, if is_whole { Vec::new() } else { solids }, lines));
        }
        let (kind, is_whole, solids, lines) = &known[&key];
        let (kind, at) = (&mut kinds[*kind].1, IVec2::new(at.x, -1 - at.y));
        let moved = |contour: &Contour| {
            let mut moved = contour.clone();
            moved.points.iter_mut().for_each(|point| *point += at.as_vec2() * cell.as_vec2());
            moved
        };
        kind.whole.extend(is_whole.then_some(at));
        kind.solids.extend(solids.iter().map(moved));
        kind.lines.extend(lines.iter().map(moved));
        points += solids.iter().chain(lines).map(|contour| contour.points.len()).sum::<usize>();
        if points > MOST_POINTS {
            return Err("its tiles' shapes have more than four million points".into());
        }
    }
    let wall = |(object, Kind { whole, solids, lines }): (MapObject, Kind)| {
        let mut all = shape::tile_contours(whole, cell.as_vec2());
        if !solids.is_empty() {
            all = shape::fill(&[all, solids].concat(), Filling::NonZero).map_err(text)?;
        }
        Ok((object, Wall::path(all.into_iter().chain(lines))))
    };
    kinds.retain(|(_, kind)| kind.whole.len() + kind.solids.len() + kind.lines.len() > 0);
    kinds.into_iter().map(wall).collect()
}
