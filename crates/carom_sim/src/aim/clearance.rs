//! Checks a bullet's path for obstacles other than the walls that it would bounce off.

use super::{Aim, Course, Recording, Shot};
use crate::Key;
use crate::body::{Ball, BallKind};
use crate::context::{Foresight, StepContext};
use crate::dimension::{Stored, Vector, Vector32};
use crate::event::Leg;
use crate::geometry::{Bounds, Parabola};
use crate::pose::{Hierarchy, lineage};
use crate::query::Ray;
use crate::simulation::Simulation;
use crate::tolerance::{ROUNDING, magnitude};
use crate::walls::WallProperties;

/// A curved leg is tested against a shooter's wall in this many chords.
const CHORDS: u8 = 16;
/// A ball that flies alone is predicted only if it could come near the bullet at this many times its current speed.
const HURRY: f64 = 2.0;

/// The world around a shot, apart from the walls. Each part is computed only if a shot asks for it.
pub trait Surroundings {
    fn nodes(&self) -> &dyn Hierarchy;

    /// The balls that meet other balls, and with `ghosts` the others too.
    fn balls(&self, ghosts: bool) -> &[Ball];

    /// The predicted flights of those balls. `None` if each ball is assumed to fly alone.
    fn recording(&self) -> Option<&Recording>;

    /// A simulation of the drives, and of the balls that carry or stop walls. `None` if these move no wall.
    fn world(&self) -> Option<&Simulation>;

    /// Like `world`, but including sensors and hitboxes, and with the predicted walls of each step.
    fn with_sensors(&self) -> Option<(&Simulation, &dyn Foresight)>;
}

/// Whether balls other than the target block a shot.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Way {
    Clear,
    Barred,
    Unknown,
}

#[derive(Clone, Copy)]
pub(super) struct Bystanders<'a>(pub &'a dyn Surroundings);

impl<'a> Bystanders<'a> {
    /// Whether `thing` is `whole`, or is a descendant of `whole`.
    pub(super) fn is_part(self, thing: Key, whole: Key) -> bool {
        thing == whole || lineage(self.0.nodes(), thing).any(|(key, _)| key == whole)
    }

    /// Whether a wall stands between the gun and its own muzzle.
    pub(super) fn is_muzzled(self, shot: &Shot, context: &StepContext, aim: &Aim) -> bool {
        let (way, length) = shot.muzzle(aim.direction).normalize_and_length();
        let blocks = |wall: &WallProperties| {
            let is_open =
                wall.sensor.is_some() || wall.response == crate::reaction::Response::PassThrough;
            !is_open
                && wall.layers.meet(shot.bullet.layers)
                && !self.is_part(wall.key, shot.target)
                && !self.is_part(shot.shooter, wall.key)
        };
        length > 0.0
            && context
                .walls
                .nearest_hit(&Ray::new(shot.origin(), way, length, 0.0), &blocks)
                .is_some()
    }

