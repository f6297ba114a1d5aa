//! The solver for lasting contact.
//!
//! Let J be the rows' normals, M the masses, v* the velocities with no contact and b the least separating speeds. The
//! solver finds impulses λ with v = v* + M⁻¹ Jᵀ λ and 0 ≤ λ ⊥ J v − b ≥ 0, and friction impulses that end each slip or
//! reach μ λ. For a ball that can spin, the rim speed is a further part of v, with a mass of k m. A wall's rolling
//! resistance opposes the rim speed with up to c λ. Drag, a cloth, a speed rule and the edges of zones are rows too:
//! see [`medium`]. So is a contact with a mechanism: see `lever`. A "place" is a body's index in the solver.
//!
//! An iteration is a sweep of projected Gauss-Seidel. The change δ that a sweep makes is a gradient step, so it is
//! extrapolated as in conjugate gradients: λ += β p and p = β p + δ, with β = |δ|² / |δ_last|², and p = 0 whenever
//! β > 1 (Silcowitz-Hansen, Niebe and Erleben, "A nonsmooth nonlinear conjugate gradient method for interactive contact
//! force problems", 2010). Deep piles and unequal masses then need only the square root of the number of plain sweeps.

#[cfg(not(dim3))]
mod chain;
mod colouring;
mod direct;
#[cfg(not(dim3))]
mod lever;
mod medium;
mod skyline;

#[cfg(not(dim3))]
pub use chain::ChainSolver;
pub use colouring::Colouring;
pub use direct::DirectSolver;
#[cfg(not(dim3))]
pub use lever::LeverRow;
pub use medium::{EdgeRow, FloorRow, Friction, SpeedRow};

use core::ops::{Add, Mul, Sub};

use crate::body::Body;
use crate::contact::{WallContact, friction_impulse};
use crate::dimension::{Angular, Linear, Rotary, Spatial, Vector};

/// The largest factor by which warm starting scales the old impulses. Their errors are scaled too.
const MOST_GROWTH: f64 = 2.0;

/// A ball's velocity and inverse mass in the solver. Place 0 stands for all walls.
#[derive(Clone, Copy, Debug, Default)]
struct Mass {
    velocity: Vector,
    inverse: f64,
}

/// A ball's spin, with its extrapolation state. All fields are zero if the ball cannot spin.
#[derive(Clone, Copy, Debug, Default)]
struct Rotor {
    rim: Angular,
    inverse: f64,
    before: Angular,
    direction: Angular,
}

/// The extrapolation state of a ball's velocity.
#[derive(Clone, Copy, Debug, Default)]
struct Trend {
    /// Its velocity before the last sweep.
    before: Vector,
    direction: Vector,
}

/// An impulse, with its extrapolation state.
#[derive(Clone, Copy, Debug, Default)]
struct Unknown<T = f64> {
    value: T,
    change: T,
    direction: T,
}

impl<T> Unknown<T>
where
    T: Copy + Default + Add<Output = T> + Sub<Output = T> + Mul<f64, Output = T>,
{
    #[inline(always)]
    fn guess(value: T) -> Self {
        Self { value, ..Self::default() }
    }

    #[inline(always)]
    fn extrapolate(&mut self, beta: f64) {
        let ahead = self.direction * beta;
        (self.value, self.direction) = (self.value + ahead, ahead + self.change);
    }

    /// Sets the value, and returns the change.
    #[inline(always)]
    fn settle(&mut self, value: T) -> T {
        (self.change, self.value) = (value - self.value, value);
        self.change
    }

    /// Extrapolates the value, and then sets it to the result of `settle`. Returns that last change.
    #[inline(always)]
    fn advance(&mut self, beta: f64, settle: impl FnOnce(T) -> T) -> T {
        self.extrapolate(beta);
        self.settle(settle(self.value))
    }
}

