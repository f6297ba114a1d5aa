//! Which balls the tethers hold in a step, and with what tension.

use core::ops::Range;

use super::rail;
use crate::Key;
use crate::body::Body;
use crate::contact::NOBODY;
use crate::walls::{End, Tether};

#[derive(Debug, Default)]
pub(crate) struct Ties {
    /// The keys of the tied balls, sorted, and their slots.
    pub keys: Vec<Key>,
    slots: Vec<u32>,
    /// By tether: the slots of its ends, its first ball's radius, and its tension.
    pub(super) ends: Vec<[u32; 2]>,
    pub radii: Vec<f32>,
    pub tensions: Vec<f32>,
    /// For each tether that is a rail: its ball's piece, and its ball's distance at the start or end of the step.
    pub spots: Vec<(u32, Option<f32>)>,
    /// Sorted pairs of a ball's slot and a tether on that ball, and of a mechanism and a tether on that mechanism.
    pub(super) by_ball: Vec<[u32; 2]>,
    pub(super) by_mechanism: Vec<[u32; 2]>,
    spare: Vec<Key>,
}

fn listed(list: &[[u32; 2]], owner: u32) -> Range<usize> {
    list.partition_point(|it| it[0] < owner)..list.partition_point(|it| it[0] <= owner)
}

impl Ties {
    /// Begins a step. Returns whether the set of tied balls has changed since the last step.
    pub fn begin(&mut self, tethers: &[Tether]) -> bool {
        core::mem::swap(&mut self.keys, &mut self.spare);
        self.keys.clear();
        self.keys.extend(tethers.iter().flat_map(Tether::balls));
        self.keys.sort_unstable();
        self.keys.dedup();
        for list in [&mut self.radii, &mut self.tensions] {
            list.clear();
            list.resize(tethers.len(), 0.0);
        }
        self.spots.clear();
        self.spots.resize(tethers.len(), (0, None));
        self.by_ball.clear();
        self.by_mechanism.clear();
        self.keys != self.spare
    }

    /// Finds the slots of the tied balls. A tether with a missing ball does nothing.
    pub fn find(&mut self, tethers: &[Tether], bodies: &mut [Body]) {
        self.slots.clear();
        self.slots.resize(self.keys.len(), NOBODY);
        for (slot, body) in (0..).zip(&*bodies) {
            if let Ok(rank) = self.keys.binary_search(&body.key) {
                self.slots[rank] = slot;
            }
        }
        self.ends.clear();
        self.ends.resize(tethers.len(), [NOBODY; 2]);
        let slot_of = |key: Key| self.keys.binary_search(&key).map_or(NOBODY, |it| self.slots[it]);
        for (rank, tether) in tethers.iter().enumerate() {
            if tether.balls().any(|key| slot_of(key) == NOBODY) {
                continue;
            }
            for (end, slot) in self.ends[rank].iter_mut().zip(tether.balls().map(slot_of)) {
                let body = &mut bodies[slot as usize];
                (*end, body.scratch.is_tied, body.state.in_island) = (slot, true, false);
                self.by_ball.push([slot, rank as u32]);
            }
            self.radii[rank] = bodies[self.ends[rank][0] as usize].properties.radius;
            self.tensions[rank] = tether.tension;
            if let End::Point { mechanism: Some(mechanism), .. } = tether.end {
                self.by_mechanism.push([mechanism, rank as u32]);
            } else if let End::Rail { ref rail, distance, piece } = tether.end {
                let spot =
                    rail::mount(rail, (distance, piece), &mut bodies[self.ends[rank][0] as usize]);
                self.spots[rank] = (spot.piece, Some(spot.distance as f32));
            }
        }
        self.by_ball.sort_unstable();
        self.by_mechanism.sort_unstable();
    }

    /// Records each ball's distance along its rail at the end of the step.
    pub fn conclude(&mut self, tethers: &[Tether], bodies: &[Body]) {
        for ((tether, ends), (piece, distance)) in
            tethers.iter().zip(&self.ends).zip(&mut self.spots)
        {
            if let Some((rail, body)) = tether.rail().zip(bodies.get(ends[0] as usize)) {
                let spot = rail.follow(*piece, body.state.exact_position());
                (*piece, *distance) =
                    (spot.piece, Some(spot.distance.clamp(0.0, rail.length()) as f32));
            }
        }
    }

    /// The range of a ball's entries in `by_ball`.
    pub(super) fn on_ball(&self, ball: u32) -> Range<usize> {
        listed(&self.by_ball, ball)
    }

    pub(super) fn on_mechanism(&self, mechanism: u32) -> Range<usize> {
        listed(&self.by_mechanism, mechanism)
    }
}
