//! The real binary, driven in scratch folders.

mod baseline;
mod compare;
mod disambig;
mod harness;
mod ngram_tools;
mod reference;
mod run;
mod train;
