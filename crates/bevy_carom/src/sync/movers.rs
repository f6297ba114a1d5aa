//! A snapshot's own copy of the moving walls.

use std::sync::Arc;

use bevy_ecs::entity::EntityHashMap;
use bevy_ecs::prelude::*;
use bevy_ecs::system::SystemParam;
use bevy_math::{DAffine2, Vec2};
use bevy_transform::components::Transform;
use carom_sim::Key;
use carom_sim::fault::Fault;
use carom_sim::walls::{WallProperties, WallSet, Walls, Well};

use crate::common::drive::{MovingWall, WallDrive};
use crate::common::pose::{self, Node, Poses};
use crate::common::wall::Wall;
use crate::sync::attractors::{self, AttractorData};
use crate::sync::walls::{WallData, WallIndex};

#[derive(SystemParam)]
pub(crate) struct MoverData<'w, 's> {
    walls: Query<'w, 's, WallData, With<MovingWall>>,
    attractors: Query<'w, 's, AttractorData>,
    drives: Query<'w, 's, &'static WallDrive>,
}

#[derive(Clone)]
pub(crate) struct Movers {
    walls: Arc<[(WallProperties, Wall)]>,
    /// Each wall's last pose, and whether the set already has it standing there.
    poses: Vec<(Option<DAffine2>, bool)>,
    wells: Vec<Well>,
    /// The walls, the attractors and all their parents.
    nodes: EntityHashMap<Node>,
    drives: EntityHashMap<WallDrive>,
    set: Arc<WallSet>,
}

impl Movers {
    pub fn new(data: &MoverData, index: &WallIndex, world: &impl Poses) -> Self {
        let (mut walls, mut poses) = (Vec::new(), Vec::new());
        let (mut nodes, mut drives) = (EntityHashMap::new(), EntityHashMap::new());
        for wall in &data.walls {
            let is_sound =
                index.walls().contains(wall.entity.to_bits()) && wall.wall.check().is_ok();
            let (true, Ok(properties)) = (is_sound, wall.properties()) else { continue };
            walls.push((properties, Wall::clone(&wall.wall)));
            poses.push((wall.mover.and_then(|mover| mover.last_pose()), false));
        }
        let mut wells: Vec<Well> =
            data.attractors.iter().filter_map(|it| it.well(world).ok()).collect();
        wells.sort_unstable_by_key(|well| (well.order, well.key));
        for key in walls.iter().map(|wall| wall.0.key).chain(wells.iter().map(|well| well.key)) {
            let mut next = Some(Entity::from_bits(key));
            while let Some(entity) = next.filter(|entity| !nodes.contains_key(entity))
                && let Some(node) = world.node(entity)
            {
                next = node.parent.as_ref().map(ChildOf::parent);
                nodes.insert(entity, node);
                drives.extend(data.drives.get(entity).map(|drive| (entity, *drive)));
            }
        }
        Self { walls: walls.into(), poses, wells, nodes, drives, set: Arc::default() }
    }

    pub fn transform(&self, entity: Entity) -> Result<Transform, Fault> {
        self.nodes.get(&entity).map(|node| node.transform).ok_or(Fault::Missing("MovingWall"))
    }

    pub fn set_transform(&mut self, entity: Entity, transform: Transform) -> Result<(), Fault> {
        let node = self.nodes.get(&entity).ok_or(Fault::Missing("MovingWall"))?;
        pose::solid(self.nodes.of_node(&transform, node.parent.as_ref())?)?;
        self.nodes.entry(entity).and_modify(|node| node.transform = transform);
        Ok(())
    }

    pub fn set_drive(&mut self, entity: Entity, drive: WallDrive) -> Result<(), Fault> {
        drive.advance(&self.transform(entity)?, 0.0)?;
        self.drives.insert(entity, drive);
        Ok(())
    }

    /// Moves the walls to the end of the next step, and what a ball carries to where that now is.
    /// Returns whether they all stood still.
    pub fn advance(&mut self, dt: f64, ball_at: impl Fn(Key) -> Option<Vec2>) -> bool {
        let mut is_still = true;
        for (entity, node) in self.nodes.iter_mut().filter(|(_, node)| node.parent.is_none()) {
            let translation = &mut node.transform.translation;
            *translation =
                ball_at(entity.to_bits()).map_or(*translation, |at| at.extend(translation.z));
        }
        for (entity, drive) in &self.drives {
            if let Some(node) = self.nodes.get_mut(entity) {
                let next = drive.advance(&node.transform, dt).unwrap_or(node.transform);
                is_still &= core::mem::replace(&mut node.transform, next) == next;
            }
        }
        for ((properties, wall), (last, standing)) in self.walls.iter().zip(&mut self.poses) {
            let pose = self.nodes.of(Entity::from_bits(properties.key)).and_then(pose::solid).ok();
            if *standing && pose == *last {
                continue;
            }
            let set = Arc::make_mut(&mut self.set);
            if pose.is_none_or(|pose| wall.place(set, properties.clone(), pose, *last).is_err()) {
                set.remove(properties.key);
            }
            (*standing, *last, is_still) = (pose == *last, pose, false);
        }
        for well in &mut self.wells {
            *well = attractors::placed(*well, &self.nodes).unwrap_or(*well);
        }
        if self.wells != (Walls { fixed: &self.set, moving: &self.set }).wells() {
            Arc::make_mut(&mut self.set).set_wells(self.wells.iter().copied());
            is_still = false;
        }
        if !is_still {
            Arc::make_mut(&mut self.set).commit();
        }
        is_still
    }

    pub fn set(&self) -> &WallSet {
        &self.set
    }
}
