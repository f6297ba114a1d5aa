//! Three dimensions, in metres, beside avian3d, bevy_rapier3d and Box3D.

mod peers;

use bevy::ecs::system::SystemState;
use bevy::prelude::*;
use bevy_carom3d::prelude::*;
use bevy_carom3d::walls::SyncWalls;

use super::{NO_PEER, SPACE};
use crate::app::{HZ, headless_app, start};
use crate::engines::{Engine, Settings};
use crate::options::Options;
use crate::random::Rng;
use crate::report::{Figure, Findings, Report, Timed, duration};
use crate::timing::{Casts, median, seconds, time_casts, time_passes};

const RADIUS: f32 = 0.25;
const GRAVITY: Vec3 = vec3(0.0, -9.81, 0.0);
/// The squares along a side of the terrain, each of two triangles.
const SQUARES: u32 = 224;
const RAY_LENGTH: f32 = 100.0;

#[derive(Default)]
struct Scene {
    gravity: Vec3,
    restitution: f32,
    balls_collide: bool,
    /// Places and velocities.
    balls: Vec<(Vec3, Vec3)>,
    /// Middles and sizes.
    boxes: Vec<(Vec3, Vec3)>,
    points: Vec<Vec3>,
    triangles: Vec<[u32; 3]>,
}

fn height(x: f32, z: f32) -> f32 {
    3.0 * ops::sin(0.11 * x) * ops::cos(0.13 * z) + 0.5 * ops::sin(0.5 * x + 0.3 * z)
}

fn point(rng: &mut Rng, half: f32) -> Vec3 {
    rng.point(half).extend(rng.range(-half, half))
}

fn over_terrain(rng: &mut Rng, most: f32) -> Vec3 {
    let Vec2 { x, y: z } = rng.point(90.0);
    vec3(x, height(x, z) + rng.range(0.5, most), z)
}

fn terrain(squares: u32) -> Scene {
    let corner = |rank: u32| {
        let at = uvec2(rank % (squares + 1), rank / (squares + 1)).as_vec2() - squares as f32 / 2.0;
        vec3(at.x, height(at.x, at.y), at.y)
    };
    let square = |rank: u32| {
        let (near, far) = (rank + rank / squares, rank + rank / squares + squares + 1);
        [[near, far, near + 1], [near + 1, far, far + 1]]
    };
    let (points, triangles) = (
        (0..(squares + 1).pow(2)).map(corner).collect(),
        (0..squares * squares).flat_map(square).collect(),
    );
    Scene { gravity: GRAVITY, restitution: 1.0, points, triangles, ..default() }
}

/// Six slabs round a room of this size.
fn room(size: Vec3) -> Vec<(Vec3, Vec3)> {
    let slab =
        |way: Vec3| (way * (size / 2.0 + 1.0), (size + 4.0) * (1.0 - way.abs()) + 2.0 * way.abs());
    Vec3::AXES.into_iter().flat_map(|axis| [slab(axis), slab(-axis)]).collect()
}

fn build(settings: &Settings, scene: &Scene) -> (App, Vec<Entity>) {
    let mut app = headless_app();
    let balls = match settings.engine {
        Engine::Avian => peers::avian(&mut app, settings, scene),
        Engine::Rapier => peers::rapier(&mut app, settings, scene),
        Engine::Box2d => peers::box3d(&mut app, settings, scene),
        _ => carom(&mut app, scene),
    };
    (app, balls)
}

fn carom(app: &mut App, scene: &Scene) -> Vec<Entity> {
    start(
        app.add_plugins(CaromPlugins::default())
            .insert_resource(BounceSettings::default().with_gravity(scene.gravity)),
    );
    let world = app.world_mut();
    for &(middle, size) in &scene.boxes {
        world.spawn((Wall::cuboid(size.x, size.y, size.z), Transform::from_translation(middle)));
    }
    if !scene.points.is_empty() {
        world.spawn(Wall::triangles(scene.points.clone(), scene.triangles.clone()));
    }
    let ball = if scene.balls_collide { Ball::new(RADIUS).solid() } else { Ball::new(RADIUS) };
    let parts = |&(place, velocity)| {
        (
            ball,
            BounceMaterial::new(scene.restitution),
            Transform::from_translation(place),
            BallVelocity(velocity),
        )
    };
    world.spawn_batch(scene.balls.iter().map(parts)).collect()
}

