//! Makes doctests of the Rust in the manual.

macro_rules! pages {
    ($($name:ident: $path:literal,)*) => {$(
        #[doc = include_str!(concat!("../../../", $path))]
        mod $name {}
    )*};
}

pages! {
    readme: "README.md",
    box_raycast: "docs/box_raycast.md",
    maps: "docs/maps.md",
    mathematics: "docs/mathematics.md",
    moving_walls: "docs/moving_walls.md",
    mechanisms: "docs/mechanisms.md",
    previews: "docs/previews.md",
    projectiles: "docs/projectiles.md",
    recipes: "docs/recipes.md",
    saving: "docs/saving.md",
    space: "docs/3d.md",
    spin: "docs/spin.md",
    target_lead: "docs/target_lead.md",
    tutorial: "docs/tutorial.md",
    wall_bounce: "docs/wall_bounce.md",
    walls: "docs/walls.md",
    zones: "docs/zones.md",
}
