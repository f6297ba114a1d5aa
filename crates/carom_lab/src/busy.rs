//! A small game that uses all three plugins at once, to check that every run gives the same bits.
//! Its rules keep their state in components and one resource, so it can be saved and rolled back.

use core::hash::{Hash, Hasher};
use std::hash::DefaultHasher;

use bevy_app::App;
use bevy_carom::mechanisms::{Mechanism, OnRail, Rail, Tether};
use bevy_carom::pool::CushionHeight;
use bevy_carom::prelude::*;
use bevy_carom::rays::{BeamResponse, CastMode};
use bevy_carom::surfaces::{Belt, LeastImpact};
use bevy_carom::walls::{Contour, WallShape};
use bevy_carom::zones::{Attractor, Portal, ScreenWrap};
use bevy_ecs::prelude::*;
use bevy_ecs::schedule::ScheduleLabel;
use bevy_math::{Dir2, Vec2, vec2};
use bevy_reflect::Reflect;
use bevy_transform::components::Transform;

const GRAVITY: Vec2 = vec2(0.0, -300.0);
const SPAWN_STEPS: u32 = 24;
const LIFE_STEPS: u32 = 400;
/// The layer of the balls that zones, fields and portals act on.
const LED: u32 = 0b10;

/// Names an entity of the game the same way in every run.
#[derive(Component, Clone, Copy, Debug, Reflect)]
#[reflect(Component)]
#[type_path = "carom_lab"]
pub struct Tag {
    /// Its place in the order of spawning.
    pub number: u32,
    despawn_at: u32,
}

/// A ball that is steered at a corner of the room.
#[derive(Component, Clone, Copy, Debug, Reflect)]
#[require(BallWalker)]
#[reflect(Component)]
#[type_path = "carom_lab"]
pub struct Walker;

/// The game's counters.
#[derive(Resource, Clone, Copy, Debug, Default, Hash, Reflect)]
#[reflect(Resource)]
#[type_path = "carom_lab"]
pub struct Progress {
    /// The steps taken.
    pub step: u32,
    /// The bricks broken.
    pub broken: u32,
    /// The shots fired.
    pub fired: u32,
    spawned: u32,
    /// A hash of every impact so far, in order.
    impacts: u64,
}

impl Progress {
    pub(crate) fn tag(&mut self, life: Option<u32>) -> Tag {
        self.spawned += 1;
        Tag { number: self.spawned, despawn_at: life.map_or(u32::MAX, |life| self.step + life) }
    }
}

/// Adds the rules to the schedule in which Carom runs, before its step.
pub fn add_rules(app: &mut App, schedule: impl ScheduleLabel) {
    app.register_type::<Tag>()
        .register_type::<Walker>()
        .register_type::<Progress>()
        .init_resource::<Progress>()
        .add_systems(
            schedule,
            (steer, walk, kick_out, fire, come_and_go).chain().before(CaromSystems::Step),
        )
        .add_observer(|bounce: On<Bounced>, mut progress: ResMut<Progress>| {
            progress.impacts =
                hash_of((progress.impacts, bits(bounce.point), bits(bounce.velocity_after)));
        })
        .add_observer(|touch: On<TouchBegan>, mut progress: ResMut<Progress>| {
            progress.impacts = hash_of((progress.impacts, bits(touch.point)));
        })
        .add_observer(|broken: On<WallBroken>, mut progress: ResMut<Progress>| {
            progress.broken += u32::from(broken.entity == broken.wall);
        });
}

