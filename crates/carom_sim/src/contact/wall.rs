//! A ball against one surface of a wall.

use bevy_math::DVec2;

use super::material::{Material, restitution_threshold};
use crate::Key;
use crate::body::Body;
use crate::context::StepContext;
use crate::geometry::{Form, Limit, Piece, Surface};
use crate::tolerance::{DIRECTION_NOISE, STEEPEST_GLIDE};
use crate::walls::{Frame, Reaction, SurfaceId, Wall};

/// A surface within a ball's slop.
#[derive(Clone, Copy, Debug)]
pub struct WallContact {
    pub surface: SurfaceId,
    pub wall: Key,
    /// The wall's order, then the piece's and the slot's.
    pub rank: (u64, Key, u32),
    pub normal: DVec2,
    pub point: DVec2,
    pub gap: f64,
    /// The velocity of the wall's point.
    pub surface_velocity: DVec2,
    pub moves: bool,
    pub flat: bool,
    /// The acceleration along the normal that would keep the gap as it is.
    pub bend: f64,
    /// How much of that the wall must supply.
    pub press: f64,
    /// A normal speed up to this is contact, not a bounce.
    pub threshold: f64,
    /// Nor is an approach up to this an impact: see [`Body::pressing_speed`].
    pub pressing_speed: f64,
    pub material: Material,
    /// What became of its impact at this instant, if it had one.
    pub reaction: Option<Reaction>,
    /// The closing speed of that impact.
    pub impact_speed: f64,
}

impl WallContact {
    /// Measures a surface from where the ball is, near or not.
    pub fn measure(context: &StepContext, body: &Body, id: SurfaceId) -> Option<Self> {
        let (wall, piece) = context.walls.piece(id.0);
        Self::new(
            body,
            (wall, piece, id),
            &piece.surface(id.1)?,
            &context.frame(wall, body.flight.time),
        )
    }

    pub(super) fn new(
        body: &Body,
        (wall, piece, id): (&Wall, &Piece, SurfaceId),
        surface: &Surface,
        frame: &Frame,
    ) -> Option<Self> {
        let (position, velocity) = (body.flight.path.position, body.flight.path.velocity);
        let home = frame.to_home(position);
        let (normal, distance) = (frame.turned(surface.normal(home)?), surface.distance(home));
        let point = position - normal * distance;
        let surface_velocity = frame.velocity_at(point);
        let bend = match surface.form {
            Form::Flat { .. } => {
                let coriolis = 2.0 * (velocity - frame.velocity).dot(normal.perp());
                frame.spin * (frame.spin * (position - frame.pivot).dot(normal) - coriolis)
            }
            Form::Round { centre, outward, .. } => {
                let centre = frame.carrying(frame.to_world(centre));
                let slide = (velocity - centre.velocity).perp_dot(normal);
                centre.acceleration.dot(normal)
                    - outward * slide * slide / position.distance(centre.position)
            }
        };
        let moves = !frame.is_still();
        let (mut acceleration, drag) = body.forces();
        if moves {
            acceleration -= velocity.normalize_or_zero() * drag;
        }
        let press = bend - acceleration.dot(normal);
        let held = if body.properties.clings { press.abs() } else { press };
        let speed = (velocity - surface_velocity).length();
        let steepest =
            restitution_threshold(acceleration.length(), body.flight.slop) + STEEPEST_GLIDE * speed;
        // A wall's velocity comes from two rounded poses, so it jitters.
        let jitter = if moves { f64::from(piece.rounding) * frame.rate } else { 0.0 };
        let noise = DIRECTION_NOISE * (speed + surface_velocity.length()) + jitter;

        Some(Self {
            surface: id,
            wall: wall.properties.key,
            rank: (wall.properties.order, wall.properties.key, piece.index << 2 | u32::from(id.1)),
            normal,
            point,
            gap: distance - body.flight.radius,
            surface_velocity,
            moves,
            flat: matches!(surface.form, Form::Flat { .. }),
            bend,
            press,
            threshold: restitution_threshold(held, body.flight.slop).min(steepest).max(noise),
            pressing_speed: body.pressing_speed(),
            material: Material::on_wall(&body.properties, &wall.properties),
            reaction: None,
            impact_speed: 0.0,
        })
    }

    #[inline]
    pub fn closing(&self, velocity: DVec2) -> f64 {
        (self.surface_velocity - velocity).dot(self.normal)
    }

    /// Whether a ball at this velocity approaches fast enough for an impact.
    #[inline]
    pub fn is_struck(&self, velocity: DVec2) -> bool {
        self.closing(velocity) > self.threshold.max(self.pressing_speed)
    }

    /// A ball's velocity after friction, given the `change` that this made in its normal speed.
    #[inline]
    pub fn after_friction(&self, velocity: DVec2, change: f64) -> DVec2 {
        self.material.after_friction(velocity, self.surface_velocity, self.normal, change)
    }

    /// The limit that keeps a velocity from closing.
    #[inline]
    pub fn speed_limit(&self, index: usize) -> Limit {
        Limit { index, normal: self.normal, least: self.surface_velocity.dot(self.normal) }
    }
}
