//! Writes the result of a flow's substep to its balls: their legs, their loads and their events.

use bevy_math::DVec3;

use super::piles::{CALM_TIME, TOUCHING};
use super::slices::{Blow, Slices};
use crate::body::{Body, Link, Relation};
use crate::dimension::{Angular, Linear, Rotary, Spatial, Vector};
use crate::event::{EventKind, Impact};
use crate::geometry::Parabola;
use crate::motion;
use crate::solver::Instant;

pub struct Outcome<'a>(pub &'a Slices);

impl Outcome<'_> {
    /// The flow comes to rest below `calm` radii per second. If `calm` is `None`, it goes on at any speed. `idle_for`
    /// is stored in each grain's state.
    pub fn apply(&self, at: &mut Instant, calm: Option<f64>, idle_for: f32) {
        let [is_still, was_still] = calm.map_or([false; 2], |calm| self.stillness(at, calm));
        if was_still {
            return self.leave_at_rest(at);
        }
        self.store(at, is_still, if is_still { 0.0 } else { idle_for });
        self.store_loads(at);
        self.0.blows.iter().for_each(|blow| self.report(at, blow));
    }

    /// Whether the flow has come to rest, and whether it was at rest already and stays so.
    fn stillness(&self, at: &Instant, calm: f64) -> [bool; 2] {
        let was_still = self.0.grains.iter().all(|grain| {
            let body = &at.bodies[grain.ball as usize];
            body.state.flows.is_some()
                && body.flight.path.velocity == Vector::ZERO
                && body.rim().axial() == Angular::NONE
        });
        // A flow at rest gets twice the threshold, since stopping its grains disturbs them a little.
        let most = self.0.least_radius * if was_still { 2.0 * calm } else { calm };
        let is_still = self.0.grains.iter().all(|grain| {
            let body = &at.bodies[grain.ball as usize];
            let gain = grain.velocity.distance(body.flight.path.velocity) / (at.until - at.now);
            grain.velocity.length().max(grain.rim.norm()).max(gain * CALM_TIME) <= most
        });
        [is_still, is_still && was_still]
    }

    /// Changes nothing that is saved, so that the pile can sleep.
    fn leave_at_rest(&self, at: &mut Instant) {
        for grain in &self.0.grains {
            let body = &mut at.bodies[grain.ball as usize];
            body.flight.path = Parabola::straight(body.flight.path.position, Vector::ZERO);
            (body.flight.time, body.flight.due) = (at.now, at.until);
            (body.scratch.at_rest, body.scratch.is_settled) = (true, true);
            if body.state.in_island {
                body.scratch.contact_speed = grain.threshold as f32;
            }
            at.journal.trace(body);
        }
    }

    fn store(&self, at: &mut Instant, is_still: bool, idle_for: f32) {
        let (substep, walls) = (at.until - at.now, at.context.walls);
        let has_sensors = walls.sets().iter().any(|set| set.has_solid_sensors());
        for grain in &self.0.grains {
            let body = &mut at.bodies[grain.ball as usize];
            motion::interrupt(at.context, body, at.now);
            let (start, state) = (body.flight.path.position, &mut body.state);
            state.links.retain(|link| {
                !matches!(link.relation, Relation::Load | Relation::Jam | Relation::Support)
            });
            let chord = Parabola::straight(start, (grain.position - start) / substep);
            let needs_sweep = grain.needs_sweep
                || state.links.iter().any(|link| link.relation != Relation::Touch)
                || (has_sensors && !walls.are_clear_of(&chord, 0.0, 0.0));
            state.walk.iter_mut().for_each(|walk| walk.let_go(true));
            (state.in_island, state.flows, body.scratch.flows) = (true, Some(idle_for), true);
            if let Some(spin) = &mut state.spin {
                spin.leg.rim =
                    spin.leg.rim.with_axial(if is_still { Angular::NONE } else { grain.rim });
                spin.leg.rate = DVec3::ZERO;
            }
            let flight = &mut body.flight;
            (flight.path, flight.ride, flight.strikes, flight.in_the_open) =
                (chord, None, false, false);
            flight.due = if needs_sweep { at.now } else { at.until };
            body.held_velocity =
                if is_still { Vector::ZERO } else { grain.velocity } - chord.velocity;
            let has_stopped =
                [grain.velocity, chord.velocity] == [Vector::ZERO; 2] && grain.rim == Angular::NONE;
            (body.scratch.at_rest, body.scratch.is_loose, body.scratch.is_settled) =
                (is_still || has_stopped, true, true);
            (body.scratch.contact_speed, body.ambient.advanced) =
                (grain.threshold as f32, Default::default());
            if !needs_sweep {
                at.journal.trace(body);
            }
        }
    }

    fn store_loads(&self, at: &mut Instant) {
        let slices = self.0;
        for pair in &slices.pairs {
            let [a, b] = [pair.a, pair.b].map(|it| &slices.grains[it as usize]);
            if pair.gap > TOUCHING * a.radius.min(b.radius) {
                continue;
            }
            for grain in [a, b] {
                at.bodies[grain.ball as usize].scratch.is_loose = false;
            }
            if pair.compression > 0.0 {
                // The supported ball stores the link, so that it knows its supports.
                let [keeper, other] =
                    if b.acceleration.dot(pair.normal) < 0.0 { [b, a] } else { [a, b] };
                let stiffness = slices.stiffness(a.inverse_mass + b.inverse_mass);
                let (force, friction) = (
                    (pair.compression * stiffness) as f32,
                    (-pair.slip * stiffness).narrow_angle(),
                );
                let link = Link::new(at.bodies[other.ball as usize].key, Relation::Load);
                at.bodies[keeper.ball as usize].state.links.push(Link { force, friction, ..link });
            }
        }
        for (piece, contact) in &slices.walls {
            let grain = &slices.grains[contact.b as usize];
            if contact.gap.abs() <= TOUCHING * grain.radius && contact.normal != Vector::ZERO {
                let (wall, state) =
                    (at.context.walls.piece(*piece).0, &mut at.bodies[grain.ball as usize].state);
                state.link(wall.properties.key, Relation::Support);
                if let Some(walk) = &mut state.walk {
                    let point = grain.position - contact.normal * grain.radius;
                    let velocity = at.context.frame(wall, at.until).velocity_at(point);
                    walk.touch(wall.properties.key, [contact.normal, velocity], false);
                }
            }
        }
    }

    fn report(&self, at: &mut Instant, &Blow { time, contact, wall, velocities }: &Blow) {
        let body = |grain: u32| &at.bodies[self.0.grains[grain as usize].ball as usize];
        let (struck, normal) = (body(contact.b), contact.normal);
        let Some(piece) = wall else {
            return at.journal.report_impact(time, [body(contact.a), struck], -normal, velocities);
        };
        let impact = Impact {
            point: (struck.flight.path_from(time).position - normal * struck.flight.radius)
                .narrow(),
            normal: normal.narrow(),
            velocities: velocities[1].map(|velocity| velocity.narrow()),
            face: None,
            other_velocities: None,
            spins: [struck.spins()[1]; 2],
            other_spins: Default::default(),
        };
        let wall = at.context.walls.piece(piece).0.properties.key;
        at.journal.report_at(time, struck, wall, EventKind::Impact(impact));
    }
}

/// At the end of a substep, gives a grain the velocity with which its small steps ended.
#[inline]
pub fn release(body: &mut Body) {
    if body.is_on_chord() {
        body.flight.path.velocity += body.held_velocity;
        body.state.in_island &= !body.scratch.is_loose;
    }
    let scratch = &mut body.scratch;
    let has_flowed = core::mem::take(&mut scratch.flows);
    body.state.flows = body.state.flows.filter(|_| has_flowed || scratch.at_rest);
    scratch.is_settled = false;
}
