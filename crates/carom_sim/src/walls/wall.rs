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

/// All about a wall but its place and form.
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
    /// A slower impact is a plain bounce, and does no damage.
    pub least_impact: f32,
    pub hits_left: Option<u32>,
    /// Each new touch is a hit, and not only each impact.
    pub is_hit_by_touch: bool,
    pub reports_touches: bool,
    /// The solid that it is a part of, where that is kept as several walls.
    pub part_of: Option<Key>,
    pub hook: Option<Hook>,
    /// With one, it must be a sensor of centres.
    pub effect: Option<Arc<Effect>>,
}

impl WallProperties {
    /// Whether these counts of hits, by wall, add up to all that it has left.
    #[inline]
    pub(crate) fn is_broken_by<'a>(
        &self,
        hits: impl IntoIterator<Item = &'a HashMap<Key, u32>>,
    ) -> bool {
        let taken = hits.into_iter().filter_map(|hits| hits.get(&self.key).copied());
        self.hits_left.is_some_and(|left| taken.fold(0, u32::saturating_add) >= left)
    }

    /// Whether they differ in nothing, or only in how many hits they have left.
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

    /// Its layers, as a ball that is a shot or is none meets them.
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
    /// A hit on it names an edge or a triangle.
    pub has_parts: bool,
    pub one_way: bool,
    /// Its effect holds inside it, up to its very outline.
    pub is_area: bool,
    pub properties: WallProperties,
    pub mover: Option<Box<Mover>>,
    /// What takes its own frame to its home.
    pub pose: Affine,
    /// All that it covers in the step, in the world.
    pub bounds: Bounds,
    /// If it is fixed, its places among its set's pieces.
    pub pieces: SmallVec<[u32; 4]>,
}

impl Wall {
    /// Its place in the order of ties. Keys matter only if a scene was loaded twice.
    #[inline]
    pub fn rank(&self) -> (u64, Key) {
        (self.properties.order, self.properties.key)
    }

    /// At `time`, or with none where the step leaves it.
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

    /// The mechanism that carries it, by its place in the set.
    #[inline]
    pub fn mechanism(&self) -> Option<u32> {
        Some(self.mover.as_ref()?.mount?.mechanism)
    }

    /// How far rounding may have moved one of its pieces.
    #[inline]
    pub fn rounding(&self, piece: &Piece) -> f64 {
        self.mover.as_ref().map_or(piece.rounding, |mover| mover.rounding).into()
    }

    /// One of its pieces, where the step leaves it in the world.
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

    /// A vector of its own frame, turned and mirrored as it is stored, but not scaled.
    pub fn oriented(&self, vector: Vector32) -> Vector {
        // A mirror is taken to be in the last axis.
        let (axes, mut vector) = (self.pose.linear(), vector.wide());
        vector[AXES - 1] *= axes.determinant().signum();
        Rotation::of_axes(axes).turn_vector(vector)
    }

    /// The way that its belt runs at home, on a surface of a piece that has this normal. In space that is
    /// anticlockwise round its own Z axis, as it would be in the plane.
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
