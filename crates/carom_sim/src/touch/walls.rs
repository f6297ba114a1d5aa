//! Touch events between balls and walls.

use super::{Crossings, parted_gap, spans};
use crate::Key;
use crate::body::{Body, Link, Relation};
use crate::contact::{WallView, seen_from};
use crate::context::{Damage, StepContext};
use crate::dimension::{Linear, Vector};
use crate::event::{EventKind, Leg};
use crate::geometry::{Piece, Sweep};
use crate::journal::Journal;
use crate::walls::{PieceId, Wall};

#[derive(Debug, Default)]
pub(crate) struct WallTouches {
    near: Vec<PieceId>,
    crossings: Crossings,
    /// The walls that broke in this step, and when.
    pub breaks: Vec<(Key, f64)>,
}

fn is_wall_touch(link: &Link) -> bool {
    link.relation == Relation::Touch && link.part == 0
}

impl WallTouches {
    /// Whether a step of this ball may have any wall touches to report.
    #[inline]
    pub fn are_wanted(context: &StepContext, body: &Body) -> bool {
        body.properties.reports_touches
            || context.walls.any_reports_touches()
            || body.state.has(Relation::Touch)
    }

    /// Reports the wall touches along a ball's legs. The step must not be concluded yet.
    pub fn report(
        &mut self,
        context: &StepContext,
        journal: &mut Journal,
        body: &mut Body,
        legs: &[Leg],
    ) {
        let unbroken = Damage::default();
        let view = WallView::new(context, &unbroken);
        let mut near = core::mem::take(&mut self.near);
        for (leg, end) in spans(body, legs, context.dt) {
            let reach = body.flight.radius + parted_gap(body);
            context.walls.list_pieces_in(&leg.path.bounds(end - leg.start).grown(reach), &mut near);
            let wall_of = |id: &PieceId| context.walls.piece(*id).0;
            near.retain(|id| {
                let wall = wall_of(id);
                (body.properties.reports_touches || wall.properties.reports_touches)
                    && view.blocks(body, wall)
                    && self.broke_at(wall) > leg.start
            });
            near.sort_unstable_by_key(|id| (wall_of(id).rank(), context.walls.piece(*id).1.index));
            let is_left = |link: &&Link| {
                is_wall_touch(link)
                    && near.iter().all(|id| wall_of(id).properties.key != link.other)
            };
            while let Some(&Link { other, .. }) = body.state.links.iter().find(is_left) {
                body.state.unlink(other, Relation::Touch);
                journal.report_on(leg.start, leg.path, body, other, EventKind::TouchEnded);
            }
            for pieces in near.chunk_by(|a, b| wall_of(a).rank() == wall_of(b).rank()) {
                self.follow(context, journal, body, (leg, end), pieces);
            }
        }
        self.near = near;
    }

    fn broke_at(&self, wall: &Wall) -> f64 {
        let found = self.breaks.iter().find(|(key, _)| *key == wall.properties.key);
        found.map_or(f64::INFINITY, |&(_, time)| time)
    }

    /// Follows one leg past the pieces of one wall.
    fn follow(
        &mut self,
        context: &StepContext,
        journal: &mut Journal,
        body: &mut Body,
        (leg, end): (Leg, f64),
        pieces: &[PieceId],
    ) {
        let (wall, radius, slop) =
            (context.walls.piece(pieces[0]).0, body.flight.radius, body.flight.slop);
        let (key, end) = (wall.properties.key, end.min(self.broke_at(wall)));
        let is_held = leg.supports.contains(&key) && (leg.rides || wall.moves());
        // Distances are measured in the wall's home frame, where a growing wall has a different size.
        let radius = radius * (1.0 + context.frame(wall, leg.start).distortion());
        let levels =
            if is_held { [f64::INFINITY; 2] } else { [radius + slop, radius + parted_gap(body)] };
        let pieces = pieces.iter().map(|&id| context.walls.piece(id).1);
        let nearest = |at: Vector| {
            let seen = pieces.clone().map(|piece| (piece, piece.closest_point(at)));
            // A one-way wall is touched only at its front, and not by a ball that is passing through it.
            let blocks = |&(piece, point): &(&Piece, Vector)| {
                is_held
                    || !wall.one_way
                    || (piece.front_at(point).dot(at - point) > 0.0
                        && at.distance(point) > 2.0 * radius - levels[1])
            };
            seen.filter(blocks)
                .map(|(_, point)| point)
                .min_by(|a, b| a.distance_squared(at).total_cmp(&b.distance_squared(at)))
        };
        let whole = Sweep { path: leg.path, duration: end - leg.start, radius, slop };
        for (offset, Sweep { path, duration, .. }) in seen_from(context, wall, whole, leg.start) {
            for piece in pieces.clone().filter(|piece| {
                !is_held && piece.may_be_within(path.position, path.travel(duration) + levels[1])
            }) {
                levels.iter().for_each(|&level| {
                    piece.add_passings(
                        &Sweep { path, duration, radius: level, slop },
                        &mut self.crossings.0,
                    )
                });
            }
            self.crossings.stretches(duration, |start, middle| {
                let touches = body.state.is_linked(key, Relation::Touch);
                let point = nearest(path.at(middle)).filter(|point| {
                    point.distance(path.at(middle)) <= levels[usize::from(touches)]
                });
                let (time, now) = (leg.start + offset + start, leg.path.after(offset + start));
                if touches && point.is_none() {
                    body.state.unlink(key, Relation::Touch);
                    journal.report_on(time, now, body, key, EventKind::TouchEnded);
                } else if let (false, Some(point)) = (touches, point) {
                    let point = context
                        .frame(wall, time)
                        .to_world(nearest(path.at(start)).unwrap_or(point));
                    let normal = (now.position - point).normalize_or(Vector::Y).narrow();
                    body.state.link(key, Relation::Touch);
                    journal.report_on(
                        time,
                        now,
                        body,
                        key,
                        EventKind::TouchBegan { point: point.narrow(), normal },
                    );
                }
            });
        }
        if end == self.broke_at(wall) && body.state.is_linked(key, Relation::Touch) {
            body.state.unlink(key, Relation::Touch);
            journal.report_on(
                end,
                leg.path.after(end - leg.start),
                body,
                key,
                EventKind::TouchEnded,
            );
        }
    }
}
