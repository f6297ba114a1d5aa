//! Eight-ball. Pot your seven and then the violet. A pot keeps the turn. After a foul the other
//! player puts the cue ball anywhere, and a foul as the violet goes down loses the frame.

use bevy::prelude::*;
use bevy_carom::pool::CueStroke;
use bevy_carom::prelude::*;
use carom_examples::*;

use super::table::{self, CLOTH, CUE_SPOT, RADIUS, Suit};

/// That of the cue ball, struck in its middle at full power.
pub const TOP_SPEED: f32 = 1900.0;
/// In radii. Further out, the tip would slip off.
pub const MOST_OFFSET: f32 = 0.5;

/// Whose turn it is, and the shot that is being lined up.
#[derive(Resource)]
pub struct Turn {
    pub player: Suit,
    pub stroke: Stroke,
    /// Where the cue ball is to go, while it is in hand.
    pub spot: Vec2,
    pub stage: Stage,
    /// What was wrong with the last shot.
    pub foul: Option<&'static str>,
    shot: Shot,
}

#[derive(Clone, Copy)]
pub struct Stroke {
    pub aim: Dir2,
    /// From 0 to 1.
    pub power: f32,
    pub tip: Vec2,
    pub elevation: f32,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Stage {
    InHand,
    Placing,
    Aiming,
    Striking,
    Rolling,
}

/// What the referee has seen of a shot.
#[derive(Default)]
pub struct Shot {
    wanted: Option<Suit>,
    struck_first: Option<Suit>,
    has_met_cushion: bool,
    pub potted: Vec<Suit>,
}

impl Shot {
    /// For a player who has these balls on the table.
    pub fn new(player: Suit, mut on_table: impl Iterator<Item = Suit>) -> Self {
        let wanted = if on_table.any(|suit| suit == player) { player } else { Suit::Violet };
        Self { wanted: Some(wanted), ..default() }
    }

    pub fn wanted(&self) -> Option<Suit> {
        self.wanted
    }

    /// Impacts come cause first, so the first between two balls is the cue ball's.
    pub fn see(&mut self, impact: &Bounced, suit_of: impl Fn(Entity) -> Option<Suit>) {
        if impact.other_velocities.is_none() {
            self.has_met_cushion |= self.struck_first.is_some();
        } else if self.struck_first.is_none() {
            let mut suits = [impact.ball, impact.other].into_iter().filter_map(suit_of);
            self.struck_first = suits.find(|&suit| suit != Suit::Cue);
        }
    }

    pub fn foul(&self) -> Option<&'static str> {
        if self.potted.contains(&Suit::Cue) {
            Some("the cue ball went down")
        } else if self.struck_first.is_none() {
            Some("no ball was struck")
        } else if self.struck_first != self.wanted {
            Some("the wrong ball was struck first")
        } else {
            (self.potted.is_empty() && !self.has_met_cushion).then_some("no ball reached a cushion")
        }
    }
}

impl Default for Turn {
    fn default() -> Self {
        let stroke = Stroke { aim: Dir2::X, power: 0.6, tip: Vec2::ZERO, elevation: 0.0 };
        Self {
            player: Suit::Amber,
            stroke,
            spot: CUE_SPOT,
            stage: Stage::Aiming,
            foul: None,
            shot: default(),
        }
    }
}

impl Stroke {
    /// The velocity and the spin that it gives a ball which has this spin now.
    pub fn on(&self, still: BallSpin) -> (Vec2, BallSpin) {
        let cue = CueStroke::new(0.65 * self.power * TOP_SPEED, self.aim);
        let cue = cue.with_offset(self.tip).with_elevation(self.elevation);
        let (velocity, spin) = cue.strike(RADIUS).unwrap_or_default();
        (velocity, still.with_velocity(spin))
    }

    pub fn preview(&self, cue_ball: Entity, still: BallSpin) -> Preview {
        let (velocity, spin) = self.on(still);
        Preview::of(cue_ball).with_velocity(velocity).with_spin(spin).with_other_balls()
    }
}

pub fn plugin(app: &mut App) {
    let first_turn = |mut turn: ResMut<Turn>| *turn = Turn::default();
    app.init_resource::<Turn>()
        .add_systems(NewGame, (table::build, table::rack, first_turn))
        .add_systems(FixedUpdate, (watch, pot, end_shot, place, strike).chain().in_set(Play));
}

/// Whether the cue ball can be put here.
pub fn is_free(spot: Vec2, walls: &WallQuery) -> bool {
    CLOTH.inflate(-RADIUS).contains(spot)
        && walls.in_circle(spot, RADIUS, CastFilter::default().with_balls()).is_empty()
}

fn place(mut turn: ResMut<Turn>, mut commands: Commands) {
    if turn.stage == Stage::Placing {
        commands.spawn(table::ball(Suit::Cue, turn.spot));
        turn.stage = Stage::Aiming;
    }
}

fn strike(mut turn: ResMut<Turn>, mut balls: Query<(&Suit, &mut BallVelocity, &mut BallSpin)>) {
    if turn.stage != Stage::Striking {
        return;
    }
    (turn.stage, turn.foul) = (Stage::Rolling, None);
    turn.shot = Shot::new(turn.player, balls.iter().map(|ball| *ball.0));
    for (_, mut velocity, mut spin) in balls.iter_mut().filter(|ball| *ball.0 == Suit::Cue) {
        (velocity.0, *spin) = turn.stroke.on(*spin);
    }
}

fn watch(mut impacts: MessageReader<Bounced>, suits: Query<&Suit>, mut turn: ResMut<Turn>) {
    impacts.read().for_each(|impact| turn.shot.see(impact, |ball| suits.get(ball).ok().copied()));
}

fn pot(
    mut entries: MessageReader<BallCaptured>,
    suits: Query<&Suit>,
    mut turn: ResMut<Turn>,
    mut score: ResMut<Score>,
    mut commands: Commands,
) {
    for entry in entries.read() {
        let Ok(&suit) = suits.get(entry.ball) else { continue };
        turn.shot.potted.push(suit);
        score.0 += 100 * u32::from(suit == Suit::Amber);
        commands.entity(entry.ball).try_despawn();
        commands.spawn(ripple(entry.position, 60.0, suit.color()));
    }
}

fn end_shot(
    mut turn: ResMut<Turn>,
    balls: Query<(Entity, &Suit, &BallState)>,
    mut commands: Commands,
) {
    if turn.stage != Stage::Rolling || balls.iter().any(|ball| !ball.2.is_at_rest()) {
        return;
    }
    let shot = core::mem::take(&mut turn.shot);
    turn.foul = shot.foul();
    if shot.potted.contains(&Suit::Violet) {
        let wins = shot.wanted == Some(Suit::Violet) && turn.foul.is_none();
        let verdict = if (turn.player == Suit::Amber) == wins {
            "Amber wins the frame"
        } else {
            "Coral wins the frame"
        };
        return commands.insert_resource(Phase::Over(verdict));
    }
    if turn.foul.is_some() || !shot.potted.contains(&turn.player) {
        turn.player = if turn.player == Suit::Amber { Suit::Coral } else { Suit::Amber };
    }
    (turn.stroke.tip, turn.stroke.elevation, turn.stage) = (Vec2::ZERO, 0.0, Stage::Aiming);
    if turn.foul.is_some() {
        balls
            .iter()
            .filter(|ball| *ball.1 == Suit::Cue)
            .for_each(|ball| commands.entity(ball.0).despawn());
        turn.stage = Stage::InHand;
    }
}
