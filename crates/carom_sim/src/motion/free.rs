//! Flight that touches no wall.
//!
//! Constant forces give one parabola. Under any other forces, a leg is a Runge-Kutta step. Its parabola has the correct
//! start, initial velocity and end point, and the ball's velocity is corrected when the leg ends.

use bevy_math::DVec3;

use crate::body::{Body, Link, Properties, Relation, SpeedRule};
use crate::cloth;
use crate::context::StepContext;
use crate::dimension::{Linear, Rotary, Stored, Vector};
use crate::geometry::Parabola;
use crate::medium::Medium;
use crate::tolerance::{DIRECTION_NOISE, DIRECTIONLESS, FORCE_CHANGE, SETTLED, STOPPED};

/// Drag and a speed rule turn with the velocity, so one leg may change the velocity by only this fraction.
const VELOCITY_CHANGE: f64 = 2.0 * FORCE_CHANGE;

/// The closed form of a lone ball's flight far from walls, and for how long it is valid. It is the leg that
/// [`fly_in_the_open`] would give a ball with no cloth.
#[inline(always)]
pub fn coast(
    properties: &Properties,
    position: Vector,
    velocity: Vector,
) -> Option<(Parabola, f64)> {
    let (rule, push) = (properties.speed, properties.acceleration.wide());
    let start = Parabola::new(position, rule.apply(velocity), push);
    let (path, lasts) =
        dragged(start, properties.drag.into()).filter(|_| !properties.feels_air())?;
    Exact { path, lasts, cloth: None }.ruled(rule).map(|leg| (leg.path, leg.lasts))
}

/// A leg with a closed form.
struct Exact {
    path: Parabola,
    lasts: f64,
    cloth: Option<Rolling>,
}

/// How a ball turns on its cloth.
#[derive(Clone, Copy)]
struct Rolling {
    roll: Vector,
    rate: Vector,
    /// Whether the ball rolls without slipping.
    rolls: bool,
}

impl Exact {
    /// The leg under the ball's current constant forces. `None` if its drag or speed rule would change direction.
    #[inline(always)]
    fn of(body: &Body, remaining: f64) -> Option<Self> {
        let Parabola { position, velocity, .. } = body.flight.path;
        if body.is_solved() {
            let path = Parabola::straight(position, velocity);
            return Some(Self { path, lasts: f64::INFINITY, cloth: None });
        } else if body.cloth().is_some() {
            return Self::on_cloth(body, remaining);
        }
        let (push, drag) = body.own_forces();
        let (path, lasts) = dragged(Parabola::new(position, velocity, push), drag)?;
        Self { path, lasts, cloth: None }.ruled(body.properties.speed)
    }

    fn on_cloth(body: &Body, remaining: f64) -> Option<Self> {
        let phase = body.cloth_phase()?;
        let rates = phase.rates(remaining);
        let path = Parabola::new(body.flight.path.position, phase.velocity, rates.acceleration);
        let cloth = Some(Rolling { roll: phase.roll, rate: rates.roll, rolls: phase.rolls });
        Self { path, lasts: rates.lasts, cloth }.ruled(body.properties.speed)
    }

    #[inline(always)]
    fn ruled(self, rule: SpeedRule) -> Option<Self> {
        if rule == SpeedRule::Free { Some(self) } else { self.held_to(rule) }
    }

    fn held_to(self, rule: SpeedRule) -> Option<Self> {
        let Parabola { position, velocity, acceleration } = rule.begin(self.path);
        if acceleration == Vector::ZERO || !rule.acts(velocity, acceleration) {
            let path = Parabola::new(position, velocity, acceleration);
            return Some(Self { path, lasts: self.lasts.min(rule.time_to_bind(&path)), ..self });
        }
        let gain = rule.holding(velocity, acceleration);
        (self.cloth.is_none() && gain.length() <= DIRECTION_NOISE * acceleration.length()).then(
            || Self { path: Parabola::straight(position, velocity), lasts: f64::INFINITY, ..self },
        )
    }

