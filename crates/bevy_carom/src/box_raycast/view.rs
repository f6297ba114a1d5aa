//! Field of view: the area that is visible from a point.

use std::collections::VecDeque;

use bevy_ecs::prelude::*;
use bevy_math::{Dir2, Vec2};
use bevy_reflect::Reflect;
use carom_sim::fault::{bounded_vector, extent};
use carom_sim::query::View;
use carom_sim::shape::{self, Contour};
use carom_sim::walls::WallProperties;

use super::cast::CastFilter;
use super::query::WallQuery;
use crate::common::storable;

/// An infinite range reaches this far beyond every wall.
const BEYOND: f64 = 1.0e5;
/// The most views through portals. Two portals that face each other would give endless views.
const MOST_VIEWS_BEYOND: usize = 64;

/// A viewer's position, range and cone of vision, for [`WallQuery::field_of_view`].
#[derive(Clone, Copy, Debug, PartialEq, Reflect)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(not(dim3), type_path = "bevy_carom")]
#[cfg_attr(dim3, type_path = "bevy_carom3d")]
pub struct Sight {
    origin: Vec2,
    range: f32,
    facing: Dir2,
    width: f32,
    past: u32,
}

impl Sight {
    /// Sees in all directions from `origin`, up to `range`, which may be infinite.
    pub const fn new(origin: Vec2, range: f32) -> Self {
        Self { origin, range: storable(range), facing: Dir2::X, width: f32::MAX, past: 0 }
    }

    /// Limits the view to a cone around `facing`. `width` is the full angle from side to side, in radians.
    #[must_use]
    pub const fn with_cone(self, facing: Dir2, width: f32) -> Self {
        Self { facing, width: storable(width), ..self }
    }

    /// Makes entities in these layers transparent: they are seen, but do not hide what is behind them.
    #[must_use]
    pub const fn seeing_past(self, layers: u32) -> Self {
        Self { past: layers, ..self }
    }
}

/// The area and the entities that a [`Sight`] can see. With the `lyon` feature, `ShapeBuilder::with(&view)` draws it.
#[derive(Clone, Debug, PartialEq, Reflect)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(not(dim3), type_path = "bevy_carom")]
#[cfg_attr(dim3, type_path = "bevy_carom3d")]
#[non_exhaustive]
pub struct FieldOfView {
    /// The outline of the visible area: lines and arcs, anticlockwise, in world space.
    pub outline: Contour,
    /// An outline for each area that is visible through a portal.
    pub beyond: Vec<Contour>,
    /// Each wall and ball of which any part is seen, in spawn order.
    pub entities: Vec<Entity>,
}

impl FieldOfView {
    /// Whether `point` is visible.
    pub fn contains(&self, point: Vec2) -> bool {
        self.outlines().any(|outline| shape::holds(core::slice::from_ref(outline), point))
    }

    fn outlines(&self) -> impl Iterator<Item = &Contour> {
        [&self.outline].into_iter().chain(&self.beyond)
    }
}

impl WallQuery<'_, '_> {
    /// Finds everything that is visible from a point: all that thin rays from the point would reach. It looks through
    /// up to 64 portals or parts of portals.
    pub fn field_of_view(&self, sight: Sight, filter: CastFilter) -> FieldOfView {
        let Sight { origin, range, facing, width, past } = sight;
        let mut field = FieldOfView {
            outline: Contour::new(Vec2::ZERO),
            beyond: Vec::new(),
            entities: Vec::new(),
        };
        let checked = bounded_vector("origin", origin).and(bounded_vector("direction", *facing));
        if self
            .pass(&filter, checked.and(extent("range", range)).and(extent("width", width)))
            .is_none()
        {
            return field;
        }
        let (eye, walls) = (origin.as_dvec2(), self.index.walls());
        let range = if range > carom_sim::tolerance::LIMIT {
            walls.bounds().including(eye).size().length() + BEYOND
        } else {
            range.into()
        };
        let view = View::new(
            eye,
            facing.as_dvec2().normalize_or(bevy_math::DVec2::X),
            width.into(),
            range,
        );
        let sees = |wall: &WallProperties| filter.sees(wall);
        let enters = |wall: &WallProperties| {
            filter.portals && filter.admits(Entity::from_bits(wall.key), wall.layers.member)
        };
        let (mut views, mut things) = (VecDeque::from([view]), Vec::new());
        for rank in 0..=MOST_VIEWS_BEYOND {
            let Some(mut view) = views.pop_front() else { break };
            view.add_walls(walls, (&sees, &enters), past);
            self.discs_in(&view.bounds(), &filter, |ball| view.add_ball(ball, past));
            let seen = view.finish(walls);
            if rank == 0 {
                field.outline = seen.outline
            } else {
                field.beyond.push(seen.outline)
            }
            things.extend(seen.things);
            views.extend(seen.beyond);
        }
        things.sort_unstable();
        things.dedup();
        FieldOfView {
            entities: things.into_iter().map(|it| Entity::from_bits(it.1)).collect(),
            ..field
        }
    }
}

#[cfg(feature = "lyon")]
use bevy_prototype_lyon::prelude::{Geometry, tess::path::Builder};

#[cfg(feature = "lyon")]
impl Geometry<Builder> for FieldOfView {
    fn add_geometry(&self, builder: &mut Builder) {
        let outline = shape::WallShape::Path(self.outlines().cloned().collect());
        if shape::check(&outline, shape::WallSides::Hollow).is_ok() {
            crate::lyon::draw(&outline, builder);
        }
    }
}
