//! A gun that follows its entity.

use bevy_ecs::change_detection::Tick;
use bevy_ecs::entity::MapEntities;
use bevy_ecs::prelude::*;
use bevy_reflect::prelude::*;
use bevy_transform::components::Transform;

use super::gun::{Gun, GunPace};
use super::solution::LeadSolution;

/// Aims a gun at a target, from this entity's position. Each step writes the result to [`LeadSolution`].
///
/// Fire the gun from a fixed step. The solution is for the world at the end of the last step, and that is the world
/// that the next `FixedUpdate` sees.
#[derive(Component, MapEntities, Clone, Copy, Debug, Default, PartialEq, Reflect)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(default, deny_unknown_fields)
)]
#[require(Transform, LeadSolution, PlainGun)]
#[reflect(Component, Default)]
#[cfg_attr(not(dim3), type_path = "bevy_carom")]
#[cfg_attr(dim3, type_path = "bevy_carom3d")]
#[non_exhaustive]
pub struct TargetLead {
    /// The entity to hit. A [`TargetPicker`](crate::guns::TargetPicker) can set this for you.
    #[entities]
    pub target: Option<Entity>,
    /// The gun.
    pub gun: Gun,
}

impl TargetLead {
    /// Aims a gun at `target`. In place of a `Gun`, you can pass just the bullet's speed.
    pub fn new(target: Entity, gun: impl Into<Gun>) -> Self {
        Self { target: Some(target), gun: gun.into() }
    }

    /// A gun with no target yet.
    pub fn unaimed(gun: impl Into<Gun>) -> Self {
        Self { target: None, gun: gun.into() }
    }
}

/// A small copy of a [`TargetLead`] whose gun uses no options, so that a step need not read the whole `Gun`.
#[derive(Component, Clone, Copy, Default)]
pub(super) struct PlainGun {
    /// Also `None` if the gun is not plain.
    pub target: Option<Entity>,
    pub speed: f32,
    pub heeds_walls: bool,
    /// The gun's change tick when this copy was made. A `Changed` filter would miss an edit made while the gun is
    /// disabled.
    copied: Option<Tick>,
}

impl PlainGun {
    #[inline(always)]
    pub fn follow(&mut self, aim: &Ref<TargetLead>) {
        if self.copied != Some(aim.last_changed()) {
            *self = Self { copied: Some(aim.last_changed()), ..Self::of(aim) };
        }
    }

    fn of(&TargetLead { target, gun }: &TargetLead) -> Self {
        let GunPace::Speed(speed) = gun.pace else { return Self::default() };
        let heeds_walls = gun.banks.is_some();
        let plain = Gun { banks: heeds_walls.then_some(0), ..Gun::new(speed) };
        Self { target: target.filter(|_| gun == plain), speed, heeds_walls, copied: None }
    }
}
