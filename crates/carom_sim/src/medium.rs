//! All the forces on a ball where it is: its own, its zones' and the attractors'.
//!
//! With u the velocity over the floor, dv/dt = a + Σ pulls − damping u − drag û.

use bevy_math::DVec2;
use smallvec::SmallVec;

use crate::body::{Body, Cloth, Relation};
use crate::context::StepContext;
use crate::geometry::Parabola;
use crate::tolerance::FORCE_CHANGE;
use crate::walls::{Wall, Well};

#[derive(Clone, Debug)]
pub struct Medium<'a> {
    pub acceleration: DVec2,
    pub drag: f64,
    pub damping: f64,
    /// The floor's velocity at `origin`, and the radians a second at which it turns.
    pub floor: DVec2,
    whirl: f64,
    origin: DVec2,
    /// For how long those hold, near enough.
    lasts: f64,
    cloth: Option<Cloth>,
    wells: SmallVec<[&'a Well; 2]>,
}

impl<'a> Medium<'a> {
    /// In the zones that the ball is linked to. `None` if it has only its own constant forces.
    #[inline]
    pub fn around(context: &StepContext<'a>, body: &Body) -> Option<Self> {
        let is_in_zones = context.walls.have_effects() && body.state.has(Relation::InSensor);
        if !is_in_zones && body.properties.damping == 0.0 && context.walls.wells().is_empty() {
            return None;
        }
        let linked = body.state.links.iter().filter(|link| link.relation == Relation::InSensor);
        let zones = linked.filter_map(|link| Some(context.walls.find(link.other)?.0));
        let medium = Self::of(context, body, zones);
        let is_own = medium.is_steady()
            && medium.cloth.is_none()
            && medium.acceleration == body.properties.acceleration.as_dvec2()
            && medium.drag == f64::from(body.properties.drag);
        (!is_own).then_some(medium)
    }

    /// In these zones. Accelerations add, and of a value that is replaced the last spawned wins.
    pub fn of(
        context: &StepContext<'a>,
        body: &Body,
        zones: impl Iterator<Item = &'a Wall>,
    ) -> Self {
        let (own, origin) = (&body.properties, body.flight.path.position);
        let mut medium = Self {
            acceleration: own.acceleration.as_dvec2(),
            drag: own.drag.into(),
            damping: own.damping.into(),
            floor: DVec2::ZERO,
            whirl: 0.0,
            origin,
            lasts: f64::INFINITY,
            cloth: None,
            wells: (context.walls.wells().iter())
                .filter(|well| well.key != body.key && own.layers.meet(well.layers))
                .collect(),
        };
        let mut zones: SmallVec<[&Wall; 4]> = zones.filter(|wall| wall.is_area).collect();
        zones.sort_unstable_by_key(|wall| wall.rank());
        for (wall, rules) in zones.into_iter().filter_map(|wall| Some((wall, wall.zone()?))) {
            medium.acceleration += rules.acceleration.as_dvec2();
            medium.drag = rules.drag.map_or(medium.drag, f64::from);
            medium.damping = rules.damping.map_or(medium.damping, f64::from);
            medium.cloth = rules.cloth.or(medium.cloth);
            if let Some(floor) = rules.floor {
                let frame = context.frame(wall, body.flight.time);
                medium.floor = frame.turned(wall.oriented(floor)) + frame.velocity_at(origin);
                medium.whirl = frame.spin;
                let gains = frame.acceleration != DVec2::ZERO || frame.spin_rate != 0.0;
                medium.lasts = (frame.until - body.flight.time).min(if gains {
                    FORCE_CHANGE / frame.rate
                } else {
                    f64::INFINITY
                });
            }
        }
        medium
    }

    /// This `share` of the way to another.
    pub fn mixed(self, other: &Self, share: f64) -> Self {
        let mix = |own: f64, others: f64| own + (others - own) * share;
        Self {
            acceleration: self.acceleration.lerp(other.acceleration, share),
            drag: mix(self.drag, other.drag),
            damping: mix(self.damping, other.damping),
            floor: self.floor.lerp(other.floor, share),
            whirl: mix(self.whirl, other.whirl),
            cloth: if share > 0.5 { other.cloth } else { self.cloth },
            ..self
        }
    }

