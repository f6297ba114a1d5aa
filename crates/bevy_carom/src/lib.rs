#![cfg_attr(not(dim3), doc = include_str!("lib.md"))]
#![cfg_attr(dim3, doc = include_str!("lib_3d.md"))]
#![cfg_attr(
    dim3,
    allow(
        dead_code,
        unused_imports,
        rustdoc::broken_intra_doc_links,
        rustdoc::private_intra_doc_links,
        reason = "some serve only the plane's features"
    )
)]

// One source makes two crates, as the simulation's does.
#[cfg(dim3)]
extern crate carom_sim3d as carom_sim;

pub mod balls;
pub mod drives;
pub mod events;
pub mod guns;
#[cfg(not(dim3))]
pub mod mechanisms;
pub mod plugins;
#[cfg(not(dim3))]
pub mod pool;
pub mod prelude;
pub mod preview;
pub mod rays;
pub mod surfaces;
pub mod walls;
pub mod zones;

#[cfg(feature = "debug")]
pub mod debug;
#[cfg(feature = "ggrs")]
pub mod ggrs;
#[cfg(feature = "level")]
pub mod level;
#[cfg(feature = "lyon")]
pub mod lyon;
#[cfg(feature = "maps")]
pub mod maps;

pub use carom_math as math;

// The modules above group the types by topic. These hold the code, grouped by plugin.
mod box_raycast;
#[cfg(feature = "serde")]
mod checked_serde;
mod common;
mod dimension;
#[cfg(all(dim3, feature = "mesh"))]
mod mesh;
mod scenes;
mod sync;
mod target_lead;
#[cfg(any(feature = "level", feature = "maps"))]
mod text;
mod wall_bounce;
