//! LDtk projects: their int grids and entities.

use std::collections::BTreeMap;

use bevy_asset::LoadContext;
use bevy_math::{IVec2, Rect, Vec2};
use bevy_transform::components::Transform;
use serde::Deserialize;
use serde_json::Value;

use super::files::{MOST_BYTES, read_other, tidy};
use super::map::{MapObject, Part, WallMap};
use crate::common::wall::Wall;

#[derive(Deserialize)]
struct Project {
    defs: Definitions,
    #[serde(flatten)]
    world: World,
    #[serde(default)]
    worlds: Vec<World>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct World {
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
}

#[derive(Deserialize)]
struct GridValue {
    value: i64,
    identifier: Option<String>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Level {
    identifier: String,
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
    int_grid_csv: Vec<i64>,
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

pub(super) async fn read(text: &str, context: &mut LoadContext<'_>) -> Result<WallMap, String> {
    let Project { defs, world, worlds } =
        serde_json::from_str(text).map_err(|error| error.to_string())?;
    let (mut map, mut left) = (WallMap::default(), MOST_BYTES);
    for World { levels, world_layout } in [world].into_iter().chain(worlds) {
        let mut next = Vec2::ZERO;
        for level in levels {
            let layers = match (level.layer_instances, &level.external_rel_path) {
                (None, Some(file)) => {
                    let path = tidy(&context.path().path().with_file_name(file));
                    let own = serde_json::from_str::<Level>(
                        &read_other(context, &path, &mut left).await?,
                    );
                    own.map_err(|error| format!("{}: {error}", path.display()))?.layer_instances
                }
                (layers, _) => layers,
            };
            // In a row or a column, levels have no place of their own.
            let size = Vec2::new(level.px_wid, level.px_hei);
            let (corner, step) = match world_layout.as_deref() {
                Some("LinearHorizontal") => (next, Vec2::X),
                Some("LinearVertical") => (next, Vec2::Y),
                _ => (Vec2::new(level.world_x, level.world_y), Vec2::ZERO),
            };
            next += step * size;
            let bounds = Rect::from_corners(corner * UP, (corner + size) * UP);
            map.bounds = if map.levels.is_empty() { bounds } else { map.bounds.union(bounds) };
            map.levels.push((level.identifier.clone(), bounds));
            for layer in
                layers.ok_or_else(|| format!("the level `{}` has no layers", level.identifier))?
            {
                let object = MapObject {
                    layer: layer.identifier.clone(),
                    level: level.identifier.clone(),
                    ..MapObject::default()
                };
                let corner = corner + Vec2::new(layer.offset_x, layer.offset_y);
                read_grid(&layer, &defs, (&object, corner), &mut map)?;
                layer
                    .entity_instances
                    .into_iter()
                    .try_for_each(|it| map.add(entity(it, &object, corner)))?;
            }
        }
    }
    Ok(map)
}

/// One wall for each value.
fn read_grid(
    layer: &Layer,
    defs: &Definitions,
    (object, corner): (&MapObject, Vec2),
    map: &mut WallMap,
) -> Result<(), String> {
    let (count, wanted) =
        (layer.int_grid_csv.len(), usize::from(layer.columns) * usize::from(layer.rows));
    if count != 0 && count != wanted {
        return Err(format!(
            "the layer `{}` of `{}` has {count} cells, and needs {wanted}",
            object.layer, object.level
        ));
    }
    let (mut cells, columns) = (BTreeMap::<i64, Vec<IVec2>>::new(), i32::from(layer.columns));
    for (index, &value) in (0..).zip(&layer.int_grid_csv).filter(|cell| *cell.1 != 0) {
        cells.entry(value).or_default().push(IVec2::new(index % columns, -1 - index / columns));
    }
    let values = defs
        .layers
        .iter()
        .filter(|it| it.uid == layer.layer_def_uid)
        .flat_map(|it| &it.int_grid_values);
    cells.into_iter().try_for_each(|(value, cells)| {
        let classes = values
            .clone()
            .filter(|it| it.value == value)
            .filter_map(|it| it.identifier.clone())
            .collect();
        map.add(Part {
            object: MapObject { id: value.to_string(), classes, ..object.clone() },
            transform: Transform::from_translation((corner * UP).extend(0.0)),
            wall: Some(Wall::tiles(cells, Vec2::splat(layer.cell))),
            is_wall: true,
        })
    })
}

fn entity(instance: Instance, layer: &MapObject, corner: Vec2) -> Part {
    let size = Vec2::new(instance.width, instance.height);
    let middle = corner + Vec2::from(instance.px) + size * (0.5 - Vec2::from(instance.pivot));
    let text = |field: Field| {
        let value = field.value.get("entityIid").unwrap_or(&field.value);
        (!value.is_null()).then(|| {
            (field.identifier, value.as_str().map_or_else(|| value.to_string(), Into::into))
        })
    };
    let object = MapObject {
        id: instance.iid,
        classes: [instance.identifier].into_iter().chain(instance.tags).collect(),
        size,
        properties: instance.field_instances.into_iter().filter_map(text).collect(),
        ..layer.clone()
    };
    let transform = Transform::from_translation((middle * UP).extend(0.0));
    Part { object, transform, wall: Some(Wall::rectangle(size.x, size.y)), is_wall: false }
}
