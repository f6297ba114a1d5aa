use crate::prelude::*;

fn faults(sim: &mut Sim) -> Vec<(Entity, Fault)> {
    sim.steps(3)
        .take::<InputRejected>()
        .iter()
        .map(|rejected| (rejected.entity, rejected.fault))
        .collect()
}

#[test]
fn bad_wall_is_reported_once_and_left_out_until_it_is_mended() {
    let bow_tie = [vec2(-9.0, -9.0), vec2(9.0, 9.0), vec2(9.0, -9.0), vec2(-9.0, 9.0)];
    for (wall, transform, fault) in [
        (Wall::circle(-1.0), at(0.0, 0.0), Fault::Negative("radius")),
        (Wall::segment(Vec2::NAN, Vec2::X), at(0.0, 0.0), Fault::NotFinite("shape")),
        (Wall::rectangle(1e30, 1.0), at(0.0, 0.0), Fault::TooLarge("size")),
        (Wall::polygon([Vec2::X, Vec2::Y]), at(0.0, 0.0), Fault::TooFewPoints),
        (Wall::polygon(bow_tie), at(0.0, 0.0), Fault::CrossesItself),
        (floor(), Transform::from_scale(vec3(1.0, 0.0, 1.0)), Fault::Zero("scale")),
        (floor(), at(f32::INFINITY, 0.0), Fault::NotFinite("translation")),
    ] {
        let mut sim = alone();
        let wall = sim.spawn((wall, transform));
        let ball = sim.ball(Ball::new(1.0), (0.0, 50.0), (0.0, -2000.0));
        assert_eq!(faults(&mut sim), [(wall, fault)]);
        assert_eq!(sim.velocity(ball).y, -2000.0);
        sim.edit::<Transform>(wall).translation.z = 1.0;
        assert_eq!(faults(&mut sim), []);
        sim.entity(wall).insert((floor(), at(0.0, -200.0)));
        assert_eq!((faults(&mut sim), sim.velocity(ball).y), (vec![], 2000.0));
    }
}

#[test]
fn bad_ball_is_reported_once_and_keeps_its_values_while_the_rest_plays_on() {
    for good in [Ball::new(1.0), Ball::new(1.0).solid()] {
        for (ball, velocity, fault) in [
            (good.with_mass(-1.0), Vec2::X, Fault::Negative("mass")),
            (good.with_mass(0.0), Vec2::X, Fault::Zero("mass")),
            (good.with_drag(f32::NAN), Vec2::X, Fault::NotFinite("drag")),
            (good, Vec2::INFINITY, Fault::NotFinite("velocity")),
        ] {
            let mut sim = alone();
            let bad = sim.ball(ball, (9.0, 9.0), velocity.into());
            let healthy = sim.ball(good, (0.0, 0.0), (64.0, 0.0));
            assert_eq!(faults(&mut sim), [(bad, fault)]);
            assert_eq!(
                (sim.position(bad), sim.velocity(bad), sim.position(healthy)),
                (vec2(9.0, 9.0), velocity, vec2(3.0, 0.0))
            );
            sim.entity(bad).insert((good, BallVelocity(vec2(0.0, 64.0))));
            assert_eq!((faults(&mut sim), sim.position(bad)), (vec![], vec2(9.0, 12.0)));
            sim.entity(bad).insert((ball, BallVelocity(velocity)));
            assert_eq!(faults(&mut sim), [(bad, fault)]);
        }
    }
}

#[test]
fn bad_gravity_is_reported_once_and_spreads_to_no_ball() {
    let mut sim = alone().gravity(Vec2::NAN);
    let ball = sim.ball(Ball::new(1.0), (0.0, 0.0), (64.0, 0.0));
    assert_eq!(faults(&mut sim), [(Entity::PLACEHOLDER, Fault::NotFinite("gravity"))]);
    assert_eq!(sim.position(ball), vec2(3.0, 0.0));
}

#[test]
fn parents_that_loop_are_reported() {
    let mut sim = alone();
    let first = sim.spawn(at(0.0, 0.0));
    let wall = sim.spawn((floor(), ChildOf(first)));
    sim.entity(first).insert(ChildOf(wall));
    assert_eq!(faults(&mut sim), [(wall, Fault::EndlessParents)]);
}
