//! Choosing a target.

use bevy_ecs::prelude::*;
use bevy_math::DVec2;
use bevy_reflect::prelude::*;
use bevy_transform::components::Transform;
use carom_sim::broad_phase::{Footprint, Grid};
use carom_sim::fault::extent;
use carom_sim::geometry::Bounds;

use super::aim::TargetLead;
use super::motion::WatchedMotion;
use super::mount::Mount;
use super::query::LeadSources;
use super::turret::Turret;
use crate::common::faults::Part;
use crate::common::order::SpawnOrder;
use crate::common::pose::LivePoses;

/// By distance or score, this many of the best are tried for one that can be hit.
const TRIED: usize = 8;
/// Targets that all stand at the origin still need a grid of some size.
const LEAST_FIELD: f64 = 1.0e-3;
/// Stands in for an endless range. It is beyond every place that a target can have.
const WHOLE_WORLD: f64 = 1.0e10;

/// Marks an entity that a [`TargetPicker`] may choose.
#[derive(Component, Clone, Copy, Debug, PartialEq, Reflect)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(default, deny_unknown_fields)
)]
#[require(Transform, SpawnOrder, WatchedMotion)]
#[reflect(Component, Default)]
#[type_path = "bevy_carom"]
#[non_exhaustive]
pub struct Targetable {
    /// The game's own measure of it, for [`TargetChoice::HighestScore`]. NaN is the lowest.
    pub score: f32,
    /// The layers that it is in. `0b1` by default.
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

/// How a [`TargetPicker`] ranks what is in range. Ties go to the first spawned.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Reflect)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[type_path = "bevy_carom"]
#[non_exhaustive]
pub enum TargetChoice {
    /// The nearest now.
    #[default]
    Nearest,
    /// The one whose shot lands first.
    SoonestHit,
    /// The one with the highest [`Targetable::score`].
    HighestScore,
}

/// Sets its entity's [`TargetLead::target`] each step, among the [`Targetable`] entities in range.
/// One that can be hit goes before one that cannot.
#[derive(Component, Clone, Copy, Debug, PartialEq, Reflect)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(default, deny_unknown_fields)
)]
#[require(TargetLead)]
#[reflect(Component, Default)]
#[type_path = "bevy_carom"]
#[non_exhaustive]
pub struct TargetPicker {
    /// How it ranks them.
    pub choice: TargetChoice,
    /// How far it looks. It may be infinite.
    pub range: f32,
    /// It chooses only among the members of these layers.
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
        Self { choice, range, layers: u32::MAX }
    }

    /// Sets [`Self::layers`].
    #[must_use]
    pub const fn in_layers(self, layers: u32) -> Self {
        Self { layers, ..self }
    }
}

#[derive(Default)]
pub(super) struct Field {
    marked: Vec<(Entity, SpawnOrder, DVec2, Targetable)>,
    grid: Grid,
    ranked: Vec<(f64, SpawnOrder, Entity)>,
}

pub(super) fn pick_targets(
    mut pickers: Query<(Mount, &TargetPicker, &mut TargetLead, Has<Turret>)>,
    marked: Query<(Entity, &SpawnOrder, &Targetable)>,
    sources: LeadSources,
    poses: LivePoses,
    mut field: Local<Field>,
) {
    if pickers.is_empty() {
        return;
    }
    let lead = sources.with(&poses);
    let Field { marked: list, grid, ranked } = &mut *field;
    list.clear();
    list.extend(marked.iter().filter(|it| !lead.is_out_of_play(it.0)).filter_map(
        |(entity, order, mark)| Some((entity, *order, lead.position(entity).ok()?, *mark)),
    ));
    let extent_of_all = list
        .iter()
        .fold(Bounds::around(DVec2::ZERO, LEAST_FIELD), |all, target| all.including(target.2))
        .size();
    grid.reset(
        extent_of_all.max_element() / (list.len() as f64 + 1.0).sqrt(),
        extent_of_all,
        4 * list.len(),
    );
    for (id, target) in list.iter().enumerate() {
        grid.insert(Footprint::of_box(id as u32, &Bounds::around(target.2, 0.0)));
    }
    let range = lead.range();
    for (mount, picker, aim, turns) in &mut pickers {
        ranked.clear();
        let checked = lead.faults.pass(mount.entity, Part::Picker, extent("range", picker.range));
        let shot =
            checked.and(mount.shot(&aim.gun, turns, &lead, &range).ok()).map(|(shot, _)| shot);
        let Some(shot) = shot else {
            aim.map_unchanged(|aim| &mut aim.target).set_if_neq(None);
            continue;
        };
        grid.in_box(&Bounds::around(shot.pivot, f64::from(picker.range).min(WHOLE_WORLD)), |id| {
            let (entity, order, position, mark) = list[id as usize];
            let distance = position.distance(shot.pivot);
            if distance <= f64::from(picker.range)
                && mark.layers & picker.layers != 0
                && entity != mount.entity
            {
                let by_score = picker.choice == TargetChoice::HighestScore;
                ranked.push((
                    if by_score {
                        -f64::from(mark.score.max(f32::NEG_INFINITY)) + 0.0
                    } else {
                        distance
                    },
                    order,
                    entity,
                ));
            }
        });
        ranked.sort_unstable_by(|a, b| a.0.total_cmp(&b.0).then((a.1, a.2).cmp(&(b.1, b.2))));
        ranked.dedup();
        let time_to_hit = |entity: Entity| {
            lead.at_entity(&range, &shot, entity, Part::Target).0.ok().map(|hit| hit.time)
        };
        let hittable = if picker.choice == TargetChoice::SoonestHit {
            let timed = ranked
                .iter()
                .filter_map(|&(_, order, entity)| Some((time_to_hit(entity)?, order, entity)));
            timed.min_by(|a, b| a.0.total_cmp(&b.0).then(a.1.cmp(&b.1))).map(|best| best.2)
        } else {
            ranked
                .iter()
                .take(TRIED)
                .map(|target| target.2)
                .find(|&entity| time_to_hit(entity).is_some())
        };
        aim.map_unchanged(|aim| &mut aim.target)
            .set_if_neq(hittable.or(ranked.first().map(|target| target.2)));
    }
    lead.faults.sweep(Part::Picker);
}
