use crate::kit::{assert_near, for_cases};
use bevy_math::dvec2;
use carom_math::precise::{first_touch, quadratic_roots};

#[test]
fn quadratic_gives_back_the_roots_it_was_built_from() {
    for_cases(|case| {
        let spread = case.pick(&[1.0, 1e6, 1e12]);
        let [a, one, other] = [5.0, 1.0 / spread, spread].map(|x| f64::from(case.range(-x, x)));
        let (low, high) = quadratic_roots(a, -a * (one + other), a * one * other).unwrap();
        assert_near(low, one.min(other), 0.0);
        assert_near(high, one.max(other), 0.0);
    });
}

#[test]
fn double_root_is_given_twice() {
    assert_eq!(quadratic_roots(1.0, -6.0, 9.0), Some((3.0, 3.0)));
    assert_eq!(quadratic_roots(2.0, 0.0, 0.0), Some((0.0, 0.0)));
}

#[test]
fn constants_and_parabolas_clear_of_zero_have_no_roots() {
    for [a, b, c] in [[1.0, 0.0, 1.0], [0.0, 0.0, 1.0], [0.0; 3]] {
        assert_eq!(quadratic_roots(a, b, c), None);
    }
}

#[test]
fn graze_along_an_axis_counts_whatever_the_rounding() {
    for_cases(|case| {
        let [reach, speed] = [(); 2].map(|()| f64::from(case.range(0.1, 9.0)) / 3.0);
        let time = first_touch(dvec2(-100.0, reach), dvec2(speed, 0.0), reach);
        assert_near(time.unwrap(), 100.0 / speed, 0.0);
    });
}
