//! The shared tolerances and fixed counts, each with its reason.

use crate::dimension::Vector;

/// The greatest magnitude of a coordinate, size, speed or acceleration. Fourth powers of such
/// values stay far inside f64.
pub const LIMIT: f32 = 1.0e9;

/// Two to four f32 ulps, as a fraction of a value. This is more than the error of storing a position in f32.
pub const ROUNDING: f64 = 2.0 * f32::EPSILON as f64;

/// The linear slop as a fraction of a ball's radius, unless rounding needs more. It is about 80 times the rounding
/// error of the radius itself, and far too small to see.
const LINEAR_SLOP: f64 = 2.0e-5;

/// The least radius of a ball. If a true point ended a step on a wall, its side of the wall would be unknown.
pub const LEAST_RADIUS: f64 = 1.0e-5;

/// A gap below this fraction of the slop counts as closed. This is far above f64 noise.
pub const CLOSED: f64 = 1.0e-3;

/// The relative error of a few operations in f64.
pub const ARITHMETIC_NOISE: f64 = 1.0e-12;

/// The relative error of an acceleration that was computed from normals and their projections.
pub const ACCELERATION_NOISE: f64 = 1.0e-9;

// The next constants are in units of the slop. Where one test must agree with a later test, their thresholds are at
// least a sixteenth of a slop apart, so that rounding cannot make them disagree.

/// A face hides a corner this far past its own end, where a sweep still finds the face.
pub const MASKS_PAST_END: f64 = 0.0625;
/// A sweep finds a touch this far past the end of a surface.
pub const SWEPT_PAST_END: f64 = 0.125;
/// The contact search looks this far past the end of a surface, so that it finds everything that a sweep found.
pub const PAST_END: f64 = 0.25;
/// A sliding ball has left a surface this far past its end, where the contact search no longer finds it.
pub const SLID_OFF: f64 = 0.5;

/// A ball enters a sensor when the gap is less than this.
pub const ENTERED: f64 = 0.25;
/// A ball has left a sensor when the gap is more than this. A sweep stops at gaps of 0 and 1.
pub const LEFT: f64 = 0.75;
/// The radius given to a ball's centre, for a sensor that detects only centres.
pub const CENTRE_SLOPS: f64 = 2.0;

/// A centre this near a zone's edge is on the edge, and counts as on the side that it is heading for.
pub const ON_EDGE: f64 = 1.0;
/// A sweep stops such a centre if it then goes this far to the other side.
pub const PAST_EDGE: f64 = 0.25;

/// A sweep stops this near a wall for which a touch is a hit. Any gap within [`LEFT`] counts as such a touch.
pub const GRAZED: f64 = 0.5;
/// A touch begins within one slop, and ends when the gap exceeds this. Rounding alone cannot open such a gap.
pub const PARTED: f64 = 4.0;
/// In an island, a touch lasts over a further gap of this fraction of the radius, since contacts there flicker.
pub const PARTED_IN_ISLAND: f64 = 0.02;

/// A ball that penetrates its supporting surface by more than this is moved out.
pub const SEATED: f64 = 0.25;
/// A sweep counts this much further penetration as a new touch. The ball is moved out before that, at [`SEATED`].
pub const SUNK: f64 = 0.5;
/// The deepest penetration that storing positions in f32 can cause.
pub const ROUNDING_DIP: f64 = 4.0;

/// A speed counts as zero if the resistance would remove it in this many seconds.
pub const STOPPED: f64 = 1.0e-9;
/// A velocity has no reliable direction if drag and the other forces would change all of it in this many seconds.
pub const DIRECTIONLESS: f64 = 1.0e-4;
/// Static friction is greater than sliding friction by this fraction. Without this margin, a ball right at the limit
/// would stop and start for ever.
pub const STICTION: f64 = 1.0e-3;
/// A damped motion has ended when it has only this fraction of a slop left to travel.
pub const SETTLED: f64 = 0.25;

/// The length in seconds of a contact leg that has no closed form. It is half of [`REST_TIME`], so that no bounce lands
/// again within one leg.
pub const IMPLICIT_TIME: f64 = 0.5 * REST_TIME;
/// A leg shorter than this many seconds counts towards chatter.
pub const CHATTER_TIME: f64 = 1.0e-6;
/// This many short legs in a row are chatter: friction has no exact answer there, or rounding hides it.
pub const CHATTER_LEGS: u8 = 8;

/// Tiles whose heights differ by less than this share of a ball's radius are flush.
pub const FLUSH: f64 = 1.0e-4;

/// Far from the origin, rounding may widen [`FLUSH`] up to this fraction. Any more would hide a real ledge.
pub const MOST_FLUSH: f64 = 0.1;

/// The restitution threshold: a bounce slower than the pressing acceleration times this many seconds becomes contact.
pub const REST_TIME: f64 = 0.004;

/// Inside a curve, a bounce steeper than this many radians stays a bounce at any speed.
pub const STEEPEST_GLIDE: f64 = 0.01;

/// A normal speed below this fraction of the speed is only rounding error, from a stored velocity or wall angle.
pub const DIRECTION_NOISE: f64 = 4.0e-6;

/// The cosine of the sharpest corner (20°) that a sliding ball treats as part of a smooth curve.
pub const SMOOTH_JOINT: f64 = 0.9396;

/// The angle of arc, in radians, that one parabola may approximate. The error is 3e-6 of the radius.
pub const ORBIT_ANGLE: f64 = 0.05;

/// Under a varying force, legs are kept so short that the force changes by about this fraction in each.
pub const FORCE_CHANGE: f64 = 0.03;

/// If portals and zones act on one ball this many times at one instant, they are treated as an endless loop.
pub const MOST_ACTS: u32 = 32;

