//! Point, overlap and nearest-point queries.

use super::{Hit, Sees, region};
use crate::Key;
use crate::dimension::{Rotation, Turn, Vector};
use crate::geometry::{Bounds, Piece};
use crate::tolerance::ARITHMETIC_NOISE;
use crate::walls::{Wall, Walls};

/// A wall with more sides than this is too costly to test for each new ball.
const FEW_SIDES: usize = 32;

/// A closed area. A point is a circle of no radius.
#[derive(Clone, Copy, Debug)]
pub enum Region {
    Circle { centre: Vector, radius: f64 },
    Box { centre: Vector, half_size: Vector, rotation: Rotation },
}

impl Region {
    fn centre(&self) -> Vector {
        let (Self::Circle { centre, .. } | Self::Box { centre, .. }) = *self;
        centre
    }

    pub fn bounds(&self) -> Bounds {
        match *self {
            Self::Circle { centre, radius } => Bounds::around(centre, radius),
            Self::Box { centre, half_size, rotation } => {
                let half = rotation.to_matrix().abs() * half_size;
                Bounds::between(centre - half, centre + half)
            }
        }
    }

    /// The distance from a point to the region, or zero inside it.
    pub fn distance(&self, point: Vector) -> f64 {
        match *self {
            Self::Circle { centre, radius } => (point.distance(centre) - radius).max(0.0),
            Self::Box { centre, half_size, rotation } => {
                let local = rotation.turn_back(point - centre);
                (local.abs() - half_size).max(Vector::ZERO).length()
            }
        }
    }

    fn touches(&self, piece: &Piece) -> bool {
        if let Self::Box { centre, half_size, rotation } = *self {
            return region::box_touches((centre, rotation), half_size, piece);
        }
        let point = piece.closest_point(self.centre());
        self.distance(point) <= ARITHMETIC_NOISE * piece.bounds().magnitude()
    }
}

impl Walls<'_> {
    /// Visits the order and key of each solid wall that contains a point. A wall may be visited more than once.
    pub fn solids_at(self, point: Vector, sees: &impl Sees, mut visit: impl FnMut(u64, Key)) {
        for set in self.sets() {
            for are_sensors in [false, true] {
                set.around(
                    are_sensors,
                    point,
                    |wall| wall.frame(None).to_home(point),
                    |wall| {
                        if sees(&wall.properties) {
                            visit(wall.properties.order, wall.properties.key);
                        }
                    },
                );
            }
        }
    }

    /// A static solid wall that contains `point`, blocks balls, has few sides, and is wider than `width` on each axis.
    pub fn plain_solid_round(self, point: Vector, width: f64, sees: &impl Sees) -> Option<Key> {
        let mut found = None;
        let _ = self.fixed.try_solids_near(false, point, |wall| {
            let is_plain = wall.pieces.len() <= FEW_SIDES
                && wall.bounds.size().min_element() > width
                && !wall.lets_balls_through();
            if is_plain
                && sees(&wall.properties)
                && Piece::enclose(self.fixed.pieces_of(wall), point)
            {
                found = Some(wall.properties.key);
            }
            core::ops::ControlFlow::Continue(())
        });
        found
    }

    /// Visits the order and key of each wall that overlaps the region. A wall may be visited more than once.
    pub fn overlapping(self, region: &Region, sees: &impl Sees, mut visit: impl FnMut(u64, Key)) {
        self.solids_at(region.centre(), sees, &mut visit);
        self.pieces_in(&region.bounds(), |id| {
            let (wall, piece) = self.placed_piece(id);
            if region.touches(&piece) && sees(&wall.properties) {
                visit(wall.properties.order, wall.properties.key);
            }
        });
    }

    /// The nearest point on any wall's outline within the distance `most`, and whether `point` is inside that wall. The
    /// normal points from the outline towards `point`.
    pub fn nearest_point(self, point: Vector, most: f64, sees: &impl Sees) -> Option<(Hit, bool)> {
        let all = self.bounds();
        let furthest = (all.min - point).abs().max((all.max - point).abs()).length();
        let mut reach = self.stride().min(most);
        let mut best: Option<(f64, &Wall, Piece)> = None;
        while reach.is_finite() && !self.is_empty() {
            self.pieces_in(&Bounds::around(point, reach), |id| {
                let (wall, piece) = self.placed_piece(id);
                let distance = piece.closest_point(point).distance(point);
                let rank = |distance: f64, wall: &Wall, piece: &Piece| {
                    (distance, wall.rank(), piece.index)
                };
                if distance <= reach
                    && best.as_ref().is_none_or(|best| {
                        rank(distance, wall, &piece) < rank(best.0, best.1, &best.2)
                    })
                    && sees(&wall.properties)
                {
                    best = Some((distance, wall, piece.into_owned()));
                }
            });
            if best.is_some() || reach >= most.min(furthest) {
                break;
            }
            reach = (2.0 * reach).min(most);
        }
        let (distance, wall, piece) = best?;
        let on = piece.closest_point(point);
        let normal = (point - on).normalize_or(piece.front_at(on));
        let inside = self
            .find_placed(wall.properties.key)
            .is_some_and(|(_, pieces)| Piece::enclose(pieces, point));
        Some((Hit::on(wall, piece.index, distance, on, normal), inside))
    }
}
