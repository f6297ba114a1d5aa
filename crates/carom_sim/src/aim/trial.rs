//! Trial flights of a bullet, and the budget that pays for a search.

use bevy_math::{DVec2, Quat};

use super::solo::Solo;
use super::{Aim, Bystanders, Course, Shot, aimed_spin, direct};
use crate::body::{Ball, BallKind, Body, Properties, Spin, State};
use crate::context::StepContext;
use crate::event::{Event, EventKind, Leg};
use crate::geometry::{Parabola, angle_between};
use crate::motion;
use crate::stepper::Stepper;
use crate::tolerance::{LIMIT, ROUNDING, magnitude};
use crate::walls::{WallSet, Walls};

/// The budget's unit is one test of a wall against a beam of mirror images. A leg costs this many.
pub(super) const LEG_WORK: u64 = 12;
/// A longer flight is confirmed in one sweep, not step by step.
const MOST_STEPS: f64 = 8192.0;
/// Corrections to a shot of fixed flight time that has no closed form.
const CORRECTIONS: u32 = 96;

/// Where a force is no constant, a trial's legs differ from the steps', by this share of the way.
const CURVE_DRIFT: f64 = 2.0e-5;

/// An impact or a portal that changed the bullet's way.
#[derive(Clone, Copy)]
pub(super) struct Turn {
    pub time: f64,
    /// Which straight face or portal. `None` for a curve.
    pub face: Option<u64>,
    pub is_bank: bool,
}

fn turn_of(event: &Event, began: f64) -> Option<Turn> {
    let (time, wall) = (began + event.time, event.other.wrapping_mul(0x9E37_79B9_7F4A_7C15));
    match event.kind {
        EventKind::Impact(impact) if impact.velocities[0] != impact.velocities[1] => {
            Some(Turn { time, face: impact.face.map(|face| wall ^ u64::from(face)), is_bank: true })
        }
        // One wall may wrap both ways, which the direction of the jump tells apart.
        EventKind::Teleported { exit, from } => {
            let way = if exit == event.other {
                angle_between(DVec2::X, (event.position - from).as_dvec2())
            } else {
                0.0
            };
            Some(Turn {
                time,
                face: Some(wall ^ (way.round() as i64).rem_euclid(7) as u64),
                is_bank: false,
            })
        }
        _ => None,
    }
}

#[inline]
fn afford(left: &mut u64, spent: &mut bool, work: u64) -> bool {
    *spent |= work > *left;
    *left = left.saturating_sub(work);
    !*spent
}

fn banks(turns: &[Turn]) -> usize {
    turns.iter().filter(|turn| turn.is_bank).count()
}

pub(super) struct Trials<'a> {
    shot: &'a Shot,
    bystanders: &'a Bystanders,
    pub met_bystander: bool,
    pub context: StepContext<'a>,
    /// The legs of the last [`Self::fly`].
    pub legs: Vec<Leg>,
    pub turns: Vec<Turn>,
    /// The attractors, and no walls.
    open: WallSet,
    stepper: Stepper,
    work_left: u64,
    spent: bool,
}

impl<'a> Trials<'a> {
    pub fn new(shot: &'a Shot, context: &StepContext<'a>, bystanders: &'a Bystanders) -> Self {
        let (context, mut open) = (StepContext { frozen: true, ..*context }, WallSet::default());
        open.set_wells(context.walls.wells().iter().copied());
        Self {
            shot,
            bystanders,
            met_bystander: false,
            context,
            legs: Vec::new(),
            turns: Vec::new(),
            open,
            stepper: Stepper::default(),
            work_left: shot.budget.into(),
            spent: false,
        }
    }

    /// Takes from the budget. False once it has run out.
    #[inline]
    pub fn afford(&mut self, work: u64) -> bool {
        afford(&mut self.work_left, &mut self.spent, work)
    }

    pub fn is_spent(&self) -> bool {
        self.spent
    }

    /// The steps from now until the bullet's first.
    fn first_step(&self) -> u32 {
        (self.shot.delay / self.context.dt).round() as u32
    }

    fn bullet(&self, direction: DVec2, speed: f64) -> Ball {
        let (position, velocity) = self.shot.launch(direction, speed);
        let state = State {
            position: position.as_vec2(),
            velocity: velocity.as_vec2(),
            spin: self.shot.spin.map(|(properties, spin)| {
                Box::new(Spin::new(properties, aimed_spin(spin, direction), Quat::IDENTITY, 0.0))
            }),
            limits: self.shot.limits.map(Box::new),
            ..State::default()
        };
        let properties = Properties { kind: BallKind::Ghost, ..self.shot.bullet };
        Ball { key: self.shot.target, order: 0, properties, state, traced: true }
    }