/// A contact constraint: `a` must separate from `b` along the normal at a speed of at least `least`.
#[derive(Clone, Copy, Debug, Default)]
pub struct Row {
    pub a: u32,
    pub b: u32,
    pub normal: Vector,
    pub least: f64,
    /// The row is an equality: the bodies may not separate any faster either.
    pub pulls: bool,
    pub friction: f64,
    /// The velocity of a wall's surface along itself.
    pub tangent_speed: Angular,
    /// The slip as the substep begins.
    pub slip: Angular,
    /// A wall's rolling resistance. `carried_rim` is the rim speed of a ball that rotates with that wall, and `roll` is
    /// this ball's rim speed minus `carried_rim`, at the start of the substep.
    pub resistance: f64,
    pub carried_rim: Angular,
    pub roll: Angular,
    pub resistance_impulse: Angular,
    /// The normal impulse and the friction impulse. Before the solve, they hold the warm start.
    pub impulse: f64,
    pub friction_impulse: Angular,
}

impl Row {
    /// A value of `least` that all velocities satisfy, which turns the row off.
    const LIFTED: f64 = f32::MIN as f64;

    /// Keeps the ball at a place from closing on a wall that it touches.
    pub fn on_wall(place: u32, body: &Body, contact: &WallContact) -> Self {
        let (spin, normal) = (body.state.spin.as_deref(), contact.normal);
        let carried_rim = spin.map_or(Angular::NONE, |spin| contact.turning * spin.leg.radius);
        Self {
            a: place,
            normal,
            least: contact.surface_velocity.dot(normal),
            friction: contact.material.friction,
            tangent_speed: normal.cross_with(contact.surface_velocity),
            slip: contact.slip(body),
            resistance: spin.map_or(0.0, |spin| spin.rolling_resistance()),
            carried_rim,
            roll: body.rim().axial() - carried_rim,
            ..Self::default()
        }
    }

    pub fn clear_impulses(&mut self) {
        (self.impulse, self.friction_impulse, self.resistance_impulse) = Default::default();
    }

    pub fn lift(&mut self) {
        self.least = Self::LIFTED;
    }

    pub fn is_in_force(&self) -> bool {
        self.least > Self::LIFTED
    }
}

#[derive(Clone, Copy, Debug, Default)]
struct NormalPart {
    a: u32,
    b: u32,
    normal: Vector,
    least: f64,
    mass: f64,
    least_impulse: f64,
    impulse: Unknown,
}

#[derive(Clone, Copy, Debug)]
struct TangentPart {
    /// The indices of its row in `rows`, and of that row's normal part in `normals`.
    row: u32,
    part: u32,
    friction: f64,
    speed: Angular,
    mass: f64,
    impulse: Unknown<Angular>,
}

#[derive(Debug, Default)]
pub struct ContactSolver {
    pub rows: Vec<Row>,
    #[cfg(not(dim3))]
    pub levers: Vec<LeverRow>,
    /// `floors`, `edges` and `speeds` are sorted by place.
    pub floors: Vec<FloorRow>,
    pub edges: Vec<EdgeRow>,
    pub speeds: Vec<SpeedRow>,
    masses: Vec<Mass>,
    trends: Vec<Trend>,
    normals: Vec<NormalPart>,
    tangents: Vec<TangentPart>,
    /// Like `tangents`, but for rolling resistance.
    resistances: Vec<TangentPart>,
    rotors: Vec<Rotor>,
    has_spin: bool,
    /// Gives each row's index in `normals`.
    colouring: Colouring,
    beta: f64,
    last_size: f64,
}

impl ContactSolver {
    pub fn clear(&mut self) {
        self.rows.clear();
        #[cfg(not(dim3))]
        self.levers.clear();
        self.floors.clear();
        self.edges.clear();
        self.speeds.clear();
        self.masses.clear();
        self.masses.push(Mass::default());
        self.rotors.clear();
        self.rotors.push(Rotor::default());
        self.has_spin = false;
    }

    /// Returns the ball's place.
    #[inline]
    pub fn add_ball(&mut self, velocity: Vector, inverse_mass: f64) -> u32 {
        self.masses.push(Mass { velocity, inverse: inverse_mass });
        self.rotors.push(Rotor::default());
        self.masses.len() as u32 - 1
    }

    /// Lets a ball spin, with a moment of inertia of k m r².
    pub fn add_spin(&mut self, place: u32, rim: Angular, inertia: f64) {
        let inverse = self.inverse_mass(place) / inertia;
        (self.rotors[place as usize], self.has_spin) =
            (Rotor { rim, inverse, ..Rotor::default() }, true);
    }

