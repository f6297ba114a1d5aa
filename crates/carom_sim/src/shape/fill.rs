//! Boolean operations on shapes, and filling outlines that overlap, touch or cross.
//!
//! The `i_overlay` crate does the work in integers, so the result is exact and the same on every platform. Arcs are
//! converted to chords first, and the runs of chords in the result are converted back to arcs.

use bevy_math::{DAffine2, DVec2, Vec2};
use bevy_platform::collections::HashMap;
use i_overlay::core::fill_rule::FillRule;
use i_overlay::core::overlay::{Overlay, ShapeType};
use i_overlay::core::overlay_rule::OverlayRule;
use i_overlay::float::clip::FloatClip;
use i_overlay::i_float::int::point::IntPoint;
use i_overlay::string::clip::ClipRule;
use smallvec::SmallVec;

use super::outline::{Outline, contour_edges};
use super::{Contour, WallShape};
use crate::fault::{Fault, bounded, bounded_vector};
use crate::geometry::{Bounds, Edge, angle_between};
use crate::tolerance::ROUNDING;

/// The angle of arc that one chord replaces, in radians. A cut arc ends within 5e-5 × its radius of its circle.
const CHORD: f64 = 0.02;
const MOST_POINTS: usize = 1 << 22;
/// The grid reaches this far from the origin, which is half of what the overlay allows.
const GRID: f64 = (1 << 29) as f64;
/// An outline no wider than this many rounding errors is a sliver, and is dropped.
const SLIVER: f64 = 4.0;

/// If clipping removes less than this fraction of a line's length, the loss is only rounding error.
const UNCUT: f64 = 1.0e-5;

/// The fill rule: which points are inside a set of outlines.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Filling {
    /// The points that an odd number of outlines enclose.
    EvenOdd,
    /// The points whose winding number is not zero.
    NonZero,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Join {
    Add,
    Cut,
    Overlap,
}

/// The same filled area, as outlines that neither cross nor overlap: anticlockwise round a solid, and clockwise round a
/// hole. Open contours are closed first.
pub fn fill(contours: &[Contour], filling: Filling) -> Result<Vec<Contour>, Fault> {
    overlay([contours, &[]], OverlayRule::Subject, filling)
}

/// The union, difference or intersection of two filled shapes.
pub fn combine(shape: &[Contour], other: &[Contour], join: Join) -> Result<Vec<Contour>, Fault> {
    let rule = match join {
        Join::Add => OverlayRule::Union,
        Join::Cut => OverlayRule::Difference,
        Join::Overlap => OverlayRule::Intersect,
    };
    overlay([shape, other], rule, Filling::NonZero)
}

/// The part of a filled shape that is within a box.
pub fn clip(shape: &[Contour], area: [Vec2; 2]) -> Result<Vec<Contour>, Fault> {
    overlay([shape, &[upright(area)]], OverlayRule::Intersect, Filling::NonZero)
}

/// The parts of some lines that are within a filled shape. A line that is cut is left as chords.
pub fn clip_lines(lines: Vec<Contour>, area: &[Contour]) -> Result<Vec<Contour>, Fault> {
    let chords = |contour: &Contour| {
        contour.points.iter().try_for_each(|&point| bounded_vector("shape", point))?;
        let along = |edge: Edge| {
            let count = (edge.turn.abs() / CHORD).ceil().max(1.0) as u32;
            (1..=count).map(move |chord| edge.point(f64::from(chord) / f64::from(count)))
        };
        Ok(contour
            .points
            .iter()
            .take(1)
            .map(|it| it.as_dvec2())
            .chain(contour_edges(contour).flat_map(along))
            .map(<[f64; 2]>::from)
            .collect())
    };
    let length = |path: &Vec<[f64; 2]>| {
        path.array_windows().map(|&[a, b]| DVec2::from(a).distance(b.into())).sum::<f64>()
    };
    let (area, mut kept) =
        (area.iter().map(chords).collect::<Result<Vec<Vec<_>>, Fault>>()?, Vec::new());
    for line in lines.into_iter().filter(|line| line.points.len() > 1 && !area.is_empty()) {
        let path: Vec<[f64; 2]> = chords(&line)?;
        let parts = path.clip_by(
            &area,
            FillRule::NonZero,
            ClipRule { invert: false, boundary_included: true },
        );
        if parts.iter().map(length).sum::<f64>() > (1.0 - UNCUT) * length(&path) {
            kept.push(line);
        } else {
            let points = |part: Vec<[f64; 2]>| {
                part.into_iter().map(|it| DVec2::from(it).as_vec2()).collect()
            };
            kept.extend(parts.into_iter().map(|part| Contour {
                points: points(part),
                turns: Vec::new(),
                closed: false,
            }));
        }
    }
    Ok(kept)
}

