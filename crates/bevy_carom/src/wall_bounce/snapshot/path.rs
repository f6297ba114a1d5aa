//! A ball's path, as points to draw.

use bevy_ecs::prelude::*;
use bevy_reflect::Reflect;
use carom_sim::event::Leg;
use carom_sim::step::BallRef;

use crate::dimension::{Linear, Vector32};

/// A curved leg gets a point at least this often, in seconds, up to `MOST_SAMPLES` points.
const SPACING: f64 = 1.0 / 60.0;
const MOST_SAMPLES: f64 = 64.0;

/// One ball's path in a [`Prediction`](crate::preview::Prediction). Draw each of its [`lines`](Self::lines).
#[derive(Clone, Debug, PartialEq, Reflect)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(not(dim3), type_path = "bevy_carom")]
#[cfg_attr(dim3, type_path = "bevy_carom3d")]
#[non_exhaustive]
pub struct PredictedPath {
    /// The ball.
    pub ball: Entity,
    /// A line through the ball's centre: now, at each impact, and at the end of each step in which it moves.
    /// If the ball goes through a portal, this line ends there.
    pub points: Vec<Vector32>,
    /// The time at which the ball reaches each of `points`.
    pub times: Vec<f32>,
    /// The rest of the path: one more line after each portal.
    pub beyond: Vec<PathLine>,
    /// Where the ball is at the end.
    pub position: Vector32,
    /// The ball's velocity at the end.
    pub velocity: Vector32,
}

/// The part of a [`PredictedPath`] from the exit of one portal to the next portal.
#[derive(Clone, Debug, Default, PartialEq, Reflect)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(not(dim3), type_path = "bevy_carom")]
#[cfg_attr(dim3, type_path = "bevy_carom3d")]
#[non_exhaustive]
pub struct PathLine {
    /// A line through the ball's centre.
    pub points: Vec<Vector32>,
    /// The time at which the ball reaches each point.
    pub times: Vec<f32>,
}

fn reached_by<'a>(time: f64, points: &'a [Vector32], times: &[f32]) -> &'a [Vector32] {
    &points[..times.partition_point(|&reached| reached <= time as f32).min(points.len())]
}

impl PredictedPath {
    /// [`Self::points`] up to a time, such as that of an impact. Like them, it ends at the first portal.
    pub fn until(&self, time: f64) -> &[Vector32] {
        reached_by(time, &self.points, &self.times)
    }

    /// The lines to draw: one, and another after each portal.
    pub fn lines(&self) -> impl Iterator<Item = &[Vector32]> {
        self.lines_until(f64::INFINITY)
    }

    /// The lines to draw, up to a time.
    pub fn lines_until(&self, time: f64) -> impl Iterator<Item = &[Vector32]> {
        let rest = self.beyond.iter().map(move |line| reached_by(time, &line.points, &line.times));
        [self.until(time)].into_iter().chain(rest).take_while(|line| !line.is_empty())
    }

    pub(super) fn start(ball: BallRef, time: f64) -> Self {
        let (key, position, velocity) = (ball.key(), ball.position(), ball.velocity());
        Self {
            ball: Entity::from_bits(key),
            points: vec![position],
            times: vec![time as f32],
            beyond: Vec::new(),
            position,
            velocity,
        }
    }

    /// Adds the step that the ball has just taken, from `start`. Returns how many points that took.
    pub(super) fn extend(&mut self, ball: BallRef, legs: &[Leg], start: f64, dt: f64) -> usize {
        let ends = legs.iter().skip(1).map(|leg| leg.start).chain([dt]);
        let (mut reached, mut added) = (self.position, 0);
        for (leg, end) in legs.iter().zip(ends) {
            let length = end - leg.start;
            if leg.jumps {
                added += self.pass(start + leg.start, reached);
                self.beyond.push(PathLine::default());
            }
            reached = leg.path.at(length).narrow();
            let samples = if leg.path.is_straight() {
                1.0
            } else {
                (length / SPACING).ceil().min(MOST_SAMPLES)
            };
            for time in (0..samples as u32).map(|sample| length * f64::from(sample) / samples) {
                added += self.pass(start + leg.start + time, leg.path.at(time).narrow());
            }
        }
        (self.position, self.velocity) = (ball.position(), ball.velocity());
        added + self.pass(start + dt, self.position)
    }

    /// Adds a point to the last line, unless the ball has not moved. Returns how many points it added.
    fn pass(&mut self, time: f64, point: Vector32) -> usize {
        let (points, times) = match self.beyond.last_mut() {
            Some(line) => (&mut line.points, &mut line.times),
            None => (&mut self.points, &mut self.times),
        };
        let is_new = points.last() != Some(&point);
        if is_new {
            points.push(point);
            times.push(time as f32);
        }
        is_new.into()
    }
}
