//! A ball as the caller stores it between steps.

use bevy_math::{DVec2, Vec2};
use bevy_reflect::Reflect;
use smallvec::SmallVec;

use crate::tolerance::LIMIT;
use crate::{Key, Layers};

/// How a ball meets other balls. Two balls meet only if neither is `Ghost`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Reflect)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[type_path = "bevy_carom"]
#[non_exhaustive]
pub enum BallKind {
    /// It meets walls only. This is the cheapest kind.
    #[default]
    Ghost,
    /// It strikes other solid balls.
    Solid,
    /// It reports touching solid and sensor balls, and bounces off neither.
    Sensor,
}

/// A rule for a ball's speed, applied after each impact and at both ends of each step.
#[derive(Clone, Copy, Debug, Default, PartialEq, Reflect)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[type_path = "bevy_carom"]
#[non_exhaustive]
pub enum SpeedRule {
    /// Any speed.
    #[default]
    Free,
    /// Always this speed, unless the ball stands still.
    Constant(f32),
    /// No more than this speed.
    AtMost(f32),
}

impl SpeedRule {
    #[inline]
    pub(crate) fn apply(self, velocity: DVec2) -> DVec2 {
        let (least, most) = match self {
            Self::Free => return velocity,
            Self::Constant(speed) => (speed, speed),
            Self::AtMost(speed) => (0.0, speed),
        };
        let speed = velocity.length();
        if speed > 0.0 {
            velocity * (speed.clamp(least.into(), most.into()) / speed)
        } else {
            velocity
        }
    }
}

/// All about a ball that a step does not change.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Properties {
    pub radius: f32,
    pub mass: f32,
    pub restitution: f32,
    pub drag: f32,
    /// Gravity included.
    pub acceleration: Vec2,
    pub layers: Layers,
    pub speed: SpeedRule,
    pub least_angle: f32,
    pub kind: BallKind,
    pub clings: bool,
}

impl Properties {
    /// Whether free flight depends on the length of a step.
    pub(crate) fn depends_on_steps(&self) -> bool {
        let (pulled, dragged) = (self.acceleration != Vec2::ZERO, self.drag > 0.0);
        (pulled && dragged) || (self.speed != SpeedRule::Free && (pulled || dragged))
    }

    /// Applies the ball's own rules to the velocity with which it leaves a surface.
    pub(crate) fn after_impact(&self, velocity: DVec2, normal: DVec2) -> DVec2 {
        let mut velocity = self.speed.apply(velocity);
        if self.least_angle > 0.0 {
            let angle = f64::from(self.least_angle).min(core::f64::consts::FRAC_PI_2);
            let least = crate::geometry::direction(angle) * velocity.length();
            if velocity.y.abs() < least.y {
                let up = if velocity.y == 0.0 { normal.y } else { velocity.y };
                velocity = DVec2::new(
                    least.x.copysign(velocity.x),
                    if up < 0.0 { -least.y } else { least.y },
                );
            }
        }
        within_limit(velocity)
    }
}

/// Restitution above 1, or a kick, can add speed without end.
#[inline]
pub(crate) fn within_limit(velocity: DVec2) -> DVec2 {
    let most = f64::from(LIMIT);
    if velocity.length_squared() > most * most { velocity.clamp_length_max(most) } else { velocity }
}

/// What a ball has to do with another thing. These names are in saved scenes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Reflect)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[type_path = "bevy_carom"]
pub enum Relation {
    /// A wall holds the ball.
    Support,
    /// The ball is in a sensor wall.
    InSensor,
    /// The ball ignores a wall until it is clear.
    Through,
    /// The ball overlaps another, and one of the two is a sensor.
    Overlap,
    /// In a heap, a wall or a ball bears this one's weight.
    Load,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Link {
    pub other: Key,
    pub relation: Relation,
    /// Tells apart the loads on one wall.
    pub part: u16,
    /// The force of a load, from which the next solve starts.
    pub force: f32,
}

impl Link {
    pub(crate) fn new(other: Key, relation: Relation) -> Self {
        Self { other, relation, part: 0, force: 0.0 }
    }
}

/// Where a stuck ball sits, in its wall's own frame.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Anchor {
    pub wall: Key,
    pub offset: Vec2,
}

/// All that a ball carries from one step to the next.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct State<Links = SmallVec<[Link; 2]>> {
    pub position: Vec2,
    pub velocity: Vec2,
    pub links: Links,
    pub anchor: Option<Anchor>,
    pub heaped: bool,
    pub at_rest: bool,
}

impl<Links> State<Links> {
    #[inline]
    pub fn with_links<Other>(&self, links: Other) -> State<Other> {
        let Self { position, velocity, anchor, heaped, at_rest, .. } = *self;
        State { position, velocity, links, anchor, heaped, at_rest }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Ball {
    pub key: Key,
    /// Breaks ties.
    pub order: u64,
    pub properties: Properties,
    pub state: State,
    /// Whether to record the legs of its path.
    pub traced: bool,
}
