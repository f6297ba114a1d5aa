//! Tens of thousands of balls among letters made by `Wall::tiles` and two windmills, with the count
//! and the time of a step on screen. The brush is a moving sensor: paint three quarters of the swarm.
//!
//! The mouse moves the brush. Up and Down change the count. G switches gravity on and off.

use bevy::asset::RenderAssetUsages;
use bevy::camera::visibility::NoFrustumCulling;
use bevy::diagnostic::DiagnosticsStore;
use bevy::mesh::PrimitiveTopology;
use bevy::prelude::*;
use bevy_carom::prelude::*;
use carom_examples::*;

/// The parts of the game.
pub const GAME: Game = Game {
    title: "Swarm",
    keys: "Mouse paints   Up/Down more or fewer balls   G gravity",
    upright: Upright::Turned(1220.0),
    rules: |app| {
        app.insert_resource(Population(20_000))
            .init_resource::<Coat>()
            .add_systems(NewGame, build_room)
            .add_systems(FixedUpdate, (paint, keep_population).chain().in_set(Play));
    },
    controls: |app| _ = app.add_systems(Update, control.in_set(Play)),
    demo: |app| _ = app.add_systems(FixedPreUpdate, wave_brush.in_set(Play)),
    looks: |app| {
        _ = app.add_systems(NewGame, add_dots).add_systems(Update, (draw_dots, write_status))
    },
};

fn main() -> AppExit {
    GAME.run()
}

const LETTERS: [&str; 5] = [
    "####..####..####..####..#####",
    "#.....#..#..#..#..#..#..#.#.#",
    "#.....####..####..#..#..#.#.#",
    "#.....#..#..#.#...#..#..#.#.#",
    "####..#..#..#.##..####..#...#",
];
const PAINTS: [Color; 4] = [TEAL, AMBER, VIOLET, CORAL];

/// How many balls there should be.
#[derive(Resource)]
pub struct Population(pub usize);

/// The coat of paint that is going on, and how many balls have it.
#[derive(Resource, Default)]
struct Coat {
    number: usize,
    covered: usize,
}

/// The number of a ball's last coat.
#[derive(Component)]
struct Painted(usize);

#[derive(Component)]
struct Brush;

#[derive(Component)]
struct Dots;

fn build_room(mut commands: Commands) {
    commands.insert_resource(Coat { number: 1, covered: 0 });
    commands.spawn(rail(Wall::from(FIELD).hollow(), SLATE));
    let tiles = LETTERS.iter().rev().zip(0..).flat_map(|(row, y)| {
        row.chars().zip(0..).filter(|&(letter, _)| letter == '#').map(move |(_, x)| ivec2(x, y))
    });
    commands
        .spawn((block(Wall::tiles(tiles, Vec2::splat(24.0)), CHALK), at(vec2(-348.0, -60.0), 1)));
    for side in [-1.0, 1.0] {
        let sail = Wall::capsule(vec2(-85.0, 0.0), vec2(85.0, 0.0), 8.0);
        let spin = WallDrive::default().with_spin(0.7 * side);
        commands.spawn((block(sail, CHALK), spin, at(vec2(475.0 * side, 0.0), 1)));
    }
    let brush = (rail(Wall::circle(70.0), CHALK), WallSensor::Center, WallDrive::default());
    commands.spawn((Brush, brush, at(vec2(0.0, -180.0), 2)));
}

fn keep_population(
    wanted: Res<Population>,
    balls: Query<(Entity, &Painted)>,
    mut coat: ResMut<Coat>,
    mut dice: ResMut<Dice>,
    mut commands: Commands,
) {
    let count = balls.count();
    for (ball, painted) in balls.iter().take(count.saturating_sub(wanted.0)) {
        coat.covered -= usize::from(painted.0 == coat.number);
        commands.entity(ball).despawn();
    }
    let ball = Ball::new(1.0).with_speed(SpeedRule::AtMost(420.0));
    let newcomers = (count..wanted.0).map(|index| {
        let nest = if index % 2 == 0 { vec2(-250.0, 190.0) } else { vec2(250.0, -190.0) };
        let velocity = dice.direction() * dice.between(110.0, 150.0);
        (ball, BallVelocity(velocity), Painted(coat.number - 1), at(nest + 0.1 * velocity, 0))
    });
    commands.spawn_batch(newcomers.collect::<Vec<_>>());
}

