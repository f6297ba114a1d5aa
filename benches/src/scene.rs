//! A description of a scene that is the same for every engine.

use bevy::prelude::*;

#[derive(Clone, Copy)]
pub enum Form {
    Box {
        size: Vec2,
    },
    /// From `-half` to `half`.
    Segment {
        half: Vec2,
    },
    Disc {
        radius: f32,
    },
    /// Four boxes as one body: see [`frame_sides`].
    Frame {
        inside: Vec2,
    },
}

/// The centres and sizes of four boxes, 100 px thick, round a space about the origin.
pub fn frame_sides(inside: Vec2) -> [(Vec2, Vec2); 4] {
    [Vec2::X, Vec2::NEG_X, Vec2::Y, Vec2::NEG_Y].map(|side| {
        (side * (inside / 2.0 + 50.0), side.abs() * 100.0 + side.perp().abs() * (inside + 200.0))
    })
}

#[derive(Clone, Copy)]
pub struct Wall {
    pub centre: Vec2,
    pub form: Form,
    /// Radians a second, about the centre.
    pub spin: f32,
}

impl Wall {
    pub fn rectangle(centre: Vec2, size: Vec2) -> Self {
        Self { centre, form: Form::Box { size }, spin: 0.0 }
    }

    pub fn segment(centre: Vec2, half: Vec2) -> Self {
        Self { centre, form: Form::Segment { half }, spin: 0.0 }
    }

    pub fn between(a: Vec2, b: Vec2) -> Self {
        Self::segment(a.midpoint(b), (b - a) / 2.0)
    }

    /// From a point to the wall as it starts. Zero inside a box.
    fn distance(&self, point: Vec2) -> f32 {
        let point = point - self.centre;
        point.distance(match self.form {
            Form::Box { size } => point.clamp(-size / 2.0, size / 2.0),
            Form::Segment { half } => Segment2d::new(-half, half).closest_point(point),
            Form::Disc { radius } => point.clamp_length_max(radius),
            Form::Frame { inside } => return (inside / 2.0 - point.abs()).min_element().max(0.0),
        })
    }

    fn reach(&self) -> f32 {
        match self.form {
            Form::Box { size } => size.length() / 2.0,
            Form::Segment { half } => half.length(),
            Form::Disc { radius } => radius,
            Form::Frame { inside } => (inside + 200.0).length() / 2.0,
        }
    }
}

/// Its mass goes with its area, and with [`Scene::density`].
#[derive(Clone, Copy)]
pub struct Ball {
    pub position: Vec2,
    pub velocity: Vec2,
    pub radius: f32,
}

#[derive(Clone)]
pub struct Scene {
    /// The inside of a room about the origin, if there is one.
    pub room: Option<Vec2>,
    /// What is in the room.
    pub obstacles: Vec<Wall>,
    pub balls: Vec<Ball>,
    pub gravity: Vec2,
    /// The share of the normal speed that any impact keeps.
    pub restitution: f32,
    /// With some, the balls spin, as discs do.
    pub friction: f32,
    pub balls_collide: bool,
    /// The density of every other ball. That of the rest is 1.
    pub heavier: f32,
    /// The speed at which every ball is walked at the origin, in every step.
    pub walk: Option<f32>,
    /// With some, these first balls are not walked: they fly, and bounce off the walls alone. Each walker then
    /// also looks at the origin in every step.
    pub bullets: usize,
    /// With one, each ball is a shot that slows down, and is fired again from its first place when it ends.
    pub volley: Option<Volley>,
    /// Each obstacle is a box of density 1, which balls turn about its centre.
    pub are_hinged: bool,
    pub ropes: Vec<Rope>,
}

/// It is taut as the scene begins.
#[derive(Clone, Copy)]
pub struct Rope {
    pub ball: usize,
    /// The ball at its other end, if that is no fixed point.
    pub other: Option<usize>,
    pub end: Vec2,
    pub length: f32,
}

#[derive(Clone, Copy)]
pub struct Volley {
    /// How many end, and are fired, in each step.
    pub per_step: usize,
    /// A deceleration. The peers have none, and get the damping that starts out the same.
    pub drag: f32,
}

impl Volley {
    pub fn damping(self, ball: &Ball) -> f32 {
        self.drag / ball.velocity.length()
    }
}

impl Default for Scene {
    fn default() -> Self {
        Self {
            room: None,
            obstacles: Vec::new(),
            balls: Vec::new(),
            gravity: Vec2::ZERO,
            restitution: 1.0,
            friction: 0.0,
            balls_collide: false,
            heavier: 1.0,
            walk: None,
            bullets: 0,
            volley: None,
            are_hinged: false,
            ropes: Vec::new(),
        }
    }
}

impl Scene {
    pub fn density(&self, ball: usize) -> f32 {
        if ball.is_multiple_of(2) { 1.0 } else { self.heavier }
    }

    /// Whether the wall of this rank among [`Self::walls`] is on a hinge.
    pub fn is_hinged(&self, wall: usize) -> bool {
        self.are_hinged && (self.room.is_none() || wall >= 4)
    }

    /// The room, as four boxes, then the obstacles.
    pub fn walls(&self) -> impl Iterator<Item = Wall> {
        let sides = self
            .room
            .into_iter()
            .flat_map(frame_sides)
            .map(|(centre, size)| Wall::rectangle(centre, size));
        sides.chain(self.obstacles.iter().copied())
    }
}

/// Walls sorted from left to right, so that building and checking a large scene is quick.
pub struct SortedWalls {
    walls: Vec<Wall>,
    reach: f32,
}

impl SortedWalls {
    pub fn new(walls: &[Wall]) -> Self {
        let mut walls = walls.to_vec();
        walls.sort_by(|a, b| a.centre.x.total_cmp(&b.centre.x));
        Self { reach: walls.iter().map(Wall::reach).fold(0.0, f32::max), walls }
    }

    /// Every wall that can come within `distance` of a point, and some others.
    pub fn near(&self, point: Vec2, distance: f32) -> impl Iterator<Item = &Wall> {
        let reach = self.reach + distance;
        let first = self.walls.partition_point(|wall| wall.centre.x < point.x - reach);
        self.walls[first..]
            .iter()
            .take_while(move |wall| wall.centre.x <= point.x + reach)
            .filter(move |wall| (wall.centre.y - point.y).abs() <= reach)
    }

    pub fn is_clear(&self, point: Vec2, distance: f32) -> bool {
        self.near(point, distance).all(|wall| wall.distance(point) > distance)
    }
}
