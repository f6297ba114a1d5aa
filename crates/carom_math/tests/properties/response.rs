use crate::kit::{Case, Space, assert_near, for_hits_and_misses};
use bevy_math::{Dir2, Vec2, Vec3, vec2};
use carom_math::ball_ball_rebound;

#[test]
fn strike_keeps_momentum_and_scales_the_closing_speed() {
    fn check<V: Space>(case: &mut Case) -> bool {
        let velocities = [(); 2].map(|()| case.vector::<V>(100.0));
        let masses = [(); 2].map(|()| case.range(0.01, 10.0));
        let (normal, soft) = (case.direction::<V>(), case.range(0.0, 1.0));
        let restitution = case.pick(&[0.0, soft, 1.0]);
        let result = ball_ball_rebound(velocities, masses, normal, restitution).unwrap();

        let ([u1, u2], [v1, v2]) = (velocities.map(V::exact), result.map(V::exact));
        let ([m1, m2], normal) = (masses.map(f64::from), normal.exact());
        let closing = (u2 - u1).dot(normal);
        if closing <= 0.0 {
            assert_eq!(result, velocities);
            return false;
        }
        assert_near((v1 * m1 + v2 * m2).distance(u1 * m1 + u2 * m2), 0.0, 1000.0);
        assert_near((v1 - v2).dot(normal), f64::from(restitution) * closing, 100.0);
        assert_near((v1 - u1).cross(normal).length(), 0.0, 100.0);
        if restitution == 1.0 {
            let energy = m1 * u1.length_squared() + m2 * u2.length_squared();
            assert_near(m1 * v1.length_squared() + m2 * v2.length_squared(), energy, 0.0);
        }
        true
    }
    for_hits_and_misses(check::<Vec2>);
    for_hits_and_misses(check::<Vec3>);
}

fn strike(masses: [f32; 2]) -> Option<[Vec2; 2]> {
    ball_ball_rebound([vec2(3.0, 1.0), Vec2::ZERO], masses, Dir2::NEG_X, 1.0)
}

#[test]
fn infinitely_heavier_ball_acts_as_a_wall() {
    for masses in [[1.0, f32::INFINITY], [0.0, 1.0], [-0.0, f32::INFINITY]] {
        assert_eq!(strike(masses), Some([vec2(-3.0, 1.0), Vec2::ZERO]));
    }
    assert_eq!(strike([1.0, 0.0]), Some([vec2(3.0, 1.0), vec2(6.0, 0.0)]));
}

#[test]
fn masses_with_no_ratio_give_no_answer() {
    for masses in [[0.0; 2], [f32::INFINITY; 2], [-1.0, 2.0], [1.0, f32::NAN]] {
        assert_eq!(strike(masses), None);
    }
}
