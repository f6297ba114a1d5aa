//! What a preview finds.

use bevy_ecs::entity::{EntityHashMap, EntityHashSet};
use bevy_ecs::prelude::*;
use bevy_math::Vec2;
use carom_sim::Key;
use carom_sim::event::{self, EventKind};
use carom_sim::flight::Pilot;

use crate::events::Timed;
use crate::prelude::*;

/// A curve gets a point at least this often, in seconds, and at most this many in a leg.
const SPACING: f64 = 1.0 / 60.0;
const MOST_SAMPLES: f64 = 64.0;

/// The flight ahead. Times are seconds from now.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Prediction {
    /// The path of the ball asked about, then those of the balls struck, in the order of striking.
    pub paths: Vec<PredictedPath>,
    /// The impacts of those balls, in time order.
    pub impacts: Vec<Bounced>,
    /// The sensors that they enter, in time order.
    pub entries: Vec<SensorEntered>,
}

/// One ball's part of a [`Prediction`].
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct PredictedPath {
    /// The ball.
    pub ball: Entity,
    /// A line to draw: its centre now, at each impact and at the end of each step in which it moves.
    pub points: Vec<Vec2>,
    /// The time at which it reaches each point.
    pub times: Vec<f32>,
    /// Where it is at the end.
    pub position: Vec2,
    /// Its velocity at the end.
    pub velocity: Vec2,
}

impl PredictedPath {
    /// The points up to a time, such as that of an impact or an entry.
    pub fn until(&self, time: f64) -> &[Vec2] {
        &self.points[..self.times.partition_point(|&reached| reached <= time as f32)]
    }

    fn pass(&mut self, time: f64, point: Vec2) {
        if self.points.last() != Some(&point) {
            self.points.push(point);
            self.times.push(time as f32);
        }
    }
}

pub(super) struct Recorder {
    paths: EntityHashMap<PredictedPath>,
    /// The ball asked about, then those that it has disturbed.
    involved: Vec<Entity>,
    all: Prediction,
}

impl Recorder {
    pub fn new(balls: &[carom_sim::ball::Ball], subject: Key) -> Self {
        let paths = balls.iter().map(|ball| {
            let (entity, position) = (Entity::from_bits(ball.key), ball.state.position);
            (
                entity,
                PredictedPath {
                    ball: entity,
                    points: vec![position],
                    times: vec![0.0],
                    position,
                    velocity: ball.state.velocity,
                },
            )
        });
        Self {
            paths: paths.collect(),
            involved: vec![Entity::from_bits(subject)],
            all: Prediction::default(),
        }
    }

    /// Takes a step's events and legs from the pilot. Returns how much is held.
    pub fn record(
        &mut self,
        pilot: &mut Pilot,
        balls: &[carom_sim::ball::Ball],
        start: f64,
        dt: f64,
    ) -> usize {
        event::sort(&mut pilot.events);
        for event in pilot.events.drain(..) {
            match event.kind {
                EventKind::Impact(impact) => {
                    self.all.impacts.push(Timed(&event, start).bounced(impact))
                }
                EventKind::Entered => self.all.entries.push(Timed(&event, start).entered()),
                _ => {}
            }
        }
        pilot.legs.sort_by_key(|leg| leg.ball);
        for legs in pilot.legs.chunk_by(|a, b| a.ball == b.ball) {
            let Some(path) = self.paths.get_mut(&Entity::from_bits(legs[0].ball)) else { continue };
            for (leg, end) in legs.iter().zip(legs.iter().skip(1).map(|leg| leg.start).chain([dt]))
            {
                let samples = if leg.path.is_straight() {
                    1.0
                } else {
                    ((end - leg.start) / SPACING).ceil().min(MOST_SAMPLES)
                };
                for time in (0..samples as u32)
                    .map(|sample| (end - leg.start) * f64::from(sample) / samples)
                {
                    path.pass(start + leg.start + time, leg.path.at(time).as_vec2());
                }
            }
        }
        pilot.legs.clear();
        let mut held = self.all.impacts.len();
        for ball in balls {
            if let Some(path) = self.paths.get_mut(&Entity::from_bits(ball.key)) {
                (path.position, path.velocity) = (ball.state.position, ball.state.velocity);
                path.pass(start + dt, ball.state.position);
                held += path.points.len();
            }
        }
        held
    }

    pub fn finish(mut self) -> Prediction {
        let mut known: EntityHashSet = self.involved.iter().copied().collect();
        // Impacts at one instant are listed by ball, not by cause, so each instant is gone over
        // until it adds nobody.
        for instant in self.all.impacts.chunk_by(|a, b| a.time == b.time) {
            let pairs = instant.iter().filter(|impact| impact.other_velocities.is_some());
            while let Some(impact) = pairs
                .clone()
                .find(|impact| known.contains(&impact.ball) != known.contains(&impact.other))
            {
                self.involved.extend(
                    [impact.ball, impact.other].into_iter().filter(|&ball| known.insert(ball)),
                );
            }
        }
        self.all
            .impacts
            .retain(|impact| known.contains(&impact.ball) || known.contains(&impact.other));
        self.all
            .entries
            .retain(|entry| known.contains(&entry.ball) || known.contains(&entry.sensor));
        self.all.paths = self.involved.iter().filter_map(|ball| self.paths.remove(ball)).collect();
        self.all
    }
}
