//! Predicts a ball's flight, with the same steps as the real flight.

use bevy_ecs::prelude::*;
use bevy_ecs::system::SystemParam;
use bevy_reflect::Reflect;
use carom_sim::body::BallKind;
use carom_sim::drive::Driver;
use carom_sim::fault::{Fault, non_negative};

use super::snapshot::{Prediction, Snapshot};
use crate::common::ball::Ball;
use crate::common::drive::{FlipperCoil, LastCoil, MovingWall, WallDrive};
use crate::common::projectile::Projectile;
use crate::common::settings::Clock;
use crate::common::spin::BallSpin;
use crate::common::surface::{BounceLayers, BounceMaterial};
use crate::dimension::Vector32;
use crate::sync::balls::BallView;
use crate::sync::looks::{Company, Look};
use crate::sync::mirror::{MirroredPoses, Parents};
use crate::sync::walls::WallIndex;

/// A request for a prediction: which ball to predict, and which of its values to change first. The changes apply only
/// to the prediction.
#[derive(Clone, Copy, Debug, Reflect)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(not(dim3), type_path = "bevy_carom")]
#[cfg_attr(dim3, type_path = "bevy_carom3d")]
pub struct Preview {
    real: Option<Entity>,
    ball: Ball,
    material: Option<BounceMaterial>,
    layers: Option<BounceLayers>,
    position: Option<Vector32>,
    velocity: Option<Vector32>,
    spin: Option<BallSpin>,
    projectile: Option<Projectile>,
    shows_others: bool,
    is_alone: bool,
}

impl Preview {
    /// Predicts a ball that exists in the world.
    pub fn of(ball: Entity) -> Self {
        Self {
            real: Some(ball),
            position: None,
            velocity: None,
            ..Self::imagined(Ball::default(), Vector32::ZERO, Vector32::ZERO)
        }
    }

    /// Predicts a ball that does not exist, as if it were spawned now. In the results, its entity is
    /// [`Entity::PLACEHOLDER`].
    pub fn imagined(ball: Ball, position: Vector32, velocity: Vector32) -> Self {
        Self {
            real: None,
            ball,
            material: None,
            layers: None,
            position: Some(position),
            velocity: Some(velocity),
            spin: None,
            projectile: None,
            shows_others: false,
            is_alone: false,
        }
    }

    /// Predicts as if the ball had this velocity, and were not stuck.
    #[must_use]
    pub fn with_velocity(self, velocity: Vector32) -> Self {
        Self { velocity: Some(velocity), ..self }
    }

    /// Predicts as if the ball were at this position, and not stuck.
    #[must_use]
    pub fn with_position(self, position: Vector32) -> Self {
        Self { position: Some(position), ..self }
    }

    /// Predicts as if the ball had this spin.
    #[must_use]
    pub fn with_spin(self, spin: BallSpin) -> Self {
        Self { spin: Some(spin), ..self }
    }

    /// Predicts as if the ball were a projectile with these limits.
    #[must_use]
    pub fn with_projectile(self, projectile: Projectile) -> Self {
        Self { projectile: Some(projectile), ..self }
    }

    /// Predicts as if the ball had this material.
    #[must_use]
    pub fn with_material(self, material: BounceMaterial) -> Self {
        Self { material: Some(material), ..self }
    }

    /// Predicts as if the ball had these layers.
    #[must_use]
    pub fn with_layers(self, layers: BounceLayers) -> Self {
        Self { layers: Some(layers), ..self }
    }

    /// Also returns the paths and the events of the balls that this ball bounces off, and of those that they do.
    #[must_use]
    pub fn with_other_balls(self) -> Self {
        Self { shows_others: true, is_alone: false, ..self }
    }

    /// Predicts as if there were no other balls. This is faster when there are many balls, but may differ from the real
    /// flight.
    #[must_use]
    pub fn ignoring_other_balls(self) -> Self {
        Self { shows_others: false, is_alone: true, ..self }
    }

