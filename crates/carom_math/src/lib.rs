//! The geometry of round things that fly and bounce, as pure functions on [`bevy_math`] types.
//!
//! It needs no `std`, no allocator and no ECS. A function that takes a [`Vector`] works on both
//! `Vec2` and `Vec3`.
//!
//! ```
//! use bevy_math::vec2;
//! use carom_math::{MovingBall, ball_segment_impact, lead, reflect};
//!
//! // A ball falls towards a floor.
//! let ball = MovingBall::new(vec2(0.0, 65.0), vec2(0.0, -30.0), 5.0);
//! let impact = ball_segment_impact(ball, vec2(-50.0, 0.0), vec2(50.0, 0.0)).unwrap();
//! assert_eq!(impact.time, 2.0);
//!
//! // It bounces, and a turret level with it fires at that moment.
//! let center = ball.center + ball.velocity * impact.time;
//! let velocity = reflect(ball.velocity, impact.normal);
//! let meeting = lead(vec2(-80.0, 5.0), 50.0, center, velocity).unwrap();
//! assert_eq!(meeting.point, vec2(0.0, 65.0));
//! ```
//!
//! | question | 2D and 3D | 2D only |
//! |---|---|---|
//! | Which way does it bounce? | [`reflect`], [`rebound`], [`ball_ball_rebound`] | [`reflect_at_angle`], [`segment_normals`] |
//! | And with spin? | [`spinning_rebound`], [`spinning_ball_ball_rebound`] | [`CueStroke`] |
//! | How near is it? | [`closest_point`], [`ball_touches_segment`] | |
//! | When will it touch? | [`ball_ball_impact`], [`ball_plane_impact`] | [`ball_segment_impact`] |
//! | Where do I aim? | [`lead()`], [`lead_falling`],  [`lead_in_time`] | |
//! | What does this line hit? | [`line_box()`] | [`ray_box()`], [`ray_segment()`], [`hypotenuse_distance`] |
//!
//! # Degenerate input
//!
//! Nothing here panics, and no answer contains NaN or infinity. An argument that is not finite, or an
//! answer too large for `f32`, gives `None`, `false` or a [`NoMeeting`]. The three functions that
//! return only a velocity give zero. A ball of zero radius and a segment of zero length are points.
//! Each function lists its own cases.
//!
//! # Precision
//!
//! Every function except [`ray_box()`] solves in `f64` and rounds once, so large inputs do not overflow
//! on the way. No tolerance assumes a particular scale. Trigonometry comes from `libm`, so results do
//! not depend on the platform's maths library.
//!
//! # Features
//!
//! `std`, on by default, only turns on the same feature of `bevy_math`.

#![no_std]

mod box_edge;
mod impact;
mod lead;
mod line_box;
mod polynomial;
#[doc(hidden)]
pub mod precise;
mod ray_box;
mod ray_segment;
mod reflection;
mod response;
mod segment;
mod spin;
mod vector;

pub use box_edge::BoxEdge;
pub use impact::{Impact, MovingBall, ball_ball_impact, ball_plane_impact, ball_segment_impact};
pub use lead::{Meeting, NoMeeting, lead, lead_falling, lead_in_time};
pub use line_box::{BoxCrossing, BoxCrossings, line_box};
pub use ray_box::{RayBoxHit, ray_box};
pub use ray_segment::{RaySegmentHit, hypotenuse_distance, ray_segment};
pub use reflection::{rebound, reflect, reflect_at_angle};
pub use response::ball_ball_rebound;
pub use segment::{ClosestPoint, ball_touches_segment, closest_point, segment_normals};
pub use spin::{CueStroke, SpinningBall, spinning_ball_ball_rebound, spinning_rebound};
pub use vector::Vector;
