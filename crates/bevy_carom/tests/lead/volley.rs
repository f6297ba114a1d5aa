//! Ten thousand random shots, fired as solved.

use crate::random::Site;
use crate::track::Track;
use crate::*;

/// The longest flight and the longest delay, in steps.
const FLIGHT: usize = 160;
const DELAY: usize = 32;
const GUNS: usize = 500;

#[derive(Debug)]
enum Quarry {
    Ball(Entity),
    Told(Vec2, TargetMotion),
    /// From the first point through the rest, at a speed.
    Walker(Vec<Vec2>, f32),
}

impl Quarry {
    fn spawn(sim: &mut Sim, site: Site, dice: &mut Dice) -> (Entity, Self) {
        let (start, velocity) = (site.point(dice), dice.point(300.0) * site.scale);
        let place = at(start.x, start.y);
        match dice.u8(..6) {
            0 => {
                let pull = dice.point(200.0) * site.scale * f32::from(dice.u8(..2));
                let motion = TargetMotion::new(velocity).with_acceleration(pull);
                (sim.spawn((motion, place)), Self::Told(start, motion))
            }
            1 => {
                let mut points = vec![start];
                points.extend((0..3).map(|_| site.point(dice)));
                let mut route = Waypoints::new(points[1..].to_vec(), 2.0 * velocity.length());
                route.moves_entity = false;
                (sim.spawn((route, place)), Self::Walker(points, 2.0 * velocity.length()))
            }
            _ => {
                let ball = Ball::new(dice.range(2.0, 12.0) * site.scale)
                    .with_gravity_scale(dice.u8(..2).into())
                    .with_drag(dice.range(-300.0, 200.0).max(0.0) * site.scale);
                let material = BounceMaterial::new(dice.range(-0.2, 1.5).clamp(0.0, 1.0));
                let ball = sim.spawn((ball, material, BallVelocity(velocity), place));
                (ball, Self::Ball(ball))
            }
        }
    }

    fn at(&self, time: f32, track: Option<&Track>) -> Vec2 {
        match self {
            Self::Ball(_) => track.unwrap().at(time.into()),
            Self::Told(start, motion) => {
                start + (motion.velocity + 0.5 * motion.acceleration * time) * time
            }
            Self::Walker(points, speed) => {
                let mut left = speed * time;
                for ends in points.windows(2) {
                    if left < ends[0].distance(ends[1]) {
                        return ends[0].move_towards(ends[1], left);
                    }
                    left -= ends[0].distance(ends[1]);
                }
                points[points.len() - 1]
            }
        }
    }
}

#[derive(Debug)]
struct Duel {
    gun: Gun,
    shooter: Shooter,
    quarry: Quarry,
    shot: Shot,
}

fn random_gun(site: Site, dice: &mut Dice) -> Gun {
    let mut gun = site.gun(dice).with_max_time(FLIGHT as f32 * DT);
    gun.delay = if dice.bool() { DT * dice.usize(..DELAY) as f32 } else { 0.0 };
    gun.arc = if dice.u8(..4) == 0 { ShotArc::High } else { ShotArc::Low };
    gun.banks = (dice.u8(..4) == 0).then(|| dice.u32(..3));
    gun.max_range = (dice.u8(..8) == 0).then_some(400.0 * site.scale);
    if dice.u8(..8) == 0 {
        gun.pace = GunPace::FlightTime(dice.range(0.2, 2.0));
    }
    if gun.banks.is_none() {
        gun.bullet_layers = BounceLayers::new(0, 0);
    } else if dice.u8(..4) == 0 {
        gun.bullet_material = BounceMaterial::new(0.8);
    }
    gun
}

impl Duel {
    /// The first time, on a fine scan, by which the target has crossed the ring of all bullets.
    /// `None` too for guns whose bullets form no ring: the planted shots cover those.
    fn scan(&self, site: Site, track: Option<&Track>) -> Option<f32> {
        let Self { gun, shooter, .. } = self;
        let (pull, drag) = (site.gravity * gun.bullet.gravity_scale, gun.bullet.drag);
        let is_ring = drag == 0.0 || (pull == Vec2::ZERO && !gun.inherits_velocity);
        let is_free = gun.banks.is_none() && gun.arc == ShotArc::Low;
        let (GunPace::Speed(speed), true) = (gun.pace, is_ring && is_free) else { return None };
        let origin = shooter.position + shooter.velocity * gun.delay;
        let carried = if gun.inherits_velocity { shooter.velocity } else { Vec2::ZERO };
        let gap = |flown: f32| {
            let target = self.quarry.at(gun.delay + flown, track);
            let centre = origin + (carried + 0.5 * pull * flown) * flown;
            let reach = gun.barrel + (speed - 0.5 * drag * flown) * flown;
            (target.distance(centre) - reach, target.distance(origin))
        };
        let (side, margin) = (gap(0.0).0.signum(), 2.0 * site.tolerance(3.0));
        let times = (1..2 * FLIGHT).map(|half| 0.5 * DT * half as f32);
        let mut in_range = true;
        let crossed = times.take_while(|flown| drag * flown < speed).find(|&flown| {
            let (gap, range) = gap(flown);
            let was_in_range = core::mem::replace(
                &mut in_range,
                gun.max_range.is_none_or(|most| range < 0.95 * most),
            );
            in_range &= was_in_range || gap * side > 0.0;
            gap * side < -margin
        })?;
        in_range.then_some(gun.delay + crossed)
    }
}

