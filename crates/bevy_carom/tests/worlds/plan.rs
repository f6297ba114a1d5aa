//! A random closed world, as plain data. A feature joins the random worlds here.

use core::f32::consts::TAU;

use bevy::math::ops;
use bevy::prelude::*;
use bevy_carom::balls::BallKind;
use bevy_carom::mechanisms::Mechanism;
use bevy_carom::prelude::*;
use bevy_carom::walls::{WallShape, WallSides};
use bevy_carom::zones::Attractor;

use crate::common::{Dice, GRAVITY};
use crate::joints::{self, Joint};

/// No ball is wider than this.
const LARGEST: f32 = 16.0;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Theme {
    Anything,
    /// Nothing in it can add energy.
    Passive,
    /// The same, and every ball has drag wherever it is.
    Dragged,
    /// Anything, with one ball.
    Lone,
}

/// What a wall does besides bouncing.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Part {
    Plain,
    Belt(f32),
    Response(BounceResponse),
    Breakable(u32),
    Sensor(WallSensor),
    Zone(Zone),
    /// To the wall of this rank.
    Portal(usize),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Drive {
    None,
    Spin(f32),
    /// By this angle and back, at this rate.
    Swing(f32, f32),
    /// By this way and back, at this speed, and whether it yields.
    Shuttle(Vec2, f32, bool),
}

#[derive(Clone, Debug)]
pub struct WallPlan {
    pub wall: Wall,
    pub place: Vec2,
    pub angle: f32,
    pub material: BounceMaterial,
    pub part: Part,
    pub drive: Drive,
}

#[derive(Clone, Debug)]
pub struct BallPlan {
    pub ball: Ball,
    pub material: BounceMaterial,
    pub place: Vec2,
    pub velocity: Vec2,
    pub spin: Option<BallSpin>,
    pub projectile: Option<Projectile>,
    pub reports_touches: bool,
    pub walker: Option<BallWalker>,
}

#[derive(Clone, Debug)]
pub struct Plan {
    pub hz: f64,
    pub gravity: Vec2,
    /// The gravity of a cloth.
    pub cloth: Option<f32>,
    /// The first is the room.
    pub walls: Vec<WallPlan>,
    pub attractor: Option<(Vec2, Attractor)>,
    pub balls: Vec<BallPlan>,
    pub joints: Vec<Joint>,
}

fn one_in(dice: &mut Dice, count: usize) -> bool {
    dice.usize(..count) == 0
}

/// A value in a range, one time in `count`, and else zero.
fn sometimes(dice: &mut Dice, count: usize, low: f32, high: f32) -> f32 {
    if one_in(dice, count) { dice.range(low, high) } else { 0.0 }
}

fn material(dice: &mut Dice) -> BounceMaterial {
    let restitution = [0.0, 1.0, dice.f32(), dice.f32()][dice.usize(..4)];
    BounceMaterial::new(restitution)
        .with_friction(sometimes(dice, 2, 0.02, 1.0))
        .with_falloff(sometimes(dice, 8, 0.0, 0.005))
}

pub fn direction(angle: f32) -> Vec2 {
    vec2(ops::cos(angle), ops::sin(angle))
}

fn solid_shape(dice: &mut Dice, size: f32) -> Wall {
    match dice.usize(..3) {
        0 => Wall::rectangle(dice.range(0.1, 2.0) * size, dice.range(0.1, 2.0) * size),
        1 => Wall::circle(dice.range(0.1, 1.0) * size),
        _ => Wall::capsule(dice.point(size), dice.point(size), dice.range(0.05, 0.3) * size),
    }
}

fn shape(dice: &mut Dice) -> Wall {
    match dice.usize(..7) {
        0 => Wall::segment(dice.point(120.0), dice.point(120.0)),
        1 => Wall::polyline([dice.point(100.0), Vec2::ZERO, dice.point(100.0)]),
        2 => Wall::arc(dice.range(25.0, 110.0), 0.0, dice.range(0.3, 5.0)),
        3 => Wall::segment(dice.point(120.0), dice.point(120.0)).one_way(),
        _ => solid_shape(dice, 55.0),
    }
}

