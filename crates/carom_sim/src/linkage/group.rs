//! The balls, mechanisms and joints that move together at one moment.

use bevy_math::DVec2;

use super::joint::{Joint, Kind, is_closed, wall_threshold};
use super::rail;
use super::ties::Ties;
use crate::body::{Body, Link, Relation};
use crate::broad_phase::Neighbours;
use crate::contact::{BlockingWalls, NOBODY, WallContact, WallView, pair};
use crate::context::StepContext;
use crate::geometry::{Bounds, Limit};
use crate::solver::{Instant, jam};
use crate::stepper::Stepper;
use crate::tolerance::STEERING_MARGIN;
use crate::walls::{End, PieceId, Stage};
use crate::{flow, motion};

#[derive(Debug, Default)]
pub(super) struct Group {
    /// The slots of its balls, and the indices of its mechanisms in the wall set.
    pub members: Vec<u32>,
    pub mechanisms: Vec<u32>,
    /// The wall joints of one ball are adjacent in this list.
    pub joints: Vec<Joint>,
    pub contacts: Vec<WallContact>,
    /// The balls within its mechanisms' reach, sorted.
    pub bystanders: Vec<u32>,
    /// Each ball's and each mechanism's index in the group.
    ranks: [Vec<u32>; 2],
    blocking: BlockingWalls,
    found: Vec<u32>,
    // The remaining fields are scratch space for a tick.
    pub near: Vec<PieceId>,
    pub before: Vec<(bool, f64)>,
    pub loads: Vec<(u32, Link, bool)>,
    pub limits: Vec<(u32, Limit)>,
}

/// What a group is gathered from.
struct Scene<'a> {
    context: &'a StepContext<'a>,
    now: f64,
    stepper: &'a mut Stepper,
    bodies: &'a mut [Body],
    neighbours: &'a mut Neighbours,
    ties: &'a mut Ties,
}

fn lies_on(body: &Body, contact: &WallContact) -> bool {
    let is_fast = || contact.closing(body.flight.path.velocity) > wall_threshold(body, contact);
    is_closed(body, contact.gap, is_fast)
}

impl Group {
    pub fn has_ball(&self, ball: u32) -> bool {
        self.ranks[0][ball as usize] != NOBODY
    }

    pub fn has_mechanism(&self, mechanism: u32) -> bool {
        self.ranks[1][mechanism as usize] != NOBODY
    }

    /// A ball's index in the solver. The mechanisms come after all the balls.
    pub fn place_of(&self, ball: u32) -> u32 {
        1 + self.ranks[0][ball as usize]
    }

    pub fn place_of_mechanism(&self, mechanism: u32) -> u32 {
        1 + self.members.len() as u32 + self.ranks[1][mechanism as usize]
    }

    /// Whether the group has a mechanism, a tether or a rail. If not, its balls need no linkage.
    pub fn is_linked(&self) -> bool {
        !self.mechanisms.is_empty()
            || self.joints.iter().any(|it| matches!(it.kind, Kind::Tether(_) | Kind::Rail(..)))
    }

    /// Measures every joint, some seconds `ahead`.
    pub fn measure(&mut self, at: &mut Instant, ahead: f64) {
        self.joints.iter_mut().for_each(|joint| joint.measure(at, &mut self.contacts, ahead));
    }

    /// Gathers the group, and leaves each of its balls and mechanisms at time `now`, with a constant velocity.
    pub fn gather(
        &mut self,
        (context, now): (&StepContext, f64),
        stepper: &mut Stepper,
        (bodies, neighbours): (&mut [Body], &mut Neighbours),
        ties: &mut Ties,
        first: &[u32],
    ) {
        let lists = [(&mut self.members, bodies.len()), (&mut self.mechanisms, context.ways.len())];
        for (ranks, (list, count)) in self.ranks.iter_mut().zip(lists) {
            list.drain(..).for_each(|it| ranks[it as usize] = NOBODY);
            ranks.resize(count, NOBODY);
        }
        self.joints.clear();
        self.contacts.clear();
        self.bystanders.clear();
        let scene = &mut Scene { context, now, stepper, bodies, neighbours, ties };
        first.iter().for_each(|&ball| self.admit(scene, ball));
        let (mut balls, mut mechanisms) = (0, 0);
        loop {
            if let Some(&ball) = self.members.get(balls) {
                self.add_tethers(scene, ball);
                self.add_pairs(scene, ball);
                balls += 1;
            } else if let Some(&mechanism) = self.mechanisms.get(mechanisms) {
                self.add_riders(scene, mechanism);
                mechanisms += 1;
            } else {
                break;
            }
        }
        self.bystanders.sort_unstable();
        self.bystanders.dedup();
    }

