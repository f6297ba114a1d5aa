//! `BoxRaycastPlugin`, with no other plugin unless a test needs one.

#[path = "../common/mod.rs"]
mod common;

mod beams;
mod casts;
mod crowds;
mod degenerate;
mod hits;
mod model;
mod overlaps;
mod properties;
mod rooms;
mod targets;
mod views;
mod ways_in;

use bevy::prelude::*;
use bevy_carom::{drives::*, events::*, prelude::*, rays::*, walls::*, zones::*};
use common::*;

const NEAR: f32 = 1.0e-3;

fn alone() -> Sim {
    Sim::with(BoxRaycastPlugin::default())
}

fn line(from: (f32, f32), to: (f32, f32)) -> Cast {
    Cast::between(from.into(), to.into())
}

fn segment(a: (f32, f32), b: (f32, f32)) -> Wall {
    Wall::segment(a.into(), b.into())
}

fn entities(hits: &[RayHit]) -> Vec<Entity> {
    hits.iter().map(|hit| hit.entity).collect()
}

impl Sim {
    fn block(&mut self, x: f32, y: f32) -> Entity {
        self.spawn((Wall::rectangle(20.0, 20.0), at(x, y)))
    }

    fn query<T>(&mut self, ask: impl FnOnce(&WallQuery) -> T) -> T {
        SyncWalls.apply(self.world_mut());
        let mut state = bevy::ecs::system::SystemState::<WallQuery>::new(self.world_mut());
        ask(&state.get(self.world()).unwrap())
    }

    fn nearest(&mut self, cast: Cast) -> Option<RayHit> {
        self.query(|walls| walls.nearest_hit(cast, default()))
    }

    fn all(&mut self, cast: Cast) -> Vec<RayHit> {
        self.query(|walls| walls.all_hits(cast, default()))
    }

    fn beam(&mut self, cast: Cast, reflections: u32) -> BeamPath {
        self.query(|walls| walls.beam(cast, reflections, default()))
    }
}

#[track_caller]
fn assert_hit(hit: Option<RayHit>, distance: f32, point: (f32, f32), normal: (f32, f32)) {
    let hit = hit.expect("a hit");
    assert_close(hit.distance, distance, NEAR);
    assert_near(hit.point, point, NEAR);
    assert_near(hit.normal, normal, NEAR);
}

#[track_caller]
fn assert_path(found: &[Vec2], wanted: &[(f32, f32)]) {
    assert_eq!(found.len(), wanted.len(), "{found:?}");
    found.iter().zip(wanted).for_each(|(found, wanted)| assert_near(*found, *wanted, NEAR));
}
