//! A road, waves of creeps, and the towers that shoot them.

use bevy::prelude::*;
use bevy_carom::drives::MovingWall;
use bevy_carom::guns::TargetMotion;
use bevy_carom::prelude::*;
use carom_examples::*;

const TILE: f32 = 50.0;
/// The tiles at which the road turns.
const ROAD: [[i32; 2]; 10] =
    [[0, 9], [5, 9], [5, 2], [10, 2], [10, 8], [15, 8], [15, 3], [20, 3], [20, 7], [23, 7]];
const GRASS: u32 = 0b0001;
const TOWERS: u32 = 0b0010;
const CREEPS: u32 = 0b0100;
const FENCE: u32 = 0b1000;
const BLAST: f32 = 55.0;

#[derive(Component, Clone, Copy, PartialEq)]
pub enum Tower {
    Gun,
    Mortar,
}

impl Tower {
    pub fn price(self) -> u32 {
        if self == Self::Gun { 40 } else { 90 }
    }

    pub fn range(self) -> f32 {
        if self == Self::Gun { 190.0 } else { 280.0 }
    }
}

#[derive(Component)]
pub struct Creep {
    pub health: f32,
    pub full_health: f32,
}

/// When a tower is next loaded, or when a shot's time is up.
#[derive(Component, Default)]
struct Due(f32);

#[derive(Component)]
struct Bullet;

#[derive(Component)]
pub struct Shell {
    pub lands_at: Vec2,
}

/// Asks for a tower on the tile under a point.
#[derive(Message)]
pub struct Build(pub Tower, pub Vec2);

#[derive(Resource, Default)]
pub struct Battle {
    pub gold: u32,
    pub lives: u32,
    pub wave: u32,
    pub leads: bool,
    pub hits: u32,
    pub misses: u32,
    creeps_to_come: u32,
}

pub fn plugin(app: &mut App) {
    let creeps = (send_creep.run_if(every(0.7)), hide_motion, settle_creeps);
    app.init_resource::<Battle>()
        .add_message::<Build>()
        .add_systems(NewGame, build_map)
        .add_systems(
            FixedUpdate,
            (build, strike, expire, fire, creeps.chain()).chain().in_set(Play),
        );
}

fn middle_of(tile: IVec2) -> Vec2 {
    FIELD.min + (tile.as_vec2() + 0.5) * TILE
}

/// The middle of the tile under a point, if that is grass with no tower on it.
pub fn building_site(point: Vec2, walls: &WallQuery) -> Option<Vec2> {
    let site = middle_of(((point - FIELD.min) / TILE).floor().as_ivec2());
    let holds = |layer| !walls.at_point(site, CastFilter::default().in_layers(layer)).is_empty();
    (holds(GRASS) && !holds(TOWERS)).then_some(site)
}

fn build_map(mut commands: Commands) {
    commands.insert_resource(Battle { gold: 160, lives: 10, leads: true, ..default() });
    let stretches = ROAD.windows(2).map(|ends| IRect::from_corners(ends[0].into(), ends[1].into()));
    let tiles = (0..24).flat_map(|x| (0..12).map(move |y| ivec2(x, y)));
    let lawn = tiles.filter(|&tile| !stretches.clone().any(|stretch| stretch.contains(tile)));
    let grass = Wall::tiles(lawn, Vec2::splat(TILE)).hitbox();
    let mut picture = outlined(&grass, dim(TEAL));
    picture.fill = Some(FLOOR.mix(&TEAL, 0.07).into());
    commands.spawn((grass, picture, BounceLayers::new(GRASS, 0), at(FIELD.min, -9)));
    let fence = Wall::from(FIELD).hollow();
    commands.spawn((fence, BounceResponse::Stop, BounceLayers::new(FENCE, !0)));
    let [start, .., end] = ROAD.map(|tile| middle_of(tile.into()));
    commands.spawn((outlined(&Wall::circle(20.0), CORAL), at(start, -1)));
    commands.spawn((outlined(&Wall::rectangle(38.0, 38.0), TEAL), at(end, -1)));
}

fn build(
    mut orders: MessageReader<Build>,
    walls: WallQuery,
    mut battle: ResMut<Battle>,
    mut commands: Commands,
) {
    // One a step, so that each order sees the tower before it.
    let Some(&Build(tower, point)) = orders.read().next() else { return };
    let Some(site) = building_site(point, &walls).filter(|_| battle.gold >= tower.price()) else {
        commands.spawn(ripple(point, 25.0, CORAL));
        return;
    };
    battle.gold -= tower.price();
    // A shell falls down the screen, which passes for height, and touches nothing on the way.
    let shell = Ball::new(6.0).with_acceleration(vec2(0.0, -480.0));
    let (gun, sees, color, bore) = match tower {
        Tower::Gun => (Gun::new(340.0).with_bullet(Ball::new(3.0)), CREEPS | FENCE, TEAL, 3.5),
        Tower::Mortar => (Gun::timed(1.2).with_bullet(shell), 0, VIOLET, 7.5),
    };
    let gun = gun.with_barrel(20.0).with_bullet_layers(BounceLayers::new(1, sees));
    let barrel = Wall::capsule(Vec2::ZERO, vec2(22.0 - bore, 0.0), bore);
    commands.spawn((
        (tower, Due::default(), TargetLead::unaimed(gun), Turret::new(9.0)),
        TargetPicker::new(TargetChoice::HighestScore, tower.range()),
        (block(Wall::circle(16.0).hitbox(), color), BounceLayers::new(TOWERS, 0), at(site, 1)),
        children![(filled(&barrel, color), at(Vec2::ZERO, 1))],
    ));
}

