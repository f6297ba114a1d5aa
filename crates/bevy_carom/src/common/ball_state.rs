#[cfg(not(dim3))]
mod migration;
mod reading;
mod saved;

use bevy_ecs::entity::{ComponentCloneCtx, MapEntities, SourceComponent};
use bevy_ecs::prelude::*;
use bevy_reflect::prelude::*;
use carom_sim::body::{Link, Links, Relation, State};
use carom_sim::fault::bounded_vector;
use carom_sim::tolerance::ROUNDING;

use crate::dimension::{Affine, Angular32, Linear, Mapping, Stored, Vector32};

/// A [`Link`] that holds an `Entity` in place of a key.
#[derive(MapEntities, Clone, Copy, Debug, PartialEq, Reflect)]
struct Tie {
    #[entities]
    other: Entity,
    relation: Relation,
    part: u16,
    force: f32,
    friction: Angular32,
    resistance: Angular32,
}

/// What a ball touches, as of the last step. Carom adds this component for you. Include it in saves and in rollback.
#[derive(Component, MapEntities, Clone, Debug, Default, Reflect)]
#[component(clone_behavior = Custom(clone_untouched))]
#[reflect(Component, Default, Serialize, Deserialize)]
#[cfg_attr(not(dim3), type_path = "bevy_carom")]
#[cfg_attr(dim3, type_path = "bevy_carom3d")]
pub struct BallState {
    /// The translation that Carom last wrote. Any other value means that the game has moved the ball.
    pub(crate) drawn: Vector32,
    /// Whether the ball has been through a step.
    pub(crate) placed: bool,
    /// Whether `drawn` is in a parent's frame.
    pub(crate) was_child: bool,
    pub(crate) at_rest: bool,
    in_island: bool,
    flows: Option<f32>,
    #[entities]
    links: Vec<Tie>,
    /// The velocity that Carom last wrote.
    pub(crate) left_with: Vector32,
    /// The position that Carom last wrote. `remainder` is the part lost in rounding it to `f32`.
    pub(crate) left_at: Vector32,
    pub(crate) remainder: Vector32,
    /// Whether the ball is captured or spent.
    pub(crate) is_out: bool,
    /// A copy of the ball's radius, for rays.
    #[reflect(ignore)]
    pub(crate) radius: f32,
    /// Whether the ball's parents give it no valid place in the world. Recomputed in each step.
    #[reflect(ignore)]
    pub(crate) lost: bool,
    /// Whether the ball has waypoints that do not move it. Recomputed in each step.
    #[reflect(ignore)]
    pub(crate) ignores_waypoints: bool,
    /// Whether the ball has taken a step in this world. False for a ball just loaded from a scene.
    #[reflect(ignore)]
    pub(crate) is_native: bool,
}

/// Clones the state without its links: a clone has no contacts and is in no sensor until a step finds them.
fn clone_untouched(source: &SourceComponent, context: &mut ComponentCloneCtx) {
    if let Some(&BallState { drawn, placed, is_out, radius, is_native, .. }) = source.read() {
        context.write_target_component(BallState {
            drawn,
            placed,
            is_out,
            radius,
            is_native,
            ..BallState::default()
        });
    }
}

impl BallState {
    /// Spawn this with a bullet to make it ignore its shooter until it is clear of the shooter. The shooter may be a
    /// wall or a ball.
    pub fn fired_by(shooter: Entity) -> Self {
        let link = |relation: Relation| Tie::new(shooter, relation);
        Self { links: vec![link(Relation::Through), link(Relation::Pass)], ..Self::default() }
    }

    /// Whether the ball is neither [`Captured`](crate::zones::Captured) nor [spent](crate::balls::Projectile::spent).
    pub fn is_in_play(&self) -> bool {
        !self.is_out
    }

    /// Whether the ball is still, relative to what it lies on or is stuck to.
    pub fn is_at_rest(&self) -> bool {
        self.at_rest
    }

    /// The walls and balls that support this ball, whether it rests or slides on them.
    pub fn supports(&self) -> impl Iterator<Item = Entity> {
        let holds = |link: &&Tie| matches!(link.relation, Relation::Support | Relation::Load);
        let holders = self.links.iter().filter(holds).map(|link| link.other);
        holders
            .clone()
            .enumerate()
            .filter(move |&(rank, holder)| {
                !holders.clone().take(rank).any(|earlier| earlier == holder)
            })
            .map(|(_, holder)| holder)
    }

    /// The sensor walls and zones that the ball is in.
    pub fn sensors(&self) -> impl Iterator<Item = Entity> {
        self.links.iter().filter(|link| link.relation == Relation::InSensor).map(|link| link.other)
    }

    /// The walls and balls that this ball touches. A touch is listed only if one of the two has
    /// [`TouchEvents`](crate::surfaces::TouchEvents).
    pub fn touches(&self) -> impl Iterator<Item = Entity> {
        self.links.iter().filter(|link| link.relation == Relation::Touch).map(|link| link.other)
    }

