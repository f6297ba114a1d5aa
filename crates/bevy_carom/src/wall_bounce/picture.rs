//! Between a ball's position and its `Transform`, where the two differ: under a parent, or eased.

use bevy_ecs::prelude::*;
use bevy_ecs::query::{QueryFilter, QueryItem};
use bevy_ecs::system::SystemParam;
use bevy_math::{DAffine2, DVec2, Vec2};
use bevy_transform::components::Transform;

use carom_sim::fault::bounded_vector;
use carom_sim::geometry::{angle_between, direction};
use carom_sim::tolerance::ROUNDING;

use crate::common::ball::{Ball, BallPosition, BallVelocity};
use crate::common::ball_state::BallState;
use crate::common::faults::{Faults, Part};
use crate::common::pose::{LivePoses, Poses};
use crate::common::settings::Clock;
use crate::common::smooth::SmoothMotion;
use crate::common::spin::{BallSpin, about_z};
use crate::common::threads::for_each;

/// Takes in where the game has put each ball that has a parent. It runs before drives move those parents,
/// and again for what the game has written since.
pub(super) fn adopt_children(
    mut balls: Query<
        (
            Entity,
            &Transform,
            &ChildOf,
            &mut BallPosition,
            &mut BallVelocity,
            &mut BallState,
            Has<SmoothMotion>,
        ),
        With<Ball>,
    >,
    poses: LivePoses,
    faults: Res<Faults>,
    clock: Clock,
) {
    for (entity, transform, parent, mut position, mut velocity, mut state, is_eased) in &mut balls {
        let placed = poses
            .frame_of(transform, Some(parent))
            .and_then(|_| poses.position(transform, Some(parent)));
        let place = faults.pass(entity, Part::Ball, placed);
        state.reborrow().map_unchanged(|state| &mut state.lost).set_if_neq(place.is_none());
        let (state, translation) =
            (state.bypass_change_detection(), transform.translation.truncate());
        if let Some(place) = place {
            if state.was_moved(translation, position.0, true) {
                position.0 = place.as_vec2();
            } else if let (false, Ok(frame)) =
                (state.is_native, poses.frame_of(transform, Some(parent)))
            {
                let lag = if is_eased {
                    2.0 * f64::from(velocity.length()) * clock.next_step()
                } else {
                    0.0
                };
                let [new_position, new_velocity] =
                    rehomed(frame, (translation, state.was_child), [position.0, velocity.0], lag);
                (position.0, velocity.0) = (new_position, new_velocity);
            }
            (state.drawn, state.placed, state.was_child, state.is_native) =
                (translation, true, true, true);
        }
    }
}

/// The position and the velocity of a ball from a scene, which may have been spawned under a root that is
/// somewhere else. Its picture was saved up to `lag` behind it.
fn rehomed(
    frame: DAffine2,
    (drawn, was_child): (Vec2, bool),
    saved: [Vec2; 2],
    lag: f64,
) -> [Vec2; 2] {
    let ([position, velocity], place) =
        (saved.map(|it| it.as_dvec2()), frame.transform_point2(drawn.as_dvec2()));
    let near = lag + 4.0 * ROUNDING * (position.length() + frame.translation.length());
    if !was_child && drawn.as_dvec2().distance(position) <= near && frame != DAffine2::IDENTITY {
        // It had no parent, so all of this frame is new.
        let turned = frame.transform_vector2(velocity).normalize_or_zero() * velocity.length();
        [frame.transform_point2(position).as_vec2(), turned.as_vec2()]
    } else if place.distance(position) > near {
        [place.as_vec2(), saved[1]]
    } else {
        saved
    }
}

type Drawn = (
    &'static mut Transform,
    &'static mut BallState,
    &'static mut BallPosition,
    Option<&'static mut SmoothMotion>,
    Option<&'static BallSpin>,
);

