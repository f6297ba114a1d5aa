//! Builds a plan in an app: turned, mirrored and scaled.

use bevy::prelude::*;
use bevy_carom::mechanisms::{Mechanism, OnRail, Rail, Tether, TetherEnd};
use bevy_carom::pool::Cloth;
use bevy_carom::prelude::*;
use bevy_carom::surfaces::Belt;
use bevy_carom::walls::Contour;
use bevy_carom::zones::{Attractor, Portal};

use crate::common::Sim;
use crate::joints::Joint;
use crate::plan::{BallPlan, Drive, Part, Plan, WallPlan, direction};

/// A mirror in the x axis if `hand` is −1, then a turn, then a scale.
#[derive(Clone, Copy, Debug)]
pub struct View {
    pub hand: f32,
    pub turn: f32,
    pub scale: f32,
}

impl View {
    pub const PLAIN: Self = Self { hand: 1.0, turn: 0.0, scale: 1.0 };

    /// The app, and the walls and the balls in the plan's order.
    pub fn build(self, plan: &Plan) -> (Sim, Vec<Entity>, Vec<Entity>) {
        let plugins = (WallBouncePlugin::default(), TargetLeadPlugin::default());
        let mut sim = Sim::with(plugins).gravity(self.of(plan.gravity)).hz(plan.hz);
        sim.world_mut().resource_mut::<BounceSettings>().cloth =
            plan.cloth.map(|gravity| Cloth::new(gravity * self.scale));
        let walls: Vec<_> = plan.walls.iter().map(|_| sim.spawn(())).collect();
        for (wall, &entity) in plan.walls.iter().zip(&walls) {
            self.build_wall(wall, sim.entity(entity), &walls);
        }
        if let Some((place, Attractor { strength, core, reach, .. })) = plan.attractor {
            let cube = self.scale * self.scale * self.scale;
            let attractor = Attractor::new(strength * cube, core * self.scale);
            let place = Transform::from_translation(self.of(place).extend(0.0));
            sim.spawn((attractor.with_reach(reach.unwrap() * self.scale), place));
        }
        let balls: Vec<_> = plan.balls.iter().map(|ball| self.build_ball(ball, &mut sim)).collect();
        for &joint in &plan.joints {
            match joint {
                Joint::Mechanism(rank, it) => {
                    _ = sim.entity(walls[rank]).insert(self.mechanism(it))
                }
                Joint::Tether(rank, to, length, kind) => {
                    let to = to.map_or_else(
                        |other| balls[other].into(),
                        |it| TetherEnd::Point(self.of(it)),
                    );
                    let mut tether = Tether::rope(balls[rank], to, length * self.scale);
                    tether.kind = kind;
                    sim.spawn(tether);
                }
                Joint::Rail(rank, [corner, end], turn) => {
                    let line =
                        Contour::new(self.of(plan.balls[rank].place)).line_to(self.of(corner));
                    let rail = sim.spawn(Rail(line.arc_to(self.of(end), turn * self.hand)));
                    sim.entity(balls[rank]).insert(OnRail::at(rail, 0.0));
                }
            }
        }
        (sim, walls, balls)
    }

    fn mechanism(self, mut it: Mechanism) -> Mechanism {
        // What a travel and an inertia are multiplied by.
        let (travel, inertia) =
            it.axis.map_or((self.hand, self.scale * self.scale), |_| (self.scale, 1.0));
        (it.axis, it.inertia) =
            (it.axis.map(|axis| self.of(axis)), it.inertia.map(|own| own * inertia));
        (it.spring, it.damping) = (it.spring * inertia, it.damping * inertia);
        (it.friction, it.push) = (it.friction * inertia * travel.abs(), it.push * inertia * travel);
        it.stops =
            it.stops.map(|[a, b]| [(a * travel).min(b * travel), (a * travel).max(b * travel)]);
        it
    }

    pub fn of(self, vector: Vec2) -> Vec2 {
        direction(self.turn).rotate(vector * vec2(1.0, self.hand)) * self.scale
    }

    fn angle(self, angle: f32) -> f32 {
        self.turn + self.hand * angle
    }

    fn material(self, material: BounceMaterial) -> BounceMaterial {
        material.with_falloff(material.falloff / self.scale)
    }

    fn zone(self, mut zone: Zone) -> Zone {
        zone.acceleration = self.of(zone.acceleration);
        zone.drag = zone.drag.map(|drag| drag * self.scale);
        zone.floor = zone.floor.map(|floor| floor * self.scale);
        zone.captures_below = zone.captures_below.map(|speed| speed * self.scale);
        if let Some(Boost::Add(more)) = &mut zone.boost {
            *more *= self.scale;
        }
        zone
    }

    fn build_wall(self, plan: &WallPlan, mut entity: EntityWorldMut, walls: &[Entity]) {
        let half = direction(0.5 * self.angle(plan.angle));
        let transform = Transform {
            translation: self.of(plan.place).extend(0.0),
            rotation: Quat::from_xyzw(0.0, 0.0, half.y, half.x),
            scale: vec3(self.scale, self.scale * self.hand, 1.0),
        };
        entity.insert((plan.wall.clone(), transform, self.material(plan.material)));
        match plan.part {
            Part::Plain => &mut entity,
            Part::Belt(speed) => entity.insert(Belt(speed * self.scale)),
            Part::Response(response) => entity.insert(response),
            Part::Breakable(hits) => entity.insert(Breakable::new(hits)),
            Part::Sensor(sensor) => entity.insert(sensor),
            Part::Zone(zone) => entity.insert(self.zone(zone)),
            Part::Portal(exit) => entity.insert(Portal::to(walls[exit])),
        };
        let still = WallDrive::default();
        entity.insert(match plan.drive {
            Drive::None => return,
            Drive::Spin(spin) => still.with_spin(spin * self.hand),
            Drive::Swing(by, rate) => {
                still.with_swing([plan.angle + by, plan.angle].map(|it| self.angle(it)), rate)
            }
            Drive::Shuttle(by, speed, yields) => {
                let ends = [plan.place + by, plan.place].map(|end| self.of(end));
                let shuttle = still.with_shuttle(ends, speed * self.scale);
                if yields { shuttle.yielding() } else { shuttle }
            }
        });
    }

    fn build_ball(self, plan: &BallPlan, sim: &mut Sim) -> Entity {
        let mut ball = plan.ball;
        (ball.radius, ball.drag) = (ball.radius * self.scale, ball.drag * self.scale);
        if let SpeedRule::Constant(speed) | SpeedRule::AtMost(speed) = &mut ball.speed {
            *speed *= self.scale;
        }
        let motion = (BallPosition(self.of(plan.place)), BallVelocity(self.of(plan.velocity)));
        let mut entity = sim.world_mut().spawn((ball, self.material(plan.material), motion));
        if let Some(spin) = plan.spin {
            entity.insert(spin.with_velocity(spin.velocity * self.hand));
        }
        if let Some(projectile) = plan.projectile {
            entity.insert(projectile);
        }
        if let Some(mut walker) = plan.walker {
            walker.velocity = self.of(walker.velocity);
            entity.insert(walker);
        }
        if plan.reports_touches {
            entity.insert(TouchEvents);
        }
        entity.id()
    }
}
