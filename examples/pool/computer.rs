//! The computer tries one shot a step in `PathPreview`, and plays the best. It knows nothing about
//! cushions: it banks because the preview does.

use bevy::prelude::*;
use bevy_carom::prelude::*;
use carom_examples::*;

use super::rules::{Stage, TOP_SPEED, Turn};
use super::table::{POCKETS, RADIUS, Suit};

const TRIES: u32 = 40;
/// Its aim is off by up to this many radians, so that it can be beaten.
const TREMOR: f32 = 0.004;
/// The steps for which it shows its choice before it strikes.
const PAUSE: u32 = 40;

#[derive(Resource, Default)]
pub struct Thoughts {
    steps: u32,
    best: Option<f32>,
}

pub fn play(
    mut turn: ResMut<Turn>,
    mut thoughts: ResMut<Thoughts>,
    balls: Query<(Entity, &Suit, &BallPosition)>,
    preview: PathPreview,
    mut dice: ResMut<Dice>,
) -> Result {
    let of_suit = |suit: Suit| balls.iter().filter(move |ball| *ball.1 == suit);
    let (Stage::Aiming, Some((cue, _, from))) = (turn.stage, of_suit(Suit::Cue).next()) else {
        return Ok(());
    };
    thoughts.steps += 1;
    if thoughts.steps == TRIES + PAUSE {
        turn.aim = Rot2::radians(dice.between(-TREMOR, TREMOR)) * turn.aim;
        turn.stage = Stage::Striking;
        *thoughts = Thoughts::default();
    }
    if !(1..=TRIES).contains(&thoughts.steps) {
        return Ok(());
    }

    let wanted = if of_suit(turn.player).next().is_some() { turn.player } else { Suit::Violet };
    let targets: Vec<Vec2> = of_suit(wanted).map(|ball| ball.2.0).collect();
    let target = dice.choice(targets).ok_or("the violet is on the table until the frame ends")?;
    // Where the cue ball must be to send the target to a pocket. If that is on the target's far
    // side, any direction is worth a try instead.
    let to_pocket = (POCKETS[dice.usize(..POCKETS.len())] - target).normalize_or_zero();
    let straight = (target - 2.0 * RADIUS * to_pocket - from.0).normalize_or(Vec2::X);
    let aim = if straight.dot(to_pocket) > 0.2 { straight } else { dice.direction() };
    let is_crowded = balls.count() > 14;
    let power = if is_crowded { dice.between(0.5, 1.0) } else { dice.between(0.3, 0.6) };

    let shot = Preview::of(cue).with_velocity(aim * power * TOP_SPEED);
    let outcome = preview.predict(shot.with_other_balls(), 3.0)?;
    let worth = judge(&outcome, wanted, |ball| balls.get(ball).ok().map(|ball| *ball.1));
    if thoughts.best.is_none_or(|best| worth > best) {
        (thoughts.best, turn.aim, turn.power) = (Some(worth), aim, power);
    }
    Ok(())
}

/// Pots count most, then striking the right ball first, then having few impacts to go wrong.
fn judge(outcome: &Prediction, wanted: Suit, suit_of: impl Fn(Entity) -> Option<Suit>) -> f32 {
    let pots = outcome.entries.iter().map(|entry| match suit_of(entry.ball) {
        suit if suit == Some(wanted) => 100.0,
        Some(Suit::Violet) => -1000.0,
        Some(Suit::Cue) => -150.0,
        _ => -40.0,
    });
    let struck = outcome.paths.get(1).and_then(|path| suit_of(path.ball));
    let contact = if struck == Some(wanted) { 50.0 } else { 0.0 };
    pots.sum::<f32>() + contact - (outcome.impacts.len() as f32).min(20.0)
}