    #[inline(always)]
    fn begin(self, body: &mut Body) -> f64 {
        body.flight.path = self.path;
        let mut is_still = self.path.velocity == Vector::ZERO && self.path.is_straight();
        if let Some(Rolling { roll, rate, rolls }) = self.cloth
            && let Some(spin) = &mut body.state.spin
        {
            spin.leg.set_roll(if rolls { self.path.velocity } else { roll });
            (spin.leg.rate, spin.leg.rolls) = (cloth::rim_for(rate), rolls);
            is_still &= rate == Vector::ZERO;
        }
        if !body.is_solved() {
            body.scratch.at_rest = is_still && body.rim() == DVec3::ZERO;
        }
        self.lasts
    }
}

/// Adds drag to a path, dv/dt = a − drag v̂, and returns when the ball stops. `None` unless a is parallel to v.
#[inline(always)]
fn dragged(path: Parabola, drag: f64) -> Option<(Parabola, f64)> {
    if drag == 0.0 {
        return Some((path, f64::INFINITY));
    }
    let Parabola { position, velocity, acceleration } = path;
    let (speed, strength) = (velocity.length(), acceleration.length());
    let is_along = acceleration.cross_with(velocity).norm() <= DIRECTION_NOISE * speed * strength;
    if speed <= if is_along { STOPPED } else { DIRECTIONLESS } * (strength + drag) {
        let share = if strength > drag { 1.0 - drag / strength } else { 0.0 };
        return Some((Parabola::new(position, Vector::ZERO, acceleration * share), f64::INFINITY));
    }
    let total = acceleration - velocity * (drag / speed);
    let braking = -total.dot(velocity);
    let lasts = if braking > 0.0 { speed * speed / braking } else { f64::INFINITY };
    is_along.then_some((Parabola::new(position, velocity, total), lasts))
}

/// Gives a ball a closed-form leg, if it has one that comes near no wall within `remaining` seconds. Returns for how
/// long the leg is valid.
#[inline]
pub fn fly_in_the_open(context: &StepContext, body: &mut Body, remaining: f64) -> Option<f64> {
    let is_bound = |link: &Link| {
        matches!(
            link.relation,
            Relation::Support
                | Relation::InSensor
                | Relation::Through
                | Relation::Hit
                | Relation::InPortal
        )
    };
    if body.properties.feels_air()
        || body.scratch.is_out
        || body.state.anchor.is_some()
        || body.state.links.iter().any(is_bound)
    {
        return None;
    }
    let leg = Exact::of(body, remaining)?;
    let is_clear =
        context.walls.are_clear_of(&leg.path, leg.lasts.min(remaining), body.flight.radius);
    is_clear.then(|| leg.begin(body))
}

/// Gives a ball a free leg, and returns for how long it is valid. `None` on a cloth, if the forces are not constant.
#[inline]
pub(super) fn plan(
    context: &StepContext,
    body: &mut Body,
    medium: Option<&Medium>,
    remaining: f64,
) -> Option<f64> {
    if medium.is_none_or(Medium::is_steady)
        && let Some(leg) = Exact::of(body, remaining)
    {
        return Some(leg.begin(body));
    }
    body.cloth().is_none().then(|| match medium {
        Some(medium) => fly(body, medium, remaining),
        None => fly(body, &Medium::of(context, body, core::iter::empty()), remaining),
    })
}

