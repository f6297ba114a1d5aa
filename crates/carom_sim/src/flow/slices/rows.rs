//! Builds the rows of one slice, and writes the result of its small steps back to the grains and their contacts.

use super::{Blow, SPRINGING, Slices};
use crate::body::Body;
use crate::contact::{Material, WallView, pair};
use crate::dimension::{Angular, Linear, Rotary, Vector};
use crate::flow::grains::{Grain, SKIN};
use crate::flow::small_steps::{FORGOTTEN, Grip, Load, Row, Strike, least, most};

// These constants are fractions of the smaller radius.

/// Position correction reduces an overlap that no force has caused to this depth, and adds no speed.
const KEPT: f64 = 0.01;
/// When compression is discarded (see `FORGOTTEN`), at most this much overlap is left that does not push back.
const MOST_FORGOTTEN: f64 = 0.03;
/// A row is left out if its gap is this much wider than any impact could close.
const FAR: f64 = 0.05;
/// This much compression, against a ball and against a wall, is a crush, which small steps cannot resolve.
const CRUSHED: [f64; 2] = [0.25, 0.03];

impl Slices {
    /// Makes the rows of a slice.
    pub(super) fn begin(&mut self, (view, bodies): (WallView, &[Body]), time: f64) {
        let (steps, small) = (&mut self.steps, self.small_length);
        self.is_rough |=
            self.walls.iter().any(|it| view.context.walls.piece(it.0).0.properties.friction > 0.0);
        for grain in self.grains.iter_mut().filter(|_| self.has_drag) {
            let body = &bodies[grain.ball as usize];
            let slowing = body.own_forces().1 * self.length;
            grain.velocity = grain.velocity.move_towards(body.floor(), slowing);
        }
        steps.gains.clear();
        steps.gains.extend(self.grains.iter().map(|grain| grain.acceleration * (small * small)));
        steps.ahead.clear();
        let both = self.grains.iter().zip(&steps.gains);
        steps.ahead.extend(both.map(|(grain, gain)| grain.velocity * small + *gain));
        steps.rims.clear();
        steps.rims.extend(
            self.grains.iter().filter(|_| self.is_rough).map(|it| [it.rim * small, Angular::NONE]),
        );
        steps.rows.clear();
        steps.loads.clear();
        steps.grips.clear();
        steps.strikes.clear();
        self.sources.clear();
        let (fastest, springs) = self.measure_pairs();
        let far = FAR * self.least_radius + 1.5 * fastest * self.length;
        self.add_pairs(bodies, far, springs);
        self.add_walls((view, bodies), far, time);
        self.steps.done.clear();
        self.steps.done.resize(self.steps.ahead.len(), Vector::ZERO);
    }

    /// Returns the fastest approach that closes in the slice, and whether the pile springs apart.
    fn measure_pairs(&mut self) -> (f64, bool) {
        let (mut fastest, mut power, mut force) = (0.0, 0.0, 0.0);
        for pair in &mut self.pairs {
            let (a, b) = (&self.grains[pair.a as usize], &self.grains[pair.b as usize]);
            let offset = b.position - a.position;
            let distance = offset.length();
            pair.normal = offset * (distance + f64::MIN_POSITIVE).recip();
            pair.gap = distance - a.radius - b.radius;
            pair.closing = pair.normal.dot(a.velocity - b.velocity);
            let closes = pair.gap < pair.closing * self.length;
            fastest = most(fastest, if closes { pair.closing } else { 0.0 });
            let push = pair.compression / (a.inverse_mass + b.inverse_mass);
            (power, force) = (power - push * pair.closing, force + push);
        }
        (fastest, power > SPRINGING * self.least_radius * force)
    }