    /// Applies the changes to a snapshot, and returns the ball's entity in that snapshot.
    fn suppose(&self, snapshot: &mut Snapshot) -> Result<Entity, Fault> {
        let ball = self
            .real
            .map_or_else(|| snapshot.add_ball(self.ball, Vector32::ZERO, Vector32::ZERO), Ok)?;
        self.material.map_or(Ok(()), |material| snapshot.set_material(ball, material))?;
        self.spin.map_or(Ok(()), |spin| snapshot.set_spin(ball, spin))?;
        self.projectile.map_or(Ok(()), |limits| snapshot.set_projectile(ball, limits))?;
        self.layers.map_or(Ok(()), |layers| snapshot.set_layers(ball, layers))?;
        self.position.map_or(Ok(()), |position| snapshot.set_position(ball, position))?;
        self.velocity.map_or(Ok(()), |velocity| snapshot.set_velocity(ball, velocity))?;
        Ok(ball)
    }
}

/// A system parameter that predicts a ball's flight, from any system. Use it to draw an aim line.
///
/// It runs the same steps as the game, with the same rounding. So the prediction matches the real flight bit for bit,
/// as long as nothing else changes the world. Walls follow their drives and waypoints, and other balls move too if they
/// can affect the result.
///
/// It reads the components of balls and walls. The same system can still write the transforms of other entities, in a
/// query with `Without<Ball>` and `Without<Wall>`. To write a ball or a wall, put your query and the `PathPreview` in a
/// `ParamSet`.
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
    poses: MirroredPoses<'w, 's, Parents>,
    balls: Query<'w, 's, BallView>,
    drives: Query<
        'w,
        's,
        (
            &'static MovingWall,
            Option<&'static WallDrive>,
            Option<(&'static FlipperCoil, &'static LastCoil)>,
        ),
    >,
}

impl PathPreview<'_, '_> {
    /// Predicts the next `seconds`, rounded up to whole steps. It runs at most 65,536 steps.
    ///
    /// # Errors
    /// If the entity is not a ball, or a value is bad.
    pub fn predict(&self, preview: Preview, seconds: f32) -> Result<Prediction, Fault> {
        non_negative("duration", seconds)?;
        let look = self.look();
        let real = preview.real.map(|entity| {
            let view = self.balls.get(entity).map_err(|_| Fault::Missing("Ball"))?;
            view.read(&self.poses, &self.clock.settings())
        });
        let (kind, is_shot) = match real.transpose()? {
            Some(ball) => (ball.properties.kind, ball.state.limits.is_some()),
            None => (preview.ball.kind, false),
        };
        let company = match kind {
            _ if preview.is_alone => Company::Nobody,
            _ if is_shot || preview.projectile.is_some() => Company::Everybody,
            BallKind::Ghost => look.wall_movers(),
            _ => look.wall_movers().max(Company::Colliding),
        };
        let fly = |company: Company| {
            let mut snapshot = self.snapshot_of(company, preview.real);
            let subject = preview.suppose(&mut snapshot)?;
            let prediction = snapshot.trace_once(seconds, subject, preview.shows_others)?;
            Ok((prediction, snapshot.has_met_breakable()))
        };
        // A ball that was left out can matter only by breaking a wall that a simulated ball reaches.
        match fly(company)? {
            (_, true) if company < Company::Everybody && !preview.is_alone => {
                fly(Company::Everybody).map(|(prediction, _)| prediction)
            }
            (prediction, _) => Ok(prediction),
        }
    }

    /// Returns an owned copy of every ball and wall, which you can change and run. Bad input that the real step would
    /// leave out is left out of the copy too.
    pub fn snapshot(&self) -> Snapshot {
        self.snapshot_of(Company::Everybody, None)
    }

    fn look(&self) -> Look<'_> {
        let (index, clock) = (&*self.index, &self.clock);
        Look {
            index,
            clock,
            poses: &self.poses,
            balls: self.balls.as_readonly(),
            carriage: &index.acting,
        }
    }

    fn snapshot_of(&self, company: Company, subject: Option<Entity>) -> Snapshot {
        self.index.warn_if_early();
        let world = self.look().simulation((company, subject), |key| {
            let found = self.drives.get(Entity::from_bits(key)).ok();
            let mover = found.map(|(mover, ..)| mover.read());
            let drive =
                found.and_then(|(_, drive, coil)| drive.map(|drive| drive.next_orders(coil)));
            Driver { mover, drive, ..self.index.drivers.get(&key).cloned().unwrap_or_default() }
        });
        Snapshot::new(world, self.clock.settings(), &self.poses)
    }
}
