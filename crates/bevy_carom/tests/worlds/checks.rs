//! What must hold. Long runs are taken in a snapshot, which is quicker than an app.

use std::sync::LazyLock;
use std::sync::atomic::{AtomicU32, Ordering};

use bevy::prelude::*;
use bevy_carom::balls::BallKind;
use bevy_carom::events::InputRejected;
use bevy_carom::prelude::*;
use bevy_carom::preview::{Snapshot, SnapshotBall, SnapshotEvent};

use crate::common::{Dice, RATES, Sim};
use crate::plan::{BallPlan, Drive, Plan, Theme};
use crate::view::View;

static SHOWS: LazyLock<bool> = LazyLock::new(|| std::env::var("CAROM_SHOW").is_ok());

fn ensure(holds: bool, failure: impl FnOnce() -> String) -> Result<(), String> {
    if holds { Ok(()) } else { Err(failure()) }
}

struct Run {
    plan: Plan,
    view: View,
    sim: Sim,
    snapshot: Snapshot,
    walls: Vec<Entity>,
    balls: Vec<Entity>,
}

impl Run {
    fn new(plan: Plan, view: View) -> Self {
        let (mut sim, walls, balls) = view.build(&plan);
        let snapshot = sim.ask(|preview: PathPreview| preview.snapshot());
        Self { plan, view, sim, snapshot, walls, balls }
    }

    fn ball(&self, rank: usize) -> SnapshotBall {
        self.snapshot.ball(self.balls[rank]).unwrap()
    }

    fn describe(&self, rank: usize) -> String {
        let SnapshotBall { position, velocity, spin, .. } = self.ball(rank);
        let time = self.snapshot.time();
        format!("ball {rank} at {position}, {velocity}, spin {spin}, after {time:.4} s")
    }

    fn steps_in(&self, seconds: f64) -> usize {
        (seconds * self.plan.hz).round() as usize
    }

    /// Takes a step, after which no ball has stalled, is NaN, or is in a wall or out of the room.
    fn step(&mut self) -> Result<Vec<SnapshotEvent>, String> {
        let events = self.snapshot.run_for(0.5 / self.plan.hz as f32).unwrap().events;
        if *SHOWS {
            events.iter().for_each(|event| eprintln!("{event:?}"));
            (0..self.balls.len()).for_each(|rank| eprintln!("{}", self.describe(rank)));
        }
        for (rank, plan) in self.plan.balls.iter().enumerate() {
            let ball = self.ball(rank);
            let stalls = |event: &SnapshotEvent| matches!(event, SnapshotEvent::BallStalled(it) if it.ball == ball.entity);
            ensure(!events.iter().any(stalls), || format!("stall: {}", self.describe(rank)))?;
            let is_finite = (ball.position + ball.velocity).is_finite() && ball.spin.is_finite();
            ensure(is_finite, || format!("NaN: {}", self.describe(rank)))?;
            let axes = [Vec2::X, Vec2::Y].map(|axis| self.view.of(axis));
            let place = Mat2::from_cols(axes[0], axes[1]).inverse() * ball.position;
            for (number, wall) in self.plan.walls.iter().enumerate() {
                let depth = plan.ball.radius - wall.distance(place);
                let is_fixed = wall.always_blocks() && self.plan.mechanism(number).is_none();
                ensure(!is_fixed || depth < 0.1 * plan.ball.radius, || {
                    format!("sunk: {depth} in wall {number}, {}", self.describe(rank))
                })?;
            }
        }
        Ok(events)
    }

    /// That of the mechanisms' motion and springs.
    fn stored_energy(&self) -> f64 {
        let of_wall = |(rank, &wall): (usize, &Entity)| {
            let (it, [travel, speed]) =
                (self.plan.mechanism(rank)?, self.snapshot.mechanism(wall).ok()?);
            Some(
                0.5 * f64::from(
                    it.inertia.unwrap_or(it.mass) * speed * speed + it.spring * travel * travel,
                ),
            )
        };
        self.walls.iter().enumerate().filter_map(of_wall).sum()
    }

    /// Of a ball, for each unit of its mass: that of its motion, and that of its place.
    fn energy(&self, rank: usize) -> [f64; 2] {
        let (ball, BallPlan { ball: own, spin, .. }) = (self.ball(rank), &self.plan.balls[rank]);
        let rim = ball.spin.as_dvec3() * f64::from(own.radius);
        let turning = spin.map_or(0.0, |spin| f64::from(spin.inertia) * rim.length_squared());
        let pull = self.plan.attractor.map_or(0.0, |(centre, it)| {
            let [strength, core, reach] = [it.strength, it.core, it.reach.unwrap()].map(f64::from);
            let distance = ball.position.as_dvec2().distance(centre.as_dvec2());
            let outer = distance.clamp(core, reach);
            let within = (core * core - distance * distance).max(0.0) / (2.0 * core);
            let at_core = 1.0 / (core * core) - 1.0 / (reach * reach);
            -strength * (1.0 / outer + outer / (reach * reach) - 2.0 / reach + at_core * within)
        });
        let height = -self.plan.gravity.as_dvec2().dot(ball.position.as_dvec2());
        [0.5 * (ball.velocity.as_dvec2().length_squared() + turning), height + pull]
    }
}

