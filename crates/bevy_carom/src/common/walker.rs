use core::f32::consts::FRAC_PI_2;

use bevy_ecs::entity::MapEntities;
use bevy_ecs::prelude::*;
use bevy_reflect::prelude::*;
use carom_sim::body::{Footing, Gait, Walk};
use carom_sim::fault::{Fault, bounded_vector};

use crate::dimension::Vector32;

/// Lets you steer a ball as a character, by giving it a velocity to keep. The ball slides along walls, packs together
/// with other balls, and is carried by what it stands on.
///
/// You can write this component from any schedule. Its values apply until you write it again.
///
/// ```
/// # use bevy::prelude::*;
/// # use bevy_carom::prelude::*;
/// use bevy_carom::balls::WalkerContacts;
///
/// let zombie = (Ball::new(10.0).solid(), BallWalker::new(Vec2::new(60.0, 0.0)));
/// let hero = (Ball::new(14.0), BallWalker::default().falling());
///
/// fn run_and_jump(hero: Single<(&mut BallWalker, &WalkerContacts, &mut BallVelocity)>) {
///     let (mut walker, contacts, mut velocity) = hero.into_inner();
///     walker.velocity.x = 200.0;
///     if contacts.is_on_ground() {
///         velocity.y = 500.0;
///     }
/// }
/// ```
#[derive(Component, Clone, Copy, Debug, PartialEq, Reflect)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(default, deny_unknown_fields)
)]
#[require(WalkerContacts)]
#[reflect(Component, Default)]
#[cfg_attr(not(dim3), type_path = "bevy_carom")]
#[cfg_attr(dim3, type_path = "bevy_carom3d")]
#[non_exhaustive]
pub struct BallWalker {
    /// The wanted velocity, relative to whatever carries the walker, in world units per second. Zero by default.
    pub velocity: Vector32,
    /// If true, physics controls the motion along the direction of gravity, so the walker can fall and jump. If false,
    /// the default, the walker has no gravity.
    pub falls: bool,
    /// The steepest slope that a falling walker can stand on, in radians. 0.8, about 46°, by default.
    pub steepest_slope: f32,
}

impl Default for BallWalker {
    fn default() -> Self {
        Self::new(Vector32::ZERO)
    }
}

impl BallWalker {
    /// A walker that is steered on every axis, as in a game that is seen from above.
    pub const fn new(velocity: Vector32) -> Self {
        Self { velocity, falls: false, steepest_slope: 0.8 }
    }

    /// Sets [`Self::falls`]. Such a walker does not bounce, unless it is given a
    /// [`BounceMaterial`](crate::surfaces::BounceMaterial).
    #[must_use]
    pub const fn falling(self) -> Self {
        Self { falls: true, ..self }
    }

    /// Sets [`Self::steepest_slope`].
    #[must_use]
    pub const fn with_steepest_slope(self, steepest_slope: f32) -> Self {
        Self { steepest_slope, ..self }
    }

    #[inline]
    pub(crate) fn gait(&self) -> Result<Gait, Fault> {
        bounded_vector("walker's velocity", self.velocity)?;
        let gait = Gait { falls: self.falls, steepest: self.steepest_slope };
        let is_sound = (0.0..=FRAC_PI_2).contains(&self.steepest_slope);
        is_sound.then_some(gait).ok_or(Fault::OutOfRange("steepest slope"))
    }
}

/// Something that a walker touches.
#[derive(MapEntities, Clone, Copy, Debug, PartialEq, Reflect)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(not(dim3), type_path = "bevy_carom")]
#[cfg_attr(dim3, type_path = "bevy_carom3d")]
#[non_exhaustive]
pub struct WalkerContact {
    /// The wall or the ball.
    #[entities]
    pub entity: Entity,
    /// The unit normal of the touched surface, pointing towards the walker.
    pub normal: Vector32,
    /// The velocity of the touched surface at the contact.
    pub velocity: Vector32,
    /// True if the walker [falls](BallWalker::falls), and this surface is flat enough to stand on.
    pub is_ground: bool,
}

/// The walls that a [`BallWalker`] touches, and the balls that it stands on, as of the last step. Carom adds this
/// component for you.
#[derive(Component, MapEntities, Clone, Debug, Default, PartialEq, Reflect)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[reflect(Component, Default)]
#[cfg_attr(not(dim3), type_path = "bevy_carom")]
#[cfg_attr(dim3, type_path = "bevy_carom3d")]
pub struct WalkerContacts {
    #[entities]
    contacts: Vec<WalkerContact>,
    /// The velocity of what carries the walker, or of what carried it when it left the ground.
    carried: Vector32,
}

impl WalkerContacts {
    /// Whether the walker stands or walks on something.
    pub fn is_on_ground(&self) -> bool {
        self.ground().is_some()
    }

    /// What the walker stands or walks on. If it stands on two things, this is one of them.
    pub fn ground(&self) -> Option<&WalkerContact> {
        self.iter().find(|contact| contact.is_ground)
    }

    /// All contacts, including side walls and ceilings.
    pub fn iter(&self) -> impl Iterator<Item = &WalkerContact> {
        self.contacts.iter()
    }

    /// Copies into `walk` what the next step needs from the last step.
    #[inline]
    pub(crate) fn load_into(&self, walk: &mut Walk) {
        // A corrupt save file could hold any value.
        let is_sound = bounded_vector("velocity", self.carried).is_ok();
        (walk.carried, walk.is_on_ground) =
            (if is_sound { self.carried } else { Vector32::ZERO }, self.is_on_ground());
    }

    pub(crate) fn follow(own: &mut Mut<Self>, walk: &Walk) {
        let contact = |&Footing { other, normal, velocity, is_ground, .. }: &Footing| {
            WalkerContact { entity: Entity::from_bits(other), normal, velocity, is_ground }
        };
        let contacts = walk.footings.iter().map(contact);
        if own.carried != walk.carried || !own.contacts.iter().copied().eq(contacts.clone()) {
            own.carried = walk.carried;
            own.contacts.clear();
            own.contacts.extend(contacts);
        }
    }
}
