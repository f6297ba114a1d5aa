//! The primitive shapes of which every 3D wall is made.

use bevy_math::{DVec3, Vec3};
use carom_math::precise::closest_fraction;
use smallvec::SmallVec;

use super::{Bounds, End, Form, Surface};

/// A primitive shape. Each has a front, which is the outside of a solid.
#[derive(Clone, Debug)]
pub enum Element {
    /// The corners run anticlockwise about the normal. The triangle owns the edge from a corner to the next if that
    /// edge has a *wing*: the direction from the edge into the adjacent triangle, or into this one if there is none.
    Triangle {
        corners: [DVec3; 3],
        normal: DVec3,
        wings: [Vec3; 3],
    },
    /// A vertex of a mesh that sticks out, with the directions of the edges that leave it.
    Corner {
        point: DVec3,
        normal: Vec3,
        spokes: SmallVec<[Vec3; 8]>,
    },
    /// All points at `radius` from a segment. If the two ends are equal, it is a sphere.
    Capsule {
        ends: [DVec3; 2],
        radius: f64,
    },
    /// The side of a cylinder. A `Disc` is one end of a cylinder, with its rim.
    Tube {
        ends: [DVec3; 2],
        radius: f64,
    },
    Disc {
        centre: DVec3,
        normal: DVec3,
        radius: f64,
    },
}

/// The unit direction into a triangle from one of its edges.
#[inline]
pub(super) fn inward(corners: &[DVec3; 3], normal: DVec3, edge: usize) -> DVec3 {
    let across = normal.cross(corners[(edge + 1) % 3] - corners[edge]);
    across / across.length()
}

fn axis_of([a, b]: [DVec3; 2]) -> DVec3 {
    (b - a).normalize_or(DVec3::Y)
}

fn on_segment([a, b]: [DVec3; 2], point: DVec3) -> DVec3 {
    a + (b - a) * closest_fraction(point, a, b)
}

/// The part of a vector that is perpendicular to an axis, normalised.
fn spoke(vector: DVec3, axis: DVec3) -> DVec3 {
    vector
        .reject_from_normalized(axis)
        .try_normalize()
        .unwrap_or_else(|| axis.any_orthonormal_vector())
}

impl Element {
    /// The number of face slots. A face's front has an even slot, and its back the next. Edge slots come after the
    /// faces.
    #[inline]
    pub(super) fn face_slots(&self) -> u8 {
        match self {
            Self::Corner { .. } => 0,
            Self::Capsule { .. } => 6,
            _ => 2,
        }
    }

    #[inline]
    pub(super) fn surface(&self, slot: u8) -> Option<Surface> {
        let outward = if slot.is_multiple_of(2) { 1.0 } else { -1.0 };
        let tube = |ends @ [a, b]: [DVec3; 2], radius: f64, outward: f64| {
            let axis = axis_of(ends);
            (
                Form::Tube { centre: a, axis, radius, outward },
                [End::Flat(a, axis), End::Flat(b, -axis)],
            )
        };
        Some(match (self, slot) {
            (Self::Triangle { corners, normal, .. }, 0..2) => {
                let sides =
                    [0, 1, 2].map(|edge| End::Flat(corners[edge], inward(corners, *normal, edge)));
                Surface::new(Form::Flat { point: corners[0], normal: *normal * outward }, sides)
            }
            (Self::Triangle { corners, normal, wings }, 2..5) => {
                let edge = usize::from(slot - 2);
                let ends = [corners[edge], corners[(edge + 1) % 3]];
                let wing = spoke(
                    Some(wings[edge]).filter(|&it| it != Vec3::ZERO)?.as_dvec3(),
                    axis_of(ends),
                );
                let sides =
                    [inward(corners, *normal, edge), wing].map(|it| End::Flat(ends[0], -it));
                let (form, ends) = tube(ends, 0.0, 1.0);
                Surface::new(form, ends.into_iter().chain(sides))
            }
            (&Self::Corner { point, ref spokes, .. }, 0) => {
                let sides = spokes.iter().map(|spoke| End::Flat(point, -spoke.as_dvec3()));
                Surface::new(Form::Round { centre: point, radius: 0.0, outward }, sides)
            }
            (&Self::Capsule { ends: [centre, other], radius }, _) if centre == other => {
                (slot < 2).then(|| Surface::new(Form::Round { centre, radius, outward }, []))?
            }
            (&(Self::Capsule { ends, radius } | Self::Tube { ends, radius }), 0..2) => {
                let (form, ends) = tube(ends, radius, outward);
                Surface::new(form, ends)
            }
            (&Self::Capsule { ends: [a, b], radius }, 2..6) => {
                let (centre, other) = if slot < 4 { (a, b) } else { (b, a) };
                Surface::new(
                    Form::Round { centre, radius, outward },
                    [End::Flat(centre, axis_of([other, centre]))],
                )
            }
            (&Self::Disc { centre, normal, radius }, 0..2) => Surface::new(
                Form::Flat { point: centre, normal: normal * outward },
                [End::Round { centre, axis: normal, radius }],
            ),
            (&Self::Disc { centre, normal: axis, radius }, 2) => {
                let ends = [End::Round { centre, axis, radius: -radius }, End::Flat(centre, axis)];
                Surface::new(Form::Ring { centre, axis, radius }, ends)
            }
            _ => return None,
        })
    }

