//! Levels typed as grids of text. They are checked as they are read, so an error has a line number.

use bevy::prelude::*;
use serde::Deserialize;

pub const COLUMNS: usize = 15;
const ROWS: usize = 14;

#[derive(Asset, Resource, TypePath, Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Levels {
    pub levels: Vec<Grid>,
}

#[derive(Clone, Deserialize)]
#[serde(try_from = "Vec<Row>")]
pub struct Grid(pub Vec<Row>);

#[derive(Clone, Deserialize)]
#[serde(try_from = "String")]
pub struct Row(pub Vec<Cell>);

#[derive(Clone, Copy, PartialEq)]
pub enum Cell {
    Gap,
    Steel,
    Brick(u32),
    Prize,
}

impl TryFrom<String> for Row {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        if text.chars().count() > COLUMNS {
            return Err(format!("a row has at most {COLUMNS} bricks"));
        }
        let cells = text.chars().map(|letter| match letter {
            '.' | ' ' => Ok(Cell::Gap),
            '#' => Ok(Cell::Steel),
            '*' => Ok(Cell::Prize),
            '1'..='3' => Ok(Cell::Brick(letter as u32 - '0' as u32)),
            _ => Err(format!("{letter:?} is no brick; use 1, 2, 3, *, # or a dot")),
        });
        cells.collect::<Result<_, _>>().map(Self)
    }
}

impl TryFrom<Vec<Row>> for Grid {
    type Error = String;

    fn try_from(rows: Vec<Row>) -> Result<Self, String> {
        if rows.len() > ROWS {
            return Err(format!("a level has at most {ROWS} rows"));
        }
        let breaks = |cell: &Cell| matches!(cell, Cell::Brick(_) | Cell::Prize);
        if !rows.iter().flat_map(|row| &row.0).any(breaks) {
            return Err("a level needs a brick that breaks".into());
        }
        Ok(Self(rows))
    }
}
