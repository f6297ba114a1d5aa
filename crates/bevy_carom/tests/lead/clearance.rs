//! What a shot must keep clear of.

use crate::*;

fn marble() -> Gun {
    Gun::new(100.0).with_bullet(Ball::new(1.0))
}

#[test]
fn barrel_that_reaches_into_or_through_a_wall_is_blocked() {
    for wall in [Wall::rectangle(40.0, 400.0), segment((-20.0, -200.0), (-20.0, 200.0))] {
        let mut sim = alone();
        sim.spawn((wall, at(32.0, 0.0)));
        let target = sim.mark((300.0, 0.0), (0.0, 0.0));
        assert_eq!(
            reason(sim.solve(marble().with_barrel(20.0).with_banks(0), target)),
            NoInterceptReason::Blocked
        );
    }
}

#[test]
fn gun_that_asks_for_a_bank_passes_over_the_straight_shot() {
    let mut sim = alone();
    sim.spawn((floor(), at(0.0, -41.0)));
    let target = sim.mark((60.0, 0.0), (0.0, 0.0));
    assert_shot(sim.solve(marble().with_least_banks(1), target), 1.0, (60.0, -80.0));
    assert!(sim.solve(marble().with_least_banks(2), target).is_err());
}

#[test]
fn gun_that_avoids_balls_banks_round_one_that_will_be_in_the_way() {
    let gun = marble().with_banks(1).avoiding_balls();
    for (velocity, time, wanted) in [(100.0, 0.6, (100.0, 0.0)), (-100.0, 1.0, (60.0, -80.0))] {
        let mut sim = Sim::new();
        sim.spawn((segment((-99.0, 0.0), (99.0, 0.0)), at(0.0, -41.0)));
        // Coming down, it is at (30, 0) after 0.3 s, as the straight shot would be.
        sim.ball(Ball::new(3.0).solid(), (30.0, 15.0), (0.0, velocity / 2.0));
        let target = sim.mark((60.0, 0.0), (0.0, 0.0));
        assert_shot(sim.solve(gun, target), time, wanted);
    }
}

#[test]
fn gun_that_avoids_its_shooter_does_not_bank_back_through_it() {
    for (gun, time, wanted) in
        [(marble(), 1.0, (100.0, 0.0)), (marble().avoiding_shooter(), 1.3, (-38.4615, -92.3077))]
    {
        let mut sim = Sim::new();
        sim.spawn(segment((26.0, -9.0), (26.0, 9.0)));
        sim.spawn((floor(), at(0.0, -61.0)));
        let target = sim.mark((-50.0, 0.0), (0.0, 0.0));
        let shooter =
            sim.spawn((Ball::new(5.0).solid(), TargetLead::new(target, gun.with_least_banks(1))));
        assert_shot(sim.steps(2).shot(shooter), time, wanted);
    }
}
