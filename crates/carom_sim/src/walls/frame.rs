//! A wall's position and motion at one instant.

use crate::dimension::{
    AXES, Angular, IS_3D, Linear, Matrix, Matrix32, Rotary, Rotation, Turn, Vector,
};
#[cfg(not(dim3))]
use crate::geometry::{Edge, angle_between};
use crate::geometry::{Parabola, Piece};
use crate::tolerance::RIDE_ANGLE;

/// Where a wall is, and how it moves. A wall's pieces are stored in its *home* frame. For a static wall that is the
/// world. For a moving wall it is centred on the wall's origin, unrotated, at the wall's end-of-step size.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Frame {
    /// The point about which it turns: in the home frame, and now in the world.
    pub(super) home: Vector,
    pub pivot: Vector,
    pub rotation: Rotation,
    pub velocity: Vector,
    pub acceleration: Vector,
    pub spin: Angular,
    pub spin_rate: Angular,
    /// Steps per second.
    pub rate: f64,
    /// When its accelerations next change, or its velocity jumps.
    pub until: f64,
    pub growth: Option<Growth>,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Growth {
    /// A vector v in the home frame is now v + stretch × v, before rotation.
    pub stretch: Matrix32,
    /// Maps a world vector from the pivot to the velocity that growth gives that point.
    pub flow: Matrix32,
}

impl Frame {
    pub const STILL: Self = Self {
        home: Vector::ZERO,
        pivot: Vector::ZERO,
        rotation: Rotation::UNTURNED,
        velocity: Vector::ZERO,
        acceleration: Vector::ZERO,
        spin: Angular::NONE,
        spin_rate: Angular::NONE,
        rate: 0.0,
        until: f64::INFINITY,
        growth: None,
    };

    #[inline]
    pub fn is_still(&self) -> bool {
        self.only_slides() && self.velocity == Vector::ZERO && self.acceleration == Vector::ZERO
    }

    /// Whether all its points have the same motion: it neither turns nor grows.
    #[inline]
    pub fn only_slides(&self) -> bool {
        self.spin == Angular::NONE && self.spin_rate == Angular::NONE && self.growth.is_none()
    }

    /// An estimate of how fast it turns in the near future, in radians per second. Growth counts as an equivalent turn.
    #[inline]
    pub fn pace(&self) -> f64 {
        let growing =
            self.growth.map_or(0.0, |it| size_of(widened(it.flow)).max(RIDE_ANGLE * self.rate));
        self.spin.norm() + (RIDE_ANGLE * self.spin_rate.norm()).sqrt() + growing
    }

    /// The fraction by which distances in the home frame may differ from those in the world.
    #[inline]
    pub fn distortion(&self) -> f64 {
        self.growth.map_or(0.0, |it| size_of(widened(it.stretch)))
    }

    #[inline]
    pub fn to_home(self, point: Vector) -> Vector {
        let turned = self.turned_home(point - self.pivot);
        self.home + self.growth.map_or(turned, |it| it.size().inverse() * turned)
    }

    #[inline]
    pub fn turned_home(&self, vector: Vector) -> Vector {
        self.rotation.turn_back(vector)
    }

    #[inline]
    pub fn to_world(self, point: Vector) -> Vector {
        self.pivot + self.stretched(point - self.home)
    }

    #[inline]
    pub fn turned(&self, vector: Vector) -> Vector {
        self.rotation.turn_vector(vector)
    }

    /// Takes a vector from the home frame to the world, with rotation and growth.
    #[inline]
    pub fn stretched(&self, vector: Vector) -> Vector {
        self.turned(self.growth.map_or(vector, |it| it.size() * vector))
    }

    #[inline]
    pub fn velocity_at(&self, point: Vector) -> Vector {
        let rigid = self.velocity + (point - self.pivot).swirl(self.spin);
        self.growth.map_or(rigid, |it| rigid + widened(it.flow) * (point - self.pivot))
    }

    /// The motion of the wall's own point that is now at `point`, to second order.
    pub fn carrying(&self, point: Vector) -> Parabola {
        let arm = point - self.pivot;
        // ω × (ω × arm) = ω (ω·arm) − ω² arm
        let axial =
            if IS_3D { self.spin.track() * self.spin.track().dot(arm) } else { Vector::ZERO };
        let acceleration = self.acceleration + arm.swirl(self.spin_rate)
            - (arm * self.spin.inner(self.spin) - axial);
        Parabola::new(point, self.velocity_at(point), acceleration)
    }

    /// A path in the home frame of a wall that only translates.
    #[inline]
    pub fn sliding_view(&self, path: &Parabola) -> Parabola {
        Parabola::new(
            self.to_home(path.position),
            self.turned_home(path.velocity - self.velocity),
            self.turned_home(path.acceleration - self.acceleration),
        )
    }

    /// A piece as it lies in the world. An arc that grows unevenly stays an arc.
    #[cfg(not(dim3))]
    pub fn place(&self, piece: &Piece) -> Piece {
        let way = |tangent: Vector| match self.growth {
            Some(_) => self.stretched(tangent).normalize_or(tangent),
            None => self.turned(tangent),
        };
        let [arrival, start_tangent, end_tangent] =
            [piece.arrival, piece.start_tangent, piece.end_tangent].map(way);
        let (a, b) = (self.to_world(piece.edge.a), self.to_world(piece.edge.b));
        let edge = if piece.edge.is_straight() {
            Edge::line(a, b)
        } else if self.growth.is_some() {
            Edge::bent(a, b, angle_between(start_tangent, end_tangent))
        } else {
            Edge { a, b, centre: self.to_world(piece.edge.centre), ..piece.edge }
        };
        Piece { edge, arrival, start_tangent, end_tangent, ..*piece }
    }

    #[cfg(dim3)]
    pub fn place(&self, piece: &Piece) -> Piece {
        Piece {
            element: piece.element.mapped(|it| self.to_world(it), |it| self.stretched(it)),
            ..*piece
        }
    }

    /// A version of `piece` in which distances are true. For a growing wall, this stores a world-space copy in `room`,
    /// and changes `self` to be the frame of that copy.
    #[inline]
    pub fn true_to_size<'a>(&mut self, piece: &'a Piece, room: &'a mut Option<Piece>) -> &'a Piece {
        let Some(growth) = self.growth else { return piece };
        let placed = room.insert(self.place(piece));
        (self.home, self.rotation) = (self.pivot, Rotation::UNTURNED);
        self.growth = Some(Growth { stretch: Matrix32::ZERO, ..growth });
        placed
    }
}

impl Growth {
    #[inline]
    fn size(&self) -> Matrix {
        Matrix::IDENTITY + widened(self.stretch)
    }
}

/// The Frobenius norm. The matrix lengthens no vector by more than this factor.
#[inline]
pub(super) fn size_of(matrix: Matrix) -> f64 {
    (0..AXES).map(|axis| matrix.col(axis).length_squared()).sum::<f64>().sqrt()
}

#[inline]
fn widened(matrix: Matrix32) -> Matrix {
    Matrix::from_cols_array(&matrix.to_cols_array().map(f64::from))
}
