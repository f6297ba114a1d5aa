//! What a scenario in space has of its own.

#[expect(clippy::duplicate_mod, reason = "one runner serves both")]
#[path = "runner/mod.rs"]
pub mod runner;

use bevy_carom3d::{self as carom, prelude::*};
use bevy_ecs::prelude::*;
use bevy_math::{DVec3 as Vector, Vec3 as Vector32};

use self::runner::scenario::{DriveSpec, Scenario, WallSpec};
use crate::BadScenario;
use crate::outcome::{Outcome, WallOutcome};

const AXES: usize = 3;
const SHAPES: &str = "box, sphere, capsule, cylinder and mesh";

fn place(point: Vector, _: f32) -> Vector32 {
    point.as_vec3()
}

/// The first key that only the plane has.
fn foreign_key(scenario: &Scenario) -> Option<String> {
    let of_wall = scenario.first_wall_with(|wall| {
        [
            ("segment", wall.segment.is_some()),
            ("polyline", wall.polyline.is_some()),
            ("polygon", wall.polygon.is_some()),
            ("arc", wall.arc.is_some()),
            ("circle", wall.circle.is_some()),
            ("height", wall.height.0 != 0.0),
            ("portal", wall.portal.is_some()),
            ("hinge", wall.hinge.is_some()),
            ("slider", wall.slider.is_some()),
        ]
    });
    let of_file = [("cloth", scenario.cloth.is_some()), ("tethers", !scenario.tethers.is_empty())];
    of_wall.or(of_file.into_iter().find(|test| test.1).map(|test| test.0.into()))
}

fn set_cloth(settings: BounceSettings, _: &Scenario) -> BounceSettings {
    settings
}

fn join(
    _: &mut World,
    _: &Scenario,
    _: &[Entity],
    _: &[Entity],
) -> Result<Vec<Entity>, BadScenario> {
    Ok(Vec::new())
}

fn note_walls(_: &World, walls: &[Entity], outcome: &mut Outcome) {
    outcome.walls = walls.iter().map(|_| WallOutcome { travel: 0.0, speed: 0.0 }).collect();
}

impl DriveSpec {
    fn turning(&self, drive: WallDrive) -> WallDrive {
        let Some(spin) = self.spin else {
            return drive.about(self.axis.map_or(Vector32::Z, |axis| axis.narrow()));
        };
        let (axis, rate) = spin.degrees().normalize_and_length();
        drive.about(axis.as_vec3()).with_spin(rate.to_radians() as f32)
    }
}

impl WallSpec {
    fn shapes(&self) -> [Option<Wall>; 5] {
        [
            self.rectangle.map(|[x, y, z]| Wall::cuboid(x.0, y.0, z.0)),
            self.sphere.map(|radius| Wall::sphere(radius.0)),
            self.capsule
                .as_ref()
                .map(|it| Wall::capsule(it.ends[0].narrow(), it.ends[1].narrow(), it.radius.0)),
            self.cylinder.as_ref().map(|it| Wall::cylinder(it.radius.0, it.height.0)),
            self.mesh.as_ref().map(|it| {
                let corners = it.triangles.iter().map(|corners| corners.map(|corner| corner.0));
                Wall::triangles(it.points.iter().map(|point| point.narrow()), corners)
            }),
        ]
    }
}
