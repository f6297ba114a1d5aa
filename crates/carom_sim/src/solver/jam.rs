//! Jams: the switch from exact impacts to persistent contact, in the middle of a substep.
//!
//! Balls that are pressed together, or that collapse inelastically (McNamara and Young, 1992), would collide endlessly.
//! Their last impact is solved exactly, for the two alone, and each ball's velocity is saved for the contact solver's
//! next substep. Until then the balls are *held*: one takes the other's velocity, so that neither penetrates. A jam
//! therefore conserves momentum, and costs a bounded number of events for each ball.

use super::instant::Instant;
use crate::body::{Backing, Body, Jam, Relation};
use crate::contact::{Constraint, Material, pair, restitution_threshold};
use crate::dimension::Vector;
use crate::ending;
use crate::tolerance::JAMMING_LOSS;
use crate::{motion, response};

/// Whether two balls that close at this speed should jam, instead of having an exact impact.
#[inline]
pub(super) fn is_jam(a: &Body, b: &Body, closing: f64) -> bool {
    let has_collapsed = |Jam { loss, is_held, .. }: Jam| is_held | (loss >= JAMMING_LOSS);
    has_collapsed(a.scratch.jam)
        || has_collapsed(b.scratch.jam)
        || closing.max(0.0) < f64::from(a.scratch.steering + b.scratch.steering)
        || ((a.state.in_island | b.state.in_island) && !pair::is_lively(a, b, closing))
}

/// Counts an impact of two balls towards jamming them. `before` holds their velocities before the impact.
#[inline]
pub(super) fn note_impact(bodies: &mut [Body], constraint: &Constraint, before: [Vector; 2]) {
    let &Constraint { a, b, normal, material, .. } = constraint;
    let Ok(both) = bodies.get_disjoint_mut([a as usize, b as usize]) else { return };
    let is_confined = both.iter().any(|body| body.scratch.jam.is_confined);
    let advances = [
        both[1].is_immovable().then(|| before[1].dot(normal)),
        both[0].is_immovable().then(|| -before[0].dot(normal)),
    ];
    for (body, advance) in both.into_iter().zip(advances).filter(|(body, _)| !body.is_immovable()) {
        body.state.walk.iter_mut().for_each(|walk| walk.substep.is_knocked = true);
        body.scratch.jam.loss += (1.0 - material.restitution).max(0.0) as f32;
        (body.scratch.jam.is_confined, body.scratch.jam.is_struck) = (is_confined, true);
        if let Some(advance) = advance {
            response::note_confinement(body, advance);
        }
    }
}

/// Jams two balls that meet now, unless their impact is an ordinary one. Returns whether it did.
#[inline]
pub fn try_to_jam(at: &mut Instant, slots: [u32; 2]) -> bool {
    let [a, b] = slots.map(|slot| &at.bodies[slot as usize]);
    let seen = pair::relative(a, b, at.now);
    let normal = seen.position.normalize_or(Vector::X);
    let closing = -seen.velocity.dot(normal);
    let slop = a.flight.slop.max(b.flight.slop);
    let threshold = restitution_threshold(-seen.acceleration.dot(normal), slop);
    let jams = (threshold > 0.0 && closing <= threshold) || is_jam(a, b, closing);
    if jams {
        hold(at, slots, normal);
    }
    jams
}

#[inline(never)]
fn hold(at: &mut Instant, slots: [u32; 2], normal: Vector) {
    let Ok([a, b]) = at.bodies.get_disjoint_mut(slots.map(|slot| slot as usize)) else { return };
    let were_held = a.scratch.jam.is_held && b.scratch.jam.is_held;
    for (other, body) in [b.key, a.key].into_iter().zip([&mut *a, &mut *b]) {
        motion::interrupt(at.context, body, at.now);
        enter(body, at.context.substep_length(), at.until - at.now);
        body.state.link(other, Relation::Jam);
        body.mark_spin();
    }
    let before = [a.held_velocity, b.held_velocity];
    let closing = (before[1] - before[0]).dot(normal);
    // Skip this for two held balls: it would only be one iteration of the contact solver, reported as an impact.
    if closing > 0.0 && !were_held {
        let is_impact = closing > pair::contact_speed(a, b);
        let material = Material::between(&a.properties, &b.properties).at(closing);
        let stopping = closing / (a.inverse_mass() + b.inverse_mass());
        let impulse = if is_impact { material.normal_impulse(stopping) } else { stopping };
        a.held_velocity += normal * (impulse * a.inverse_mass());
        b.held_velocity -= normal * (impulse * b.inverse_mass());
        let velocities = [a.held_velocity, b.held_velocity];
        let gains = pair::rub([a, b], velocities, normal, impulse);
        (a.held_velocity, b.held_velocity) = (velocities[0] + gains[0], velocities[1] + gains[1]);
        if is_impact {
            let velocities = [[before[0], a.held_velocity], [before[1], b.held_velocity]];
            at.journal.report_impact(at.now, [a, b], normal, velocities);
            ending::count_bounce(at.journal, a, b.key);
            ending::count_bounce(at.journal, b, a.key);
        }
    }
    let carrier = a.scratch.jam.carrier.or(b.scratch.jam.carrier);
    (a.scratch.jam.carrier, b.scratch.jam.carrier) = (carrier, carrier);
    let frame = carrier.map(|piece| at.context.frame(at.context.walls.piece(piece).0, at.now));
    let ground = [&a, &b].map(|body| {
        frame.map_or(Vector::ZERO, |frame| frame.velocity_at(body.flight.path.position))
    });
    // Work relative to the ground, so that a pile on moving ground is not brought to a stop.
    (a.flight.path.velocity, b.flight.path.velocity) =
        (a.flight.path.velocity - ground[0], b.flight.path.velocity - ground[1]);
    give_way(a, b, normal);
    (a.flight.path.velocity, b.flight.path.velocity) =
        (a.flight.path.velocity + ground[0], b.flight.path.velocity + ground[1]);
}