fn places(app: &App, balls: &[Entity]) -> Vec<Vec3> {
    balls
        .iter()
        .map(|&ball| {
            app.world().get::<Transform>(ball).expect("it was spawned with one").translation
        })
        .collect()
}

/// The median step of each engine, whose balls must all end where `is_kept` holds.
fn race(
    options: &Options,
    scene: &Scene,
    peers: &[&'static str],
    is_kept: impl Fn(Vec3) -> bool,
) -> Vec<Timed> {
    let run = |settings: &Settings| {
        let (mut app, balls) = build(settings, scene);
        (0..40).for_each(|_| app.update());
        let steps: Vec<f64> = (0..options.steps_or(32)).map(|_| seconds(|| app.update())).collect();
        let ends = places(&app, &balls);
        let lost = ends
            .iter()
            .zip(&scene.balls)
            .filter(|&(&end, start)| !is_kept(end) || end == start.0)
            .count();
        Timed::new(
            settings,
            median(&steps),
            &steps,
            Findings::of(lost == 0, format!("{lost} lost")),
        )
    };
    options.contenders(peers).iter().map(run).collect()
}

pub fn ghosts(options: &Options, report: &mut Report) {
    let mut rng = Rng(1);
    let balls = (0..100_000).map(|_| (over_terrain(&mut rng, 8.0), point(&mut rng, 3.0))).collect();
    let peers = ["avian,lean,sub=1", "rapier,sub=1,ccd=0", "box3d,sub=1"];
    let runs = race(options, &Scene { balls, ..terrain(SQUARES) }, &peers, |at| {
        at.y > height(at.x, at.z) - 0.1
    });
    report.table(SPACE).race("100,000 ghost spheres over 100,000 triangles", &runs, 15.0);
}

pub fn gas(options: &Options, report: &mut Report) {
    let mut rng = Rng(2);
    let place = |rank: u32| 1.3 * (uvec3(rank % 22, rank / 22 % 22, rank / 484).as_vec3() - 10.5);
    let balls = (0..10_000).map(|rank| (place(rank), point(&mut rng, 5.0))).collect();
    let scene = Scene {
        restitution: 1.0,
        balls_collide: true,
        balls,
        boxes: room(Vec3::splat(29.0)),
        ..default()
    };
    let peers = ["avian,lean,tuned,sub=1", "rapier,tuned,sub=1,ccd=0", "box3d,sub=1"];
    report.table(SPACE).race(
        "a gas of 10,000",
        &race(options, &scene, &peers, |at| at.abs().max_element() < 14.5),
        4.0,
    );
}

pub fn heap(options: &Options, report: &mut Report) {
    let mut rng = Rng(3);
    let place = |rank: u32| 0.56 * (uvec3(rank % 10, rank / 100, rank / 10 % 10).as_vec3() - 4.5);
    let balls = (0..1000).map(|rank| (place(rank) + point(&mut rng, 0.025), Vec3::ZERO)).collect();
    let scene = Scene {
        gravity: GRAVITY,
        restitution: 0.2,
        balls_collide: true,
        balls,
        boxes: room(Vec3::splat(5.7)),
        ..default()
    };
    let run = |settings: &Settings| {
        let ((mut app, balls), mut overlap) = (build(settings, &scene), 0.0_f32);
        app.update();
        let mut step = || {
            let (time, ends) = (seconds(|| app.update()), places(&app, &balls));
            let gaps = (0..ends.len()).flat_map(|rank| {
                ends[..rank].iter().map(|other| other.distance(ends[rank])).reduce(f32::min)
            });
            overlap = gaps.fold(overlap, |deepest, gap| deepest.max(2.0 - gap / RADIUS));
            time
        };
        let steps: Vec<f64> = (0..options.steps_or(3 * HZ as usize)).map(|_| step()).collect();
        let most = if settings.engine == Engine::Carom { 0.1 } else { 1.0 };
        let findings = Findings::of(overlap <= most, format!("overlap {overlap:.3} radii"));
        Timed::new(settings, steps.iter().sum::<f64>() / steps.len() as f64, &steps, findings)
    };
    let runs: Vec<_> = options
        .contenders(&["avian,lean,sleep", "rapier,sleep,ccd=0", "box3d,sleep"])
        .iter()
        .map(run)
        .collect();
    report.table(SPACE).race("a heap of 1,000, the mean of its first 3 s", &runs, 1.0);
}

pub fn rays(options: &Options, report: &mut Report) {
    let (scene, mut rng, passes) = (terrain(SQUARES), Rng(4), options.steps_or(9));
    let ray = |_| {
        Ray3d::new(
            over_terrain(&mut rng, 10.0),
            Dir3::new((point(&mut rng, 1.0) - 0.7 * Vec3::Y).normalize())
                .expect("it is of length one"),
        )
    };
    let (rays, mut first): (Vec<Ray3d>, _) = ((0..10_000).map(ray).collect(), None);
    let run = |settings: &Settings| {
        let (mut app, _) = build(settings, &scene);
        (0..3).for_each(|_| app.update());
        let Casts { times, distances } = if settings.engine == Engine::Carom {
            let mut state = SystemState::<WallQuery>::new(app.world_mut());
            let walls = state.get(app.world()).expect("the plugins are there");
            time_casts(
                &rays,
                passes,
                |ray| {
                    walls.nearest_hit(Cast::ray(ray.origin, ray.direction, RAY_LENGTH), default())
                },
                |hit| hit.distance,
            )
        } else {
            peers::cast(app.world_mut(), settings.engine, &rays, passes)
        };
        // Each hit is on the surface that the mesh samples, and each engine finds what the first found.
        let is_off = |(ray, distance): (&Ray3d, &Option<f32>)| {
            distance
                .map(|it| ray.get_point(it))
                .is_some_and(|at| (at.y - height(at.x, at.z)).abs() > 0.05)
        };
        let wanted: &Vec<_> = first.get_or_insert_with(|| distances.clone());
        let differs = |(a, b): (&Option<f32>, &Option<f32>)| {
            (a.unwrap_or(RAY_LENGTH) - b.unwrap_or(RAY_LENGTH)).abs() > 0.01
        };
        let wrong = rays.iter().zip(&distances).filter(|&it| is_off(it)).count()
            + wanted.iter().zip(&distances).filter(|&it| differs(it)).count();
        Timed::new(
            settings,
            median(&times),
            &[],
            Findings::of(wrong == 0, format!("{wrong} wrong")),
        )
    };
    let runs: Vec<_> = options.contenders(&["avian", "rapier", "box3d"]).iter().map(run).collect();
    report.table(SPACE).race("the nearest hit on that terrain", &runs, 1.5);
}

pub fn grenade(options: &Options, report: &mut Report) {
    let ((mut app, _), mut rng) = (build(&Settings::new("carom"), &terrain(SQUARES)), Rng(5));
    app.update();
    let throws: Vec<_> = (0..200)
        .map(|_| {
            (over_terrain(&mut rng, 2.0).with_y(5.0), (12.0 * rng.direction()).extend(6.0).xzy())
        })
        .collect();
    let mut state = SystemState::<PathPreview>::new(app.world_mut());
    let preview = state.get(app.world()).expect("the plugins are there");
    let material = BounceMaterial::new(0.5).with_friction(0.3);
    let fly = |&(from, velocity): &(Vec3, Vec3)| {
        preview
            .predict(Preview::imagined(Ball::new(0.1), from, velocity).with_material(material), 3.0)
            .expect("it is sound")
    };
    let bounces: usize = throws.iter().map(|throw| fly(throw).impacts.len()).sum();
    let time = median(&time_passes(&throws, options.steps_or(9), fly));
    let findings = Findings::of(
        bounces >= throws.len(),
        format!("{bounces} bounces in {} throws", throws.len()),
    );
    let figure = Figure {
        measured: duration(time),
        against: duration(HZ.recip()),
        value: 100.0 * time * HZ,
        unit: "%",
        at_most: Some(1.0),
        findings,
    };
    report
        .table(NO_PEER)
        .figure("a preview of a 3 s grenade on 100,000 triangles, against a step", figure);
}

pub fn indexing(options: &Options, report: &mut Report) {
    let [small, large] = [SQUARES, 708].map(|squares| {
        let scene = terrain(squares);
        let once = |_| {
            let (mut app, _) = build(&Settings::new("carom"), &scene);
            seconds(|| SyncWalls.apply(app.world_mut()))
        };
        median(&(0..options.steps_or(3)).map(once).collect::<Vec<_>>())
    });
    let findings = Findings::of(large > small, "both are indexed");
    let figure = Figure {
        measured: duration(large),
        against: duration(small),
        value: large / small,
        unit: "×",
        at_most: Some(13.0),
        findings,
    };
    report.table(NO_PEER).figure("indexing 1,000,000 triangles, against 100,000", figure);
}
