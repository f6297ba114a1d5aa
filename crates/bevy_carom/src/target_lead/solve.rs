//! Solves the shot of every gun in each step.

use std::sync::OnceLock;

use bevy_ecs::batching::BatchingStrategy;
use bevy_ecs::prelude::*;
use bevy_ecs::query::QueryItem;
use carom_sim::aim::{Recording, Shot};
use carom_sim::tolerance::ROUNDING;

use super::aim::{PlainGun, TargetLead};
use super::gun::ShotArc;
use super::lead::{Lead, LeadSources, Range};
use super::motion::WatchedMotion;
use super::mount::{Mount, MountItem};
use super::shortcut::Shortcut;
use super::solution::{Intercept, LeadSolution, NoIntercept, NoInterceptReason};
use super::turret::Turret;
use crate::common::faults::Part;
use crate::common::pose::LivePoses;
use crate::common::settings::Clock;
use crate::dimension::{Linear, Vector32};
use crate::sync::balls::BallIds;
use crate::sync::slips;

/// The most iterations for finding a muzzle offset that depends on the aim.
const BARREL_ROUNDS: u32 = 32;

/// The general solver, which handles every gun and target.
#[inline(never)]
fn solve(
    mount: MountItem,
    aim: &TargetLead,
    mut turret: Option<Mut<Turret>>,
    (lead, range): (&Lead, &Range),
) -> Result<Intercept, NoIntercept> {
    let mut answer = || {
        let checked = turret
            .as_deref()
            .map_or(Ok(()), Turret::check)
            .and_then(|()| mount.shot(&aim.gun, turret.is_some(), lead, range));
        let (shot, shooter_known) = lead.pass(mount.entity, Part::Gun, checked)?;
        let target = aim.target.ok_or(NoInterceptReason::NoTarget)?;
        let (mut answer, target_known) = lead.at_entity(range, &shot, target, Part::Target);
        if !(shooter_known && target_known) {
            let unknown = [(target, target_known), (mount.entity, shooter_known)]
                .into_iter()
                .filter(|(_, known)| !known);
            answer = lead.watch(unknown.map(|(entity, _)| entity), answer);
        }
        let Some(turret) = &mut turret else { return answer };
        let solve = |shot: &Shot| lead.at_entity(range, shot, target, Part::Target).0;
        let refine = |mut shot: Shot, mut answer: Result<Intercept, NoIntercept>| {
            for _ in 0..BARREL_ROUNDS {
                let barrel =
                    answer.ok().and_then(|it| mount.muzzle_along(&aim.gun, lead, it.velocity));
                let Some(barrel) = barrel
                    .filter(|it| it.distance(shot.barrel.muzzle) > 4.0 * ROUNDING * it.length())
                else {
                    break;
                };
                shot.barrel.muzzle = barrel;
                answer = solve(&shot);
            }
            answer
        };
        let later = |wait: f64| {
            let shot = Shot { delay: shot.delay + wait, ..shot };
            refine(shot, solve(&shot))
        };
        let answer = refine(shot, answer);
        lead.pass(mount.entity, Part::Gun, turret.plan(&mount, lead, answer, later))?
    };
    let shot = answer();
    if let Some(turret) = turret.as_mut().filter(|_| LeadSolution { shot }.aim().is_none()) {
        turret.stand_down();
    }
    shot
}

type Armed = (
    Mount,
    Ref<'static, TargetLead>,
    &'static mut PlainGun,
    &'static mut LeadSolution,
    Option<&'static mut Turret>,
);

#[inline(always)]
fn answer(
    (mount, aim, mut plain, mut solution, mut turret): QueryItem<Armed>,
    (lead, range, shortcut): (&Lead, &Range, &Shortcut),
) {
    plain.bypass_change_detection().follow(&aim);
    let quick = shortcut.solve(&mount, &plain, range).filter(|shot| {
        let dt = lead.clock.step();
        turret.as_mut().is_none_or(|it| it.plan_short_turn(mount.transform, shot.velocity, dt))
    });
    solution.shot = match quick {
        Some(shot) => Ok(shot),
        None => solve(mount, &aim, turret, (lead, range)),
    };
}

pub(super) fn solve_all(
    In(foreseen): In<Option<Recording>>,
    mut guns: Query<Armed>,
    sources: LeadSources,
    poses: LivePoses,
    shortcut: Shortcut,
    balls: Option<Res<BallIds>>,
    watched: Query<(), With<WatchedMotion>>,
    mut commands: Commands,
) {
    let mut lead = sources.with(&poses);
    lead.ahead.recording = foreseen.map(OnceLock::from).unwrap_or_default();
    let range = lead.range();
    let tools = (&lead, &range, &shortcut);
    if guns.count() < 16 {
        guns.iter_mut().for_each(|gun| answer(gun, tools));
    } else {
        carom_sim::task_pool();
        guns.par_iter_mut()
            .batching_strategy(BatchingStrategy::new().min_batch_size(8))
            .for_each_init(
                || (),
                #[inline(always)]
                |(), gun| answer(gun, tools),
            );
    }
    let mut unwatched = sources.unwatched.take();
    unwatched
        .extend(balls.iter().flat_map(|balls| &balls.carried).filter(|&&it| !watched.contains(it)));
    // Threads find these entities in any order, and the order of commands affects the order of later queries.
    unwatched.sort_unstable();
    for entity in unwatched {
        if let Ok(position) = lead.position(entity) {
            commands.entity(entity).try_insert_if_new(WatchedMotion::seen_at(position.narrow()));
        }
    }
    lead.faults.sweep(Part::Gun);
    lead.faults.sweep(Part::Target);
}

pub(super) fn warn_of_slips(
    guns: Query<(Entity, &TargetLead), Added<TargetLead>>,
    clock: Clock,
    mut commands: Commands,
) {
    for (entity, TargetLead { gun, .. }) in &guns {
        let falls = gun.bullet.total_acceleration(clock.settings().gravity) != Vector32::ZERO;
        if gun.arc == ShotArc::High && !falls {
            let slip = "has a Gun with ShotArc::High, but its bullet does not fall: use Gun::with_bullet(Ball::new(radius)), and set a gravity";
            commands.queue(move |world: &mut World| slips::name(world, entity, slip));
        }
    }
}
