//! The flight ahead, by the same steps as the flight itself.

mod movers;
mod prediction;

pub use prediction::{PredictedPath, Prediction};

use bevy_ecs::prelude::*;
use bevy_ecs::system::SystemParam;
use bevy_math::Vec2;
use carom_sim::crowd::Crowd;
use carom_sim::fault::{bounded_vector, non_negative};
use carom_sim::flight::{Pilot, StepContext};
use carom_sim::walls::Walls;

use super::BallView;
use crate::pose::Poses;
use crate::prelude::*;
use crate::settings::Clock;
use crate::walls::WallIndex;
use movers::{MoverData, Movers};
use prediction::Recorder;

/// A preview ends after this many steps, about 17 minutes at 64 Hz,
const MOST_STEPS: f64 = 65_536.0;
/// or once it holds this many points.
const MOST_POINTS: usize = 1 << 20;

/// Which ball to look ahead for, and what to suppose.
#[derive(Clone, Copy, Debug)]
pub struct Preview {
    real: Option<Entity>,
    ball: Ball,
    material: Option<BounceMaterial>,
    layers: Option<BounceLayers>,
    position: Option<Vec2>,
    velocity: Option<Vec2>,
    with_others: bool,
}

impl Preview {
    /// A ball in the world.
    pub fn of(ball: Entity) -> Self {
        Self {
            real: Some(ball),
            position: None,
            velocity: None,
            ..Self::imagined(Ball::default(), Vec2::ZERO, Vec2::ZERO)
        }
    }

    /// A ball as if it were spawned now. It is named [`Entity::PLACEHOLDER`].
    pub fn imagined(ball: Ball, position: Vec2, velocity: Vec2) -> Self {
        Self {
            real: None,
            ball,
            material: None,
            layers: None,
            position: Some(position),
            velocity: Some(velocity),
            with_others: false,
        }
    }

    /// Supposes that it has this velocity, and is not stuck.
    #[must_use]
    pub fn with_velocity(self, velocity: Vec2) -> Self {
        Self { velocity: Some(velocity), ..self }
    }

    /// Supposes that it is here, and is not stuck.
    #[must_use]
    pub fn with_position(self, position: Vec2) -> Self {
        Self { position: Some(position), ..self }
    }

    /// Supposes that it has this material.
    #[must_use]
    pub fn with_material(self, material: BounceMaterial) -> Self {
        Self { material: Some(material), ..self }
    }

    /// Supposes that it has these layers.
    #[must_use]
    pub fn with_layers(self, layers: BounceLayers) -> Self {
        Self { layers: Some(layers), ..self }
    }

    /// Flies every solid and sensor ball along with it, and gives the paths of those that it
    /// strikes, and that they strike.
    #[must_use]
    pub fn with_other_balls(self) -> Self {
        Self { with_others: true, ..self }
    }
}

/// Looks ahead along a ball's flight, from any system.
///
/// It takes the same steps with the same rounding, so it is the flight, bit for bit, while nothing
/// else changes the world. Walls with a [`WallDrive`] move on; other walls stay as they are.
///
/// It reads `Transform` and the components of balls and walls. A system that also writes one of
/// those puts the two in a `ParamSet`.
///
/// ```
/// # use bevy::prelude::*;
/// # use bevy_carom::prelude::*;
/// fn aim(cue_ball: Single<Entity, With<Ball>>, preview: PathPreview) -> Result {
///     let shot = Preview::of(*cue_ball).with_velocity(Vec2::new(600.0, 20.0)).with_other_balls();
///     for path in preview.predict(shot, 2.0)?.paths {
///         println!("{} passes {:?}", path.ball, path.points);
///     }
///     Ok(())
/// }
/// ```
#[derive(SystemParam)]
pub struct PathPreview<'w, 's> {
    index: Res<'w, WallIndex>,
    clock: Clock<'w>,
    poses: Poses<'w, 's>,
    balls: Query<'w, 's, BallView>,
    movers: MoverData<'w, 's>,
}

