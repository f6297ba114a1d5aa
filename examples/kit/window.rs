//! The window, its text and the keys that every game has.

use bevy::asset::AssetMetaCheck;
use bevy::camera::ScalingMode;
use bevy::input::InputSystems;
use bevy::input::common_conditions::input_just_pressed;
use bevy::prelude::*;
use bevy::render::RenderPlugin;
use bevy::sprite::Anchor;
use bevy::text::TextBounds;
use bevy_carom::debug::CaromDebug;
use bevy_carom::prelude::*;
use bevy_prototype_lyon::prelude::*;

use crate::flags::Flags;
use crate::level::LevelFiles;
use crate::round::{self, Lasting};
use crate::*;

/// The part of the world that is always in view, between the two lines of text.
pub const FIELD: Rect = Rect { min: vec2(-600.0, -300.0), max: vec2(600.0, 300.0) };

/// The direction in which the arrow keys or WASD are held.
pub fn key_axis(keys: &ButtonInput<KeyCode>) -> Vec2 {
    use KeyCode::*;
    let held = |either: [KeyCode; 2]| f32::from(keys.any_pressed(either));
    vec2(
        held([ArrowRight, KeyD]) - held([ArrowLeft, KeyA]),
        held([ArrowUp, KeyW]) - held([ArrowDown, KeyS]),
    )
}

#[derive(Component)]
struct Status;

#[derive(Component)]
struct Banner;

pub(crate) fn open(app: &mut App, game: Game, flags: &Flags) {
    let title = format!("Carom: {}", game.title);
    let window = Window {
        title,
        resolution: (1280, 720).into(),
        // These two are for the web.
        canvas: Some("#game".into()),
        fit_canvas_to_parent: true,
        ..default()
    };
    // Some web hosts answer a request for a missing `.meta` file with a page.
    let assets = AssetPlugin { meta_check: AssetMetaCheck::Never, ..default() };
    // A picture must not be taken while shaders are still compiling.
    let render =
        RenderPlugin { synchronous_pipeline_compilation: flags.screenshot.is_some(), ..default() };
    let plugins = DefaultPlugins.set(WindowPlugin { primary_window: Some(window), ..default() });
    app.add_plugins((plugins.set(render).set(assets), ShapePlugin, CaromDebugPlugin::default()))
        .insert_resource(ClearColor(NIGHT))
        .add_plugins(pointer::plugin)
        .add_systems(
            PreUpdate,
            (
                restart.run_if(input_just_pressed(KeyCode::KeyR)),
                toggle_debug.run_if(input_just_pressed(KeyCode::Tab)),
            )
                .after(InputSystems),
        )
        .add_systems(Update, (show_status, show_banner, paint::draw_ripples).after(Play));

    let world = app.world_mut();
    world.resource_mut::<CaromDebug>().enabled = false;
    let keys = if flags.demo { "Playing itself" } else { game.keys };
    let keys = format!("{keys}   R restart   Tab debug");
    world.run_system_cached_with(furnish, (game.title, keys)).expect("it needs only commands");
}

fn furnish(In((title, keys)): In<(&'static str, String)>, mut commands: Commands) {
    let mut view = OrthographicProjection::default_2d();
    view.scaling_mode = ScalingMode::AutoMin { min_width: 1280.0, min_height: 720.0 };
    commands.spawn((Lasting, Camera2d, Projection::Orthographic(view)));
    let title = label(title.to_uppercase(), 26.0, TEAL);
    commands.spawn((Lasting, title, Anchor::CENTER_LEFT, at(vec2(-600.0, 331.0), 50)));
    let status = label("", 19.0, CHALK);
    commands.spawn((Lasting, Status, status, Anchor::CENTER_RIGHT, at(vec2(600.0, 331.0), 50)));
    commands.spawn((Lasting, label(keys, 16.0, SLATE), at(vec2(0.0, -334.0), 50)));
    commands.spawn((
        (Lasting, Banner, label("", 26.0, CHALK), at(Vec2::ZERO, 60)),
        (TextLayout::justify(Justify::Center), TextBounds::new_horizontal(1100.0)),
        children![(
            Sprite::from_color(NIGHT.with_alpha(0.95), vec2(1280.0, 220.0)),
            at(Vec2::ZERO, -1)
        )],
    ));
}

fn restart(files: Option<Res<LevelFiles>>, server: Res<AssetServer>, mut commands: Commands) {
    match files {
        Some(files) => {
            files.0.iter().filter_map(UntypedHandle::path).for_each(|it| server.reload(it))
        }
        None => commands.queue(round::restart),
    }
}

fn toggle_debug(mut debug: ResMut<CaromDebug>) {
    debug.enabled = !debug.enabled;
}

fn show_status(hud: Res<Hud>, mut text: Single<&mut Text2d, With<Status>>) {
    if text.0 != hud.0 {
        text.0.clone_from(&hud.0);
    }
}

fn show_banner(
    phase: Res<Phase>,
    score: Res<Score>,
    banner: Single<(&mut Text2d, &mut Visibility), With<Banner>>,
) {
    if !phase.is_changed() {
        return;
    }
    let (mut text, mut visibility) = banner.into_inner();
    text.0 = match &*phase {
        Phase::Loading | Phase::Playing => String::new(),
        Phase::BadLevel(error) => format!("{error}\nMend the file and press R"),
        Phase::Over(message) => format!("{message}\n\nScore {}. Press R to play again", score.0),
    };
    *visibility = if text.is_empty() { Visibility::Hidden } else { Visibility::Visible };
}