    /// Whether it is a constant acceleration and a drag on still ground.
    #[inline]
    pub fn is_steady(&self) -> bool {
        self.damping == 0.0 && self.wells.is_empty() && !self.flows()
    }

    #[inline]
    pub fn flows(&self) -> bool {
        self.floor != DVec2::ZERO || self.whirl != 0.0 || self.lasts.is_finite()
    }

    #[inline]
    pub fn floor_at(&self, position: DVec2) -> DVec2 {
        self.floor + (position - self.origin).perp() * self.whirl
    }

    /// The acceleration that does not depend on the velocity.
    #[inline]
    pub fn push(&self, position: DVec2) -> DVec2 {
        self.wells.iter().fold(self.acceleration, |sum, well| sum + well.pull(position))
    }

    /// The whole acceleration of a ball that does not roll.
    #[inline]
    pub fn total(&self, position: DVec2, velocity: DVec2) -> DVec2 {
        let over = velocity - self.floor_at(position);
        self.push(position) - over * self.damping - over.normalize_or_zero() * self.drag
    }

    /// For how long the attractors' pull and the floor's velocity change by little.
    pub fn steady_time(&self, position: DVec2, velocity: DVec2) -> f64 {
        let (speed, gain) = (velocity.length(), self.total(position, velocity).length());
        let to_cover = |way: f64| 2.0 * way / (speed + (speed * speed + 2.0 * gain * way).sqrt());
        let of_well = |well: &&Well| {
            let distance = position.distance(well.centre);
            let scale = distance.max(well.core);
            let fall = (scale * scale * scale / well.strength.abs()).sqrt();
            // A long leg must end outside its reach, or the last sample would stand for too much.
            to_cover((distance - well.reach).max(FORCE_CHANGE * scale))
                .min(if distance < well.reach { FORCE_CHANGE * fall } else { f64::INFINITY })
        };
        self.wells
            .iter()
            .map(of_well)
            .fold(self.lasts.min(FORCE_CHANGE / self.whirl.abs()), f64::min)
    }

    /// Gives a ball the constant forces that stand in for these, as they are on a path. They hold
    /// for a `span` in which neither damping nor a moving floor's drag may overshoot.
    pub fn impose(
        &self,
        body: &mut Body,
        &Parabola { position, velocity, .. }: &Parabola,
        span: f64,
    ) {
        let (floor, is_on_cloth) = (self.floor_at(position), body.cloth().is_some());
        let over = velocity - floor;
        let is_stiff = self.damping * span > FORCE_CHANGE;
        let damping =
            if is_stiff { -libm::expm1(-self.damping * span) / span } else { self.damping };
        let (mut acceleration, mut drag) = (self.push(position) - over * damping, self.drag);
        if self.flows() && !is_on_cloth {
            acceleration -=
                (over / span + acceleration).clamp_length_max(core::mem::take(&mut drag));
        }
        body.ambient.forces = Some((acceleration.as_vec2(), drag as f32));
        if let Some(spin) = &mut body.state.spin {
            (spin.leg.cloth, spin.leg.floor) = (self.cloth, floor);
        }
    }
}

/// Gives a ball the forces of a medium, or its own again, for a substep from where it is.
#[inline]
pub fn apply(context: &StepContext, body: &mut Body, medium: Option<&Medium>) {
    match medium {
        Some(medium) => medium.impose(body, &{ body.flight.path }, context.substep_length()),
        None if body.ambient.forces.take().is_some() => {
            if let Some(spin) = &mut body.state.spin {
                (spin.leg.cloth, spin.leg.floor) = (None, DVec2::ZERO);
            }
        }
        None => {}
    }
}

/// Brings the forces up to date, for the contact solver, which applies them before any plan.
#[inline]
pub fn refresh(context: &StepContext, body: &mut Body) {
    let medium = Medium::around(context, body);
    apply(context, body, medium.as_ref());
}
