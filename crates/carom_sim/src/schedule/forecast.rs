//! Predicts each ball's next event, and keeps those events in a queue by time.

use super::calendar::{Calendar, Due};
use crate::body::Body;
use crate::broad_phase::{Found, SwarmIndex};
use crate::contact::{NOBODY, pair};
use crate::threads;

/// What one thread needs for its part of the first forecast.
#[derive(Debug, Default)]
struct Forecaster {
    found: Found,
    events: Vec<Due>,
    overlapping: Vec<u32>,
}

#[derive(Debug, Default)]
pub(super) struct Queue {
    events: Calendar,
    forecasters: Vec<Forecaster>,
    /// Scratch space: every event of the first forecast, and for each slot the time and partner of its earliest event.
    firsts: Vec<Due>,
    earliest: Vec<(u64, u32)>,
    /// The balls that the first forecast found to penetrate another ball too deeply.
    pub overlapping: Vec<u32>,
}

impl Queue {
    /// Notes the end of a ball's own leg for [`Self::fill`], if the leg may end within `span`.
    #[inline]
    pub fn offer(&mut self, bodies: &[Body], ball: u32, span: [f64; 2]) {
        self.firsts.extend(next_event(bodies, ball, &[], span));
    }

    /// Fills the empty queue with the first event of each of the `count` balls in an index.
    pub fn fill(&mut self, bodies: &[Body], index: &SwarmIndex, count: usize, span: [f64; 2]) {
        let size = threads::part_size(count);
        let parts = (0..count).step_by(size).map(|first| first..count.min(first + size));
        self.forecasters.resize_with(parts.len().max(self.forecasters.len()), Forecaster::default);
        threads::for_each(parts.zip(&mut self.forecasters), |(places, forecaster)| {
            let Forecaster { found, events, overlapping } = forecaster;
            index.for_each_pair(places, found, |[a, b]| {
                // A pair's event belongs to its first ball, except that the grains of a flow look for no events.
                let [ball, partner] =
                    if bodies[a as usize].is_on_chord() { [b, a] } else { [a, b] };
                let (body, other) = (&bodies[ball as usize], &bodies[partner as usize]);
                if !body.is_on_chord() {
                    let time = pair::next_meeting(&bodies[a as usize], &bodies[b as usize], span);
                    events.extend(time.map(|time| due(bodies, [ball, partner], time.max(span[0]))));
                    overlapping.extend(pair::is_too_deep(body, other, span[0]).then_some(ball));
                }
            });
        });
        self.overlapping.clear();
        for forecaster in &mut self.forecasters {
            self.firsts.append(&mut forecaster.events);
            self.overlapping.append(&mut forecaster.overlapping);
        }
        self.overlapping.sort_unstable();
        self.overlapping.dedup();
        self.events.open(span, self.firsts.len());
        self.earliest.resize(bodies.len(), (u64::MAX, NOBODY));
        for due in &self.firsts {
            let earliest = &mut self.earliest[due.ball as usize];
            *earliest = (due.time, due.partner).min(*earliest);
        }
        for due in self.firsts.drain(..) {
            let earliest = &mut self.earliest[due.ball as usize];
            if *earliest == (due.time, due.partner) {
                *earliest = (u64::MAX, NOBODY);
                self.events.push(due);
            }
        }
    }

    /// Queues a ball's next event, alone or with one of its `partners`.
    #[inline]
    pub fn add(&mut self, bodies: &[Body], ball: u32, partners: &[u32], span: [f64; 2]) {
        if let Some(due) = next_event(bodies, ball, partners, span) {
            self.events.push(due);
        }
    }

    #[inline]
    pub fn pop(&mut self) -> Option<Due> {
        self.events.pop()
    }
}

#[inline]
fn next_event(bodies: &[Body], ball: u32, partners: &[u32], [now, until]: [f64; 2]) -> Option<Due> {
    let body = &bodies[ball as usize];
    let ends_early = body.flight.due < until || (body.flight.strikes && body.flight.due == until);
    let mut best = (if ends_early { body.flight.due } else { f64::INFINITY }, NOBODY);
    for &partner in partners.iter().filter(|&&partner| partner != ball) {
        let (a, b) = (ball.min(partner), ball.max(partner));
        if let Some(time) =
            pair::next_meeting(&bodies[a as usize], &bodies[b as usize], [now, until])
            && (time, partner) < best
        {
            best = (time, partner);
        }
    }
    let (time, partner) = best;
    time.is_finite().then(|| due(bodies, [ball, partner], time.max(now)))
}

#[inline]
fn due(bodies: &[Body], [ball, partner]: [u32; 2], time: f64) -> Due {
    Due {
        time: (time + 0.0).to_bits(),
        ball,
        version: bodies[ball as usize].flight.version,
        partner,
        partner_version: bodies.get(partner as usize).map_or(0, |partner| partner.flight.version),
    }
}
