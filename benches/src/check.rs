//! Whether a run's balls are where they can be, by methods that share nothing with any engine.

use crate::app::HZ;
use crate::engines::{Engine, Sightings, Sim};
use crate::report::Findings;
use crate::scene::{Ball, Form, Rope, Scene, SortedWalls};
use bevy::prelude::*;
use std::f32::consts::PI;

/// This many balls are followed from step to step,
const TRACKED_BALLS: usize = 2000;
/// for at most this many steps.
const TRACKED_STEPS: usize = 32;
/// No shot of a volley is faster, in px/s.
const SHOT_SPEED: f32 = 300.0;
/// Balls are at rest below this root-mean-square speed, in px/s: a third of what gravity adds in a step.
const REST_SPEED: f32 = 5.0;

/// The recent steps of some of the balls.
#[derive(Default)]
pub struct Trace(Vec<(f32, Vec<Ball>)>);

impl Trace {
    pub fn record(&mut self, sim: &Sim) {
        if self.0.len() <= TRACKED_STEPS {
            let time = sim.app.world().resource::<Time<Fixed>>().elapsed_secs();
            self.0.push((time, sim.balls().take(TRACKED_BALLS).collect()));
        }
    }

    /// How often a ball passed through a segment.
    fn crossings(&self, scene: &Scene) -> usize {
        let walls = SortedWalls::new(&scene.obstacles);
        let mut count = 0;
        for [(start, before), (end, after)] in self.0.array_windows() {
            for (from, to) in before.iter().zip(after) {
                let speed = from.velocity.length().max(to.velocity.length());
                let travel = (speed + scene.gravity.length() / HZ as f32) / HZ as f32;
                // A shot that has been fired again is another ball.
                if scene.volley.is_some()
                    && from.position.distance(to.position) > 2.0 * SHOT_SPEED / HZ as f32
                {
                    continue;
                }
                let near = walls.near(from.position, from.position.distance(to.position));
                count += near
                    .filter(|wall| {
                        let Form::Segment { half } = wall.form else { return false };
                        // Along and across the wall, as it is at that time.
                        let local = |ball: &Ball, time: f32| {
                            let along = Vec2::from_angle(wall.spin * time).rotate(half.normalize());
                            let offset = ball.position - wall.centre;
                            Vec2::new(along.dot(offset), along.perp_dot(offset))
                        };
                        let (a, b) = (local(from, *start), local(to, *end));
                        // A fast ball can bounce round an end within one step.
                        let doubt = if travel < PI * from.radius { 0.0 } else { travel };
                        a.y * b.y < 0.0
                            && a.lerp(b, a.y / (a.y - b.y)).x.abs() < half.length() - doubt
                    })
                    .count();
            }
        }
        count
    }
}

/// Kinetic and potential energy, with heights taken from `floor`.
pub fn energy(balls: &[Ball], gravity: Vec2, floor: f32) -> f64 {
    let of = |ball: &Ball| {
        let fall = f64::from(ball.position.y - ball.radius - floor) * f64::from(-gravity.y);
        f64::from(ball.radius * ball.radius)
            * (ball.velocity.as_dvec2().length_squared() / 2.0 + fall)
    };
    balls.iter().map(of).sum()
}

/// The deepest that a ball is in the room's walls or, if they collide, in another. `unit` gives what a
/// depth is measured in, from the smaller radius.
fn deepest_overlap(balls: &[Ball], scene: &Scene, room: Vec2, unit: fn(f32) -> f32) -> f32 {
    let in_walls = |ball: &Ball| {
        (ball.position.abs() + ball.radius - room / 2.0).max_element() / unit(ball.radius)
    };
    let mut deepest = balls.iter().map(in_walls).fold(0.0, f32::max);
    if scene.balls_collide {
        let left = |ball: &Ball| ball.position.x - ball.radius;
        let mut balls = balls.to_vec();
        balls.sort_by(|a, b| left(a).total_cmp(&left(b)));
        for (index, a) in balls.iter().enumerate() {
            for b in balls[index + 1..].iter().take_while(|b| left(b) < a.position.x + a.radius) {
                let depth = a.radius + b.radius - a.position.distance(b.position);
                deepest = deepest.max(depth / unit(a.radius.min(b.radius)));
            }
        }
    }
    deepest
}

/// By how many per cent the ropes are too long, all together.
pub fn stretch(balls: &[Ball], scene: &Scene) -> f32 {
    let excess = |rope: &Rope| {
        let end = rope.other.map_or(rope.end, |other| balls[other].position);
        (end.distance(balls[rope.ball].position) / rope.length - 1.0).max(0.0)
    };
    100.0 * scene.ropes.iter().map(excess).sum::<f32>() / scene.ropes.len() as f32
}

