//! Each ball's next event, in a queue by time.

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
    /// The balls that the first forecast found too deep in a later one.
    pub overlapping: Vec<u32>,
}

impl Queue {
    /// Fills the empty queue with what happens in a span of time.
    pub fn fill(
        &mut self,
        bodies: &[Body],
        awake: &[u32],
        index: &SwarmIndex,
        span: [f64; 2],
        any_flows: bool,
    ) {
        let parts = awake.chunks(threads::part_size(awake.len()));
        self.forecasters.resize_with(parts.len().max(self.forecasters.len()), Forecaster::default);
        threads::for_each(parts.zip(&mut self.forecasters), |(part, forecaster)| {
            for &ball in part {
                let body = &bodies[ball as usize];
                // Each pair is forecast by its first ball, but the grains of a flow look for none.
                let partners: &[u32] = if body.meets_balls() && !body.is_on_chord() {
                    let least = if any_flows { 0 } else { ball + 1 };
                    index.in_box(&body.swept(span), least, &mut forecaster.found)
                } else {
                    &[]
                };
                forecaster.events.extend(next_event(bodies, ball, partners, span));
                if partners
                    .iter()
                    .any(|&it| it != ball && pair::is_too_deep(body, &bodies[it as usize], span[0]))
                {
                    forecaster.overlapping.push(ball);
                }
            }
        });
        self.events.open(span, self.forecasters.iter().map(|it| it.events.len()).sum());
        self.overlapping.clear();
        for forecaster in &mut self.forecasters {
            forecaster.events.drain(..).for_each(|due| self.events.push(due));
            self.overlapping.append(&mut forecaster.overlapping);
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
    time.is_finite().then(|| Due {
        time: (time.max(now) + 0.0).to_bits(),
        ball,
        version: body.flight.version,
        partner,
        partner_version: bodies.get(partner as usize).map_or(0, |partner| partner.flight.version),
    })
}
