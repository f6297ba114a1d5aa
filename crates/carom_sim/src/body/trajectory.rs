//! Where a ball is going, within a step.

use crate::dimension::Vector;
use crate::geometry::Parabola;
use crate::walls::SurfaceId;

/// A ball's present leg: a parabola from `time` until `due`.
#[derive(Clone, Copy, Debug)]
#[repr(C)] // What a neighbour reads comes first, to share cache lines.
pub(crate) struct Trajectory {
    pub path: Parabola,
    pub time: f64,
    pub due: f64,
    /// The radius used for collisions. For a point, this is larger than the ball's own radius.
    pub radius: f64,
    /// The linear slop: the ball touches anything within this distance.
    pub slop: f64,
    /// Counts the changes of leg, so that the scheduler can detect an outdated prediction.
    pub version: u32,
    /// The leg ends by touching something.
    pub strikes: bool,
    /// No wall is near the leg.
    pub in_the_open: bool,
    /// The curved or rotating surface that the ball follows. `path` then only approximates the motion.
    pub ride: Option<SurfaceId>,
    /// The ball goes round that surface by the law of motion on an arc.
    pub orbits: bool,
}

impl Trajectory {
    /// At the start of a step, with no leg planned.
    #[inline]
    pub fn new(position: Vector, velocity: Vector, radius: f64) -> Self {
        Self {
            path: Parabola::straight(position, velocity),
            time: 0.0,
            due: 0.0,
            radius,
            slop: 0.0,
            version: 0,
            strikes: false,
            in_the_open: false,
            ride: None,
            orbits: false,
        }
    }

    /// The same leg with its clock started at `now`.
    #[inline]
    pub fn path_from(&self, now: f64) -> Parabola {
        self.path.after(now - self.time)
    }
}
