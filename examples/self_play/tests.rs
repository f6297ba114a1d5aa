//! Every example, played with no window. They share one program, because linking is slow.
#![allow(dead_code, reason = "no example's `main` is called")]

mod harness;
#[cfg(feature = "3d")]
mod space;

#[path = "../arena/main.rs"]
mod arena;
#[path = "../bounce_lines.rs"]
mod bounce_lines;
#[path = "../breakout/main.rs"]
mod breakout;
#[path = "../fruit.rs"]
mod fruit;
#[path = "../golf/main.rs"]
mod golf;
#[path = "../lasers/main.rs"]
mod lasers;
#[path = "../pinball/main.rs"]
mod pinball;
#[path = "../pool/main.rs"]
mod pool;
#[path = "../roll/main.rs"]
mod roll;
#[path = "../swarm.rs"]
mod swarm;
#[path = "../tanks/main.rs"]
mod tanks;
#[path = "../tower_defence/main.rs"]
mod tower_defence;
#[path = "../triangle.rs"]
mod triangle;

use bevy::prelude::*;
use bevy_carom::drives::FlipperCoil;
use bevy_carom::prelude::*;
use bevy_carom::walls::Ground;
use carom_examples::*;
use harness::{begin, load, play_ten_minutes, run};

/// A ball that drains flies on for the rest of that step, at up to 1300 units a second.
fn with_drain(table: Rect) -> Rect {
    Rect { min: table.min - 1300.0 / 64.0 * Vec2::Y, ..table }
}

/// Likewise into a pocket, whose mouth is as deep as a cushion.
fn pool_table() -> Rect {
    pool::table::CLOTH.inflate(20.0 + pool::rules::TOP_SPEED / 64.0)
}

fn despawn_balls(app: &mut App) {
    let world = app.world_mut();
    for ball in world.query_filtered::<Entity, With<Ball>>().iter(world).collect::<Vec<_>>() {
        world.despawn(ball);
    }
}

#[test]
fn arena_plays_itself_for_ten_minutes() {
    play_ten_minutes(arena::GAME, begin(arena::GAME, FIELD));
}

#[test]
fn bounce_lines_plays_itself_for_ten_minutes() {
    play_ten_minutes(bounce_lines::GAME, begin(bounce_lines::GAME, with_drain(FIELD)));
}

#[test]
fn breakout_plays_itself_for_ten_minutes() {
    play_ten_minutes(breakout::GAME, begin(breakout::GAME, with_drain(breakout::rules::COURT)));
}

#[test]
fn fruit_plays_itself_for_ten_minutes() {
    play_ten_minutes(fruit::GAME, begin(fruit::GAME, fruit::JAR));
}

#[test]
fn golf_plays_itself_for_ten_minutes() {
    play_ten_minutes(golf::GAME, begin(golf::GAME, FIELD));
}

#[test]
fn tanks_plays_itself_for_ten_minutes() {
    play_ten_minutes(tanks::GAME, begin(tanks::GAME, FIELD.inflate(-30.0)));
}

#[test]
fn lasers_plays_itself_for_ten_minutes() {
    play_ten_minutes(lasers::GAME, begin(lasers::GAME, FIELD));
}

#[test]
fn pinball_plays_itself_for_ten_minutes() {
    play_ten_minutes(pinball::GAME, begin(pinball::GAME, with_drain(pinball::table::TABLE)));
}

#[test]
fn pool_plays_itself_for_ten_minutes() {
    play_ten_minutes(pool::GAME, begin(pool::GAME, pool_table()));
}

#[test]
fn roll_plays_itself_for_ten_minutes() {
    play_ten_minutes(roll::GAME, begin(roll::GAME, FIELD));
}

#[test]
fn roll_can_be_played_to_its_flag_with_every_coin() {
    let mut app = begin(roll::GAME, FIELD);
    (roll::GAME.demo)(&mut app);
    run(&mut app, 40);
    assert!(matches!(app.world().resource::<Phase>(), Phase::Over(_)));
    assert_eq!(app.world().resource::<Score>().0, 7 + 10);
}

#[test]
fn swarm_plays_itself_for_ten_minutes() {
    let mut app = begin(swarm::GAME, FIELD);
    app.insert_resource(swarm::Population(100));
    play_ten_minutes(swarm::GAME, app);
}

#[test]
fn tower_defence_plays_itself_for_ten_minutes() {
    play_ten_minutes(tower_defence::GAME, begin(tower_defence::GAME, FIELD));
}

#[test]
fn a_tank_that_rams_the_walls_banks_no_bullet_out_of_the_arena() {
    let mut app = begin(arena::GAME, FIELD);
    let ram = |tank: Single<(&mut arena::rules::Tank, &mut TargetLead)>, mut dice: ResMut<Dice>| {
        let (mut tank, mut lead) = tank.into_inner();
        (tank.throttle, tank.shields, lead.gun.banks) = (dice.direction(), 9, Some(1));
    };
    app.add_systems(FixedPreUpdate, ram.run_if(every(4.0)));
    run(&mut app, 60);
    assert!(app.world().resource::<Score>().0 > 0);
}

