//! Links each portal of a map to its exit.

use std::collections::{HashMap, HashSet};

use bevy_math::{DAffine2, Mat2, Vec2};
use bevy_transform::components::Transform;
use carom_sim::shape::{WallShape, contours_of};

use super::map::Part;
use crate::common::spin::about_z;
use crate::common::wall::Wall;

/// Lines within this many radians of each other are parallel.
const PARALLEL: f32 = 1.0e-4;

/// The ends of the part's wall, if that wall is one straight line.
fn line_of(part: &Part) -> Option<[Vec2; 2]> {
    match &part.wall.as_ref()?.shape {
        WallShape::Polyline(points) => points[..].try_into().ok(),
        WallShape::Path(lines)
            if lines.len() == 1 && lines[0].turns.iter().all(|&turn| turn == 0.0) =>
        {
            lines[0].points[..].try_into().ok()
        }
        _ => None,
    }
}

/// The index of each portal's exit. If several parts have the exit's name, a portal takes the first one in the nearest
/// group that holds both ends. So the portals inside a clone lead to each other. The name of a group stands for the
/// first part in that group.
fn exits(parts: &[Part], names: &[Option<&str>]) -> Vec<Option<usize>> {
    fn scopes(part: &Part) -> impl Iterator<Item = &[String]> {
        (0..=part.object.groups.len()).map(|inner| &part.object.groups[inner..])
    }
    let (wanted, mut named) =
        (names.iter().flatten().copied().collect::<HashSet<_>>(), HashMap::new());
    for (index, part) in parts.iter().enumerate().rev() {
        let own = [(&part.object.id, true), (&part.object.name, true), (&part.object.layer, false)];
        for (name, is_own) in own.into_iter().filter(|it| wanted.contains(it.0.as_str())) {
            named.extend(scopes(part).map(|scope| ((scope, name.as_str(), is_own), index)));
        }
    }
    let exit = |part, name| {
        [true, false].into_iter().find_map(|is_own| {
            scopes(part).find_map(|scope| named.get(&(scope, name, is_own)).copied())
        })
    };
    parts.iter().zip(names).map(|(part, &name)| exit(part, name?)).collect()
}

/// Finds the exit that each part names, if any.
///
/// A portal works in the local frames of its two ends. So each end gets the frame in which it was drawn. If the ends
/// are two lines that are not parallel in those frames, each frame is also turned to lie along its line.
pub(super) fn link(parts: &mut [Part], names: &[Option<&str>]) -> Vec<Option<usize>> {
    let exits = exits(parts, names);
    exits.iter().flatten().for_each(|&exit| parts[exit].become_area());
    let way = |part: &Part| {
        line_of(part).and_then(|[a, b]| (part.facing.transpose() * (b - a)).try_normalize())
    };
    let mut is_skew = HashMap::<usize, bool>::new();
    for ends in exits.iter().enumerate().filter_map(|(entry, &exit)| Some([entry, exit?])) {
        let differ = way(&parts[ends[0]])
            .zip(way(&parts[ends[1]]))
            .is_some_and(|(a, b)| a.perp_dot(b).abs() > PARALLEL);
        ends.into_iter().for_each(|end| *is_skew.entry(end).or_default() |= differ);
    }
    for (end, is_skew) in is_skew {
        let part = &mut parts[end];
        let (way, [a, b]) =
            way(part).zip(line_of(part)).filter(|_| is_skew).unwrap_or((Vec2::X, [Vec2::ZERO; 2]));
        reframe(part, part.facing * Mat2::from_cols(way, way.perp()), a.midpoint(b));
    }
    exits
}

/// Moves a rotation or mirroring about `middle` out of the part's wall and into its transform.
fn reframe(part: &mut Part, turn: Mat2, middle: Vec2) {
    if let Some(wall) =
        part.wall.as_mut().filter(|_| turn != Mat2::IDENTITY || middle != Vec2::ZERO)
    {
        let frame = DAffine2::from_mat2_translation(turn.as_dmat2(), middle.as_dvec2());
        wall.shape = Wall::path(contours_of(&wall.shape, frame.inverse())).shape;
        let own = Transform::from_translation(middle.extend(0.0))
            .with_rotation(about_z(libm::atan2(turn.x_axis.y.into(), turn.x_axis.x.into())));
        part.transform = part.transform
            * own.with_scale(Vec2::new(1.0, turn.determinant().signum()).extend(1.0));
    }
}
