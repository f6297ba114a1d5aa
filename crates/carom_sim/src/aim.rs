//! Shots that meet a moving target.
//!
//! A bullet in free flight is solved in closed form where one exists (`direct`). Bank shots are
//! proposed by mirror images (`images`). What neither covers is found by flying a fan of bullets
//! (`fan`). A shot among walls is confirmed by a clear line (`straight`), or by the real flight (`trial`).

#[cfg_attr(dim3, path = "aim/bearing_3d.rs")]
mod bearing;
mod clearance;
mod corrections;
mod course;
mod direct;
mod fan;
mod images;
mod near_miss;
mod recording;
mod solo;
mod straight;
mod stretch;
mod trial;

pub use bearing::Barrel;
pub use clearance::Surroundings;
pub use course::Course;
pub use recording::Recording;
pub use straight::{is_line_clear, straight_shot};

use core::ops::ControlFlow;

use bevy_math::Vec3;

use crate::Key;
use crate::body::{BallKind, Limits, Properties, SpeedRule, SpinProperties};
use crate::context::StepContext;
use crate::dimension::{Linear, Located, Stored, Turn, Vector, Vector32};
use crate::geometry::Parabola;
use crate::tolerance::ROUNDING;
use clearance::Bystanders;
use trial::Trials;

/// A target that bounces or turns is predicted exactly for this many seconds after the shot is fired.
pub const LOOKAHEAD: f64 = 60.0;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Pace {
    Speed(f64),
    FlightTime(f64),
    /// A fixed launch angle, in radians above the horizontal. The gun may face left or right.
    #[cfg(not(dim3))]
    Angle(f64),
}

/// A gun, and the requirements for its shot.
#[derive(Clone, Copy, Debug)]
pub struct Shot {
    /// The current position of the point about which the gun turns.
    pub pivot: Vector,
    pub barrel: Barrel,
    /// The shooter's velocity, and the part of that velocity that the bullet inherits.
    pub drift: Vector,
    pub inherited: Vector,
    pub delay: f64,
    pub pace: Pace,
    pub bullet: Properties,
    /// The bullet's spin, as if the bullet were fired along +X.
    pub spin: Option<(SpinProperties, Vec3)>,
    pub limits: Option<Limits>,
    pub high: bool,
    pub max_time: f64,
    pub max_range: f64,
    /// The most banks (bounces off walls) that the shot may use. `None` if the bullet ignores walls.
    pub banks: Option<u32>,
    pub least_banks: u32,
    pub budget: u32,
    /// Whether the bullet's path must be clear of other balls, and whether it must be clear of its shooter.
    pub avoids: [bool; 2],
    /// Assume that no ball hits the bullet or uses up its pierces.
    pub ignores_balls: bool,
    /// How far from the target the bullet may land, if it cannot hit the target.
    pub tolerance: f64,
    pub shooter: Key,
    /// A wall on this entity or its descendants is the thing to hit, and not an obstacle.
    pub target: Key,
    pub target_radius: f64,
    /// A key that no entity has.
    pub nobody: Key,
}

