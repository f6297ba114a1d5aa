//! A paddle, bricks, prizes and three lives.

use bevy::prelude::*;
use bevy_carom::prelude::*;
use bevy_prototype_lyon::prelude::Shape;
use carom_examples::*;

use super::levels::{COLUMNS, Cell, Levels};

pub const COURT: Rect = Rect { min: vec2(-450.0, -300.0), max: vec2(450.0, 300.0) };
pub const PADDLE_Y: f32 = -260.0;
const PADDLE_REACH: f32 = 52.0;
const RADIUS: f32 = 7.0;
const CELL: Vec2 = vec2(60.0, 26.0);
const MOST_BALLS: usize = 12;
/// The paddle and the drain are also in a layer of their own, the only one that a prize sees.
const CATCHERS: u32 = 0b10;

#[derive(Component, Default)]
pub struct Paddle {
    pub goal: f32,
    pub serves: bool,
}

#[derive(Component)]
pub struct InPlay;

#[derive(Component)]
pub struct Prize;

#[derive(Component)]
struct Steel;

#[derive(Resource, Default)]
pub struct Progress {
    pub level: usize,
    pub lives: u32,
}

pub fn plugin(app: &mut App) {
    let next_level = next_level.run_if(not(any_with_component::<Breakable>));
    let next_life = next_life.run_if(not(any_with_component::<InPlay>));
    app.add_plugins(LevelPlugin::<Levels>::new(&["level.ron"]))
        .add_plugins(level_file::<Levels>("breakout.level.ron"))
        .init_resource::<Progress>()
        .add_systems(NewGame, build_court)
        .add_systems(
            FixedUpdate,
            (drain, catch_prizes, next_level, next_life, move_paddle, lean_off_walls)
                .chain()
                .in_set(Play),
        );
}

fn build_court(mut commands: Commands) {
    commands.insert_resource(Progress { level: 0, lives: 3 });
    let Rect { min, max } = COURT;
    commands.spawn(floor(COURT));
    commands.spawn(rail(Wall::polyline([min, vec2(min.x, max.y), max, vec2(max.x, min.y)]), SLATE));
    let catcher = BounceLayers::new(1 | CATCHERS, !0);
    commands.spawn((Wall::segment(min, vec2(max.x, min.y)), WallSensor::Center, catcher));

    let paddle = Wall::capsule(vec2(-PADDLE_REACH, 0.0), vec2(PADDLE_REACH, 0.0), 8.0);
    commands.spawn((
        (Paddle::default(), filled(&paddle, TEAL), at(vec2(0.0, PADDLE_Y), 1)),
        (paddle, catcher, BounceResponse::Steer(1.1), WallDrive::default()),
    ));
}

fn next_level(
    levels: Res<Levels>,
    leftovers: Query<Entity, Or<(With<Ball>, With<Steel>)>>,
    paddle: Single<Entity, With<Paddle>>,
    mut progress: ResMut<Progress>,
    mut commands: Commands,
) {
    let Some(grid) = levels.levels.get(progress.level) else {
        return commands.insert_resource(Phase::Over("Every level is cleared"));
    };
    progress.level += 1;
    leftovers.iter().for_each(|entity| commands.entity(entity).despawn());
    commands.spawn(served_ball(*paddle, progress.level));

    let wall = Wall::rectangle(CELL.x - 5.0, CELL.y - 5.0);
    for (row, cells) in grid.0.iter().enumerate() {
        for (column, &cell) in cells.0.iter().enumerate() {
            let x = (column as f32 - (COLUMNS / 2) as f32) * CELL.x;
            let place = at(vec2(x, COURT.max.y - (row as f32 + 0.5) * CELL.y), 0);
            match cell {
                Cell::Gap => {}
                Cell::Steel => _ = commands.spawn((Steel, block(wall.clone(), SLATE), place)),
                Cell::Brick(hits) => {
                    let brick = (filled(&wall, brick_color(hits)), Breakable::new(hits));
                    commands.spawn((wall.clone(), brick, place)).observe(score_hit);
                }
                Cell::Prize => {
                    let brick = (block(wall.clone(), CHALK), Breakable::new(1), place);
                    let badge = children![(filled(&Wall::circle(5.0), CHALK), at(Vec2::ZERO, 1))];
                    commands.spawn((brick, badge)).observe(score_hit).observe(drop_prize);
                }
            }
        }
    }
}

fn brick_color(hits: u32) -> Color {
    match hits {
        0 | 1 => AMBER,
        2 => CORAL,
        _ => VIOLET,
    }
}

