use bevy_ecs::prelude::*;
use bevy_ecs::system::SystemParam;
use bevy_math::DVec2;
use carom_sim::Key;
use carom_sim::fault::{bounded_vector, non_negative};
use carom_sim::query::{Hit, Ray};
use carom_sim::walls::WallProperties;

use super::cast::{Cast, CastFilter};
use super::hit::RayHit;
use super::response::BeamResponse;
use crate::common::ball::{Ball, BallPosition};
use crate::common::ball_state::BallState;
use crate::common::faults::{Faults, Part};
use crate::common::order::SpawnOrder;
use crate::common::surface::BounceLayers;
use crate::sync::walls::WallIndex;

/// Casts and overlap tests, answered at once, from any system in any schedule.
///
/// It sees the walls, and edits to a ball's radius, as of the last step or the start of this frame's
/// `Update`; [`SyncWalls`](crate::SyncWalls) brings it up to date. It reads neither `Transform` nor [`Ball`], so a
/// system may write those alongside. Bad input gets an empty answer and one [`InputRejected`](crate::InputRejected).
///
/// ```
/// # use bevy::prelude::*;
/// # use bevy_carom::prelude::*;
/// fn shoot(walls: WallQuery) {
///     let cast = Cast::ray(Vec2::ZERO, Dir2::X, f32::INFINITY);
///     if let Some(hit) = walls.nearest_hit(cast, CastFilter::default()) {
///         println!("hit {} at {}", hit.entity, hit.point);
///     }
/// }
/// ```
#[derive(SystemParam)]
pub struct WallQuery<'w, 's> {
    pub(super) index: Res<'w, WallIndex>,
    pub(super) faults: Res<'w, Faults>,
    pub(super) beam_responses: Query<'w, 's, &'static BeamResponse>,
    balls: Query<
        'w,
        's,
        (
            Entity,
            &'static BallState,
            &'static BallPosition,
            &'static SpawnOrder,
            Option<&'static BounceLayers>,
        ),
        With<Ball>,
    >,
}

/// A ball that a filter sees.
pub(super) struct Disc {
    pub key: Key,
    pub order: u64,
    pub centre: DVec2,
    pub radius: f64,
}

impl WallQuery<'_, '_> {
    /// The first thing that the line hits. It allocates nothing.
    #[inline]
    pub fn nearest_hit(&self, cast: Cast, filter: CastFilter) -> Option<RayHit> {
        let ray = self.checked(&cast, &filter)?;
        if self.meets_portals(&filter) {
            self.nearest_through(&ray, &cast, &filter)
        } else {
            self.nearest(&ray, &cast, &filter)
        }
    }

    /// Each thing that the line hits, once, nearest first.
    pub fn all_hits(&self, cast: Cast, filter: CastFilter) -> Vec<RayHit> {
        let mut hits = Vec::new();
        if let Some(ray) = self.checked(&cast, &filter) {
            self.stretches(&ray, &filter)
                .for_each(|it| self.all_on(&it, &cast, &filter, &mut hits));
        }
        hits
    }

    /// Whether the line hits nothing.
    pub fn is_clear(&self, cast: Cast, filter: CastFilter) -> bool {
        self.nearest_hit(cast, filter).is_none()
    }

    #[inline]
    pub(super) fn checked(&self, cast: &Cast, filter: &CastFilter) -> Option<Ray> {
        self.faults.pass(filter.caster, Part::Query, cast.checked())
    }

    pub(super) fn discs(&self, filter: &CastFilter) -> impl Iterator<Item = Disc> {
        let balls = filter.balls.then(|| self.balls.iter()).into_iter().flatten();
        balls.filter_map(|(entity, ball, position, order, layers)| {
            let is_sound = non_negative("radius", ball.radius)
                .and(bounded_vector("position", position.0))
                .is_ok();
            let disc = Disc {
                key: entity.to_bits(),
                order: order.0,
                centre: position.0.as_dvec2(),
                radius: ball.radius.into(),
            };
            (is_sound
                && ball.is_in_play()
                && filter.admits(entity, BounceLayers::of(layers).member))
            .then_some(disc)
        })
    }

    pub(super) fn ball_hits(&self, ray: &Ray, filter: &CastFilter) -> impl Iterator<Item = Hit> {
        self.discs(filter)
            .filter_map(|disc| ray.at_ball(disc.key, disc.order, disc.centre, disc.radius))
    }

    #[inline]
    pub(super) fn nearest(&self, ray: &Ray, cast: &Cast, filter: &CastFilter) -> Option<RayHit> {
        if cast.finds_inside {
            let mut first: Option<Hit> = None;
            self.around_origin(ray, filter, |hit| {
                first = first.filter(|first| first.compare(&hit).is_le()).or(Some(hit))
            });
            if let Some(hit) = first {
                return Some(self.describe(ray, cast, &hit, true));
            }
        }
        let mut hit =
            self.index.walls().nearest_hit(ray, &|wall: &WallProperties| filter.sees(wall));
        if filter.balls {
            hit = self.ball_hits(ray, filter).chain(hit).min_by(Hit::compare);
        }
        Some(self.describe(ray, cast, &hit?, false))
    }

    pub(super) fn all(&self, ray: &Ray, cast: &Cast, filter: &CastFilter, found: &mut Vec<RayHit>) {
        let mut hits = Vec::new();
        if cast.finds_inside {
            self.around_origin(ray, filter, |hit| hits.push(hit));
            hits.sort_unstable_by(Hit::compare);
            hits.dedup();
        }
        let inside = hits.len();
        self.index.walls().all_hits(ray, &|wall: &WallProperties| filter.sees(wall), &mut hits);
        hits.extend(self.ball_hits(ray, filter));
        hits[inside..].sort_unstable_by(Hit::compare);
        let is_first = |&(rank, hit): &(usize, &Hit)| {
            rank < inside || hits[..inside].iter().all(|other| other.key != hit.key)
        };
        found.extend(
            hits.iter()
                .enumerate()
                .filter(is_first)
                .map(|(rank, hit)| self.describe(ray, cast, hit, rank < inside)),
        );
    }

    fn around_origin(&self, ray: &Ray, filter: &CastFilter, mut visit: impl FnMut(Hit)) {
        let mut visit = |order: u64, key: Key| {
            visit(Hit {
                key,
                order,
                distance: 0.0,
                point: ray.origin,
                normal: -ray.direction,
                edge: None,
            })
        };
        self.index.walls().solids_at(
            ray.origin,
            &|wall: &WallProperties| filter.sees(wall),
            &mut visit,
        );
        self.discs(filter)
            .filter(|disc| disc.centre.distance(ray.origin) < disc.radius)
            .for_each(|disc| visit(disc.order, disc.key));
    }

    #[inline]
    pub(super) fn describe(&self, ray: &Ray, cast: &Cast, hit: &Hit, began_inside: bool) -> RayHit {
        RayHit::new(hit, cast.finds_exits.then(|| self.exit(ray, hit)), began_inside)
    }

    pub(super) fn exit(&self, ray: &Ray, hit: &Hit) -> Hit {
        match self.balls.get(Entity::from_bits(hit.key)) {
            Ok((_, ball, position, ..)) if !self.index.walls().contains(hit.key) => {
                ray.out_of_ball(hit, position.0.as_dvec2(), ball.radius.into())
            }
            _ => self.index.walls().exit(ray, hit),
        }
    }
}
