//! The computer tries one shot a step in `PathPreview`, and plays the best. It knows nothing about
//! cushions or spin: it banks and draws because the preview does.

use bevy::prelude::*;
use bevy_carom::prelude::*;
use carom_examples::*;

use super::rules::{MOST_OFFSET, Shot, Stage, Stroke, Turn, is_free};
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
    balls: Query<(Entity, &Suit, &BallPosition, &BallSpin)>,
    (preview, walls): (PathPreview, WallQuery),
    mut dice: ResMut<Dice>,
) -> Result {
    let of_suit = |suit: Suit| balls.iter().filter(move |ball| *ball.1 == suit);
    let mut shot = Shot::new(turn.player, balls.iter().map(|ball| *ball.1));
    let targets: Vec<Vec2> =
        shot.wanted().into_iter().flat_map(of_suit).map(|ball| ball.2.0).collect();
    let target = dice.choice(targets).ok_or("the violet is on the table until the frame ends")?;
    let to_pocket = (POCKETS[dice.usize(..POCKETS.len())] - target).normalize_or_zero();
    let Some((cue, _, from, &still)) = of_suit(Suit::Cue).next() else {
        turn.spot = target - to_pocket * dice.between(60.0, 120.0);
        if is_free(turn.spot, &walls) {
            turn.stage = Stage::Placing;
        }
        return Ok(());
    };
    thoughts.steps += 1;
    if thoughts.steps == TRIES + PAUSE {
        turn.stroke.aim = Rot2::radians(dice.between(-TREMOR, TREMOR)) * turn.stroke.aim;
        turn.stage = Stage::Striking;
        *thoughts = Thoughts::default();
    }
    if !(1..=TRIES).contains(&thoughts.steps) {
        return Ok(());
    }

    // Where the cue ball must be to send the target to a pocket. If that is on the target's far
    // side, any direction is worth a try instead.
    let straight = (target - 2.0 * RADIUS * to_pocket - from.0).normalize_or(Vec2::X);
    let aim = Dir2::new(if straight.dot(to_pocket) > 0.2 { straight } else { dice.direction() })?;
    let is_crowded = balls.count() > 14;
    let power = if is_crowded { dice.between(0.5, 1.0) } else { dice.between(0.3, 0.7) };
    let stroke = Stroke {
        aim,
        power,
        tip: dice.direction() * dice.between(0.0, MOST_OFFSET),
        elevation: 0.0,
    };

    let outcome = preview.predict(stroke.preview(cue, still), 3.0)?;
    let suit_of = |ball: Entity| balls.get(ball).ok().map(|ball| *ball.1);
    outcome.impacts.iter().for_each(|impact| shot.see(impact, suit_of));
    shot.potted.extend(outcome.captures.iter().filter_map(|pot| suit_of(pot.ball)));
    let worth = judge(&shot) - (outcome.impacts.len() as f32).min(20.0);
    if thoughts.best.is_none_or(|best| worth > best) {
        (thoughts.best, turn.stroke) = (Some(worth), stroke);
    }
    Ok(())
}

/// Pots count, and fouls count against it.
fn judge(shot: &Shot) -> f32 {
    let pots = shot.potted.iter().map(|&suit| match suit {
        _ if Some(suit) == shot.wanted() => 100.0,
        Suit::Violet => -1000.0,
        _ => -40.0,
    });
    pots.sum::<f32>() - if shot.foul().is_some() { 150.0 } else { 0.0 }
}
