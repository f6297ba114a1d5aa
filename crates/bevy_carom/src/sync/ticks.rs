use bevy_ecs::change_detection::Tick;

/// Visits the rows whose ticks are newer than `since`. The ticks are tested in blocks without branching, since few rows
/// of a large world have changed.
#[inline]
pub(super) fn newer_rows(ticks: &[Tick], since: Tick, now: Tick, mut visit: impl FnMut(usize)) {
    const BLOCK: usize = 64;
    let age = now.get().wrapping_sub(since.get());
    let is_newer = |tick: &Tick| now.get().wrapping_sub(tick.get()) < age;
    for (block, ticks) in ticks.chunks(BLOCK).enumerate() {
        if ticks.iter().fold(false, |any, tick| any | is_newer(tick)) {
            let newer = ticks.iter().enumerate().filter(|(_, tick)| is_newer(tick));
            newer.for_each(|(row, _)| visit(block * BLOCK + row));
        }
    }
}
