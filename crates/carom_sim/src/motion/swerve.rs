//! A ball on a plane in 3D, whose slide, roll and tangential acceleration may point in different directions.
//!
//! The law is that of [`Traction`], with vectors for s, w and a. Where only one friction opposes each motion, that
//! motion obeys [`dry_friction`]. The ball's twist about the normal is slowed by rolling resistance alone.

use bevy_math::DVec3;

use super::traction::{Slip, Traction};
use crate::body::Body;
use crate::contact::WallContact;
use crate::dimension::{Linear, Rotary};
use crate::dry_friction::{self, ENDED};

/// Finds the ball's motion along the plane, and sets its spin. `None` if the ball slips against a drag or a rolling
/// resistance that acts in another direction.
pub(super) fn roll(
    body: &mut Body,
    contact: &WallContact,
    urge: DVec3,
    horizon: f64,
) -> Option<Slip> {
    let (law, normal) = (Traction::of(body, contact), contact.normal);
    let ([grip, torque], rim) = (law.limits(contact.press), Traction::rims(body, contact).1);
    let motions =
        [normal.cross(body.flight.path.velocity - contact.surface_velocity), rim.untwisted(normal)];
    let longest = if motions[0].length_squared() >= motions[1].length_squared() {
        motions[0]
    } else {
        motions[1]
    };
    let line = urge
        .try_normalize()
        .or(longest.try_normalize())
        .unwrap_or_else(|| normal.any_orthonormal_vector());
    let noise = law.noise + ENDED * (grip + law.drag);
    let mut slip = if motions.iter().all(|motion| motion.cross(line).length() <= noise) {
        Traction::along(body, contact, urge, line)
    } else {
        let ([slide, roll], [gain, turning], stops) =
            curve(&law, [grip, torque], motions, urge, horizon)?;
        body.flight.path.velocity += normal.swirl(slide - motions[0]);
        if let Some(spin) = body.state.spin.as_mut().filter(|_| law.inertia > 0.0) {
            (spin.leg.rim, spin.leg.rate) = (roll + rim.twist(normal), turning);
        }
        Slip { gain, stops, at_rest: false }
    };
    if let Some(spin) = body.state.spin.as_mut().filter(|_| law.inertia > 0.0) {
        let (twist, braking) = (rim.dot(normal), torque / law.inertia);
        if twist.abs() <= law.noise + ENDED * braking {
            spin.leg.rim -= normal * twist;
            spin.leg.rim =
                if spin.leg.rim.length() <= law.noise { DVec3::ZERO } else { spin.leg.rim };
        } else {
            spin.leg.rate -= normal * braking.copysign(twist);
            slip.stops = slip.stops.min(twist.abs() / braking);
        }
    }
    Some(slip)
}

/// The slide and the roll, their rates of change, and for how long those rates are valid.
fn curve(
    law: &Traction,
    [grip, torque]: [f64; 2],
    [slide, roll]: [DVec3; 2],
    urge: DVec3,
    horizon: f64,
) -> Option<([DVec3; 2], [DVec3; 2], f64)> {
    let oppose = |motion: DVec3, push: DVec3, resistance: f64| {
        let motion = if motion.length() <= ENDED * resistance { DVec3::ZERO } else { motion };
        let (friction, lasts) = dry_friction::oppose(motion, push, resistance, horizon);
        (motion, push - friction, lasts)
    };
    let inertia = law.inertia;
    if inertia == 0.0 || grip == 0.0 {
        let (slide, gain, lasts) = oppose(slide, urge, grip + law.drag);
        let (roll, turning, rolls) =
            oppose(roll, DVec3::ZERO, if inertia > 0.0 { torque / inertia } else { 0.0 });
        return Some(([slide, roll], [gain, turning], lasts.min(rolls)));
    }
    let hold = grip * (1.0 + inertia.recip());
    if slide.distance(roll) <= law.noise + ENDED * hold {
        // Angular momentum about the contact point is conserved.
        let [both, push] = [slide + roll * inertia, urge].map(|it| it / (1.0 + inertia));
        let (both, gain, lasts) = oppose(both, push, (torque + law.drag) / (1.0 + inertia));
        let needed = gain * inertia + both.normalize_or_zero() * torque;
        return (needed.length() <= grip).then_some(([both; 2], [gain; 2], lasts));
    }
    let (_, closing, lasts) =
        (torque + law.drag == 0.0).then(|| oppose(slide - roll, urge, hold))?;
    let turning = (urge - closing) / (1.0 + inertia);
    Some(([slide, roll], [urge - turning * inertia, turning], lasts))
}
