//! The library, as other programs call it.

mod released;
