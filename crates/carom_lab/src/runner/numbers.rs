//! Numbers that are checked as they are read, so that an error names their field.

use serde::Deserialize;

use super::{AXES, Vector, Vector32};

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
pub struct Point(pub Vector);

impl TryFrom<Vec<Real>> for Point {
    type Error = String;

    fn try_from(numbers: Vec<Real>) -> Result<Self, String> {
        let parts = <[Real; AXES]>::try_from(&numbers[..])
            .map_err(|_| format!("expected {AXES} numbers, found {}", numbers.len()))?;
        Ok(Self(parts.map(|part| part.0).into()))
    }
}

impl Point {
    pub fn narrow(self) -> Vector32 {
        self.0.to_array().map(|part| part as f32).into()
    }
}
