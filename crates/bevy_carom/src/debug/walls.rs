//! Draws walls and joints in 2D.

use bevy_color::palettes::css;
use bevy_color::{Alpha, Srgba};
use bevy_ecs::prelude::*;
use bevy_ecs::schedule::ScheduleConfigs;
use bevy_ecs::system::ScheduleSystem;
use carom_sim::geometry::Edge;
use carom_sim::walls::End;

use super::pen::Pen;
use super::{CaromDebug, color_of};
use crate::common::ball::BallPosition;
use crate::common::pose::{LivePoses, Poses};
use crate::common::rail::Rail;
use crate::sync::walls::WallIndex;

pub(super) fn systems() -> ScheduleConfigs<ScheduleSystem> {
    (draw_walls, draw_joints, draw_rails).chain()
}

fn draw_walls(mut pen: Pen, debug: Res<CaromDebug>, index: Res<WallIndex>) {
    for (properties, edge, two_sided) in index.walls().edges() {
        let color = color_of(properties);
        if debug.outlines {
            draw_edge(&mut pen, edge, color);
        }
        if debug.normals {
            let middle = edge.point(0.5);
            let (at, normal) =
                (middle.as_vec2(), Edge::tangent(&edge, middle).perp().as_vec2() * debug.mark_size);
            pen.line(if two_sided { at - normal } else { at }, at + normal, color.with_alpha(0.5));
        }
    }
}

/// Draws each hinge's pivot, each slider's track and each tether. A slack tether is grey.
fn draw_joints(
    mut pen: Pen,
    debug: Res<CaromDebug>,
    index: Res<WallIndex>,
    balls: Query<&BallPosition>,
) {
    let (set, size) = (index.walls().moving, debug.mark_size);
    for mechanism in set.mechanisms().iter().filter(|_| debug.outlines) {
        let pivot = mechanism.site.pivot.as_vec2();
        pen.round(pivot, 0.4 * size, css::ORANGE);
        if let Some(axis) = mechanism.site.axis {
            let far = 4.0 * mechanism.site.size;
            let [from, to] = mechanism
                .law
                .stops
                .map(|stop| pivot + (axis * (stop - mechanism.travel).clamp(-far, far)).as_vec2());
            pen.line(from, to, css::ORANGE);
        }
    }
    let place = |ball: u64| balls.get(Entity::from_bits(ball)).ok().map(|it| it.0);
    for tether in set.tethers().iter().filter(|_| debug.outlines) {
        let end = match tether.end {
            End::Ball(ball) => place(ball),
            End::Rail { .. } => None,
            End::Point { place, .. } => Some(place.as_vec2()),
        };
        if let Some((from, to)) = place(tether.ball).zip(end) {
            pen.line(from, to, if tether.tension == 0.0 { css::GRAY } else { css::ORANGE });
        }
    }
}

fn draw_rails(
    mut pen: Pen,
    debug: Res<CaromDebug>,
    rails: Query<(Entity, &Rail)>,
    poses: LivePoses,
) {
    for (entity, rail) in rails.iter().filter(|_| debug.outlines) {
        let rail = poses.of(entity).and_then(|pose| rail.placed(entity, pose));
        rail.iter()
            .flat_map(|rail| rail.edges())
            .for_each(|edge| draw_edge(&mut pen, edge, css::ORANGE));
    }
}

fn draw_edge(pen: &mut Pen, edge: Edge, color: Srgba) {
    let parts: u8 = if edge.is_straight() { 1 } else { 12 };
    pen.strip(
        (0..=parts).map(|part| edge.point(f64::from(part) / f64::from(parts)).as_vec2()),
        color,
    );
}
