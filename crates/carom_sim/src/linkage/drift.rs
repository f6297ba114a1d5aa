//! Position correction for a group: tethers that stretched or were created too short, and balls that sank in. Only
//! positions change, so no ball gains speed.

use bevy_math::DVec2;

use super::group::Group;
use super::joint::{Joint, Kind};
use super::rows::Rows;
use crate::body::Body;
use crate::contact::{BlockingWalls, WallView};
use crate::contact_solver::Row;
use crate::geometry::{Limit, project};
use crate::portal;
use crate::solver::Instant;
use crate::tolerance::{LONGEST_CORRECTION, PARTED};

/// How far a joint must open. Overlapping balls are left to the depenetration of piles, unless both are tethered: that
/// depenetration would move them off their rails.
fn error(bodies: &[Body], &Joint { kind, balls, line, .. }: &Joint) -> f64 {
    let is_left =
        kind == Kind::Pair && !balls.iter().all(|&ball| bodies[ball as usize].scratch.is_tied);
    if is_left { -line.gap.max(0.0) } else { -line.gap }
}

/// Returns whether there was anything to correct.
pub(super) fn correct(at: &mut Instant, group: &mut Group, rows: &mut Rows) -> bool {
    let is_movable = |joint: &Joint| joint.line.holds && joint.line.moves != [false; 2];
    let excess = |joint: &Joint| {
        let error =
            if joint.line.pulls { error(at.bodies, joint).abs() } else { error(at.bodies, joint) };
        let slop = at.bodies[joint.balls[0] as usize].flight.slop;
        if error > slop * if matches!(joint.kind, Kind::Wall(_)) { 1.0 } else { PARTED } {
            error
        } else {
            0.0
        }
    };
    let worst = group.joints.iter().filter(|it| is_movable(it)).map(excess).fold(0.0, f64::max);
    if worst == 0.0 {
        return false;
    }
    rows.clear();
    for &ball in &group.members {
        rows.solver
            .add_ball(DVec2::ZERO, f64::from(at.bodies[ball as usize].properties.mass).recip());
    }
    for (rank, joint) in group.joints.iter().enumerate().filter(|it| is_movable(it.1)) {
        let most = LONGEST_CORRECTION * at.bodies[joint.balls[0] as usize].flight.radius;
        let ([a, b], least) =
            (Rows::places(group, joint), error(at.bodies, joint).clamp(-most, most));
        rows.add_rigid(
            rank,
            Row {
                a,
                b,
                least,
                normal: joint.line.normal,
                pulls: joint.line.pulls,
                ..Row::default()
            },
        );
    }
    // A tolerance of one hundredth of the error is enough.
    rows.try_to_solve(at, 1.0e4 * worst);
    let (view, mut blocking) =
        (WallView::new(at.context, &at.journal.damage), BlockingWalls::default());
    for &ball in &group.members {
        let body = &mut at.bodies[ball as usize];
        let shift = rows.solver.velocity(group.place_of(ball));
        let shift = shift.clamp_length_max(LONGEST_CORRECTION * body.flight.radius);
        let mut limits = Vec::new();
        if at.context.walls.have_portals() {
            limits = portal::limits(view, body, shift.length() + body.flight.slop);
        }
        let walls = blocking.find(view, body, shift.length()).iter();
        limits.extend(walls.map(|it| Limit {
            index: 0,
            normal: it.normal,
            least: -it.gap.max(0.0),
        }));
        body.flight.path.position +=
            project(shift, limits.into_iter()).map_or(DVec2::ZERO, |it| it.vector);
    }
    group.measure(at, 0.0);
    true
}
