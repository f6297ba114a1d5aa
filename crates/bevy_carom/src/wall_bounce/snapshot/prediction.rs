//! What a preview, or a run of a snapshot, finds.

use bevy_ecs::entity::{EntityHashMap, EntityHashSet};
use bevy_ecs::prelude::*;
use bevy_reflect::Reflect;

use super::path::PredictedPath;
use crate::common::events::{
    BallCaptured, BallSpent, Bounced, ProjectileHit, SensorEntered, SnapshotEvent,
};

/// What will happen, as a [`PathPreview`](crate::preview::PathPreview) or a [`Snapshot`](crate::preview::Snapshot)
/// predicts it. Times are seconds from when the preview or the snapshot was made.
///
/// [`events`](Self::events) has the events, in time order. The lists after it each pick out one kind.
#[derive(Clone, Debug, Default, PartialEq, Reflect)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(not(dim3), type_path = "bevy_carom")]
#[cfg_attr(dim3, type_path = "bevy_carom3d")]
#[non_exhaustive]
pub struct Prediction {
    /// Why the prediction stopped.
    pub end: SnapshotEnd,
    /// In a preview, the first path is that of the ball that you asked about.
    /// [`with_other_balls`](crate::preview::Preview::with_other_balls) adds the balls that are struck, in the order
    /// of striking. A snapshot gives every ball's path after [`set_tracing`](crate::preview::Snapshot::set_tracing),
    /// and none before.
    pub paths: Vec<PredictedPath>,
    /// In a preview, the events of the balls in `paths`, and of mechanisms. In a snapshot, all events.
    pub events: Vec<SnapshotEvent>,
    /// The bounces.
    pub impacts: Vec<Bounced>,
    /// The entries into sensors and zones.
    pub entries: Vec<SensorEntered>,
    /// The captures by zones.
    pub captures: Vec<BallCaptured>,
    /// The projectiles that reach a limit.
    pub spent: Vec<BallSpent>,
    /// What projectiles hit. In a preview, only the projectiles in `paths`.
    pub hits: Vec<ProjectileHit>,
}

/// Why a [`Prediction`] stopped.
#[derive(Clone, Copy, Debug, Default, PartialEq, Reflect)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(not(dim3), type_path = "bevy_carom")]
#[cfg_attr(dim3, type_path = "bevy_carom3d")]
#[non_exhaustive]
pub enum SnapshotEnd {
    /// The seconds that you asked for have passed.
    #[default]
    Time,
    /// Every ball was at rest.
    Rest,
    /// This was the first event that your function chose.
    Event(SnapshotEvent),
    /// It had taken 65,536 steps, or held a million points and events. Run the snapshot again to go on.
    Limit,
}

impl Prediction {
    /// One ball's path, if it is in [`Self::paths`].
    pub fn path(&self, ball: Entity) -> Option<&PredictedPath> {
        self.paths.iter().find(|path| path.ball == ball)
    }
}

/// What a run records, before its events are listed by kind.
pub(super) struct Record {
    pub end: SnapshotEnd,
    pub paths: Vec<PredictedPath>,
    pub events: Vec<SnapshotEvent>,
}

impl Record {
    pub fn into_prediction(self) -> Prediction {
        let Self { end, paths, events } = self;
        let mut all = Prediction { end, paths, events, ..Prediction::default() };
        for &event in &all.events {
            match event {
                SnapshotEvent::Bounced(impact) => all.impacts.push(impact),
                SnapshotEvent::SensorEntered(entry) => all.entries.push(entry),
                SnapshotEvent::BallCaptured(capture) => all.captures.push(capture),
                SnapshotEvent::BallSpent(spent) => all.spent.push(spent),
                SnapshotEvent::ProjectileHit(hit) => all.hits.push(hit),
                _ => {}
            }
        }
        all
    }

    /// Keeps only what happens to `subject`. With `others`, also keeps the balls that it sets moving.
    pub fn narrowed_to(mut self, subject: Entity, others: bool) -> Self {
        let mut involved = vec![subject];
        let mut known: EntityHashSet = involved.iter().copied().collect();
        let between_balls = self.events.iter().filter_map(|event| match event {
            SnapshotEvent::Bounced(impact) if impact.other_velocities.is_some() => Some(impact),
            _ => None,
        });
        let pairs: Vec<&Bounced> = if others { between_balls.collect() } else { Vec::new() };
        // Impacts at one instant come in any order, so search them again after each ball that is added.
        for instant in pairs.chunk_by(|a, b| a.time == b.time) {
            while let Some(impact) = instant
                .iter()
                .find(|impact| known.contains(&impact.ball) != known.contains(&impact.other))
            {
                involved.extend(
                    [impact.ball, impact.other].into_iter().filter(|&ball| known.insert(ball)),
                );
            }
        }
        self.events.retain(|event| {
            event.balls().is_none_or(|both| both.iter().any(|ball| known.contains(ball)))
        });
        let mut paths: EntityHashMap<PredictedPath> =
            self.paths.into_iter().map(|path| (path.ball, path)).collect();
        let paths = involved.iter().filter_map(|ball| paths.remove(ball)).collect();
        Self { paths, ..self }
    }
}
