//! Contact between an immovable walker and another immovable ball. No impulse passes between the two, so the walker
//! loses its own closing speed, as it would at a wall.

use super::instant::Instant;
use crate::contact::pair;
use crate::dimension::Vector;
use crate::motion;
use crate::tolerance::PARTED;

/// A walker that is blocked more often than this in a substep is wedged, and stops.
const MOST_SLIDES: u8 = 2;

/// Ends the approach of two balls that [block each other](pair::block_each_other).
pub fn block(at: &mut Instant, slots: [u32; 2]) {
    let Ok(mut both) = at.bodies.get_disjoint_mut(slots.map(|slot| slot as usize)) else { return };
    both.iter_mut().for_each(|body| motion::interrupt(at.context, body, at.now));
    let [a, b] = [0, 1].map(|it| (both[it].flight, both[it].key));
    let (normal, distance) = (a.0.path.position - b.0.path.position).normalize_and_length();
    let closing = (b.0.path.velocity - a.0.path.velocity).dot(normal).max(0.0);
    let dip = (a.0.radius + b.0.radius - distance).clamp(0.0, PARTED * a.0.slop.max(b.0.slop));
    let sides = [(normal, b), (-normal, a)];
    // Each walker gives way in proportion to its own closing speed.
    let approaches = [0, 1].map(|it| {
        let own = (-both[it].flight.path.velocity.dot(sides[it].0)).max(f64::MIN_POSITIVE);
        if pair::can_be_blocked(both[it]) { own } else { 0.0 }
    });
    let all = approaches[0] + approaches[1];
    for ((body, (normal, (other, key))), own) in both.into_iter().zip(sides).zip(approaches) {
        let Some(walk) = body.state.walk.as_deref_mut().filter(|_| own > 0.0) else { continue };
        let (path, share, noted) = (&mut body.flight.path, own / all, &mut walk.substep);
        (noted.is_knocked, noted.blocks) = (true, noted.blocks + 1);
        noted.is_borne |= normal.dot(walk.up) > 0.0;
        path.velocity += normal * (closing * share);
        // A walker that stands on the other ball sinks in slightly before each block, so lift it out.
        path.position += normal * (dip * f64::from(noted.is_borne));
        if noted.blocks > MOST_SLIDES {
            path.velocity = Vector::ZERO;
        }
        walk.touch(key, [normal, other.path.velocity], true);
    }
}
