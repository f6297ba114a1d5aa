//! Two dimensions. A spin is one number, and a rotation is the direction that it gives to +X.

use bevy_math::{DAffine2, DAffine3, DMat2, DVec2, DVec3, I64Vec2, Mat2, Vec2, Vec3};

use super::{Linear, Located, Mapping, Rotary, Spatial, Stored, Turn};

pub const AXES: usize = 2;

pub type Vector = DVec2;
pub type Vector32 = Vec2;
pub type Angular = f64;
pub type Angular32 = f32;
pub type Rotation = DVec2;
pub type Matrix = DMat2;
pub type Matrix32 = Mat2;
pub type Affine = DAffine2;
pub type CellIndex = I64Vec2;
/// A [`Vector32`] and one more number.
pub type Extended = Vec3;

impl Linear for DVec2 {
    #[inline(always)]
    fn narrow(self) -> Vec2 {
        self.as_vec2()
    }

    #[inline(always)]
    fn in_space(self) -> DVec3 {
        self.extend(0.0)
    }

    #[inline(always)]
    fn cross_with(self, other: Self) -> f64 {
        self.perp_dot(other)
    }

    #[inline(always)]
    fn swirl(self, spin: f64) -> Self {
        self.perp() * spin
    }

    #[inline(always)]
    fn angle(self) -> f64 {
        self.x
    }

    #[inline(always)]
    fn asides(self) -> [Self; 1] {
        [self.perp()]
    }

    #[inline(always)]
    fn plan_view(self) -> DVec2 {
        self
    }

    #[inline(always)]
    fn to_cell(self) -> I64Vec2 {
        self.as_i64vec2()
    }
}

impl Stored for Vec2 {
    #[inline(always)]
    fn wide(self) -> DVec2 {
        self.as_dvec2()
    }

    #[inline(always)]
    fn at_depth_of(self, old: Vec3) -> Vec3 {
        self.extend(old.z)
    }
}

impl Located for Vec3 {
    #[inline(always)]
    fn located(self) -> Vec2 {
        self.truncate()
    }
}

impl Rotary for f64 {
    const NONE: Self = 0.0;

    #[inline(always)]
    fn widened(stored: f32) -> Self {
        stored.into()
    }

    #[inline(always)]
    fn narrow_angle(self) -> f32 {
        self as f32
    }

    #[inline(always)]
    fn norm(self) -> f64 {
        self.abs()
    }

    #[inline(always)]
    fn inner(self, other: Self) -> f64 {
        self * other
    }

    #[inline(always)]
    fn capped(self, most: f64) -> Self {
        // `f64::min` and `max` would do extra work to handle NaN.
        let below = if self < most { self } else { most };
        if below > -most { below } else { -most }
    }

    #[inline(always)]
    fn sense(self) -> Self {
        self.signum()
    }

    #[inline(always)]
    fn twist(self, _: DVec2) -> Self {
        0.0
    }

    #[inline(always)]
    fn untwisted(self, _: DVec2) -> Self {
        self
    }

    #[inline(always)]
    fn track(self) -> DVec2 {
        DVec2::X * self
    }

    #[inline(always)]
    fn to_spin(self) -> DVec3 {
        DVec3::Z * self
    }

    #[inline]
    fn carried_by(self, map: DMat2) -> Self {
        self * map.determinant().signum()
    }
}

impl Spatial for DVec3 {
    #[inline(always)]
    fn flat(self) -> DVec2 {
        self.truncate()
    }

    #[inline(always)]
    fn axial(self) -> f64 {
        self.z
    }

    #[inline(always)]
    fn with_axial(self, part: f64) -> Self {
        self.with_z(part)
    }
}

impl Turn for DVec2 {
    const UNTURNED: Self = Self::X;

    #[inline(always)]
    fn of_axes(map: DMat2) -> Self {
        map.x_axis / map.x_axis.length()
    }

    #[inline(always)]
    fn turn_vector(self, vector: Self) -> Self {
        self.rotate(vector)
    }

    #[inline(always)]
    fn turn_back(self, vector: Self) -> Self {
        (self * Self::new(1.0, -1.0)).rotate(vector)
    }

    #[inline]
    fn turned_by(self, angle: f64) -> Self {
        let (sin, cos) = libm::sincos(angle);
        Self::new(cos, sin).rotate(self)
    }

    #[inline]
    fn angle_to(self, other: Self) -> f64 {
        libm::atan2(self.perp_dot(other), self.dot(other))
    }

    #[inline(always)]
    fn to_matrix(self) -> DMat2 {
        DMat2::from_cols(self, self.perp())
    }
}

impl Mapping for DAffine2 {
    #[inline(always)]
    fn of_parts(matrix2: DMat2, translation: DVec2) -> Self {
        Self { matrix2, translation }
    }

    #[inline(always)]
    fn of_space(DAffine3 { matrix3, translation }: DAffine3) -> Self {
        Self::from_cols(
            matrix3.x_axis.truncate(),
            matrix3.y_axis.truncate(),
            translation.truncate(),
        )
    }

    #[inline(always)]
    fn linear(&self) -> DMat2 {
        self.matrix2
    }

    #[inline(always)]
    fn axes(&self) -> [DVec2; 2] {
        [self.matrix2.x_axis, self.matrix2.y_axis]
    }

    #[inline(always)]
    fn point_to(&self, point: DVec2) -> DVec2 {
        self.transform_point2(point)
    }

    #[inline(always)]
    fn vector_to(&self, vector: DVec2) -> DVec2 {
        self.transform_vector2(vector)
    }
}
