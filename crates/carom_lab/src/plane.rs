//! What a scenario in the plane has of its own.

mod joints;
#[path = "runner/mod.rs"]
pub mod runner;

use bevy_carom::pool::{Cloth, CushionHeight};
use bevy_carom::zones::Portal;
use bevy_carom::{self as carom, prelude::*};
use bevy_ecs::prelude::*;
use bevy_math::{DVec2 as Vector, DVec3, Vec2 as Vector32, Vec3};

use self::joints::note_walls;
use self::runner::numbers::Point;
use self::runner::scenario::{DriveSpec, Scenario, WallSpec};
use crate::BadScenario;

const AXES: usize = 2;
const SHAPES: &str = "segment, polyline, arc, box, circle, polygon and capsule";

fn place(point: Vector, z: f32) -> Vec3 {
    point.as_vec2().extend(z)
}

/// The first key that only space has.
fn foreign_key(scenario: &Scenario) -> Option<String> {
    let tilts = |spin: DVec3| spin.truncate() != Vector::ZERO;
    scenario.first_wall_with(|wall| {
        let drive = wall.drive.as_ref();
        [
            ("sphere", wall.sphere.is_some()),
            ("cylinder", wall.cylinder.is_some()),
            ("mesh", wall.mesh.is_some()),
            ("rotation", wall.rotation.is_some()),
            ("spin", tilts(wall.spin.degrees())),
            ("drive.spin", drive.and_then(|it| it.spin).is_some_and(|it| tilts(it.degrees()))),
            ("drive.axis", drive.is_some_and(|it| it.axis.is_some())),
        ]
    })
}

fn set_cloth(settings: BounceSettings, scenario: &Scenario) -> BounceSettings {
    scenario.cloth.as_ref().map_or(settings, |it| {
        let cloth = Cloth::new(it.gravity.0).with_slide(it.slide.0).with_roll(it.roll.0);
        settings.with_cloth(cloth.with_spin_drag(it.spin_drag.0.to_radians()))
    })
}

/// Adds portals, cushions, mechanisms and tethers, and returns the tethers.
fn join(
    world: &mut World,
    scenario: &Scenario,
    walls: &[Entity],
    balls: &[Entity],
) -> Result<Vec<Entity>, BadScenario> {
    for (index, spec) in scenario.walls.iter().enumerate() {
        let mut wall = world.entity_mut(walls[index]);
        if let Some(exit) = spec.portal {
            let missing =
                || BadScenario::new(format!("walls[{index}].portal"), "there is no such wall");
            wall.insert(Portal::to(*walls.get(exit.0 as usize).ok_or_else(missing)?));
        }
        if let Some(mechanism) = joints::mechanism(index, spec)? {
            wall.insert(mechanism);
        }
        if spec.height.0 != 0.0 {
            wall.insert(CushionHeight(spec.height.0 as f32));
        }
    }
    let tie = |(index, spec)| Ok(world.spawn(joints::tether(index, spec, balls)?).id());
    scenario.tethers.iter().enumerate().map(tie).collect()
}

impl DriveSpec {
    fn turning(&self, drive: WallDrive) -> WallDrive {
        self.spin.map_or(drive, |spin| drive.with_spin(spin.degrees().z.to_radians() as f32))
    }
}

impl WallSpec {
    fn shapes(&self) -> [Option<Wall>; 7] {
        let points =
            |points: &Vec<Point>| points.iter().map(|point| point.narrow()).collect::<Vec<_>>();
        [
            self.segment.map(|[a, b]| Wall::segment(a.narrow(), b.narrow())),
            self.polyline.as_ref().map(points).map(Wall::polyline),
            self.arc.as_ref().map(|arc| {
                Wall::arc(
                    arc.radius.0,
                    arc.from.0.to_radians() as f32,
                    arc.to.0.to_radians() as f32,
                )
            }),
            self.rectangle.map(|[width, height]| Wall::rectangle(width.0, height.0)),
            self.circle.map(|radius| Wall::circle(radius.0)),
            self.polygon.as_ref().map(points).map(Wall::polygon),
            self.capsule
                .as_ref()
                .map(|it| Wall::capsule(it.ends[0].narrow(), it.ends[1].narrow(), it.radius.0)),
        ]
    }
}
