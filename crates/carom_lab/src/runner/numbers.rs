//! Numbers that are checked as they are read, so that an error names their field.

use bevy_math::{DVec2, Vec2};
use serde::Deserialize;

const LIMIT: f64 = 1.0e9;

macro_rules! number {
    ($name:ident: $inner:ty, $expected:literal, |$value:ident| $holds:expr) => {
        #[derive(Clone, Copy, Debug, Default, Deserialize, PartialEq)]
        #[serde(try_from = "f64")]
        pub struct $name(pub $inner);

        impl TryFrom<f64> for $name {
            type Error = String;

            fn try_from($value: f64) -> Result<Self, String> {
                if $value.abs() <= LIMIT && $holds {
                    Ok(Self($value as $inner))
                } else {
                    Err(format!("{} is not {}", $value, $expected))
                }
            }
        }
    };
}

number!(Real: f64, "within ±1e9", |value| true);
number!(NonNegative: f32, "between 0 and 1e9", |value| value >= 0.0);
number!(Positive: f32, "above 0 and at most 1e9", |value| value as f32 > 0.0);
number!(Count: u32, "a whole number between 0 and 1e9", |value| value >= 0.0 && value.fract() == 0.0);
number!(Rate: f64, "between 0.001 and 1,000,000", |value| (1.0e-3..=1.0e6).contains(&value));

#[derive(Clone, Copy, Debug, Default, Deserialize, PartialEq)]
#[serde(try_from = "Vec<Real>")]
pub struct Point(pub DVec2);

impl TryFrom<Vec<Real>> for Point {
    type Error = String;

    fn try_from(numbers: Vec<Real>) -> Result<Self, String> {
        match numbers[..] {
            [x, y] => Ok(Self(DVec2::new(x.0, y.0))),
            _ => Err(format!("expected [x, y], found {} numbers", numbers.len())),
        }
    }
}

impl Point {
    pub fn vec2(self) -> Vec2 {
        self.0.as_vec2()
    }
}
