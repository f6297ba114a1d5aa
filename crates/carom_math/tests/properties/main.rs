//! Each routine against an independent method, on seeded random cases and degenerate ones.

mod boxes;
mod degenerate;
mod impact;
mod kit;
mod lead;
mod precise;
mod rays;
mod reflection;
mod response;
mod segment;
mod spin;
