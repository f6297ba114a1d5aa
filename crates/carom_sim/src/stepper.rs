//! Steps one ball among walls.
//!
//! A flight is a series of legs, each a parabola. At the start of a leg the ball is *settled*: its contacts are
//! resolved, and its law of motion is chosen. The leg is then *swept* to its first touch, and the ball *advances* to
//! that point.

use bevy_math::DVec3;

use crate::body::{Body, Ending, Link, Relation};
use crate::budget::SpareLegs;
use crate::contact::{WallContact, WallView, find_walls, share_pressure, sweep_walls};
use crate::contact_solver::ContactSolver;
use crate::context::StepContext;
use crate::dimension::Vector;
use crate::event::EventKind;
use crate::geometry::Parabola;
use crate::journal::Journal;
use crate::medium::{self, Medium};
use crate::motion::{self, anchor, free, walk};
use crate::solver::WallImpact;
use crate::tolerance::{CHATTER_TIME, MOST_ACTS};
use crate::touch::{WallTouches, hit_touched_walls};
use crate::walls::PieceId;
use crate::zone::{self, Crossed};
use crate::{ending, sensor};

/// A leg that approximates a curve is fitted again, to last this many times the time to its first touch.
const PAST_TOUCH: f64 = 1.01;

/// Plans balls' legs, and keeps a journal of what happens. Each thread has its own.
#[derive(Debug, Default)]
pub(crate) struct Stepper {
    pub journal: Journal,
    contacts: Vec<WallContact>,
    near: Vec<PieceId>,
    solver: ContactSolver,
    /// Whether the current ball has met something that balls share, so that the order of balls matters.
    needs_turn: bool,
    /// Some ball has touched a wall that can break, in this step or an earlier one.
    pub has_met_breakable: bool,
    pub spare: SpareLegs,
    pub touches: WallTouches,
}

/// What a ball met in a step that it flew alone.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Met {
    Nothing,
    Walls,
    /// Something that balls share, so that their order matters: a breakable wall, or the step's spare legs. Nothing was
    /// reported, and the `Body` must be discarded.
    Shared,
}

impl Stepper {
    /// Runs a whole step for a ball that collides with no other ball.
    #[inline]
    pub fn fly_alone(&mut self, context: &StepContext, body: &mut Body) -> Met {
        let marks = (self.journal.events.len(), self.journal.legs.len());
        let mut met = Met::Nothing;
        (self.needs_turn, self.spare) = (false, SpareLegs::default());
        self.journal.traces_all = WallTouches::are_wanted(context, body);
        loop {
            self.plan(context, body, context.dt);
            if self.needs_turn {
                self.journal.events.truncate(marks.0);
                self.journal.legs.truncate(marks.1);
                self.journal.damage.clear();
                self.journal.broken.clear();
                return Met::Shared;
            } else if !body.flight.in_the_open {
                met = Met::Walls;
            }
            motion::advance(context, body, body.flight.due);
            if body.flight.time >= context.dt && !body.flight.strikes {
                if self.journal.traces_all {
                    self.report_touches(context, body, marks.1);
                }
                body.conclude();
                return met;
            }
        }
    }

    #[inline(never)]
    fn report_touches(&mut self, context: &StepContext, body: &mut Body, first_leg: usize) {
        let mut legs = core::mem::take(&mut self.journal.legs);
        self.touches.breaks.clear();
        self.touches.report(context, &mut self.journal, body, &legs[first_leg..]);
        if !body.traced {
            legs.truncate(first_leg);
        }
        self.journal.legs = legs;
    }

    /// Gives a ball its next leg, which ends by `until`.
    #[inline]
    pub fn plan(&mut self, context: &StepContext, body: &mut Body, until: f64) {
        plan_in_the_open(context, body, until);
        self.finish_plan(context, body, until);
    }

    /// Does the rest of the planning after [`plan_in_the_open`].
    #[inline]
    pub fn finish_plan(&mut self, context: &StepContext, body: &mut Body, until: f64) {
        if !body.flight.in_the_open {
            self.plan_among_walls(context, body, until);
        }
        self.journal.trace(body);
    }

