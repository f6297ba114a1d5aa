//! Registers types for reflection, which is how Bevy's scenes and inspectors find them.

use bevy_app::App;
use bevy_reflect::GetTypeRegistration;

/// This is not a default feature, because many games turn those off by habit, and their saves would then lose data.
const HAS_SCENES: bool = option_env!("CAROM_NO_SCENES").is_none();

pub(crate) trait SaveInScenes {
    /// Registers `T`, unless the game is built without scenes. The linker can then drop its reflection code.
    fn save_in_scenes<T: GetTypeRegistration>(&mut self) -> &mut Self;
}

impl SaveInScenes for App {
    fn save_in_scenes<T: GetTypeRegistration>(&mut self) -> &mut Self {
        if HAS_SCENES { self.register_type::<T>() } else { self }
    }
}