    fn add_pairs(&mut self, bodies: &[Body], far: f64, springs: bool) {
        let (steps, kept) = (&mut self.steps, if springs { 1.0 - FORGOTTEN } else { 1.0 });
        for &source in &self.order {
            let pair = &mut self.pairs[source as usize];
            let (compression, slip) =
                (core::mem::take(&mut pair.compression), core::mem::take(&mut pair.slip));
            if pair.gap > far + most(pair.closing, 0.0) * self.length {
                continue;
            }
            let Ok([a, b]) = self.grains.get_disjoint_mut([pair.a as usize, pair.b as usize])
            else {
                continue;
            };
            let (radius, mass) =
                (least(a.radius, b.radius), (a.inverse_mass + b.inverse_mass).recip());
            let shares = [a.inverse_mass * mass, b.inverse_mass * mass];
            let forgotten = most(compression * kept, -pair.gap - MOST_FORGOTTEN * radius);
            let gap = most(pair.gap, -least(compression, forgotten));
            let unforced = gap - pair.gap - KEPT * radius;
            if unforced > 0.0 {
                let shift = pair.normal * (0.5 * least(unforced, SKIN * radius));
                (a.position, b.position) =
                    (a.position - shift * shares[0], b.position + shift * shares[1]);
            }
            let (restitution, threshold) =
                (f64::from(a.restitution * b.restitution), most(a.threshold, b.threshold));
            let both = || [a.ball, b.ball].map(|ball| &bodies[ball as usize]);
            if pair.closing * restitution > threshold
                && gap > 0.0
                && gap < pair.closing * self.length
            {
                let [a, b] = both().map(|body| &body.properties);
                let restitution = Material::between(a, b).at(pair.closing).restitution;
                let (row, least) = (steps.rows.len() as u32, threshold * self.small_length);
                steps.strikes.push(Strike { row, restitution, least, at: None });
            }
            if self.is_rough {
                let sliding = (pair.normal.cross_with(b.velocity - a.velocity) - a.rim - b.rim)
                    .untwisted(pair.normal);
                let friction = pair::friction(both()[0], both()[1], sliding.norm());
                steps.grips.push(grip(
                    friction,
                    slip.untwisted(pair.normal),
                    [shares[0] * a.turning, shares[1] * b.turning],
                ));
            }
            steps.rows.push(Row { normal: pair.normal, a: pair.a, b: pair.b, gap, shares });
            steps.loads.push(Load { mass, widest: pair.gap + MOST_FORGOTTEN * radius });
            self.sources.push(source);
        }
    }

    /// Wall rows come last, so that no sweep leaves a grain in a wall.
    fn add_walls(&mut self, (view, bodies): (WallView, &[Body]), far: f64, time: f64) {
        let steps = &mut self.steps;
        for (source, (id, contact)) in (self.pairs.len() as u32..).zip(&mut self.walls) {
            let (grain, (wall, piece)) =
                (&mut self.grains[contact.b as usize], view.context.walls.piece(*id));
            let (mut frame, mut room) = (view.context.frame(wall, time), None);
            let piece = frame.true_to_size(piece, &mut room);
            let home = frame.to_home(grain.position);
            let point = piece.closest_point(home);
            let (distance, slip) = (home.distance(point), core::mem::take(&mut contact.slip));
            let outward = (home - point) / distance;
            (contact.compression, contact.gap) = (0.0, distance - grain.radius);
            if distance == 0.0 || !(piece.two_sided || piece.front_at(point).dot(outward) > 0.0) {
                continue;
            }
            let normal = frame.turned(outward);
            // The wall's velocity is taken at the end of the slice, to allow for the rotation of its normal.
            let touched = grain.position - normal * distance;
            let belt =
                frame.turned(wall.belt_way(piece, outward)) * f64::from(wall.properties.belt);
            let velocity = belt
                + frame.velocity_at(touched)
                + normal * (frame.spin * self.length).inner(grain.velocity.cross_with(normal));
            (contact.normal, contact.closing) = (normal, normal.dot(velocity - grain.velocity));
            if contact.gap > far + SKIN * grain.radius + most(contact.closing, 0.0) * self.length {
                continue;
            }
            grain.position -= normal * least(contact.gap, 0.0);
            let (gap, row) = (most(contact.gap, 0.0), steps.rows.len() as u32);
            let material =
                Material::on_wall(&bodies[grain.ball as usize].properties, &wall.properties);
            let restitution = material.at(contact.closing).restitution;
            if contact.closing * restitution > grain.threshold && gap > 0.0 {
                let least = grain.threshold * self.small_length;
                steps.strikes.push(Strike { row, restitution, least, at: None });
            }
            if self.is_rough {
                steps.grips.push(grip(
                    material.friction,
                    slip.untwisted(normal),
                    [0.0, grain.turning],
                ));
                steps.rims.push([Angular::NONE; 2]);
            }
            let a = steps.ahead.len() as u32;
            steps.ahead.push(velocity * self.small_length);
            steps.gains.push(Vector::ZERO);
            steps.rows.push(Row { normal, a, b: contact.b, gap, shares: [0.0, 1.0] });
            steps.loads.push(Load { mass: 0.0, widest: gap });
            self.sources.push(source);
        }
    }

