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

mod box_raycast;
#[cfg(feature = "serde")]
mod checked_serde;
mod common;
#[cfg(feature = "debug")]
mod debug;
mod dimension;
#[cfg(feature = "ggrs")]
mod ggrs;
#[cfg(feature = "level")]
mod level;
#[cfg(feature = "lyon")]
mod lyon;
#[cfg(feature = "maps")]
mod maps;
#[cfg(all(dim3, feature = "mesh"))]
mod mesh;
mod plugins;
pub mod prelude;
mod sync;
mod target_lead;
#[cfg(any(feature = "level", feature = "maps"))]
mod text;
mod wall_bounce;

pub use carom_math as math;
pub use prelude::*;
