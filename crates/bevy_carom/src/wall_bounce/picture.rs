//! Converts between a ball's position and its `Transform` where the two differ: under a parent, or when interpolated.

use bevy_ecs::prelude::*;
use bevy_ecs::query::{QueryFilter, QueryItem};
use bevy_ecs::system::SystemParam;
use bevy_transform::components::Transform;

use carom_sim::fault::bounded_vector;

use carom_sim::tolerance::ROUNDING;

use crate::common::ball::{Ball, BallPosition, BallVelocity};
use crate::common::ball_state::BallState;
use crate::common::faults::{Faults, Part};
use crate::common::plane::{GamePlane, Sighting};
use crate::common::pose::{self, LivePoses, Poses};
use crate::common::settings::Clock;
use crate::common::smooth::SmoothMotion;
use crate::common::spin::BallSpin;
use crate::common::threads::for_each;
use crate::dimension::{Affine, Linear, Mapping, Stored, Vector32};

/// Reads the position of each child ball that the game has moved. It runs before drives move the parents, and again to
/// catch what the game has written since.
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
            (state.bypass_change_detection(), poses.local_point(transform, Some(parent)));
        if let Some(place) = place {
            if state.was_moved(translation, position.0, true) {
                position.0 = place.narrow();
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

/// The position and the velocity of a ball loaded from a scene, whose root may now be somewhere else. The saved
/// `Transform` may be up to `lag` behind the saved position.
fn rehomed(
    frame: Affine,
    (drawn, was_child): (Vector32, bool),
    saved: [Vector32; 2],
    lag: f64,
) -> [Vector32; 2] {
    let ([position, velocity], place) = (saved.map(|it| it.wide()), frame.point_to(drawn.wide()));
    let near = lag + 4.0 * ROUNDING * (position.length() + frame.translation.length());
    if !was_child && drawn.wide().distance(position) <= near && frame != Affine::IDENTITY {
        // The ball was saved with no parent, so apply the whole of `frame`.
        let turned = frame.vector_to(velocity).normalize_or_zero() * velocity.length();
        [frame.point_to(position).narrow(), turned.narrow()]
    } else if place.distance(position) > near {
        [place.narrow(), saved[1]]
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
    frames: Local<'s, Vec<(Entity, Affine, Sighting)>>,
}

impl<F: QueryFilter> ChildBalls<'_, '_, F> {
    fn draw(&mut self, fraction: Option<f64>) {
        let (poses, balls) = self.access.p0();
        self.frames.extend(balls.iter().filter_map(|(entity, transform, parent)| {
            let sighting = poses.sighting(&pose::node(transform, Some(parent)));
            Some((entity, poses.frame_of(transform, Some(parent)).ok()?.inverse(), sighting))
        }));
        let mut balls = self.access.p1();
        for (entity, to_local, sighting) in self.frames.drain(..) {
            balls
                .get_mut(entity)
                .into_iter()
                .for_each(|ball| draw(ball, (Some(to_local), &sighting), fraction));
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
        Option<Res<'static, GamePlane>>,
    ),
>;

fn draw_smooth(mut balls: SmoothBalls, fraction: Option<f64>) {
    let sighting = Sighting::of_root(balls.p2().as_deref());
    for_each(&mut balls.p0(), |ball| draw(ball, (None, &sighting), fraction));
    balls.p1().draw(fraction);
}

/// Draws a ball at its position, or a `fraction` of the way through its last step.
#[inline(always)]
fn draw(
    ball: QueryItem<Drawn>,
    (to_local, sighting): (Option<Affine>, &Sighting),
    fraction: Option<f64>,
) {
    let (mut transform, mut state, mut position, mut smooth, spin) = ball;
    let written = sighting.point(transform.translation);
    let to_world = || to_local.map_or(Affine::IDENTITY, |to_local| to_local.inverse());
    if let Some(smooth) = smooth.as_mut().filter(|_| written != state.drawn)
        && let Some(nudged) = state.nudged(written, position.0, to_world())
    {
        if to_world().vector_to((written - state.drawn).wide()).length() <= state.radius.into() {
            smooth.shift_to(nudged);
        }
        let state = state.bypass_change_detection();
        (position.0, state.left_at, state.remainder, state.drawn) =
            (nudged, nudged, Vector32::ZERO, written);
    }
    let smooth = smooth.as_deref();
    let eased = fraction.zip(smooth).and_then(|(fraction, smooth)| smooth.at(fraction, position.0));
    let world = eased.unwrap_or(position.0);
    let local = to_local.map_or(world, |to_local| to_local.point_to(world.wide()).narrow());
    let left = || {
        fraction
            .zip(smooth)
            .map_or([0.0; 2], |(at, smooth)| [smooth.turn_left(at), smooth.time_left(at)])
    };
    if let Some(rotation) = spin.and_then(|spin| spin.drawn(left(), to_local, sighting)) {
        pose::turn_to(&mut transform, rotation);
    }
    // Do not overwrite a translation that the game wrote: a step must read it first.
    if state.placed && written == state.drawn && bounded_vector("position", local).is_ok() {
        state.bypass_change_detection().drawn = pose::place(&mut transform, local, sighting);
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
