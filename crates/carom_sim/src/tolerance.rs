//! Every tolerance and fixed count, each with its reason.

use crate::dimension::Vector;

/// The greatest magnitude of a coordinate, size, speed or acceleration. Fourth powers of such
/// values stay far inside f64.
pub const LIMIT: f32 = 1.0e9;

/// Two to four f32 ulps, as a share of a value: more than storing a position can move it.
pub const ROUNDING: f64 = 2.0 * f32::EPSILON as f64;

/// The share of its radius within which a ball touches, where rounding asks for no more. It is about
/// 80 times the rounding of the radius itself, and far too little to see.
const LINEAR_SLOP: f64 = 2.0e-5;

/// The least radius of a ball. A true point that ends a step on a wall would not know its side.
pub const LEAST_RADIUS: f64 = 1.0e-5;

/// A gap under this share of the slop is closed. It lies far above f64 noise.
pub const CLOSED: f64 = 1.0e-3;

/// The relative error of a few operations in f64.
pub const ARITHMETIC_NOISE: f64 = 1.0e-12;

/// The relative error of an acceleration that was put together from normals and their projections.
pub const ACCELERATION_NOISE: f64 = 1.0e-9;

// The next are counts of slops. Where one test must agree with another that follows it, they stand
// at least an eighth apart, so that no rounding can make the two disagree.

/// A face hides a corner this far past its own end, where a sweep still finds the face.
pub const MASKS_PAST_END: f64 = 0.0625;
/// A sweep finds a touch this far past the end of a surface,
pub const SWEPT_PAST_END: f64 = 0.125;
/// and the search for contacts this far, so that it finds all that a sweep did.
pub const PAST_END: f64 = 0.25;
/// A sliding ball has left a surface this far past its end, where that search no longer finds it.
pub const SLID_OFF: f64 = 0.5;

/// A ball enters a sensor within this gap,
pub const ENTERED: f64 = 0.25;
/// and has left it beyond this one. A sweep stops at gaps of 0 and 1.
pub const LEFT: f64 = 0.75;
/// The radius of a ball's centre, to a sensor that watches only that.
pub const CENTRE_SLOPS: f64 = 2.0;

/// A centre this near the edge of a zone is on it, and on the side for which it heads.
pub const ON_EDGE: f64 = 1.0;
/// A sweep stops one that then goes this far the other way.
pub const PAST_EDGE: f64 = 0.25;

/// A sweep stops this near a wall that is hit by a touch. [`LEFT`] is near enough to be one.
pub const GRAZED: f64 = 0.5;
/// A touch begins within one slop, and has ended beyond this gap, which rounding cannot open.
pub const PARTED: f64 = 4.0;
/// In an island it lasts over this share of a radius too, since contacts there flicker.
pub const PARTED_IN_ISLAND: f64 = 0.02;

/// A ball that is deeper than this in what holds it is lifted out,
pub const SEATED: f64 = 0.25;
/// before a sweep would count this further depth as a new touch.
pub const SUNK: f64 = 0.5;
/// Storing positions in f32 leaves no deeper dip than this.
pub const ROUNDING_DIP: f64 = 4.0;

/// A speed that the resistance would remove in this many seconds is a stop.
pub const STOPPED: f64 = 1.0e-9;
/// One that drag and the other forces would change in this many has no direction to speak of.
pub const DIRECTIONLESS: f64 = 1.0e-4;
/// Dry friction holds a still ball against this share more than it slows a moving one by. Without that
/// margin a ball that has crept up to the limit would stop and start for ever.
pub const STICTION: f64 = 1.0e-3;
/// Damping has done its work when it has this share of a slop left to do.
pub const SETTLED: f64 = 0.25;

/// The seconds of a leg in contact that has no closed form. It is half of [`REST_TIME`], so that no
/// bounce comes back within one.
pub const IMPLICIT_TIME: f64 = 0.5 * REST_TIME;
/// Legs that are shorter than this many seconds,
pub const CHATTER_TIME: f64 = 1.0e-6;
/// this many times running, are chatter: friction has no exact answer there, or rounding hides it.
pub const CHATTER_LEGS: u8 = 8;

/// Tiles whose heights differ by less than this share of a ball's radius are flush.
pub const FLUSH: f64 = 1.0e-4;

/// Far from the origin, rounding may widen that to this share, and no more, or a step would vanish.
pub const MOST_FLUSH: f64 = 0.1;

/// A bounce slower than the pressing acceleration times this many seconds gives way to contact.
pub const REST_TIME: f64 = 0.004;

/// Inside a curve, a bounce steeper than this many radians stays a bounce at any speed.
pub const STEEPEST_GLIDE: f64 = 0.01;

/// A normal speed under this share of the speed is the rounding of a stored velocity or wall angle.
pub const DIRECTION_NOISE: f64 = 4.0e-6;

/// The cosine of the sharpest joint, 20°, that a sliding ball takes as part of a smooth curve.
pub const SMOOTH_JOINT: f64 = 0.9396;

/// The radians round an arc for which one parabola stands in. It strays by 3e-6 of the radius.
pub const ORBIT_ANGLE: f64 = 0.05;

/// A force that is no constant is flown in legs over which it changes by about this share.
pub const FORCE_CHANGE: f64 = 0.03;

/// Portals and zones that act on one ball this many times at one instant are a loop.
pub const MOST_ACTS: u32 = 32;

