use bevy_math::{DVec2, Vec2};
use smallvec::SmallVec;

use super::orbit::Orbit;
use super::{Contact, StepContext};
use crate::Key;
use crate::ball::{Anchor, Ball, Link, Properties, Relation, State, within_limit};
use crate::geometry::Parabola;
use crate::tolerance::{DEEPEST_SINK, HEAP_TIME, SUBSTEP_TIME, safe_radius, slop};
use crate::walls::PieceId;

/// A ball during a step.
#[derive(Clone, Debug)]
#[repr(C)] // What a neighbour reads comes first, to share cache lines.
pub(crate) struct Body {
    /// The leg that began at `time` and ends at `due`.
    pub path: Parabola,
    pub time: f64,
    pub due: f64,
    pub radius: f64,
    pub slop: f64,
    /// Counts the changes of its leg, so that the crowd can tell a stale prediction.
    pub version: u32,
    /// The soft impacts on other balls in this step.
    pub losses: u16,
    pub heaped: bool,
    pub stalled: bool,
    pub properties: Properties,
    /// The leg ends by touching something.
    pub strikes: bool,
    /// No wall is near the leg.
    pub in_the_open: bool,
    pub at_rest: bool,
    pub was_at_rest: bool,
    pub traced: bool,
    /// The crowd ran out of budget, and this ball meets only walls for the rest of the step.
    pub withdrawn: bool,
    /// The round or turning surface that it follows, for which `path` is only a stand-in.
    pub ride: Option<(PieceId, u8)>,
    pub legs: u32,
    /// How many times running a moving wall has sped it up, and to what speed.
    pub squeeze: (u16, f32),
    pub start_velocity: Vec2,
    pub key: Key,
    pub order: u64,
    pub links: SmallVec<[Link; 2]>,
    pub anchor: Option<Anchor>,
}

impl Body {
    #[inline]
    pub fn new(ball: &Ball) -> Self {
        let Ball { key, order, properties, ref state, traced } = *ball;
        let velocity = properties.speed.apply(state.velocity.as_dvec2());
        Self {
            path: Parabola::straight(state.position.as_dvec2(), velocity),
            time: 0.0,
            due: 0.0,
            radius: properties.radius.into(),
            slop: 0.0,
            version: 0,
            losses: 0,
            heaped: state.heaped && properties.kind == crate::ball::BallKind::Solid,
            stalled: false,
            properties,
            strikes: false,
            in_the_open: false,
            at_rest: false,
            was_at_rest: false,
            traced,
            withdrawn: false,
            ride: None,
            legs: 0,
            squeeze: (0, 0.0),
            start_velocity: state.velocity,
            key,
            order,
            links: if state.links.is_empty() {
                SmallVec::new()
            } else {
                SmallVec::from_slice(&state.links)
            },
            anchor: state.anchor,
        }
    }

    #[inline]
    pub fn finish(mut self) -> State {
        self.conclude();
        self.outcome().with_links(()).with_links(self.links)
    }

    /// Ends the step, and becomes what [`Self::new`] would make of the outcome.
    #[inline]
    pub fn conclude(&mut self) {
        let ruled = if self.anchor.is_some() {
            self.path.velocity
        } else {
            self.properties.speed.apply(self.path.velocity)
        };
        if !self.heaped && !self.links.is_empty() {
            self.links.retain(|link| link.relation != Relation::Load);
        }
        let (position, velocity) = (self.path.position.as_vec2(), within_limit(ruled).as_vec2());
        self.path = Parabola::straight(
            position.as_dvec2(),
            self.properties.speed.apply(velocity.as_dvec2()),
        );
        (self.time, self.due, self.radius, self.slop) =
            (0.0, 0.0, self.properties.radius.into(), 0.0);
        (self.version, self.losses, self.legs, self.squeeze) = (0, 0, 0, (0, 0.0));
        (self.stalled, self.strikes, self.in_the_open, self.withdrawn) = Default::default();
        (self.ride, self.start_velocity) = (None, velocity);
        self.was_at_rest = core::mem::take(&mut self.at_rest);
    }

