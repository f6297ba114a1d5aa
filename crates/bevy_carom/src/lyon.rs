//! Makes walls from bevy_prototype_lyon's shapes, and shapes from walls. Needs the `lyon` feature.
//!
//! Add [`WallFromShape`] to a shape to make it a wall. To draw a wall, pass it to `ShapeBuilder::with`.
//!
//! ```
//! # use bevy::prelude::*;
//! # use bevy_carom::prelude::*;
//! use bevy_prototype_lyon::prelude::*;
//!
//! let wall = Wall::circle(40.0);
//! let bumper = (ShapeBuilder::with(&wall).fill(Color::WHITE).build(), wall);
//! ```

use bevy_ecs::entity_disabling::Disabled;
use bevy_ecs::prelude::*;
use bevy_math::{DAffine2, DVec2, Vec2};
use bevy_prototype_lyon::prelude::tess::math::{Point, point};
use bevy_prototype_lyon::prelude::tess::path::{Builder, Path, PathEvent};
use bevy_prototype_lyon::prelude::{FillRule, Geometry, LineCap, LineJoin, Shape, StrokeOptions};
use bevy_reflect::prelude::*;
use carom_sim::geometry::Edge;
use carom_sim::shape::{
    Cap, Contour, Corner, Filling, Nib, Outline, Pen, WallShape, WallSides, painted,
};

use crate::common::faults::{Faults, Part};
use crate::common::wall::Wall;

/// Makes an entity's [`Wall`] from its lyon `Shape`, and updates the wall when the shape is edited.
///
/// A filled shape is solid wherever its fill rule paints it. A shape with only a stroke becomes a thin line along the
/// middle of the stroke, unless the entity has [`SolidStroke`]. Curves are fitted with arcs, so a ball runs along them
/// smoothly. For a one-way wall or a hitbox, also insert `Wall::default().one_way()` or `.hitbox()`.
///
/// To go from a wall to a shape, use `ShapeBuilder::with(&wall)`. It draws exactly the outline that balls hit.
#[derive(Component, Clone, Copy, Debug, Default, Reflect)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[require(Wall)]
#[reflect(Component, Default)]
#[type_path = "bevy_carom"]
pub struct WallFromShape;

/// Makes a [`WallFromShape`] solid over the whole area of its stroke, including the stroke's width, caps and joins.
#[derive(Component, Clone, Copy, Debug, Default, PartialEq, Eq, Reflect)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[require(WallFromShape)]
#[reflect(Component, Default)]
#[type_path = "bevy_carom"]
pub struct SolidStroke;

pub(crate) fn follow_shapes(
    mut walls: Query<
        (Entity, Ref<Shape>, Ref<WallFromShape>, &mut Wall, Has<SolidStroke>),
        (Or<(Changed<Shape>, Changed<WallFromShape>, Changed<Wall>)>, Allow<Disabled>),
    >,
    faults: Res<Faults>,
) {
    for (entity, shape, marker, mut wall, is_solid) in &mut walls {
        // A `Wall` that the game inserted only to set its sides or make it a hitbox has no shape yet, and needs one.
        if !shape.is_changed() && !marker.is_changed() && wall.shape != Wall::default().shape {
            continue;
        }
        let nib = shape.stroke.filter(|_| is_solid).map(|stroke| nib(&stroke.options));
        let sides = match wall.sides {
            WallSides::OneWay => WallSides::OneWay,
            _ if shape.fill.is_some() || nib.is_some() => WallSides::Solid,
            _ => WallSides::Hollow,
        };
        let filling = shape.fill.map(|fill| match fill.options.fill_rule {
            FillRule::EvenOdd => Filling::EvenOdd,
            FillRule::NonZero => Filling::NonZero,
        });
        let lines = contours(&shape.path);
        // A one-way wall keeps the direction in which it was drawn.
        let painted = match (sides, filling) {
            (WallSides::OneWay, Some(_)) => Ok(lines.into_iter().map(Contour::close).collect()),
            _ => painted(lines, filling, nib),
        };
        match painted {
            Ok(_) => faults.forget(entity, Part::Shape),
            Err(fault) => faults.report(entity, Part::Shape, fault),
        }
        let shape = WallShape::Path(painted.unwrap_or_default());
        wall.set_if_neq(Wall { shape, sides, is_hitbox: wall.is_hitbox });
    }
}

pub(crate) fn note_stroke<E: EntityEvent>(
    event: On<E, SolidStroke>,
    mut markers: Query<&mut WallFromShape, Allow<Disabled>>,
) {
    markers.get_mut(event.event_target()).into_iter().for_each(|mut marker| marker.set_changed());
}

fn nib(options: &StrokeOptions) -> Nib {
    let caps = [options.start_cap, options.end_cap].map(|cap| match cap {
        LineCap::Butt => Cap::Butt,
        LineCap::Square => Cap::Square,
        LineCap::Round => Cap::Round,
    });
    let corner = match options.line_join {
        LineJoin::Round => Corner::Round,
        LineJoin::Bevel => Corner::Mitre(1.0),
        // Lyon measures its mitre limit in whole stroke widths.
        LineJoin::Miter => Corner::Mitre(2.0 * options.miter_limit),
        // But it clips a mitre that is too long at that many half widths.
        LineJoin::MiterClip => Corner::Clipped([2.0 * options.miter_limit, options.miter_limit]),
    };
    Nib { width: options.line_width, caps, corner }
}

fn contours(path: &Path) -> Vec<Contour> {
    let (vector, mut pen) = (|at: Point| Vec2::new(at.x, at.y), Pen::default());
    for event in path {
        match event {
            PathEvent::Begin { at } => pen.move_to(vector(at)),
            PathEvent::Line { to, .. } => pen.line_to(vector(to)),
            PathEvent::Quadratic { ctrl, to, .. } => pen.quadratic_to(vector(ctrl), vector(to)),
            PathEvent::Cubic { ctrl1, ctrl2, to, .. } => {
                pen.cubic_to([ctrl1, ctrl2].map(vector), vector(to))
            }
            PathEvent::End { close, .. } => pen.end(close),
        }
    }
    pen.finish()
}

/// Lets `ShapeBuilder::with` draw a wall. A wall with an invalid shape draws nothing.
impl Geometry<Builder> for Wall {
    fn add_geometry(&self, builder: &mut Builder) {
        if self.check().is_ok() {
            draw(&self.shape, builder);
        }
    }
}

pub(crate) fn draw(shape: &WallShape, builder: &mut Builder) {
    let spot = |at: DVec2| point(at.x as f32, at.y as f32);
    for (edges, closed) in Outline::of(shape, DAffine2::IDENTITY).chains() {
        builder.begin(spot(edges[0].a));
        for edge in edges {
            if edge.is_straight() {
                builder.line_to(spot(edge.b));
                continue;
            }
            // A cubic differs from an eighth of a circle by 4e-6 of the radius.
            for (a, b) in [(edge.a, edge.point(0.5)), (edge.point(0.5), edge.b)] {
                let handle = |at: DVec2| {
                    Edge::tangent(edge, at)
                        * (4.0 / 3.0 * libm::tan(edge.turn.abs() / 8.0) * at.distance(edge.centre))
                };
                builder.cubic_bezier_to(spot(a + handle(a)), spot(b - handle(b)), spot(b));
            }
        }
        builder.end(closed);
    }
}
