//! A preview's own copy of the moving walls.

use bevy_ecs::entity::EntityHashMap;
use bevy_ecs::prelude::*;
use bevy_ecs::system::SystemParam;
use bevy_math::DAffine2;
use bevy_transform::components::Transform;
use carom_sim::walls::WallSet;

use crate::pose::Poses;
use crate::prelude::*;
use crate::walls::{WallData, WallIndex};

#[derive(SystemParam)]
pub(super) struct MoverData<'w, 's> {
    walls: Query<'w, 's, WallData, With<MovingWall>>,
    drives: Query<'w, 's, (Entity, &'static WallDrive, &'static Transform)>,
}

pub(super) struct Movers {
    set: WallSet,
    driven: EntityHashMap<Transform>,
    /// Each wall, its last pose, and whether the set already has it standing there.
    walls: Vec<(Entity, Option<DAffine2>, bool)>,
}

impl Movers {
    pub fn new(data: &MoverData, index: &WallIndex) -> Self {
        let sound = data.walls.iter().filter(|wall| {
            index.walls().contains(wall.entity.to_bits()) && wall.wall.check().is_ok()
        });
        Self {
            set: WallSet::default(),
            driven: data.drives.iter().map(|(entity, _, transform)| (entity, *transform)).collect(),
            walls: sound
                .map(|wall| (wall.entity, wall.mover.and_then(MovingWall::last_pose), false))
                .collect(),
        }
    }

    pub fn has_drives(&self) -> bool {
        !self.driven.is_empty()
    }

    /// The moving walls of the next step.
    pub fn advance(&mut self, data: &MoverData, poses: &Poses, dt: f64) -> &WallSet {
        for (entity, drive, _) in &data.drives {
            if let Some(transform) = self.driven.get_mut(&entity) {
                *transform = drive.advance(transform, dt).unwrap_or(*transform);
            }
        }
        for (entity, last, standing) in &mut self.walls {
            let pose = poses.with(*entity, |entity| self.driven.get(&entity).copied()).ok();
            if *standing && pose == *last {
                continue;
            }
            let wall = data.walls.get(*entity).ok().zip(pose);
            if wall.is_none_or(|(wall, pose)| wall.place(&mut self.set, pose, *last).is_err()) {
                self.set.remove(entity.to_bits());
            }
            (*standing, *last) = (pose == *last, pose);
        }
        self.set.commit();
        &self.set
    }
}
