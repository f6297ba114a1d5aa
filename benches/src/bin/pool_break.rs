//! Plays a break of sixteen balls to rest in a snapshot, for `pooltool_break.py`.
//!
//! It reads the balls from standard input, one `x y vx vy` to a line, in metres from the middle of
//! a nine-foot table. It prints the median seconds, the seconds of play and the count of impacts.

use bevy::ecs::system::RunSystemOnce;
use bevy::prelude::*;
use bevy_carom::pool::PoolTable;
use bevy_carom::prelude::*;
use bevy_carom::preview::SnapshotEnd;
use carom_benches::app::{at, headless_app, start};
use carom_benches::timing::{median, seconds};

const RUNS: usize = 200;

fn main() -> Result {
    let (mut app, table) = (headless_app(), PoolTable::new(1.0));
    app.add_plugins(CaromPlugins::default())
        .insert_resource(BounceSettings::default().with_cloth(table.cloth()));
    app.world_mut()
        .spawn((Wall::from(Rectangle::from_size(table.size())).hollow(), table.cushion()));
    for line in std::io::stdin().lines() {
        let numbers = line?.split_whitespace().map(str::parse).collect::<Result<Vec<f32>, _>>()?;
        let [x, y, vx, vy] = numbers[..] else { return Err("a ball is `x y vx vy`".into()) };
        app.world_mut().spawn((table.ball(), at(vec2(x, y)), BallVelocity(vec2(vx, vy))));
    }
    start(&mut app);
    let rack = app
        .world_mut()
        .run_system_once(|preview: PathPreview| preview.snapshot())
        .expect("the plugins are there");
    let mut played = rack.clone();
    let run = played.run_until_rest(60.0)?;
    if run.end != SnapshotEnd::Rest {
        return Err("the balls did not come to rest".into());
    }
    let play = || _ = std::hint::black_box(rack.clone().run_until_rest(60.0));
    let times: Vec<f64> = (0..RUNS).map(|_| seconds(play)).collect();
    println!("{} {} {}", median(&times), played.time(), run.events.len());
    Ok(())
}
