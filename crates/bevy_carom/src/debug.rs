//! Draws walls, balls, contacts, previews, rays and aim with gizmos. Needs the `debug` feature.
//!
//! Add [`CaromDebugPlugin`], and switch each part with the [`CaromDebug`] resource.
//!
//! ```
//! # use bevy::prelude::*;
//! # use bevy_carom::prelude::*;
//! use bevy_carom::debug::CaromDebug;
//!
//! fn hide_previews(mut debug: ResMut<CaromDebug>) {
//!     debug.preview_seconds = 0.0;
//! }
//! ```

mod pen;
#[cfg_attr(dim3, path = "debug/walls_3d.rs")]
mod walls;

use bevy_app::prelude::*;
use bevy_color::palettes::css;
use bevy_color::{Alpha, Srgba};
use bevy_ecs::prelude::*;
use bevy_gizmos::prelude::*;
use bevy_math::Vec3;
use bevy_reflect::prelude::*;
use bevy_time::Time;
use carom_sim::walls::{Effect, WallProperties};

use self::pen::Pen;

use crate::box_raycast::{BoxRayHits, CastFilter, WallQuery};
use crate::common::ball::{Ball, BallPosition};
use crate::common::ball_state::BallState;
use crate::common::events::Bounced;
use crate::common::portal::Portal;
use crate::common::pose::{LivePoses, Poses};
use crate::dimension::{IS_3D, Linear, Located, Mapping, Stored, Vector32};
use crate::scenes::SaveInScenes;

use crate::common::spin::BallSpin;
use crate::common::walker::BallWalker;
use crate::common::wall::Wall;
use crate::common::zone::Zone;
use crate::sync::walls::WallIndex;
use crate::target_lead::LeadSolution;
use crate::wall_bounce::{PathPreview, Preview};

/// An impact stays on screen for `IMPACT_TIME` seconds. At most `MOST_IMPACTS` are shown at once.
const IMPACT_TIME: f32 = 0.4;
const MOST_IMPACTS: usize = 1024;
/// The most balls whose paths are previewed in a frame.
const MOST_PREVIEWS: usize = 32;

/// Draws walls, normals, contacts, previews, rays and aim. The [`CaromDebug`] resource chooses which are drawn. You can
/// add this plugin together with any of the other plugins.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct CaromDebugPlugin;

impl Plugin for CaromDebugPlugin {
    fn build(&self, app: &mut App) {
        let ready = resource_exists::<WallIndex>
            .and_then(resource_exists::<GizmoConfigStore>)
            .and_then(|debug: Res<CaromDebug>| debug.enabled);
        app.init_resource::<CaromDebug>()
            .save_in_scenes::<CaromDebug>()
            .add_message::<Bounced>()
            .add_systems(
                PostUpdate,
                (
                    walls::systems(),
                    draw_fields,
                    draw_balls,
                    draw_walkers,
                    draw_impacts,
                    draw_rays,
                    draw_aim,
                )
                    .chain()
                    .run_if(ready)
                    .ambiguous_with_all(),
            );
    }
}

/// What [`CaromDebugPlugin`] draws. Everything is on by default.
#[derive(Resource, Clone, Copy, Debug, PartialEq, Reflect)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(default, deny_unknown_fields)
)]
#[reflect(Resource, Default)]
#[cfg_attr(not(dim3), type_path = "bevy_carom")]
#[cfg_attr(dim3, type_path = "bevy_carom3d")]
#[non_exhaustive]
pub struct CaromDebug {
    /// The main switch. If it is `false`, nothing is drawn.
    pub enabled: bool,
    /// Draws the outlines of walls, sensors, zones, attractors and balls. Also draws a spoke on each ball that can
    /// spin, an arrow on each walker, and pivots, tracks, tethers and rails.
    pub outlines: bool,
    /// Draws a normal on each blocking side of a wall.
    pub normals: bool,
    /// Marks recent impacts, and the points at which balls rest, slide or report a touch.
    pub contacts: bool,
    /// How many seconds of predicted flight to draw. Only the first 32 balls get a preview.
    pub preview_seconds: f32,
    /// Draws each [`BoxRay`](crate::rays::BoxRay) and its hits.
    pub rays: bool,
    /// Draws the aim of each [`LeadSolution`].
    pub aim: bool,
    /// The length of normals and the size of marks, in world units. 12 by default, and 0.2 in 3D.
    pub mark_size: f32,
}

impl Default for CaromDebug {
    fn default() -> Self {
        Self {
            enabled: true,
            outlines: true,
            normals: true,
            contacts: true,
            preview_seconds: 1.0,
            rays: true,
            aim: true,
            mark_size: if IS_3D { 0.2 } else { 12.0 },
        }
    }
}

fn color_of(wall: &WallProperties) -> Srgba {
    match wall.effect.as_deref() {
        Some(Effect::Zone(_)) => css::SKY_BLUE,
        Some(_) => css::VIOLET,
        None if wall.sensor.is_some() => css::GOLD,
        None => css::LIME,
    }
}

