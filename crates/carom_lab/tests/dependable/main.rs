//! What a game relies on across all three plugins: the same bits, rollback, saves, neighbours,
//! bad input, level files and drawn shapes.

#[path = "../../../bevy_carom/tests/common/mod.rs"]
mod common;

mod bad_arguments;
mod chaos;
mod drawn;
mod files;
mod ground;
mod levels;
mod lifecycle;
mod maps;
mod neighbours;
mod outlines;
mod rollback;
mod same_bits;
mod saves;
mod side_by_side;
mod slips;
mod space;
mod types;
mod upheaval;
mod worst_worlds;

mod prelude {
    pub use bevy::prelude::*;
    pub use bevy_carom::{
        balls::*, debug::*, drives::*, events::*, ggrs::*, guns::*, level::*, lyon::*, maps::*,
        mechanisms::*, plugins::*, pool::*, preview::*, rays::*, surfaces::*, walls::*, zones::*,
    };
    pub use carom_lab::busy::{self, Progress, Tag};

    pub use crate::common::*;
    pub use crate::files::{Folder, logged};

    pub const BAD: [f32; 10] =
        [f32::NAN, f32::INFINITY, f32::NEG_INFINITY, 1e30, -1e30, 1e-42, 0.0, -0.0, -1.0, -700.0];
    pub const FIXTURES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/fixtures");

    pub fn distance_from(sim: &mut Sim, origin: impl Into<Vec2>, direction: Vec2) -> Option<f32> {
        let cast = Cast::ray(origin.into(), Dir2::new(direction).unwrap(), 900.0);
        sim.ask(move |walls: WallQuery| {
            walls.nearest_hit(cast, CastFilter::default()).map(|hit| hit.distance)
        })
    }

    pub fn are_solid(sim: &mut Sim, points: &[Vec2]) -> Vec<bool> {
        let points = points.to_vec();
        sim.ask(move |walls: WallQuery| {
            points
                .iter()
                .map(|&point| !walls.at_point(point, CastFilter::default()).is_empty())
                .collect::<Vec<_>>()
        })
    }

    /// The busy game's rules, with nothing spawned.
    pub fn empty_game() -> Sim {
        let mut sim = Sim::new();
        busy::add_rules(&mut sim, FixedPostUpdate);
        sim
    }

    pub fn game_of_joints() -> Sim {
        let mut sim = empty_game();
        busy::build_joints(sim.world_mut());
        sim
    }

    pub fn busy_game(ghosts: u32) -> Sim {
        let mut sim = empty_game();
        busy::build(sim.world_mut(), ghosts, |_| {});
        sim
    }
}