    #[inline]
    pub fn rim(&self, place: u32) -> Angular {
        self.rotors[place as usize].rim
    }

    pub fn set_rim(&mut self, place: u32, rim: Angular) {
        self.rotors[place as usize].rim = rim;
    }

    /// 1 / (k m), or zero if it cannot spin.
    #[inline]
    pub fn inverse_inertia(&self, place: u32) -> f64 {
        self.rotors[place as usize].inverse
    }

    #[inline]
    pub fn velocity(&self, place: u32) -> Vector {
        self.masses[place as usize].velocity
    }

    /// The velocity at which its spin would roll it over its cloth, if it lies on one.
    pub fn roll(&self, place: u32) -> Option<Vector> {
        let rank = self.floors.binary_search_by_key(&place, |floor| floor.place).ok()?;
        (self.floors[rank].inertia > 0.0).then(|| self.floors[rank].roll())
    }

    /// What the medium's rows have added to balls' velocities so far, by place.
    pub fn medium_changes(&self) -> impl Iterator<Item = (u32, Vector)> {
        let floors = self.floors.iter().map(|floor| (floor.place, floor.change()));
        let edges = self.edges.iter().map(|edge| (edge.place, edge.change()));
        floors.chain(edges).chain(self.speeds.iter().map(|rule| (rule.place, rule.added())))
    }

    /// The count of places, that of the walls included.
    pub fn places(&self) -> usize {
        self.masses.len()
    }

    pub fn set_velocity(&mut self, place: u32, velocity: Vector) {
        self.masses[place as usize].velocity = velocity;
    }

    #[inline]
    pub fn inverse_mass(&self, place: u32) -> f64 {
        self.masses[place as usize].inverse
    }

    /// Warm starts from the rows' impulses, all scaled by the s that minimises the problem's energy:
    /// s = λ·(b − J v*) / |Jᵀ λ|², in the metric of M⁻¹. So the old impulses vanish once a floor is gone, or an impact
    /// is over.
    pub fn start(&mut self) {
        // The medium's rows are not warm started, so the contact impulses must not grow to take over their load.
        let most = if self.medium_changes().next().is_some() { 1.0 } else { MOST_GROWTH };
        self.bound_speed_rules();
        self.restart_medium(0.0);
        self.start_scaled(|best| best.clamp(0.0, most));
    }

    /// Starts from the rows' impulses as they are.
    pub fn resume(&mut self) {
        self.restart_medium(1.0);
        self.start_scaled(|_| 1.0);
    }

    /// Bounds each speed rule's impulse by the total momentum above the rule's speed. A rule needs more only if a wall
    /// pushes.
    fn bound_speed_rules(&mut self) {
        let Some(least) = self.speeds.iter().map(|rule| rule.speed).reduce(f64::min) else {
            return;
        };
        let movable = self.masses.iter().filter(|mass| mass.inverse > 0.0);
        let excess = |mass: &Mass| (mass.velocity.length() - least).max(0.0) / mass.inverse;
        let impulse: f64 = movable.map(excess).sum();
        for rule in &mut self.speeds {
            rule.most = impulse * self.masses[rule.place as usize].inverse;
        }
    }

    fn restart_medium(&mut self, share: f64) {
        #[cfg(not(dim3))]
        self.levers.iter_mut().for_each(|it| it.restart(&mut self.masses, &mut self.rotors));
        for rule in &mut self.speeds {
            rule.restart(share);
            self.masses[rule.place as usize].velocity += rule.added();
        }
        for floor in &mut self.floors {
            floor.restart(share);
            self.masses[floor.place as usize].velocity += floor.change();
            self.rotors[floor.place as usize].rim += floor.rim_change();
        }
        for edge in &mut self.edges {
            edge.restart(share);
            self.masses[edge.place as usize].velocity += edge.change();
        }
    }

