//! What must not be in a bullet's way, besides the walls that it would bounce off.

use bevy_math::DVec2;

use super::{Aim, Course, Shot};
use crate::Key;
use crate::body::Ball;
use crate::context::StepContext;
use crate::event::Leg;
use crate::geometry::{Parabola, Polynomial};
use crate::query::Ray;
use crate::tolerance::{ROUNDING, magnitude};
use crate::walls::WallProperties;

/// A curved leg is tested against a shooter's wall in this many chords.
const CHORDS: u8 = 16;
/// A ball is followed only if it could come near at this many times its present pace.
const HURRY: f64 = 2.0;

#[derive(Debug, Default)]
pub struct Bystanders {
    /// The balls to keep clear of, the shooter among them if it is one.
    pub balls: Vec<Ball>,
    /// The shooter, and the parents that carry it.
    pub shooter: Vec<Key>,
}

/// Whether a point on this path comes within `reach` of the origin, from outside.
fn enters(path: &Parabola, reach: f64, duration: f64) -> bool {
    let gap =
        path.distance_squared(DVec2::ZERO).minus(&Polynomial::quadratic(reach * reach, 0.0, 0.0));
    gap.roots(duration).into_iter().any(|time| gap.derivative().at(time) < 0.0)
}

impl Bystanders {
    /// Whether a wall stands between the gun and its own muzzle.
    pub(super) fn is_muzzled(&self, shot: &Shot, context: &StepContext, aim: &Aim) -> bool {
        let (way, length) = aim.direction.rotate(shot.barrel).normalize_and_length();
        let blocks = |wall: &WallProperties| {
            let is_open =
                wall.sensor.is_some() || wall.response == crate::reaction::Response::PassThrough;
            !is_open
                && wall.layers.meet(shot.bullet.layers)
                && wall.key != shot.target
                && !self.shooter.contains(&wall.key)
        };
        length > 0.0
            && context
                .walls
                .nearest_hit(&Ray::new(shot.origin(), way, length, 0.0), &blocks)
                .is_some()
    }

    /// Whether a bullet on these legs meets one of them within `flown` seconds.
    pub(super) fn are_struck(
        &self,
        shot: &Shot,
        context: &StepContext,
        legs: &[Leg],
        flown: f64,
    ) -> bool {
        let ends = legs.iter().skip(1).map(|leg| leg.start.min(flown)).chain([flown]);
        let legs = legs.iter().zip(ends).filter(|(leg, end)| leg.start < *end);
        let radius = f64::from(shot.bullet.radius);
        let meets_ball = |ball: &Ball| {
            let (state, reach) = (&ball.state, radius + f64::from(ball.properties.radius));
            let now = Parabola::new(
                state.position.as_dvec2(),
                state.velocity.as_dvec2(),
                ball.properties.acceleration.as_dvec2(),
            );
            let range = if context.walls.have_effects() {
                f64::INFINITY
            } else {
                reach + HURRY * now.travel(shot.delay + flown)
            };
            let mut course = None;
            legs.clone()
                .filter(|(leg, end)| {
                    leg.path.bounds(end - leg.start).grown(range).contains(now.position)
                })
                .any(|(leg, end)| {
                    let course =
                        course.get_or_insert_with(|| Course::of_ball(context, ball, shot.delay));
                    let [start, end] = [leg.start, end].map(|time| time + shot.delay);
                    let first = course.index_at(start);
                    (first..)
                        .map_while(|index| course.stretch(index))
                        .take_while(|it| it.start < end)
                        .any(|it| {
                            let from = it.start.max(start);
                            let path = leg
                                .path
                                .after(from - start)
                                .relative_to(&it.path.after(from - it.start));
                            enters(&path, reach, (it.end.min(end) - from).max(0.0))
                        })
                })
        };
        let meets_shooter = |(leg, end): (&Leg, f64)| {
            let drift = shot.drift * leg.start;
            let path = leg
                .path
                .relative_to(&Parabola::straight(shot.origin() + drift - shot.pivot, shot.drift));
            let (duration, count) = (end - leg.start, if path.is_straight() { 1 } else { CHORDS });
            let meets_wall = |chord: u8| {
                let [from, to] = [chord, chord + 1]
                    .map(|it| path.at(duration * f64::from(it) / f64::from(count)));
                let (way, length) = (to - from).normalize_and_length();
                // A little longer, since a leg that ends on the wall ends a rounding short of it.
                let ray = Ray::new(from, way, length + 64.0 * ROUNDING * magnitude(to), radius);
                context
                    .walls
                    .nearest_hit(&ray, &|wall: &WallProperties| {
                        wall.sensor.is_none() && self.shooter.contains(&wall.key)
                    })
                    .is_some()
            };
            // With no body of its own, it fills the circle that its muzzle sweeps.
            let swept = (shot.barrel.length() + radius) * (1.0 - ROUNDING.sqrt());
            (0..count).any(meets_wall)
                || enters(
                    &path.relative_to(&Parabola::straight(shot.pivot, DVec2::ZERO)),
                    swept,
                    duration,
                )
        };
        (shot.avoids[1] && legs.clone().any(meets_shooter))
            || self.balls.iter().filter(|it| it.key != shot.target).any(meets_ball)
    }
}
