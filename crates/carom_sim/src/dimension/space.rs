//! Three dimensions. A spin or a turn is a vector along its axis.

use bevy_math::{DAffine3, DMat3, DQuat, DVec2, DVec3, I64Vec3, Mat3, Vec3, Vec4};

use super::{Linear, Located, Mapping, Rotary, Spatial, Stored, Turn};

pub const AXES: usize = 3;

pub type Vector = DVec3;
pub type Vector32 = Vec3;
pub type Angular = DVec3;
pub type Angular32 = Vec3;
pub type Rotation = DQuat;
pub type Matrix = DMat3;
pub type Matrix32 = Mat3;
pub type Affine = DAffine3;
pub type CellIndex = I64Vec3;
/// A [`Vector32`] and one more number.
pub type Extended = Vec4;

impl Linear for DVec3 {
    #[inline(always)]
    fn narrow(self) -> Vec3 {
        self.as_vec3()
    }

    #[inline(always)]
    fn in_space(self) -> Self {
        self
    }

    #[inline(always)]
    fn cross_with(self, other: Self) -> Self {
        self.cross(other)
    }

    #[inline(always)]
    fn swirl(self, spin: Self) -> Self {
        spin.cross(self)
    }

    #[inline(always)]
    fn angle(self) -> Self {
        self
    }

    #[inline]
    fn asides(self) -> [Self; 2] {
        let (way, length) = self.normalize_and_length();
        <[Self; 2]>::from(way.any_orthonormal_pair()).map(|aside| aside * length)
    }

    #[inline(always)]
    fn plan_view(self) -> DVec2 {
        DVec2::new(self.x, self.z)
    }

    #[inline(always)]
    fn to_cell(self) -> I64Vec3 {
        self.as_i64vec3()
    }
}

impl Stored for Vec3 {
    #[inline(always)]
    fn wide(self) -> DVec3 {
        self.as_dvec3()
    }

    #[inline(always)]
    fn at_depth_of(self, _: Self) -> Self {
        self
    }
}

impl Located for Vec3 {
    #[inline(always)]
    fn located(self) -> Self {
        self
    }
}

impl Rotary for DVec3 {
    const NONE: Self = Self::ZERO;

    #[inline(always)]
    fn widened(stored: Vec3) -> Self {
        stored.as_dvec3()
    }

    #[inline(always)]
    fn narrow_angle(self) -> Vec3 {
        self.as_vec3()
    }

    #[inline(always)]
    fn norm(self) -> f64 {
        self.length()
    }

    #[inline(always)]
    fn inner(self, other: Self) -> f64 {
        self.dot(other)
    }

    #[inline(always)]
    fn capped(self, most: f64) -> Self {
        let squared = self.length_squared();
        if squared > most * most { self * (most / squared.sqrt()) } else { self }
    }

    #[inline(always)]
    fn sense(self) -> Self {
        self.normalize_or_zero()
    }

    #[inline(always)]
    fn twist(self, normal: Self) -> Self {
        normal * self.dot(normal)
    }

    #[inline(always)]
    fn untwisted(self, normal: Self) -> Self {
        self - self.twist(normal)
    }

    #[inline(always)]
    fn track(self) -> Self {
        self
    }

    #[inline(always)]
    fn to_spin(self) -> Self {
        self
    }

    #[inline]
    fn carried_by(self, map: DMat3) -> Self {
        (map * self).normalize_or_zero() * self.length().copysign(map.determinant())
    }
}

impl Spatial for DVec3 {
    #[inline(always)]
    fn flat(self) -> Self {
        self
    }

    #[inline(always)]
    fn axial(self) -> Self {
        self
    }

    #[inline(always)]
    fn with_axial(self, part: Self) -> Self {
        part
    }
}

// glam's own angles come from the platform's trigonometry, which differs between machines.
impl Turn for DQuat {
    const UNTURNED: Self = Self::IDENTITY;

    #[inline(always)]
    fn of_axes(map: DMat3) -> Self {
        let x = map.x_axis.normalize();
        let y = map
            .y_axis
            .reject_from_normalized(x)
            .try_normalize()
            .unwrap_or_else(|| x.any_orthonormal_vector());
        Self::from_mat3(&DMat3::from_cols(x, y, x.cross(y))).normalize()
    }

    #[inline(always)]
    fn turn_vector(self, vector: DVec3) -> DVec3 {
        if self.w == 1.0 && self.xyz() == DVec3::ZERO { vector } else { self * vector }
    }

    #[inline(always)]
    fn turn_back(self, vector: DVec3) -> DVec3 {
        self.conjugate().turn_vector(vector)
    }

    #[inline]
    fn turned_by(self, angle: DVec3) -> Self {
        let (axis, size) = angle.normalize_and_length();
        let (sin, cos) = libm::sincos(0.5 * size);
        Self::from_vec4((axis * sin).extend(cos)) * self
    }

    #[inline]
    fn angle_to(self, other: Self) -> DVec3 {
        let turn = other * self.conjugate();
        let (axis, sin) = turn.xyz().normalize_and_length();
        axis * (2.0 * libm::atan2(sin, turn.w.abs())).copysign(turn.w)
    }

    #[inline]
    fn to_matrix(self) -> DMat3 {
        DMat3::from_quat(self)
    }
}

impl Mapping for DAffine3 {
    #[inline(always)]
    fn of_parts(matrix3: DMat3, translation: DVec3) -> Self {
        Self { matrix3, translation }
    }

    #[inline(always)]
    fn of_space(map: Self) -> Self {
        map
    }

    #[inline(always)]
    fn linear(&self) -> DMat3 {
        self.matrix3
    }

    #[inline(always)]
    fn axes(&self) -> [DVec3; 3] {
        [self.matrix3.x_axis, self.matrix3.y_axis, self.matrix3.z_axis]
    }

    #[inline(always)]
    fn point_to(&self, point: DVec3) -> DVec3 {
        self.transform_point3(point)
    }

    #[inline(always)]
    fn vector_to(&self, vector: DVec3) -> DVec3 {
        self.transform_vector3(vector)
    }
}
