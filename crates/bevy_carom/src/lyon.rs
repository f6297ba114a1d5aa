//! Between walls and bevy_prototype_lyon's shapes, both ways.

use bevy_ecs::prelude::*;
use bevy_math::{DAffine2, DVec2, Vec2};
use bevy_prototype_lyon::prelude::tess::math::{Point, point};
use bevy_prototype_lyon::prelude::tess::path::{Builder, Path, PathEvent};
use bevy_prototype_lyon::prelude::{Geometry, Shape};
use bevy_reflect::prelude::*;
use carom_sim::geometry::Edge;
use carom_sim::shape::{Contour, Outline, WallShape, WallSides, fit_cubic};

use crate::common::wall::Wall;

/// Fitted arcs stray from a curve by at most this share of the curve's length.
const FIT: f64 = 1.0e-4;

/// Makes an entity's lyon `Shape` its [`Wall`], and keeps it so as the shape is edited.
///
/// A filled shape is solid. One that is only stroked is a line along the middle of the stroke.
/// Curves are fitted with arcs, so a ball runs round them smoothly. For a one-way wall or a hitbox,
/// also insert `Wall::default().one_way()` or `.hitbox()`.
///
/// The other way, `ShapeBuilder::with(&wall)` draws exactly what is hit.
#[derive(Component, Clone, Copy, Debug, Default, Reflect)]
#[require(Wall)]
#[reflect(Component, Default)]
#[type_path = "bevy_carom"]
pub struct WallFromShape;

pub(crate) fn follow_shapes(
    mut walls: Query<
        (&Shape, &mut Wall),
        (With<WallFromShape>, Or<(Changed<Shape>, Added<WallFromShape>)>),
    >,
) {
    for (shape, mut wall) in &mut walls {
        let sides = match wall.sides {
            WallSides::OneWay => WallSides::OneWay,
            _ if shape.fill.is_some() => WallSides::Solid,
            _ => WallSides::Hollow,
        };
        let shape = WallShape::Path(contours(&shape.path, shape.fill.is_some()));
        wall.set_if_neq(Wall { shape, sides, is_hitbox: wall.is_hitbox });
    }
}

fn contours(path: &Path, filled: bool) -> Vec<Contour> {
    let vector = |at: Point| Vec2::new(at.x, at.y);
    let curve = |contour: Contour, controls: [Point; 4]| {
        let controls = controls.map(vector);
        let length: f32 = controls.windows(2).map(|pair| pair[0].distance(pair[1])).sum();
        // Arcs are stored in f32, so a finer fit than that would only add kinks.
        let rounding = 8.0 * f32::EPSILON * controls[0].abs().max_element();
        fit_cubic(contour, controls, (FIT * f64::from(length)).max(rounding.into()))
    };
    let (mut all, mut contour) = (Vec::new(), Contour::new(Vec2::ZERO));
    for event in path {
        contour = match event {
            PathEvent::Begin { at } => Contour::new(vector(at)),
            PathEvent::Line { to, .. } => contour.line_to(vector(to)),
            PathEvent::Quadratic { from, ctrl, to } => {
                curve(contour, [from, from.lerp(ctrl, 2.0 / 3.0), to.lerp(ctrl, 2.0 / 3.0), to])
            }
            PathEvent::Cubic { from, ctrl1, ctrl2, to } => curve(contour, [from, ctrl1, ctrl2, to]),
            PathEvent::End { last, first, close } => {
                contour.closed = close || filled || (first == last && contour.points.len() > 2);
                all.extend((contour.points.len() > 1).then_some(contour));
                Contour::new(Vec2::ZERO)
            }
        };
    }
    all
}

/// A wall whose shape is bad draws nothing.
impl Geometry<Builder> for Wall {
    fn add_geometry(&self, builder: &mut Builder) {
        if self.check().is_err() {
            return;
        }
        let spot = |at: DVec2| point(at.x as f32, at.y as f32);
        for (edges, closed) in Outline::of(&self.shape, DAffine2::IDENTITY).chains() {
            builder.begin(spot(edges[0].a));
            for edge in edges {
                if edge.is_straight() {
                    builder.line_to(spot(edge.b));
                    continue;
                }
                // A cubic strays from an eighth of a circle by 4e-6 of the radius.
                for (a, b) in [(edge.a, edge.point(0.5)), (edge.point(0.5), edge.b)] {
                    let handle = |at: DVec2| {
                        Edge::tangent(edge, at)
                            * (4.0 / 3.0
                                * libm::tan(edge.turn.abs() / 8.0)
                                * at.distance(edge.centre))
                    };
                    builder.cubic_bezier_to(spot(a + handle(a)), spot(b - handle(b)), spot(b));
                }
            }
            builder.end(closed);
        }
    }
}