    fn plan_among_walls(&mut self, context: &StepContext, body: &mut Body, until: f64) {
        let struck = core::mem::take(&mut body.flight.strikes);
        let is_paid = self.spare.pay(context, body, struck);
        self.needs_turn |= !is_paid;
        if !is_paid || body.scratch.legs > context.budget {
            self.journal.stall(body);
        }
        if body.scratch.stalled {
            return;
        }
        if body.scratch.is_tied {
            medium::refresh(context, body);
            if body.flies() {
                return await_linkage(body);
            }
        }
        let lasts = self.settle(context, body, struck, until - body.flight.time);
        if body.scratch.is_linked {
            self.needs_turn = true;
            return await_linkage(body);
        }
        end_after(body, lasts, until);
        if body.scratch.is_out || body.scratch.stalled {
            return;
        }
        ending::cut_short(body);
        let view = WallView::new(context, &self.journal.damage);
        let mut touch = sweep_walls(view, body, &mut self.near);
        if let Some(seconds) = touch.map(|touch| PAST_TOUCH * (touch - body.flight.time))
            && body.ambient.span > 0.0
            && (CHATTER_TIME..body.flight.due - body.flight.time).contains(&seconds)
        {
            free::shorten(body, seconds);
            touch = sweep_walls(view, body, &mut self.near);
        }
        if let Some(touch) = touch {
            (body.flight.due, body.flight.strikes) = (touch, true);
        }
        self.needs_turn |= !context.ways.is_empty()
            && context.walls.have_mechanisms_in(&body.swept([body.flight.time, until]));
    }

    /// Resolves the ball's contacts and chooses its law of motion. Returns for how long that law is valid.
    fn settle(
        &mut self,
        context: &StepContext,
        body: &mut Body,
        struck: bool,
        remaining: f64,
    ) -> f64 {
        let (mut medium, holds) = self.arrive(context, body, remaining);
        let is_pushed = |it: &WallContact| {
            context.mechanism_of(context.walls.piece(it.surface.0).0).is_some()
                && !context.walls.piece(it.surface.0).0.lets_balls_through()
        };
        if !context.ways.is_empty() && body.flies() && self.contacts.iter().any(is_pushed) {
            body.scratch.is_linked = true;
            return 0.0;
        }
        body.state.unlink_all(Relation::Support);
        let Self { journal, contacts, near, solver, needs_turn, .. } = self;
        if !body.scratch.is_out && !body.scratch.stalled {
            share_pressure(body, contacts);
            walk::steer(body, contacts, medium.as_ref());
            *needs_turn |= hit_touched_walls(context, journal, body, near, contacts);
            if body.state.anchor.is_none() && !contacts.is_empty() {
                WallImpact { context, journal, body, contacts }.resolve(struck);
                medium.iter_mut().for_each(|medium| medium.follow_spin(body));
            }
        }
        let carried = anchor::follow(WallView::new(context, &journal.damage), body, remaining);
        if body.scratch.is_out {
            sensor::leave_walls(context, journal, body);
            ending::halt(body);
        }
        if body.state.anchor.is_some() || body.scratch.is_out || body.scratch.stalled {
            body.state.walk.iter_mut().for_each(|walk| walk.let_go(true));
            return if body.scratch.stalled { f64::INFINITY } else { carried };
        }
        let view = WallView::new(context, &journal.damage);
        let lasts =
            motion::plan(view, body, contacts, medium.as_ref(), solver, remaining.min(holds));
        let lasts = lasts.min(holds);
        if context.walls.have_effects() {
            lasts.min(zone::capture_time(context, body, remaining))
        } else {
            lasts
        }
    }

