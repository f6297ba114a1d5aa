use core::f32::consts::{FRAC_PI_2, PI};

use crate::prelude::*;

/// Where a ball dropped straight down from (x, 100) first touches, if it does.
fn first_touch(sim: &mut Sim, x: f32) -> Option<Vec2> {
    let ball = sim.ball(Ball::new(5.0), (x, 100.0), (0.0, -12_800.0));
    sim.steps(1).entity(ball).despawn();
    sim.take::<Bounced>().first().map(|bounce| bounce.point)
}

#[test]
fn every_shape_is_struck_on_its_outline() {
    let notch = [
        vec2(-30.0, 30.0),
        vec2(-20.0, 30.0),
        vec2(-20.0, 7.0),
        vec2(20.0, 7.0),
        vec2(20.0, 30.0),
        vec2(30.0, 30.0),
        vec2(0.0, -90.0),
    ];
    for (wall, top) in [
        (Wall::segment(vec2(-9.0, 3.0), vec2(9.0, 3.0)), 3.0),
        (Wall::segment(vec2(0.0, 4.0), vec2(0.0, 4.0)), 4.0),
        (Wall::polyline([vec2(-9.0, 0.0), vec2(0.0, 6.0), vec2(9.0, 0.0)]), 6.0),
        (Wall::polygon(notch), 7.0),
        (Wall::polygon(notch.into_iter().rev()), 7.0),
        (Wall::rectangle(10.0, 16.0), 8.0),
        (Wall::circle(9.0), 9.0),
        (Wall::arc(20.0, PI, 2.0 * PI), -20.0),
        (Wall::capsule(vec2(-9.0, 1.0), vec2(9.0, 1.0), 10.0), 11.0),
        (Wall::from(Capsule2d::new(2.0, 20.0)), 12.0),
        (Wall::from(Arc2d::new(13.0, 0.3)), 13.0),
        (Wall::from(Ellipse::new(40.0, 14.0)), 14.0),
        (Wall::from(Rect::new(-1.0, 0.0, 9.0, 15.0)), 15.0),
        (Wall::path([Contour::new(vec2(16.0, 0.0)).arc_to(vec2(-16.0, 0.0), PI).close()]), 16.0),
    ] {
        let mut sim = alone();
        sim.spawn(wall.clone());
        assert_near(
            first_touch(&mut sim, 0.0).unwrap_or_else(|| panic!("missed {wall:?}")),
            (0.0, top),
            1e-3,
        );
    }
}

#[test]
fn wall_follows_its_parents_from_the_first_step() {
    let mut sim = alone();
    let parent = sim.spawn(
        at(100.0, 0.0)
            .with_rotation(Quat::from_rotation_z(FRAC_PI_2))
            .with_scale(vec3(-2.0, 3.0, 1.0)),
    );
    let middle = sim.spawn((at(-5.0, 0.0), ChildOf(parent)));
    sim.spawn((Wall::rectangle(10.0, 10.0), at(0.0, 10.0), ChildOf(middle)));
    // The box's centre is at (100 - 30, 10), and it is 20 high.
    assert_near(first_touch(&mut sim, 70.0).unwrap(), (70.0, 20.0), 1e-3);
    sim.edit::<Transform>(parent).translation.y = 5.0;
    assert_near(first_touch(&mut sim, 70.0).unwrap(), (70.0, 25.0), 1e-3);
    sim.entity(middle).remove::<ChildOf>();
    assert_near(first_touch(&mut sim, -5.0).unwrap(), (-5.0, 15.0), 1e-3);
}

#[test]
fn edits_disabling_and_despawning_are_noticed_across_frames_with_no_step() {
    let mut sim = alone();
    let wall = sim.spawn((Wall::circle(10.0), BounceLayers::new(2, 2)));
    assert_eq!(first_touch(&mut sim, 0.0), None);
    sim.entity(wall).remove::<BounceLayers>();
    sim.world_mut().resource_mut::<Time<Virtual>>().pause();
    sim.steps(5).world_mut().resource_mut::<Time<Virtual>>().unpause();
    assert_eq!(first_touch(&mut sim, 0.0), Some(vec2(0.0, 10.0)));
    sim.edit::<Wall>(wall).shape = WallShape::Circle(20.0);
    assert_eq!(first_touch(&mut sim, 0.0), Some(vec2(0.0, 20.0)));
    sim.entity(wall).insert(Disabled);
    assert_eq!(first_touch(&mut sim, 0.0), None);
    sim.entity(wall).remove::<Disabled>();
    assert_eq!(first_touch(&mut sim, 0.0), Some(vec2(0.0, 20.0)));
    sim.entity(wall).despawn();
    assert_eq!(first_touch(&mut sim, 0.0), None);
}

