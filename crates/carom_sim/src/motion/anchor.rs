//! A ball that is stuck to a wall.

use bevy_math::DVec3;

use crate::body::{Body, Relation};
use crate::contact::WallView;
use crate::geometry::Parabola;

/// Over fewer seconds than this, rounding would show as a bend in the path.
const SHORTEST_BEND: f64 = 1.0e-6;

/// Puts a stuck ball on its wall, for a leg of `duration`. It comes free if the wall is gone.
#[inline]
pub fn follow(view: WallView, body: &mut Body, duration: f64) {
    let (context, Some(anchor)) = (view.context, body.state.anchor) else { return };
    let Some((wall, _)) = context.walls.find(anchor.wall).filter(|(wall, _)| !view.is_broken(wall))
    else {
        body.state.anchor = None;
        return;
    };
    let (home, now) = (wall.pose.transform_point2(anchor.offset.as_dvec2()), body.flight.time);
    let frame = context.frame(wall, now);
    let at = |part: f64| context.frame(wall, now + part * duration).to_world(home);
    body.flight.path = if frame.spin == 0.0 || duration < SHORTEST_BEND {
        Parabola::straight(at(0.0), frame.velocity_at(at(0.0)))
    } else {
        Parabola::through([0.0, 0.5, 1.0].map(at), duration)
    };
    if let Some(spin) = &mut body.state.spin {
        spin.leg.rim = DVec3::Z * (frame.spin * spin.leg.radius);
    }
    body.scratch.at_rest = true;
    body.state.link(anchor.wall, Relation::Support);
}