fn plain_run(seed: u64, theme: Theme) -> Run {
    let plan = Plan::new(seed, theme);
    if *SHOWS {
        eprintln!("{} Hz, {}, {:?}, {:?}", plan.hz, plan.gravity, plan.cloth, plan.attractor);
        plan.walls.iter().enumerate().for_each(|wall| eprintln!("{wall:?}"));
        plan.balls.iter().enumerate().for_each(|ball| eprintln!("{ball:?}"));
        plan.joints.iter().for_each(|joint| eprintln!("{joint:?}"));
    }
    Run::new(plan, View::PLAIN)
}

pub fn is_foreseen(seed: u64) -> Result<(), String> {
    let mut run = plain_run(seed, Theme::Anything);
    for step in 0..run.steps_in(4.0) {
        run.step()?;
        if step >= 100 {
            continue;
        }
        run.sim.steps(1);
        for (rank, &entity) in run.balls.iter().enumerate() {
            let (seen, flown) =
                (run.ball(rank), (run.sim.position(entity), run.sim.velocity(entity)));
            ensure((seen.position, seen.velocity) == flown, || {
                format!("unforeseen: {flown:?} for {}", run.describe(rank))
            })?;
        }
    }
    let rejected = run.sim.take::<InputRejected>();
    ensure(rejected.is_empty(), || format!("rejected: {rejected:?}"))
}

pub fn is_previewed(seed: u64) -> Result<(), String> {
    let mut run = plain_run(seed, Theme::Anything);
    run.snapshot.run_for(1.5).unwrap();
    for (rank, &ball) in run.balls.iter().enumerate().take(3) {
        let ahead = run.sim.ask(move |it: PathPreview| it.predict(Preview::of(ball), 1.5).unwrap());
        let (seen, flown) = (&ahead.paths[0], run.ball(rank));
        ensure((seen.position, seen.velocity) == (flown.position, flown.velocity), || {
            format!("preview: {} for {}", seen.position, run.describe(rank))
        })?;
    }
    Ok(())
}

/// How many shots have been solved, and so checked.
pub static SHOTS: AtomicU32 = AtomicU32::new(0);

pub fn solved_shot_hits(seed: u64) -> Result<(), String> {
    let (mut run, dice) = (plain_run(seed, Theme::Anything), &mut Dice::new(!seed));
    let is_free = |&from: &Vec2| {
        let is_apart = |it: &BallPlan| it.place.distance(from) > it.ball.radius + 4.0;
        run.plan.room_at(from) > 4.0 && run.plan.balls.iter().all(is_apart)
    };
    let from = core::iter::repeat_with(|| dice.point(190.0)).find(is_free).unwrap();
    let marks = run.plan.balls.iter().zip(&run.balls).filter(|it| {
        // A gun takes a walker to meet no other ball, as the manual says.
        it.0.projectile.is_none() && (it.0.walker.is_none() || it.0.ball.kind != BallKind::Solid)
    });
    for (_, &target) in marks.take(3) {
        let (point, marble) =
            (Gun::new(dice.range(300.0, 1200.0)), Ball::new(dice.range(0.5, 3.0)));
        let guns = [point, point.with_bullet(marble), point.with_bullet(marble.solid())];
        let gun = guns[dice.usize(..3)].with_max_time(2.0).with_budget(100_000);
        let Ok(shot) = run.sim.ask(move |it: LeadQuery| it.solve(from, &gun, target)) else {
            continue;
        };
        SHOTS.fetch_add(1, Ordering::Relaxed);
        let mut world = run.snapshot.clone();
        let bullet = world.add_ball(gun.bullet, shot.muzzle, shot.bullet_velocity).unwrap();
        world.set_projectile(bullet, default()).unwrap();
        let events = world.run_for(shot.time + 0.001).unwrap().events;
        let hits = |event: &SnapshotEvent| matches!(event, SnapshotEvent::ProjectileHit(it) if (it.ball, it.other) == (bullet, target));
        ensure(events.iter().any(hits), || {
            let found = [bullet, target].map(|it| world.ball(it).unwrap().position);
            format!("miss: {found:?} for {shot:?}, by {:?} at {target}", gun.bullet.kind)
        })?;
    }
    Ok(())
}

