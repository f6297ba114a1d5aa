//! Random walls, and a model of them that knows only distances. It shares no code with Carom.

use core::f64::consts::{FRAC_PI_2, PI, TAU};

use bevy::math::{DAffine2, DVec2, dvec2};

use crate::*;

#[derive(Clone, Copy)]
enum Curve {
    Line(DVec2, DVec2),
    /// A centre, two half axes and two angles.
    Round(DVec2, DVec2, f64, f64),
}

impl Curve {
    fn at(&self, share: f64) -> DVec2 {
        match *self {
            Self::Line(a, b) => a.lerp(b, share),
            Self::Round(centre, half, from, to) => centre + half * unit(from + (to - from) * share),
        }
    }

    /// What faces up of this part of an anticlockwise outline, turned so that its left is outside.
    fn top(&self) -> Option<Self> {
        match *self {
            Self::Line(a, b) => (b.x < a.x).then_some(Self::Line(b, a)),
            Self::Round(centre, half, from, to) => {
                Some(Self::Round(centre, half, to.min(PI), from.max(0.0)))
            }
        }
    }
}

fn unit(angle: f64) -> DVec2 {
    dvec2(libm::cos(angle), libm::sin(angle))
}

/// Where a function with one dip is least, by golden section.
fn dip(f: impl Fn(f64) -> f64, mut low: f64, mut high: f64) -> f64 {
    const GOLDEN: f64 = 0.618_033_988_749_895;
    let mut inner = low + GOLDEN * (high - low);
    let mut least = f(inner);
    for _ in 0..44 {
        let other = high - GOLDEN * (high - low);
        let value = f(other);
        if value < least {
            (high, inner, least) = (inner, other, value);
        } else {
            (low, high) = (high, other);
        }
    }
    inner
}

#[derive(Clone, Copy, Debug)]
pub struct Line {
    pub origin: DVec2,
    pub way: DVec2,
    pub length: f64,
    pub radius: f64,
}

#[derive(Clone, Copy, Debug)]
pub struct Touch {
    pub distance: f64,
    pub point: DVec2,
    pub normal: DVec2,
}

pub struct Model {
    pub entity: Entity,
    pub wall: Wall,
    /// Closed outlines run anticlockwise.
    curves: Vec<Curve>,
    holds: Option<Box<dyn Fn(DVec2) -> bool>>,
    pose: DAffine2,
}

impl Model {
    /// A wall that lies within 60 of its own origin.
    pub fn random(dice: &mut Dice, one_way_too: bool) -> Self {
        let size = vec2(dice.range(8.0, 40.0), dice.range(8.0, 20.0));
        let (half, radius) = (size.as_dvec2(), f64::from(size.y));
        let star: Vec<Vec2> = (0..7)
            .map(|rank| unit(f64::from(rank) * TAU / 7.0).as_vec2() * dice.range(8.0, 50.0))
            .collect();
        let mut wide: Vec<DVec2> = star.iter().map(|point| point.as_dvec2()).collect();
        wide.push(wide[0]);
        let chain = |points: &[DVec2]| -> Vec<Curve> {
            points.windows(2).map(|ends| Curve::Line(ends[0], ends[1])).collect()
        };
        let oval = |half: DVec2| vec![Curve::Round(DVec2::ZERO, half, 0.0, TAU)];
        let (round, end) = (DVec2::splat(radius), half.with_y(0.0));
        let (wall, curves, holds): (_, _, Option<Box<dyn Fn(DVec2) -> bool>>) = match dice.u8(..8) {
            0 => (Wall::segment(star[0], star[1]), chain(&wide[..2]), None),
            1 => (Wall::polyline(star[..5].to_vec()), chain(&wide[..5]), None),
            2 => {
                let (from, turn) = (dice.range(-4.0, 4.0), dice.range(0.3, 6.0));
                let arc = Curve::Round(DVec2::ZERO, round, from.into(), (from + turn).into());
                (Wall::arc(size.y, from, from + turn), vec![arc], None)
            }
            3 => {
                let corners = [(1.0, 1.0), (-1.0, 1.0), (-1.0, -1.0), (1.0, -1.0), (1.0, 1.0)];
                (
                    Wall::rectangle(2.0 * size.x, 2.0 * size.y),
                    chain(&corners.map(|corner| half * DVec2::from(corner))),
                    Some(Box::new(move |point| point.abs().cmplt(half).all())),
                )
            }
            4 => {
                (Wall::circle(size.y), oval(round), Some(Box::new(move |at| at.length() < radius)))
            }
            5 => (
                Ellipse { half_size: size }.into(),
                oval(half),
                Some(Box::new(move |point| (point / half).length() < 1.0)),
            ),
            6 => (
                Wall::capsule(-end.as_vec2(), end.as_vec2(), size.y),
                vec![
                    Curve::Round(end, round, -FRAC_PI_2, FRAC_PI_2),
                    Curve::Line(half, half.with_x(-half.x)),
                    Curve::Round(-end, round, FRAC_PI_2, 1.5 * PI),
                    Curve::Line(-half, half.with_y(-half.y)),
                ],
                Some(Box::new(move |point| point.distance(point.clamp(-end, end)) < radius)),
            ),
            _ => (
                Wall::polygon(star),
                chain(&wide),
                Some(Box::new(move |point| {
                    let in_triangle = |ends: &[DVec2]| {
                        [(DVec2::ZERO, ends[0]), (ends[0], ends[1]), (ends[1], DVec2::ZERO)]
                            .iter()
                            .all(|&(a, b)| (b - a).perp_dot(point - a) >= 0.0)
                    };
                    wide.windows(2).any(in_triangle)
                })),
            ),
        };
        let (wall, curves, holds) = match dice.u8(..5) {
            0 => (wall.hollow(), curves, None),
            1 if one_way_too && holds.is_some() => {
                (wall.one_way(), curves.iter().filter_map(Curve::top).collect(), None)
            }
            1 if one_way_too => (wall.one_way(), curves, None),
            _ => (wall, curves, holds),
        };
        Self { entity: Entity::PLACEHOLDER, wall, curves, holds, pose: DAffine2::IDENTITY }
    }