fn paint(
    mut entries: MessageReader<SensorEntered>,
    mut balls: Query<&mut Painted>,
    population: Res<Population>,
    mut coat: ResMut<Coat>,
    mut score: ResMut<Score>,
) {
    for entry in entries.read() {
        if let Ok(mut painted) = balls.get_mut(entry.ball)
            && painted.0 < coat.number
        {
            painted.0 = coat.number;
            coat.covered += 1;
            score.0 += 1;
        }
    }
    if 4 * coat.covered >= 3 * population.0 {
        *coat = Coat { number: coat.number + 1, covered: 0 };
    }
}

fn control(
    keys: Res<ButtonInput<KeyCode>>,
    cursor: Res<Cursor>,
    mut brush: Single<&mut WallDrive, With<Brush>>,
    mut population: ResMut<Population>,
    mut settings: ResMut<BounceSettings>,
) {
    **brush = brush.with_place(cursor.0.clamp(FIELD.min, FIELD.max), 1500.0);
    if keys.just_pressed(KeyCode::ArrowUp) {
        population.0 = (population.0 + 10_000).min(200_000);
    }
    if keys.just_pressed(KeyCode::ArrowDown) {
        population.0 = (population.0 - 10_000).max(10_000);
    }
    if keys.just_pressed(KeyCode::KeyG) {
        settings.gravity.y = if settings.gravity.y == 0.0 { -150.0 } else { 0.0 };
    }
}

fn wave_brush(mut brush: Single<&mut WallDrive, With<Brush>>, time: Res<Time>) {
    let goal = Vec2::from_angle(0.7 * time.elapsed_secs() - 1.5) * vec2(480.0, 220.0);
    **brush = brush.with_place(goal, 500.0);
}

/// One mesh holds every dot, which costs far less to draw than an entity for each.
fn add_dots(mut materials: ResMut<Assets<ColorMaterial>>, mut commands: Commands) {
    let material = MeshMaterial2d(materials.add(Color::WHITE));
    commands.spawn((Dots, Mesh2d::default(), material, NoFrustumCulling));
}

fn draw_dots(
    balls: Query<(&BallPosition, &Painted)>,
    mut dots: Single<&mut Mesh2d, With<Dots>>,
    mut meshes: ResMut<Assets<Mesh>>,
) {
    if balls.is_empty() {
        return;
    }
    let paints = PAINTS.map(|color| color.to_linear().to_f32_array());
    let (mut corners, mut colors) = (Vec::new(), Vec::new());
    for (&BallPosition(Vec2 { x, y }), painted) in &balls {
        corners.push([[x - 1.5, y - 1.0, 0.0], [x + 1.5, y - 1.0, 0.0], [x, y + 1.6, 0.0]]);
        colors.push([paints[painted.0 % PAINTS.len()]; 3]);
    }
    let mesh = Mesh::new(PrimitiveTopology::TriangleList, RenderAssetUsages::RENDER_WORLD)
        .with_inserted_attribute(Mesh::ATTRIBUTE_POSITION, corners.into_flattened())
        .with_inserted_attribute(Mesh::ATTRIBUTE_COLOR, colors.into_flattened());
    dots.0 = meshes.add(mesh);
}

fn write_status(
    balls: Query<(), With<Ball>>,
    coat: Res<Coat>,
    score: Res<Score>,
    diagnostics: Res<DiagnosticsStore>,
    mut hud: ResMut<Hud>,
) {
    let step_time = diagnostics.get(&WallBouncePlugin::STEP_TIME).and_then(|time| time.average());
    hud.0 = format!(
        "{} balls   Step {:.2} ms   Coat {}: {}% of 75%   Score {}",
        balls.count(),
        step_time.unwrap_or_default(),
        coat.number,
        100 * coat.covered / balls.count().max(1),
        score.0,
    );
}
