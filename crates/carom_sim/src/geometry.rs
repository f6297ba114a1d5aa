//! Curves, paths and the two sweep kernels.

mod bounds;
mod cone;
use bevy_math::DVec2;

use crate::dimension::{IS_3D, Spatial, Vector};

#[cfg(not(dim3))]
mod edge;
#[cfg(dim3)]
mod element;
mod form;
mod parabola;
#[cfg_attr(dim3, path = "geometry/piece_3d.rs")]
mod piece;
mod polygon;

#[cfg_attr(dim3, path = "geometry/surface_3d.rs")]
mod surface;
mod sweep;

pub use bounds::Bounds;
pub(crate) use carom_math::precise::Polynomial;
pub(crate) use cone::{Limit, PARALLEL, Projection, meeting_all, project};
#[cfg(not(dim3))]
pub use edge::Edge;
#[cfg(dim3)]
pub use element::Element;
pub(crate) use form::{End, Form};
pub use parabola::Parabola;
pub(crate) use piece::Piece;
pub(crate) use polygon::Polygon;
pub(crate) use surface::Surface;
pub(crate) use sweep::Sweep;

/// The unit vector at `angle` radians.
#[inline]
pub fn direction(angle: f64) -> DVec2 {
    let (sin, cos) = libm::sincos(angle);
    DVec2::new(cos, sin)
}

/// The signed angle from one vector to another, in `-π..=π`.
#[inline]
pub fn angle_between(from: DVec2, to: DVec2) -> f64 {
    libm::atan2(from.perp_dot(to), from.dot(to))
}

/// A direction from a sequence in which any consecutive run is spread evenly over all directions.
pub(crate) fn scattered(rank: u32) -> Vector {
    /// The golden angle, and a step in height that is far from any simple fraction and from the golden ratio.
    const STEPS: [f64; 2] = [2.399_963_229_728_653, core::f64::consts::SQRT_2];
    let level = direction(STEPS[0] * f64::from(rank));
    let height = if IS_3D { 2.0 * (STEPS[1] * f64::from(rank) + 0.5).fract() - 1.0 } else { 0.0 };
    (level * (1.0 - height * height).sqrt()).extend(height).flat()
}