    fn start_scaled(&mut self, choose: impl Fn(f64) -> f64) {
        self.trends.clear();
        self.trends.resize(self.masses.len(), Trend::default());
        let mut wanted = 0.0;
        for row in &self.rows {
            let (a, b) = (row.a as usize, row.b as usize);
            let impulse = row.normal * row.impulse + row.normal.swirl(row.friction_impulse);
            wanted += row.impulse * row.least + row.friction_impulse.inner(row.tangent_speed)
                - impulse.dot(self.masses[a].velocity - self.masses[b].velocity);
            self.trends[a].direction += impulse;
            self.trends[b].direction -= impulse;
        }
        let mut turned = 0.0;
        if self.has_spin {
            self.rotors.iter_mut().for_each(|rotor| rotor.direction = Angular::NONE);
            for row in &self.rows {
                wanted += row.resistance_impulse.inner(row.carried_rim);
                self.rotors[row.a as usize].direction +=
                    row.resistance_impulse - row.friction_impulse;
                self.rotors[row.b as usize].direction -= row.friction_impulse;
            }
            for rotor in &self.rotors {
                wanted -= rotor.direction.inner(rotor.rim);
                turned += rotor.direction.inner(rotor.direction) * rotor.inverse;
            }
        }
        let both = self.masses.iter().zip(&self.trends);
        let given: f64 =
            both.map(|(mass, trend)| mass.inverse * trend.direction.length_squared()).sum();
        let scale = choose(if given + turned > 0.0 { wanted / (given + turned) } else { 0.0 });
        for rotor in self.rotors.iter_mut().filter(|_| self.has_spin) {
            rotor.rim += rotor.direction * rotor.inverse * scale;
            (rotor.before, rotor.direction) = (rotor.rim, Angular::NONE);
        }
        for (mass, trend) in self.masses.iter_mut().zip(&mut self.trends) {
            mass.velocity += trend.direction * (mass.inverse * scale);
            *trend = Trend { before: mass.velocity, direction: Vector::ZERO };
        }
        (self.beta, self.last_size) = (0.0, 0.0);
        let ends = self.rows.iter().map(|row| (row.a, (row.b != 0).then_some(row.b)));
        self.colouring.fill(self.masses.len(), ends);
        self.list_parts(scale);
    }

    fn list_parts(&mut self, scale: f64) {
        self.normals.resize(self.rows.len(), NormalPart::default());
        self.tangents.clear();
        self.resistances.clear();
        let guess = |value: Angular| Unknown::guess(value * scale);
        for ((rank, row), &part) in (0..).zip(&self.rows).zip(&self.colouring.places) {
            let &Row { a, b, normal, least, friction, tangent_speed: speed, .. } = row;
            let mass = (self.masses[a as usize].inverse + self.masses[b as usize].inverse).recip();
            let least_impulse = if row.pulls { f64::NEG_INFINITY } else { 0.0 };
            self.normals[part as usize] = NormalPart {
                a,
                b,
                normal,
                least,
                mass,
                least_impulse,
                impulse: Unknown::guess(row.impulse * scale),
            };
            let turning = self.rotors[a as usize].inverse;
            if friction > 0.0 {
                let mass = (mass.recip() + turning + self.rotors[b as usize].inverse).recip();
                let impulse = guess(row.friction_impulse);
                self.tangents.push(TangentPart { row: rank, part, friction, speed, mass, impulse });
            }
            if row.resistance > 0.0 {
                let (friction, speed, impulse) =
                    (row.resistance, row.carried_rim, guess(row.resistance_impulse));
                self.resistances.push(TangentPart {
                    row: rank,
                    part,
                    friction,
                    speed,
                    mass: turning.recip(),
                    impulse,
                });
            }
        }
    }

