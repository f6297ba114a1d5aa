//! The mechanisms, tethers and rails of a random world.

use bevy::prelude::*;
use bevy_carom::mechanisms::{Mechanism, TetherKind};
use bevy_carom::prelude::*;

use crate::common::Dice;
use crate::plan::{Drive, Part, Plan, Theme};

#[derive(Clone, Copy, Debug)]
pub enum Joint {
    /// On the wall of this rank.
    Mechanism(usize, Mechanism),
    /// From a ball to a point, or to the ball of another rank.
    Tether(usize, Result<Vec2, usize>, f32, TetherKind),
    /// From a ball's place by a line to a point, and on by an arc of this turn to another.
    Rail(usize, [Vec2; 2], f32),
}

/// For the first `count` balls.
pub fn add(plan: &mut Plan, dice: &mut Dice, theme: Theme, count: usize) {
    for (rank, wall) in plan.walls.iter().enumerate().skip(1) {
        // What holds a ball fast would carry it out of the room.
        let holds = matches!(wall.part, Part::Response(BounceResponse::Stick) | Part::Zone(_));
        if wall.drive == Drive::None
            && !holds
            && !matches!(wall.part, Part::Portal(_))
            && dice.bool()
        {
            plan.joints.push(Joint::Mechanism(rank, mechanism(dice, theme)));
        }
    }
    for rank in 0..count {
        let (place, point) = (plan.balls[rank].place, dice.point(150.0));
        let (other, slack) = (dice.usize(..count), [1.0, dice.range(1.0, 1.5)][dice.usize(..2)]);
        let to = if other < rank { Err(other) } else { Ok(point) };
        let length = place.distance(to.unwrap_or_else(|other| plan.balls[other].place));
        let is_passive = matches!(theme, Theme::Passive | Theme::Dragged);
        plan.joints.push(match dice.usize(..8) {
            0 | 1 => Joint::Tether(rank, to, length * slack, TetherKind::Rope),
            2 => Joint::Tether(rank, to, length, TetherKind::Rod),
            3 if !is_passive => {
                let kind = TetherKind::Spring {
                    stiffness: dice.range(5.0, 200.0),
                    damping: dice.range(0.0, 3.0),
                };
                Joint::Tether(rank, to, length / slack, kind)
            }
            4 => Joint::Rail(rank, [point, dice.point(100.0)], dice.range(-2.0, 2.0)),
            _ => continue,
        });
    }
}

fn mechanism(dice: &mut Dice, theme: Theme) -> Mechanism {
    let mass = dice.range(0.3, 20.0);
    let (mut it, inertia, unit) = if dice.bool() {
        (Mechanism::hinge().with_inertia(2500.0 * mass), 2500.0 * mass, 0.02)
    } else {
        (Mechanism::slider(dice.direction()).with_mass(mass), mass, 1.0)
    };
    let mut maybe = |low: f32, high: f32| if dice.bool() { dice.range(low, high) } else { 0.0 };
    (it.spring, it.damping) = (inertia * maybe(1.0, 400.0), inertia * maybe(0.1, 9.0));
    it.friction =
        inertia * unit * (maybe(10.0, 300.0) + if theme == Theme::Dragged { 100.0 } else { 0.0 });
    if matches!(theme, Theme::Anything | Theme::Lone) {
        (it.push, it.gravity_scale) = (inertia * unit * maybe(-200.0, 200.0), maybe(0.5, 1.0));
    }
    let stops = [-unit * maybe(5.0, 60.0), unit * dice.range(5.0, 60.0)];
    it.stops = (it.axis.is_some() || dice.bool()).then_some(stops);
    it
}
