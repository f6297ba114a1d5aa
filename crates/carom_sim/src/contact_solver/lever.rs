//! A row whose second end is a mechanism.
//!
//! A mechanism is a solver body with one speed u, which is stored in the x of its velocity. Its point of contact moves
//! at `arm` × u, so an impulse P on the ball gives the mechanism −P·`arm`, and the row's mass is
//! 1 / (1/m + (`arm`·n)² / M).

use bevy_math::DVec2;

use super::{Mass, Rotor, Row, Unknown};
use crate::contact::friction_impulse;

#[derive(Clone, Copy, Debug, Default)]
pub struct LeverRow {
    pub row: Row,
    arm: DVec2,
    /// A limit on the friction impulse, however large the normal impulse is.
    pub most_grip: f64,
    /// The normal, friction (to the left of the normal) and rolling resistance impulses.
    impulses: [Unknown; 3],
}

impl LeverRow {
    pub fn new(row: Row, arm: DVec2) -> Self {
        Self { row, arm, most_grip: f64::INFINITY, ..Self::default() }
    }

    #[inline]
    fn push(&self, masses: &mut [Mass], impulse: DVec2) {
        let [a, b] = [self.row.a as usize, self.row.b as usize];
        masses[a].velocity += impulse * masses[a].inverse;
        masses[b].velocity.x -= impulse.dot(self.arm) * masses[b].inverse;
    }

    /// Begins a solve from the row's impulses.
    pub(super) fn restart(&mut self, masses: &mut [Mass], rotors: &mut [Rotor]) {
        let Row {
            a, normal, impulse, friction_impulse: friction, resistance_impulse: roll, ..
        } = self.row;
        self.impulses = [impulse, friction, roll].map(Unknown::guess);
        self.push(masses, normal * impulse + normal.perp() * friction);
        rotors[a as usize].rim += (roll - friction) * rotors[a as usize].inverse;
    }

    /// Tells `note` each change of an impulse, and the change of speed that it makes.
    #[inline]
    pub(super) fn sweep(
        &mut self,
        (masses, rotors): (&mut [Mass], &mut [Rotor]),
        beta: f64,
        mut note: impl FnMut(f64, f64),
    ) {
        let (row, arm) = (self.row, self.arm);
        let ([a, b], along) = ([row.a as usize, row.b as usize], row.normal.perp());
        let relative = |masses: &[Mass]| masses[a].velocity - arm * masses[b].velocity.x;
        let inverses = [row.normal, along]
            .map(|way| masses[a].inverse + masses[b].inverse * arm.dot(way) * arm.dot(way));
        if inverses[0] == 0.0 {
            return;
        }
        let lack = (row.least - relative(masses).dot(row.normal)) / inverses[0];
        let least = if row.pulls { f64::NEG_INFINITY } else { 0.0 };
        let change = self.impulses[0].advance(beta, |it| (it + lack).max(least));
        note(change, change * inverses[0]);
        self.push(masses, row.normal * change);
        let (rotor, press) = (&mut rotors[a], self.impulses[0].value.abs());
        if row.friction > 0.0 {
            let slip = relative(masses).dot(along) - rotor.rim - row.tangent_speed;
            let (inverse, most) =
                (inverses[1] + rotor.inverse, (row.friction * press).min(self.most_grip));
            let change =
                self.impulses[1].advance(beta, |it| friction_impulse(it - slip / inverse, most));
            note(change, change * inverse);
            self.push(masses, along * change);
            rotor.rim -= change * rotor.inverse;
        }
        if row.resistance > 0.0 {
            let (lack, most) =
                ((row.carried_rim - rotor.rim) / rotor.inverse, row.resistance * press);
            let change = self.impulses[2].advance(beta, |it| friction_impulse(it + lack, most));
            note(change, change * rotor.inverse);
            rotor.rim += change * rotor.inverse;
        }
        [self.row.impulse, self.row.friction_impulse, self.row.resistance_impulse] =
            self.impulses.map(|impulse| impulse.value);
    }
}
