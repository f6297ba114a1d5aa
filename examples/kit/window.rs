//! The window, its text and the keys that every game has.

use bevy::asset::AssetMetaCheck;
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
use crate::round;
use crate::view::{self, DESIGN, Layout, Overlay};
use crate::*;

#[derive(Component)]
struct Status;

#[derive(Component)]
struct Banner;

/// The lines of text round the field.
#[derive(Component, Clone, Copy)]
enum Line {
    Title,
    Status,
    Keys,
    Banner,
}

pub(crate) fn open(app: &mut App, game: Game, flags: &Flags) {
    let title = format!("Carom: {}", game.title);
    let window = Window {
        title,
        resolution: DESIGN.as_uvec2().into(),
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
        .insert_resource(game.upright)
        .add_plugins((pointer::plugin, view::plugin))
        .add_systems(Update, place_lines.run_if(resource_changed::<Layout>))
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

fn furnish(
    In((title, keys)): In<(&'static str, String)>,
    overlay: Single<Entity, With<Overlay>>,
    mut commands: Commands,
) {
    let shade =
        (Sprite::from_color(NIGHT.with_alpha(0.95), vec2(10_000.0, 240.0)), at(Vec2::ZERO, -1));
    commands.entity(*overlay).insert(children![
        (Line::Title, label(title.to_uppercase(), 26.0, TEAL)),
        (Line::Status, Status, label("", 19.0, CHALK)),
        (Line::Keys, label(keys, 16.0, SLATE)),
        (
            Line::Banner,
            Banner,
            label("", 26.0, CHALK),
            TextLayout::justify(Justify::Center),
            children![shade]
        ),
    ]);
}

/// In an upright window the status goes under the title. Otherwise the two share a line.
fn place_lines(
    layout: Res<Layout>,
    mut lines: Query<(&Line, &mut Transform, &mut Anchor, &mut TextBounds, &mut Visibility)>,
) {
    let (right, top) = ((layout.size.x / 2.0 - 12.0).min(FIELD.max.x), layout.size.y / 2.0);
    for (line, mut pose, mut anchor, mut bounds, mut visibility) in &mut lines {
        (*pose, *anchor) = match line {
            Line::Title if layout.is_upright => {
                (at(vec2(-right, top - 20.0), 50), Anchor::CENTER_LEFT)
            }
            Line::Title => (at(vec2(-right, top - 29.0), 50), Anchor::CENTER_LEFT),
            Line::Status if layout.is_upright => {
                (at(vec2(-right, top - 38.0), 50), Anchor::TOP_LEFT)
            }
            Line::Status => (at(vec2(right, top - 29.0), 50), Anchor::CENTER_RIGHT),
            Line::Keys => (at(vec2(0.0, 26.0 - top), 50), Anchor::CENTER),
            Line::Banner => (at(Vec2::ZERO, 60), Anchor::CENTER),
        };
        let wraps = matches!(line, Line::Banner) || layout.is_upright;
        bounds.width = wraps.then_some((2.0 * right).min(1100.0));
        if let Line::Keys = line {
            *visibility =
                if layout.shows_keys { Visibility::Inherited } else { Visibility::Hidden };
        }
    }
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
        Phase::BadLevel(error) => format!("{error}\nFix the file and press R"),
        Phase::Over(message) => {
            format!("{message}\n\nScore {}. Restart (R) to play again", score.0)
        }
    };
    *visibility = if text.is_empty() { Visibility::Hidden } else { Visibility::Visible };
}
