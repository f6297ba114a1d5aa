//! A ball's path, as points to draw.

use bevy_ecs::prelude::*;
use carom_sim::event::Leg;
use carom_sim::step::BallRef;

use crate::dimension::{Linear, Vector32};

/// A curve gets a point at least this often, in seconds, and at most this many in a leg.
const SPACING: f64 = 1.0 / 60.0;
const MOST_SAMPLES: f64 = 64.0;

/// One ball's path in a [`Prediction`](crate::preview::Prediction) or a [`SnapshotRun`](crate::preview::SnapshotRun).
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct PredictedPath {
    /// The ball.
    pub ball: Entity,
    /// A line to draw: its centre now, at each impact and at the end of each step in which it moves.
    pub points: Vec<Vector32>,
    /// The time at which it reaches each point.
    pub times: Vec<f32>,
    /// The places in `points` at which it comes out of a portal. [`Self::lines`] heeds them.
    pub breaks: Vec<usize>,
    /// Where it is at the end.
    pub position: Vector32,
    /// Its velocity at the end.
    pub velocity: Vector32,
}

impl PredictedPath {
    /// The points up to a time, such as that of an impact or an entry.
    pub fn until(&self, time: f64) -> &[Vector32] {
        &self.points[..self.times.partition_point(|&reached| reached <= time as f32)]
    }

    /// The lines to draw: one, and another after each portal.
    pub fn lines(&self) -> impl Iterator<Item = &[Vector32]> {
        let breaks = self.breaks.iter().copied();
        let ends = breaks.clone().chain([self.points.len()]);
        [0].into_iter()
            .chain(breaks)
            .zip(ends)
            .filter_map(|(start, end)| self.points.get(start..end))
    }

    pub(super) fn start(ball: BallRef, time: f64) -> Self {
        let (key, position, velocity) = (ball.key(), ball.position(), ball.velocity());
        Self {
            ball: Entity::from_bits(key),
            points: vec![position],
            times: vec![time as f32],
            breaks: Vec::new(),
            position,
            velocity,
        }
    }

    /// Adds the step that the ball has just taken, from `start`.
    pub(super) fn extend(&mut self, ball: BallRef, legs: &[Leg], start: f64, dt: f64) {
        let ends = legs.iter().skip(1).map(|leg| leg.start).chain([dt]);
        let mut reached = self.position;
        for (leg, end) in legs.iter().zip(ends) {
            let length = end - leg.start;
            if leg.jumps {
                self.pass(start + leg.start, reached);
                self.breaks.push(self.points.len());
            }
            reached = leg.path.at(length).narrow();
            let samples = if leg.path.is_straight() {
                1.0
            } else {
                (length / SPACING).ceil().min(MOST_SAMPLES)
            };
            for time in (0..samples as u32).map(|sample| length * f64::from(sample) / samples) {
                self.pass(start + leg.start + time, leg.path.at(time).narrow());
            }
        }
        (self.position, self.velocity) = (ball.position(), ball.velocity());
        self.pass(start + dt, self.position);
    }

    fn pass(&mut self, time: f64, point: Vector32) {
        if self.points.last() != Some(&point) {
            self.points.push(point);
            self.times.push(time as f32);
        }
    }
}