pub fn gains_no_energy(seed: u64) -> Result<(), String> {
    let mut run = plain_run(seed, Theme::Passive);
    // Solid balls trade energy, and so may all through joints. Each other ball keeps its own.
    let has_joints = !run.plan.joints.is_empty();
    let is_solid = |rank: &usize| has_joints || run.plan.balls[*rank].ball.kind == BallKind::Solid;
    let (solid, others): (Vec<_>, Vec<_>) = (0..run.balls.len()).partition(is_solid);
    let groups: Vec<Vec<usize>> = others.into_iter().map(|it| vec![it]).chain([solid]).collect();
    // The lowest energy so far, and what the stated errors may add to it.
    let mut lows = vec![(f64::INFINITY, 0.0_f64); groups.len()];
    let force = f64::from(run.plan.gravity.length())
        + run
            .plan
            .attractor
            .map_or(0.0, |(_, it)| f64::from(it.strength.abs() / it.core / it.core));
    for _ in 0..run.steps_in(4.0) {
        for (group, (low, slack)) in groups.iter().zip(&mut lows) {
            let (mut energy, mut error) = (run.stored_energy(), 1e-3 * run.stored_energy());
            for &rank in group {
                let (ball, [moving, placed]) = (run.plan.balls[rank].ball, run.energy(rank));
                // Mending may lift a ball of a pile by less than the overlap that is allowed.
                let lift = f64::from(ball.radius) * if group.len() > 1 { 0.1 } else { 0.01 };
                energy += f64::from(ball.mass) * (moving + placed);
                error += f64::from(ball.mass) * (1e-3 * moving + force * lift + 1e-6);
            }
            (*low, *slack) = (low.min(energy), slack.max(error));
            ensure(energy <= *low + *slack, || {
                format!("energy: {low} to {energy} with {slack}, {}", run.describe(group[0]))
            })?;
        }
        run.step()?;
    }
    Ok(())
}

pub fn comes_to_rest(seed: u64) -> Result<(), String> {
    let mut run = plain_run(seed, Theme::Dragged);
    let moving = |run: &Run| (0..run.balls.len()).find(|&it| run.ball(it).velocity != Vec2::ZERO);
    let spins = |run: &Run| run.snapshot.balls().map(|ball| ball.spin).collect::<Vec<_>>();
    let (mut quiet, mut last) = (0, Vec::new());
    // Drag stops any ball in seconds, but with damping too it nears its place on a curve exponentially.
    for _ in 0..run.steps_in(300.0) {
        let before = spins(&run);
        last = run.step()?;
        let is_quiet = last.is_empty() && moving(&run).is_none();
        quiet = if is_quiet { quiet + 1 } else { 0 };
        if quiet < run.steps_in(0.5) {
            continue;
        }
        // Nothing need stop a spin.
        let denies = |&rank: &usize| !run.ball(rank).is_at_rest && before[rank] == Vec3::ZERO;
        let denier = (0..run.balls.len()).find(denies);
        return denier.map_or(Ok(()), |rank| Err(format!("unsaid: {}", run.describe(rank))));
    }
    Err(format!("restless: {:?}, {:?}", moving(&run).map(|it| run.describe(it)), last.first()))
}

pub fn is_the_same_in_any_view(seed: u64) -> Result<(), String> {
    let (mut run, dice) = (plain_run(seed, Theme::Lone), &mut Dice::new(!seed));
    let fly = |run: &mut Run| {
        (0..run.steps_in(1.0)).try_for_each(|_| run.step().map(drop))?;
        Ok::<Vec2, String>(run.ball(0).position)
    };
    let (start, plan) = (run.snapshot.clone(), run.plan.clone());
    let end = fly(&mut run)?;
    // Each bounce off a curve multiplies an error. Nudged flights measure that.
    let mut spread: f32 = 0.0;
    for nudge in [Vec2::X, Vec2::Y, Vec2::NEG_X, Vec2::NEG_Y] {
        run.snapshot = start.clone();
        run.snapshot.set_position(run.balls[0], plan.balls[0].place + 0.02 * nudge).unwrap();
        spread = spread.max(fly(&mut run)?.distance(end));
    }
    let view = View {
        hand: if dice.bool() { 1.0 } else { -1.0 },
        turn: dice.range(-3.0, 3.0),
        scale: [0.01, 0.37, 5.0][dice.usize(..3)],
    };
    // How soon a yielding drive stops depends on the step, as the manual says.
    let yields = plan.walls.iter().any(|wall| matches!(wall.drive, Drive::Shuttle(.., true)));
    // So does the way of a walker in a linkage, which is steered in each tick.
    let is_tugged = plan.balls[0].walker.is_some() && !plan.joints.is_empty();
    let hz = if yields || is_tugged { plan.hz } else { RATES[dice.usize(..4)] };
    for (view, hz) in [(view, plan.hz), (View::PLAIN, hz)] {
        let found = fly(&mut Run::new(Plan { hz, ..plan.clone() }, view))?;
        let error = found.distance(view.of(end)) / view.scale;
        ensure(error <= 0.05 + 10.0 * spread, || {
            format!("differs: by {error} for a spread of {spread}, at {hz} Hz in {view:?}")
        })?;
    }
    Ok(())
}
