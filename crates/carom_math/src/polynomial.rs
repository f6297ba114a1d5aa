//! The roots of quartics.

use arrayvec::ArrayVec;

use crate::precise::quadratic_roots;

/// Enough iterations for bisection alone to converge in any bracket that the limits allow.
const ITERATIONS: u32 = 160;
/// The search stops at a step below this fraction of the root, which is a few ulps.
const CONVERGED: f64 = 1.0e-15;
/// Roots are not searched for beyond this. No time that matters is longer, and its fourth power easily fits in f64.
const FURTHEST_ROOT: f64 = 1.0e12;

/// A polynomial of degree four or less, constant term first.
#[derive(Clone, Copy, Debug)]
pub struct Polynomial(pub [f64; 5]);

impl Polynomial {
    /// A polynomial of degree two.
    #[inline]
    pub fn quadratic(constant: f64, linear: f64, square: f64) -> Self {
        Self([constant, linear, square, 0.0, 0.0])
    }

    /// The value at `x`.
    #[inline]
    pub fn at(&self, x: f64) -> f64 {
        let [a, b, c, d, e] = self.0;
        a + x * (b + x * (c + x * (d + x * e)))
    }

    /// The derivative.
    #[inline]
    pub fn derivative(&self) -> Self {
        let [_, b, c, d, e] = self.0;
        Self([b, 2.0 * c, 3.0 * d, 4.0 * e, 0.0])
    }

    /// This polynomial minus `other`.
    #[inline]
    pub fn minus(&self, other: &Self) -> Self {
        Self(core::array::from_fn(|power| self.0[power] - other.0[power]))
    }

    /// The roots in `0..=end`, ascending. `end` may be infinite.
    #[inline]
    pub fn roots(&self, end: f64) -> ArrayVec<f64, 4> {
        let [constant, linear, square, cube, fourth] = self.0;
        if cube != 0.0 || fourth != 0.0 {
            return self.bracketed_roots(end.min(self.root_bound()));
        }
        let mut roots = ArrayVec::new();
        if let Some((first, second)) = quadratic_roots(square, linear, constant) {
            let distinct = (second > first).then_some(second);
            let within = |root: &f64| (0.0..=end).contains(root) && root.is_finite();
            roots.extend([first].into_iter().chain(distinct).filter(within));
        }
        roots
    }

    /// Between two roots of the derivative there is at most one root.
    fn bracketed_roots(&self, end: f64) -> ArrayVec<f64, 4> {
        let slope = self.derivative();
        let mut roots = ArrayVec::new();
        let (mut low, mut at_low) = (0.0, self.0[0]);
        if at_low == 0.0 {
            roots.push(0.0);
        }
        for high in slope.roots(end).into_iter().chain([end]) {
            let at_high = self.at(high);
            if at_low != 0.0 && (at_high == 0.0 || (at_low < 0.0) != (at_high < 0.0)) {
                let sign = at_low.signum();
                let root = falling_root(|x| (sign * self.at(x), sign * slope.at(x)), low, high);
                // Rounding can show a fifth crossing next to a multiple root.
                let _ = roots.try_push(root);
            }
            (low, at_low) = (high, at_high);
        }
        roots
    }

    /// Cauchy's bound on the size of any root.
    fn root_bound(&self) -> f64 {
        let degree = if self.0[4] == 0.0 { 3 } else { 4 };
        let largest = self.0[..degree].iter().fold(0.0_f64, |most, term| most.max(term.abs()));
        (1.0 + largest / self.0[degree].abs()).min(FURTHEST_ROOT)
    }
}

/// Finds where `f` crosses zero, given that it is positive at `low` and not positive at `high`. `f` returns its value
/// and its slope. A Newton step is taken if it stays in the bracket and is less than half the previous step. Otherwise
/// the bracket is bisected.
pub fn falling_root(f: impl Fn(f64) -> (f64, f64), mut low: f64, mut high: f64) -> f64 {
    let mut x = 0.5 * (low + high);
    let mut last_step = high - low;
    for _ in 0..ITERATIONS {
        let (value, slope) = f(x);
        if value > 0.0 {
            low = x
        } else {
            high = x
        }
        let newton = x - value / slope;
        if value == 0.0 || (newton - x).abs() <= CONVERGED * x {
            return x;
        }
        let trusted = newton > low && newton < high && (newton - x).abs() < 0.5 * last_step;
        let next = if trusted { newton } else { 0.5 * (low + high) };
        last_step = (next - x).abs();
        x = next;
        if last_step <= CONVERGED * x {
            break;
        }
    }
    x
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn quartic_built_from_its_roots_gives_them_back() {
        let mut rng = fastrand::Rng::with_seed(1);
        for _ in 0..2000 {
            let mut next = 0.0;
            let wanted: [f64; 4] = core::array::from_fn(|_| {
                next += 0.05 + 3.0 * rng.f64();
                next
            });
            let mut terms = [1.0, 0.0, 0.0, 0.0, 0.0];
            for root in wanted {
                terms = core::array::from_fn(
                    |i| if i > 0 { terms[i - 1] } else { 0.0 } - root * terms[i],
                );
            }
            let found = Polynomial(terms).roots(f64::INFINITY);
            assert_eq!(found.len(), 4);
            for (found, wanted) in found.iter().zip(wanted) {
                assert!((found - wanted).abs() < 1e-7, "{found} is not {wanted}");
            }
        }
    }
}
