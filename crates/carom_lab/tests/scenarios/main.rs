//! Every scenario holds, and bad files are refused by name.

use std::fs;
use std::io::{Read, Write};
use std::path::Path;
use std::process::{Command, Stdio};

use serde_json::Value;

mod turned;

fn outcome(text: &str) -> Value {
    serde_json::to_value(carom_lab::run(text.as_bytes()).unwrap()).unwrap()
}

fn select<'a>(value: &'a Value, keys: &[&str]) -> Vec<&'a Value> {
    let Some((key, rest)) = keys.split_first() else { return vec![value] };
    match value {
        Value::Array(items) if *key == "*" => {
            items.iter().flat_map(|item| select(item, rest)).collect()
        }
        Value::Array(items) if *key == "-1" => {
            items.last().map_or(vec![], |item| select(item, rest))
        }
        Value::Array(items) => {
            items.get(key.parse::<usize>().unwrap()).map_or(vec![], |item| select(item, rest))
        }
        _ => value.get(key).map_or(vec![], |item| select(item, rest)),
    }
}

fn numbers(value: &Value) -> Vec<f64> {
    value.as_array().map_or_else(
        || vec![value.as_f64().unwrap_or(f64::NAN)],
        |items| items.iter().flat_map(numbers).collect(),
    )
}

fn holds(test: &Value, found: &Value) -> bool {
    if let Some(wanted) = test.get("is") {
        return found == wanted || (wanted.is_number() && found.as_f64() == wanted.as_f64());
    }
    let found = numbers(found);
    if let Some(range) = test.get("between").map(numbers) {
        return (range[0]..=range[1]).contains(&found[0]);
    }
    let wanted = numbers(&test["near"]);
    let squares: f64 = wanted.iter().zip(&found).map(|(a, b)| (a - b) * (a - b)).sum();
    wanted.len() == found.len() && squares.sqrt() <= test["within"].as_f64().unwrap()
}

fn all_hold(folder: &str) {
    all_hold_at(folder, 1.0);
}

#[test]
fn mechanisms_tethers_and_space_hold_at_other_tick_rates() {
    for rate in [1.0 / 32.0, 0.25, 3.75] {
        ["mechanisms", "tethers", "space"].into_iter().for_each(|folder| all_hold_at(folder, rate));
    }
}

/// At this many times each file's own tick rate.
fn all_hold_at(folder: &str, rate: f64) {
    let (mut count, mut wrong) = (0, Vec::new());
    for entry in
        fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("scenarios").join(folder)).unwrap()
    {
        let path = entry.unwrap().path();
        let text = fs::read_to_string(&path).unwrap();
        let mut scenario = serde_json::from_str::<Value>(&text).unwrap();
        // The preview is the flight in every scenario, and not only in those that ask.
        scenario["preview"] = true.into();
        for key in ["hz", "steps"].into_iter().filter(|_| rate != 1.0) {
            scenario[key] = (scenario[key].as_f64().unwrap() * rate).into();
        }
        let outcome = outcome(&scenario.to_string());
        for ball in select(&outcome, &["balls", "*"]) {
            if ball["previewed"] != ball["at"] {
                wrong.push(format!("{}: the preview is not the flight: {ball}", path.display()));
            }
        }
        for test in scenario["expect"].as_array().unwrap() {
            let found = select(
                &outcome,
                &test["path"].as_str().unwrap().split('/').skip(1).collect::<Vec<_>>(),
            );
            let miss = found.iter().find(|found| !holds(test, found));
            if found.is_empty() || miss.is_some() {
                wrong.push(format!("{}: {test} but found {miss:?}", path.display()));
            }
            count += 1;
        }
    }
    assert!(count > 0 && wrong.is_empty(), "at {rate}: {}", wrong.join("\n"));
}

macro_rules! folders {
    ($($test:ident: $folder:literal,)*) => {$(
        #[test]
        fn $test() {
            all_hold($folder);
        }
    )*};
}

folders! {
    beam_scenarios_hold: "beams",
    zone_scenarios_hold: "zones",
    drive_scenarios_hold: "drives",
    outline_scenarios_hold: "outlines",
    basic_scenarios_hold: "basics",
    bounce_scenarios_hold: "bounce",
    ball_scenarios_hold: "balls",
    moving_scenarios_hold: "moving",
    rolling_scenarios_hold: "rolling",
    ray_scenarios_hold: "rays",
    lead_scenarios_hold: "lead",
    preview_scenarios_hold: "preview",
    pile_scenarios_hold: "piles",
    spin_scenarios_hold: "spin",
    cloth_scenarios_hold: "cloth",
    together_scenarios_hold: "together",
    mechanism_scenarios_hold: "mechanisms",
    tether_scenarios_hold: "tethers",
    space_scenarios_hold: "space",
}

