//! The pushes of one round.

use super::{Cluster, Row, Touch};
use crate::crowd::Crowd;
use crate::flight::Body;

/// Passes of the solver over the pushes of one round.
const PASSES: u64 = 128;
/// The solver stops when no push changes a speed by more than this share of the fastest approach.
const SOLVED: f64 = 1.0e-10;

impl Crowd {
    #[inline]
    fn inverse_masses(&self, touch: &Touch) -> [f64; 2] {
        [touch.a, touch.b]
            .map(|ball| self.bodies.get(ball as usize).map_or(0.0, Body::inverse_mass))
    }

    #[inline]
    fn apply(&mut self, touch: &Touch, push: f64) {
        for (ball, push) in [(touch.a, push), (touch.b, -push)] {
            if let Some(body) = self.bodies.get_mut(ball as usize) {
                body.path.velocity += touch.normal * (push * body.inverse_mass());
            }
        }
    }

    /// Finds and applies the pushes that stop every row, by projected Gauss-Seidel.
    pub(super) fn stop_approaches(&mut self, cluster: &mut Cluster) {
        let fastest = cluster.rows.iter().fold(0.0, |most: f64, row| most.max(row.closing));
        for _ in 0..PASSES {
            let mut largest: f64 = 0.0;
            for rank in 0..cluster.rows.len() {
                let Row { touch, push, .. } = cluster.rows[rank];
                let [a, b] = self.inverse_masses(&touch);
                let more = (self.closing(cluster, &touch) / (a + b)).max(-push);
                cluster.rows[rank].push += more;
                self.apply(&touch, more);
                largest = largest.max(more.abs() * (a + b));
            }
            self.spend(cluster.rows.len() as u64);
            if cluster.rows.len() == 1 || largest <= SOLVED * fastest || self.work_left == 0 {
                break;
            }
        }
    }

    /// Adds the rebound. Its size is set by energy, so a solve that was cut short gains none.
    pub(super) fn give_back(&mut self, cluster: &mut Cluster) {
        let mut scale = 1.0;
        let mut most = f64::INFINITY;
        if cluster.rows.len() > 1 {
            // Twice the energy that pushes take is their sum against the speeds before and after.
            let taken = |crowd: &Self, cluster: &Cluster, push: &dyn Fn(&Row) -> f64| -> [f64; 2] {
                cluster.rows.iter().fold([0.0; 2], |[before, after], row| {
                    [
                        before + push(row) * row.closing,
                        after + push(row) * crowd.closing(cluster, &row.touch),
                    ]
                })
            };
            let [before, after] = taken(self, cluster, &|row| row.push);
            scale = if before > after { (before / (before - after)).clamp(0.0, 2.0) } else { 0.0 };
            let (least, liveliest) =
                cluster.rows.iter().fold((most, 0.0_f64), |(least, most), row| {
                    (least.min(row.touch.restitution), most.max(row.touch.restitution))
                });
            if least < liveliest && liveliest <= 1.0 {
                let trial = |row: &Row| row.push * (scale * (1.0 + row.touch.restitution) - 1.0);
                cluster.rows.iter().for_each(|row| self.apply(&row.touch, trial(row)));
                let [before, after] = taken(self, cluster, &|row| row.push + trial(row));
                cluster.rows.iter().for_each(|row| self.apply(&row.touch, -trial(row)));
                most = if before + after < 0.0 { least } else { most };
            }
        }
        for row in &mut cluster.rows {
            let total = row.push * scale * (1.0 + row.touch.restitution.min(most));
            self.apply(&row.touch, total - row.push);
            row.push = total;
        }
    }
}
