//! The events of one substep, taken in time order.

use core::mem::take;

use super::calendar::Due;
use super::forecast::Queue;
use super::overlap;
use super::sleep::Sleep;
use crate::body::{Body, Relation};
use crate::broad_phase::Neighbours;
use crate::budget::Work;
use crate::contact::pair;
use crate::context::StepContext;
use crate::dimension::Vector;
use crate::event::EventKind;
use crate::geometry::Bounds;
#[cfg(not(dim3))]
use crate::linkage::Linkage;
use crate::motion;
use crate::solver::{Instant, SimultaneousImpact, blocking, jam};
use crate::stepper::{Stepper, plan_in_the_open};

/// Two balls closer than this fraction of the sum of their radii overlap, and have not just come into contact.
const OVERLAPPING: f64 = 0.99;

/// What the single-threaded start of a substep needs to know about a ball, so that it need not read the whole body.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Plan {
    /// The ball's start position and swept bounds, if its plan is finished.
    place: Option<(Vector, Bounds)>,
    is_unfinished: bool,
    /// Whether its leg is known to last through the substep, and to hit nothing.
    lasts: bool,
    /// Whether it is known to have no link that could be stale.
    is_unlinked: bool,
}

#[inline]
fn place_of(body: &Body, span: [f64; 2]) -> (Vector, Bounds) {
    (body.flight.path_from(span[0]).position, body.swept(span))
}

pub(super) struct Substep<'a> {
    pub now: f64,
    pub until: f64,
    pub context: &'a StepContext<'a>,
    pub stepper: &'a mut Stepper,
    pub bodies: &'a mut [Body],
    pub sleep: &'a mut Sleep,
    pub neighbours: &'a mut Neighbours,
    pub queue: &'a mut Queue,
    pub work: &'a mut Work,
    #[cfg(not(dim3))]
    pub linkage: &'a mut Linkage,
}

