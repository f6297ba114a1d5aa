//! Balls that are tied, or touch a mechanism, with all that they are tied to or lie against.
//!
//! Such a group has no closed form, so it goes in short *ticks*. Each begins at an event of one of its balls:
//! the group is gathered, its drift is taken out, its impacts are solved exactly, and the solver of lasting
//! contact gives each ball and mechanism a parabola. Those are swept as any leg is, so whatever they strike
//! starts the next tick at its exact time.

mod drift;
mod group;
mod impacts;
mod joint;
mod rail;
mod rows;
mod tick;
mod ties;

pub(crate) use ties::Ties;

use self::group::Group;
use self::impacts::Impacts;
use self::rows::Rows;
use crate::body::Body;
use crate::broad_phase::Neighbours;
use crate::budget::Work;
use crate::contact::{WallView, sweep_surfaces};
use crate::context::StepContext;
use crate::solver::Instant;
use crate::stepper::Stepper;
use crate::walls::SurfaceId;

/// All but its ties is room to work in.
#[derive(Debug, Default)]
pub(crate) struct Linkage {
    pub ties: Ties,
    group: Group,
    rows: Rows,
    impacts: Impacts,
    /// The balls that the last tick gave a leg, or whose leg it cut short,
    pub flown: Vec<u32>,
    /// and those that it has brought to its time, and which need a plan of their own.
    pub released: Vec<u32>,
}

impl Linkage {
    /// Finds the group of some balls, and brings it to `now`.
    pub fn gather(
        &mut self,
        (context, now): (&StepContext, f64),
        stepper: &mut Stepper,
        (bodies, neighbours): (&mut [Body], &mut Neighbours),
        first: &[u32],
    ) {
        self.group.gather((context, now), stepper, (bodies, neighbours), &mut self.ties, first);
    }

    /// Takes the group's tick.
    pub fn fly(&mut self, at: &mut Instant) {
        let Self { ties, group, rows, impacts, flown, released } = self;
        flown.clear();
        released.clear();
        at.work
            .spend(Work::EVENT + group.members.len() + group.joints.len() + group.bystanders.len());
        if at.work.is_spent() {
            group.members.iter().for_each(|&ball| at.journal.stall(&mut at.bodies[ball as usize]));
        }
        if !group.is_linked() {
            return released.extend(&group.members);
        }
        group.measure(at, 0.0);
        let has_drifted = drift::correct(at, group, rows);
        impacts.resolve(at, group, rows);
        tick::plan(at, group, rows, ties, !has_drifted);
        for &ball in &group.members {
            if at.bodies[ball as usize].flies() { flown.push(ball) } else { released.push(ball) }
        }
        self.warn_bystanders(at);
    }

    /// The mechanisms have new ways, so the legs near them are swept again, and what is stuck on them follows.
    fn warn_bystanders(&mut self, at: &mut Instant) {
        let Self { group, flown, released, .. } = self;
        let mut near = core::mem::take(&mut group.near);
        let (context, view) = (at.context, WallView::new(at.context, &at.journal.damage));
        let is_moved = |(piece, _): SurfaceId| {
            context.walls.piece(piece).0.mechanism().is_some_and(|it| group.has_mechanism(it))
        };
        for &ball in group.bystanders.iter().filter(|&&ball| !group.has_ball(ball)) {
            let body = &mut at.bodies[ball as usize];
            if body.state.anchor.is_some() {
                crate::motion::interrupt(context, body, at.now);
                released.push(ball);
            } else if body.flies() {
                let touch =
                    body.as_at(at.now, |body| sweep_surfaces(view, body, &mut near, is_moved));
                if let Some(touch) = touch.filter(|&touch| touch < body.flight.due) {
                    (body.flight.due, body.flight.strikes) = (touch, true);
                    flown.push(ball);
                }
            }
        }
        group.near = near;
    }
}
