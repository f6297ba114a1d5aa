//! Casts rays of zero radius.

use super::crossings::{Crossing, crossings};
#[cfg(not(dim3))]
use super::junction::Junction;
use super::{Hit, Ray, Sees};
use crate::Key;
use crate::dimension::{Linear, Rotary, Vector};
use crate::geometry::Piece;
use crate::tolerance::{DIRECTION_NOISE, ROUNDING, thickness};
use crate::walls::{PieceId, Slab, Wall, Walls};

/// Whether a ray that starts on a corner of a wall heads into it, or along its side.
#[cold]
fn heads_in(walls: Walls, ray: &Ray, wall: &Wall) -> bool {
    let Some((_, pieces)) = walls.find_placed(wall.properties.key) else { return false };
    let near = 4.0 * thickness(ray.origin).max(ROUNDING * wall.bounds.magnitude());
    let leaves = |piece: Piece| {
        let on = piece.closest_point(ray.origin);
        on.distance(ray.origin) <= near && piece.front_at(on).dot(ray.direction) > DIRECTION_NOISE
    };
    // In a concave corner, the ray can move away from one side's line and still enter the wall.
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
        // Ignore the back of the mirror itself, and of a neighbour that rounding has put in front of the mirror.
        let is_another_wall = || {
            crossing.normal.dot(ray.mirror) > 0.0
                || crossing.normal.cross_with(ray.mirror).norm() > DIRECTION_NOISE
        };
        let blocks = if starts_on && piece.two_sided {
            // The side on which the ray starts is known only if the ray has just left a mirror.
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

/// Visits the pieces along a ray. `visit` may shorten the ray.
#[inline]
fn walk(walls: Walls, ray: &Ray, visit: impl FnMut(PieceId, &mut f64)) {
    if ray.length > 0.0 {
        walls.along_ray([ray.origin, ray.direction], ray.length, visit);
    }
}

/// What [`first_block`] gives for a side of a slab, or `None` if the ray starts on it or passes near
/// a corner.
#[cfg(not(dim3))]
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

/// The first hit. With `BY_LABEL`, `sees` may be given only a slab's label instead of the wall's full properties.
#[inline]
pub(super) fn nearest<const BY_LABEL: bool>(
    walls: Walls,
    ray: &Ray,
    sees: &impl Sees,
) -> Option<Hit> {
    if ray.length <= 0.0 {
        return None;
    }
    // The best crossing, its tie-break order, and whether its wall has parts.
    let mut best: Option<(Crossing, (u64, Key, u32), bool)> = None;
    walls.slabs_along_ray([ray.origin, ray.direction], ray.length, |id, slab, length| {
        let wins = |crossing: &Crossing, rank: (u64, Key, u32)| {
            best.is_none_or(|(other, its, _)| other.distance != crossing.distance || rank < its)
        };
        #[cfg(dim3)]
        let _ = slab;
        #[cfg(not(dim3))]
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
            (best, *length) = (Some((crossing, rank, wall.has_parts)), crossing.distance);
        }
    });
    let (crossing, (order, key, index), has_parts) = best?;
    let (Crossing { distance, normal, .. }, part) =
        (crossing, has_parts.then(|| super::part_of(index)));
    let hit = Hit { key, order, distance, point: ray.at(distance), normal, part };
    #[cfg(not(dim3))]
    if crossing.at_end {
        return Some(at_junction(walls, ray, sees, (hit, crossing)));
    }
    Some(hit)
}

/// Where several pieces meet at a hit, picks the piece that faces the ray.
#[cfg(not(dim3))]
fn at_junction(walls: Walls, ray: &Ray, sees: &impl Sees, (hit, crossing): (Hit, Crossing)) -> Hit {
    // A ray that has just left a mirror next to the corner would seem to come from behind that mirror.
    let is_behind =
        |normal: Vector| crossing.is_between && normal.dot(ray.mirror) < DIRECTION_NOISE - 1.0;
    let facing = Junction::at(walls, hit.point, ray.direction, sees)
        .and_then(|junction| junction.facing(ray.direction))
        .filter(|side| !(side.is_two_sided && is_behind(side.normal)));
    facing.map_or(hit, |side| Hit::on(side.wall, side.index, hit.distance, hit.point, side.normal))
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
