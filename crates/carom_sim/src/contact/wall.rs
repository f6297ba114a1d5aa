//! A ball against one surface of a wall.

use bevy_math::DVec3;
use carom_math::precise::{contact_velocity, grip};

use super::bend;
use super::material::{Material, restitution_threshold};
use super::view::sensed_radius;
use crate::Key;
use crate::body::Body;
use crate::context::StepContext;
use crate::dimension::{AXES, Angular, Linear, Rotary, Spatial, Vector};
use crate::geometry::{Limit, Piece, Surface};
use crate::reaction::Reaction;
use crate::tolerance::{ARITHMETIC_NOISE, DIRECTION_NOISE, STEEPEST_GLIDE};
use crate::walls::{Frame, SurfaceId, Wall};

/// A surface within a ball's slop.
#[derive(Clone, Copy, Debug)]
pub struct WallContact {
    pub surface: SurfaceId,
    pub wall: Key,
    /// The wall's order, then the piece's and the slot's.
    pub rank: (u64, Key, u32),
    pub normal: Vector,
    pub point: Vector,
    pub gap: f64,
    /// The velocity of the wall at the contact point.
    pub surface_velocity: Vector,
    pub moves: bool,
    pub is_belt: bool,
    /// The radians a second at which the wall turns.
    pub turning: Angular,
    /// The time at which the wall's motion next changes.
    pub until: f64,
    pub height: f32,
    /// The greatest rounding error in the wall's velocity.
    pub jitter: f64,
    /// `jitter`, plus the rounding error in the ball's velocity.
    pub noise: f64,
    pub flat: bool,
    /// The curvature of the path that the ball's centre takes along the surface.
    pub curvature: f64,
    /// The acceleration along the normal that would keep the gap as it is.
    pub bend: f64,
    /// The part of `bend` that the wall must supply.
    pub press: f64,
    /// A normal speed up to this is contact, not a bounce.
    pub threshold: f64,
    /// A closing speed up to this is not an impact either: see [`Body::pressing_speed`].
    pub pressing_speed: f64,
    pub material: Material,
    /// The response to this contact's impact at this instant, if there was an impact.
    pub reaction: Option<Reaction>,
    /// The closing speed of that impact.
    pub impact_speed: f64,
}

impl WallContact {
    /// Measures a surface from the ball's position, however far away the surface is.
    pub fn measure(context: &StepContext, body: &Body, id: SurfaceId) -> Option<Self> {
        let (wall, piece) = context.walls.piece(id.0);
        let (mut frame, mut room) = (context.frame(wall, body.flight.time), None);
        let piece = frame.true_to_size(piece, &mut room);
        Self::new(body, (wall, piece, id), &piece.surface(id.1)?, &frame)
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
        let mut surface_velocity = frame.velocity_at(point);
        let is_belt = wall.properties.belt != 0.0;
        if is_belt {
            surface_velocity += frame.turned(wall.belt_way(piece, frame.turned_home(normal)))
                * f64::from(wall.properties.belt);
        }
        let [bend, curvature] = bend::of(surface, frame, &body.flight.path, normal);
        let moves = !frame.is_still();
        let (mut acceleration, drag) = body.forces();
        if drag > 0.0 {
            // Drag presses the ball on the wall if the wall pushes it over the floor, or the floor moves at the wall.
            let (over, slide) = (surface_velocity - body.floor(), velocity - body.floor());
            let (across, along) = (over.dot(normal), normal.cross_with(slide).norm());
            if across.abs() > DIRECTION_NOISE * over.length() {
                acceleration -= normal * (drag * across / libm::hypot(across, along));
            }
        }
        let press = bend - acceleration.dot(normal);
        let held = if body.properties.clings { press.abs() } else { press };
        let speed = (velocity - surface_velocity).length();
        let steepest =
            restitution_threshold(acceleration.length(), body.flight.slop) + STEEPEST_GLIDE * speed;
        // A wall's velocity comes from two rounded poses, so it jitters.
        let jitter = if moves { wall.rounding(piece) * frame.rate } else { 0.0 };
        let noise = DIRECTION_NOISE * (speed + surface_velocity.length()) + jitter;
        let mut material = Material::on_wall(&body.properties, &wall.properties);
        if body.state.walk.is_some() {
            material.friction = 0.0;
        }
        Some(Self {
            surface: id,
            wall: wall.properties.key,
            rank: (
                wall.properties.order,
                wall.properties.key,
                piece.index << AXES | u32::from(id.1),
            ),
            normal,
            point,
            gap: distance - sensed_radius(body, wall),
            surface_velocity,
            moves,
            is_belt,
            jitter,
            noise,
            curvature,
            turning: frame.spin,
            until: frame.until,
            height: wall.properties.height,
            flat: surface.is_flat(),
            bend,
            press,
            threshold: restitution_threshold(held, body.flight.slop).min(steepest).max(noise),
            pressing_speed: body.pressing_speed(normal),
            material,
            reaction: None,
            impact_speed: 0.0,
        })
    }

