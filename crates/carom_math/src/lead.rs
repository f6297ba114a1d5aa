//! Where to aim at a target that moves on a straight line.

use crate::precise::{Polynomial, Wide, earliest_meeting};
use crate::vector::{Vector, narrow, widen_size};
use thiserror::Error;

/// A shot that meets its target. See [`lead`].
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Meeting<V: Vector> {
    /// The velocity to give the bullet. Zero if the target is at the muzzle and is hit at time 0.
    pub velocity: V,
    /// The time from now, never negative.
    pub time: f32,
    /// Where the bullet meets the target's centre.
    pub point: V,
}

/// Why there is no shot.
#[derive(Clone, Copy, Debug, Error, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum NoMeeting {
    /// The target is coming no closer, and is at least as fast as the bullet.
    #[error("the target outruns the bullet")]
    Outrun,
    /// The target is coming closer, but will pass before the bullet can reach its path.
    #[error("the target passes before the bullet can reach its path")]
    PassesBy,
    /// A falling bullet never gets as far as the target.
    #[error("the target is out of a falling bullet's range")]
    OutOfRange,
    /// The meeting's time, point or velocity is too large for `f32`.
    #[error("the meeting's time, point or velocity is too large for f32")]
    Overflow,
    /// An argument is NaN or infinite, or the speed or time is negative.
    #[error("an argument is not finite, or the speed or time is negative")]
    InvalidInput,
}

/// Aims a bullet of fixed `speed` at a target that has a constant velocity. Returns the earliest meeting.
///
/// There is no time limit and no tolerance. A bullet that is no faster than its target can still hit, if the target
/// comes near enough. A target at the muzzle is hit at time 0.
///
/// # Errors
///
/// [`NoMeeting`] says why there is no shot.
///
/// ```
/// use bevy_math::{Vec2, vec2};
/// use carom_math::{NoMeeting, lead};
///
/// let (muzzle, target, target_velocity) = (Vec2::ZERO, vec2(80.0, 0.0), vec2(0.0, 30.0));
/// let meeting = lead(muzzle, 50.0, target, target_velocity)?;
/// assert_eq!(meeting.velocity, vec2(40.0, 30.0));
/// assert_eq!((meeting.time, meeting.point), (2.0, vec2(80.0, 60.0)));
///
/// assert_eq!(lead(muzzle, 30.0, target, target_velocity), Err(NoMeeting::Outrun));
/// # Ok::<(), NoMeeting>(())
/// ```
pub fn lead<V: Vector>(
    muzzle: V,
    speed: f32,
    target: V,
    target_velocity: V,
) -> Result<Meeting<V>, NoMeeting> {
    let chase = Chase::new(muzzle, target, target_velocity).ok_or(NoMeeting::InvalidInput)?;
    let speed = widen_size(speed).ok_or(NoMeeting::InvalidInput)?;
    match earliest_meeting(chase.offset, chase.velocity, speed) {
        Some(time) => chase.meeting_at(time, Wide::ZERO).ok_or(NoMeeting::Overflow),
        None if chase.offset.dot(chase.velocity) < 0.0 => Err(NoMeeting::PassesBy),
        None => Err(NoMeeting::Outrun),
    }
}

