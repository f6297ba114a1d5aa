//! The unbounded surfaces of which walls are parts, and the ends that cut those parts out.

use super::{Parabola, Polynomial};
use crate::dimension::{AXES, Rotation, Turn, Vector};

#[derive(Clone, Copy, Debug)]
pub(crate) enum Form {
    Flat {
        point: Vector,
        normal: Vector,
    },
    /// `outward` is 1 for the outside of the circle or sphere and -1 for its inside. A corner has radius 0.
    Round {
        centre: Vector,
        radius: f64,
        outward: f64,
    },
    /// Like `Round`, but about a line with this unit axis. An edge has radius 0.
    #[cfg(dim3)]
    Tube {
        centre: Vector,
        axis: Vector,
        radius: f64,
        outward: f64,
    },
    /// An edge that is a circle. A ball's centre touches it on a torus.
    #[cfg(dim3)]
    Ring {
        centre: Vector,
        axis: Vector,
        radius: f64,
    },
}

/// The sphere that a curved form acts as, for a ball at one position.
#[derive(Clone, Copy)]
pub(crate) struct Core {
    pub centre: Vector,
    pub radius: f64,
    pub outward: f64,
}

impl Form {
    /// The core for a ball at `at`. A flat form has none.
    #[inline(always)]
    #[cfg_attr(
        not(dim3),
        expect(unused_variables, reason = "a circle is the same from everywhere")
    )]
    pub fn core(&self, at: Vector) -> Option<Core> {
        match *self {
            Self::Flat { .. } => None,
            Self::Round { centre, radius, outward } => Some(Core { centre, radius, outward }),
            #[cfg(dim3)]
            Self::Tube { centre, axis, radius, outward } => {
                Some(Core { centre: centre + axis * (at - centre).dot(axis), radius, outward })
            }
            #[cfg(dim3)]
            Self::Ring { centre, axis, radius } => {
                let spoke = (at - centre).reject_from_normalized(axis).try_normalize();
                let centre =
                    centre + spoke.unwrap_or_else(|| axis.any_orthonormal_vector()) * radius;
                Some(Core { centre, radius: 0.0, outward: 1.0 })
            }
        }
    }

    #[inline]
    pub fn is_flat(&self) -> bool {
        matches!(self, Self::Flat { .. })
    }

    /// How far `at` is in front of it.
    #[inline]
    pub fn distance(&self, at: Vector) -> f64 {
        match *self {
            Self::Flat { point, normal } => (at - point).dot(normal),
            _ => self.core(at).map_or(0.0, |it| (at.distance(it.centre) - it.radius) * it.outward),
        }
    }

    /// The unit normal towards `at`. The centre of a circle has none.
    #[inline]
    pub fn normal(&self, at: Vector) -> Option<Vector> {
        if let Self::Flat { normal, .. } = *self {
            return Some(normal);
        }
        let Core { centre, outward, .. } = self.core(at)?;
        let distance = at.distance(centre);
        (distance > 0.0).then(|| (at - centre) / (distance * outward))
    }

    /// The curvature in the unit direction `along`, at the point `at`, which is `gap` in front of the surface. A convex
    /// surface has a positive curvature.
    #[cfg_attr(not(dim3), expect(unused_variables, reason = "a curve has only one direction"))]
    pub fn curvature(&self, at: Vector, gap: f64, along: Vector) -> f64 {
        let round = self.core(at).map_or(0.0, |it| it.outward / (it.radius + it.outward * gap));
        match *self {
            Self::Flat { .. } | Self::Round { .. } => round,
            #[cfg(dim3)]
            Self::Tube { axis, .. } => round * along.cross(axis).length_squared(),
            #[cfg(dim3)]
            Self::Ring { centre, axis, radius } => {
                let (spoke, distance) =
                    (at - centre).reject_from_normalized(axis).normalize_and_length();
                let share = along.dot(axis.cross(spoke));
                // The part that goes round the axis bends as a cone with the normal's slope would.
                let lean = if distance > 0.0 { (distance - radius) / distance } else { 0.0 };
                round * (1.0 + share * share * (lean - 1.0))
            }
        }
    }

    /// How much the form sticks out: 0 for a flat or concave face, 1 for a convex face, more for an edge or a corner.
    #[inline]
    pub fn sharpness(&self) -> u8 {
        match *self {
            Self::Round { radius: 0.0, .. } => AXES as u8,
            Self::Round { outward, .. } => u8::from(outward > 0.0),
            Self::Flat { .. } => 0,
            #[cfg(dim3)]
            Self::Tube { radius: 0.0, .. } | Self::Ring { .. } => 2,
            #[cfg(dim3)]
            Self::Tube { outward, .. } => u8::from(outward > 0.0),
        }
    }
}

/// One boundary of the region that a surface faces.
#[derive(Clone, Copy, Debug)]
pub(crate) enum End {
    /// The region in front of a line or a plane, given by a point and a unit normal.
    Flat(Vector, Vector),
    /// The region within `radius` of an axis. With a negative radius, the region outside.
    #[cfg(dim3)]
    Round { centre: Vector, axis: Vector, radius: f64 },
}

impl End {
    /// How far inside this boundary a point is.
    #[inline]
    pub fn depth(&self, at: Vector) -> f64 {
        match *self {
            Self::Flat(point, inward) => (at - point).dot(inward),
            #[cfg(dim3)]
            Self::Round { centre, axis, radius } => {
                (radius * radius - (at - centre).cross(axis).length_squared()) / (2.0 * radius)
            }
        }
    }

    /// `depth` as a polynomial in time, on a path whose velocity and acceleration are seen from a frame with this
    /// `rotation`.
    #[inline]
    pub fn depths(&self, path: &Parabola, rotation: Rotation) -> Polynomial {
        let mut depths = match *self {
            Self::Flat(_, inward) => path.along(Vector::ZERO, rotation.turn_vector(inward)),
            #[cfg(dim3)]
            Self::Round { centre, axis, radius } => {
                let [offset, axis] =
                    [path.position - centre, axis].map(|it| rotation.turn_vector(it));
                let seen = Parabola { position: offset, ..*path }.across(Vector::ZERO, axis);
                Polynomial(seen.distance_squared(Vector::ZERO).0.map(|term| term / (-2.0 * radius)))
            }
        };
        depths.0[0] = self.depth(path.position);
        depths
    }
}
