//! Drop fruit into a jar. Two of a kind that touch merge, and the new one grows and shoulders the
//! pile aside. The game ends when the pile stays over the line.
//!
//! The mouse or the arrows aim. Letting go of the button, or Space, drops.

use bevy::prelude::*;
use bevy_carom::prelude::*;
use carom_examples::*;

/// The parts of the game.
pub const GAME: Game = Game {
    title: "Fruit",
    keys: "Mouse or arrows aim   Click or Space drops",
    upright: Upright::Cropped(480.0),
    rules: |app| {
        app.init_resource::<Hand>()
            .add_systems(NewGame, build)
            .add_systems(FixedUpdate, (let_go, merge, grow, overflow).chain().in_set(Play));
    },
    controls: |app| _ = app.add_systems(Update, control.in_set(Play)),
    demo: |app| _ = app.add_systems(FixedPreUpdate, play.in_set(Play)),
    looks: |app| _ = app.add_systems(Update, (paint, draw_hand, write_status).after(Play)),
};

/// The inside of the jar.
pub const JAR: Rect = Rect { min: vec2(-230.0, -295.0), max: vec2(230.0, 295.0) };
const RADII: [f32; 8] = [16.0, 22.0, 30.0, 40.0, 52.0, 66.0, 82.0, 100.0];
const BRIM: f32 = 195.0;
const HAND_HEIGHT: f32 = 250.0;
/// The units a second by which a new fruit's radius grows.
const GROWTH: f32 = 90.0;

#[derive(Component)]
struct Fruit {
    kind: usize,
    seconds_over_brim: f32,
}

/// The next fruit, and where it will fall from.
#[derive(Resource, Default)]
struct Hand {
    x: f32,
    kind: usize,
    drops: bool,
    wait: f32,
}

impl Hand {
    fn place(&self) -> Vec2 {
        let room = JAR.max.x - RADII[self.kind] - 1.0;
        vec2(self.x.clamp(-room, room), HAND_HEIGHT)
    }
}

fn main() -> AppExit {
    GAME.run()
}

/// A fruit of a kind. If its radius is less than that kind's, it will grow.
pub fn fruit(kind: usize, radius: f32, place: Vec2) -> impl Bundle {
    (
        Fruit { kind, seconds_over_brim: 0.0 },
        Ball::new(radius).solid().with_mass(RADII[kind] * RADII[kind]),
        BallSpin::default().with_rolling_resistance(0.02),
        BounceMaterial::new(0.15).with_friction(0.3),
        (TouchEvents, SmoothMotion::default(), at(place, 2)),
    )
}

fn build(mut commands: Commands) {
    commands.insert_resource(BounceSettings::default().with_gravity(vec2(0.0, -1100.0)));
    commands.insert_resource(Hand::default());
    commands.spawn(floor(JAR));
    commands.spawn((
        rail(Wall::from(JAR).hollow(), SLATE),
        BounceMaterial::new(1.0).with_friction(0.4),
    ));
}

fn let_go(mut hand: ResMut<Hand>, time: Res<Time>, mut dice: ResMut<Dice>, mut commands: Commands) {
    hand.wait -= time.delta_secs();
    if core::mem::take(&mut hand.drops) && hand.wait <= 0.0 {
        commands.spawn(fruit(hand.kind, RADII[hand.kind], hand.place()));
        (hand.kind, hand.wait) = (dice.usize(..4), 0.5);
    }
}

fn merge(
    mut touches: MessageReader<TouchBegan>,
    fruits: Query<(&Fruit, &BallPosition, &BallVelocity)>,
    mut score: ResMut<Score>,
    mut commands: Commands,
) {
    let mut used: Vec<Entity> = Vec::new();
    for pair in touches.read().map(|touch| [touch.ball, touch.other]) {
        let Ok([a, b]) = fruits.get_many(pair) else { continue };
        let (kind, middle) = (a.0.kind, a.1.0.midpoint(b.1.0));
        if kind != b.0.kind || pair.iter().any(|it| used.contains(it)) {
            continue;
        }
        used.extend(pair);
        score.0 += 10 << kind;
        commands.spawn(ripple(middle, 2.0 * RADII[kind], color(kind)));
        if kind + 1 < RADII.len() {
            let least = 0.7 * RADII[kind];
            commands.spawn((fruit(kind + 1, least, middle), BallVelocity(a.2.0.midpoint(b.2.0))));
        }
    }
    used.into_iter().for_each(|fruit| commands.entity(fruit).despawn());
}

