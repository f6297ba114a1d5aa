//! The cushions, the pockets and the rack.

use bevy::prelude::*;
use bevy_carom::pool::PoolTable;
use bevy_carom::prelude::*;
use carom_examples::*;

pub const CLOTH: Rect = Rect { min: vec2(-500.0, -250.0), max: vec2(500.0, 250.0) };
/// At this scale the cloth is that of a seven-foot table.
pub const TABLE: PoolTable = PoolTable::new(455.0);
pub const RADIUS: f32 = TABLE.radius();
pub const CUE_SPOT: Vec2 = vec2(-250.0, 0.0);
pub const POCKETS: [Vec2; 6] = [
    vec2(-504.0, -254.0),
    vec2(0.0, -270.0),
    vec2(504.0, -254.0),
    vec2(-504.0, 254.0),
    vec2(0.0, 270.0),
    vec2(504.0, 254.0),
];

#[derive(Component, Clone, Copy, Debug, PartialEq)]
pub enum Suit {
    Cue,
    Amber,
    Coral,
    /// Potted last, it wins the frame. Potted early, it loses it.
    Violet,
}

impl Suit {
    pub fn color(self) -> Color {
        match self {
            Self::Cue => CHALK,
            Self::Amber => AMBER,
            Self::Coral => CORAL,
            Self::Violet => VIOLET,
        }
    }
}

pub fn ball(suit: Suit, position: Vec2) -> impl Bundle {
    (suit, TABLE.ball(), disc(RADIUS, suit.color()), at(position, 3))
}

pub fn build(mut commands: Commands) {
    // A slow cloth, so that nobody waits long.
    commands.insert_resource(BounceSettings::default().with_cloth(TABLE.cloth().with_roll(0.025)));
    commands.spawn((outlined(&CLOTH.inflate(50.0).into(), SLATE), at(Vec2::ZERO, -9)));
    commands
        .spawn((filled(&CLOTH.inflate(20.0).into(), FLOOR.mix(&TEAL, 0.16)), at(Vec2::ZERO, -8)));
    for pocket in POCKETS {
        let hole = Wall::circle(28.0);
        commands.spawn((filled(&hole, NIGHT), hole, Zone::default().capturing(), at(pocket, -1)));
    }
    let long = [vec2(32.0, 250.0), vec2(464.0, 250.0), vec2(484.0, 270.0), vec2(26.0, 270.0)];
    let short = [vec2(500.0, 214.0), vec2(500.0, -214.0), vec2(520.0, -234.0), vec2(520.0, 234.0)];
    let cushions =
        [(long, 1, 1), (long, -1, 1), (long, 1, -1), (long, -1, -1), (short, 1, 1), (short, -1, 1)];
    for (outline, x, y) in cushions {
        let cushion = Wall::polygon(outline.map(|point| point * ivec2(x, y).as_vec2()));
        let looks = filled(&cushion, FLOOR.mix(&TEAL, 0.42));
        commands.spawn((cushion, TABLE.cushion(), looks));
    }
}

pub fn rack(mut dice: ResMut<Dice>, mut commands: Commands) {
    use Suit::{Amber as A, Coral as C, Violet as V};
    let rows: [&[Suit]; 5] = [&[A], &[C, A], &[A, V, C], &[C, A, C, A], &[A, C, C, A, C]];
    let spacing = 2.0 * RADIUS + 3.0;
    for (row, suits) in rows.into_iter().enumerate() {
        for (seat, &suit) in suits.iter().enumerate() {
            let place = spacing * vec2(0.866 * row as f32, seat as f32 - 0.5 * row as f32);
            // A perfect rack passes the whole blow to its corners. A ragged one scatters.
            commands.spawn(ball(suit, vec2(220.0, 0.0) + place + 1.45 * dice.direction()));
        }
    }
    commands.spawn(ball(Suit::Cue, CUE_SPOT));
}
