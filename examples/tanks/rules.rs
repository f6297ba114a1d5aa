//! A tank against a horde, on a Tiled map. Shells glance off steel, and burst on earth or a walker.

use bevy::prelude::*;
use bevy_carom::prelude::*;
use bevy_carom::rays::{FieldOfView, Sight};
use bevy_carom::walls::Ground;
use carom_examples::*;

const FIELD_LAYER: u32 = 0b1;
const HORDE: u32 = 0b10;
const TANK: u32 = 0b100;
const BLAST: f32 = 26.0;
const MOST_WALKERS: usize = 120;

/// The player, and what they ask of it.
#[derive(Component, Default)]
pub struct Tank {
    pub throttle: Vec2,
    pub aim: Vec2,
    pub fires: bool,
    pub armour: u32,
    /// All that it can see.
    pub view: Option<FieldOfView>,
    reload: f32,
}

/// Out of sight of the tank, it veers by this angle, and so finds its way round walls.
#[derive(Component)]
#[require(BallWalker)]
pub struct Walker(Rot2);

#[derive(Component)]
struct Shell;

#[derive(Component)]
struct Lair;

pub fn plugin(app: &mut App) {
    let rules = (burst, maul, look, drive, walk, breed.run_if(every(0.9)));
    app.add_plugins(map_files(&["tanks/field.tmx"]))
        .add_observer(furnish)
        .add_systems(NewGame, build)
        .add_systems(FixedUpdate, rules.chain().in_set(Play));
}

fn build(maps: Res<Maps>, mut commands: Commands) -> Result {
    commands.spawn(floor(FIELD));
    commands.spawn((Ground::from_tiles([], Vec2::splat(30.0))?, Visibility::default()));
    let map = WallMapRoot::new(maps.0[0].clone()).with_anchor(Vec2::ZERO);
    commands.spawn((map, Visibility::default(), at(Vec2::ZERO, 1)));
    commands.spawn((
        (Tank { aim: Vec2::X, armour: 20, ..default() }, BallWalker::default()),
        (Ball::new(15.0).solid().with_mass(30.0), BounceMaterial::new(0.0), TouchEvents),
        (BounceLayers::new(TANK, FIELD_LAYER | HORDE), disc(15.0, TEAL), at(Vec2::ZERO, 4)),
    ));
    Ok(())
}

fn furnish(
    add: On<Add, MapObject>,
    objects: Query<(&MapObject, Option<&Wall>, &Transform)>,
    mut ground: Single<&mut Ground>,
    mut commands: Commands,
) -> Result {
    let mut entity = commands.entity(add.entity);
    match objects.get(add.entity)? {
        (object, Some(mound), place) if object.is("earth") => {
            ground.add(mound.clone(), place.translation.xy())?;
            entity.remove::<Wall>()
        }
        (_, Some(steel), _) => entity.insert(outlined(steel, SLATE)),
        (_, None, _) => entity.insert(Lair),
    };
    Ok(())
}

fn look(tank: Single<(&mut Tank, &BallPosition)>, walls: WallQuery) {
    let (mut tank, position) = tank.into_inner();
    let sight = Sight::new(position.0, 430.0).seeing_past(HORDE);
    let filter = CastFilter::default().with_balls().in_layers(FIELD_LAYER | HORDE);
    tank.view = Some(walls.field_of_view(sight, filter));
}

fn drive(
    tank: Single<(&mut Tank, &BallPosition, &mut BallWalker)>,
    time: Res<Time>,
    mut commands: Commands,
) {
    let (mut tank, position, mut walker) = tank.into_inner();
    walker.velocity = 150.0 * tank.throttle.clamp_length_max(1.0);
    tank.reload -= time.delta_secs();
    if core::mem::take(&mut tank.fires) && tank.reload <= 0.0 {
        tank.reload = 0.22;
        commands.spawn((
            (Shell, Ball::new(3.5).sensor(), BallVelocity(700.0 * tank.aim)),
            Projectile::default().with_pierces(0).with_bounces(2).with_lifetime(2.0),
            (BounceLayers::new(1 << 3, FIELD_LAYER | HORDE), disc(3.5, AMBER), at(position.0, 3)),
        ));
    }
}

fn breed(
    lairs: Query<&Transform, With<Lair>>,
    horde: Query<(), With<Walker>>,
    score: Res<Score>,
    mut dice: ResMut<Dice>,
    mut commands: Commands,
) {
    let room = MOST_WALKERS.saturating_sub(horde.count());
    for lair in lairs.iter().cycle().take(room.min(4 + score.0 as usize / 400)) {
        commands.spawn((
            (Walker(Rot2::radians(dice.between(-1.2, 1.2))), Ball::new(9.0).solid()),
            (BounceMaterial::new(0.0), BounceLayers::new(HORDE, u32::MAX), disc(9.0, CORAL)),
            at(lair.translation.xy() + 25.0 * dice.direction(), 2),
        ));
    }
}

fn walk(
    tank: Single<(&Tank, &BallPosition)>,
    mut horde: Query<(&Walker, &BallPosition, &mut BallWalker)>,
) {
    let (tank, goal) = *tank;
    for (Walker(veer), position, mut walker) in &mut horde {
        let way = 62.0 * (goal.0 - position.0).normalize_or_zero();
        let is_seen = tank.view.as_ref().is_some_and(|view| view.contains(position.0));
        walker.velocity = if is_seen { way } else { *veer * way };
    }
}

fn burst(
    (mut bounces, mut spent): (MessageReader<Bounced>, MessageReader<BallSpent>),
    (shells, parents): (Query<(), With<Shell>>, Query<&ChildOf>),
    ground: Single<(Entity, &mut Ground)>,
    walls: WallQuery,
    mut score: ResMut<Score>,
    mut commands: Commands,
) -> Result {
    let (earth, mut ground) = ground.into_inner();
    let is_earth = |wall: Entity| parents.get(wall).is_ok_and(|it| it.parent() == earth);
    let digs = bounces.read().filter(|hit| shells.contains(hit.ball) && is_earth(hit.other));
    let ends = spent.read().map(|end| (end.ball, end.position));
    for (shell, place) in digs.map(|hit| (hit.ball, hit.point)).chain(ends) {
        commands.entity(shell).try_despawn();
        commands.spawn(ripple(place, 1.5 * BLAST, AMBER));
        ground.cut(Wall::circle(BLAST), place)?;
        for walker in
            walls.in_circle(place, BLAST, CastFilter::default().only_balls().in_layers(HORDE))
        {
            commands.entity(walker).try_despawn();
            score.0 += 10;
        }
    }
    Ok(())
}

fn maul(
    mut touches: MessageReader<TouchBegan>,
    horde: Query<(), With<Walker>>,
    mut tank: Single<&mut Tank>,
    mut commands: Commands,
) {
    for touch in touches.read() {
        for walker in [touch.ball, touch.other].into_iter().filter(|&it| horde.contains(it)) {
            commands.entity(walker).try_despawn();
            commands.spawn(ripple(touch.point, 40.0, CORAL));
            tank.armour = tank.armour.saturating_sub(1);
        }
    }
    if tank.armour == 0 {
        commands.insert_resource(Phase::Over("The horde has your tank"));
    }
}
