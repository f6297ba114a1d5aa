//! Impacts at one instant among balls that touch each other and walls.
//!
//! In each round, the pushes that would just stop every approach are found together, and each is
//! then given back by its restitution. Rounds go on until nothing approaches.

mod solver;

use bevy_math::DVec2;

use super::{Crowd, NOBODY, meets_balls, pair};
use crate::ball::within_limit;
use crate::event::{EventKind, Impact};
use crate::flight::{Body, Contact, Pilot, StepContext, gentle_speed, rub};
use crate::geometry::Bounds;
use crate::tolerance::CRUSH_IMPACTS;

/// Rounds at one instant: this many, and four more for each ball, which a cradle needs.
const ROUNDS: usize = 64;

#[derive(Clone, Copy, Debug)]
struct Touch {
    a: u32,
    /// `NOBODY` for a wall.
    b: u32,
    /// The place of a wall's contact in [`Cluster::walls`].
    wall: u32,
    /// Towards `a`.
    normal: DVec2,
    restitution: f64,
    struck: bool,
}

/// A touch that takes part in a round.
#[derive(Clone, Copy, Debug)]
struct Row {
    touch: Touch,
    closing: f64,
    hard: bool,
    push: f64,
    before: [DVec2; 2],
}

#[derive(Debug, Default)]
pub(super) struct Cluster {
    members: Vec<u32>,
    is_member: Vec<bool>,
    touches: Vec<Touch>,
    walls: Vec<Contact>,
    rows: Vec<Row>,
}

impl Crowd {
    /// Resolves all that approaches around a ball, now. With no `partner`, returns false and does
    /// nothing unless another ball is involved.
    pub(super) fn resolve_cluster(
        &mut self,
        context: &StepContext,
        pilot: &mut Pilot,
        ball: u32,
        partner: Option<u32>,
    ) -> bool {
        if partner.is_none() && (self.work_left == 0 || !meets_balls(&self.bodies[ball as usize])) {
            return false;
        }
        let mut cluster = core::mem::take(&mut self.cluster);
        cluster.is_member.resize(self.bodies.len(), false);
        self.admit(context, &mut cluster, ball);
        let involved =
            partner.is_some() || cluster.touches.iter().any(|touch| self.is_hard(&cluster, touch));
        if involved {
            if let Some(partner) = partner {
                self.admit(context, &mut cluster, partner);
                self.heap_if_pressed(ball, partner);
            }
            self.run_rounds(context, pilot, &mut cluster);
            self.replan(context, pilot, &cluster.members);
        }
        for member in cluster.members.drain(..) {
            cluster.is_member[member as usize] = false;
        }
        cluster.touches.clear();
        cluster.walls.clear();
        self.cluster = cluster;
        involved
    }

    /// Brings a ball to now, and lists the other balls that it touches.
    fn admit(&mut self, context: &StepContext, cluster: &mut Cluster, ball: u32) {
        if core::mem::replace(&mut cluster.is_member[ball as usize], true) {
            return;
        }
        cluster.members.push(ball);
        self.bodies[ball as usize].interrupt(context, self.now);
        let body = &self.bodies[ball as usize];
        let found = self.index.in_box(
            &Bounds::around(body.path.position, body.radius + body.slop),
            0,
            &mut self.found,
        );
        self.work_left = self.work_left.saturating_sub(found.len() as u64);
        let listed = cluster.touches.len();
        for &other in found.iter().filter(|&&other| !cluster.is_member[other as usize]) {
            let (a, b) = (ball.min(other), ball.max(other));
            let (first, second) = (&self.bodies[a as usize], &self.bodies[b as usize]);
            let offset =
                first.path.at(self.now - first.time) - second.path.at(self.now - second.time);
            let (squared, reach) = (
                offset.length_squared(),
                first.radius + second.radius + first.slop.max(second.slop),
            );
            if squared <= reach * reach
                && squared > 0.0
                && pair::can_meet(first, second)
                && pair::are_solid(first, second)
                && (first.anchor.is_none() || second.anchor.is_none())
            {
                let restitution = f64::from(first.properties.restitution)
                    * f64::from(second.properties.restitution);
                cluster.touches.push(Touch {
                    a,
                    b,
                    wall: 0,
                    normal: offset / squared.sqrt(),
                    restitution,
                    struck: false,
                });
            }
        }
        cluster.touches[listed..].sort_unstable_by_key(|touch| (touch.a, touch.b));
    }

