//! What is drawn is what is hit.

use bevy::ecs::entity_disabling::Disabled;
use bevy_prototype_lyon::prelude::tess::math::point;
use bevy_prototype_lyon::prelude::*;
use lyon_algorithms::hit_test::hit_test_path;

use crate::prelude::*;

fn filled(builder: ShapeBuilder<tess::path::Builder>, rule: FillRule) -> Shape {
    builder
        .fill(Fill { options: FillOptions::default().with_fill_rule(rule), color: Color::WHITE })
        .build()
}

/// A path that can share a builder with lyon's other shapes.
struct Drawn(ShapePath);

impl Geometry<tess::path::Builder> for Drawn {
    fn add_geometry(&self, builder: &mut tess::path::Builder) {
        builder.extend_from_paths(&[ShapeBuilder::with(&self.0)
            .fill(Color::WHITE)
            .build()
            .path
            .as_slice()]);
    }
}

fn disc(x: f32, radius: f32) -> shapes::Circle {
    shapes::Circle { radius, center: vec2(x, 0.0) }
}

fn with_shape(shape: impl Bundle) -> Sim {
    let mut sim = Sim::new();
    sim.spawn((shape, WallFromShape));
    sim
}

/// Curves, lines, and points on a coarse grid, where sub-paths touch and share edges.
fn scribble(dice: &mut Dice) -> ShapeBuilder<tess::path::Builder> {
    let (mut path, is_coarse) = (ShapePath::new(), dice.bool());
    let spot = |dice: &mut Dice| {
        if is_coarse { dice.point(2.5).round() * 40.0 } else { dice.point(100.0) }
    };
    for _ in 0..dice.u8(1..4) {
        path = path.move_to(spot(dice));
        for _ in 0..dice.u8(2..6) {
            path = match dice.u8(..6) {
                0 => path.quadratic_bezier_to(spot(dice), spot(dice)),
                1 => path.cubic_bezier_to(spot(dice), spot(dice), spot(dice)),
                _ => path.line_to(spot(dice)),
            };
        }
        path = if dice.bool() { path.close() } else { path };
    }
    let mut builder = ShapeBuilder::with(&Drawn(path));
    for _ in 0..dice.u8(..3) {
        let radii = spot(dice).abs().max(Vec2::splat(5.0));
        builder = builder.add(&shapes::Ellipse { radii, center: spot(dice) });
    }
    builder
}

#[test]
fn thousands_of_shapes_are_solid_where_lyon_says_that_they_are() {
    let (mut dice, mut sim, mut counts) = (Dice::new(7), Sim::new(), [0; 2]);
    for round in 0..2000 {
        let rule = [FillRule::EvenOdd, FillRule::NonZero][round % 2];
        let shape = filled(scribble(&mut dice), rule);
        let holds = |at: Vec2| hit_test_path(&point(at.x, at.y), shape.path.iter(), rule, 0.002);
        // A point this near an edge may fall either way.
        let is_clear = |at: &Vec2| {
            (0..8_u8).all(|turn| {
                holds(at + Rot2::degrees(45.0 * f32::from(turn)) * vec2(0.15, 0.0)) == holds(*at)
            })
        };
        let points: Vec<Vec2> = (0..12).map(|_| dice.point(110.0)).filter(is_clear).collect();
        let wanted: Vec<bool> = points.iter().map(|&at| holds(at)).collect();
        let wall = sim.spawn((shape, WallFromShape));
        assert_eq!(are_solid(&mut sim, &points), wanted, "shape {round} at {points:?}");
        assert_eq!(sim.steps(1).take::<InputRejected>(), [], "shape {round}");
        wanted.into_iter().for_each(|is_solid| counts[usize::from(is_solid)] += 1);
        sim.entity(wall).despawn();
    }
    assert!(counts.iter().all(|&count| count > 4000), "{counts:?}");
}

