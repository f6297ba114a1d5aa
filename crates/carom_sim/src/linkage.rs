//! Solves balls that are tethered or touch a mechanism, together with all that they are tied to or rest against.
//!
//! Such a group has no closed form, so it advances in short *ticks*. Each tick begins at an event of one of its balls.
//! The group is gathered, its position drift is corrected, its impacts are solved exactly, and the contact solver gives
//! each ball and mechanism a parabola. These parabolas are swept like any other leg, so a collision starts the next
//! tick at its exact time of impact.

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

/// Only `ties` holds state. The other fields are scratch space.
#[derive(Debug, Default)]
pub(crate) struct Linkage {
    pub ties: Ties,
    group: Group,
    rows: Rows,
    impacts: Impacts,
    /// The balls to which the last tick gave a leg, or whose leg it cut short.
    pub flown: Vec<u32>,
    /// The balls that the last tick only advanced to its own time. They still need a leg of their own.
    pub released: Vec<u32>,
}

impl Linkage {
    /// Finds the group that contains the balls in `first`, and advances it to `now`.
    pub fn gather(
        &mut self,
        (context, now): (&StepContext, f64),
        stepper: &mut Stepper,
        (bodies, neighbours): (&mut [Body], &mut Neighbours),
        first: &[u32],
    ) {
        self.group.gather((context, now), stepper, (bodies, neighbours), &mut self.ties, first);
    }

    /// Runs one tick of the gathered group.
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

    /// The mechanisms' motion has changed, so nearby legs are swept again, and balls stuck to them are replanned.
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
