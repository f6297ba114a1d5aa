//! Runs one flow through one substep. The substep is cut into slices, and the normals are constant within a slice.

mod rows;

use super::grains::{Contact, Grain, Lister, SKIN};
use super::small_steps::{SmallSteps, least, most};
use crate::body::Body;
use crate::contact::{WallView, pair};
use crate::contact_solver::Colouring;
use crate::dimension::Vector;
use crate::walls::PieceId;

/// The duration of a slice, and of a small step among balls of equal mass.
const SLICE_TIME: f64 = 1.0 / 192.0;
const SMALL_TIME: f64 = SLICE_TIME / 16.0;
/// `SMALL_TIME` suits accelerations of up to this many radii per second squared.
const USUAL_PRESS: f64 = 200.0;
const MOST_SMALL_STEPS: f64 = 64.0;
/// Contacts are listed for this many slices.
pub const LISTED_SLICES: u32 = 3;

/// A pile is springing apart if its loaded rows separate at this many radii per second.
const SPRINGING: f64 = 0.2;

/// An impact that is to be reported.
#[derive(Clone, Copy, Debug)]
pub struct Blow {
    pub time: f64,
    pub contact: Contact,
    pub wall: Option<PieceId>,
    /// The velocities of `a` and `b`, at the start and the end of the slice.
    pub velocities: [[Vector; 2]; 2],
}

#[derive(Debug, Default)]
pub struct Slices {
    pub grains: Vec<Grain>,
    /// `pairs` and `walls` are each sorted by grain.
    pub pairs: Vec<Contact>,
    pub walls: Vec<(PieceId, Contact)>,
    pub blows: Vec<Blow>,
    pub lister: Lister,
    count: u32,
    length: f64,
    small_count: u32,
    small_length: f64,
    pub least_radius: f64,
    is_rough: bool,
    has_drag: bool,
    steps: SmallSteps,
    colouring: Colouring,
    /// The pairs in the order of their colours.
    order: Vec<u32>,
    /// The index of each row's contact, counting through `pairs` and then `walls`.
    sources: Vec<u32>,
    old_pairs: Vec<Contact>,
    old_walls: Vec<(PieceId, Contact)>,
}

/// How many slices a substep has.
pub fn count_in(substep: f64) -> u32 {
    (substep / SLICE_TIME - 0.1).ceil().clamp(1.0, 64.0) as u32
}

impl Slices {
    /// Chooses the number and length of the small steps, for grains with this mass `ratio`.
    pub fn fit(&mut self, bodies: &[Body], substep: f64, ratio: f64) {
        let (mut press, mut radius) = (0.0, f64::INFINITY);
        (self.is_rough, self.has_drag) = (false, false);
        for grain in &self.grains {
            let body = &bodies[grain.ball as usize];
            let (acceleration, drag) = body.own_forces();
            (press, radius) =
                (most(press, acceleration.length_squared()), least(radius, grain.radius));
            self.is_rough |= pair::are_rough(body, body);
            self.has_drag |= drag > 0.0;
        }
        self.count = count_in(substep);
        (self.length, self.least_radius) = (substep / f64::from(self.count), radius);
        let need = (press.sqrt() / (USUAL_PRESS * radius)).max(1.0).sqrt() * libm::pow(ratio, 0.2);
        let count = (need * self.length / SMALL_TIME).round().clamp(1.0, MOST_SMALL_STEPS);
        (self.small_count, self.small_length) = (count as u32, self.length / count);
        self.blows.clear();
    }

    /// The force per unit of compression, for a pair whose inverse masses add up to `inverse_mass`.
    pub fn stiffness(&self, inverse_mass: f64) -> f64 {
        (inverse_mass * self.small_length * self.small_length).recip()
    }

    /// The seconds for which contacts are listed, from the start of a slice.
    pub fn listed_time(&self, slice: u32) -> f64 {
        self.length * f64::from(LISTED_SLICES.min(self.count - slice))
    }

    /// Runs the substep, starting from the listed contacts. Returns false if small steps cannot handle it.
    pub fn run(&mut self, world: (WallView, &[Body]), now: f64) -> bool {
        let mut age = 0;
        self.colour();
        for slice in 0..self.count {
            if slice > 0 && (age == LISTED_SLICES || self.any_strays()) {
                age = 0;
                if !self.list_again(world, self.listed_time(slice)) {
                    return false;
                }
            }
            let time = now + self.length * f64::from(slice);
            if self.any_wall_jerks(world.0, time) {
                return false;
            }
            self.begin(world, time);
            let springing = SPRINGING * self.least_radius * self.small_length;
            self.steps.run(self.small_count, springing);
            if !self.end(world.1, time) {
                return false;
            }
            age += 1;
        }
        true
    }

    /// A row keeps its wall's velocity for a whole slice, so a wall that starts suddenly could pass through a grain.
    fn any_wall_jerks(&self, view: WallView, time: f64) -> bool {
        self.walls.iter().filter(|(id, _)| id.may_move()).any(|(id, contact)| {
            let (wall, grain) = (view.context.walls.piece(*id).0, &self.grains[contact.b as usize]);
            let frame = view.context.frame(wall, time);
            frame.until < (time + self.length).min(view.context.dt) && {
                let end = view.context.frame(wall, time + self.length);
                let way = end.to_world(frame.to_home(grain.position)) - grain.position;
                way.distance(frame.velocity_at(grain.position) * self.length) > SKIN * grain.radius
            }
        })
    }

    fn any_strays(&self) -> bool {
        self.grains.iter().any(|grain| {
            let [position, velocity] = grain.listed;
            let stray = grain.position - position + (grain.velocity - velocity) * self.length;
            stray.length_squared() > (SKIN * grain.radius) * (SKIN * grain.radius)
        })
    }

    fn list_again(&mut self, world: (WallView, &[Body]), seconds: f64) -> bool {
        core::mem::swap(&mut self.pairs, &mut self.old_pairs);
        core::mem::swap(&mut self.walls, &mut self.old_walls);
        self.grains.iter_mut().for_each(|grain| grain.listed = [grain.position, grain.velocity]);
        if !self.lister.pairs(&self.grains, seconds, &mut self.pairs)
            || !self.lister.walls(world, &mut self.grains, seconds, &mut self.walls)
        {
            return false;
        }
        let mut old = self.old_pairs.iter().peekable();
        for pair in &mut self.pairs {
            while let Some(known) = old.next_if(|it| (it.a, it.b) <= (pair.a, pair.b)) {
                *pair = if (known.a, known.b) == (pair.a, pair.b) { *known } else { *pair };
            }
        }
        for (piece, contact) in &mut self.walls {
            let own = &self.old_walls[self.old_walls.partition_point(|it| it.1.b < contact.b)..];
            let mut own = own.iter().take_while(|it| it.1.b == contact.b);
            *contact = own.find(|it| it.0 == *piece).map_or(*contact, |it| it.1);
        }
        self.colour();
        true
    }

    fn colour(&mut self) {
        self.colouring.fill(self.grains.len(), self.pairs.iter().map(|it| (it.a, Some(it.b))));
        self.order.resize(self.pairs.len(), 0);
        for (pair, &place) in (0..).zip(&self.colouring.places) {
            self.order[place as usize] = pair;
        }
    }
}
