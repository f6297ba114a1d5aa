//! Casts rays that have a radius. They use the same sweep as balls, so they agree with a ball's flight.

use super::{Hit, Ray, Sees};
use crate::contact::is_masked;
use crate::context::StepContext;
use crate::dimension::Vector;
use crate::geometry::{Bounds, Parabola, Piece, Surface, Sweep};
use crate::tolerance::{CLOSED, DIRECTION_NOISE, PAST_END, safe_radius, slop};
use crate::walls::{Frame, Wall, WallProperties, Walls};

/// A ray is split into at most this many windows, each with its own broad-phase query.
const WINDOWS: f64 = 512.0;

fn sweep_of(ray: &Ray, length: f64) -> Sweep {
    let radius = safe_radius(ray.radius, ray.origin, 0.0);
    Sweep {
        path: Parabola::straight(ray.origin, ray.direction),
        duration: length,
        radius,
        slop: slop(ray.origin, radius),
    }
}

fn hit_at(ray: &Ray, (wall, piece): (&Wall, &Piece), surface: &Surface, distance: f64) -> Hit {
    let centre = ray.at(distance);
    let normal = surface.normal(centre).unwrap_or(-ray.direction);
    Hit::on(wall, piece.index, distance, centre - normal * surface.distance(centre), normal)
}

/// The normal of a surface that a circle at `centre` touches within `margin`.
fn touching(surface: &Surface, sweep: &Sweep, centre: Vector, margin: f64) -> Option<Vector> {
    let near = (0.0..=sweep.radius + margin).contains(&surface.distance(centre));
    surface.normal(centre).filter(|_| near && surface.faces(centre, PAST_END * sweep.slop))
}

fn is_hidden(
    walls: Walls,
    sweep: &Sweep,
    centre: Vector,
    surface: &Surface,
    sees: &impl Sees,
) -> bool {
    let context = StepContext { frozen: true, ..StepContext::new(walls, 1.0, 0) };
    is_masked(&context, 0.0, (centre, sweep.radius), (surface, &Frame::STILL), |wall, _| {
        sees(&wall.properties)
    })
}

/// Visits each touch, nearer windows first, and stops past the distance that `visit` returns. A wall's faces hide its
/// own corners. With `masking`, they also hide its neighbours' corners.
fn walk(
    walls: Walls,
    ray: &Ray,
    sees: &impl Sees,
    masking: bool,
    mut visit: impl FnMut(Hit, &Piece) -> f64,
) {
    let reach = 1.001 * ray.radius + 8.0 * slop(ray.origin, ray.radius);
    let Some((mut start, far)) = walls
        .bounds()
        .grown(reach)
        .clip(ray.origin, ray.direction, ray.length)
        .filter(|_| ray.length > 0.0)
    else {
        return;
    };
    // Every touch is nearer than this length, which does not depend on the broad phase.
    let sweep = sweep_of(ray, ray.length.min(1.0e10));
    let window = (walls.stride() + 2.0 * reach).max((far - start) / WINDOWS);
    let mut limit = far;
    while start <= limit {
        let area = Bounds::between(ray.at(start), ray.at((start + window).min(far))).grown(reach);
        walls.pieces_in(&area, |id| {
            let (wall, piece) = walls.placed_piece(id);
            if !sees(&wall.properties) {
                return;
            }
            let slots = piece.slots_near(&sweep.path, limit.min(sweep.duration), reach);
            for surface in slots.filter_map(|slot| piece.surface(slot)) {
                let shows = |distance: f64| {
                    let hides = |other: &WallProperties| {
                        other.key == wall.properties.key || (masking && sees(other))
                    };
                    !is_hidden(walls, &sweep, ray.at(distance), &surface, &hides)
                };
                let at_once = touching(&surface, &sweep, ray.origin, CLOSED * sweep.slop)
                    .is_some_and(|normal| {
                        normal.dot(ray.direction) < -DIRECTION_NOISE
                            && !surface.lets_pass(ray.direction)
                            && shows(0.0)
                    });
                if let Some(distance) =
                    if at_once { Some(0.0) } else { sweep.touch(&surface, shows) }
                {
                    limit =
                        limit.min(visit(hit_at(ray, (wall, &piece), &surface, distance), &piece));
                }
            }
        });
        start += window;
    }
}

pub(super) fn nearest(walls: Walls, ray: &Ray, sees: &impl Sees) -> Option<Hit> {
    let mut best: Option<(Hit, u32)> = None;
    walk(walls, ray, sees, true, |hit, piece| {
        if best.is_none_or(|(best, index)| hit.compare(&best).then(piece.index.cmp(&index)).is_lt())
        {
            best = Some((hit, piece.index));
        }
        hit.distance
    });
    best.map(|(hit, _)| hit)
}

pub(super) fn each(walls: Walls, ray: &Ray, sees: &impl Sees, mut visit: impl FnMut(Hit, &Piece)) {
    walk(walls, ray, sees, false, |hit, piece| {
        visit(hit, piece);
        f64::INFINITY
    });
}

/// Visits the surfaces that the ray's circle touches at `distance`.
pub(super) fn touches(
    walls: Walls,
    ray: &Ray,
    distance: f64,
    sees: &impl Sees,
    mut visit: impl FnMut(&Wall, Vector),
) {
    let (sweep, centre) = (sweep_of(ray, 0.0), ray.at(distance));
    walls.pieces_in(&Bounds::around(centre, sweep.radius + sweep.slop), |id| {
        let (wall, piece) = walls.placed_piece(id);
        for surface in
            Piece::SLOTS.filter_map(|slot| piece.surface(slot)).filter(|_| sees(&wall.properties))
        {
            if let Some(normal) = touching(&surface, &sweep, centre, sweep.slop)
                && !surface.lets_pass(ray.direction)
                && !is_hidden(walls, &sweep, centre, &surface, sees)
            {
                visit(wall, normal);
            }
        }
    });
}

pub(super) fn exit(
    ray: &Ray,
    entry: &Hit,
    wall: &Wall,
    pieces: impl Iterator<Item = Piece> + Clone,
) -> Option<Hit> {
    let onward = Ray { origin: ray.at(entry.distance), ..*ray };
    let sweep = sweep_of(&onward, 1.0e10);
    let surfaces = pieces.clone().flat_map(|piece| {
        Piece::SLOTS.filter_map(move |slot| Some((piece.clone(), piece.surface(slot)?)))
    });
    let candidates = surfaces.filter_map(|(piece, surface)| {
        Some(hit_at(&onward, (wall, &piece), &surface, sweep.clearance(&surface)?))
    });
    let is_clear = |hit: &Hit| {
        let centre = onward.at(hit.distance);
        pieces.clone().all(|piece| piece.closest_point(centre).distance(centre) >= sweep.radius)
            && !Piece::enclose(pieces.clone(), centre)
    };
    candidates
        .filter(is_clear)
        .min_by(Hit::compare)
        .map(|hit| Hit { distance: entry.distance + hit.distance, ..hit })
}