fn grow(mut fruits: Query<(&Fruit, &mut Ball)>, time: Res<Time>) {
    for (fruit, mut ball) in &mut fruits {
        if ball.radius < RADII[fruit.kind] {
            ball.radius = (ball.radius + GROWTH * time.delta_secs()).min(RADII[fruit.kind]);
        }
    }
}

fn overflow(
    mut fruits: Query<(&mut Fruit, &Ball, &BallPosition)>,
    time: Res<Time>,
    mut phase: ResMut<Phase>,
) {
    for (mut fruit, ball, position) in &mut fruits {
        let is_over = position.0.y + ball.radius > BRIM;
        fruit.seconds_over_brim =
            if is_over { fruit.seconds_over_brim + time.delta_secs() } else { 0.0 };
        if fruit.seconds_over_brim > 2.0 {
            *phase = Phase::Over("The jar is full");
        }
    }
}

fn control(
    keys: Res<ButtonInput<KeyCode>>,
    mouse: Res<ButtonInput<MouseButton>>,
    cursor: Res<Cursor>,
    time: Res<Time>,
    mut hand: ResMut<Hand>,
) {
    let from = if cursor.is_changed() { cursor.0.x } else { hand.place().x };
    hand.x = from + 400.0 * key_axis(&keys).x * time.delta_secs();
    hand.drops |= keys.just_pressed(KeyCode::Space) || mouse.just_released(MouseButton::Left);
}

/// Drops over the highest fruit of the same kind.
fn play(mut hand: ResMut<Hand>, fruits: Query<(&Fruit, &BallPosition)>, mut dice: ResMut<Dice>) {
    let alike = fruits.iter().filter(|it| it.0.kind == hand.kind).map(|it| it.1.0);
    let goal = alike
        .max_by(|a, b| a.y.total_cmp(&b.y))
        .map_or(120.0 * hand.kind as f32 - 180.0, |it| it.x);
    hand.x += (goal - hand.x).clamp(-9.0, 9.0) + dice.between(-1.0, 1.0);
    hand.drops = hand.wait < -0.4;
}

fn color(kind: usize) -> Color {
    Color::hsl([355.0, 275.0, 30.0, 52.0, 200.0, 325.0, 165.0, 105.0][kind], 0.8, 0.66)
}

/// Each picture has a radius of 100, is scaled to its ball, and has a pip to show how it rolls.
fn paint(mut fruits: Query<(Entity, Ref<Fruit>, &Ball, &mut Transform)>, mut commands: Commands) {
    for (entity, fruit, ball, mut place) in &mut fruits {
        place.scale = Vec2::splat(ball.radius / 100.0).extend(1.0);
        if fruit.is_added() {
            let pip = filled(
                &Wall::capsule(vec2(45.0, 0.0), vec2(70.0, 0.0), 9.0),
                dim(color(fruit.kind)),
            );
            let skin = filled(&Wall::circle(100.0), color(fruit.kind));
            commands.entity(entity).insert((skin, children![(pip, at(Vec2::ZERO, 1))]));
        }
    }
}

fn draw_hand(hand: Res<Hand>, walls: WallQuery, mut gizmos: Gizmos) {
    let (place, radius) = (hand.place(), RADII[hand.kind]);
    gizmos.line_2d(vec2(JAR.min.x, BRIM), vec2(JAR.max.x, BRIM), dim(CORAL));
    gizmos.circle_2d(place, radius, color(hand.kind));
    let fall = Cast::ray(place, Dir2::NEG_Y, JAR.height()).with_radius(radius);
    if let Some(hit) = walls.nearest_hit(fall, CastFilter::default().with_balls()) {
        gizmos.line_2d(
            place - radius * Vec2::Y,
            place - (hit.distance + radius) * Vec2::Y,
            dim(CHALK),
        );
    }
}

fn write_status(score: Res<Score>, mut hud: ResMut<Hud>) {
    hud.0 = format!("Score {}", score.0);
}
