use bevy_ecs::change_detection::Tick;
use bevy_ecs::prelude::*;

/// Lists the entities whose ticks are newer than `since`. It tests them in blocks with no branch,
/// since in a large world few have changed.
pub(super) fn list_newer(
    entities: &[Entity],
    ticks: &[Tick],
    since: Tick,
    now: Tick,
    dirty: &mut Vec<Entity>,
) {
    let age = now.get().wrapping_sub(since.get());
    let is_newer = |tick: &Tick| now.get().wrapping_sub(tick.get()) < age;
    for (entities, ticks) in entities.chunks(64).zip(ticks.chunks(64)) {
        if ticks.iter().fold(false, |any, tick| any | is_newer(tick)) {
            dirty.extend(
                entities
                    .iter()
                    .zip(ticks)
                    .filter(|(_, tick)| is_newer(tick))
                    .map(|(entity, _)| entity),
            );
        }
    }
}