/// Builds the world, with `ghosts` balls that meet only walls. `between` runs after each spawn.
pub fn build(world: &mut World, ghosts: u32, mut between: impl FnMut(&mut World)) {
    world
        .insert_resource(BounceSettings::default().with_gravity(GRAVITY).with_timestep(1.0 / 64.0));
    macro_rules! spawn {
        ($x:expr, $y:expr, $($part:expr),*) => {{
            let tag = world.resource_mut::<Progress>().tag(None);
            let entity = world.spawn((tag, Transform::from_xyz($x, $y, 0.0), $($part),*)).id();
            between(world);
            entity
        }};
    }
    let soft = BounceMaterial::new(0.6).with_friction(0.1);
    spawn!(0.0, 0.0, Wall::rectangle(1600.0, 1200.0).hollow());
    spawn!(-500.0, -400.0, Wall::arc(120.0, 3.0, 6.4), soft, Belt(15.0), CushionHeight(0.1));
    spawn!(450.0, -450.0, Wall::circle(40.0), BounceResponse::Kick(50.0));
    spawn!(0.0, -300.0, Wall::circle(90.0), WallSensor::Center);
    spawn!(300.0, 100.0, Wall::from(WallShape::Ellipse(vec2(70.0, 30.0))), BeamResponse::Split);
    spawn!(
        -250.0,
        0.0,
        Wall::capsule(vec2(-70.0, 0.0), vec2(70.0, 0.0), 8.0),
        soft,
        WallDrive::default().with_spin(1.5)
    );
    let lift = spawn!(0.0, -100.0, Wall::rectangle(120.0, 14.0), soft, WallDrive::default());
    spawn!(0.0, 0.0, Ball::new(6.0).solid(), StuckTo::new(lift, vec2(0.0, 13.0)));
    spawn!(
        -700.0,
        500.0,
        BoxRay::new(Dir2::from_xy_unchecked(0.8, -0.6), 5000.0)
            .with_mode(CastMode::Beam(6))
            .with_balls()
    );
    spawn!(
        -300.0,
        300.0,
        Targetable::default(),
        Waypoints::new([vec2(300.0, 350.0), vec2(0.0, 450.0), vec2(-300.0, 300.0)], 150.0)
            .looping()
    );
    let gun = Gun::new(700.0).with_barrel(20.0).with_max_time(2.0).ignoring_other_balls();
    spawn!(
        600.0,
        400.0,
        TargetLead::unaimed(gun),
        Turret::new(3.0),
        TargetPicker::new(TargetChoice::Nearest, 600.0)
    );
    spawn!(
        -600.0,
        100.0,
        TargetLead::unaimed(gun.with_bullet(Ball::new(3.0).sensor())),
        Turret::new(5.0),
        TargetPicker::default()
    );
    for rank in 0..12_u8 {
        spawn!(
            -570.0 + 19.0 * f32::from(rank % 6),
            -380.0 + 30.0 * f32::from(rank / 6),
            Ball::new(9.0).solid(),
            BounceMaterial::new(0.4).with_friction(0.3),
            BallSpin::new(3.0).with_rolling_resistance(0.02),
            TouchEvents
        );
    }
    for rank in 0..6_u8 {
        let mut ball = Ball::new(12.0)
            .solid()
            .with_gravity_scale(0.0)
            .with_mass(1.0 + 99.0 * f32::from(rank % 2));
        ball.immovable = rank == 0;
        spawn!(
            600.0 + 30.0 * f32::from(rank),
            -500.0 + 9.0 * f32::from(rank),
            ball,
            BounceMaterial::new(0.0),
            Walker
        );
    }
    spawn!(
        -700.0,
        -590.0,
        Wall::rectangle(90.0, 20.0),
        Breakable::new(40).by_touch(),
        LeastImpact(50.0)
    );
    let (led, astray) = (BounceLayers::new(1, LED), BounceLayers::new(1 | LED, u32::MAX));
    let gust = Zone::default().with_acceleration(vec2(90.0, 500.0)).with_damping(0.5);
    spawn!(-600.0, 300.0, Wall::circle(150.0), gust, led);
    spawn!(
        200.0,
        -590.0,
        Wall::rectangle(300.0, 60.0),
        Zone::default().capturing_below(500.0),
        led
    );
    spawn!(400.0, 300.0, Attractor::new(3.0e6, 40.0).with_reach(200.0), led);
    let door = Wall::segment(vec2(-150.0, 0.0), vec2(150.0, 0.0));
    let exit = spawn!(-550.0, 550.0, door.clone(), led);
    spawn!(550.0, -200.0, door, Portal::to(exit), led);
    spawn!(0.0, 0.0, Wall::rectangle(1560.0, 1400.0), ScreenWrap, led);
    for rank in 0..6_u8 {
        let limits = Projectile::default().with_lifetime(3.0 * f32::from(rank * rank + 1));
        let ball =
            (Ball::new(5.0).solid(), BallVelocity(vec2(90.0 * f32::from(rank) - 200.0, 0.0)));
        spawn!(300.0 + 50.0 * f32::from(rank), 500.0, ball, astray, limits);
    }
    let mut dice = fastrand::Rng::with_seed(1);
    let mut number = |half: f32| (2.0 * dice.f32() - 1.0) * half;
    for _ in 0..ghosts {
        let ball = Ball::new(2.0).with_gravity_scale(0.0).with_speed(SpeedRule::Constant(200.0));
        spawn!(number(780.0), number(580.0), ball, BallVelocity(vec2(number(1.0), number(1.0))));
    }
}

