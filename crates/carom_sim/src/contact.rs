//! Finding what a ball touches, and the laws of a contact. Nothing here changes a ball or sends an
//! event.

#[cfg_attr(dim3, path = "contact/bend_3d.rs")]
mod bend;
mod constraint;
mod find;
mod growing;
mod mask;
mod material;
pub mod pair;
mod sweep;
mod view;
mod wall;

pub use constraint::{Constraint, NOBODY};
pub use find::{BlockingWalls, find_walls, share_pressure};
pub use mask::is_masked;
pub use material::{Material, friction_impulse, restitution_threshold};
pub use sweep::{seen_from, sweep_surfaces, sweep_walls};
pub use view::{Role, WallView, sensed_radius};
pub use wall::WallContact;
