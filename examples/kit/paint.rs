//! The palette, and short ways to draw with lyon.

use bevy::prelude::*;
use bevy_carom::prelude::*;
use bevy_prototype_lyon::prelude::*;

/// The background.
pub const NIGHT: Color = Color::srgb_u8(14, 18, 30);
/// The floor of a field.
pub const FLOOR: Color = Color::srgb_u8(23, 30, 48);
/// Plain walls and quiet text.
pub const SLATE: Color = Color::srgb_u8(122, 139, 175);
/// Balls and text.
pub const CHALK: Color = Color::srgb_u8(236, 240, 248);
/// What the player moves.
pub const TEAL: Color = Color::srgb_u8(62, 211, 196);
/// What the player wants.
pub const AMBER: Color = Color::srgb_u8(255, 194, 75);
/// What is against the player.
pub const CORAL: Color = Color::srgb_u8(255, 104, 112);
/// What is special.
pub const VIOLET: Color = Color::srgb_u8(165, 138, 255);

/// A colour faded most of the way into the floor.
pub fn dim(color: Color) -> Color {
    FLOOR.mix(&color, 0.25)
}

/// A place on the screen. Higher layers are drawn over lower ones.
pub fn at(position: Vec2, layer: i8) -> Transform {
    Transform::from_translation(position.extend(layer.into()))
}

/// A pen with round ends and joins.
pub fn pen(color: Color, width: f32) -> Stroke {
    let options = StrokeOptions::default().with_line_width(width);
    Stroke { color, options: options.with_line_cap(LineCap::Round).with_line_join(LineJoin::Round) }
}

/// The picture of a wall in one flat colour.
pub fn filled(wall: &Wall, color: Color) -> Shape {
    ShapeBuilder::with(wall).fill(color).build()
}

/// The picture of a wall with a bright edge and a dim inside.
pub fn outlined(wall: &Wall, color: Color) -> Shape {
    ShapeBuilder::with(wall).fill(dim(color)).stroke(pen(color, 2.0)).build()
}

/// A closed wall and its picture, so that what is drawn is what is hit.
pub fn block(wall: Wall, color: Color) -> (Shape, Wall) {
    (outlined(&wall, color), wall)
}

/// An open or hollow wall and its picture.
pub fn rail(wall: Wall, color: Color) -> (Shape, Wall) {
    (ShapeBuilder::with(&wall).stroke(pen(color, 3.0)).build(), wall)
}

/// The picture of a ball, which moves smoothly at any frame rate.
pub fn disc(radius: f32, color: Color) -> (Shape, SmoothMotion) {
    (filled(&Wall::circle(radius), color), SmoothMotion::default())
}

/// A floor to put under a field.
pub fn floor(area: Rect) -> impl Bundle {
    (filled(&area.into(), FLOOR), at(Vec2::ZERO, -9))
}

/// Text in the world.
pub fn label(text: impl Into<String>, size: f32, color: Color) -> impl Bundle {
    (Text2d::new(text), TextFont::from_font_size(FontSize::Px(size)), TextColor(color))
}

/// A ring that spreads and fades.
pub fn ripple(position: Vec2, radius: f32, color: Color) -> impl Bundle {
    (Ripple { radius, color, age: 0.0 }, at(position, 0))
}

#[derive(Component)]
pub(crate) struct Ripple {
    radius: f32,
    color: Color,
    /// From 0 to 1.
    age: f32,
}

pub(crate) fn age_ripples(
    mut ripples: Query<(Entity, &mut Ripple)>,
    time: Res<Time>,
    mut commands: Commands,
) {
    for (entity, mut ripple) in &mut ripples {
        ripple.age += 2.5 * time.delta_secs();
        if ripple.age >= 1.0 {
            commands.entity(entity).despawn();
        }
    }
}

pub(crate) fn draw_ripples(ripples: Query<(&Ripple, &Transform)>, mut gizmos: Gizmos) {
    for (&Ripple { radius, color, age }, place) in &ripples {
        gizmos.circle_2d(place.translation.xy(), radius * age.sqrt(), color.with_alpha(1.0 - age));
    }
}
