use bevy_ecs::prelude::*;
use bevy_ecs::query::QueryData;
use bevy_ecs::system::SystemParam;
use bevy_math::{DVec2, Vec2};
use bevy_transform::components::Transform;
use carom_sim::aim::{Bystanders, Course, Shot};
use carom_sim::body::BallKind;
use carom_sim::context::StepContext;
use carom_sim::fault::{Fault, bounded_vector};
use carom_sim::geometry::Parabola;

use super::ahead::Ahead;
use super::gun::{Gun, Shooter};
use super::motion::{TargetMotion, WatchedMotion};
use super::solution::{Intercept, NoIntercept, NoInterceptReason, intercept};
use crate::common::ball::Ball;
use crate::common::faults::{Faults, Part};
use crate::common::pose::{DEEPEST, Poses};
use crate::common::settings::{BounceSettings, Clock};
use crate::common::surface::BounceLayers;
use crate::common::waypoints::Waypoints;
use crate::sync::balls::BallView;
use crate::sync::mirror::{Anything, MirroredPoses};
use crate::sync::walls::WallIndex;

/// Every source of an entity's motion but a ball's flight.
#[derive(QueryData)]
struct Mover {
    parent: Option<&'static ChildOf>,
    given: Option<&'static TargetMotion>,
    waypoints: Option<&'static Waypoints>,
    watched: Option<&'static WatchedMotion>,
    is_ball: Has<Ball>,
}

/// Solves shots at once, from any system.
///
/// It reads the components of balls and targets. A system may write other entities' transforms
/// beside it, in a query with `Without<Ball>` and `Without<Wall>`.
///
/// ```
/// # use bevy::prelude::*;
/// # use bevy_carom::prelude::*;
/// fn trick_shot(target: Single<Entity, With<Ball>>, lead: LeadQuery, mut commands: Commands) {
///     let gun = Gun::new(500.0).with_banks(2);
///     if let Ok(shot) = lead.solve(Vec2::ZERO, &gun, *target) {
///         commands.spawn(gun.fire(&shot));
///     }
/// }
/// ```
#[derive(SystemParam)]
pub struct LeadQuery<'w, 's> {
    sources: LeadSources<'w, 's>,
    poses: MirroredPoses<'w, 's, Anything>,
}

impl LeadQuery<'_, '_> {
    /// The shot at an entity. One with no source of motion, or not yet watched, stands still.
    ///
    /// # Errors
    /// If there is no shot, with the reason and a best effort.
    pub fn solve(
        &self,
        from: impl Into<Shooter>,
        gun: &Gun,
        target: Entity,
    ) -> Result<Intercept, NoIntercept> {
        let lead = self.sources.with(&self.poses);
        let range = lead.range();
        lead.at_entity(&range, &lead.shot(&range, from.into(), gun)?, target, Part::Query).0
    }

    /// The shot at a point that moves as `motion` says.
    ///
    /// # Errors
    /// If there is no shot, with the reason and a best effort.
    pub fn solve_at(
        &self,
        from: impl Into<Shooter>,
        gun: &Gun,
        point: Vec2,
        motion: TargetMotion,
    ) -> Result<Intercept, NoIntercept> {
        let lead = self.sources.with(&self.poses);
        let range = lead.range();
        let shot = lead.shot(&range, from.into(), gun)?;
        let course = bounded_vector("target's position", point)
            .and_then(|()| steady(point.as_dvec2(), motion));
        let mut course = lead.pass(Entity::PLACEHOLDER, Part::Query, course)?;
        intercept(&shot, shot.solve(&range.context, &mut course, &lead.bystanders(&range, &shot)))
    }
}

/// All that a shot depends on, but the transforms.
#[derive(SystemParam)]
pub(super) struct LeadSources<'w, 's> {
    index: Res<'w, WallIndex>,
    faults: Res<'w, Faults>,
    clock: Clock<'w>,
    movers: Query<'w, 's, Mover, With<Transform>>,
    balls: Query<'w, 's, BallView>,
}

