//! Small worlds for the unit tests.

use bevy_math::{DAffine2, DVec2, Vec2};

use crate::Layers;
use crate::body::{Ball, BallKind, Body, Properties, SpeedRule, State};
use crate::context::StepContext;
use crate::geometry::direction;
use crate::shape::{WallShape, WallSides};
use crate::walls::{WallProperties, WallSet, Walls};

pub struct Dice(pub fastrand::Rng);

impl Dice {
    pub fn new(seed: u64) -> Self {
        Self(fastrand::Rng::with_seed(seed))
    }

    pub fn range(&mut self, low: f64, high: f64) -> f64 {
        low + (high - low) * self.0.f64()
    }

    pub fn point(&mut self, half: f64) -> DVec2 {
        DVec2::new(self.range(-half, half), self.range(-half, half))
    }

    pub fn direction(&mut self) -> DVec2 {
        direction(self.range(0.0, core::f64::consts::TAU))
    }
}

/// A solid ball of radius 1 and mass 1 that loses no energy.
pub fn ball(key: u64, position: Vec2, velocity: Vec2) -> Ball {
    let properties = Properties {
        radius: 1.0,
        mass: 1.0,
        restitution: 1.0,
        friction: 0.0,
        drag: 0.0,
        damping: 0.0,
        lift: 0.0,
        falloff: 0.0,
        acceleration: Vec2::ZERO,
        layers: Layers::default(),
        speed: SpeedRule::Free,
        least_angle: 0.0,
        kind: BallKind::Solid,
        clings: false,
        immovable: false,
        reports_touches: false,
    };
    Ball::new(key, key, properties, State { position, velocity, ..State::default() })
}

pub fn body(key: u64, position: Vec2, velocity: Vec2) -> Body {
    Body::new(ball(key, position, velocity))
}

#[derive(Default)]
pub struct Room {
    fixed: WallSet,
    moving: WallSet,
    count: u64,
}

impl Room {
    /// Adds a wall that blocks from both sides.
    pub fn with(self, shape: WallShape, restitution: f32, friction: f32) -> Self {
        self.add(shape, WallSides::Hollow, restitution, friction)
    }

    pub fn with_solid(self, shape: WallShape) -> Self {
        self.add(shape, WallSides::Solid, 1.0, 0.0)
    }

    fn add(mut self, shape: WallShape, sides: WallSides, restitution: f32, friction: f32) -> Self {
        self.count += 1;
        let (key, order) = (1000 + self.count, self.count);
        let properties = WallProperties { key, order, restitution, friction, ..Default::default() };
        self.fixed.place(properties, &shape, sides, DAffine2::IDENTITY).unwrap();
        self.fixed.commit();
        self
    }

    pub fn context(&self, dt: f64) -> StepContext<'_> {
        let walls = Walls { fixed: &self.fixed, moving: &self.moving };
        StepContext::new(walls, dt, 1 << 16)
    }
}
