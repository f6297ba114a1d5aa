use bevy_math::{DAffine2, DVec2};

use crate::geometry::{Bounds, Parabola, angle_between, direction};

/// How a wall gets to its pose during the step: steadily, turning about its own origin.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Motion {
    /// Its origin at the end of the step.
    pub pivot: DVec2,
    pub shift: DVec2,
    pub turn: f64,
}

impl Motion {
    pub fn between(from: DAffine2, to: DAffine2) -> Option<Self> {
        let flipped = from.matrix2.determinant() * to.matrix2.determinant() <= 0.0;
        let turn =
            if flipped { 0.0 } else { angle_between(from.matrix2.x_axis, to.matrix2.x_axis) };
        let shift = to.translation - from.translation;
        (turn != 0.0 || shift != DVec2::ZERO).then_some(Self { pivot: to.translation, shift, turn })
    }

    /// All that a box, given at the end of the step, passes over.
    pub fn swept(&self, bounds: Bounds) -> Bounds {
        let arm = (bounds.min - self.pivot).abs().max((bounds.max - self.pivot).abs()).length();
        let turned = bounds.grown(arm * self.turn.abs().min(2.0));
        turned.union(Bounds { min: turned.min - self.shift, max: turned.max - self.shift })
    }

    /// Where the wall is at `time` in a step of `dt`.
    pub fn frame(&self, time: f64, dt: f64) -> Frame {
        let to_go = 1.0 - time / dt;
        Frame {
            home: self.pivot,
            pivot: self.pivot - self.shift * to_go,
            rotation: if self.turn == 0.0 { DVec2::X } else { direction(-self.turn * to_go) },
            velocity: self.shift / dt,
            spin: self.turn / dt,
            rate: dt.recip(),
        }
    }
}

/// A wall at one instant. Its pieces are stored where the step ends, which is "home".
#[derive(Clone, Copy, Debug)]
pub(crate) struct Frame {
    home: DVec2,
    pub pivot: DVec2,
    rotation: DVec2,
    pub velocity: DVec2,
    pub spin: f64,
    /// Steps a second.
    pub rate: f64,
}

impl Frame {
    pub const STILL: Self = Self {
        home: DVec2::ZERO,
        pivot: DVec2::ZERO,
        rotation: DVec2::X,
        velocity: DVec2::ZERO,
        spin: 0.0,
        rate: 0.0,
    };

    #[inline]
    pub fn is_still(&self) -> bool {
        self.spin == 0.0 && self.velocity == DVec2::ZERO
    }

    #[inline]
    pub fn to_home(self, point: DVec2) -> DVec2 {
        self.home + self.turned_home(point - self.pivot)
    }

    #[inline]
    pub fn turned_home(&self, vector: DVec2) -> DVec2 {
        (self.rotation * DVec2::new(1.0, -1.0)).rotate(vector)
    }

    #[inline]
    pub fn to_world(self, point: DVec2) -> DVec2 {
        self.pivot + self.turned(point - self.home)
    }

    #[inline]
    pub fn turned(&self, vector: DVec2) -> DVec2 {
        self.rotation.rotate(vector)
    }

    #[inline]
    pub fn velocity_at(&self, point: DVec2) -> DVec2 {
        self.velocity + (point - self.pivot).perp() * self.spin
    }

    /// The motion of the wall's own point that is now at `point`, to second order.
    pub fn carrying(&self, point: DVec2) -> Parabola {
        Parabola::new(
            point,
            self.velocity_at(point),
            (self.pivot - point) * (self.spin * self.spin),
        )
    }

    /// A path as a wall that does not turn sees it.
    #[inline]
    pub fn sliding_view(&self, path: &Parabola) -> Parabola {
        Parabola::new(self.to_home(path.position), path.velocity - self.velocity, path.acceleration)
    }
}