/// Solves a level's guns in one step, fires them, and returns how many shots and scans it checked.
fn fight(number: usize) -> (usize, usize) {
    let (site, mut dice) = (Site::numbered(number), Dice::new(100 + number as u64));
    let mut sim = site.level(&mut dice, number % 2 == 1, true);
    let quarries: Vec<_> = (0..GUNS).map(|_| Quarry::spawn(&mut sim, site, &mut dice)).collect();
    // By now some balls slide, and some rest.
    sim.steps(dice.usize(..150));
    let mut arm = |(target, quarry): (Entity, Quarry)| {
        let gun = random_gun(site, &mut dice);
        let shooter = Shooter::moving(site.point(&mut dice), dice.point(100.0) * site.scale);
        let place = at(shooter.position.x, shooter.position.y);
        let aim = (TargetLead::new(target, gun), TargetMotion::new(shooter.velocity), place);
        (sim.spawn(aim), gun, shooter, quarry)
    };
    let armed: Vec<_> = quarries.into_iter().map(&mut arm).collect();
    sim.steps(1);
    let mut duels = Vec::new();
    for (entity, gun, shooter, quarry) in armed {
        duels.push(Duel { gun, shooter, quarry, shot: sim.shot(entity) });
        sim.entity(entity).despawn();
    }

    // A bullet waits for its delay as a ball that nothing moves.
    let idle = (Ball::new(0.0).with_gravity_scale(0.0), BounceLayers::new(0, 0));
    let mut balls: Vec<Entity> = duels.iter().map(|_| sim.spawn(idle)).collect();
    let mut due: Vec<_> = duels
        .iter()
        .zip(&balls)
        .filter_map(|(duel, &ball)| Some((ball, duel.gun, duel.shot.ok()?)))
        .collect();
    let mut now = 0.0;
    sim.add_systems(FixedUpdate, move |mut commands: Commands| {
        for (ball, gun, shot) in due.extract_if(.., |(.., shot)| shot.delay <= now) {
            commands.entity(ball).insert(gun.fire(&shot));
        }
        now += DT;
    });
    balls.extend(duels.iter().filter_map(|duel| match duel.quarry {
        Quarry::Ball(ball) => Some(ball),
        _ => None,
    }));
    let tracks = track::record(&mut sim, &balls, FLIGHT + DELAY + 1);
    let (mut targets, mut fired, mut scanned) = (tracks[GUNS..].iter(), 0, 0);
    for (duel, bullet) in duels.iter().zip(&tracks) {
        let track = matches!(duel.quarry, Quarry::Ball(_)).then(|| targets.next().unwrap());
        let seen = duel.scan(site, track);
        let Ok(shot) = duel.shot else {
            assert_eq!(seen, None, "level {number}: {duel:?}");
            scanned += 1;
            continue;
        };
        assert!(seen.is_none_or(|seen| shot.time <= seen), "level {number}: {seen:?} {duel:?}");
        let (time, within) = (f64::from(shot.time), site.tolerance(shot.time));
        // In the step in which it is fired, the track has no knot at the muzzle.
        let flown = shot.time - shot.delay;
        let pull = site.gravity * duel.gun.bullet.gravity_scale
            - duel.gun.bullet.drag * shot.bullet_velocity.normalize_or_zero();
        let early = shot.muzzle + (shot.bullet_velocity + 0.5 * pull * flown) * flown;
        let arrival = if flown < DT { early } else { bullet.at(time) };
        let (quarry, radius) = (duel.quarry.at(shot.time, track), duel.gun.bullet.radius);
        let misses = [arrival, quarry].map(|at| at.distance(shot.point));
        assert!(misses[0] <= within, "level {number}: {misses:?} {duel:?}");
        // A wall may leave the bullet's centre no room where the target's is. The two still touch.
        if misses[1] > within {
            let beside =
                move |walls: WallQuery| walls.nearest_point(quarry, radius + within, default());
            let size = match duel.quarry {
                Quarry::Ball(ball) => sim.get::<Ball>(ball).radius,
                _ => 0.0,
            };
            let is_excused = duel.gun.banks.is_some() && sim.ask(beside).is_some();
            assert!(
                is_excused && misses[1] <= radius + size + within,
                "level {number}: {misses:?} {duel:?}"
            );
        }
        let banks = bullet.bounces.iter().filter(|&&bounce| bounce < time - 1.0e-4).count();
        assert_eq!(banks, shot.banks as usize, "level {number}: {duel:?}");
        assert!(shot.banks <= duel.gun.banks.unwrap_or(0));
        fired += 1;
    }
    assert_eq!(sim.take::<InputRejected>(), []);
    (fired, scanned)
}

#[test]
fn ten_thousand_shots_meet_their_targets_when_and_where_they_said() {
    let (mut levels, mut fired, mut refused) = (0, 0, 0);
    while fired < 10_000 {
        let (hits, misses) = fight(levels);
        (levels, fired, refused) = (levels + 1, fired + hits, refused + misses);
        assert!(hits > GUNS / 2);
    }
    assert!(refused > 1000);
}