    /// Reads back the result of a slice. Returns false if a grain is crushed, or left the area searched for walls.
    pub(super) fn end(&mut self, bodies: &[Body], time: f64) -> bool {
        let (steps, rate) = (&self.steps, self.small_length.recip());
        let (mut strikes, mut deepest) = (steps.strikes.iter().peekable(), 0.0);
        for (rank, (row, &source)) in steps.rows.iter().zip(&self.sources).enumerate() {
            let (wall, contact) = match (source as usize).checked_sub(self.pairs.len()) {
                None => (None, &mut self.pairs[source as usize]),
                Some(place) => (Some(self.walls[place].0), &mut self.walls[place].1),
            };
            let gap = row.gap_after(&steps.ahead);
            (contact.compression, contact.slip) = (most(-gap, 0.0), steps.slip(rank));
            // Only another wall's row can leave a grain in a wall, and no wall is soft.
            deepest = most(deepest, -gap / CRUSHED[usize::from(wall.is_some())]);
            let b = &self.grains[row.b as usize];
            if contact.closing > b.threshold && contact.gap > 0.0 {
                let a = self.grains.get(row.a as usize);
                while strikes.next_if(|it| (it.row as usize) < rank).is_some() {}
                let strike =
                    strikes.peek().filter(|it| it.row as usize == rank).and_then(|it| it.at);
                // A ball that lands on the pile reports an impact, however low the restitution is.
                let is_free = |grain: &Grain| !bodies[grain.ball as usize].state.in_island;
                let wait = contact.gap / contact.closing;
                let lands = wait < self.length
                    && gap < KEPT * b.radius
                    && (is_free(b) || a.is_some_and(is_free));
                if let Some(wait) =
                    strike.map(|step| f64::from(step) * self.small_length).or(lands.then_some(wait))
                {
                    let after =
                        |body: u32| (steps.ahead[body as usize] - steps.done[body as usize]) * rate;
                    let velocities = [
                        [a.map_or(Vector::ZERO, |a| a.velocity), after(row.a)],
                        [b.velocity, after(row.b)],
                    ];
                    self.blows.push(Blow {
                        time: time + wait,
                        contact: *contact,
                        wall,
                        velocities,
                    });
                }
            }
            contact.gap += gap - row.gap;
        }
        let mut is_sound = deepest < self.least_radius;
        for (rank, grain) in self.grains.iter_mut().enumerate() {
            grain.position += steps.ahead[rank];
            grain.velocity = (steps.ahead[rank] - steps.done[rank]) * rate;
            grain.rim =
                steps.rims.get(rank).map_or(grain.rim, |[ahead, done]| (*ahead - *done) * rate);
            grain.listed[0] += grain.listed[1] * self.length;
            let safe = (0.9 + 2.0 * SKIN) * grain.radius;
            is_sound &= grain.position.distance_squared(grain.listed[0]) < safe * safe;
        }
        is_sound
    }
}

fn grip(friction: f64, slip: Angular, turns: [f64; 2]) -> Grip {
    Grip { friction, slip, turns, give: (1.0 + turns[0] + turns[1]).recip() }
}
