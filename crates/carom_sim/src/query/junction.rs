//! Decides what a thin ray hits when it arrives at a point where several pieces meet.
//!
//! Each piece extends from the point in one or two directions, like spokes. The ray arrives between two spokes, and can
//! hit only those two. The inner faces between tiles are behind them.

use core::f64::consts::{PI, TAU};

use bevy_math::DVec2;

use super::Sees;
use crate::geometry::{Bounds, angle_between};
use crate::tolerance::{DIRECTION_NOISE, thickness};
use crate::walls::{Wall, Walls};

#[derive(Clone, Copy)]
pub(super) struct Side<'a> {
    pub wall: &'a Wall,
    /// The index of its piece in the shape.
    pub index: u32,
    pub normal: DVec2,
    pub is_two_sided: bool,
    /// Its angle from the direction in which the ray came.
    angle: f64,
}

pub(super) struct Junction<'a>([Side<'a>; 2]);

impl<'a> Junction<'a> {
    pub fn at(walls: Walls<'a>, point: DVec2, direction: DVec2, sees: &impl Sees) -> Option<Self> {
        let mut sides: [Option<Side>; 2] = [None; 2];
        walls.pieces_in(&Bounds::around(point, 2.0 * thickness(point)), |id| {
            let (wall, piece) = walls.placed_piece(id);
            let rounding = 2.0 * f64::from(piece.rounding).max(thickness(point));
            let on = piece.edge.closest_point(point);
            if on.distance(point) > rounding || !sees(&wall.properties) {
                return;
            }
            let tangent = piece.edge.tangent(on);
            let spokes = [(1.0, piece.edge.b), (-1.0, piece.edge.a)]
                .into_iter()
                .filter(|(_, end)| end.distance(on) > rounding);
            for (way, _) in spokes {
                for (side, sense) in sides.iter_mut().zip([1.0, -1.0]) {
                    let angle = (sense * angle_between(-direction, tangent * way)).rem_euclid(TAU);
                    let blocks = piece.two_sided || way * sense < 0.0;
                    let beats = |other: Side| {
                        let tied = (angle - other.angle).abs() <= DIRECTION_NOISE;
                        if tied {
                            (wall.rank(), piece.index) < (other.wall.rank(), other.index)
                        } else {
                            angle < other.angle
                        }
                    };
                    if blocks && side.is_none_or(beats) {
                        *side = Some(Side {
                            wall,
                            index: piece.index,
                            normal: tangent.perp() * (-way * sense),
                            is_two_sided: piece.two_sided,
                            angle,
                        });
                    }
                }
            }
        });
        Some(Self([sides[0]?, sides[1]?]))
    }

    /// The side that most squarely faces the ray, if either does.
    pub fn facing(&self, direction: DVec2) -> Option<Side<'a>> {
        let [first, second] = self.0;
        let lead = (first.normal - second.normal).dot(direction);
        let second_wins = if lead.abs() <= DIRECTION_NOISE {
            second.wall.rank() < first.wall.rank()
        } else {
            lead > 0.0
        };
        Some(if second_wins { second } else { first })
            .filter(|side| side.normal.dot(direction) < -DIRECTION_NOISE)
    }

    /// The two sides, if they make a concave corner.
    pub fn corner(&self) -> Option<[Side<'a>; 2]> {
        (self.0[0].angle + self.0[1].angle < PI - DIRECTION_NOISE).then_some(self.0)
    }
}
