//! Scenarios in space that are turned any way, and those of the plane drawn out along z.

use std::fs;

use bevy_math::{DQuat, DVec3, DVec4};
use serde_json::{Value, json};

use super::{holds, numbers, outcome, select};

/// Far more than any ball of the plane strays from it.
const DEPTH: f64 = 2000.0;
/// These are drawn out but not turned. In the last, the rounding of a turned velocity moves the answer by more than
/// its bound. In the others each impact between two balls multiplies that rounding, until they leave their plane.
const FINELY_BALANCED: [&str; 7] =
    ["gas", "heap", "balls_heap", "pi_31", "pi_314", "pi_3141", "barely_faster"];
/// The keys whose values are points or vectors of the world.
const VECTORS: [&str; 12] = [
    "gravity",
    "at",
    "velocity",
    "spin",
    "from",
    "to",
    "carrier",
    "acceleration",
    "axis",
    "point",
    "normal",
    "previewed",
];

fn vector(value: &Value) -> DVec3 {
    DVec3::from_slice(&[numbers(value), vec![0.0]].concat())
}

/// Turns every vector of the world, however deep it is.
fn turn_all(value: &mut Value, turn: DQuat) {
    match value {
        Value::Array(items) => items.iter_mut().for_each(|item| turn_all(item, turn)),
        Value::Object(fields) => {
            fields.iter_mut().filter(|it| it.0 != "expect").for_each(|(key, field)| {
                if VECTORS.contains(&key.as_str()) && field.is_array() {
                    *field = json!((turn * vector(field)).to_array());
                } else if key == "rotation" {
                    *field = json!((turn * DQuat::from_slice(&numbers(field))).to_array());
                } else {
                    turn_all(field, turn);
                }
            })
        }
        _ => {}
    }
}

fn each<'a>(scenario: &'a mut Value, key: &str) -> impl Iterator<Item = &'a mut Value> {
    scenario.get_mut(key).and_then(Value::as_array_mut).into_iter().flatten()
}

/// The same wall in space, unless its shape or its job is one that space does not have.
fn draw_out(wall: &mut Value) -> Option<()> {
    let fields = wall.as_object_mut()?;
    let is_of_the_plane =
        ["arc", "polygon", "capsule", "one_way", "portal", "hinge", "slider", "scale", "grow"];
    (!is_of_the_plane.iter().any(|&key| fields.contains_key(key))).then_some(())?;
    let angle = fields.get("angle").and_then(Value::as_f64).unwrap_or(0.0).to_radians();
    let mut rotation = DQuat::from_rotation_z(angle);
    if let Some(size) = fields.get_mut("box") {
        size.as_array_mut()?.push(DEPTH.into());
    } else if let Some(radius) = fields.remove("circle") {
        // A belt runs round its wall's own z.
        (!fields.contains_key("belt")).then_some(())?;
        fields.insert("cylinder".into(), json!({"radius": radius, "height": DEPTH}));
        rotation *= DQuat::from_rotation_x(core::f64::consts::FRAC_PI_2);
    } else {
        let line = fields.remove("segment").or(fields.remove("polyline"))?;
        let points: Vec<_> = line
            .as_array()?
            .iter()
            .flat_map(|point| [-0.4, 0.6].map(|z| vector(point).with_z(z * DEPTH).to_array()))
            .collect();
        let triangles: Vec<_> = (0..points.len() - 2)
            .map(|rank| {
                if rank % 2 == 0 { [rank, rank + 1, rank + 2] } else { [rank + 1, rank, rank + 2] }
            })
            .collect();
        // On the left of a line, which is where these balls are, from a to b is clockwise.
        fields.entry("belt").and_modify(|belt| *belt = json!(-numbers(belt)[0]));
        fields.insert("mesh".into(), json!({"points": points, "triangles": triangles}));
    }
    fields.insert("rotation".into(), json!(rotation.to_array()));
    if let Some(drive) = fields.get_mut("drive") {
        // An angle in space counts from a pose with no turn about the axis, which a turned scenario does not keep.
        drive.get("to_angle").is_none().then_some(())?;
    }
    Some(())
}

