//! Counts the instructions in a step of some small scenes, under valgrind's callgrind. Unlike a time, that
//! is all but the same on every run, so it shows what one commit costs against another.

use carom_benches::engines::{Settings, Sim};
use carom_benches::scene::Scene;
use carom_benches::scenes;
use std::error::Error;
use std::process::Command;

const WARM_UP: usize = 64;
const STEPS: usize = 64;

fn rows() -> impl Iterator<Item = (&'static str, Scene)> {
    let mut heap = scenes::heap(1);
    heap.balls.truncate(300);
    scenes::small().into_iter().chain([("heap", heap), ("nothing", Scene::default())])
}

/// Callgrind counts only while this runs, and finds it by its name.
#[inline(never)]
fn counted_steps(sim: &mut Sim) {
    sim.run(STEPS);
}

fn count(row: &str) -> Result<u64, Box<dyn Error>> {
    let output = Command::new("valgrind")
        .args([
            "--tool=callgrind",
            "--callgrind-out-file=/dev/null",
            "--toggle-collect=*counted_steps*",
        ])
        .arg(std::env::current_exe()?)
        .arg(row)
        .env("COMPUTE_THREADS", "1")
        .output()
        .map_err(|error| format!("valgrind does not start: {error}"))?;
    let log = String::from_utf8(output.stderr)?;
    let total = log.lines().find_map(|line| line.split_once("Collected : "));
    match total.filter(|_| output.status.success()) {
        Some((_, total)) => Ok(total.trim().parse::<u64>()? / STEPS as u64),
        None => Err(format!("the row `{row}` failed:\n{log}").into()),
    }
}

fn main() -> Result<(), Box<dyn Error>> {
    let Some(name) = std::env::args().nth(1) else {
        for (name, _) in rows() {
            println!("{name:14} {:>10} instructions a step", count(name)?);
        }
        return Ok(());
    };
    let (_, scene) = rows().find(|row| row.0 == name).ok_or("there is no such row")?;
    let mut sim = Sim::new(Settings::new("carom"), &scene);
    sim.run(WARM_UP);
    counted_steps(&mut sim);
    Ok(())
}