impl LeadSources<'_, '_> {
    pub fn with<'a>(&'a self, poses: &'a (dyn Poses + Sync)) -> Lead<'a> {
        let (movers, balls) = (self.movers.as_readonly(), self.balls.as_readonly());
        let ahead = Ahead {
            index: &self.index,
            poses,
            dt: self.clock.next_step(),
            known: Default::default(),
        };
        Lead {
            ahead,
            index: &self.index,
            faults: &self.faults,
            clock: &self.clock,
            poses,
            movers,
            balls,
        }
    }
}

/// Solves shots, with the world's own transforms or with copies.
pub(super) struct Lead<'a> {
    index: &'a WallIndex,
    ahead: Ahead<'a>,
    pub faults: &'a Faults,
    pub clock: &'a Clock<'a>,
    pub poses: &'a (dyn Poses + Sync),
    movers: Query<'a, 'a, Mover, With<Transform>>,
    balls: Query<'a, 'a, BallView>,
}

/// What is the same for every shot just now.
#[derive(Clone, Copy)]
pub(super) struct Range<'a> {
    pub context: StepContext<'a>,
    pub settings: BounceSettings,
}

impl Lead<'_> {
    pub(super) fn range(&self) -> Range<'_> {
        let context =
            self.clock.context(self.index.walls(), self.ahead.dt, self.clock.next_start());
        Range {
            context: StepContext { ahead: self.index.is_driven.then_some(&self.ahead), ..context },
            settings: self.clock.settings(),
        }
    }

    fn shot(&self, range: &Range, from: Shooter, gun: &Gun) -> Result<Shot, NoIntercept> {
        let pivot = from.position.as_dvec2() + gun.muzzle_offset.as_dvec2();
        let (shot, shooter) = (
            gun.shot(pivot, DVec2::ZERO, from.velocity.as_dvec2(), &range.settings),
            from.entity.unwrap_or(Entity::PLACEHOLDER),
        );
        self.index.warn_if_early();
        self.pass(
            shooter,
            Part::Query,
            shot.map(|shot| Shot { shooter: shooter.to_bits(), ..shot }),
        )
    }

    #[inline]
    fn bystanders(&self, range: &Range, shot: &Shot) -> Bystanders {
        if shot.avoids == [false; 2] && (shot.banks.is_none() || shot.barrel == DVec2::ZERO) {
            return Bystanders::default();
        }
        let parent = |entity: &Entity| self.movers.get(*entity).ok()?.parent.map(ChildOf::parent);
        let shooter: Vec<Entity> =
            core::iter::successors(Some(Entity::from_bits(shot.shooter)), parent)
                .take(DEEPEST)
                .collect();
        let own = shooter
            .iter()
            .filter(|_| shot.avoids[1])
            .filter_map(|&entity| self.balls.get(entity).ok());
        let others = shot.avoids[0].then(|| self.balls.iter()).into_iter().flatten().filter(|it| {
            let meets = BounceLayers::of(it.layers.as_deref()).meet(shot.bullet.layers);
            it.ball.kind == BallKind::Solid
                && meets
                && it.state.is_in_play()
                && !shooter.contains(&it.entity)
        });
        let balls = own
            .chain(others)
            .filter_map(|ball| ball.read(self.poses, &range.settings).ok())
            .collect();
        Bystanders { balls, shooter: shooter.into_iter().map(Entity::to_bits).collect() }
    }

    #[inline]
    pub(super) fn pass<T>(
        &self,
        entity: Entity,
        part: Part,
        checked: Result<T, Fault>,
    ) -> Result<T, NoIntercept> {
        self.faults
            .pass(entity, part, checked)
            .ok_or_else(|| NoInterceptReason::InvalidInput.into())
    }

    /// The shot, and whether the target's motion was known. If not, it was taken to stand still.
    #[inline]
    pub(super) fn at_entity(
        &self,
        range: &Range,
        shot: &Shot,
        target: Entity,
        part: Part,
    ) -> (Result<Intercept, NoIntercept>, bool) {
        let Ok(mover) = self.movers.get(target) else {
            return (Err(NoInterceptReason::TargetGone.into()), true);
        };
        if mover.is_ball && self.is_out_of_play(target) {
            return (Err(NoInterceptReason::TargetGone.into()), true);
        }
        let mut known = true;
        let mut course = || {
            if let Some(ball) = (mover.is_ball && mover.given.is_none())
                .then(|| self.balls.get(target).ok())
                .flatten()
            {
                return Ok(Course::of_ball(
                    &range.context,
                    &ball.read(self.poses, &range.settings)?,
                    shot.delay,
                ));
            }
            let position = if mover.is_ball {
                self.position(target)?
            } else {
                let node = self.poses.node(target.to_bits()).ok_or(Fault::Missing("Transform"))?;
                self.poses.position(&node.transform, mover.parent)?
            };
            if let (None, Some(waypoints)) = (mover.given, mover.waypoints) {
                return Ok(Course::of_route(waypoints.route(position)?, shot.delay));
            }
            let motion = mover.given.copied().or_else(|| mover.watched?.motion(range.context.dt));
            known = motion.is_some();
            steady(position, motion.unwrap_or_default())
        };
        let shot = &Shot { target: target.to_bits(), ..*shot };
        let answer = match course() {
            Ok(mut course) => intercept(
                shot,
                shot.solve(&range.context, &mut course, &self.bystanders(range, shot)),
            ),
            // The step reports a bad ball or bad waypoints itself.
            Err(_)
                if mover.given.is_none()
                    && (mover.is_ball || mover.waypoints.is_some_and(|walk| walk.moves_entity)) =>
            {
                Err(NoInterceptReason::InvalidInput.into())
            }
            Err(fault) => self.pass(target, part, Err(fault)),
        };
        (answer, known)
    }

    pub(super) fn is_out_of_play(&self, entity: Entity) -> bool {
        self.balls.get(entity).is_ok_and(|ball| !ball.state.is_in_play())
    }

    /// Where an entity truly is.
    pub(super) fn position(&self, entity: Entity) -> Result<DVec2, Fault> {
        match self.balls.get(entity) {
            Ok(ball) => Ok(ball.position(self.poses)?.as_dvec2()),
            Err(_) => Ok(self.poses.of(entity)?.translation),
        }
    }

    /// The velocity of an entity or its nearest moving parent, else as watched. `None` if unknown.
    pub(super) fn velocity(&self, range: &Range, entity: Entity) -> Result<Option<DVec2>, Fault> {
        let mut next = Some(entity);
        for _ in 0..DEEPEST {
            let Some((entity, Ok(mover))) = next.map(|entity| (entity, self.movers.get(entity)))
            else {
                break;
            };
            if let Some(given) = mover.given {
                return Ok(Some(given.velocity.as_dvec2()));
            } else if let Ok(ball) = self.balls.get(entity) {
                return Ok(Some(ball.read(self.poses, &range.settings)?.state.velocity.as_dvec2()));
            } else if let Some(waypoints) = mover.waypoints {
                return Ok(Some(waypoints.route(self.position(entity)?)?.velocity()));
            }
            next = mover.parent.map(ChildOf::parent);
        }
        let watched =
            self.movers.get(entity).ok().and_then(|mover| mover.watched?.motion(range.context.dt));
        Ok(watched.map(|motion| motion.velocity.as_dvec2()))
    }
}

#[inline]
fn steady(position: DVec2, motion: TargetMotion) -> Result<Course<'static>, Fault> {
    bounded_vector("velocity", motion.velocity)?;
    bounded_vector("acceleration", motion.acceleration)?;
    Ok(Course::steady(Parabola::new(
        position,
        motion.velocity.as_dvec2(),
        motion.acceleration.as_dvec2(),
    )))
}
