//! The `Vector` trait, which lets one function serve 2D and 3D, and the conversions to `f64` and back.

use crate::precise::Wide;
use bevy_math::{DVec2, DVec3, Dir2, Dir3, Vec2, Vec3};
use core::{fmt::Debug, ops::Deref};

/// [`Vec2`] or [`Vec3`]. A function that takes a `Vector` works in both dimensions.
///
/// The trait is sealed: it cannot be implemented outside this crate.
pub trait Vector: Copy + Debug + Default + PartialEq + sealed::Sealed {
    /// The unit vector of the same dimension: [`Dir2`] or [`Dir3`].
    type Direction: Copy + Debug + PartialEq + Deref<Target = Self>;

    #[doc(hidden)]
    fn unchecked_direction(self) -> Self::Direction;
}

mod sealed {
    pub trait Sealed: Sized {
        type Wide: crate::precise::Wide;

        /// Converts to `f64`. `None` unless finite, so that no kernel sees NaN or infinity.
        fn widen(self) -> Option<Self::Wide>;

        /// Converts to `f32`. `None` unless the result is finite, so that no caller sees NaN or infinity.
        fn narrow(wide: Self::Wide) -> Option<Self>;
    }
}

macro_rules! impl_vector {
    ($vector:ty, $direction:ty, $wide:ty, $narrow:ident) => {
        impl Vector for $vector {
            type Direction = $direction;

            #[inline]
            fn unchecked_direction(self) -> $direction {
                <$direction>::new_unchecked(self)
            }
        }

        impl sealed::Sealed for $vector {
            type Wide = $wide;

            #[inline]
            fn widen(self) -> Option<$wide> {
                self.is_finite().then(|| self.into())
            }

            #[inline]
            fn narrow(wide: $wide) -> Option<Self> {
                Some(wide.$narrow()).filter(|vector| vector.is_finite())
            }
        }
    };
}

impl_vector!(Vec2, Dir2, DVec2, as_vec2);
impl_vector!(Vec3, Dir3, DVec3, as_vec3);

pub(crate) use sealed::Sealed;

/// `None` unless finite.
pub(crate) fn widen(value: f32) -> Option<f64> {
    value.is_finite().then_some(value.into())
}

/// `None` unless finite and not negative.
pub(crate) fn widen_size(value: f32) -> Option<f64> {
    widen(value).filter(|&size| size >= 0.0)
}

/// `None` unless the value fits in a finite `f32`.
pub(crate) fn narrow(value: f64) -> Option<f32> {
    Some(value as f32).filter(|value| value.is_finite())
}

/// Converts to `f64` and normalises again. A direction has unit length only to `f32` rounding, and that error would
/// show in a speed that should be conserved.
pub(crate) fn widen_direction<V: Vector>(direction: V::Direction) -> Option<V::Wide> {
    unit(direction.widen()?)
}

/// The direction of a vector of any length but zero.
pub(crate) fn narrow_direction<V: Vector>(wide: V::Wide) -> Option<V::Direction> {
    V::narrow(unit(wide)?).map(V::unchecked_direction)
}

/// The unit vector, or `None` for a vector of zero length.
pub(crate) fn unit<W: Wide>(vector: W) -> Option<W> {
    let length = vector.length();
    (length > 0.0).then(|| vector / length)
}
