//! What the next step holds for a ball, while nothing changes. A ball with no cache gets the same
//! bits the long way.

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) enum Route {
    #[default]
    Unknown,
    /// A step leaves the ball just as it is.
    Asleep,
    /// For this many steps it comes near no fixed wall.
    Clear(u8),
    /// The roster holds it.
    Scheduled,
}

/// What the step remembers of one ball. It is never saved.
#[derive(Clone, Copy, Debug, Default)]
pub struct Cache {
    /// That of the step which wrote it. So a ball that sat out a step, unseen, is read afresh.
    version: u32,
    layout: u16,
    pub(super) route: Route,
    /// Its slot in the roster. Within a step this is only a guess.
    pub(super) slot: u32,
}

impl Cache {
    /// Whether the ball took the step before, with the same parts and among the same walls.
    #[inline(always)]
    pub(super) fn is_current(&self, version: Version, layout: u16) -> bool {
        (self.version == version.number.wrapping_sub(1) | Version::SET) & (self.layout == layout)
    }

    #[inline(always)]
    pub(super) fn renew(&mut self, version: Version, layout: u16) {
        (self.version, self.layout) = (version.number | Version::SET, layout);
    }
}

/// Numbers the steps, and skips a number to void every cache.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Version {
    number: u32,
    /// The steps since the last skip.
    pub age: u8,
}

impl Version {
    /// So that no version is that of a new cache.
    const SET: u32 = 1 << 31;

    pub fn next(self) -> Self {
        Self { number: self.number.wrapping_add(1), age: self.age.saturating_add(1) }
    }

    pub fn skipped(self) -> Self {
        Self { age: 0, ..self.next() }
    }
}