    /// Does the first part of planning for a ball whose linkage does the rest. Returns the portals that it rests on.
    pub fn arrive_linked(
        &mut self,
        context: &StepContext,
        body: &mut Body,
        remaining: f64,
    ) -> impl Iterator<Item = WallContact> {
        begin_leg(body, body.flight.time);
        body.measure(context.dt);
        let still = Parabola::straight(body.flight.path.position, Vector::ZERO);
        let is_inside = |link: &Link| !matches!(link.relation, Relation::Load | Relation::Touch);
        if body.state.limits.is_none()
            && !body.state.links.iter().any(is_inside)
            && context.walls.are_clear_of(&still, 0.0, body.flight.radius)
        {
            medium::refresh(context, body);
            self.contacts.clear();
        } else {
            self.arrive(context, body, remaining);
            let Self { journal, contacts, near, .. } = self;
            if body.flies() {
                hit_touched_walls(context, journal, body, near, contacts);
            }
        }
        let is_portal = |it: &WallContact| context.walls.piece(it.surface.0).0.lets_balls_through();
        self.contacts.iter().copied().filter(is_portal)
    }

    /// Handles the sensors, zones and portals at the ball's position, and lists the walls that block it. Returns its
    /// medium, and for how long a zone's edge keeps it in that medium.
    #[inline]
    fn arrive<'a>(
        &mut self,
        context: &StepContext<'a>,
        body: &mut Body,
        remaining: f64,
    ) -> (Option<Medium<'a>>, f64) {
        let Self { journal, contacts, near, needs_turn, has_met_breakable, .. } = self;
        if let Some(cause) = ending::expiry(body) {
            ending::take_out(journal, body, body.key, Ending::Spent(cause));
        }
        let mut last = body.key;
        for _ in 0..MOST_ACTS {
            anchor::follow(WallView::new(context, &journal.damage), body, remaining);
            match (body.state.ending, body.state.anchor) {
                (Some(Ending::Captured), Some(anchor)) => zone::note_held(body, anchor.wall),
                (Some(Ending::Captured), None) => {
                    (body.state.ending, body.scratch.is_out) = (None, false)
                }
                _ => {}
            }
            if body.scratch.is_out {
                return (None, f64::INFINITY);
            }
            sensor::leave_walls(context, journal, body);
            let crossed = if context.walls.have_effects() {
                zone::cross(context, journal, body, near, remaining)
            } else {
                Crossed::Nothing
            };
            let (medium, holds) = match crossed {
                Crossed::Nothing => (Medium::around(context, body), f64::INFINITY),
                Crossed::Held(medium, lasts) => (Some(*medium), lasts),
                Crossed::Changed(wall) => {
                    last = wall;
                    continue;
                }
            };
            medium::apply(body, medium.as_ref());
            find_walls(WallView::new(context, &journal.damage), body, 0.0, near, contacts);
            let can_break = contacts.iter().any(|contact| {
                context.walls.piece(contact.surface.0).0.properties.hits_left.is_some()
            });
            (*needs_turn, *has_met_breakable) =
                (*needs_turn | can_break, *has_met_breakable | can_break);
            match sensor::enter_walls(context, journal, body, contacts) {
                Some(wall) => last = wall,
                None => return (medium, holds),
            }
        }
        journal.report(body, last, EventKind::Looped);
        journal.stall(body);
        (None, f64::INFINITY)
    }
}

/// Begins planning a leg, and completes it if no wall is near. It reports no events, so it can run on any thread.
#[inline]
pub(crate) fn plan_in_the_open(context: &StepContext, body: &mut Body, until: f64) {
    body.scratch.legs += 1;
    begin_leg(body, until);
    if body.scratch.stalled | body.scratch.is_tied || body.scratch.legs > context.budget {
        return;
    }
    if body.ambient.forces.is_some() {
        medium::apply(body, None);
    }
    if body.state.walk.is_some() {
        walk::steer_in_the_open(body);
    }
    body.measure(context.dt);
    if !body.flight.strikes
        && ending::expiry(body).is_none()
        && let Some(lasts) = free::fly_in_the_open(context, body, until - body.flight.time)
    {
        end_after(body, lasts, until);
        ending::cut_short(body);
        body.flight.in_the_open = true;
    }
}