fn drive(dice: &mut Dice) -> Drive {
    match dice.usize(..3) {
        0 => Drive::Spin(dice.range(-3.0, 3.0)),
        1 => Drive::Swing(dice.range(0.3, 1.5), dice.range(0.5, 12.0)),
        _ => Drive::Shuttle(dice.point(120.0), dice.range(20.0, 300.0), one_in(dice, 4)),
    }
}

fn zone(dice: &mut Dice, is_passive: bool) -> Zone {
    let zone = Zone::default();
    match dice.usize(..if is_passive { 3 } else { 7 }) {
        0 => zone.with_drag(dice.range(150.0, 1500.0)),
        1 => zone.with_damping(dice.range(0.5, 8.0)),
        2 => zone.capturing_below(dice.range(20.0, 200.0)),
        3 => zone.with_acceleration(dice.point(800.0)),
        4 => zone.with_acceleration(-2.0 * GRAVITY).with_damping(dice.range(1.0, 6.0)),
        5 => zone.with_floor(dice.point(120.0)).with_drag(dice.range(100.0, 1500.0)),
        _ => zone.with_boost(Boost::Add(dice.point(300.0))),
    }
}

impl WallPlan {
    fn new(dice: &mut Dice, wall: Wall, place: Vec2) -> Self {
        let angle = sometimes(dice, 2, 0.0, TAU);
        Self { wall, place, angle, material: material(dice), part: Part::Plain, drive: Drive::None }
    }

    /// It holds the circle of radius 200.
    fn room(dice: &mut Dice, is_passive: bool) -> Self {
        let wall = match dice.usize(..3) {
            0 => Wall::circle(260.0),
            1 => Wall::rectangle(480.0, 420.0),
            _ => Wall::polygon(
                (0..9_u8).map(|k| direction(TAU * f32::from(k) / 9.0) * dice.range(220.0, 380.0)),
            ),
        };
        let part = if !is_passive && one_in(dice, 6) {
            Part::Belt(dice.range(-200.0, 200.0))
        } else {
            Part::Plain
        };
        Self { part, ..Self::new(dice, wall.hollow(), Vec2::ZERO) }
    }

    fn furniture(dice: &mut Dice, is_passive: bool) -> Self {
        let (wall, place) = (shape(dice), dice.point(200.0));
        let mut plan = Self::new(dice, wall, place);
        plan.part = match dice.usize(..if is_passive { 12 } else { 15 }) {
            0..3 => Part::Zone(zone(dice, is_passive)),
            3 => Part::Breakable(dice.u32(1..6)),
            4 => Part::Sensor([WallSensor::Edge, WallSensor::Center][dice.usize(..2)]),
            5 => Part::Response(
                [BounceResponse::PassThrough, BounceResponse::Stop, BounceResponse::Stick]
                    [dice.usize(..3)],
            ),
            12 => Part::Response(BounceResponse::Steer(dice.range(0.2, 1.2))),
            13.. => Part::Belt(dice.range(-200.0, 200.0)),
            _ => Part::Plain,
        };
        if matches!(plan.part, Part::Zone(_)) {
            plan.wall = solid_shape(dice, 140.0);
        }
        // What holds a ball fast would carry it out of the room.
        let holds = match plan.part {
            Part::Zone(zone) => zone.captures_below.is_some(),
            part => part == Part::Response(BounceResponse::Stick),
        };
        if !is_passive && !holds && one_in(dice, 3) {
            plan.drive = drive(dice);
        }
        plan
    }

    /// Whether it stands still, and blocks every ball from all sides for good.
    pub fn always_blocks(&self) -> bool {
        self.drive == Drive::None
            && self.wall.sides != WallSides::OneWay
            && !matches!(
                self.part,
                Part::Breakable(_)
                    | Part::Sensor(_)
                    | Part::Zone(_)
                    | Part::Portal(_)
                    | Part::Response(BounceResponse::PassThrough)
            )
    }

