//! What the next step holds for a ball, while nothing changes. It is a cache: a ball with no
//! outlook gets the same bits the long way.

use crate::BounceSettings;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) enum Plan {
    #[default]
    Unknown,
    /// A step leaves the ball just as it is.
    Idle,
    /// For this many steps it comes near no fixed wall.
    Clear(u8),
    /// The crowd holds it, in this seat. Within a step the seat is only a guess.
    Seated(u32),
}

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Outlook {
    /// The [`Stamp`] of the step that wrote it, plus a bit for each optional part of the ball.
    /// Change detection misses a part that is removed, and an edit while the ball is disabled.
    pub seal: u32,
    pub plan: Plan,
}

/// Numbers the steps, and skips a number when every outlook is void.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Stamp {
    /// All that an outlook depends on besides the ball: the fixed walls' revision, the length of a
    /// step and the settings.
    conditions: Option<(u32, f64, BounceSettings)>,
    number: u32,
    /// For how many steps the conditions have held.
    pub age: u8,
}

impl Stamp {
    /// Leaves room for the parts.
    const STRIDE: u32 = 16;
    /// So that no seal is the default one.
    const SET: u32 = 1 << 31;

    pub fn advance(&mut self, conditions: (u32, f64, BounceSettings)) {
        if self.conditions.replace(conditions) != Some(conditions) {
            self.void();
        }
        self.number = self.number.wrapping_add(Self::STRIDE);
        self.age = self.age.saturating_add(1);
    }

    pub fn void(&mut self) {
        (self.number, self.age) = (self.number.wrapping_add(Self::STRIDE), 0);
    }

    /// The seals of the step before and of this one, for a ball with no optional part.
    pub fn seals(&self) -> [u32; 2] {
        [self.number.wrapping_sub(Self::STRIDE), self.number].map(|number| number | Self::SET)
    }
}