    /// Lists the plain walls that a member touches. Other walls wait for its next plan.
    fn admit_walls(
        &mut self,
        context: &StepContext,
        pilot: &mut Pilot,
        cluster: &mut Cluster,
        ball: u32,
    ) {
        let body = &mut self.bodies[ball as usize];
        if body.anchor.is_some() || body.in_the_open {
            return;
        }
        pilot.gather(context, body, 0.0);
        for contact in pilot
            .contacts
            .iter()
            .filter(|contact| context.walls.piece(contact.surface.0).0.is_plain())
        {
            let (wall, Contact { normal, restitution, .. }) =
                (cluster.walls.len() as u32, *contact);
            cluster.touches.push(Touch {
                a: ball,
                b: NOBODY,
                wall,
                normal,
                restitution,
                struck: false,
            });
            cluster.walls.push(*contact);
        }
    }

    /// Two balls that are pressed together and meet gently are left to the contact solver.
    fn heap_if_pressed(&mut self, a: u32, b: u32) {
        let (first, second) = (&self.bodies[a as usize], &self.bodies[b as usize]);
        let seen = pair::relative(first, second, self.now);
        if seen.is_straight() {
            return;
        }
        let normal = seen.position.normalize_or_zero();
        let gentle = gentle_speed(-seen.acceleration.dot(normal), first.slop.max(second.slop));
        if gentle > 0.0 && -seen.velocity.dot(normal) <= gentle {
            for ball in [a, b] {
                self.bodies[ball as usize].heaped = true;
            }
        }
    }

    #[inline]
    fn velocities(&self, cluster: &Cluster, touch: &Touch) -> [DVec2; 2] {
        let of = |body: &Body| body.path.velocity_at(self.now - body.time);
        let other = self
            .bodies
            .get(touch.b as usize)
            .map_or_else(|| cluster.walls[touch.wall as usize].surface_velocity, of);
        [of(&self.bodies[touch.a as usize]), other]
    }

    #[inline]
    fn closing(&self, cluster: &Cluster, touch: &Touch) -> f64 {
        let [a, b] = self.velocities(cluster, touch);
        (b - a).dot(touch.normal)
    }

    #[inline]
    fn is_hard(&self, cluster: &Cluster, touch: &Touch) -> bool {
        let closing = self.closing(cluster, touch);
        closing > 0.0
            && closing
                > match self.bodies.get(touch.b as usize) {
                    // Half of what a prediction ignores, so that each predicted impact is acted on.
                    Some(other) => 0.5 * pair::ignored_speed(&self.bodies[touch.a as usize], other),
                    None => cluster.walls[touch.wall as usize].gentle,
                }
    }

    fn run_rounds(&mut self, context: &StepContext, pilot: &mut Pilot, cluster: &mut Cluster) {
        let mut with_walls = 0;
        for round in 0.. {
            cluster.rows.clear();
            let mut rank = 0;
            loop {
                while let Some(&ball) = cluster.members.get(with_walls) {
                    self.admit_walls(context, pilot, cluster, ball);
                    with_walls += 1;
                }
                let Some(&touch) = cluster.touches.get(rank).filter(|_| self.work_left > 0) else {
                    break;
                };
                let hard = self.is_hard(cluster, &touch);
                if hard && touch.b != NOBODY {
                    self.admit(context, cluster, touch.a);
                    self.admit(context, cluster, touch.b);
                }
                // A dead touch goes on holding, or a row of them would take endless rounds.
                if hard || (touch.struck && touch.restitution == 0.0) {
                    let (closing, before) =
                        (self.closing(cluster, &touch), self.velocities(cluster, &touch));
                    cluster.rows.push(Row { touch, closing, hard, push: 0.0, before });
                    cluster.touches[rank].struck = true;
                }
                rank += 1;
            }
            self.spend(1 + rank as u64 / 4);
            if self.work_left == 0 || !cluster.rows.iter().any(|row| row.hard) {
                return;
            }
            if round >= ROUNDS + 4 * cluster.members.len() {
                return self.end_jam(pilot, cluster);
            }
            self.stop_approaches(cluster);
            self.give_back(cluster);
            self.report_round(pilot, cluster);
            if cluster
                .rows
                .iter()
                .any(|row| self.bodies[row.touch.a as usize].squeeze.0 >= CRUSH_IMPACTS)
            {
                return self.end_jam(pilot, cluster);
            }
        }
    }

