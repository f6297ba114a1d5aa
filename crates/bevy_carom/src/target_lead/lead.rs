//! Solves one shot, from the components of its gun and its target.

use std::sync::{Mutex, PoisonError};

use bevy_ecs::prelude::*;
use bevy_ecs::query::QueryData;
use bevy_ecs::system::SystemParam;
use bevy_transform::components::Transform;
use carom_sim::aim::{Course, Shot, Surroundings};
use carom_sim::body::{self, BallKind};
use carom_sim::context::StepContext;
use carom_sim::drive::Driver;
use carom_sim::fault::{Fault, bounded_vector};
use carom_sim::geometry::Parabola;
use carom_sim::pose::lineage;

use super::ahead::{Ahead, Around};
use super::motion::{TargetMotion, WatchedMotion};
use super::solution::{Intercept, LeadSolution, NoIntercept, NoInterceptReason, intercept};
use crate::common::ball::Ball;
use crate::common::faults::{Faults, Part};
use crate::common::pose::{DEEPEST, Poses};
use crate::common::settings::{BounceSettings, Clock};
use crate::common::waypoints::Waypoints;
use crate::dimension::{Stored, Vector, Vector32};
use crate::sync::balls::BallView;
use crate::sync::looks::Look;
use crate::sync::walls::WallIndex;

/// Every source of an entity's motion, except a ball's flight.
#[derive(QueryData)]
struct Mover {
    parent: Option<&'static ChildOf>,
    given: Option<&'static TargetMotion>,
    waypoints: Option<&'static Waypoints>,
    watched: Option<&'static WatchedMotion>,
    is_ball: Has<Ball>,
}

/// The entities whose motion a shot needed, but which have no source of motion. The next step starts to watch them.
#[derive(Resource, Default)]
pub(super) struct Unwatched(Mutex<Vec<Entity>>);

impl Unwatched {
    pub fn take(&self) -> Vec<Entity> {
        core::mem::take(&mut *self.0.lock().unwrap_or_else(PoisonError::into_inner))
    }
}

/// Everything that a shot depends on, except the transforms.
#[derive(SystemParam)]
pub(super) struct LeadSources<'w, 's> {
    index: Res<'w, WallIndex>,
    faults: Res<'w, Faults>,
    pub unwatched: Res<'w, Unwatched>,
    clock: Clock<'w>,
    movers: Query<'w, 's, Mover, With<Transform>>,
    balls: Query<'w, 's, BallView>,
}

impl LeadSources<'_, '_> {
    pub fn with<'a>(&'a self, poses: &'a (dyn Poses + Sync)) -> Lead<'a> {
        let (movers, balls) = (self.movers.as_readonly(), self.balls.as_readonly());
        let (index, clock) = (&*self.index, &self.clock);
        let ahead = Ahead::new(Look { index, clock, poses, balls, carriage: &index.acting });
        Lead {
            ahead,
            index,
            faults: &self.faults,
            unwatched: &self.unwatched,
            clock,
            poses,
            movers,
            balls,
        }
    }
}

/// Solves shots, with the world's own transforms or with copies.
pub(super) struct Lead<'a> {
    pub index: &'a WallIndex,
    unwatched: &'a Unwatched,
    pub ahead: Ahead<'a>,
    pub faults: &'a Faults,
    pub clock: &'a Clock<'a>,
    pub poses: &'a (dyn Poses + Sync),
    movers: Query<'a, 'a, Mover, With<Transform>>,
    balls: Query<'a, 'a, BallView>,
}

/// The data that all shots share at this moment.
#[derive(Clone, Copy)]
pub(super) struct Range<'a> {
    pub context: StepContext<'a>,
    pub settings: BounceSettings,
}

