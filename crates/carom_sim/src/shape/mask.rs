//! Traces the outline of a bitmap, and replaces its pixel steps with the lines and arcs that they approximate.
//!
//! The true edge passes between the centres of a filled pixel and an empty one. So it is within half a pixel of the
//! midpoint of each exposed pixel side. Each run of those midpoints becomes the longest line or arc that fits them, by
//! Douglas-Peucker splitting.

use bevy_math::{DVec2, IVec2, Vec2};

use super::{Contour, tile_contours};
use crate::geometry::Edge;

/// How far a line may be from a midpoint, in pixels: half for the midpoint's error, and half for the line's ends.
const MISS: f64 = 0.95;
/// Where two straight runs of at least this many pixels meet, the corner is real and is not smoothed.
const CORNER: f32 = 3.0;
/// An arc must fit the midpoints this many times better than a line does, or its bend is only noise.
const CLEARLY: f64 = 4.0;
/// An outline with fewer exposed pixel sides than this is too small to smooth.
const SMALL: usize = 16;

/// The outlines, in pixels, within the square between the centres of the pixels `first` and `first + side`. They meet
/// the outlines of the neighbouring squares exactly.
pub fn smooth_mask(first: IVec2, side: i32, is_filled: impl Fn(IVec2) -> bool) -> Vec<Contour> {
    let pixels = (0..=side).flat_map(|x| (0..=side).map(move |y| first + IVec2::new(x, y)));
    let (low, high) = (first.as_dvec2() + 0.5, (first + side).as_dvec2() + 0.5);
    let smooth = |stairs: Contour| {
        let (corners, mut marks) = (&stairs.points, Vec::<(DVec2, bool)>::new());
        for (rank, &corner) in corners.iter().enumerate() {
            let [before, next] =
                [rank + corners.len() - 1, rank + 1].map(|it| corners[it % corners.len()]);
            let (way, length) = (next - corner).normalize_and_length();
            let is_sharp = length.min(before.distance(corner)) >= CORNER;
            let middles =
                (0..length as u32).map(|unit| (corner + way * (unit as f32 + 0.5), false));
            for (point, is_pinned) in is_sharp.then_some((corner, true)).into_iter().chain(middles)
            {
                let point = point.as_dvec2().clamp(low, high);
                marks.push((point, is_pinned || (point.cmpeq(low) | point.cmpeq(high)).any()));
            }
        }
        marks.dedup_by_key(|mark| mark.0);
        let (count, start) = (marks.len(), marks.iter().position(|mark| mark.1));
        marks.rotate_left(start.unwrap_or(0));
        // A loop needs at least three fixed points. A small loop keeps all its points.
        let every = if count < SMALL {
            1
        } else if start.is_none() {
            count / 3
        } else {
            count
        };
        marks.iter_mut().step_by(every).for_each(|mark| mark.1 = true);
        marks.push(marks[0]);
        let points: Vec<DVec2> = marks.iter().map(|mark| mark.0).collect();
        let pins: Vec<usize> = (0..=count).filter(|&rank| marks[rank].1).collect();
        let mut contour = Contour { points: Vec::new(), turns: Vec::new(), closed: true };
        pins.windows(2).for_each(|pair| follow(&points[pair[0]..=pair[1]], &mut contour));
        contour
    };
    tile_contours(pixels.filter(|&pixel| is_filled(pixel)), Vec2::ONE)
        .into_iter()
        .map(smooth)
        .collect()
}

/// Adds lines and arcs that fit `points`, from the first point to the last.
fn follow(points: &[DVec2], contour: &mut Contour) {
    let (a, b) = (points[0], points[points.len() - 1]);
    let miss = |edge: &Edge, point: DVec2| edge.closest_point(point).distance(point);
    let (line, (way, length)) = (Edge::line(a, b), (b - a).normalize_and_length());
    // Fit a parabola through the two ends by least squares, and take the arc of the same height.
    let (sum, weight) = points.iter().fold((0.0, f64::MIN_POSITIVE), |(sum, weight), &point| {
        let share = way.dot(point - a) / length;
        let bulge = 4.0 * share * (1.0 - share);
        (sum - bulge * way.perp_dot(point - a), weight + bulge * bulge)
    });
    let arc = Edge::bent(a, b, 4.0 * libm::atan(2.0 * sum / (weight * length)));
    let squares =
        |edge: &Edge| points.iter().map(|&point| miss(edge, point)).map(|it| it * it).sum::<f64>();
    let keeps = |edge: &Edge| points.iter().all(|&point| miss(edge, point) <= MISS);
    let is_bent =
        points.len() >= SMALL / 2 && arc.turn.abs() <= core::f64::consts::FRAC_PI_2 && keeps(&arc);
    if is_bent && (!keeps(&line) || CLEARLY * squares(&arc) < squares(&line)) {
        contour.points.push(a.as_vec2());
        contour.turns.push(arc.turn as f32);
    } else if keeps(&line) {
        contour.points.push(a.as_vec2());
        contour.turns.push(0.0);
    } else {
        let by_miss =
            |&i: &usize, &j: &usize| miss(&line, points[i]).total_cmp(&miss(&line, points[j]));
        let furthest = (1..points.len() - 1).max_by(by_miss).unwrap_or(1);
        follow(&points[..=furthest], contour);
        follow(&points[furthest..], contour);
    }
}