    fn report_round(&mut self, pilot: &mut Pilot, cluster: &Cluster) {
        for &Row { touch, push, hard, .. } in &cluster.rows {
            for (ball, normal) in [(touch.a, touch.normal), (touch.b, -touch.normal)] {
                let Some(body) =
                    self.bodies.get_mut(ball as usize).filter(|body| body.anchor.is_none())
                else {
                    continue;
                };
                if touch.b == NOBODY {
                    let contact = &cluster.walls[touch.wall as usize];
                    body.path.velocity =
                        rub(body.path.velocity, contact, push * body.inverse_mass());
                    if contact.moves {
                        body.note_push();
                    }
                }
                body.losses = body.losses.saturating_add(u16::from(touch.restitution < 1.0));
                let velocity = body.path.velocity;
                body.path.velocity = if hard {
                    body.properties.after_impact(velocity, normal)
                } else {
                    within_limit(velocity)
                };
            }
        }
        for &Row { touch, before, .. } in cluster.rows.iter().filter(|row| row.hard) {
            let body = &self.bodies[touch.a as usize];
            let Some(other) = self.bodies.get(touch.b as usize) else {
                pilot.report_impact(body, &cluster.walls[touch.wall as usize], before[0]);
                continue;
            };
            let impact = Impact {
                point: (other.path.position + touch.normal * other.radius).as_vec2(),
                normal: touch.normal.as_vec2(),
                velocities: [before[0].as_vec2(), body.path.velocity.as_vec2()],
                face: None,
                other_velocities: Some([before[1].as_vec2(), other.path.velocity.as_vec2()]),
            };
            pilot.report(body, other.key, EventKind::Impact(impact));
        }
    }

    /// The rounds have no end. If a moving wall is the cause this is a crush; otherwise the balls
    /// are wedged, and lose what they have across the wedge.
    fn end_jam(&mut self, pilot: &mut Pilot, cluster: &mut Cluster) {
        let mut crushed = false;
        for touch in cluster.touches.iter().filter(|touch| touch.b == NOBODY && touch.struck) {
            let contact = &cluster.walls[touch.wall as usize];
            if contact.surface_velocity.dot(contact.normal) > 0.0 {
                pilot.give_way(&mut self.bodies[touch.a as usize], contact.wall);
                crushed = true;
            }
        }
        if crushed {
            for &member in &cluster.members {
                let body = &mut self.bodies[member as usize];
                (body.path.velocity, body.squeeze) = (body.start_velocity.as_dvec2(), (0, 0.0));
            }
            return;
        }
        cluster.rows.clear();
        for rank in 0..cluster.touches.len() {
            let touch = cluster.touches[rank];
            if touch.struck {
                let (closing, before) =
                    (self.closing(cluster, &touch), self.velocities(cluster, &touch));
                cluster.rows.push(Row { touch, closing, hard: false, push: 0.0, before });
            }
        }
        self.stop_approaches(cluster);
        for &member in &cluster.members {
            let body = &mut self.bodies[member as usize];
            (body.losses, body.squeeze) = (body.losses.saturating_add(ROUNDS as u16), (0, 0.0));
        }
    }
}
