//! The queries share a system with the writes that games make beside them.

use crate::prelude::*;

#[derive(Component)]
struct Dot;

type Dots<'w, 's> =
    Query<'w, 's, &'static mut Transform, (With<Dot>, Without<Ball>, Without<Wall>)>;

#[test]
fn dots_are_placed_by_a_preview_that_sees_a_parent_moved_just_before() {
    let mut sim = Sim::new();
    let (parent, dot) = (sim.spawn(at(0.0, 0.0)), sim.spawn((Dot, at(0.0, 0.0))));
    sim.spawn((floor(), MovingWall::default(), ChildOf(parent)));
    let ball = sim.ball(Ball::new(5.0), (0.0, 500.0), (0.0, 0.0));
    let lower = move |mut transforms: Query<&mut Transform>| {
        transforms.get_mut(parent).unwrap().translation.y -= 10.0
    };
    let draw = move |mut dots: Dots, preview: PathPreview| {
        let ahead =
            preview.predict(Preview::of(ball).with_velocity(vec2(0.0, -600.0)), 1.0).unwrap();
        dots.single_mut().unwrap().translation = ahead.impacts[0].point.extend(0.0);
    };
    sim.steps(1).add_systems(FixedUpdate, (lower, draw).chain());
    assert_near(sim.steps(3).get::<Transform>(dot).translation.truncate(), (0.0, -30.0), 1e-3);
}

#[test]
fn dots_are_placed_by_a_shot_at_a_target_that_was_spawned_or_moved_just_before() {
    #[derive(Component)]
    struct Enemy;

    let mut sim = Sim::new();
    let dot = sim.spawn((Dot, at(0.0, 0.0)));
    let come =
        |mut enemies: Query<&mut Transform, With<Enemy>>, mut commands: Commands| match enemies
            .single_mut()
        {
            Ok(mut enemy) => enemy.translation.x += 30.0,
            Err(_) => {
                _ = commands.spawn((Enemy, at(300.0, 0.0), TargetMotion::new(vec2(0.0, 40.0))))
            }
        };
    let draw = |lead: LeadQuery, enemy: Single<Entity, With<Enemy>>, mut dots: Dots| {
        let shot = lead.solve(Vec2::ZERO, &Gun::new(50.0), *enemy).unwrap();
        dots.single_mut().unwrap().translation = shot.point.extend(0.0);
    };
    sim.add_systems(Update, (come, draw).chain());
    for x in [300.0, 330.0, 360.0] {
        // The shot is the long side of a 3-4-5 triangle.
        assert_near(
            sim.steps(1).get::<Transform>(dot).translation.truncate(),
            (x, x * 4.0 / 3.0),
            1e-2,
        );
    }
}

#[test]
fn observer_aims_at_what_was_once_a_ball() {
    #[derive(Event)]
    struct Fire(Entity);

    let mut sim = Sim::new();
    let dot = sim.spawn((Dot, at(0.0, 0.0)));
    sim.add_observer(|fire: On<Fire>, lead: LeadQuery, mut dots: Dots| {
        dots.single_mut().unwrap().translation =
            lead.solve(Vec2::ZERO, &Gun::new(50.0), fire.0).unwrap().point.extend(0.0);
    });
    let target = sim.ball(Ball::new(1.0), (70.0, 20.0), (0.0, 0.0));
    sim.steps(3).entity(target).remove::<Ball>();
    sim.world_mut().trigger(Fire(target));
    assert_near(sim.get::<Transform>(dot).translation.truncate(), (70.0, 20.0), 1e-4);
}

#[test]
fn ball_grows_by_what_a_ray_in_the_same_system_finds() {
    let mut sim = Sim::new();
    let ball = sim.ball(Ball::new(10.0), (100.0, 0.0), (0.0, 0.0));
    sim.add_systems(FixedUpdate, |walls: WallQuery, mut ball: Single<&mut Ball>| {
        let ray = Cast::ray(Vec2::ZERO, Dir2::X, 200.0);
        ball.radius +=
            0.5 * walls.nearest_hit(ray, CastFilter::default().with_balls()).unwrap().distance;
    });
    // Each step halves a gap of 90.
    assert_close(sim.steps(3).get::<Ball>(ball).radius, 100.0 - 90.0 / 8.0, 1e-3);
}

#[test]
fn ray_hits_the_second_of_two_walls_on_one_spot_once_the_first_has_a_new_order() {
    let mut sim = Sim::new();
    let walls = [(); 2].map(|()| sim.spawn(floor()));
    let ray = sim.spawn((BoxRay::new(Dir2::NEG_Y, 50.0), at(0.0, 10.0)));
    assert_eq!(sim.steps(2).get::<BoxRayHits>(ray).hits[0].entity, walls[0]);
    sim.entity(walls[0]).insert(SpawnOrder::default());
    assert_eq!(sim.steps(1).get::<BoxRayHits>(ray).hits[0].entity, walls[1]);
}