/// The balls that have a parent, and pass a filter.
#[derive(SystemParam)]
pub(super) struct ChildBalls<'w, 's, F: QueryFilter + 'static> {
    access: ParamSet<
        'w,
        's,
        (
            (
                LivePoses<'static, 'static>,
                Query<'static, 'static, (Entity, &'static Transform, &'static ChildOf), F>,
            ),
            Query<'static, 'static, Drawn>,
        ),
    >,
    frames: Local<'s, Vec<(Entity, DAffine2)>>,
}

impl<F: QueryFilter> ChildBalls<'_, '_, F> {
    fn draw(&mut self, fraction: Option<f64>) {
        let (poses, balls) = self.access.p0();
        self.frames.extend(balls.iter().filter_map(|(entity, transform, parent)| {
            Some((entity, poses.frame_of(transform, Some(parent)).ok()?.inverse()))
        }));
        let mut balls = self.access.p1();
        for (entity, to_local) in self.frames.drain(..) {
            balls.get_mut(entity).into_iter().for_each(|ball| draw(ball, Some(to_local), fraction));
        }
    }
}

type Smooth = (With<Ball>, With<SmoothMotion>);
type SmoothBalls<'w, 's> = ParamSet<
    'w,
    's,
    (
        Query<'static, 'static, Drawn, (Smooth, Without<ChildOf>)>,
        ChildBalls<'static, 'static, Smooth>,
    ),
>;

fn draw_smooth(mut balls: SmoothBalls, fraction: Option<f64>) {
    for_each(&mut balls.p0(), |ball| draw(ball, None, fraction));
    balls.p1().draw(fraction);
}

/// Draws a ball at its position, or a `fraction` of the way through its last step.
#[inline(always)]
fn draw(ball: QueryItem<Drawn>, to_local: Option<DAffine2>, fraction: Option<f64>) {
    let (mut transform, mut state, mut position, mut smooth, spin) = ball;
    let written = transform.translation.truncate();
    let to_world = || to_local.map_or(DAffine2::IDENTITY, |to_local| to_local.inverse());
    if let Some(smooth) = smooth.as_mut().filter(|_| written != state.drawn)
        && let Some(nudged) = state.nudged(written, position.0, to_world())
    {
        if to_world().transform_vector2((written - state.drawn).as_dvec2()).length()
            <= state.radius.into()
        {
            smooth.shift_to(nudged);
        }
        let state = state.bypass_change_detection();
        (position.0, state.left_at, state.remainder, state.drawn) =
            (nudged, nudged, Vec2::ZERO, written);
    }
    let smooth = smooth.as_deref();
    let eased = fraction.zip(smooth).and_then(|(fraction, smooth)| smooth.at(fraction, position.0));
    let world = eased.unwrap_or(position.0);
    let local =
        to_local.map_or(world, |to_local| to_local.transform_point2(world.as_dvec2()).as_vec2());
    if let Some(spin) = spin.filter(|spin| spin.turns_transform && spin.angle.is_finite()) {
        let left =
            fraction.zip(smooth).map_or(0.0, |(fraction, smooth)| smooth.turn_left(fraction));
        let angle = f64::from(spin.angle) - left;
        let seen = |to_local: DAffine2| {
            angle_between(DVec2::X, to_local.transform_vector2(direction(angle)))
        };
        crate::common::pose::turn_to(&mut transform, about_z(to_local.map_or(angle, seen)));
    }
    // What the game wrote stays until a step adopts it.
    if state.placed
        && transform.translation.truncate() == state.drawn
        && bounded_vector("position", local).is_ok()
    {
        crate::common::pose::place(&mut transform, local);
        state.bypass_change_detection().drawn = local;
    }
}

pub(super) fn draw_children(mut children: ChildBalls<With<Ball>>) {
    children.draw(None);
}

pub(super) fn draw_true(balls: SmoothBalls) {
    draw_smooth(balls, None);
}

pub(super) fn draw_eased(
    balls: SmoothBalls,
    clocks: super::step::Clocks,
    stepping: Res<super::step::Stepping>,
) {
    draw_smooth(balls, stepping.fraction(&clocks));
}
