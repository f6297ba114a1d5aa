//! A ball that is stuck to a wall.

use crate::body::{Body, Relation};
use crate::contact::WallView;
use crate::dimension::{Mapping, Rotary, Stored};
use crate::geometry::Parabola;

/// Over fewer seconds than this, rounding would show as a bend in the path.
const SHORTEST_BEND: f64 = 1.0e-6;
/// The largest angle, in radians, through which one parabola carries a ball. The velocity error is then 1e-3.
const LONGEST_BEND: f64 = 0.1;

/// Gives a stuck ball a leg of at most `remaining` seconds that follows its wall, and returns for how long the leg is
/// valid. The ball is released if the wall is gone.
#[inline]
pub fn follow(view: WallView, body: &mut Body, remaining: f64) -> f64 {
    let (context, Some(anchor)) = (view.context, body.state.anchor) else { return f64::INFINITY };
    let Some((wall, _)) = context.walls.find(anchor.wall).filter(|(wall, _)| !view.is_broken(wall))
    else {
        body.state.anchor = None;
        return f64::INFINITY;
    };
    let (home, now) = (wall.pose.point_to(anchor.offset.wide()), body.flight.time);
    let frame = context.frame(wall, now);
    let lasts = (frame.until - now).min(LONGEST_BEND / frame.pace());
    let duration = remaining.min(lasts);
    let at = |part: f64| context.frame(wall, now + part * duration).to_world(home);
    body.flight.path = if frame.only_slides() || duration < SHORTEST_BEND {
        frame.carrying(at(0.0))
    } else {
        Parabola::through([0.0, 0.5, 1.0].map(at), duration)
    };
    if let Some(spin) = &mut body.state.spin {
        spin.leg.rim = (frame.spin * spin.leg.radius).to_spin();
    }
    body.scratch.at_rest = true;
    body.state.link(anchor.wall, Relation::Support);
    lasts
}
