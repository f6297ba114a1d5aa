//! The simulation inside `bevy_carom`: stepping, ray casts and aiming over plain data, with no ECS.
//!
//! This crate has no stable API of its own. Depend on `bevy_carom`, which re-exports the few types that games see.
//!
//! Callers store f32 and check their input with [`fault`]. Everything here solves in f64. [`simulation::Simulation`] is
//! a whole world, and [`step::Balls`] holds its balls.
//!
//! This source builds two crates: `carom_sim` for 2D and, with `dim3` set, `carom_sim3d` for 3D. [`dimension`] names
//! the types that differ. In 3D, a file `name_3d.rs` replaces `name.rs`.
#![allow(missing_docs, reason = "only the types that bevy_carom re-exports are public API")]
#![cfg_attr(
    dim3,
    allow(dead_code, unused_imports, reason = "some serve only the plane's features")
)]

pub mod aim;
pub mod body;
pub mod broad_phase;
mod budget;
mod cloth;
mod contact;
mod contact_solver;
pub mod context;
pub mod dimension;
pub mod drive;
mod dry_friction;
mod ending;
pub mod event;
pub mod fault;
mod flow;
pub mod geometry;
mod island;
pub mod journal;
mod layers;
#[cfg(not(dim3))]
mod linkage;
mod medium;
mod motion;
#[cfg(not(dim3))]
mod portal;
pub mod pose;
pub mod query;
pub mod reaction;
mod response;
mod schedule;
mod sensor;
#[cfg_attr(dim3, path = "shape_3d.rs")]
pub mod shape;
mod sides;
pub mod simulation;
mod solver;
pub mod step;
mod stepper;
#[cfg(all(test, not(dim3)))]
mod testing;
mod threads;
pub mod tolerance;
mod touch;
pub mod walls;
mod zone;

pub use layers::Layers;
pub use threads::{for_each, part_size, task_pool};

/// The caller's ID for a ball or a wall. It is used only to identify, never to decide an order.
pub type Key = u64;
