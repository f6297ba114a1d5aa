//! An engine and its tuning, written as `engine[,key=value]...`.

#[derive(Clone, Copy, PartialEq)]
pub enum Engine {
    Carom,
    Avian,
    Rapier,
    Box2d,
    /// No engine: the balls fly straight through everything.
    Drift,
    /// No engine: each ball and wall is only a `Transform`.
    Still,
}

/// `None` and `false` keep the engine's default.
#[derive(Clone, Copy)]
pub struct Settings {
    pub label: &'static str,
    pub engine: Engine,
    /// Pixels per metre (100 unless given).
    pub unit: f32,
    /// Avian's `SubstepCount`; Rapier's `num_solver_iterations`; Box2D's substeps.
    pub sub: Option<u32>,
    /// Rapier's `SoftCcd` prediction, in pixels.
    pub margin: Option<f32>,
    /// Avian's `SweptCcd::LINEAR`.
    pub swept: bool,
    /// Avian: the restitution threshold is 0. Rapier: no speed cap, no contact recycling.
    pub tuned: bool,
    /// Avian: no islands, no interpolation plugin, no Transform-to-physics sync.
    pub lean: bool,
    /// Avian: balls fly one step to their start before the walls appear, because Avian
    /// only sweeps a body's bounding box at the end of a step.
    pub primed: bool,
    /// Bodies at rest may sleep. Avian then keeps its islands, even if `lean`.
    pub sleep: bool,
    /// Rapier's `max_ccd_substeps`.
    pub ccd: Option<usize>,
    /// Whole physics steps per update.
    pub steps: usize,
}

impl Settings {
    /// Panics on a misspelling: every text is a constant of a workload.
    pub fn new(text: &'static str) -> Self {
        Self::parse(text).unwrap_or_else(|error| panic!("`{text}`: {error}"))
    }

    fn parse(text: &'static str) -> Result<Self, Box<dyn std::error::Error>> {
        let mut parts = text.split(',');
        let mut settings = Self {
            label: text,
            engine: match parts.next() {
                Some("carom") => Engine::Carom,
                Some("drift") => Engine::Drift,
                Some("still") => Engine::Still,
                Some("avian") => Engine::Avian,
                Some("rapier") => Engine::Rapier,
                Some("box2d" | "box3d") => Engine::Box2d,
                _ => return Err("unknown engine".into()),
            },
            unit: 100.0,
            sub: None,
            margin: None,
            swept: false,
            tuned: false,
            lean: false,
            primed: false,
            sleep: false,
            ccd: None,
            steps: 1,
        };
        for part in parts {
            match part.split_once('=').unwrap_or((part, "")) {
                ("unit", value) => settings.unit = value.parse()?,
                ("sub", value) => settings.sub = Some(value.parse()?),
                ("margin", value) => settings.margin = Some(value.parse()?),
                ("ccd", value) => settings.ccd = Some(value.parse()?),
                ("steps", value) => settings.steps = value.parse()?,
                ("swept", "") => settings.swept = true,
                ("tuned", "") => settings.tuned = true,
                ("primed", "") => settings.primed = true,
                ("sleep", "") => settings.sleep = true,
                ("lean", "") => settings.lean = true,
                _ => return Err(format!("unknown setting `{part}`").into()),
            }
        }
        Ok(settings)
    }
}
