//! Aiming at moving targets. This is what [`TargetLeadPlugin`](crate::plugins::TargetLeadPlugin) does.
//!
//! A [`Gun`] describes a weapon and its bullet. Put it in a [`TargetLead`], and each step writes a [`LeadSolution`] that
//! says where to aim. A [`Turret`] turns towards that aim, and a [`TargetPicker`] chooses the target. To solve one shot at
//! once, use the system parameter [`LeadQuery`].
//!
//! ```
//! # use bevy::prelude::*;
//! # use bevy_carom::prelude::*;
//! fn arm(duck: Entity, mut commands: Commands) {
//!     commands.spawn(TargetLead::new(duck, Gun::new(250.0)));
//! }
//!
//! fn fire(gun: Single<(&TargetLead, &LeadSolution)>, mut commands: Commands) {
//!     let (lead, solution) = *gun;
//!     if let Ok(shot) = solution.shot {
//!         commands.spawn(lead.gun.fire(&shot));
//!     }
//! }
//! ```

pub use crate::target_lead::{
    Gun, GunPace, Intercept, LeadQuery, LeadSolution, NoIntercept, NoInterceptReason, Shooter,
    ShotArc, TargetChoice, TargetLead, TargetMotion, TargetPicker, Targetable, Turret,
    VelocityFrom, WatchedMotion,
};