    /// Flies a bullet with no rounding, until `longest`, or one bank too many, or a leg at whose
    /// start `hopeless` agrees. Returns the time at which it ended.
    pub fn fly(
        &mut self,
        (direction, speed): (DVec2, f64),
        longest: f64,
        among_walls: bool,
        hopeless: impl Fn(&Parabola) -> bool,
    ) -> f64 {
        let nothing = WallSet::default();
        let open = Walls { fixed: &nothing, moving: &self.open };
        let context = StepContext {
            walls: if among_walls { self.context.walls } else { open },
            ahead: self.context.ahead.filter(|_| among_walls),
            ..self.context
        };
        let mut body = Body::new(self.bullet(direction, speed));
        // The trial that confirms a shot says whether it lasts that long.
        body.state.limits = body.state.limits.filter(|_| among_walls);
        let (position, velocity) = self.shot.launch(direction, speed);
        body.flight.path = Parabola::straight(position, body.properties.speed.apply(velocity));
        let stride = if context.ahead.is_some() { context.dt } else { longest };
        let allowed = self.shot.banks.unwrap_or(0) as usize;
        self.stepper.journal.clear();
        self.turns.clear();
        let (mut began, mut step) = (0.0, self.first_step());
        let Self { stepper, turns, work_left, spent, .. } = self;
        let cost = if among_walls && stride > context.dt { 8 * LEG_WORK } else { LEG_WORK };
        loop {
            let (until, known) = (stride.min(longest - began), stepper.journal.legs.len());
            let goes_on = context.after(step, |context| {
                loop {
                    stepper.plan(context, &mut body, until);
                    let events = stepper.journal.events.drain(..);
                    turns.extend(events.filter_map(|event| turn_of(&event, began)));
                    let ended = banks(turns) > allowed
                        || body.scratch.at_rest
                        || body.scratch.stalled
                        || hopeless(&body.flight.path);
                    if ended
                        || !afford(
                            work_left,
                            spent,
                            if body.ambient.span > 0.0 { LEG_WORK } else { cost },
                        )
                    {
                        return false;
                    }
                    let due = body.flight.due;
                    motion::advance(context, &mut body, due);
                    if due >= until {
                        return began + stride < longest;
                    }
                }
            });
            stepper.journal.legs[known..].iter_mut().for_each(|leg| leg.start += began);
            if !goes_on {
                break;
            }
            body.flight.path.velocity = body.properties.speed.apply(body.flight.path.velocity);
            (began, step, body.flight.time, body.scratch.legs) =
                (began + stride, step.saturating_add(1), 0.0, 0);
        }
        core::mem::swap(&mut self.legs, &mut self.stepper.journal.legs);
        began + body.flight.time
    }

    fn position_at(&self, time: f64) -> Option<DVec2> {
        let leg = self.legs.iter().rfind(|leg| leg.start <= time)?;
        Some(leg.path.at(time - leg.start))
    }

    /// The shot, with its count of banks, if the real flight of its bullet arrives.
    pub fn confirm(&mut self, aim: Aim) -> Option<Aim> {
        let (shot, flown) = (self.shot, aim.time - self.shot.delay);
        if shot.banks.is_some() && self.bystanders.is_muzzled(shot, &self.context, &aim) {
            return None;
        }
        let aim = self.arrives(aim).filter(|aim| aim.banks >= shot.least_banks)?;
        if shot.avoids != [false; 2] {
            self.fly((aim.direction, aim.speed), flown, shot.banks.is_some(), |_| false);
            if self.bystanders.are_struck(shot, &self.context, &self.legs, flown) {
                self.met_bystander = true;
                return None;
            }
        }
        Some(aim)
    }

