//! The passes over one heap's rows.

use bevy_math::DVec2;

use super::{Heap, Member, Row};
use crate::contact::friction_impulse;
use crate::geometry::{Limit, project};

const SPEED_PASSES: u32 = 16;
const SHIFT_PASSES: u32 = 12;
/// In a large heap a pass overshoots each push between balls by this share. Weight then reaches the
/// floor in fewer passes, and the heap comes to rest sooner.
const OVERSHOOT: f64 = 0.7;
/// The share of an overlap that one pass mends.
const MENDED: f64 = 0.4;
/// The most by which last slice's pushes are scaled up.
const MOST_GROWTH: f64 = 1.5;
/// The share of a mended overlap that is taken from the lower ball and given to the upper, so
/// that overlap rises out of a deep heap and does not only spread.
const UPWARD_BIAS: f64 = 0.6;

impl Heap {
    /// Starts from the last pushes, all scaled by what fits best now: nothing once the floor is gone.
    pub(super) fn warm_start(&mut self) {
        let mut wanted = 0.0;
        for row in &self.rows {
            let (a, b) = (row.a as usize, row.b as usize);
            wanted += row.push
                * (row.least
                    - (self.members[a].velocity - self.members[b].velocity).dot(row.normal));
            self.members[a].shift += row.normal * row.push;
            self.members[b].shift -= row.normal * row.push;
        }
        let given: f64 = self
            .members
            .iter()
            .map(|member| member.shift.length_squared() * member.inverse_mass)
            .sum();
        let scale = if given > 0.0 { (wanted / given).clamp(0.0, MOST_GROWTH) } else { 0.0 };
        self.rows.iter_mut().for_each(|row| row.push *= scale);
        for member in &mut self.members {
            member.velocity += core::mem::take(&mut member.shift) * (member.inverse_mass * scale);
        }
    }

    pub(super) fn solve_speeds(&mut self) {
        let between_balls = 1.0 + OVERSHOOT * self.size();
        let members = &mut self.members[..];
        let apply = |members: &mut [Member], row: &Row, push: DVec2| {
            let (a, b) = (row.a as usize, row.b as usize);
            members[a].velocity += push * members[a].inverse_mass;
            members[b].velocity -= push * members[b].inverse_mass;
        };
        for _ in 0..SPEED_PASSES {
            for row in &mut self.rows {
                let parting = (members[row.a as usize].velocity - members[row.b as usize].velocity)
                    .dot(row.normal);
                let gain = row.mass * if row.b == 0 { 1.0 } else { between_balls };
                let more = ((row.least - parting) * gain).max(-row.push);
                row.push += more;
                apply(members, row, row.normal * more);
            }
            for footing in
                self.footings.iter_mut().filter(|footing| footing.material.friction > 0.0)
            {
                let row = &self.rows[footing.row as usize];
                let (along, grip) = (row.normal.perp(), footing.material.most_friction(row.push));
                let slip = members[row.a as usize].velocity.dot(along) - footing.belt;
                let rub = friction_impulse(footing.rub - slip * row.mass, grip);
                apply(members, row, along * (rub - footing.rub));
                footing.rub = rub;
            }
        }
    }

    pub(super) fn solve_shifts(&mut self, allowed: f64) {
        if self.rows.iter().all(|row| row.b == 0 || row.overlap <= allowed * row.reach) {
            return;
        }
        for _ in 0..SHIFT_PASSES {
            for row in &self.rows {
                let (a, b) = (row.a as usize, row.b as usize);
                let left = row.overlap
                    - allowed * row.reach
                    - (self.members[a].shift - self.members[b].shift).dot(row.normal);
                if left > 0.0 {
                    let rise = UPWARD_BIAS * self.up.dot(row.normal);
                    let (on_a, on_b) = (
                        self.members[a].inverse_mass * (1.0 + rise),
                        self.members[b].inverse_mass * (1.0 - rise),
                    );
                    let shift =
                        row.normal * (left * if b == 0 { 1.0 } else { MENDED } / (on_a + on_b));
                    self.members[a].shift += shift * on_a;
                    self.members[b].shift -= shift * on_b;
                }
            }
        }
    }

    /// The shift, kept within the `margin` in which walls were listed, and out of those walls.
    pub(super) fn safe_shift(&self, member: &Member, margin: f64) -> DVec2 {
        let limits =
            self.footings[member.walls.0 as usize..member.walls.1 as usize].iter().map(|footing| {
                let row = &self.rows[footing.row as usize];
                Limit { index: 0, normal: row.normal, least: row.overlap.min(0.0) }
            });
        project(member.shift.clamp_length_max(margin), limits)
            .map_or(DVec2::ZERO, |safe| safe.vector)
    }
}
