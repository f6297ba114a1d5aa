//! Each ball's next event.

use core::cmp::Reverse;

use super::{Crowd, NOBODY, meets_balls, pair, swept, threads};
use crate::broad_phase::Found;
use crate::flight::Body;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Due {
    /// The bits of a time, which is never negative.
    pub time: u64,
    pub ball: u32,
    pub version: u32,
    /// `NOBODY` for the end of the ball's own leg.
    pub partner: u32,
    pub partner_version: u32,
}

/// What one thread needs for its part of the first forecast.
#[derive(Debug, Default)]
pub(super) struct Forecaster {
    found: Found,
    events: Vec<Reverse<Due>>,
}

impl Crowd {
    /// Fills the empty queue. It is not charged to the budget: every step has it, crowded or not.
    pub(super) fn predict_all(&mut self) {
        let Self { bodies, index, forecasters, queue, now, until, .. } = self;
        let size = threads::part_size(bodies.len());
        forecasters.resize_with(bodies.len().div_ceil(size), Forecaster::default);
        threads::for_each(forecasters.iter_mut().enumerate(), |(part, forecaster)| {
            for (ball, body) in (0..).zip(bodies.iter()).skip(part * size).take(size) {
                // Each pair is predicted once, by its first ball.
                let partners: &[u32] = if meets_balls(body) {
                    index.in_box(&swept(body), ball + 1, &mut forecaster.found)
                } else {
                    &[]
                };
                forecaster.events.extend(next_event(bodies, ball, partners, [*now, *until]));
            }
        });
        let mut events = core::mem::take(queue).into_vec();
        forecasters.iter_mut().for_each(|forecaster| events.append(&mut forecaster.events));
        *queue = events.into();
    }

    /// Queues a ball's next event.
    #[inline]
    pub(super) fn predict(&mut self, ball: u32) {
        let body = &self.bodies[ball as usize];
        let partners: &[u32] = if meets_balls(body) {
            self.index.in_box(&swept(body), 0, &mut self.found)
        } else {
            &[]
        };
        self.work_left = self.work_left.saturating_sub(partners.len() as u64);
        if let Some(due) = next_event(&self.bodies, ball, partners, [self.now, self.until]) {
            self.queue.push(due);
        }
    }
}

#[inline]
fn next_event(
    bodies: &[Body],
    ball: u32,
    partners: &[u32],
    [now, until]: [f64; 2],
) -> Option<Reverse<Due>> {
    let body = &bodies[ball as usize];
    let ends_early = body.due < until || body.strikes;
    let mut best = (if ends_early { body.due } else { f64::INFINITY }, NOBODY);
    for &partner in partners.iter().filter(|&&partner| partner != ball) {
        let (a, b) = (ball.min(partner), ball.max(partner));
        if let Some(time) = pair::next_meeting(&bodies[a as usize], &bodies[b as usize], now)
            && (time, partner) < best
        {
            best = (time, partner);
        }
    }
    let (time, partner) = best;
    time.is_finite().then(|| {
        Reverse(Due {
            time: (time.max(now) + 0.0).to_bits(),
            ball,
            version: body.version,
            partner,
            partner_version: bodies.get(partner as usize).map_or(0, |partner| partner.version),
        })
    })
}