    fn arrives(&mut self, aim: Aim) -> Option<Aim> {
        let (flown, dt) = (aim.time - self.shot.delay, self.context.dt);
        let (steps, allowed) = ((flown / dt).floor(), self.shot.banks.unwrap_or(0) as usize);
        let size = magnitude(aim.point) + magnitude(self.shot.origin()) + aim.speed * flown;
        let walls = self.context.walls;
        let is_curved =
            self.shot.bullet.damping > 0.0 || walls.have_effects() || !walls.wells().is_empty();
        let drift = size
            * (ROUNDING * (16.0 + 0.25 * steps.min(MOST_STEPS))
                + if is_curved { CURVE_DRIFT } else { 0.0 });
        let among_walls = self.shot.banks.is_some();
        // A target that lies against a wall is met just as the bullet touches that wall.
        let arrived = |event: &Event, began: f64| {
            let left = flown - began - event.time;
            left <= 0.0 || (left < dt && event.position.as_dvec2().distance(aim.point) <= drift)
        };
        let arrival = if steps > MOST_STEPS {
            let ended = self.fly((aim.direction, aim.speed), flown, among_walls, |_| false);
            self.position_at(ended)?
        } else {
            let (nothing, wells) = (WallSet::default(), self.open.clone());
            let walls = if among_walls { walls } else { Walls { fixed: &nothing, moving: &wells } };
            let ahead = self.context.ahead.filter(|_| among_walls);
            let context = StepContext { walls, ahead, ..self.context };
            let mut solo = Solo::new(self.bullet(aim.direction, aim.speed), self.first_step());
            self.turns.clear();
            for step in 0..=steps as u32 {
                let is_last = f64::from(step) == steps;
                solo.set_traced(is_last);
                solo.step(&context);
                if solo.was_quiet() && !is_last {
                    self.afford(LEG_WORK / 2);
                    continue;
                }
                let began = f64::from(step) * dt;
                let events = solo.events().iter();
                self.turns.extend(
                    events.filter(|it| !arrived(it, began)).filter_map(|it| turn_of(it, began)),
                );
                self.afford(8 * LEG_WORK);
                if banks(&self.turns) > allowed {
                    return None;
                }
            }
            solo.legs()[..].clone_into(&mut self.legs);
            self.position_at((flown - steps * dt).max(0.0))?
        };
        let straight = self.turns.iter().all(|turn| turn.face.is_some());
        (straight && banks(&self.turns) <= allowed && arrival.distance(aim.point) <= drift)
            .then_some(Aim { banks: banks(&self.turns) as u32, ..aim })
    }

    /// A shot of fixed flight time whose bullets are on no ring. It starts from the ring's answer,
    /// and then from each side of that, since a barrel or a stop can lead corrections astray.
    pub fn timed_shot(
        &mut self,
        flown: f64,
        course: &mut Course,
        among_walls: bool,
    ) -> Option<Aim> {
        let bullet = Properties { drag: 0.0, damping: 0.0, ..self.shot.bullet };
        let ideal = Shot { bullet, spin: None, barrel: DVec2::ZERO, ..*self.shot };
        let first = direct::timed(&ideal, course, None, flown)?;
        let slack = self.shot.barrel.length() / flown + f64::from(self.shot.bullet.drag) * flown;
        [DVec2::ZERO, DVec2::X, DVec2::Y, DVec2::NEG_X, DVec2::NEG_Y].into_iter().find_map(|side| {
            self.corrected(
                first,
                first.direction * first.speed + side * slack,
                (flown, among_walls),
            )
        })
    }

    /// Corrects a velocity by what each flight misses, until it arrives where `aim` says.
    fn corrected(
        &mut self,
        mut aim: Aim,
        mut velocity: DVec2,
        (flown, among_walls): (f64, bool),
    ) -> Option<Aim> {
        let size = magnitude(aim.point) + magnitude(self.shot.origin()) + aim.speed * flown;
        let (mut gain, mut last_miss) = (1.0, DVec2::ZERO);
        for _ in 0..CORRECTIONS {
            (aim.direction, aim.speed) = (velocity.normalize_or(aim.direction), velocity.length());
            let ended = self.fly((aim.direction, aim.speed), flown, among_walls, |_| false);
            let miss = aim.point - self.position_at(ended)?;
            if self.spent || aim.speed > f64::from(LIMIT) {
                return None;
            } else if miss.length() <= ROUNDING * size {
                return Some(aim);
            }
            // The share of the last miss that is left: negative if the correction overshot.
            let left = miss.dot(last_miss) / last_miss.length_squared();
            if left < -0.5 || (left.is_finite() && miss.length() >= last_miss.length()) {
                gain *= 0.5;
            } else if left > 0.6 {
                gain *= 1.5;
            }
            last_miss = miss;
            velocity += miss * (gain / ended.max(0.25 * flown));
        }
        None
    }
}