fn fly(body: &mut Body, medium: &Medium, remaining: f64) -> f64 {
    let (rule, position) = (body.properties.speed, body.flight.path.position);
    let (floor, drag) = (medium.floor_at(position, 0.0), medium.drag);
    let mut velocity = rule.apply(body.flight.path.velocity);
    let mut most = medium.steady_time(position, velocity);
    let urge = medium.push(position, 0.0) - medium.floor_acceleration(position, 0.0);
    let (strength, settled) = (urge.length(), SETTLED * body.flight.slop * medium.damping);
    let ended = if drag > 0.0 { DIRECTIONLESS * (strength + drag) } else { 0.0 };
    let is_still = velocity.distance(floor) <= ended + settled + medium.floor_noise();
    body.scratch.at_rest = false;
    // A force counts as rounding error if damping limits its effect to a fraction of the slop per second.
    let is_held = strength <= drag + settled * medium.damping.min(1.0);
    if is_still && is_held && rule.apply(floor) == floor {
        body.scratch.at_rest = body.rim() == DVec3::ZERO;
        let carried =
            |position: Vector, _: Vector, time: f64| medium.floor_acceleration(position, time);
        integrate(body, carried, floor, most.min(remaining));
        return most;
    } else if is_still && drag > 0.0 && strength > drag {
        // The ball starts along the force, and moves straight until its velocity has a reliable direction.
        let along = urge / strength;
        velocity = floor + along * (velocity - floor).dot(along).max(0.0);
        let gain = medium.push(position, 0.0) - along * drag - (velocity - floor) * medium.damping;
        body.flight.path = rule.begin(Parabola::new(position, velocity, gain));
        let lasts = 2.0 * (ended + settled + medium.floor_noise()) / (strength - drag);
        return most.min(lasts).min(FORCE_CHANGE / medium.damping);
    }
    velocity = rule.begin(Parabola::new(position, velocity, urge)).velocity;
    let total = medium.total(position, velocity, 0.0);
    let is_ruled = rule.acts(velocity, total);
    let gain = if is_ruled { rule.holding(velocity, total) } else { total };
    if gain.length() < settled * medium.damping {
        // The ball has almost reached terminal velocity. Go straight, or damping would keep the legs short.
        body.flight.path = Parabola::straight(position, velocity + gain / medium.damping);
        return most;
    }
    most = most.min(FORCE_CHANGE / medium.damping);
    if is_ruled {
        // However small the remaining angle, the velocity turns towards the force at the rate |a| / |v|.
        most = most.min(VELOCITY_CHANGE * velocity.length() / total.length());
    } else {
        most = most.min(rule.time_to_bind(&Parabola::new(position, velocity, gain)));
    }
    if drag > 0.0 {
        let (over, change) = (velocity - floor, gain - (medium.push(position, 0.0) - urge));
        let turns = urge.cross_with(over).norm() > DIRECTION_NOISE * strength * over.length();
        // If drag does not change direction, one leg may cover much of the way to a stop.
        let share = if turns { VELOCITY_CHANGE } else { 0.5 };
        // A speed rule may cancel the change of speed from drag, but drag's direction still turns just as fast.
        let strength = if is_ruled { strength.max(drag) } else { strength };
        most = most.min(share * over.length().max(ended) / change.length().max(strength));
    }
    let forces = |position: Vector, velocity: Vector, time: f64| {
        let total = medium.total(position, velocity, time);
        if is_ruled { rule.holding(velocity, total) } else { total }
    };
    integrate(body, forces, velocity, most.min(remaining));
    most
}

/// Gives a ball one Runge-Kutta step. `forces` gives the acceleration for a position, a velocity and a time.
fn integrate(
    body: &mut Body,
    forces: impl Fn(Vector, Vector, f64) -> Vector,
    velocity: Vector,
    span: f64,
) {
    let (position, half) = (body.flight.path.position, 0.5 * span);
    let first = forces(position, velocity, 0.0);
    let second = forces(position + velocity * half, velocity + first * half, half);
    let third = forces(position + (velocity + first * half) * half, velocity + second * half, half);
    let fourth =
        forces(position + (velocity + second * half) * span, velocity + third * span, span);
    // Two constant accelerations: one gives the correct end position, the other the correct end velocity.
    let (shift, end) =
        ((first + second + third) / 3.0, (first + 2.0 * (second + third) + fourth) / 6.0);
    body.flight.path = Parabola::new(position, velocity, shift);
    (body.ambient.span, body.ambient.lack) = (span as f32, ((end - shift) * span).narrow());
}

