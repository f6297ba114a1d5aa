//! The output format.

use serde::Serialize;

/// Printed as f64, so that a reader gets the exact f32 value and not its shortest name.
pub type Coordinates = Vec<f64>;

pub fn coordinates<const N: usize>(vector: impl AsRef<[f32; N]>) -> Coordinates {
    vector.as_ref().map(f64::from).into()
}

/// What became of a scenario.
#[derive(Debug, Default, Serialize)]
pub struct Outcome {
    pub(crate) balls: Vec<BallOutcome>,
    pub(crate) walls: Vec<WallOutcome>,
    pub(crate) energy: f64,
    pub(crate) overlap: f64,
    pub(crate) impact_count: u64,
    pub(crate) impacts: Vec<ImpactOutcome>,
    pub(crate) crossings: Vec<Crossing>,
    pub(crate) rays: Vec<RayOutcome>,
    pub(crate) shots: Vec<Option<ShotOutcome>>,
}

#[derive(Debug, Serialize)]
pub struct BallOutcome {
    pub at: Coordinates,
    pub velocity: Coordinates,
    pub speed: f64,
    pub spin: [f64; 3],
    pub low: Coordinates,
    pub high: Coordinates,
    pub at_rest: bool,
    pub gone: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub previewed: Option<Coordinates>,
}

#[derive(Debug, Serialize)]
pub struct WallOutcome {
    pub travel: f64,
    pub speed: f64,
}

#[derive(Debug, Serialize)]
pub struct ImpactOutcome {
    pub time: f64,
    pub ball: usize,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub wall: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub other_ball: Option<usize>,
    pub point: Coordinates,
    pub normal: Coordinates,
}

#[derive(Debug, Serialize)]
pub struct Crossing {
    pub time: f64,
    pub ball: usize,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub wall: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub other_ball: Option<usize>,
}

#[derive(Debug, Serialize)]
pub struct RayOutcome {
    pub count: usize,
    pub hits: Vec<HitOutcome>,
}

#[derive(Debug, Serialize)]
pub struct HitOutcome {
    pub wall: usize,
    pub distance: f64,
    pub point: Coordinates,
    pub normal: Coordinates,
}

#[derive(Debug, Serialize)]
pub struct ShotOutcome {
    pub velocity: Coordinates,
    pub time: f64,
    pub point: Coordinates,
}