/// Builds a small world of mechanisms, tethers and rails. It has no gun, since each shot would fly it all.
pub fn build_joints(world: &mut World) {
    world
        .insert_resource(BounceSettings::default().with_gravity(GRAVITY).with_timestep(1.0 / 64.0));
    let tags: Vec<Tag> = (0..10).map(|_| world.resource_mut::<Progress>().tag(None)).collect();
    let mut tags = tags.into_iter();
    macro_rules! spawn {
        ($x:expr, $y:expr, $($part:expr),*) => {
            world.spawn((tags.next().expect("a tag for each"), Transform::from_xyz($x, $y, 0.0), $($part),*)).id()
        };
    }
    let soft = BounceMaterial::new(0.6).with_friction(0.1);
    _ = spawn!(0.0, 0.0, Wall::rectangle(1600.0, 1200.0).hollow());
    let hinge =
        Mechanism::hinge().with_mass(3.0).with_spring(9000.0).with_weight_at(vec2(9.0, 0.0));
    let bar = spawn!(0.0, -150.0, Wall::rectangle(120.0, 8.0), soft, hinge.with_stops(-1.0, 1.0));
    let hook = spawn!(50.0, 0.0, ChildOf(bar));
    let pad = Mechanism::slider(Vec2::Y).with_spring(90.0).with_friction(9.0);
    _ = spawn!(0.0, -400.0, Wall::rectangle(1500.0, 8.0), soft, pad.with_stops(-90.0, 0.0));
    _ = spawn!(-20.0, -100.0, Ball::new(7.0).solid(), soft, BallSpin::default());
    let bob = spawn!(80.0, -190.0, Ball::new(6.0).solid());
    _ = spawn!(0.0, 0.0, Tether::rope(bob, hook, 50.0).with_reel(-0.2));
    let rail =
        spawn!(-130.0, -250.0, Rail(Contour::new(Vec2::ZERO).arc_to(vec2(90.0, 0.0), 3.0).close()));
    let bead = spawn!(0.0, 0.0, Ball::new(5.0).solid(), OnRail::at(rail, 9.0));
    _ = spawn!(0.0, 0.0, Tether::spring(bead, bob, 150.0, 2.0, 0.1));
}

fn steer(mut lifts: Query<&mut WallDrive>, beam: Single<&BoxRayHits>, progress: Res<Progress>) {
    let side = if progress.step % 256 < 128 { 200.0 } else { -200.0 };
    for mut lift in lifts.iter_mut().filter(|drive| drive.spin == 0.0) {
        *lift = lift.with_place(vec2(side, -100.0 + beam.hits.len().min(9) as f32), 180.0);
    }
}

fn walk(mut walkers: Query<(&BallPosition, &mut BallWalker), With<Walker>>) {
    for (position, mut walker) in &mut walkers {
        walker.velocity = 80.0 * (vec2(790.0, -620.0) - position.0).normalize_or_zero();
    }
}

