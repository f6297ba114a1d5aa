//! Touch events between solid balls. Both balls store a link, so that each can tell when the other is gone.

use super::{Crossings, WITH_BALL, parted_gap, spans};
use crate::body::{Body, Link, Relation};
use crate::contact::pair;
use crate::dimension::{Linear, Stored, Vector};
use crate::event::{EventKind, Leg, legs_of};
use crate::geometry::{Bounds, Parabola};
use crate::journal::Journal;
use crate::solver::Instant;
use crate::tolerance::PARTED;

#[derive(Debug, Default)]
pub(crate) struct BallTouches {
    crossings: Crossings,
    partners: Vec<u32>,
    changed: Vec<u32>,
}

/// Bounds that contain everything that a ball may have touched in the step.
fn covered(body: &Body, legs: &[Leg], dt: f64) -> Bounds {
    let each =
        spans(body, legs_of(legs, body.key), dt).map(|(leg, end)| leg.path.bounds(end - leg.start));
    each.fold(Bounds::EMPTY, Bounds::union).grown(body.flight.radius + parted_gap(body))
}

impl BallTouches {
    /// Reports the touches between balls. The step must not be concluded yet, and `legs` must be sorted by ball.
    /// Returns the balls whose links changed.
    pub fn report(&mut self, at: &mut Instant, awake: &[u32], legs: &[Leg]) -> &[u32] {
        let dt = at.context.dt;
        self.changed.clear();
        at.neighbours.awake.build(awake, |ball| {
            let area = covered(&at.bodies[ball], legs, dt);
            (area.centre(), area)
        });
        for &ball in awake {
            let body = &at.bodies[ball as usize];
            let is_watched = |other: &Body| {
                (body.properties.reports_touches || other.properties.reports_touches)
                    && body.properties.layers.meet(other.properties.layers)
                    && pair::are_solid(body, other)
                    && !(body.scratch.is_out
                        || other.scratch.is_out
                        || pair::are_passing(body, other))
            };
            // A sleeping ball's bounds do not include the gap at which a touch ends, so add that gap here.
            let found = at.neighbours.in_box(&covered(body, legs, dt).grown(parted_gap(body)));
            self.partners.clear();
            self.partners.extend(
                found
                    .iter()
                    .filter(|&&other| other != ball && is_watched(&at.bodies[other as usize])),
            );
            self.partners.sort_unstable();
            self.partners.dedup();
            self.end_stale(at, ball);
            for rank in 0..self.partners.len() {
                let other = self.partners[rank];
                if other > ball || awake.binary_search(&other).is_err() {
                    self.follow(at, [ball.min(other), ball.max(other)], legs);
                }
            }
        }
        &self.changed
    }

    /// Ends the touches of balls that were moved away, changed or removed.
    fn end_stale(&mut self, at: &mut Instant, ball: u32) {
        loop {
            let body = &at.bodies[ball as usize];
            let is_stale = |link: &&Link| {
                (link.relation, link.part) == (Relation::Touch, WITH_BALL)
                    && self
                        .partners
                        .iter()
                        .all(|&other| at.bodies[other as usize].key != link.other)
            };
            let Some(&Link { other: key, .. }) = body.state.links.iter().find(is_stale) else {
                return;
            };
            let other = at.bodies.iter().position(|other| other.key == key);
            let (first, named) = match other {
                Some(other) if other < ball as usize => (&at.bodies[other], body.key),
                _ => (body, key),
            };
            let now = Parabola::straight(first.state.position.wide(), first.state.velocity.wide());
            at.journal.report_on(0.0, now, first, named, EventKind::TouchEnded);
            let own = body.key;
            at.bodies[ball as usize].state.unlink(key, Relation::Touch);
            if let Some(other) = other {
                at.bodies[other].state.unlink(own, Relation::Touch);
                self.changed.push(other as u32);
            }
        }
    }

    fn follow(&mut self, at: &mut Instant, slots: [u32; 2], legs: &[Leg]) {
        let Ok([a, b]) = at.bodies.get_disjoint_mut(slots.map(|slot| slot as usize)) else {
            return;
        };
        let (radii, dt) = (a.flight.radius + b.flight.radius, at.context.dt);
        let bears = |a: &Body, b: &Body| {
            a.state.is_linked(b.key, Relation::Load) || a.state.is_linked(b.key, Relation::Jam)
        };
        let is_loaded = bears(a, b) || bears(b, a);
        let far =
            radii + parted_gap(a).min(parted_gap(b)).max(PARTED * a.flight.slop.max(b.flight.slop));
        // Balls that slide on each other in an island end each substep a little apart.
        let levels = [if is_loaded { far } else { radii + a.flight.slop.max(b.flight.slop) }, far];
        let was_touching = a.state.is_linked(b.key, Relation::Touch);
        let (mut touches, mut start) = (was_touching, 0.0);
        let mut both = [&a, &b].map(|body| spans(body, legs_of(legs, body.key), dt).peekable());
        while let [Some(first), Some(second)] = both.each_mut().map(|spans| spans.peek().copied()) {
            let end = first.1.min(second.1);
            let [own, other] = [first, second].map(|(leg, _)| leg.path.after(start - leg.start));
            let seen = own.relative_to(&other);
            if (seen.position.length() - radii).abs() <= seen.travel(end - start) + far - radii {
                let squared = seen.distance_squared(Vector::ZERO);
                levels
                    .iter()
                    .for_each(|level| self.crossings.add(squared, level * level, end - start));
            }
            self.crossings.stretches(end - start, |wait, middle| {
                let is_near = seen.at(middle).length() <= levels[usize::from(touches)];
                if is_near != touches && !(touches && is_loaded && was_touching) {
                    touches = is_near;
                    tell(
                        at.journal,
                        start + wait,
                        [a, b],
                        [own, other].map(|path| path.after(wait)),
                        touches,
                    );
                }
            });
            both.iter_mut().for_each(|spans| _ = spans.next_if(|&(_, until)| until <= end));
            start = end;
        }
        if touches != was_touching {
            for (other, body) in [b.key, a.key].into_iter().zip([a, b]) {
                body.state.unlink(other, Relation::Touch);
                body.state.links.extend(
                    touches
                        .then_some(Link { part: WITH_BALL, ..Link::new(other, Relation::Touch) }),
                );
            }
            self.changed.extend(slots);
        }
    }
}

fn tell(
    journal: &mut Journal,
    time: f64,
    [a, b]: [&Body; 2],
    [own, other]: [Parabola; 2],
    begins: bool,
) {
    let normal = (own.position - other.position).normalize_or(Vector::X);
    let point = (other.position + normal * b.flight.radius).narrow();
    let kind = if begins {
        EventKind::TouchBegan { point, normal: normal.narrow() }
    } else {
        EventKind::TouchEnded
    };
    journal.report_on(time, own, a, b.key, kind);
}
