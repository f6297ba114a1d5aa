//! Level files through the asset server.

use serde::{Deserialize, Serialize};

use crate::prelude::*;

#[derive(Clone, Debug, Default, Deserialize, Serialize, PartialEq)]
#[serde(default)]
struct Piece {
    wall: Wall,
    material: BounceMaterial,
    layers: BounceLayers,
    response: BounceResponse,
    beam: BeamResponse,
    breakable: Option<Breakable>,
    sensor: Option<WallSensor>,
    drive: Option<WallDrive>,
}

#[derive(Asset, TypePath, Clone, Debug, Deserialize, Serialize, PartialEq)]
struct Level {
    settings: BounceSettings,
    walls: Vec<Piece>,
    balls: Vec<Ball>,
    guns: Vec<Gun>,
    routes: Vec<Waypoints>,
}

fn fixture() -> String {
    std::fs::read_to_string(format!("{FIXTURES}/level_0_1.level.ron")).unwrap()
}

fn load(bytes: impl Into<Vec<u8>>) -> Result<Level, String> {
    let mut folder = Folder::new(LevelPlugin::<Level>::new(&["level.ron"]));
    folder.write("one.level.ron", bytes);
    let handle = folder.load::<Level>("one.level.ron")?;
    Ok(folder.sim.world().resource::<Assets<Level>>().get(&handle).unwrap().clone())
}

#[test]
fn level_written_for_version_0_1_opens_whole() {
    let piece = |wall: Wall| Piece { wall, ..default() };
    let corners = [Vec2::ZERO, vec2(9.0, 9.0), vec2(18.0, 0.0)];
    let rich = Ball::new(4.0)
        .solid()
        .clinging()
        .with_mass(2.0)
        .with_gravity_scale(0.5)
        .with_acceleration(vec2(1.0, 2.0));
    let wanted = Level {
        settings: BounceSettings::default().with_gravity(GRAVITY).with_budget(1000),
        walls: vec![
            piece(Wall::rectangle(800.0, 600.0).hollow()),
            Piece {
                breakable: Some(Breakable::new(3).kept()),
                ..piece(Rect::new(-29.0, -8.0, 31.0, 12.0).into())
            },
            Piece {
                layers: BounceLayers::new(2, 5),
                ..piece(Wall::segment(Vec2::ZERO, vec2(9.0, 0.0)).one_way())
            },
            Piece {
                material: BounceMaterial::new(0.5).with_friction(0.25),
                ..piece(Wall::polyline(corners))
            },
            Piece { beam: BeamResponse::Absorb, ..piece(Wall::polygon(corners).hitbox()) },
            Piece { response: BounceResponse::Kick(200.0), ..piece(Wall::circle(30.0)) },
            Piece { sensor: Some(WallSensor::Center), ..piece(Ellipse::new(30.0, 10.0).into()) },
            Piece {
                drive: Some(WallDrive::default().with_spin(2.0)),
                ..piece(Wall::arc(50.0, 0.0, 1.5))
            },
            Piece {
                drive: Some(WallDrive::default().with_angle(0.5, 20.0)),
                ..piece(Wall::capsule(Vec2::ZERO, vec2(80.0, 0.0), 6.0))
            },
            piece(Wall::path([Contour::new(Vec2::ZERO)
                .line_to(vec2(9.0, 0.0))
                .arc_to(vec2(9.0, 9.0), 1.0)
                .close()])),
        ],
        balls: vec![
            Ball::new(8.0),
            rich.with_drag(3.0).with_speed(SpeedRule::AtMost(900.0)).with_least_angle(0.25),
        ],
        guns: vec![
            Gun::new(700.0)
                .with_bullet(Ball::new(3.0))
                .with_barrel(20.0)
                .with_max_range(400.0)
                .with_arc(ShotArc::High)
                .with_banks(1),
        ],
        routes: vec![Waypoints::new([Vec2::ZERO, Vec2::splat(5.0)], 60.0).looping()],
    };
    assert_eq!(load(fixture()).as_ref(), Ok(&wanted));
    assert_eq!(load(ron::to_string(&wanted).unwrap()), Ok(wanted));
}

#[test]
fn byte_order_mark_line_ends_comments_and_last_lines_change_nothing() {
    let text = fixture();
    let commented = text.replace("walls: [", "/* é */ walls: [ // all of them") + "// the end";
    for variant in [
        format!("\u{feff}{text}"),
        text.replace('\n', "\r\n"),
        text.replace('\n', "\r"),
        commented,
        text.trim_end().to_owned(),
        format!("{text}\n \n"),
    ] {
        assert_eq!(load(variant).unwrap(), load(text.clone()).unwrap());
    }
}

#[test]
fn bad_level_is_refused_with_its_file_line_and_cause() {
    for (good, bad, line, cause) in [
        ("Circle(30)", "Circle(-30)", 10, "radius is negative"),
        ("Circle(30)", "Circle(NaN)", 10, "NaN"),
        ("Circle(30)", "Cirkle(30)", 10, "Cirkle"),
        ("Polygon([(0, 0), ", "Polygon([", 9, "too few points"),
        ("friction", "fiction", 8, "fiction"),
        ("(radius: 8)", "(radius: 8, mass: 0)", 17, "mass is zero"),
        ("budget: 1000", "budget 1000", 3, "colon"),
    ] {
        let error = load(fixture().replace(good, bad)).unwrap_err();
        assert!(
            error.contains(&format!("one.level.ron:{line}:")) && error.contains(cause),
            "{bad} gave {error}"
        );
    }
    assert!(
        load(b"(\n\xff".to_vec()).unwrap_err().contains("one.level.ron:2: the text is not UTF-8")
    );
    assert!(load("(walls: [".to_owned() + &"(x: ".repeat(100_000)).is_err());
}

#[test]
fn degrees_and_spare_turns_get_a_warning() {
    let warnings =
        |shape: &str| logged(|| drop(ron::from_str::<Wall>(&format!("(shape: {shape})")).unwrap()));
    assert!(warnings("Arc(radius: 9, from: 0, to: 90)")[0].contains("degrees"));
    assert!(
        warnings("Path([(points: [(0, 0), (9, 0)], turns: [1, 1, 1])])")[0]
            .contains("more `turns`")
    );
    assert_eq!(warnings("Arc(radius: 9, from: -3, to: 6.2)"), [""; 0]);
}
