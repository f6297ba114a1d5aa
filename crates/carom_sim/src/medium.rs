//! The sum of the forces on a ball at its position: its own, its zones' and the attractors'.
//!
//! With u the velocity relative to the floor, dv/dt = a + Σ pulls − damping u − drag û + lift ω × u. This holds in free
//! flight, on a wall and in a pile: drag and damping never use the velocity relative to a wall.

use bevy_math::DVec3;
use smallvec::SmallVec;

use crate::body::{Body, Cloth, Forces, Relation};
use crate::cloth;
use crate::contact_solver::{ContactSolver, FloorRow, Friction};
use crate::context::StepContext;
use crate::dimension::{Angular, Linear, Rotary, Spatial, Stored, Vector};
use crate::geometry::Parabola;
use crate::tolerance::{DIRECTION_NOISE, FORCE_CHANGE};
use crate::walls::{Wall, Well};

/// The midpoint rule is safe for a speed of at least this many times what friction can remove.
const FAR_FROM_STOPPING: f64 = 4.0;

#[derive(Clone, Debug)]
pub struct Medium<'a> {
    pub acceleration: Vector,
    pub drag: f64,
    pub damping: f64,
    /// The ball's lift coefficient times its spin, if it has lift.
    lift: Option<Angular>,
    /// The floor's velocity at `origin`, and its angular velocity in radians per second.
    pub floor: Vector,
    whirl: Angular,
    origin: Vector,
    /// The rates of change of `floor` and `whirl`.
    floor_rate: Vector,
    whirl_rate: Angular,
    /// The possible rounding error in the floor's velocity.
    jitter: f64,
    /// For how many seconds the floor's values above stay accurate enough.
    lasts: f64,
    cloth: Option<Cloth>,
    /// Each attractor, with its path from now on, and for how long that path is valid.
    wells: SmallVec<[(&'a Well, (Parabola, f64)); 1]>,
}

impl<'a> Medium<'a> {
    /// The medium of the zones that the ball is linked to. `None` if only the ball's own constant forces act.
    #[inline]
    pub fn around(context: &StepContext<'a>, body: &Body) -> Option<Self> {
        let is_in_zones = context.walls.have_effects() && body.state.has(Relation::InSensor);
        if !is_in_zones && !body.properties.feels_air() && context.walls.wells().is_empty() {
            return None;
        }
        let linked = body.state.links.iter().filter(|link| link.relation == Relation::InSensor);
        let zones = linked.filter_map(|link| Some(context.walls.find(link.other)?.0));
        let medium = Self::of(context, body, zones);
        let is_own = medium.is_steady()
            && medium.cloth.is_none()
            && medium.acceleration == body.properties.acceleration.wide()
            && medium.drag == f64::from(body.properties.drag);
        (!is_own).then_some(medium)
    }

    /// The medium of these zones. Accelerations add up. For a value that zones replace, the last spawned zone wins.
    pub fn of(
        context: &StepContext<'a>,
        body: &Body,
        zones: impl Iterator<Item = &'a Wall>,
    ) -> Self {
        let (own, origin) = (&body.properties, body.flight.path.position);
        let mut medium = Self {
            acceleration: own.acceleration.wide(),
            drag: own.drag.into(),
            damping: own.damping.into(),
            floor: Vector::ZERO,
            lift: lift_of(body),
            whirl: Angular::NONE,
            origin,
            floor_rate: Vector::ZERO,
            whirl_rate: Angular::NONE,
            jitter: 0.0,
            lasts: f64::INFINITY,
            cloth: None,
            wells: (context.walls.wells().iter())
                .filter(|well| well.key != body.key && own.layers.meet(well.layers))
                .map(|well| (well, well.way((!context.frozen).then_some(body.flight.time))))
                .collect(),
        };
        let mut zones: SmallVec<[&Wall; 4]> = zones.filter(|wall| wall.is_area).collect();
        zones.sort_unstable_by_key(|wall| wall.rank());
        for (wall, rules) in zones.into_iter().filter_map(|wall| Some((wall, wall.zone()?))) {
            medium.acceleration += rules.acceleration.wide();
            medium.drag = rules.drag.map_or(medium.drag, f64::from);
            medium.damping = rules.damping.map_or(medium.damping, f64::from);
            medium.cloth = rules.cloth.or(medium.cloth);
            if let Some(floor) = rules.floor {
                let frame = context.frame(wall, body.flight.time);
                let run = frame.turned(wall.oriented(floor));
                medium.floor = run + frame.velocity_at(origin);
                medium.floor_rate = frame.acceleration
                    + (origin - frame.pivot).swirl(frame.spin_rate)
                    + (run - frame.velocity).swirl(frame.spin);
                (medium.whirl, medium.whirl_rate) = (frame.spin, frame.spin_rate);
                medium.jitter =
                    wall.mover.as_ref().map_or(0.0, |it| it.rounding.into()) * frame.rate;
                medium.lasts = (frame.until - body.flight.time).min(FORCE_CHANGE / frame.pace());
            }
        }
        medium
    }

    /// Interpolates towards `other` by the fraction `share`.
    pub fn mixed(self, other: &Self, share: f64) -> Self {
        let mix = |own: f64, others: f64| own + (others - own) * share;
        Self {
            acceleration: self.acceleration.lerp(other.acceleration, share),
            drag: mix(self.drag, other.drag),
            damping: mix(self.damping, other.damping),
            floor: self.floor.lerp(other.floor, share),
            whirl: self.whirl + (other.whirl - self.whirl) * share,
            floor_rate: self.floor_rate.lerp(other.floor_rate, share),
            whirl_rate: self.whirl_rate + (other.whirl_rate - self.whirl_rate) * share,
            cloth: if share > 0.5 { other.cloth } else { self.cloth },
            ..self
        }
    }

    /// Updates the lift after an impact has changed the ball's spin.
    #[inline]
    pub fn follow_spin(&mut self, body: &Body) {
        self.lift = lift_of(body);
    }

    /// Whether the only forces are a constant acceleration and a drag, on a floor that does not move.
    #[inline]
    pub fn is_steady(&self) -> bool {
        self.damping == 0.0 && self.lift.is_none() && self.wells.is_empty() && !self.flows()
    }

    #[inline]
    pub fn flows(&self) -> bool {
        self.floor != Vector::ZERO || self.floor_rate != Vector::ZERO || self.lasts.is_finite()
    }

    /// The floor's velocity at a position, `time` seconds from now.
    #[inline]
    pub fn floor_at(&self, position: Vector, time: f64) -> Vector {
        let whirl = self.whirl + self.whirl_rate * time;
        self.floor + self.floor_rate * time + (position - self.origin).swirl(whirl)
    }

    /// The acceleration of a ball that the floor carries.
    #[inline]
    pub fn floor_acceleration(&self, position: Vector, time: f64) -> Vector {
        let turning = self.floor_at(position, time).swirl(self.whirl + self.whirl_rate * time);
        self.floor_rate + ((position - self.origin).swirl(self.whirl_rate) + turning)
    }

    /// The speed relative to the floor that counts as rounding error. It is zero if there is no drag or damping.
    #[inline]
    pub fn floor_noise(&self) -> f64 {
        let holds = self.drag + self.damping > 0.0;
        if holds { self.jitter + DIRECTION_NOISE * self.floor.length() } else { 0.0 }
    }

    /// The acceleration that does not depend on the velocity.
    #[inline]
    pub fn push(&self, position: Vector, time: f64) -> Vector {
        let pulls = self.wells.iter().map(|(well, (way, _))| well.pull(way.at(time) - position));
        pulls.fold(self.acceleration, |sum, pull| sum + pull)
    }

    /// The whole acceleration of a ball that does not roll.
    #[inline]
    pub fn total(&self, position: Vector, velocity: Vector, time: f64) -> Vector {
        let over = velocity - self.floor_at(position, time);
        let total =
            self.push(position, time) - over * self.damping - over.normalize_or_zero() * self.drag;
        self.lift.map_or(total, |lift| total + over.swirl(lift))
    }

    /// For how long the attractors' pull, the lift and the floor's velocity stay nearly constant.
    pub fn steady_time(&self, position: Vector, velocity: Vector) -> f64 {
        let total = self.total(position, velocity, 0.0);
        let of_well = |&(well, (way, lasts)): &(&Well, (Parabola, f64))| {
            let (speed, gain) = (velocity.distance(way.velocity), total.distance(way.acceleration));
            let to_cover =
                |way: f64| 2.0 * way / (speed + (speed * speed + 2.0 * gain * way).sqrt());
            let distance = position.distance(way.position);
            let scale = distance.max(well.core);
            let fall = (scale * scale * scale / well.strength.abs()).sqrt();
            // A long leg must end outside the attractor's reach, or its last force sample would weigh too much.
            to_cover((distance - well.reach).max(FORCE_CHANGE * scale))
                .min(if distance < well.reach { FORCE_CHANGE * fall } else { f64::INFINITY })
                .min(lasts)
        };
        let lasts = self.lift.map_or(self.lasts, |lift| self.lasts.min(FORCE_CHANGE / lift.norm()));
        self.wells.iter().map(of_well).fold(lasts, f64::min)
    }

    /// Sets a ball's forces to those of this medium, at the ball's position and `time` seconds from now.
    pub fn impose(&self, body: &mut Body, time: f64) {
        let position = body.flight.path.position;
        let floor = self.floor_at(position, time);
        let over = body.flight.path.velocity - floor;
        let mut damped = over * self.damping;
        if let Some(lift) = self.lift {
            // By that time lift has turned the velocity. If this were ignored, lift would do work.
            damped -= (over + over.swirl(lift) * time).swirl(lift);
        }
        body.ambient.forces = Some(Forces {
            acceleration: (self.push(position, time) - damped).narrow(),
            drag: self.drag as f32,
            damping: self.damping as f32,
            floor: floor.narrow(),
        });
        if let Some(spin) = &mut body.state.spin {
            spin.set_cloth(self.cloth);
            spin.leg.floor = floor;
        }
    }
}

/// The fastest that lift may turn a ball's path, in radians per second. Legs could not follow a much faster turn.
const FASTEST_LIFT: f64 = 1000.0;

#[inline]
fn lift_of(body: &Body) -> Option<Angular> {
    let spin = body.state.spin.as_ref().filter(|_| body.properties.lift != 0.0)?;
    Some(
        (spin.leg.rim.axial() * (f64::from(body.properties.lift) / spin.leg.radius))
            .capped(FASTEST_LIFT),
    )
}

/// Gives a ball the forces of a medium. With `None`, restores the ball's own forces.
#[inline]
pub fn apply(body: &mut Body, medium: Option<&Medium>) {
    match medium {
        Some(medium) => medium.impose(body, 0.0),
        None if body.ambient.forces.take().is_some() => {
            if let Some(spin) = &mut body.state.spin {
                spin.set_cloth(None);
                spin.leg.floor = Vector::ZERO;
            }
        }
        None => {}
    }
}

/// Updates a ball's forces, and the radius and slop that depend on them. This is for the solvers that run before the
/// ball's leg is planned.
#[inline]
pub fn refresh(context: &StepContext, body: &mut Body) {
    let medium = Medium::around(context, body);
    apply(body, medium.as_ref());
    body.measure(context.dt);
}

/// Adds a ball to the contact solver, with its current forces applied for `span` seconds, and returns its index. If
/// `floors` gives the floor's velocity at the start and end of the span, drag follows the midpoint rule.
///
/// Under a damping c, the effect of every force is scaled by (1 − exp(−c span)) / (c span).
pub fn add_ball(
    solver: &mut ContactSolver,
    body: &Body,
    inverse_mass: f64,
    span: f64,
    floors: Option<[Vector; 2]>,
) -> u32 {
    let ((acceleration, drag), velocity) = (body.own_forces(), body.flight.path.velocity);
    let damping = body.ambient.forces.map_or(0.0, |forces| f64::from(forces.damping));
    let time = if damping > 0.0 { -libm::expm1(-damping * span) / damping } else { span };
    let place = solver.add_ball(velocity + acceleration * time, inverse_mass * (time / span));
    let inertia = body.state.spin.as_ref().map(|spin| spin.inertia());
    inertia.into_iter().for_each(|inertia| solver.add_spin(place, body.rim().axial(), inertia));
    let cloth = body.cloth().zip(inertia);
    if drag == 0.0 && cloth.is_none() {
        return place;
    }
    let [first, last] = floors.unwrap_or([body.floor(); 2]);
    let friction = |force: f64, motion: Vector, gain: f64| {
        let most = (force * gain + acceleration.length()) * time;
        let is_smooth = floors.is_some() && motion.length() > FAR_FROM_STOPPING * most;
        Friction::new(force * time, if is_smooth { motion } else { Vector::ZERO })
    };
    let (over, mut floor) =
        (velocity - first, FloorRow { place, velocity: last, ..FloorRow::default() });
    floor.drag = friction(drag, over, 1.0);
    if let Some((cloth, inertia)) = cloth {
        (floor.inertia, floor.roll) = (inertia, cloth::roll_of(body.rim()));
        let (slip, gain) = (over - floor.roll, 1.0 + inertia.recip());
        // Drag acts only after the slip has ended, which is for this fraction of the time.
        let rolls =
            (1.0 - slip.length() / (cloth.grip() * gain * time + f64::MIN_POSITIVE)).max(0.0);
        let braking = f64::from(cloth.spin_drag) * f64::from(body.properties.radius);
        floor.brake = Friction::new(braking * span, Vector::ZERO);
        floor.grip = friction(cloth.grip(), slip, gain);
        floor.drag = friction(rolls * (drag + cloth.resistance()), over, 1.0);
    }
    solver.floors.push(floor);
    place
}

/// The rim velocity that the solver has given the ball at index `place`.
pub fn rim_of(solver: &ContactSolver, place: u32) -> DVec3 {
    cloth::rim_for(solver.roll(place).unwrap_or_default()).with_axial(solver.rim(place))
}
