//! Choosing a target.

use crate::*;

fn mark(sim: &mut Sim, place: (f32, f32), velocity: (f32, f32), mark: Targetable) -> Entity {
    let target = sim.mark(place, velocity);
    sim.entity(target).insert(mark).id()
}

fn picker(sim: &mut Sim, picker: TargetPicker) -> Entity {
    sim.spawn((TargetLead::unaimed(100.0), picker))
}

fn chosen(sim: &Sim, gun: Entity) -> Option<Entity> {
    sim.get::<TargetLead>(gun).target
}

#[test]
fn picker_takes_the_nearest_the_soonest_or_the_highest_score_in_range() {
    let mut sim = alone();
    let plain = Targetable::default();
    let nearest = mark(&mut sim, (100.0, 0.0), (50.0, 0.0), plain.with_score(f32::NAN));
    let soonest = mark(&mut sim, (0.0, 200.0), (0.0, -100.0), plain);
    let prized = mark(&mut sim, (-300.0, 0.0), (0.0, 0.0), plain.with_score(5.0));
    mark(&mut sim, (301.0, 0.0), (-900.0, 0.0), plain.with_score(9.0));
    sim.mark((10.0, 0.0), (0.0, 0.0));
    let cases = [
        (TargetChoice::Nearest, nearest, 2.0),
        (TargetChoice::SoonestHit, soonest, 1.0),
        (TargetChoice::HighestScore, prized, 3.0),
    ];
    for (choice, wanted, time) in cases {
        let gun = picker(&mut sim, TargetPicker::new(choice, 300.0));
        assert_eq!(chosen(sim.steps(1), gun), Some(wanted));
        assert_close(sim.shot(gun).unwrap().time, time, 1.0e-5);
    }
}

#[test]
fn picker_prefers_what_it_can_hit_and_keeps_to_its_layers() {
    let mut sim = alone();
    let plain = Targetable::default();
    mark(&mut sim, (10.0, 0.0), (0.0, 0.0), plain.in_layers(0b10));
    let fleeing = mark(&mut sim, (20.0, 0.0), (500.0, 0.0), plain);
    let still = mark(&mut sim, (90.0, 0.0), (0.0, 0.0), plain);
    let gun = picker(&mut sim, TargetPicker::default().in_layers(0b01));
    sim.entity(gun).insert(plain);
    assert_eq!(chosen(sim.steps(1), gun), Some(still));
    sim.entity(still).despawn();
    assert_eq!(chosen(sim.steps(1), gun), Some(fleeing));
    sim.entity(fleeing).despawn();
    assert_eq!(chosen(sim.steps(1), gun), None);
    assert_eq!(reason(sim.shot(gun)), NoInterceptReason::NoTarget);
}

#[test]
fn tie_goes_to_the_first_spawned() {
    let mut sim = alone();
    let places = [(0.0, 50.0), (-50.0, 0.0), (50.0, 0.0), (0.0, -50.0)];
    let tied = places.map(|place| mark(&mut sim, place, (0.0, 0.0), default()));
    for choice in [TargetChoice::Nearest, TargetChoice::SoonestHit, TargetChoice::HighestScore] {
        let gun = picker(&mut sim, TargetPicker::new(choice, 99.0));
        assert_eq!(chosen(sim.steps(1), gun), Some(tied[0]));
    }
}

#[test]
fn nearest_of_a_crowd_is_the_one_that_a_full_search_finds() {
    let (mut sim, mut dice) = (alone(), Dice::new(4));
    let places: Vec<Vec2> = (0..300).map(|_| dice.point(1000.0)).collect();
    let crowd: Vec<_> =
        places.iter().map(|&place| mark(&mut sim, place.into(), (0.0, 0.0), default())).collect();
    let guns: Vec<_> = (0..200)
        .map(|_| {
            let (from, range) = (dice.point(1200.0), dice.range(10.0, 300.0));
            let gun = picker(&mut sim, TargetPicker::new(TargetChoice::Nearest, range));
            (sim.entity(gun).insert(at(from.x, from.y)).id(), from, range)
        })
        .collect();
    sim.steps(1);
    for (gun, from, range) in guns {
        let distances = places.iter().map(|place| place.distance(from)).zip(&crowd);
        let nearest = distances.filter(|it| it.0 <= range).min_by(|a, b| a.0.total_cmp(&b.0));
        assert_eq!(chosen(&sim, gun), nearest.map(|it| *it.1));
    }
}
