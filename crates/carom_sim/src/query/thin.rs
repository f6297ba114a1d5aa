//! Rays of no width.

use super::junction::Junction;
use super::{Hit, Ray, Sees};
use crate::Key;
use crate::dimension::Vector;
use crate::geometry::Piece;
use crate::tolerance::{DIRECTION_NOISE, ROUNDING, thickness};
use crate::walls::{PieceId, Slab, Wall, Walls};

/// How many thicknesses along a slanted ray still count as its start.
const START_LENGTH: f64 = 1.0e3;

#[derive(Clone, Copy)]
struct Crossing {
    distance: f64,
    /// Facing the ray.
    normal: Vector,
    /// It comes from the piece's left.
    from_left: bool,
    /// It is within rounding of an end, where other pieces may meet.
    at_end: bool,
    /// It is between the ends, and not only within rounding of one.
    is_between: bool,
}

/// Where the ray's whole line crosses a piece, from either side.
#[inline]
fn crossings(ray: &Ray, piece: &Piece, mut visit: impl FnMut(Crossing, bool)) {
    let (edge, rounding) = (&piece.edge, f64::from(piece.rounding));
    let (a, b) = (edge.a - ray.origin, edge.b - ray.origin);
    if edge.is_straight() {
        // Ends that pieces share get the same offset from each, so no ray slips between them.
        let (side_a, side_b) = (ray.direction.perp_dot(a), ray.direction.perp_dot(b));
        if side_a.min(side_b) > rounding || side_a.max(side_b) < -rounding {
            return;
        }
        let (along_a, along_b) = (ray.direction.dot(a), ray.direction.dot(b));
        let at_end = side_a.abs().min(side_b.abs()) <= rounding;
        if side_a.abs().max(side_b.abs()) <= rounding {
            // End on. The next piece of a closed outline takes this hit.
            let a_first = along_a <= along_b;
            let is_open = if a_first { piece.starts_line } else { piece.ends_line };
            let distance = along_a.min(along_b);
            if is_open && piece.two_sided {
                visit(
                    Crossing {
                        distance,
                        normal: -ray.direction,
                        from_left: true,
                        at_end,
                        is_between: false,
                    },
                    distance <= thickness(ray.origin),
                );
            }
            return;
        }
        let distance = along_a + (along_b - along_a) * (side_a / (side_a - side_b)).clamp(0.0, 1.0);
        let from_left = side_b > side_a;
        let normal = piece.start_tangent.perp() * if from_left { 1.0 } else { -1.0 };
        let starts_on = piece.start_tangent.perp_dot(a).abs() <= thickness(ray.origin)
            && distance <= thickness(ray.origin).max(rounding) * START_LENGTH;
        return visit(
            Crossing { distance, normal, from_left, at_end, is_between: side_a * side_b <= 0.0 },
            starts_on,
        );
    }
    let (centre, radius) = (edge.centre - ray.origin, edge.a.distance(edge.centre));
    let (middle, miss) = (ray.direction.dot(centre), ray.direction.perp_dot(centre).abs());
    if miss > radius + rounding {
        return;
    }
    let half_chord = ((radius - miss) * (radius + miss)).max(0.0).sqrt();
    if half_chord.max(middle.abs()) <= thickness(ray.origin) {
        // It sets out along the tangent, as a beam does that has just grazed the circle.
        return;
    }
    let on_circle = (centre.length() - radius).abs() <= thickness(ray.origin);
    for entering in [true, false] {
        let distance = if entering { middle - half_chord } else { middle + half_chord };
        let point = ray.direction * distance;
        let past_ends =
            (point - a).dot(piece.start_tangent).min((b - point).dot(piece.end_tangent));
        if past_ends >= -rounding && (point - centre).dot(a + b - 2.0 * centre) > 0.0 {
            let normal =
                (point - centre).normalize_or(-ray.direction) * if entering { 1.0 } else { -1.0 };
            let from_left = entering == (edge.turn < 0.0);
            visit(
                Crossing {
                    distance,
                    normal,
                    from_left,
                    at_end: past_ends <= rounding,
                    is_between: past_ends >= 0.0,
                },
                on_circle && entering == (middle > 0.0),
            );
        }
    }
}

/// Whether a ray that starts on a corner of a wall heads into it, or along its side.
#[cold]
fn heads_in(walls: Walls, ray: &Ray, wall: &Wall) -> bool {
    let Some((_, pieces)) = walls.find_placed(wall.properties.key) else { return false };
    let near = 4.0 * thickness(ray.origin).max(ROUNDING * wall.bounds.magnitude());
    let leaves = |piece: Piece| {
        let on = piece.edge.closest_point(ray.origin);
        on.distance(ray.origin) <= near
            && piece.edge.tangent(on).perp_dot(ray.direction) > DIRECTION_NOISE
    };
    // In a hollow corner it can leave one side's line and still be going in.
    !pieces.clone().any(leaves) || Piece::enclose(pieces, ray.at(16.0 * near))
}

/// The first crossing that blocks, within `length`.
#[inline]
fn first_block(
    walls: Walls,
    ray: &Ray,
    (wall, piece): (&Wall, &Piece),
    length: f64,
) -> Option<Crossing> {
    let mut first: Option<Crossing> = None;
    crossings(ray, piece, |mut crossing, starts_on| {
        // The mirror's own back is no wall, nor that of a neighbour which rounding has put in front of it.
        let is_another_wall = || {
            crossing.normal.dot(ray.mirror) > 0.0
                || crossing.normal.perp_dot(ray.mirror).abs() > DIRECTION_NOISE
        };
        let blocks = if starts_on && piece.two_sided {
            // Unless it has come off a mirror, there is no telling which side the ray is on.
            crossing.is_between && crossing.distance > 0.0 && is_another_wall()
        } else if starts_on {
            crossing.distance = crossing.distance.max(0.0);
            crossing.from_left && (!crossing.at_end || heads_in(walls, ray, wall))
        } else {
            crossing.distance >= 0.0 && (crossing.from_left || piece.two_sided)
        };
        if blocks && crossing.distance <= length && first.is_none() {
            first = Some(crossing);
        }
    });
    first
}

