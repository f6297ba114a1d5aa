//! Runs a game's real rules with no window, and watches every step.

use core::time::Duration;
use std::path::Path;

use bevy::ecs::schedule::{ScheduleLabel, SingleThreadedExecutor};
use bevy::prelude::*;
use bevy::time::TimeUpdateStrategy;
use bevy_carom::events::{BallStalled, InputRejected};
use bevy_carom::prelude::*;
use carom_examples::*;

/// The points won in every game so far. The score itself falls to zero at a restart.
#[derive(Resource, Default)]
struct Winnings {
    total: u32,
    last_score: u32,
}

/// The game, begun and with nobody playing. Its tests fail as soon as a ball is off the `table` or
/// stalls, or Carom rejects an input.
pub fn begin(game: Game, table: Rect) -> App {
    let app = load(game, table, Path::new("assets"));
    assert_eq!(*app.world().resource::<Phase>(), Phase::Playing);
    app
}

/// The same, with level files from any folder, which may be bad.
pub fn load(game: Game, table: Rect, assets: &Path) -> App {
    let mut app = game.headless(assets.to_str().expect("a UTF-8 path"));
    let on_table = move |balls: Query<(&BallPosition, &BallVelocity)>, time: Res<Time>| {
        for (position, velocity) in &balls {
            let now = time.elapsed_secs();
            assert!(
                table.contains(position.0),
                "off the table at {now} s: {position:?} {velocity:?}"
            );
        }
    };
    app.init_resource::<Winnings>()
        .insert_resource(Time::<Virtual>::from_max_delta(Duration::MAX))
        .insert_resource(TimeUpdateStrategy::FixedTimesteps(0))
        .add_systems(FixedLast, (on_table, forbid::<BallStalled>, forbid::<InputRejected>, count));
    // With so few entities, waking threads would cost more than the step.
    for label in [
        FixedUpdate.intern(),
        FixedPreUpdate.intern(),
        FixedPostUpdate.intern(),
        FixedFirst.intern(),
        FixedLast.intern(),
    ] {
        app.edit_schedule(label, |schedule| {
            _ = schedule.set_executor(SingleThreadedExecutor::new())
        });
    }
    app.finish();
    while *app.world().resource::<Phase>() == Phase::Loading {
        app.update();
        std::thread::sleep(Duration::from_millis(1));
    }
    app
}

/// Takes 64 steps a second, a second a frame.
pub fn run(app: &mut App, seconds: u32) {
    app.insert_resource(TimeUpdateStrategy::FixedTimesteps(64));
    (0..seconds).for_each(|_| app.update());
}

/// Lets the demo play for ten minutes, in each two of which it must score.
pub fn play_ten_minutes(game: Game, mut app: App) {
    game.play_itself(&mut app);
    for minutes in [2, 4, 6, 8, 10] {
        let before = app.world().resource::<Winnings>().total;
        run(&mut app, 120);
        let after = app.world().resource::<Winnings>().total;
        println!("{}: {after} points in {minutes} minutes", game.title);
        assert!(after > before, "no points in the two minutes up to {minutes}");
    }
    assert_eq!(app.world().resource::<Time<Fixed>>().elapsed(), Duration::from_secs(600));
}

pub fn forbid<M: Message + core::fmt::Debug>(mut messages: MessageReader<M>, time: Res<Time>) {
    if let Some(message) = messages.read().next() {
        panic!("{message:?} at {} s", time.elapsed_secs());
    }
}

fn count(score: Res<Score>, mut winnings: ResMut<Winnings>) {
    winnings.total += score.0.saturating_sub(winnings.last_score);
    winnings.last_score = score.0;
}
