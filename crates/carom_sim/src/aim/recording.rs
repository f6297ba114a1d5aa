//! The predicted flights of balls that hit each other. They are computed once for all guns, and only as far ahead as
//! some gun needs.

use std::sync::{Mutex, MutexGuard, PoisonError};

use bevy_platform::collections::HashMap;

use super::solo::legs_of;
use super::stretch::{Stretch, ends_course};
use crate::Key;
use crate::event::EventKind;
use crate::simulation::{MOST_WORK, Simulation};
use crate::step::{BallId, Outcome};

/// This many sleeping balls cost as much as one awake ball.
const SLEEPERS: usize = 8;

pub struct Recording {
    /// Each ball's place in the tape's `tracks`.
    places: HashMap<Key, usize>,
    tape: Mutex<Tape>,
}

struct Tape {
    world: Simulation,
    tracks: Vec<Track>,
    /// When each wall that has broken did so.
    breaks: HashMap<Key, f64>,
    steps: u32,
    work: usize,
    /// Nothing moves any more, so every later step would repeat the last one.
    is_still: bool,
}

struct Track {
    id: BallId,
    stretches: Vec<Stretch>,
    /// The time at which the ball leaves play.
    end: f64,
}

/// What comes after the part of a flight that was asked for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Rest {
    More,
    OutOfPlay,
    Unknown,
}

impl Recording {
    pub fn new(mut world: Simulation) -> Self {
        let balls = world.balls.iter().filter(|(_, ball)| ball.state().ending.is_none());
        let track = |id: BallId| Track { id, stretches: Vec::new(), end: f64::INFINITY };
        let (tracks, keys): (Vec<_>, Vec<_>) =
            balls.map(|(id, ball)| (track(id), ball.key())).unzip();
        tracks.iter().for_each(|track| world.balls.set_traced(track.id, true));
        let tape =
            Tape { world, tracks, breaks: HashMap::default(), steps: 0, work: 0, is_still: false };
        Self { places: keys.into_iter().zip(0..).collect(), tape: Mutex::new(tape) }
    }

    pub(super) fn place_of(&self, ball: Key) -> Option<usize> {
        self.places.get(&ball).copied()
    }

    /// The tape, once it has this many steps or can go no further.
    fn played(&self, steps: u32) -> MutexGuard<'_, Tape> {
        let mut tape = self.tape.lock().unwrap_or_else(PoisonError::into_inner);
        while tape.steps < steps
            && tape.work + tape.world.event_count() <= MOST_WORK
            && !tape.is_still
        {
            tape.step();
        }
        tape
    }

    /// Whether a wall still stands at a time, with steps of `dt`. `None` if that is too far ahead.
    pub(super) fn spares(&self, wall: Key, time: f64, dt: f64) -> Option<bool> {
        let steps = (time / dt).ceil() as u32;
        let tape = self.played(steps);
        let is_broken = tape.breaks.get(&wall).is_some_and(|&broke| broke <= time);
        (is_broken || tape.steps >= steps || tape.is_still).then_some(!is_broken)
    }

    /// Visits a ball's stretches between two step counts. The result does not depend on how far other guns have read.
    pub(super) fn read(&self, place: usize, steps: [u32; 2], visit: impl FnMut(Stretch)) -> Rest {
        let tape = self.played(steps[1]);
        let (track, dt) = (&tape.tracks[place], tape.world.dt());
        let [start, end] = steps.map(|steps| f64::from(steps) * dt);
        let rests = tape.is_still && tape.steps <= steps[1];
        let span = [start, if rests { f64::INFINITY } else { end }.min(track.end)];
        let first = track.stretches.partition_point(|stretch| stretch.end <= start);
        track.stretches[first..]
            .iter()
            .take_while(|it| it.start < span[1])
            .filter_map(|it| it.within(span))
            .for_each(visit);
        if track.end <= end {
            Rest::OutOfPlay
        } else if tape.steps < steps[1] && !tape.is_still {
            Rest::Unknown
        } else {
            Rest::More
        }
    }
}

impl Tape {
    fn step(&mut self) {
        let Self { world, tracks, breaks, steps, work, is_still } = self;
        let span = [*steps, *steps + 1].map(|steps| f64::from(steps) * world.dt());
        *is_still = !world.step();
        *steps += 1;
        *work += world.movers.count() + tracks.len() / SLEEPERS;
        let events = world.balls.journal().events.iter();
        let broke = events.clone().filter(|it| it.kind == EventKind::Broke);
        breaks.extend(broke.map(|it| (it.other, span[0] + it.time)));
        let ends: HashMap<Key, f64> =
            events.filter(|it| ends_course(it)).map(|it| (it.ball, it.time)).collect();
        for Track { id, stretches, end } in
            tracks.iter_mut().filter(|track| track.end.is_infinite())
        {
            let ball = world.balls.at(*id);
            *work += usize::from(ball.outcome() != Outcome::Skipped);
            *end = ends.get(&ball.key()).map_or(*end, |time| span[0] + time);
            for stretch in Stretch::of_legs(&legs_of(&world.balls, *id), span) {
                if stretch.start > span[0]
                    || !stretches.last_mut().is_some_and(|it| it.join(&stretch))
                {
                    stretches.push(stretch);
                }
            }
            stretches.extend(
                is_still.then(|| Stretch::standing(span[1], f64::INFINITY, ball.exact_position())),
            );
        }
    }
}