fn kick_out(held: Query<Entity, With<Captured>>, progress: Res<Progress>, mut commands: Commands) {
    for ball in held.iter().filter(|_| progress.step.is_multiple_of(64)) {
        commands.entity(ball).remove::<Captured>().insert(BallVelocity(vec2(150.0, 700.0)));
    }
}

fn fire(
    turrets: Query<(&Tag, &Turret, &TargetLead, &LeadSolution)>,
    mut progress: ResMut<Progress>,
    mut commands: Commands,
) {
    for (tag, turret, lead, solution) in &turrets {
        // At most one fires in a step, so the order of the query does not matter.
        if let (true, Ok(shot)) =
            (turret.is_on_target() && progress.step % 32 == tag.number, solution.shot)
        {
            progress.fired += 1;
            commands.spawn((lead.gun.fire(&shot), progress.tag(Some(100))));
        }
    }
}

fn come_and_go(
    tags: Query<(Entity, &Tag)>,
    mut progress: ResMut<Progress>,
    mut commands: Commands,
) {
    progress.step += 1;
    for (entity, _) in tags.iter().filter(|(_, tag)| tag.despawn_at == progress.step) {
        commands.entity(entity).despawn();
    }
    if progress.step.is_multiple_of(SPAWN_STEPS) {
        let x = (progress.step / SPAWN_STEPS * 5 % 13) as f32 * 60.0 - 360.0;
        let brick =
            (Wall::rectangle(60.0, 20.0), Breakable::new(2), Transform::from_xyz(x, 220.0, 0.0));
        commands.spawn((brick, progress.tag(Some(LIFE_STEPS))));
        let ball = (
            Ball::new(10.0).solid(),
            BounceMaterial::new(0.9),
            BallVelocity(vec2(-0.3 * x, -200.0)),
        );
        let mut ball = commands.spawn((
            ball,
            Transform::from_xyz(x, 300.0, 0.0),
            progress.tag(Some(LIFE_STEPS)),
        ));
        ball.insert_if(Targetable::default(), || progress.step.is_multiple_of(8 * SPAWN_STEPS));
    }
}

/// The bits of a vector, for hashing.
pub fn bits(vector: Vec2) -> [u32; 2] {
    vector.to_array().map(f32::to_bits)
}

/// Hashes lengths and discriminants as 64 bits, whatever the width of a pointer.
struct Portable(DefaultHasher);

impl Hasher for Portable {
    fn finish(&self) -> u64 {
        self.0.finish()
    }

    fn write(&mut self, bytes: &[u8]) {
        self.0.write(bytes);
    }

    fn write_usize(&mut self, number: usize) {
        self.0.write_u64(number as u64);
    }
}

/// A hash that is the same in every process, and in WebAssembly.
pub fn hash_of(value: impl Hash) -> u64 {
    let mut hasher = Portable(DefaultHasher::new());
    value.hash(&mut hasher);
    hasher.finish()
}

/// A hash of all that the game and Carom have worked out.
pub fn hash_world(world: &mut World) -> u64 {
    let mut all = world.query::<(
        &Tag,
        &Transform,
        Option<&BallVelocity>,
        Option<&Breakable>,
        Option<&LeadSolution>,
        Option<&BoxRayHits>,
    )>();
    let mut parts: Vec<(u32, u64)> = all
        .iter(world)
        .map(|(tag, transform, velocity, brick, solution, beam)| {
            let pose = (
                bits(transform.translation.truncate()),
                transform.rotation.to_array().map(f32::to_bits),
            );
            let aim = solution
                .and_then(LeadSolution::aim)
                .map(|aim| (bits(aim.velocity), aim.time.to_bits()));
            let hits: Option<Vec<_>> =
                beam.map(|beam| beam.hits.iter().map(|hit| bits(hit.point)).collect());
            (
                tag.number,
                hash_of((
                    pose,
                    velocity.map(|velocity| bits(velocity.0)),
                    brick.map(|brick| brick.hits),
                    aim,
                    hits,
                )),
            )
        })
        .collect();
    parts.sort_unstable();
    hash_of((parts, world.resource::<Progress>()))
}