impl Substep<'_> {
    pub fn run(mut self, impact: &mut SimultaneousImpact, plans: &mut [Plan]) {
        self.begin(plans);
        self.release_from_broken();
        while let Some(due) = self.queue.pop() {
            self.now = f64::from_bits(due.time);
            self.handle(impact, due);
            self.release_from_broken();
        }
    }

    /// Plans the legs and fills the queue. This is not charged to the budget, since every substep needs it.
    fn begin(&mut self, plans: &mut [Plan]) {
        let (context, now, until) = (self.context, self.now, self.until);
        let traces_all = self.stepper.journal.traces_all;
        self.sleep.for_each_awake(self.bodies, plans, |body, plan| {
            let is_due = body.flight.due <= now;
            if is_due {
                plan_in_the_open(context, body, horizon(context, body, until));
            }
            let is_unfinished = is_due && (!body.flight.in_the_open || body.traced || traces_all);
            let place = (!is_unfinished).then(|| place_of(body, [now, until]));
            *plan = Plan {
                place,
                is_unfinished,
                lasts: !is_unfinished && body.flight.due >= until && !body.flight.strikes,
                is_unlinked: body.state.links.is_empty(),
            };
        });
        for &ball in &self.sleep.awake {
            if plans[ball as usize].is_unfinished {
                let body = &mut self.bodies[ball as usize];
                self.stepper.finish_plan(context, body, horizon(context, body, until));
            }
        }
        self.sleep.wake_in_paths(self.bodies, self.neighbours, [now, until]);
        let (bodies, awake) = (&*self.bodies, &self.sleep.awake);
        self.neighbours.awake.build(awake, |id| {
            plans[id].place.unwrap_or_else(|| place_of(&bodies[id], [now, until]))
        });
        if self.now == 0.0 {
            let linked = awake.iter().filter(|&&ball| !plans[ball as usize].is_unlinked);
            overlap::end_stale(&mut self.stepper.journal, self.bodies, linked, self.neighbours);
        }
        for &ball in awake {
            // Reset the plan, so that a ball that sleeps and is woken later finds no stale one.
            if !take(&mut plans[ball as usize]).lasts {
                self.queue.offer(self.bodies, ball, [now, until]);
            }
        }
        self.queue.fill(self.bodies, &self.neighbours.awake, awake.len(), [now, until]);
    }

    fn handle(&mut self, impact: &mut SimultaneousImpact, due: Due) {
        let body = &self.bodies[due.ball as usize];
        if body.flight.version != due.version {
            return;
        }
        let partner = self.bodies.get(due.partner as usize);
        if partner.is_some_and(|partner| partner.flight.version != due.partner_version) {
            return self.forecast(due.ball);
        }
        self.work.spend(Work::EVENT);
        let both = [due.ball, due.partner];

        match partner {
            #[cfg(not(dim3))]
            None if body.scratch.is_linked => self.link(&[due.ball]),
            None => {
                motion::advance(self.context, &mut self.bodies[due.ball as usize], self.now);
                self.strike(impact, due.ball, None);
            }
            Some(_) if self.work.is_spent() => self.give_up(both),
            #[cfg(not(dim3))]
            Some(partner)
                if (body.scratch.is_linked | partner.scratch.is_linked)
                    && pair::can_push(body, partner) =>
            {
                self.link(&both)
            }
            Some(partner)
                if pair::are_solid(body, partner) && !pair::are_passing(body, partner) =>
            {
                self.strike(impact, due.ball, Some(due.partner))
            }
            Some(_) => {
                overlap::toggle(
                    self.context,
                    &mut self.stepper.journal,
                    self.bodies,
                    both,
                    self.now,
                );
                for ball in both {
                    self.sleep.wake(ball, &mut self.bodies[ball as usize]);
                    self.bodies[ball as usize].flight.version += 1;
                }
                for ball in both {
                    let body = &mut self.bodies[ball as usize];
                    if body.scratch.is_out {
                        motion::interrupt(self.context, body, self.now);
                        self.replan(&[ball]);
                    } else {
                        self.forecast(ball);
                    }
                }
            }
        }
    }

    fn strike(&mut self, impact: &mut SimultaneousImpact, ball: u32, partner: Option<u32>) {
        let mut instant = Instant {
            now: self.now,
            until: self.until,
            context: self.context,
            journal: &mut self.stepper.journal,
            bodies: self.bodies,
            neighbours: self.neighbours,
            work: self.work,
        };
        if let Some(partner) = partner
            && pair::block_each_other(
                &instant.bodies[ball as usize],
                &instant.bodies[partner as usize],
            )
        {
            blocking::block(&mut instant, [ball, partner]);
            return self.replan(&[ball, partner]);
        } else if let Some(partner) = partner
            && jam::try_to_jam(&mut instant, [ball, partner])
        {
            return self.replan(&[ball, partner]);
        }
        let struck = impact.resolve(&mut instant, ball, partner);
        self.replan(struck.unwrap_or(&[ball]));
    }

    /// Runs one tick of the linkage that contains these balls.
    #[cfg(not(dim3))]
    #[inline(never)]
    fn link(&mut self, balls: &[u32]) {
        let Self { now, until, context, .. } = *self;
        self.linkage.gather((context, now), self.stepper, (self.bodies, self.neighbours), balls);
        self.linkage.fly(&mut Instant {
            now,
            until,
            context,
            journal: &mut self.stepper.journal,
            bodies: self.bodies,
            neighbours: self.neighbours,
            work: self.work,
        });
        let (flown, released) = (take(&mut self.linkage.flown), take(&mut self.linkage.released));
        for &ball in &flown {
            let body = &mut self.bodies[ball as usize];
            self.sleep.wake(ball, body);
            body.flight.version += 1;
            self.neighbours.update(ball, &body.swept([now, until]));
        }
        self.replan(&released);
        flown.iter().for_each(|&ball| self.forecast(ball));
        (self.linkage.flown, self.linkage.released) = (flown, released);
    }

    /// When the budget is spent, balls that are about to collide stop where they are. Balls that overlap fly on through
    /// each other, since stopping would never separate them.
    fn give_up(&mut self, both: [u32; 2]) {
        let [a, b] = both.map(|ball| &self.bodies[ball as usize]);
        let overlapping = pair::relative(a, b, self.now).position.length()
            < OVERLAPPING * (a.flight.radius + b.flight.radius);
        for ball in both {
            let body = &mut self.bodies[ball as usize];
            motion::interrupt(self.context, body, self.now);
            body.scratch.withdrawn = true;
            if overlapping {
                self.stepper.journal.report(body, body.key, EventKind::OutOfBudget);
            } else {
                self.stepper.journal.stall(body);
            }
        }
        self.replan(&both);
    }

    /// Gives new legs to balls that have been advanced to now.
    fn replan(&mut self, balls: &[u32]) {
        for &ball in balls {
            let body = &mut self.bodies[ball as usize];
            self.sleep.wake(ball, body);
            body.flight.version += 1;
            self.stepper.plan(self.context, body, horizon(self.context, body, self.until));
            self.neighbours.update(ball, &body.swept([self.now, self.until]));
        }
        for &ball in balls {
            self.forecast(ball);
        }
    }

    #[inline]
    fn forecast(&mut self, ball: u32) {
        let body = &self.bodies[ball as usize];
        let partners: &[u32] = if body.meets_balls() {
            self.neighbours.in_box(&body.swept([self.now, self.until]))
        } else {
            &[]
        };
        self.work.spend(partners.len());
        self.queue.add(self.bodies, ball, partners, [self.now, self.until]);
    }

    /// When a wall breaks, releases the balls that rested on it or were stuck to it.
    fn release_from_broken(&mut self) {
        while let Some(wall) = self.stepper.journal.broken.pop() {
            for ball in 0..self.bodies.len() {
                let body = &mut self.bodies[ball];
                if body.state.is_linked(wall, Relation::Support) {
                    motion::interrupt(self.context, body, self.now);
                    body.state.anchor = body.state.anchor.filter(|anchor| anchor.wall != wall);
                    self.replan(&[ball as u32]);
                } else if body.state.links.iter().any(|link| link.other == wall) {
                    self.sleep.wake(ball as u32, body);
                }
            }
        }
    }
}

/// The time by which a ball's leg must end. Only the contact solver and walkers work in substeps. If a free leg were
/// cut there too, its drag direction would be updated, and a solid ball would fly differently from a ghost.
#[inline]
fn horizon(context: &StepContext, body: &Body, substep_end: f64) -> f64 {
    let is_cut = body.state.in_island | body.scratch.is_tied || body.state.walk.is_some();
    // A mechanism may change its motion at any time. Only this substep's legs are indexed, so only they can be updated.
    if is_cut || !context.ways.is_empty() { substep_end } else { context.dt }
}
