//! Registers types for reflection, which is how Bevy's scenes and inspectors find them.

use bevy_app::App;
use bevy_reflect::GetTypeRegistration;

pub(crate) trait SaveInScenes {
    /// Registers `T`, unless the `scenes` feature is off. The linker can then drop its reflection code.
    fn save_in_scenes<T: GetTypeRegistration>(&mut self) -> &mut Self;
}

impl SaveInScenes for App {
    fn save_in_scenes<T: GetTypeRegistration>(&mut self) -> &mut Self {
        if cfg!(feature = "scenes") { self.register_type::<T>() } else { self }
    }
}
