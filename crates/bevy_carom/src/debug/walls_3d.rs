//! Draws walls in 3D.

use bevy_color::{Alpha, Srgba};
use bevy_ecs::prelude::*;
use bevy_ecs::schedule::ScheduleConfigs;
use bevy_ecs::system::ScheduleSystem;
use bevy_math::{DVec3, Isometry3d, Quat, Vec3};
use carom_sim::geometry::Element;

use super::pen::Pen;
use super::{CaromDebug, color_of};
use crate::dimension::Linear;
use crate::sync::walls::WallIndex;

pub(super) fn systems() -> ScheduleConfigs<ScheduleSystem> {
    draw_walls.into_configs()
}

fn draw_walls(mut pen: Pen, debug: Res<CaromDebug>, index: Res<WallIndex>) {
    for (properties, element, two_sided) in index.walls().elements() {
        let color = color_of(properties);
        if debug.outlines {
            draw_element(&mut pen, &element, color);
        }
        let front = match element {
            Element::Triangle { corners: [a, b, c], normal, .. } => {
                Some(((a + b + c) / 3.0, normal))
            }
            Element::Disc { centre, normal, .. } => Some((centre, normal)),
            Element::Capsule { ends: [a, b], radius } | Element::Tube { ends: [a, b], radius } => {
                let normal = (b - a).normalize_or(DVec3::Y).any_orthonormal_vector();
                Some((a.midpoint(b) + normal * radius, normal))
            }
            Element::Corner { .. } => None,
        };
        if let Some((at, normal)) = front.filter(|_| debug.normals) {
            let (at, normal) = (at.as_vec3(), normal.as_vec3() * debug.mark_size);
            pen.line(if two_sided { at - normal } else { at }, at + normal, color.with_alpha(0.5));
        }
    }
}

/// Draws one element of a wall. A mesh edge is faint where the surface is flat across it.
fn draw_element(pen: &mut Pen, element: &Element, color: Srgba) {
    match *element {
        Element::Triangle { corners, wings, .. } => {
            for edge in 0..3 {
                let color = if wings[edge] == Vec3::ZERO { color.with_alpha(0.15) } else { color };
                pen.line(corners[edge].as_vec3(), corners[(edge + 1) % 3].as_vec3(), color);
            }
        }
        Element::Corner { .. } => {}
        Element::Disc { centre, normal, radius } => {
            let place = Isometry3d::new(
                centre.as_vec3(),
                Quat::from_rotation_arc(Vec3::Z, normal.as_vec3()),
            );
            pen.gizmos.circle(place, radius as f32, color);
        }
        Element::Capsule { ends: [centre, other], radius } if centre == other => {
            pen.round(centre.as_vec3(), radius as f32, color);
        }
        Element::Capsule { ends, radius } | Element::Tube { ends, radius } => {
            for aside in ((ends[1] - ends[0]).normalize_or_zero() * radius)
                .asides()
                .into_iter()
                .flat_map(|it| [it, -it])
            {
                pen.strip(ends.map(|end| (end + aside).as_vec3()), color);
            }
            for end in ends.into_iter().filter(|_| matches!(element, Element::Capsule { .. })) {
                pen.round(end.as_vec3(), radius as f32, color);
            }
        }
    }
}
