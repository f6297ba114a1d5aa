//! Reporting bad input, once.

use std::sync::{Mutex, MutexGuard, PoisonError};

use bevy_app::prelude::*;
use bevy_ecs::prelude::*;
use bevy_platform::collections::HashMap;
use bevy_reflect::Reflect;
use carom_sim::fault::Fault;

use super::order::SpawnOrder;
use crate::dimension::IS_3D;

/// Carom found a bad value, and ignores the wall, ball or other part that has it until you fix it. The fault is also
/// logged as an error.
///
/// The event is sent once for each fault, as a message and to observers of the entity.
#[derive(Message, EntityEvent, Clone, Copy, Debug, PartialEq, Reflect)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
#[cfg_attr(not(dim3), type_path = "bevy_carom")]
#[cfg_attr(dim3, type_path = "bevy_carom3d")]
#[non_exhaustive]
pub struct InputRejected {
    /// The entity with the bad value. It is [`Entity::PLACEHOLDER`] for the settings, or for a query that named no
    /// entity.
    pub entity: Entity,
    /// What is wrong.
    pub fault: Fault,
}

/// The part of an entity that is at fault.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Part {
    Settings,
    Wall,
    Drive,
    Hook,
    Response,
    Portal,
    Loop,
    Attractor,
    Mechanism,
    Inertia,
    Tether,
    Rail,
    Shape,
    Ball,
    Ray,
    Waypoints,
    Gun,
    Picker,
    Target,
    Query,
}

impl Part {
    const ALL: [Self; 20] = [
        Self::Settings,
        Self::Wall,
        Self::Drive,
        Self::Hook,
        Self::Response,
        Self::Portal,
        Self::Loop,
        Self::Attractor,
        Self::Mechanism,
        Self::Inertia,
        Self::Tether,
        Self::Rail,
        Self::Shape,
        Self::Ball,
        Self::Ray,
        Self::Waypoints,
        Self::Gun,
        Self::Picker,
        Self::Target,
        Self::Query,
    ];

    fn name(self) -> &'static str {
        match self {
            Self::Settings => "BounceSettings",
            Self::Wall => "wall",
            Self::Drive => "WallDrive",
            Self::Hook => "hook",
            Self::Response => "BounceResponse",
            Self::Portal => "Portal",
            Self::Loop => "portal or zone",
            Self::Attractor => "Attractor",
            Self::Mechanism | Self::Inertia => "Mechanism",
            Self::Tether => "Tether",
            Self::Rail => "OnRail",
            Self::Shape if IS_3D => "wall from the mesh",
            Self::Shape => "Shape",
            Self::Ball => "ball",
            Self::Ray => "BoxRay",
            Self::Waypoints => "Waypoints",
            Self::Gun => "TargetLead",
            Self::Picker => "TargetPicker",
            Self::Target => "target",
            Self::Query => "query",
        }
    }
}

#[derive(Default)]
struct Book {
    /// Each known fault, and whether it was seen again since its part was last swept.
    known: HashMap<(Entity, Part), (Fault, bool)>,
    unannounced: Vec<(Part, Entity, Fault)>,
}

/// Collects fault reports from any thread, even from read-only system parameters.
#[derive(Resource, Default)]
pub(crate) struct Faults(Mutex<Book>);

impl Faults {
    fn book(&self) -> MutexGuard<'_, Book> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Returns the value, or reports the fault and returns `None`.
    #[inline]
    pub fn pass<T>(&self, entity: Entity, part: Part, checked: Result<T, Fault>) -> Option<T> {
        checked.map_err(|fault| self.report(entity, part, fault)).ok()
    }

    #[cold]
    pub fn report(&self, entity: Entity, part: Part, fault: Fault) {
        let mut book = self.book();
        // A bad `Transform` is one fault, however many of the entity's parts find it.
        let has_it =
            |part: Part| book.known.get(&(entity, part)).is_some_and(|known| known.0 == fault);
        let is_new = !Part::ALL.into_iter().any(has_it);
        book.known.insert((entity, part), (fault, true));
        if is_new {
            book.unannounced.push((part, entity, fault));
        }
    }

    pub fn forget(&self, entity: Entity, part: Part) {
        let mut book = self.book();
        if !book.known.is_empty() {
            book.known.remove(&(entity, part));
        }
    }

    /// For a part that is checked on every run: forgets the faults that were not seen again.
    pub fn sweep(&self, part: Part) {
        self.book().known.retain(|key, (_, seen)| key.1 != part || core::mem::take(seen));
    }
}

pub(crate) fn register(app: &mut App) {
    app.init_resource::<Faults>().add_message::<InputRejected>();
    // A query may run only in fixed steps, so many frames can pass without its fault being seen again.
    let forget_old_queries = |faults: Res<Faults>, mut frames: Local<u8>| {
        *frames = frames.wrapping_add(1);
        if *frames == 0 {
            faults.sweep(Part::Query);
        }
    };
    app.add_systems(Last, (forget_old_queries, announce).chain().ambiguous_with_all());
}

pub(crate) fn announce(world: &mut World) {
    let mut fresh = core::mem::take(&mut world.resource::<Faults>().book().unannounced);
    fresh
        .sort_by_key(|&(part, entity, _)| (part, world.get::<SpawnOrder>(entity).copied(), entity));
    for (part, entity, fault) in fresh {
        let subject = match world.get::<Name>(entity) {
            _ if entity == Entity::PLACEHOLDER => format!("a {}", part.name()),
            Some(name) => format!("the {} of {entity} ({name})", part.name()),
            None => format!("the {} of {entity}", part.name()),
        };
        log::error!("{subject} is left out: {fault}");
        let rejected = InputRejected { entity, fault };
        world.write_message(rejected);
        world.trigger(rejected);
    }
}
