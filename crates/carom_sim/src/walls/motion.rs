//! How a wall gets from one pose to another in a step.

use smallvec::{SmallVec, smallvec};

use super::frame::{Frame, Growth, size_of};
use crate::dimension::{
    AXES, Affine, Angular, IS_3D, Linear, Mapping, Matrix, Matrix32, Rotary, Rotation, Turn, Vector,
};
use crate::geometry::{Bounds, Parabola};
use crate::tolerance::{ARITHMETIC_NOISE, ROUNDING, magnitude};

/// A shear below this fraction of the scale is rounding noise from a rotation.
const NO_SHEAR: f64 = 1.0e-9;
/// Rounding error is corrected in the longest moving phase, if that lasts at least this fraction of the step.
const LEAST_CORRECTED: f64 = 0.125;

/// A part of a step in which a wall's accelerations are constant. It lasts until the next phase starts.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Phase {
    pub start: f64,
    pub pivot: Parabola,
    /// Its angle relative to its rotation at the end of the step, as a [track](Rotary::track).
    pub turn: Parabola,
    /// In 3D, `turn` is relative to this further rotation, since angles about different axes do not add.
    #[cfg(dim3)]
    pub base: Rotation,
}

impl Phase {
    /// A phase of `length` seconds for an object with these `turns`: its own, and then each of its parents'.
    #[cfg_attr(not(dim3), expect(unused_variables, reason = "turns in the plane add"))]
    pub(crate) fn turning(
        (start, length): (f64, f64),
        pivot: Parabola,
        turns: &[Parabola],
    ) -> Self {
        #[cfg(dim3)]
        if turns.iter().filter(|turn| **turn != Parabola::default()).count() > 1 {
            let at = |share: f64| {
                turns.iter().fold(Rotation::UNTURNED, |below, turn| {
                    below.turned_by(turn.at(share * length))
                })
            };
            let turn =
                Parabola::through([0.0, 0.5, 1.0].map(|share| at(0.0).angle_to(at(share))), length);
            return Self { start, pivot, turn, base: at(0.0) };
        }
        let add = |a: Parabola, b: Parabola| {
            Parabola::new(
                a.position + b.position,
                a.velocity + b.velocity,
                a.acceleration + b.acceleration,
            )
        };
        let turn = turns.iter().copied().reduce(add).unwrap_or_default();
        Self {
            start,
            pivot,
            turn,
            #[cfg(dim3)]
            base: Rotation::UNTURNED,
        }
    }

    /// The rotation that `turn` is relative to, for a wall that ends the step with the rotation `end`.
    #[inline]
    fn origin(&self, end: Rotation) -> Rotation {
        #[cfg(dim3)]
        let end = self.base * end;
        end
    }

    /// The shortest turn from the phase's starting rotation to `rotation`.
    fn error(&self, end: Rotation, rotation: Rotation) -> Angular {
        #[cfg(dim3)]
        return self.origin(end).turned_by(self.turn.position).angle_to(rotation);
        #[cfg(not(dim3))]
        {
            use core::f64::consts::TAU;
            let turned = end.angle_to(rotation) - self.turn.position.x;
            turned - TAU * (turned / TAU).round()
        }
    }

    /// Its greatest angle from its end-of-step rotation, within the first `seconds`.
    fn most_turn(&self, seconds: f64) -> f64 {
        let Bounds { min, max } = self.turn.bounds(seconds);
        let base = if IS_3D {
            Rotation::UNTURNED.angle_to(self.origin(Rotation::UNTURNED)).norm()
        } else {
            0.0
        };
        base + min.abs().max(max.abs()).angle().norm()
    }
}

pub type Phases = SmallVec<[Phase; 2]>;

/// A pose in three parts: a `form`, which holds its scale, shear and mirroring, then a rotation and a translation.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Stance {
    pub form: Matrix,
    pub rotation: Rotation,
    pub origin: Vector,
}

impl Stance {
    /// The form is rounded to f32, like a stored scale, so that it does not change as a wall turns.
    #[inline]
    pub fn of(pose: Affine) -> Self {
        let (rotation, mut form) = (Rotation::of_axes(pose.linear()), Matrix::ZERO);
        for (column, axis) in
            pose.axes().map(|axis| rotation.turn_back(axis)).into_iter().enumerate()
        {
            for row in (0..=column).filter(|&row| axis[row].abs() > NO_SHEAR * axis[column].abs()) {
                form.col_mut(column)[row] = f64::from(axis[row] as f32);
            }
        }
        Self { form, rotation, origin: pose.translation }
    }

