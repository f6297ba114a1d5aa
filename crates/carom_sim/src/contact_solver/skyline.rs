//! Cholesky factorisation of a sparse matrix whose entries lie near its diagonal (Jennings, 1966).
//!
//! Existing sparse matrix crates choose their SIMD by processor, which would break determinism between machines.

/// A symmetric matrix. Each row is stored from its first entry to the diagonal. The factor fits in the same storage.
#[derive(Debug, Default)]
pub(super) struct Skyline {
    /// Each row's first column. Set these, then call [`Self::clear`].
    pub firsts: Vec<usize>,
    starts: Vec<usize>,
    values: Vec<f64>,
}

/// A dot product, summed in four lanes in a fixed order. Any processor can overlap the lanes, and all round alike.
#[inline]
fn dot(a: &[f64], b: &[f64]) -> f64 {
    let ((fours, rest), (other_fours, other_rest)) = (a.as_chunks::<4>(), b.as_chunks::<4>());
    let mut sums = [0.0; 4];
    for (a, b) in fours.iter().zip(other_fours) {
        sums = core::array::from_fn(|lane| sums[lane] + a[lane] * b[lane]);
    }
    let sum = (sums[0] + sums[2]) + (sums[1] + sums[3]);
    rest.iter().zip(other_rest).fold(sum, |sum, (a, b)| sum + a * b)
}

impl Skyline {
    /// About how many multiplications a factorisation takes.
    pub fn cost(&self) -> u64 {
        self.firsts.iter().enumerate().map(|(row, first)| ((row - first) as u64).pow(2) / 2).sum()
    }

    pub fn clear(&mut self) {
        self.starts.clear();
        let mut total = 0;
        for (row, first) in self.firsts.iter().enumerate() {
            self.starts.push(total);
            total += row - first + 1;
        }
        self.values.clear();
        self.values.resize(total, 0.0);
    }

    /// `column` is at most `row`.
    #[inline]
    pub fn add(&mut self, row: usize, column: usize, value: f64) {
        self.values[self.starts[row] + column - self.firsts[row]] += value;
    }

    /// Replaces A with the L of A = L Lᵀ, and keeps the inverses of its diagonal.
    pub fn factor(&mut self) {
        for (row, (&first, &start)) in self.firsts.iter().zip(&self.starts).enumerate() {
            let (done, rest) = self.values.split_at_mut(start);
            let own = &mut rest[..=row - first];
            for column in first..row {
                let (other_first, other) = (self.firsts[column], &done[self.starts[column]..]);
                let (from, diagonal) = (first.max(other_first), column - other_first);
                let shared =
                    dot(&own[from - first..column - first], &other[from - other_first..diagonal]);
                own[column - first] = (own[column - first] - shared) * other[diagonal];
            }
            let (left, diagonal) = own.split_at_mut(row - first);
            // Rounding can cancel a pivot completely, when some entries are 1e15 times larger than others.
            diagonal[0] =
                (diagonal[0] - dot(left, left)).max(f64::EPSILON * diagonal[0]).sqrt().recip();
        }
    }

    /// Replaces b with the x of L Lᵀ x = b.
    pub fn solve(&self, vector: &mut [f64]) {
        let rows =
            self.firsts.iter().zip(&self.starts).enumerate().map(|(row, (&first, &start))| {
                (
                    row,
                    first,
                    &self.values[start..start + row - first],
                    self.values[start + row - first],
                )
            });
        for (row, first, left, inverse) in rows.clone() {
            vector[row] = (vector[row] - dot(left, &vector[first..row])) * inverse;
        }
        for (row, first, left, inverse) in rows.rev() {
            vector[row] *= inverse;
            let known = vector[row];
            vector[first..row]
                .iter_mut()
                .zip(left)
                .for_each(|(value, entry)| *value -= entry * known);
        }
    }
}

#[cfg(all(test, not(dim3)))]
mod tests {
    use super::*;
    use crate::testing::Dice;

    #[test]
    fn solution_gives_the_right_hand_side_back() {
        let (mut dice, size) = (Dice::new(1), 60);
        let mut matrix = Skyline {
            firsts: (0..size).map(|row| dice.0.usize(..=row)).collect(),
            ..Skyline::default()
        };
        matrix.clear();
        let wanted: Vec<f64> = (0..size).map(|_| dice.range(-1.0, 1.0)).collect();
        let mut vector = vec![0.0; size];
        for row in 0..size {
            for column in matrix.firsts[row]..=row {
                let entry = if column == row { size as f64 } else { dice.range(-1.0, 1.0) };
                matrix.add(row, column, entry);
                vector[row] += entry * wanted[column];
                vector[column] += if column == row { 0.0 } else { entry * wanted[row] };
            }
        }
        matrix.factor();
        matrix.solve(&mut vector);
        assert!(vector.iter().zip(wanted).all(|(found, wanted)| (found - wanted).abs() < 1e-12));
    }
}
