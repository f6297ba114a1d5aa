use bevy_math::{Dir2, Dir3, Vec2, Vec3, vec2, vec3};
use carom_math::{CueStroke, SpinningBall, spinning_ball_ball_rebound, spinning_rebound};

#[test]
fn two_balls_keep_both_momenta_gain_no_energy_and_never_reverse_their_slip() {
    let mut rng = fastrand::Rng::with_seed(1);
    let mut vector = || vec3(rng.f32(), rng.f32(), rng.f32());
    for _ in 0..5000 {
        let before = [(); 2].map(|()| {
            let sizes = vector() + 0.2;
            SpinningBall::new(vector() * 2.0 - 1.0, vector() * 8.0 - 4.0, sizes.x)
                .with_mass(sizes.y)
                .with_inertia(sizes.z)
        });
        let (normal, material) = (Dir3::new(vector() - 0.5).unwrap(), vector());
        let after = spinning_ball_ball_rebound(before, normal, material.x, material.y).unwrap();
        let totals = |[a, b]: [SpinningBall; 2]| {
            let each = [(a, normal * a.radius), (b, normal * -b.radius)].map(|(ball, centre)| {
                let moment = ball.inertia * ball.mass * ball.radius * ball.radius;
                let momentum = ball.velocity * ball.mass;
                let energy = momentum.dot(ball.velocity) + moment * ball.spin.length_squared();
                (
                    momentum,
                    centre.cross(momentum) + moment * ball.spin,
                    energy,
                    ball.velocity + centre.cross(ball.spin),
                )
            });
            let slip = (each[0].3 - each[1].3).reject_from(*normal);
            (each[0].0 + each[1].0, each[0].1 + each[1].1, each[0].2 + each[1].2, slip)
        };
        let (before, after) = (totals(before), totals(after));
        assert!(before.0.distance(after.0) < 1e-5 && before.1.distance(after.1) < 1e-5);
        assert!(after.2 <= before.2 * (1.0 + 1e-6) && after.3.dot(before.3) > -1e-4);
    }
}

#[test]
fn slick_wall_takes_mu_times_the_normal_impulse() {
    let ball = SpinningBall::new(vec3(100.0, -200.0, 0.0), 60.0 * Vec3::Z, 5.0);
    let after = spinning_rebound(ball, Dir3::Y, 0.8, 0.05).unwrap();
    assert!(after.velocity.distance(vec3(82.0, 160.0, 0.0)) < 1e-4);
    assert!((after.spin.z - (60.0 - 18.0 / (0.4 * 5.0))).abs() < 1e-4);
}

#[test]
fn level_cue_keeps_energy_and_right_english_spins_anticlockwise() {
    for offset in [Vec2::ZERO, vec2(0.5, 0.0), vec2(0.2, -0.4)] {
        let (velocity, spin) =
            CueStroke::new(2.0, Dir2::Y).with_offset(offset).strike(0.03).unwrap();
        // The cue is 1 / 0.3 balls heavy, and loses the momentum that the ball gains.
        let cue = 2.0 - 0.3 * velocity.y;
        let energy =
            cue * cue / 0.3 + velocity.length_squared() + 0.4 * (0.03 * spin).length_squared();
        assert!((energy - 4.0 / 0.3).abs() < 1e-4 && velocity.x == 0.0);
        assert!(spin.z * offset.x >= 0.0 && spin.x * offset.y <= 0.0);
    }
}

#[test]
fn bad_ball_or_stroke_has_no_answer() {
    let (ball, stroke) =
        (SpinningBall::new(Vec3::NEG_Y, Vec3::ZERO, 1.0), CueStroke::new(1.0, Dir2::X));
    for ball in [
        ball.with_mass(0.0),
        ball.with_inertia(f32::NAN),
        SpinningBall::new(Vec3::ZERO, Vec3::INFINITY, 1.0),
    ] {
        assert_eq!(spinning_rebound(ball, Dir3::Y, 1.0, 1.0), None);
    }
    for stroke in [
        stroke.with_offset(vec2(0.8, 0.8)),
        stroke.with_elevation(f32::NAN),
        stroke.with_mass_ratio(-1.0),
    ] {
        assert_eq!(stroke.strike(1.0), None);
    }
    assert_eq!(stroke.strike(0.0), None);
}