    pub(super) fn closest_point(&self, at: DVec3) -> DVec3 {
        match *self {
            Self::Triangle { ref corners, normal, .. } => {
                let edges = [0, 1, 2].map(|edge| [corners[edge], corners[(edge + 1) % 3]]);
                let passed =
                    edges.into_iter().filter(|&[a, b]| normal.cross(b - a).dot(at - a) < 0.0);
                let nearest = passed
                    .map(|edge| on_segment(edge, at))
                    .min_by(|a, b| a.distance_squared(at).total_cmp(&b.distance_squared(at)));
                nearest.unwrap_or_else(|| at - normal * (at - corners[0]).dot(normal))
            }
            Self::Corner { point, .. } => point,
            Self::Capsule { ends, radius } | Self::Tube { ends, radius } => {
                on_segment(ends, at) + self.front_at(at) * radius
            }
            Self::Disc { centre, normal, radius } => {
                centre + (at - centre).reject_from_normalized(normal).clamp_length_max(radius)
            }
        }
    }

    /// The unit normal of the element's front, at the place nearest to `at`.
    pub(super) fn front_at(&self, at: DVec3) -> DVec3 {
        match *self {
            Self::Triangle { normal, .. } | Self::Disc { normal, .. } => normal,
            Self::Corner { normal, .. } => normal.as_dvec3(),
            Self::Capsule { ends, .. } => (at - on_segment(ends, at))
                .try_normalize()
                .unwrap_or_else(|| axis_of(ends).any_orthonormal_vector()),
            Self::Tube { ends, .. } => spoke(at - ends[0], axis_of(ends)),
        }
    }

    /// Its furthest point along a unit vector.
    pub(super) fn support(&self, way: DVec3) -> DVec3 {
        let further = |a: DVec3, b: DVec3| if (b - a).dot(way) > 0.0 { b } else { a };
        match *self {
            Self::Triangle { corners: [a, b, c], .. } => further(further(a, b), c),
            Self::Corner { point, .. } => point,
            Self::Capsule { ends: [a, b], radius } => further(a, b) + way * radius,
            Self::Tube { ends: ends @ [a, b], radius } => {
                further(a, b) + spoke(way, axis_of(ends)) * radius
            }
            Self::Disc { centre, normal, radius } => centre + spoke(way, normal) * radius,
        }
    }

    pub(crate) fn bounds(&self) -> Bounds {
        if let Self::Triangle { corners: [a, b, c], .. } = *self {
            return Bounds::between(a, b).including(c);
        }
        let extremes =
            DVec3::AXES.into_iter().flat_map(|axis| [axis, -axis]).map(|way| self.support(way));
        extremes.fold(Bounds::EMPTY, Bounds::including)
    }

    /// The element transformed by a map that does not mirror. A round element stays round, with the mean scaled radius.
    pub(crate) fn mapped(
        &self,
        point: impl Fn(DVec3) -> DVec3,
        vector: impl Fn(DVec3) -> DVec3,
    ) -> Self {
        let way = |way: Vec3| vector(way.as_dvec3()).normalize_or_zero().as_vec3();
        let across = |axis: DVec3| <[DVec3; 2]>::from(axis.any_orthonormal_pair()).map(&vector);
        let scale = |axis: DVec3| across(axis).map(|it| 0.5 * it.length()).into_iter().sum::<f64>();
        match *self {
            Self::Triangle { corners, normal, wings } => {
                let corners @ [a, b, c] = corners.map(point);
                Self::Triangle {
                    corners,
                    normal: (b - a).cross(c - a).normalize_or(normal),
                    wings: wings.map(way),
                }
            }
            Self::Corner { point: at, normal, ref spokes } => Self::Corner {
                point: point(at),
                normal: way(normal),
                spokes: spokes.iter().copied().map(way).collect(),
            },
            Self::Capsule { ends, radius } => {
                Self::Capsule { ends: ends.map(point), radius: radius * scale(axis_of(ends)) }
            }
            Self::Tube { ends, radius } => {
                Self::Tube { ends: ends.map(point), radius: radius * scale(axis_of(ends)) }
            }
            Self::Disc { centre, normal, radius } => Self::Disc {
                centre: point(centre),
                normal: vector(normal).normalize_or(normal),
                radius: radius * scale(normal),
            },
        }
    }
}
