//! What the tests of the plane share.
#![allow(dead_code, reason = "each test program uses a part")]

mod sim;

use bevy::prelude::{Vec2 as Vector, *};
use bevy_carom::events::{BallTeleported, HingeTurned, StopReached};
use bevy_carom::{self as carom, prelude::*};

pub use sim::*;

pub const GRAVITY: Vec2 = Vec2::new(0.0, -980.0);

fn listen_to_the_rest(sim: &mut Sim) {
    sim.listen::<BallTeleported>();
    sim.listen::<StopReached>();
    sim.listen::<HingeTurned>();
}

impl Sim {
    pub fn ball(&mut self, ball: Ball, position: (f32, f32), velocity: (f32, f32)) -> Entity {
        self.spawn((ball, at(position.0, position.1), BallVelocity(velocity.into())))
    }
}

pub fn at(x: f32, y: f32) -> Transform {
    Transform::from_xyz(x, y, 0.0)
}

/// A long level line through the origin.
pub fn floor() -> Wall {
    Wall::segment(vec2(-5000.0, 0.0), vec2(5000.0, 0.0))
}

impl Dice {
    /// A point in the square from `-half` to `half`.
    pub fn point(&mut self, half: f32) -> Vec2 {
        vec2(self.range(-half, half), self.range(-half, half))
    }

    pub fn direction(&mut self) -> Vec2 {
        let angle = f64::from(self.f32()) * core::f64::consts::TAU;
        vec2(libm::cos(angle) as f32, libm::sin(angle) as f32)
    }

    /// A turn about z, the same on every platform.
    pub fn rotation(&mut self) -> Quat {
        let half = self.direction();
        Quat::from_xyzw(0.0, 0.0, half.y, half.x)
    }
}
