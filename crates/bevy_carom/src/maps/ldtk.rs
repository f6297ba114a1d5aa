//! LDtk projects: their int grids and entities.

use std::collections::{BTreeMap, HashMap};

use bevy_math::{DVec2, IVec2, Rect, Vec2};
use bevy_transform::components::Transform;
use serde::Deserialize;
use serde_json::Value;

use super::files::{Files, named_by};
use super::grid::{Grid, Layout};
use super::layer::TileLayer;
use super::map::{self, MapObject, Part, WallMap};
use super::tiles::Stamp;
use crate::common::wall::Wall;

/// The number of levels is limited, since each pair of levels is tested for overlap.
const MOST_LEVELS: usize = 10_000;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Project {
    defs: Definitions,
    levels: Vec<Level>,
    world_layout: Option<String>,
    #[serde(default)]
    worlds: Vec<World>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct World {
    #[serde(default)]
    identifier: String,
    levels: Vec<Level>,
    world_layout: Option<String>,
}

#[derive(Deserialize)]
struct Definitions {
    layers: Vec<LayerDefinition>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct LayerDefinition {
    uid: i64,
    int_grid_values: Vec<GridValue>,
    #[serde(default)]
    int_grid_values_groups: Vec<ValueGroup>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct GridValue {
    value: i64,
    identifier: Option<String>,
    group_uid: Option<i64>,
}

#[derive(Deserialize)]
struct ValueGroup {
    uid: i64,
    identifier: Option<String>,
}

/// The name of each int grid value and of its group, keyed by the layer definition's id and the value.
type ValueNames<'a> = HashMap<(i64, i64), [Option<&'a String>; 2]>;

impl Definitions {
    fn value_names(&self) -> ValueNames<'_> {
        let mut names = ValueNames::new();
        for layer in &self.layers {
            let groups: HashMap<_, _> = layer
                .int_grid_values_groups
                .iter()
                .map(|it| (Some(it.uid), &it.identifier))
                .collect();
            for value in &layer.int_grid_values {
                names.insert(
                    (layer.uid, value.value),
                    [
                        value.identifier.as_ref(),
                        groups.get(&value.group_uid).and_then(|it| it.as_ref()),
                    ],
                );
            }
        }
        names
    }
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Level {
    identifier: String,
    #[serde(default)]
    iid: String,
    #[serde(default)]
    world_depth: i64,
    #[serde(default)]
    field_instances: Vec<Field>,
    world_x: f32,
    world_y: f32,
    px_wid: f32,
    px_hei: f32,
    external_rel_path: Option<String>,
    layer_instances: Option<Vec<Layer>>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Layer {
    #[serde(rename = "__identifier")]
    identifier: String,
    #[serde(rename = "__cWid")]
    columns: u16,
    #[serde(rename = "__cHei")]
    rows: u16,
    #[serde(rename = "__gridSize")]
    cell: f32,
    #[serde(rename = "__pxTotalOffsetX")]
    offset_x: f32,
    #[serde(rename = "__pxTotalOffsetY")]
    offset_y: f32,
    layer_def_uid: i64,
    int_grid_csv: Vec<i32>,
    entity_instances: Vec<Instance>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Instance {
    #[serde(rename = "__identifier")]
    identifier: String,
    #[serde(rename = "__pivot")]
    pivot: [f32; 2],
    #[serde(rename = "__tags", default)]
    tags: Vec<String>,
    #[serde(default)]
    iid: String,
    width: f32,
    height: f32,
    px: [f32; 2],
    field_instances: Vec<Field>,
}

#[derive(Deserialize)]
struct Field {
    #[serde(rename = "__identifier")]
    identifier: String,
    #[serde(rename = "__value")]
    value: Value,
}

/// LDtk's y is down.
const UP: Vec2 = Vec2::new(1.0, -1.0);

/// The bounds of each level of each world, and how far the level was moved from its position in the file.
///
/// The editor shows one world and one depth at a time, so their levels may overlap. Such a set of levels is moved to
/// the right of all the others.
fn arrange(worlds: &[World]) -> Vec<(Rect, Vec2)> {
    let (mut places, mut sheets) = (Vec::new(), BTreeMap::<_, Vec<usize>>::new());
    for (rank, world) in worlds.iter().enumerate() {
        // In a linear layout, the file gives levels no position of their own.
        let step = match world.world_layout.as_deref() {
            Some("LinearHorizontal") => Vec2::X,
            Some("LinearVertical") => Vec2::Y,
            _ => Vec2::ZERO,
        };
        let mut shift = Vec2::ZERO;
        for level in &world.levels {
            let (corner, size) = (
                Vec2::new(level.world_x, level.world_y) + shift,
                Vec2::new(level.px_wid, level.px_hei),
            );
            sheets
                .entry((rank, level.world_depth.unsigned_abs(), level.world_depth))
                .or_default()
                .push(places.len());
            places.push((Rect::from_corners(corner * UP, (corner + size) * UP), shift * UP));
            shift += step * size;
        }
    }
    let (mut placed, mut right) =
        (Vec::<Rect>::new(), places.iter().map(|it| it.0.max.x).fold(f32::MIN, f32::max));
    for sheet in sheets.values() {
        let own = || sheet.iter().map(|&index| places[index].0);
        if own().any(|area| placed.iter().any(|other| !other.intersect(area).is_empty())) {
            let all = own().fold(Rect::EMPTY, |all, area| all.union(area));
            // Leave a gap as wide as the set of levels.
            let shift = Vec2::X * (right + all.width() - all.min.x);
            right += 2.0 * all.width();
            for &index in sheet {
                let (area, moved) = places[index];
                places[index] = (area.translate(shift), moved + shift);
            }
        } else {
            placed.extend(own());
        }
    }
    places
}

pub(super) async fn read(text: &str, files: &mut Files<'_, '_>) -> Result<WallMap, String> {
    let Project { defs, levels, world_layout, mut worlds } =
        serde_json::from_str(text).map_err(|error| error.to_string())?;
    worlds.insert(0, World { identifier: String::new(), levels, world_layout });
    if worlds.iter().map(|world| world.levels.len()).sum::<usize>() > MOST_LEVELS {
        return Err("it has more than 10,000 levels".into());
    }
    let (mut map, names, places) = (WallMap::default(), defs.value_names(), arrange(&worlds));
    let levels: Vec<_> = worlds
        .into_iter()
        .flat_map(|world| core::iter::repeat(world.identifier).zip(world.levels))
        .collect();
    for ((world, level), (bounds, shift)) in levels.into_iter().zip(places) {
        let layers = match (level.layer_instances, &level.external_rel_path) {
            (None, Some(file)) => {
                let path = named_by(files.map(), file)?;
                serde_json::from_str::<Level>(&files.read(&path).await?)
                    .map_err(|error| format!("{path}: {error}"))?
                    .layer_instances
            }
            (layers, _) => layers,
        };
        let (name, first) = (level.identifier, map.parts.len());
        let groups =
            [name.clone(), world.clone()].into_iter().filter(|it| !it.is_empty()).collect();
        let shared = MapObject {
            level: name.clone(),
            groups,
            properties: properties(level.field_instances).collect(),
            ..MapObject::default()
        };
        for layer in layers.ok_or_else(|| format!("the level `{name}` has no layers"))? {
            let object = MapObject { layer: layer.identifier.clone(), ..shared.clone() };
            let corner =
                Vec2::new(bounds.min.x, -bounds.max.y) + Vec2::new(layer.offset_x, layer.offset_y);
            read_grid(&layer, &names, (&object, corner), &mut map)
                .map_err(|cause| format!("the layer `{}` of `{name}`: {cause}", object.layer))?;
            layer
                .entity_instances
                .into_iter()
                .try_for_each(|it| map.add(entity(it, &object, corner)))?;
        }
        map.bounds = if map.levels.is_empty() { bounds } else { map.bounds.union(bounds) };
        map.levels.push(map::Level {
            names: [name.clone(), level.iid, format!("{world}/{name}")],
            bounds,
            shift,
            parts: first..map.parts.len(),
        });
    }
    Ok(map)
}

/// Adds one wall for each value in an int grid.
fn read_grid(
    layer: &Layer,
    names: &ValueNames,
    (object, corner): (&MapObject, Vec2),
    map: &mut WallMap,
) -> Result<(), String> {
    let (count, wanted) =
        (layer.int_grid_csv.len(), usize::from(layer.columns) * usize::from(layer.rows));
    if count == 0 {
        return Ok(());
    } else if count != wanted {
        return Err(format!("it has {count} cells, and needs {wanted}"));
    }
    let grid = Grid { cell: DVec2::splat(layer.cell.into()), layout: Layout::Square };
    let (mut tiles, stamp) =
        (TileLayer::new(grid), Stamp::whole(&grid).map_err(|fault| fault.to_string())?);
    let shapes = |value: u64| {
        let [own, group] =
            names.get(&(layer.layer_def_uid, value as i64)).copied().unwrap_or_default();
        let (classes, groups) = (
            own.into_iter().chain(group).cloned().collect(),
            group.into_iter().chain(&object.groups).cloned().collect(),
        );
        Ok(vec![(
            MapObject { id: (value as i64).to_string(), classes, groups, ..object.clone() },
            stamp.clone(),
        )])
    };
    tiles.lay(
        (IVec2::ZERO, layer.columns.into()),
        layer.int_grid_csv.iter().map(|&value| value as u64),
        &mut map.budget,
        shapes,
    )?;
    tiles.kinds.sort_by_key(|(object, _)| object.id.parse::<i64>().ok());
    map.add_tiles(tiles, corner * UP)
}

fn properties(fields: Vec<Field>) -> impl Iterator<Item = (String, String)> {
    fields.into_iter().filter_map(|field| {
        let value = field.value.get("entityIid").unwrap_or(&field.value);
        (!value.is_null()).then(|| {
            (field.identifier, value.as_str().map_or_else(|| value.to_string(), Into::into))
        })
    })
}

fn entity(instance: Instance, layer: &MapObject, corner: Vec2) -> Part {
    let size = Vec2::new(instance.width, instance.height);
    let middle = corner + Vec2::from(instance.px) + size * (0.5 - Vec2::from(instance.pivot));
    let mut object = MapObject { id: instance.iid, size, ..layer.clone() };
    object.add_classes([instance.identifier].into_iter().chain(instance.tags));
    object.properties.extend(properties(instance.field_instances));
    let transform = Transform::from_translation((middle * UP).extend(0.0));
    Part::new(object, transform, Some(Wall::rectangle(size.x, size.y)), false)
}