    pub fn place(&mut self, transform: &Transform) {
        let turn = transform.rotation.as_dquat().normalize();
        self.pose = DAffine2::from_scale_angle_translation(
            transform.scale.xy().as_dvec2(),
            2.0 * libm::atan2(turn.z, turn.w),
            transform.translation.xy().as_dvec2(),
        );
    }

    pub fn holds(&self, point: DVec2) -> bool {
        self.holds.as_ref().is_some_and(|holds| holds(self.pose.inverse().transform_point2(point)))
    }

    /// Points of the outline, no more than a unit of its own frame apart.
    pub fn samples(&self) -> impl Iterator<Item = DVec2> {
        let along = |curve: &Curve| {
            let curve = *curve;
            (0..=256).map(move |rank| curve.at(f64::from(rank) / 256.0))
        };
        self.curves.iter().flat_map(along).map(|point| self.pose.transform_point2(point))
    }

    /// The nearest point of the outline, and the unit normal on its own left there.
    pub fn nearest(&self, point: DVec2) -> (DVec2, DVec2) {
        let mut best = (f64::INFINITY, DVec2::ZERO, DVec2::ZERO);
        for curve in &self.curves {
            let at = |share: f64| self.pose.transform_point2(curve.at(share));
            let apart = |share: f64| at(share).distance_squared(point);
            let mut offer = |share: f64| {
                if apart(share) < best.0 {
                    best = (apart(share), at(share), at(share + 1.0e-5) - at(share - 1.0e-5));
                }
            };
            if let Curve::Line(..) = curve {
                let along = at(1.0) - at(0.0);
                offer(((point - at(0.0)).dot(along) / along.length_squared()).clamp(0.0, 1.0));
                continue;
            }
            let share = |rank: usize| rank.min(24) as f64 / 24.0;
            let coarse: [f64; 25] = core::array::from_fn(|rank| apart(share(rank)));
            for rank in 0..25_usize {
                let (before, after) = (rank.saturating_sub(1), (rank + 1).min(24));
                if coarse[rank] <= coarse[before].min(coarse[after]) {
                    offer(dip(apart, share(before), share(after)));
                }
            }
        }
        (best.1, best.2.normalize().perp() * self.pose.matrix2.determinant().signum())
    }

    pub fn distance(&self, point: DVec2) -> f64 {
        self.nearest(point).0.distance(point)
    }

    /// The first touch that `counts`, given whether it comes from the wall's left, found by
    /// stepping along the line by the gap.
    fn march(&self, line: &Line, counts: impl Fn(bool) -> bool) -> Option<Touch> {
        let size = self.pose.matrix2.x_axis.length().max(self.pose.matrix2.y_axis.length());
        let (closed, mut distance) = (1.0e-6 * size, 0.0);
        while distance <= line.length {
            let centre = line.origin + line.way * distance;
            let beyond = centre.distance(self.pose.translation) - 60.0 * size - line.radius;
            if beyond > 10.0 * size {
                distance += beyond;
                continue;
            }
            let (point, left) = self.nearest(centre);
            let gap = point.distance(centre) - line.radius;
            let from_left = left.dot(line.way) < 0.0;
            if gap < closed && line.radius > 0.0 {
                return Some(Touch { distance, point, normal: (centre - point).normalize() });
            } else if gap < closed && counts(from_left) {
                return Some(Touch {
                    distance,
                    point,
                    normal: if from_left { left } else { -left },
                });
            }
            distance += gap.max(closed);
        }
        None
    }

    /// A line with a radius must start clear of the wall, and the wall must not be one-way.
    pub fn first_touch(&self, line: &Line) -> Option<Touch> {
        self.march(line, |from_left| match self.wall.sides {
            WallSides::OneWay => from_left,
            _ => self.holds.is_none() || !from_left,
        })
    }

    /// Where a thin line first comes out of a solid.
    pub fn first_exit(&self, line: &Line) -> Option<Touch> {
        self.holds.as_ref().and_then(|_| self.march(line, |from_left| from_left))
    }
}
