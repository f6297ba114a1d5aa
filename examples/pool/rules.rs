//! Pot your seven and then the violet. A pot keeps the turn, unless the cue ball goes down too.

use bevy::prelude::*;
use bevy_carom::prelude::*;
use carom_examples::*;

use super::table::{self, CUE_SPOT, RADIUS, Suit};

pub const TOP_SPEED: f32 = 1900.0;

/// Whose turn it is, and the shot that is being lined up.
#[derive(Resource)]
pub struct Turn {
    pub player: Suit,
    pub aim: Vec2,
    /// From 0 to 1.
    pub power: f32,
    pub stage: Stage,
    potted: Vec<Suit>,
    was_on_violet: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Stage {
    Aiming,
    Striking,
    Rolling,
}

impl Default for Turn {
    fn default() -> Self {
        let (player, stage) = (Suit::Amber, Stage::Aiming);
        Self { player, aim: Vec2::X, power: 0.6, stage, potted: Vec::new(), was_on_violet: false }
    }
}

impl Turn {
    pub fn velocity(&self) -> Vec2 {
        self.aim * self.power * TOP_SPEED
    }
}

pub fn plugin(app: &mut App) {
    let first_turn = |mut turn: ResMut<Turn>| *turn = Turn::default();
    app.init_resource::<Turn>()
        .add_systems(NewGame, (table::build, table::rack, first_turn))
        .add_systems(FixedUpdate, (pot, end_shot, strike).chain().in_set(Play));
}

fn strike(mut turn: ResMut<Turn>, mut balls: Query<(&Suit, &mut BallVelocity)>) {
    if turn.stage != Stage::Striking {
        return;
    }
    turn.stage = Stage::Rolling;
    turn.was_on_violet = balls.iter().all(|(&suit, _)| suit != turn.player);
    for (_, mut velocity) in balls.iter_mut().filter(|ball| *ball.0 == Suit::Cue) {
        velocity.0 = turn.velocity();
    }
}

fn pot(
    mut entries: MessageReader<SensorEntered>,
    suits: Query<&Suit>,
    mut turn: ResMut<Turn>,
    mut score: ResMut<Score>,
    mut commands: Commands,
) {
    for entry in entries.read() {
        let Ok(&suit) = suits.get(entry.ball) else { continue };
        turn.potted.push(suit);
        score.0 += 100 * u32::from(suit == Suit::Amber);
        commands.entity(entry.ball).try_despawn();
        commands.spawn(ripple(entry.position, 60.0, suit.color()));
    }
}

fn end_shot(
    mut turn: ResMut<Turn>,
    balls: Query<&BallVelocity>,
    walls: WallQuery,
    mut commands: Commands,
) {
    if turn.stage != Stage::Rolling || balls.iter().any(|velocity| velocity.0 != Vec2::ZERO) {
        return;
    }
    let potted = core::mem::take(&mut turn.potted);
    let scratched = potted.contains(&Suit::Cue);
    if potted.contains(&Suit::Violet) {
        let amber_wins = (turn.player == Suit::Amber) == (turn.was_on_violet && !scratched);
        let verdict = if amber_wins { "Amber wins the frame" } else { "Coral wins the frame" };
        return commands.insert_resource(Phase::Over(verdict));
    }
    if scratched {
        let only_balls = CastFilter::default().only_balls();
        let mut spots = (0..).map(|step| CUE_SPOT + step as f32 * Vec2::X);
        let free = spots.find(|&spot| walls.in_circle(spot, RADIUS, only_balls).is_empty());
        commands.spawn(table::ball(Suit::Cue, free.unwrap_or(CUE_SPOT)));
    }
    if scratched || !potted.contains(&turn.player) {
        turn.player = if turn.player == Suit::Amber { Suit::Coral } else { Suit::Amber };
    }
    turn.stage = Stage::Aiming;
}