    /// Adds a ball to the group, takes it out of any island, flow or jam, and lists its wall contacts.
    fn admit(&mut self, scene: &mut Scene, ball: u32) {
        let (context, body) = (scene.context, &mut scene.bodies[ball as usize]);
        if self.has_ball(ball) || !body.flies() {
            return;
        }
        self.ranks[0][ball as usize] = self.members.len() as u32;
        self.members.push(ball);
        motion::interrupt(context, body, scene.now);
        flow::release(body);
        jam::release(body);
        (body.state.in_island, body.state.flows, body.ambient.advanced) =
            (false, None, Default::default());
        body.state.unlink_all(Relation::Jam);
        let first = self.contacts.len();
        self.contacts.extend(scene.stepper.arrive_linked(context, body, context.dt - scene.now));
        body.flight.path.acceleration = DVec2::ZERO;
        if let Some(walk) = body.state.walk.as_deref_mut() {
            let gain = walk.unhindered(body.flight.path.velocity) - body.flight.path.velocity;
            let pace = gain.length().max(walk.steered(walk.wanted.as_dvec2()).length());
            (body.scratch.steering, walk.substep.is_borne) =
                ((STEERING_MARGIN * pace) as f32, false);
        }
        if body.flies() {
            let view = WallView::new(context, &scene.stepper.journal.damage);
            let found = self.blocking.find(view, body, body.linked_gap() - body.flight.slop);
            self.contacts.extend(found.iter().filter(|contact| lies_on(body, contact)));
        }
        for rank in first..self.contacts.len() {
            let mechanism =
                context.mechanism_of(context.walls.piece(self.contacts[rank].surface.0).0);
            self.add(scene, Joint::new(Kind::Wall(rank as u32), [ball, NOBODY], mechanism));
        }
    }

    fn add(&mut self, scene: &Scene, joint: Joint) {
        self.joints.push(joint);
        let place = joint.mechanism as usize;
        if joint.mechanism != NOBODY && !self.has_mechanism(joint.mechanism) {
            self.ranks[1][place] = self.mechanisms.len() as u32;
            self.mechanisms.push(joint.mechanism);
            let [travel, speed] = scene.context.ways[place].at(scene.now);
            scene.context.ways[place].hold(Stage::new(scene.now, [travel, speed, 0.0]));
            for (side, _) in scene.context.walls.moving.mechanisms[place].stops_at(travel) {
                self.joints.push(Joint::new(Kind::Stop(side), [NOBODY; 2], Some(joint.mechanism)));
            }
        }
    }

    /// Whether `other` was processed before `ball`, and so has already listed any joint between them.
    fn is_before(&self, other: u32, ball: u32) -> bool {
        self.ranks[0].get(other as usize).is_some_and(|&rank| rank < self.ranks[0][ball as usize])
    }

    fn add_tethers(&mut self, scene: &mut Scene, ball: u32) {
        for entry in scene.ties.on_ball(ball) {
            let rank = scene.ties.by_ball[entry][1];
            let ends = scene.ties.ends[rank as usize];
            let other = ends[usize::from(ends[0] == ball)];
            let mechanism = match scene.context.walls.moving.tethers[rank as usize].end {
                End::Point { mechanism, .. } => mechanism,
                End::Ball(_) if self.is_before(other, ball) => continue,
                End::Ball(_) => None,
                End::Rail { ref rail, .. } => {
                    let known = &mut scene.ties.spots[rank as usize].0;
                    let (piece, buffers) =
                        rail::round_corner(rail, *known, &mut scene.bodies[ball as usize]);
                    let kinds = buffers
                        .map(|end| Kind::Buffer(rank, piece, end))
                        .chain([Kind::Rail(rank, piece)]);
                    self.joints.extend(kinds.map(|kind| Joint::new(kind, ends, None)));
                    *known = piece;
                    continue;
                }
            };
            self.add(scene, Joint::new(Kind::Tether(rank), ends, mechanism));
            (other != NOBODY).then(|| self.admit(scene, other));
        }
    }

    fn list_balls_in(&mut self, scene: &mut Scene, area: &Bounds) -> Vec<u32> {
        let mut found = core::mem::take(&mut self.found);
        found.clear();
        found.extend_from_slice(scene.neighbours.in_box(area));
        found.sort_unstable();
        found
    }

    fn add_pairs(&mut self, scene: &mut Scene, ball: u32) {
        let body = &scene.bodies[ball as usize];
        if !body.meets_balls() {
            return;
        }
        let area =
            Bounds::around(body.flight.path.position, body.flight.radius + body.linked_gap());
        let found = self.list_balls_in(scene, &area);
        for &other in found.iter().filter(|&&other| other != ball) {
            let balls = [ball.min(other), ball.max(other)];
            let [a, b] = balls.map(|ball| &scene.bodies[ball as usize]);
            let lie_together = || {
                pair::can_push(a, b) && pair::lie_together(a, b, &pair::relative(a, b, scene.now))
            };
            if !self.is_before(other, ball)
                && (pair::touching(a, b, scene.now).is_some() || lie_together())
            {
                self.joints.push(Joint::new(Kind::Pair, balls, None));
                self.admit(scene, other);
            }
        }
        self.found = found;
    }

    /// Admits the balls that are tied to a mechanism, or touch it.
    fn add_riders(&mut self, scene: &mut Scene, mechanism: u32) {
        let context = scene.context;
        for entry in scene.ties.on_mechanism(mechanism) {
            self.admit(scene, scene.ties.ends[scene.ties.by_mechanism[entry][1] as usize][0]);
        }
        let reach = context.walls.moving.mechanisms[mechanism as usize].site.reach;
        if reach == Bounds::EMPTY {
            return;
        }
        let found = self.list_balls_in(scene, &reach);
        let is_own =
            |it: &WallContact| context.walls.piece(it.surface.0).0.mechanism() == Some(mechanism);
        for &ball in &found {
            let view = WallView::new(context, &scene.stepper.journal.damage);
            let touches = !self.has_ball(ball)
                && scene.bodies[ball as usize].as_at(scene.now, |body| {
                    let found =
                        self.blocking.find(view, body, body.linked_gap() - body.flight.slop);
                    found.iter().any(|contact| is_own(contact) && lies_on(body, contact))
                });
            touches.then(|| self.admit(scene, ball));
        }
        self.bystanders.extend(&found);
        self.found = found;
    }
}
