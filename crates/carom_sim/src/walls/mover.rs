//! A wall that may move. Its shape is cut into pieces once, in its home frame. After that only its pose changes.

use core::ops::ControlFlow;
use std::sync::{Arc, OnceLock};

use super::frame::Frame;
#[cfg(not(dim3))]
use super::moments::Moments;
use super::motion::{Motion, Stance};
use crate::broad_phase::Outlines;
use crate::dimension::{Affine, Mapping, Matrix, Turn, Vector};
use crate::geometry::{Bounds, Piece};
use crate::shape::{Outline, WallShape, WallSides};
use crate::tolerance::ROUNDING;

/// More pieces than this are worth an index.
const FEW_PIECES: usize = 12;

/// A shape cut into pieces at one `form`, which is its scale, shear and mirroring.
pub(super) struct Cut {
    shape: Arc<WallShape>,
    sides: WallSides,
    form: Matrix,
    pub pieces: Vec<Piece>,
    outlines: Option<Outlines>,
    bounds: Bounds,
    pub is_solid: bool,
    #[cfg(not(dim3))]
    moments: OnceLock<[Moments; 2]>,
}

impl Cut {
    fn new(shape: Arc<WallShape>, sides: WallSides, form: Matrix, slot: u32) -> Self {
        let mut outline = Outline::default();
        outline.trace(&shape, sides, Affine::of_parts(form, Vector::ZERO));
        let pieces: Vec<Piece> = outline.pieces(sides, slot).collect();
        let outlines = (pieces.len() > FEW_PIECES).then(|| {
            let mut outlines = Outlines::default();
            outlines.insert_still(&(0..pieces.len() as u32).collect::<Vec<_>>(), &pieces);
            outlines.commit();
            outlines
        });
        let is_solid = pieces.iter().any(|piece| piece.encloses);
        Self {
            shape,
            sides,
            form,
            pieces,
            outlines,
            bounds: outline.bounds(),
            is_solid,
            #[cfg(not(dim3))]
            moments: OnceLock::new(),
        }
    }
}

/// The index of the mechanism that carries a wall, and the bounds of all that the wall can reach in the step.
#[derive(Clone, Copy)]
pub(super) struct Mount {
    pub mechanism: u32,
    pub reach: Bounds,
}

#[derive(Clone)]
pub(crate) struct Mover {
    pub(super) cut: Arc<Cut>,
    /// Its pose at the end of the step.
    pub(super) pose: Affine,
    stance: Stance,
    pub(super) motion: Option<Motion>,
    pub(super) mount: Option<Mount>,
    /// The possible rounding error of its pose, and how far its growth moves its points.
    pub rounding: f32,
    swelling: f64,
}

impl Mover {
    pub(super) fn new(shape: &WallShape, sides: WallSides, pose: Affine, slot: u32) -> Self {
        let stance = Stance::of(pose);
        let cut = Arc::new(Cut::new(Arc::new(shape.clone()), sides, stance.form, slot));
        Self { cut, pose, stance, motion: None, mount: None, rounding: 0.0, swelling: 0.0 }
    }

    /// Returns its bounds at the end of the step, and its swept bounds. It is cut again only if its scale has changed.
    pub(super) fn move_to(
        &mut self,
        pose: Affine,
        motion: Option<Motion>,
        slot: u32,
    ) -> [Bounds; 2] {
        (self.pose, self.stance, self.motion) = (pose, Stance::of(pose), motion);
        if self.stance.form != self.cut.form {
            self.cut =
                Arc::new(Cut::new(self.cut.shape.clone(), self.cut.sides, self.stance.form, slot));
        }
        if self.cut.pieces.is_empty() {
            return [Bounds::EMPTY; 2];
        }
        let end = self.bounds();
        self.rounding = (ROUNDING * end.including(pose.translation).magnitude()) as f32;
        self.swelling = self.motion.as_ref().map_or(0.0, |motion| motion.swelling(end));
        let swept = self.motion.as_ref().map_or(end, |motion| motion.swept(end));
        [end, swept.grown(2.0 * f64::from(self.rounding))]
    }

    /// Its bounds at the end of the step.
    #[inline]
    pub(super) fn bounds(&self) -> Bounds {
        let own = if self.cut.pieces.is_empty() {
            Bounds::around(Vector::ZERO, 0.0)
        } else {
            self.cut.bounds
        };
        let centre = self.stance.frame().to_world(own.centre());
        let half = self.stance.rotation.to_matrix().abs() * (0.5 * own.size());
        Bounds::between(centre - half, centre + half)
    }

    /// The moments of its area and of its outline, about a point in the world.
    #[cfg(not(dim3))]
    pub(super) fn moments_about(&self, point: Vector) -> [Moments; 2] {
        let own = self.cut.moments.get_or_init(|| Moments::of(&self.cut.pieces));
        own.map(|moments| moments.moved(self.stance.rotation, self.stance.origin - point))
    }

    /// The radius of its bounding circle about its origin.
    pub(super) fn arm(&self) -> f64 {
        let Bounds { min, max } = self.cut.bounds;
        if self.cut.pieces.is_empty() { 0.0 } else { min.abs().max(max.abs()).length() }
    }

    #[inline]
    pub(super) fn form(&self) -> Matrix {
        self.stance.form
    }

    /// Its frame at `time`, or with `None` at the end of the step.
    #[inline]
    pub fn frame(&self, time: Option<f64>) -> Frame {
        match (&self.motion, time) {
            (Some(motion), Some(time)) => motion.frame(time),
            _ => self.stance.frame(),
        }
    }

    /// One of its pieces, in world coordinates at the end of the step.
    pub fn placed(&self, piece: &Piece) -> Piece {
        Piece { rounding: self.rounding, ..self.stance.frame().place(piece) }
    }

    /// Visits the pieces that may be in `area` during the step, some more than once.
    #[inline]
    pub(super) fn try_pieces_in(
        &self,
        area: &Bounds,
        mut visit: impl FnMut(u32) -> ControlFlow<()>,
    ) -> ControlFlow<()> {
        if self.mount.is_some() {
            // It is not yet known where balls will push the mechanism, so visit every piece.
            return (0..self.cut.pieces.len() as u32).try_for_each(visit);
        }
        let (half, centre) = (0.5 * area.size(), self.stance.frame().to_home(area.centre()));
        let wander = self.motion.as_ref().map_or(0.0, |it| it.wander(area.centre(), half.length()));
        let margin = wander + self.swelling + 2.0 * f64::from(self.rounding);
        if let Some(outlines) = &self.cut.outlines {
            let half = self.stance.rotation.to_matrix().transpose().abs() * half + margin;
            return outlines.try_in_box(&Bounds::between(centre - half, centre + half), visit);
        }
        let reach = half.length() + margin;
        (0..)
            .zip(&self.cut.pieces)
            .filter(|it| it.1.may_be_within(centre, reach))
            .try_for_each(|it| visit(it.0))
    }

    /// Visits the pieces that may block a ray at the end of the step. `visit` may shorten the ray.
    pub(super) fn along_ray(
        &self,
        [origin, direction]: [Vector; 2],
        length: &mut f64,
        mut visit: impl FnMut(u32, &mut f64),
    ) {
        let frame = self.stance.frame();
        match &self.cut.outlines {
            Some(outlines) => outlines.along_ray(
                frame.to_home(origin),
                frame.turned_home(direction),
                length,
                visit,
            ),
            None => (0..self.cut.pieces.len() as u32).for_each(|index| visit(index, length)),
        }
    }
}
