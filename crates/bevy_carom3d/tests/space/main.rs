//! The three plugins in space, through a real app. Expected values are closed forms.

#[path = "../common/mod.rs"]
mod common;

#[cfg(feature = "debug")]
mod debug;
mod flight;
mod guns;
mod meshes;
mod rays;
mod rolling;
mod worlds;

mod prelude {
    pub use bevy::math::ops;
    pub use bevy::prelude::*;
    pub use bevy_carom3d::{
        balls::*, drives::*, events::*, guns::*, plugins::*, preview::*, rays::*, surfaces::*,
        walls::*, zones::*,
    };

    pub use crate::common::*;
}
