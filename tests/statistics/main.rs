//! Tuning and comparing, against fine grids, enumeration and simulation.

mod comparing;
mod simulated;
mod tuning;