/// Aims a bullet that falls under `gravity` at a target that has a constant velocity. Returns the low shot and the high
/// shot, which are the earliest meeting and the latest. If there is only one shot, both are the same.
///
/// # Errors
///
/// [`NoMeeting::OutOfRange`] if the bullet cannot reach the target. With no gravity, the errors are those of [`lead`].
///
/// ```
/// use bevy_math::{Vec3, vec3};
/// use carom_math::{NoMeeting, lead_falling};
///
/// let [low, high] = lead_falling(Vec3::ZERO, 25.0, vec3(0.0, -10.0, 0.0), vec3(60.0, 0.0, 0.0), Vec3::ZERO)?;
/// assert_eq!((low.time, high.time), (3.0, 4.0));
/// assert_eq!(low.velocity, vec3(20.0, 15.0, 0.0));
/// # Ok::<(), NoMeeting>(())
/// ```
pub fn lead_falling<V: Vector>(
    muzzle: V,
    speed: f32,
    gravity: V,
    target: V,
    target_velocity: V,
) -> Result<[Meeting<V>; 2], NoMeeting> {
    let chase = Chase::new(muzzle, target, target_velocity).ok_or(NoMeeting::InvalidInput)?;
    let (pace, rise) = widen_size(speed)
        .zip(gravity.widen())
        .map(|(pace, gravity)| (pace, gravity * -0.5))
        .ok_or(NoMeeting::InvalidInput)?;
    if rise.length() == 0.0 {
        return lead(muzzle, speed, target, target_velocity).map(|meeting| [meeting; 2]);
    }
    // In a frame that falls with the bullet, the target rises: |offset + velocity t + rise t²| = speed t.
    let Chase { offset, velocity, .. } = chase;
    let times = Polynomial([
        offset.dot(offset),
        2.0 * offset.dot(velocity),
        velocity.dot(velocity) + 2.0 * offset.dot(rise) - pace * pace,
        2.0 * velocity.dot(rise),
        rise.dot(rise),
    ])
    .roots(f64::INFINITY);
    let meeting = |time: Option<&f64>| {
        let time = *time.ok_or(NoMeeting::OutOfRange)?;
        chase.meeting_at(time, rise * time).ok_or(NoMeeting::Overflow)
    };
    Ok([meeting(times.first())?, meeting(times.last())?])
}

/// The shot that meets a target of constant velocity after a chosen `time`, at whatever speed that takes:
/// `(target − muzzle) / time + target_velocity`.
///
/// # Errors
///
/// [`NoMeeting::InvalidInput`] if the time is negative or an argument is not finite. [`NoMeeting::Overflow`] if the
/// answer is too large for `f32`. That includes a time of 0, unless the target is at the muzzle.
///
/// ```
/// use bevy_math::{Vec2, vec2};
/// use carom_math::{NoMeeting, lead_in_time};
///
/// let meeting = lead_in_time(Vec2::ZERO, 4.0, vec2(80.0, 0.0), vec2(0.0, 30.0))?;
/// assert_eq!((meeting.velocity, meeting.point), (vec2(20.0, 30.0), vec2(80.0, 120.0)));
/// # Ok::<(), NoMeeting>(())
/// ```
pub fn lead_in_time<V: Vector>(
    muzzle: V,
    time: f32,
    target: V,
    target_velocity: V,
) -> Result<Meeting<V>, NoMeeting> {
    let chase = Chase::new(muzzle, target, target_velocity).ok_or(NoMeeting::InvalidInput)?;
    let time = widen_size(time).ok_or(NoMeeting::InvalidInput)?;
    chase.meeting_at(time, Wide::ZERO).ok_or(NoMeeting::Overflow)
}

/// A target, with its offset from the muzzle.
struct Chase<V: Vector> {
    target: V::Wide,
    offset: V::Wide,
    velocity: V::Wide,
}

impl<V: Vector> Chase<V> {
    fn new(muzzle: V, target: V, velocity: V) -> Option<Self> {
        let target = target.widen()?;
        Some(Self { target, offset: target - muzzle.widen()?, velocity: velocity.widen()? })
    }

    /// `loft` is the velocity that makes up for the bullet's fall.
    fn meeting_at(&self, time: f64, loft: V::Wide) -> Option<Meeting<V>> {
        let velocity = if time == 0.0 && self.offset.length() == 0.0 {
            Wide::ZERO
        } else {
            self.offset / time + self.velocity + loft
        };
        Some(Meeting {
            velocity: V::narrow(velocity)?,
            time: narrow(time)?,
            point: V::narrow(self.target + self.velocity * time)?,
        })
    }
}