    /// How the step that was last concluded left it.
    #[inline]
    pub fn outcome(&self) -> State<&[Link]> {
        State {
            position: self.path.position.as_vec2(),
            velocity: self.start_velocity,
            links: &self.links,
            anchor: self.anchor,
            heaped: self.heaped,
            at_rest: self.was_at_rest,
        }
    }

    #[inline]
    pub fn measure(&mut self, context: &StepContext) {
        let path = Parabola { acceleration: self.properties.acceleration.as_dvec2(), ..self.path };
        self.radius = safe_radius(self.radius, path.position, path.travel(context.dt));
        self.slop = slop(path.position, self.radius);
    }

    /// Its acceleration in free flight, and its drag. In a heap the contact solver applies both.
    #[inline]
    pub fn forces(&self) -> (DVec2, f64) {
        if self.heaped {
            (DVec2::ZERO, 0.0)
        } else {
            (self.properties.acceleration.as_dvec2(), self.properties.drag.into())
        }
    }

    /// The closing speed below which the contact solver, not an impact, holds it in a heap.
    #[inline]
    pub fn give(&self) -> f64 {
        let pull =
            self.properties.acceleration.as_dvec2().length() + f64::from(self.properties.drag);
        (pull * HEAP_TIME).min(self.most_give())
    }

    #[inline]
    pub fn most_give(&self) -> f64 {
        self.radius * (DEEPEST_SINK / SUBSTEP_TIME)
    }

    #[inline]
    pub fn inverse_mass(&self) -> f64 {
        if self.anchor.is_some() { 0.0 } else { f64::from(self.properties.mass).recip() }
    }

    #[inline]
    pub fn is_linked(&self, other: Key, relation: Relation) -> bool {
        self.links.iter().any(|link| link.other == other && link.relation == relation)
    }

    pub fn link(&mut self, other: Key, relation: Relation) {
        if !self.is_linked(other, relation) {
            self.links.push(Link::new(other, relation));
        }
    }

    /// Moves along the leg to `time`. The ball must be planned again before it goes further.
    #[inline]
    pub fn advance(&mut self, context: &StepContext, time: f64) {
        if !self.stalled && time > self.time {
            match self.ride {
                None => self.path = self.path.after(time - self.time),
                Some(surface) => self.follow(context, surface, time),
            }
        }
        self.time = time;
    }

    fn follow(&mut self, context: &StepContext, surface: (PieceId, u8), time: f64) {
        let start = Contact::measure(context, self, surface);
        let elapsed = time - self.time;
        if let Some(orbit) = start.as_ref().and_then(|start| Orbit::new(context, self, start)) {
            (self.path.position, self.path.velocity) = orbit.state(elapsed);
            return;
        }
        (self.path, self.time) = (self.path.after(elapsed), time);
        if let (Some(start), Some(end)) = (start, Contact::measure(context, self, surface)) {
            self.path.position += end.normal * (start.gap - end.gap);
            self.path.velocity += end.normal * end.closing(self.path.velocity);
        }
    }

    /// Puts a stuck ball on its wall, for a leg of `duration`. It comes free if the wall is gone.
    #[inline]
    pub fn follow_anchor(&mut self, context: &StepContext, duration: f64) {
        let Some(anchor) = self.anchor else { return };
        let Some((wall, _)) = context.walls.find(anchor.wall) else {
            self.anchor = None;
            return;
        };
        let home = wall.pose.transform_point2(anchor.offset.as_dvec2());
        let frame = context.frame(wall, self.time);
        let at = |part: f64| context.frame(wall, self.time + part * duration).to_world(home);
        self.path = if frame.spin == 0.0 || duration < 1.0e-6 {
            Parabola::straight(at(0.0), frame.velocity_at(at(0.0)))
        } else {
            Parabola::through([0.0, 0.5, 1.0].map(at), duration)
        };
        self.at_rest = true;
        self.link(anchor.wall, Relation::Support);
    }
}
