//! A scenario as an app.

use core::time::Duration;

use bevy_app::App;
use bevy_ecs::entity::EntityHashMap;
use bevy_ecs::prelude::*;
use bevy_math::{DQuat, DVec3};
use bevy_time::{Fixed, Time, TimePlugin, TimeUpdateStrategy, Virtual};
use bevy_transform::components::Transform;

use super::super::{SHAPES, place, set_cloth};
use super::carom::drives::MovingWall;
use super::carom::events::{Fault, InputRejected};
use super::carom::prelude::*;
use super::carom::surfaces::Belt;
use super::carom::zones::Attractor;
use super::numbers::Point;
use super::scenario::{BallSpec, DriveSpec, Layer, Scenario, WallSpec};
use super::{Vector, Vector32};
use crate::BadScenario;

/// Near enough to none. A scenario's attractor is a point, and Carom's must be finite there.
const CORE: f32 = 1.0e-3;
const EVERY_LAYER: BounceLayers = BounceLayers::new(u32::MAX, u32::MAX);

pub struct Lab {
    pub app: App,
    pub walls: Vec<Entity>,
    pub balls: Vec<Entity>,
    tethers: Vec<Entity>,
    /// The place of each wall and each ball in its own list.
    pub indexes: EntityHashMap<usize>,
}

impl Lab {
    pub fn new(scenario: &Scenario) -> Result<Self, BadScenario> {
        let mut app = App::new();
        app.add_plugins((TimePlugin, CaromPlugins::default()))
            .insert_resource(scenario.settings())
            .insert_resource(Time::<Fixed>::from_hz(scenario.hz.map_or(64.0, |hz| hz.0)))
            .insert_resource(Time::<Virtual>::from_max_delta(Duration::MAX))
            .insert_resource(TimeUpdateStrategy::FixedTimesteps(1));
        let world = app.world_mut();
        let walls = scenario
            .walls
            .iter()
            .enumerate()
            .map(|(index, spec)| spawn_wall(world, index, spec))
            .collect::<Result<Vec<_>, _>>()?;
        let attractors: Vec<Entity> = (scenario.attractors.iter())
            .map(|spec| {
                let start = Transform::from_translation(place(spec.at.0, 0.0));
                world.spawn((Attractor::new(spec.strength, CORE), EVERY_LAYER, start)).id()
            })
            .collect();
        let balls: Vec<Entity> = scenario.balls.iter().map(|spec| spec.spawn(world)).collect();
        let tethers = super::super::join(world, scenario, &walls, &balls)?;
        let indexes = [&walls, &balls, &attractors, &tethers]
            .into_iter()
            .flat_map(|list| list.iter().copied().zip(0..))
            .collect();
        app.finish();
        // The first update runs no fixed step.
        app.update();
        Ok(Self { app, walls, balls, tethers, indexes })
    }

    /// Fails if Carom has left anything out.
    pub fn check(&mut self, scenario: &Scenario) -> Result<(), BadScenario> {
        let Some(rejected) = self.drain::<InputRejected>().next() else {
            return Ok(());
        };
        let index = self.indexes.get(&rejected.entity).copied().unwrap_or_default();
        let field = match (self.walls.get(index) == Some(&rejected.entity), rejected.fault) {
            (true, Fault::TooFewPoints | Fault::CrossesItself) => {
                format!(
                    "walls[{index}].{}",
                    if scenario.walls[index].polygon.is_some() { "polygon" } else { "polyline" }
                )
            }
            (true, Fault::Zero("scale")) => format!("walls[{index}].scale"),
            (true, Fault::OutOfRange("cushion height")) => format!("walls[{index}].height"),
            (true, Fault::Loops) => format!("walls[{index}].portal"),
            (false, _) if self.tethers.get(index) == Some(&rejected.entity) => {
                format!("tethers[{index}]")
            }
            (false, _) if self.balls.get(index) != Some(&rejected.entity) => {
                format!("attractors[{index}]")
            }
            (true, _) => format!("walls[{index}]"),
            (false, _) => format!("balls[{index}]"),
        };
        Err(BadScenario::new(field, rejected.fault))
    }

    pub fn drain<M: Message>(&mut self) -> impl Iterator<Item = M> {
        self.app.world_mut().resource_mut::<Messages<M>>().into_inner().drain()
    }
}

fn spawn_wall(world: &mut World, index: usize, spec: &WallSpec) -> Result<Entity, BadScenario> {
    let mut shapes = spec.shapes().into_iter().flatten();
    let wall = match (shapes.next(), shapes.next(), spec.hollow, spec.one_way) {
        (Some(wall), None, _, true) => wall.one_way(),
        (Some(wall), None, true, _) => wall.hollow(),
        (Some(wall), None, ..) => wall,
        _ => {
            let cause = format!("it needs exactly one of {SHAPES}");
            return Err(BadScenario::new(format!("walls[{index}]"), cause));
        }
    };
    let material =
        BounceMaterial::new(spec.restitution.map_or(1.0, |it| it.0)).with_friction(spec.friction.0);
    let layers = spec.layer.map_or(EVERY_LAYER, |it| BounceLayers::new(u32::MAX, 1 << it.0));
    let mut entity = world.spawn((wall, material, layers, spec.transform(0.0)));
    if let Some(drive) = &spec.drive {
        let cause = "it needs `to` and `speed`, `to_angle` and `rate`, or `spin`, on a wall with no other motion";
        let drive = drive.drive(spec.angle.0).filter(|_| !spec.moves());
        entity
            .insert(drive.ok_or_else(|| BadScenario::new(format!("walls[{index}].drive"), cause))?);
    }
    if let Some(spec) = &spec.zone {
        let mut zone = Zone::default().with_acceleration(spec.acceleration.narrow());
        [zone.drag, zone.damping, zone.captures_below] =
            [spec.drag, spec.damping, spec.captures].map(|value| value.map(|it| it.0));
        zone.to_layers = spec.layer.map(Layer::of_ball);
        entity.insert(zone);
    }
    entity
        .insert_if(WallSensor::Edge, spec.sensor)
        .insert_if(Belt(spec.belt.0 as f32), spec.belt.0 != 0.0)
        .insert_if(Breakable::new(1), spec.breaks)
        .insert_if(MovingWall::default(), spec.moves());
    Ok(entity.id())
}

