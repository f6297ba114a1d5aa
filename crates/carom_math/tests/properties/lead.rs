use crate::kit::{Case, Space, assert_at, assert_near};
use crate::kit::{first_closing, for_cases, for_hits_and_misses};
use bevy_math::{Vec2, Vec3, dvec3, vec2};
use carom_math::{Meeting, NoMeeting, lead, lead_falling, lead_in_time};

fn from_origin(speed: f32, target: Vec2, velocity: Vec2) -> Result<Meeting<Vec2>, NoMeeting> {
    lead(Vec2::ZERO, speed, target, velocity)
}

#[test]
fn meeting_is_the_earliest_that_a_search_finds() {
    fn check<V: Space>(case: &mut Case) -> bool {
        let [muzzle, target, velocity] = [(); 3].map(|()| case.vector::<V>(100.0));
        let speed = case.range(1.0, 150.0);
        let target_at = |time: f64| target.exact() + velocity.exact() * time;
        let range_at = |time| target_at(time).distance(muzzle.exact());
        let shot = lead(muzzle, speed, target, velocity);

        let Some(time) = first_closing(|time| range_at(time) - f64::from(speed) * time) else {
            let nearing = range_at(1e-7) < range_at(0.0);
            assert_eq!(shot, Err(if nearing { NoMeeting::PassesBy } else { NoMeeting::Outrun }));
            return false;
        };
        let meeting = shot.unwrap();
        assert_near(meeting.time, time, 0.0);
        assert_near(meeting.velocity.exact().length(), speed.into(), 0.0);
        assert_at(meeting.point, target_at(time), 100.0);
        assert_at(meeting.point, muzzle.exact() + meeting.velocity.exact() * time, 100.0);
        true
    }
    for_hits_and_misses(check::<Vec2>);
    for_hits_and_misses(check::<Vec3>);
}

#[test]
fn bullet_meets_its_target_after_the_chosen_time() {
    fn check<V: Space>(case: &mut Case) {
        let [muzzle, target, velocity] = [(); 3].map(|()| case.vector::<V>(100.0));
        let time = case.range(0.01, 10.0);
        let meeting = lead_in_time(muzzle, time, target, velocity).unwrap();
        assert_eq!(meeting.time, time);
        for (from, velocity) in [(muzzle, meeting.velocity), (target, velocity)] {
            assert_at(meeting.point, from.exact() + velocity.exact() * f64::from(time), 100.0);
        }
    }
    for_cases(check::<Vec2>);
    for_cases(check::<Vec3>);
}

#[test]
fn equal_speeds_meet_halfway_if_the_target_is_nearing() {
    let target = vec2(60.0, 0.0);
    let meeting = from_origin(5.0, target, vec2(-3.0, 4.0)).unwrap();
    assert_eq!((meeting.time, meeting.point), (10.0, vec2(30.0, 40.0)));
    assert_eq!(from_origin(5.0, target, vec2(0.0, 5.0)), Err(NoMeeting::Outrun));
    assert_eq!(from_origin(5.0, target, vec2(3.0, 4.0)), Err(NoMeeting::Outrun));
}

#[test]
fn bullet_faster_by_one_bit_catches_up() {
    let speed = 300_f32.next_up();
    let meeting = from_origin(speed, vec2(100.0, 0.0), vec2(300.0, 0.0)).unwrap();
    assert_near(meeting.time, 100.0 / f64::from(speed - 300.0), 0.0);
}

#[test]
fn slow_bullet_takes_the_earlier_of_two_meetings() {
    assert_eq!(from_origin(1.0, vec2(12.0, 0.0), vec2(-3.0, 0.0)).unwrap().time, 3.0);
}

#[test]
fn meetings_in_the_past_are_no_shot() {
    assert_eq!(from_origin(1.0, vec2(12.0, 0.0), vec2(3.0, 0.0)), Err(NoMeeting::Outrun));
}

