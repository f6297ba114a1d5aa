//! Writes what a step has changed to the balls' components. Balls with less common components have a separate query, so
//! that plain balls do not pay for those components.

use bevy_ecs::prelude::*;
use bevy_ecs::query::QueryItem;
use bevy_ecs::system::SystemParam;
use bevy_transform::components::Transform;
use bevy_utils::Parallel;
use carom_sim::Layers;
use carom_sim::body::{Anchor, Ending};
use carom_sim::step::{BallId, BallRef, Balls, Outcome};

use super::push::BallIds;
use super::view::hold;
use crate::common::ball::{Ball, BallPosition, BallVelocity, StuckTo};
use crate::common::ball_state::BallState;
use crate::common::plane::{GamePlane, Sighting};
use crate::common::pose;
use crate::common::projectile::Projectile;
use crate::common::smooth::SmoothMotion;
use crate::common::spin::BallSpin;
use crate::common::surface::BounceLayers;
use crate::common::threads::for_each;
use crate::common::walker::WalkerContacts;
use crate::common::zone::Captured;

type Flight = (
    Entity,
    &'static mut BallPosition,
    &'static mut BallVelocity,
    &'static mut BallState,
    &'static mut Transform,
    Has<ChildOf>,
);
type RareParts = (
    Option<&'static mut BallSpin>,
    Option<&'static mut Projectile>,
    Option<&'static mut SmoothMotion>,
    Option<&'static mut WalkerContacts>,
);
type IsPlain = (
    With<Ball>,
    Without<BallSpin>,
    Without<Projectile>,
    Without<SmoothMotion>,
    Without<WalkerContacts>,
);
type IsRare =
    (With<Ball>, Or<(With<BallSpin>, With<Projectile>, With<SmoothMotion>, With<WalkerContacts>)>);
type Assigned =
    (Option<&'static StuckTo>, Option<&'static Captured>, Option<&'static BounceLayers>);

/// A result of a step that needs more than a write to an existing component.
enum Edit {
    /// Where a wall now holds the ball, and whether the ball is captured and not just stuck.
    Hold(Option<Anchor>, bool),
    Layers(Layers),
    /// The ball has flown past the limits, which the next push must report.
    Escape,
}

#[derive(SystemParam)]
pub(crate) struct Pull<'w, 's> {
    plain: Query<'w, 's, Flight, IsPlain>,
    rare: Query<'w, 's, (Flight, RareParts), IsRare>,
    assigned: Query<'w, 's, Assigned>,
    edits: Local<'s, Parallel<Vec<(Entity, Edit)>>>,
    commands: Commands<'w, 's>,
    plane: Option<Res<'w, GamePlane>>,
}

impl Pull<'_, '_> {
    /// Writes the results of a step of length `dt`.
    pub fn run(&mut self, balls: &Balls, ids: &mut BallIds, dt: f64) {
        let sighting = Sighting::of_root(self.plane.as_deref());
        let (ids_now, rest) = (&*ids, (&self.assigned, &*self.edits, &sighting));
        for_each(&mut self.plain, |mut flight| _ = write(&mut flight, (balls, ids_now), rest));
        for_each(&mut self.rare, |(mut flight, (spin, projectile, smooth, contacts))| {
            let Some((id, ball)) = write(&mut flight, (balls, ids_now), rest) else { return };
            let (state, (.., mut transform, is_child)) = (ball.state(), flight);
            if let Some((mut spin, after)) = spin.zip(state.spin.as_deref()) {
                spin.set_if_neq(spin.after(after));
                if !is_child && let Some(rotation) = spin.drawn([0.0; 2], None, &sighting) {
                    pose::turn_to(&mut transform, rotation);
                }
            }
            if let Some((mut projectile, limits)) = projectile.zip(state.limits.as_deref()) {
                projectile.set_if_neq(projectile.after(limits, state.ending));
            }
            match (contacts, state.walk.as_deref()) {
                (Some(mut contacts), Some(walk)) => WalkerContacts::follow(&mut contacts, walk),
                (Some(mut contacts), None) => _ = contacts.set_if_neq(WalkerContacts::default()),
                (None, _) => {}
            }
            if let Some(mut smooth) = smooth {
                smooth.record(balls.legs(id), dt, &state);
            }
        });
        // Threads visit balls in any order, and the order of commands affects the order of queries. So sort the edits.
        let mut edits: Vec<_> = self.edits.drain().collect();
        edits.sort_by_key(|&(ball, _)| ball);
        for (ball, edit) in edits {
            ids.dirty.push(ball);
            edit.apply(self.commands.entity(ball));
        }
    }
}

/// Writes the components that every ball has. Returns the ball, unless the step skipped it.
#[inline(always)]
fn write<'a>(
    (entity, position, velocity, state, transform, is_child): &mut QueryItem<Flight>,
    (balls, ids): (&'a Balls, &BallIds),
    (assigned, edits, sighting): (&Query<Assigned>, &Parallel<Vec<(Entity, Edit)>>, &Sighting),
) -> Option<(BallId, BallRef<'a>)> {
    let (id, ball) = ids.at(*entity, balls)?;
    if ball.outcome() >= Outcome::Moved {
        position.set_if_neq(BallPosition(ball.position()));
        velocity.set_if_neq(BallVelocity(ball.velocity()));
        let quiet = state.bypass_change_detection();
        (quiet.left_at, quiet.remainder, quiet.left_with) =
            (ball.position(), ball.remainder(), ball.velocity());
        if !*is_child {
            let drawn = pose::place(transform, ball.position(), sighting);
            (quiet.drawn, quiet.placed, quiet.was_child) = (drawn, true, false);
        }
    }
    if ball.outcome() >= Outcome::Changed {
        store(ball, state.reborrow(), assigned, |edit| {
            edits.borrow_local_mut().push((*entity, edit))
        });
    }
    (ball.outcome() != Outcome::Skipped).then_some((id, ball))
}

/// Writes the state that only some steps change.
#[inline(never)]
fn store(
    ball: BallRef,
    mut saved: Mut<BallState>,
    assigned: &Query<Assigned>,
    edit: impl Fn(Edit),
) {
    let (state, layers) = (ball.state(), ball.properties().layers);
    saved.bypass_change_detection().is_native = true;
    if !saved.holds(&state) {
        saved.store(&state);
    }
    let old = (ball.outcome() == Outcome::Reassigned)
        .then(|| assigned.get(Entity::from_bits(ball.key())));
    let Some(Ok((stuck, captured, own))) = old else { return };
    let is_captured = state.ending == Some(Ending::Captured);
    if hold(stuck, captured) != Ok((state.anchor, is_captured)) {
        edit(Edit::Hold(state.anchor, is_captured));
    }
    if layers != BounceLayers::of(own) {
        edit(Edit::Layers(layers));
    }
    if state.check().is_err() {
        edit(Edit::Escape);
    }
}

impl Edit {
    fn apply(self, mut ball: EntityCommands) {
        match self {
            Self::Escape => &mut ball,
            Self::Hold(None, _) => ball.try_remove::<(StuckTo, Captured)>(),
            Self::Hold(Some(Anchor { wall, offset }), false) => ball
                .try_remove::<Captured>()
                .try_insert(StuckTo::new(Entity::from_bits(wall), offset)),
            Self::Hold(Some(Anchor { wall, offset }), true) => ball
                .try_remove::<StuckTo>()
                .try_insert(Captured::new(Entity::from_bits(wall), offset)),
            Self::Layers(Layers { member, sees }) => {
                ball.try_insert(BounceLayers::new(member, sees))
            }
        };
    }
}
