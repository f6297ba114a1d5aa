//! Walls of triangles, and walls from Bevy's meshes.

use bevy::asset::RenderAssetUsages;
use bevy::mesh::{Indices, PrimitiveTopology};

use crate::prelude::*;

fn with_meshes() -> Sim {
    let assets = |app: &mut App| _ = app.init_asset::<Mesh>();
    Sim::with((TaskPoolPlugin::default(), AssetPlugin::default(), assets, CaromPlugins::default()))
}

fn add(sim: &mut Sim, mesh: impl Into<Mesh>) -> Handle<Mesh> {
    sim.world_mut().resource_mut::<Assets<Mesh>>().add(mesh)
}

fn height_at(sim: &mut Sim, x: f32) -> Option<f32> {
    let cast = Cast::ray(vec3(x, 50.0, 0.1), Dir3::NEG_Y, 100.0);
    sim.ask(move |walls: WallQuery| {
        walls.nearest_hit(cast, CastFilter::default()).map(|it| it.point.y)
    })
}

#[test]
fn no_ball_passes_a_thin_mesh_at_any_speed() {
    let (mut sim, mut dice) = (Sim::new(), Dice::new(2));
    sim.spawn(terrain([60, 60], |x, z| 0.05 * ops::sin(x) * ops::cos(z)));
    let balls: Vec<_> = (0..1000)
        .map(|rank| {
            // A third are aimed at a corner, and a third at an edge.
            let spot = dice.point(9.0).with_y(0.0);
            let spot = [spot, spot.round(), spot.with_x(spot.x.round())][rank % 3];
            let way = (dice.point(0.3) * (rank % 2) as f32).with_y(-1.0);
            let ball = Ball::new([0.0, 0.001, 0.1, 0.9][rank % 4]);
            sim.ball(ball, spot - way, way * ops::powf(10.0, dice.range(1.0, 6.0)))
        })
        .collect();
    sim.steps(16);
    let through: Vec<_> = (0..1000)
        .filter(|&rank| sim.position(balls[rank]).y < 0.0 || sim.velocity(balls[rank]).y < 0.0)
        .collect();
    assert_eq!(through, [0; 0]);
}

#[test]
fn degenerate_and_repeated_triangles_change_nothing() {
    let points =
        [vec3(-9.0, 0.0, -9.0), vec3(0.0, 0.0, 9.0), vec3(9.0, 0.0, -9.0), vec3(0.0, 0.0, -9.0)];
    let triangles = [[0, 1, 2], [0, 0, 0], [0, 1, 2], [2, 1, 0], [0, 3, 2], [1, 1, 2]];
    let mut sim = Sim::new();
    sim.spawn(Wall::triangles(points, triangles));
    let ball =
        sim.ball((Ball::new(0.5), BounceMaterial::new(0.5)), 1.5 * Vec3::Y, vec3(1.0, -2.0, 0.0));
    assert_near(sim.seconds(1.0).position(ball), vec3(1.0, 1.0, 0.0), 1.0e-5);
    assert_eq!((sim.take::<Bounced>().len(), sim.take::<InputRejected>().len()), (1, 0));
}

#[test]
fn bad_mesh_is_reported_with_its_cause() {
    let mesh = |topology, y: f32, indices: Vec<u32>| {
        Mesh::new(topology, RenderAssetUsages::all())
            .with_inserted_attribute(Mesh::ATTRIBUTE_POSITION, vec![Vec3::X, Vec3::Y * y, Vec3::Z])
            .with_inserted_indices(Indices::U32(indices))
    };
    let list = PrimitiveTopology::TriangleList;
    for (mesh, cause) in [
        (mesh(list, f32::NAN, vec![0, 1, 2]), "NaN"),
        (mesh(list, 1.0, vec![0, 1, 2, 0, 1, 3]), "triangle 1"),
        (mesh(list, 1.0, vec![]), "no triangles"),
        (mesh(PrimitiveTopology::LineList, 1.0, vec![0, 1, 1, 2]), "no triangles"),
    ] {
        let mut sim = with_meshes();
        let handle = add(&mut sim, mesh);
        let entity = sim.spawn((Mesh3d(handle), WallFromMesh));
        let [report] = &sim.steps(3).take::<InputRejected>()[..] else {
            panic!("one report of {cause}")
        };
        assert!(report.entity == entity && report.fault.to_string().contains(cause), "{report:?}");
    }
}