#[test]
fn one_way_wall_keeps_its_own_left_when_mirrored() {
    for (scale, blocks) in
        [(vec3(1.0, 1.0, 1.0), true), (vec3(-1.0, 1.0, 1.0), true), (vec3(1.0, -1.0, 1.0), false)]
    {
        let mut sim = alone();
        sim.spawn((floor().one_way(), Transform::from_scale(scale)));
        assert_eq!(first_touch(&mut sim, 0.0).is_some(), blocks, "{scale}");
    }
}

#[test]
fn ball_ignores_a_hitbox() {
    let mut sim = alone();
    sim.spawn(Wall::circle(10.0).hitbox());
    assert_eq!(first_touch(&mut sim, 0.0), None);
}

#[test]
fn point_from_one_focus_of_a_scaled_circle_passes_the_other() {
    let mut sim = alone().hz(1.0);
    sim.spawn((Wall::circle(1.0).hollow(), Transform::from_scale(vec3(500.0, 300.0, 1.0))));
    let mut dice = Dice::new(1);
    let balls: Vec<_> = (0..50)
        .map(|_| sim.ball(Ball::new(0.0), (-400.0, 0.0), (dice.direction() * 1000.0).into()))
        .collect();
    sim.steps(1);
    balls.into_iter().for_each(|ball| assert_near(sim.position(ball), (400.0, 0.0), 0.5));
}

#[test]
fn tiles_at_any_angle_and_place_are_one_flat_surface() {
    let mut dice = Dice::new(2);
    for _ in 0..20 {
        let mut sim = alone();
        let frame = Transform::from_translation(dice.point(3000.0).extend(0.0))
            .with_rotation(dice.rotation());
        for tile in -4..4 {
            sim.spawn((Wall::rectangle(32.0, 32.0), frame * at(32.0 * tile as f32 + 16.0, -16.0)));
        }
        let turned = |vector: Vec2| (frame.rotation * vector.extend(0.0)).truncate();
        let start = |x: f32| (frame.translation.truncate() + turned(vec2(x - 20.0, 25.0))).into();
        let balls: Vec<_> = (-40..40)
            .map(|k| {
                sim.ball(
                    Ball::new(5.0),
                    start(k as f32 * 0.005),
                    turned(vec2(400.0, -400.0)).into(),
                )
            })
            .collect();
        sim.steps(8);
        balls
            .into_iter()
            .for_each(|ball| assert_near(sim.velocity(ball), turned(vec2(400.0, 400.0)), 0.05));
    }
}

#[test]
fn tile_grid_becomes_merged_outlines_with_holes() {
    let ring = (0..25)
        .map(|cell| ivec2(cell % 5, cell / 5))
        .filter(|tile| tile.min_element() == 0 || tile.max_element() == 4);
    let wall = Wall::tiles(ring.chain([ivec2(5, 5)]), Vec2::splat(10.0));
    let WallShape::Path(contours) = &wall.shape else { panic!("{wall:?}") };
    assert_eq!(contours.iter().map(|contour| contour.points.len()).collect::<Vec<_>>(), [4, 4, 4]);
    let mut sim = alone();
    sim.spawn(wall);
    let in_the_hole = sim.ball(Ball::new(5.0), (25.0, 25.0), (30.0, 0.0));
    let in_the_solid = sim.ball(Ball::new(1.0), (5.0, 25.0), (-30.0, 0.0));
    sim.steps(32);
    assert_near(sim.position(in_the_hole), (30.0, 25.0), 1e-3);
    assert_near(sim.position(in_the_solid), (-10.0, 25.0), 1e-3);
}

#[test]
fn ball_passes_a_one_way_wall_from_behind_even_over_its_tip() {
    for hz in [1, 64, 240] {
        let mut sim = alone().hz(hz as f64);
        sim.spawn(Wall::segment(vec2(-90.0, 0.0), vec2(90.0, 0.0)).one_way());
        let ball = sim.ball(Ball::new(10.0), (110.0, -30.0), (-50.0, 100.0));
        assert_near(sim.steps(hz).position(ball), (60.0, 70.0), 0.01);
    }
}

#[test]
fn no_point_passes_a_slight_bend_in_a_line() {
    let (mut sim, mut dice) = (alone(), Dice::new(3));
    sim.spawn(Wall::polyline((-10..=10_i8).map(|x| vec2(x.into(), 0.05 * ops::sin(x.into())))));
    let balls: Vec<_> = (0..2000)
        .map(|rank| {
            sim.ball(
                Ball::new(0.0),
                ((rank % 19 - 9) as f32, 1.0),
                (0.0, -ops::powf(10.0, dice.range(1.0, 6.0))),
            )
        })
        .collect();
    sim.steps(16);
    assert!(balls.iter().all(|&ball| sim.position(ball).y > 0.1));
}