impl PathPreview<'_, '_> {
    /// The next `seconds`, rounded up to whole steps, and at most 65,536 of them.
    ///
    /// # Errors
    /// If the entity is no ball, or a value is bad.
    pub fn predict(&self, preview: Preview, seconds: f32) -> Result<Prediction, Fault> {
        non_negative("duration", seconds)?;
        let (dt, gravity) = (self.clock.next_step(), self.clock.settings().gravity);
        let subject = self.subject(&preview, gravity)?;
        let mut balls = vec![subject.clone()];
        if preview.with_others && subject.properties.kind != BallKind::Ghost {
            let others = self.balls.iter().filter(|view| {
                view.ball.kind != BallKind::Ghost && Some(view.entity) != preview.real
            });
            balls.extend(others.filter_map(|view| view.read(&self.poses, gravity).ok()));
            balls.sort_unstable_by_key(|ball| (ball.order, Entity::from_bits(ball.key)));
        }
        balls.iter_mut().for_each(|ball| ball.traced = true);

        let mut recorder = Recorder::new(&balls, subject.key);
        let mut movers = Movers::new(&self.movers, &self.index);
        let (mut pilot, mut crowd) = (Pilot::default(), Crowd::default());
        // The slack keeps a whole number of steps, given in f32, from rounding up to one more.
        let steps = (f64::from(seconds) / dt * (1.0 - 1.0e-6)).ceil().min(MOST_STEPS) as u32;
        for step in 0..steps {
            let was_still = balls.iter().all(|ball| ball.state.velocity == Vec2::ZERO);
            let before = (was_still && !movers.has_drives()).then(|| balls.clone());
            let moving = movers.advance(&self.movers, &self.poses, dt);
            let context = StepContext {
                walls: Walls { moving, ..self.index.walls() },
                ..self.clock.context(&self.index, dt)
            };
            let alone = (subject.properties.kind == BallKind::Ghost)
                .then(|| pilot.fly_alone(&context, &balls[0]))
                .flatten();
            if let Some(state) = alone {
                balls[0].state = state;
            } else {
                crowd.keep(&[]);
                crowd.join(balls.len(), balls.iter().cloned());
                crowd.step(&context, &mut pilot);
                for (ball, seat) in balls.iter_mut().zip(0..) {
                    let outcome = crowd.outcome(seat);
                    ball.state = outcome.with_links(outcome.links.into());
                }
            }
            // After the first step, in which walls may still sweep, such a step is the last to differ.
            let has_ended = step > 0 && pilot.events.is_empty() && before.as_ref() == Some(&balls);
            if recorder.record(&mut pilot, &balls, f64::from(step) * dt, dt) > MOST_POINTS
                || has_ended
            {
                break;
            }
        }
        Ok(recorder.finish())
    }

    fn subject(&self, preview: &Preview, gravity: Vec2) -> Result<carom_sim::ball::Ball, Fault> {
        let mut ball = match preview.real {
            Some(entity) => self
                .balls
                .get(entity)
                .map_err(|_| Fault::Missing("Ball"))?
                .read(&self.poses, gravity)?,
            None => carom_sim::ball::Ball {
                key: Entity::PLACEHOLDER.to_bits(),
                order: u64::MAX,
                properties: preview.ball.properties(None, None, gravity)?,
                state: carom_sim::ball::State::default(),
                traced: true,
            },
        };
        if let Some(material) = preview.material {
            material.check()?;
            ball.properties.restitution = material.restitution;
        }
        if preview.layers.is_some() {
            ball.properties.layers = BounceLayers::of(preview.layers.as_ref());
        }
        let state = &mut ball.state;
        for (name, supposed, value) in [
            ("position", preview.position, &mut state.position),
            ("velocity", preview.velocity, &mut state.velocity),
        ] {
            if let Some(supposed) = supposed {
                bounded_vector(name, supposed)?;
                (*value, state.anchor) = (supposed, None);
            }
        }
        Ok(ball)
    }
}