#[test]
fn slowest_bullet_that_can_meet_does() {
    let (target, velocity) = (vec2(25.0, 0.0), vec2(-4.0, 3.0));
    assert_eq!(from_origin(3.0, target, velocity).unwrap().velocity, vec2(0.0, 3.0));
    assert_eq!(from_origin(3_f32.next_down(), target, velocity), Err(NoMeeting::PassesBy));
}

#[test]
fn target_on_the_muzzle_is_met_at_once() {
    let (at, velocity) = (vec2(3.0, 4.0), vec2(900.0, 0.0));
    for shot in [lead(at, 1.0, at, velocity), lead_in_time(at, 0.0, at, velocity)] {
        let meeting = shot.unwrap();
        assert_eq!((meeting.time, meeting.point, meeting.velocity), (0.0, at, Vec2::ZERO));
    }
}

#[test]
fn bullet_of_no_speed_meets_only_a_target_that_comes_to_it() {
    let target = vec2(6.0, 8.0);
    assert_eq!(from_origin(0.0, target, vec2(-3.0, -4.0)).unwrap().time, 2.0);
    assert_eq!(from_origin(0.0, target, Vec2::ZERO), Err(NoMeeting::Outrun));
}

#[test]
fn shot_is_the_same_at_any_scale() {
    for scale in [1e-30, 1e-3, 1e30] {
        let meeting = from_origin(5.0 * scale, vec2(8.0 * scale, 0.0), vec2(0.0, 3.0 * scale));
        assert_at(meeting.unwrap().point, dvec3(8.0, 6.0, 0.0) * f64::from(scale), 0.0);
    }
}

#[test]
fn answer_too_large_for_f32_is_an_error() {
    assert_eq!(from_origin(1e-30, vec2(1e30, 0.0), Vec2::ZERO), Err(NoMeeting::Overflow));
    assert_eq!(lead_in_time(Vec2::ZERO, 0.0, Vec2::X, Vec2::Y), Err(NoMeeting::Overflow));
}

#[test]
fn negative_speed_or_time_is_invalid() {
    assert_eq!(from_origin(-1.0, Vec2::X, Vec2::ZERO), Err(NoMeeting::InvalidInput));
    assert_eq!(lead_in_time(Vec2::ZERO, -1.0, Vec2::X, Vec2::Y), Err(NoMeeting::InvalidInput));
}

#[test]
fn falling_shots_are_the_first_and_last_that_a_scan_finds_and_both_arrive() {
    fn check<V: Space>(case: &mut Case) -> bool {
        let [muzzle, target, velocity, gravity] =
            [100.0, 100.0, 20.0, 30.0].map(|extent| case.vector::<V>(extent));
        let speed = case.range(1.0, 100.0);
        let needed = |time: f64| {
            (target.exact() - muzzle.exact()) / time + velocity.exact()
                - gravity.exact() * time / 2.0
        };
        let scan = (0..2000).map(|rank| 1.0e-3 * libm::pow(1.008, rank.into()));
        let reached: Vec<f64> = scan.filter(|&time| needed(time).length() < speed.into()).collect();
        let Ok([low, high]) = lead_falling(muzzle, speed, gravity, target, velocity) else {
            assert_eq!(reached, [0.0; 0]);
            return false;
        };
        assert!(
            reached
                .iter()
                .all(|&time| (0.9999 * low.time..1.0001 * high.time).contains(&(time as f32)))
        );
        for shot in [low, high] {
            assert_near(shot.velocity.exact().length(), speed.into(), 0.0);
            assert_at(shot.velocity, needed(shot.time.into()), 1000.0);
        }
        true
    }
    for_hits_and_misses(check::<Vec2>);
    for_hits_and_misses(check::<Vec3>);
    assert_eq!(
        lead_falling(Vec3::ZERO, 1.0, Vec3::NAN, Vec3::X, Vec3::ZERO),
        Err(NoMeeting::InvalidInput)
    );
}
