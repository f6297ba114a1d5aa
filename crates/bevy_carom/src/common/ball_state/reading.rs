//! Deserializes a saved [`BallState`].

use core::fmt;

use serde::de::value::{MapAccessDeserializer, SeqAccessDeserializer};
use serde::de::{MapAccess, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer};

use super::BallState;
#[cfg(not(dim3))]
use super::migration::AnyVersion;
use super::saved::Saved;
// The 3D format has only one version.
#[cfg(dim3)]
use super::saved::Saved as AnyVersion;

impl<'de> Deserialize<'de> for BallState {
    fn deserialize<D: Deserializer<'de>>(reader: D) -> Result<Self, D::Error> {
        let fields = &["version", "translation", "position", "velocity", "remainder", "facts"];
        reader.deserialize_struct("BallState", fields, Reader)
    }
}

struct Reader;

impl<'de> Visitor<'de> for Reader {
    type Value = BallState;

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("a saved BallState")
    }

    fn visit_map<A: MapAccess<'de>>(self, named: A) -> Result<BallState, A::Error> {
        AnyVersion::deserialize(MapAccessDeserializer::new(named)).map(BallState::from)
    }

    /// A binary format has no field names, so the data must begin with its version.
    fn visit_seq<A: SeqAccess<'de>>(self, in_order: A) -> Result<BallState, A::Error> {
        Saved::deserialize(SeqAccessDeserializer::new(in_order)).map(BallState::from)
    }
}

#[cfg(all(test, not(dim3)))]
mod tests {
    use bevy_ecs::entity::Entity;
    use bevy_math::vec2;
    use carom_sim::body::Link;
    use carom_sim::body::Relation::*;

    use super::*;
    use crate::common::ball_state::Tie;

    /// A state with every kind of link, and the text that 0.2 wrote for it.
    fn full() -> (BallState, String) {
        let links = [
            (Support, 0, [0.0; 3]),
            (InSensor, 0, [0.0; 3]),
            (InSensor, 1, [0.0; 3]),
            (Through, 0, [0.5, 0.0, 0.0]),
            (Overlap, 0, [0.0; 3]),
            (Load, 9, [980.0, -3.0, 0.25]),
            (Jam, 0, [0.0; 3]),
            (Yield, 0, [1.5, 0.0, 0.0]),
            (Sunk, 0, [0.75, 0.0, 0.0]),
            (Hit, 0, [0.0; 3]),
            (Touch, 0, [0.0; 3]),
            (Touch, 1, [0.0; 3]),
            (InPortal, 0, [0.0; 3]),
            (Pass, 0, [0.0; 3]),
        ];
        let (mut ties, mut text) = (Vec::new(), String::new());
        for (index, (relation, part, [force, friction, resistance])) in (1..).zip(links) {
            let other = Entity::from_raw_u32(index).unwrap();
            ties.push(Tie { other, relation, part, force, friction, resistance });
            text += &format!(
                "(other: {}, relation: {relation:?}, part: {part}, force: {force:?}, friction: {friction:?}, resistance: {resistance:?}),",
                other.to_bits()
            );
        }
        let state = BallState {
            drawn: vec2(1.0, 2.0),
            left_with: vec2(3.0, 4.0),
            placed: true,
            at_rest: true,
            in_island: true,
            is_out: true,
            links: ties,
            ..BallState::default()
        };
        let text = format!(
            "(drawn: (1.0, 2.0), placed: true, at_rest: true, heaped: true, links: [{text}], left_with: (3.0, 4.0), steered: 5.0, is_out: true)"
        );
        (state, text)
    }

    fn assert_same(found: BallState, wanted: &BallState) {
        assert_eq!(format!("{found:?}"), format!("{wanted:?}"));
    }

    #[test]
    fn state_of_version_0_2_opens_whole() {
        let (state, text) = full();
        assert_same(ron::from_str(&text).unwrap(), &state);
    }

    #[test]
    fn state_comes_back_whole_from_text_and_from_bytes() {
        let (left_at, remainder) = (vec2(6.0, 7.0), vec2(1e-7, -2e-7));
        let full = BallState { left_at, remainder, flows: Some(0.5), was_child: true, ..full().0 };
        for state in [full, BallState::default(), BallState::fired_by(Entity::PLACEHOLDER)] {
            assert_same(ron::from_str(&ron::to_string(&state).unwrap()).unwrap(), &state);
            assert_same(
                serde_json::from_value(serde_json::to_value(&state).unwrap()).unwrap(),
                &state,
            );
            assert_same(
                postcard::from_bytes(&postcard::to_stdvec(&state).unwrap()).unwrap(),
                &state,
            );
        }
    }

    #[test]
    fn overlap_keeps_which_ball_is_the_sensor() {
        let text = "(version:3,translation:(0.0,0.0),position:(0.0,0.0),velocity:(0.0,0.0),remainder:(0.0,0.0),facts:[InsideBall(7),EnteredBy(8)])";
        let mut state: BallState = ron::from_str(text).unwrap();
        assert_eq!(ron::to_string(&state).unwrap(), text);
        let roles = [(7, Link::GUEST), (8, Link::HOST)];
        let links = roles.map(|(bits, part)| (Entity::from_bits(bits), Overlap, part));
        assert_eq!(state.take_reported(), links);
    }

    #[test]
    fn later_version_and_spoilt_entity_are_refused_by_name() {
        let error = |text: &str| ron::from_str::<BallState>(text).unwrap_err().to_string();
        assert!(error("(version: 4, wings: 2)").contains("saved in version 4"));
        assert!(error("(version: 3, facts: [Inside(0)])").contains("0 is not a valid entity"));
    }
}
