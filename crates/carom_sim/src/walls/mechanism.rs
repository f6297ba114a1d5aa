//! A hinge or a slider: a wall, with its children, that balls turn or push. Its one coordinate q is its *travel*.

use bevy_math::{DVec2, Vec2};
use bevy_transform::components::Transform;

use crate::Key;
use crate::fault::Fault;
use crate::geometry::{Bounds, direction};
use crate::pose::{self, Hierarchy, Node};

/// M q″ = push − spring (q − rest) − damping q′ − friction sign q′ + weight, between two stops.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Law {
    /// A slider's axis, in its parent's frame. `None` for a hinge.
    pub axis: Option<Vec2>,
    /// A hinge's pivot, in its own frame.
    pub pivot: Vec2,
    pub mass: f64,
    /// Overrides for a hinge's moment of inertia and local centre of mass. By default both come from its shape.
    pub inertia: Option<f64>,
    pub centre: Option<DVec2>,
    pub spring: f64,
    pub rest: f64,
    pub damping: f64,
    pub friction: f64,
    pub push: f64,
    pub gravity: DVec2,
    pub stops: [f64; 2],
    /// The restitution of its stops.
    pub restitution: f64,
}

impl Law {
    /// The transform of `node` when it is moved from `home` by `travel`, which is measured in the world.
    pub fn moved(
        &self,
        (home, travel): (Transform, f64),
        node: &Node,
        nodes: &(impl Hierarchy + ?Sized),
    ) -> Result<Transform, Fault> {
        let frame = node.frame(nodes)?;
        Ok(match self.axis.map(|axis| axis.as_dvec2()) {
            Some(axis) => {
                let shift = axis * (travel / frame.transform_vector2(axis).length());
                let place = home.translation.truncate().as_dvec2() + shift;
                home.with_translation(place.as_vec2().extend(home.translation.z))
            }
            None => {
                pose::even_scale(frame).ok_or(Fault::Conflicts("a parent of uneven scale"))?;
                let angle = travel * frame.matrix2.determinant().signum();
                let moved = home.with_rotation(pose::turned(home.rotation, angle)?);
                let arm = (self.pivot * home.scale.truncate()).extend(0.0).as_dvec3();
                let [from, to] = [home, moved].map(|it| it.rotation.as_dquat().normalize() * arm);
                moved.with_translation((home.translation.as_dvec3() + (from - to)).as_vec3())
            }
        })
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Mechanism {
    pub key: Key,
    pub order: u64,
    pub law: Law,
    /// Its transform at a travel of zero.
    pub home: Transform,
    pub travel: f64,
    pub speed: f64,
    /// The number of whole turns that have been reported.
    pub turns: i32,
    /// Computed by [`super::WallSet::mount`].
    pub site: Site,
}

/// A mechanism's geometry and inertia in world coordinates, at the start of a step.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Site {
    pub pivot: DVec2,
    /// A slider's unit axis.
    pub axis: Option<DVec2>,
    /// The radius of the circle about the pivot that contains its walls.
    pub size: f64,
    /// The mass or moment of inertia, M. It is zero if the shape gives none, and the mechanism then does not move.
    pub inertia: f64,
    /// Its mass times the vector from the pivot to its centre of mass.
    pub moment: DVec2,
    /// The bounds of all that its walls can reach in the step.
    pub reach: Bounds,
}

impl Mechanism {
    /// Splits a travel into its stored f32 value, and the remainder lost in rounding.
    pub fn rounded(travel: f64) -> [f32; 2] {
        [travel as f32, (travel - f64::from(travel as f32)) as f32]
    }

    /// The transform that its travel gives it.
    pub fn transform(&self, nodes: &(impl Hierarchy + ?Sized)) -> Result<Transform, Fault> {
        let node = nodes.node(self.key).ok_or(Fault::Missing("Transform"))?;
        self.law.moved((self.home, self.travel), &node, nodes)
    }

    /// The distance that its farthest point covers in a unit of travel.
    #[inline]
    pub(crate) fn scale(&self) -> f64 {
        if self.site.axis.is_some() { 1.0 } else { self.site.size }
    }

    /// The velocity of one of its points, at a speed of 1.
    #[inline]
    pub(crate) fn arm(&self, point: DVec2) -> DVec2 {
        self.site.axis.unwrap_or_else(|| (point - self.site.pivot).perp())
    }

    /// The force or torque that does not depend on its speed, at some travel in the step.
    #[inline]
    pub(crate) fn force(&self, travel: f64) -> f64 {
        let Self { law, site, .. } = self;
        let weight = match site.axis {
            Some(axis) => law.mass * law.gravity.dot(axis),
            None if law.gravity == DVec2::ZERO => 0.0,
            None => direction(travel - self.travel).rotate(site.moment).perp_dot(law.gravity),
        };
        law.push + weight - law.spring * (travel - law.rest)
    }
}
