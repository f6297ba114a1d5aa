//! Trial flights of a bullet, and the budget that pays for a search.

use arrayvec::ArrayVec;
use bevy_math::{DVec2, Quat};

use super::clearance::{Bystanders, Way};
use super::solo::Solo;
use super::{Aim, Shot, aimed_spin};
use crate::body::{Ball, BallKind, Body, Properties, SpentBy, Spin, State};
use crate::context::StepContext;
use crate::dimension::{Linear, Stored, Vector};
use crate::event::{Event, EventKind, Leg};
use crate::geometry::{Parabola, angle_between};
use crate::stepper::Stepper;
use crate::tolerance::{ROUNDING, magnitude};
use crate::walls::{WallSet, Walls};
use crate::{Key, Layers, motion};

/// The budget's unit is one test of a wall against a beam of mirror images. A leg costs this many.
pub(super) const LEG_WORK: u64 = 12;
/// A longer flight is confirmed in one sweep, not step by step.
const MOST_STEPS: f64 = 8192.0;
/// The most landing points that are kept, for shots that walls stop.
const MOST_LANDINGS: usize = 4;

/// Where a force is not constant, a trial's legs differ from the real steps by this fraction of the distance.
const CURVE_DRIFT: f64 = 2.0e-5;

/// An impact or a portal that changed the bullet's path.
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
        // One wall may wrap along either axis. The direction of the jump tells which.
        EventKind::Teleported { exit, from } => {
            let way = if exit == event.other {
                angle_between(DVec2::X, (event.position - from).wide().plan_view())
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

/// Where a wall stopped a shot that would otherwise have met its target.
#[derive(Clone, Copy)]
pub(super) struct Landing {
    pub aim: Aim,
    /// The same shot, ending at that impact.
    pub landed: Aim,
    /// The place on the wall, and its normal.
    pub point: Vector,
    pub normal: Vector,
}

#[inline]
fn afford(left: &mut u64, spent: &mut bool, work: u64) -> bool {
    *spent |= work > *left;
    *left = left.saturating_sub(work);
    !*spent
}

/// Whether `key` is a static one-way wall that blocks a bullet of these layers.
fn is_one_way(context: &StepContext, key: Key, layers: Layers) -> bool {
    let wall = context.walls.fixed.get(key);
    wall.is_some_and(|it| {
        it.one_way && !it.lets_balls_through() && it.properties.layers.meet(layers)
    })
}

fn banks(turns: &[Turn]) -> usize {
    turns.iter().filter(|turn| turn.is_bank).count()
}

pub(super) struct Trials<'a> {
    pub shot: &'a Shot,
    bystanders: Bystanders<'a>,
    /// Why the shots that were not confirmed failed.
    pub met_obstacle: bool,
    pub met_zone: bool,
    pub was_unforeseen: bool,
    pub landings: ArrayVec<Landing, MOST_LANDINGS>,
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
    pub fn new(shot: &'a Shot, context: &StepContext<'a>, bystanders: Bystanders<'a>) -> Self {
        let (mut context, mut open) =
            (StepContext { frozen: true, ..*context }, WallSet::default());
        if shot.counts_sensors() {
            context.ahead = bystanders.0.with_sensors().map(|it| it.1);
        }
        open.set_wells(context.walls.wells().iter().cloned());
        Self {
            shot,
            bystanders,
            met_obstacle: false,
            met_zone: false,
            was_unforeseen: false,
            landings: ArrayVec::new(),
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

    fn bullet(&self, direction: Vector, speed: f64) -> Ball {
        let (position, velocity) = self.shot.launch(direction, speed);
        let state = State {
            position: position.narrow(),
            velocity: velocity.narrow(),
            spin: self.shot.spin.map(|(properties, spin)| {
                Box::new(Spin::new(properties, aimed_spin(spin, direction), Quat::IDENTITY, 0.0))
            }),
            limits: self.shot.limits.map(Box::new),
            ..State::default()
        };
        let properties = Properties { kind: BallKind::Ghost, ..self.shot.bullet };
        // A ball ignores the wall that has its own key, so the bullet flies on to its target's middle.
        Ball { traced: true, ..Ball::new(self.shot.target, 0, properties, state) }
    }

    /// Flies a bullet without rounding it to `f32`. It stops at `longest`, after one bank too many, or at the start of
    /// a leg for which `hopeless` returns true. Returns the time at which the flight ended.
    pub fn fly(
        &mut self,
        (direction, speed): (Vector, f64),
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
        // With no walls, ignore the limits. The trial that confirms a shot checks whether the bullet lasts that long.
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

    pub fn position_at(&self, time: f64) -> Option<Vector> {
        let leg = self.legs.iter().rfind(|leg| leg.start <= time)?;
        Some(leg.path.at(time - leg.start))
    }

    /// The shot, with its count of banks, if the real flight of its bullet arrives.
    pub fn confirm(&mut self, aim: Aim) -> Option<Aim> {
        let (shot, flown) = (self.shot, aim.time - self.shot.delay);
        if shot.banks.is_some() && self.bystanders.is_muzzled(shot, &self.context, &aim) {
            self.met_obstacle = true;
            return None;
        }
        let (aim, pierces) = self.arrives(aim).filter(|it| it.0.banks >= shot.least_banks)?;
        if shot.minds_balls() {
            self.fly((aim.direction, aim.speed), flown, shot.banks.is_some(), |_| false);
            match self.bystanders.way((shot, &self.context), &self.legs, (flown, pierces)) {
                Way::Clear => return Some(aim),
                Way::Barred => self.met_obstacle = true,
                Way::Unknown => self.was_unforeseen = true,
            }
            return None;
        }
        Some(aim)
    }

    /// A bullet to fly step by step, among the walls that it collides with.
    fn solo(&self, aim: &Aim) -> Option<Solo> {
        let (mut bullet, first) = (self.bullet(aim.direction, aim.speed), self.first_step());
        if self.context.walls.may_elude(self.shot.target) {
            bullet.key = self.shot.nobody;
        }
        let world = if self.shot.counts_sensors() {
            // Many guns fire across the same moving enemies, so they share each step's walls while that prediction is
            // exact.
            let steps = ((aim.time / self.context.dt) as u32).saturating_add(2);
            self.bystanders.0.with_sensors().filter(|it| !it.1.holds_for(steps)).map(|it| it.0)
        } else {
            self.shot.banks.and_then(|_| self.bystanders.0.world())
        };
        let Some(world) = world else { return Some(Solo::new(bullet, first)) };
        if world.holds(bullet.key) {
            bullet.key = self.shot.nobody;
        }
        Solo::in_world(world.clone(), bullet, first, aim.time + 2.0 * self.context.dt)
    }

    /// How far rounding error and stepping may take a bullet from its solved position.
    fn drift(&self, aim: &Aim) -> f64 {
        let (flown, walls) = (aim.time - self.shot.delay, self.context.walls);
        let size = magnitude(aim.point) + magnitude(self.shot.origin()) + aim.speed * flown;
        let is_curved =
            self.shot.bullet.feels_air() || walls.have_effects() || !walls.wells().is_empty();
        let steps = (flown / self.context.dt).floor().min(MOST_STEPS);
        size * (ROUNDING * (16.0 + 0.25 * steps) + if is_curved { CURVE_DRIFT } else { 0.0 })
    }

    /// Like `confirm`, but against the walls only. Also returns the pierces that are left at the end.
    fn arrives(&mut self, aim: Aim) -> Option<(Aim, Option<u32>)> {
        let (shot, flown, dt) = (self.shot, aim.time - self.shot.delay, self.context.dt);
        let (steps, drift) = ((flown / dt).floor(), self.drift(&aim));
        let mut pierces = shot.limits.and_then(|limits| limits.pierces);
        let arrival = if steps > MOST_STEPS {
            let ended =
                self.fly((aim.direction, aim.speed), flown, shot.banks.is_some(), |_| false);
            self.position_at(ended)
        } else {
            self.step_through(&aim, (steps as u32, drift), &mut pierces)
        };
        let (straight, banks) = (self.turns.iter().all(|it| it.face.is_some()), banks(&self.turns));
        self.met_obstacle |= !self.turns.is_empty();
        (straight
            && banks <= shot.banks.unwrap_or(0) as usize
            && arrival?.distance(aim.point) <= drift)
            .then_some((Aim { banks: banks as u32, ..aim }, pierces))
    }

    /// Flies a shot step by step as the game will, and records its turns. Returns the bullet's position at the aim's
    /// time, or `None` if the shot has failed before then.
    fn step_through(
        &mut self,
        aim: &Aim,
        (steps, drift): (u32, f64),
        pierces: &mut Option<u32>,
    ) -> Option<Vector> {
        let (shot, flown, dt) = (self.shot, aim.time - self.shot.delay, self.context.dt);
        let (nothing, wells) =
            (WallSet::default(), shot.banks.is_none().then(|| self.open.clone()));
        let open = wells.as_ref().map(|moving| Walls { fixed: &nothing, moving });
        let context =
            open.map_or(self.context, |walls| StepContext { walls, ahead: None, ..self.context });
        self.turns.clear();
        let mut solo = self.solo(aim);
        for step in 0..=steps {
            solo.iter_mut().for_each(|solo| solo.set_traced(step == steps));
            let Some(solo) = solo.as_mut().and_then(|solo| solo.step(&context).then_some(solo))
            else {
                self.was_unforeseen = true;
                return None;
            };
            let work = if solo.was_quiet() && step < steps { LEG_WORK / 2 } else { 8 * LEG_WORK };
            self.afford(work + LEG_WORK * solo.event_count() as u64);
            let began = f64::from(step) * dt;
            for event in solo.events().take_while(|event| began + event.time < flown) {
                // A target that lies against a wall is met just as the bullet touches that wall.
                let is_there = flown - began - event.time < dt
                    && event.position.wide().distance(aim.point) <= drift;
                let meets = matches!(event.kind, EventKind::Impact(_) | EventKind::Hit { .. });
                let time = shot.delay + began + event.time;
                if meets && !self.stands(event.other, time) {
                    return None;
                } else if is_there || (meets && self.bystanders.is_part(event.other, shot.target)) {
                    return Some(aim.point);
                }
                self.note(aim, event, began, pierces);
                if banks(&self.turns) > shot.banks.unwrap_or(0) as usize {
                    return None;
                }
            }
        }
        // The bullet reached its target's centre with no hit. That happens if the target is one-way or has broken.
        if shot.banks.is_some() && is_one_way(&context, shot.target, shot.bullet.layers) {
            self.met_obstacle = true;
            return None;
        } else if shot.banks.is_some() && !self.stands(shot.target, aim.time) {
            return None;
        }
        solo?.legs()[..].clone_into(&mut self.legs);
        self.position_at((flown - f64::from(steps) * dt).max(0.0))
    }

    /// Whether no other ball has broken a wall by some time.
    fn stands(&mut self, wall: Key, time: f64) -> bool {
        let way = self.bystanders.spare(&self.context, wall, time);
        self.was_unforeseen |= way == Way::Unknown;
        way == Way::Clear
    }

    /// Records an event of a step that started `began` seconds after the shot was fired.
    fn note(&mut self, aim: &Aim, event: &Event, began: f64, pierces: &mut Option<u32>) {
        let (before, turn) = (banks(&self.turns) as u32, turn_of(event, began));
        self.turns.extend(turn);
        match event.kind {
            EventKind::Impact(impact)
                if turn.is_some() && before == self.shot.banks.unwrap_or(0) =>
            {
                let (time, point) = (self.shot.delay + began + event.time, event.position.wide());
                let landed = Aim { time, point, banks: before, ..*aim };
                let [point, normal] = [impact.point, impact.normal].map(|it| it.wide());
                let _ = self.landings.try_push(Landing { aim: *aim, landed, point, normal });
            }
            EventKind::Hit { is_pierce: true } => *pierces = pierces.map(|it| it.saturating_sub(1)),
            EventKind::Spent(SpentBy::Bounces | SpentBy::Pierces) => self.met_obstacle = true,
            EventKind::Entered | EventKind::Teleported { .. } => {
                let wall = self.context.walls.find(event.other);
                self.met_zone |= wall.is_some_and(|(wall, _)| wall.properties.effect.is_some());
            }
            _ => {}
        }
    }
}
