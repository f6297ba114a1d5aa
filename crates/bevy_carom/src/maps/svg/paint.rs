//! Turns the area that an SVG path paints into a wall.

use bevy_math::{DAffine2, Mat2, Vec2};
use carom_sim::fault::Fault;
use carom_sim::shape::{self, Cap, Contour, Corner, Filling, Join, Nib, Pen, WallShape, painted};
use usvg::tiny_skia_path::{Path, PathSegment, Point};
use usvg::{LineCap, LineJoin, Opacity, Paint, Transform};

use crate::common::wall::Wall;

/// A transform whose axes differ by more than this fraction stretches a stroke unevenly.
const EVEN: f32 = 1.0e-5;

/// A path with its fill and stroke. The wall's origin is `middle`, the middle of the path's bounds.
pub(super) struct Painting<'a> {
    pub path: &'a Path,
    pub transform: Transform,
    pub middle: Vec2,
    pub clip: Option<&'a [Contour]>,
    pub filling: Option<Filling>,
    /// `line` is the path that is stroked. `band` is its stroke, if the stroke's width is part of the wall.
    pub line: Option<&'a Path>,
    pub band: Option<&'a usvg::Stroke>,
    pub is_one_way: bool,
}

impl Painting<'_> {
    pub fn wall(&self) -> Result<Option<Wall>, Fault> {
        let placed = |path: &Path| lines(path, self.transform, self.middle);
        let filled =
            self.filling.map(|filling| shape::fill(&placed(self.path), filling)).transpose()?;
        let band = self
            .line
            .zip(self.band)
            .map(|(line, stroke)| stroked(line, stroke, self.transform, self.middle))
            .transpose()?;
        let mut solid = match (filled, band) {
            (Some(filled), Some(band)) => shape::combine(&filled, &band, Join::Add)?,
            (filled, band) => filled.or(band).unwrap_or_default(),
        };
        // SVG fills even a straight line by default, which paints no area. A one-way wall keeps its direction.
        let is_hollow = self.is_one_way || solid.is_empty();
        let mut lines = match self.line {
            Some(line) if solid.is_empty() => placed(line),
            _ if self.is_one_way => placed(self.path),
            Some(line) if self.band.is_none() => placed(line)
                .into_iter()
                .filter(|it| it.points.len() == 2 && it.turns.iter().all(|&turn| turn == 0.0))
                .collect(),
            _ => Vec::new(),
        };
        if let Some(clip) = self.clip {
            (solid, lines) =
                (shape::combine(&solid, clip, Join::Overlap)?, shape::clip_lines(lines, clip)?);
        }
        if facing(self.transform).determinant() < 0.0 {
            reverse(&mut lines);
        }
        let all = if is_hollow { lines } else { [solid, lines].concat() };
        Ok((!all.is_empty())
            .then(|| if is_hollow { Wall::path(all).hollow() } else { Wall::path(all) }))
    }
}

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

/// Only the rotation and mirroring of a transform.
pub(super) fn facing(transform: Transform) -> Mat2 {
    let way = linear(transform).x_axis.normalize_or(Vec2::X);
    Mat2::from_cols(way, way.perp() * linear(transform).determinant().signum())
}

/// A path's contours after a transform, with y up, relative to `middle`.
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

/// Reverses each open line, which swaps its sides.
fn reverse(lines: &mut [Contour]) {
    for line in lines.iter_mut().filter(|line| !line.closed) {
        line.turns.resize(if line.turns.is_empty() { 0 } else { line.points.len() - 1 }, 0.0);
        line.turns = line.turns.iter().rev().map(|turn| -turn).collect();
        line.points.reverse();
    }
}

/// The area that a stroke covers. It is drawn in the path's own frame, so an uneven scale makes its width uneven.
fn stroked(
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