#[inline(always)]
fn begin_leg(body: &mut Body, until: f64) {
    (body.flight.due, body.flight.ride, body.flight.in_the_open) = (until, None, false);
    (body.ambient.span, body.ambient.has_jumped, body.flight.orbits) = (0.0, false, false);
    body.scratch.is_linked = false;
    let is_solved = body.is_solved();
    if let Some(spin) = &mut body.state.spin {
        (spin.leg.rate, spin.leg.rolls, spin.leg.is_solved) = (DVec3::ZERO, false, is_solved);
    }
}

/// Gives a ball a leg that takes no time. The scheduler then hands it to a linkage.
fn await_linkage(body: &mut Body) {
    (body.scratch.is_linked, body.flight.strikes, body.flight.due) = (true, true, body.flight.time);
}

#[inline]
fn end_after(body: &mut Body, lasts: f64, until: f64) {
    if lasts < until - body.flight.time {
        body.flight.due = body.flight.time + lasts;
    }
}

#[cfg(all(test, not(dim3)))]
mod tests {
    use bevy_math::{DVec2, Vec2, vec2};

    use super::*;
    use crate::shape::WallShape;
    use crate::testing::{Dice, Room, body};

    fn fly(room: &Room, body: &mut Body, dt: f64) -> Journal {
        let mut stepper = Stepper::default();
        assert_eq!(stepper.fly_alone(&room.context(dt), body), Met::Walls);
        stepper.journal
    }

    #[test]
    fn ball_in_a_box_ends_where_the_unfolded_line_does() {
        let shape = WallShape::Rectangle { size: vec2(22.0, 22.0), center: Vec2::ZERO };
        let (room, mut dice) = (Room::default().with(shape, 1.0, 0.0), Dice::new(1));
        for _ in 0..200 {
            let (start, velocity) = (dice.point(9.0).as_vec2(), dice.point(300.0).as_vec2());
            let mut ball = body(0, start, velocity);
            fly(&room, &mut ball, 1.0);
            let fold = |x: f64| 10.0 - ((x + 10.0).rem_euclid(40.0) - 20.0).abs();
            let wanted = (start.as_dvec2() + velocity.as_dvec2()).map(fold);
            assert!(ball.state.position.as_dvec2().distance(wanted) < 1e-3);
        }
    }

    #[test]
    fn elastic_ball_leaves_a_wedge_after_pi_over_its_angle_impacts() {
        for sixths in [1, 2, 3, 5_u8] {
            let half = core::f64::consts::PI / f64::from(12 * sixths);
            let side = (crate::geometry::direction(half) * 900.0).as_vec2();
            let shape = WallShape::Polyline(vec![side, Vec2::ZERO, side * vec2(1.0, -1.0)]);
            let mut ball = body(0, vec2(100.0, 0.7), vec2(-200.0, 0.0));
            let journal = fly(&Room::default().with(shape, 1.0, 0.0), &mut ball, 1.0);
            assert_eq!(journal.events.len(), usize::from(6 * sixths));
            assert!(ball.state.velocity.as_dvec2().distance(DVec2::X * 200.0) < 1e-2);
        }
    }

    #[test]
    fn rough_floor_takes_mu_times_the_normal_impulse_and_never_reverses_the_slide() {
        let floor = WallShape::Segment(vec2(-900.0, 0.0), vec2(900.0, 0.0));
        let room = Room::default().with(floor, 0.5, 0.25);
        // The normal speed changes by 1.5 × 40, and a quarter of that is 15.
        for (slide, wanted) in [(100.0, 85.0), (-20.0, -5.0), (9.0, 0.0)] {
            let mut ball = body(0, vec2(0.0, 5.0), vec2(slide, -40.0));
            fly(&room, &mut ball, 1.0);
            assert!(ball.state.velocity.distance(vec2(wanted, 20.0)) < 1e-4);
        }
    }
}