/// The anticlockwise outline of the box between two corners.
pub fn upright([min, max]: [Vec2; 2]) -> Contour {
    Contour::new(min).line_to(min.with_x(max.x)).line_to(max).line_to(min.with_y(max.y)).close()
}

/// A checked shape's outlines at a pose.
pub fn contours_of(shape: &WallShape, pose: DAffine2) -> Vec<Contour> {
    let contour = |(edges, closed): (&[Edge], bool)| {
        let last = edges.last().map(|edge| edge.b).filter(|_| !closed);
        let points =
            edges.iter().map(|edge| edge.a).chain(last).map(|point| point.as_vec2()).collect();
        let has_arcs = edges.iter().any(|edge| !edge.is_straight());
        Contour {
            points,
            turns: edges.iter().filter(|_| has_arcs).map(|it| it.turn as f32).collect(),
            closed,
        }
    };
    Outline::of(shape, pose).chains().map(contour).collect()
}

/// Whether a filled shape contains a point.
pub fn holds(shape: &[Contour], point: Vec2) -> bool {
    shape.iter().flat_map(contour_edges).filter(|edge| edge.toggles(point.as_dvec2())).count() % 2
        == 1
}

/// Whether a closed outline goes round some points twice, or round some one way and some the other.
pub(super) fn crosses_itself(contour: &Contour) -> Result<bool, Fault> {
    let grid = Lattice::of([core::slice::from_ref(contour), &[]])?;
    let filled = grid.overlay(OverlayRule::Subject, FillRule::EvenOdd);
    let drawn = grid.paths[0].iter().map(|path| double_area(path)).sum::<f64>().abs();
    let length: f64 = grid.paths[0].iter().map(|path| perimeter(path)).sum();
    let held: f64 = filled.iter().map(|path| double_area(path)).sum();
    Ok((held.abs() - drawn).abs() > SLIVER * ROUNDING * GRID * length)
}

fn overlay(
    shapes: [&[Contour]; 2],
    rule: OverlayRule,
    filling: Filling,
) -> Result<Vec<Contour>, Fault> {
    let grid = Lattice::of(shapes)?;
    let filling = if filling == Filling::EvenOdd { FillRule::EvenOdd } else { FillRule::NonZero };
    let mut paths = grid.overlay(rule, filling);
    paths.retain(|path| double_area(path).abs() > SLIVER * ROUNDING * GRID * perimeter(path));
    Ok(paths.iter().map(|path| grid.contour(path)).filter(|it| it.points.len() > 1).collect())
}

fn vector(point: IntPoint) -> DVec2 {
    DVec2::new(point.x.into(), point.y.into())
}

fn sides(path: &[IntPoint]) -> impl Iterator<Item = [IntPoint; 2]> {
    path.iter().zip(path.iter().cycle().skip(1)).map(|(&a, &b)| [a, b])
}

fn double_area(path: &[IntPoint]) -> f64 {
    sides(path)
        .map(|[a, b]| (vector(a) - vector(path[0])).perp_dot(vector(b) - vector(path[0])))
        .sum()
}

fn perimeter(path: &[IntPoint]) -> f64 {
    sides(path).map(|[a, b]| vector(a).distance(vector(b))).sum()
}

/// Two shapes as polygons on an integer grid.
struct Lattice {
    scale: f64,
    paths: [Vec<Vec<IntPoint>>; 2],
    arcs: Vec<Edge>,
    /// For each grid point that is on an arc or was moved by rounding: its original position, and its arcs.
    known: HashMap<(i32, i32), (DVec2, SmallVec<[u32; 2]>)>,
}

impl Lattice {
    fn of(shapes: [&[Contour]; 2]) -> Result<Self, Fault> {
        let closed = |contour: &Contour| Contour { closed: true, ..contour.clone() };
        let chords = |edge: &Edge| (edge.turn.abs() / CHORD).ceil().max(1.0) as usize;
        let (mut bounds, mut count) = (Bounds::around(DVec2::ZERO, 0.0), 0);
        for contour in shapes.into_iter().flatten() {
            contour.points.iter().try_for_each(|&point| bounded_vector("shape", point))?;
            contour.turns.iter().try_for_each(|&turn| bounded("turn", turn))?;
            if contour.turns.iter().any(|turn| turn.abs() >= core::f32::consts::TAU) {
                return Err(Fault::CrossesItself);
            }
            for edge in contour_edges(&closed(contour)) {
                (bounds, count) = (bounds.union(edge.bounds()), count + chords(&edge));
            }
        }
        if count > MOST_POINTS {
            return Err(Fault::TooDetailed);
        }
        // A power of two, so that most stored points lie on the grid exactly.
        let scale = libm::ldexp(GRID, -libm::frexp(bounds.magnitude()).1);
        let mut grid =
            Self { scale, paths: Default::default(), arcs: Vec::new(), known: HashMap::default() };
        for (side, contour) in
            [0, 1].into_iter().flat_map(|side| shapes[side].iter().map(move |it| (side, it)))
        {
            let mut path = Vec::new();
            for edge in contour_edges(&closed(contour)) {
                let (count, arc) =
                    (chords(&edge), (!edge.is_straight()).then_some(grid.arcs.len() as u32));
                grid.arcs.extend(arc.map(|_| edge));
                path.push(grid.note(edge.a, arc));
                path.extend(
                    (1..count).map(|chord| grid.note(edge.point(chord as f64 / count as f64), arc)),
                );
                grid.note(edge.b, arc);
            }
            grid.paths[side].push(path);
        }
        Ok(grid)
    }