/// One solution: how to fire, and when and where the bullet arrives.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Aim {
    pub direction: Vector,
    pub speed: f64,
    /// The seconds from now until the bullet arrives, including the delay.
    pub time: f64,
    pub point: Vector,
    pub banks: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Miss {
    TooSlow,
    TooClose,
    OutOfRange,
    Blocked,
    Unforeseen,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Answer {
    /// If the shot misses, this is the best attempt.
    pub aim: Aim,
    pub miss: Option<Miss>,
    /// The budget ran out before everything was tried.
    pub cut_short: bool,
}

/// A bullet's spin in the world, from its spin as if it were fired along +X.
#[inline]
pub fn aimed_spin(spin: Vec3, direction: Vector) -> Vec3 {
    Barrel::default()
        .bearing(direction)
        .turn_vector(spin.located().wide())
        .narrow()
        .at_depth_of(spin)
}

impl Shot {
    /// Where the pivot is when the shot is fired.
    #[inline]
    fn origin(&self) -> Vector {
        self.pivot + self.drift * self.delay
    }

    /// The path of the ring's centre, from the moment of firing. The bullets of all directions lie on that ring.
    #[inline]
    fn centre(&self) -> Parabola {
        Parabola::new(self.origin(), self.inherited, self.bullet.acceleration.wide())
    }

    /// The offset from the pivot to the muzzle.
    #[inline]
    fn muzzle(&self, direction: Vector) -> Vector {
        self.barrel.bearing(direction).turn_vector(self.barrel.muzzle)
    }

    /// How far the muzzle is from the line of the aim.
    #[inline]
    fn aside(&self) -> f64 {
        self.barrel.muzzle.with_x(0.0).length()
    }

    /// Where the bullet starts, and its velocity in the world.
    #[inline]
    pub fn launch(&self, direction: Vector, speed: f64) -> (Vector, Vector) {
        (self.origin() + self.muzzle(direction), self.inherited + direction * speed)
    }

    #[inline]
    fn falls(&self) -> bool {
        self.bullet.acceleration != Vector32::ZERO
    }

    /// Whether the bullets of all directions stay on a ring, which gives a closed form.
    #[inline]
    fn is_ring(&self) -> bool {
        let radial = !self.falls() && self.inherited == Vector::ZERO;
        let rule_is_idle = match (self.bullet.speed, self.pace) {
            (SpeedRule::Free, _) => true,
            (SpeedRule::AtMost(most), Pace::Speed(speed)) => radial && speed <= f64::from(most),
            (SpeedRule::Constant(kept), Pace::Speed(speed)) => {
                radial && self.bullet.drag == 0.0 && speed == f64::from(kept)
            }
            _ => false,
        };
        rule_is_idle && (radial || self.bullet.drag == 0.0) && !self.is_slowed()
    }

    /// Whether a cloth, damping or lift acts on the bullet. Each has its own law of motion.
    #[inline]
    fn is_slowed(&self) -> bool {
        self.spin.is_some_and(|(spin, _)| spin.cloth.is_some()) || self.bullet.feels_air()
    }

    /// Whether an attractor may bend the bullet's path. An attractor is not a wall, so it counts even if walls are
    /// ignored.
    #[inline]
    fn is_attracted(&self, context: &StepContext) -> bool {
        context.walls.wells().iter().any(|well| well.layers.meet(self.bullet.layers))
    }

    /// Whether the bullet collides with walls, and a zone, a portal or an attractor may also change its path.
    #[inline]
    fn meets_effects(&self, context: &StepContext) -> bool {
        self.banks.is_some()
            && (context.walls.have_effects_on(self.bullet.layers) || self.is_attracted(context))
    }

    #[inline]
    fn strikes_balls(&self) -> bool {
        self.banks.is_some() && !self.ignores_balls && self.bullet.kind == BallKind::Solid
    }

    /// Whether the sensors and hitboxes that the bullet passes through use up its pierces.
    #[inline]
    fn counts_sensors(&self) -> bool {
        self.banks.is_some() && self.limits.is_some_and(|limits| limits.pierces.is_some())
    }

    /// Whether the balls that the bullet passes through use up its pierces.
    #[inline]
    fn counts_balls(&self) -> bool {
        self.counts_sensors() && !self.ignores_balls && self.bullet.kind != BallKind::Solid
    }

    /// Whether a ball other than the target can make the shot fail.
    #[inline]
    fn minds_balls(&self) -> bool {
        self.avoids != [false; 2] || self.strikes_balls() || self.counts_balls()
    }

    #[inline]
    fn allows(&self, aim: &Aim) -> bool {
        let flown = aim.time - self.delay;
        let is_within = |limits: Limits| flown <= limits.lifetime;
        flown <= self.max_time
            && self.limits.is_none_or(is_within)
            && aim.point.distance_squared(self.origin()) <= self.max_range * self.max_range
    }

    /// The best shot at a target on this course.
    #[inline]
    pub fn solve(
        &self,
        context: &StepContext,
        course: &mut Course,
        surroundings: &dyn Surroundings,
    ) -> Answer {
        let quick = (!self.is_attracted(context)).then(|| self.straight_shot(context, course));
        match quick.flatten() {
            Some(aim) => Answer { aim, miss: None, cut_short: false },
            None => self.search(context, course, Bystanders(surroundings)),
        }
    }

    fn search(&self, context: &StepContext, course: &mut Course, bystanders: Bystanders) -> Answer {
        let trials = &mut Trials::new(self, context, bystanders);
        let (best, unobstructed) = self.best_shot(trials, course);
        if let Some(aim) = best.or_else(|| self.lifted(trials, course)) {
            return Answer { aim, miss: None, cut_short: trials.is_spent() };
        }
        let is_blocked = trials.met_obstacle || trials.met_zone || self.least_banks > 0;
        let (aim, miss) = match unobstructed {
            Some(aim) if self.allows(&aim) && (is_blocked || self.is_attracted(context)) => {
                (aim, Miss::Blocked)
            }
            Some(aim) => (aim, Miss::OutOfRange),
            None => direct::closest_approach(self, course),
        };
        let is_unknown = trials.was_unforeseen || (course.is_cut_short && unobstructed.is_none());
        let nearest = Some(aim).filter(|aim| unobstructed.is_none() && aim.speed > 0.0);
        let (aim, miss) = match (self.tolerance > 0.0).then(|| self.splash(trials, course, nearest))
        {
            Some(Some(aim)) => (aim, None),
            _ => (aim, Some(if is_unknown { Miss::Unforeseen } else { miss })),
        };
        Answer { aim, miss, cut_short: trials.is_spent() }
    }

    /// The best shot that hits the target, and the best shot that would hit if nothing were in the way.
    fn best_shot(&self, trials: &mut Trials, course: &mut Course) -> (Option<Aim>, Option<Aim>) {
        let (context, mut best, mut unobstructed) = (&{ trials.context }, None, None);
        self.free_shots(trials, course, |trials, aim| {
            unobstructed =
                unobstructed.filter(|first| self.allows(first) || !self.allows(&aim)).or(Some(aim));
            best = match self.allows(&aim) {
                true if self.is_plainly_clear(context, &aim) => Some(aim),
                true => trials.confirm(aim),
                false => None,
            };
            if best.is_some() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        });
        let lobbed = self.high && self.falls();
        let may_bank = self.banks.is_some_and(|banks| banks > 0);
        if (may_bank || self.meets_effects(context)) && !(lobbed && best.is_some()) {
            let is_straight = !self.falls() && !self.is_slowed() && !self.is_attracted(context);
            let complete =
                may_bank && is_straight && images::search(self, trials, course, &mut best);
            // A fan is expensive. Skip it if zones could only improve a known shot, or if only a plain wall is in the
            // way.
            let is_walled =
                trials.met_obstacle && !(trials.met_zone || may_bank || self.is_attracted(context));
            let may_jump = context.walls.have_portals_for(self.bullet.layers);
            let is_led_astray =
                best.is_none() && self.meets_effects(context) && (!is_walled || may_jump);
            let corrected = match self.pace {
                Pace::Speed(speed) if (may_bank && !complete) || is_led_astray => {
                    let near = unobstructed.filter(|_| !(may_bank || may_jump || lobbed));
                    fan::shots_among_walls(self, (speed, near), trials, course, &mut best);
                    None
                }
                Pace::FlightTime(time) if is_led_astray => trials.timed_shot(time, course, true),
                #[cfg(not(dim3))]
                Pace::Angle(_) if is_led_astray => trials.angled_shot(course, true),
                _ => None,
            };
            best = best.or_else(|| trials.confirm(corrected.filter(|aim| self.allows(aim))?));
        }
        (best, unobstructed)
    }

    /// Visits the shots that would meet the target if there were no walls, the preferred first.
    fn free_shots(
        &self,
        trials: &mut Trials,
        course: &mut Course,
        mut visit: impl FnMut(&mut Trials, Aim) -> ControlFlow<()>,
    ) {
        let lobbed = self.high && self.falls();
        let is_ring = self.is_ring() && !self.is_attracted(&trials.context);
        let aims = match self.pace {
            _ if is_ring && !lobbed => {
                let Some(first) = direct::first(self, course) else { return };
                if visit(trials, first).is_continue() {
                    let before = direct::last_chance(self, course, &first);
                    direct::meetings(self, course, None, before, |aim| {
                        if aim.time <= first.time * (1.0 + ROUNDING) {
                            ControlFlow::Continue(())
                        } else {
                            visit(trials, aim)
                        }
                    });
                }
                return;
            }
            _ if is_ring => direct::lob(self, course).into_iter().collect(),
            Pace::Speed(speed) => fan::free_shots(self, speed, trials, course),
            Pace::FlightTime(time) => trials.timed_shot(time, course, false).into_iter().collect(),
            #[cfg(not(dim3))]
            Pace::Angle(_) => trials.angled_shot(course, false).into_iter().collect(),
        };
        let skipped = if lobbed { aims.len().saturating_sub(1) } else { 0 };
        let _ = aims.into_iter().skip(skipped).try_for_each(|aim| visit(trials, aim));
    }
}