trait InsertIf {
    fn insert_if(&mut self, component: impl Component, wanted: bool) -> &mut Self;
}

impl InsertIf for EntityWorldMut<'_> {
    fn insert_if(&mut self, component: impl Component, wanted: bool) -> &mut Self {
        if wanted { self.insert(component) } else { self }
    }
}

impl WallSpec {
    pub fn moves(&self) -> bool {
        self.velocity.0 != Vector::ZERO
            || self.spin.degrees() != DVec3::ZERO
            || self.grow.0 != Vector::ZERO
    }

    pub fn transform(&self, time: f64) -> Transform {
        let (axis, rate) = self.spin.degrees().normalize_and_length();
        let start = self.rotation.map_or(DQuat::from_rotation_z(self.angle.0.to_radians()), |it| {
            DQuat::from_array(it.map(|part| part.0))
        });
        let turn = DQuat::from_axis_angle(axis, (rate * time).to_radians()) * start;
        Transform {
            translation: place(self.at.0 + self.velocity.0 * time, 0.0),
            rotation: turn.as_quat(),
            scale: place(self.scale.map_or(Vector::ONE, |scale| scale.0) + self.grow.0 * time, 1.0),
        }
    }
}

impl BallSpec {
    pub fn ball(&self) -> Ball {
        let mut ball = Ball::new(self.radius.map_or(5.0, |it| it.0))
            .with_mass(self.mass.map_or(1.0, |it| it.0))
            .with_gravity_scale(self.gravity_scale.map_or(1.0, |it| it.0 as f32))
            .with_drag(self.drag.0)
            .with_damping(self.damping.0);
        ball.immovable = self.immovable;
        match (self.sensor, self.solid) {
            (true, _) => ball.sensor(),
            (_, true) => ball.solid(),
            _ => ball,
        }
    }

    /// The velocity that it wants in a step, if it seeks a point.
    pub fn steer(&self, position: Vector32) -> Option<Vector32> {
        let seek = self.seeks.as_ref()?;
        Some(
            Point(
                (seek.to.0 - Vector::from(position)).normalize_or_zero() * f64::from(seek.speed.0),
            )
            .narrow(),
        )
    }

    fn spawn(&self, world: &mut World) -> Entity {
        let material = BounceMaterial::new(self.restitution.map_or(1.0, |it| it.0))
            .with_friction(self.friction.0);
        let start = Transform::from_translation(place(self.at.0, 0.0));
        let mut entity = world.spawn((
            self.ball(),
            material,
            BallVelocity(self.velocity.narrow()),
            start,
            self.layer.of_ball(),
        ));
        let mut shot = Projectile::default().kept();
        (shot.bounces, shot.pierces) = (self.bounces.map(|it| it.0), self.pierces.map(|it| it.0));
        shot.lifetime = self.life.map(|life| life.0.into());
        entity.insert_if(shot, shot != Projectile::default().kept());
        entity.insert_if(BallWalker::default(), self.seeks.is_some());
        if let Some(spin) = self.spin {
            let degrees = spin.degrees().to_array();
            let spin = BallSpin::default()
                .with_velocity(degrees.map(|part| part.to_radians() as f32).into());
            entity.insert(self.inertia.map_or(spin, |inertia| spin.with_inertia(inertia.0)));
        }
        entity.id()
    }
}

impl Scenario {
    fn settings(&self) -> BounceSettings {
        set_cloth(BounceSettings::default().with_gravity(self.gravity.narrow()), self)
    }
}

impl Layer {
    /// A ball meets every other ball, and only the walls that see its layer.
    pub fn of_ball(self) -> BounceLayers {
        BounceLayers::new(1 << self.0, u32::MAX)
    }
}

impl DriveSpec {
    /// For a wall that starts at this angle.
    fn drive(&self, start: f64) -> Option<WallDrive> {
        let (mut drive, gain) = (WallDrive::default(), self.acceleration.map(|it| it.0));
        if self.to.is_some() || (self.to_angle.is_none() && self.spin.is_none()) {
            drive = drive.with_place(self.to?.narrow(), self.speed?.0);
            drive.acceleration = gain;
        }
        if let Some(angle) = self.to_angle {
            // Stops at both ends take it the way that the numbers say, even the long way.
            let ends = [start, angle.0].map(|degrees| degrees.to_radians() as f32);
            drive = drive.with_angle(ends[1], self.rate?.0.to_radians()).with_stops(ends);
            drive.turn_acceleration = gain.map(f32::to_radians);
        }
        Some(self.turning(drive))
    }
}
