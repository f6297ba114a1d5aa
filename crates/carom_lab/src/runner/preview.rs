//! Flies a scenario ahead in a snapshot.

use bevy_ecs::system::RunSystemOnce;

use super::Vector32;
use super::carom::events::Fault;
use super::carom::prelude::*;
use super::carom::preview::Snapshot;
use super::scenario::Scenario;
use super::world::Lab;
use crate::BadScenario;

/// Where the file's steps will leave each ball.
pub fn fly_ahead(lab: &mut Lab, scenario: &Scenario) -> Result<Vec<Vector32>, BadScenario> {
    let taken = lab.app.world_mut().run_system_once(|preview: PathPreview| preview.snapshot());
    let snapshot = taken.map_err(|error| BadScenario::new("preview", error))?;
    play(snapshot, lab, scenario).map_err(|fault| BadScenario::new("preview", fault))
}

fn play(mut snapshot: Snapshot, lab: &Lab, scenario: &Scenario) -> Result<Vec<Vector32>, Fault> {
    let dt = snapshot.timestep();
    for step in 1..=scenario.steps.0 {
        for (spec, &wall) in scenario.walls.iter().zip(&lab.walls).filter(|(spec, _)| spec.moves())
        {
            snapshot.set_transform(wall, spec.transform(f64::from(step) * dt))?;
        }
        for (spec, &ball) in scenario.balls.iter().zip(&lab.balls) {
            let seen = snapshot.ball(ball)?;
            if let Some(velocity) = spec.steer(seen.position).filter(|_| seen.is_in_play) {
                snapshot.steer(ball, velocity)?;
            }
        }
        snapshot.run_for(dt as f32)?;
    }
    lab.balls.iter().map(|&ball| Ok(snapshot.ball(ball)?.position)).collect()
}
