use bevy::ecs::schedule::ScheduleLabel;
use bevy::state::app::StatesPlugin;

use crate::prelude::*;

fn runner(sim: &mut Sim) -> Entity {
    sim.ball(Ball::new(1.0), (0.0, 0.0), (64.0, 0.0))
}

#[test]
fn paused_slowed_and_retimed_clocks_only_change_how_far_a_ball_has_come() {
    let mut sim = Sim::new().frames_per_second(64.0);
    let ball = runner(&mut sim);
    sim.world_mut().resource_mut::<Time<Virtual>>().pause();
    assert_eq!(sim.steps(10).position(ball).x, 0.0);
    sim.world_mut().resource_mut::<Time<Virtual>>().unpause();
    sim.world_mut().resource_mut::<Time<Virtual>>().set_relative_speed(0.25);
    assert_eq!(sim.steps(40).position(ball).x, 10.0);
    let mut sim = sim.hz(16.0);
    assert_eq!(sim.steps(32).position(ball).x, 18.0);
}

#[test]
fn custom_schedule_takes_a_step_each_time_that_it_runs() {
    #[derive(ScheduleLabel, Clone, Debug, PartialEq, Eq, Hash)]
    struct Turn;

    let mut app = App::new();
    app.add_plugins(CaromPlugins::new(Turn))
        .insert_resource(BounceSettings::default().with_timestep(0.5));
    let mut sim = Sim(app);
    let ball = runner(&mut sim);
    let ahead = sim.ask(move |ahead: PathPreview| {
        ahead.predict(Preview::of(ball), 0.7).unwrap().paths[0].position
    });
    sim.steps(3);
    (0..2).for_each(|_| sim.world_mut().run_schedule(Turn));
    assert_eq!((sim.position(ball), ahead), (vec2(64.0, 0.0), vec2(64.0, 0.0)));
}

#[test]
fn state_can_switch_the_step_off_and_despawn_its_walls() {
    #[derive(States, Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
    enum Screen {
        #[default]
        Playing,
        Menu,
    }

    let mut sim = Sim::with((CaromPlugins::default(), StatesPlugin));
    sim.init_state::<Screen>()
        .configure_sets(FixedPostUpdate, CaromSystems::Step.run_if(in_state(Screen::Playing)));
    let ball = runner(&mut sim);
    sim.spawn((Wall::circle(1.0), at(9.0, 0.0), DespawnOnExit(Screen::Playing)));
    sim.steps(4).world_mut().resource_mut::<NextState<Screen>>().set(Screen::Menu);
    assert_eq!(sim.steps(9).position(ball).x, 4.0);
    sim.world_mut().resource_mut::<NextState<Screen>>().set(Screen::Playing);
    assert_eq!(sim.steps(16).position(ball).x, 20.0);
}

#[test]
fn two_apps_in_one_process_do_not_disturb_each_other() {
    let alone = busy::hash_world(busy_game(10).steps(200).world_mut());
    let (mut first, mut other) = (busy_game(10), busy_game(30));
    for _ in 0..200 {
        first.steps(1);
        other.steps(2);
    }
    assert_eq!(busy::hash_world(first.world_mut()), alone);
}
