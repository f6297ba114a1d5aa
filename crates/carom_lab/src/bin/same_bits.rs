//! `same_bits THREADS FRAMES_PER_SECOND STRANGERS` prints a hash of the busy game after 10,000
//! steps. `STRANGERS` unrelated entities are spawned, and some despawned, after each of the game's.

use std::process::ExitCode;

use bevy_tasks::{ComputeTaskPool, TaskPoolBuilder};

fn main() -> ExitCode {
    let numbers: Option<Vec<u16>> =
        std::env::args().skip(1).map(|text| text.parse().ok()).collect();
    let Some(&[threads @ 1..=u16::MAX, rate @ 1..=u16::MAX, strangers]) = numbers.as_deref() else {
        eprintln!("usage: same_bits THREADS FRAMES_PER_SECOND STRANGERS");
        return ExitCode::from(2);
    };
    ComputeTaskPool::get_or_init(|| TaskPoolBuilder::new().num_threads(threads.into()).build());
    println!("{}", carom_lab::long_game::play(rate, strangers));
    ExitCode::SUCCESS
}
