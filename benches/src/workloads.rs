//! Every workload, in the order of the tables.

mod accuracy;
mod bricks;
mod flight;
mod foresight;
mod memory;
mod outlines;
mod piles;
mod rays;
pub mod scaling;
mod space;
mod still_walls;
mod turrets;
mod zones;

use crate::options::Options;
use crate::report::Report;

const SPEED: &str = "Speed";
const HARD_CASES: &str = "Hard cases";
const PILES: &str = "Piles";
const SPACE: &str = "3D";
const NO_PEER: &str = "With no peer";

pub type Workload = fn(&Options, &mut Report);

pub const WORKLOADS: &[(&str, Workload)] = &[
    ("swarm", flight::swarm),
    ("swarm-small", flight::small_swarm),
    ("bullets", flight::bullets),
    ("rolling", flight::rolling),
    ("gas", flight::gas),
    ("battle", flight::battle),
    ("rays", rays::nearest_hit),
    ("ray-box", rays::one_box),
    ("heap", flight::heap),
    ("resting", flight::resting),
    ("gravity", flight::gravity),
    ("huge-ball", flight::huge_ball),
    ("mixed-walls", flight::mixed_walls),
    ("turning-walls", flight::turning_walls),
    ("pendulums", flight::pendulums),
    ("spinners", flight::spinners),
    ("chain", flight::chain),
    ("piles", piles::beside_peers),
    ("terrain-3d", space::ghosts),
    ("gas-3d", space::gas),
    ("heap-3d", space::heap),
    ("rays-3d", space::rays),
    ("grenade-3d", space::grenade),
    ("index-3d", space::indexing),
    ("pile-scaling", piles::ten_times),
    ("threads", piles::on_two_threads),
    ("sleepers", piles::beside_sleepers),
    ("bricks", bricks::run),
    ("many-rays", rays::many_at_once),
    ("ball-rays", rays::among_balls),
    ("turrets", turrets::straight_targets),
    ("ball-turrets", turrets::ball_targets),
    ("clear-lines", turrets::clear_lines),
    ("still-walls", still_walls::run),
    ("large-mover", still_walls::large_mover),
    ("zones", zones::run),
    ("load", outlines::load),
    ("dig", outlines::dig),
    ("scaling", scaling::run),
    ("preview", foresight::preview),
    ("bank", foresight::bank_shot),
    ("memory", memory::run),
    ("energy", accuracy::drop_energy),
    ("position", accuracy::position),
    ("tunnelling", accuracy::tunnelling),
    ("seams", accuracy::seams),
    ("ropes", accuracy::ropes),
];