    /// Whether a bullet on these legs, with `pierces` left, gets past the other balls for `flown` seconds.
    pub(super) fn way(
        self,
        (shot, context): (&Shot, &StepContext<'a>),
        legs: &[Leg],
        (flown, mut pierces): (f64, Option<u32>),
    ) -> Way {
        let ends = legs.iter().skip(1).map(|leg| leg.start.min(flown)).chain([flown]);
        let legs = legs.iter().zip(ends).filter(|(leg, end)| leg.start < *end);
        if shot.avoids[1] && legs.clone().any(|leg| self.meets_shooter(shot, context, leg)) {
            return Way::Barred;
        }
        let passed = legs.clone().map(|(leg, end)| leg.path.bounds(end - leg.start));
        let (passed, mut way) = (passed.fold(Bounds::EMPTY, Bounds::union), Way::Clear);
        for ball in self.0.balls(shot.avoids[1] || shot.counts_balls()) {
            let Ball { key, properties, state, .. } = ball;
            let meets = properties.layers.meet(shot.bullet.layers);
            let is_own = || self.is_part(shot.shooter, *key);
            let blocks = (shot.avoids[1] && is_own())
                || (meets
                    && properties.kind == BallKind::Solid
                    && (shot.strikes_balls() || (shot.avoids[0] && !is_own())));
            let counts = meets && shot.counts_balls() && properties.is_target(state);
            if !(blocks || counts) || state.ending.is_some() || self.is_part(*key, shot.target) {
                continue;
            }
            // The ball that carries the target is the thing to hit, unless the target has a wall of its own.
            let carries = self.is_part(shot.target, *key);
            let Some(depth) = (if carries { depth_of(context, shot.target) } else { Some(0.0) })
            else {
                continue;
            };
            let reach = f64::from(shot.bullet.radius) + f64::from(properties.radius);
            let Some(mut course) =
                self.course_near((shot, context), ball, passed.grown(reach), flown)
            else {
                continue;
            };
            let mut last = flown;
            if carries
                && let Some(((leg, end), own)) =
                    legs.clone().last().zip(course.at(shot.delay + flown))
            {
                let speed = leg.path.velocity_at(end - leg.start).distance(own.velocity);
                last -= (depth + f64::from(shot.bullet.radius)) * (1.0 + ROUNDING.sqrt()) / speed;
            }
            let spans = legs.clone().map(|(leg, end)| (leg.path, [leg.start, end.min(last)]));
            let legs = spans.map(|(path, span)| (path, span.map(|it| it + shot.delay)));
            let entries = entries(legs, &mut course, reach, blocks && !is_own());
            pierces = pierces.and_then(|left| left.checked_sub(if counts { entries } else { 0 }));
            if entries > 0 && (blocks || pierces.is_none()) {
                return Way::Barred;
            } else if course.is_cut_short && course.at(shot.delay + flown).is_none() {
                way = Way::Unknown;
            }
        }
        way
    }

    /// Whether a wall is still unbroken by the other balls at `time`.
    pub(super) fn spare(self, context: &StepContext, wall: Key, time: f64) -> Way {
        let wall = context.walls.find(wall).map(|it| &it.0.properties);
        let Some(wall) = wall.filter(|wall| wall.hits_left.is_some()) else { return Way::Clear };
        let may_strike = self.0.balls(true).iter().any(|it| it.properties.layers.meet(wall.layers));
        let Some(recording) = may_strike.then(|| self.0.recording()).flatten() else {
            return Way::Clear;
        };
        match recording.spares(wall.key, time, context.dt) {
            Some(true) => Way::Clear,
            Some(false) => Way::Barred,
            None => Way::Unknown,
        }
    }

    /// A ball's course, or `None` if the ball cannot come into `area`.
    fn course_near(
        self,
        (shot, context): (&Shot, &StepContext<'a>),
        ball @ Ball { key, properties, state, push, .. }: &Ball,
        area: Bounds,
        flown: f64,
    ) -> Option<Course<'a>> {
        let is_held = || self.0.world().is_some_and(|world| world.holds(*key));
        let is_shared = properties.kind != BallKind::Ghost || is_held();
        let recording = is_shared.then(|| self.0.recording()).flatten();
        if let Some(recorded) = recording.and_then(|it| Course::of_recorded(it, *key, shot.delay)) {
            return Some(recorded);
        }
        let wanted = state.walk.as_ref().map_or(Vector32::ZERO, |walk| walk.wanted.abs());
        let velocity = (state.velocity + *push * context.dt as f32).abs() + wanted;
        let [position, velocity, acceleration] =
            [state.position, velocity, properties.acceleration].map(|it| it.wide());
        let range =
            HURRY * Parabola::new(position, velocity, acceleration).travel(shot.delay + flown);
        (context.walls.have_effects() || area.grown(range).contains(position))
            .then(|| Course::of_ball(context, self.0.world(), ball, shot.delay))
    }

    fn meets_shooter(self, shot: &Shot, context: &StepContext, (leg, end): (&Leg, f64)) -> bool {
        let (drift, radius) = (shot.drift * leg.start, f64::from(shot.bullet.radius));
        let path = leg
            .path
            .relative_to(&Parabola::straight(shot.origin() + drift - shot.pivot, shot.drift));
        let (duration, count) = (end - leg.start, if path.is_straight() { 1 } else { CHORDS });
        let is_own =
            |wall: &WallProperties| wall.sensor.is_none() && self.is_part(shot.shooter, wall.key);
        let meets_wall = |chord: u8| {
            let [from, to] =
                [chord, chord + 1].map(|it| path.at(duration * f64::from(it) / f64::from(count)));
            let (way, length) = (to - from).normalize_and_length();
            // Cast a little further, since a leg that ends on the wall stops a rounding error short of it.
            let ray = Ray::new(from, way, length + 64.0 * ROUNDING * magnitude(to), radius);
            context.walls.nearest_hit(&ray, &is_own).is_some()
        };
        // A shooter may have no body, so it is taken to fill the circle that its muzzle sweeps.
        let swept = (shot.barrel.muzzle.length() + radius) * (1.0 - ROUNDING.sqrt());
        let seen = path.relative_to(&Parabola::straight(shot.pivot, Vector::ZERO));
        (0..count).any(meets_wall) || seen.entries(swept, duration).next().is_some()
    }
}

/// The least distance from a wall's origin to its outline. A bullet this close to the origin has hit the wall.
fn depth_of(context: &StepContext, wall: Key) -> Option<f64> {
    let (wall, pieces) = context.walls.find_placed(wall)?;
    let origin = wall.world_pose().translation;
    pieces.map(|piece| piece.closest_point(origin).distance(origin)).reduce(f64::min)
}

/// How often a bullet on these legs, each with its time span, comes within `reach` of a course. If the bullet
/// `is_stopped` by that ball, starting inside the ball and moving inwards counts too.
fn entries(
    legs: impl Iterator<Item = (Parabola, [f64; 2])>,
    course: &mut Course,
    reach: f64,
    mut is_stopped: bool,
) -> u32 {
    let mut count = 0;
    for (path, [start, end]) in legs {
        let stretches = (course.index_at(start)..).map_while(|index| course.stretch(index));
        for part in
            stretches.take_while(|it| it.start < end).filter_map(|it| it.within([start, end]))
        {
            let seen = path.after(part.start - start).relative_to(&part.path);
            let starts_in =
                seen.position.length() < reach && seen.position.dot(seen.velocity) < 0.0;
            count += u32::from(core::mem::take(&mut is_stopped) && starts_in);
            count += seen.entries(reach, part.end - part.start).count() as u32;
        }
    }
    count
}
