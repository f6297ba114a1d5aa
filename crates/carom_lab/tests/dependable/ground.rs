//! Ground that is dug and built up.

use crate::prelude::*;

fn slab() -> Ground {
    Ground::from_tiles((0..640).map(|it| ivec2(it % 64 - 32, -1 - it / 64)), Vec2::splat(10.0))
        .unwrap()
}

#[test]
fn bounce_on_a_mask_follows_the_true_slope() {
    for slope in [0.07_f32, 0.3, 0.75, 1.0, 1.9] {
        let mut sim = Sim::new();
        sim.spawn(
            Ground::from_mask(uvec2(200, 420), 1.0, |it| {
                (it.y as f32 + 0.5) < 10.0 + slope * (it.x as f32 + 0.5)
            })
            .unwrap(),
        );
        let normal = vec2(-slope, 1.0).normalize();
        for x in (2..18_u8).map(|it| 10.3 * f32::from(it)) {
            let start = vec2(x, 10.0 + slope * x) + normal * 9.0;
            sim.ball(Ball::new(2.0), start.into(), (normal * -100.0).into());
        }
        let bounces = sim.steps(8).take::<Bounced>();
        assert_eq!(bounces.len(), 16);
        for bounce in bounces {
            // Stairs would be out by as much as 0.8.
            assert_near(bounce.normal, normal, 0.05);
            assert_close(normal.dot(bounce.point - vec2(0.0, 10.0)), 0.0, 0.75);
        }
    }
}

#[test]
fn ball_slides_and_bounces_over_the_seams_of_chunks_as_on_one_floor() {
    let mut sim = Sim::new().gravity(GRAVITY);
    sim.spawn((slab(), BounceMaterial::new(0.0)));
    let ball = sim.ball(Ball::new(5.0), (-300.0, 5.0), (500.0, 0.0));
    assert_near(sim.seconds(1.0).position(ball), (200.0, 5.0), 0.01);
    let dropped = sim.ball(Ball::new(5.0), (160.0, 50.0), (0.0, 0.0));
    assert_near(sim.seconds(1.0).position(dropped), (160.0, 5.0), 0.01);
}

#[test]
fn crater_is_round_and_drops_what_lay_on_it() {
    for hz in RATES {
        let mut sim = Sim::new().gravity(GRAVITY).hz(hz);
        let ground = sim.spawn((slab(), BounceMaterial::new(0.0), at(0.0, 7.0)));
        let ball = sim.ball(Ball::new(5.0), (3.0, 12.0), (0.0, 0.0));
        sim.seconds(1.0).edit::<Ground>(ground).cut(Wall::circle(40.0), vec2(3.0, 0.0)).unwrap();
        assert_near(sim.seconds(1.0).position(ball), (3.0, -28.0), 0.02);
        for way in [vec2(0.6, -0.8), vec2(-0.96, -0.28)] {
            assert_close(distance_from(&mut sim, (3.0, 7.0), way).unwrap(), 40.0, 0.01);
        }
    }
}

#[test]
fn random_edits_leave_what_the_last_shape_over_each_point_says() {
    let (mut dice, mut sim) = (Dice::new(5), Sim::new());
    let ground = sim.spawn(slab());
    let mut points: Vec<(Vec2, Option<bool>)> = (0..3000)
        .map(|_| dice.point(200.0))
        .map(|it| (it, Some((-100.0..0.0).contains(&it.y))))
        .collect();
    for round in 0..300 {
        let (place, radius, adds) = (dice.point(200.0), dice.range(3.0, 50.0), dice.bool());
        let (tile, mut edited) = ((place / 10.0).floor(), sim.edit::<Ground>(ground));
        match (round % 3, adds) {
            (0, _) => edited.set_tile(tile.as_ivec2(), adds),
            (_, true) => edited.add(Wall::circle(radius), place),
            (_, false) => edited.cut(Wall::circle(radius), place),
        }
        .unwrap();
        for (point, is_solid) in &mut points {
            let gap = if round % 3 == 0 {
                (*point - (tile + 0.5) * 10.0).abs().max_element() - 5.0
            } else {
                point.distance(place) - radius
            };
            *is_solid = if gap.abs() < 0.02 {
                None
            } else if gap < 0.0 {
                Some(adds)
            } else {
                *is_solid
            };
        }
        sim.steps(round % 2);
    }
    let (points, wanted): (Vec<_>, Vec<_>) =
        points.into_iter().filter_map(|it| Some((it.0, it.1?))).unzip();
    assert!(are_solid(&mut sim, &points) == wanted);
    assert!(points.iter().map(|&it| sim.get::<Ground>(ground).contains(it)).eq(wanted));
    assert_eq!(sim.steps(1).take::<InputRejected>(), []);
}

#[test]
fn buried_ball_is_lifted_out_only_if_the_ground_says_so() {
    for (ground, height) in [(slab().lifting(Dir2::Y), 35.0), (slab(), 5.0)] {
        let mut sim = Sim::new().gravity(GRAVITY);
        let ground = sim.spawn((ground, BounceMaterial::new(0.0)));
        let ball = sim.ball(Ball::new(5.0), (25.0, 5.0), (0.0, 0.0));
        sim.steps(9)
            .edit::<Ground>(ground)
            .add(Wall::rectangle(40.0, 40.0), vec2(25.0, 10.0))
            .unwrap();
        assert_eq!((sim.seconds(1.0).position(ball).y - 35.0).abs() < 0.01, height == 35.0);
    }
}

#[test]
fn bad_edit_is_refused_and_changes_nothing() {
    let mut ground = slab();
    assert_eq!(ground.cut(Wall::circle(9.0), Vec2::NAN), Err(Fault::NotFinite("place")));
    assert_eq!(ground.add(Wall::circle(-9.0), Vec2::ZERO), Err(Fault::Negative("radius")));
    assert_eq!(ground.add(Wall::circle(1e8), Vec2::ZERO), Err(Fault::OutOfRange("extent")));
    assert!(ground.cut(Wall::segment(Vec2::ZERO, Vec2::ONE), Vec2::ZERO).is_err());
    assert_eq!(ground, slab());
    assert!(
        Ground::from_mask(UVec2::MAX, 1.0, |_| true).is_err()
            && Ground::from_tiles([], Vec2::ZERO).is_err()
    );
}

#[test]
fn ground_hands_on_what_it_does_to_beams_and_to_balls() {
    let mut sim = Sim::new().gravity(GRAVITY);
    let rough = BounceMaterial::new(0.0).with_friction(0.5);
    let kicker = (BounceResponse::Kick(500.0), LeastImpact(400.0));
    sim.spawn((slab(), rough, kicker, Belt(30.0), BeamResponse::Absorb));
    let ball = sim.ball(Ball::new(5.0), (40.0, 15.0), (0.0, 0.0));
    assert_near(sim.seconds(0.5).velocity(ball).abs(), (30.0, 0.0), 1e-3);
    let down = Cast::ray(vec2(-100.0, 50.0), Dir2::NEG_Y, 500.0);
    let path = sim.ask(move |walls: WallQuery| walls.beam(down, 4, CastFilter::default()));
    assert_near(*path.branches[0].last().unwrap(), (-100.0, 0.0), 1e-3);
}
