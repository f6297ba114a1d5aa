//! What the 3D games share: Carom's 3D plugins, a camera, a sun and paint.

use bevy::camera::visibility::RenderLayers;
use bevy::core_pipeline::tonemapping::Tonemapping;
use bevy::light::CascadeShadowConfigBuilder;
use bevy::prelude::*;
use bevy_carom3d::debug::CaromDebug;
use bevy_carom3d::prelude::*;

use crate::round::Lasting;
use crate::{Layout, Phase, Play};

/// The colour of an entity's `Mesh3d`.
#[derive(Component, Clone, Copy)]
pub enum Paint {
    /// It is lit by the sun.
    Matt(Color),
    /// It shines by itself.
    Bright(Color),
}

/// Adds what a 3D game's rules need, with a window or without.
pub fn rules(app: &mut App) {
    if !app.world().contains_resource::<Assets<Mesh>>() {
        app.init_asset::<Mesh>();
    }
    app.add_plugins(CaromPlugins::default()).configure_sets(
        FixedPostUpdate,
        CaromSystems::Step.run_if(resource_equals(Phase::Playing)),
    );
}

/// Adds a camera and a sun under a sky of this colour, for a world that is about this wide.
pub fn looks(app: &mut App, sky: Color, width: f32) {
    let follow_debug = |flat: Res<bevy_carom::debug::CaromDebug>, mut debug: ResMut<CaromDebug>| {
        debug.enabled = flat.enabled
    };
    app.add_plugins(CaromDebugPlugin::default())
        .insert_resource(ClearColor(sky))
        .insert_resource(GlobalAmbientLight { brightness: 350.0, ..default() })
        .add_systems(Update, (paint, follow_debug, widen_view).after(Play));

    // The text is drawn over the world, by the 2D camera, which must not see the world's gizmos.
    let world = app.world_mut();
    for text in world.query_filtered::<Entity, With<Lasting>>().iter(world).collect::<Vec<_>>() {
        world.entity_mut(text).insert_recursive::<Children>(RenderLayers::layer(1));
    }
    world
        .query::<&mut Camera>()
        .iter_mut(world)
        .for_each(|mut camera| camera.clear_color = ClearColorConfig::None);
    let fog = DistanceFog {
        color: sky,
        falloff: FogFalloff::Linear { start: width, end: 3.0 * width },
        ..default()
    };
    world.spawn((
        Lasting,
        Camera3d::default(),
        Camera { order: -1, ..default() },
        Tonemapping::None,
        fog,
    ));
    world.spawn((
        (Lasting, Transform::default().looking_to(vec3(0.8, -0.9, -0.3), Vec3::Y)),
        DirectionalLight { illuminance: 2600.0, shadow_maps_enabled: true, ..default() },
        CascadeShadowConfigBuilder { num_cascades: 1, maximum_distance: 1.5 * width, ..default() }
            .build(),
    ));
}

/// A camera's angle is from top to bottom, so an upright window needs a greater one to show enough of the sides.
fn widen_view(layout: Res<Layout>, mut projection: Single<&mut Projection, With<Camera3d>>) {
    if let Projection::Perspective(view) = &mut **projection {
        view.fov = if layout.is_upright { 70_f32 } else { 45_f32 }.to_radians();
    }
}

fn paint(
    new: Query<(Entity, &Paint), Changed<Paint>>,
    mut materials: ResMut<Assets<StandardMaterial>>,
    mut commands: Commands,
) {
    for (entity, &paint) in &new {
        let (Paint::Matt(base_color) | Paint::Bright(base_color)) = paint;
        let unlit = matches!(paint, Paint::Bright(_));
        let material = StandardMaterial {
            base_color,
            unlit,
            perceptual_roughness: 0.8,
            double_sided: true,
            cull_mode: None,
            ..default()
        };
        commands.entity(entity).try_insert(MeshMaterial3d(materials.add(material)));
    }
}

/// Makes the models of a game.
#[derive(bevy::ecs::system::SystemParam)]
pub struct Models<'w>(ResMut<'w, Assets<Mesh>>);

impl Models<'_> {
    /// One that the sun lights.
    pub fn matt(&mut self, shape: impl Into<Mesh>, color: Color) -> (Mesh3d, Paint) {
        (Mesh3d(self.0.add(shape)), Paint::Matt(color))
    }

    /// One that shines.
    pub fn bright(&mut self, shape: impl Into<Mesh>, color: Color) -> (Mesh3d, Paint) {
        (Mesh3d(self.0.add(shape)), Paint::Bright(color))
    }

    /// A wall and its model, so that what is drawn is what is hit.
    pub fn block(
        &mut self,
        shape: impl Into<Mesh> + Into<Wall> + Copy,
        color: Color,
    ) -> ((Mesh3d, Paint), Wall) {
        (self.matt(shape, color), shape.into())
    }
}

/// The surface through a grid of points, by column and row, less the squares that `skips` names.
pub fn sheet(
    [columns, rows]: [u32; 2],
    point: impl Fn(u32, u32) -> Vec3,
    skips: impl Fn(u32, u32) -> bool,
) -> Mesh {
    let grid = |columns: u32, rows: u32| {
        (0..rows).flat_map(move |row| (0..columns).map(move |column| (column, row)))
    };
    let points: Vec<Vec3> =
        grid(columns + 1, rows + 1).map(|(column, row)| point(column, row)).collect();
    let corners = grid(columns, rows).filter(|&(column, row)| !skips(column, row)).flat_map(
        |(column, row)| {
            let (near, far) = (row * (columns + 1) + column, (row + 1) * (columns + 1) + column);
            [near, far, near + 1, near + 1, far, far + 1]
        },
    );
    Mesh::new(bevy::mesh::PrimitiveTopology::TriangleList, default())
        .with_inserted_attribute(Mesh::ATTRIBUTE_POSITION, points)
        .with_inserted_indices(bevy::mesh::Indices::U32(corners.collect()))
        .with_computed_area_weighted_normals()
}
