//! A ground's chunks as a list of pairs, since JSON's keys can only be text. 0.2 saved them as a map.

use core::fmt;

use bevy_math::IVec2;
use bevy_platform::collections::HashMap;
use carom_sim::shape::Contour;
use serde::de::value::{MapAccessDeserializer, SeqAccessDeserializer};
use serde::de::{MapAccess, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer, Serializer};

type Chunks = HashMap<IVec2, Vec<Contour>>;

pub fn serialize<S: Serializer>(chunks: &Chunks, serializer: S) -> Result<S::Ok, S::Error> {
    let mut pairs = Vec::from_iter(chunks);
    pairs.sort_unstable_by_key(|(chunk, _)| chunk.to_array());
    serializer.collect_seq(pairs)
}

pub fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Chunks, D::Error> {
    // A binary format does not describe its data, and writes a map in the same way as a list.
    if deserializer.is_human_readable() {
        deserializer.deserialize_any(ListOrMap)
    } else {
        deserializer.deserialize_seq(ListOrMap)
    }
}

struct ListOrMap;

impl<'de> Visitor<'de> for ListOrMap {
    type Value = Chunks;

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("the chunks of a ground")
    }

    fn visit_seq<A: SeqAccess<'de>>(self, list: A) -> Result<Chunks, A::Error> {
        Vec::<(IVec2, Vec<Contour>)>::deserialize(SeqAccessDeserializer::new(list))
            .map(Chunks::from_iter)
    }

    fn visit_map<A: MapAccess<'de>>(self, map: A) -> Result<Chunks, A::Error> {
        Chunks::deserialize(MapAccessDeserializer::new(map))
    }
}