#[test]
fn every_ellipse_and_whole_arc_is_a_wall() {
    let mut dice = Dice::new(1);
    for _ in 0..100 {
        let radii = dice.point(100.0).abs() + 5.0;
        let arc = ShapePath::new().move_to(radii * Vec2::X).arc(
            Vec2::ZERO,
            radii,
            core::f32::consts::TAU,
            0.0,
        );
        for builder in [
            ShapeBuilder::with(&shapes::Ellipse { radii, center: Vec2::ZERO }),
            ShapeBuilder::with(&Drawn(arc)),
        ] {
            let mut sim = with_shape(filled(builder, FillRule::EvenOdd));
            assert_close(
                distance_from(&mut sim, (0.0, 200.0), Vec2::NEG_Y).unwrap(),
                200.0 - radii.y,
                0.02,
            );
        }
    }
}

#[test]
fn overlapping_discs_follow_their_fill_rule_and_stay_round() {
    let two = |second| ShapeBuilder::with(&disc(0.0, 50.0)).add(&second);
    for (rule, is_solid) in [(FillRule::EvenOdd, false), (FillRule::NonZero, true)] {
        let mut sim = with_shape(filled(two(disc(50.0, 50.0)), rule));
        assert_close(distance_from(&mut sim, (200.0, 0.0), Vec2::NEG_X).unwrap(), 100.0, 0.01);
        assert_eq!(are_solid(&mut sim, &[vec2(25.0, 0.0)]), [is_solid]);
        let mut sim = with_shape(filled(two(disc(0.0, 20.0)), rule));
        assert_eq!(are_solid(&mut sim, &[Vec2::ZERO, vec2(30.0, 0.0)]), [is_solid, true]);
    }
    let round = |x: f32| {
        Contour::new(vec2(x - 50.0, 0.0))
            .arc_to(vec2(x + 50.0, 0.0), core::f32::consts::PI)
            .arc_to(vec2(x - 50.0, 0.0), core::f32::consts::PI)
    };
    let wall = Wall::filled(&[round(0.0), round(50.0)], WindingRule::NonZero).unwrap();
    assert!(
        matches!(&wall.shape, WallShape::Path(all) if all.len() == 1 && all[0].points.len() <= 8)
    );
    let mut sim = Sim::new();
    sim.spawn(wall);
    assert_close(distance_from(&mut sim, (-90.0, 120.0), vec2(0.6, -0.8)).unwrap(), 100.0, 1e-3);
}

#[test]
fn boxes_that_touch_both_block_at_any_rotation() {
    for turn in 0..24_u8 {
        let turn = Rot2::degrees(15.0 * f32::from(turn));
        let part = |min: Vec2, max: Vec2| shapes::Polygon {
            points: [min, min.with_x(max.x), max, min.with_y(max.y)].map(|it| turn * it).into(),
            closed: true,
        };
        let tee = ShapeBuilder::with(&part(vec2(-60.0, 0.0), vec2(60.0, 20.0)))
            .add(&part(vec2(-10.0, -80.0), vec2(10.0, 0.0)));
        let mut sim = with_shape(filled(tee, FillRule::EvenOdd));
        for (from, wanted) in [(vec2(0.0, 100.0), 80.0), (vec2(0.0, -100.0), 20.0)] {
            assert_close(distance_from(&mut sim, turn * from, turn * -from).unwrap(), wanted, 1e-3);
        }
    }
}