    #[inline]
    pub fn closing(&self, velocity: Vector) -> f64 {
        (self.surface_velocity - velocity).dot(self.normal)
    }

    /// The speed at which the wall moves towards the ball. A belt's motion and rounding error count as zero.
    #[inline]
    pub fn advance(&self) -> f64 {
        let speed = self.surface_velocity.dot(self.normal);
        let noise = ARITHMETIC_NOISE * self.surface_velocity.length();
        if self.moves && speed.abs() > noise { speed } else { 0.0 }
    }

    /// The velocity of a ball of this radius that rests on the wall and moves with it.
    #[inline]
    pub fn carrying_velocity(&self, radius: f64) -> Vector {
        self.surface_velocity + self.normal.swirl(self.turning * radius)
    }

    #[inline]
    pub fn is(&self, other: &Self) -> bool {
        self.surface == other.surface
    }

    /// Whether a ball at this velocity approaches fast enough for an impact.
    #[inline]
    pub fn is_struck(&self, velocity: Vector) -> bool {
        self.closing(velocity) > self.threshold.max(self.pressing_speed)
    }

    /// A ball's velocity and rim speed after friction, given the `change` that this contact has just made in its normal
    /// speed. On a cloth, an impact's normal tilts down by the wall's height (Han, 2005), and the table then absorbs
    /// the vertical part.
    #[inline]
    pub fn after_friction(
        &self,
        body: &Body,
        (velocity, rim): (Vector, DVec3),
        change: f64,
        is_impact: bool,
    ) -> (Vector, DVec3) {
        let Some(spin) = body.state.spin.as_ref().filter(|_| !body.scratch.jam.is_held) else {
            return (
                self.material.after_friction(velocity, self.surface_velocity, self.normal, change),
                rim,
            );
        };
        let sine =
            if is_impact && spin.properties.cloth.is_some() { f64::from(self.height) } else { 0.0 };
        let cosine = (1.0 - sine * sine).sqrt();
        let (normal, push) = ((self.normal * cosine).in_space() - DVec3::Z * sine, change * cosine);
        let velocity = if sine == 0.0 {
            velocity.in_space()
        } else {
            (velocity - self.normal * change).in_space() + normal * push
        };
        let slip = contact_velocity(velocity - self.surface_velocity.in_space(), rim, normal);
        let friction =
            grip(slip, normal, self.material.most_friction(push), 1.0 + spin.inertia().recip());
        ((velocity + friction).flat(), rim + friction.cross(normal) / spin.inertia())
    }

    /// Applies `after_friction` to a ball.
    #[inline]
    pub fn rub(&self, body: &mut Body, change: f64, is_impact: bool) {
        let (velocity, rim) =
            self.after_friction(body, (body.flight.path.velocity, body.rim()), change, is_impact);
        body.flight.path.velocity = velocity;
        body.set_rim(rim);
    }

    /// The velocity at which the ball's point of contact slips.
    #[inline]
    pub fn slip(&self, body: &Body) -> Angular {
        self.normal.cross_with(body.flight.path.velocity - self.surface_velocity)
            - body.rim().axial().untwisted(self.normal)
    }

    /// Records the closing speed of an impact at this velocity, and applies the restitution falloff.
    #[inline]
    pub fn note_impact(&mut self, velocity: Vector) {
        self.impact_speed = self.closing(velocity);
        self.material = self.material.at(self.impact_speed);
    }

    /// The constraint that keeps a ball's velocity from pointing into this surface.
    #[inline]
    pub fn speed_limit(&self, index: usize) -> Limit {
        Limit { index, normal: self.normal, least: self.surface_velocity.dot(self.normal) }
    }
}
