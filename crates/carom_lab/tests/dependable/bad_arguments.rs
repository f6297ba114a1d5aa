//! Bad values in each number that a query takes.

use crate::prelude::*;

/// Asks a question of a busy world once for each bad value in each of the `usual` numbers, and
/// checks that every point of each answer is finite.
fn spoil_each<const N: usize>(usual: [f32; N], ask: impl Fn(&mut Sim, [f32; N]) -> Vec<Vec2>) {
    let mut sim = busy_game(5);
    sim.steps(30).world_mut().resource_mut::<BounceSettings>().budget = 512;
    assert!(!ask(&mut sim, usual).is_empty());
    for (rank, bad) in (0..N).flat_map(|rank| BAD.map(|bad| (rank, bad))) {
        let mut numbers = usual;
        numbers[rank] = bad;
        let points = ask(&mut sim, numbers);
        assert!(points.iter().all(|point| point.is_finite()), "{numbers:?}");
        assert!(!bad.is_nan() || points.is_empty(), "{numbers:?} has an answer");
    }
}

fn everything() -> CastFilter<'static> {
    CastFilter::default().with_balls().with_sensors()
}

#[test]
fn casts_give_finite_answers_or_none() {
    spoil_each([10.0, 20.0, 5000.0, 2.0], |sim, [x, y, length, radius]| {
        sim.ask(move |walls: WallQuery| {
            let from = vec2(x, y);
            let casts = [Cast::ray(from, Dir2::X, length), Cast::between(from, vec2(length, 3.0))];
            let mut points = Vec::new();
            for cast in casts.map(|cast| cast.with_radius(radius).with_exits().with_inside()) {
                let beam = walls.beam(cast, 8, everything());
                let hits = walls.all_hits(cast, everything()).into_iter().chain(beam.hits);
                for hit in hits.chain(walls.nearest_hit(cast, everything())) {
                    points.extend([hit.point, hit.normal * hit.distance]);
                    points.extend(hit.exit.map(|exit| exit.point));
                }
                points.extend(beam.branches.concat());
            }
            points
        })
    });
}

#[test]
fn overlaps_give_finite_answers_or_none() {
    spoil_each([10.0, 20.0, 900.0], |sim, [x, y, reach]| {
        sim.ask(move |walls: WallQuery| {
            let center = vec2(x, y);
            let mut found = walls.in_circle(center, reach, everything());
            found.extend(walls.in_box(center, Vec2::splat(reach), everything()));
            let nearest = walls.nearest_point(center, reach, everything());
            let points = nearest.into_iter().flat_map(|hit| [hit.point, hit.normal]);
            points.chain(found.iter().map(|_| center)).collect::<Vec<_>>()
        })
    });
}

#[test]
fn previews_give_finite_paths_or_a_fault() {
    spoil_each(
        [10.0, 20.0, 300.0, 4.0, 0.9, 0.5],
        |sim, [x, y, speed, radius, bounce, seconds]| {
            sim.ask(move |paths: PathPreview| {
                let preview = Preview::imagined(Ball::new(radius), vec2(x, y), vec2(speed, 50.0))
                    .with_material(BounceMaterial::new(bounce));
                let paths = paths.predict(preview, seconds).into_iter().flat_map(|it| it.paths);
                paths.flat_map(|path| Vec::from_iter(path.lines()).concat()).collect::<Vec<_>>()
            })
        },
    );
}

#[test]
fn shots_give_finite_aims_or_none() {
    let usual = [10.0, 5.0, 600.0, 150.0, 40.0, 3.0];
    for banks in [None, Some(1)] {
        spoil_each(usual, |sim, [from, drift, speed, to, pace, pull]| {
            sim.ask(move |lead: LeadQuery| {
                let mut gun = Gun::new(speed).inheriting_velocity().with_budget(20_000);
                gun.banks = banks;
                let shooter = Shooter::moving(vec2(from, 20.0), vec2(drift, 0.0));
                let motion = TargetMotion::new(vec2(pace, 0.0)).with_acceleration(vec2(0.0, pull));
                let shot = lead.solve_at(shooter, &gun, vec2(to, 90.0), motion);
                let aim = shot.map_or_else(|miss| miss.best_effort, Some).into_iter();
                aim.flat_map(|aim| [aim.point, aim.velocity, Vec2::splat(aim.time)])
                    .collect::<Vec<_>>()
            })
        });
    }
}
