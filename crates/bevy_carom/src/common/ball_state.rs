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

/// A [`Link`], to an entity.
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

/// What a ball touches, as of the last step. It is added for you; save it and roll it back.
#[derive(Component, MapEntities, Clone, Debug, Default, Reflect)]
#[component(clone_behavior = Custom(clone_untouched))]
#[reflect(Component, Default, Serialize, Deserialize)]
#[cfg_attr(not(dim3), type_path = "bevy_carom")]
#[cfg_attr(dim3, type_path = "bevy_carom3d")]
pub struct BallState {
    /// The translation that Carom last wrote. Any other is the game moving the ball.
    pub(crate) drawn: Vector32,
    /// It has been through a step.
    pub(crate) placed: bool,
    /// That translation was under a parent.
    pub(crate) was_child: bool,
    pub(crate) at_rest: bool,
    in_island: bool,
    flows: Option<f32>,
    #[entities]
    links: Vec<Tie>,
    /// The velocity that Carom last wrote.
    pub(crate) left_with: Vector32,
    /// The position that Carom last wrote, and what rounding took from that.
    pub(crate) left_at: Vector32,
    pub(crate) remainder: Vector32,
    /// It is captured or spent.
    pub(crate) is_out: bool,
    /// A copy of the ball's, for rays.
    #[reflect(ignore)]
    pub(crate) radius: f32,
    /// Its parents give it no place in the world. Worked out in each step.
    #[reflect(ignore)]
    pub(crate) lost: bool,
    /// It has waypoints that do not move it. Worked out in each step.
    #[reflect(ignore)]
    pub(crate) ignores_waypoints: bool,
    /// It has taken a step in this world, and has not just come from a scene.
    #[reflect(ignore)]
    pub(crate) is_native: bool,
}

/// A clone has entered nothing, and touches nothing, until a step says so.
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
    /// The state of a bullet that ignores its shooter, a wall or a ball, until it is clear of it.
    /// Spawn it with the bullet.
    pub fn fired_by(shooter: Entity) -> Self {
        let link = |relation: Relation| Tie::new(shooter, relation);
        Self { links: vec![link(Relation::Through), link(Relation::Pass)], ..Self::default() }
    }

    /// Whether it is neither [`Captured`](crate::zones::Captured) nor [spent](crate::balls::Projectile::spent).
    pub fn is_in_play(&self) -> bool {
        !self.is_out
    }

    /// Whether it is still, relative to what it lies on or is stuck to.
    pub fn is_at_rest(&self) -> bool {
        self.at_rest
    }

    /// The walls and balls that hold it, whether it rests or slides.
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

    /// The sensor walls and zones that it is in.
    pub fn sensors(&self) -> impl Iterator<Item = Entity> {
        self.links.iter().filter(|link| link.relation == Relation::InSensor).map(|link| link.other)
    }

    /// The walls and balls that it touches, where it or they have [`TouchEvents`](crate::surfaces::TouchEvents).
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

    /// Takes out the links whose beginning was an event.
    pub(crate) fn take_reported(&mut self) -> Vec<(Entity, Relation)> {
        let is_reported = |link: &mut Tie| {
            matches!(link.relation, Relation::InSensor | Relation::Overlap | Relation::Touch)
        };
        self.links.extract_if(.., is_reported).map(|link| (link.other, link.relation)).collect()
    }

    /// Forgets that it touches `other`. Returns whether it did.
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
        // A new child starts from its parent, unless it was given only a position.
        translation != self.drawn
            || (has_parent
                && !self.placed
                && (translation != Vector32::ZERO || position == Vector32::ZERO))
    }

    /// Where a game means a ball to be, that has `written` its translation while that was drawn behind
    /// its true place. On an axis that it changed by less than that lag, it has nudged the ball, and not
    /// sent it back in time. `None` if there was no lag, or it has written the position too.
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

    /// `links` is only room for its own.
    #[inline(always)]
    pub(crate) fn load(&self, position: Vector32, velocity: Vector32, mut links: Links) -> State {
        links.clear();
        // A spoilt file could hold anything.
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

/// What a step only starts from can be dropped, if a file has spoilt it.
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
