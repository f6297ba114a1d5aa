//! A gun that follows its entity.

use bevy_ecs::entity::MapEntities;
use bevy_ecs::prelude::*;
use bevy_reflect::prelude::*;
use bevy_transform::components::Transform;

use super::gun::Gun;
use super::shortcut::PlainGun;
use super::solution::LeadSolution;

/// Aims a gun, at this entity's place, at a target. The answer is in [`LeadSolution`] each step.
///
/// Fire it from a fixed step: the solution is for the world as the last step left it, which is how
/// the next `FixedUpdate` finds it.
#[derive(Component, MapEntities, Clone, Copy, Debug, Default, PartialEq, Reflect)]
#[require(Transform, LeadSolution, PlainGun)]
#[reflect(Component, Default)]
#[type_path = "bevy_carom"]
#[non_exhaustive]
pub struct TargetLead {
    /// What to hit. A [`TargetPicker`](crate::TargetPicker) sets it for you.
    #[entities]
    pub target: Option<Entity>,
    /// The gun.
    pub gun: Gun,
}

impl TargetLead {
    /// Aims a gun, or a bullet of this speed, at `target`.
    pub fn new(target: Entity, gun: impl Into<Gun>) -> Self {
        Self { target: Some(target), gun: gun.into() }
    }

    /// A gun with no target yet.
    pub fn unaimed(gun: impl Into<Gun>) -> Self {
        Self { target: None, gun: gun.into() }
    }
}