/// Draws attractors, arrows for each zone's acceleration and floor velocity, and an arrow from each
/// portal towards its exit.
fn draw_fields(
    mut pen: Pen,
    debug: Res<CaromDebug>,
    index: Res<WallIndex>,
    walls: Query<(Entity, AnyOf<(&Zone, &Portal)>), With<Wall>>,
    poses: LivePoses,
) {
    for well in index.walls().wells().iter().filter(|_| debug.outlines) {
        for radius in [well.core, well.reach].into_iter().filter(|radius| radius.is_finite()) {
            pen.round(well.centre.narrow(), radius as f32, css::SKY_BLUE);
        }
    }
    for (entity, (zone, portal)) in walls.iter().filter(|_| debug.outlines) {
        let Ok(pose) = poses.of(entity) else { continue };
        let (at, floor) = (pose.translation.narrow(), |zone: &Zone| {
            pose.vector_to(zone.floor.unwrap_or_default().wide()).narrow()
        });
        let ways = zone.into_iter().flat_map(|zone| [zone.acceleration, floor(zone)]);
        for way in ways.filter_map(Vector32::try_normalize) {
            pen.arrow(at, at + way * 2.0 * debug.mark_size, css::SKY_BLUE);
        }
        if let Some(exit) = portal.and_then(|portal| poses.of(portal.exit).ok()) {
            let way = (exit.translation.narrow() - at).normalize_or_zero();
            pen.arrow(at, at + way * 2.0 * debug.mark_size, css::VIOLET);
        }
    }
}

/// Draws an arrow along the velocity that each walker wants.
fn draw_walkers(
    mut pen: Pen,
    debug: Res<CaromDebug>,
    walkers: Query<(&BallPosition, &BallWalker)>,
) {
    for (position, walker) in walkers.iter().filter(|it| debug.outlines && it.0.is_finite()) {
        if let Some(way) = walker.velocity.try_normalize() {
            pen.arrow(position.0, position.0 + way * 2.0 * debug.mark_size, css::AQUA);
        }
    }
}

fn draw_balls(
    mut pen: Pen,
    debug: Res<CaromDebug>,
    balls: Query<(Entity, &Ball, &BallPosition, &BallState, Option<&BallSpin>)>,
    walls: WallQuery,
    preview: PathPreview,
) {
    let sound = balls
        .iter()
        .filter(|(_, ball, position, ..)| ball.check().is_ok() && position.0.is_finite());
    for (rank, (entity, ball, position, state, spin)) in sound.enumerate() {
        if debug.outlines {
            pen.round(
                position.0,
                ball.radius,
                match (state.is_in_play(), state.is_at_rest()) {
                    (false, _) => css::MAROON,
                    (_, true) => css::GRAY,
                    _ => css::AQUA,
                },
            );
        }
        // The spoke is fixed to the ball, so it turns in 3D as the ball rolls on a cloth.
        if let Some(spin) = spin.filter(|spin| debug.outlines && spin.orientation.is_finite()) {
            let spoke = (spin.orientation * Vec3::X).located() * ball.radius;
            pen.line(position.0, position.0 + spoke, css::AQUA);
        }
        for support in state.supports().chain(state.touches()).filter(|_| debug.contacts) {
            let is_support = |entity: Entity| entity == support;
            let filter = CastFilter::default().with_balls().passing(&is_support);
            if let Some(hit) =
                walls.nearest_point(position.0, 2.0 * ball.radius + debug.mark_size.abs(), filter)
            {
                mark(&mut pen, &debug, hit.point, hit.normal, css::ORANGE);
            }
        }
        if debug.preview_seconds > 0.0 && rank < MOST_PREVIEWS && !state.is_at_rest() {
            let line = Preview::of(entity);
            let is_crowd = balls.count() > MOST_PREVIEWS;
            for path in preview
                .predict(
                    if is_crowd { line.ignoring_other_balls() } else { line },
                    debug.preview_seconds,
                )
                .into_iter()
                .flat_map(|ahead| ahead.paths)
            {
                path.lines()
                    .for_each(|line| pen.strip(line.iter().copied(), css::AQUA.with_alpha(0.3)));
            }
        }
    }
}

fn draw_impacts(
    mut pen: Pen,
    debug: Res<CaromDebug>,
    mut impacts: MessageReader<Bounced>,
    time: Res<Time>,
    mut shown: Local<Vec<(Bounced, f32)>>,
) {
    let room = MOST_IMPACTS - shown.len();
    shown.extend(impacts.read().take(room).map(|impact| (*impact, IMPACT_TIME)));
    impacts.clear();
    shown.retain_mut(|(impact, left)| {
        if debug.contacts {
            mark(
                &mut pen,
                &debug,
                impact.point,
                impact.normal,
                css::RED.with_alpha(*left / IMPACT_TIME),
            );
        }
        *left -= time.delta_secs();
        *left > 0.0
    });
}

fn draw_rays(mut pen: Pen, debug: Res<CaromDebug>, rays: Query<&BoxRayHits>) {
    for answer in rays.iter().filter(|_| debug.rays) {
        answer.branches.iter().for_each(|branch| pen.strip(branch.iter().copied(), css::FUCHSIA));
        answer
            .hits
            .iter()
            .for_each(|hit| mark(&mut pen, &debug, hit.point, hit.normal, css::FUCHSIA));
    }
}

fn draw_aim(mut pen: Pen, debug: Res<CaromDebug>, solutions: Query<&LeadSolution>) {
    for (solution, aim) in solutions
        .iter()
        .filter(|_| debug.aim)
        .filter_map(|solution| Some((solution, solution.aim()?)))
    {
        let color = if solution.shot.is_ok() { css::WHITE } else { css::DARK_RED };
        pen.arrow(
            aim.muzzle,
            aim.muzzle + aim.velocity.normalize_or_zero() * 4.0 * debug.mark_size,
            color,
        );
        pen.cross(aim.point, 0.5 * debug.mark_size, color);
    }
}

fn mark(pen: &mut Pen, debug: &CaromDebug, point: Vector32, normal: Vector32, color: Srgba) {
    pen.round(point, 0.2 * debug.mark_size, color);
    pen.line(point, point + normal * debug.mark_size, color);
}
