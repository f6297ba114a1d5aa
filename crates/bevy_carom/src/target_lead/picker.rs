//! Choosing a target.

use bevy_ecs::prelude::*;
use bevy_reflect::prelude::*;
use bevy_transform::components::Transform;
use carom_sim::aim::Recording;
use carom_sim::broad_phase::{Disc, Discs};
use carom_sim::fault::extent;

use super::aim::TargetLead;
use super::lead::LeadSources;
use super::motion::WatchedMotion;
use super::mount::Mount;
use super::turret::Turret;
use crate::common::faults::Part;
use crate::common::order::SpawnOrder;
use crate::common::pose::LivePoses;
use crate::common::storable;
use crate::dimension::Linear;

/// This many of the nearest targets are tried first. The count is then multiplied by this until a target can be hit.
const TRIED: usize = 8;

/// Marks an entity that a [`TargetPicker`] may choose.
#[derive(Component, Clone, Copy, Debug, PartialEq, Reflect)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(default, deny_unknown_fields)
)]
#[require(Transform, SpawnOrder, WatchedMotion)]
#[reflect(Component, Default)]
#[cfg_attr(not(dim3), type_path = "bevy_carom")]
#[cfg_attr(dim3, type_path = "bevy_carom3d")]
#[non_exhaustive]
pub struct Targetable {
    /// Your own priority for this target, used by [`TargetChoice::HighestScore`]. NaN counts as the lowest. 0 by
    /// default.
    pub score: f32,
    /// The layers that the target is in, which a picker's `layers` are tested against. `0b1` by default.
    pub layers: u32,
}

impl Default for Targetable {
    fn default() -> Self {
        Self { score: 0.0, layers: 1 }
    }
}

impl Targetable {
    /// Sets [`Self::score`].
    #[must_use]
    pub const fn with_score(self, score: f32) -> Self {
        Self { score, ..self }
    }

    /// Sets [`Self::layers`].
    #[must_use]
    pub const fn in_layers(self, layers: u32) -> Self {
        Self { layers, ..self }
    }
}

/// How a [`TargetPicker`] ranks the targets in range. In a tie, the target that was spawned first wins.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Reflect)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(not(dim3), type_path = "bevy_carom")]
#[cfg_attr(dim3, type_path = "bevy_carom3d")]
#[non_exhaustive]
pub enum TargetChoice {
    /// The target that is nearest now.
    #[default]
    Nearest,
    /// The target that a shot would hit soonest.
    SoonestHit,
    /// The target with the highest [`Targetable::score`].
    HighestScore,
}

/// Chooses a gun's target for you. Each step it sets its entity's [`TargetLead::target`] to one of the [`Targetable`]
/// entities in range. It prefers a target that can be hit to one that cannot.
#[derive(Component, Clone, Copy, Debug, PartialEq, Reflect)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(default, deny_unknown_fields)
)]
#[require(TargetLead)]
#[reflect(Component, Default)]
#[cfg_attr(not(dim3), type_path = "bevy_carom")]
#[cfg_attr(dim3, type_path = "bevy_carom3d")]
#[non_exhaustive]
pub struct TargetPicker {
    /// How to rank the targets. The nearest by default.
    pub choice: TargetChoice,
    /// The greatest distance to a target, in world units. It may be infinite. No limit by default.
    pub range: f32,
    /// Only targets in these layers are chosen. All layers by default.
    pub layers: u32,
}

impl Default for TargetPicker {
    fn default() -> Self {
        Self::new(TargetChoice::Nearest, f32::INFINITY)
    }
}

impl TargetPicker {
    /// Chooses within `range`, in every layer.
    pub const fn new(choice: TargetChoice, range: f32) -> Self {
        Self { choice, range: storable(range), layers: u32::MAX }
    }

    /// Sets [`Self::layers`].
    #[must_use]
    pub const fn in_layers(self, layers: u32) -> Self {
        Self { layers, ..self }
    }
}

