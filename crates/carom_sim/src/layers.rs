//! Collision layers.

/// Two things interact only if each is a member of a layer that the other sees.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Layers {
    pub member: u32,
    pub sees: u32,
}

impl Default for Layers {
    fn default() -> Self {
        Self { member: 1, sees: u32::MAX }
    }
}

impl Layers {
    #[inline]
    pub fn meet(self, other: Self) -> bool {
        (self.member & other.sees != 0) & (other.member & self.sees != 0)
    }
}