/// Visits the pieces along a ray. `visit` may shorten it.
#[inline]
fn walk(walls: Walls, ray: &Ray, visit: impl FnMut(PieceId, &mut f64)) {
    if ray.length > 0.0 {
        walls.along_ray([ray.origin, ray.direction], ray.length, visit);
    }
}

/// What [`first_block`] gives for a side of a slab, or `None` if the ray starts on it or passes near
/// a corner.
#[inline]
fn block_of_slab(ray: &Ray, slab: &Slab, side: u32, length: f64) -> Option<Option<Crossing>> {
    let ([a, b, normal], rounding) = (slab.side(side), f64::from(slab.rounding));
    let (a, b) = (a - ray.origin, b - ray.origin);
    let (side_a, side_b) = (ray.direction.perp_dot(a), ray.direction.perp_dot(b));
    let is_doubtful = (side_a.abs().min(side_b.abs()) <= rounding)
        | (normal.dot(a).abs() <= 2.0 * thickness(ray.origin));
    if is_doubtful {
        return None;
    }
    let (along_a, along_b) = (ray.direction.dot(a), ray.direction.dot(b));
    let distance = along_a + (along_b - along_a) * (side_a / (side_a - side_b));
    let blocks = (side_a < 0.0) & (side_b > 0.0) & (distance >= 0.0) & (distance <= length);
    let crossing = Crossing { distance, normal, from_left: true, at_end: false, is_between: true };
    Some(blocks.then_some(crossing))
}

/// With `BY_LABEL`, `sees` may be shown only a [`Slab::label`].
#[inline]
pub(super) fn nearest<const BY_LABEL: bool>(
    walls: Walls,
    ray: &Ray,
    sees: &impl Sees,
) -> Option<Hit> {
    if ray.length <= 0.0 {
        return None;
    }
    // With each crossing go its place in the order of ties, and whether its wall is a box.
    let mut best: Option<(Crossing, (u64, Key, u32), bool)> = None;
    walls.slabs_along_ray([ray.origin, ray.direction], ray.length, |id, slab, length| {
        let wins = |crossing: &Crossing, rank: (u64, Key, u32)| {
            best.is_none_or(|(other, its, _)| other.distance != crossing.distance || rank < its)
        };
        if BY_LABEL
            && let Some((slab, side)) = slab.filter(|(slab, _)| slab.is_plain)
            && let Some(block) = block_of_slab(ray, slab, side, *length)
        {
            let rank = (slab.order, slab.key, slab.indices[side as usize % 4].into());
            if let Some(crossing) = block.filter(|it| wins(it, rank) && sees(&slab.label())) {
                (best, *length) = (Some((crossing, rank, slab.is_box)), crossing.distance);
            }
            return;
        }
        let (wall, piece) = walls.placed_piece(id);
        let Some(crossing) = first_block(walls, ray, (wall, &piece), *length) else { return };
        let rank = (wall.properties.order, wall.properties.key, piece.index);
        if wins(&crossing, rank) && sees(&wall.properties) {
            (best, *length) = (Some((crossing, rank, wall.is_box)), crossing.distance);
        }
    });
    let (crossing @ Crossing { distance, normal, .. }, (order, key, index), is_box) = best?;
    let edge = is_box.then(|| super::box_edge(index));
    let hit = Hit { key, order, distance, point: ray.at(distance), normal, edge };
    if !crossing.at_end {
        return Some(hit);
    }
    // A beam that has just left a mirror beside the corner would seem to come from behind it.
    let is_behind =
        |normal: Vector| crossing.is_between && normal.dot(ray.mirror) < DIRECTION_NOISE - 1.0;
    let facing = Junction::at(walls, hit.point, ray.direction, sees)
        .and_then(|junction| junction.facing(ray.direction))
        .filter(|side| !(side.is_two_sided && is_behind(side.normal)));
    Some(
        facing.map_or(hit, |side| {
            Hit::on(side.wall, side.index, hit.distance, hit.point, side.normal)
        }),
    )
}

pub(super) fn each(walls: Walls, ray: &Ray, sees: &impl Sees, mut visit: impl FnMut(Hit, &Piece)) {
    walk(walls, ray, |id, _| {
        let (wall, piece) = walls.placed_piece(id);
        if let Some(Crossing { distance, normal, .. }) =
            first_block(walls, ray, (wall, &piece), ray.length).filter(|_| sees(&wall.properties))
        {
            visit(Hit::on(wall, piece.index, distance, ray.at(distance), normal), &piece);
        }
    });
}

pub(super) fn exit(
    ray: &Ray,
    entry: &Hit,
    wall: &Wall,
    pieces: impl Iterator<Item = Piece>,
) -> Option<Hit> {
    let mut best: Option<Hit> = None;
    for piece in pieces.filter(|piece| piece.encloses) {
        crossings(ray, &piece, |Crossing { distance, normal, from_left, .. }, _| {
            let onward = distance >= entry.distance - f64::from(piece.rounding);
            if !from_left && onward && best.is_none_or(|best| distance < best.distance) {
                let distance = distance.max(entry.distance);
                best = Some(Hit::on(wall, piece.index, distance, ray.at(distance), -normal));
            }
        });
    }
    best
}