fn send_creep(creeps: Query<(), With<Creep>>, mut battle: ResMut<Battle>, mut commands: Commands) {
    if battle.creeps_to_come == 0 {
        if creeps.is_empty() {
            battle.wave += 1;
            battle.creeps_to_come = 7 + 2 * battle.wave;
        }
        return;
    }
    battle.creeps_to_come -= 1;
    let toughness = 2.0 + 0.55 * (battle.wave * battle.wave) as f32;
    let is_runner = battle.creeps_to_come % 4 == 1;
    let (radius, speed, health) =
        if is_runner { (9.0, 150.0, 0.5 * toughness) } else { (13.0, 90.0, toughness) };
    let road = ROAD.map(|tile| middle_of(tile.into()));
    let body = Wall::circle(radius);
    commands.spawn((
        (Creep { health, full_health: health }, Targetable::default(), Waypoints::new(road, speed)),
        (filled(&body, CORAL), at(road[0], 2)),
        (body, WallSensor::Edge, MovingWall::default(), BounceLayers::new(CREEPS, !0)),
    ));
}

/// With leading off, every creep claims to stand still, so the guns aim at where it is now.
fn hide_motion(
    battle: Res<Battle>,
    creeps: Query<(Entity, Has<TargetMotion>), With<Creep>>,
    mut commands: Commands,
) {
    for (creep, is_hidden) in &creeps {
        match (battle.leads, is_hidden) {
            (true, true) => _ = commands.entity(creep).remove::<TargetMotion>(),
            (false, false) => _ = commands.entity(creep).insert(TargetMotion::default()),
            _ => {}
        }
    }
}

fn settle_creeps(
    mut creeps: Query<(Entity, &Creep, &Waypoints, &Transform, &mut Targetable)>,
    mut battle: ResMut<Battle>,
    mut score: ResMut<Score>,
    time: Res<Time>,
    mut commands: Commands,
) {
    for (entity, creep, walk, place, mut urgency) in &mut creeps {
        urgency.score += walk.speed * time.delta_secs();
        if creep.health <= 0.0 {
            battle.gold += 6;
            score.0 += 10 * battle.wave;
            commands.spawn(ripple(place.translation.xy(), 30.0, AMBER));
            commands.entity(entity).despawn();
        } else if walk.is_finished() {
            battle.lives = battle.lives.saturating_sub(1);
            commands.spawn(ripple(place.translation.xy(), 90.0, CORAL));
            commands.entity(entity).despawn();
        }
    }
    if battle.lives == 0 {
        commands.insert_resource(Phase::Over("The creeps broke through"));
    }
}

fn fire(
    mut towers: Query<(&Tower, &mut Due, &Turret, &TargetLead, &LeadSolution)>,
    time: Res<Time>,
    mut commands: Commands,
) {
    let now = time.elapsed_secs();
    for (tower, mut loaded, turret, lead, aim) in &mut towers {
        let (Ok(shot), true) = (aim.shot, turret.is_on_target() && now >= loaded.0) else {
            continue;
        };
        let mut bullet = commands.spawn(lead.gun.fire(&shot));
        if *tower == Tower::Gun {
            bullet.insert((Bullet, Due(now + shot.time + 0.1), disc(3.5, AMBER)));
            loaded.0 = now + 0.6;
        } else {
            bullet.insert((
                Shell { lands_at: shot.point },
                Due(now + shot.time),
                disc(6.0, VIOLET),
            ));
            loaded.0 = now + 2.0;
        }
    }
}

fn strike(
    mut entries: MessageReader<SensorEntered>,
    mut creeps: Query<&mut Creep>,
    mut battle: ResMut<Battle>,
    mut commands: Commands,
) {
    for entry in entries.read() {
        if let Ok(mut creep) = creeps.get_mut(entry.sensor) {
            creep.health -= 1.0;
            battle.hits += 1;
            commands.entity(entry.ball).try_despawn();
        }
    }
}

/// A bullet whose time is up has missed. A shell bursts.
fn expire(
    shots: Query<(Entity, &Due, Option<&Shell>), Or<(With<Bullet>, With<Shell>)>>,
    mut creeps: Query<&mut Creep>,
    walls: WallQuery,
    time: Res<Time>,
    mut battle: ResMut<Battle>,
    mut commands: Commands,
) {
    for (entity, _, shell) in shots.iter().filter(|shot| time.elapsed_secs() >= shot.1.0) {
        commands.entity(entity).despawn();
        let Some(shell) = shell else {
            battle.misses += 1;
            continue;
        };
        commands.spawn(ripple(shell.lands_at, BLAST, VIOLET));
        let only_creeps = CastFilter::default().with_sensors().in_layers(CREEPS);
        let mut caught = creeps.iter_many_mut(walls.in_circle(shell.lands_at, BLAST, only_creeps));
        while let Some(mut creep) = caught.fetch_next() {
            creep.health -= 5.0;
        }
    }
}
