//! The simulation inside `bevy_carom`: a step, a cast and a shot over plain data, with no ECS.
//!
//! This crate has no stable API of its own. Depend on `bevy_carom`, which re-exports the few types
//! that games see.
//!
//! Callers store f32 and check their input with [`fault`]. Everything here solves in f64, and keeps
//! nothing between steps but caches.
#![allow(missing_docs, reason = "only the types that bevy_carom re-exports are public API")]

pub mod aim;
pub mod ball;
pub mod broad_phase;
pub mod crowd;
pub mod event;
pub mod fault;
pub mod flight;
pub mod geometry;
pub mod query;
pub mod shape;
pub mod tolerance;
pub mod walls;

use bevy_tasks::{ComputeTaskPool, TaskPool};

/// The caller's name for a ball or a wall. It identifies, and orders nothing.
pub type Key = u64;

/// Two things meet if each is in a layer that the other sees.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Layers {
    pub member: u32,
    pub sees: u32,
}

impl Default for Layers {
    fn default() -> Self {
        Self { member: 1, sees: u32::MAX }
    }
}

impl Layers {
    #[inline]
    pub fn meet(self, other: Self) -> bool {
        (self.member & other.sees != 0) & (other.member & self.sees != 0)
    }
}

/// Bevy's compute pool, made here if the app has no `TaskPoolPlugin`. Call it before a parallel
/// query, which panics with no pool.
pub fn task_pool() -> &'static TaskPool {
    ComputeTaskPool::get_or_init(TaskPool::default)
}