    fn note(&mut self, point: DVec2, arc: Option<u32>) -> IntPoint {
        let spot = (point * self.scale).round();
        if arc.is_some() || spot != point * self.scale {
            self.known
                .entry((spot.x as i32, spot.y as i32))
                .or_insert((point, SmallVec::new()))
                .1
                .extend(arc);
        }
        IntPoint::new(spot.x as i32, spot.y as i32)
    }

    fn overlay(&self, rule: OverlayRule, filling: FillRule) -> Vec<Vec<IntPoint>> {
        let mut overlay = Overlay::<i32>::new(self.paths.iter().flatten().map(Vec::len).sum());
        for (paths, side) in self.paths.iter().zip([ShapeType::Subject, ShapeType::Clip]) {
            paths.iter().for_each(|path| overlay.add_contour(path, side));
        }
        overlay.overlay(rule, filling).into_iter().flatten().collect()
    }

    fn point(&self, spot: IntPoint) -> DVec2 {
        self.known.get(&(spot.x, spot.y)).map_or(vector(spot) / self.scale, |known| known.0)
    }

    /// The arc of which a side is a chord, or part of one.
    fn arc_of(&self, side: [IntPoint; 2]) -> Option<u32> {
        let [a, b] = side.map(|spot| self.point(spot));
        let follows = |&arc: &u32| {
            let arc = &self.arcs[arc as usize];
            // The tolerance is twice the sagitta of the arc's chords, which is R θ² / 8.
            let chord = arc.turn.abs().min(CHORD);
            let near = 0.25 * chord * chord * arc.a.distance(arc.centre) + 2.0 / self.scale;
            [a, b, 0.5 * (a + b)]
                .into_iter()
                .all(|point| arc.closest_point(point).distance(point) <= near)
        };
        let arcs_at =
            |spot: IntPoint| self.known.get(&(spot.x, spot.y)).map_or(&[][..], |known| &known.1);
        let [first, second] = side.map(arcs_at);
        // A straight side may be tangent to an arc, but then neither of its ends is one of that arc's points.
        let shared = first.iter().filter(|arc| second.contains(arc));
        let is_cut = |own: &[u32], other: IntPoint| {
            !own.is_empty() && !self.known.contains_key(&(other.x, other.y))
        };
        let cut = [(first, side[1]), (second, side[0])]
            .into_iter()
            .filter(|&(own, other)| is_cut(own, other));
        shared.chain(cut.flat_map(|(own, _)| own)).copied().find(follows)
    }

    fn contour(&self, path: &[IntPoint]) -> Contour {
        let mut all: Vec<_> = sides(path)
            .map(|side| (side.map(|spot| self.point(spot)), self.arc_of(side)))
            .collect();
        // Start at the beginning of an arc or a line, so that the overlay's arbitrary start point splits no arc.
        let before = |rank: usize| all[(rank + all.len() - 1) % all.len()].1;
        let first =
            (0..all.len()).find(|&rank| all[rank].1.is_none() || all[rank].1 != before(rank));
        all.rotate_left(first.unwrap_or(0));
        let mut contour = Contour { points: Vec::new(), turns: Vec::new(), closed: true };
        for run in all.chunk_by(|a, b| a.1.is_some() && a.1 == b.1) {
            let (start, end) = (run[0].0[0], run[run.len() - 1].0[1]);
            if start.as_vec2() != end.as_vec2() {
                let centre = run[0].1.map(|arc| self.arcs[arc as usize].centre);
                contour.points.push(start.as_vec2());
                contour
                    .turns
                    .push(centre.map_or(0.0, |it| angle_between(start - it, end - it) as f32));
            }
        }
        if contour.turns.iter().all(|&turn| turn == 0.0) {
            contour.turns.clear();
        }
        contour
    }
}
