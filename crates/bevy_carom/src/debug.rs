//! Everything that Carom knows, drawn with gizmos.

use bevy_app::prelude::*;
use bevy_color::palettes::css;
use bevy_color::{Alpha, Srgba};
use bevy_ecs::prelude::*;
use bevy_gizmos::prelude::*;
use bevy_math::{Vec2, Vec3};
use bevy_reflect::prelude::*;
use bevy_time::Time;
use bevy_transform::components::GlobalTransform;
use carom_sim::geometry::Edge;
use carom_sim::walls::{Effect, End};

use crate::box_raycast::{BoxRayHits, CastFilter, WallQuery};
use crate::common::ball::{Ball, BallPosition};
use crate::common::ball_state::BallState;
use crate::common::events::Bounced;
use crate::common::portal::Portal;
use crate::common::pose::{LivePoses, Poses};
use crate::common::rail::Rail;
use crate::common::spin::BallSpin;
use crate::common::walker::BallWalker;
use crate::common::wall::Wall;
use crate::common::zone::Zone;
use crate::sync::walls::WallIndex;
use crate::target_lead::LeadSolution;
use crate::wall_bounce::{PathPreview, Preview};

/// An impact stays on screen for this many seconds. At most this many do.
const IMPACT_TIME: f32 = 0.4;
const MOST_IMPACTS: usize = 1024;
/// No more balls than this are previewed in a frame.
const MOST_PREVIEWS: usize = 32;

/// Draws walls, normals, contacts, previews, rays and aim, as [`CaromDebug`] says. Add it beside
/// any of the other plugins.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct CaromDebugPlugin;