#[test]
fn bad_file_is_refused_by_the_name_of_its_field() {
    for (text, field) in [
        (r#"{"wind": 3}"#, "wind"),
        (r#"{"hz": 0}"#, "hz"),
        (r#"{"dimensions": 4}"#, "dimensions"),
        (r#"{"walls": [{"sphere": 1}]}"#, "walls[0].sphere"),
        (r#"{"dimensions": 3, "walls": [{"circle": 1}]}"#, "walls[0].circle"),
        (r#"{"dimensions": 3, "gravity": [0, 1]}"#, "gravity"),
        (
            r#"{"dimensions": 3, "walls": [{"mesh": {"points": [], "triangles": [[0, 1, 2]]}}]}"#,
            "walls[0]",
        ),
        (r#"{"steps": 1.5}"#, "steps"),
        (r#"{"steps": 999999999}"#, "steps"),
        (r#"{"steps": 1, "steps": 2}"#, "steps"),
        (r#"{"gravity": [0, 1, 2]}"#, "gravity"),
        (r#"{"balls": [{"at": [0, 0]}, {"at": [0, 0], "radius": -1}]}"#, "balls[1].radius"),
        (r#"{"balls": [{"at": [0, 1e30]}]}"#, "balls[0].at"),
        (r#"{"balls": [{"at": [0, 0], "mass": 0}]}"#, "balls[0].mass"),
        (r#"{"balls": [{"at": [0, 0], "spin": [1, 2]}]}"#, "balls[0].spin"),
        (r#"{"balls": [{"at": [0, 0], "spin": 1, "inertia": 0}]}"#, "balls[0].inertia"),
        (r#"{"walls": [{"circle": 1, "height": 1}]}"#, "walls[0].height"),
        (r#"{"walls": [{}]}"#, "walls[0]"),
        (r#"{"walls": [{"circle": 1, "box": [1, 1]}]}"#, "walls[0]"),
        (r#"{"walls": [{"circle": 1, "scale": [0, 1]}]}"#, "walls[0].scale"),
        (r#"{"walls": [{"polygon": [[0, 0], [1, 1], [1, 0], [0, 1]]}]}"#, "walls[0].polygon"),
        (r#"{"shots": [{"from": [0, 0], "speed": 1, "target": 0}]}"#, "shots[0].target"),
        (r#"{"walls": [{"circle": 1, "hinge": {}}]}"#, "walls[0].hinge"),
        (r#"{"walls": [{"circle": 1, "hinge": {"inertia": 1, "stops": [2, 1]}}]}"#, "walls[0]"),
        (r#"{"walls": [{"circle": 1, "slider": {"mass": 1, "axis": [0, 0]}}]}"#, "walls[0]"),
        (r#"{"tethers": [{"ball": 0, "length": 1, "to": [0, 0]}]}"#, "tethers[0].ball"),
        (
            r#"{"balls": [{"at": [0, 0]}], "tethers": [{"ball": 0, "length": 1, "other_ball": 0}]}"#,
            "tethers[0]",
        ),
        ("[]", "object"),
        ("{} {}", "trailing"),
        (r#"{"hz": 1,}"#, "the file: trailing comma"),
    ] {
        let error = carom_lab::run(text.as_bytes()).unwrap_err().to_string();
        assert!(error.contains(field), "{text} gave {error}");
    }
}

#[test]
fn endless_or_deeply_nested_file_is_refused() {
    let endless = b"{".chain(std::io::repeat(b' '));
    assert!(carom_lab::run(endless).unwrap_err().to_string().contains("64 MiB"));
    let nested = format!(r#"{{"about": {}{}}}"#, "[".repeat(100_000), "]".repeat(100_000));
    assert!(carom_lab::run(nested.as_bytes()).unwrap_err().to_string().contains("nested"));
}

#[test]
fn byte_order_mark_line_ends_and_brackets_in_text_change_nothing() {
    let text = format!(
        "\u{feff}{{\"about\": \"\\\"{}\",\r\n\"steps\": 64.0,\r\n\"balls\": [{{\"at\": [1, 2], \"velocity\": [3, 4]}}]}}\r\n\r\n",
        "[".repeat(99)
    );
    assert_eq!(numbers(&outcome(&text)["balls"][0]["at"]), [4.0, 6.0]);
}

#[test]
fn program_prints_an_outcome_or_exits_with_status_2() {
    let run = |text: &str| {
        let mut command = Command::new(env!("CARGO_BIN_EXE_carom_lab"));
        let mut child = command
            .arg("-")
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()
            .unwrap();
        child.stdin.take().unwrap().write_all(text.as_bytes()).unwrap();
        child.wait_with_output().unwrap()
    };
    let good = run(r#"{"balls": [{"at": [0, 0], "velocity": [3, 4]}]}"#);
    assert_eq!(serde_json::from_slice::<Value>(&good.stdout).unwrap()["energy"], 12.5);
    let bad = run(r#"{"hz": "fast"}"#);
    assert_eq!(bad.status.code(), Some(2));
    assert!(bad.stdout.is_empty() && String::from_utf8_lossy(&bad.stderr).contains("hz"));
}

#[test]
fn bullet_with_no_speed_has_no_shot() {
    let text = r#"{"steps": 1, "balls": [{"at": [9, 0]}], "shots": [{"from": [0, 0], "speed": 0, "target": 0}]}"#;
    assert_eq!(outcome(text)["shots"], serde_json::json!([null]));
}