    /// How far a point is from it as it starts. That is below zero in a solid, and outside the room.
    pub fn distance(&self, point: Vec2) -> f32 {
        let at = direction(-self.angle).rotate(point - self.place);
        let to_line = |a: Vec2, b: Vec2| Segment2d::new(a, b).closest_point(at).distance(at);
        let outside = match &self.wall.shape {
            &WallShape::Segment(a, b) => to_line(a, b),
            WallShape::Polyline(points) => {
                points.windows(2).map(|it| to_line(it[0], it[1])).fold(f32::MAX, f32::min)
            }
            &WallShape::Capsule { a, b, radius } => to_line(a, b) - radius,
            &WallShape::Circle(radius) => at.length() - radius,
            &WallShape::Rectangle { size, .. } => {
                let beyond = at.abs() - 0.5 * size;
                beyond.max(Vec2::ZERO).length() + beyond.max_element().min(0.0)
            }
            &WallShape::Arc { radius, to, .. } if ops::atan2(at.y, at.x).rem_euclid(TAU) > to => {
                at.distance(Vec2::X * radius).min(at.distance(direction(to) * radius))
            }
            &WallShape::Arc { radius, .. } => (at.length() - radius).abs(),
            WallShape::Polygon(points) => {
                let sides =
                    || (0..points.len()).map(|k| (points[k], points[(k + 1) % points.len()]));
                let is_inside = sides().any(|(a, b)| {
                    a.perp_dot(at) >= 0.0 && at.perp_dot(b) >= 0.0 && (b - a).perp_dot(at - a) > 0.0
                });
                let distance = sides().map(|(a, b)| to_line(a, b)).fold(f32::MAX, f32::min);
                if is_inside { -distance } else { distance }
            }
            shape => panic!("no plan has a {shape:?}"),
        };
        if self.wall.sides == WallSides::Hollow { -outside } else { outside }
    }
}

impl BallPlan {
    fn new(dice: &mut Dice, theme: Theme, kind: BallKind, place: Vec2) -> Self {
        let drag = sometimes(dice, if theme == Theme::Dragged { 1 } else { 3 }, 150.0, 500.0);
        let mut ball = Ball::new(dice.range(4.0, LARGEST))
            .with_mass(dice.range(0.5, 5.0))
            .with_drag(drag)
            .with_damping(sometimes(dice, 4, 0.2, 4.0));
        (ball.kind, ball.clings) = (kind, one_in(dice, 16));
        let is_lively = matches!(theme, Theme::Anything | Theme::Lone);
        ball.speed = match dice.usize(..12) {
            0 => SpeedRule::AtMost(dice.range(100.0, 600.0)),
            1 if is_lively => SpeedRule::Constant(dice.range(100.0, 600.0)),
            _ => SpeedRule::Free,
        };
        let spin = BallSpin::new(dice.range(-30.0, 30.0))
            .with_inertia([0.4, 0.5, 1.0][dice.usize(..3)])
            .with_rolling_resistance(sometimes(dice, 2, 0.01, 0.2));
        let projectile = Projectile::default().with_bounces(dice.u32(..20)).with_lifetime(2.3);
        Self {
            ball,
            material: material(dice),
            place,
            velocity: dice.direction() * [0.0, 30.0, 300.0, 900.0][dice.usize(..4)],
            spin: dice.bool().then_some(spin),
            projectile: one_in(dice, 12).then_some(projectile.kept()),
            reports_touches: one_in(dice, 8),
            walker: None,
        }
    }
}