#[test]
fn solid_stroke_has_its_width_caps_and_joins() {
    let bend = shapes::Polygon {
        points: vec![vec2(-100.0, 0.0), Vec2::ZERO, vec2(0.0, -100.0)],
        closed: false,
    };
    let half = core::f32::consts::FRAC_1_SQRT_2;
    for (cap, join, past_end, past_corner) in [
        (LineCap::Butt, LineJoin::Miter, 0.0, 10.0 / half),
        (LineCap::Round, LineJoin::Round, 10.0, 10.0),
        (LineCap::Square, LineJoin::Bevel, 10.0, 10.0 * half),
    ] {
        let options =
            StrokeOptions::default().with_line_width(20.0).with_line_cap(cap).with_line_join(join);
        let mut sim = with_shape((
            ShapeBuilder::with(&bend).stroke(Stroke { options, color: Color::WHITE }).build(),
            SolidStroke,
        ));
        assert_close(distance_from(&mut sim, (-50.0, 50.0), Vec2::NEG_Y).unwrap(), 40.0, 1e-3);
        assert_close(
            distance_from(&mut sim, (-150.0, 0.0), Vec2::X).unwrap(),
            50.0 - past_end,
            1e-3,
        );
        assert_close(
            distance_from(&mut sim, Vec2::splat(50.0 * half), Vec2::NEG_ONE).unwrap(),
            50.0 - past_corner,
            1e-3,
        );
    }
}

#[test]
fn shape_is_followed_while_disabled_and_survives_a_new_wall() {
    let (mut sim, round) =
        (Sim::new(), |radius| filled(ShapeBuilder::with(&disc(0.0, radius)), FillRule::EvenOdd));
    let wall = sim.spawn((round(50.0), WallFromShape, Disabled));
    for radius in [50.0, 70.0] {
        sim.steps(3).entity(wall).remove::<Disabled>();
        assert_close(
            distance_from(sim.steps(1), (100.0, 0.0), Vec2::NEG_X).unwrap(),
            100.0 - radius,
            0.01,
        );
        sim.entity(wall).insert((Disabled, round(70.0)));
    }
    sim.entity(wall).remove::<Disabled>();
    sim.steps(2).entity(wall).insert(Wall::default().hitbox());
    assert_close(distance_from(sim.steps(1), (100.0, 0.0), Vec2::NEG_X).unwrap(), 30.0, 0.01);
    assert!(sim.get::<Wall>(wall).is_hitbox);
}

#[test]
fn random_tiles_are_solid_just_where_they_are_filled() {
    let (mut dice, mut sim) = (Dice::new(3), Sim::new());
    let cells: Vec<(IVec2, bool)> =
        (0..1600).map(|it| (ivec2(it % 40, it / 40) - 20, dice.f32() < 0.55)).collect();
    sim.spawn(Wall::tiles(cells.iter().filter(|it| it.1).map(|it| it.0), Vec2::splat(8.0)));
    let (middles, wanted): (Vec<_>, Vec<_>) =
        cells.iter().map(|it| ((it.0.as_vec2() + 0.5) * 8.0, it.1)).unzip();
    assert_eq!(are_solid(&mut sim, &middles), wanted);
    // A ray sees only the faces that are turned towards it, so this finds a hole that is inside out.
    for row in cells.windows(2).filter(|it| !it[0].1 && it[1].1 && it[0].0.y == it[1].0.y) {
        assert_close(
            distance_from(&mut sim, (row[0].0.as_vec2() + 0.5) * 8.0, Vec2::X).unwrap(),
            4.0,
            1e-4,
        );
    }
}

#[test]
fn clipped_mitre_is_cut_square_where_lyon_cuts_it() {
    // A point of 22.6° is 5.1 half widths long. Past twice its limit, lyon cuts it at that limit.
    let vee = shapes::Polygon {
        points: vec![vec2(-200.0, 40.0), Vec2::ZERO, vec2(-200.0, -40.0)],
        closed: false,
    };
    let options = StrokeOptions::default()
        .with_line_width(20.0)
        .with_line_join(LineJoin::MiterClip)
        .with_miter_limit(2.0);
    let mut sim = with_shape((
        ShapeBuilder::with(&vee).stroke(Stroke { options, color: Color::WHITE }).build(),
        SolidStroke,
    ));
    for y in [0.0, 5.0] {
        assert_close(distance_from(&mut sim, (100.0, y), Vec2::NEG_X).unwrap(), 80.0, 1e-3);
    }
}
