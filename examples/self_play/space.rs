//! The 3D games.

#[path = "../dogfight/main.rs"]
mod dogfight;
#[path = "../golf_3d/main.rs"]
mod golf_3d;

use bevy::prelude::*;
use bevy_carom3d::events::{BallStalled, InputRejected};
use bevy_carom3d::prelude::*;
use bevy_carom3d::preview::Prediction;
use carom_examples::{FIELD, Game, Phase, Score};

use crate::harness::{self, forbid, play_ten_minutes, run};
use golf_3d::rules::Round;

fn begin(game: Game) -> App {
    let mut app = harness::begin(game, FIELD);
    app.add_systems(FixedLast, (forbid::<BallStalled>, forbid::<InputRejected>));
    app
}

/// Its demo flies many previews a second, so ten minutes of it would take most of that.
#[test]
fn golf_3d_plays_itself_through_a_round_and_sinks_every_hole() {
    let mut app = begin(golf_3d::GAME);
    (golf_3d::GAME.demo)(&mut app);
    let mut scores = vec![0];
    for _ in 0..120 {
        run(&mut app, 1);
        scores.push(app.world().resource::<Score>().0);
    }
    scores.dedup();
    assert!(matches!(app.world().resource::<Phase>(), Phase::Over(_)));
    assert_eq!(scores.len(), 1 + golf_3d::course::HOLES, "{scores:?}");
}

#[test]
fn dogfight_plays_itself_for_ten_minutes() {
    let mut app = begin(dogfight::GAME);
    let is_inside = |ship: Single<&BallPosition, With<dogfight::rules::Ship>>| {
        assert!(
            ship.0.xz().length() < dogfight::rules::ARENA
                && (-8.0..dogfight::rules::CEILING).contains(&ship.0.y)
        );
    };
    app.add_systems(FixedLast, is_inside);
    play_ten_minutes(dogfight::GAME, app);
}

#[test]
fn turrets_bring_down_a_ship_that_never_steers() {
    let mut app = begin(dogfight::GAME);
    run(&mut app, 120);
    assert!(matches!(app.world().resource::<Phase>(), Phase::Over(_)));
}

/// The path of a putt from a place, on a hole that has been laid out.
fn putt(hole: usize, from: Vec3, velocity: Vec3) -> Prediction {
    let mut app = begin(golf_3d::GAME);
    while app.world().resource::<Round>().hole < hole {
        app.world_mut().resource_mut::<Round>().strokes = 99;
        run(&mut app, 1);
    }
    run(&mut app, 1);
    let ask = move |ball: Single<Entity, With<Ball>>, preview: PathPreview| {
        preview
            .predict(
                Preview::of(*ball).with_position(from + 0.1 * Vec3::Y).with_velocity(velocity),
                3.0,
            )
            .unwrap()
    };
    bevy::ecs::system::RunSystemOnce::run_system_once(app.world_mut(), ask).unwrap()
}

#[test]
fn cup_takes_a_slow_ball_and_a_fast_one_skips_it() {
    let from = golf_3d::course::cup(0) - 0.7 * Vec3::Z;
    assert_eq!(putt(0, from, 1.8 * Vec3::Z).captures.len(), 1);
    assert!(putt(0, from, 8.0 * Vec3::Z).paths[0].points.iter().any(|point| point.z > 1.0));
}

#[test]
fn hard_putt_goes_round_the_loop_and_a_soft_one_comes_back() {
    for (speed, goes_round) in [(12.5, true), (6.0, false)] {
        let path = &putt(2, golf_3d::course::TEE, speed * Vec3::X).paths[0];
        assert_eq!(path.points.iter().any(|point| point.y > 1.25), goes_round);
        assert_eq!(
            path.points.iter().any(|point| point.x > 1.5),
            goes_round,
            "it ends at {}",
            path.position
        );
    }
}