enum Way<'a> {
    Course(Course<'a>),
    /// The target moves with this ball, at this offset from it.
    Flight(body::Ball, Vector),
    /// The target has no source of motion, so it is assumed to stand still.
    Unknown(Course<'a>),
}

impl Lead<'_> {
    pub(super) fn range(&self) -> Range<'_> {
        let context =
            self.clock.context(self.index.walls(), self.clock.next_step(), self.clock.next_start());
        Range {
            context: StepContext { ahead: self.ahead.acting.foresight(), ..context },
            settings: self.clock.settings(),
        }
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

    /// Starts to watch `things` from the next step, and turns `shot` into a best effort with the reason `Watching`.
    pub(super) fn watch(
        &self,
        things: impl IntoIterator<Item = Entity>,
        shot: Result<Intercept, NoIntercept>,
    ) -> Result<Intercept, NoIntercept> {
        let mut unwatched = self.unwatched.0.lock().unwrap_or_else(PoisonError::into_inner);
        unwatched.extend(things);
        // A query may run many times between two steps.
        unwatched.dedup();
        let best_effort = LeadSolution { shot }.aim();
        Err(NoIntercept { best_effort, ..NoInterceptReason::Watching.into() })
    }

    #[inline]
    pub(super) fn at_course(
        &self,
        range: &Range,
        shot: &Shot,
        course: &mut Course,
    ) -> Result<Intercept, NoIntercept> {
        let around = Around { ahead: &self.ahead, balls_strike: !shot.ignores_balls };
        intercept(shot, shot.solve(&range.context, course, &around))
    }

    /// Returns the shot, and whether the target's motion was known. If it was not, the target was assumed to stand
    /// still.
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
        let own = mover.is_ball.then(|| self.balls.get(target).ok()).flatten();
        if own.as_ref().is_some_and(|ball| !ball.state.is_in_play()) {
            return (Err(NoInterceptReason::TargetGone.into()), true);
        }
        let target_radius = own.map_or(0.0, |view| view.ball.radius.max(0.0).into());
        let shot = &Shot { target: target.to_bits(), target_radius, ..*shot };
        match self.way_of(range, (target, &mover), shot.delay) {
            Ok(Way::Course(mut course)) => (self.at_course(range, shot, &mut course), true),
            Ok(Way::Flight(ball, offset)) => (self.at_ball(range, shot, &ball, offset), true),
            Ok(Way::Unknown(mut course)) => (self.at_course(range, shot, &mut course), false),
            // The step reports a bad ball or bad waypoints itself.
            Err(_)
                if mover.given.is_none()
                    && (mover.is_ball || mover.waypoints.is_some_and(|walk| walk.moves_entity)) =>
            {
                (Err(NoInterceptReason::InvalidInput.into()), true)
            }
            Err(fault) => (self.pass(target, part, Err(fault)), true),
        }
    }

    /// How a target moves, according to the first source of motion that it has.
    #[inline]
    fn way_of<'a>(
        &'a self,
        range: &Range,
        (target, mover): (Entity, &MoverItem<'a, '_>),
        delay: f64,
    ) -> Result<Way<'a>, Fault> {
        let (key, dt) = (target.to_bits(), range.context.dt);
        let position = if mover.is_ball {
            self.position(target)?
        } else {
            self.poses.node(key).ok_or(Fault::Missing("Transform"))?.position(self.poses)?
        };
        let watched = mover.watched.and_then(|watched| watched.motion(dt));
        if let Some(given) = mover.given {
            return steady(position, *given).map(Way::Course);
        } else if let Some(waypoints) = mover.waypoints {
            return Ok(Way::Course(Course::of_route(waypoints.route(position)?, delay)));
        }
        for (carrier, _) in lineage(self.poses, key) {
            if let Ok(view) = self.balls.get(Entity::from_bits(carrier)) {
                let ball = view.read(self.poses, &range.settings)?;
                let offset = position - ball.state.position.wide();
                let is_moved = mover.watched.is_some_and(WatchedMotion::keeps_moving)
                    && ball.state.velocity == Vector32::ZERO;
                let swings =
                    view.spin.is_some_and(|spin| spin.turns_transform) && offset != Vector::ZERO;
                if is_moved || swings {
                    break;
                }
                return Ok(Way::Flight(ball, offset));
            } else if self.index.drivers.get(&carrier).is_some_and(Driver::is_driven) {
                return Ok(Way::Course(Course::of_carried(self.ahead.carrying(key), key, delay)));
            }
        }
        let course = steady(position, watched.unwrap_or_default())?;
        Ok(if watched.is_some() { Way::Course(course) } else { Way::Unknown(course) })
    }

    /// The shot at a point that flies with a ball, at an `offset` from it.
    fn at_ball(
        &self,
        range: &Range,
        shot: &Shot,
        ball: &body::Ball,
        offset: Vector,
    ) -> Result<Intercept, NoIntercept> {
        // The game can steer a walker at any time, so its collisions with other balls cannot be predicted.
        let is_alone = shot.ignores_balls || ball.state.walk.is_some();
        let around = Around { ahead: &self.ahead, balls_strike: true };
        let (world, layers) = (around.world(), ball.properties.layers);
        let is_held = || world.is_some_and(|world| world.holds(ball.key));
        let solve = |mut course: Course| {
            course.offset = offset;
            let around = Around { balls_strike: !is_alone, ..around };
            let answer = intercept(shot, shot.solve(&range.context, &mut course, &around));
            (answer, course.has_met_breakable())
        };
        let alone = || solve(Course::of_ball(&range.context, world, ball, shot.delay));
        let strikes = |other: &body::Ball| {
            other.properties.kind == BallKind::Solid
                && other.key != ball.key
                && other.properties.layers.meet(layers)
        };
        let is_struck =
            || ball.properties.kind == BallKind::Solid && around.balls(false).iter().any(strikes);
        let lone = (is_alone || !(is_held() || is_struck())).then(alone);
        if let Some((answer, may_change)) = lone
            && (is_alone || !may_change)
        {
            return answer;
        }
        let recorded = Course::of_recorded(self.ahead.recording(), ball.key, shot.delay);
        match recorded.map_or_else(alone, solve).0 {
            Err(miss) if miss.reason == NoInterceptReason::Unforeseen => {
                let blind = &Shot { ignores_balls: true, ..*shot };
                let shot = self.at_ball(range, blind, ball, offset);
                Err(NoIntercept { best_effort: LeadSolution { shot }.aim(), ..miss })
            }
            answer => answer,
        }
    }

    pub(super) fn is_out_of_play(&self, entity: Entity) -> bool {
        self.balls.get(entity).is_ok_and(|ball| !ball.state.is_in_play())
    }

    /// An entity's true position in the world, which for a ball may differ from where it is drawn.
    pub(super) fn position(&self, entity: Entity) -> Result<Vector, Fault> {
        match self.balls.get(entity) {
            Ok(ball) => Ok(ball.position(self.poses)?.wide()),
            Err(_) => Ok(self.poses.of(entity)?.translation),
        }
    }

    /// The velocity of an entity or of its nearest moving parent, or else its watched velocity. `None` if unknown.
    pub(super) fn velocity(&self, range: &Range, entity: Entity) -> Result<Option<Vector>, Fault> {
        let mut next = Some(entity);
        for _ in 0..DEEPEST {
            let Some((entity, Ok(mover))) = next.map(|entity| (entity, self.movers.get(entity)))
            else {
                break;
            };
            if let Some(given) = mover.given {
                return Ok(Some(given.velocity.wide()));
            } else if let Ok(ball) = self.balls.get(entity) {
                return Ok(Some(ball.read(self.poses, &range.settings)?.state.velocity.wide()));
            } else if let Some(waypoints) = mover.waypoints {
                return Ok(Some(waypoints.route(self.position(entity)?)?.velocity()));
            }
            next = mover.parent.map(ChildOf::parent);
        }
        let watched =
            self.movers.get(entity).ok().and_then(|mover| mover.watched?.motion(range.context.dt));
        Ok(watched.map(|motion| motion.velocity.wide()))
    }
}

#[inline]
pub(super) fn steady(position: Vector, motion: TargetMotion) -> Result<Course<'static>, Fault> {
    bounded_vector("velocity", motion.velocity)?;
    bounded_vector("acceleration", motion.acceleration)?;
    Ok(Course::steady(Parabola::new(position, motion.velocity.wide(), motion.acceleration.wide())))
}
