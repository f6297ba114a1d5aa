//! Every query against the model, in random levels whose walls move and despawn.

use bevy::math::DVec2;

use crate::model::{Line, Model, Touch};
use crate::*;

/// The radians by which the normal of arcs that stand in for an ellipse may stray.
const NORMAL_FIT: f64 = 1.0e-3;

/// Where a level is, and how large.
#[derive(Clone, Copy, Debug)]
struct Site {
    middle: Vec2,
    scale: f32,
}

impl Site {
    fn point(self, dice: &mut Dice) -> Vec2 {
        self.middle + dice.point(150.0) * self.scale
    }

    fn pose(self, dice: &mut Dice) -> Transform {
        let stretch = vec2(dice.range(0.6, 1.5), dice.range(0.6, 1.5));
        let scale =
            [Vec2::ONE, vec2(-1.0, 1.0), stretch, stretch * vec2(1.0, -1.0)][dice.usize(..4)];
        Transform {
            translation: self.point(dice).extend(0.0),
            rotation: if dice.bool() { dice.rotation() } else { Quat::IDENTITY },
            scale: (scale * self.scale).extend(1.0),
        }
    }

    /// The fit of an ellipse, and a few roundings of a coordinate.
    fn tolerance(self) -> f64 {
        f64::from(2.0e-3 * self.scale + 4.0 * f32::EPSILON * self.middle.length())
    }

    fn line(self, dice: &mut Dice, models: &[Model], thick: bool) -> (Cast, Line) {
        loop {
            let (from, to) = (self.point(dice), self.point(dice));
            let radius = if thick { dice.range(0.5, 15.0) * self.scale } else { 0.0 };
            let (origin, way) = (from.as_dvec2(), to.as_dvec2() - from.as_dvec2());
            let line =
                Line { origin, way: way.normalize(), length: way.length(), radius: radius.into() };
            let is_clear = |model: &Model| {
                model.distance(origin) > line.radius + 9.0 * self.tolerance()
                    && !(thick && model.holds(origin))
            };
            if models.iter().all(is_clear) {
                return (Cast::between(from, to).with_radius(radius), line);
            }
        }
    }
}

/// Asks `check` many times of each level. It may call one case in fifty too near a tie to judge.
fn in_levels(
    seed: u64,
    one_way_too: bool,
    check: impl Fn(&WallQuery, &[Model], Site, &mut Dice) -> bool,
) {
    let sites = [(Vec2::ZERO, 1.0), (Vec2::ZERO, 0.01), (vec2(6000.0, -9000.0), 1.0)];
    let (mut dice, mut asked, mut unjudged) = (Dice::new(seed), 0, 0);
    for (middle, scale) in sites.repeat(4) {
        let (site, mut sim, mut models) = (Site { middle, scale }, alone(), Vec::new());
        for _ in 0..4 {
            while models.len() < 12 {
                let mut model = Model::random(&mut dice, one_way_too);
                model.entity = sim.spawn((model.wall.clone(), site.pose(&mut dice)));
                if dice.u8(..4) == 0 {
                    sim.entity(model.entity).insert(MovingWall::default());
                }
                models.push(model);
            }
            sim.steps(1);
            models.iter_mut().for_each(|model| model.place(sim.get(model.entity)));
            sim.query(|walls| {
                asked += 25;
                unjudged += (0..25).filter(|_| !check(walls, &models, site, &mut dice)).count();
            });
            for _ in 0..3 {
                sim.entity(models.remove(dice.usize(..models.len())).entity).despawn();
                let moved = models[dice.usize(..models.len())].entity;
                sim.entity(moved).insert(site.pose(&mut dice));
            }
        }
        assert_eq!(sim.take::<InputRejected>(), []);
    }
    assert!(50 * unjudged <= asked, "{unjudged} of {asked} were not judged");
}

fn touches(models: &[Model], line: &Line) -> Vec<(Entity, Touch)> {
    let touch = |model: &Model| Some((model.entity, model.first_touch(line)?));
    let mut touches: Vec<_> = models.iter().filter_map(touch).collect();
    touches.sort_by(|a, b| a.1.distance.total_cmp(&b.1.distance));
    touches
}

