//! Reads a [`BallState`] of any version, from a file that names its fields.

use carom_sim::body::Relation;
use serde::Deserialize;

use super::saved::{Fact, Other, Saved, Version};
use super::{BallState, Tie};

/// The fields of every version. Carom 0.1 and 0.2 wrote no version number, and saved the solver's own state.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct AnyVersion {
    version: Version,
    #[serde(alias = "drawn")]
    translation: [f32; 2],
    #[serde(alias = "left_at")]
    position: [f32; 2],
    #[serde(alias = "left_with")]
    velocity: [f32; 2],
    remainder: [f32; 2],
    facts: Vec<Fact>,
    // The remaining fields occur only in files with no version.
    placed: bool,
    at_rest: bool,
    heaped: bool,
    flows: Option<f32>,
    /// Carom 0.2's progress in guessing that the game steered the ball. Ignored, since `BallWalker` marks such balls.
    #[serde(rename = "steered")]
    _steered: f32,
    is_out: bool,
    links: Vec<OldLink>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct OldLink {
    other: Other,
    #[serde(with = "OldRelation")]
    relation: Relation,
    part: u16,
    force: f32,
    #[serde(default)]
    friction: f32,
    #[serde(default)]
    resistance: f32,
}

/// The variant names in files with no version.
#[derive(Deserialize)]
#[serde(remote = "Relation")]
enum OldRelation {
    Support,
    InSensor,
    Through,
    Overlap,
    Load,
    Jam,
    Yield,
    Sunk,
    Hit,
    Touch,
    InPortal,
    Pass,
}

impl From<AnyVersion> for BallState {
    fn from(file: AnyVersion) -> Self {
        let AnyVersion { version, translation, position, velocity, remainder, facts, .. } = file;
        let state =
            Self::from(Saved { version, translation, position, velocity, remainder, facts });
        if version != Version::default() {
            return state;
        }
        let AnyVersion { placed, at_rest, heaped: in_island, flows, is_out, .. } = file;
        let tie = |OldLink { other, relation, part, force, friction, resistance }: OldLink| Tie {
            part,
            force,
            friction,
            resistance,
            ..Tie::new(other.0, relation)
        };
        let links = file.links.into_iter().map(tie).collect();
        Self { placed, at_rest, in_island, flows, is_out, links, ..state }
    }
}
