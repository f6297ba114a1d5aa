//! Balls entering and leaving zones. A centre on a zone's edge counts as on the side that it is heading for. So a leg
//! can end exactly on the outline, and rounding cannot undo a crossing.

mod acts;
mod edge;

pub use acts::{capture_time, enter, note_held};
pub use edge::add_edges;

use smallvec::SmallVec;

use crate::Key;
use crate::body::{Body, Relation};
use crate::contact::{Role, WallView};
use crate::context::StepContext;
use crate::dimension::{Linear, Vector};
use crate::event::EventKind;
use crate::geometry::{Bounds, Piece};
use crate::journal::Journal;
use crate::medium::Medium;

use crate::tolerance::{DIRECTION_NOISE, ON_EDGE};
use crate::walls::{PieceId, Wall};

use self::edge::{Rim, Survey};

/// The result of testing a ball against the zones.
pub enum Crossed<'a> {
    Nothing,
    /// This wall changed the ball, so all the tests must be run again.
    Changed(Key),
    /// The zones on the two sides of an edge hold the ball on that edge, in this medium, for this many seconds.
    Held(Box<Medium<'a>>, f64),
}

/// Links the ball to exactly the zones that it is in, and applies the entry effects of any new ones.
pub fn cross<'a>(
    context: &StepContext<'a>,
    journal: &mut Journal,
    body: &mut Body,
    near: &mut Vec<PieceId>,
    remaining: f64,
) -> Crossed<'a> {
    #[cfg(not(dim3))]
    for link in body.state.links.clone().iter().filter(|link| link.relation == Relation::InPortal) {
        if let Some((wall, _)) = context.walls.find(link.other)
            && let Some(&crate::walls::Effect::Wrap(area)) = wall.properties.effect.as_deref()
            && WallView::new(context, &journal.damage).role(body, wall) == Role::Area
            && crate::portal::wrap(context, journal, body, wall, area)
        {
            return Crossed::Changed(link.other);
        }
    }
    let survey = survey(context, WallView::new(context, &journal.damage), body, near);
    let held = survey.hold(context, body, remaining);
    let mut inside = survey.around.clone();
    let was_in = |rim: &Rim| body.state.is_linked(rim.wall.properties.key, Relation::InSensor);
    for rim in &survey.rims {
        let (key, is_along) =
            (rim.wall.properties.key, held.as_ref().map(|held| held.is_along(rim)));
        let is_in = if is_along == Some(true) {
            was_in(rim)
        } else {
            heads_in(context, body, rim, survey.rims.iter().any(was_in).then(|| was_in(rim)))
        };
        // Each wall's nearest piece comes first in the list, and only that piece decides.
        if is_in
            && survey
                .rims
                .iter()
                .find(|it| it.wall.properties.key == key)
                .is_some_and(|it| core::ptr::eq(it, rim))
        {
            inside.push(rim.wall);
        }
    }
    inside.sort_unstable_by_key(|wall| wall.rank());
    leave(context, journal, body, &inside);
    for wall in inside {
        let key = wall.properties.key;
        let relation = if wall.zone().is_some() { Relation::InSensor } else { Relation::InPortal };
        let is_new = !body.state.is_linked(key, relation);
        body.state.link(key, relation);
        let has_changed = if is_new {
            relation == Relation::InPortal || enter(context, journal, body, wall)
        } else {
            acts::capture_if_slow(context, journal, body, wall)
        };
        if has_changed {
            return Crossed::Changed(key);
        }
    }
    held.map_or(Crossed::Nothing, |held| Crossed::Held(Box::new(held.medium), held.lasts))
}

fn survey<'a>(
    context: &StepContext<'a>,
    view: WallView,
    body: &Body,
    near: &mut Vec<PieceId>,
) -> Survey<'a> {
    let (position, reach) = (body.flight.path.position, ON_EDGE * body.flight.slop);
    let home = |wall: &Wall| context.frame(wall, body.flight.time).to_home(position);
    let mut rims: SmallVec<[Rim; 2]> = SmallVec::new();
    context.walls.list_pieces_in(&Bounds::around(position, reach), near);
    for (wall, piece) in near.iter().map(|&id| context.walls.piece(id)) {
        if wall.is_area && piece.encloses && piece.may_be_within(home(wall), reach) {
            let point = piece.closest_point(home(wall));
            let gap = point.distance(home(wall));
            if gap <= reach && view.role(body, wall) == Role::Area {
                let frame = context.frame(wall, body.flight.time);
                rims.push(Rim { wall, piece, frame, point, gap });
            }
        }
    }
    let rank = |rim: &Rim| (rim.wall.rank(), rim.gap.to_bits(), rim.piece.index);
    rims.sort_unstable_by_key(rank);
    let mut around: SmallVec<[&Wall; 4]> = SmallVec::new();
    for set in context.walls.sets() {
        set.around(true, position, home, |wall| {
            let mut known = rims.iter().map(|rim| rim.wall).chain(around.iter().copied());
            if view.role(body, wall) == Role::Area && !known.any(|it| core::ptr::eq(it, wall)) {
                around.push(wall);
            }
        });
    }
    Survey { around, rims }
}

/// Whether a ball on a zone's edge is heading inside. A ball that moves along the edge keeps its known `side`, or
/// rounding would make it enter again and again.
fn heads_in(context: &StepContext, body: &Body, rim: &Rim, side: Option<bool>) -> bool {
    let (path, frame) = (body.flight.path, rim.frame);
    let velocity = frame.turned_home(path.velocity - frame.velocity_at(path.position));
    let is_at_end = rim.piece.ends_near(rim.point, body.flight.slop);
    let across = rim.piece.front_at(rim.point).dot(velocity);
    let holds = |probe: Vector| {
        let found = context.walls.find(rim.wall.properties.key);
        found.is_some_and(|(_, all)| Piece::enclose(all, probe))
    };
    if is_at_end && velocity != Vector::ZERO {
        let ahead = velocity.normalize_or_zero() * body.flight.slop;
        let holds_at = |aside: Vector| holds(rim.point + 2.0 * ahead + 0.5 * aside);
        let is_along = ahead.asides().into_iter().any(|aside| holds_at(aside) != holds_at(-aside));
        side.filter(|_| is_along).unwrap_or_else(|| holds_at(Vector::ZERO))
    } else if across.abs() > DIRECTION_NOISE * velocity.length() {
        across < 0.0
    } else {
        side.unwrap_or_else(|| holds(frame.to_home(path.position)))
    }
}

/// Unlinks the ball from every zone or wrapping box that is not in `inside`.
fn leave(context: &StepContext, journal: &mut Journal, body: &mut Body, inside: &[&Wall]) {
    let mut rank = 0;
    while let Some(&link) = body.state.links.get(rank) {
        let has_left = matches!(link.relation, Relation::InSensor | Relation::InPortal)
            && !inside.iter().any(|wall| wall.properties.key == link.other)
            && context.walls.find(link.other).is_some_and(|(wall, _)| wall.is_area);
        if has_left {
            body.state.links.remove(rank);
            if link.relation == Relation::InSensor {
                journal.report(body, link.other, EventKind::Exited);
            }
        } else {
            rank += 1;
        }
    }
}
