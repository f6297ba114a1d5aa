//! What the tests of space share.
#![allow(dead_code, reason = "each test program uses a part")]

#[path = "../../../bevy_carom/tests/common/sim.rs"]
mod sim;

use bevy::prelude::{Vec3 as Vector, *};
use bevy_carom3d::{self as carom, prelude::*};

pub use sim::*;

pub const G: f32 = 10.0;
pub const GRAVITY: Vec3 = Vec3::new(0.0, -G, 0.0);
pub const DEAD: BounceMaterial = BounceMaterial::new(0.0);
pub const ROUGH: BounceMaterial = BounceMaterial::new(0.0).with_friction(1.0);

fn listen_to_the_rest(_: &mut Sim) {}

impl Sim {
    pub fn ball(&mut self, ball: impl Bundle, position: Vec3, velocity: Vec3) -> Entity {
        self.spawn((ball, Transform::from_translation(position), BallVelocity(velocity)))
    }
}

pub fn at(x: f32, y: f32, z: f32) -> Transform {
    Transform::from_xyz(x, y, z)
}

/// A slab whose top is y = 0.
pub fn floor() -> impl Bundle {
    (Wall::cuboid(400.0, 2.0, 400.0), at(0.0, -1.0, 0.0))
}

/// Two triangles for each of some squares of side 1, about the origin.
pub fn terrain([across, deep]: [u32; 2], mut height: impl FnMut(f32, f32) -> f32) -> Wall {
    let point = |rank: u32| {
        let x = (rank % (across + 1)) as f32 - across as f32 / 2.0;
        let z = (rank / (across + 1)) as f32 - deep as f32 / 2.0;
        vec3(x, height(x, z), z)
    };
    let square = |rank: u32| {
        let (near, far) = (rank + rank / across, rank + rank / across + across + 1);
        [[near, far, near + 1], [near + 1, far, far + 1]]
    };
    Wall::triangles((0..(across + 1) * (deep + 1)).map(point), (0..across * deep).flat_map(square))
}

impl Dice {
    /// A point in the cube from `-half` to `half`.
    pub fn point(&mut self, half: f32) -> Vec3 {
        Vec3::from_array([(); 3].map(|()| self.range(-half, half)))
    }

    pub fn direction(&mut self) -> Vec3 {
        self.point(1.0).normalize()
    }

    pub fn rotation(&mut self) -> Quat {
        Quat::from_vec4(self.point(1.0).extend(self.range(-1.0, 1.0)).normalize())
    }
}