impl Plugin for CaromDebugPlugin {
    fn build(&self, app: &mut App) {
        let ready = resource_exists::<WallIndex>
            .and_then(resource_exists::<GizmoConfigStore>)
            .and_then(|debug: Res<CaromDebug>| debug.enabled);
        app.init_resource::<CaromDebug>()
            .register_type::<CaromDebug>()
            .add_message::<Bounced>()
            .add_systems(
                PostUpdate,
                (
                    draw_walls,
                    draw_fields,
                    draw_balls,
                    draw_walkers,
                    draw_joints,
                    draw_rails,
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
#[reflect(Resource, Default)]
#[type_path = "bevy_carom"]
#[non_exhaustive]
pub struct CaromDebug {
    /// Anything at all.
    pub enabled: bool,
    /// The outlines of walls, sensors, zones, attractors and balls, a spoke on each ball that can spin, an
    /// arrow on each walker, and pivots, tracks, tethers and rails.
    pub outlines: bool,
    /// A normal on each side of a wall that blocks.
    pub normals: bool,
    /// Recent impacts, and the points at which balls rest, slide or report a touch.
    pub contacts: bool,
    /// The seconds of flight to draw ahead of the first 32 balls.
    pub preview_seconds: f32,
    /// Each [`BoxRay`](crate::BoxRay) and its hits.
    pub rays: bool,
    /// Each [`LeadSolution`].
    pub aim: bool,
    /// The length of normals and the size of marks, in world units. 12 by default.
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
            mark_size: 12.0,
        }
    }
}

fn draw_walls(mut gizmos: Gizmos, debug: Res<CaromDebug>, index: Res<WallIndex>) {
    for (properties, edge, two_sided) in index.walls().edges() {
        let color = match properties.effect.as_deref() {
            Some(Effect::Zone(_)) => css::SKY_BLUE,
            Some(_) => css::VIOLET,
            None if properties.sensor.is_some() => css::GOLD,
            None => css::LIME,
        };
        if debug.outlines {
            draw_edge(&mut gizmos, edge, color);
        }
        if debug.normals {
            let middle = edge.point(0.5);
            let (at, normal) =
                (middle.as_vec2(), Edge::tangent(&edge, middle).perp().as_vec2() * debug.mark_size);
            gizmos.line_2d(
                if two_sided { at - normal } else { at },
                at + normal,
                color.with_alpha(0.5),
            );
        }
    }
}

/// Attractors, and an arrow for each zone's acceleration and floor and from each portal to its exit.
fn draw_fields(
    mut gizmos: Gizmos,
    debug: Res<CaromDebug>,
    index: Res<WallIndex>,
    walls: Query<(&GlobalTransform, Option<&Zone>, Option<&Portal>), With<Wall>>,
) {
    for well in index.walls().wells().iter().filter(|_| debug.outlines) {
        for radius in [well.core, well.reach].into_iter().filter(|radius| radius.is_finite()) {
            gizmos.circle_2d(well.centre.as_vec2(), radius as f32, css::SKY_BLUE);
        }
    }
    for (place, zone, portal) in walls.iter().filter(|_| debug.outlines) {
        let at = place.translation().truncate();
        let floor = |zone: &Zone| {
            place.affine().transform_vector3(zone.floor.unwrap_or_default().extend(0.0))
        };
        let ways = zone.into_iter().flat_map(|zone| [zone.acceleration, floor(zone).truncate()]);
        for way in ways.filter_map(Vec2::try_normalize) {
            gizmos.arrow_2d(at, at + way * 2.0 * debug.mark_size, css::SKY_BLUE);
        }
        if let Some((exit, ..)) = portal.and_then(|portal| walls.get(portal.exit).ok()) {
            let way = (exit.translation().truncate() - at).normalize_or_zero();
            gizmos.arrow_2d(at, at + way * 2.0 * debug.mark_size, css::VIOLET);
        }
    }
}

/// Each hinge's pivot, each slider's track, and each tether, which is grey while it is slack.
fn draw_joints(
    mut gizmos: Gizmos,
    debug: Res<CaromDebug>,
    index: Res<WallIndex>,
    balls: Query<&BallPosition>,
) {
    let (set, size) = (index.walls().moving, debug.mark_size);
    for mechanism in set.mechanisms().iter().filter(|_| debug.outlines) {
        let pivot = mechanism.site.pivot.as_vec2();
        gizmos.circle_2d(pivot, 0.4 * size, css::ORANGE);
        if let Some(axis) = mechanism.site.axis {
            let far = 4.0 * mechanism.site.size;
            let [from, to] = mechanism
                .law
                .stops
                .map(|stop| pivot + (axis * (stop - mechanism.travel).clamp(-far, far)).as_vec2());
            gizmos.line_2d(from, to, css::ORANGE);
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
            gizmos.line_2d(from, to, if tether.tension == 0.0 { css::GRAY } else { css::ORANGE });
        }
    }
}

fn draw_rails(
    mut gizmos: Gizmos,
    debug: Res<CaromDebug>,
    rails: Query<(Entity, &Rail)>,
    poses: LivePoses,
) {
    for (entity, rail) in rails.iter().filter(|_| debug.outlines) {
        let rail = poses.of(entity).and_then(|pose| rail.placed(entity, pose));
        rail.iter()
            .flat_map(|rail| rail.edges())
            .for_each(|edge| draw_edge(&mut gizmos, edge, css::ORANGE));
    }
}

fn draw_edge(gizmos: &mut Gizmos, edge: Edge, color: Srgba) {
    let parts: u8 = if edge.is_straight() { 1 } else { 12 };
    gizmos.linestrip_2d(
        (0..=parts).map(|part| edge.point(f64::from(part) / f64::from(parts)).as_vec2()),
        color,
    );
}

/// An arrow along the velocity that each wants.
fn draw_walkers(
    mut gizmos: Gizmos,
    debug: Res<CaromDebug>,
    walkers: Query<(&BallPosition, &BallWalker)>,
) {
    for (position, walker) in walkers.iter().filter(|it| debug.outlines && it.0.is_finite()) {
        if let Some(way) = walker.velocity.try_normalize() {
            gizmos.arrow_2d(position.0, position.0 + way * 2.0 * debug.mark_size, css::AQUA);
        }
    }
}

fn draw_balls(
    mut gizmos: Gizmos,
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
            gizmos.circle_2d(
                position.0,
                ball.radius,
                match (state.is_in_play(), state.is_at_rest()) {
                    (false, _) => css::MAROON,
                    (_, true) => css::GRAY,
                    _ => css::AQUA,
                },
            );
        }
        // A spoke of the ball itself, so on a cloth it tumbles.
        if let Some(spin) = spin.filter(|spin| debug.outlines && spin.orientation.is_finite()) {
            let spoke = (spin.orientation * Vec3::X).truncate() * ball.radius;
            gizmos.line_2d(position.0, position.0 + spoke, css::AQUA);
        }
        for support in state.supports().chain(state.touches()).filter(|_| debug.contacts) {
            let is_support = |entity: Entity| entity == support;
            let filter = CastFilter::default().with_balls().passing(&is_support);
            if let Some(hit) =
                walls.nearest_point(position.0, 2.0 * ball.radius + debug.mark_size.abs(), filter)
            {
                mark(&mut gizmos, &debug, hit.point, hit.normal, css::ORANGE);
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
                path.lines().for_each(|line| {
                    gizmos.linestrip_2d(line.iter().copied(), css::AQUA.with_alpha(0.3))
                });
            }
        }
    }
}

fn draw_impacts(
    mut gizmos: Gizmos,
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
                &mut gizmos,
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

fn draw_rays(mut gizmos: Gizmos, debug: Res<CaromDebug>, rays: Query<&BoxRayHits>) {
    for answer in rays.iter().filter(|_| debug.rays) {
        answer
            .branches
            .iter()
            .for_each(|branch| gizmos.linestrip_2d(branch.iter().copied(), css::FUCHSIA));
        answer
            .hits
            .iter()
            .for_each(|hit| mark(&mut gizmos, &debug, hit.point, hit.normal, css::FUCHSIA));
    }
}

fn draw_aim(mut gizmos: Gizmos, debug: Res<CaromDebug>, solutions: Query<&LeadSolution>) {
    for (solution, aim) in solutions
        .iter()
        .filter(|_| debug.aim)
        .filter_map(|solution| Some((solution, solution.aim()?)))
    {
        let color = if solution.shot.is_ok() { css::WHITE } else { css::DARK_RED };
        gizmos.arrow_2d(
            aim.muzzle,
            aim.muzzle + aim.velocity.normalize_or_zero() * 4.0 * debug.mark_size,
            color,
        );
        gizmos.cross_2d(aim.point, 0.5 * debug.mark_size, color);
    }
}

fn mark(gizmos: &mut Gizmos, debug: &CaromDebug, point: Vec2, normal: Vec2, color: Srgba) {
    gizmos.circle_2d(point, 0.2 * debug.mark_size, color);
    gizmos.line_2d(point, point + normal * debug.mark_size, color);
}
