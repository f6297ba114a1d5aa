//! What a path paints, as a wall.

use bevy_math::{DAffine2, Mat2, Vec2};
use carom_sim::fault::Fault;
use carom_sim::shape::{self, Cap, Contour, Corner, Filling, Nib, Pen, WallShape, painted};
use usvg::tiny_skia_path::{Path, PathSegment, Point};
use usvg::{LineCap, LineJoin, Opacity, Paint, Transform};

/// A map whose axes differ by more than this share stretches a stroke.
const EVEN: f32 = 1.0e-5;

pub(super) fn is_seen(paint: &Paint, opacity: Opacity) -> bool {
    let stops = match paint {
        Paint::LinearGradient(it) => it.stops(),
        Paint::RadialGradient(it) => it.stops(),
        _ => &[],
    };
    opacity.get() > 0.0 && (stops.is_empty() || stops.iter().any(|stop| stop.opacity().get() > 0.0))
}

pub(super) fn filling(fill: &usvg::Fill) -> Filling {
    if fill.rule() == usvg::FillRule::EvenOdd { Filling::EvenOdd } else { Filling::NonZero }
}

/// What a transform does to a vector, with y up.
fn linear(transform: Transform) -> Mat2 {
    Mat2::from_cols_array(&[transform.sx, -transform.ky, -transform.kx, transform.sy])
}

/// Its turn and its mirroring alone.
pub(super) fn facing(transform: Transform) -> Mat2 {
    let way = linear(transform).x_axis.normalize_or(Vec2::X);
    Mat2::from_cols(way, way.perp() * linear(transform).determinant().signum())
}

/// A path's lines after a transform, with y up, about a point.
pub(super) fn lines(path: &Path, transform: Transform, middle: Vec2) -> Vec<Contour> {
    let place = |mut point: Point| {
        transform.map_point(&mut point);
        Vec2::new(point.x, -point.y) - middle
    };
    let mut pen = Pen::default();
    for segment in path.segments() {
        match segment {
            PathSegment::MoveTo(to) => pen.move_to(place(to)),
            PathSegment::LineTo(to) => pen.line_to(place(to)),
            PathSegment::QuadTo(control, to) => pen.quadratic_to(place(control), place(to)),
            PathSegment::CubicTo(first, second, to) => {
                pen.cubic_to([first, second].map(place), place(to))
            }
            PathSegment::Close => pen.end(true),
        }
    }
    pen.finish()
}

/// Runs each open line the other way, which swaps its sides.
pub(super) fn reverse(lines: &mut [Contour]) {
    for line in lines.iter_mut().filter(|line| !line.closed) {
        line.turns.resize(if line.turns.is_empty() { 0 } else { line.points.len() - 1 }, 0.0);
        line.turns = line.turns.iter().rev().map(|turn| -turn).collect();
        line.points.reverse();
    }
}

/// The area that a stroke covers. It is drawn in the path's own frame, so an uneven scale makes its width uneven.
pub(super) fn stroked(
    path: &Path,
    stroke: &usvg::Stroke,
    transform: Transform,
    middle: Vec2,
) -> Result<Vec<Contour>, Fault> {
    let scale = linear(transform).determinant().abs().sqrt();
    let unscaled = linear(transform) / scale;
    if unscaled.abs_diff_eq(facing(transform), EVEN) {
        return painted(lines(path, transform, middle), None, Some(nib(stroke, scale)));
    }
    let own = painted(
        lines(path, Transform::from_scale(scale, scale), Vec2::ZERO),
        None,
        Some(nib(stroke, scale)),
    )?;
    let pose = DAffine2::from_mat2_translation(
        unscaled.as_dmat2(),
        (Vec2::new(transform.tx, -transform.ty) - middle).as_dvec2(),
    );
    shape::fill(
        &shape::contours_of(&WallShape::Path(own), crate::common::pose::solid(pose)?),
        Filling::NonZero,
    )
}

fn nib(stroke: &usvg::Stroke, scale: f32) -> Nib {
    let cap = match stroke.linecap() {
        LineCap::Butt => Cap::Butt,
        LineCap::Square => Cap::Square,
        LineCap::Round => Cap::Round,
    };
    let corner = match stroke.linejoin() {
        LineJoin::Round => Corner::Round,
        LineJoin::Bevel => Corner::Mitre(1.0),
        LineJoin::Miter => Corner::Mitre(stroke.miterlimit().get()),
        LineJoin::MiterClip => Corner::Clipped([stroke.miterlimit().get(); 2]),
    };
    Nib { width: stroke.width().get() * scale, caps: [cap; 2], corner }
}
