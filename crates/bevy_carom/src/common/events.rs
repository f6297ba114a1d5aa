//! The events that a step sends to the game.

use bevy_app::App;
use bevy_ecs::prelude::*;
use bevy_math::Vec3;
use bevy_reflect::Reflect;
use carom_sim::body::SpentBy;
use carom_sim::event::{Event as Happened, EventKind, Impact};

use super::ground::GroundChunk;
use crate::dimension::Vector32;

/// Defines an event between a ball and something else.
macro_rules! ball_event {
    ($(#[$about:meta])* $name:ident { $($(#[$doc:meta])* $field:ident: $kind:ty,)* }) => {
        $(#[$about])*
        ///
        /// The event is written once as a message, in time order. It is also triggered once on the ball and once on the
        /// other entity, so a global observer sees both triggers. Use [`Self::is_first`] to count it once.
        #[derive(Message, EntityEvent, Clone, Copy, Debug, PartialEq, Reflect)]
        #[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
        #[cfg_attr(not(dim3), type_path = "bevy_carom")]
        #[cfg_attr(dim3, type_path = "bevy_carom3d")]
        #[non_exhaustive]
        pub struct $name {
            /// The entity that the event is triggered on. In a message, this is the ball.
            pub entity: Entity,
            /// The ball.
            pub ball: Entity,
            /// When the event happened, in seconds on the clock of Carom's schedule. In a preview or a snapshot, the
            /// time counts from when that was made.
            pub time: f64,
            $($(#[$doc])* pub $field: $kind,)*
        }

        impl $name {
            /// Whether this is the first trigger of the event. A global observer can use it to count each event once.
            pub fn is_first(&self) -> bool {
                self.entity == self.ball || self.ball == Entity::PLACEHOLDER
            }
        }

        impl Addressed for $name {
            fn to(self, entity: Entity) -> Self {
                Self { entity, ..self }
            }
        }
    };
}

ball_event! {
    /// A ball hit a wall or another ball. Resting and sliding do not send this event.
    Bounced {
        /// The wall or the other ball. Of two balls, this is the one that was spawned later.
        other: Entity,
        /// The contact point, on the surface of `other`.
        point: Vector32,
        /// The unit normal at the contact point, pointing towards the ball.
        normal: Vector32,
        /// The ball's velocity just before the impact.
        velocity_before: Vector32,
        /// The ball's velocity just after the impact.
        velocity_after: Vector32,
        /// If `other` is a ball, its velocity before and after the impact.
        other_velocities: Option<[Vector32; 2]>,
        /// The ball's [spin](crate::balls::BallSpin::velocity) just before the impact, or zero if it has none.
        spin_before: Vec3,
        /// The ball's spin just after the impact.
        spin_after: Vec3,
        /// If `other` is a ball, its spin before and after the impact.
        other_spins: Option<[Vec3; 2]>,
    }
}

impl Bounced {
    /// Of two balls, the one that was moving faster towards the other. In a bounce off a wall, the ball.
    pub fn striker(&self) -> Entity {
        let is_other = self
            .other_velocities
            .is_some_and(|it| (it[0] + self.velocity_before).dot(self.normal) > 0.0);
        if is_other { self.other } else { self.ball }
    }

    /// The wall or the ball that was hit: the entity that is not the [striker](Self::striker).
    pub fn struck(&self) -> Entity {
        if self.striker() == self.ball { self.other } else { self.ball }
    }
}

ball_event! {
    /// A ball began to touch a [`WallSensor`](crate::surfaces::WallSensor) or a sensor ball, or its centre entered a
    /// [`Zone`](crate::zones::Zone).
    ///
    /// The field `ball` is the ball that is *not* the sensor. So if your bullet is a sensor ball, `sensor` is the
    /// bullet and `ball` is the target. To handle shots, use [`ProjectileHit`], whose `ball` is always the projectile.
    SensorEntered {
        /// The sensor wall, zone or sensor ball. Of two sensor balls, this is the one that was spawned later.
        sensor: Entity,
        /// The ball's centre.
        position: Vector32,
        /// The ball's velocity.
        velocity: Vector32,
    }
}

ball_event! {
    /// A ball left a sensor, or one of the two was removed.
    SensorExited {
        /// The sensor, which may no longer exist.
        sensor: Entity,
        /// The ball's centre.
        position: Vector32,
        /// The ball's velocity.
        velocity: Vector32,
    }
}

ball_event! {
    /// A ball began to touch a wall or a solid ball, and one of the two has
    /// [`TouchEvents`](crate::surfaces::TouchEvents). In a bounce, this event comes just before [`Bounced`].
    TouchBegan {
        /// The wall or the other ball. Of two balls, this is the one that was spawned later.
        other: Entity,
        /// The contact point, on the surface of `other`.
        point: Vector32,
        /// The unit normal at the contact point, pointing towards the ball.
        normal: Vector32,
        /// The ball's velocity.
        velocity: Vector32,
    }
}

ball_event! {
    /// A touch that [`TouchBegan`] reported has ended: the two moved apart, or the other entity is gone.
    TouchEnded {
        /// The wall, or the other ball. It may no longer exist.
        other: Entity,
        /// The ball's centre.
        position: Vector32,
        /// The ball's velocity.
        velocity: Vector32,
    }
}

ball_event! {
    /// A [`Breakable`](crate::surfaces::Breakable) wall took its last hit. Observers run before the wall is despawned,
    /// and message readers run after. If the game itself removed the last hit, `ball` is [`Entity::PLACEHOLDER`].
    WallBroken {
        /// The wall.
        wall: Entity,
    }
}

ball_event! {
    /// A moving wall pressed a ball against another wall, and left it no room. The ball ignores the moving wall until
    /// it is clear of it.
    BallCrushed {
        /// The moving wall, or a ball that is [immovable](crate::balls::Ball::immovable()) or stuck.
        wall: Entity,
    }
}

ball_event! {
    /// A ball has overlapped another ball for two seconds, by more than a tenth of the smaller radius. Either they have
    /// no room, or their pile is beyond the limits given in the manual.
    ///
    /// The event is not sent again until the ball has been clear. It is also logged as a warning.
    BallSqueezed {
        /// A ball that `ball` overlaps.
        other: Entity,
    }
}

ball_event! {
    /// A ball used up its [budget](crate::plugins::BounceSettings::budget), and stayed at its last safe position for
    /// the rest of the step.
    BallStalled {
        /// The ball's centre.
        position: Vector32,
    }
}

ball_event! {
    /// A [`Zone`](crate::zones::Zone) took a ball out of play. The ball now has [`Captured`](crate::zones::Captured).
    BallCaptured {
        /// The zone.
        zone: Entity,
        /// The ball's centre.
        position: Vector32,
        /// The ball's velocity just before the capture.
        velocity: Vector32,
    }
}

ball_event! {
    /// A [`Projectile`](crate::balls::Projectile) hit something: a wall, a sensor, a hitbox, or a ball of any kind. The
    /// field `ball` is always the projectile.
    ///
    /// Every bullet that a [`Gun`](crate::guns::Gun) fires is a projectile. This event comes before any [`BallSpent`].
    ProjectileHit {
        /// The entity that was hit.
        other: Entity,
        /// The projectile's centre.
        position: Vector32,
        /// The projectile's velocity, after any bounce.
        velocity: Vector32,
    }
}

ball_event! {
    /// A [`Projectile`](crate::balls::Projectile) reached one of its limits, and is out of play. Observers run before
    /// the projectile is despawned, and message readers run after.
    BallSpent {
        /// The limit that was reached.
        cause: SpentBy,
        /// The wall or the ball that the projectile ended on, if any.
        other: Option<Entity>,
        /// The ball's centre.
        position: Vector32,
        /// The velocity that the ball had, after any bounce.
        velocity: Vector32,
    }
}

ball_event! {
    /// A ball went through a [`Portal`](crate::zones::Portal), or round a [`ScreenWrap`](crate::zones::ScreenWrap).
    BallTeleported {
        /// The wall that the ball went into.
        portal: Entity,
        /// The wall that the ball came out of. The event is not triggered on this wall.
        exit: Entity,
        /// Where the ball's centre went in.
        from: Vector32,
        /// Where the ball's centre came out.
        position: Vector32,
        /// The ball's velocity as it came out.
        velocity: Vector32,
    }
}

pub(crate) trait Addressed: Message + Copy + for<'a> Event<Trigger<'a>: Default> {
    fn to(self, entity: Entity) -> Self;
}

/// Defines an event of a [`Mechanism`](crate::mechanisms::Mechanism).
macro_rules! mechanism_event {
    ($(#[$about:meta])* $name:ident { $(#[$doc:meta])* $field:ident: $kind:ty }) => {
        $(#[$about])*
        ///
        /// The event is written as a message, and triggered on the mechanism.
        #[derive(Message, EntityEvent, Clone, Copy, Debug, PartialEq, Reflect)]
        #[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
        #[cfg_attr(not(dim3), type_path = "bevy_carom")]
        #[cfg_attr(dim3, type_path = "bevy_carom3d")]
        #[non_exhaustive]
        pub struct $name {
            /// The mechanism.
            pub entity: Entity,
            /// When the event happened, on the same clock as [`Bounced::time`].
            pub time: f64,
            $(#[$doc])*
            pub $field: $kind,
        }

        impl Addressed for $name {
            fn to(self, entity: Entity) -> Self {
                Self { entity, ..self }
            }
        }
    };
}

mechanism_event! {
    /// A mechanism reached one of its stops.
    StopReached {
        /// The mechanism's speed as it reached the stop. It is positive at the upper stop.
        speed: f32
    }
}

mechanism_event! {
    /// A hinge completed a full turn, in either direction. The turn counts from the last such event, or at first from a
    /// travel of zero.
    HingeTurned {
        /// The hinge's travel at that moment, in whole turns.
        turns: i32
    }
}

/// Any event of a ball or a mechanism, as a [`Snapshot`](crate::preview::Snapshot) returns it.
#[derive(Clone, Copy, Debug, PartialEq, Reflect)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(not(dim3), type_path = "bevy_carom")]
#[cfg_attr(dim3, type_path = "bevy_carom3d")]
#[non_exhaustive]
#[expect(missing_docs, reason = "each variant is the event of its name")]
pub enum SnapshotEvent {
    Bounced(Bounced),
    SensorEntered(SensorEntered),
    SensorExited(SensorExited),
    WallBroken(WallBroken),
    BallCrushed(BallCrushed),
    BallStalled(BallStalled),
    BallSqueezed(BallSqueezed),
    TouchBegan(TouchBegan),
    TouchEnded(TouchEnded),
    BallCaptured(BallCaptured),
    BallSpent(BallSpent),
    #[cfg_attr(dim3, doc(hidden))]
    BallTeleported(BallTeleported),
    ProjectileHit(ProjectileHit),
    #[cfg_attr(dim3, doc(hidden))]
    StopReached(StopReached),
    #[cfg_attr(dim3, doc(hidden))]
    HingeTurned(HingeTurned),
}

impl SnapshotEvent {
    /// The entities whose previews show this event. A mechanism's event has none, and all previews show it.
    pub(crate) fn balls(&self) -> Option<[Entity; 2]> {
        Some(match *self {
            Self::Bounced(Bounced { ball, other, .. })
            | Self::SensorEntered(SensorEntered { ball, sensor: other, .. })
            | Self::SensorExited(SensorExited { ball, sensor: other, .. })
            | Self::TouchBegan(TouchBegan { ball, other, .. })
            | Self::TouchEnded(TouchEnded { ball, other, .. })
            | Self::BallSqueezed(BallSqueezed { ball, other, .. }) => [ball, other],
            Self::WallBroken(WallBroken { ball, .. })
            | Self::BallCrushed(BallCrushed { ball, .. })
            | Self::BallStalled(BallStalled { ball, .. })
            | Self::BallCaptured(BallCaptured { ball, .. })
            | Self::BallSpent(BallSpent { ball, .. })
            | Self::BallTeleported(BallTeleported { ball, .. })
            | Self::ProjectileHit(ProjectileHit { ball, .. }) => [ball; 2],
            Self::StopReached(_) | Self::HingeTurned(_) => return None,
        })
    }

    /// Converts an event of a step that began at `start`. Returns `None` for faults and internal notes.
    #[inline]
    pub(crate) fn of(event: &Happened, start: f64) -> Option<Self> {
        let (ball, other) = (Entity::from_bits(event.ball), Entity::from_bits(event.other));
        let (entity, time, Happened { position, velocity, .. }) =
            (ball, start + event.time, *event);
        Some(match event.kind {
            EventKind::Impact(Impact {
                point,
                normal,
                velocities,
                other_velocities,
                spins,
                other_spins,
                ..
            }) => {
                let [velocity_before, velocity_after] = velocities;
                Self::Bounced(Bounced {
                    entity,
                    ball,
                    time,
                    other,
                    point,
                    normal,
                    velocity_before,
                    velocity_after,
                    other_velocities,
                    spin_before: spins[0],
                    spin_after: spins[1],
                    other_spins: other_velocities.map(|_| other_spins),
                })
            }
            EventKind::Entered => Self::SensorEntered(SensorEntered {
                entity,
                ball,
                time,
                sensor: other,
                position,
                velocity,
            }),
            EventKind::Exited => Self::SensorExited(SensorExited {
                entity,
                ball,
                time,
                sensor: other,
                position,
                velocity,
            }),
            EventKind::Broke => Self::WallBroken(WallBroken { entity, ball, time, wall: other }),
            EventKind::Crushed => {
                Self::BallCrushed(BallCrushed { entity, ball, time, wall: other })
            }
            EventKind::OutOfBudget => {
                Self::BallStalled(BallStalled { entity, ball, time, position })
            }
            EventKind::Squeezed => Self::BallSqueezed(BallSqueezed { entity, ball, time, other }),
            EventKind::TouchBegan { point, normal } => {
                Self::TouchBegan(TouchBegan { entity, ball, time, other, point, normal, velocity })
            }
            EventKind::TouchEnded => {
                Self::TouchEnded(TouchEnded { entity, ball, time, other, position, velocity })
            }
            EventKind::Captured => Self::BallCaptured(BallCaptured {
                entity,
                ball,
                time,
                zone: other,
                position,
                velocity,
            }),
            EventKind::Spent(cause) => {
                let other = (other != ball).then_some(other);
                Self::BallSpent(BallSpent { entity, ball, time, cause, other, position, velocity })
            }
            EventKind::Teleported { exit, from } => {
                let (portal, exit) = (other, Entity::from_bits(exit));
                Self::BallTeleported(BallTeleported {
                    entity,
                    ball,
                    time,
                    portal,
                    exit,
                    from,
                    position,
                    velocity,
                })
            }
            EventKind::Hit { .. } => {
                Self::ProjectileHit(ProjectileHit { entity, ball, time, other, position, velocity })
            }
            EventKind::Stopped(speed) => Self::StopReached(StopReached { entity, time, speed }),
            EventKind::Turned(turns) => Self::HingeTurned(HingeTurned { entity, time, turns }),
            EventKind::BadHook | EventKind::Looped | EventKind::Damaged(_) => return None,
        })
    }
}

pub(crate) fn register(app: &mut App) {
    app.add_message::<Bounced>()
        .add_message::<SensorEntered>()
        .add_message::<SensorExited>()
        .add_message::<WallBroken>()
        .add_message::<BallCrushed>()
        .add_message::<BallStalled>()
        .add_message::<BallSqueezed>()
        .add_message::<TouchBegan>()
        .add_message::<TouchEnded>()
        .add_message::<BallCaptured>()
        .add_message::<BallSpent>()
        .add_message::<ProjectileHit>()
        .add_message::<StopReached>()
        .add_message::<HingeTurned>()
        .add_message::<BallTeleported>();
}

/// Sends the sorted events of a step that began at `start`. Returns the count of impacts.
pub(crate) fn send(world: &mut World, events: &[Happened], start: f64) -> usize {
    let bounces = events.iter().filter_map(|event| match SnapshotEvent::of(event, start) {
        Some(SnapshotEvent::Bounced(bounce)) => Some(bounce),
        _ => None,
    });
    let impacts = world.write_message_batch(bounces).map_or(0, |written| written.len());
    let impacts_are_observed = is_observed::<Bounced>(world);
    for event in events
        .iter()
        .filter(|event| impacts_are_observed || !matches!(event.kind, EventKind::Impact(_)))
    {
        let both = [event.ball, event.other].map(Entity::from_bits);
        match SnapshotEvent::of(event, start) {
            Some(SnapshotEvent::Bounced(event)) => trigger(world, event, both),
            Some(SnapshotEvent::SensorEntered(event)) => tell(world, event, both),
            Some(SnapshotEvent::SensorExited(event)) => tell(world, event, both),
            Some(SnapshotEvent::WallBroken(event)) => tell(world, event, both),
            Some(SnapshotEvent::BallCrushed(event)) => tell(world, event, both),
            Some(SnapshotEvent::BallStalled(event)) => tell(world, event, both),
            Some(SnapshotEvent::BallSqueezed(event)) => tell(world, event, both),
            Some(SnapshotEvent::TouchBegan(event)) => tell(world, event, both),
            Some(SnapshotEvent::TouchEnded(event)) => tell(world, event, both),
            Some(SnapshotEvent::BallCaptured(event)) => tell(world, event, both),
            Some(SnapshotEvent::BallSpent(event)) => tell(world, event, both),
            Some(SnapshotEvent::BallTeleported(event)) => tell(world, event, both),
            Some(SnapshotEvent::ProjectileHit(event)) => tell(world, event, both),
            Some(SnapshotEvent::StopReached(event)) => tell(world, event, both),
            Some(SnapshotEvent::HingeTurned(event)) => tell(world, event, both),
            None => {}
        }
    }
    impacts
}

fn is_observed<E: Event>(world: &World) -> bool {
    world.event_key::<E>().is_some_and(|key| world.observers().try_get_observers(key).is_some())
}

pub(crate) fn tell<E: Addressed>(world: &mut World, event: E, both: [Entity; 2]) {
    world.write_message(event);
    if is_observed::<E>(world) {
        trigger(world, event, both);
    }
}

fn trigger<E: Addressed>(world: &mut World, event: E, [ball, other]: [Entity; 2]) {
    if ball != Entity::PLACEHOLDER {
        world.trigger(event.to(ball));
    }
    if other != ball {
        let chunk = world.get_entity(other).ok().filter(EntityRef::contains::<GroundChunk>);
        let ground = chunk.and_then(|chunk| chunk.get::<ChildOf>()).map(ChildOf::parent);
        [other].into_iter().chain(ground).for_each(|entity| world.trigger(event.to(entity)));
    }
    // Flush, so that an entity that an observer despawns is gone before the next event.
    world.flush();
}