fn agree(a: &[(Entity, Touch)], b: &[(Entity, Touch)], within: f64, radius: f64) -> bool {
    a.len() == b.len()
        && a.iter().zip(b).all(|((one, a), (other, b))| {
            one == other
                && (a.distance - b.distance).abs() <= within
                && a.point.distance(b.point) <= within + radius * NORMAL_FIT
                && a.normal.distance(b.normal) <= 5.0 * NORMAL_FIT
        })
}

/// Panics unless the hits are the model's. False if they are not, but the model's own answer
/// changes as much when the line is moved aside by a quarter of the tolerance.
#[track_caller]
fn judge(
    found: &[RayHit],
    line: &Line,
    site: Site,
    model: impl Fn(&Line) -> Vec<(Entity, Touch)>,
) -> bool {
    let touch = |hit: &RayHit| Touch {
        distance: hit.distance.into(),
        point: hit.point.as_dvec2(),
        normal: hit.normal.as_dvec2(),
    };
    let found: Vec<_> = found.iter().map(|hit| (hit.entity, touch(hit))).collect();
    let (wanted, within) = (model(line), site.tolerance());
    if agree(&found, &wanted, within, line.radius) {
        return true;
    }
    let is_touchy = [-0.25, 0.25].into_iter().any(|side| {
        let aside = Line { origin: line.origin + line.way.perp() * side * within, ..*line };
        !agree(&model(&aside), &wanted, within, line.radius)
    });
    assert!(is_touchy, "{site:?} {line:?}\n found {found:?}\nwanted {wanted:?}");
    false
}

fn first(models: &[Model], line: &Line) -> Vec<(Entity, Touch)> {
    touches(models, line).into_iter().take(1).collect()
}

fn check_casts(seed: u64, thick: bool) {
    in_levels(seed, !thick, |walls, models, site, dice| {
        let (cast, line) = site.line(dice, models, thick);
        let (all, nearest) = (walls.all_hits(cast, default()), walls.nearest_hit(cast, default()));
        assert_eq!(walls.is_clear(cast, default()), all.is_empty());
        judge(&all, &line, site, |line| touches(models, line))
            && judge(nearest.as_slice(), &line, site, |line| first(models, line))
    });
}

#[test]
fn thin_rays_hit_what_the_model_does() {
    check_casts(10, false);
}

#[test]
fn thick_rays_hit_what_the_model_does() {
    check_casts(11, true);
}

#[test]
fn rays_leave_solids_where_the_model_does() {
    in_levels(12, false, |walls, models, site, dice| {
        let (cast, line) = site.line(dice, models, false);
        walls.all_hits(cast.with_exits().with_inside(), default()).into_iter().all(|mut hit| {
            let model = models.iter().find(|model| model.entity == hit.entity).unwrap();
            assert_eq!(hit.began_inside, model.holds(line.origin));
            let exit = hit.exit.unwrap();
            let onward = Line { length: 999.0 * f64::from(site.scale), ..line };
            (hit.distance, hit.point, hit.normal) = (exit.distance, exit.point, -exit.normal);
            judge(&[hit], &onward, site, |line| {
                let touch = model.first_exit(line).or_else(|| model.first_touch(line));
                touch.map(|touch| (model.entity, touch)).into_iter().collect()
            })
        })
    });
}

#[test]
fn thick_rays_leave_walls_where_they_first_stand_clear() {
    in_levels(13, false, |walls, models, site, dice| {
        let (cast, line) = site.line(dice, models, true);
        for hit in walls.all_hits(cast.with_exits(), default()) {
            let model = models.iter().find(|model| model.entity == hit.entity).unwrap();
            let centre = |distance: f32| line.origin + line.way * f64::from(distance);
            let gap =
                |at: DVec2| if model.holds(at) { 0.0 } else { model.distance(at) } - line.radius;
            let out = hit.exit.unwrap().distance;
            assert!(out > hit.distance && gap(centre(out)).abs() <= site.tolerance(), "{hit:?}");
            for share in 1..10 {
                let between = hit.distance.lerp(out, 0.1 * share as f32);
                assert!(gap(centre(between)) <= site.tolerance(), "{hit:?}");
            }
        }
        true
    });
}

