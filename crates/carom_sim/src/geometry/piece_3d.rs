//! One element of a 3D wall, in the wall's home frame.

use core::borrow::Borrow;
use core::ops::Range;

use bevy_math::{DVec3, Vec3};

use super::element::inward;
use super::{Bounds, Element, Form, Parabola, Surface, Sweep};

/// A piece blocks balls that are in front of it.
#[derive(Clone, Debug)]
pub(crate) struct Piece {
    /// The slot of its wall.
    pub wall: u32,
    /// The piece's index in the shape's own order. A triangle uses four indices, since its corners follow it.
    pub index: u32,
    pub two_sided: bool,
    pub one_way: bool,
    /// It is a face of a solid.
    pub encloses: bool,
    /// How far rounding error may have moved the piece.
    pub rounding: f32,
    pub element: Element,
}

/// The least and the greatest offset of a path along an axis, by its Bézier control points.
#[inline]
fn offsets(path: &Parabola, duration: f64, origin: DVec3, axis: DVec3) -> [f64; 2] {
    let [start, rate, bend, ..] = path.along(origin, axis).0;
    let (middle, end) =
        (start + 0.5 * rate * duration, start + (rate + bend * duration) * duration);
    [start.min(middle).min(end), start.max(middle).max(end)]
}

impl Piece {
    /// The slots of [`Self::surface`].
    pub const SLOTS: Range<u8> = 0..6;
    /// The slots whose surfaces can mask a sharper surface.
    pub const BLUNT_SLOTS: Range<u8> = Self::SLOTS;

    #[inline]
    pub fn surface(&self, slot: u8) -> Option<Surface> {
        let is_face = slot < self.element.face_slots();
        let surface = (self.two_sided || !is_face || self.is_front(slot))
            .then(|| self.element.surface(slot))??;
        Some(match surface.core(DVec3::ZERO).filter(|_| self.one_way && !is_face) {
            Some(core) => surface.one_way(core.centre, self.front_at(core.centre)),
            None => surface,
        })
    }

    /// The slots that a ball may touch on a path, within a time. A triangle offers only the face on the ball's side,
    /// and offers an edge only if the ball's centre gets beyond that edge.
    #[inline]
    pub fn slots_near(
        &self,
        path: &Parabola,
        duration: f64,
        reach: f64,
    ) -> impl Iterator<Item = u8> + use<> {
        let mut slots: u8 = (1 << Self::SLOTS.end) - 1;
        if let Element::Triangle { ref corners, normal, wings } = self.element {
            let [low, high] = offsets(path, duration, corners[0], normal);
            slots = u8::from(high >= 0.0) | u8::from(low <= 0.0) << 1;
            let mut is_far = low > reach || high < -reach;
            for edge in (0..3).take(if is_far { 0 } else { 3 }) {
                let [low, high] =
                    offsets(path, duration, corners[edge], inward(corners, normal, edge));
                // Half of the reach is far more than any slack that a surface is given.
                slots &= if high < -0.5 * reach { !0b11 } else { !0 };
                slots |= u8::from(low < 0.5 * reach && wings[edge] != Vec3::ZERO) << (2 + edge);
                is_far |= high < -reach;
            }
            slots *= u8::from(!is_far);
        }
        Self::SLOTS.filter(move |slot| slots >> slot & 1 != 0)
    }

    /// Whether a slot is a face that looks out of the solid.
    #[inline]
    pub fn is_front(&self, slot: u8) -> bool {
        slot < self.element.face_slots() && slot.is_multiple_of(2)
    }

    pub fn fronts(&self) -> impl Iterator<Item = Surface> {
        (0..self.element.face_slots()).step_by(2).filter_map(|slot| self.element.surface(slot))
    }

    /// The front face, at a point of the piece.
    pub fn front_face(&self, point: DVec3) -> Surface {
        let mut faces = self.fronts().filter(|face| face.faces(point, self.rounding.into()));
        faces
            .next()
            .unwrap_or_else(|| Surface::new(Form::Flat { point, normal: self.front_at(point) }, []))
    }

    /// The unit normal of the front face, at a point of the piece.
    #[inline]
    pub fn front_at(&self, point: DVec3) -> DVec3 {
        self.element.front_at(point)
    }