fn score_hit(
    hit: On<Bounced>,
    mut bricks: Query<(&Breakable, &mut Shape)>,
    mut score: ResMut<Score>,
    mut commands: Commands,
) -> Result {
    let (brick, mut shape) = bricks.get_mut(hit.entity)?;
    shape.fill = Some(brick_color(brick.hits).into());
    score.0 += 10;
    commands.spawn(ripple(hit.point, 30.0, brick_color(brick.hits + 1)));
    Ok(())
}

fn drop_prize(broken: On<WallBroken>, bricks: Query<&Transform>, mut commands: Commands) -> Result {
    commands.spawn((
        (Prize, Ball::new(12.0), BallVelocity(vec2(0.0, -170.0)), BounceLayers::new(1, CATCHERS)),
        (disc(12.0, TEAL), at(bricks.get(broken.wall)?.translation.xy(), 2)),
        children![(label("x3", 14.0, NIGHT), at(Vec2::ZERO, 1))],
    ));
    Ok(())
}

fn served_ball(paddle: Entity, level: usize) -> impl Bundle {
    let speed = SpeedRule::Constant(460.0 + 40.0 * level as f32);
    let ball = Ball::new(RADIUS).with_speed(speed).with_least_angle(0.3);
    let seat = vec2(0.0, 9.0 + RADIUS);
    (
        InPlay,
        ball,
        StuckTo::new(paddle, seat),
        disc(RADIUS, CHALK),
        at(seat + PADDLE_Y * Vec2::Y, 3),
    )
}

fn next_life(
    paddle: Single<Entity, With<Paddle>>,
    mut progress: ResMut<Progress>,
    mut commands: Commands,
) {
    progress.lives -= 1;
    match progress.lives {
        0 => commands.insert_resource(Phase::Over("The last ball is lost")),
        _ => _ = commands.spawn(served_ball(*paddle, progress.level)),
    }
}

fn move_paddle(
    paddle: Single<(&mut Paddle, &mut WallDrive)>,
    waiting: Query<Entity, With<StuckTo>>,
    mut dice: ResMut<Dice>,
    mut commands: Commands,
) {
    let (mut paddle, mut drive) = paddle.into_inner();
    let most = COURT.max.x - PADDLE_REACH - 8.0;
    paddle.goal = paddle.goal.clamp(-most, most);
    *drive = drive.with_place(vec2(paddle.goal, PADDLE_Y), 1800.0);
    if core::mem::take(&mut paddle.serves) {
        for ball in &waiting {
            let heading = BallVelocity(vec2(dice.between(-150.0, 150.0), 400.0));
            commands.entity(ball).remove::<StuckTo>().insert(heading);
        }
    }
}

/// A ball that the paddle's end steers into a side wall would run up and down that for ever.
fn lean_off_walls(
    mut balls: Query<(&BallPosition, &mut BallVelocity), (With<InPlay>, Without<StuckTo>)>,
) {
    for (position, mut velocity) in
        balls.iter_mut().filter(|(_, velocity)| velocity.0.x.abs() < 1.0)
    {
        velocity.0.x = -60.0 * position.0.x.signum();
    }
}

/// A caught prize makes three of every ball in flight.
fn catch_prizes(
    mut bounces: MessageReader<Bounced>,
    prizes: Query<(), With<Prize>>,
    balls: Query<(&Ball, &BallPosition, &BallVelocity), (With<InPlay>, Without<StuckTo>)>,
    mut score: ResMut<Score>,
    mut commands: Commands,
) {
    for catch in bounces.read().filter(|bounce| prizes.contains(bounce.ball)) {
        commands.entity(catch.ball).try_despawn();
        commands.spawn(ripple(catch.point, 80.0, TEAL));
        score.0 += 50;
        let room = MOST_BALLS.saturating_sub(balls.count());
        let twins = balls.iter().flat_map(|ball| [(ball, -0.4), (ball, 0.4)]).take(room);
        for ((&ball, position, velocity), turn) in twins {
            let velocity = BallVelocity(Rot2::radians(turn) * velocity.0);
            commands.spawn((InPlay, ball, velocity, disc(RADIUS, CHALK), at(position.0, 3)));
        }
    }
}

fn drain(mut entries: MessageReader<SensorEntered>, mut commands: Commands) {
    for entry in entries.read() {
        commands.entity(entry.ball).try_despawn();
        commands.spawn(ripple(entry.position, 30.0, CORAL));
    }
}