fn check_beams(seed: u64, thick: bool) {
    in_levels(seed, !thick, |walls, models, site, dice| {
        let (cast, mut line) = site.line(dice, models, thick);
        let (path, mut travelled) = (walls.beam(cast, 99, default()), 0.0);
        // Leg by leg, since round mirrors magnify any difference.
        for (rank, end) in path.branches[0].iter().skip(1).enumerate() {
            let mut hit = path.hits.get(rank).copied();
            hit.iter_mut().for_each(|hit| hit.distance -= travelled as f32);
            if !judge(hit.as_slice(), &line, site, |line| first(models, line)) {
                return false;
            }
            let flown = hit.map_or(line.length, |hit| hit.distance.into());
            let reached = line.origin + line.way * flown;
            assert!(reached.distance(end.as_dvec2()) <= site.tolerance());
            let Some(hit) = hit else { break };
            // The model must start clear of the wall that it leaves.
            let way = line.way.reflect(hit.normal.as_dvec2().normalize());
            let skipped = 0.4 * site.tolerance() / way.dot(hit.normal.as_dvec2());
            let next = path.hits.get(rank + 1).map_or(f32::INFINITY, |next| next.distance);
            travelled += flown + skipped;
            if f64::from(next) < travelled || skipped > f64::from(site.scale) {
                return false;
            }
            let length = (line.length - flown - skipped).max(0.0);
            line = Line { origin: reached + way * skipped, way, length, ..line };
        }
        true
    });
}

#[test]
fn thin_beams_reflect_as_the_model_does() {
    check_beams(14, false);
}

#[test]
fn thick_beams_reflect_as_the_model_does() {
    check_beams(15, true);
}

#[test]
fn points_and_circles_overlap_what_the_model_does() {
    in_levels(16, true, |walls, models, site, dice| {
        let centre = site.point(dice);
        let radius = dice.range(-20.0, 60.0).max(0.0) * site.scale;
        let gap = |model: &Model| model.distance(centre.as_dvec2()) - f64::from(radius);
        let overlaps = |model: &&Model| model.holds(centre.as_dvec2()) || gap(model) <= 0.0;
        let wanted: Vec<_> = models.iter().filter(overlaps).map(|model| model.entity).collect();
        let is_plain = models.iter().all(|model| gap(model).abs() > site.tolerance());
        assert!(!is_plain || walls.in_circle(centre, radius, default()) == wanted);
        is_plain
    });
}

#[test]
fn boxes_overlap_what_the_model_does() {
    in_levels(17, true, |walls, models, site, dice| {
        let (centre, axis) = (site.point(dice), dice.direction());
        let size = vec2(dice.range(2.0, 120.0), dice.range(2.0, 120.0)) * site.scale;
        let place = Isometry2d::new(centre, Rot2::from_sin_cos(axis.y, axis.x));
        let found = walls.in_box(place, size, default());
        for model in models {
            let outside = |point: DVec2| {
                let local = (point - centre.as_dvec2()).rotate(axis.with_y(-axis.y).as_dvec2());
                (local.abs() - 0.5 * size.as_dvec2()).max_element()
            };
            let gap = model.samples().map(outside).fold(f64::INFINITY, f64::min);
            if gap < -site.tolerance() || model.holds(centre.as_dvec2()) {
                assert!(found.contains(&model.entity));
            } else if gap > f64::from(site.scale) {
                assert!(!found.contains(&model.entity));
            }
        }
        true
    });
}

#[test]
fn nearest_point_is_the_models() {
    in_levels(18, true, |walls, models, site, dice| {
        let point = site.middle + (site.point(dice) - site.middle) * dice.range(0.0, 3.0);
        let hit = walls.nearest_point(point, f32::INFINITY, default()).unwrap();
        let distances = models.iter().map(|model| model.distance(point.as_dvec2()));
        let (least, within) = (distances.fold(f64::INFINITY, f64::min), site.tolerance());
        let model = models.iter().find(|model| model.entity == hit.entity).unwrap();
        assert_close(hit.distance, least as f32, within as f32);
        assert_near(hit.point + hit.normal * hit.distance, point, within as f32);
        assert!(model.distance(hit.point.as_dvec2()) <= within);
        assert!(least < within || hit.began_inside == model.holds(point.as_dvec2()));
        least >= within
    });
}
