//! Fits the field and its text into a window of any shape.

use bevy::ecs::system::SystemParam;
use bevy::prelude::*;

use crate::round::Lasting;

/// The part of the world that a game is played in.
pub const FIELD: Rect = Rect { min: vec2(-600.0, -300.0), max: vec2(600.0, 300.0) };
/// The window that the games are designed for. It has room round the field for two lines of text.
pub(crate) const DESIGN: Vec2 = vec2(1280.0, 720.0);
/// Text is never drawn smaller than this share of its size, so that a phone can show it.
const LEAST_TEXT_SCALE: f32 = 0.75;

/// How a game fills a window that is taller than it is wide, such as an upright phone's.
#[derive(Resource, Clone, Copy, Debug, PartialEq)]
pub enum Upright {
    /// The field is turned by a quarter, so that its left end is at the bottom. At least this width of it is shown.
    Turned(f32),
    /// At least this width of the field is shown: round the [`Focus`], or else round the middle.
    Cropped(f32),
}

/// What a cropped view follows.
#[derive(Component)]
pub struct Focus;

/// The parent of the text that stays at the edges of the window. It is a child of the camera.
#[derive(Component)]
pub(crate) struct Overlay;

/// Where things go in a window of some size.
#[derive(Resource, Clone, Copy, Debug, Default, PartialEq)]
pub struct Layout {
    /// The window's size, in the units of the overlay.
    pub(crate) size: Vec2,
    /// The world units in one of those.
    zoom: f32,
    /// How far above the middle of the field the middle of the window is, in the units of the overlay.
    rise: f32,
    is_turned: bool,
    /// Whether the window is taller than it is wide.
    pub is_upright: bool,
    /// Whether there is room for the line that lists the keys.
    pub(crate) shows_keys: bool,
}

impl Layout {
    fn of(window: Vec2, upright: Upright) -> Self {
        let (fit, is_upright) = ((window / DESIGN).min_element(), window.y > window.x);
        let (size, shows_keys) = (window / fit.max(LEAST_TEXT_SCALE), fit >= LEAST_TEXT_SCALE);
        let field = match upright {
            _ if !is_upright => vec2(DESIGN.x, FIELD.height()),
            Upright::Turned(width) => vec2(FIELD.height() + 20.0, width),
            Upright::Cropped(width) => vec2(width, FIELD.height()),
        };
        let (top, bottom) =
            (if is_upright { 90.0 } else { 60.0 }, if shows_keys { 60.0 } else { 6.0 });
        let room = (size - vec2(0.0, top + bottom)).max(Vec2::ONE);
        let is_turned = is_upright && matches!(upright, Upright::Turned(_));
        Self {
            size,
            zoom: (field / room).max_element(),
            rise: (top - bottom) / 2.0,
            is_turned,
            is_upright,
            shows_keys,
        }
    }

    /// The camera's pose, with the middle of the view as near to `focus` as the ends of the field allow.
    fn camera(&self, focus: f32) -> Transform {
        if self.is_turned {
            let quarter = Quat::from_rotation_z(-core::f32::consts::FRAC_PI_2);
            return Transform::from_xyz(self.rise * self.zoom, 0.0, 0.0).with_rotation(quarter);
        }
        let hidden = (FIELD.width() - self.size.x * self.zoom).max(0.0) / 2.0;
        Transform::from_xyz(focus.clamp(-hidden, hidden), self.rise * self.zoom, 0.0)
    }
}

pub(crate) fn plugin(app: &mut App) {
    app.init_resource::<Layout>().add_systems(
        PostUpdate,
        fit.before(bevy::camera::CameraUpdateSystems).before(TransformSystems::Propagate),
    );
    app.world_mut().spawn((
        Lasting,
        Camera2d,
        children![(Overlay, Transform::default(), Visibility::default())],
    ));
}

fn fit(
    window: Single<&Window>,
    upright: Res<Upright>,
    focus: Query<&Transform, With<Focus>>,
    camera: Single<(&mut Transform, &mut Projection), (With<Camera2d>, Without<Focus>)>,
    mut overlay: Single<&mut Transform, (With<Overlay>, Without<Camera2d>, Without<Focus>)>,
    mut layout: ResMut<Layout>,
) {
    let (mut pose, mut projection) = camera.into_inner();
    let window = window.size().max(Vec2::ONE);
    layout.set_if_neq(Layout::of(window, *upright));
    pose.set_if_neq(layout.camera(focus.single().map_or(0.0, |it| it.translation.x)));
    overlay
        .reborrow()
        .map_unchanged(|it| &mut it.scale)
        .set_if_neq(Vec2::splat(layout.zoom).extend(1.0));
    let scale = layout.zoom * layout.size.x / window.x;
    if let Projection::Orthographic(view) = &*projection
        && view.scale != scale
    {
        *projection = Projection::Orthographic(OrthographicProjection { scale, ..view.clone() });
    }
}

/// The direction in which the arrow keys or WASD are held.
pub fn key_axis(keys: &ButtonInput<KeyCode>) -> Vec2 {
    use KeyCode::*;
    let held = |either: [KeyCode; 2]| f32::from(keys.any_pressed(either));
    vec2(
        held([ArrowRight, KeyD]) - held([ArrowLeft, KeyA]),
        held([ArrowUp, KeyW]) - held([ArrowDown, KeyS]),
    )
}

/// The arrow keys, for something that moves over the field.
#[derive(SystemParam)]
pub struct Arrows<'w> {
    keys: Res<'w, ButtonInput<KeyCode>>,
    layout: Res<'w, Layout>,
}

impl Arrows<'_> {
    /// The direction in the world that the held keys point in on the screen, which may show the field turned.
    pub fn direction(&self) -> Vec2 {
        let held = key_axis(&self.keys);
        if self.layout.is_turned { -held.perp() } else { held }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The pixels that a world unit takes.
    fn scale(window: Vec2, upright: Upright) -> f32 {
        let layout = Layout::of(window, upright);
        window.x / layout.size.x / layout.zoom
    }

    #[test]
    fn designed_window_shows_a_unit_as_a_pixel() {
        assert_eq!(scale(DESIGN, Upright::Turned(1220.0)), 1.0);
        assert_eq!(Layout::of(DESIGN, Upright::Turned(1220.0)).camera(500.0), Transform::IDENTITY);
    }

    #[test]
    fn field_takes_most_of_an_upright_phone_and_fits_in_it() {
        let phone = vec2(390.0, 740.0);
        let turned = FIELD.size().yx() * scale(phone, Upright::Turned(1220.0)) / phone;
        assert!(turned.min_element() > 0.8 && turned.max_element() < 1.0, "{turned}");
        assert!((480.0 * scale(phone, Upright::Cropped(480.0)) - phone.x).abs() < 0.01);
    }
}
