//! Applies a ball's own response and hook to its impact on another ball. They act on the ball that has them. If that
//! ball is immovable, it counts as a wall, and they act on the other ball.

use bevy_math::DVec3;

use super::instant::Instant;
use crate::body::Relation;
use crate::contact::Constraint;
use crate::dimension::{Linear, Stored, Vector};
use crate::reaction::{HookInput, Reaction, Response};
use crate::{ending, response};

/// A change to make once the plain bounce is done.
#[derive(Clone, Copy, Debug)]
pub struct Verdict {
    /// The ball that it acts on, and the other ball. `normal` points towards the first.
    slots: [u32; 2],
    normal: Vector,
    reaction: Reaction,
    response: Response,
}

/// Adds the verdicts on an impact. Returns false if the balls pass through each other, which has then been reported.
#[inline(never)]
pub fn decide(at: &mut Instant, constraint: &Constraint, verdicts: &mut Vec<Verdict>) -> bool {
    let (&Constraint { a, b, normal, material, .. }, known) =
        (&constraint.at_impact(at.bodies, at.now), verdicts.len());
    let impulse = material.normal_impulse(constraint.closing(at.bodies, at.now))
        / constraint.inverse_mass(at.bodies);
    for (own, other, normal) in [(a, b, normal), (b, a, -normal)] {
        let owner = &at.bodies[own as usize];
        let Some(own_response) = owner.state.own_response.as_deref() else { continue };
        let (slots, normal) =
            if owner.is_immovable() { ([other, own], -normal) } else { ([own, other], normal) };
        let [body, struck] = slots.map(|slot| &at.bodies[slot as usize]);
        let path = body.flight.path;
        let input = HookInput {
            ball: body.key,
            wall: struck.key,
            ball_layers: body.properties.layers,
            point: (path.position - normal * body.flight.radius).narrow(),
            normal: normal.narrow(),
            velocity: path.velocity.narrow(),
            surface_velocity: struck.flight.path.velocity.narrow(),
            time: at.context.start.as_secs_f64() + at.now,
            spin: body.spins()[1],
            rebound: (path.velocity + normal * (impulse * body.inverse_mass())).narrow(),
        };
        let reaction = response::ask_ball(at.journal, owner, own_response, &input);
        verdicts.push(Verdict { slots, normal, reaction, response: own_response.response });
    }
    if verdicts[known..].iter().all(|verdict| verdict.reaction != Reaction::PassThrough) {
        return true;
    }
    verdicts.truncate(known);
    if let Ok([a, b]) = at.bodies.get_disjoint_mut([a as usize, b as usize]) {
        a.state.link(b.key, Relation::Pass);
        a.scratch.passes = true;
        let velocities = [&mut *a, &mut *b].map(|body| {
            body.mark_spin();
            [body.flight.path.velocity; 2]
        });
        at.journal.report_impact(at.now, [a, b], normal, velocities);
        ending::count_pierce(at.journal, a, b.key);
        ending::count_pierce(at.journal, b, a.key);
    }
    false
}

impl Verdict {
    pub fn apply(self, at: &mut Instant) {
        let Self { slots, normal, reaction, response } = self;
        let Ok([body, other]) = at.bodies.get_disjoint_mut(slots.map(|slot| slot as usize)) else {
            return;
        };
        let others = other.flight.path.velocity;
        let velocity = match (reaction, response) {
            (Reaction::Velocity(chosen), _) => chosen.wide(),
            // A ball can stick only to a wall, so here it just takes the other ball's velocity.
            (Reaction::Stick, _) | (_, Response::Stick) => others,
            (_, Response::Stop) => {
                body.set_rim(DVec3::ZERO);
                Vector::ZERO
            }
            (_, Response::Kick(speed)) => {
                let impulse =
                    normal * (f64::from(speed) / (body.inverse_mass() + other.inverse_mass()));
                other.flight.path.velocity -= impulse * other.inverse_mass();
                body.flight.path.velocity + impulse * body.inverse_mass()
            }
            _ => return,
        };
        // Remove any velocity into the other ball, or the two would collide again in every round.
        let closing = (other.flight.path.velocity - velocity).dot(normal);
        body.flight.path.velocity = velocity + normal * closing.max(0.0);
    }
}