#[test]
fn a_raised_flipper_cradles_the_ball() {
    use pinball::table::{Flipper, TABLE};
    for side in [-1.0, 1.0] {
        let mut app = begin(pinball::GAME, TABLE);
        let world = app.world_mut();
        world.query::<&mut FlipperCoil>().iter_mut(world).for_each(|mut it| it.is_held = true);
        let ball = world.spawn(pinball::rules::ball(vec2(side * 110.0, -192.0))).id();
        run(&mut app, 15);
        let state = app.world().get::<BallState>(ball).expect("it has not drained");
        assert!(state.is_at_rest());
        assert!(state.supports().any(|wall| app.world().entity(wall).contains::<Flipper>()));
    }
}

#[test]
fn the_pool_computer_banks_out_of_a_snooker() {
    use pool::table::{Suit, ball};
    let mut app = begin(pool::GAME, pool_table());
    despawn_balls(&mut app);
    let world = app.world_mut();
    let cue = world.spawn(ball(Suit::Cue, vec2(-200.0, 0.0))).id();
    // Two amber balls hide every coral one.
    for y in [-13.5, 13.5] {
        world.spawn(ball(Suit::Amber, vec2(-160.0, y)));
    }
    for y in [-60.0, 0.0, 60.0] {
        world.spawn(ball(Suit::Coral, vec2(100.0, y)));
    }
    world.spawn(ball(Suit::Violet, vec2(450.0, 0.0)));
    world.resource_mut::<pool::rules::Turn>().player = Suit::Coral;

    #[derive(Resource, Default)]
    struct Struck(Vec<Option<Suit>>);
    world.init_resource::<Struck>();
    world.entity_mut(cue).observe(
        |hit: On<Bounced>, suits: Query<&Suit>, mut struck: ResMut<Struck>| {
            struck.0.push(suits.get(hit.other).ok().copied());
        },
    );
    run(&mut app, 6);
    let struck = &app.world().resource::<Struck>().0;
    assert_eq!(struck[0], None, "a cushion comes first");
    assert_eq!(struck.iter().flatten().next(), Some(&Suit::Coral));
}

#[test]
fn towers_hit_when_they_lead_and_mostly_miss_when_they_do_not() {
    use tower_defence::rules::{Battle, Build, Tower};
    let [leading, not_leading] = [true, false].map(|leads| {
        let mut app = begin(tower_defence::GAME, FIELD);
        app.world_mut().resource_mut::<Battle>().leads = leads;
        app.world_mut().write_message(Build(Tower::Gun, vec2(-475.0, -25.0)));
        run(&mut app, 15);
        let battle = app.world().resource::<Battle>();
        (battle.hits, battle.misses)
    });
    assert!(leading.0 >= 5 && leading.1 == 0, "hits and misses with leading: {leading:?}");
    assert!(not_leading.1 > not_leading.0, "hits and misses without: {not_leading:?}");
}

#[test]
fn the_triangles_line_always_ends_on_the_hypotenuse() {
    let mut app = begin(triangle::GAME, FIELD);
    triangle::GAME.play_itself(&mut app);
    let check =
        |figure: Res<triangle::Figure>, ray: Single<&BoxRayHits>, mut score: ResMut<Score>| {
            let (Vec2 { x: c2, y: c1 }, (sin, cos)) = (figure.legs, ops::sin_cos(figure.angle));
            let hit = ray.first().unwrap_or_else(|| panic!("no hit at {} radians", figure.angle));
            assert!((hit.distance - c1 / (sin + c1 / c2 * cos)).abs() < 0.01);
            score.0 += 1;
        };
    app.add_systems(FixedLast, check);
    run(&mut app, 60);
    assert_eq!(app.world().resource::<Score>().0, 60 * 64, "every step was checked");
}

#[test]
fn a_bad_level_names_its_file_line_and_cause_and_the_app_lives() {
    let cases = [
        (
            breakout::GAME,
            "breakout.level.ron",
            "(levels: [[\n\"111\",\n\"1x1\",\n]])",
            ":3:",
            "'x' is no brick",
        ),
        (arena::GAME, "arena.level.ron", "(\nball: (radius: -1),\n)", ":2:", "radius"),
    ];
    for (game, file, text, line, cause) in cases {
        let folder = std::path::Path::new(env!("CARGO_TARGET_TMPDIR"));
        std::fs::write(folder.join(file), text).unwrap();
        let mut app = load(game, FIELD, folder);
        run(&mut app, 1);
        let Phase::BadLevel(error) = app.world().resource::<Phase>() else {
            panic!("{file} loaded")
        };
        assert!(error.contains(&format!("{file}{line}")) && error.contains(cause), "{error}");
        assert_eq!(error.lines().count(), 1, "it must fit the window");
    }
}