/// The deepest overlap in a pile, as a share of the smaller radius.
pub fn pile_overlap(sim: &Sim, scene: &Scene) -> f32 {
    let room = scene.room.expect("a timed scene has a room");
    deepest_overlap(&sim.balls().collect::<Vec<_>>(), scene, room, |radius| radius)
}

/// Whether a pile that still moves has kept its balls, and kept them apart.
pub fn inspect_pile(sim: &Sim, scene: &Scene) -> Findings {
    let room = scene.room.expect("a timed scene has a room");
    let balls: Vec<Ball> = sim.balls().collect();
    let escaped = balls.iter().filter(|ball| !ball.position.abs().cmple(room / 2.0).all()).count();
    let overlap = pile_overlap(sim, scene);
    let mut findings = Findings::of(escaped == 0, format!("{escaped} escaped"));
    findings.check(
        sim.settings.engine != Engine::Carom || overlap <= 0.1,
        format!("overlap {overlap:.2} r"),
    );
    findings
}

/// Every check that suits the scene, which must have a room.
///
/// Any engine is wrong if it loses a ball, or if soft balls sink or never settle. Only Carom is
/// held to the energy and the overlaps of perfect bounces, which no fast setting of a peer keeps.
pub fn inspect(sim: &Sim, scene: &Scene, trace: &Trace) -> Findings {
    let room = scene.room.expect("a timed scene has a room");
    let is_peer = sim.settings.engine != Engine::Carom;
    let balls: Vec<Ball> = sim.balls().collect();

    let escaped = balls.iter().filter(|ball| !ball.position.abs().cmple(room / 2.0).all()).count();
    let mut findings = Findings::of(escaped == 0, format!("{escaped} escaped"));
    if !scene.obstacles.is_empty() && !trace.0.is_empty() {
        let crossings = trace.crossings(scene);
        findings.check(crossings == 0, format!("{crossings} crossed"));
    }
    let overlap = deepest_overlap(&balls[scene.bullets..], scene, room, |_| 1.0);
    if scene.are_hinged || !scene.ropes.is_empty() {
        // Spinners take their share of the energy, and a chain's jerks lose some.
        let [now, first] =
            [&balls, &scene.balls].map(|balls| energy(balls, scene.gravity, -room.y / 2.0));
        let percent = 100.0 * now / first;
        findings.check(is_peer || percent <= 100.01, format!("the balls' energy {percent:.3}%"));
        if !scene.ropes.is_empty() {
            let stretch = stretch(&balls, scene);
            findings.check(is_peer || stretch < 0.5, format!("stretch {stretch:.3}%"));
        }
        return findings;
    } else if scene.bullets > 0 {
        findings
            .check(overlap < if is_peer { 10.0 } else { 1.0 }, format!("overlap {overlap:.2} px"));
        findings.note(format!("{} see the middle", sim.app.world().resource::<Sightings>().0));
        return findings;
    } else if scene.volley.is_some() || (scene.friction > 0.0 && !scene.balls_collide) {
        // These are still on their way, and lose energy as they go.
        let total = |balls| energy(balls, scene.gravity, -room.y / 2.0);
        let percent = 100.0 * total(&balls) / total(&scene.balls);
        findings.check(is_peer || percent < 100.0, format!("energy {percent:.1}%"));
        return findings;
    } else if scene.restitution < 1.0 {
        let squares: f32 = balls.iter().map(|ball| ball.velocity.length_squared()).sum();
        let speed = (squares / balls.len() as f32).sqrt();
        // The peers' contacts are springs, which a heap presses in by design.
        let most = balls[0].radius * if is_peer { 1.0 } else { 0.1 };
        findings.check(overlap < most, format!("overlap {overlap:.2} px"));
        findings.check(speed < REST_SPEED, format!("speed {speed:.2} px/s"));
        return findings;
    }
    if scene.balls_collide {
        findings.check(is_peer || overlap < 0.05, format!("overlap {overlap:.2} px"));
    }
    if scene.obstacles.iter().all(|wall| wall.spin == 0.0) {
        let total = |balls| energy(balls, scene.gravity, -room.y / 2.0);
        let percent = 100.0 * total(&balls) / total(&scene.balls);
        findings.check(is_peer || (percent - 100.0).abs() <= 0.01, format!("energy {percent:.3}%"));
    }
    findings
}