impl Plan {
    pub fn new(seed: u64, theme: Theme) -> Self {
        let dice = &mut Dice::new(seed);
        let is_passive = matches!(theme, Theme::Passive | Theme::Dragged);
        let is_side_view = dice.usize(..5) < 3;
        let mut plan = Self {
            hz: [64.0, 64.0, 30.0, 10.0, 240.0][dice.usize(..5)],
            gravity: if is_side_view { GRAVITY } else { Vec2::ZERO },
            cloth: (!is_side_view && dice.bool()).then_some(3900.0),
            walls: vec![WallPlan::room(dice, is_passive)],
            attractor: None,
            balls: Vec::new(),
            joints: Vec::new(),
        };
        for _ in 0..dice.usize(..8) {
            plan.walls.push(WallPlan::furniture(dice, is_passive));
        }
        if one_in(dice, 5) {
            let attractor = Attractor::new(dice.range(-1.0e6, 4.0e6), dice.range(30.0, 60.0));
            plan.attractor = Some((dice.point(200.0), attractor.with_reach(300.0)));
        }
        // A portal that leads uphill adds energy.
        if one_in(dice, 4) && !(is_passive && (is_side_view || plan.attractor.is_some())) {
            plan.add_portals(dice);
        }
        let count = if theme == Theme::Lone { 1 } else { [2, 6, 14][dice.usize(..3)] };
        let kinds = [BallKind::Solid, BallKind::Ghost, BallKind::Sensor];
        while plan.balls.len() < count {
            let (kind, place) = (kinds[dice.usize(..8).saturating_sub(5)], dice.point(200.0));
            let is_apart = plan.balls.iter().all(|it| it.place.distance(place) > 2.0 * LARGEST);
            if is_apart && plan.room_at(place) > LARGEST {
                plan.balls.push(BallPlan::new(dice, theme, kind, place));
            }
        }
        if theme != Theme::Lone && one_in(dice, 24) {
            plan.add_pile(dice);
        }
        if !is_passive && one_in(dice, 4) {
            plan.add_walkers(dice, count);
        }
        // A seed that is kept for a rare case must stay that case.
        if one_in(dice, 3) && !crate::RARE.contains(&seed) {
            joints::add(&mut plan, dice, theme, count);
        }
        plan
    }

    pub fn mechanism(&self, wall: usize) -> Option<Mechanism> {
        self.joints.iter().find_map(|joint| match *joint {
            Joint::Mechanism(rank, mechanism) if rank == wall => Some(mechanism),
            _ => None,
        })
    }

    /// Makes walkers of some of the first balls.
    fn add_walkers(&mut self, dice: &mut Dice, count: usize) {
        let falls = self.gravity != Vec2::ZERO;
        for plan in self.balls[..count].iter_mut().step_by(2) {
            let walker = BallWalker::new(dice.direction() * dice.range(0.0, 300.0));
            plan.walker = Some(if falls && !one_in(dice, 4) { walker.falling() } else { walker });
            plan.ball.immovable = plan.ball.kind == BallKind::Solid && one_in(dice, 6);
        }
    }

    /// Enough small and dull balls to flow.
    fn add_pile(&mut self, dice: &mut Dice) {
        let material =
            BounceMaterial::new(0.5 * dice.f32()).with_friction(sometimes(dice, 2, 0.1, 0.6));
        let (drag, spins) = (self.balls[0].ball.drag, self.cloth.is_none() && dice.bool());
        for rank in 0..240_u8 {
            let place = 13.0 * vec2(f32::from(rank % 20) - 9.5, f32::from(rank / 20) - 11.0)
                + dice.point(0.4);
            let is_apart =
                self.balls.iter().all(|it| it.place.distance(place) > it.ball.radius + 6.0);
            if is_apart && self.room_at(place) > 6.0 {
                let ball = Ball::new(dice.range(4.5, 6.0)).solid().with_mass(dice.range(1.0, 4.0));
                self.balls.push(BallPlan {
                    ball: ball.with_drag(drag),
                    material,
                    place,
                    velocity: -place,
                    spin: spins.then(BallSpin::default),
                    projectile: None,
                    reports_touches: false,
                    walker: None,
                });
            }
        }
    }

    pub fn room_at(&self, point: Vec2) -> f32 {
        let walls = self.walls.iter().filter(|wall| !matches!(wall.part, Part::Zone(_)));
        walls.map(|wall| wall.distance(point)).fold(f32::MAX, f32::min)
    }

    /// Two that lead to each other, if there is room for a ball to come out of both.
    fn add_portals(&mut self, dice: &mut Dice) {
        let places = (0..20).map(|_| dice.point(180.0));
        let places: Vec<_> = places.filter(|&at| self.room_at(at) > 40.0 + LARGEST).collect();
        let [first, second, ..] = places[..] else { return };
        let rank = self.walls.len();
        for (place, exit) in [(first, rank + 1), (second, rank)] {
            let door = Wall::segment(vec2(-40.0, 0.0), vec2(40.0, 0.0));
            self.walls
                .push(WallPlan { part: Part::Portal(exit), ..WallPlan::new(dice, door, place) });
        }
    }
}
