use crate::dimension::Vector;
use crate::tolerance::DIRECTION_NOISE;

#[derive(Clone, Copy, Debug)]
pub(crate) enum Form {
    Flat {
        point: Vector,
        normal: Vector,
    },
    /// `outward` is 1 for the outside of the circle and -1 for its inside. A corner has radius 0.
    Round {
        centre: Vector,
        radius: f64,
        outward: f64,
    },
}

/// One side of a piece, or a corner: the thing that a ball touches.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Surface {
    pub form: Form,
    /// It faces the points in front of both of these lines, each a point and a normal.
    pub ends: [(Vector, Vector); 2],
    /// It is the tip of a one-way line, whose left is the second of those normals.
    pub one_way_tip: bool,
}

impl Surface {
    #[inline]
    pub fn corner(point: Vector, from: Vector, to: Vector) -> Self {
        let form = Form::Round { centre: point, radius: 0.0, outward: 1.0 };
        Self { form, ends: [(point, from), (point, to)], one_way_tip: false }
    }

    /// The origin, seen from all round.
    #[inline]
    pub fn origin() -> Self {
        Self::corner(Vector::ZERO, Vector::ZERO, Vector::ZERO)
    }

    /// How far `at` is in front of the surface, were it endless.
    #[inline]
    pub fn distance(&self, at: Vector) -> f64 {
        match self.form {
            Form::Flat { point, normal } => (at - point).dot(normal),
            Form::Round { centre, radius, outward } => (at.distance(centre) - radius) * outward,
        }
    }

    /// The unit normal towards `at`. The centre of a circle has none.
    #[inline]
    pub fn normal(&self, at: Vector) -> Option<Vector> {
        match self.form {
            Form::Flat { normal, .. } => Some(normal),
            Form::Round { centre, outward, .. } => {
                let distance = at.distance(centre);
                (distance > 0.0).then(|| (at - centre) / (distance * outward))
            }
        }
    }

    /// Whether `at` lies between the ends, give or take `slack`.
    #[inline]
    pub fn faces(&self, at: Vector, slack: f64) -> bool {
        let [(start, from), (end, to)] = self.ends;
        (at - start).dot(from) >= -slack
            && (at - end).dot(to) >= -slack
            && match self.form {
                Form::Flat { .. } => true,
                Form::Round { centre, .. } => (at - centre).dot(from + to) >= 0.0,
            }
    }

    /// A ball on its way through a one-way line does not catch on the tip.
    #[inline]
    pub fn lets_pass(&self, velocity: Vector) -> bool {
        self.one_way_tip && velocity.dot(self.ends[1].1) > DIRECTION_NOISE * velocity.length()
    }

    /// How far it sticks out: 0 for a flat or hollow face, 1 for a bulge, 2 for a corner.
    #[inline]
    pub fn sharpness(&self) -> u8 {
        match self.form {
            Form::Round { radius: 0.0, .. } => 2,
            Form::Round { outward, .. } if outward > 0.0 => 1,
            _ => 0,
        }
    }
}