fn in_space(mut scenario: Value) -> Option<Value> {
    (scenario.get("cloth").is_none() && scenario.get("tethers").is_none()).then_some(())?;
    each(&mut scenario, "walls").try_for_each(draw_out)?;
    for key in ["walls", "balls"] {
        for spin in each(&mut scenario, key).filter_map(|it| it.get_mut("spin")) {
            *spin = json!([0, 0, numbers(spin).last()]);
        }
    }
    scenario["dimensions"] = 3.into();
    Some(scenario)
}

/// What fails of a scenario's expectations, when it is run turned and its outcome is turned back.
fn misses(mut scenario: Value, axes: usize, turn: DQuat) -> Vec<String> {
    each(&mut scenario, "walls")
        .filter(|wall| wall.get("rotation").is_none())
        .for_each(|wall| wall["rotation"] = json!([0, 0, 0, 1]));
    turn_all(&mut scenario, turn);
    let mut outcome = outcome(&scenario.to_string());
    turn_all(&mut outcome, turn.inverse());
    let miss = |test: &Value| {
        let keys: Vec<_> = test["path"].as_str()?.split('/').skip(1).collect();
        // Bounds along the world's axes cannot be turned back.
        (!keys.contains(&"low") && !keys.contains(&"high")).then_some(())?;
        let mut test = test.clone();
        if let Some(exact) = test
            .get("is")
            .filter(|it| it.is_array() || keys.iter().any(|key| VECTORS.contains(key)))
            .cloned()
        {
            test = json!({"path": test["path"], "near": exact, "within": 1.0e-3});
        }
        if let Some(point) = test
            .get_mut("near")
            .and_then(Value::as_array_mut)
            .filter(|it| it.len() == 2 && axes == 2)
        {
            point.push(0.into());
        }
        let found = select(&outcome, &keys);
        let wrong = found.iter().find(|found| !holds(&test, found));
        (found.is_empty() || wrong.is_some()).then(|| format!("{test} but found {wrong:?}"))
    };
    scenario["expect"].as_array().unwrap().iter().filter_map(miss).collect()
}

fn check(folders: &[&str], axes: usize, least: usize) {
    let seed = std::env::var("CAROM_SEEDS").ok().and_then(|it| it.split("..").next()?.parse().ok());
    let (mut dice, mut count, mut wrong) =
        (fastrand::Rng::with_seed(seed.unwrap_or(1)), 0, Vec::new());
    for folder in folders {
        let folder =
            fs::read_dir(format!("{}/scenarios/{folder}", env!("CARGO_MANIFEST_DIR"))).unwrap();
        let mut paths: Vec<_> = folder.map(|entry| entry.unwrap().path()).collect();
        paths.sort();
        for path in paths {
            let scenario: Value = serde_json::from_slice(&fs::read(&path).unwrap()).unwrap();
            let Some(scenario) = (if axes == 2 { in_space(scenario) } else { Some(scenario) })
            else {
                continue;
            };
            let turn =
                DQuat::from_vec4(DVec4::from_array([(); 4].map(|()| dice.f64() - 0.5)).normalize());
            let is_fine = axes == 2
                && FINELY_BALANCED.iter().any(|name| path.ends_with(format!("{name}.json")));
            wrong.extend(
                misses(scenario, axes, if is_fine { DQuat::IDENTITY } else { turn })
                    .into_iter()
                    .map(|miss| format!("{}: {miss}", path.display())),
            );
            count += 1;
        }
    }
    assert!(count >= least && wrong.is_empty(), "of {count}: {}", wrong.join("\n"));
}

#[test]
fn scenarios_of_space_hold_turned_any_way() {
    check(&["space"], 3, 21);
}

#[test]
fn scenarios_of_the_plane_hold_drawn_out_and_turned() {
    check(
        &[
            "basics", "bounce", "balls", "beams", "drives", "lead", "moving", "preview", "rays",
            "rolling", "spin", "together", "zones",
        ],
        2,
        110,
    );
}
