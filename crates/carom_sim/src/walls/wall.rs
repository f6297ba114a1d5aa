use std::sync::Arc;

use bevy_platform::collections::HashMap;
use smallvec::SmallVec;

use super::frame::Frame;
use super::mover::Mover;
use super::zone::{Effect, ZoneRules};
use crate::dimension::{AXES, Affine, Mapping, Rotation, Stored, Turn, Vector, Vector32};
use crate::geometry::Bounds;
use crate::geometry::Piece;
use crate::reaction::{Hook, Response};
use crate::{Key, Layers};
use std::borrow::Cow;

/// What part of a ball a sensor watches.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Sensing {
    Edge,
    Centre,
}

/// Everything about a wall except its pose and shape.
#[derive(Clone, Default)]
#[repr(C)] // What a ray reads comes first, to share a cache line.
pub struct WallProperties {
    pub key: Key,
    /// Breaks ties.
    pub order: u64,
    pub layers: Layers,
    pub sensor: Option<Sensing>,
    /// A hitbox sees no ball but the shots in these layers, which pass through it.
    pub sees_shots: u32,
    pub restitution: f32,
    pub friction: f32,
    pub falloff: f32,
    /// The speed of its surface along its outline.
    pub belt: f32,
    /// On a cloth, how far above the centre it touches a ball, as a share of the radius.
    pub height: f32,
    pub response: Response,
    /// An impact slower than this is a plain bounce, and does no damage.
    pub least_impact: f32,
    pub hits_left: Option<u32>,
    /// Whether each new touch counts as a hit, as well as each impact.
    pub is_hit_by_touch: bool,
    pub reports_touches: bool,
    /// The solid that this wall is a part of, if that solid is stored as several walls.
    pub part_of: Option<Key>,
    pub hook: Option<Hook>,
    /// A wall with an effect must have `sensor` set to `Sensing::Centre`.
    pub effect: Option<Arc<Effect>>,
}

impl WallProperties {
    /// Whether this wall's entries in these maps of hits add up to all its `hits_left`.
    #[inline]
    pub(crate) fn is_broken_by<'a>(
        &self,
        hits: impl IntoIterator<Item = &'a HashMap<Key, u32>>,
    ) -> bool {
        let taken = hits.into_iter().filter_map(|hits| hits.get(&self.key).copied());
        self.hits_left.is_some_and(|left| taken.fold(0, u32::saturating_add) >= left)
    }

    /// Whether `self` and `old` are equal, apart from how many hits they have left.
    pub(super) fn is_worn_from(&self, old: &Self) -> bool {
        let rest = |&Self {
                        key,
                        order,
                        layers,
                        sensor,
                        sees_shots,
                        restitution,
                        friction,
                        falloff,
                        belt,
                        height,
                        response,
                        least_impact,
                        hits_left,
                        is_hit_by_touch,
                        reports_touches,
                        part_of,
                        ref hook,
                        ref effect,
                    }: &Self| {
            let numbers = [restitution, friction, falloff, belt, height, least_impact];
            let hook = hook.as_ref().map(|hook| Arc::as_ptr(hook).cast::<()>());
            effect.is_none().then_some((
                (key, order),
                hits_left.is_some(),
                (layers, sees_shots),
                sensor,
                numbers,
                response,
                is_hit_by_touch,
                reports_touches,
                part_of,
                hook,
            ))
        };
        rest(self).is_some() && rest(self) == rest(old)
    }

    /// The layers that apply to a ball, which depend on whether the ball is a shot.
    #[inline]
    pub(crate) fn layers_for(&self, is_shot: bool) -> Layers {
        Layers { sees: self.layers.sees | if is_shot { self.sees_shots } else { 0 }, ..self.layers }
    }

    /// Whether it is a portal, or wraps.
    #[inline]
    pub fn is_portal(&self) -> bool {
        matches!(self.effect.as_deref(), Some(Effect::Portal(_) | Effect::Wrap(_)))
    }
}