/// The radians that a wall may turn under a sliding ball before the ball is seated again.
pub const RIDE_ANGLE: f64 = 0.02;

/// The most parabolas that stand in for one leg as a turning wall sees it.
pub const TURNING_PARTS: f64 = 256.0;

/// Rounds of impulses at one instant. An elastic ball leaves a wedge of 0.4° in this many.
pub const IMPACT_ROUNDS: u32 = 512;

/// A ball that a moving wall speeds up this many times running, in one step, is being crushed.
pub const CRUSH_IMPACTS: u16 = 256;

/// A ball that must escape at this many times the closing walls' speed is being crushed.
pub const CRUSH_RATIO: f64 = 50.0;

/// Balls that meet each other advance in substeps of at most this many seconds, so that a heap
/// stands as well at 2 Hz as at 64 Hz.
pub const SUBSTEP_TIME: f64 = 0.0201;

/// The most substeps in one step.
pub const MOST_SUBSTEPS: f64 = 256.0;

/// In lasting contact the solver adds a substep's acceleration at once. So a bounce slower than this
/// many substeps of acceleration cannot be told from contact.
pub const CONTACT_SUBSTEPS: f64 = 2.0;

/// That threshold is at most the speed that covers this share of a radius in the longest substep,
pub const MOST_CONTACT_SPEED: f64 = 0.25 / SUBSTEP_TIME;
/// and, for a ball that nothing presses, this one.
pub const LEAST_CONTACT_SPEED: f64 = 1.0e-4 / SUBSTEP_TIME;

/// A very long step is cut into no more short legs than this.
pub const MOST_IMPLICIT_LEGS: f64 = 4096.0;

/// A walker does not bounce off a ball below this many times the speed that it wants, or that its steering
/// adds. It is above 1 because two that meet may both be pushed on by others.
pub const STEERING_MARGIN: f64 = 1.5;

/// A ball of a linkage keeps a contact that opens by this share of its radius, as one on a curve does a little.
pub const LINKED_GAP: f64 = 0.004;
/// It may close on that at this share of its speed, for the same reason, and still make no impact.
pub const LINKED_GLIDE: f64 = 0.002;
/// A ball is in balance if the net impulse on it is under this share of the sum of their sizes.
/// That is about a hundred roundings of the forces that are saved.
pub const BALANCE: f64 = 1.0e-5;

/// The share of the smaller radius by which two balls of an island may sink in one substep,
pub const DEEPEST_SINK: f64 = 0.04;
/// and the share that is left to two which are near [`SQUEEZED`] already.
pub const LEAST_SINK: f64 = 0.01;

/// An overlap of more than this share of the smaller radius is corrected,
pub const CORRECTED_ABOVE: f64 = 0.08;
/// down to this one. Leaving some keeps the contact, and the difference keeps depenetration rare.
pub const CORRECTED_TO: f64 = 0.06;
/// The share of its radius by which depenetration may move a ball in one substep.
pub const LONGEST_CORRECTION: f64 = 0.25;
/// An overlap that two balls' own speeds will clear in this many seconds is left alone.
pub const CLEARING_TIME: f64 = 0.25;

/// An overlap of more than this share of the smaller radius,
pub const SQUEEZED: f64 = 0.1;
/// for this many seconds, is reported.
pub const SQUEEZED_TIME: f32 = 2.0;

/// Each impact adds 1 − e to a ball's loss. At this much in one substep, the speeds that began the
/// impacts are down to about e⁻⁴ of what they were, and the rest is an inelastic collapse.
pub const JAMMING_LOSS: f32 = 4.0;

/// Arcs fitted to an ellipse stray by at most this share of its size.
pub const ELLIPSE_FIT: f64 = 2.0e-6;

/// The linear slop: the gap within which a ball of this radius, at this place, touches a surface.
#[inline]
pub fn slop(position: Vector, radius: f64) -> f64 {
    (ROUNDING * (magnitude(position) + radius)).max(LINEAR_SLOP * radius).max(0.1 * LEAST_RADIUS)
}

/// The radius with which a ball flies: wide enough that rounding never takes it through a wall.
#[inline]
pub fn safe_radius(radius: f64, position: Vector, travel: f64) -> f64 {
    radius.max(2.0 * ROUNDING * (magnitude(position) + travel)).max(LEAST_RADIUS)
}

/// Whether a leg has left only rounding of a motion, by the squares of its size before and after. With
/// nothing to stop it, that would go on for ever.
#[inline]
pub fn has_ended(before: f64, after: f64) -> bool {
    after < ACCELERATION_NOISE * ACCELERATION_NOISE * before
}

/// The largest coordinate, unsigned.
#[inline]
pub fn magnitude(vector: Vector) -> f64 {
    vector.abs().max_element()
}

/// What stands in for rounding at the origin, where a share of a coordinate is nothing.
const LEAST_THICKNESS: f64 = 1.0e-9;

/// A ray that starts this near a surface starts on it.
#[inline]
pub fn thickness(point: Vector) -> f64 {
    ROUNDING * magnitude(point) + LEAST_THICKNESS
}

/// The longest of the equal parts into which some seconds must be cut, for none to be over `longest`.
#[inline]
pub fn even_part(seconds: f64, longest: f64) -> f64 {
    seconds / (seconds / longest - ACCELERATION_NOISE).ceil().max(1.0)
}