/// The radians that a wall may turn under a sliding ball before the ball is put back on its surface.
pub const RIDE_ANGLE: f64 = 0.02;

/// The most parabolas used to approximate one leg in the frame of a turning wall.
pub const TURNING_PARTS: f64 = 256.0;

/// The most rounds of impulses at one instant. An elastic ball needs this many to leave a wedge of 0.4°.
pub const IMPACT_ROUNDS: u32 = 512;

/// A ball is being crushed if a moving wall speeds it up this many times in a row, in one step.
pub const CRUSH_IMPACTS: u16 = 256;

/// A ball that must escape at this many times the closing walls' speed is being crushed.
pub const CRUSH_RATIO: f64 = 50.0;

/// Balls that collide with each other advance in substeps of at most this many seconds, so that a pile is as stable at
/// 2 Hz as at 64 Hz.
pub const SUBSTEP_TIME: f64 = 0.0201;

/// The most substeps in one step.
pub const MOST_SUBSTEPS: f64 = 256.0;

/// The contact solver adds a whole substep's acceleration at once. So a bounce slower than this many substeps of
/// acceleration cannot be told from persistent contact.
pub const CONTACT_SUBSTEPS: f64 = 2.0;

/// The upper limit of that contact speed, in radii per second: a quarter of a radius in the longest substep.
pub const MOST_CONTACT_SPEED: f64 = 0.25 / SUBSTEP_TIME;
/// The lower limit of that contact speed, in radii per second. It applies to a ball that nothing presses.
pub const LEAST_CONTACT_SPEED: f64 = 1.0e-4 / SUBSTEP_TIME;

/// A very long step is cut into no more short legs than this.
pub const MOST_IMPLICIT_LEGS: f64 = 4096.0;

/// A walker does not bounce off a ball at less than this many times its wanted speed, or the speed that its steering
/// adds. The factor is above 1 because two walkers that meet may both be pushed from behind.
pub const STEERING_MARGIN: f64 = 1.5;

/// In a linkage, a contact persists up to a gap of this fraction of the radius, since contacts on a curve open a
/// little.
pub const LINKED_GAP: f64 = 0.004;
/// For the same reason, a ball in a linkage may close on a contact at this fraction of its speed without an impact.
pub const LINKED_GLIDE: f64 = 0.002;
/// A ball is in balance if its net impulse is below this fraction of the sum of the sizes of its impulses. This is
/// about a hundred times the rounding error of the saved forces.
pub const BALANCE: f64 = 1.0e-5;

/// How far two balls of an island may sink into each other in one substep, as a fraction of the smaller radius.
pub const DEEPEST_SINK: f64 = 0.04;
/// As [`DEEPEST_SINK`], for two balls whose overlap is already near [`SQUEEZED`].
pub const LEAST_SINK: f64 = 0.01;

/// Depenetration corrects an overlap of more than this fraction of the smaller radius.
pub const CORRECTED_ABOVE: f64 = 0.08;
/// The overlap that depenetration leaves. Leaving some keeps the contact, and the margin below [`CORRECTED_ABOVE`]
/// keeps depenetration rare.
pub const CORRECTED_TO: f64 = 0.06;
/// The share of its radius by which depenetration may move a ball in one substep.
pub const LONGEST_CORRECTION: f64 = 0.25;
/// An overlap that two balls' own speeds will clear in this many seconds is left alone.
pub const CLEARING_TIME: f64 = 0.25;

/// Two balls are squeezed if they overlap by more than this fraction of the smaller radius.
pub const SQUEEZED: f64 = 0.1;
/// A squeeze is reported once it has lasted this many seconds.
pub const SQUEEZED_TIME: f32 = 2.0;

/// Each impact adds 1 − e to a ball's loss. When the loss reaches this in one substep, the impact speeds are down to
/// about e⁻⁴ of their first values, and what follows is an inelastic collapse.
pub const JAMMING_LOSS: f32 = 4.0;

/// Arcs fitted to an ellipse stray by at most this share of its size.
pub const ELLIPSE_FIT: f64 = 2.0e-6;

/// The linear slop: the gap within which a ball of this radius, at this position, touches a surface.
#[inline]
pub fn slop(position: Vector, radius: f64) -> f64 {
    (ROUNDING * (magnitude(position) + radius)).max(LINEAR_SLOP * radius).max(0.1 * LEAST_RADIUS)
}

/// The radius used to move a ball. It is large enough that rounding never takes the ball through a wall.
#[inline]
pub fn safe_radius(radius: f64, position: Vector, travel: f64) -> f64 {
    radius.max(2.0 * ROUNDING * (magnitude(position) + travel)).max(LEAST_RADIUS)
}

/// Whether a leg has reduced a speed to mere rounding error, given the squared speeds before and after. If it were not
/// zeroed, that residue would move the ball for ever.
#[inline]
pub fn has_ended(before: f64, after: f64) -> bool {
    after < ACCELERATION_NOISE * ACCELERATION_NOISE * before
}

/// The largest absolute value of a coordinate.
#[inline]
pub fn magnitude(vector: Vector) -> f64 {
    vector.abs().max_element()
}

/// The lower limit of `thickness`, for points near the origin, where a relative tolerance would be zero.
const LEAST_THICKNESS: f64 = 1.0e-9;

/// A ray that starts this near a surface starts on it.
#[inline]
pub fn thickness(point: Vector) -> f64 {
    ROUNDING * magnitude(point) + LEAST_THICKNESS
}

/// Splits `seconds` into the fewest equal parts of at most `longest`, and returns the length of one part.
#[inline]
pub fn even_part(seconds: f64, longest: f64) -> f64 {
    seconds / (seconds / longest - ACCELERATION_NOISE).ceil().max(1.0)
}
