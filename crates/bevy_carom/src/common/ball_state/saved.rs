//! The saved format of a [`BallState`]. It has a version number, so `BallState` itself is free to change.
//!
//! It holds four vectors and a list of facts about the ball. The list is empty for a ball in flight. To save a new kind
//! of fact, add a variant at the end of [`Fact`]. That needs no new version.

use bevy_ecs::entity::Entity;
use carom_sim::body::{Link, Relation};
use serde::de::Error;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::{BallState, Tie};
use crate::dimension::{AXES, Angular32};

/// Files with no version were written by 0.1 and 0.2.
const VERSION: u32 = 3;

#[derive(Serialize, Deserialize)]
#[serde(rename = "BallState", deny_unknown_fields)]
pub(super) struct Saved {
    pub version: Version,
    /// The translation, the position and the velocity that Carom last wrote. Any difference from these is an edit by
    /// the game.
    pub translation: [f32; AXES],
    pub position: [f32; AXES],
    pub velocity: [f32; AXES],
    /// The part of the position that was lost in rounding to `f32`.
    pub remainder: [f32; AXES],
    pub facts: Vec<Fact>,
}

/// Rejects a later version at once, before its unknown fields can give a less helpful error.
#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
#[serde(transparent)]
pub(super) struct Version(#[serde(deserialize_with = "known_version")] u32);

fn known_version<'de, D: Deserializer<'de>>(reader: D) -> Result<u32, D::Error> {
    match u32::deserialize(reader)? {
        VERSION => Ok(VERSION),
        other => Err(D::Error::custom(format_args!(
            "this BallState was saved in version {other} of its format, and this Carom reads version {VERSION} and older"
        ))),
    }
}

/// One saved fact about a ball. Distances, forces and speeds are in world units.
#[derive(Serialize, Deserialize)]
pub(super) enum Fact {
    NotYetStepped,
    AtRest,
    OutOfPlay,
    /// The ball's translation is in a parent's frame.
    UnderParent,
    InPile,
    Flowing {
        idle_seconds: f32,
    },
    SupportedBy(Other),
    /// `forces` are the normal force, the friction and the rolling resistance.
    Load {
        on: Other,
        surface: u16,
        forces: (f32, Angular32, Angular32),
    },
    JammedWith(Other),
    SunkIn {
        ball: Other,
        seconds: f32,
    },
    Inside(Other),
    /// The ball is inside this zone, which cannot capture it until it has left.
    SparedBy(Other),
    InPortal(Other),
    /// An overlap from 0.2, which did not save which of the two balls is the sensor.
    Overlaps(Other),
    TouchesWall(Other),
    TouchesBall(Other),
    /// The ball has been counted as a hit on this wall, and still touches it.
    HasHit(Other),
    /// In this variant and the next two, the ball ignores the other entity until it is clear of it, by `gap` if there
    /// is one.
    PassesWall {
        wall: Other,
        gap: f32,
    },
    CrushedBy {
        ball: Other,
        gap: f32,
    },
    PassesBall(Other),
    /// The ball is a bullet that is aimed at this target, and has not hit it yet.
    AimedAt(Other),
    /// The ball is in this sensor ball.
    InsideBall(Other),
    /// The ball is a sensor, and this ball is in it.
    EnteredBy(Other),
}

/// An entity, saved as its bits, as Bevy does.
#[derive(Clone, Copy, Serialize, Deserialize)]
#[serde(into = "u64", try_from = "u64")]
pub(super) struct Other(pub Entity);

impl From<Other> for u64 {
    fn from(other: Other) -> Self {
        other.0.to_bits()
    }
}

impl TryFrom<u64> for Other {
    type Error = String;

    fn try_from(bits: u64) -> Result<Self, String> {
        Entity::try_from_bits(bits).map(Self).ok_or_else(|| format!("{bits} is not a valid entity"))
    }
}

impl Fact {
    fn of(&Tie { other, relation, part, force, friction, resistance }: &Tie) -> Self {
        let other = Other(other);
        match relation {
            Relation::Support => Self::SupportedBy(other),
            Relation::Load => {
                Self::Load { on: other, surface: part, forces: (force, friction, resistance) }
            }
            Relation::Jam => Self::JammedWith(other),
            Relation::Sunk => Self::SunkIn { ball: other, seconds: force },
            Relation::InSensor if part == 0 => Self::Inside(other),
            Relation::InSensor => Self::SparedBy(other),
            Relation::InPortal => Self::InPortal(other),
            Relation::Overlap if part == Link::GUEST => Self::InsideBall(other),
            Relation::Overlap if part == Link::HOST => Self::EnteredBy(other),
            Relation::Overlap => Self::Overlaps(other),
            Relation::Touch if part == 0 => Self::TouchesWall(other),
            Relation::Touch => Self::TouchesBall(other),
            Relation::Hit => Self::HasHit(other),
            Relation::Through => Self::PassesWall { wall: other, gap: force },
            Relation::Yield => Self::CrushedBy { ball: other, gap: force },
            Relation::Pass => Self::PassesBall(other),
            Relation::Aimed => Self::AimedAt(other),
        }
    }

    fn add_to(self, state: &mut BallState) {
        let tie = |Other(other): Other, relation: Relation| Tie::new(other, relation);
        let tie = match self {
            Self::NotYetStepped => return state.placed = false,
            Self::AtRest => return state.at_rest = true,
            Self::OutOfPlay => return state.is_out = true,
            Self::UnderParent => return state.was_child = true,
            Self::InPile => return state.in_island = true,
            Self::Flowing { idle_seconds } => return state.flows = Some(idle_seconds),
            Self::SupportedBy(wall) => tie(wall, Relation::Support),
            Self::Load { on, surface: part, forces: (force, friction, resistance) } => {
                Tie { part, force, friction, resistance, ..tie(on, Relation::Load) }
            }
            Self::JammedWith(ball) => tie(ball, Relation::Jam),
            Self::SunkIn { ball, seconds } => Tie { force: seconds, ..tie(ball, Relation::Sunk) },
            Self::Inside(sensor) => tie(sensor, Relation::InSensor),
            Self::SparedBy(zone) => Tie { part: 1, ..tie(zone, Relation::InSensor) },
            Self::InPortal(portal) => tie(portal, Relation::InPortal),
            Self::Overlaps(ball) => tie(ball, Relation::Overlap),
            Self::TouchesWall(wall) => tie(wall, Relation::Touch),
            Self::TouchesBall(ball) => Tie { part: 1, ..tie(ball, Relation::Touch) },
            Self::HasHit(wall) => tie(wall, Relation::Hit),
            Self::PassesWall { wall, gap } => Tie { force: gap, ..tie(wall, Relation::Through) },
            Self::CrushedBy { ball, gap } => Tie { force: gap, ..tie(ball, Relation::Yield) },
            Self::PassesBall(ball) => tie(ball, Relation::Pass),
            Self::AimedAt(target) => tie(target, Relation::Aimed),
            Self::InsideBall(sensor) => Tie { part: Link::GUEST, ..tie(sensor, Relation::Overlap) },
            Self::EnteredBy(ball) => Tie { part: Link::HOST, ..tie(ball, Relation::Overlap) },
        };
        state.links.push(tie);
    }
}

impl From<Saved> for BallState {
    fn from(saved: Saved) -> Self {
        let mut state = Self {
            drawn: saved.translation.into(),
            left_at: saved.position.into(),
            left_with: saved.velocity.into(),
            remainder: saved.remainder.into(),
            placed: true,
            ..Self::default()
        };
        saved.facts.into_iter().for_each(|fact| fact.add_to(&mut state));
        state
    }
}

impl Serialize for BallState {
    fn serialize<S: Serializer>(&self, writer: S) -> Result<S::Ok, S::Error> {
        let own = [
            (!self.placed).then_some(Fact::NotYetStepped),
            self.at_rest.then_some(Fact::AtRest),
            self.is_out.then_some(Fact::OutOfPlay),
            self.was_child.then_some(Fact::UnderParent),
            self.in_island.then_some(Fact::InPile),
            self.flows.map(|idle_seconds| Fact::Flowing { idle_seconds }),
        ];
        let saved = Saved {
            version: Version(VERSION),
            translation: self.drawn.into(),
            position: self.left_at.into(),
            velocity: self.left_with.into(),
            remainder: self.remainder.into(),
            facts: own.into_iter().flatten().chain(self.links.iter().map(Fact::of)).collect(),
        };
        saved.serialize(writer)
    }
}