#[test]
fn pool_calls_each_foul_and_hands_the_cue_ball_over() {
    use pool::rules::{Stage, Turn};
    use pool::table::{Suit, ball};
    for (aim, power, foul) in [
        (Vec2::NEG_X, 0.1, Some("no ball was struck")),
        (Vec2::Y, 0.5, Some("the wrong ball was struck first")),
        (Vec2::X, 0.1, Some("no ball reached a cushion")),
        (vec2(100.0, -270.0), 0.4, Some("the cue ball went down")),
        (Vec2::X, 0.5, None),
    ] {
        let mut app = begin(pool::GAME, pool_table());
        despawn_balls(&mut app);
        let world = app.world_mut();
        for (suit, x, y) in [
            (Suit::Cue, -100.0, 0.0),
            (Suit::Amber, -60.0, 0.0),
            (Suit::Coral, -100.0, 60.0),
            (Suit::Violet, 300.0, 200.0),
        ] {
            world.spawn(ball(suit, vec2(x, y)));
        }
        let mut turn = world.resource_mut::<Turn>();
        (turn.stroke.aim, turn.stroke.power, turn.stage) =
            (Dir2::new(aim).unwrap(), power, Stage::Striking);
        app.insert_resource(bevy::time::TimeUpdateStrategy::FixedTimesteps(1));
        while app.world().resource::<Turn>().player == Suit::Amber {
            app.update();
        }
        let turn = app.world().resource::<Turn>();
        assert_eq!((turn.foul, turn.stage == Stage::InHand), (foul, foul.is_some()));
    }
}

#[test]
fn every_pinball_plunge_scores_before_it_drains() {
    for tenths in 1..=10_u8 {
        let mut app = begin(pinball::GAME, with_drain(pinball::table::TABLE));
        let pull = move |mut plunger: Single<&mut pinball::table::Plunger>, time: Res<Time>| {
            plunger.is_held = (1.0..1.0 + 0.11 * f32::from(tenths)).contains(&time.elapsed_secs());
        };
        run(app.add_systems(FixedPreUpdate, pull), 12);
        assert!(app.world().resource::<Score>().0 >= 50, "a pull of {tenths} tenths");
    }
}

#[test]
fn pinball_ramp_carries_a_fast_ball_and_gives_back_a_slow_one_and_the_hole_kicks_out() {
    for (start, speed, points) in [
        (vec2(-100.0, -60.0), 800.0, 1000),
        (vec2(-100.0, -60.0), 300.0, 0),
        (pinball::table::HOLE, 0.0, 500),
    ] {
        let mut app = begin(pinball::GAME, with_drain(pinball::table::TABLE));
        run(&mut app, 1);
        let ball = (pinball::rules::ball(start), BallVelocity(Vec2::Y * speed));
        let ball = app.world_mut().spawn(ball).id();
        run(&mut app, 2);
        assert_eq!(app.world().resource::<Score>().0 / 500 * 500, points);
        assert_ne!(app.world().get::<BounceLayers>(ball), Some(&pinball::table::ON_RAMP));
        assert!(app.world().get::<Captured>(ball).is_none());
    }
}

#[test]
fn the_golf_cup_takes_a_slow_ball_and_lips_a_fast_one() {
    for (speed, hole) in [(200.0, 1), (500.0, 0)] {
        let mut app = begin(golf::GAME, FIELD);
        run(&mut app, 1);
        let world = app.world_mut();
        let mut cups = world.query_filtered::<&Transform, With<golf::rules::Cup>>();
        let cup = cups.single(world).unwrap().translation.xy();
        let ball = world.query_filtered::<Entity, With<Ball>>().single(world).unwrap();
        world
            .entity_mut(ball)
            .insert((at(cup + vec2(30.0, 0.0), 0), BallVelocity(vec2(-speed, 0.0))));
        app.insert_resource(bevy::time::TimeUpdateStrategy::FixedTimesteps(16)).update();
        assert_eq!(app.world().resource::<golf::rules::Round>().hole, hole);
        // Drag alone would leave 457.
        assert!(app.world().get::<BallVelocity>(ball).is_none_or(|it| it.0.length() < 0.7 * speed));
    }
}

#[test]
fn two_fruits_of_a_kind_become_one_of_the_next() {
    let mut app = begin(fruit::GAME, fruit::JAR);
    for height in [-270.0, -200.0] {
        app.world_mut().spawn(fruit::fruit(0, 16.0, vec2(0.0, height)));
    }
    run(&mut app, 4);
    let world = app.world_mut();
    let (ball, position) = world.query::<(&Ball, &BallPosition)>().single(world).unwrap();
    assert_eq!(ball.radius, 22.0);
    assert!((position.0.y - (fruit::JAR.min.y + 22.0)).abs() < 0.1, "{position:?}");
}

#[test]
fn shells_dig_through_earth() {
    let mut app = begin(tanks::GAME, FIELD);
    let is_earth = |app: &mut App| {
        let world = app.world_mut();
        world.query::<&Ground>().single(world).unwrap().contains(vec2(20.0, 200.0))
    };
    run(&mut app, 1);
    assert!(is_earth(&mut app));
    let fire = |mut tank: Single<&mut tanks::rules::Tank>| {
        (tank.aim, tank.fires) = (vec2(20.0, 200.0).normalize(), true);
    };
    run(app.add_systems(FixedPreUpdate, fire), 3);
    assert!(!is_earth(&mut app));
}
