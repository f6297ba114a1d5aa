//! `TargetLeadPlugin`, with no other plugin unless bullets must fly.

#[path = "../common/mod.rs"]
mod common;

mod answers;
mod banks;
mod clearance;
mod defaults;
mod guns;
mod pickers;
mod planted;
mod random;
mod targets;
mod track;
mod turrets;
mod volley;
mod zones;

use bevy::prelude::*;
use bevy_carom::{balls::*, drives::*, events::*, guns::*, prelude::*, walls::*, zones::*};
use common::*;

type Shot = Result<Intercept, NoIntercept>;

fn alone() -> Sim {
    Sim::with(TargetLeadPlugin::default())
}

fn segment(a: (f32, f32), b: (f32, f32)) -> Wall {
    Wall::segment(a.into(), b.into())
}

fn reason(shot: Shot) -> NoInterceptReason {
    shot.expect_err("no shot").reason
}

impl Sim {
    /// A target that claims a velocity, and stays where it is.
    fn mark(&mut self, place: (f32, f32), velocity: (f32, f32)) -> Entity {
        self.spawn((at(place.0, place.1), TargetMotion::new(velocity.into())))
    }

    fn shot(&self, gun: Entity) -> Shot {
        self.get::<LeadSolution>(gun).shot
    }

    fn query<T>(&mut self, ask: impl FnOnce(&LeadQuery) -> T) -> T {
        SyncWalls.apply(self.world_mut());
        let mut state = bevy::ecs::system::SystemState::<LeadQuery>::new(self.world_mut());
        ask(&state.get(self.world()).unwrap())
    }

    /// The shot from the origin.
    fn solve(&mut self, gun: impl Into<Gun>, target: Entity) -> Shot {
        self.query(|lead| lead.solve(Vec2::ZERO, &gun.into(), target))
    }

    /// Fires a shot that has no delay, and checks that the bullet arrives.
    #[track_caller]
    fn assert_arrives(&mut self, gun: &Gun, shot: Shot) {
        let shot = shot.unwrap();
        let bullet = self.spawn(gun.fire(&shot));
        let tracks = track::record(self, &[bullet], (shot.time / DT) as usize + 1);
        assert_near(tracks[0].at(shot.time.into()), shot.point, 0.02);
    }
}

#[track_caller]
fn assert_shot(shot: Shot, time: f32, velocity: (f32, f32)) {
    let shot = shot.unwrap();
    assert_close(shot.time, time, 1.0e-4 * time);
    assert_near(shot.velocity, velocity, 1.0e-4 * Vec2::from(velocity).length());
}
