//! The input format.

#![allow(dead_code, reason = "the plane and space each read only their own keys")]

use bevy_math::DVec3;
use serde::Deserialize;
use serde::de::IgnoredAny;

use super::AXES;
use super::numbers::{Count, NonNegative, Point, Positive, Rate, Real};

#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Scenario {
    #[serde(rename = "about")]
    _about: IgnoredAny,
    #[serde(rename = "expect")]
    _expect: IgnoredAny,
    #[serde(rename = "dimensions")]
    _dimensions: IgnoredAny,
    pub hz: Option<Rate>,
    pub steps: Count,
    pub gravity: Point,
    pub cloth: Option<ClothSpec>,
    pub preview: bool,
    pub walls: Vec<WallSpec>,
    pub balls: Vec<BallSpec>,
    pub attractors: Vec<AttractorSpec>,
    pub tethers: Vec<TetherSpec>,
    pub rays: Vec<RaySpec>,
    pub shots: Vec<ShotSpec>,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct WallSpec {
    pub segment: Option<[Point; 2]>,
    pub polyline: Option<Vec<Point>>,
    pub arc: Option<ArcSpec>,
    #[serde(rename = "box")]
    pub rectangle: Option<[NonNegative; AXES]>,
    pub circle: Option<NonNegative>,
    pub polygon: Option<Vec<Point>>,
    pub capsule: Option<CapsuleSpec>,
    pub sphere: Option<NonNegative>,
    pub cylinder: Option<CylinderSpec>,
    pub mesh: Option<MeshSpec>,
    pub at: Point,
    pub angle: Real,
    pub rotation: Option<[Real; 4]>,
    pub scale: Option<Point>,
    pub restitution: Option<NonNegative>,
    pub friction: NonNegative,
    pub hollow: bool,
    pub one_way: bool,
    pub sensor: bool,
    pub breaks: bool,
    pub velocity: Point,
    pub spin: SpinSpec,
    pub belt: Real,
    pub height: Real,
    pub grow: Point,
    pub drive: Option<DriveSpec>,
    pub zone: Option<ZoneSpec>,
    pub layer: Option<Layer>,
    pub portal: Option<Count>,
    pub hinge: Option<MechanismSpec>,
    pub slider: Option<MechanismSpec>,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct MechanismSpec {
    pub inertia: Option<Positive>,
    pub mass: Option<Positive>,
    pub axis: Option<Point>,
    pub speed: Real,
    pub stops: Option<[Real; 2]>,
    pub spring: NonNegative,
    pub rest: Real,
    pub damping: NonNegative,
    pub drag: NonNegative,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct TetherSpec {
    pub ball: Count,
    pub length: Positive,
    pub to: Option<Point>,
    pub other_ball: Option<Count>,
    #[serde(default)]
    pub rod: bool,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct DriveSpec {
    pub to: Option<Point>,
    pub speed: Option<NonNegative>,
    pub spin: Option<SpinSpec>,
    pub axis: Option<Point>,
    pub to_angle: Option<Real>,
    pub rate: Option<NonNegative>,
    pub acceleration: Option<Positive>,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct ZoneSpec {
    pub acceleration: Point,
    pub drag: Option<NonNegative>,
    pub damping: Option<NonNegative>,
    pub captures: Option<NonNegative>,
    pub layer: Option<Layer>,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct AttractorSpec {
    pub at: Point,
    pub strength: f32,
}

#[derive(Clone, Copy, Debug, Default, Deserialize)]
#[serde(try_from = "u32")]
pub struct Layer(pub u32);

impl TryFrom<u32> for Layer {
    type Error = &'static str;

    fn try_from(number: u32) -> Result<Self, Self::Error> {
        (number < u32::BITS).then_some(Self(number)).ok_or("expected a layer from 0 to 31")
    }
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ArcSpec {
    pub radius: NonNegative,
    pub from: Real,
    pub to: Real,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct CapsuleSpec {
    pub ends: [Point; 2],
    pub radius: NonNegative,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct BallSpec {
    pub at: Point,
    #[serde(default)]
    pub velocity: Point,
    pub radius: Option<NonNegative>,
    pub restitution: Option<NonNegative>,
    pub mass: Option<Positive>,
    pub gravity_scale: Option<Real>,
    #[serde(default)]
    pub drag: NonNegative,
    #[serde(default)]
    pub solid: bool,
    #[serde(default)]
    pub immovable: bool,
    pub seeks: Option<SeekSpec>,
    pub spin: Option<SpinSpec>,
    pub inertia: Option<Positive>,
    #[serde(default)]
    pub friction: NonNegative,
    #[serde(default)]
    pub damping: NonNegative,
    #[serde(default)]
    pub layer: Layer,
    #[serde(default)]
    pub sensor: bool,
    pub bounces: Option<Count>,
    pub pierces: Option<Count>,
    pub life: Option<NonNegative>,
}

#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(untagged, expecting = "expected a number or [x, y, z], within ±1e9")]
pub enum SpinSpec {
    Plane(Real),
    Space([Real; 3]),
}

impl Default for SpinSpec {
    fn default() -> Self {
        Self::Plane(Real(0.0))
    }
}

impl SpinSpec {
    pub fn degrees(self) -> DVec3 {
        match self {
            Self::Plane(z) => DVec3::new(0.0, 0.0, z.0),
            Self::Space(all) => all.map(|part| part.0).into(),
        }
    }
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct CylinderSpec {
    pub radius: NonNegative,
    pub height: NonNegative,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct MeshSpec {
    pub points: Vec<Point>,
    pub triangles: Vec<[Count; 3]>,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ClothSpec {
    pub gravity: NonNegative,
    pub slide: NonNegative,
    pub roll: NonNegative,
    pub spin_drag: NonNegative,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct SeekSpec {
    pub to: Point,
    pub speed: NonNegative,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct RaySpec {
    pub from: Point,
    pub to: Point,
    #[serde(default)]
    pub radius: NonNegative,
    #[serde(default)]
    pub bounces: Count,
    #[serde(default)]
    pub pierce: bool,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ShotSpec {
    pub from: Point,
    pub speed: NonNegative,
    pub target: Count,
    #[serde(default)]
    pub carrier: Point,
    #[serde(default)]
    pub falls: bool,
    #[serde(default)]
    pub arc: Trajectory,
    #[serde(default)]
    pub delay: NonNegative,
    #[serde(default)]
    pub radius: NonNegative,
    #[serde(default)]
    pub damping: NonNegative,
    pub banks: Option<Count>,
}

#[derive(Clone, Copy, Debug, Default, Deserialize, PartialEq, Eq)]
#[serde(rename_all = "lowercase")]
pub enum Trajectory {
    #[default]
    Low,
    High,
}

impl Scenario {
    /// The name of the first key of a wall for which a test holds.
    pub fn first_wall_with<const N: usize>(
        &self,
        tests: impl Fn(&WallSpec) -> [(&'static str, bool); N],
    ) -> Option<String> {
        self.walls.iter().enumerate().find_map(|(index, wall)| {
            let (key, _) = tests(wall).into_iter().find(|test| test.1)?;
            Some(format!("walls[{index}].{key}"))
        })
    }
}
