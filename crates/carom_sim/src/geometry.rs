//! Curves, paths and the two sweep kernels.

use crate::dimension::Vector;

mod bounds;
mod cone;
mod edge;
mod parabola;
mod piece;
mod polynomial;
mod surface;
mod sweep;

pub use bounds::Bounds;
pub(crate) use cone::{Limit, PARALLEL, Projection, meeting_both, project};
pub use edge::Edge;
pub use parabola::Parabola;
pub(crate) use piece::Piece;
pub(crate) use polynomial::Polynomial;
pub(crate) use surface::{Form, Surface};
pub(crate) use sweep::Sweep;

/// The unit vector at `angle` radians.
#[inline]
pub fn direction(angle: f64) -> Vector {
    let (sin, cos) = libm::sincos(angle);
    Vector::new(cos, sin)
}

/// The signed angle from one vector to another, in `-π..=π`.
#[inline]
pub fn angle_between(from: Vector, to: Vector) -> f64 {
    libm::atan2(from.perp_dot(to), from.dot(to))
}