/// Refits a Runge-Kutta leg to its first `seconds`. The parabola is correct only at its ends, and an impact between
/// them could add more energy than damping removes from a small bounce. Under a constant jerk j, a leg of duration h
/// has the acceleration a + j h / 3, and its end velocity is short by j h² / 6.
pub fn shorten(body: &mut Body, seconds: f64) {
    let span = f64::from(body.ambient.span);
    let jerk = body.ambient.lack.wide() * (6.0 / (span * span));
    body.flight.path.acceleration -= jerk * ((span - seconds) / 3.0);
    body.flight.due = body.flight.time + seconds;
    (body.ambient.span, body.ambient.lack) =
        (seconds as f32, (jerk * (seconds * seconds / 6.0)).narrow());
}

/// The correction to a leg's velocity after `seconds`. Under a constant jerk it varies as 3s² − 2s.
#[inline]
pub(super) fn lack(body: &Body, seconds: f64) -> Vector {
    let share = (seconds / f64::from(body.ambient.span)).min(1.0);
    body.ambient.lack.wide() * (share * (3.0 * share - 2.0))
}

#[cfg(all(test, not(dim3)))]
mod tests {
    use bevy_math::{Vec2, vec2};

    use bevy_math::DVec2;

    use super::*;
    use crate::motion::advance;
    use crate::testing::{Room, body};

    /// The ball's path after one second, in steps of `dt`.
    fn flown(mut ball: Body, dt: f64) -> Parabola {
        let room = Room::default();
        let context = room.context(dt);
        for _ in 0..(1.0 / dt).round() as u32 {
            while ball.flight.time < dt {
                ball.measure(dt);
                let (now, left) = (ball.flight.time, dt - ball.flight.time);
                let lasts = plan(&context, &mut ball, None, left).unwrap();
                advance(&context, &mut ball, if lasts < left { now + lasts } else { dt });
            }
            ball.conclude();
        }
        ball.flight.path
    }

    #[test]
    fn drag_across_gravity_keeps_the_invariant_of_a_pursuit_curve() {
        // With D the drag, D |v| + g·v changes at the steady rate g² − D².
        for (drag, dt) in [(300.0, 1.0), (300.0, 0.004), (1100.0, 0.1)] {
            let mut ball = body(0, Vec2::ZERO, vec2(900.0, 200.0));
            (ball.properties.drag, ball.properties.acceleration) = (drag, vec2(0.0, -980.0));
            let (drag, start) = (f64::from(drag), ball.flight.path.velocity);
            let kept = |velocity: DVec2| drag * velocity.length() - 980.0 * velocity.y;
            let change = kept(flown(ball, dt).velocity) - kept(start);
            assert!((change / (980.0 * 980.0 - drag * drag) - 1.0).abs() < 1e-4, "{drag} {dt}");
        }
    }

    #[test]
    fn constant_speed_under_gravity_turns_as_the_gudermannian_does() {
        for dt in [1.0, 0.1, 0.004] {
            let mut ball = body(0, Vec2::ZERO, vec2(500.0, 0.0));
            ball.properties.speed = SpeedRule::Constant(500.0);
            ball.properties.acceleration = vec2(0.0, -980.0);
            let (reach, turn) = (500.0 * 500.0 / 980.0, 980.0 / 500.0);
            let wanted =
                DVec2::new(libm::atan(libm::sinh(turn)), -libm::log(libm::cosh(turn))) * reach;
            assert!(flown(ball, dt).position.distance(wanted) < 2e-3, "{dt}");
        }
    }

    #[test]
    fn fall_reaches_its_greatest_speed_at_the_exact_moment() {
        for dt in [1.0, 0.1, 0.004] {
            let mut ball = body(0, Vec2::ZERO, Vec2::ZERO);
            ball.properties.speed = SpeedRule::AtMost(330.0);
            ball.properties.acceleration = vec2(0.0, -1000.0);
            assert!((flown(ball, dt).position.y + 330.0 - 0.5 * 330.0 * 0.33).abs() < 1e-3, "{dt}");
        }
    }
}
