//! Where balls really went, as the app's own steps and bounces tell it.

use bevy::ecs::entity::EntityHashMap;

use crate::*;

#[derive(Clone, Copy)]
struct Knot {
    time: f64,
    position: Vec2,
    /// Before and after.
    velocities: [Vec2; 2],
}

#[derive(Default)]
pub struct Track {
    knots: Vec<Knot>,
    pub bounces: Vec<f64>,
    /// Those of them that were not off a flat face of a box or a segment.
    pub corners: Vec<f64>,
}

impl Track {
    /// The cubic through the two knots around a time, which is exact for a parabola.
    pub fn at(&self, time: f64) -> Vec2 {
        let next = self.knots.partition_point(|knot| knot.time < time).max(1);
        let (from, to) = (self.knots[next - 1], self.knots[next]);
        let span = (to.time - from.time).max(1.0e-12);
        let (share, span) = (((time - from.time) / span) as f32, span as f32);
        let chord = to.position - from.position;
        let (leaving, arriving) = (from.velocities[1] * span, to.velocities[0] * span);
        let bulge = (leaving - chord).lerp(chord - arriving, share);
        from.position + (chord + bulge * (1.0 - share)) * share
    }
}

/// Runs some steps. The tracks count time from now.
pub fn record(sim: &mut Sim, balls: &[Entity], steps: usize) -> Vec<Track> {
    let began = sim.world().resource::<Time<Fixed>>().elapsed_secs_f64();
    let ranks: EntityHashMap<usize> = balls.iter().copied().zip(0..).collect();
    let mut tracks: Vec<Track> = balls.iter().map(|_| default()).collect();
    sim.take::<Bounced>();
    for step in 0..=steps {
        if step > 0 {
            sim.update();
        }
        for bounce in sim.take::<Bounced>() {
            let Some(&rank) = ranks.get(&bounce.ball) else { continue };
            tracks[rank].bounces.push(bounce.time - began);
            let normal =
                sim.get::<Transform>(bounce.other).rotation.inverse() * bounce.normal.extend(0.0);
            let is_box = matches!(sim.get::<Wall>(bounce.other).shape, WallShape::Rectangle { .. });
            if normal.x.abs() > 1.0e-5 && !(is_box && normal.y.abs() <= 1.0e-5) {
                tracks[rank].corners.push(bounce.time - began);
            }
            let (last, time) = (*tracks[rank].knots.last().unwrap(), bounce.time - began);
            // The point of the bounce would not do, since a ball may start overlapping a wall.
            let mean = last.velocities[1].midpoint(bounce.velocity_before);
            tracks[rank].knots.push(Knot {
                time,
                position: last.position + mean * (time - last.time) as f32,
                velocities: [bounce.velocity_before, bounce.velocity_after],
            });
        }
        let time = step as f64 * f64::from(DT);
        let mut states = sim.world_mut().query::<(&BallPosition, &BallVelocity)>();
        for ((position, velocity), track) in states.iter_many(sim.world(), balls).zip(&mut tracks) {
            track.knots.push(Knot { time, position: position.0, velocities: [velocity.0; 2] });
        }
    }
    tracks
}