/// Puts a ball into an island, and saves its velocity in `held_velocity`.
fn enter(body: &mut Body, substep: f64, remaining: f64) {
    if body.scratch.jam.is_held {
        return;
    }
    let is_immovable = body.is_immovable();
    let jam = &mut body.scratch.jam;
    jam.is_held = !is_immovable;
    (jam.held_for, jam.was_solved) = (remaining as f32, body.state.in_island);
    jam.backing = match (is_immovable, body.state.in_island && !jam.is_struck) {
        (true, _) => Backing::Mover,
        (false, true) => Backing::Ground,
        (false, false) => Backing::Nothing,
    };
    (body.held_velocity, body.state.in_island) = (body.flight.path.velocity, true);
    body.scratch.at_rest = false;
    body.scratch.contact_speed = body.contact_speed(substep) as f32;
}

/// Stops two held balls from closing. The ball with the weaker `Backing` gives way.
fn give_way(a: &mut Body, b: &mut Body, normal: Vector) {
    let strength = |body: &Body| (body.is_immovable(), body.scratch.jam.backing);
    let (firm, weak) = if strength(a) >= strength(b) { (a, b) } else { (b, a) };
    let mut change = firm.flight.path.velocity - weak.flight.path.velocity;
    // At first change only the normal velocity, so that the ball slides on. Repeating that in a wedge would never end.
    if weak.scratch.jam.holds.max(firm.scratch.jam.holds) == 0 {
        change = change.project_onto_normalized(normal);
    }
    let share = match (firm.scratch.jam.backing, weak.scratch.jam.backing) {
        (Backing::Nothing, _) => weak.inverse_mass() / (weak.inverse_mass() + firm.inverse_mass()),
        (Backing::Clump, Backing::Nothing) => 1.0,
        (Backing::Mover, backing) if backing != Backing::Mover || firm.is_immovable() => 1.0,
        _ if change == Vector::ZERO => 1.0,
        // Choose the common velocity nearest to rest, so that neither ball is lifted without need.
        _ => (-weak.flight.path.velocity.dot(change) / change.length_squared()).clamp(0.0, 1.0),
    };
    weak.flight.path.velocity += change * share;
    firm.flight.path.velocity -= change * (1.0 - share);
    let backing = firm.scratch.jam.backing.max(Backing::Clump);
    for (jam, gave) in [(&mut weak.scratch.jam, share > 0.0), (&mut firm.scratch.jam, share < 1.0)]
    {
        (jam.backing, jam.holds) = (backing, jam.holds.saturating_add(gave.into()));
    }
}

/// At the end of a substep, restores a held ball's saved velocity.
#[inline]
pub fn release(body: &mut Body) {
    let Jam { is_held, held_for, was_solved, .. } = core::mem::take(&mut body.scratch.jam);
    if is_held {
        let gain = body.own_forces().0 * f64::from(held_for);
        let (own, flown) = (body.held_velocity, body.flight.path.velocity);
        // If the jam cut a fall short, the ball must not get the speed of the whole fall.
        let share = if own.dot(gain) > 0.0 {
            (flown.dot(gain) / own.dot(gain)).clamp(0.0, 1.0)
        } else {
            1.0
        };
        let corrected = own + gain * (share - f64::from(was_solved));
        let is_due = corrected.length_squared() < own.length_squared()
            || (!was_solved && flown.dot(gain) > 0.0);
        (body.flight.path.velocity, body.scratch.at_rest) =
            (if is_due { corrected } else { own }, false);
    }
}

#[cfg(all(test, not(dim3)))]
mod tests {
    use bevy_math::Vec2;

    use crate::step::Balls;
    use crate::testing::{Room, ball};

    #[test]
    fn inelastic_collapse_ends_and_keeps_its_momentum() {
        let (room, mut balls) = (Room::default(), Balls::default());
        for rank in 0..20_u8 {
            let speed = if rank == 0 { 200.0 } else { 0.0 };
            let mut ball = ball(rank.into(), Vec2::X * (2.001 * f32::from(rank)), Vec2::X * speed);
            ball.properties.restitution = 0.1;
            balls.insert(ball);
        }
        (0..16).for_each(|_| balls.step(&room.context(1.0 / 64.0)));
        let speeds: Vec<f32> = balls.iter().map(|(_, ball)| ball.velocity().x).collect();
        assert!((speeds.iter().sum::<f32>() - 200.0).abs() < 1e-2, "{speeds:?}");
        assert!(speeds.iter().all(|speed| (speed - 10.0).abs() < 1.0), "{speeds:?}");
    }
}