    #[inline]
    pub fn frame(&self) -> Frame {
        Frame { pivot: self.origin, rotation: self.rotation, ..Frame::STILL }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Motion {
    phases: Phases,
    end: Stance,
    /// The pivot, at the end of the step.
    pivot: Vector,
    dt: f64,
    /// The wall's stretch at the start of the step. It falls linearly to zero by the end.
    stretch: Option<Matrix>,
    /// The bounds of the pivot's path, and the wall's greatest angle from its end-of-step rotation.
    passed: Bounds,
    most_turn: f64,
}

impl Motion {
    /// A motion at constant speed, which turns the short way about the wall's own origin.
    pub fn steady(from: Affine, to: Affine, dt: f64) -> Option<Self> {
        let still =
            Phase { pivot: Parabola::straight(to.translation, Vector::ZERO), ..Phase::default() };
        Self::driven([from, to], to.translation, smallvec![still], dt)
    }

    /// One step of a constant-speed move that lasts `seconds` in all. Returns the pose reached, and the step's motion.
    pub fn towards(from: Affine, to: Affine, seconds: f64, dt: f64) -> (Affine, Option<Self>) {
        let Some(whole) = Self::steady(from, to, seconds) else { return (to, None) };
        if seconds > dt {
            let reached = whole.pose_at(dt);
            return (reached, Self::steady(from, reached, dt));
        }
        let (mut phases, pivot) = (whole.phases, Parabola::straight(to.translation, Vector::ZERO));
        phases.extend((seconds < dt).then_some(Phase {
            start: seconds,
            pivot,
            ..Phase::default()
        }));
        (to, Self::driven([from, to], to.translation, phases, dt))
    }

    /// A motion that follows the phases of a wall's drives, about the point that ends at `pivot`. If the poses differ
    /// from the phases, through rounding or the game's edits, the difference is added at a constant rate. `None` if the
    /// wall stands still.
    pub fn driven(
        [from, to]: [Affine; 2],
        pivot: Vector,
        mut phases: Phases,
        dt: f64,
    ) -> Option<Self> {
        let (start, end) = (Stance::of(from), Stance::of(to));
        let (first, last) = (*phases.first()?, *phases.last()?);
        let is_flipped = start.form.determinant() * end.form.determinant() <= 0.0;
        let began = if pivot == to.translation {
            from.translation
        } else {
            from.point_to(to.inverse().point_to(pivot))
        };
        let turned =
            first.error(end.rotation, if is_flipped { end.rotation } else { start.rotation });
        let clean = |error: Vector, size: f64| {
            if magnitude(error) <= ARITHMETIC_NOISE * size { Vector::ZERO } else { error }
        };
        let size = magnitude(pivot) + magnitude(to.translation);
        let shifts = [began - first.pivot.position, pivot - last.pivot.at(dt - last.start)]
            .map(|it| clean(it, size));
        let turns = [clean(turned.track(), 1.0), Vector::ZERO];
        let is_rounding =
            magnitude(shifts[0]) <= ROUNDING * size && magnitude(turns[0]) <= 2.0 * ROUNDING;
        make_up(&mut phases, dt, is_rounding, shifts, |phase| &mut phase.pivot);
        make_up(&mut phases, dt, is_rounding, turns, |phase| &mut phase.turn);

        let stretch = (start.form != end.form && !is_flipped)
            .then(|| start.form * end.form.inverse() - Matrix::IDENTITY);
        let (mut passed, mut most_turn) = (Bounds::EMPTY, 0.0_f64);
        for (phase, length) in spans(&phases, dt) {
            passed = passed.union(phase.pivot.bounds(length));
            most_turn = most_turn.max(phase.most_turn(length));
        }
        let moves = passed.size() != Vector::ZERO || most_turn > 0.0 || stretch.is_some();
        moves.then_some(Self { phases, end, pivot, dt, stretch, passed, most_turn })
    }

    /// How far from its end-of-step position a point may be during the step, if it ends within `arm` of `point`.
    #[inline]
    pub(super) fn wander(&self, point: Vector, arm: f64) -> f64 {
        let shift = (self.passed.min - self.pivot).abs().max((self.passed.max - self.pivot).abs());
        shift.length() + (point.distance(self.pivot) + arm) * self.most_turn.min(2.0)
    }

    /// As `wander`, but for the movement caused by growth, of the points that end within `bounds`.
    pub(super) fn swelling(&self, bounds: Bounds) -> f64 {
        self.stretch.map_or(0.0, |stretch| size_of(stretch) * self.arm(bounds))
    }

    fn arm(&self, bounds: Bounds) -> f64 {
        (bounds.min - self.pivot).abs().max((bounds.max - self.pivot).abs()).length()
    }

    /// The bounds swept during the step by a box, which is given at its end-of-step position.
    pub(super) fn swept(&self, bounds: Bounds) -> Bounds {
        let turned =
            bounds.grown(self.arm(bounds) * self.most_turn.min(2.0) + self.swelling(bounds));
        let Bounds { min, max } = self.passed;
        Bounds { min: turned.min + (min - self.pivot), max: turned.max + (max - self.pivot) }
    }

    /// The wall's frame at `time`. Exactly at the start of a phase, it has that phase's velocity.
    pub(crate) fn frame(&self, time: f64) -> Frame {
        let next = self.phases.partition_point(|it| it.start <= time + ARITHMETIC_NOISE).max(1);
        let phase = &self.phases[next - 1];
        let [pivot, turn] = [phase.pivot, phase.turn].map(|path| path.after(time - phase.start));
        let (angle, origin) = (turn.position.angle(), phase.origin(self.end.rotation));
        let rotation = if angle == Angular::NONE { origin } else { origin.turned_by(angle) };
        let growth = self.stretch.map(|whole| {
            let (stretch, turn) = (whole * (1.0 - time / self.dt), rotation.to_matrix());
            let flow = turn * whole * (Matrix::IDENTITY + stretch).inverse() * turn.transpose();
            let narrow = |matrix: Matrix| {
                Matrix32::from_cols_array(&matrix.to_cols_array().map(|it| it as f32))
            };
            Growth { stretch: narrow(stretch), flow: narrow(flow * -self.dt.recip()) }
        });
        Frame {
            home: self.end.frame().to_home(self.pivot),
            pivot: pivot.position,
            rotation,
            velocity: pivot.velocity,
            acceleration: pivot.acceleration,
            spin: turn.velocity.angle(),
            spin_rate: turn.acceleration.angle(),
            rate: self.dt.recip(),
            until: self.phases.get(next).map_or(f64::INFINITY, |phase| phase.start),
            growth,
        }
    }

    pub fn pose_at(&self, time: f64) -> Affine {
        let (frame, mut form) = (self.frame(time), self.end.form);
        (0..AXES).for_each(|axis| *form.col_mut(axis) = frame.stretched(form.col(axis)));
        Affine::of_parts(form, frame.to_world(Vector::ZERO))
    }
}

fn spans(phases: &[Phase], dt: f64) -> impl Iterator<Item = (&Phase, f64)> {
    let ends = phases.iter().skip(1).map(|phase| phase.start).chain([dt]);
    phases.iter().zip(ends).map(|(phase, end)| (phase, end - phase.start))
}

/// Adds a correction to one track of the phases, which changes linearly from `first` to `last`. If the correction is
/// only rounding error, it changes while the wall moves, so that a wall that has stopped stays exactly still.
fn make_up(
    phases: &mut Phases,
    dt: f64,
    is_rounding: bool,
    [first, last]: [Vector; 2],
    track: impl Fn(&mut Phase) -> &mut Parabola,
) {
    if first == Vector::ZERO && last == Vector::ZERO {
        return;
    }
    let moving = spans(phases, dt).filter(|&(phase, length)| {
        let path = *track(&mut { *phase });
        is_rounding
            && length >= LEAST_CORRECTED * dt
            && (path.velocity != Vector::ZERO || !path.is_straight())
    });
    let longest = moving.max_by(|a, b| a.1.total_cmp(&b.1));
    let (start, length) = longest.map_or((0.0, dt), |(phase, length)| (phase.start, length));
    let is_whole = longest.is_none();
    for phase in phases {
        let (share, is_within) = ((phase.start - start) / length, is_whole || phase.start == start);
        let path = track(phase);
        path.position += if is_within {
            first.lerp(last, share)
        } else if share < 0.0 {
            first
        } else {
            last
        };
        if is_within {
            path.velocity += (last - first) / length;
        }
    }
}
