//! What a point sees.

use bevy_ecs::prelude::*;
use bevy_math::{Dir2, Vec2};
use carom_sim::fault::{bounded_vector, extent};
use carom_sim::query::View;
use carom_sim::shape::{self, Contour};
use carom_sim::walls::WallProperties;

use super::cast::CastFilter;
use super::query::WallQuery;

/// An endless range reaches this far beyond every wall.
const BEYOND: f64 = 1.0e5;

/// An eye, for [`WallQuery::field_of_view`].
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Sight {
    origin: Vec2,
    range: f32,
    facing: Dir2,
    width: f32,
    past: u32,
}

impl Sight {
    /// All round, to a range that may be infinite.
    pub const fn new(origin: Vec2, range: f32) -> Self {
        Self { origin, range, facing: Dir2::X, width: f32::INFINITY, past: 0 }
    }

    /// Within a cone that is `width` radians from side to side.
    #[must_use]
    pub const fn with_cone(self, facing: Dir2, width: f32) -> Self {
        Self { facing, width, ..self }
    }

    /// The members of these layers are seen, and hide nothing.
    #[must_use]
    pub const fn seeing_past(self, layers: u32) -> Self {
        Self { past: layers, ..self }
    }
}

/// What a [`Sight`] takes in. With the `lyon` feature, `ShapeBuilder::with(&view)` draws it.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct FieldOfView {
    /// Its lines and arcs, anticlockwise, in the world.
    pub outline: Contour,
    /// Each wall and ball of which any part is seen, in spawn order.
    pub entities: Vec<Entity>,
}

impl FieldOfView {
    /// Whether a point is seen.
    pub fn contains(&self, point: Vec2) -> bool {
        shape::holds(core::slice::from_ref(&self.outline), point)
    }
}

impl WallQuery<'_, '_> {
    /// All that thin rays from a point would reach. It does not go through portals.
    pub fn field_of_view(&self, sight: Sight, filter: CastFilter) -> FieldOfView {
        let Sight { origin, range, facing, width, past } = sight;
        let checked = bounded_vector("origin", origin).and(bounded_vector("direction", *facing));
        if self
            .pass(&filter, checked.and(extent("range", range)).and(extent("width", width)))
            .is_none()
        {
            return FieldOfView { outline: Contour::new(Vec2::ZERO), entities: Vec::new() };
        }
        let (eye, walls) = (origin.as_dvec2(), self.index.walls());
        let range = if range > carom_sim::tolerance::LIMIT {
            walls.bounds().including(eye).size().length() + BEYOND
        } else {
            range.into()
        };
        let mut view = View::new(
            eye,
            facing.as_dvec2().normalize_or(bevy_math::DVec2::X),
            width.into(),
            range,
        );
        view.add_walls(walls, &|wall: &WallProperties| filter.sees(wall), past);
        self.discs_in(&view.bounds(), &filter, |ball| view.add_ball(ball, past));
        let (outline, seen) = view.finish();
        FieldOfView { outline, entities: seen.into_iter().map(Entity::from_bits).collect() }
    }
}

#[cfg(feature = "lyon")]
use bevy_prototype_lyon::prelude::{Geometry, tess::path::Builder};

#[cfg(feature = "lyon")]
impl Geometry<Builder> for FieldOfView {
    fn add_geometry(&self, builder: &mut Builder) {
        let outline = shape::WallShape::Path(vec![self.outline.clone()]);
        if shape::check(&outline, shape::WallSides::Hollow).is_ok() {
            crate::lyon::draw(&outline, builder);
        }
    }
}
