//! What a preview finds.

use bevy_ecs::entity::{EntityHashMap, EntityHashSet};
use bevy_ecs::prelude::*;

use crate::common::events::{
    BallCaptured, BallSpent, Bounced, ProjectileHit, SensorEntered, SnapshotEvent,
};
use crate::wall_bounce::snapshot::{PredictedPath, SnapshotRun};

/// The flight ahead. Times are seconds from now.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Prediction {
    /// The path of the ball asked about. [With other balls](crate::preview::Preview::with_other_balls), those that
    /// are struck follow, in the order of striking.
    pub paths: Vec<PredictedPath>,
    /// The impacts of those balls, in time order.
    pub impacts: Vec<Bounced>,
    /// The sensors and zones that they enter, in time order.
    pub entries: Vec<SensorEntered>,
    /// The captures among them, in time order.
    pub captures: Vec<BallCaptured>,
    /// Those that are spent, in time order.
    pub spent: Vec<BallSpent>,
    /// The hits of those that are projectiles, in time order.
    pub hits: Vec<ProjectileHit>,
}

impl Prediction {
    /// The part of a run that is one ball's, and with `others`, that follows from it.
    pub(super) fn of(run: SnapshotRun, subject: Entity, others: bool) -> Self {
        let mut all = Self::default();
        for event in run.events {
            match event {
                SnapshotEvent::Bounced(impact) => all.impacts.push(impact),
                SnapshotEvent::SensorEntered(entry) => all.entries.push(entry),
                SnapshotEvent::BallCaptured(capture) => all.captures.push(capture),
                SnapshotEvent::BallSpent(spent) => all.spent.push(spent),
                SnapshotEvent::ProjectileHit(hit) => all.hits.push(hit),
                _ => {}
            }
        }
        let mut involved = vec![subject];
        let mut known: EntityHashSet = involved.iter().copied().collect();
        // Of the impacts at one instant, any may be the one that reaches a known ball.
        for instant in all.impacts.chunk_by(|a, b| a.time == b.time).filter(|_| others) {
            let pairs = instant.iter().filter(|impact| impact.other_velocities.is_some());
            while let Some(impact) = pairs
                .clone()
                .find(|impact| known.contains(&impact.ball) != known.contains(&impact.other))
            {
                involved.extend(
                    [impact.ball, impact.other].into_iter().filter(|&ball| known.insert(ball)),
                );
            }
        }
        all.impacts.retain(|impact| known.contains(&impact.ball) || known.contains(&impact.other));
        all.entries.retain(|entry| known.contains(&entry.ball) || known.contains(&entry.sensor));
        all.captures.retain(|capture| known.contains(&capture.ball));
        all.hits.retain(|hit| known.contains(&hit.ball));
        all.spent.retain(|spent| known.contains(&spent.ball));
        let mut paths: EntityHashMap<PredictedPath> =
            run.paths.into_iter().map(|path| (path.ball, path)).collect();
        all.paths = involved.iter().filter_map(|ball| paths.remove(ball)).collect();
        all
    }
}
