//! The flight ahead, by the same steps as the flight itself.

use bevy_ecs::prelude::*;
use bevy_ecs::system::SystemParam;
use bevy_reflect::Reflect;
use carom_sim::body::BallKind;
use carom_sim::drive::Driver;
use carom_sim::fault::{Fault, non_negative};

use super::snapshot::{Prediction, Snapshot};
use crate::common::ball::Ball;
use crate::common::drive::{FlipperCoil, MovingWall, WallDrive};
use crate::common::projectile::Projectile;
use crate::common::settings::Clock;
use crate::common::spin::BallSpin;
use crate::common::surface::{BounceLayers, BounceMaterial};
use crate::dimension::Vector32;
use crate::sync::balls::BallView;
use crate::sync::looks::{Company, Look};
use crate::sync::mirror::{MirroredPoses, Parents};
use crate::sync::walls::WallIndex;

/// Which ball to look ahead for, and what to suppose.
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
    /// A ball in the world.
    pub fn of(ball: Entity) -> Self {
        Self {
            real: Some(ball),
            position: None,
            velocity: None,
            ..Self::imagined(Ball::default(), Vector32::ZERO, Vector32::ZERO)
        }
    }

    /// A ball as if it were spawned now. It is named [`Entity::PLACEHOLDER`].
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

    /// Supposes that it has this velocity, and is not stuck.
    #[must_use]
    pub fn with_velocity(self, velocity: Vector32) -> Self {
        Self { velocity: Some(velocity), ..self }
    }

    /// Supposes that it is here, and is not stuck.
    #[must_use]
    pub fn with_position(self, position: Vector32) -> Self {
        Self { position: Some(position), ..self }
    }

    /// Supposes that it has this spin.
    #[must_use]
    pub fn with_spin(self, spin: BallSpin) -> Self {
        Self { spin: Some(spin), ..self }
    }

    /// Supposes that it has these limits.
    #[must_use]
    pub fn with_projectile(self, projectile: Projectile) -> Self {
        Self { projectile: Some(projectile), ..self }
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

    /// Also gives the paths and the events of the balls that it strikes, and that those strike.
    #[must_use]
    pub fn with_other_balls(self) -> Self {
        Self { shows_others: true, is_alone: false, ..self }
    }

    /// Flies it as if there were no other ball. That costs less in a crowd, and is not the real flight.
    #[must_use]
    pub fn ignoring_other_balls(self) -> Self {
        Self { shows_others: false, is_alone: true, ..self }
    }

    /// Makes all this so in a snapshot, and returns the ball's name there.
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

/// Looks ahead along a ball's flight, from any system.
///
/// It takes the same steps with the same rounding, so it is the flight, bit for bit, while nothing
/// else changes the world. Walls move on as their drives and waypoints take them, and the other balls
/// fly too, as far as they can matter.
///
/// It reads the components of balls and walls. A system may write other entities' transforms beside
/// it, in a query with `Without<Ball>` and `Without<Wall>`. To write a ball or a wall, put the two
/// in a `ParamSet`.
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
        (&'static MovingWall, Option<&'static WallDrive>, Option<&'static FlipperCoil>),
    >,
}

impl PathPreview<'_, '_> {
    /// The next `seconds`, rounded up to whole steps, and at most 65,536 of them.
    ///
    /// # Errors
    /// If the entity is no ball, or a value is bad.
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
        // Any other ball can matter only by breaking a wall that one of these comes to.
        match fly(company)? {
            (_, true) if company < Company::Everybody && !preview.is_alone => {
                fly(Company::Everybody).map(|(prediction, _)| prediction)
            }
            (prediction, _) => Ok(prediction),
        }
    }

    /// An owned copy of every ball and wall, to play ahead in. What the step would leave out as bad
    /// input is left out of it too.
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
