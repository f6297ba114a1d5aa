//! The computer tries shots in snapshots, off the main thread. It follows each pot with some shots
//! more, and so plays for position. It knows nothing about cushions or spin: it banks and draws
//! because the snapshot does.

use bevy::prelude::*;
use bevy::tasks::futures::check_ready;
use bevy::tasks::{AsyncComputeTaskPool, Task, block_on};
use bevy_carom::prelude::*;
use bevy_carom::preview::{Snapshot, SnapshotEvent};
use carom_examples::*;

use super::rules::{MOST_OFFSET, Shot, Stage, Stroke, Turn, is_free};
use super::table::{POCKETS, RADIUS, Suit};

/// One is begun in each step, since a browser has no other thread to run them on.
const TRIES: u32 = 40;
const FOLLOW_UPS: u32 = 8;
/// Its aim is off by up to this many radians, so that it can be beaten.
const TREMOR: f32 = 0.004;
/// The steps that it gives its last try, and then those for which it shows its choice.
const PAUSE: u32 = 25;

#[derive(Resource, Default)]
pub struct Thoughts {
    steps: u32,
    tries: Vec<Task<Result<(f32, Stroke)>>>,
    best: Option<f32>,
}

/// A copy of the table, to play on.
#[derive(Clone)]
struct Trial {
    table: Snapshot,
    player: Suit,
    balls: Vec<(Entity, Suit, BallSpin)>,
}

pub fn play(
    mut turn: ResMut<Turn>,
    mut thoughts: ResMut<Thoughts>,
    balls: Query<(Entity, &Suit, &BallSpin)>,
    (preview, walls): (PathPreview, WallQuery),
    mut dice: ResMut<Dice>,
) -> Result {
    let balls = balls.iter().map(|(ball, &suit, &spin)| (ball, suit, spin)).collect();
    let trial = Trial { table: preview.snapshot(), player: turn.player, balls };
    if turn.stage == Stage::InHand {
        let (target, to_pocket) = trial.choose_pot(&mut dice)?;
        turn.spot = target - to_pocket * dice.between(60.0, 120.0);
        if is_free(turn.spot, &walls) {
            turn.stage = Stage::Placing;
        }
        return Ok(());
    }
    if thoughts.steps < TRIES {
        let dice = Dice(dice.fork());
        thoughts.tries.push(AsyncComputeTaskPool::get().spawn(async move { trial.judge(dice) }));
    }
    while thoughts.steps == TRIES + PAUSE
        && let Some(task) = thoughts.tries.last_mut()
    {
        // To wait keeps a game the same on every machine, but a browser may not.
        let done =
            if cfg!(target_family = "wasm") { check_ready(task) } else { Some(block_on(task)) };
        let Some((worth, stroke)) = done.transpose()? else { return Ok(()) };
        thoughts.tries.pop();
        if thoughts.best.is_none_or(|best| worth > best) {
            (thoughts.best, turn.stroke) = (Some(worth), stroke);
        }
    }
    thoughts.steps += 1;
    if thoughts.steps == TRIES + 2 * PAUSE {
        turn.stroke.aim = Rot2::radians(dice.between(-TREMOR, TREMOR)) * turn.stroke.aim;
        turn.stage = Stage::Striking;
        *thoughts = Thoughts::default();
    }
    Ok(())
}

impl Trial {
    fn new_shot(&self) -> Shot {
        Shot::new(self.player, self.balls.iter().map(|ball| ball.1))
    }

    /// Where one of the player's balls lies, and the way from there to some pocket.
    fn choose_pot(&self, dice: &mut Dice) -> Result<(Vec2, Vec2)> {
        let wanted = self.new_shot().wanted();
        let targets: Vec<_> = self.balls.iter().filter(|ball| Some(ball.1) == wanted).collect();
        let target =
            dice.choice(targets).ok_or("the violet is on the table until the frame ends")?;
        let target = self.table.ball(target.0)?.position;
        Ok((target, (POCKETS[dice.usize(..POCKETS.len())] - target).normalize_or_zero()))
    }

    /// Plays a likely stroke to its end.
    fn strike(&mut self, dice: &mut Dice) -> Result<(Stroke, Shot)> {
        let &(cue, _, still) =
            self.balls.iter().find(|ball| ball.1 == Suit::Cue).ok_or("no cue ball")?;
        let (target, to_pocket) = self.choose_pot(dice)?;
        // Where the cue ball must be to send the target to a pocket. If that is on the target's far
        // side, any direction is worth a try instead.
        let straight = (target - 2.0 * RADIUS * to_pocket - self.table.ball(cue)?.position)
            .normalize_or(Vec2::X);
        let aim =
            Dir2::new(if straight.dot(to_pocket) > 0.2 { straight } else { dice.direction() })?;
        let power =
            if self.balls.len() > 14 { dice.between(0.5, 1.0) } else { dice.between(0.3, 0.7) };
        let tip = dice.direction() * dice.between(0.0, MOST_OFFSET);
        let (stroke, mut shot) = (Stroke { aim, power, tip, elevation: 0.0 }, self.new_shot());
        let (velocity, spin) = stroke.on(still);
        self.table.set_velocity(cue, velocity)?;
        self.table.set_spin(cue, spin)?;
        for event in self.table.run_until_rest(10.0)?.events {
            let suit_of = |ball: Entity| self.balls.iter().find(|it| it.0 == ball).map(|it| it.1);
            match event {
                SnapshotEvent::Bounced(impact) => shot.see(&impact, suit_of),
                SnapshotEvent::BallCaptured(pot) => {
                    shot.potted.extend(suit_of(pot.ball));
                    self.table.remove_ball(pot.ball)?;
                }
                _ => {}
            }
        }
        self.balls.retain(|ball| self.table.ball(ball.0).is_ok());
        Ok((stroke, shot))
    }

    /// A stroke's worth. If it keeps the turn, each pot that can follow it adds to that.
    fn judge(mut self, mut dice: Dice) -> Result<(f32, Stroke)> {
        let (stroke, shot) = self.strike(&mut dice)?;
        let mut total = worth(&shot);
        if total > 0.0 && !shot.potted.contains(&Suit::Violet) {
            for _ in 0..FOLLOW_UPS {
                total += 0.1 * worth(&self.clone().strike(&mut dice)?.1).max(0.0);
            }
        }
        Ok((total - 10.0 * stroke.power, stroke))
    }
}

/// Pots count, and fouls count against it.
fn worth(shot: &Shot) -> f32 {
    let pots = shot.potted.iter().map(|&suit| match suit {
        _ if Some(suit) == shot.wanted() => 100.0,
        Suit::Violet => -1000.0,
        _ => -40.0,
    });
    pots.sum::<f32>() - if shot.foul().is_some() { 150.0 } else { 0.0 }
}