/// Chooses each picker's target. Returns its prediction of the balls, so that the guns need not compute it again.
pub(super) fn pick_targets(
    mut pickers: Query<(Mount, &TargetPicker, &mut TargetLead, Option<&mut Turret>)>,
    marked: Query<(Entity, &SpawnOrder, &Targetable)>,
    sources: LeadSources,
    poses: LivePoses,
    mut field: Local<Discs>,
) -> Option<Recording> {
    if pickers.is_empty() {
        return None;
    }
    let lead = sources.with(&poses);
    let disc = |(entity, order, mark): (Entity, &SpawnOrder, &Targetable)| {
        let centre = lead.position(entity).ok().filter(|_| !lead.is_out_of_play(entity))?.narrow();
        Some(Disc {
            key: entity.to_bits(),
            order: order.0,
            centre,
            radius: 0.0,
            member: mark.layers,
        })
    };
    field.replace(marked.iter().filter_map(disc));
    let range = lead.range();
    for (mount, picker, aim, mut turret) in &mut pickers {
        let checked = lead.faults.pass(mount.entity, Part::Picker, extent("range", picker.range));
        let shot = checked.and(mount.shot(&aim.gun, turret.is_some(), &lead, &range).ok());
        let (old, mut target) = (aim.target, aim.map_unchanged(|aim| &mut aim.target));
        let Some((shot, _)) = shot else {
            target.set_if_neq(None);
            continue;
        };
        let distance = |disc: &Disc| {
            let is_seen = disc.member & picker.layers != 0 && disc.key != mount.entity.to_bits();
            Some(disc.gap(shot.pivot)).filter(|&it| is_seen && it <= f64::from(picker.range))
        };
        let rank = |distance: f64, disc: &Disc| {
            let entity = Entity::from_bits(disc.key);
            let mark = (picker.choice == TargetChoice::HighestScore)
                .then(|| marked.get(entity).ok())
                .flatten();
            (
                mark.map_or(distance, |it| -f64::from(it.2.score.max(f32::NEG_INFINITY)) + 0.0),
                disc.order,
                entity,
            )
        };
        let limits = turret.as_deref().copied();
        let if_hit = |(rank, order, entity): Ranked| {
            let hit = lead.at_entity(&range, &shot, entity, Part::Target).0.ok();
            let hit =
                hit.filter(|hit| limits.is_none_or(|turret| turret.reaches(&mount, &lead, hit)))?;
            Some((
                if picker.choice == TargetChoice::SoonestHit { hit.time.into() } else { rank },
                order,
                entity,
            ))
        };
        let mut count = if picker.choice == TargetChoice::Nearest { TRIED } else { usize::MAX };
        let (mut ranked, mut best) = (Vec::<Ranked>::new(), None);
        while best.is_none() {
            let (near, tried) =
                (field.nearest(shot.pivot, picker.range.into(), count, distance), ranked.len());
            ranked = near.into_iter().map(|(distance, disc)| rank(distance, disc)).collect();
            ranked.sort_unstable_by(compare);
            let mut hits = ranked.iter().copied().skip(tried).filter_map(if_hit);
            best = if picker.choice == TargetChoice::SoonestHit {
                hits.min_by(compare)
            } else {
                hits.next()
            };
            if ranked.len() < count {
                break;
            }
            count = count.saturating_mul(TRIED);
        }
        let mut new = best.or(ranked.first().copied()).map(|it| it.2);
        if let Some(turret) = &mut turret {
            let held = old.filter(|_| new != old).and_then(|it| disc(marked.get(it).ok()?));
            let held = held.and_then(|disc| if_hit(rank(distance(&disc)?, &disc)));
            let mut is_committed =
                turret.is_committed && !turret.is_on_target() && (new == old || held.is_some());
            if let Some(held) = held {
                let margin =
                    if picker.choice == TargetChoice::HighestScore { 0.0 } else { turret.margin };
                let is_beaten = !is_committed
                    && best.is_some_and(|best| best.0 < held.0 * (1.0 - f64::from(margin)));
                (new, is_committed) =
                    if is_beaten { (new, !turret.is_on_target()) } else { (old, is_committed) };
            }
            turret
                .reborrow()
                .map_unchanged(|turret| &mut turret.is_committed)
                .set_if_neq(is_committed);
        }
        target.set_if_neq(new);
    }
    lead.faults.sweep(Part::Picker);
    lead.ahead.recording.into_inner()
}

/// A target's rank (lower is better), its spawn order and its entity.
type Ranked = (f64, u64, Entity);

fn compare(a: &Ranked, b: &Ranked) -> core::cmp::Ordering {
    a.0.total_cmp(&b.0).then((a.1, a.2).cmp(&(b.1, b.2)))
}
