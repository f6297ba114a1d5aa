//! Rollback for networked games, with bevy_ggrs. Needs the `ggrs` feature.
//!
//! ```
//! # use bevy::prelude::*;
//! # use bevy_carom::prelude::*;
//! use bevy_ggrs::prelude::*;
//!
//! App::new().add_plugins((MinimalPlugins, GgrsPlugin::<GgrsConfig<u8>>::default(), CaromGgrsPlugin::default()));
//! ```

mod clock;
mod walls;

use bevy_app::prelude::*;
use bevy_ecs::component::Mutable;
use bevy_ecs::entity::{EntityHashMap, MapEntities};
use bevy_ecs::prelude::*;
use bevy_ggrs::prelude::*;
use bevy_ggrs::{
    CloneStrategy, ComponentSnapshotPlugin, GgrsComponentSnapshots, GgrsResourceSnapshots,
    ImmutableComponentSnapshotPlugin, LoadWorld, ResourceSnapshotPlugin, RollbackEntityMap,
};
use bevy_transform::components::Transform;

use crate::box_raycast::{BoxRay, BoxRayHits};
use crate::common::attractor::Attractor;
use crate::common::ball::{Ball, BallPosition, BallVelocity, StuckTo};
use crate::common::ball_state::BallState;
use crate::common::beam::BeamResponse;
use crate::common::drive::{FlipperCoil, LastCoil, MovingWall, WallDrive};

use crate::common::order::SpawnOrder;
use crate::common::pose::LastTurn;

use crate::common::projectile::Projectile;
use crate::common::push::BallPush;

use crate::common::response::{BounceHook, BounceResponse, Breakable, LeastImpact, WallSensor};
use crate::common::settings::{BounceSettings, StepLength};
use crate::common::spin::BallSpin;
use crate::common::surface::{Belt, BounceLayers, BounceMaterial, TouchEvents};

use crate::common::trail::PoseTrail;
use crate::common::walker::{BallWalker, WalkerContacts};
use crate::common::waypoints::Waypoints;
use crate::common::zone::{Captured, Zone, ZoneHook};
use crate::plugins::CaromPlugins;
use crate::sync::breaking::Despawner;
use crate::target_lead::{
    Copied, LeadSolution, TargetLead, TargetMotion, TargetPicker, Targetable, Turret, WatchedMotion,
};

/// Runs Carom in `GgrsSchedule` and rolls back all its state. Add it after `GgrsPlugin`, in place of [`CaromPlugins`].
///
/// Walls, and all entities that Carom itself changes, get bevy_ggrs's `Rollback` component. When Carom despawns an
/// entity, a rollback can bring that entity back with all its components.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct CaromGgrsPlugin;

impl Plugin for CaromGgrsPlugin {
    fn build(&self, app: &mut App) {
        if !app.world().contains_resource::<StepLength>() {
            app.add_plugins(CaromPlugins::new(GgrsSchedule));
        }
        macro_rules! each {
            ($do:ident: $($kind:ty),*) => {$($do::<$kind>(app);)*};
        }
        #[cfg(not(dim3))]
        {
            use crate::common::{
                ground::Ground,
                mechanism::Mechanism,
                portal::{Portal, ScreenWrap},
            };
            use crate::common::{
                rail::{OnRail, Rail},
                surface::CushionHeight,
                tether::Tether,
            };
            each!(mark: Mechanism, Tether, Rail, Ground);
            each!(keep: Mechanism, Tether, Rail, OnRail, Ground, CushionHeight, Portal, ScreenWrap);
            each!(map: Tether, OnRail, Portal);
        }
        each!(mark: Ball, Attractor, Breakable, MovingWall, Waypoints, TargetLead, Targetable, BoxRay);
        each!(keep_resource: BounceSettings, StepLength);
        each!(keep: Transform, Ball, BallPosition, BallVelocity, BallSpin, BallState, StuckTo, Captured, Projectile);
        each!(keep: PoseTrail, BallPush, BounceMaterial, BounceLayers, TouchEvents, Belt, WallSensor);
        each!(keep: MovingWall, WallDrive, FlipperCoil, Waypoints, BounceResponse, Breakable, LeastImpact, BounceHook);
        each!(keep: BallWalker, WalkerContacts, LastCoil, LastTurn);
        each!(keep: Zone, ZoneHook, Attractor, BoxRay, BoxRayHits, BeamResponse);
        each!(keep: TargetLead, LeadSolution, Turret, TargetPicker, Targetable, TargetMotion, WatchedMotion, Copied);
        each!(map: BallState, WalkerContacts, StuckTo, Captured, BoxRay, BoxRayHits, TargetLead, LeadSolution);
        if !app.world().contains_resource::<GgrsComponentSnapshots<SpawnOrder>>() {
            ImmutableComponentSnapshotPlugin::<CloneStrategy<SpawnOrder>>::default().build(app);
        }
        clock::register(app);
        walls::register(app);
        app.insert_resource(Despawner(|world, entity| {
            world.commands().entity(entity).despawn_rollback();
            world.flush();
        }));
    }
}

fn mark<C: Component>(app: &mut App) {
    // This fails only if the game has already registered it, or spawned a `C` before adding the plugin.
    let _ = app.try_register_required_components::<C, Rollback>();
}

/// Rolls back the component `C`. The snapshot plugin is built and not added, so that a game may still
/// add it for the same type.
fn keep<C: Component<Mutability = Mutable> + Clone>(app: &mut App) {
    if !app.world().contains_resource::<GgrsComponentSnapshots<C>>() {
        ComponentSnapshotPlugin::<CloneStrategy<C>>::default().build(app);
    }
}

fn keep_resource<R: Resource<Mutability = Mutable> + Clone>(app: &mut App) {
    if !app.world().contains_resource::<GgrsResourceSnapshots<R>>() {
        ResourceSnapshotPlugin::<CloneStrategy<R>>::default().build(app);
    }
}

/// Remaps the entities that `C` refers to after a rollback. bevy_ggrs's own mapping skips an entity that it has just
/// respawned. Its map pairs each old entity id with the current id, in either order.
fn map<C: Component<Mutability = Mutable> + MapEntities>(app: &mut App) {
    let system = |mut holders: Query<&mut C, With<Rollback>>,
                  living: Query<(), With<Rollback>>,
                  pairs: Res<RollbackEntityMap>| {
        let renamed = pairs.iter().filter(|(a, b)| a != b);
        let mut names: EntityHashMap<Entity> =
            renamed.map(|(a, b)| if living.contains(a) { (b, a) } else { (a, b) }).collect();
        if !names.is_empty() {
            holders.iter_mut().for_each(|mut holder| holder.map_entities(&mut names));
        }
    };
    app.add_systems(LoadWorld, system.in_set(LoadWorldSystems::Mapping).ambiguous_with_all());
}