#[test]
fn every_mesh_under_a_root_blocks_once_it_has_loaded_and_follows_edits() {
    let mut sim = with_meshes();
    let root = sim.spawn((
        WallFromMesh,
        BounceMaterial::new(0.5),
        at(0.0, 1.0, 0.0).with_scale(Vec3::splat(2.0)),
    ));
    let group = sim.spawn((at(5.0, 0.0, 0.0), ChildOf(root)));
    let (cube, late) =
        (add(&mut sim, Cuboid::default()), sim.world().resource::<Assets<Mesh>>().reserve_handle());
    let near = sim.spawn((Mesh3d(cube.clone()), ChildOf(root)));
    sim.spawn((Mesh3d(late.clone()), ChildOf(group)));
    let ball = sim.ball((Ball::new(0.5), Mesh3d(cube.clone())), 3.5 * Vec3::Y, -2.0 * Vec3::Y);
    assert_near(sim.seconds(1.0).velocity(ball), Vec3::Y, 1.0e-5);
    assert_eq!([0.0, 10.0].map(|x| height_at(&mut sim, x)), [Some(2.0), None]);

    let mut meshes = sim.world_mut().resource_mut::<Assets<Mesh>>();
    meshes.insert(&late, Plane3d::default().into()).unwrap();
    meshes.insert(&cube, Cuboid::new(1.0, 0.5, 1.0).into()).unwrap();
    sim.steps(2);
    assert_eq!([0.0, 10.0].map(|x| height_at(&mut sim, x)), [Some(1.5), Some(1.0)]);

    sim.entity(near).remove::<ChildOf>();
    assert_eq!(height_at(sim.steps(1), 0.0), None);
    sim.entity(root).remove::<WallFromMesh>();
    assert_eq!(height_at(sim.steps(1), 10.0), None);
}

#[test]
fn ball_stays_in_each_of_bevys_closed_meshes_and_keeps_its_speed() {
    let meshes: [(Mesh, Vec3); 4] = [
        (Sphere::new(1.0).into(), Vec3::ZERO),
        (Cone::new(1.0, 2.0).into(), Vec3::ZERO),
        (Cylinder::new(1.0, 1.0).into(), Vec3::ZERO),
        (Torus::new(0.3, 1.0).into(), 0.65 * Vec3::X),
    ];
    for (mesh, start) in meshes {
        let (mut sim, mut dice) = (Sim::new(), Dice::new(7));
        sim.spawn(Wall::from_mesh(&mesh).unwrap());
        let balls = [(); 20].map(|()| sim.ball(Ball::new(0.05), start, 40.0 * dice.direction()));
        sim.seconds(2.0);
        for ball in balls {
            assert!(sim.position(ball).length() < 1.5);
            assert_close(sim.velocity(ball).length(), 40.0, 0.01);
        }
    }
}

#[test]
fn ball_rests_in_the_tip_of_a_funnel_of_many_sides() {
    for (sides, radius) in [(32, 0.05), (32, 0.2), (64, 0.1)] {
        let mut sim = Sim::new().gravity(GRAVITY);
        let funnel =
            Wall::from_mesh(&Cone::new(2.0, 4.0).mesh().resolution(sides).build()).unwrap();
        sim.spawn((funnel, Transform::from_scale(vec3(1.0, -1.0, 1.0))));
        let ball = sim.ball(
            (Ball::new(radius).with_damping(3.0), BounceMaterial::new(0.3)),
            vec3(0.2, 1.0, 0.1),
            vec3(1.0, 0.0, -0.5),
        );
        // The middle of a facet is cos(π / n) of the radius from the axis.
        let height = radius * ops::hypot(1.0, 2.0 / ops::cos(core::f32::consts::PI / sides as f32));
        assert_near(sim.seconds(10.0).position(ball), Vec3::Y * (height - 2.0), 1.0e-3);
        assert!(sim.get::<BallState>(ball).is_at_rest(), "{sides} {radius}");
    }
}
