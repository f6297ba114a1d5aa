//! Builds contours from the lines and Bézier curves that drawing programs use.

use bevy_math::Vec2;

use super::Contour;
use super::fit::fit_cubic;

/// Fitted arcs stray from a curve by at most this share of the curve's length.
const FIT: f64 = 1.0e-4;
/// Arcs are stored in f32, so a tolerance below this fraction of a coordinate would only add kinks.
const STORED: f32 = 8.0 * f32::EPSILON;
/// A path is closed if the gap between its ends is within this fraction of its greatest coordinate.
const MISS: f32 = 32.0 * f32::EPSILON;

#[derive(Debug, Default)]
pub struct Pen {
    done: Vec<Contour>,
    open: Option<Contour>,
    at: Vec2,
}

impl Pen {
    pub fn move_to(&mut self, point: Vec2) {
        self.end(false);
        self.at = point;
    }

    pub fn line_to(&mut self, point: Vec2) {
        self.draw(point, |contour| contour.line_to(point));
    }

    pub fn quadratic_to(&mut self, control: Vec2, point: Vec2) {
        self.cubic_to([self.at, point].map(|end| end.lerp(control, 2.0 / 3.0)), point);
    }

    pub fn cubic_to(&mut self, [first, second]: [Vec2; 2], point: Vec2) {
        let controls = [self.at, first, second, point];
        let length: f32 = controls.windows(2).map(|pair| pair[0].distance(pair[1])).sum();
        let tolerance =
            (FIT * f64::from(length)).max((STORED * self.at.abs().max_element()).into());
        self.draw(point, |contour| fit_cubic(contour, controls, tolerance));
    }

    fn draw(&mut self, end: Vec2, extend: impl FnOnce(Contour) -> Contour) {
        self.open = Some(extend(self.open.take().unwrap_or_else(|| Contour::new(self.at))));
        self.at = end;
    }

    /// Ends a sub-path. If it has returned to its start, it is closed even without `closes`.
    pub fn end(&mut self, closes: bool) {
        let Some(mut contour) = self.open.take() else { return };
        let start = contour.points[0];
        let size =
            contour.points.iter().fold(0.0_f32, |most, point| most.max(point.abs().max_element()));
        let meets = contour.points.len() > 2 && self.at.distance(start) <= MISS * size;
        contour.points.truncate(contour.points.len() - usize::from(meets));
        contour.closed = closes || meets;
        self.at = if closes { start } else { self.at };
        self.done.extend((contour.points.len() > 1).then_some(contour));
    }

    pub fn finish(mut self) -> Vec<Contour> {
        self.end(false);
        self.done
    }
}