#[derive(Clone, Default)]
#[repr(C, align(64))]
pub(crate) struct Wall {
    /// Whether a hit on this wall reports an edge or a triangle.
    pub has_parts: bool,
    pub one_way: bool,
    /// Whether its effect applies to its whole interior, right up to its outline.
    pub is_area: bool,
    pub properties: WallProperties,
    pub mover: Option<Box<Mover>>,
    /// The map from the wall's local coordinates to its home frame.
    pub pose: Affine,
    /// The world bounds of all that it covers during the step.
    pub bounds: Bounds,
    /// For a static wall, the indices of its pieces in its set.
    pub pieces: SmallVec<[u32; 4]>,
}

impl Wall {
    /// Its tie-break order. The key matters only if a scene was loaded twice.
    #[inline]
    pub fn rank(&self) -> (u64, Key) {
        (self.properties.order, self.properties.key)
    }

    /// Its frame at `time`, or with `None` at the end of the step.
    #[inline]
    pub fn frame(&self, time: Option<f64>) -> Frame {
        self.mover.as_ref().map_or(Frame::STILL, |mover| mover.frame(time))
    }

    pub fn world_pose(&self) -> Affine {
        self.mover.as_ref().map_or(self.pose, |mover| mover.pose)
    }

    #[inline]
    pub fn moves(&self) -> bool {
        self.mover.as_ref().is_some_and(|mover| mover.motion.is_some() || mover.mount.is_some())
    }

    /// The index in the wall set of the mechanism that carries it.
    #[inline]
    pub fn mechanism(&self) -> Option<u32> {
        Some(self.mover.as_ref()?.mount?.mechanism)
    }

    /// How far rounding may have moved one of its pieces.
    #[inline]
    pub fn rounding(&self, piece: &Piece) -> f64 {
        self.mover.as_ref().map_or(piece.rounding, |mover| mover.rounding).into()
    }

    /// One of its pieces, in world coordinates at the end of the step.
    #[inline]
    pub fn placed<'a>(&self, piece: &'a Piece) -> Cow<'a, Piece> {
        self.mover.as_ref().map_or(Cow::Borrowed(piece), |mover| Cow::Owned(mover.placed(piece)))
    }

    #[inline]
    pub fn zone(&self) -> Option<&ZoneRules> {
        match self.properties.effect.as_deref() {
            Some(Effect::Zone(rules)) => Some(rules),
            _ => None,
        }
    }

    /// Where it leads, if it is a portal.
    #[inline]
    pub fn exit(&self) -> Option<Key> {
        match self.properties.effect.as_deref() {
            Some(&Effect::Portal(exit)) => Some(exit),
            _ => None,
        }
    }

    /// Takes a local vector to the wall's home frame, with rotation and mirroring but without scale.
    pub fn oriented(&self, vector: Vector32) -> Vector {
        // Any mirroring is treated as a flip of the last axis.
        let (axes, mut vector) = (self.pose.linear(), vector.wide());
        vector[AXES - 1] *= axes.determinant().signum();
        Rotation::of_axes(axes).turn_vector(vector)
    }

    /// The direction of its belt in the home frame, on a piece's surface with this normal. In 3D the belt runs
    /// anticlockwise round the wall's local Z axis, as it would in 2D.
    #[inline]
    #[cfg_attr(dim3, expect(unused_variables, reason = "a triangle has no direction"))]
    pub fn belt_way(&self, piece: &Piece, normal: Vector) -> Vector {
        #[cfg(not(dim3))]
        return piece.way_along(normal);
        #[cfg(dim3)]
        return self.pose.matrix3.x_axis.cross(self.pose.matrix3.y_axis).normalize().cross(normal);
    }

    #[inline]
    pub fn lets_balls_through(&self) -> bool {
        self.properties.sensor.is_some()
            || self.properties.response == Response::PassThrough
            || self.is_hitbox()
    }

    #[inline]
    pub fn is_hitbox(&self) -> bool {
        self.properties.sees_shots != 0
    }
}