    pub(crate) fn aim_at(&mut self, targets: impl IntoIterator<Item = Entity>) {
        self.links.retain(|link| link.relation != Relation::Aimed);
        self.links.extend(targets.into_iter().map(|target| Tie::new(target, Relation::Aimed)));
    }

    pub(crate) fn ignores(&self, wall: Entity) -> bool {
        self.links.iter().any(|link| (link.other, link.relation) == (wall, Relation::Through))
    }

    /// Removes and returns the links whose start was reported by an event, each with its `part`.
    pub(crate) fn take_reported(&mut self) -> Vec<(Entity, Relation, u16)> {
        let is_reported = |link: &mut Tie| {
            matches!(link.relation, Relation::InSensor | Relation::Overlap | Relation::Touch)
        };
        self.links
            .extract_if(.., is_reported)
            .map(|link| (link.other, link.relation, link.part))
            .collect()
    }

    /// Removes the touch with `other`. Returns whether there was one.
    pub(crate) fn part_from(&mut self, other: Entity) -> bool {
        let is_it = |link: &mut Tie| (link.other, link.relation) == (other, Relation::Touch);
        self.links.extract_if(.., is_it).count() > 0
    }

    /// Whether the game has put the ball's `Transform` somewhere new.
    #[inline]
    pub(crate) fn was_moved(
        &self,
        translation: Vector32,
        position: Vector32,
        has_parent: bool,
    ) -> bool {
        // A new child ball is placed by its `Transform` and its parent, unless it was given only a `BallPosition`.
        translation != self.drawn
            || (has_parent
                && !self.placed
                && (translation != Vector32::ZERO || position == Vector32::ZERO))
    }

    /// The position that the game intends, when it has `written` the translation of a ball that was drawn behind its
    /// true position.
    ///
    /// On each axis, an edit smaller than that lag is added to the true position, so that a nudge does not send the
    /// ball back along its path. Returns `None` if there was no lag, or if the game has written the position too.
    #[inline]
    pub(crate) fn nudged(
        &self,
        written: Vector32,
        position: Vector32,
        to_world: Affine,
    ) -> Option<Vector32> {
        let is_edited = self.placed && written != self.drawn && position == self.left_at;
        if !is_edited || bounded_vector("translation", written).is_err() {
            return None;
        }
        let [shown, wanted] = [self.drawn, written].map(|it| to_world.point_to(it.wide()).narrow());
        let (lag, edit) = (position - shown, wanted - shown);
        (lag.length() > ROUNDING as f32 * position.abs().max_element())
            .then(|| Vector32::select(edit.abs().cmple(lag.abs()), position + edit, wanted))
    }

    #[inline]
    pub(crate) fn holds(&self, state: &State) -> bool {
        (self.at_rest, self.in_island, self.flows) == (state.at_rest, state.in_island, state.flows)
            && self.is_out == state.ending.is_some()
            && self.links.iter().copied().eq(state.links.iter().map(Tie::of))
    }

    /// Builds the simulation's state. `links` is only an allocation to reuse.
    #[inline(always)]
    pub(crate) fn load(&self, position: Vector32, velocity: Vector32, mut links: Links) -> State {
        links.clear();
        // A corrupt save file could hold any value.
        let is_rounding = self.remainder.abs().cmple(position.abs() * f32::EPSILON).all();
        let is_left = self.placed && position == self.left_at && is_rounding;
        let mut state = State {
            position,
            remainder: is_left.then_some(self.remainder),
            velocity,
            links,
            in_island: self.in_island,
            flows: self.flows.map(finite),
            at_rest: self.at_rest,
            left_with: if bounded_vector("velocity", self.left_with).is_ok() {
                self.left_with
            } else {
                velocity
            },
            ..State::default()
        };
        for &Tie { other, relation, part, force, friction, resistance } in &self.links {
            let force = finite(force.max(0.0));
            let [friction, resistance] = [friction, resistance]
                .map(|it| if it.is_finite() { it } else { Default::default() });
            state.links.push(Link {
                other: other.to_bits(),
                relation,
                part,
                force,
                friction,
                resistance,
            });
        }
        state
    }

    #[inline]
    pub(crate) fn store(&mut self, state: &State) {
        (self.at_rest, self.in_island, self.flows) = (state.at_rest, state.in_island, state.flows);
        self.is_out = state.ending.is_some();
        self.links.clear();
        self.links.extend(state.links.iter().map(Tie::of));
    }
}

/// Replaces a value that is not finite with zero. These are only starting values for a step, so corrupt ones can be
/// dropped.
#[inline]
fn finite(value: f32) -> f32 {
    if value.is_finite() { value } else { 0.0 }
}

impl Tie {
    fn new(other: Entity, relation: Relation) -> Self {
        Self::of(&Link::new(other.to_bits(), relation))
    }

    #[inline]
    fn of(&Link { other, relation, part, force, friction, resistance }: &Link) -> Self {
        Self { other: Entity::from_bits(other), relation, part, force, friction, resistance }
    }
}
