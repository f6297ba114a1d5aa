//! The component and the system parameter, and when each sees a change.

use core::f32::consts::FRAC_PI_2;

use bevy::ecs::entity_disabling::Disabled;

use crate::*;

fn distance(sim: &Sim, ray: Entity) -> Option<f32> {
    sim.get::<BoxRayHits>(ray).first().map(|hit| hit.distance)
}

#[test]
fn ray_follows_its_entity_and_keeps_its_length_in_world_units() {
    let mut sim = alone();
    sim.block(0.0, 100.0);
    let parent = sim.spawn(Transform::from_scale(Vec3::splat(3.0)));
    let ray = BoxRay::new(Dir2::X, 70.0).with_offset(vec2(10.0, 0.0));
    let ray = sim.spawn((ray, ChildOf(parent)));
    assert_eq!(distance(sim.steps(1), ray), None);
    assert_path(&sim.get::<BoxRayHits>(ray).branches[0], &[(30.0, 0.0), (100.0, 0.0)]);
    sim.edit::<Transform>(parent).rotate_z(FRAC_PI_2);
    assert_close(distance(sim.steps(1), ray).unwrap(), 60.0, NEAR);
    assert_path(&sim.get::<BoxRayHits>(ray).branches[0], &[(0.0, 30.0), (0.0, 90.0)]);
}

#[test]
fn ray_does_not_hit_its_own_entity_or_those_excluded() {
    let mut sim = alone();
    let [friend, foe, last] = [50.0, 100.0, 150.0].map(|x| sim.block(x, 0.0));
    let ray = BoxRay::default().with_mode(CastMode::All).excluding([friend]).with_inside();
    let ray = sim.spawn((ray, Wall::circle(8.0).hollow()));
    assert_eq!(entities(&sim.steps(1).get::<BoxRayHits>(ray).hits), [foe, last]);
}

#[test]
fn crowd_of_rays_gets_the_answers_of_the_query() {
    let (mut sim, mut dice) = (alone(), Dice::new(3));
    for _ in 0..40 {
        let place = dice.point(200.0);
        sim.block(place.x, place.y);
    }
    let casts: Vec<_> = (0..300)
        .map(|_| {
            let (from, way) = (dice.point(200.0), Dir2::new(dice.direction()).unwrap());
            let ray = BoxRay::new(way, 600.0).with_mode(CastMode::Beam(3));
            (sim.spawn((ray, at(from.x, from.y))), Cast::ray(from, way, 600.0).with_exits())
        })
        .collect();
    sim.steps(1);
    for (ray, cast) in casts {
        let path = sim.beam(cast, 3);
        let answer = sim.get::<BoxRayHits>(ray);
        assert_eq!((&answer.hits, &answer.branches), (&path.hits, &path.branches));
    }
}

#[test]
fn ray_sees_balls_where_the_step_left_them() {
    let mut sim = Sim::new();
    sim.ball(Ball::new(5.0), (100.0, 0.0), (640.0, 0.0));
    let ray = sim.spawn(BoxRay::default().with_balls());
    assert_eq!(distance(sim.steps(2), ray), Some(115.0));
}

#[test]
fn ray_loses_a_wall_that_is_disabled_or_despawned() {
    let mut sim = alone();
    let (wall, ray) = (sim.block(50.0, 0.0), sim.spawn(BoxRay::default()));
    assert_eq!(distance(sim.steps(1), ray), Some(40.0));
    sim.entity(wall).insert(Disabled);
    assert_eq!(distance(sim.steps(1), ray), None);
    sim.entity(wall).remove::<Disabled>();
    assert_eq!(distance(sim.steps(1), ray), Some(40.0));
    sim.entity(wall).despawn();
    assert_eq!(distance(sim.steps(1), ray), None);
}

#[derive(Resource, Default)]
struct Seen(Vec<f32>);

fn look(walls: WallQuery, mut seen: ResMut<Seen>) {
    let hit = walls.nearest_hit(line((0.0, 0.0), (999.0, 0.0)), default());
    seen.0.push(hit.map_or(-1.0, |hit| hit.distance));
}

fn drag(mut wall: Single<&mut Transform, With<Wall>>, _also: WallQuery) {
    wall.translation.x += 1.0;
}

#[test]
fn wall_moved_in_update_is_seen_next_frame_or_at_once_after_a_sync() {
    // At this rate most frames hold no step.
    for rate in [64.0, 500.0] {
        let mut sim = alone().frames_per_second(rate);
        sim.block(50.0, 0.0);
        sim.init_resource::<Seen>().add_systems(Update, (drag, look).chain());
        assert_eq!(sim.steps(3).world().resource::<Seen>().0, [40.0, 41.0, 42.0]);

        let mut sim = alone().frames_per_second(rate);
        sim.block(50.0, 0.0);
        let sync = |mut commands: Commands| commands.queue(SyncWalls);
        sim.init_resource::<Seen>().add_systems(Update, (drag, sync, look).chain());
        assert_eq!(sim.steps(3).world().resource::<Seen>().0, [41.0, 42.0, 43.0]);
    }
}

#[test]
fn wall_moved_in_fixed_update_is_seen_by_that_step() {
    let mut sim = alone();
    sim.block(50.0, 0.0);
    let ray = sim.spawn(BoxRay::default());
    sim.init_resource::<Seen>().add_systems(FixedUpdate, drag).add_systems(Update, look);
    assert_eq!(distance(sim.steps(2), ray), Some(42.0));
    assert_eq!(sim.world().resource::<Seen>().0, [41.0, 42.0]);
}

#[test]
fn despawned_wall_is_gone_at_once() {
    let mut sim = alone();
    let wall = sim.block(50.0, 0.0);
    let despawn = move |mut commands: Commands| commands.entity(wall).despawn();
    sim.init_resource::<Seen>().add_systems(Update, (look, despawn, look).chain());
    assert_eq!(sim.steps(1).world().resource::<Seen>().0, [40.0, -1.0]);
}