    /// Always false: in 3D, a clinging ball goes round every edge.
    pub fn is_tip(&self, _: u8) -> bool {
        false
    }

    pub fn is_corner(&self) -> bool {
        matches!(self.element, Element::Corner { .. })
    }

    #[inline]
    pub fn closest_point(&self, point: DVec3) -> DVec3 {
        self.element.closest_point(point)
    }

    /// Whether a point of the piece is within `reach` of where another begins.
    pub fn ends_near(&self, point: DVec3, reach: f64) -> bool {
        !self.front_face(point).faces(point, -reach)
    }

    /// Its furthest points each way along a unit axis.
    pub fn extremes(&self, axis: DVec3) -> [DVec3; 2] {
        [axis, -axis].map(|way| self.element.support(way))
    }

    pub fn bounds(&self) -> Bounds {
        self.element.bounds()
    }

    /// If it is flat, a point of it and its normal.
    pub fn plane(&self) -> Option<[DVec3; 2]> {
        match self.element {
            Element::Triangle { corners: [point, ..], normal, .. }
            | Element::Disc { centre: point, normal, .. } => Some([point, normal]),
            _ => None,
        }
    }

    /// If the piece is flat, a triangle that contains it, and its normal.
    pub fn as_flat(&self) -> Option<([DVec3; 3], DVec3)> {
        match self.element {
            Element::Triangle { corners, normal, .. } => Some((corners, normal)),
            Element::Disc { centre, normal, radius } => {
                let (x, y) = normal.any_orthonormal_pair();
                Some((
                    [2.0 * x, 2.0 * y - x, -2.0 * y - x].map(|it| centre + it * (1.25 * radius)),
                    normal,
                ))
            }
            _ => None,
        }
    }

    /// Whether `point` is inside the solid that these pieces bound. Every solid is convex.
    pub fn enclose(pieces: impl Iterator<Item = impl Borrow<Self>>, point: DVec3) -> bool {
        let is_behind = |piece: &Self| match piece.plane() {
            Some([on, normal]) => (point - on).dot(normal) < 0.0,
            None => (point - piece.closest_point(point)).dot(piece.front_at(point)) < 0.0,
        };
        // A mesh has no inside. Its first piece does not have `encloses` set, which ends the search.
        let mut faces = pieces.take_while(|it| it.borrow().encloses).peekable();
        faces.peek().is_some() && faces.all(|it| is_behind(it.borrow()))
    }

    /// A cheap, conservative test: it is always true when `point` is within `reach` of the piece.
    #[inline]
    pub fn may_be_within(&self, point: DVec3, reach: f64) -> bool {
        let Element::Triangle { ref corners, normal, .. } = self.element else {
            return self.closest_point(point).distance_squared(point) <= reach * reach;
        };
        let is_within = |edge: usize| {
            let along = corners[(edge + 1) % 3] - corners[edge];
            let depth = normal.cross(along).dot(point - corners[edge]);
            depth >= 0.0 || depth * depth <= reach * reach * along.length_squared()
        };
        (point - corners[0]).dot(normal).abs() <= reach && (0..3).all(is_within)
    }

    /// The fraction of a chord after which the chord may come within `margin` of the piece.
    #[inline]
    pub fn first_nearness(&self, start: DVec3, chord: DVec3, margin: f64) -> f64 {
        let Some([point, normal]) = self.plane() else {
            // Along the chord, the gap shrinks by at most the distance travelled.
            let gap = self.closest_point(start).distance(start) - margin;
            return if gap > 0.0 { gap / chord.length() } else { 0.0 };
        };
        let Some((near, far)) = self.bounds().grown(margin).clip(start, chord, 1.0) else {
            return f64::INFINITY;
        };
        let (height, rate) = ((start + chord * near - point).dot(normal), chord.dot(normal));
        let wait =
            if height.abs() <= margin { 0.0 } else { (margin.copysign(height) - height) / rate };
        if wait >= 0.0 && near + wait <= far { near + wait } else { f64::INFINITY }
    }

    /// Adds the times at which a swept ball may be exactly its radius from the piece.
    pub fn add_passings(&self, sweep: &Sweep, times: &mut Vec<f64>) {
        for surface in Self::SLOTS.filter_map(|slot| self.element.surface(slot)) {
            sweep.passings(&surface, sweep.radius, |time| times.push(time));
        }
    }
}