    /// Runs one iteration. Returns the greatest change that its sweep made in any row's speed.
    pub fn iterate(&mut self) -> f64 {
        let (beta, masses) = (self.beta, &mut self.masses[..]);
        for (mass, trend) in masses.iter_mut().zip(&mut self.trends) {
            let ahead = trend.direction * beta;
            trend.direction = ahead + (mass.velocity - trend.before);
            mass.velocity += ahead;
            trend.before = mass.velocity;
        }
        let rotors = &mut self.rotors[..];
        for rotor in rotors.iter_mut().filter(|_| self.has_spin) {
            let ahead = rotor.direction * beta;
            rotor.direction = ahead + (rotor.rim - rotor.before);
            rotor.rim += ahead;
            rotor.before = rotor.rim;
        }
        let (mut size, mut largest) = (0.0, 0.0);
        let mut note = |change: f64, speed: f64| {
            size += change * speed;
            largest = if speed.abs() > largest { speed.abs() } else { largest };
        };
        let apply = |masses: &mut [Mass], [a, b]: [usize; 2], along: Vector, change: f64| {
            masses[a].velocity += along * (change * masses[a].inverse);
            masses[b].velocity -= along * (change * masses[b].inverse);
        };
        for floor in &mut self.floors {
            let Mass { velocity, inverse } = &mut masses[floor.place as usize];
            let change = floor.sweep(velocity, &mut rotors[floor.place as usize].rim, beta);
            note(change / *inverse, change);
        }
        for edge in &mut self.edges {
            let Mass { velocity, inverse } = &mut masses[edge.place as usize];
            let change = edge.sweep(velocity, beta);
            note(change / *inverse, change);
        }
        for rule in &mut self.speeds {
            let Mass { velocity, inverse } = &mut masses[rule.place as usize];
            let change = rule.sweep(velocity, beta);
            note(change / *inverse, change);
        }
        #[cfg(not(dim3))]
        for lever in &mut self.levers {
            lever.sweep((masses, rotors), beta, &mut note);
        }
        for part in &mut self.normals {
            let least = part.least_impulse;
            let [a, b] = [part.a as usize, part.b as usize];
            let parting = (masses[a].velocity - masses[b].velocity).dot(part.normal);
            let lack = (part.least - parting) * part.mass;
            let change =
                part.impulse.advance(beta, |it| if it + lack > least { it + lack } else { least });
            note(change, change * (masses[a].inverse + masses[b].inverse));
            apply(masses, [a, b], part.normal, change);
        }
        for tangent in &mut self.tangents {
            let part = &self.normals[tangent.part as usize];
            let (a, b, normal) = (part.a as usize, part.b as usize, part.normal);
            let slip = normal.cross_with(masses[a].velocity - masses[b].velocity)
                - rotors[a].rim.untwisted(normal)
                - rotors[b].rim.untwisted(normal)
                - tangent.speed;
            let most = tangent.friction * part.impulse.value.abs();
            let change = tangent
                .impulse
                .advance(beta, |it| friction_impulse(it - slip * tangent.mass, most));
            note(change.norm(), change.norm() / tangent.mass);
            masses[a].velocity += normal.swirl(change * masses[a].inverse);
            masses[b].velocity -= normal.swirl(change * masses[b].inverse);
            rotors[a].rim -= change * rotors[a].inverse;
            rotors[b].rim -= change * rotors[b].inverse;
        }
        for resistance in &mut self.resistances {
            let part = &self.normals[resistance.part as usize];
            let (rotor, most) =
                (&mut rotors[part.a as usize], resistance.friction * part.impulse.value.abs());
            let lack = (resistance.speed - rotor.rim) * resistance.mass;
            // Rolling and twisting may each use the full limit.
            let resist = |it: Angular| {
                friction_impulse(it.untwisted(part.normal), most)
                    + friction_impulse(it.twist(part.normal), most)
            };
            let change = resistance.impulse.advance(beta, |it| resist(it + lack));
            note(change.norm(), change.norm() * rotor.inverse);
            rotor.rim += change * rotor.inverse;
        }
        self.beta = if size < self.last_size { size / self.last_size } else { 0.0 };
        self.last_size = size;
        largest
    }

    /// Copies the impulses so far into the rows.
    pub fn read_impulses(&mut self) {
        for (row, &part) in self.rows.iter_mut().zip(&self.colouring.places) {
            row.impulse = self.normals[part as usize].impulse.value;
        }
        for tangent in &self.tangents {
            self.rows[tangent.row as usize].friction_impulse = tangent.impulse.value;
        }
        for resistance in &self.resistances {
            self.rows[resistance.row as usize].resistance_impulse = resistance.impulse.value;
        }
    }
}
